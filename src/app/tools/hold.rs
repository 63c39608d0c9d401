//! The tools that follow the pointer while the button is held: the grab, the forceps and the probe.

use glam::DVec3;

use super::kinds::{Settings, Tool};
use super::steering::head_for;
use super::touch::Touch;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::scene::Item;
use crate::scene::setup::{self, Channel, EntryId, Keys, Kind, number, point, rounded};
use crate::sim::Ray;

/// In sizes of the body a second. A pin gives way to nothing, so a jump of the pointer would tear the flesh.
const GRASP_SPEED: f64 = 1.5;
/// In radii a second. Much faster, and the force would be mostly the flesh's inertia.
const PROBE_SPEED: f64 = 5.0;
/// How far from the skin the probe starts, in radii, so that it does not touch yet.
const PROBE_CLEARANCE: f64 = 0.1;

pub(super) struct Hold {
    pub entry: EntryId,
    /// The name of its step of undo.
    name: String,
    /// The point of the skin that it started at, and where that is being taken.
    start: DVec3,
    pub target: DVec3,
    /// In metres a second.
    speed: f64,
    /// A probe slides over the skin's tangent plane, and is pressed in by this.
    press: Option<DVec3>,
    /// Whether it goes on holding once the button is let go.
    stays: bool,
}

impl Hold {
    pub fn begin(tool: Tool, ray: Ray, settings: &Settings, session: &mut Session) -> Option<Self> {
        let Touch { body, hit, rest } = Touch::under(ray, session)?;
        let flesh = session.scene().world.body(body);
        let size = flesh.rest_metrics().size;
        let stays = tool == Tool::Grasp && settings.keeps_hold;
        let word = if stays {
            "retractor".to_owned()
        } else {
            format!("{tool:?}").to_lowercase()
        };
        let name = session.setup().fresh_name(&word);
        let mut keys = Keys::default().with("name", &*name);
        let mut speed = f64::INFINITY;
        let mut press = None;
        let mut parent = None;
        let kind = match tool {
            Tool::Probe => {
                let radius = settings.probe_radius_mm / 1e3;
                let center = hit.point + hit.normal * (1.0 + PROBE_CLEARANCE) * radius;
                keys.set("shape", "sphere");
                keys.set("radius", number(radius));
                keys.set("position", point(rounded(center, size)));
                speed = PROBE_SPEED * radius;
                press =
                    Some(-hit.normal * (settings.probe_depth_mm / 1e3 + PROBE_CLEARANCE * radius));
                Kind::Collider
            }
            Tool::Grasp => {
                keys.set("rest", point(rest));
                keys.set("radius", number(settings.jaw_radius_mm / 1e3));
                speed = GRASP_SPEED * size;
                parent = Some(session.stage.entry_of(Item::Body(body))?);
                Kind::Pin
            }
            _ => {
                let reach =
                    settings.reach_percent / 100.0 * flesh.mesh().bounds().size().max_element();
                keys.set("body", session.number_of(body));
                keys.set("rest", point(rest));
                keys.set("radius", setup::length(reach, size));
                Kind::Grab
            }
        };
        keys.set_whole("frame", session.playhead());
        let name = format!("Record {name}");
        Some(Self {
            entry: session.edit(&name, |setup| setup.add(kind, parent, keys)),
            name,
            start: hit.point,
            target: hit.point,
            speed,
            press,
            stays,
        })
    }

    pub fn is_probe(&self) -> bool {
        self.press.is_some()
    }

    /// A hand stays as far from the camera as it was.
    pub fn follow(&mut self, ray: Ray, projection: Projection) {
        let Some(normal) = self.press else {
            self.target = projection.as_far_as(self.target, ray);
            return;
        };
        let distance = (self.start - ray.origin).dot(normal) / ray.direction.dot(normal);
        if distance > 0.0 && distance.is_finite() {
            self.target = ray.origin + ray.direction * distance;
        }
    }

    /// It keeps above the floor.
    pub fn drive(&self, session: &mut Session) {
        let floor = session.scene().world.settings().ground.unwrap_or(f64::MIN);
        let target = self
            .target
            .with_y(self.target.y.max(floor.min(self.start.y)));
        let goal = target - self.start + self.press.unwrap_or_default();
        head_for(
            session,
            &self.name,
            self.entry,
            Channel::Moving,
            goal,
            self.speed,
        );
    }

    pub fn end(self, session: &mut Session) {
        let now = session.playhead();
        let first_frame = session
            .keys(self.entry)
            .and_then(|keys| keys.whole("frame"));
        let has_never_held = first_frame.is_some_and(|frame| frame >= now);
        if has_never_held && !self.stays {
            session.cancel_step();
            return;
        }
        if !self.stays {
            session.edit_keys(&self.name, self.entry, |keys| keys.set_whole("until", now));
        }
        session.seek(now + 1);
        session.extend_range(&self.name);
    }
}
