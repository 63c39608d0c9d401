//! What each key of a table comes to, whether it is given or not.

use glam::DVec3;
use serde::Serialize;
use toml::Value;

use super::schema;
use crate::app::session::Session;
use crate::app::widgets::color_value;
use crate::ring::Ring;
use crate::scene::setup::{Entry, EntryId, Keys, Kind, point};
use crate::scene::{DEFAULT_HEIGHT, DEFAULT_RADIUS, Item};
use crate::sim::{Body, Material, Noise};
use crate::skin::Look;
use crate::world::World;

/// A new shape for a collider or a region is about this share of the scene's length.
const NEW_SHAPE_SHARE: f64 = 0.1;
/// In metres. They keep that shape usable in a scene that is empty, or that has flown apart.
const MIN_SCENE_LENGTH: f64 = 1e-3;
const MAX_SCENE_LENGTH: f64 = 1e3;

pub(in crate::app) fn values_of(session: &Session, id: EntryId) -> Keys {
    let mut values = Keys::default();
    let Some(entry) = session.setup().get(id) else {
        return values;
    };
    for key in schema::keys_of(entry.kind) {
        if let Some(default) = &key.default {
            values.set(&key.name, default.clone());
        }
    }
    read_scene(&mut values, session, id, entry);
    // The camera's values are the user's present view, whatever its table says.
    if entry.kind == Kind::Camera {
        return values;
    }
    for key in schema::keys_of(entry.kind) {
        if let Some(own) = entry.keys.get(&key.name) {
            values.set(&key.name, own.clone());
        }
    }
    values
}

fn put(values: &mut Keys, name: &str, value: impl Serialize) {
    if let Ok(value) = Value::try_from(value) {
        values.set(name, value);
    }
}

/// The defaults that depend on a preset, on a mesh or on other keys.
fn read_scene(values: &mut Keys, session: &Session, id: EntryId, entry: &Entry) -> Option<()> {
    let start = session.stage.start();
    let first_frame = entry.keys.whole("frame").unwrap_or(0);
    put(values, "until", session.playhead().max(first_frame + 1));
    match entry.kind {
        Kind::World => read_world(values, start),
        Kind::Camera => *values = session.camera_keys(),
        Kind::Timeline => {
            put(values, "start", session.range().start);
            put(values, "end", session.range().end);
        }
        Kind::Layer => values.set("vein_color", entry.keys.get("color")?.clone()),
        Kind::Cut => put(values, "frames", entry.span()?.count()),
        Kind::Collider | Kind::Region => read_shape(values, session, &entry.keys),
        _ => {}
    }
    let item = session.stage.item(id)?;
    match item {
        Item::Body(body) => {
            read_body(values, start.get(body)?);
            read_look(values, &session.skin_of(body)?.look);
        }
        Item::Region(body, tag) => {
            let flesh = start.get(body)?;
            read_material(values, flesh.regions().get(&tag)?.over(flesh.material()));
            let colors = &session.skin_of(body)?.look.interior.region_colors;
            values.set("color", color_value(*colors.get(&tag)?));
        }
        Item::Pin(body, _) | Item::Grab(body, _) => {
            let bounds = start.get(body)?.bounds();
            let near = entry.keys.vector("rest").or(entry.keys.vector("at"));
            let near = point(near.unwrap_or(bounds.center()));
            put(values, "min", bounds.min);
            put(values, "max", bounds.max);
            values.set("at", near.clone());
            values.set("rest", near);
            if let Item::Pin(_, pin) = item {
                put(values, "frame", session.playhead());
                put(values, "pivot", start.get(body)?.pin_pivot(pin));
            }
        }
        Item::Collider(_) => {
            put(values, "frame", session.playhead());
            put(values, "friction", start.settings().friction);
            put(values, "bounce", start.settings().bounce);
            put(values, "pivot", entry.keys.vector("position"));
        }
        Item::Field(field) => read_noise(values, start.field(field)?.noise()),
        Item::Ring(body, ring) => read_ring(values, start.get(body)?.ring(ring)?),
        _ => {}
    }
    Some(())
}

fn read_world(values: &mut Keys, world: &World) {
    let settings = world.settings();
    put(values, "gravity", settings.gravity);
    values.set(
        "ground",
        settings.ground.map_or(Value::Boolean(false), Value::Float),
    );
    put(values, "friction", settings.friction);
    put(values, "bounce", settings.bounce);
    put(values, "time_step", settings.time_step);
    put(values, "substeps", world.substeps());
    put(values, "sleep", settings.sleep);
    put(values, "clean_up", settings.clean_up);
}

/// The sizes of its own shape are those of a scene file. Those of another are what would suit a change to that.
fn read_shape(values: &mut Keys, session: &Session, keys: &Keys) {
    let scene_length = session.scene().bounds().size().max_element();
    let of_scene = NEW_SHAPE_SHARE * scene_length.clamp(MIN_SCENE_LENGTH, MAX_SCENE_LENGTH);
    let of_box = keys.vector("size").map(|size| size.min_element() / 2.0);
    let radius = match keys.text("shape") {
        Some("sphere" | "capsule") => keys.number("radius").unwrap_or(DEFAULT_RADIUS),
        _ => of_box.unwrap_or(of_scene),
    };
    let is_box = keys.text("shape") == Some("box");
    put(values, "radius", radius);
    put(values, "height", DEFAULT_HEIGHT * radius);
    put(
        values,
        "size",
        DVec3::splat(if is_box { 1.0 } else { 2.0 * radius }),
    );
}

fn read_body(values: &mut Keys, body: &Body) {
    read_material(values, body.material());
    put(values, "center", body.bounds().center());
    put(values, "size", body.bounds().size().max_element());
}

fn read_material(values: &mut Keys, material: Material) {
    for (name, value) in [
        ("young", material.young),
        ("poisson", material.poisson),
        ("density", material.density),
        ("damping", material.damping),
        ("drag", material.drag),
        ("hold", material.hold),
        ("toughness", material.toughness),
        ("relaxation", material.relaxation),
        ("relaxation_time", material.relaxation_time),
        ("pressure", material.pressure),
    ] {
        values.set(name, value);
    }
    put(values, "rigid", material.rigid);
    put(values, "prestretch", material.prestretch);
}

fn read_look(values: &mut Keys, look: &Look) {
    for (name, value) in [
        ("roughness", look.roughness),
        ("crease_angle", look.crease_angle),
        ("wetness", look.interior.wetness),
        ("seeds", look.interior.seeds),
        ("scatter", look.interior.scatter),
    ] {
        // By way of its text, an `f32` of 0.45 does not become 0.44999998807907104.
        put(values, name, value.to_string().parse::<f64>().ok());
    }
    put(values, "show_model", look.model);
    put(values, "smooth", look.smooth);
    put(values, "show_rings", look.rings);
    put(values, "filter", look.filter);
    put(values, "uv_storage", look.uv_storage);
    put(values, "tangents", look.tangents);
}

fn read_noise(values: &mut Keys, noise: Noise) {
    put(values, "position", noise.position);
    put(values, "size", noise.size);
    put(values, "threshold", noise.threshold);
    put(values, "force", noise.force);
    put(values, "step", noise.step);
    put(values, "scale", noise.scale);
    put(values, "frequency", noise.frequency);
    put(values, "image_size", noise.image_size);
}

fn read_ring(values: &mut Keys, ring: &Ring) {
    for (name, value) in [
        ("radius", ring.radius),
        ("height", ring.height),
        ("tightness", ring.tightness),
        ("falloff", ring.falloff),
        ("bulge", ring.bulge),
        ("bulge_width", ring.bulge_width),
        ("detail", ring.detail),
    ] {
        values.set(name, value);
    }
    put(values, "position", ring.position);
    put(values, "axis", ring.axis);
    put(values, "refine", ring.refine);
}
