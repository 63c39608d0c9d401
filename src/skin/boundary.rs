//! The welded surface of a mesh. It changes only with an edit.

use crate::mesh::{FaceId, TetMesh};
use crate::ring::Deformer;

#[derive(Clone, Debug, Default)]
pub(super) struct Boundary {
    /// The old skin, then the exposed faces.
    pub faces: Vec<FaceId>,
    /// Particles, and after those the points that rings add.
    pub corners: Vec<[u32; 3]>,
    pub first_exposed: usize,
}

impl Boundary {
    pub fn of(mesh: &TetMesh) -> Self {
        let (exposed, mut faces): (Vec<_>, Vec<_>) =
            mesh.boundary().partition(|&face| mesh.is_exposed(face));
        let first_exposed = faces.len();
        faces.extend(exposed);
        Self {
            corners: faces
                .iter()
                .map(|&face| mesh.face_corners(face).map(|p| p.0))
                .collect(),
            faces,
            first_exposed,
        }
    }

    pub fn divide(&mut self, rings: &Deformer) {
        self.first_exposed = rings
            .skin
            .parts
            .partition_point(|part| part.face < self.first_exposed);
        self.faces = rings
            .skin
            .parts
            .iter()
            .map(|part| self.faces[part.face])
            .collect();
        self.corners.clone_from(&rings.skin.triangles);
    }

    /// Calls `visit` for each edge that two faces share, with the wedges (3 × face + corner) that
    /// meet at one end, and those at the other.
    pub fn for_each_shared_edge(&self, mut visit: impl FnMut([usize; 2], [usize; 2])) {
        // For each particle, a linked list of the edges seen so far of which it is the lower end.
        const END: u32 = u32::MAX;
        let particles = self.corners.as_flattened();
        let mut first = vec![END; particles.iter().max().map_or(0, |p| *p as usize + 1)];
        let mut seen: Vec<[u32; 3]> = Vec::with_capacity(particles.len());
        for wedge in 0..particles.len() {
            let next = wedge - wedge % 3 + (wedge + 1) % 3;
            let [low, high] = if particles[wedge] < particles[next] {
                [wedge, next]
            } else {
                [next, wedge]
            };
            let head = std::mem::replace(&mut first[particles[low] as usize], wedge as u32);
            let mut at = head;
            while let Some(&[other_low, other_high, earlier]) = seen.get(at as usize) {
                if particles[other_high as usize] == particles[high] {
                    visit([low, other_low as usize], [high, other_high as usize]);
                }
                at = earlier;
            }
            seen.push([low as u32, high as u32, head]);
        }
    }
}
