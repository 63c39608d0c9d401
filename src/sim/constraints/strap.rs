//! Straps: closed cords through points of the flesh, each of which may be no longer than a given length.
//!
//! A length is the same however the flesh moves rigidly, so a strap adds no momentum, and its
//! Lagrange multiplier is its tension.

use std::sync::Mutex;

use glam::{DVec3, Vec3A};

use super::anchor::Anchor;
use super::constraint::Context;
use crate::mesh::{ParticleId, distinct};
use crate::sim::parallel::lock;
use crate::sim::substep::SubstepParticles;

/// How much of its girth a cord may take in during a frame, where the flesh has spread before it was tied.
const REELING_RATE: f64 = 0.03;
/// In a substep, a cord's tension moves its lightest particle by at most about this share of the
/// distance between knots.
const MAX_CORRECTION: f32 = 0.5;

/// The cords of a constraint, which says how long each may be.
#[derive(Debug, Default)]
pub(crate) struct Strap {
    /// One for each cord.
    pub anchors: Vec<Anchor>,
    cords: Vec<Cord>,
    step: Mutex<StepState>,
}

/// A point of a cord: a share of the way between two particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Knot<End> {
    pub ends: [End; 2],
    pub share: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Cord {
    /// Their ends are places among the anchor's particles.
    knots: Vec<Knot<usize>>,
    /// For each of those particles, the sum of its weights in the knots.
    weights: Vec<f32>,
    /// Its length in the rest shape.
    pub girth: f64,
}

#[derive(Debug, Default)]
struct StepState {
    /// For each cord, the length that it may have. It is empty while the strap is slack.
    max_lengths: Vec<f32>,
    /// Each cord's particles as the step began, measured from the first of them.
    starts: Vec<Vec3A>,
    /// Of one cord's length, at each of its particles.
    gradients: Vec<Vec3A>,
    /// The sum for all the cords, averaged over the step.
    tension: f64,
}

impl Clone for Strap {
    fn clone(&self) -> Self {
        let step = StepState {
            tension: self.tension(),
            ..StepState::default()
        };
        Self {
            anchors: self.anchors.clone(),
            cords: self.cords.clone(),
            step: Mutex::new(step),
        }
    }
}

impl Strap {
    /// Adds a closed cord through three or more knots.
    pub fn add_cord(&mut self, knots: &[Knot<ParticleId>], girth: f64) {
        debug_assert!(knots.len() >= 3);
        let particles = distinct(knots.iter().flat_map(|knot| knot.ends));
        let place_of = |end: ParticleId| particles.partition_point(|&particle| particle < end);
        let knots: Vec<_> = knots
            .iter()
            .map(|knot| Knot {
                ends: knot.ends.map(place_of),
                share: knot.share,
            })
            .collect();
        let mut weights = vec![0.0; particles.len()];
        for &Knot {
            ends: [a, b],
            share,
        } in &knots
        {
            weights[a] += 1.0 - share;
            weights[b] += share;
        }
        self.cords.push(Cord {
            knots,
            weights,
            girth,
        });
        self.anchors.push(Anchor::sharp(particles));
    }

    pub fn remove_cords(&mut self) {
        self.cords.clear();
        self.anchors.clear();
    }

    pub fn cords(&self) -> &[Cord] {
        &self.cords
    }

    /// In newtons, averaged over the last step.
    pub fn tension(&self) -> f64 {
        let tension = lock(&self.step).tension;
        if tension.is_finite() { tension } else { 0.0 }
    }

    pub fn set_tension(&mut self, tension: f64) {
        lock(&self.step).tension = tension;
    }

    /// Begins a step in which it does nothing.
    pub fn slacken(&mut self) {
        let mut step = lock(&self.step);
        step.tension = 0.0;
        step.max_lengths.clear();
        step.starts.clear();
    }

    /// Begins a step in which each cord is drawn in toward the length that is given for its index.
    pub fn tighten(&mut self, context: &Context, length_of: impl Fn(usize, &Cord) -> f64) {
        self.slacken();
        let mut step = lock(&self.step);
        let reeling_rate = REELING_RATE * context.settings.step_in_frames();
        for (index, (cord, anchor)) in self.cords.iter().zip(&self.anchors).enumerate() {
            let positions = &context.view_of(anchor).particles.positions;
            let particles = anchor.particles();
            let reeled = cord.length(particles, positions) - reeling_rate * cord.girth;
            step.max_lengths
                .push(length_of(index, cord).max(reeled) as f32);
            let origin = positions[particles[0]];
            step.starts.extend(
                particles
                    .iter()
                    .map(|&particle| (positions[particle] - origin).as_vec3a()),
            );
        }
    }

    /// Pulls each cord that is too long back toward its length.
    pub fn project(&self, context: &Context) {
        let StepState {
            max_lengths,
            starts,
            gradients,
            tension,
        } = &mut *lock(&self.step);
        let dt = context.substeps.dt;
        let mut starts = &starts[..];
        for ((cord, anchor), &max_length) in self.cords.iter().zip(&self.anchors).zip(&*max_lengths)
        {
            let state = context.view_of(anchor).substep;
            let particles = anchor.particles();
            let (own_starts, later_starts) = starts.split_at(particles.len());
            starts = later_starts;

            let position = |place: usize| own_starts[place] + state.displacement(particles[place]);
            let length = cord.measure(position, gradients);
            if length > max_length
                && let Some(multiplier) =
                    cord.multiplier(length, max_length, particles, gradients, state)
            {
                for (&particle, gradient) in particles.iter().zip(&*gradients) {
                    state.correct(particle, gradient * -multiplier, dt);
                }
                *tension += f64::from(multiplier / (dt * dt)) / f64::from(context.substeps.count);
            }
        }
    }
}

impl Cord {
    pub fn knot_count(&self) -> usize {
        self.knots.len()
    }

    fn length(&self, particles: &[ParticleId], positions: &[DVec3]) -> f64 {
        let points = self.knots.iter().map(|knot| {
            let [a, b] = knot.ends.map(|end| positions[particles[end]]);
            a.lerp(b, knot.share.into())
        });
        let next_points = points.clone().cycle().skip(1);
        points
            .zip(next_points)
            .map(|(from, to)| from.distance(to))
            .sum()
    }

    /// Gives its length, and fills in the gradient of that at each particle.
    fn measure(&self, position: impl Fn(usize) -> Vec3A, gradients: &mut Vec<Vec3A>) -> f32 {
        gradients.clear();
        gradients.resize(self.weights.len(), Vec3A::ZERO);
        let mut add_gradient = |knot: &Knot<usize>, direction: Vec3A| {
            gradients[knot.ends[0]] += direction * (1.0 - knot.share);
            gradients[knot.ends[1]] += direction * knot.share;
        };
        let point_of =
            |knot: &Knot<usize>| position(knot.ends[0]).lerp(position(knot.ends[1]), knot.share);

        let mut length = 0.0;
        let mut last_knot = &self.knots[self.knots.len() - 1];
        let mut last_point = point_of(last_knot);
        for knot in &self.knots {
            let point = point_of(knot);
            let (direction, distance) = (point - last_point).normalize_and_length();
            add_gradient(knot, direction);
            add_gradient(last_knot, -direction);
            length += distance;
            last_knot = knot;
            last_point = point;
        }
        length
    }

    /// The multiplier that shortens it, in mass times distance. `None` if none of its particles can move.
    fn multiplier(
        &self,
        length: f32,
        max_length: f32,
        particles: &[ParticleId],
        gradients: &[Vec3A],
        state: &SubstepParticles,
    ) -> Option<f32> {
        let inverse_masses = || {
            particles
                .iter()
                .map(|&particle| state.inverse_mass(particle))
        };
        let along_gradients = inverse_masses()
            .zip(gradients)
            .map(|(w, gradient)| w * gradient.length_squared());
        let effective_inverse_mass: f32 = along_gradients.sum();

        // Tension is stiff too, at right angles to the cord. It gives way before the cord as a whole,
        // or a sliver under it, would buzz.
        (effective_inverse_mass > 0.0).then(|| {
            let mean = inverse_masses().sum::<f32>() / particles.len() as f32;
            let weighted = inverse_masses()
                .zip(&self.weights)
                .map(|(w, weight)| w * weight);
            let lightest = mean.max(weighted.fold(0.0, f32::max) - mean);
            let limit =
                MAX_CORRECTION * length.min(self.girth as f32) / self.knots.len() as f32 / lightest;
            ((length - max_length) / effective_inverse_mass).min(limit)
        })
    }
}
