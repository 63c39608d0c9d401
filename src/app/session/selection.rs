//! What is selected, what it is called, and picking it in the picture.

use std::path::Path;

use super::adding::put_beside;
use super::state::Session;
use crate::mesh::Bounds;
use crate::scene::setup::{Entry, EntryId, Kind};
use crate::scene::{Camera, Item, Origin};
use crate::sim::{Body, Hit, PinId, Ray};
use crate::skin::Skin;
use crate::world::BodyId;

/// A selection is framed as if it were at least this share of the scene's size, since it may be a point.
const MIN_FRAMED_SHARE: f64 = 0.1;

impl Session {
    /// The table of the body that is selected, or that the selection is on, or else the first.
    pub fn body_entry(&self) -> Option<EntryId> {
        let setup = self.setup();
        let first = setup.of_kind(Kind::Body).next().map(|(id, _)| id);
        self.selection
            .and_then(|entry| setup.body_of(entry))
            .or(first)
    }

    /// That body in the scene. A preview has bodies, but no tables for them.
    pub fn body_id(&self) -> Option<BodyId> {
        match self.body_entry().and_then(|entry| self.stage.item(entry)) {
            Some(Item::Body(id)) => Some(id),
            _ => self.scene().world.bodies().next().map(|(id, _)| id),
        }
    }

    /// Where that body was loaded from.
    pub fn origin(&self) -> Option<&Origin> {
        self.scene().origins.get(&self.body_id()?)
    }

    pub fn skin(&self) -> Option<&Skin> {
        self.skin_of(self.body_id()?)
    }

    pub fn skin_of(&self, body: BodyId) -> Option<&Skin> {
        let (_, skin) = self.scene().skins().find(|&(id, _)| id == body)?;
        Some(skin)
    }

    /// The number by which tables name a body.
    pub fn number_of(&self, body: BodyId) -> i64 {
        let mut bodies = self.scene().world.bodies();
        bodies.position(|(id, _)| id == body).unwrap_or_default() as i64
    }

    pub fn selected_item(&self) -> Option<Item> {
        self.stage.item(self.selection?)
    }

    /// A table's name, or else its kind with its number among those of that kind.
    pub fn label(&self, id: EntryId) -> String {
        self.setup().get(id).map_or(String::new(), |entry| {
            let peers = self
                .setup()
                .of_kind(entry.kind)
                .filter(|(_, peer)| peer.parent == entry.parent);
            let earlier = peers.take_while(|&(other, _)| other != id).count();
            label_of(entry, earlier + 1)
        })
    }

    pub fn delete_selection(&mut self) {
        if let Some(entry) = self.selection {
            self.command(&format!("Delete {}", self.label(entry)), |setup| {
                setup.remove(entry);
            });
        }
    }

    pub fn duplicate_selection(&mut self) {
        let Some(entry) = self.selection else {
            return;
        };
        if !self.has_object_selected() {
            return;
        }
        let width = self
            .bounds_of_selection()
            .map_or(0.0, |bounds| bounds.size().x);
        let name = format!("Duplicate {}", self.label(entry));
        self.selection = self.command(&name, |setup| {
            let copy = setup.duplicate(entry)?;
            put_beside(setup, copy, width);
            Some(copy)
        });
    }

    /// Whether the selection is something other than settings.
    pub fn has_object_selected(&self) -> bool {
        let entry = self.selection.and_then(|entry| self.setup().get(entry));
        entry.is_some_and(|entry| !Kind::SETTINGS.contains(&entry.kind))
    }

    /// Selects the nearest thing that a ray meets.
    pub fn select_under(&mut self, ray: Ray) {
        let flesh = self.stage.scene.raycast(ray).map(|(id, hit)| {
            let pin = pin_at(self.scene().world.body(id), &hit);
            let item = pin.map_or(Item::Body(id), |pin| Item::Pin(id, pin));
            (self.stage.entry_of(item), hit.distance)
        });
        let mut hits = Vec::from_iter(flesh);
        for (item, prop) in self.scene().visible_props() {
            let entry = item.and_then(|item| self.stage.entry_of(item));
            if entry.is_some()
                && let Some(distance) = prop.raycast(ray)
            {
                hits.push((entry, distance));
            }
        }
        for ((entry, _), prop) in self.setup().of_kind(Kind::Prop).zip(&self.scene().props) {
            if prop.is_visible
                && let Some(distance) = prop.raycast(ray)
            {
                hits.push((Some(entry), distance));
            }
        }
        let nearest = hits.into_iter().min_by(|(_, a), (_, b)| a.total_cmp(b));
        self.selection = nearest.and_then(|(entry, _)| entry);
    }

    fn bounds_of_selection(&self) -> Option<Bounds> {
        let world = &self.scene().world;
        let bounds = match self.selected_item()? {
            Item::Pin(id, pin) => {
                let body = world.get(id)?;
                Bounds::around(
                    body.pinned_particles(pin)
                        .iter()
                        .map(|&p| body.positions()[p]),
                )
            }
            Item::Region(id, tag) => {
                let body = world.get(id)?;
                let tets = body
                    .mesh()
                    .tets()
                    .filter(|&tet| body.mesh().tet_tag(tet) == tag);
                Bounds::around(tets.flat_map(|tet| body.tet_points(tet)))
            }
            Item::Body(id) | Item::Grab(id, _) | Item::Force(id, _) => world.get(id)?.bounds(),
            item => {
                let mut props = self.scene().visible_props();
                let (_, prop) = props.find(|&(own, _)| own == Some(item))?;
                prop.bounds()
            }
        };
        bounds.min.is_finite().then_some(bounds)
    }

    /// Moves the camera to take in the selection, or else all, without turning it.
    pub fn frame_selection(&mut self) {
        let all = self.scene().bounds();
        let bounds = self.bounds_of_selection().map_or(all, |bounds| {
            let lack = MIN_FRAMED_SHARE * all.size().length() - bounds.size().length();
            bounds.grown(lack.max(0.0) / 2.0)
        });
        self.frame(bounds);
    }

    pub fn frame_all(&mut self) {
        self.frame(self.scene().bounds());
    }

    pub fn frame(&mut self, bounds: Bounds) {
        let framing = Camera::framing(bounds, 1.0);
        let distance = framing.eye.distance(framing.target) * framing.slope() / self.camera.slope();
        self.camera.eye = framing.target + self.camera.axes().z_axis * distance;
        self.camera.target = framing.target;
    }

    /// A pin's table, if one holds the face that was hit.
    pub fn pin_under(&self, body: BodyId, hit: &Hit) -> Option<EntryId> {
        let pin = pin_at(self.scene().world.body(body), hit)?;
        self.stage.entry_of(Item::Pin(body, pin))
    }
}

/// `number` counts from 1.
fn label_of(entry: &Entry, number: usize) -> String {
    if let Some(name) = entry.keys.text("name") {
        return name.to_owned();
    }
    let mesh = entry
        .keys
        .text("mesh")
        .map(|mesh| mesh.trim_start_matches("builtin:"));
    match mesh.and_then(|mesh| Path::new(mesh).file_stem()) {
        Some(stem) if entry.kind == Kind::Body && !entry.keys.is_saved_body() => {
            stem.display().to_string()
        }
        _ if Kind::SETTINGS.contains(&entry.kind) => format!("{:?}", entry.kind),
        _ => format!("{} {number}", entry.kind.name()),
    }
}

/// A pin that holds a corner of the face that was hit.
fn pin_at(body: &Body, hit: &Hit) -> Option<PinId> {
    let corners = body.mesh().face_corners(hit.face);
    let holds = |&pin: &PinId| {
        corners
            .iter()
            .any(|p| body.pinned_particles(pin).contains(p))
    };
    body.pins().find(holds)
}
