//! The rigid part of a piece's motion: the translation and spin with the same momenta.

use glam::{DMat3, DVec3};

use crate::mesh::geometry::trace;

/// The share by which inertia is overstated, so that particles on one line have an inverse.
const INERTIA_REGULARIZATION: f64 = 1e-12;

/// Sums over particles, about a point near them so that nothing cancels far from the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    origin: DVec3,
    pub mass: f64,
    /// The sums of m r and of m r rᵀ.
    first: DVec3,
    second: DMat3,
    momentum: DVec3,
    /// About `origin`.
    angular: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidMotion {
    pub center: DVec3,
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
}

/// A rigid motion that impulses can change. It stands in for a piece or a collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidProxy {
    pub motion: RigidMotion,
    inverse_mass: f64,
    inverse_inertia: DMat3,
}

/// What an impulse does to a [`RigidProxy`].
#[derive(Clone, Copy)]
pub(crate) struct Response {
    /// The change of velocity at the point where the impulse acts.
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Moments {
    pub fn about(origin: DVec3) -> Self {
        Self {
            origin,
            mass: 0.0,
            first: DVec3::ZERO,
            second: DMat3::ZERO,
            momentum: DVec3::ZERO,
            angular: DVec3::ZERO,
        }
    }

    #[inline]
    pub fn add(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        let arm = position - self.origin;
        self.second += outer(arm * mass, arm);
        self.add_momentum(mass, position, velocity);
    }

    /// As [`add`](Self::add), but cheaper, for sums whose inertia is not asked for.
    #[inline]
    pub fn add_momentum(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        let arm = position - self.origin;
        self.mass += mass;
        self.first += arm * mass;
        self.momentum += velocity * mass;
        self.angular += arm.cross(velocity * mass);
    }

    pub fn halt(&mut self) {
        self.momentum = DVec3::ZERO;
        self.angular = DVec3::ZERO;
    }

    pub fn center(&self) -> DVec3 {
        self.origin + self.first / self.mass
    }

    /// About the centre of mass.
    pub fn angular_momentum(&self) -> DVec3 {
        self.angular - self.first.cross(self.momentum) / self.mass
    }

    /// The sum of m r rᵀ, about the centre of mass.
    pub fn spread(&self) -> DMat3 {
        self.second - outer(self.first, self.first / self.mass)
    }

    /// It is zero if the particles are all at one point.
    pub fn inverse_inertia(&self) -> DMat3 {
        let spread = self.spread();
        let trace = trace(spread);
        // It is scaled to about 1 while it is inverted, so that a tiny piece does not underflow.
        let inertia = DMat3::IDENTITY * (1.0 + INERTIA_REGULARIZATION) - spread / trace;
        let inverse = inertia.try_inverse().map(|inverse| inverse / trace);
        inverse.filter(DMat3::is_finite).unwrap_or(DMat3::ZERO)
    }

    /// The rigid motion of these particles that has the same momenta.
    pub fn motion(&self) -> RigidMotion {
        RigidMotion {
            center: self.center(),
            velocity: self.momentum / self.mass,
            spin: self.inverse_inertia() * self.angular_momentum(),
        }
    }
}

impl RigidMotion {
    pub const STILL: Self = Self {
        center: DVec3::ZERO,
        velocity: DVec3::ZERO,
        spin: DVec3::ZERO,
    };

    pub fn velocity_at(&self, position: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(position - self.center)
    }
}

impl RigidProxy {
    pub fn dynamic(piece: &Moments) -> Self {
        Self {
            motion: piece.motion(),
            inverse_mass: piece.mass.recip(),
            inverse_inertia: piece.inverse_inertia(),
        }
    }

    /// One that keeps its motion whatever pushes it.
    pub fn kinematic(motion: RigidMotion) -> Self {
        Self {
            motion,
            inverse_mass: 0.0,
            inverse_inertia: DMat3::ZERO,
        }
    }

    pub fn response(&self, point: DVec3, impulse: DVec3, angular_impulse: DVec3) -> Response {
        let arm = point - self.motion.center;
        let spin = self.inverse_inertia * (arm.cross(impulse) + angular_impulse);
        Response {
            velocity: impulse * self.inverse_mass + spin.cross(arm),
            spin,
        }
    }

    pub fn apply(&mut self, point: DVec3, impulse: DVec3, angular_impulse: DVec3) {
        self.motion.spin += self.response(point, impulse, angular_impulse).spin;
        self.motion.velocity += impulse * self.inverse_mass;
    }
}

#[inline]
pub(super) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}
