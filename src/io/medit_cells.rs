//! MEDIT's sections of cells, which its text and binary files both have.

use crate::limits::{CELLS, Limit, TETS};
use crate::mesh::Shape::{self, Hexahedron, Prism, Pyramid, Quad, Tet, Triangle};

/// The name and the code of the section of polyhedra, whose cells are only counted.
pub(super) const POLYHEDRA_NAME: &str = "polyhedra";
pub(super) const POLYHEDRA_CODE: i64 = 46;

/// A section in which each record is a cell's nodes, with the corners first, and then its tag.
pub(super) struct Section {
    /// The keyword in a text file, in lower case.
    pub name: &'static str,
    /// The keyword in a binary file.
    pub code: i64,
    pub shape: Shape,
    nodes: usize,
}

pub(super) static SECTIONS: [Section; 24] = [
    Section::new("triangles", 6, Triangle, 3),
    Section::new("trianglesp2", 24, Triangle, 6),
    Section::new("trianglesp3", 90, Triangle, 10),
    Section::new("trianglesp4", 91, Triangle, 15),
    Section::new("quadrilaterals", 7, Quad, 4),
    Section::new("quadrilateralsq2", 27, Quad, 9),
    Section::new("quadrilateralsq3", 88, Quad, 16),
    Section::new("quadrilateralsq4", 89, Quad, 25),
    Section::new("tetrahedra", 8, Tet, 4),
    Section::new("tetrahedrap2", 30, Tet, 10),
    Section::new("tetrahedrap3", 96, Tet, 20),
    Section::new("tetrahedrap4", 97, Tet, 35),
    Section::new("pyramids", 49, Pyramid, 5),
    Section::new("pyramidsp2", 87, Pyramid, 14),
    Section::new("pyramidsp3", 100, Pyramid, 30),
    Section::new("pyramidsp4", 101, Pyramid, 55),
    Section::new("prisms", 9, Prism, 6),
    Section::new("prismsp2", 86, Prism, 18),
    Section::new("prismsp3", 102, Prism, 40),
    Section::new("prismsp4", 103, Prism, 75),
    Section::new("hexahedra", 10, Hexahedron, 8),
    Section::new("hexahedraq2", 33, Hexahedron, 27),
    Section::new("hexahedraq3", 98, Hexahedron, 64),
    Section::new("hexahedraq4", 99, Hexahedron, 125),
];

impl Section {
    const fn new(name: &'static str, code: i64, shape: Shape, nodes: usize) -> Self {
        Self {
            name,
            code,
            shape,
            nodes,
        }
    }

    /// How many nodes a cell has besides its corners.
    pub fn extra_nodes(&self) -> usize {
        self.nodes - self.shape.corner_count()
    }

    /// The most cells that it may declare. Each solid gives at least one tet.
    pub fn limit(&self) -> &'static Limit {
        if self.shape.is_solid() { &TETS } else { &CELLS }
    }
}
