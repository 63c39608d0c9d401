//! The faces that cuts exposed, laid out in one atlas and painted as the renderer shades them.

use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};

use crate::bake::{Spot, paint_solid};
use crate::mesh::geometry::area_vector;
use crate::skin::{Inside, Skin};
use crate::surface::{Encoding, Map, SurfaceMaterial};
use crate::uv::{self, LayoutOptions};
use crate::{Result, Texture};

/// In metres: half the finest grain of the presets.
const TEXEL: f64 = 0.0005;
/// About how much of the square a layout covers.
const COVERAGE: f64 = 0.6;
/// The side that a triangle needs, with its padding, if it is an island of its own.
const TEXELS_PER_TRIANGLE: f64 = 10.0;
const RESOLUTIONS: (f64, f64) = (256.0, 2048.0);

/// The exposed faces of all the bodies.
#[derive(Default)]
pub(super) struct InteriorAtlas<'a> {
    insides: Vec<Inside<'a>>,
    /// In the rest shape, where the pattern is.
    triangles: Vec<[DVec3; 3]>,
    points: Vec<[u32; 3]>,
    /// Each triangle's inside, and its region's colour with the share that this has.
    paints: Vec<(usize, Vec4)>,
}

impl<'a> InteriorAtlas<'a> {
    /// Takes the points of all of the skin's triangles.
    pub fn add(&mut self, skin: &'a Skin, points: &[[u32; 3]]) {
        let Some(grid) = skin.depth_grid().filter(|_| !skin.exposed().is_empty()) else {
            return;
        };
        for corners in skin.vertices()[skin.exposed()].as_chunks::<3>().0 {
            self.triangles
                .push(corners.map(|vertex| Vec3::from(vertex.rest).as_dvec3()));
            self.paints
                .push((self.insides.len(), corners[0].color.into()));
        }
        self.points.extend(&points[skin.exposed().start / 3..]);
        self.insides.push(Inside::new(&skin.look.interior, grid));
    }

    /// The material, and each triangle's UVs in the order that they were added. `None` if nothing is exposed.
    pub fn bake(self) -> Result<Option<(SurfaceMaterial, Vec<[Vec2; 3]>)>> {
        let Some(roughness) = self.insides.first().map(Inside::roughness) else {
            return Ok(None);
        };
        let options = LayoutOptions {
            resolution: self.resolution(),
            ..LayoutOptions::default()
        };
        let uvs = uv::layout_joined(&self.triangles, Some(&self.points), &options)?.uvs;
        let [albedo, normal, rough] =
            paint_solid(&self.triangles, &uvs, options.resolution, |spot| {
                self.paint(spot)
            });
        let is_even = self
            .insides
            .iter()
            .all(|inside| inside.roughness() == roughness);
        let map = |image: Result<Texture>| image.map(|image| Some(Map::new(image)));
        let material = SurfaceMaterial {
            name: "interior".to_owned(),
            color: Some(Vec3::ONE),
            albedo: map(albedo)?,
            normal: map(normal)?,
            roughness: is_even.then_some(roughness),
            roughness_map: map(rough)?.filter(|_| !is_even),
            ..SurfaceMaterial::default()
        };
        Ok(Some((material, uvs)))
    }

    fn resolution(&self) -> u32 {
        let area: f64 = self
            .triangles
            .iter()
            .map(|&triangle| area_vector(triangle).length() / 2.0)
            .sum();
        let wanted = ((area / COVERAGE).sqrt() / TEXEL)
            .max(TEXELS_PER_TRIANGLE * (self.triangles.len() as f64).sqrt());
        (wanted.clamp(RESOLUTIONS.0, RESOLUTIONS.1) as u32).next_multiple_of(RESOLUTIONS.0 as u32)
    }

    /// The colour, the normal and the roughness.
    fn paint(
        &self,
        Spot {
            triangle,
            point,
            footprint,
            axes,
        }: Spot,
    ) -> [[u8; 4]; 3] {
        let (inside, region) = self.paints[triangle];
        let inside = &self.insides[inside];
        let tissue = inside.tissue(point.as_vec3a(), footprint);
        let normal =
            Vec3A::new(-tissue.slope.dot(axes[0]), -tissue.slope.dot(axes[1]), 1.0).normalize();
        [
            Encoding::Srgb.encode(tissue.color.lerp(Vec3A::from_vec4(region), region.w)),
            Encoding::Linear.encode(0.5 + 0.5 * normal),
            Encoding::Linear.encode(Vec3A::splat(inside.roughness())),
        ]
    }
}
