//! What is known of one piece: found as a frame begins, added to as it ends, and kept while the piece sleeps.

use glam::{DVec3, Vec3A};

use super::footing::{Mover, settle};
use super::rigid::{Moments, RigidMotion};
use super::{FRAME, Material};
use crate::mesh::Bounds;
use crate::surface::Aabb;

/// A piece that is under the floor rises by this share of its depth each frame, and by this much.
const LIFT_SHARE: f64 = 0.08;
const LIFT_STRIDE: f64 = 0.002;
/// A particle this little under the floor is on it.
pub(super) const FLOOR_SLOP: f64 = 1e-5;

#[derive(Clone, Debug)]
pub(super) struct Tally {
    pub start: Moments,
    pub end: Moments,
    /// The particles on the floor, weighed by its impulse.
    pub patch: Moments,
    pub pinned_mass: f64,
    pub grabbed: bool,
    /// Whether a field or a contact acted on it.
    pub pushed: bool,
    pub bounds: Bounds,
    pub velocities: Aabb,
    /// The rigid motion that it ends the frame with, and the one that it should. `None` if it overflowed.
    pub found: RigidMotion,
    pub due: Option<Mover>,
    pub damped_momentum: DVec3,
    /// The square of the furthest that a particle has strayed.
    pub strayed: f32,
    pub still_frames: u32,
    pub is_asleep: bool,
}

impl Tally {
    pub fn near(origin: DVec3, still_frames: u32) -> Self {
        let empty = Moments::about(origin);
        Self {
            start: empty,
            end: empty,
            patch: empty,
            pinned_mass: 0.0,
            grabbed: false,
            pushed: false,
            bounds: Bounds::around([]),
            velocities: Aabb::EMPTY,
            found: RigidMotion::steady(DVec3::ZERO),
            due: None,
            damped_momentum: DVec3::ZERO,
            strayed: 0.0,
            still_frames,
            is_asleep: false,
        }
    }

    pub fn halt(&mut self) {
        self.start.halt();
        self.velocities = Aabb::around([Vec3A::ZERO]);
    }

    /// How far to raise it out of the floor. That gives it no velocity, so it is never thrown.
    pub fn lift(&self, ground: Option<f64>) -> f64 {
        let depth = ground.map_or(0.0, |ground| ground - self.bounds.min.y);
        if self.pinned_mass == 0.0 && depth > FLOOR_SLOP {
            depth.min(LIFT_STRIDE + LIFT_SHARE * depth)
        } else {
            0.0
        }
    }

    /// The rigid motion that it should end the frame with, before the losses at its contacts with others.
    pub fn due_motion(&self, material: &Material, friction: f64) -> Mover {
        let mut movers = [
            Mover::free(&self.end),
            Mover::driven(RigidMotion::steady(DVec3::ZERO)),
        ];
        if self.pinned_mass > 0.0 || self.grabbed {
            return Mover::driven(self.end.motion());
        } else if self.patch.mass > 0.0 {
            settle(
                &mut movers,
                &self.patch,
                DVec3::Y,
                material.damping,
                friction,
            );
        } else if !self.pushed {
            // Implicit substeps lose spin, and a piece that nothing touched gets it back.
            let kept = self.start.angular_momentum() * (-material.drag * FRAME).exp();
            movers[0].motion.spin = self.end.inverse_inertia() * kept;
        }
        movers[0]
    }
}
