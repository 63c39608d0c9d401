//! A primitive's triangles and vertices, as they are before any pose.

use glam::{DVec3, Vec2};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Accessor, Index};
use rustc_hash::FxHashMap;

use super::accessors::{Layout, Rows};
use super::document::{Document, item, size};
use super::draco::Unpacked;
use super::extensions::DRACO;
use super::materials::MaterialUse;
use crate::error::{Error, Result};
use crate::surface::{Corner, LayeredCorner, Surface};

/// Indexed triangles, with only the vertices that they use.
pub(super) struct Geometry {
    pub vertices: Vec<LayeredCorner>,
    /// Each vertex's row in its primitive's accessors.
    pub rows: Vec<usize>,
    /// Indices into `vertices`.
    pub triangles: Vec<[usize; 3]>,
}

/// Whether it is made of triangles, and not of points or lines.
pub(super) fn has_faces(primitive: &Primitive) -> bool {
    matches!(
        primitive.mode,
        Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
    )
}

fn accessor_of(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// The triangles that a primitive has by its JSON. It is 1 if that is damaged, so that reading it gives the error.
pub(super) fn declared_triangles(document: &Document, primitive: &Primitive) -> usize {
    let positions = accessor_of(primitive, Semantic::Positions);
    let Some(positions) = positions.filter(|_| has_faces(primitive)) else {
        return 0;
    };
    let corners = primitive.indices.unwrap_or(positions);
    let Some(corners) = document.root.accessors.get(corners.value()) else {
        return 1;
    };
    let count = size(corners.count);
    let is_compressed = primitive
        .extensions
        .as_ref()
        .is_some_and(|all| all.others.contains_key(DRACO));
    match primitive.mode {
        // Draco always has indices, even if they are not declared. A mesh has about two triangles a vertex.
        _ if is_compressed && primitive.indices.is_none() => count.saturating_mul(3),
        Checked::Valid(Mode::Triangles) => count / 3,
        _ => count.saturating_sub(2),
    }
}

/// A primitive's data, whether it is compressed or not.
pub(super) struct PrimitiveData<'a> {
    pub document: &'a Document<'a>,
    pub primitive: &'a Primitive,
    draco: Option<Unpacked>,
}

impl<'a> PrimitiveData<'a> {
    pub fn open(document: &'a Document<'a>, primitive: &'a Primitive) -> Result<Self> {
        if let Some(indices) = primitive.indices {
            item(&document.root.accessors, indices, "accessor")?;
        }
        let triangles = declared_triangles(document, primitive);
        Ok(Self {
            document,
            primitive,
            draco: Unpacked::of(document, primitive, triangles)?,
        })
    }

    pub fn attribute(&self, semantic: Semantic) -> Result<Option<Rows<'a>>> {
        let Some(accessor) = accessor_of(self.primitive, semantic.clone()) else {
            return Ok(None);
        };
        if let Some(draco) = &self.draco {
            let declared = Layout::of(item(&self.document.root.accessors, accessor, "accessor")?)?;
            if let Some(rows) = draco.rows(&Checked::Valid(semantic), declared)? {
                return Ok(Some(rows));
            }
        }
        self.document.rows(accessor).map(Some)
    }

    /// The surface is warned of any set of UVs that the material needs and the primitive lacks.
    pub fn geometry(&self, material: &MaterialUse, surface: &mut Surface) -> Result<Geometry> {
        let mut triangles = self.triangles()?;
        let mut rows = Vec::new();
        let mut numbers = FxHashMap::default();
        for corner in triangles.as_flattened_mut() {
            let row = *corner;
            *corner = *numbers.entry(row).or_insert(rows.len());
            if *corner == rows.len() {
                rows.push(row);
            }
        }

        let attributes = Attributes {
            positions: self.attribute(Semantic::Positions)?,
            normals: self.attribute(Semantic::Normals)?,
            colors: self.attribute(Semantic::Colors(0))?,
            uv_sets: self.uv_sets(&material.uv_sets, surface)?,
            uses_alpha: material.uses_alpha,
        };
        let vertices = rows.iter().map(|&row| attributes.vertex(row));
        Ok(Geometry {
            vertices: vertices.collect::<Result<_>>()?,
            rows,
            triangles,
        })
    }

    /// The `TEXCOORD` of each of these numbers, with the first standing in for any that is missing.
    fn uv_sets(&self, needed: &[u32], surface: &mut Surface) -> Result<Vec<Option<Rows<'a>>>> {
        let first = || self.attribute(Semantic::TexCoords(0));
        if needed.is_empty() {
            return Ok(vec![first()?]);
        }
        let mut sets = Vec::new();
        for &set in needed {
            let mut uvs = self.attribute(Semantic::TexCoords(set))?;
            if uvs.is_none() {
                surface.warn(format!(
                    "a mesh lacks TEXCOORD_{set}, the UVs that its texture names"
                ));
                uvs = first()?;
            }
            sets.push(uvs);
        }
        Ok(sets)
    }

    /// The rows of each triangle's corners.
    fn triangles(&self) -> Result<Vec<[usize; 3]>> {
        if let Some(draco) = &self.draco {
            return Ok(draco.triangles());
        }
        let positions = accessor_of(self.primitive, Semantic::Positions);
        let Some(corners) = self.primitive.indices.or(positions) else {
            return Ok(Vec::new());
        };
        let corners = self.document.counted_rows(corners)?;
        let row = |place: usize| match corners.get(place) {
            Some([index]) if self.primitive.indices.is_some() => index as usize,
            // Without indices, the vertices are used in order.
            _ => place,
        };
        let places = |i: usize| match self.primitive.mode {
            // Every other triangle of a strip is turned round, so that all face the same way.
            Checked::Valid(Mode::TriangleStrip) => [i, i + 1 + i % 2, i + 2 - i % 2],
            Checked::Valid(Mode::TriangleFan) => [0, i + 1, i + 2],
            _ => [3 * i, 3 * i + 1, 3 * i + 2],
        };
        let count = declared_triangles(self.document, self.primitive);
        Ok((0..count).map(|i| places(i).map(row)).collect())
    }
}

/// The attributes of a primitive's vertices.
struct Attributes<'a> {
    positions: Option<Rows<'a>>,
    normals: Option<Rows<'a>>,
    colors: Option<Rows<'a>>,
    /// In the order of the material's sets.
    uv_sets: Vec<Option<Rows<'a>>>,
    /// An opaque material ignores the colours' alphas.
    uses_alpha: bool,
}

impl Attributes<'_> {
    fn vertex(&self, row: usize) -> Result<LayeredCorner> {
        let vector = |rows: &Option<Rows>| Some(DVec3::from_array(rows.as_ref()?.get(row)?));
        let Some(position) = vector(&self.positions) else {
            return Err(Error::invalid(format_args!(
                "index {row} is out of range for {} positions",
                self.positions.as_ref().map_or(0, Rows::len)
            )));
        };
        let colors = self.colors.as_ref().filter(|_| self.uses_alpha);
        let rgba = colors.and_then(|colors| colors.get(row));
        let mut vertex = LayeredCorner {
            base: Corner {
                normal: vector(&self.normals).map(|normal| normal.as_vec3()),
                color: vector(&self.colors).map(|color| color.as_vec3()),
                ..Corner::at(position)
            },
            alpha: rgba.map(|[_, _, _, alpha]| alpha as f32),
            ..LayeredCorner::default()
        };
        for (set, uvs) in self.uv_sets.iter().enumerate() {
            let uv = uvs.as_ref().and_then(|uvs| uvs.get(row));
            // glTF's v runs down the image.
            *vertex.uv_mut(set) = uv.map(|[u, v]| Vec2::new(u as f32, 1.0 - v as f32));
        }
        Ok(vertex)
    }
}
