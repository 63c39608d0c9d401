//! Pairing tets that share a face.

use rustc_hash::FxHashMap;

use crate::mesh::geometry::signed_volume;
use crate::mesh::{FaceId, ParticleId, TetId, TetMesh};

/// How many pairs may be parted to find a partner for one that is left over.
const MAX_SWAPS: u32 = 4;

/// A tet, by the face that it shares with its partner if it has one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Couple {
    face: FaceId,
    partner: Option<FaceId>,
}

impl Couple {
    pub fn tets(self) -> impl Iterator<Item = TetId> {
        [self.face].into_iter().chain(self.partner).map(FaceId::tet)
    }

    /// In the order of a batch's corners. A tet that is alone has only four.
    pub fn corners(self, mesh: &TetMesh) -> impl Iterator<Item = ParticleId> {
        let ([a, b, c], tip) = (mesh.face_corners(self.face), |face: FaceId| {
            mesh.corners(face.tet())[face.side()]
        });
        [a, c, b, tip(self.face)]
            .into_iter()
            .chain(self.partner.map(tip))
    }
}

struct Matching {
    /// For each tet and side, the place of the tet there.
    neighbors: Vec<[Option<u32>; 4]>,
    partners: Vec<Option<u32>>,
    /// The last search that reached each.
    visits: Vec<u32>,
}

/// Greedily, and then along short paths that end at another tet that is alone.
pub(super) fn couples(mesh: &TetMesh, tets: &[TetId]) -> Vec<Couple> {
    let places: FxHashMap<_, _> = tets.iter().copied().zip(0..).collect();
    let neighbor = |face: FaceId| {
        let (other, [a, b, c]) = (mesh.neighbor(face)?, mesh.face_points(face));
        // In a tangled mesh, both may lie on one side of their face.
        let is_beyond = signed_volume([a, b, c, mesh.tet_points(other.tet())[other.side()]]) > 0.0;
        places.get(&other.tet()).copied().filter(|_| is_beyond)
    };
    let neighbors = tets.iter().map(|tet| tet.faces().map(neighbor)).collect();
    let mut matching = Matching {
        neighbors,
        partners: vec![None; tets.len()],
        visits: vec![0; tets.len()],
    };
    let mut search = 0;
    for swaps in [0, MAX_SWAPS] {
        for place in 0..tets.len() {
            search += 1;
            _ = matching.partners[place].is_some() || matching.find_partner(place, search, swaps);
        }
    }
    let couple = |place: usize| {
        let side = |partner| {
            matching.neighbors[place]
                .iter()
                .position(|&other| other == Some(partner))
        };
        let (partner, faces) = (matching.partners[place], tets[place].faces());
        let shared = partner.and_then(side).map(|side| faces[side]);
        let couple = Couple {
            face: shared.unwrap_or(faces[0]),
            partner: shared.and_then(|face| mesh.neighbor(face)),
        };
        partner
            .is_none_or(|partner| place < partner as usize)
            .then_some(couple)
    };
    (0..tets.len()).filter_map(couple).collect()
}

impl Matching {
    fn find_partner(&mut self, place: usize, search: u32, swaps: u32) -> bool {
        self.visits[place] = search;
        for other in self.neighbors[place]
            .into_iter()
            .flatten()
            .map(|other| other as usize)
        {
            if std::mem::replace(&mut self.visits[other], search) == search {
                continue;
            }
            let jilted = self.partners[other].map(|partner| partner as usize);
            if jilted.is_none_or(|jilted| {
                swaps > 0
                    && self.visits[jilted] != search
                    && self.find_partner(jilted, search, swaps - 1)
            }) {
                (self.partners[place], self.partners[other]) =
                    (Some(other as u32), Some(place as u32));
                return true;
            }
        }
        false
    }
}
