//! Following an edit of a setup without building its scene again, so that the frames before its first effect stay.

use std::collections::BTreeSet;

use toml::Value;

use super::document::Setup;
use super::entry::{Entry, EntryId, Kind};
use super::stage::Stage;
use crate::scene::contents::Scene;
use crate::scene::event::Event;
use crate::scene::items::Item;
use crate::scene::tables::editing;
use crate::skin::Look;
use crate::world::BodyId;

/// A body's keys that change only its [`Look`], and name no file.
const LOOK_KEYS: [&str; 15] = [
    "look",
    "color",
    "show_model",
    "filter",
    "tangents",
    "uv_storage",
    "smooth",
    "crease_angle",
    "roughness",
    "show_rings",
    "overlay",
    "interior",
    "wetness",
    "seeds",
    "scatter",
];
/// The keys of a pin, a collider or a grab that are only its script.
const MOTION_KEYS: [&str; 5] = ["path", "turns", "velocity", "spin", "until"];

/// One table, before and after.
#[derive(Clone, Copy)]
struct Difference<'a> {
    id: EntryId,
    kind: Kind,
    old: Option<&'a Entry>,
    new: Option<&'a Entry>,
}

/// What is to be done to the scene. All of it is worked out first, so that a refusal changes nothing.
enum Change {
    Nothing,
    /// An empty scene, with the lighting, the range and the props.
    Scenery(Box<Scene>),
    Look(BodyId, Box<Look>),
    RegionColor([f32; 3]),
    /// With no event, the table has been removed.
    Event {
        event: Option<Box<Event>>,
        first_effect: u64,
    },
}

impl Difference<'_> {
    /// Whether the table was there and still is, with no other change than to these keys and its labels.
    fn is_only_of(&self, names: &[&str]) -> bool {
        // A ring's `visible` is a setting of the ring itself.
        let is_label =
            |name: &str| name == "name" || (name == "visible" && self.kind != Kind::Ring);
        self.old.zip(self.new).is_some_and(|(old, new)| {
            let differing = old.keys.differing(&new.keys);
            differing
                .iter()
                .all(|name| is_label(name) || names.contains(name))
        })
    }
}

impl Stage {
    /// Makes it the stage of another setup, and gives the last frame whose state still holds. The scene is not past
    /// that frame afterwards. `None` if the setup must be built, which is also what tells of any error in it.
    pub fn revise(&mut self, setup: &Setup) -> Option<u64> {
        let has_state = setup.entries().any(|(_, entry)| entry.keys.is_saved_body());
        let has_other_text = setup.verbatim.is_some() != self.setup.verbatim.is_some();
        if !setup.has_base_of(&self.setup) || (has_state && has_other_text) {
            return None;
        }
        let old = self.setup.clone();
        let ids: BTreeSet<_> = old.entries.keys().chain(setup.entries.keys()).collect();
        let mut changes = Vec::new();
        for &id in ids {
            let [before, after] = [&old, setup].map(|setup| setup.get(id));
            if before.map(std::ptr::from_ref) != after.map(std::ptr::from_ref) {
                let difference = Difference {
                    id,
                    kind: before.or(after)?.kind,
                    old: before,
                    new: after,
                };
                changes.push((difference, self.change_for(difference, setup)?));
            }
        }

        let mut last_valid_frame = u64::MAX;
        for (difference, change) in changes {
            if let Change::Event { first_effect, .. } = change {
                last_valid_frame = last_valid_frame.min(first_effect);
            }
            self.make(change, difference);
        }
        self.setup = setup.clone();
        self.playback
            .forget_after(&mut self.scene, last_valid_frame);
        Some(last_valid_frame)
    }

    /// `None` if this difference needs a build.
    fn change_for(&mut self, difference: Difference, setup: &Setup) -> Option<Change> {
        let entry = difference.new.or(difference.old)?;
        match difference.kind {
            Kind::Camera => Some(Change::Nothing),
            Kind::Timeline | Kind::Lighting | Kind::Prop => self.scenery_of(setup),
            _ if difference.is_only_of(&[]) => Some(Change::Nothing),
            Kind::Layer => self.look_of(entry.parent?, setup),
            Kind::Body if difference.is_only_of(&LOOK_KEYS) => self.look_of(difference.id, setup),
            Kind::Region
                if difference.is_only_of(&["color"]) && entry.keys.text("tag").is_none() =>
            {
                editing::linear_color(entry.keys.get("color")?).map(Change::RegionColor)
            }
            Kind::Cut | Kind::Tie | Kind::Grab | Kind::Pin | Kind::Collider => {
                self.event_change(difference, setup)
            }
            _ => None,
        }
    }

    fn scenery_of(&self, setup: &Setup) -> Option<Change> {
        let mut scenery = setup.clone();
        let is_scenery = |kind| matches!(kind, Kind::Timeline | Kind::Lighting | Kind::Prop);
        scenery.entries.retain(|_, entry| is_scenery(entry.kind));
        let text = scenery.to_toml();
        let scene = editing::scene(&setup.source(&text, &self.loaded)).ok()?;
        (setup.base.is_none() && scene.warnings.is_empty())
            .then(|| Change::Scenery(Box::new(scene)))
    }

    fn look_of(&self, body: EntryId, setup: &Setup) -> Option<Change> {
        let Item::Body(id) = self.item(body)? else {
            return None;
        };
        let layers = setup
            .children(body)
            .filter(|(_, child)| child.kind == Kind::Layer);
        let layers: Vec<_> = layers
            .map(|(_, layer)| Value::from(layer.keys.0.clone()))
            .collect();
        let keys = setup.get(body)?.keys.clone().with("layer", layers);
        let text = keys.0.to_string();
        let look = editing::look(&setup.source(&text, &self.loaded)).ok()?;
        Some(Change::Look(id, Box::new(look)))
    }

    fn event_change(&mut self, difference: Difference, setup: &Setup) -> Option<Change> {
        let start = self.start().frame();
        let old = match difference.old {
            Some(entry) => Some(self.event_of(entry, setup)?),
            None => None,
        };
        let new = match difference.new {
            Some(entry) => Some(self.event_of(entry, setup)?),
            None => None,
        };
        let first_effect = match (&old, &new) {
            (None, None) => return None,
            (Some(old), Some(new)) if difference.is_only_of(&MOTION_KEYS) => {
                old.first_motion_unlike(new, start)?
            }
            (Some(old), Some(new)) => old.first_frame_unlike(new, start)?,
            (Some(old), None) => old.beginning(start)?,
            (None, Some(new)) => {
                // Events of one kind act in the order of their ids, and a new one gets the greatest.
                let mut peers = self.setup.of_kind(difference.kind);
                if peers.any(|(id, _)| id >= difference.id) {
                    return None;
                }
                new.beginning(start)?
            }
        };
        Some(Change::Event {
            event: new.map(Box::new),
            first_effect,
        })
    }

    fn event_of(&mut self, entry: &Entry, setup: &Setup) -> Option<Event> {
        let owner = match entry.parent.and_then(|body| self.item(body)) {
            Some(Item::Body(id)) => Some(id),
            _ => None,
        };
        let source = setup.source("", &self.loaded);
        let read =
            |scene: &mut Scene| editing::event(entry.kind, &entry.keys.0, owner, scene, &source);
        self.playback.at_start(&mut self.scene, read)
    }

    fn make(&mut self, change: Change, difference: Difference) {
        let scene = &mut self.scene;
        let item = self.items.get(&difference.id).copied();
        match change {
            Change::Scenery(scenery) => {
                scene.lighting = scenery.lighting;
                scene.range = scenery.range;
                scene.props = scenery.props;
                scene.inputs.extend(scenery.inputs);
                scene.inputs.sort();
                scene.inputs.dedup();
            }
            Change::Look(id, mut look) => {
                let old = scene.look_mut(id);
                look.interior.region_colors = std::mem::take(&mut old.interior.region_colors);
                *old = *look;
            }
            Change::RegionColor(color) => {
                if let Some(Item::Region(id, tag)) = item {
                    scene.look_mut(id).interior.region_colors.insert(tag, color);
                }
            }
            Change::Event { event, .. } => {
                if let Some(event) = event {
                    self.items.insert(difference.id, event.put_on(scene, item));
                } else if let Some(item) = item {
                    Event::take_off(scene, item);
                    self.items.remove(&difference.id);
                }
            }
            Change::Nothing => {}
        }
        if let Some((&item, entry)) = self.items.get(&difference.id).zip(difference.new) {
            scene.rename(item, entry.keys.text("name"));
            scene.set_visible(item, entry.keys.is_visible());
        }
    }
}
