//! Telling whether a file was made for a mesh, and naming that mesh's faces in it.

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{FaceId, TetMesh};

/// A mesh's counts and a hash of its topology. Moving it, or saving it in another format, keeps them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub tets: u32,
    pub particles: u32,
    /// CRC-32 of every tet's corners, as little-endian 32-bit numbers.
    pub topology: u32,
}

impl Stamp {
    pub fn of(mesh: &TetMesh) -> Self {
        let numbers = mesh.particle_numbers();
        let corners = mesh
            .tets()
            .flat_map(|tet| mesh.corners(tet))
            .flat_map(|p| numbers[p].to_le_bytes());
        let topology = crc32fast::hash(&corners.collect::<Vec<_>>());
        Self {
            tets: mesh.tet_count() as u32,
            particles: mesh.particle_count() as u32,
            topology,
        }
    }

    /// The mesh's faces by their numbers, if it is the mesh that was stamped. If not, the error ends with `advice`.
    pub fn faces_of(self, mesh: &TetMesh, advice: &str) -> Result<Vec<FaceId>> {
        if mesh.tet_count() == 0 {
            return Err(Error::new(
                ErrorKind::NoSimulationMesh,
                "there is no simulation mesh: the body has no tets",
            ));
        }
        let found = Self::of(mesh);
        if found != self {
            let same_counts = found.tets == self.tets && found.particles == self.particles;
            let difference = if same_counts {
                ", joined in another way"
            } else {
                ""
            };
            let cause = format_args!(
                "stamp mismatch: it was made for a mesh of {} tets and {} particles, and this one has {} tets and {} \
                 particles{difference}. {advice}",
                self.tets, self.particles, found.tets, found.particles,
            );
            return Err(Error::new(ErrorKind::StampMismatch, cause));
        }
        Ok(mesh.tets().flat_map(|tet| tet.faces()).collect())
    }
}

/// Numbers a face as files do: 4 × its tet's place among the tets + its side.
pub(crate) fn face_numberer(mesh: &TetMesh) -> impl Fn(FaceId) -> u32 + use<> {
    let mut places = vec![0; mesh.tet_slots()];
    for (tet, place) in mesh.tets().zip(0..) {
        places[tet] = place;
    }
    move |face| 4 * places[face.tet()] + face.side() as u32
}

/// The error for a file of UVs that is damaged, or is not one.
pub(super) fn invalid_payload(cause: Error) -> Error {
    cause
        .at("invalid payload")
        .with_kind(ErrorKind::InvalidPayload)
}
