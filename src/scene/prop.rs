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
use crate::sim::{Collider, Ray, Shape};
use crate::skin::{Look, Vertex};
use crate::surface::{Encoding, Map, Sampler, Surface, SurfaceMaterial, Texture};

/// For colliders.
const STEEL: Finish = Finish {
    color: Vec3::new(0.42, 0.5, 0.58),
    roughness: 0.35,
};
/// For rings.
const LEATHER: Finish = Finish {
    color: Vec3::new(0.035, 0.022, 0.02),
    roughness: 0.45,
};
/// Segments in a quarter circle of a sphere or a capsule: enough for its outline to look round.
const QUARTER_SEGMENTS: u32 = 12;
/// In texels a side. A model's maps are merged on the CPU, which takes too long for large ones.
const MAX_ORM_SIZE: u32 = 1024;
/// More than this in one buffer is beyond some adapters.
const MAX_TRIANGLES: usize = 1 << 19;

/// The look of a model that has no colour of its own.
struct Finish {
    /// In linear light.
    color: Vec3,
    roughness: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Prop {
    pub parts: Vec<Part>,
    /// It scales alike on every axis.
    pub placement: DAffine3,
    pub style: Style,
    /// Before the placement.
    bounds: Bounds,
    /// What a save writes. Stand-ins and the app's previews are not saved, and have none.
    pub(super) model: Option<Arc<Surface>>,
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
        let normals = model.normals();
        let material_of = |triangle: usize| model.shading[triangle].material;
        let mut order: Vec<_> = (0..model.triangles.len()).collect();
        order.sort_by_key(|&triangle| material_of(triangle));

        let mut parts = Vec::new();
        for same_material in order.chunk_by(|&a, &b| material_of(a) == material_of(b)) {
            let look = look_of(model.material(same_material[0]));
            for triangles in same_material.chunks(MAX_TRIANGLES) {
                let vertices = triangles
                    .iter()
                    .flat_map(|&triangle| vertices_of(model, triangle, normals[triangle]));
                parts.push(Part {
                    vertices: vertices.collect(),
                    look: look.clone(),
                });
            }
        }
        Self {
            parts,
            placement: DAffine3::IDENTITY,
            style,
            bounds: model.bounds(),
            model: None,
        }
    }

    /// A solid prop that is saved with its scene.
    pub(super) fn kept(model: &Surface) -> Self {
        Self {
            // A file with no triangles could not be read again.
            model: (!model.triangles.is_empty()).then(|| Arc::new(model.clone())),
            ..Self::of(model, Style::Solid)
        }
    }

    /// A solid prop, which has this finish unless the model has a colour of its own.
    fn painted(mut model: Surface, finish: Finish) -> Self {
        if !model.has_color() {
            for material in &mut model.materials {
                material.color = Some(finish.color);
                material.roughness = Some(finish.roughness);
            }
        }
        Self::of(&model, Style::Solid)
    }

    pub fn of_ring(ring: &Ring, radius: f64) -> Self {
        Self::painted(ring.model(radius), LEATHER)
    }

    pub fn of_collider(collider: &Collider) -> Self {
        let model = match collider.shape() {
            &Shape::Sphere(radius) => capsule(radius, 0.0),
            &Shape::Capsule { radius, height } => capsule(radius, (height / 2.0 - radius).max(0.0)),
            &Shape::Box(size) => Surface::of_triangles(box_triangles(size)),
            Shape::Mesh(model) => model.clone(),
        };
        let mut prop = Self::painted(model, STEEL);
        // A sheet has no inside, so it can be seen from behind.
        if collider.is_sheet() {
            let backs: Vec<_> = prop.parts.iter().map(Part::flipped).collect();
            prop.parts.extend(backs);
        }
        prop
    }

    /// How far along a ray it is first met.
    pub fn raycast(&self, ray: Ray) -> Option<f64> {
        let placed = |vertex: Vertex| {
            self.placement
                .transform_point3(Vec3::from(vertex.position).as_dvec3())
        };
        self.parts
            .iter()
            .flat_map(|part| part.vertices.as_chunks().0)
            .filter_map(|corners| ray_triangle(ray.origin, ray.direction, corners.map(placed)))
            .map(|(distance, _)| distance)
            .min_by(f64::total_cmp)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.transformed(self.placement)
    }
}

impl Part {
    /// The same triangles, facing the other way.
    fn flipped(&self) -> Self {
        let flip = |vertex: &Vertex| Vertex {
            normal: vertex.normal.map(|x| -x),
            ..*vertex
        };
        Self {
            vertices: self.vertices.iter().rev().map(flip).collect(),
            look: self.look.clone(),
        }
    }
}

fn vertices_of(model: &Surface, triangle: usize, normals: [Vec3; 3]) -> [Vertex; 3] {
    let points = model.triangles[triangle];
    let uvs = model.uvs(triangle).unwrap_or_default();
    let tangent = tangent(points, uvs);
    let colors = model.shading[triangle].colors.unwrap_or([Vec3::ONE; 3]);
    std::array::from_fn(|corner| Vertex {
        position: points[corner].as_vec3().into(),
        normal: normals[corner].into(),
        tangent: tangent.direction.extend(tangent.handedness).into(),
        uv: uvs[corner].into(),
        color: (colors[corner] * model.tint(triangle)).extend(1.0).into(),
        ..Vertex::default()
    })
}

/// A capsule along Y, with its ends' centres `half_length` above and below the origin.
fn capsule(radius: f64, half_length: f64) -> Surface {
    // A quarter circle about a point on the axis. It starts `start` quarter turns above level.
    let quarter = |center_y: f64, start: f64| {
        (0..=QUARTER_SEGMENTS).map(move |step| {
            let angle = (start + f64::from(step) / f64::from(QUARTER_SEGMENTS)) * FRAC_PI_2;
            DVec2::Y * center_y + DVec2::from_angle(angle) * radius
        })
    };
    let profile: Vec<_> = quarter(-half_length, -1.0)
        .chain(quarter(half_length, 0.0))
        .collect();
    Surface::revolved(&profile, 4 * QUARTER_SEGMENTS)
}

/// Every map is taken to use the same UVs as the colour texture.
fn look_of(material: &SurfaceMaterial) -> Look {
    Look {
        albedo: material.albedo.as_ref().map(|map| map.texture.clone()),
        normal_map: material.normal.as_ref().map(|map| map.texture.clone()),
        orm_map: material.has_orm().then(|| merged_orm_map(material)),
        ..Look::default()
    }
}

/// Paints a material's occlusion, roughness and metalness into the channels of one image.
fn merged_orm_map(material: &SurfaceMaterial) -> Texture {
    let maps = material.orm_maps().map(Option::as_ref);
    let samplers = maps
        .map(|map| map.map(|map| Sampler::new(&Map::new(map.texture.clone()), Encoding::Linear)));
    let largest = maps
        .iter()
        .flatten()
        .map(|map| map.texture.width().max(map.texture.height()))
        .max();
    let size = largest.map_or(1, |size| size.min(MAX_ORM_SIZE));
    Texture::paint_as(Encoding::Linear, [size; 2], |uv: Vec2| {
        let sample = |i: usize| Some(samplers[i].as_ref()?.sample(uv, 0)[maps[i]?.channel]);
        material.orm(std::array::from_fn(sample))
    })
}
