//! One body's unfinished cuts and cracks, kept in step with each other's edits.

use super::blade::{Blade, CutMode};
use super::stroke::Stroke;
use super::tear::Cracks;
use super::{exact, remove, split};
use crate::mesh::Changes;
use crate::sim::Body;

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
}

impl Wounds {
    /// Makes one sweep of a blade through the body.
    pub fn cut(&mut self, body: &mut Body, blade: &Blade, mode: CutMode) -> Changes {
        let Some(mut stroke) = self.take_stroke_for(body, blade) else {
            return Changes::default();
        };
        let blade = stroke.extend(blade);
        let Some(changes) = cut_in_mode(body, &mut stroke, &blade, mode) else {
            self.strokes.push(stroke);
            return Changes::default();
        };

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

    /// Takes out the stroke that the blade continues, or begins one if the blade sweeps any area.
    fn take_stroke_for(&mut self, body: &Body, blade: &Blade) -> Option<Stroke> {
        let is_continued = |stroke: &Stroke| stroke.is_continued_by(blade, body);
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
    pub fn tear(&mut self, body: &mut Body) -> bool {
        let changes = self.cracks.grow(body);
        self.follow(&changes);
        !changes.is_empty()
    }

    /// Tells the strokes of the particles that another blade, or a crack, has placed.
    fn follow(&mut self, changes: &Changes) {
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
            .map(|stroke| size_of_val(&stroke.positions[..]))
            .sum()
    }
}

/// Edits the body for one sweep. Gives `None` if the sweep is put off, because all the flesh near
/// the blade is outrunning it.
fn cut_in_mode(
    body: &mut Body,
    stroke: &mut Stroke,
    blade: &Blade,
    mode: CutMode,
) -> Option<Changes> {
    let changes = match mode {
        CutMode::Exact => {
            let tets = stroke.tets_ahead(body, blade)?;
            body.edit(|edit| exact::cut(edit, stroke, blade, &tets))
        }
        CutMode::Split => {
            let tets = stroke.tets_ahead(body, blade)?;
            body.edit(|edit| split::cut(edit, stroke, blade, &tets))
        }
        CutMode::Remove => body.edit(|edit| remove::cut(edit, stroke, blade)),
    };
    Some(changes)
}
