//! A thread: the constraint of a tie. It keeps two points from being further apart than its length.

use std::sync::Mutex;

use glam::{DVec3, Vec3A};

use super::anchor::Anchor;
use super::constraint::{Constraint, Context};
use crate::sim::ids::ColliderId;
use crate::sim::parallel::lock;
use crate::sim::reuse::Transient;
use crate::sim::substep::Loads;

/// The ends give way at least this share as readily as they would if none of their flesh were held. A
/// free particle with little weight would otherwise be levered far.
const MIN_SHARE_OF_UNHELD: f64 = 0.1;
/// A pull draws the first end along the thread, and the second back.
const SIGNS: [f64; 2] = [1.0, -1.0];

#[derive(Clone, Copy, Debug)]
pub(crate) enum End {
    /// At this point of the rest shape of its anchor's body.
    Flesh(DVec3),
    Collider {
        id: ColliderId,
        /// In the collider's own frame.
        point: DVec3,
        /// Where that is as the step begins, and as it ends.
        path: [DVec3; 2],
    },
    Fixed(DVec3),
}

#[derive(Clone, Debug)]
pub(crate) struct Thread {
    pub ends: [End; 2],
    /// An end that is not in flesh has an empty one.
    pub anchors: [Anchor; 2],
    /// Now, and after the next step.
    pub length: f64,
    pub next_length: f64,
    pub stiffness: Option<f64>,
    pub break_force: Option<f64>,
    /// Whether it has broken, been cut, or lost what an end was in.
    pub is_parted: bool,
    /// Whether the user has been told so.
    pub is_told: bool,
    /// The force on its first end, averaged over the last step that it was awake.
    pub pull: DVec3,
    /// Where its ends were as that step began.
    pub earlier_points: Option<[DVec3; 2]>,
    step: Transient<Mutex<StepState>>,
}

#[derive(Default)]
struct StepState {
    /// From the first end to the second as the step began, and what colliders add to that in the step.
    span: DVec3,
    drift: DVec3,
    inverse_mass: f64,
    pull: DVec3,
}

impl End {
    /// How far it goes in the step, unless it is in flesh.
    pub fn stride(&self) -> DVec3 {
        match *self {
            Self::Collider {
                path: [from, to], ..
            } => to - from,
            Self::Flesh(_) | Self::Fixed(_) => DVec3::ZERO,
        }
    }

    /// Where it is. The positions are those of its anchor's body.
    pub fn point(&self, anchor: &Anchor, positions: &[DVec3]) -> DVec3 {
        match *self {
            Self::Flesh(_) => anchor
                .grips()
                .map(|(p, grip)| positions[p] * grip.weight)
                .sum(),
            Self::Collider { path: [now, _], .. } => now,
            Self::Fixed(point) => point,
        }
    }
}

impl Thread {
    /// It does not stretch, and never breaks.
    pub fn new(ends: [End; 2], anchors: [Anchor; 2], length: f64) -> Self {
        Self {
            ends,
            anchors,
            length,
            next_length: length,
            stiffness: None,
            break_force: None,
            is_parted: false,
            is_told: false,
            pull: DVec3::ZERO,
            earlier_points: None,
            step: Transient::default(),
        }
    }

    /// Whether it is still there, and each end has what it was tied to.
    pub fn is_whole(&self) -> bool {
        let is_loose = |side: usize| {
            matches!(self.ends[side], End::Flesh(_)) && self.anchors[side].particles().is_empty()
        };
        !self.is_parted && !is_loose(0) && !is_loose(1)
    }

    pub fn part(&mut self) {
        self.is_parted = true;
        self.pull = DVec3::ZERO;
        for anchor in &mut self.anchors {
            anchor.release();
        }
    }

    /// The force on its first end in this step, so far.
    pub fn pull_so_far(&self) -> DVec3 {
        lock(&self.step).pull
    }

    pub fn add_pull(&self, force: DVec3) {
        lock(&self.step).pull += force;
    }

    /// How readily the ends give way to a pull, or 0 if neither can.
    fn inverse_mass(&self, context: &Context) -> f64 {
        let mut free = 0.0;
        let mut unheld = 0.0;
        for side in 0..2 {
            let own = &self.anchors[side];
            let other = &self.anchors[1 - side];
            let particles = context.view_of(own).particles;
            for (particle, grip) in own.grips() {
                // A particle that both ends have is pulled both ways.
                let shared = other
                    .grips()
                    .find(|&(p, _)| p == particle && other.body == own.body);
                let net = grip.weight - shared.map_or(0.0, |(_, grip)| grip.weight);
                free += grip.weight * net * particles.free_inverse_mass(particle);
                unheld += grip.weight * grip.weight / particles.masses[particle];
            }
        }
        if free > 0.0 {
            free.max(MIN_SHARE_OF_UNHELD * unheld)
        } else {
            0.0
        }
    }
}

impl Constraint for Thread {
    fn anchors(&self) -> &[Anchor] {
        &self.anchors
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        &mut self.anchors
    }

    fn is_driving(&self) -> bool {
        self.next_length != self.length || self.ends.iter().any(|end| end.stride() != DVec3::ZERO)
    }

    fn prepare(&mut self, context: &Context, _loads: &mut Loads) {
        let points = [0, 1].map(|side| {
            let anchor = &self.anchors[side];
            self.ends[side].point(anchor, &context.view_of(anchor).particles.positions)
        });
        self.earlier_points = Some(points);
        *lock(&self.step) = StepState {
            span: points[1] - points[0],
            drift: self.ends[1].stride() - self.ends[0].stride(),
            inverse_mass: self.inverse_mass(context),
            pull: DVec3::ZERO,
        };
    }

    fn is_projected(&self) -> bool {
        self.is_whole()
    }

    fn is_external(&self) -> bool {
        true
    }

    fn project(&self, context: &Context) {
        let mut step = lock(&self.step);
        let progress = context.progress();
        let mut span = step.span + step.drift * progress;
        for (anchor, sign) in self.anchors.iter().zip(SIGNS) {
            let state = context.view_of(anchor).substep;
            let moves = anchor
                .grips()
                .map(|(p, grip)| state.displacement(p) * grip.weight as f32);
            span -= moves.sum::<Vec3A>().as_dvec3() * sign;
        }

        let (direction, distance) = span.normalize_and_length();
        let excess = distance - (self.length + (self.next_length - self.length) * progress);
        let dt = context.substeps.dt;
        let dt2 = f64::from(dt * dt);
        let give = step.inverse_mass + self.stiffness.map_or(0.0, |k| (k * dt2).recip());
        if excess <= 0.0 || give == 0.0 {
            return;
        }
        let correction = direction * (excess / give);
        for (anchor, sign) in self.anchors.iter().zip(SIGNS) {
            let state = context.view_of(anchor).substep;
            for (particle, grip) in anchor.grips() {
                state.correct(particle, (correction * (sign * grip.weight)).as_vec3a(), dt);
            }
        }
        step.pull += correction / (dt2 * f64::from(context.substeps.count));
    }

    fn finish(&mut self) {
        self.length = self.next_length;
        let pull = self.pull_so_far();
        self.pull = if pull.is_finite() { pull } else { DVec3::ZERO };
        if self
            .break_force
            .is_some_and(|limit| self.pull.length() > limit)
        {
            self.part();
        }
    }

    fn leave_world(&mut self) {
        if self
            .ends
            .iter()
            .any(|end| matches!(end, End::Collider { .. }))
        {
            self.part();
        }
    }
}
