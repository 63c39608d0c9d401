//! A ring on a softbody, as one of the body's constraints.
//!
//! It is a stack of strings around the limb. A physical ring draws each in toward its own circle. Any
//! ring is placed by its middle string, and is gone once a cut has parted that.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, FloatExt};
use serde::{Deserialize, Serialize};

use super::section::{Crossing, Section, WeldedSurface};
use super::settings::{MAX_TIGHTNESS, Ring, RingMode};
use crate::mesh::{Changes, FaceId, ParticleId, TetMesh, distinct};
use crate::sim::constraints::{Anchor, Constraint, Context, Cord, Knot, Loads, Strap};
use crate::sim::particles::Particles;

/// In the body's mean edges: the distance between strings, and the least between two knots of one.
const SPACING: f64 = 0.5;
const MAX_STRINGS: usize = 64;
/// How much closure it may gain in a frame. A jolt would crush the tets.
const CLOSING_RATE: f64 = 0.05;
/// How many directions the ring's inner radius is averaged over.
const RADIUS_SAMPLES: u32 = 16;
/// However tight the ring is, it keeps this share of its size.
const MIN_SIZE: f64 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct AttachedRing {
    pub ring: Ring,
    /// How far a timeline has closed it, from 0 to 1.
    pub progress: f64,
    /// How far its strings have closed: from 0, the limb's own girth, to 1, the ring's.
    closure: f64,
    pub strap: Strap,
    /// How many strings it was made with.
    string_count: usize,
    /// For each cord of the strap, which of those it is, counted up the ring. The rest have been cut.
    whole_strings: Vec<usize>,
    /// The body's mean edge.
    edge: f64,
}

/// What a saved body holds of a ring. The order of the fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredRing {
    closure: f64,
    are_whole: Vec<bool>,
}

/// A mesh's boundary in the rest shape.
pub(super) struct RestSkin<'a> {
    points: &'a [DVec3],
    faces: Vec<FaceId>,
    triangles: Vec<[u32; 3]>,
}

impl<'a> RestSkin<'a> {
    pub fn of(mesh: &'a TetMesh) -> Self {
        let faces: Vec<_> = mesh.boundary().collect();
        let triangle = |&face: &FaceId| mesh.face_corners(face).map(|particle| particle.0);
        Self {
            points: mesh.positions(),
            triangles: faces.iter().map(triangle).collect(),
            faces,
        }
    }

    pub fn surface(&self) -> WeldedSurface<'_> {
        WeldedSurface {
            points: self.points,
            triangles: &self.triangles,
        }
    }
}

impl AttachedRing {
    /// It starts slack.
    pub fn new(ring: Ring, progress: f64, mesh: &TetMesh, edge: f64) -> Self {
        // The count is odd, so that one string is in the middle.
        let string_count = ((ring.height / (SPACING * edge)).ceil() as usize).min(MAX_STRINGS) | 1;
        let mut attached = Self {
            ring,
            progress,
            closure: 0.0,
            strap: Strap::default(),
            string_count,
            whole_strings: (0..string_count).collect(),
            edge,
        };
        attached.tie_strings(mesh, &[]);
        attached
    }

    /// Where a string is along the ring's height, from -1 to 1.
    fn level(string: usize, string_count: usize) -> f64 {
        (2 * string + 1) as f64 / string_count as f64 - 1.0
    }

    /// Lays each whole string on the skin as that is now. One that a freshly exposed face crosses has been cut.
    fn tie_strings(&mut self, mesh: &TetMesh, exposed: &[FaceId]) {
        let skin = RestSkin::of(mesh);
        self.strap.remove_cords();
        for string in std::mem::take(&mut self.whole_strings) {
            let height = Self::level(string, self.string_count) * self.ring.height / 2.0;
            let Some(section) = Section::of(skin.surface(), self.ring.frame(), height) else {
                continue;
            };
            if section
                .segments
                .iter()
                .any(|segment| exposed.contains(&skin.faces[segment.triangle]))
            {
                continue;
            }
            if let Some(path) = taut_path(&section, self.edge) {
                let knots: Vec<_> = path.iter().map(knot_at).collect();
                let sides = path.iter().zip(path.iter().cycle().skip(1));
                let girth = sides.map(|(from, to)| from.at.distance(to.at)).sum();
                self.strap.add_cord(&knots, girth);
                self.whole_strings.push(string);
            }
        }
    }

    /// The closure that it is asked for.
    pub fn target_closure(&self) -> f64 {
        self.ring.tightness * self.progress
    }

    fn is_physical(&self) -> bool {
        self.ring.mode == RingMode::Physical
    }

    /// The middle string's place in the strap, unless it has been cut.
    fn middle(&self) -> Option<usize> {
        self.whole_strings
            .binary_search(&(self.string_count / 2))
            .ok()
    }

    /// The particles under its middle.
    pub fn seat(&self) -> Option<&[ParticleId]> {
        Some(self.strap.anchors[self.middle()?].particles())
    }

    /// The radius that it has closed to.
    pub fn radius(&self) -> Option<f64> {
        let middle = &self.strap.cords()[self.middle()?];
        let closure = if self.is_physical() {
            self.closure
        } else {
            self.target_closure()
        };
        let slack_radius = (middle.girth / length_per_radius(middle)).max(self.ring.radius);
        Some(
            slack_radius
                .lerp(self.ring.radius, closure)
                .max(MIN_SIZE * self.ring.radius),
        )
    }

    pub fn stored(&self) -> StoredRing {
        let is_whole = |string: usize| self.whole_strings.contains(&string);
        StoredRing {
            closure: self.closure,
            are_whole: (0..self.string_count).map(is_whole).collect(),
        }
    }

    pub fn restore(&mut self, stored: &StoredRing, mesh: &TetMesh) {
        self.closure = if (0.0..=MAX_TIGHTNESS).contains(&stored.closure) {
            stored.closure
        } else {
            0.0
        };
        self.whole_strings
            .retain(|&string| stored.are_whole.get(string) != Some(&false));
        self.tie_strings(mesh, &[]);
    }
}

impl Constraint for AttachedRing {
    fn anchors(&self) -> &[Anchor] {
        &self.strap.anchors
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        &mut self.strap.anchors
    }

    fn is_driving(&self) -> bool {
        self.is_physical() && self.closure < self.target_closure()
    }

    fn is_slack(&self) -> bool {
        self.closure <= 0.0
    }

    fn least_rate(&self, particles: &Particles) -> f32 {
        self.strap.least_rate(particles)
    }

    fn prepare(&mut self, context: &Context, _: &mut Loads) {
        let reachable = self.closure + CLOSING_RATE * context.settings.step_in_frames();
        self.closure = if self.is_physical() {
            self.target_closure().min(reachable)
        } else {
            0.0
        };
        if self.is_slack() {
            self.strap.slacken();
            return;
        }
        self.strap.tighten(context, |index, cord| {
            let level = Self::level(self.whole_strings[index], self.string_count);
            allowed_length(&self.ring, level, cord, self.closure)
        });
    }

    fn is_projected(&self) -> bool {
        !self.is_slack()
    }

    fn project(&self, context: &Context) {
        self.strap.project(context);
    }

    fn after_edit(&mut self, mesh: &TetMesh, changes: &Changes) {
        self.tie_strings(mesh, &changes.faces_exposed);
        if self.whole_strings.is_empty() {
            self.strap.slacken();
        }
    }
}

/// The points at which a taut string meets a section. `None` if the section is no closed loop.
fn taut_path(section: &Section, edge: f64) -> Option<Vec<Crossing>> {
    // In a closed loop, every edge that one triangle rises along, another falls along.
    let edges = |end: usize| {
        distinct(
            section
                .segments
                .iter()
                .map(|segment| segment.crossings[end].ends),
        )
    };
    if edges(0) != edges(1) {
        return None;
    }
    // A short stretch would turn about wildly.
    let radius = section.circle().radius;
    let shortest = (SPACING * edge).min(radius / 2.0);
    let mut path = section.hull();
    path.dedup_by(|next, last| next.at.distance(last.at) < shortest);
    let first = path[0].at;
    path.pop_if(|last| last.at.distance(first) < shortest);
    (path.len() >= 3).then_some(path)
}

fn knot_at(crossing: &Crossing) -> Knot<ParticleId> {
    Knot {
        ends: crossing.ends.map(ParticleId),
        share: crossing.share as f32,
    }
}

/// What turns a circle's radius into the length of a regular polygon in it with this cord's knots.
fn length_per_radius(cord: &Cord) -> f64 {
    let knots = cord.knot_count() as f64;
    2.0 * knots * (PI / knots).sin()
}

/// How long a cord at this level may be. It is infinite where the ring has more gap than not.
fn allowed_length(ring: &Ring, level: f64, cord: &Cord, closure: f64) -> f64 {
    let mut sum = 0.0;
    let mut count = 0;
    for sample in 0..RADIUS_SAMPLES {
        let radius = ring.inner_radius(TAU * f64::from(sample) / f64::from(RADIUS_SAMPLES), level);
        if radius.is_finite() {
            sum += radius;
            count += 1;
        }
    }
    if 2 * count < RADIUS_SAMPLES {
        return f64::INFINITY;
    }
    let tight = sum / f64::from(count) * length_per_radius(cord);
    cord.girth
        .max(tight)
        .lerp(tight, closure)
        .max(MIN_SIZE * cord.girth)
}
