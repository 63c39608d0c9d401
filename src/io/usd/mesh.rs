//! A mesh of one material, whose points move and whose triangles may change.

use std::io::{self, Write};

use glam::{Vec2, Vec3};

use super::samples::{Moment, Samples};
use super::text::{Tuple, array};
use crate::io::spool::Spool;
use crate::io::welded::{Numbering, bits};
use crate::surface::Surface;

/// Normals are rounded to one part in this many, which is a twentieth of a degree.
const NORMAL_STEPS: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshId(pub(super) usize);

/// A corner of a triangle, in one frame.
#[derive(Clone, Copy)]
pub(crate) struct MeshCorner {
    pub position: Vec3,
    pub normal: Vec3,
}

#[derive(Default)]
pub(super) struct Mesh {
    pub object: usize,
    /// Its place among the stage's materials, or `None` for the inside, which is painted last.
    pub material: Option<usize>,
    /// For each corner, its place among the points.
    indices: Vec<u32>,

    visibility: Samples,
    counts: Samples,
    point_indices: Samples,
    points: Samples,
    extent: Samples,
    normals: Samples,
    normal_indices: Samples,
    colors: Samples,
    uv_sets: Vec<Samples>,
    /// For the inside: each corner's place among the atlas's UVs.
    atlas_indices: Samples,
}

impl Mesh {
    /// A mesh that is empty until now.
    pub fn new(object: usize, material: Option<usize>, moment: Moment) -> Self {
        let mut mesh = Self {
            object,
            material,
            ..Self::default()
        };
        mesh.visibility.preset(visibility(false), moment);
        let Self {
            counts,
            point_indices,
            points,
            normals,
            normal_indices,
            ..
        } = &mut mesh;
        for samples in [counts, point_indices, points, normals, normal_indices] {
            samples.preset("[]", moment);
        }
        if material.is_none() {
            mesh.atlas_indices.preset("[]", moment);
        }
        mesh
    }

    /// Corners with one number are one point.
    pub fn set_triangles(
        &mut self,
        numbers: &[[u32; 3]],
        moment: Moment,
        spool: &mut Spool,
    ) -> io::Result<()> {
        let mut numbering = Numbering::default();
        let corners = numbers.as_flattened().iter();
        self.indices = corners.map(|&number| numbering.number(number).0).collect();
        let shown = visibility(!numbers.is_empty());
        self.visibility.set(shown.to_owned(), moment, spool)?;
        self.counts
            .set(array(numbers.iter().map(|_| 3)), moment, spool)?;
        self.point_indices.set(array(&self.indices), moment, spool)
    }

    /// Takes the colours, and so many sets of UVs, from some of a surface's triangles.
    pub fn set_paint(
        &mut self,
        surface: &Surface,
        triangles: &[usize],
        uv_sets: usize,
        moment: Moment,
        spool: &mut Spool,
    ) -> io::Result<()> {
        self.uv_sets.resize_with(uv_sets, Samples::default);
        for (set, samples) in self.uv_sets.iter_mut().enumerate() {
            let uvs_of = |&triangle: &usize| match set {
                0 => surface.uvs(triangle),
                _ => surface.uvs_in_set(triangle, set),
            };
            let uvs = triangles
                .iter()
                .flat_map(|each| uvs_of(each).unwrap_or_default());
            samples.set(array(uvs.map(|uv| Tuple(uv.to_array()))), moment, spool)?;
        }
        if triangles
            .iter()
            .any(|&each| surface.shading[each].colors.is_some())
        {
            let colors_of = |&triangle: &usize| {
                let colors = surface.shading[triangle].colors.unwrap_or([Vec3::ONE; 3]);
                colors.map(|color| Tuple((color * surface.tint(triangle)).to_array()))
            };
            self.colors
                .set(array(triangles.iter().flat_map(colors_of)), moment, spool)?;
        }
        Ok(())
    }

    /// `places` has each triangle's place in the atlas.
    pub fn set_atlas_places(
        &mut self,
        places: &[u32],
        moment: Moment,
        spool: &mut Spool,
    ) -> io::Result<()> {
        let corners = places
            .iter()
            .flat_map(|place| [0, 1, 2].map(|corner| 3 * place + corner));
        self.atlas_indices.set(array(corners), moment, spool)
    }

    /// It takes three corners for each triangle.
    pub fn set_corners(
        &mut self,
        corners: impl Iterator<Item = MeshCorner>,
        moment: Moment,
        spool: &mut Spool,
    ) -> io::Result<()> {
        let mut points = Vec::new();
        let mut normals = Vec::new();
        let mut normal_indices = Vec::new();
        let mut numbering = Numbering::default();
        for (corner, &point) in corners.zip(&self.indices) {
            if point as usize == points.len() {
                points.push(corner.position);
            }
            let (number, is_new) = numbering.number((point, bits(corner.normal)));
            if is_new {
                normals.push((corner.normal * NORMAL_STEPS).round() / NORMAL_STEPS + 0.0);
            }
            normal_indices.push(number);
        }

        let vectors = |all: &[Vec3]| array(all.iter().map(|each| Tuple(each.to_array())));
        let min = points.iter().copied().reduce(Vec3::min).unwrap_or_default();
        let max = points.iter().copied().reduce(Vec3::max).unwrap_or_default();
        self.extent.set(vectors(&[min, max]), moment, spool)?;
        self.points.set(vectors(&points), moment, spool)?;
        self.normals.set(vectors(&normals), moment, spool)?;
        self.normal_indices
            .set(array(normal_indices), moment, spool)
    }

    /// Writes its attributes. `atlas` has the UVs of all that cuts exposed.
    pub fn write(
        &self,
        atlas: &[[Vec2; 3]],
        spool: &mut Spool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(
            out,
            r#"            uniform token subdivisionScheme = "none""#
        )?;
        self.visibility.write("token visibility", spool, out)?;
        self.extent.write("float3[] extent", spool, out)?;
        self.counts.write("int[] faceVertexCounts", spool, out)?;
        self.point_indices
            .write("int[] faceVertexIndices", spool, out)?;
        self.points.write("point3f[] points", spool, out)?;
        self.normals
            .write_face_varying("normal3f[] primvars:normals", spool, out)?;
        self.normal_indices
            .write("int[] primvars:normals:indices", spool, out)?;
        self.colors
            .write_face_varying("color3f[] primvars:displayColor", spool, out)?;
        for (set, uvs) in self.uv_sets.iter().enumerate() {
            let declaration = format!("texCoord2f[] primvars:{}", uv_name(set));
            uvs.write_face_varying(&declaration, spool, out)?;
        }
        if self.material.is_none() {
            let uvs = array(atlas.as_flattened().iter().map(|uv| Tuple(uv.to_array())));
            Samples::constant(uvs).write_face_varying("texCoord2f[] primvars:st", spool, out)?;
            self.atlas_indices
                .write("int[] primvars:st:indices", spool, out)?;
        }
        Ok(())
    }
}

pub(super) fn uv_name(set: usize) -> String {
    match set {
        0 => "st".to_owned(),
        _ => format!("st{set}"),
    }
}

fn visibility(is_shown: bool) -> &'static str {
    if is_shown {
        r#""inherited""#
    } else {
        r#""invisible""#
    }
}
