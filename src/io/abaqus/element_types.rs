//! Abaqus's named types of element. A name is a family, a number of nodes, and letters for the
//! formulation, such as `H` for hybrid or `R` for reduced integration.

use std::ops::RangeInclusive;

use crate::mesh::Shape;

/// Stress, heat, acoustic, cohesive, gasket, Eulerian, fluid and other continua, and continuum shells.
const SOLID_FAMILIES: [&str; 13] = [
    "C3D", "DC3D", "DCC3D", "AC3D", "COH3D", "GK3D", "EC3D", "FC3D", "EMC3D", "Q3D", "QEC3D", "SC",
    "CSS",
];
/// Shells, membranes, rigid facets and plane elements. Gmsh writes every triangle as a plane one.
const FACE_FAMILIES: [&str; 12] = [
    "S", "STRI", "DS", "M3D", "SFM3D", "R3D", "F3D", "CPS", "CPE", "CPEG", "CAX", "DC2D",
];

pub(super) struct ElementType {
    pub shape: Shape,
    /// How many nodes it may have. The corners come first among them.
    pub nodes: RangeInclusive<usize>,
}

/// It is `None` for beams, springs, masses and all else that has no area.
pub(super) fn describe(name: &str) -> Option<ElementType> {
    let name = name.to_ascii_uppercase();
    let count_after = |family: &&str| {
        let rest = name.strip_prefix(family)?;
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<usize>()
            .ok()
    };
    let as_solid = SOLID_FAMILIES.iter().find_map(count_after);
    let count = as_solid.or_else(|| FACE_FAMILIES.iter().find_map(count_after))?;
    let (shape, nodes) = match (as_solid.is_some(), count) {
        (true, 4 | 10) => (Shape::Tet, count..=count),
        (true, 5 | 13 | 14) => (Shape::Pyramid, count..=count),
        (true, 15) if name.contains("15V") => (Shape::Prism, 15..=18),
        (true, 6 | 15 | 18) => (Shape::Prism, count..=count),
        (true, 8 | 20) => (Shape::Hexahedron, count..=count),
        (true, 27) => (Shape::Hexahedron, 21..=27),
        (false, 3 | 6) => (Shape::Triangle, count..=count),
        // The 5 of STRI65 is its number of freedoms.
        (false, 65) => (Shape::Triangle, 6..=6),
        (false, 4 | 8 | 9) => (Shape::Quad, count..=count),
        _ => return None,
    };
    Some(ElementType { shape, nodes })
}
