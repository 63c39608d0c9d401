//! What is known of each piece: measured as a step begins, added to as it ends, and kept while the
//! piece sleeps.

use glam::{DVec3, Vec3A};

use super::rigid::{Moments, RigidMotion, RigidProxy};
use crate::mesh::{Bounds, ParticleId, Pieces, TetMesh};
use crate::surface::Aabb;

/// A body's connected pieces.
#[derive(Clone, Debug)]
pub(crate) struct PieceSet {
    /// Which piece each particle is in.
    pub labels: Pieces,
    /// One for each piece. A change to the body empties it, and the next step measures them again.
    pub states: Vec<PieceState>,
}

#[derive(Clone, Debug)]
pub(crate) struct PieceState {
    // As the step begins.
    pub start: Moments,
    pub bounds: Bounds,
    /// The least of its particles' heights, as the floor judges them.
    pub lowest: f64,
    /// The box around its particles' velocities.
    pub velocities: Aabb,
    /// The mass of its particles that constraints hold.
    pub held_mass: f64,
    /// Whether a rig holds it to a pose.
    pub is_driven: bool,

    // What acts on it in the step.
    pub is_on_spring: bool,
    /// Whether a field, a sustained force, a contact or another body acts on it.
    pub is_pushed: bool,
    /// Its particles on the floor, each weighed by the floor's impulse.
    pub floor_patch: Moments,

    // As the step ends.
    pub end: Moments,
    /// The rigid motion that the substeps left it with.
    pub solved_motion: RigidMotion,
    /// The rigid motion that it is to have after damping. `None` if it slept, or its numbers overflowed.
    pub damped_motion: Option<RigidProxy>,
    /// The momentum that damping took from its free particles.
    pub damped_momentum: DVec3,
    /// The square of the furthest that one of its particles has strayed.
    pub stray_squared: f32,

    // From step to step.
    pub still_steps: u32,
    pub is_asleep: bool,
}

impl PieceSet {
    pub fn of(mesh: &TetMesh) -> Self {
        Self {
            labels: Pieces::of(mesh),
            states: Vec::new(),
        }
    }

    pub fn is_measured(&self) -> bool {
        self.states.len() == self.labels.count()
    }

    #[inline]
    pub fn state_of(&self, particle: ParticleId) -> &PieceState {
        &self.states[self.labels.of_particle(particle)]
    }

    #[inline]
    pub fn state_of_mut(&mut self, particle: ParticleId) -> &mut PieceState {
        &mut self.states[self.labels.of_particle(particle)]
    }
}

impl PieceState {
    /// The state of a piece that is awake, before any particle is added. `origin` is a point near it.
    pub fn unmeasured(origin: DVec3, still_steps: u32) -> Self {
        Self {
            start: Moments::about(origin),
            bounds: Bounds::around([]),
            lowest: f64::INFINITY,
            velocities: Aabb::EMPTY,
            held_mass: 0.0,
            is_driven: false,
            is_on_spring: false,
            is_pushed: false,
            floor_patch: Moments::about(origin),
            end: Moments::about(origin),
            solved_motion: RigidMotion::STILL,
            damped_motion: None,
            damped_momentum: DVec3::ZERO,
            stray_squared: 0.0,
            still_steps,
            is_asleep: false,
        }
    }

    /// Whether it is kept in its place, even if that is under the floor.
    pub fn is_anchored(&self) -> bool {
        self.held_mass > 0.0 || self.is_driven
    }

    pub fn wake(&mut self) {
        self.still_steps = 0;
        self.is_asleep = false;
    }

    pub fn fall_asleep(&mut self) {
        self.is_asleep = true;
        self.start.halt();
        self.velocities = Aabb::around([Vec3A::ZERO]);
    }
}
