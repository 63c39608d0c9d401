//! The particles on the two sides of a contact, and how they yield to it.

use glam::Vec3A;

use super::features::{PairGeometry, Plane};
use crate::sim::substep::{MIN_INVERSE_MASS_SHARE, SubstepParticles};

/// What a contact has done to its particles.
pub(super) struct Push {
    /// To the first body, in mass times distance, and the part of that along the normal.
    pub correction: Vec3A,
    pub normal_correction: f32,
    /// How far that moved the two sides against each other.
    pub displacement: Vec3A,
}

/// The particles of a pair's first and second body.
#[derive(Clone, Copy)]
pub(super) struct BothParticles<'a>([&'a SubstepParticles; 2]);

impl<'a> BothParticles<'a> {
    #[inline]
    pub fn of(geometry: &PairGeometry<'a>) -> Self {
        Self([geometry.bodies[0].particles, geometry.bodies[1].particles])
    }

    /// The list that has one of a plane's four particles.
    #[inline]
    fn holding(self, plane: &Plane, corner: usize) -> &'a SubstepParticles {
        self.0[usize::from(plane.bodies[corner] != 0)]
    }

    #[inline]
    pub fn displacement(self, plane: &Plane, corner: usize) -> Vec3A {
        self.holding(plane, corner)
            .contact_displacement(plane.particles[corner])
    }

    #[inline]
    pub fn relative_displacement(self, plane: &Plane) -> Vec3A {
        (0..4)
            .map(|corner| self.displacement(plane, corner) * plane.weights[corner])
            .sum()
    }

    /// Parts the two sides by `depth`, and undoes as much of their slip as friction can. Gives `None` if
    /// neither can move. No corner may be rigid.
    #[inline]
    pub fn push(
        self,
        plane: &Plane,
        depth: f32,
        slip: Vec3A,
        friction: f32,
        dt: f32,
    ) -> Option<Push> {
        let mut effective_inverse_mass = 0.0;
        let mut most_movable = 0.0f32;
        for (corner, weight) in plane.weights.into_iter().enumerate() {
            let inverse_mass = self
                .holding(plane, corner)
                .inverse_mass(plane.particles[corner]);
            effective_inverse_mass += weight * weight * inverse_mass;
            most_movable = most_movable.max(weight.abs() * inverse_mass);
        }
        if most_movable == 0.0 {
            return None;
        }
        // A corner with little weight must not be levered far, just because the others are held.
        let mass = f32::max(
            effective_inverse_mass,
            MIN_INVERSE_MASS_SHARE * most_movable,
        )
        .recip();
        let correction = (plane.normal * depth - slip.clamp_length_max(friction * depth)) * mass;
        for (corner, weight) in plane.weights.into_iter().enumerate() {
            self.holding(plane, corner)
                .correct(plane.particles[corner], correction * weight, dt);
        }
        Some(Push {
            correction,
            normal_correction: depth * mass,
            displacement: correction * effective_inverse_mass,
        })
    }

    pub fn has_rigid(self) -> bool {
        self.0.iter().any(|body| !body.rigid.is_empty())
    }

    /// Applies a correction to the first side and its opposite to the second, whether they are soft or rigid.
    pub fn correct(self, plane: &Plane, correction: Vec3A, dt: f32) {
        for (corner, weight) in plane.weights.into_iter().enumerate() {
            let body = self.holding(plane, corner);
            match body.rigid.of(plane.particles[corner]) {
                Some(link) => link.correct(correction * weight),
                None => body.correct(plane.particles[corner], correction * weight, dt),
            }
        }
    }

    pub fn touches_rigid(self, plane: &Plane) -> bool {
        (0..4).any(|corner| {
            self.holding(plane, corner)
                .rigid
                .of(plane.particles[corner])
                .is_some()
        })
    }

    /// The effective mass, or `None` if nothing can move.
    pub fn mass_along(self, plane: &Plane, direction: Vec3A) -> Option<f32> {
        let link_at = |corner: usize| {
            self.holding(plane, corner)
                .rigid
                .of(plane.particles[corner])
        };
        let links = [0, 1, 2, 3].map(link_at);
        let mut inverse_mass = 0.0;
        let mut most_movable = 0.0f32;
        for (corner, weight) in plane.weights.into_iter().enumerate() {
            let Some(link) = links[corner] else {
                let own = self
                    .holding(plane, corner)
                    .inverse_mass(plane.particles[corner]);
                inverse_mass += weight * weight * own;
                most_movable = most_movable.max(weight.abs() * own);
                continue;
            };
            let cluster = link.cluster;
            let turn = cluster.turn_by(link.arm.cross(direction));
            for (other, other_weight) in links.into_iter().zip(plane.weights) {
                if let Some(other) = other.filter(|other| std::ptr::eq(other.cluster, cluster)) {
                    let moved = cluster.inverse_mass() + turn.cross(other.arm).dot(direction);
                    inverse_mass += weight * other_weight * moved;
                }
            }
            most_movable = most_movable.max(weight.abs() * cluster.unheld_inverse_mass());
        }
        (most_movable > 0.0).then(|| {
            inverse_mass
                .max(MIN_INVERSE_MASS_SHARE * most_movable)
                .recip()
        })
    }
}
