//! A ring in the solver: strings around the limb, each no longer than its circle.
//!
//! A length is the same however the limb moves, so a strap adds no momentum, and its multiplier is its tension.

use std::f64::consts::{PI, TAU};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{DVec3, FloatExt, Vec3A};

use super::Body;
use super::solver::Solver;
use crate::mesh::{ParticleId, distinct};
use crate::ring::{Crossing, Ring, RingMode, Section, Sheet};

/// In the body's mean edges: the distance between strings, and the least between two points of one.
const SPACING: f64 = 0.5;
const MAX_STRINGS: usize = 64;
/// How much closure it may gain in a frame. A jolt would crush the tets.
const CLOSING_RATE: f64 = 0.05;
/// How much of its girth a string may take in during a frame, where the flesh has spread before it was tied.
const REELING_RATE: f64 = 0.03;

#[derive(Debug, Default)]
pub(super) struct Strap {
    /// Up the ring, each until it is cut through.
    strings: Vec<Option<Cord>>,
    edge: f64,
    /// From 0, the limb's own girth, to 1, the ring's.
    pub closure: f64,
    /// One thread at a time has the strap, so the lock is never contended.
    frame: Mutex<Frame>,
}

impl Clone for Strap {
    fn clone(&self) -> Self {
        let frame = Frame {
            tension: self.tension(),
            ..Frame::default()
        };
        Self {
            strings: self.strings.clone(),
            frame: Mutex::new(frame),
            ..*self
        }
    }
}

#[derive(Clone, Debug)]
struct Cord {
    /// From -1 to 1.
    level: f64,
    particles: Vec<ParticleId>,
    /// Each is a share of the way between two of those.
    knots: Vec<([usize; 2], f32)>,
    /// For each particle: the sum of its shares in the knots.
    burdens: Vec<f32>,
    girth: f64,
}

#[derive(Debug, Default)]
struct Frame {
    /// For each string: the length that it may have, and its particles as the frame began, from the first of them.
    lengths: Vec<f32>,
    starts: Vec<Vec3A>,
    gradients: Vec<Vec3A>,
    substeps: u32,
    tension: f64,
}

impl Cord {
    fn around(section: &Section, level: f64, edge: f64) -> Option<Self> {
        // Only a closed loop can be pulled tight.
        let ends =
            |side: usize| distinct(section.segments.iter().map(|segment| segment.1[side].ends));
        let mut hull = (ends(0) == ends(1)).then(|| section.hull())?;
        // A short stretch would turn about wildly.
        let least = (SPACING * edge).min(section.circle().1 / 2.0);
        hull.dedup_by(|next, last| next.at.distance(last.at) < least);
        let first = hull[0].at;
        hull.pop_if(|last| last.at.distance(first) < least);

        let particles = distinct(hull.iter().flat_map(|knot| knot.ends.map(ParticleId)));
        let knot = |knot: &Crossing| {
            (
                knot.ends
                    .map(|end| particles.partition_point(|p| p.0 < end)),
                knot.share as f32,
            )
        };
        let girth = hull
            .iter()
            .zip(hull.iter().cycle().skip(1))
            .map(|(a, b)| a.at.distance(b.at))
            .sum();
        let (knots, mut burdens) = (
            hull.iter().map(knot).collect::<Vec<_>>(),
            vec![0.0; particles.len()],
        );
        for &([a, b], share) in &knots {
            burdens[a] += 1.0 - share;
            burdens[b] += share;
        }
        (hull.len() >= 3).then_some(Self {
            level,
            knots,
            particles,
            burdens,
            girth,
        })
    }

    /// What turns a circle's radius into the length of a polygon in it with these knots.
    fn length_per_radius(&self) -> f64 {
        2.0 * self.knots.len() as f64 * (PI / self.knots.len() as f64).sin()
    }

    fn present_length(&self, positions: &[DVec3]) -> f64 {
        let at = |i: usize| positions[self.particles[i]];
        let places = self
            .knots
            .iter()
            .map(|&([a, b], share)| at(a).lerp(at(b), share.into()));
        places
            .clone()
            .zip(places.cycle().skip(1))
            .map(|(from, to)| from.distance(to))
            .sum()
    }

    /// Infinite where the ring has more gap than not.
    fn length(&self, ring: &Ring, closure: f64) -> f64 {
        let radii = (0..16).map(|step| ring.inner_radius(TAU * f64::from(step) / 16.0, self.level));
        let (count, sum) = radii
            .filter(|radius| radius.is_finite())
            .fold((0.0, 0.0), |sum, radius| (sum.0 + 1.0, sum.1 + radius));
        let tight = sum / count * self.length_per_radius();
        if count < 8.0 {
            f64::INFINITY
        } else {
            self.girth
                .max(tight)
                .lerp(tight, closure)
                .max(0.05 * self.girth)
        }
    }
}

impl Strap {
    pub fn new(ring: &Ring, sheet: Sheet, edge: f64) -> Self {
        let count = ((ring.height / (SPACING * edge)).ceil() as usize).min(MAX_STRINGS) | 1;
        let string = |i: usize| {
            let level = (2 * i + 1) as f64 / count as f64 - 1.0;
            Cord::around(
                &Section::of(sheet, ring.frame(), level * ring.height / 2.0)?,
                level,
                edge,
            )
        };
        Self {
            strings: (0..count).map(string).collect(),
            edge,
            ..Self::default()
        }
    }

    /// Ties the strings again after an edit. One that a fresh face crosses has been cut.
    pub fn follow(&mut self, ring: &Ring, sheet: Sheet, is_fresh: impl Fn(usize) -> bool) {
        for string in &mut self.strings {
            *string = string.take().and_then(|Cord { level, .. }| {
                let section = Section::of(sheet, ring.frame(), level * ring.height / 2.0)?;
                let is_cut = section.segments.iter().any(|segment| is_fresh(segment.0));
                Cord::around(&section, level, self.edge).filter(|_| !is_cut)
            });
        }
    }

    pub fn stored(&self) -> (f64, Vec<bool>) {
        (
            self.closure,
            self.strings.iter().map(Option::is_some).collect(),
        )
    }

    pub fn restore(&mut self, (closure, are_whole): &(f64, Vec<bool>)) {
        self.closure = if (0.0..=2.0).contains(closure) {
            *closure
        } else {
            0.0
        };
        self.strings
            .iter_mut()
            .zip(are_whole)
            .for_each(|(string, is_whole)| _ = string.take_if(|_| !is_whole));
    }

    fn middle(&self) -> Option<&Cord> {
        self.strings.get(self.strings.len() / 2)?.as_ref()
    }

    /// The particles under its middle.
    pub fn seat(&self) -> Option<impl Iterator<Item = ParticleId> + Clone + '_> {
        Some(self.middle()?.particles.iter().copied())
    }

    pub fn radius_at(&self, ring: &Ring, closure: f64) -> Option<f64> {
        let middle = self.middle()?;
        Some(
            (middle.girth / middle.length_per_radius())
                .max(ring.radius)
                .lerp(ring.radius, closure)
                .max(0.05 * ring.radius),
        )
    }

    pub fn tension(&self) -> f64 {
        Some(self.frame().tension)
            .filter(|tension| tension.is_finite())
            .unwrap_or(0.0)
    }

    fn frame(&self) -> MutexGuard<'_, Frame> {
        self.frame.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin_frame(&mut self, ring: &Ring, closure: f64, positions: &[DVec3], substeps: u32) {
        self.closure = if ring.mode == RingMode::Physical {
            closure.min(self.closure + CLOSING_RATE)
        } else {
            0.0
        };
        let frame = &mut *self.frame();
        (frame.substeps, frame.tension) = (substeps, 0.0);
        frame.lengths.clear();
        frame.starts.clear();
        for string in self.strings.iter().flatten().filter(|_| self.closure > 0.0) {
            let reeled = string.present_length(positions) - REELING_RATE * string.girth;
            frame
                .lengths
                .push(string.length(ring, self.closure).max(reeled) as f32);
            frame.starts.extend(
                string
                    .particles
                    .iter()
                    .map(|&p| (positions[p] - positions[string.particles[0]]).as_vec3a()),
            );
        }
    }

    fn pull(&self, solver: &Solver, dt: f32) {
        let Frame {
            lengths,
            starts,
            gradients,
            substeps,
            tension,
        } = &mut *self.frame();
        let mut starts = &starts[..];
        for (
            Cord {
                particles,
                knots,
                burdens,
                girth,
                ..
            },
            &allowed,
        ) in self.strings.iter().flatten().zip(&*lengths)
        {
            let (own, later) = starts.split_at(particles.len());
            starts = later;
            let at = |i: usize| own[i] + solver.handle(particles[i]).displacement();
            let place = |&([a, b], share): &([usize; 2], f32)| at(a).lerp(at(b), share);
            gradients.clear();
            gradients.resize(particles.len(), Vec3A::ZERO);
            let (mut length, mut from) = (
                0.0,
                (&knots[knots.len() - 1], place(&knots[knots.len() - 1])),
            );
            for to in knots.iter().map(|knot| (knot, place(knot))) {
                let (way, stretch) = (to.1 - from.1).normalize_and_length();
                for (&([a, b], share), way) in [(to.0, way), (from.0, -way)] {
                    gradients[a] += way * (1.0 - share);
                    gradients[b] += way * share;
                }
                (length, from) = (length + stretch, to);
            }
            let handles = || particles.iter().map(|&p| solver.handle(p)).zip(&*gradients);
            let mobility: f32 = handles()
                .map(|(handle, gradient)| handle.inverse_mass() * gradient.length_squared())
                .sum();
            if length > allowed && mobility > 0.0 {
                // Tension is stiff too, at right angles to the string. It gives way before the string as a whole,
                // or a sliver under it, would buzz.
                let mean = handles()
                    .map(|(handle, _)| handle.inverse_mass())
                    .sum::<f32>()
                    / particles.len() as f32;
                let yields = handles()
                    .zip(burdens)
                    .map(|((handle, _), burden)| handle.inverse_mass() * burden);
                let lightness = mean.max(yields.fold(0.0, f32::max) - mean);
                let most = 0.5 * length.min(*girth as f32) / knots.len() as f32 / lightness;
                let multiplier = ((length - allowed) / mobility).min(most);
                handles().for_each(|(handle, gradient)| handle.shove(gradient * -multiplier, dt));
                *tension += f64::from(multiplier / (dt * dt)) / f64::from(*substeps);
            }
        }
    }
}

impl Body {
    pub(super) fn tighten_straps(&mut self, substeps: u32) {
        for worn in self.rings.all.values_mut() {
            let closure = worn.closure();
            worn.strap
                .begin_frame(&worn.ring, closure, &self.positions, substeps);
        }
    }

    pub(super) fn has_taut_straps(&self) -> bool {
        self.rings.all.values().any(|worn| worn.strap.closure > 0.0)
    }

    pub(super) fn has_closing_straps(&self) -> bool {
        self.rings
            .all
            .values()
            .any(|worn| worn.ring.mode == RingMode::Physical && worn.strap.closure < worn.closure())
    }

    /// In each substep, after the tets.
    pub(super) fn pull_straps(&self, dt: f32) {
        self.rings
            .all
            .values()
            .for_each(|worn| worn.strap.pull(&self.solver, dt));
    }
}
