//! The welded surface of a mesh. It changes only with an edit.

use glam::DVec3;

use crate::mesh::{Blend, FaceId, ParticleId, TetMesh};
use crate::ring::Deformer;

/// A list of triangles: the old skin's, then those of the faces that cuts exposed.
#[derive(Clone, Debug, Default)]
pub(super) struct Boundary {
    /// The face that each triangle is, or is part of.
    pub faces: Vec<FaceId>,
    /// Each triangle's points. The particles are numbered first, then the points that rings add.
    pub corners: Vec<[u32; 3]>,
    /// The index of the first exposed triangle.
    pub first_exposed: usize,
    /// Each face's particles, once rings have divided the faces. Until then, `corners` has them.
    undivided: Vec<[u32; 3]>,
}

/// An entry in a point's linked list of the edges that have it as their lower-numbered end.
struct ListedEdge {
    low_wedge: u32,
    high_wedge: u32,
    /// The entry that was listed before it, or [`END_OF_LIST`].
    earlier: u32,
}

/// Past the end of any list of edges.
const END_OF_LIST: u32 = u32::MAX;

impl Boundary {
    pub fn of(mesh: &TetMesh) -> Self {
        let (exposed, mut faces): (Vec<_>, Vec<_>) =
            mesh.boundary().partition(|&face| mesh.is_exposed(face));
        let first_exposed = faces.len();
        faces.extend(exposed);
        let corners = faces
            .iter()
            .map(|&face| mesh.face_corners(face).map(|particle| particle.0))
            .collect();
        Self {
            faces,
            corners,
            first_exposed,
            undivided: Vec::new(),
        }
    }

    /// Replaces the triangles with the finer ones that rings have made of them.
    pub fn subdivide(&mut self, rings: &Deformer) {
        let parts = &rings.skin.parts;
        self.first_exposed = parts.partition_point(|part| part.face < self.first_exposed);
        self.faces = parts.iter().map(|part| self.faces[part.face]).collect();
        self.undivided = std::mem::replace(&mut self.corners, rings.skin.triangles.clone());
        debug_assert_eq!(self.faces.len(), self.corners.len());
    }

    /// The particles that a wedge lies among. `rings` are those that divided the faces, if any did.
    pub fn blend(&self, wedge: usize, rings: Option<&Deformer>) -> Blend {
        let triangle = wedge / 3;
        let corner = wedge % 3;
        let Some(rings) = rings else {
            return Blend::new([(ParticleId(self.corners[triangle][corner]), 1.0)]);
        };
        let part = rings.skin.parts[triangle];
        let particles = self.undivided[part.face].map(ParticleId);
        let weights = part.weights[corner].as_dvec3().to_array();
        Blend::new(particles.into_iter().zip(weights))
    }

    /// Each triangle's corners, given where the points are.
    pub fn triangles(&self, points: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
        self.corners
            .iter()
            .map(|corners| corners.map(|point| points[point as usize]))
    }

    /// Calls `visit` for each edge that two triangles share, with the two wedges that meet at one
    /// end, and the two at the other.
    pub fn for_each_shared_edge(&self, mut visit: impl FnMut([usize; 2], [usize; 2])) {
        let point_of = self.corners.as_flattened();
        let point_count = point_of.iter().max().map_or(0, |&last| last as usize + 1);
        let mut list_heads = vec![END_OF_LIST; point_count];
        let mut edges: Vec<ListedEdge> = Vec::with_capacity(point_of.len());

        // Each wedge stands for the edge from it to the next corner of its triangle.
        for wedge in 0..point_of.len() {
            let next = wedge - wedge % 3 + (wedge + 1) % 3;
            let [low, high] = if point_of[wedge] < point_of[next] {
                [wedge, next]
            } else {
                [next, wedge]
            };
            let head = &mut list_heads[point_of[low] as usize];
            let mut entry = *head;
            while let Some(other) = edges.get(entry as usize) {
                if point_of[other.high_wedge as usize] == point_of[high] {
                    visit(
                        [low, other.low_wedge as usize],
                        [high, other.high_wedge as usize],
                    );
                }
                entry = other.earlier;
            }
            edges.push(ListedEdge {
                low_wedge: low as u32,
                high_wedge: high as u32,
                earlier: *head,
            });
            *head = wedge as u32;
        }
    }
}
