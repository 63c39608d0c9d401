//! One body's unfinished cuts and cracks, kept in step with each other's edits.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::blade::{Blade, CutMode};
use super::clean_up::Walls;
use super::resisted::{Resisted, StoredResisted};
use super::snap::Snap;
use super::stroke::Stroke;
use super::tear::Cracks;
use super::{bridges, clean_up, exact, remove, split};
use crate::error::Result;
use crate::mesh::{Blend, Changes, ParticleId, distinct};
use crate::sim::{Body, Edit, Settings};

/// How many blades can be in one body at once.
pub(super) const MAX_STROKES: usize = 256;
/// How many strokes are remembered after their blades have stopped in a body, or been abandoned.
const MAX_IDLE_STROKES: usize = 8;

/// The cuts and cracks of one body that may yet go further.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wounds {
    /// In the order of their last sweeps, oldest first.
    pub(super) strokes: Vec<Stroke>,
    pub(super) cracks: Cracks,
    /// The particles that clean-up has yet to look at, since a blade is still beside them.
    pub(super) uncleaned: Vec<ParticleId>,
    /// What clean-up has added to the volume, by moving walls.
    pub(super) volume_gain: f64,
    /// The blades that its toughness resists.
    pub(super) resisted: Vec<Resisted>,
}

impl Wounds {
    /// Makes one sweep of a blade through the body.
    pub fn cut(
        &mut self,
        body: &mut Body,
        blade: &Blade,
        mode: CutMode,
        settings: &Settings,
    ) -> Changes {
        let continued = self
            .strokes
            .iter()
            .find(|stroke| stroke.latest_edge == blade.before);
        let Some(to_corner) = continued.and_then(|stroke| stroke.sweep_to_corner(body, blade))
        else {
            return self.sweep(body, blade, mode, settings);
        };
        let from_corner = Blade {
            before: to_corner.after,
            ..*blade
        };
        let mut changes = self.sweep(body, &to_corner, mode, settings);
        changes.append(self.sweep(body, &from_corner, mode, settings), body.mesh());
        changes
    }

    fn sweep(
        &mut self,
        body: &mut Body,
        blade: &Blade,
        mode: CutMode,
        settings: &Settings,
    ) -> Changes {
        let Some(mut stroke) = self.take_stroke_for(body, blade) else {
            return Changes::default();
        };
        let blade = stroke.extend(body, blade);
        let Some(changes) = self.cut_in_mode(body, &mut stroke, &blade, mode, settings) else {
            self.strokes.push(stroke);
            return Changes::default();
        };

        if blade.push > 0.0 && blade.push.is_finite() && !changes.is_empty() {
            body.push_apart(blade.normal(), blade.push);
        }

        // This stroke is out of the list, so only the others follow its changes.
        self.follow(&changes);
        if let Some(unfinished) = stroke.advance(body, &blade) {
            self.strokes.push(unfinished);
        }
        // Blades that are never followed by a step would otherwise pile up.
        if self.strokes.len() > MAX_STROKES {
            self.strokes.remove(0);
        }
        changes
    }

    /// Edits the body for one sweep. Gives `None` if the sweep is put off, because all the flesh near
    /// the blade is outrunning it.
    fn cut_in_mode(
        &mut self,
        body: &mut Body,
        stroke: &mut Stroke,
        blade: &Blade,
        mode: CutMode,
        settings: &Settings,
    ) -> Option<Changes> {
        let changes = match mode {
            CutMode::Exact => {
                let tets = stroke.tets_ahead(body, blade)?;
                let snap = Snap::of(&stroke.sweep(body, blade), &tets, stroke.turns(blade));
                body.edit(|edit| {
                    let met_walls = exact::cut(edit, stroke, blade, &tets, snap);
                    let is_slice = !(snap.is_scalpel || met_walls || stroke.turns(blade));
                    let walls = if is_slice { Walls::Flat } else { Walls::Uneven };
                    self.finish_behind(
                        edit,
                        stroke,
                        blade,
                        snap,
                        settings.clean_up.then_some(walls),
                    );
                })
            }
            CutMode::Split => {
                let tets = stroke.tets_ahead(body, blade)?;
                body.edit(|edit| split::cut(edit, stroke, blade, &tets))
            }
            CutMode::Remove => body.edit(|edit| remove::cut(edit, stroke, blade)),
        };
        Some(changes)
    }

    /// Joins and cleans up what this sweep and earlier ones have made, except where a blade is still at work.
    fn finish_behind(
        &mut self,
        edit: &mut Edit,
        stroke: &mut Stroke,
        blade: &Blade,
        snap: Snap,
        walls_to_clean: Option<Walls>,
    ) {
        stroke.forget_distant_marks(edit.body(), blade, snap);
        stroke.is_finished = blade.finished;
        let frozen = frozen_by(self.strokes.iter().chain([&*stroke]));
        let is_frozen = |particle| frozen.contains(&particle);

        let mesh = edit.mesh();
        let placed = &edit.changes().particles_placed;
        let first_joined = placed.len();
        self.uncleaned.extend(particles_of(placed));
        self.uncleaned.extend(stroke.on_cut.keys());
        let must_wait = |&particle: &ParticleId| {
            let mut corners = mesh.tets_around(particle).flat_map(|tet| mesh.corners(tet));
            !frozen.is_empty() && corners.any(is_frozen)
        };
        let candidates = distinct(self.uncleaned.drain(..));
        let (waiting, mut ready): (Vec<_>, Vec<_>) = candidates.into_iter().partition(must_wait);
        self.uncleaned = waiting;

        bridges::sever(edit, &ready, snap, &is_frozen);
        ready.extend(particles_of(
            &edit.changes().particles_placed[first_joined..],
        ));
        if let Some(walls) = walls_to_clean {
            clean_up::around(
                edit,
                distinct(ready),
                &is_frozen,
                walls,
                &mut self.volume_gain,
            );
        }
        stroke.follow(&edit.changes().particles_placed[first_joined..]);
    }

    /// Is called before the flesh may move, so that the next sweep of each stroke can allow for that.
    pub fn remember_flesh(&mut self, body: &Body) {
        for stroke in &mut self.strokes {
            stroke.remember_flesh(body);
        }
    }

    /// Takes out the stroke that the blade continues, or begins one if the blade sweeps any area.
    fn take_stroke_for(&mut self, body: &Body, blade: &Blade) -> Option<Stroke> {
        let is_continued = |stroke: &Stroke| stroke.latest_edge == blade.before;
        match self.strokes.iter().position(is_continued) {
            Some(index) => Some(self.strokes.remove(index)),
            None if blade.has_area() => Some(Stroke::begin(body, blade)),
            None => None,
        }
    }

    /// Ages the strokes, and forgets the oldest of the idle ones if there are too many.
    pub fn end_frame(&mut self) {
        for stroke in &mut self.strokes {
            stroke.idle_frames = stroke.idle_frames.saturating_add(1);
        }
        let idle = self.strokes.iter().filter(|stroke| stroke.is_idle());
        let mut surplus = idle.count().saturating_sub(MAX_IDLE_STROKES);
        self.strokes.retain(|stroke| {
            let is_forgotten = surplus > 0 && stroke.is_idle();
            if is_forgotten {
                surplus -= 1;
            }
            !is_forgotten
        });
    }

    /// Grows the body's cracks by one frame, and says whether it tore.
    pub fn tear(&mut self, body: &mut Body, settings: &Settings) -> bool {
        let frozen = frozen_by(&self.strokes);
        let clean_up = |edit: &mut Edit, particles, is_in_crack: &dyn Fn(ParticleId) -> bool| {
            let is_frozen = |particle| frozen.contains(&particle) || is_in_crack(particle);
            if settings.clean_up {
                clean_up::around(
                    edit,
                    particles,
                    &is_frozen,
                    Walls::Uneven,
                    &mut self.volume_gain,
                );
            }
        };
        let changes = self.cracks.grow(body, clean_up);
        self.follow(&changes);
        !changes.is_empty()
    }

    /// Tells the strokes of the particles that another blade, a crack or a region has placed.
    pub fn follow(&mut self, changes: &Changes) {
        for stroke in &mut self.strokes {
            stroke.follow(&changes.particles_placed);
            for &(particle, _) in &changes.particles_placed {
                stroke.placed_by_others.insert(particle);
            }
        }
    }

    /// The size of the strokes' copies of the positions, which is nearly all that they hold.
    pub fn heap_bytes(&self) -> usize {
        self.strokes
            .iter()
            .filter_map(|stroke| stroke.positions.as_deref())
            .map(size_of_val)
            .sum()
    }
}

/// Blades in tough flesh.
impl Wounds {
    /// Has a sweep wait for the next step.
    pub fn queue(&mut self, blade: &Blade, mode: CutMode) {
        let is_continued = |own: &Resisted| own.latest_edge() == blade.before;
        let known = self.resisted.iter().position(is_continued);
        let place = known.unwrap_or(self.resisted.len());
        if known.is_none() {
            self.resisted.push(Resisted::at(blade.before));
        }
        self.resisted[place].waiting.push((*blade, mode));
    }

    /// Has each blade press on the flesh in the coming step.
    pub fn engage(&mut self, body: &mut Body) {
        self.resisted.retain(|resisted| !resisted.is_gone());
        for place in 0..self.resisted.len() {
            self.resisted[place].engage(body);
            // Its stroke must know where the flesh was before the step.
            if let Some(&(first, _)) = self.resisted[place].waiting.first() {
                let stroke = self.take_stroke_for(body, &first);
                self.strokes.extend(stroke);
            }
        }
    }

    /// After the step, gives the sweeps that are to be made. Those that the flesh has held are put off.
    pub fn disengage(&mut self, body: &mut Body, settings: &Settings) -> Vec<(Blade, CutMode)> {
        let mut due = Vec::new();
        for resisted in &mut self.resisted {
            let start = resisted.edge;
            let has_held = resisted.disengage(body, settings);
            let stroke = self
                .strokes
                .iter_mut()
                .find(|stroke| stroke.latest_edge == start);
            let is_lifted = resisted.steps_left == 0;
            match stroke {
                // A cut that has begun is brought up to the edge when the blade is lifted.
                Some(stroke) if has_held && (!is_lifted || stroke.on_cut.is_empty()) => {
                    for (blade, _) in resisted.waiting.drain(..) {
                        _ = stroke.extend(body, &blade);
                    }
                }
                _ => due.append(&mut resisted.waiting),
            }
        }
        due
    }

    /// Gives the sweeps that are waiting, for a caller that will not wait for a step.
    pub fn take_waiting(&mut self) -> Vec<(Blade, CutMode)> {
        let blades = self.resisted.drain(..);
        blades.flat_map(|resisted| resisted.waiting).collect()
    }

    /// What the flesh exerted in the last step on the blade whose edge that left here.
    pub fn force_on(&self, edge: [DVec3; 2]) -> DVec3 {
        let own = self
            .resisted
            .iter()
            .filter(|resisted| resisted.edge == edge);
        own.map(|resisted| resisted.force).sum()
    }

    pub fn stored_resisted(&self) -> Vec<StoredResisted> {
        self.resisted.iter().map(Resisted::stored).collect()
    }

    pub fn restore_resisted(&mut self, stored: &[StoredResisted]) -> Result<()> {
        self.resisted = stored
            .iter()
            .map(Resisted::restore)
            .collect::<Result<_>>()?;
        Ok(())
    }
}

/// The particles at the blades that are still at work. Their tets are partly cut, and must stay as they are.
fn frozen_by<'a>(strokes: impl IntoIterator<Item = &'a Stroke>) -> FxHashSet<ParticleId> {
    let at_work = strokes.into_iter().filter(|stroke| !stroke.is_finished);
    at_work
        .flat_map(|stroke| stroke.on_cut.keys().copied())
        .collect()
}

/// The particles that were placed, and those that they were placed between.
fn particles_of(placed: &[(ParticleId, Blend)]) -> impl Iterator<Item = ParticleId> {
    placed
        .iter()
        .flat_map(|(particle, from)| from.particles().chain([*particle]))
}
