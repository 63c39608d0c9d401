//! Triangle models as artists make them: open or closed, in any number of parts and materials.

mod adjacency;
mod box_tree;
mod bvh;
mod material;
mod polygon;
mod sampler;
mod texture;

use std::f64::consts::TAU;
use std::path::PathBuf;

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};

pub(crate) use adjacency::{Adjacency, smooth_normals};
pub(crate) use box_tree::{Aabb, BoxTree, Subtree};
pub(crate) use bvh::{Bvh, Nearest};
pub(crate) use material::{DEFAULT_ROUGHNESS, Map, SurfaceMaterial, Wrap};
pub(crate) use polygon::Corner;
pub(crate) use sampler::Sampler;
pub use texture::Texture;
pub(crate) use texture::{Encoding, to_linear, to_srgb};

use crate::Result;
use crate::error::ensure;
use crate::mesh::{Bounds, MAX_COORDINATE, TetMesh, distinct};

/// In degrees. Where a model gives no normals, edges that turn by more than this are sharp.
pub(crate) const DEFAULT_CREASE_ANGLE: f32 = 45.0;

/// A list of triangles with their UVs, normals, colours and materials.
///
/// [`io::load_surface`](crate::io::load_surface) reads one, [`meshing`](crate::meshing) fills it
/// with tets, and [`bake`](crate::bake) takes its look.
///
/// ```
/// use tetskin::Surface;
/// use tetskin::glam::{DAffine3, DVec3};
///
/// let mut model = Surface::new([[DVec3::ZERO, DVec3::X * 1000.0, DVec3::Y * 1000.0]])?;
/// model.transform(DAffine3::from_scale(DVec3::splat(0.001)))?;
/// assert_eq!(model.bounds().max.x, 1.0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Surface {
    /// Anticlockwise from outside, if the file is.
    pub(crate) triangles: Vec<[DVec3; 3]>,
    pub(crate) shading: Vec<Shading>,
    /// The first is for triangles that name none.
    pub(crate) materials: Vec<SurfaceMaterial>,
    /// All that it was read from, which nothing made from it may overwrite.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

/// What one triangle has besides its corners.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shading {
    pub uvs: Option<[Vec2; 3]>,
    pub normals: Option<[Vec3; 3]>,
    /// Linear RGB.
    pub colors: Option<[Vec3; 3]>,
    pub material: u32,
}

impl Surface {
    pub(crate) const NO_UVS: &str = "the model has no UVs";

    /// A model with no UVs or colours. Triangles are anticlockwise from outside.
    pub fn new(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Self> {
        Self::of_triangles(triangles.into_iter().collect()).checked()
    }

    pub(crate) fn of_triangles(triangles: Vec<[DVec3; 3]>) -> Self {
        Self {
            shading: vec![Shading::default(); triangles.len()],
            triangles,
            ..Self::empty()
        }
    }

    /// A profile of radii and heights, turned about Y. It faces outward where it rises.
    pub(crate) fn revolved(profile: &[DVec2], segments: u32) -> Self {
        let point = |at: DVec2, segment: u32| {
            let (sin, cos) = (TAU * f64::from(segment % segments) / f64::from(segments)).sin_cos();
            // Rounding must not open a hole at the axis.
            let radius = if at.x < 1e-9 * at.length() { 0.0 } else { at.x };
            DVec3::new(radius * sin, at.y, radius * cos)
        };
        let quads = profile.array_windows().flat_map(|&[low, high]| {
            (0..segments).map(move |i| {
                [
                    point(low, i),
                    point(low, i + 1),
                    point(high, i + 1),
                    point(high, i),
                ]
            })
        });
        let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::of_triangles(
            triangles
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .collect(),
        )
    }

    /// The boundary of a tet mesh at rest, with its wedge UVs.
    pub fn of_boundary(mesh: &TetMesh) -> Self {
        let shading = mesh.boundary().map(|face| Shading {
            uvs: mesh.wedge_uvs(face),
            ..Shading::default()
        });
        Self {
            triangles: mesh.boundary_triangles(),
            shading: shading.collect(),
            ..Self::empty()
        }
    }

    pub(crate) fn empty() -> Self {
        let materials = vec![SurfaceMaterial::default()];
        Self {
            triangles: Vec::new(),
            shading: Vec::new(),
            materials,
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        ensure!(!self.triangles.is_empty(), "there are no triangles in it");
        self.check_room(0)?;
        check_range(self.triangles.as_flattened().iter().copied())?;
        Ok(self)
    }

    /// Each triangle's corners.
    pub fn triangles(&self) -> &[[DVec3; 3]] {
        &self.triangles
    }

    /// A triangle's UVs in its colour texture, with (0, 0) at the image's lower left corner.
    pub fn uvs(&self, triangle: usize) -> Option<[Vec2; 3]> {
        let uvs = self.shading[triangle].uvs?;
        let albedo = self.material(triangle).albedo.as_ref();
        Some(albedo.map_or(uvs, |map| uvs.map(|uv| map.transform.transform_point2(uv))))
    }

    /// Fails if there are none.
    pub(crate) fn triangles_with_uvs(
        &self,
    ) -> Result<impl Iterator<Item = ([DVec3; 3], [Vec2; 3])>> {
        ensure!(self.has_uvs(), "{}", Self::NO_UVS);
        Ok((0..self.triangles().len()).filter_map(|t| Some((self.triangles()[t], self.uvs(t)?))))
    }

    /// Whether any triangle has UVs.
    pub fn has_uvs(&self) -> bool {
        self.shading.iter().any(|shading| shading.uvs.is_some())
    }

    /// The colour textures that its triangles use, each once.
    pub fn textures(&self) -> Vec<Texture> {
        let mut textures = Vec::new();
        for map in self
            .used_materials()
            .filter_map(|material| material.albedo.as_ref())
        {
            if !textures.contains(&map.texture) {
                textures.push(map.texture.clone());
            }
        }
        textures
    }

    /// Makes this the colour of every material. Fails if the model has no UVs.
    pub fn set_albedo(&mut self, texture: Texture) -> Result<()> {
        ensure!(
            self.has_uvs(),
            "{}, so an image cannot be laid on it",
            Self::NO_UVS
        );
        for material in &mut self.materials {
            material.color = Some(Vec3::ONE);
            material
                .albedo
                .get_or_insert_with(|| Map::new(texture.clone()))
                .texture = texture.clone();
        }
        Ok(())
    }

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.triangles.as_flattened().iter().copied())
    }

    /// What was odd about its file, such as a texture that is missing.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Moves it. A transform that flattens it, or takes it out of range, is refused.
    pub fn transform(&mut self, transform: DAffine3) -> Result<()> {
        ensure!(
            transform.matrix3.determinant().is_normal(),
            "a model's transform must be finite, and not flatten it"
        );
        check_range(
            self.triangles
                .as_flattened()
                .iter()
                .map(|&corner| transform.transform_point3(corner)),
        )?;
        self.transform_from(0, transform);
        Ok(())
    }

    /// Moves the triangles from this one on. A mirror turns them round, so that they still face out.
    pub(crate) fn transform_from(&mut self, first: usize, transform: DAffine3) {
        let for_normals = transform
            .matrix3
            .try_inverse()
            .unwrap_or_default()
            .transpose();
        let mirrors = transform.matrix3.determinant() < 0.0;
        for (corners, shading) in self.triangles[first..]
            .iter_mut()
            .zip(&mut self.shading[first..])
        {
            *corners = corners.map(|corner| transform.transform_point3(corner));
            for normal in shading.normals.iter_mut().flatten() {
                *normal = (for_normals * normal.as_dvec3())
                    .normalize_or_zero()
                    .as_vec3();
            }
            if mirrors {
                corners.swap(1, 2);
                shading.uvs.iter_mut().for_each(|uvs| uvs.swap(1, 2));
                shading
                    .normals
                    .iter_mut()
                    .chain(&mut shading.colors)
                    .for_each(|values| values.swap(1, 2));
            }
        }
    }

    pub(crate) fn material(&self, triangle: usize) -> &SurfaceMaterial {
        &self.materials[self.shading[triangle].material as usize]
    }

    pub(crate) fn used_materials(&self) -> impl Iterator<Item = &SurfaceMaterial> {
        self.used_material_numbers()
            .into_iter()
            .map(|index| &self.materials[index as usize])
    }

    /// In order.
    pub(crate) fn used_material_numbers(&self) -> Vec<u32> {
        distinct(
            self.shading
                .chunk_by(|a, b| a.material == b.material)
                .map(|run| run[0].material),
        )
    }

    /// Whether it has a texture, a material's colour or vertex colours.
    pub(crate) fn has_color(&self) -> bool {
        self.used_materials()
            .any(|material| material.color.is_some() || material.albedo.is_some())
            || self.shading.iter().any(|shading| shading.colors.is_some())
    }

    /// Whether its look varies: by a texture or a normal map, by vertex colours, or between materials.
    pub(crate) fn has_pattern(&self) -> bool {
        (0..self.triangles.len()).any(|triangle| {
            let Shading { uvs, colors, .. } = self.shading[triangle];
            let is_bumpy = uvs.is_some() && self.material(triangle).normal.is_some();
            self.is_textured(triangle)
                || is_bumpy
                || colors.is_some()
                || self.tint(triangle) != self.tint(0)
        })
    }

    /// The colour that multiplies a triangle's texture and vertex colours.
    pub(crate) fn tint(&self, triangle: usize) -> Vec3 {
        let is_painted = self.is_textured(triangle) || self.shading[triangle].colors.is_some();
        self.material(triangle)
            .color
            .unwrap_or(Vec3::splat(if is_painted { 1.0 } else { 0.6 }))
    }

    fn is_textured(&self, triangle: usize) -> bool {
        self.shading[triangle].uvs.is_some() && self.material(triangle).albedo.is_some()
    }

    /// The file's normals, or smooth ones where it has none.
    pub(crate) fn normals(&self) -> Vec<[Vec3; 3]> {
        let given = self.shading.iter().map(|shading| shading.normals);
        given.clone().collect::<Option<_>>().unwrap_or_else(|| {
            let smooth = smooth_normals(&self.triangles, DEFAULT_CREASE_ANGLE);
            given
                .zip(smooth)
                .map(|(given, smooth)| given.unwrap_or(smooth))
                .collect()
        })
    }

    pub(crate) fn warn(&mut self, warning: String) {
        /// A damaged file could give one for every line.
        const MAX_WARNINGS: usize = 100;
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn check_range(corners: impl Iterator<Item = DVec3>) -> Result<()> {
    for corner in corners {
        ensure!(
            corner.is_finite() && corner.abs().max_element() <= MAX_COORDINATE,
            "a vertex is at {corner}; coordinates must be finite and within {MAX_COORDINATE:e}"
        );
    }
    Ok(())
}
