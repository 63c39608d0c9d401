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
const MAX_STROKES: usize = 8;

/// The cuts and cracks of one body that may yet go further.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wounds {
    strokes: Vec<Stroke>,
    cracks: Cracks,
}

impl Wounds {
    pub fn cut(&mut self, body: &mut Body, blade: &Blade, mode: CutMode) -> Changes {
        let earlier = self.strokes.iter().position(|stroke| stroke.is_continued_by(blade, body));
        let mut stroke = match earlier {
            Some(at) => self.strokes.remove(at),
            None if blade.has_area() => Stroke::begin(body, blade),
            None => return Changes::default(),
        };
        let blade = &stroke.extend(blade);
        let changes = match mode {
            CutMode::Exact => {
                stroke.tets_ahead(body, blade).map(|tets| body.edit(|edit| exact::cut(edit, &mut stroke, blade, tets)))
            }
            CutMode::Split => {
                stroke.tets_ahead(body, blade).map(|tets| body.edit(|edit| split::cut(edit, &stroke, blade, tets)))
            }
            CutMode::Remove => Some(body.edit(|edit| remove::cut(edit, &stroke, blade))),
        };
        let Some(changes) = changes else {
            self.strokes.push(stroke);
            return Changes::default();
        };
        self.follow(&changes);
        self.strokes.extend(stroke.advance(body, blade));
        if self.strokes.len() > MAX_STROKES {
            self.strokes.remove(0);
        }
        changes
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
            stroke.intruders.extend(changes.particles_placed.iter().map(|&(particle, _)| particle));
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.strokes.iter().map(|stroke| size_of_val(&stroke.positions[..])).sum()
    }
}
