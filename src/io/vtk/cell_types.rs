//! VTK's numbered types of cell.

use crate::mesh::Shape;

pub(super) const POLY_VERTEX: u8 = 2;
pub(super) const POLY_LINE: u8 = 4;
pub(super) const TRIANGLE: u8 = 5;
pub(super) const STRIP: u8 = 6;
pub(super) const POLYGON: u8 = 7;
pub(super) const TET: u8 = 10;

/// What a type of cell is, whatever its order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellType {
    PointsOrLine,
    /// Its corners come first among its nodes.
    Standard(Shape),
    /// A pixel or a voxel, whose corners go in rows and not round its faces.
    Aligned(Shape),
    Polygon,
    /// The first half of its nodes are corners.
    QuadraticPolygon,
    Strip,
    /// A prism whose ends have so many corners.
    Prism(usize),
    Polyhedron,
    /// A convex set of points, or a type that is newer than this list.
    Other,
}

impl CellType {
    pub fn of(number: u8) -> Self {
        // Each line has the linear type, then the quadratic ones, then the general, Lagrange and Bézier ones.
        match number {
            0..=POLY_LINE | 21 | 35 | 60 | 68 | 75 => Self::PointsOrLine,
            TRIANGLE | 22 | 34 | 61 | 69 | 76 => Self::Standard(Shape::Triangle),
            9 | 23 | 28 | 30 | 62 | 70 | 77 => Self::Standard(Shape::Quad),
            TET | 24 | 64 | 71 | 78 => Self::Standard(Shape::Tet),
            12 | 25 | 29 | 33 | 67 | 72 | 79 => Self::Standard(Shape::Hexahedron),
            13 | 26 | 31 | 32 | 65 | 73 | 80 => Self::Standard(Shape::Prism),
            14 | 27 | 37 | 66 | 74 | 81 => Self::Standard(Shape::Pyramid),
            8 => Self::Aligned(Shape::Quad),
            11 => Self::Aligned(Shape::Hexahedron),
            POLYGON => Self::Polygon,
            36 => Self::QuadraticPolygon,
            STRIP => Self::Strip,
            15 => Self::Prism(5),
            16 => Self::Prism(6),
            42 => Self::Polyhedron,
            _ => Self::Other,
        }
    }

    pub fn is_solid(self) -> bool {
        match self {
            Self::Standard(shape) | Self::Aligned(shape) => shape.is_solid(),
            Self::Prism(_) | Self::Polyhedron | Self::Other => true,
            Self::PointsOrLine | Self::Polygon | Self::QuadraticPolygon | Self::Strip => false,
        }
    }

    /// How many of a cell's nodes are corners. A polyhedron's are in its faces.
    pub fn corner_count(self, nodes: usize) -> usize {
        match self {
            Self::Standard(shape) | Self::Aligned(shape) => shape.corner_count(),
            Self::Polygon | Self::Strip => nodes,
            Self::QuadraticPolygon => nodes / 2,
            Self::Prism(sides) => 2 * sides,
            Self::PointsOrLine | Self::Polyhedron | Self::Other => 0,
        }
    }
}
