//! Gmsh's numbered types of element.

pub(super) const TRIANGLE: u32 = 2;
pub(super) const TET: u32 = 4;
pub(super) const POINT: u32 = 15;

/// What an element means to a tet mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A point, a line or a quadrangle. It is not kept, but its nodes take its tag.
    Nodes,
    Triangle,
    Tet,
    /// A hexahedron, a prism or a pyramid, which is only counted.
    OtherSolid,
}

/// The shape of a type of element, and how many nodes it has. The corners always come first among them.
pub(super) fn describe(kind: u32) -> Option<(Shape, usize)> {
    Some(match kind {
        // Tets of each order.
        TET => (Shape::Tet, 4),
        11 => (Shape::Tet, 10),
        29 => (Shape::Tet, 20),
        30 => (Shape::Tet, 35),
        31 => (Shape::Tet, 56),
        32 => (Shape::Tet, 22),
        33 => (Shape::Tet, 28),
        71 => (Shape::Tet, 84),
        137 => (Shape::Tet, 16),
        // Triangles of each order.
        TRIANGLE => (Shape::Triangle, 3),
        9 => (Shape::Triangle, 6),
        20 => (Shape::Triangle, 9),
        21 => (Shape::Triangle, 10),
        22 => (Shape::Triangle, 12),
        23 | 24 => (Shape::Triangle, 15),
        25 => (Shape::Triangle, 21),
        42 => (Shape::Triangle, 28),
        // Points and lines.
        POINT => (Shape::Nodes, 1),
        1 => (Shape::Nodes, 2),
        8 => (Shape::Nodes, 3),
        26 => (Shape::Nodes, 4),
        27 => (Shape::Nodes, 5),
        28 => (Shape::Nodes, 6),
        62 => (Shape::Nodes, 7),
        // Quadrangles.
        3 => (Shape::Nodes, 4),
        10 => (Shape::Nodes, 9),
        16 => (Shape::Nodes, 8),
        36 => (Shape::Nodes, 16),
        37 => (Shape::Nodes, 25),
        // Hexahedra.
        5 => (Shape::OtherSolid, 8),
        12 => (Shape::OtherSolid, 27),
        17 => (Shape::OtherSolid, 20),
        92 => (Shape::OtherSolid, 64),
        93 => (Shape::OtherSolid, 125),
        // Prisms.
        6 => (Shape::OtherSolid, 6),
        13 => (Shape::OtherSolid, 18),
        18 => (Shape::OtherSolid, 15),
        90 => (Shape::OtherSolid, 40),
        // Pyramids.
        7 => (Shape::OtherSolid, 5),
        14 => (Shape::OtherSolid, 14),
        19 => (Shape::OtherSolid, 13),
        118 => (Shape::OtherSolid, 30),
        _ => return None,
    })
}
