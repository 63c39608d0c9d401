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
use crate::sim::particles::Particles;
use crate::sim::reuse::refill;
use crate::sim::settings::FRAME;

/// How much of its girth a cord may take in during a frame, where the flesh has spread before it was tied.
const REELING_RATE: f64 = 0.03;
/// In a substep, a cord's tension moves its lightest particle by at most about this share of the
/// distance between knots.
const MAX_CORRECTION: f32 = 0.5;
/// A strap asks for the substeps in which it could pull this many times as hard as it does.
const TENSION_RESERVE: f32 = 1.4;
/// It asks for no more on behalf of a particle that is this many times lighter than the mean.
const SLIVER_RATIO: f32 = 3.0;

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
    /// One for each cord. It is empty while the strap is slack.
    reels: Vec<Reel>,
    /// Each cord's particles as the step began, measured from the first of them.
    starts: Vec<Vec3A>,
    /// Of one cord's length, at each of its particles.
    gradients: Vec<Vec3A>,
    /// For each of one cord's knots, the span that leads to it.
    spans: Vec<Span>,
    /// The sum for all the cords, averaged over the step.
    tension: f64,
}

/// A cord is drawn in evenly through a step. All at once, that would be a blow, and the harder the
/// shorter the substeps.
#[derive(Clone, Copy, Debug)]
struct Reel {
    /// The length that the cord may have as the step ends.
    last_length: f32,
    stride: f32,
    substeps_left: u32,
}

impl Reel {
    /// Gives the length that the cord may have in the next substep.
    fn turn(&mut self) -> f32 {
        self.substeps_left = self.substeps_left.saturating_sub(1);
        self.last_length + self.stride * self.substeps_left as f32
    }
}

/// The straight stretch of cord between two knots.
#[derive(Clone, Copy, Debug)]
struct Span {
    direction: Vec3A,
    length: f32,
}

/// How much one of a cord's particles adds to a span.
#[derive(Clone, Copy)]
struct Term {
    place: usize,
    weight: f32,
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

    /// The substeps in a [`FRAME`] below which it could not keep up its tension.
    pub fn least_rate(&self, particles: &Particles) -> f32 {
        let tension = TENSION_RESERVE * self.tension() as f32 / self.cords.len() as f32;
        let rate_of = |(cord, anchor): (&Cord, &Anchor)| {
            let own = anchor.particles().iter();
            let mass: f64 = own
                .clone()
                .map(|&particle| particles.masses[particle])
                .sum();
            let of_sliver = SLIVER_RATIO * own.len() as f32 / mass as f32;
            let inverse_masses = own.map(|&particle| particles.free_inverse_mass(particle) as f32);
            let inverse_mass = cord.limiting_inverse_mass(inverse_masses).min(of_sliver);
            let reach = cord.reach(cord.length(anchor.particles(), &particles.positions) as f32);
            FRAME as f32 * (tension * inverse_mass / reach).sqrt()
        };
        let rates = self.cords.iter().zip(&self.anchors).map(rate_of);
        rates.fold(0.0, f32::max)
    }

    /// Begins a step in which it does nothing.
    pub fn slacken(&mut self) {
        let mut step = lock(&self.step);
        step.tension = 0.0;
        step.reels.clear();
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
            let length = cord.length(particles, positions);
            let last_length = length_of(index, cord).max(length - reeling_rate * cord.girth);
            let substeps = context.substeps.count;
            step.reels.push(Reel {
                last_length: last_length as f32,
                stride: (length - last_length).max(0.0) as f32 / substeps as f32,
                substeps_left: substeps,
            });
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
            reels,
            starts,
            gradients,
            spans,
            tension,
        } = &mut *lock(&self.step);
        let dt = context.substeps.dt;
        let mut starts = &starts[..];
        for ((cord, anchor), reel) in self.cords.iter().zip(&self.anchors).zip(reels) {
            let max_length = reel.turn();
            let state = context.view_of(anchor).substep;
            let particles = anchor.particles();
            let (own_starts, later_starts) = starts.split_at(particles.len());
            starts = later_starts;

            let position = |place: usize| own_starts[place] + state.displacement(particles[place]);
            let length = cord.measure(position, spans);
            if length <= max_length {
                continue;
            }
            let inverse_mass = |place: usize| state.inverse_mass(particles[place]);
            cord.spread(|span| spans[span].direction, gradients);
            let Some(multiplier) = cord.multiplier(length, max_length, gradients, inverse_mass)
            else {
                continue;
            };

            // Over a wound two knots may meet, and the pull between them would then change sides in
            // each substep. So a span closes by no more of its length than that is of the mean span's.
            let mean_span = cord.girth as f32 / spans.len() as f32;
            let pull_along = |index: usize| {
                let Span { direction, length } = spans[index];
                let closing = length * length / mean_span;
                direction * multiplier.min(closing / cord.span_inverse_mass(index, inverse_mass))
            };
            cord.spread(pull_along, gradients);
            for (&particle, &pull) in particles.iter().zip(&*gradients) {
                state.correct(particle, -pull, dt);
            }
            *tension += f64::from(multiplier / (dt * dt)) / f64::from(context.substeps.count);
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

    /// The knots that a span leads from and to.
    fn span_ends(&self, span: usize) -> [&Knot<usize>; 2] {
        let before = span.checked_sub(1).unwrap_or(self.knots.len() - 1);
        [&self.knots[before], &self.knots[span]]
    }

    /// Gives its length, and fills in its spans.
    fn measure(&self, position: impl Fn(usize) -> Vec3A, spans: &mut Vec<Span>) -> f32 {
        let point_of =
            |knot: &Knot<usize>| position(knot.ends[0]).lerp(position(knot.ends[1]), knot.share);
        spans.clear();
        let mut last_point = point_of(self.span_ends(0)[0]);
        for knot in &self.knots {
            let point = point_of(knot);
            let (direction, length) = (point - last_point).normalize_and_length();
            spans.push(Span { direction, length });
            last_point = point;
        }
        spans.iter().map(|span| span.length).sum()
    }

    /// Shares a vector of each span out among the particles: it is added where the span ends, and
    /// taken away where it starts.
    fn spread(&self, of_span: impl Fn(usize) -> Vec3A, sums: &mut Vec<Vec3A>) {
        refill(sums, self.weights.iter().map(|_| Vec3A::ZERO));
        for span in 0..self.knots.len() {
            let vector = of_span(span);
            for Term { place, weight } in self.span_terms(span) {
                sums[place] += vector * weight;
            }
        }
    }

    /// A span is the weighted sum of four particles. A particle may be there twice.
    fn span_terms(&self, span: usize) -> [Term; 4] {
        let [from, to] = self.span_ends(span);
        let term = |place, weight| Term { place, weight };
        [
            term(from.ends[0], from.share - 1.0),
            term(from.ends[1], -from.share),
            term(to.ends[0], 1.0 - to.share),
            term(to.ends[1], to.share),
        ]
    }

    /// How far a unit multiplier on one span would shorten it.
    fn span_inverse_mass(&self, span: usize, inverse_mass: impl Fn(usize) -> f32) -> f32 {
        let terms = self.span_terms(span);
        let whole_weight = |place: usize| -> f32 {
            let own = terms.iter().filter(|term| term.place == place);
            own.map(|term| term.weight).sum()
        };
        terms
            .iter()
            .map(|term| inverse_mass(term.place) * term.weight * whole_weight(term.place))
            .sum::<f32>()
            .max(f32::MIN_POSITIVE)
    }

    /// The multiplier that shortens it, in mass times distance. `None` if none of its particles can move.
    fn multiplier(
        &self,
        length: f32,
        max_length: f32,
        gradients: &[Vec3A],
        inverse_mass: impl Fn(usize) -> f32,
    ) -> Option<f32> {
        let inverse_masses = (0..gradients.len()).map(&inverse_mass);
        let along_gradients = inverse_masses
            .clone()
            .zip(gradients)
            .map(|(w, gradient)| w * gradient.length_squared());
        let effective_inverse_mass: f32 = along_gradients.sum();

        // Tension is stiff too, at right angles to the cord. It gives way before the cord as a whole,
        // or a sliver under it, would buzz.
        (effective_inverse_mass > 0.0).then(|| {
            let limit = self.reach(length) / self.limiting_inverse_mass(inverse_masses);
            ((length - max_length) / effective_inverse_mass).min(limit)
        })
    }

    /// How far its tension may move a particle in a substep, while it has this length.
    fn reach(&self, length: f32) -> f32 {
        MAX_CORRECTION * length.min(self.girth as f32) / self.knots.len() as f32
    }

    /// That of its particles' mean, or of the one that its tension would move most.
    fn limiting_inverse_mass(&self, inverse_masses: impl Iterator<Item = f32> + Clone) -> f32 {
        let mean = inverse_masses.clone().sum::<f32>() / self.weights.len() as f32;
        let weighted = inverse_masses
            .zip(&self.weights)
            .map(|(w, weight)| w * weight);
        mean.max(weighted.fold(0.0, f32::max) - mean)
    }
}
