//! The handles of the selection as it is at the start: they edit its position, its rotation and its size.

use eframe::egui::{Stroke, Ui};
use glam::{DAffine3, DQuat, DVec3};

use super::boxes::Cuboid;
use crate::app::handles::{self, Alignment};
use crate::app::inspector;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::app::widgets::SELECTED;
use crate::scene::setup::{self, EntryId, Keys, Kind, point, rounded};
use crate::scene::{Item, degrees_of, turn};

/// The keys that the middle handle scales, of each kind that has any.
fn size_keys(kind: Kind, keys: &Keys) -> Vec<&'static str> {
    let names: &[_] = match (kind, keys.text("shape")) {
        (Kind::Body, _) if keys.is_saved_body() => &[],
        (Kind::Body, _) if keys.has("size") => &["size"],
        (Kind::Body, _) if keys.has("sides") => &["sides"],
        (Kind::Ring, _) => &["radius"],
        (Kind::Body | Kind::Prop, _) | (_, Some("mesh")) => &["scale"],
        (Kind::Noise, _) => &["size", "threshold"],
        (_, Some("sphere")) => &["radius"],
        (_, Some("capsule")) => &["radius", "height"],
        (_, Some("box")) => &["size"],
        _ => &[],
    };
    names.to_vec()
}

/// A table's pose. Its scale is in proportion to its size.
fn pose_of(kind: Kind, keys: &Keys, values: &Keys) -> Alignment {
    let axis = values.vector("axis").and_then(DVec3::try_normalize);
    let size = size_keys(kind, keys).first().and_then(|name| {
        values
            .number(name)
            .or(values.vector(name).map(DVec3::length))
    });
    Alignment {
        position: values.vector(keys.position_key()).unwrap_or_default(),
        rotation: match axis {
            Some(axis) => degrees_of(DQuat::from_rotation_arc(DVec3::Y, axis)),
            None => values.vector("rotation").unwrap_or_default(),
        },
        scale: size.unwrap_or(1.0),
    }
}

/// Where the handles sit.
#[derive(Default)]
struct Seat {
    /// From the coordinates that the table's pose is in to the world's.
    to_world: DAffine3,
    /// In the thing's own coordinates.
    pivot: DVec3,
}

/// A ring's keys are in its body's rest shape, and a mesh's own origin may be far from it.
fn seat_of(session: &Session, id: EntryId) -> Option<Seat> {
    let built = &session.stage.setup.get(id)?.keys;
    let mut seat = Seat::default();
    match session.stage.item(id)? {
        Item::Ring(body, ring) => {
            seat.to_world = session.scene().world.get(body)?.ring_carrier(ring);
        }
        Item::Body(body) => {
            let body = session.stage.start().get(body)?;
            let pose = pose_of(Kind::Body, built, built);
            let margin = body.rest_metrics().edge;
            if built.is_saved_body() {
                seat.to_world = DAffine3::from_translation(body.center_of_mass() - pose.position);
            } else if !body.bounds().grown(margin).contains(pose.position) {
                seat.pivot = pose
                    .transform()
                    .inverse()
                    .transform_point3(body.bounds().center());
            }
        }
        _ => {}
    }
    Some(seat)
}

pub(super) fn show(
    ui: &Ui,
    projection: Projection,
    session: &mut Session,
    id: EntryId,
) -> Option<()> {
    let entry = session.setup().get(id)?;
    let kind = entry.kind;
    let values = inspector::values_of(session, id);
    let is_placed = matches!(
        kind,
        Kind::Body | Kind::Collider | Kind::Noise | Kind::Ring | Kind::Prop
    ) || entry.keys.has("shape");
    if !is_placed {
        return None;
    }
    let sizes = size_keys(kind, &entry.keys);
    let position_key = entry.keys.position_key();
    let before = pose_of(kind, &entry.keys, &values);
    let seat = seat_of(session, id).unwrap_or_default();
    let mut after = before;
    handles::show(
        ui,
        projection,
        seat.to_world,
        seat.pivot,
        &mut after,
        !sizes.is_empty(),
    )?;
    if after == before {
        return None;
    }

    let view = projection.camera.eye.distance(projection.camera.target);
    let factor = after.scale / before.scale;
    let mut changes = Keys::default().with(position_key, point(rounded(after.position, view)));
    if after.rotation != before.rotation && kind == Kind::Ring {
        changes.set("axis", point(rounded(turn(after.rotation) * DVec3::Y, 1.0)));
    } else if after.rotation != before.rotation {
        changes.set("rotation", point(rounded(after.rotation, 360.0)));
    }
    if factor != 1.0 {
        for name in sizes {
            if let Some(size) = values.vector(name) {
                changes.set(name, point(rounded(size * factor, size.length())));
            } else {
                let size = values.number(name).unwrap_or(1.0);
                changes.set(name, setup::length(size * factor, size));
            }
        }
    }
    if let Some(pivot) = session.keys(id)?.vector("pivot") {
        changes.set("pivot", point(pivot + after.position - before.position));
    }
    apply(session, id, kind, changes);
    Some(())
}

/// The knobs on the sides of a pin's box, or of a field's.
pub(super) fn show_box(
    ui: &Ui,
    projection: Projection,
    session: &mut Session,
    id: EntryId,
) -> Option<()> {
    let kind = session.setup().get(id)?.kind;
    let values = inspector::values_of(session, id);
    let before = match kind {
        Kind::Noise => Cuboid {
            center: values.vector("position")?,
            rotation: turn(values.vector("rotation")?),
            size: values.vector("size")?,
        },
        _ => {
            let keys = session.keys(id)?;
            let min = keys.vector("min")?;
            let max = keys.vector("max")?;
            Cuboid {
                center: min.midpoint(max),
                rotation: DQuat::IDENTITY,
                size: max - min,
            }
        }
    };
    for ends in before.edges(projection) {
        ui.painter_at(projection.rect)
            .line_segment(ends, Stroke::new(1.5, SELECTED));
    }
    let after = before.resize(ui, projection)?;
    let tidy = |at| point(rounded(at, before.size.length()));
    let changes = match kind {
        Kind::Noise => Keys::default()
            .with("position", tidy(after.center))
            .with("size", tidy(after.size))
            .with(
                "threshold",
                tidy(values.vector("threshold")? * after.size / before.size),
            ),
        _ => Keys::default()
            .with("min", tidy(after.center - after.size / 2.0))
            .with("max", tidy(after.center + after.size / 2.0)),
    };
    apply(session, id, kind, changes);
    Some(())
}

fn apply(session: &mut Session, id: EntryId, kind: Kind, changes: Keys) {
    // What a body's handles do is seen only where it starts.
    if matches!(kind, Kind::Body | Kind::Region) {
        session.pause_at(0);
    }
    inspector::set_keys(session, &format!("Move {}", session.label(id)), id, changes);
}
