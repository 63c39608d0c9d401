//! Cells as files have them: tets, the other solids, and the faces that carry tags.

use glam::{DVec3, Vec2};

use super::ids::distinct;
use super::tags::{Tag, TagName};

/// The most corners that a [`Shape`] has.
pub(crate) const MAX_CORNERS: usize = 8;

/// The shapes that every format has. All of them number the corners alike: round the base, and
/// then round the top or at the apex. They differ only in which way round they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Triangle,
    Quad,
    Tet,
    Pyramid,
    Prism,
    Hexahedron,
}

impl Shape {
    pub fn corner_count(self) -> usize {
        match self {
            Self::Triangle => 3,
            Self::Quad | Self::Tet => 4,
            Self::Pyramid => 5,
            Self::Prism => 6,
            Self::Hexahedron => 8,
        }
    }

    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Triangle | Self::Quad)
    }

    /// The corners of each face, all wound the same way. The faces are in the order of Abaqus's S1, S2 and so on.
    pub fn faces(self) -> &'static [&'static [usize]] {
        match self {
            Self::Triangle => &[&[0, 1, 2]],
            Self::Quad => &[&[0, 1, 2, 3]],
            Self::Tet => &[&[0, 1, 2], &[0, 3, 1], &[1, 3, 2], &[2, 3, 0]],
            Self::Pyramid => &[
                &[0, 1, 2, 3],
                &[0, 4, 1],
                &[1, 4, 2],
                &[2, 4, 3],
                &[3, 4, 0],
            ],
            Self::Prism => &[
                &[0, 1, 2],
                &[3, 5, 4],
                &[0, 3, 4, 1],
                &[1, 4, 5, 2],
                &[2, 5, 3, 0],
            ],
            Self::Hexahedron => &[
                &[0, 1, 2, 3],
                &[4, 7, 6, 5],
                &[0, 4, 5, 1],
                &[1, 5, 6, 2],
                &[2, 6, 7, 3],
                &[3, 7, 4, 0],
            ],
        }
    }

    /// The faces of a cell that has these corners.
    fn faces_with(self, corners: &[u32]) -> Vec<Vec<u32>> {
        let face = |places: &&[usize]| places.iter().map(|&i| corners[i]).collect();
        self.faces().iter().map(face).collect()
    }
}

/// A tet or a triangle, whose corners are indices of points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<const N: usize> {
    pub corners: [u32; N],
    pub tag: Tag,
}

/// A face with more than three corners.
#[derive(Debug)]
pub(super) struct Polygon {
    pub corners: Vec<u32>,
    pub tag: Tag,
}

/// A solid cell that is not a tet.
#[derive(Debug)]
pub(super) struct Solid {
    /// A polyhedron lists those of each face in turn.
    pub corners: Vec<u32>,
    pub form: Form,
    pub tag: Tag,
}

#[derive(Debug)]
pub(super) enum Form {
    Standard(Shape),
    /// With the number of corners of each face. The faces may be wound either way.
    Polyhedron(Vec<usize>),
}

impl Solid {
    pub fn faces(&self) -> Vec<Vec<u32>> {
        match &self.form {
            // A cell that is collapsed to four corners is a tet, even if one of its faces has all four.
            Form::Standard(shape) => match distinct(self.corners.iter().copied()) {
                corners if corners.len() == 4 => Shape::Tet.faces_with(&corners),
                _ => shape.faces_with(&self.corners),
            },
            Form::Polyhedron(sizes) => {
                let mut corners = self.corners.iter().copied();
                let face = |&size: &usize| corners.by_ref().take(size).collect();
                sizes.iter().map(face).collect()
            }
        }
    }
}

/// What a mesh's file said that the mesh itself does not hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub warnings: Vec<String>,
    /// Whether the file has no groups, so that its regions are only the volumes that were meshed.
    pub regions_are_entities: bool,
}

/// A mesh as it was read. Indices count from 0, and lists of tags may be empty.
#[derive(Debug, Default)]
pub(crate) struct RawMesh {
    pub points: Vec<DVec3>,
    pub point_tags: Vec<Tag>,
    pub point_uvs: Option<Vec<Vec2>>,
    pub tets: Vec<[u32; 4]>,
    pub tet_tags: Vec<Tag>,
    pub tagged_triangles: Vec<Cell<3>>,
    pub(super) polygons: Vec<Polygon>,
    pub(super) solids: Vec<Solid>,
    pub tag_names: Vec<TagName>,
    pub skipped_solids: usize,
    pub shared_cells: usize,
    pub remarks: Remarks,
}

impl RawMesh {
    /// Adds a cell by its nodes, of which the corners come first.
    pub fn add_cell(&mut self, shape: Shape, nodes: &[u32], tag: Tag) {
        let corners = &nodes[..shape.corner_count()];
        match shape {
            Shape::Triangle | Shape::Quad => self.add_face(corners, tag),
            Shape::Tet => {
                self.tets.push(std::array::from_fn(|i| corners[i]));
                self.tet_tags.push(tag);
            }
            _ => self.solids.push(Solid {
                corners: corners.to_vec(),
                form: Form::Standard(shape),
                tag,
            }),
        }
    }

    /// Adds a face with any number of corners.
    pub fn add_face(&mut self, corners: &[u32], tag: Tag) {
        match corners.try_into() {
            Ok(corners) => self.tagged_triangles.push(Cell { corners, tag }),
            Err(_) => self.polygons.push(Polygon {
                corners: corners.to_vec(),
                tag,
            }),
        }
    }

    /// Adds a solid by the corners of each of its faces.
    pub fn add_polyhedron(&mut self, faces: &[Vec<u32>], tag: Tag) {
        self.solids.push(Solid {
            corners: faces.concat(),
            form: Form::Polyhedron(faces.iter().map(Vec::len).collect()),
            tag,
        });
    }

    pub fn has_solids(&self) -> bool {
        !self.tets.is_empty() || !self.solids.is_empty()
    }

    /// The corners of each triangle, and then of each other face.
    pub fn faces(&self) -> impl Iterator<Item = &[u32]> {
        let triangles = self.tagged_triangles.iter().map(|face| &face.corners[..]);
        triangles.chain(self.polygons.iter().map(|face| &face.corners[..]))
    }

    /// The corners of each tet, and then of each other solid.
    pub(super) fn solid_cells(&self) -> impl Iterator<Item = &[u32]> {
        let tets = self.tets.iter().map(|corners| &corners[..]);
        tets.chain(self.solids.iter().map(|solid| &solid.corners[..]))
    }

    /// Says what a mesh with no tets has instead.
    pub fn why_no_tets(&self) -> String {
        let counts = [
            (self.points.len(), "points"),
            (self.tagged_triangles.len(), "triangles"),
            (self.polygons.len(), "quads"),
            (self.skipped_solids, "solid cells that cannot be split"),
        ];
        let found: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        if found.is_empty() {
            "there are no tetrahedra in it".into()
        } else {
            format!(
                "there are no tetrahedra in it, only {}",
                found.join(" and ")
            )
        }
    }
}
