//! A model that is drawn, and not simulated.
#![cfg_attr(
    not(feature = "app"),
    allow(
        dead_code,
        reason = "the renderer reads props, and the app styles them"
    )
)]

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DVec2, Vec2, Vec3};

use crate::mesh::Bounds;
use crate::mesh::geometry::{box_triangles, ray_triangle, tangent};
use crate::ring::Ring;
use crate::surface::{Encoding, Map, Sampler, SurfaceMaterial};
use crate::{Collider, Look, Ray, Shape, Surface, Texture, Vertex};

const STEEL: Vec3 = Vec3::new(0.42, 0.5, 0.58);
const LEATHER: Vec3 = Vec3::new(0.035, 0.022, 0.02);
/// More than this in one buffer is beyond some adapters.
const MAX_TRIANGLES: usize = 1 << 19;

#[derive(Clone, Debug)]
pub(crate) struct Prop {
    pub parts: Vec<Part>,
    /// It scales alike on every axis.
    pub placement: DAffine3,
    pub style: Style,
    bounds: Bounds,
}

/// Triangles of one material.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub vertices: Arc<[Vertex]>,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Solid,
    /// With its edges drawn.
    Wired,
    /// See-through, and with no shadow.
    Ghost,
}

impl Prop {
    pub fn of(model: &Surface, style: Style) -> Self {
        let (normals, mut order): (_, Vec<_>) =
            (model.normals(), (0..model.triangles.len()).collect());
        order.sort_by_key(|&triangle| model.shading[triangle].material);
        let corners = |&triangle: &usize| {
            let (points, uvs) = (
                model.triangles[triangle],
                model.uvs(triangle).unwrap_or_default(),
            );
            let ((along, sign), colors) = (
                tangent(points, uvs),
                model.shading[triangle].colors.unwrap_or([Vec3::ONE; 3]),
            );
            [0, 1, 2].map(|i| Vertex {
                position: points[i].as_vec3().into(),
                normal: normals[triangle][i].into(),
                tangent: along.extend(sign).into(),
                uv: uvs[i].into(),
                color: (colors[i] * model.tint(triangle)).extend(1.0).into(),
                ..Vertex::default()
            })
        };
        let mut parts = Vec::new();
        for same in order.chunk_by(|&a, &b| model.shading[a].material == model.shading[b].material)
        {
            let look = look_of(model.material(same[0]));
            let part = |triangles: &[usize]| Part {
                vertices: triangles.iter().flat_map(corners).collect(),
                look: look.clone(),
            };
            parts.extend(same.chunks(MAX_TRIANGLES).map(part));
        }
        Self {
            parts,
            placement: DAffine3::IDENTITY,
            style,
            bounds: model.bounds(),
        }
    }

    /// A model that has no colour of its own gets this one.
    fn painted(mut model: Surface, color: Vec3, roughness: f32) -> Self {
        if !model.has_color() {
            model.materials.iter_mut().for_each(|material| {
                (material.color, material.roughness) = (Some(color), Some(roughness))
            });
        }
        Self::of(&model, Style::Solid)
    }

    pub fn of_ring(ring: &Ring, radius: f64) -> Self {
        Self::painted(ring.model(radius), LEATHER, 0.45)
    }

    pub fn of_collider(collider: &Collider) -> Self {
        let model = match collider.shape() {
            &Shape::Sphere(radius) => capsule(radius, 0.0),
            &Shape::Capsule { radius, height } => capsule(radius, (height / 2.0 - radius).max(0.0)),
            &Shape::Box(size) => Surface::of_triangles(box_triangles(size)),
            Shape::Mesh(model) => model.clone(),
        };
        let mut prop = Self::painted(model, STEEL, 0.35);
        if collider.is_sheet() {
            let backs = |part: &Part| {
                part.vertices
                    .iter()
                    .rev()
                    .map(|v| Vertex {
                        normal: v.normal.map(|x| -x),
                        ..*v
                    })
                    .collect()
            };
            prop.parts.extend(
                prop.parts
                    .iter()
                    .map(|part| Part {
                        vertices: backs(part),
                        look: part.look.clone(),
                    })
                    .collect::<Vec<_>>(),
            );
        }
        prop
    }

    /// How far along a ray it is first met.
    pub fn raycast(&self, Ray { origin, direction }: Ray) -> Option<f64> {
        let corner = |vertex: Vertex| {
            self.placement
                .transform_point3(Vec3::from(vertex.position).as_dvec3())
        };
        let triangles = self
            .parts
            .iter()
            .flat_map(|part| part.vertices.as_chunks().0)
            .map(|corners| corners.map(corner));
        triangles
            .filter_map(|corners| Some(ray_triangle(origin, direction, corners)?.0))
            .min_by(f64::total_cmp)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.transformed(self.placement)
    }
}

/// With its ends' centres this far above and below the origin.
fn capsule(radius: f64, half: f64) -> Surface {
    let arc = |end: f64, from: f64| {
        (0..=12).map(move |i| {
            DVec2::Y * end + DVec2::from_angle((from + f64::from(i) / 12.0) * FRAC_PI_2) * radius
        })
    };
    Surface::revolved(
        &arc(-half, -1.0).chain(arc(half, 0.0)).collect::<Vec<_>>(),
        48,
    )
}

/// Every map is taken to lie as the colour texture does.
fn look_of(material: &SurfaceMaterial) -> Look {
    let texture = |map: &Option<Map>| Some(map.as_ref()?.texture.clone());
    let samplers = material
        .orm_maps()
        .map(|map| Some(Sampler::new(&Map::new(texture(map)?), Encoding::Linear)));
    let size = material
        .orm_maps()
        .into_iter()
        .filter_map(texture)
        .map(|map| map.width().max(map.height()))
        .max();
    let orm = |uv: Vec2| {
        let value = |i: usize| {
            Some(samplers[i].as_ref()?.sample(uv, 0)[material.orm_maps()[i].as_ref()?.channel])
        };
        material.orm([0, 1, 2].map(value))
    };
    let orm_map = material.has_orm().then(|| {
        Texture::paint_as(
            Encoding::Linear,
            [size.map_or(1, |size| size.min(1024)); 2],
            orm,
        )
    });
    Look {
        albedo: texture(&material.albedo),
        normal_map: texture(&material.normal),
        orm_map,
        ..Look::default()
    }
}
