//! What a timeline holds: a script for each kind of object, cuts, grabs and ties.

use glam::DVec3;

use super::motion::{Motion, MotionKeys};
use crate::cut::{Blade, CutMode};
use crate::error::{Result, ensure};
use crate::mesh::{Bounds, MAX_COORDINATE};
use crate::sim::Patch;
use crate::world::{BodyId, Tie, check_length};

/// How a pin moves, and when it takes hold and lets go. The default holds it still for ever.
///
/// See [`Scene::script_pin`](crate::Scene::script_pin) for an example.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PinScript {
    /// How it moves.
    pub motion: Motion,
    /// It lets go before this frame's step.
    pub until: Option<u64>,
    /// How it turns about its [pivot](crate::Body::pin_pivot), in degrees.
    pub turning: Motion,
    /// It takes hold before this frame's step, and follows its motion and its turning from there on.
    pub frame: u64,
    /// If it has yet to take hold, it then takes all that is in this box too.
    pub bounds: Option<Bounds>,
    /// Likewise, all of this patch.
    pub patch: Option<Patch>,
    /// For a pin that the [timeline makes](crate::Scene::schedule_pin): what it turns about, if not its middle.
    pub pivot: Option<DVec3>,
}

impl PinScript {
    /// A pin that moves so, and never lets go.
    pub fn new(motion: Motion) -> Self {
        Self {
            motion,
            ..Self::default()
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.bounds
                .is_none_or(|bounds| bounds.min.is_finite() && bounds.max.is_finite()),
            "`min` and `max` must be finite"
        );
        if let Some(patch) = &self.patch {
            patch.check()?;
        }
        self.motion.check(MotionKeys::MOVING)?;
        self.turning.check(MotionKeys::TURNING)
    }

    pub(super) fn has_let_go(&self, frame: u64) -> bool {
        has_reached(frame, self.until)
    }
}

/// How a collider moves. The default leaves it where it is.
///
/// See [`Scene::script_collider`](crate::Scene::script_collider) for an example.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ColliderScript {
    /// How it moves.
    pub motion: Motion,
    /// How it turns about its [pivot](crate::Collider::pivot), in degrees.
    pub turning: Motion,
    /// A collider that the [timeline makes](crate::Scene::schedule_collider) appears before this frame's step.
    pub frame: u64,
    /// It is taken out of the world before this frame's step.
    pub until: Option<u64>,
}

impl ColliderScript {
    /// A collider that moves so.
    pub fn new(motion: Motion) -> Self {
        Self {
            motion,
            ..Self::default()
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.motion.check(MotionKeys::MOVING)?;
        self.turning.check(MotionKeys::TURNING)
    }

    pub(super) fn has_left(&self, frame: u64) -> bool {
        has_reached(frame, self.until)
    }
}

/// A hand that takes hold at a set frame, and pulls the flesh by a spring: a scene file's `[[grab]]`.
///
/// See [`Scene::schedule_grab`](crate::Scene::schedule_grab) for an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduledGrab {
    /// The body that it holds.
    pub body: BodyId,
    /// What it takes hold of, which has one point.
    pub patch: Patch,
    /// It takes hold before this frame's step, and follows its motion from there on.
    pub frame: u64,
    /// How the hand moves.
    pub motion: Motion,
    /// It lets go before this frame's step.
    pub until: Option<u64>,
}

impl ScheduledGrab {
    /// A hand that keeps still, and never lets go.
    pub fn new(body: BodyId, patch: Patch, frame: u64) -> Self {
        Self {
            body,
            patch,
            frame,
            motion: Motion::default(),
            until: None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.patch.check()?;
        ensure!(
            self.patch.points.len() == 1,
            "a grab takes hold at one point, not {}",
            self.patch.points.len()
        );
        self.motion.check(MotionKeys::MOVING)
    }

    pub(super) fn has_let_go(&self, frame: u64) -> bool {
        has_reached(frame, self.until)
    }
}

/// When a ring tightens, and when it lets go.
///
/// See [`Scene::script_ring`](crate::Scene::script_ring) for an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RingScript {
    /// It begins to tighten in this frame's step.
    pub frame: u64,
    /// How many steps it takes to tighten: at least 1.
    pub frames: u32,
    /// It lets go before this frame's step.
    pub until: Option<u64>,
}

impl RingScript {
    /// A ring that tightens over `frames` steps from `frame` on, and never lets go.
    pub fn new(frame: u64, frames: u32) -> Self {
        Self {
            frame,
            frames,
            until: None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_duration(self.frames)
    }

    /// How far the ring is closed in this frame's step, from 0 to 1.
    pub(super) fn progress(&self, frame: u64) -> f64 {
        if frame < self.frame || has_reached(frame, self.until) {
            return 0.0;
        }
        let steps = (frame - self.frame).saturating_add(1);
        (steps as f64 / f64::from(self.frames)).min(1.0)
    }
}

/// A blade's stroke that is made at a set frame: a scene file's `[[cut]]`.
///
/// See [`Scene::schedule_cut`](crate::Scene::schedule_cut) for an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduledCut {
    /// The whole stroke, which must be finite and not [`unfinished`](Blade::unfinished).
    pub blade: Blade,
    /// The places that its edge passes through between the blade's first and last, if it does not go straight.
    pub via: Vec<[DVec3; 2]>,
    /// How it cuts.
    pub mode: CutMode,
    /// It begins before this frame's step.
    pub frame: u64,
    /// How many frames the stroke is spread over: at least 1.
    pub frames: u32,
    /// In place of a steady speed over `frames`: for each move of the edge, how many frames after `frame` it is made.
    pub arrivals: Vec<u32>,
    /// Whether [tough flesh](crate::Material::toughness) holds it back. If not, it cuts that at once too.
    pub is_resisted: bool,
    /// The only bodies that it cuts, or `None` for all. Any that are not in the world are passed over.
    pub bodies: Option<Vec<BodyId>>,
}

impl ScheduledCut {
    /// An exact cut of every body that is made all at once, before this frame's step.
    pub fn new(blade: Blade, frame: u64) -> Self {
        Self {
            blade,
            via: Vec::new(),
            mode: CutMode::default(),
            frame,
            frames: 1,
            arrivals: Vec::new(),
            is_resisted: true,
            bodies: None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.stretches().iter().all(Blade::is_in_range),
            "the corners of {} must be finite, and within {MAX_COORDINATE:e} m",
            if self.via.is_empty() {
                "a `blade`"
            } else {
                "`edges`"
            }
        );
        self.blade.check()?;
        // A scene file has no way to say that a stroke goes on.
        ensure!(
            self.blade.finished,
            "a scheduled `blade` is a whole stroke, and cannot be unfinished"
        );
        let moves = self.via.len() + 1;
        ensure!(
            self.arrivals.is_empty() || self.arrivals.len() == moves,
            "`arrivals` needs a number for each of the edge's {moves} moves, and has {}",
            self.arrivals.len()
        );
        ensure!(self.arrivals.is_sorted(), "`arrivals` must not fall");
        check_duration(self.frames)
    }

    /// The moves from each place of the edge to the next.
    pub(super) fn stretches(&self) -> Vec<Blade> {
        self.blade.stretches_via(&self.via)
    }

    /// The sweeps that are made before this frame's step.
    pub(super) fn sweeps_at(&self, frame: u64) -> Vec<Blade> {
        if frame < self.frame || self.is_over(frame) {
            return Vec::new();
        }
        let index = (frame - self.frame) as u32;
        if self.arrivals.is_empty() {
            return self.blade.part_via(&self.via, index, self.frames);
        }
        let mut sweeps = self.sweeps_up_to(index);
        sweeps.split_off(self.arrivals.partition_point(|&arrival| arrival < index))
    }

    /// The sweep that the blade last made, if its stroke was under way in this frame.
    pub(super) fn latest_sweep(&self, frame: u64) -> Option<Blade> {
        if self.arrivals.is_empty() || self.is_over(frame) {
            return self.sweeps_at(frame).pop();
        }
        let index = frame.checked_sub(self.frame)?;
        self.sweeps_up_to(index as u32).pop()
    }

    /// The moves that have arrived so many frames after the first. Only the last of all finishes the stroke.
    pub(super) fn sweeps_up_to(&self, index: u32) -> Vec<Blade> {
        let mut sweeps = self.stretches();
        for sweep in &mut sweeps[..self.via.len()] {
            *sweep = sweep.unfinished();
        }
        sweeps.truncate(self.arrivals.partition_point(|&arrival| arrival <= index));
        sweeps
    }

    pub(super) fn cuts(&self, body: BodyId) -> bool {
        self.bodies
            .as_ref()
            .is_none_or(|bodies| bodies.contains(&body))
    }

    /// Whether the whole stroke belongs to earlier frames.
    pub(super) fn is_over(&self, frame: u64) -> bool {
        frame.saturating_sub(self.frame) >= self.duration()
    }

    /// In frames.
    pub(super) fn duration(&self) -> u64 {
        let last = self.arrivals.last();
        last.map_or(self.frames.into(), |&last| u64::from(last) + 1)
    }
}

/// A tie that is made at a set frame: a scene file's `[[tie]]`.
///
/// See [`Scene::schedule_tie`](crate::Scene::schedule_tie) for an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduledTie {
    /// Its ends take hold of what is there at `frame`.
    pub tie: Tie,
    /// It is made before this frame's step.
    pub frame: u64,
    /// The length that it is then drawn in to, if any.
    pub length: Option<f64>,
    /// How many steps that takes: at least 1.
    pub frames: u32,
    /// It is taken out before this frame's step.
    pub until: Option<u64>,
}

impl ScheduledTie {
    /// A tie that keeps the length that it is made with, and stays.
    pub fn new(tie: Tie, frame: u64) -> Self {
        Self {
            tie,
            frame,
            length: None,
            frames: 1,
            until: None,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_length(self.length.unwrap_or(0.0))?;
        check_duration(self.frames)
    }

    pub(super) fn has_let_go(&self, frame: u64) -> bool {
        has_reached(frame, self.until)
    }

    /// The length that it is to have after this frame's step, if it is being drawn in from this one.
    pub(super) fn length_after(&self, frame: u64, length: f64) -> Option<f64> {
        let goal = self.length?;
        let steps_left = u64::from(self.frames).checked_sub(frame.checked_sub(self.frame)?)?;
        (steps_left > 0).then(|| goal + (length - goal) * (1.0 - (steps_left as f64).recip()))
    }
}

fn has_reached(frame: u64, until: Option<u64>) -> bool {
    until.is_some_and(|until| frame >= until)
}

fn check_duration(frames: u32) -> Result<()> {
    ensure!(frames > 0, "`frames` must be at least 1");
    Ok(())
}
