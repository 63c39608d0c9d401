//! Moving a body's pins, regions, rings, grabs and stitches with it. Their keys are in the world's coordinates.

use glam::{DAffine3, DQuat, DVec3};
use toml::Value;

use super::document::Setup;
use super::entry::{EntryId, Kind};
use super::keys::{Keys, number, point};
use crate::mesh::Bounds;
use crate::scene::builtin::DEFAULT_SIDES;
use crate::scene::placing::{degrees_of, placement, turn};

/// The keys that are lengths of what rides on a body.
const LENGTHS: [&str; 6] = [
    "radius",
    "height",
    "depth",
    "thickness",
    "falloff",
    "bulge_width",
];
/// A turn or a scaling that is less than this is only rounding.
const TOLERANCE: f64 = 1e-9;

impl Setup {
    pub(super) fn carry(&mut self, body: EntryId, before: &Keys, after: &Keys) {
        let Some(motion) = motion_between(before, after) else {
            return;
        };
        let is_on_it = |&(id, _): &(EntryId, _)| id != body && self.body_of(id) == Some(body);
        let riders: Vec<_> = self.entries().filter(is_on_it).map(|(id, _)| id).collect();
        for id in riders {
            self.change(id, |entry| move_keys(&mut entry.keys, entry.kind, motion));
        }
        let number = self.number_of(body);
        for id in self.ids_of(Kind::Tie) {
            self.change_keys(id, |keys| {
                for end in ["from", "to"] {
                    if keys.whole(&format!("{end}.body")) == number {
                        move_points(keys, &format!("{end}.at"), motion);
                        move_points(keys, &format!("{end}.rest"), motion);
                    }
                }
            });
        }
    }
}

/// How a body's rest shape has moved. `None` if it has not, or if its keys alone do not tell.
fn motion_between(before: &Keys, after: &Keys) -> Option<DAffine3> {
    let is_placed_alike = ["center", "size"]
        .iter()
        .all(|key| before.has(key) == after.has(key));
    let is_same_mesh = before.get("mesh") == after.get("mesh") && !after.is_saved_body();
    let [from, to] = [before, after].map(placement_of);
    (is_placed_alike && is_same_mesh && from != to)
        .then(|| to * from.inverse())
        .filter(|motion| motion.is_finite() && motion.matrix3.determinant() > 0.0)
}

/// It is right but for a constant factor and offset, which cancel between two placements of one mesh.
fn placement_of(keys: &Keys) -> DAffine3 {
    let scale = keys.number("scale").or(keys.number("size")).unwrap_or(1.0);
    let position = keys.vector("position").or(keys.vector("center"));
    let rotation = keys.vector("rotation").unwrap_or_default();
    placement(scale, rotation, position.unwrap_or_default())
        * keys.up().to_upright()
        * DAffine3::from_scale(keys.vector("sides").unwrap_or(DEFAULT_SIDES))
}

fn move_keys(keys: &mut Keys, kind: Kind, motion: DAffine3) {
    for name in ["position", "pivot", "at", "rest"] {
        move_points(keys, name, motion);
    }
    if let Some((min, max)) = keys.vector("min").zip(keys.vector("max")) {
        let bounds = Bounds { min, max }.transformed(motion);
        keys.set("min", point(bounds.min));
        keys.set("max", point(bounds.max));
    }
    let (scale, rotation, _) = motion.to_scale_rotation_translation();
    // New sides stretch a body unevenly, which a radius cannot follow.
    let is_even = scale.max_element() - scale.min_element() < TOLERANCE;
    if is_even && (scale.x - 1.0).abs() > TOLERANCE {
        scale_lengths(keys, scale.x);
    }
    if rotation.normalize().abs_diff_eq(DQuat::IDENTITY, TOLERANCE) {
        return;
    }
    if kind == Kind::Ring {
        keys.set(
            "axis",
            point(rotation * keys.vector("axis").unwrap_or(DVec3::Y)),
        );
    } else if keys.has("shape") {
        let own = turn(keys.vector("rotation").unwrap_or_default());
        keys.set("rotation", point(degrees_of(rotation.normalize() * own)));
    }
}

fn scale_lengths(keys: &mut Keys, factor: f64) {
    for name in LENGTHS {
        if let Some(length) = keys.number(name) {
            keys.set(name, number(factor * length));
        }
    }
    if let Some(size) = keys.vector("size") {
        keys.set("size", point(factor * size));
    }
}

/// The key may hold one point, or a list of them.
fn move_points(keys: &mut Keys, name: &str, motion: DAffine3) {
    let moved = |at: DVec3| point(motion.transform_point3(at));
    let list = keys.get(name).cloned().map(Value::try_into::<Vec<DVec3>>);
    if let Some(at) = keys.vector(name) {
        keys.set(name, moved(at));
    } else if let Some(Ok(points)) = list {
        keys.set(name, points.into_iter().map(moved).collect::<Vec<_>>());
    }
}
