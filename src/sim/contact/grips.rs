//! The contacts of a pair that are on rigid flesh, solved together by projected Gauss-Seidel.
//!
//! Each of them moves all the others. Solved once each, the first would lift the cluster off the rest, and
//! it would creep. So they are iterated, starting from the last substep's corrections.

use glam::Vec3A;

use super::both_particles::BothParticles;
use super::features::Plane;

/// The most with no earlier corrections to start from, as when a pass begins, and with some.
const COLD_ITERATIONS: usize = 24;
const WARM_ITERATIONS: usize = 6;
/// It stops once no contact moves by more than this share of the greatest depth.
const TOLERANCE: f32 = 2e-3;

/// One contact's part in this substep.
pub(super) struct Grip {
    /// Its place among the pair's contacts.
    pub contact: usize,
    /// The relative displacement that its two sides had, and the one that would part them and undo their slip.
    before: Vec3A,
    target: Vec3A,
    friction: f32,
    normal_mass: f32,
    /// One mass for all directions in the plane keeps the friction against the slip.
    sliding_mass: f32,
    /// To the first side, in mass times distance.
    pub correction: Vec3A,
}

impl Grip {
    /// `wanted` is how far its sides are to move against each other. Gives `None` if neither can.
    pub fn new(
        contact: usize,
        plane: &Plane,
        particles: BothParticles,
        wanted: Vec3A,
        friction: f32,
    ) -> Option<Self> {
        let before = particles.relative_displacement(plane);
        let (u, v) = plane.normal.normalize_or(Vec3A::Y).any_orthonormal_pair();
        Some(Self {
            contact,
            before,
            target: before + wanted,
            friction,
            normal_mass: particles.mass_along(plane, plane.normal)?,
            sliding_mass: particles
                .mass_along(plane, u)?
                .min(particles.mass_along(plane, v)?),
            correction: Vec3A::ZERO,
        })
    }

    /// How far its sides have moved against each other since it was made.
    pub fn displacement(&self, plane: &Plane, particles: BothParticles) -> Vec3A {
        particles.relative_displacement(plane) - self.before
    }

    pub fn set_correction(
        &mut self,
        correction: Vec3A,
        plane: &Plane,
        particles: BothParticles,
        dt: f32,
    ) {
        if correction != self.correction {
            particles.correct(plane, correction - self.correction, dt);
            self.correction = correction;
        }
    }

    /// Gives about how far that moved it.
    fn solve(&mut self, plane: &Plane, particles: BothParticles, dt: f32) -> f32 {
        let normal = plane.normal;
        let lack = self.target - particles.relative_displacement(plane);
        let earlier = self.correction;
        let load = normal.dot(earlier + lack * self.normal_mass).max(0.0);
        let traction = (earlier + lack * self.sliding_mass).reject_from_normalized(normal);
        let correction = normal * load + traction.clamp_length_max(self.friction * load);
        self.set_correction(correction, plane, particles, dt);
        correction.distance(earlier) / self.normal_mass
    }
}

pub(super) fn solve<'a>(
    grips: &mut [Grip],
    plane_of: impl Fn(usize) -> &'a Plane,
    particles: BothParticles,
    dt: f32,
) {
    let depth_of = |grip: &Grip| (grip.target - grip.before).dot(plane_of(grip.contact).normal);
    let deepest = grips.iter().map(depth_of).fold(0.0, f32::max);
    let is_cold = grips.iter().all(|grip| grip.correction == Vec3A::ZERO);
    let iterations = if is_cold {
        COLD_ITERATIONS
    } else {
        WARM_ITERATIONS
    };
    for _ in 0..iterations {
        let mut largest = 0.0f32;
        for grip in &mut *grips {
            largest = largest.max(grip.solve(plane_of(grip.contact), particles, dt));
        }
        if largest <= TOLERANCE * deepest {
            break;
        }
        // Going to and fro favours no side.
        grips.reverse();
    }
}
