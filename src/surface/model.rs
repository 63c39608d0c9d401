//! The model's data: how one is made, checked and moved.

use std::f64::consts::TAU;
use std::ops::{Add, Mul};
use std::path::PathBuf;

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};

use super::material::SurfaceMaterial;
use super::parts::PartNode;
use crate::error::{Result, ensure};
use crate::limits::TRIANGLES;
use crate::mesh::geometry::mix;
use crate::mesh::{Bounds, MAX_COORDINATE, TetMesh};
use crate::rig::{Rig, Rigging};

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
    /// One for each triangle.
    pub(crate) shading: Vec<Shading>,
    /// The sets of UVs after the one in `shading`, for maps that are laid out differently from the
    /// colour texture. Each is indexed by triangle, and may end early.
    pub(crate) other_uvs: Vec<Vec<Option<[Vec2; 3]>>>,
    /// The first is for triangles that name none.
    pub(crate) materials: Vec<SurfaceMaterial>,
    /// The first is for triangles that are in none.
    pub(crate) part_nodes: Vec<PartNode>,
    /// Whether a colour texture takes the place of vertex colours, as in a scan. Otherwise the two multiply.
    pub(crate) textures_replace_colors: bool,
    pub(crate) rigging: Option<Rigging>,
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
    /// The alphas of the vertex colours, from 0 to 255.
    pub alphas: Option<[u8; 3]>,
    pub material: u32,
    /// Its node's place among the model's.
    pub part: u32,
    /// If the model has a rig, each corner's place among its influences.
    pub influences: [u32; 3],
}

impl Shading {
    /// That of a triangle which lies in this one, with these weights at its corners. Its normals and its
    /// influences are still this one's.
    pub fn within(self, weights: [Vec3; 3]) -> Self {
        let alphas =
            |bytes: [u8; 3]| at_corners(bytes.map(f32::from), weights).map(|a| a.round() as u8);
        Self {
            uvs: self.uvs.map(|uvs| at_corners(uvs, weights)),
            colors: self.colors.map(|colors| at_corners(colors, weights)),
            alphas: self.alphas.map(alphas),
            ..self
        }
    }

    /// Follows its triangle when the last two corners are swapped.
    fn reverse_winding(&mut self) {
        self.influences.swap(1, 2);
        if let Some(uvs) = &mut self.uvs {
            uvs.swap(1, 2);
        }
        if let Some(normals) = &mut self.normals {
            normals.swap(1, 2);
        }
        if let Some(colors) = &mut self.colors {
            colors.swap(1, 2);
        }
        if let Some(alphas) = &mut self.alphas {
            alphas.swap(1, 2);
        }
    }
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
        let mut triangles = Vec::new();
        for &[low, high] in profile.array_windows() {
            for segment in 0..segments {
                let a = point(low, segment);
                let b = point(low, segment + 1);
                let c = point(high, segment + 1);
                let d = point(high, segment);
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        // At the axis, half of each quad has no area.
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        Self::of_triangles(triangles)
    }

    /// Gives it one plain material, in place of any that it has and of its vertex colours.
    pub(crate) fn paint(&mut self, color: Vec3, roughness: f32) {
        self.materials = vec![SurfaceMaterial {
            color: Some(color),
            roughness: Some(roughness),
            ..SurfaceMaterial::default()
        }];
        for shading in &mut self.shading {
            shading.material = 0;
            shading.colors = None;
        }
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
            other_uvs: Vec::new(),
            materials,
            part_nodes: vec![PartNode::default()],
            textures_replace_colors: false,
            rigging: None,
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Fails if the model has no triangles, too many, or a corner out of range.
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

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.triangles.as_flattened().iter().copied())
    }

    /// Its skeletons, morph targets and clips, if its file has any. The triangles are in the rest pose.
    pub fn rig(&self) -> Option<&Rig> {
        self.rigging.as_ref().map(|rigging| &*rigging.rig)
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
        if let Some(rigging) = &mut self.rigging {
            rigging.placement = transform * rigging.placement;
        }
        Ok(())
    }

    /// Moves the triangles from this one on. A mirror turns them round, so that they still face out.
    pub(crate) fn transform_from(&mut self, first: usize, transform: DAffine3) {
        debug_assert_eq!(self.triangles.len(), self.shading.len());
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
        }
        if mirrors {
            for triangle in first..self.triangles.len() {
                self.turn_round(triangle);
            }
        }
    }

    /// Makes a triangle face the other way, by swapping its last two corners.
    pub(crate) fn turn_round(&mut self, triangle: usize) {
        self.triangles[triangle].swap(1, 2);
        self.shading[triangle].reverse_winding();
        for set in &mut self.other_uvs {
            if let Some(Some(uvs)) = set.get_mut(triangle) {
                uvs.swap(1, 2);
            }
        }
    }

    /// Its further sets of UVs for triangles that each lie in one of its own, with these weights at their corners.
    pub(crate) fn other_uvs_within(
        &self,
        parts: impl Iterator<Item = (usize, [Vec3; 3])> + Clone,
    ) -> Vec<Vec<Option<[Vec2; 3]>>> {
        let of_set = |set: usize| {
            let of_part =
                |(whole, weights)| Some(at_corners(self.uvs_in_set(whole, set)?, weights));
            parts.clone().map(of_part).collect()
        };
        (1..=self.other_uvs.len()).map(of_set).collect()
    }

    /// Adds some of another model's triangles, in no part. Its materials are this one's from `first_material` on.
    pub(crate) fn append(
        &mut self,
        other: &Self,
        triangles: impl Iterator<Item = usize> + Clone,
        first_material: u32,
    ) {
        let sets = self.other_uvs.len().max(other.other_uvs.len());
        self.other_uvs.resize(sets, Vec::new());
        for (set, own) in (1..=other.other_uvs.len()).zip(&mut self.other_uvs) {
            own.resize(self.triangles.len(), None);
            own.extend(triangles.clone().map(|each| other.uvs_in_set(each, set)));
        }
        for triangle in triangles {
            let shading = other.shading[triangle];
            self.triangles.push(other.triangles[triangle]);
            self.shading.push(Shading {
                material: first_material + shading.material,
                part: 0,
                ..shading
            });
        }
    }

    /// Fails if so many more triangles would take the model over the limit.
    pub(crate) fn check_room(&self, more: usize) -> Result<()> {
        TRIANGLES.check(self.triangles.len().saturating_add(more))
    }

    /// Adds a warning, unless the model has it already.
    pub(crate) fn warn(&mut self, warning: String) {
        /// A damaged file could give one for every line.
        const MAX_WARNINGS: usize = 100;
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// From values at the corners of a triangle, those at three points of it that have these weights.
fn at_corners<T>(values: [T; 3], weights: [Vec3; 3]) -> [T; 3]
where
    T: Copy + Mul<f32, Output = T> + Add<Output = T>,
{
    weights.map(|weights| mix(values, weights.as_dvec3().into()))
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
