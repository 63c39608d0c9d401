//! Choosing the few arrays that are of use from a dataset's point and cell data. The others are
//! never decoded, and a fault in a chosen one is only a warning.

use glam::{Vec2, Vec3};

use crate::error::Result;
use crate::mesh::Tag;
use crate::surface::to_linear;

/// What this crate, meshio, Gmsh, Mmg, Cleaver, TetGen and others call a cell's region, best first.
/// 3D Slicer keeps the names of Cleaver and TetGen.
pub(super) const TAG_NAMES: [&str; 17] = [
    "tag",
    "gmsh:physical",
    "medit:ref",
    "tetgen:ref",
    "CellEntityIds",
    "MaterialIDs",
    "region",
    "material",
    "label",
    "labels",
    "cell_scalars",
    "cell_tags",
    "tags",
    "elemTag",
    "mat_id",
    "ElementBlockIds",
    "attribute",
];
/// Failing those, an array of integers holds regions if its name has one of these in it.
const TAG_WORDS: [&str; 5] = ["label", "material", "region", "tissue", "domain"];
/// What a point's tag is called, best first.
pub(super) const POINT_TAG_NAMES: [&str; 3] = ["particle_tag", "medit:ref", "tetgen:ref"];
const UV_NAMES: [&str; 3] = ["uv", "TCoords", "TextureCoordinates"];
const COLOR_NAMES: [&str; 4] = ["RGB", "RGBA", "Colors", "Color"];
/// So many arrays are tried for one purpose. It bounds the work on a file that is full of broken ones.
const MAX_TRIES: usize = 4;
/// The bit of a cell's `vtkGhostType` that marks it as a copy of another piece's.
const DUPLICATE_CELL: Tag = 1;

/// What an array has a tuple for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Association {
    Points,
    Cells,
}

/// What the file says that an array is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Normals,
    Uvs,
    /// They are colours if they are three or four bytes wide.
    Scalars,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    /// From 0 to 255.
    Bytes,
    Integers,
    Reals,
}

/// Decodes an array's values, of which there must be so many.
pub(super) type Decoder<'a> = Box<dyn Fn(usize) -> Result<Vec<f64>> + 'a>;

/// An array of numbers that has not been decoded.
pub(super) struct Array<'a> {
    pub association: Association,
    pub name: String,
    pub role: Role,
    pub numbers: Numbers,
    pub components: usize,
    pub decode: Decoder<'a>,
}

/// The values for each point and for each cell. A list is empty if the file has no such array.
#[derive(Default)]
pub(super) struct Attributes {
    pub tags: Vec<Tag>,
    /// Gmsh's, in a file that meshio converted.
    pub entities: Vec<Tag>,
    ghost_types: Vec<Tag>,
    /// Linear RGB, as are those of the points.
    pub cell_colors: Vec<Vec3>,
    pub point_tags: Vec<Tag>,
    pub point_colors: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub warnings: Vec<String>,
}

/// How many points and cells a piece has.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub points: usize,
    pub cells: usize,
}

impl Attributes {
    /// Solid cells have tags, and only a surface has normals and colours.
    pub fn choose(arrays: &[Array], counts: Counts, has_solids: bool) -> Self {
        let mut chooser = Chooser {
            arrays,
            counts,
            warnings: Vec::new(),
        };
        let mut attributes = Self {
            ghost_types: chooser.tags(chooser.named(Association::Cells, &["vtkGhostType"])),
            uvs: chooser.uvs(),
            ..Self::default()
        };
        if has_solids {
            attributes.tags = chooser.regions();
            attributes.entities =
                chooser.tags(chooser.named(Association::Cells, &["gmsh:geometrical"]));
            attributes.point_tags =
                chooser.tags(chooser.named(Association::Points, &POINT_TAG_NAMES));
        } else {
            attributes.normals = chooser.normals();
            attributes.point_colors = chooser.colors(Association::Points);
            attributes.cell_colors = chooser.colors(Association::Cells);
        }
        attributes.warnings = chooser.warnings;
        attributes
    }

    /// Whether a cell is a copy of another piece's.
    pub fn is_ghost(&self, cell: usize) -> bool {
        self.ghost_types
            .get(cell)
            .is_some_and(|bits| bits & DUPLICATE_CELL != 0)
    }
}

struct Chooser<'a> {
    arrays: &'a [Array<'a>],
    counts: Counts,
    warnings: Vec<String>,
}

impl<'a> Chooser<'a> {
    fn matching(
        &self,
        association: Association,
        test: impl Fn(&Array) -> bool,
    ) -> Vec<&'a Array<'a>> {
        let is_match = |array: &&Array| array.association == association && test(array);
        self.arrays.iter().filter(is_match).collect()
    }

    /// The arrays with these names, in any case, and in the order of the names.
    fn named(&self, association: Association, names: &[&str]) -> Vec<&'a Array<'a>> {
        let with_name =
            |name: &&str| self.matching(association, |array| array.name.eq_ignore_ascii_case(name));
        names.iter().flat_map(with_name).collect()
    }

    /// Converts each tuple of the first candidate that has one of these widths and can be decoded.
    fn tuples<T>(
        &mut self,
        candidates: Vec<&Array>,
        widths: &[usize],
        convert: impl Fn(&[f64]) -> T,
    ) -> Vec<T> {
        let fitting = candidates
            .into_iter()
            .filter(|array| widths.contains(&array.components));
        for array in fitting.take(MAX_TRIES) {
            let tuples = match array.association {
                Association::Points => self.counts.points,
                Association::Cells => self.counts.cells,
            };
            match (array.decode)(tuples * array.components) {
                Ok(values) => return values.chunks_exact(array.components).map(convert).collect(),
                Err(error) => {
                    let warning = format!("an array was left out: {error}");
                    if !self.warnings.contains(&warning) {
                        self.warnings.push(warning);
                    }
                }
            }
        }
        Vec::new()
    }

    fn tags(&mut self, candidates: Vec<&Array>) -> Vec<Tag> {
        self.tuples(candidates, &[1], |tag| tag[0] as Tag)
    }

    fn regions(&mut self) -> Vec<Tag> {
        let mut candidates = self.named(Association::Cells, &TAG_NAMES);
        candidates.extend(self.matching(Association::Cells, |array| {
            let name = array.name.to_ascii_lowercase();
            array.numbers != Numbers::Reals && TAG_WORDS.iter().any(|word| name.contains(word))
        }));
        self.tags(candidates)
    }

    fn uvs(&mut self) -> Vec<Vec2> {
        let mut candidates = self.matching(Association::Points, |array| array.role == Role::Uvs);
        candidates.extend(self.named(Association::Points, &UV_NAMES));
        self.tuples(candidates, &[2, 3], |uv| {
            Vec2::new(uv[0] as f32, uv[1] as f32)
        })
    }

    fn normals(&mut self) -> Vec<Vec3> {
        let mut candidates =
            self.matching(Association::Points, |array| array.role == Role::Normals);
        candidates.extend(self.named(Association::Points, &["Normals"]));
        self.tuples(candidates, &[3], |normal| {
            Vec3::from_array([0, 1, 2].map(|i| normal[i] as f32))
        })
    }

    fn colors(&mut self, association: Association) -> Vec<Vec3> {
        let mut candidates = self.matching(association, |array| array.role == Role::Scalars);
        candidates.extend(self.named(association, &COLOR_NAMES));
        candidates.retain(|array| array.numbers == Numbers::Bytes);
        self.tuples(candidates, &[3, 4], |srgb| {
            Vec3::from_array([0, 1, 2].map(|i| to_linear(srgb[i] as f32 / f32::from(u8::MAX))))
        })
    }
}
