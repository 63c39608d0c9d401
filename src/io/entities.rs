//! When Gmsh's entities stand in for its physical groups, in a `.msh` or in a conversion of one.

use crate::mesh::Tag;

/// What a cell is part of. 0 is none.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    /// The physical group, which the user made.
    pub group: Tag,
    /// The surface or the volume of the geometry that was meshed.
    pub entity: Tag,
}

/// Whether no solid cell is in a group, and they are in several entities. Every file has one
/// entity, so one alone marks nothing.
pub(super) fn entities_are_regions(mut solids: impl Iterator<Item = Membership> + Clone) -> bool {
    let first = solids.clone().next().map(|solid| solid.entity);
    solids.clone().all(|solid| solid.group == 0) && solids.any(|solid| Some(solid.entity) != first)
}
