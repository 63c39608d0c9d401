//! Six-dimensional algebra for rigid motions (Featherstone's spatial vectors), all about one origin.

use std::ops::{Add, AddAssign, Mul};

use glam::{DMat3, DVec3};

use crate::mesh::geometry::trace;
use crate::sim::rigid::outer;

/// A spin and the velocity at the origin, or an angular and a linear momentum.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vector6 {
    pub angular: DVec3,
    pub linear: DVec3,
}

/// By rows of blocks. The angular row and column come first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matrix6([[DMat3; 2]; 2]);

/// Weighted points, summed so that they give an inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct PointSum {
    weight: f64,
    first: DVec3,
    second: DMat3,
}

impl Vector6 {
    /// The momenta of a particle at `arm`.
    #[inline]
    pub fn of_momentum(arm: DVec3, momentum: DVec3) -> Self {
        Self {
            angular: arm.cross(momentum),
            linear: momentum,
        }
    }

    #[inline]
    pub fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm)
    }
}

impl PointSum {
    pub const EMPTY: Self = Self {
        weight: 0.0,
        first: DVec3::ZERO,
        second: DMat3::ZERO,
    };

    #[inline]
    pub fn add(&mut self, weight: f64, arm: DVec3) {
        self.weight += weight;
        self.first += arm * weight;
        self.second += outer(arm * weight, arm);
    }

    /// What turns a rigid motion into momenta, if each point is a ball with this radius of gyration.
    pub fn inertia(&self, gyration: f64) -> Matrix6 {
        let diagonal = trace(self.second) + self.weight * gyration * gyration;
        let turning = DMat3::IDENTITY * diagonal - self.second;
        let cross = DMat3::from_cols(
            self.first.cross(DVec3::X),
            self.first.cross(DVec3::Y),
            self.first.cross(DVec3::Z),
        );
        Matrix6([[turning, cross], [-cross, DMat3::IDENTITY * self.weight]])
    }
}

impl Matrix6 {
    pub const ZERO: Self = Self([[DMat3::ZERO; 2]; 2]);

    /// By the Schur complement of its linear block. It is zero if there is no inverse.
    pub fn inverse(&self) -> Self {
        let invert = |block: DMat3| block.try_inverse().unwrap_or(DMat3::ZERO);
        let [[a, b], [c, d]] = self.0;
        let d_inverse = invert(d);
        let right = b * d_inverse;
        let below = d_inverse * c;
        let corner = invert(a - right * c);
        Self([
            [corner, -corner * right],
            [-below * corner, d_inverse + below * corner * right],
        ])
    }
}

impl Add for Vector6 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            angular: self.angular + other.angular,
            linear: self.linear + other.linear,
        }
    }
}

impl AddAssign for Vector6 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Add for Matrix6 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([0, 1].map(|row| [0, 1].map(|column| self.0[row][column] + other.0[row][column])))
    }
}

impl Mul for Matrix6 {
    type Output = Self;

    fn mul(self, Self([upper, lower]): Self) -> Self {
        let times = |[left, right]: [DMat3; 2]| {
            [0, 1].map(|column| left * upper[column] + right * lower[column])
        };
        Self(self.0.map(times))
    }
}

impl Mul<Vector6> for Matrix6 {
    type Output = Vector6;

    fn mul(self, vector: Vector6) -> Vector6 {
        let [angular, linear] = self
            .0
            .map(|[left, right]| left * vector.angular + right * vector.linear);
        Vector6 { angular, linear }
    }
}
