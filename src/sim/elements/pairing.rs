//! Pairing tets that share a face: a matching in the graph of their neighbours.

use rustc_hash::FxHashMap;

use crate::mesh::geometry::signed_volume;
use crate::mesh::{FaceId, ParticleId, TetId, TetMesh};

/// The most pairs that an augmenting path may part, to find a partner for a tet that is left over.
const MAX_SWAPS: u32 = 4;

/// Two tets, each by the face that they share. A tet that is alone has any of its faces.
#[derive(Clone, Copy, Debug)]
pub(super) struct TetPair {
    pub face: FaceId,
    pub partner: Option<FaceId>,
}

impl TetPair {
    pub fn tets(self) -> impl Iterator<Item = TetId> {
        [self.face].into_iter().chain(self.partner).map(FaceId::tet)
    }

    /// In the order of a batch's corners. A tet that is alone has only four.
    pub fn corners(self, mesh: &TetMesh) -> impl Iterator<Item = ParticleId> {
        let [a, b, c] = mesh.face_corners(self.face);
        let tip = |face: FaceId| mesh.corners(face.tet())[face.side()];
        [a, c, b, tip(self.face)]
            .into_iter()
            .chain(self.partner.map(tip))
    }
}

/// Tets are named by their places in the list that is being paired.
struct Matching {
    /// For each tet and side, the tet there.
    neighbors: Vec<[Option<u32>; 4]>,
    partners: Vec<Option<u32>>,
    /// The number of the path that last reached each tet.
    visits: Vec<u32>,
    paths_tried: u32,
}

/// Pairs tets greedily, and then along short augmenting paths.
pub(super) fn pair_up(mesh: &TetMesh, tets: &[TetId]) -> Vec<TetPair> {
    let mut matching = Matching::unmatched(mesh, tets);
    for swaps in [0, MAX_SWAPS] {
        for place in 0..tets.len() {
            if matching.partners[place].is_none() {
                matching.paths_tried += 1;
                matching.augment(place, swaps);
            }
        }
    }

    let mut pairs = Vec::new();
    for (place, tet) in tets.iter().enumerate() {
        let Some(partner) = matching.partners[place] else {
            pairs.push(TetPair {
                face: tet.faces()[0],
                partner: None,
            });
            continue;
        };
        if place < partner as usize {
            let side = matching.neighbors[place]
                .iter()
                .position(|&other| other == Some(partner));
            let shared = side.map(|side| tet.faces()[side]);
            pairs.push(TetPair {
                face: shared.unwrap_or(tet.faces()[0]),
                partner: shared.and_then(|face| mesh.neighbor(face)),
            });
        }
    }
    pairs
}

impl Matching {
    fn unmatched(mesh: &TetMesh, tets: &[TetId]) -> Self {
        let places: FxHashMap<_, _> = tets.iter().copied().zip(0..).collect();
        let neighbor = |face: FaceId| {
            let other = mesh.neighbor(face)?;
            let [a, b, c] = mesh.face_points(face);
            let tip = mesh.tet_points(other.tet())[other.side()];
            // In a tangled mesh both may lie on one side of their face, and cannot be a pair.
            if signed_volume([a, b, c, tip]) > 0.0 {
                places.get(&other.tet()).copied()
            } else {
                None
            }
        };
        Self {
            neighbors: tets.iter().map(|tet| tet.faces().map(neighbor)).collect(),
            partners: vec![None; tets.len()],
            visits: vec![0; tets.len()],
            paths_tried: 0,
        }
    }

    /// Finds a tet a partner, taking one from up to `swaps` others that can find another. Says whether it did.
    fn augment(&mut self, place: usize, swaps: u32) -> bool {
        let path = self.paths_tried;
        self.visits[place] = path;
        for other in self.neighbors[place].into_iter().flatten() {
            if self.visits[other as usize] == path {
                continue;
            }
            self.visits[other as usize] = path;
            let is_available = match self.partners[other as usize] {
                None => true,
                Some(rival) => {
                    swaps > 0
                        && self.visits[rival as usize] != path
                        && self.augment(rival as usize, swaps - 1)
                }
            };
            if is_available {
                self.partners[place] = Some(other);
                self.partners[other as usize] = Some(place as u32);
                return true;
            }
        }
        false
    }
}
