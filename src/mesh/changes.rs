//! The log of an edit, from which everything that depends on a mesh updates itself.

use super::{FaceId, ParticleId, TetId};

/// What an edit did to a mesh.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// Tets that are gone.
    pub tets_removed: Vec<TetId>,
    /// Particles that lost their last tet.
    pub particles_removed: Vec<ParticleId>,
    /// Faces that came to the boundary.
    pub faces_exposed: Vec<FaceId>,
}
