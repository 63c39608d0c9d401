//! What a script can ask about a body's connected pieces.

use glam::DVec3;

use super::state::Body;
use crate::mesh::geometry::mean;
use crate::mesh::{ParticleId, TetId};
use crate::sim::rigid::Moments;

/// A set of tets joined through particles, as it was when it was asked for.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// # let blade = Blade::sweep([[0.05, 1.0, -1.0], [0.05, 1.0, 1.0]], [[0.05, -1.0, -1.0], [0.05, -1.0, 1.0]]);
/// world.cut(&blade, CutMode::Exact);
/// let slice = world.body(id).pieces().into_iter().find(|piece| piece.center.x > 0.05).unwrap();
/// assert!((slice.mass - 2.0).abs() < 1e-6);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// Its tets, in order.
    pub tets: Vec<TetId>,
    /// In kilograms.
    pub mass: f64,
    /// Its centre of mass.
    pub center: DVec3,
}

impl Body {
    /// How many pieces there are.
    pub fn piece_count(&self) -> usize {
        self.pieces.labels.count()
    }

    /// The place in [`pieces`](Self::pieces) of the one that has this particle. Cuts renumber them.
    pub fn piece_of(&self, particle: ParticleId) -> usize {
        self.pieces.labels.of_particle(particle)
    }

    /// The first particle of each piece.
    pub(crate) fn first_particles(&self) -> &[ParticleId] {
        self.pieces.labels.first_particles()
    }

    /// Whether the piece with this particle slept through the last step.
    pub(crate) fn sleeps_at(&self, particle: ParticleId) -> bool {
        let state = self.pieces.states.get(self.piece_of(particle));
        state.is_some_and(|state| state.is_asleep)
    }

    /// Each piece that the floor pushed in the last step, with its points weighed by the floor's impulse.
    pub(crate) fn floor_patches(&self) -> impl Iterator<Item = (ParticleId, &Moments)> {
        let patches = self.pieces.states.iter().map(|state| &state.floor_patch);
        let pieces = self.first_particles().iter().copied().zip(patches);
        pieces.filter(|(_, patch)| patch.mass > 0.0)
    }

    /// The pieces, in the order of their first particles.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = vec![Piece::default(); self.piece_count()];
        for tet in self.mesh.tets() {
            let piece = &mut pieces[self.piece_of(self.mesh.corners(tet)[0])];
            let mass = self.materials.tet_mass(&self.mesh, tet);
            piece.tets.push(tet);
            piece.mass += mass;
            piece.center += mean(self.tet_points(tet)) * mass;
        }
        for piece in &mut pieces {
            piece.center /= piece.mass;
        }
        pieces
    }
}
