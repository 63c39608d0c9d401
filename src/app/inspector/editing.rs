//! Setting keys, with what follows from that for the other keys of their table.

use std::path::Path;

use toml::Value;

use super::schema::{self, Key};
use super::values::values_of;
use crate::app::opening::{foot_of, stand_at};
use crate::app::session::Session;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::Camera;
use crate::scene::setup::{EntryId, Keys, Kind};

/// The keys that say which flesh a region is.
const EXTENT_KEYS: [&str; 6] = ["position", "rotation", "radius", "height", "size", "depth"];

/// Sets a key as its control does, or takes it away.
pub(super) fn set_key(session: &mut Session, id: EntryId, key: &Key, value: Option<Value>) {
    let verb = if value.is_some() { "Set" } else { "Reset" };
    let name = match key.name.as_str() {
        "name" => format!("Rename {}", session.label(id)),
        _ => format!(
            "{verb} {} of {}",
            key.label.to_lowercase(),
            session.label(id)
        ),
    };
    change(session, &name, id, &[(key.name.clone(), value)]);
}

pub(in crate::app) fn set_keys(session: &mut Session, name: &str, id: EntryId, keys: Keys) {
    let changes: Vec<_> = keys
        .0
        .into_iter()
        .map(|(key, value)| (key, Some(value)))
        .collect();
    change(session, name, id, &changes);
}

/// Has a key name a file.
pub(in crate::app) fn set_file(
    session: &mut Session,
    id: EntryId,
    key: &str,
    path: &Path,
) -> Result<()> {
    let file = session.setup().name_for(path)?;
    if let Some(entry) = session.setup().get(id)
        && let Some(key) = schema::keys_of(entry.kind).find(|own| own.name == key)
    {
        session.end_step();
        set_key(session, id, key, Some(file.into()));
    }
    Ok(())
}

fn change(
    session: &mut Session,
    name: &str,
    id: EntryId,
    changes: &[(String, Option<Value>)],
) -> Option<()> {
    let entry = session.setup().get(id)?;
    let kind = entry.kind;
    let values = values_of(session, id);
    let before = if kind == Kind::Camera {
        &values
    } else {
        &entry.keys
    };
    let mut keys = before.clone();
    for (name, value) in changes {
        match (schema::keys_of(kind).find(|key| key.name == *name), value) {
            (Some(key), Some(value)) => set(&mut keys, key, value.clone(), &values),
            _ => keys.remove(name),
        }
    }
    follow_conditions(kind, before, &mut keys, &values);
    let differing = before.differing(&keys);
    let takes_preset = |name| differing.contains(name) && keys.has(name);
    let drops_layers = takes_preset("look") || takes_preset("interior");
    // A saved region's tets are split already, so one that is moved must be made anew.
    let is_moved = EXTENT_KEYS.iter().any(|name| differing.contains(name));
    let is_stood_up = differing.contains("up");
    match kind {
        // The camera is the user's point of view, and moving it is no edit.
        Kind::Camera => return set_camera(&mut session.camera, &keys),
        Kind::Region if is_moved => keys.remove("tag"),
        Kind::Body if is_stood_up => _ = keep_foot(session, before, &mut keys),
        _ => {}
    }
    session.edit(name, |setup| {
        setup.change_keys(id, |old| *old = keys);
        if drops_layers {
            setup.remove_children(id, &[Kind::Layer]);
        }
    });
    Some(())
}

fn set(keys: &mut Keys, key: &Key, value: Value, values: &Keys) {
    keys.set(&key.name, value);
    for other in &key.excludes {
        keys.remove(other);
    }
    for other in &key.brings {
        if let Some(value) = values.get(other) {
            keys.set(other, value.clone());
        }
    }
    if key.sets_shape {
        keys.set("shape", "mesh");
    }
}

/// Drops the keys that have ceased to apply. A new shape gets sizes that suit the old one.
fn follow_conditions(kind: Kind, before: &Keys, keys: &mut Keys, values: &Keys) {
    let has_new_shape = before.get("shape") != keys.get("shape") && kind != Kind::Ring;
    if has_new_shape && keys.text("shape") != Some("mesh") {
        keys.remove("mesh");
    }
    for key in schema::keys_of(kind) {
        let is_size = matches!(key.name.as_str(), "radius" | "height" | "size");
        let applied = key.applies(before);
        let applies = key.applies(keys);
        if applied && !applies {
            keys.remove(&key.name);
        } else if !applied
            && applies
            && has_new_shape
            && is_size
            && let Some(value) = values.get(&key.name)
        {
            keys.set(&key.name, value.clone());
        }
    }
}

fn set_camera(camera: &mut Camera, keys: &Keys) -> Option<()> {
    let eye = keys.vector("eye")?;
    let target = keys.vector("target")?;
    if eye == target {
        return None;
    }
    camera.fov = keys.number("fov")?.clamp(Camera::MIN_FOV, Camera::MAX_FOV);
    camera.eye = eye;
    camera.target = target;
    Some(())
}

/// A body that is stood upright keeps its lowest point as high as it was.
fn keep_foot(session: &Session, before: &Keys, keys: &mut Keys) -> Option<()> {
    if keys.has("center") || session.is_building() {
        return None;
    }
    let asset = session
        .setup()
        .asset(before, session.stage.loaded(), Progress::default())
        .ok()?;
    stand_at(foot_of(&asset, before), &asset, keys);
    Some(())
}
