//! Blades in tough flesh. Their sweeps wait for the next step, in which the flesh resists them, and are
//! made after it if the flesh has given way.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::blade::{Blade, CutMode};
use super::holds::{Advance, MARGIN};
use super::stroke::MAX_FRAMES_BETWEEN_SWEEPS;
use crate::error::{Result, ensure};
use crate::sim::constraints::CuttingEdge;
use crate::sim::{Body, ConstraintId, Settings};

/// One blade in one body.
#[derive(Clone, Debug)]
pub(super) struct Resisted {
    /// Where the edge was after the last step.
    pub edge: [DVec3; 2],
    /// The sweeps that have been asked for since.
    pub waiting: Vec<(Blade, CutMode)>,
    /// What the flesh exerted on it in that step.
    pub force: DVec3,
    /// How far it is into flesh that it has yet to cut.
    lag: f64,
    /// How many more steps it stays where it is, if no sweep comes.
    pub steps_left: u32,
    /// It has one during a step in which it may press.
    constraint: Option<ConstraintId>,
}

/// The order of the fields in these two is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredResisted {
    edge: [[f64; 3]; 2],
    waiting: Vec<StoredSweep>,
    force: [f64; 3],
    lag: f64,
    steps_left: u32,
}

#[derive(Deserialize, Serialize)]
struct StoredSweep {
    after: [[f64; 3]; 2],
    finished: bool,
    snap: Option<f64>,
    push: f64,
    mode: CutMode,
}

impl Resisted {
    pub fn at(edge: [DVec3; 2]) -> Self {
        Self {
            edge,
            waiting: Vec::new(),
            force: DVec3::ZERO,
            lag: 0.0,
            steps_left: 0,
            constraint: None,
        }
    }

    /// Where the edge will be after the next step.
    pub fn latest_edge(&self) -> [DVec3; 2] {
        self.waiting
            .last()
            .map_or(self.edge, |(blade, _)| blade.after)
    }

    /// Whether it has been lifted, or abandoned.
    pub fn is_gone(&self) -> bool {
        self.waiting.is_empty() && self.steps_left == 0
    }

    /// Has the edge press on the flesh in the coming step.
    pub fn engage(&mut self, body: &mut Body) {
        let advance = Advance {
            body,
            blade: Blade::sweep(self.edge, self.latest_edge()),
            pressing: -self.force.normalize_or_zero(),
            lag: self.lag,
        };
        let holds = advance.holds();
        self.constraint = (!holds.is_empty()).then(|| body.add_constraint(CuttingEdge::new(holds)));
    }

    /// Takes the edge off the flesh after the step. Says whether that has held, so that nothing is to be cut.
    pub fn disengage(&mut self, body: &mut Body, settings: &Settings) -> bool {
        let edge = self
            .constraint
            .take()
            .and_then(|id| body.remove_constraint::<CuttingEdge>(id));
        let edge = edge.filter(|edge| edge.force().is_finite());
        self.force = edge.as_ref().map_or(DVec3::ZERO, CuttingEdge::force);
        let slip = edge.as_ref().map_or(0.0, CuttingEdge::slip);
        let has_held = self.force != DVec3::ZERO && slip < MARGIN * body.rest_metrics().edge;
        self.lag = if has_held { slip } else { 0.0 };

        self.edge = self.latest_edge();
        self.steps_left = match self.waiting.last() {
            Some((blade, _)) if blade.finished => 0,
            Some(_) => MAX_FRAMES_BETWEEN_SWEEPS * settings.steps_per_frame(),
            None => self.steps_left.saturating_sub(1),
        };
        has_held
    }

    pub fn stored(&self) -> StoredResisted {
        let sweep = |&(blade, mode): &(Blade, CutMode)| StoredSweep {
            after: blade.after.map(Into::into),
            finished: blade.finished,
            snap: blade.snap,
            push: blade.push,
            mode,
        };
        StoredResisted {
            edge: self.edge.map(Into::into),
            waiting: self.waiting.iter().map(sweep).collect(),
            force: self.force.into(),
            lag: self.lag,
            steps_left: self.steps_left,
        }
    }

    pub fn restore(stored: &StoredResisted) -> Result<Self> {
        let mut resisted = Self {
            force: stored.force.into(),
            lag: stored.lag,
            steps_left: stored.steps_left,
            ..Self::at(stored.edge.map(Into::into))
        };
        let mut is_sound = resisted.force.is_finite()
            && resisted.lag.is_finite()
            && Blade::sweep(resisted.edge, resisted.edge).is_in_range();
        for sweep in &stored.waiting {
            let blade = Blade {
                finished: sweep.finished,
                snap: sweep.snap,
                push: sweep.push,
                ..Blade::sweep(resisted.latest_edge(), sweep.after)
            };
            is_sound &= blade.is_in_range();
            resisted.waiting.push((blade, sweep.mode));
        }
        ensure!(is_sound, "a blade in it is out of range");
        Ok(resisted)
    }
}
