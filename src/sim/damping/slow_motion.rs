//! Fitting the segments' rigid motions. They form a tree, so one sweep inward and one outward solve it exactly.

use glam::DVec3;

use super::segments::Segments;
use super::spatial::{Matrix6, PointSum, Vector6};
use crate::mesh::ParticleId;
use crate::sim::body::Body;
use crate::sim::reuse::refill;

/// In the fit of a rigid motion, a held particle weighs this many times what it does. The fit is
/// then a motion that the pins allow: none for a clamp, a swing for a hinge.
pub(crate) const HELD_WEIGHT: f64 = 1e6;
/// In edges: the radius of gyration of a particle in a seam. Without it, a seam of one or two would be a free hinge.
const SEAM_GYRATION: f64 = 0.05;

/// How many times its own mass a particle counts for in the fit of a rigid motion.
#[inline]
pub(crate) fn weight_in_fit(is_held: bool) -> f64 {
    if is_held { HELD_WEIGHT } else { 1.0 }
}

/// The part of one body's wobble that damping leaves alone.
pub(crate) struct SlowMotion {
    segments: Segments,
    /// One for each segment. Arms are from the centre of its piece's rigid motion.
    fits: Vec<Fit>,
}

#[derive(Clone, Copy)]
struct Fit {
    masses: PointSum,
    seam: PointSum,
    /// Its own, and then also what its children pass on through their seams.
    momentum: Vector6,
    inertia_of_children: Matrix6,
    /// How much of its parent's motion it takes on.
    following: Matrix6,
    /// Its motion if its parent were still, until the outward sweep adds the rest.
    motion: Vector6,
}

impl SlowMotion {
    /// It holds until the body is edited, or its pins or materials change.
    pub fn of(body: &Body) -> Self {
        Self {
            segments: Segments::of(body),
            fits: Vec::new(),
        }
    }

    /// Fits it to the velocities that the substeps left, less their pieces' rigid motions.
    pub fn fit(&mut self, body: &Body) {
        if self.segments.parents.is_empty() {
            return;
        }
        self.sum_particles(body);
        let gyration = SEAM_GYRATION * body.rest.edge;

        // Inward: each segment passes on what its seam can carry of its inertia and its momentum.
        for (segment, &parent) in self.segments.parents.iter().enumerate().rev() {
            let fit = &mut self.fits[segment];
            let inertia = fit.masses.inertia(0.0) + fit.inertia_of_children;
            let seam = fit.seam.inertia(gyration);
            let compliance = (inertia + seam).inverse();
            fit.motion = compliance * fit.momentum;
            fit.following = compliance * seam;
            if let Some(parent) = parent {
                let passed_inertia = inertia * fit.following;
                let passed_momentum = seam * fit.motion;
                let parent = &mut self.fits[parent as usize];
                parent.inertia_of_children = parent.inertia_of_children + passed_inertia;
                parent.momentum += passed_momentum;
            }
        }

        // Outward: each follows its parent.
        for (segment, &parent) in self.segments.parents.iter().enumerate() {
            if let Some(parent) = parent {
                let carried = self.fits[segment].following * self.fits[parent as usize].motion;
                self.fits[segment].motion += carried;
            }
        }
    }

    fn sum_particles(&mut self, body: &Body) {
        let empty = Fit {
            masses: PointSum::EMPTY,
            seam: PointSum::EMPTY,
            momentum: Vector6::default(),
            inertia_of_children: Matrix6::ZERO,
            following: Matrix6::ZERO,
            motion: Vector6::default(),
        };
        refill(&mut self.fits, self.segments.parents.iter().map(|_| empty));
        let particles = &body.particles;
        for particle in body.mesh.particles() {
            let Some(segment) = self.segments.of_particle[particle] else {
                continue;
            };
            let rigid = &body.pieces.state_of(particle).solved_motion;
            let position = particles.positions[particle];
            let wobble = particles.velocities[particle] - rigid.velocity_at(position);
            let mass = particles.masses[particle] * weight_in_fit(particles.is_held(particle));
            let arm = position - rigid.center;
            let fit = &mut self.fits[segment as usize];
            fit.masses.add(mass, arm);
            fit.momentum += Vector6::of_momentum(arm, wobble * mass);
        }
        for seam in &self.segments.seams {
            if let Some(segment) = self.segments.of_particle[seam.particle] {
                let center = body.pieces.state_of(seam.particle).solved_motion.center;
                let arm = particles.positions[seam.particle] - center;
                self.fits[segment as usize].seam.add(seam.weight, arm);
            }
        }
    }

    /// `arm` is from the centre of the piece's rigid motion to the particle.
    #[inline]
    pub fn velocity(&self, particle: ParticleId, arm: DVec3) -> DVec3 {
        match self.segments.of_particle.get(particle.index()) {
            Some(&Some(segment)) => self.fits[segment as usize].motion.velocity_at(arm),
            _ => DVec3::ZERO,
        }
    }
}
