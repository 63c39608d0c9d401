//! What happened in a world, as `Event`s.

use pyo3::prelude::*;
use tetskin::mesh::{Blend, Changes, ParticleId};
use tetskin::{ContactPartner, Event, EventKind, Item};

use crate::arrays::{self, Object};
use crate::error::Result;
use crate::handle::Handle;
use crate::record::Record;
use crate::world::World;

#[pymethods]
impl World {
    /// All that happened in the last call of `step` or `advance`, and in the cuts just before it.
    #[getter]
    fn events<'py>(slf: &Bound<'py, Self>) -> Result<Vec<Object<'py>>> {
        let events = slf.get().state(slf.py())?.events.clone();
        events
            .iter()
            .map(|event| event_record(slf, event))
            .collect()
    }
}

fn event_record<'py>(world: &Bound<'py, World>, event: &Event) -> Result<Object<'py>> {
    let py = world.py();
    let record = Record::new(py);
    record.set("kind", name_of(&event.kind))?;
    record.set("frame", event.frame)?;
    record.set("body", Handle::of(world, Item::Body(event.body))?)?;
    if let Some(changes) = event.changes() {
        record.set("changes", changes_record(py, changes)?)?;
    }
    match event.kind {
        EventKind::NewPiece(particle)
        | EventKind::FellAsleep(particle)
        | EventKind::Woke(particle) => {
            record.set("particle", particle.index())?;
        }
        EventKind::TieParted(tie) => record.set("other", Handle::of(world, Item::Tie(tie))?)?,
        EventKind::Contact(contact) => {
            let other = match contact.other {
                ContactPartner::Collider(id) => Some(Handle::of(world, Item::Collider(id))?),
                ContactPartner::Piece(id, _) => Some(Handle::of(world, Item::Body(id))?),
                _ => None,
            };
            record.set("other", other)?;
            record.set("particle", contact.piece.index())?;
            record.set("point", arrays::vector(py, contact.point))?;
            record.set("impulse", arrays::vector(py, contact.impulse))?;
        }
        _ => {}
    }
    record.finish("Event")
}

fn name_of(kind: &EventKind) -> &'static str {
    match kind {
        EventKind::Cut(_) => "cut",
        EventKind::Tear(_) => "tear",
        EventKind::TetsRemoved(_) => "tets_removed",
        EventKind::Remeshed(_) => "remeshed",
        EventKind::Replaced => "replaced",
        EventKind::NewPiece(_) => "new_piece",
        EventKind::Crumbs(_) => "crumbs",
        EventKind::FellAsleep(_) => "fell_asleep",
        EventKind::Woke(_) => "woke",
        EventKind::Contact(_) => "contact",
        EventKind::TieParted(_) => "tie_parted",
        _ => "other",
    }
}

fn changes_record<'py>(py: Python<'py>, changes: &Changes) -> Result<Object<'py>> {
    let index = |particle: ParticleId| particle.index() as i64;
    let placed = &changes.particles_placed;
    let blends = || placed.iter().map(|(_, blend)| padded(blend));
    let parents = blends().map(|blend| blend.map(|(parent, _)| index(parent)));
    let weights = blends().map(|blend| blend.map(|(_, weight)| weight));

    let record = Record::new(py);
    record.set(
        "placed",
        arrays::list(py, placed.iter().map(|&(particle, _)| index(particle))),
    )?;
    record.set("parents", arrays::rows(py, parents)?)?;
    record.set("weights", arrays::rows(py, weights)?)?;
    record.set("removed", arrays::particles(py, &changes.particles_removed))?;
    record.finish("Changes")
}

/// Its parents, filled up to four with the first at no weight.
fn padded(blend: &Blend) -> [(ParticleId, f64); 4] {
    let parents = blend.parents();
    std::array::from_fn(|place| parents.get(place).copied().unwrap_or((parents[0].0, 0.0)))
}
