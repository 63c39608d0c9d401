//! Measures of a body's mesh as it was before any cut.

use crate::mesh::geometry::TET_EDGES;
use crate::mesh::{Revision, TetMesh};

/// Tolerances scale with these, so that they do not shrink as cuts make the mesh finer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestMetrics {
    pub revision: Revision,
    /// The mean length of its tets' edges.
    pub edge: f64,
    /// The mean volume of its tets.
    pub volume: f64,
    /// The diagonal of its box.
    pub size: f64,
}

impl RestMetrics {
    pub fn of(mesh: &TetMesh) -> Self {
        let edges_of = |tet| {
            let points = mesh.tet_points(tet);
            TET_EDGES.map(|[i, j]| points[i].distance(points[j]))
        };
        let total_length: f64 = mesh.tets().flat_map(edges_of).sum();
        let tets = mesh.tet_count().max(1) as f64;
        Self {
            revision: mesh.revision(),
            edge: total_length / (6.0 * tets),
            volume: mesh.volume() / tets,
            size: mesh.bounds().size().length(),
        }
    }
}
