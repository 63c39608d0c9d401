//! The rigid part of a piece's motion: the translation and spin with the same momenta.

use glam::{DMat3, DVec3};

/// Sums over particles, about a point near them so that nothing cancels far from the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    origin: DVec3,
    pub mass: f64,
    first: DVec3,
    second: DMat3,
    momentum: DVec3,
    angular: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RigidMotion {
    pub center: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Moments {
    pub fn about(origin: DVec3) -> Self {
        let zero = DVec3::ZERO;
        Self {
            origin,
            mass: 0.0,
            first: zero,
            second: DMat3::ZERO,
            momentum: zero,
            angular: zero,
        }
    }

    #[inline]
    pub fn add(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        self.second += outer((position - self.origin) * mass, position - self.origin);
        self.add_momentum(mass, position, velocity);
    }

    /// For sums whose inertia is not asked for.
    #[inline]
    pub fn add_momentum(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        let arm = position - self.origin;
        self.mass += mass;
        self.first += arm * mass;
        self.momentum += velocity * mass;
        self.angular += arm.cross(velocity * mass);
    }

    pub fn halt(&mut self) {
        (self.momentum, self.angular) = (DVec3::ZERO, DVec3::ZERO);
    }

    /// About the centre of mass.
    pub fn angular_momentum(&self) -> DVec3 {
        self.angular - self.first.cross(self.momentum) / self.mass
    }

    /// The sum of m r rᵀ, about the centre of mass.
    pub fn spread(&self) -> DMat3 {
        self.second - outer(self.first, self.first / self.mass)
    }

    pub fn inverse_inertia(&self) -> DMat3 {
        let spread = self.spread();
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        // Scaled to about 1, and a little heavy so that particles on one line have an inverse.
        let inertia = DMat3::IDENTITY * (1.0 + 1e-12) - spread / trace;
        inertia
            .try_inverse()
            .map(|inverse| inverse / trace)
            .filter(DMat3::is_finite)
            .unwrap_or(DMat3::ZERO)
    }

    /// The rigid motion of these particles with the same momenta.
    pub fn motion(&self) -> RigidMotion {
        RigidMotion {
            center: self.origin + self.first / self.mass,
            velocity: self.momentum / self.mass,
            spin: self.inverse_inertia() * self.angular_momentum(),
        }
    }
}

impl RigidMotion {
    pub fn steady(velocity: DVec3) -> Self {
        Self {
            center: DVec3::ZERO,
            velocity,
            spin: DVec3::ZERO,
        }
    }

    pub fn velocity_at(&self, position: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(position - self.center)
    }
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}
