//! A cutting edge in tough flesh: it carries the flesh along, with no more force than that takes to cut.
//!
//! Cutting an area A costs G A, so a front of length L is resisted by G L (Atkins 2009). That acts as
//! friction does. Each stretch of the edge holds the flesh that it is in, and slips once the force is that great.

use std::ops::Range;
use std::sync::Mutex;

use glam::{DVec3, Vec3A};

use super::anchor::Anchor;
use super::constraint::{Constraint, Context};
use crate::mesh::{ParticleId, distinct};
use crate::sim::parallel::lock;
use crate::sim::substep::{MIN_INVERSE_MASS_SHARE, SubstepParticles};

/// The holds share particles, so they are solved together by projected Gauss-Seidel, this many times
/// over. Each substep starts from the last one's corrections.
const ITERATIONS: usize = 4;
/// A correction that is this share of the greatest has reached it, but for rounding.
const SATURATED: f32 = 0.999;

/// It lasts for one step.
#[derive(Debug)]
pub(crate) struct CuttingEdge {
    anchor: Anchor,
    grips: Mutex<Vec<Grip>>,
}

/// One stretch of the edge, and the point of the flesh that it presses on.
#[derive(Clone, Debug)]
pub(crate) struct Hold {
    pub corners: [ParticleId; 4],
    pub weights: [f32; 4],
    /// The way that it cuts, and the normal of the cut. Both are at right angles to the edge.
    pub heading: Vec3A,
    pub side: Vec3A,
    /// How far the edge goes in the step.
    pub stride: Vec3A,
    /// How far it may go along its heading before it presses.
    pub gap: f32,
    /// In newtons.
    pub max_force: f32,
    /// The shares of the step between which the edge is there.
    pub span: Range<f32>,
}

#[derive(Clone, Debug)]
struct Grip {
    hold: Hold,
    /// How far the edge may be ahead of the flesh with no force.
    allowance: Vec3A,
    /// To the flesh in the latest substep, in mass times distance.
    correction: Vec3A,
    /// On the flesh, averaged over the step.
    force: Vec3A,
    /// How far the flesh has given way, along the heading.
    slip: f32,
}

impl Clone for CuttingEdge {
    fn clone(&self) -> Self {
        Self {
            anchor: self.anchor.clone(),
            grips: Mutex::new(lock(&self.grips).clone()),
        }
    }
}

impl CuttingEdge {
    pub fn new(holds: Vec<Hold>) -> Self {
        let anchor = Anchor::sharp(distinct(holds.iter().flat_map(|hold| hold.corners)));
        let grip = |hold: Hold| Grip {
            allowance: hold.heading * hold.gap,
            hold,
            correction: Vec3A::ZERO,
            force: Vec3A::ZERO,
            slip: 0.0,
        };
        Self {
            anchor,
            grips: Mutex::new(holds.into_iter().map(grip).collect()),
        }
    }

    /// What the flesh exerted on it, averaged over the step.
    pub fn force(&self) -> DVec3 {
        let grips = lock(&self.grips);
        -grips
            .iter()
            .map(|grip| grip.force.as_dvec3())
            .sum::<DVec3>()
    }

    /// How far the flesh has given way, on average over the force on it.
    pub fn slip(&self) -> f64 {
        let grips = lock(&self.grips);
        let work: f32 = grips
            .iter()
            .map(|grip| grip.slip * grip.force.length())
            .sum();
        let force: f32 = grips.iter().map(|grip| grip.force.length()).sum();
        f64::from(work / force.max(f32::MIN_POSITIVE))
    }
}

impl Grip {
    /// How far the edge is ahead of where it may be, once this share of the step is over.
    fn lead(&self, state: &SubstepParticles, progress: f32) -> Vec3A {
        let Hold {
            corners, weights, ..
        } = self.hold;
        let moves = corners
            .iter()
            .zip(weights)
            .map(|(&p, weight)| state.displacement(p) * weight);
        self.hold.stride * progress - moves.sum::<Vec3A>() - self.allowance
    }

    fn mass(&self, state: &SubstepParticles) -> f32 {
        // The sum starts just above 0, so that the mass is finite even if every corner is held.
        let mut inverse_mass = f32::MIN_POSITIVE.sqrt();
        let mut most_movable = 0.0f32;
        for (&particle, weight) in self.hold.corners.iter().zip(self.hold.weights) {
            inverse_mass += weight * weight * state.inverse_mass(particle);
            most_movable = most_movable.max(weight * state.inverse_mass(particle));
        }
        inverse_mass
            .max(MIN_INVERSE_MASS_SHARE * most_movable)
            .recip()
    }

    fn set_correction(&mut self, correction: Vec3A, state: &SubstepParticles, dt: f32) {
        for (&particle, weight) in self.hold.corners.iter().zip(self.hold.weights) {
            state.correct(particle, (correction - self.correction) * weight, dt);
        }
        self.correction = correction;
    }

    /// The edge only pushes, and holds the flesh sideways no harder than it pushes.
    fn solve(&mut self, state: &SubstepParticles, progress: f32, dt: f32) {
        let Hold { heading, side, .. } = self.hold;
        let greatest = self.hold.max_force * dt * dt;
        let wanted = self.correction + self.lead(state, progress) * self.mass(state);
        let push = wanted.dot(heading).max(0.0);
        let sideways = wanted.dot(side).min(push).max(-push);
        let correction = (heading * push + side * sideways).clamp_length_max(greatest);
        self.set_correction(correction, state, dt);
    }

    fn finish_substep(&mut self, state: &SubstepParticles, progress: f32, context: &Context) {
        let dt2 = context.substeps.dt * context.substeps.dt;
        self.force += self.correction / (dt2 * context.substeps.count as f32);
        let lead = self.lead(state, progress);
        let ahead = lead.dot(self.hold.heading);
        let has_slipped = self.correction.length() >= SATURATED * self.hold.max_force * dt2;
        let slip = if has_slipped { ahead.max(0.0) } else { 0.0 };
        self.slip += slip;
        self.allowance += lead + self.hold.heading * (slip - ahead);
    }
}

impl Constraint for CuttingEdge {
    fn anchors(&self) -> &[Anchor] {
        std::slice::from_ref(&self.anchor)
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        std::slice::from_mut(&mut self.anchor)
    }

    fn is_driving(&self) -> bool {
        true
    }

    fn is_projected(&self) -> bool {
        true
    }

    fn is_external(&self) -> bool {
        true
    }

    fn project(&self, context: &Context) {
        let state = context.view_of(&self.anchor).substep;
        let dt = context.substeps.dt;
        let progress = context.progress() as f32;
        let mut all = lock(&self.grips);
        // They are in the order that the edge comes to them.
        let first = all.partition_point(|grip| grip.hold.span.end < progress);
        let count = all[first..].partition_point(|grip| grip.hold.span.start < progress);
        let (grips, coming) = all[first..].split_at_mut(count);

        for grip in &mut *grips {
            let guess = std::mem::take(&mut grip.correction);
            grip.set_correction(guess, state, dt);
        }
        for _ in 0..ITERATIONS {
            for grip in &mut *grips {
                grip.solve(state, progress, dt);
            }
        }
        for grip in grips {
            grip.finish_substep(state, progress, context);
        }
        for grip in coming {
            grip.allowance += grip.lead(state, progress);
        }
    }
}
