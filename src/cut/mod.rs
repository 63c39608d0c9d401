//! Cutting with a blade, and tearing.

mod blade;
mod exact;
mod refine;
mod remove;
mod split;
mod strain;
mod stroke;
mod sweep;
mod tear;

pub use blade::{Blade, CutMode};

use crate::mesh::Changes;
use crate::sim::Body;
use stroke::Stroke;
use tear::Cracks;

/// How many blades can be in one body at once.
const MAX_STROKES: usize = 256;
/// How many strokes are remembered after their blades have stopped in a body, or been abandoned.
const MAX_IDLE_STROKES: usize = 8;

/// The cuts and cracks of one body that may yet go further.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wounds {
    strokes: Vec<Stroke>,
    cracks: Cracks,
}

impl Wounds {
    pub fn cut(&mut self, body: &mut Body, blade: &Blade, mode: CutMode) -> Changes {
        let earlier = self
            .strokes
            .iter()
            .position(|stroke| stroke.is_continued_by(blade, body));
        let mut stroke = match earlier {
            Some(at) => self.strokes.remove(at),
            None if blade.has_area() => Stroke::begin(body, blade),
            None => return Changes::default(),
        };
        let blade = &stroke.extend(blade);
        let changes = match mode {
            CutMode::Exact => stroke
                .tets_ahead(body, blade)
                .map(|tets| body.edit(|edit| exact::cut(edit, &mut stroke, blade, tets))),
            CutMode::Split => stroke
                .tets_ahead(body, blade)
                .map(|tets| body.edit(|edit| split::cut(edit, &stroke, blade, tets))),
            CutMode::Remove => Some(body.edit(|edit| remove::cut(edit, &stroke, blade))),
        };
        let Some(changes) = changes else {
            self.strokes.push(stroke);
            return Changes::default();
        };
        self.follow(&changes);
        self.strokes.extend(stroke.advance(body, blade));
        // Blades that are never followed by a step would otherwise pile up.
        if self.strokes.len() > MAX_STROKES {
            self.strokes.remove(0);
        }
        changes
    }

    /// Forgets the oldest of the idle strokes.
    pub fn end_frame(&mut self) {
        self.strokes
            .iter_mut()
            .for_each(|stroke| stroke.idle_frames = stroke.idle_frames.saturating_add(1));
        let mut surplus = self
            .strokes
            .iter()
            .filter(|stroke| stroke.is_idle())
            .count()
            .saturating_sub(MAX_IDLE_STROKES);
        self.strokes.retain(|stroke| {
            let forgotten = surplus > 0 && stroke.is_idle();
            surplus -= usize::from(forgotten);
            !forgotten
        });
    }

    /// Whether it tore.
    pub fn tear(&mut self, body: &mut Body) -> bool {
        let changes = self.cracks.grow(body);
        self.follow(&changes);
        !changes.is_empty()
    }

    fn follow(&mut self, changes: &Changes) {
        for stroke in &mut self.strokes {
            stroke.follow(&changes.particles_placed);
            stroke.intruders.extend(
                changes
                    .particles_placed
                    .iter()
                    .map(|&(particle, _)| particle),
            );
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.strokes
            .iter()
            .map(|stroke| size_of_val(&stroke.positions[..]))
            .sum()
    }
}
