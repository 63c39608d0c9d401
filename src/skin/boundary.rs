//! The welded surface of a mesh. It changes only with an edit.

use crate::mesh::{FaceId, ParticleId, TetMesh};

#[derive(Clone, Debug, Default)]
pub(super) struct Boundary {
    /// The old skin, then the exposed faces.
    pub faces: Vec<FaceId>,
    pub corners: Vec<[ParticleId; 3]>,
    pub first_exposed: usize,
}

impl Boundary {
    pub fn of(mesh: &TetMesh) -> Self {
        let (exposed, mut faces): (Vec<_>, Vec<_>) = mesh.boundary().partition(|&face| mesh.is_exposed(face));
        let first_exposed = faces.len();
        faces.extend(exposed);
        Self { corners: faces.iter().map(|&face| mesh.face_corners(face)).collect(), faces, first_exposed }
    }

    /// Calls `visit` for each edge that two faces share, with the wedges (3 × face + corner) that
    /// meet at one end, and those at the other.
    pub fn for_each_shared_edge(&self, mut visit: impl FnMut([usize; 2], [usize; 2])) {
        let particle = |wedge: usize| self.corners[wedge / 3][wedge % 3];
        let edge_from = |wedge: usize| {
            let next = wedge - wedge % 3 + (wedge + 1) % 3;
            let [low, high] = if particle(wedge) < particle(next) { [wedge, next] } else { [next, wedge] };
            ((particle(low).index() as u64) << 32 | particle(high).index() as u64, low as u32, high as u32)
        };
        let mut edges: Vec<_> = (0..3 * self.faces.len()).map(edge_from).collect();
        edges.sort_unstable_by_key(|edge| edge.0);
        for same in edges.chunk_by(|a, b| a.0 == b.0) {
            for (i, a) in same.iter().enumerate() {
                same[..i].iter().for_each(|b| visit([a.1 as usize, b.1 as usize], [a.2 as usize, b.2 as usize]));
            }
        }
    }
}
