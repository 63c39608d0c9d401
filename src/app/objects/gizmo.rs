//! The handles of the selection. At the start they place it. Later they give a collider or a pin a keyframe, and
//! while the scene plays they record its path.

use eframe::egui::Ui;
use glam::{DAffine3, DVec3};

use super::placing;
use crate::app::handles::{self, Alignment};
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::app::tools::{head_for, start_keying};
use crate::scene::Item;
use crate::scene::setup::{Channel, EntryId, Kind, Track, rounded};

/// In edges a second. A pin gives way to nothing, so a jump of the pointer would tear the flesh.
const MAX_SPEED: f64 = 30.0;
/// In degrees a second.
const MAX_TURNING: f64 = 360.0;

#[derive(Default)]
pub(in crate::app) struct Gizmo {
    /// Whether a field's handles resize it, rather than move it.
    pub edits_size: bool,
    steering: Option<Steering>,
    /// Where the path of this table starts, as last seen. A pin is not in the world at every frame.
    origin: Option<(EntryId, DVec3)>,
}

/// A drag that is being recorded.
struct Steering {
    entry: EntryId,
    name: String,
    /// Its offsets, for moving and for turning.
    goal: Alignment,
    channel: Channel,
}

impl Steering {
    fn drive(&self, session: &mut Session) {
        let edges = session
            .scene()
            .world
            .bodies()
            .map(|(_, body)| body.rest_metrics().edge);
        let finest = edges.fold(f64::INFINITY, f64::min);
        let (goal, speed) = match self.channel {
            Channel::Moving => (self.goal.position, MAX_SPEED * finest),
            Channel::Turning => (self.goal.rotation, MAX_TURNING),
        };
        head_for(session, &self.name, self.entry, self.channel, goal, speed);
    }
}

impl Gizmo {
    pub fn is_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// Comes before each step.
    pub fn drive(&self, session: &mut Session) {
        if let Some(steering) = &self.steering {
            steering.drive(session);
        }
    }

    /// Follows the release of the pointer's button.
    pub fn let_go(&mut self, session: &mut Session) {
        if let Some(steering) = self.steering.take() {
            session.extend_range(&steering.name);
        }
    }

    /// Where the selection's pivot is with no offset, if it is a collider or a pin.
    pub(super) fn origin_of_path(&mut self, session: &Session) -> Option<DVec3> {
        let id = session.selection?;
        let world = &session.scene().world;
        let pivot = match session.stage.item(id)? {
            Item::Collider(_) => {
                let keys = session.keys(id)?;
                return Some(
                    keys.vector("pivot")
                        .or(keys.vector("position"))
                        .unwrap_or_default(),
                );
            }
            Item::Pin(body, pin) => world.get(body)?.pin_pivot(pin),
            _ => return None,
        };
        if let Some(pivot) = pivot {
            let built = &session.stage.setup.get(id)?.keys;
            let offset = Channel::Moving.offset_at(built, world.frame(), session.time_step());
            self.origin = Some((id, pivot - offset));
        }
        self.origin
            .filter(|&(own, _)| own == id)
            .map(|(_, origin)| origin)
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        projection: Projection,
        session: &mut Session,
    ) -> Option<()> {
        let id = session.selection?;
        let entry = session.setup().get(id)?;
        let first_frame = entry
            .keys
            .whole("frame")
            .unwrap_or(0)
            .max(session.first_frame());
        let has_begun = session.playing || session.playhead() > first_frame;
        match entry.kind {
            Kind::Collider | Kind::Pin if has_begun => {
                self.show_keying(ui, projection, session, id)
            }
            Kind::Pin => placing::show_box(ui, projection, session, id),
            Kind::Noise if self.edits_size => placing::show_box(ui, projection, session, id),
            _ => placing::show(ui, projection, session, id),
        }
    }

    fn show_keying(
        &mut self,
        ui: &Ui,
        projection: Projection,
        session: &mut Session,
        id: EntryId,
    ) -> Option<()> {
        let to_world = DAffine3::from_translation(self.origin_of_path(session)?);
        let keys = session.keys(id)?;
        let now = session.playhead();
        let [position, rotation] =
            Channel::BOTH.map(|channel| channel.offset_at(keys, now, session.time_step()));
        let scripted = Alignment {
            position,
            rotation,
            scale: 1.0,
        };
        let before = self
            .steering
            .as_ref()
            .map_or(scripted, |steering| steering.goal);
        let mut after = before;
        handles::show(ui, projection, to_world, DVec3::ZERO, &mut after, false)?;
        if after == before {
            return None;
        }
        // Angles come back between -180 and 180, which would send it the long way round.
        after.rotation += ((before.rotation - after.rotation) / 360.0).round() * 360.0;
        let channel = if after.rotation == before.rotation {
            Channel::Moving
        } else {
            Channel::Turning
        };
        let name = format!("Move {}", session.label(id));
        if session.playing {
            if self.steering.is_none() {
                start_keying(session, &name, id, channel);
            }
            self.steering = Some(Steering {
                entry: id,
                name,
                goal: after,
                channel,
            });
            return Some(());
        }
        let offset = match channel {
            Channel::Moving => rounded(
                after.position,
                projection.camera.eye.distance(projection.camera.target),
            ),
            Channel::Turning => rounded(after.rotation, 360.0),
        };
        session.edit_keys(&name, id, |keys| {
            let mut track = Track::of(keys, channel);
            track.set(now as f64, offset);
            track.write(keys, channel);
        });
        Some(())
    }
}
