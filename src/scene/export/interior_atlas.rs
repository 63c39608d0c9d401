//! The faces that cuts exposed, laid out in one atlas and painted as the renderer shades them.

use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};

use crate::bake::{Spot, paint_solid};
use crate::error::Result;
use crate::mesh::geometry::area_vector;
use crate::skin::{Inside, Vertex};
use crate::surface::{Encoding, Map, Surface, SurfaceMaterial};
use crate::uv::{self, LayoutOptions};

/// In metres: half the finest grain of the presets.
const TEXEL: f64 = 0.0005;
/// About how much of the square a layout covers.
const COVERAGE: f64 = 0.6;
/// The side that a triangle needs, with its padding, if it is an island of its own.
const TEXELS_PER_TRIANGLE: f64 = 10.0;
/// In texels a side. The atlas's size is a multiple of this.
const MIN_RESOLUTION: u32 = 256;
/// In texels a side. It bounds the time that an export takes.
const MAX_RESOLUTION: u32 = 2048;

/// The exposed faces of all the bodies.
#[derive(Default)]
pub(super) struct InteriorAtlas<'a> {
    insides: Vec<Inside<'a>>,
    /// In the rest shape, where the pattern is.
    triangles: Vec<[DVec3; 3]>,
    /// The numbers of each triangle's corners, which tell the layout what is joined.
    points: Vec<[u32; 3]>,
    paints: Vec<Paint>,
}

/// How one triangle is painted.
#[derive(Clone, Copy)]
struct Paint {
    /// An index into `insides`.
    inside: usize,
    /// Its region's colour, with the share that this has in `w`.
    region_color: Vec4,
}

pub(super) struct BakedInterior {
    pub material: SurfaceMaterial,
    /// For each triangle, in the order that they were added.
    pub uvs: Vec<[Vec2; 3]>,
}

impl BakedInterior {
    /// Gives some of a surface's triangles its material and UVs. Each comes with its place in the atlas.
    pub fn paint(self, surface: &mut Surface, triangles: impl Iterator<Item = (usize, u32)>) {
        let material = surface.materials.len() as u32;
        for (triangle, place) in triangles {
            let shading = &mut surface.shading[triangle];
            shading.uvs = Some(self.uvs[place as usize]);
            shading.colors = None;
            shading.material = material;
        }
        surface.materials.push(self.material);
    }
}

impl<'a> InteriorAtlas<'a> {
    /// Adds a skin's exposed triangles, with the numbers of their corners.
    pub fn add(&mut self, inside: Inside<'a>, triangles: &[[Vertex; 3]], points: &[[u32; 3]]) {
        if triangles.is_empty() {
            return;
        }
        for corners in triangles {
            self.triangles
                .push(corners.map(|vertex| Vec3::from(vertex.rest).as_dvec3()));
            self.paints.push(Paint {
                inside: self.insides.len(),
                region_color: corners[0].color.into(),
            });
        }
        self.points.extend(points);
        self.insides.push(inside);
    }

    /// Lays the triangles out and paints them. `None` if nothing is exposed.
    pub fn bake(self) -> Result<Option<BakedInterior>> {
        let Some(roughness) = self.insides.first().map(Inside::roughness) else {
            return Ok(None);
        };
        let options = LayoutOptions {
            resolution: self.resolution(),
            ..LayoutOptions::default()
        };
        let uvs = uv::layout_joined(&self.triangles, Some(&self.points), &options)?.uvs;
        let [albedo, normal, roughness_image] =
            paint_solid(&self.triangles, &uvs, options.resolution, |spot| {
                self.paint(spot)
            });
        let mut material = SurfaceMaterial {
            name: "interior".to_owned(),
            color: Some(Vec3::ONE),
            albedo: Some(Map::new(albedo?)),
            normal: Some(Map::new(normal?)),
            roughness: None,
            roughness_map: Some(Map::new(roughness_image?)),
            ..SurfaceMaterial::default()
        };
        // One number does instead of a map, if it is the same for every body.
        if self
            .insides
            .iter()
            .all(|inside| inside.roughness() == roughness)
        {
            material.roughness = Some(roughness);
            material.roughness_map = None;
        }
        Ok(Some(BakedInterior { material, uvs }))
    }

    /// Texels a side: enough for the pattern's detail, and for every triangle to have room.
    fn resolution(&self) -> u32 {
        let area: f64 = self
            .triangles
            .iter()
            .map(|&triangle| area_vector(triangle).length() / 2.0)
            .sum();
        let for_detail = (area / COVERAGE).sqrt() / TEXEL;
        let for_room = TEXELS_PER_TRIANGLE * (self.triangles.len() as f64).sqrt();
        let wanted = for_detail.max(for_room);
        let bounded = wanted.clamp(MIN_RESOLUTION.into(), MAX_RESOLUTION.into());
        (bounded as u32).next_multiple_of(MIN_RESOLUTION)
    }

    /// The texels of the colour, normal and roughness images at one spot.
    fn paint(&self, spot: Spot) -> [[u8; 4]; 3] {
        let Paint {
            inside,
            region_color,
        } = self.paints[spot.triangle];
        let inside = &self.insides[inside];
        let tissue = inside.tissue(spot.point.as_vec3a(), spot.footprint);
        let color = tissue
            .color
            .lerp(Vec3A::from_vec4(region_color), region_color.w);
        let normal = Vec3A::new(
            -tissue.slope.dot(spot.axes[0]),
            -tissue.slope.dot(spot.axes[1]),
            1.0,
        )
        .normalize();
        [
            Encoding::Srgb.encode(inside.wetted(color)),
            Encoding::Linear.encode(0.5 + 0.5 * normal),
            Encoding::Linear.encode(Vec3A::splat(inside.roughness())),
        ]
    }
}
