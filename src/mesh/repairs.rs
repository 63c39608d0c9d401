//! The account of what was mended while a mesh was built.

use std::fmt;

/// What was wrong with a mesh's input. None of it stops the mesh from loading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repairs {
    /// Points that are no tet's corner, which were dropped.
    pub unused_points: usize,
    /// Tets wound against the majority, which were turned round.
    pub inverted_tets: usize,
    /// Tets with no volume. They join their neighbours, and have no stiffness.
    pub flat_tets: usize,
    /// Tets that were dropped: they repeat a corner or another tet, or are flat and stick out.
    pub dropped_tets: usize,
    /// Hexahedra, prisms, pyramids and polyhedra, which were split into tets.
    pub split_solids: usize,
    /// Solid cells that could not be split into tets, and were left out.
    pub skipped_solids: usize,
    /// Tags that were dropped because their cells were in several groups. Each keeps its smallest.
    pub shared_cells: usize,
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.inverted_tets, "inverted tets turned round"),
            (self.flat_tets, "flat tets given no stiffness"),
            (self.dropped_tets, "repeated or flat tets dropped"),
            (
                self.skipped_solids,
                "solid cells left out, since they cannot be split into tets",
            ),
            (self.split_solids, "other solid cells split into tets"),
            (
                self.shared_cells,
                "cells in several groups that keep only the smallest",
            ),
            (self.unused_points, "unused points dropped"),
        ];
        let found: Vec<_> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}"))
            .collect();
        if found.is_empty() {
            f.write_str("none")
        } else {
            f.write_str(&found.join("; "))
        }
    }
}
