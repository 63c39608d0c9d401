//! What a saved body holds of its place in a running world.
//!
//! The order of the fields in each struct is the file's. Bodies and colliders are named by their
//! places among the world's, which are their tables' places in the scene file.

use serde::{Deserialize, Serialize};

use super::events::Touched;
use super::state::World;
use super::watch::Touch;
use crate::cut::{StoredCracks, StoredStrokes, Wounds};
use crate::error::{Error, Result};
use crate::mesh::ParticleId;
use crate::sim::contact::StoredContacts;
use crate::sim::sleep::Disturbances;
use crate::sim::{BodyId, StoredSleep};

/// What a body rests on, and how still it has been.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredRest {
    sleep: StoredSleep,
    contacts: StoredContacts,
    touches: Vec<StoredTouch>,
    /// The forces that it goes on reporting while it sleeps: for each pin that holds something, and each ring.
    pin_forces: Vec<[f64; 3]>,
    ring_tensions: Vec<f64>,
    // These are the world's, and are the same in each of its bodies.
    is_disturbed: bool,
    tears: u64,
}

#[derive(Deserialize, Serialize)]
struct StoredTouch {
    piece: u32,
    other: StoredTouched,
    time_apart: f64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum StoredTouched {
    Floor,
    Collider(usize),
    Piece { body: usize, particle: u32 },
}

impl StoredRest {
    pub fn has_sleepers(&self) -> bool {
        self.sleep.has_sleepers()
    }
}

impl World {
    fn index_of(&self, id: BodyId) -> usize {
        self.bodies.index_of(id).expect("the body is in this world")
    }

    pub(crate) fn wounds(&self, id: BodyId) -> &Wounds {
        &self.records[self.index_of(id)].wounds
    }

    pub(crate) fn restore_wounds(
        &mut self,
        id: BodyId,
        strokes: Option<&StoredStrokes>,
        cracks: Option<&StoredCracks>,
    ) -> Result<()> {
        let index = self.index_of(id);
        self.records[index].wounds = Wounds::restore(strokes, cracks, self.body(id).mesh())?;
        Ok(())
    }

    pub(crate) fn stored_rest(&self, id: BodyId) -> StoredRest {
        let index = self.index_of(id);
        let body = self.body(id);
        let touches = self.records[index].watch.touches.iter();
        StoredRest {
            sleep: StoredSleep::of(body),
            contacts: self.contact_cache.stored(index),
            touches: touches
                .filter_map(|touch| self.stored_touch(touch))
                .collect(),
            pin_forces: body.stored_pin_forces(),
            ring_tensions: body
                .rings()
                .map(|(ring, _)| body.ring_tension(ring))
                .collect(),
            is_disturbed: !self.disturbances.is_none(&self.colliders.items),
            tears: self.tears,
        }
    }

    /// Restores it in a world that has the same bodies and colliders as the one that was saved.
    pub(crate) fn restore_rest(&mut self, id: BodyId, rest: &StoredRest) -> Result<()> {
        let index = self.index_of(id);
        let touches = rest.touches.iter().map(|touch| self.restored_touch(touch));
        let touches: Option<Vec<_>> = touches.collect();
        let mut touches = touches
            .ok_or_else(|| Error::invalid("it touches something that is not in the scene"))?;
        touches.sort_by_key(Touch::key);

        let body = &mut self.bodies.items[index];
        rest.sleep.restore(body, &self.settings)?;
        body.restore_pin_forces(&rest.pin_forces);
        body.restore_ring_tensions(&rest.ring_tensions);
        let watch = &mut self.records[index].watch;
        watch.touches = touches;
        watch.update_sleepers(body, drop);

        self.contact_cache
            .restore(index, &rest.contacts, self.colliders.items.len())?;
        self.contact_cache.report_forces(&mut self.colliders.items);
        if !rest.is_disturbed {
            self.disturbances = Disturbances::none(&mut self.colliders.items);
        }
        self.tears = rest.tears;
        Ok(())
    }

    /// `None` if what it touched has gone.
    fn stored_touch(&self, touch: &Touch) -> Option<StoredTouch> {
        let other = match touch.other {
            Touched::Floor => StoredTouched::Floor,
            Touched::Collider(id) => StoredTouched::Collider(self.colliders.index_of(id)?),
            Touched::Piece(id, particle) => StoredTouched::Piece {
                body: self.bodies.index_of(id)?,
                particle: particle.0,
            },
        };
        Some(StoredTouch {
            piece: touch.piece.0,
            other,
            time_apart: touch.time_apart,
        })
    }

    fn restored_touch(&self, stored: &StoredTouch) -> Option<Touch> {
        let other = match stored.other {
            StoredTouched::Floor => Touched::Floor,
            StoredTouched::Collider(index) => Touched::Collider(*self.colliders.ids.get(index)?),
            StoredTouched::Piece { body, particle } => {
                Touched::Piece(*self.bodies.ids.get(body)?, ParticleId(particle))
            }
        };
        Some(Touch {
            piece: ParticleId(stored.piece),
            other,
            time_apart: stored.time_apart,
        })
    }
}
