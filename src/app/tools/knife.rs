//! From the pointer's path to a blade's: right through the scene, or at a depth under the skin.

use eframe::egui::Pos2;
use glam::DVec3;

use super::kinds::{Settings, Tool};
use super::stroke::{Manner, Stroke};
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::mesh::Revision;
use crate::scene::Scene;
use crate::scene::setup::EntryId;
use crate::sim::Ray;

/// In points. Shorter moves are mostly the jitter of whole pixels, and would roughen the cut.
const LEAST_MOVE: f32 = 6.0;
/// In points. A scalpel casts a ray at the skin at least this often along its path.
const SCALPEL_STRIDE: f32 = 14.0;
/// How far the scalpel turns toward the skin's normal at each stride.
const SCALPEL_TURN: f64 = 0.35;
/// Where a knife's edge starts, as a share of the way from the eye to its far end.
const KNIFE_NEAR: f64 = 1e-3;
/// An exposed face is a wall of the slit if its cosine with the skin's normal is less than this.
const WALL_COSINE: f64 = 0.5;
/// A ray that meets the skin's plane at a sine of less than this would cross it too far away.
const MIN_RAY_SINE: f64 = 0.1;
/// The scalpel starts above a cage by this many times its greatest gap, since it may meet that at a slant.
const CAGE_CLEARANCE: f64 = 2.0;

pub(super) struct Knife {
    manner: Manner,
    /// A scalpel's depth. A knife has none.
    depth: Option<f64>,
    pointer: Pos2,
    /// The two ends of the blade's edge. A scalpel that is off the body has none.
    edge: Option<[DVec3; 2]>,
    /// A scalpel begins another each time that it comes back on to the body.
    stroke: Option<Stroke>,
    before: Wholeness,
}

/// What a stroke changes if it cuts anything.
#[derive(PartialEq)]
struct Wholeness {
    meshes: Vec<Revision>,
    ties: usize,
}

impl Wholeness {
    fn of(scene: &Scene) -> Self {
        Self {
            meshes: scene
                .world
                .bodies()
                .map(|(_, body)| body.mesh().revision())
                .collect(),
            ties: scene.world.ties().count(),
        }
    }
}

impl Knife {
    pub fn new(
        tool: Tool,
        at: Pos2,
        projection: Projection,
        settings: &Settings,
        session: &mut Session,
    ) -> Self {
        let is_scalpel = tool == Tool::Scalpel;
        let mut knife = Self {
            manner: Manner::new(is_scalpel, settings, session),
            depth: is_scalpel.then_some(settings.incision_mm / 1e3),
            pointer: at,
            edge: None,
            stroke: None,
            before: Wholeness::of(session.scene()),
        };
        session.keep_frame();
        knife.edge = knife.edge_under(projection.ray(at), session);
        knife
    }

    pub fn pointer(&self) -> Pos2 {
        self.pointer
    }

    pub fn is_instant(&self) -> bool {
        self.manner.instant.is_some()
    }

    /// Its table, if tough flesh is resisting it.
    pub fn feeling_entry(&self) -> Option<EntryId> {
        self.stroke.as_ref()?.entry.filter(|_| self.manner.is_felt)
    }

    pub fn draw_to(&mut self, to: Pos2, projection: Projection, session: &mut Session) {
        let from = self.pointer;
        let distance = from.distance(to);
        if distance < LEAST_MOVE {
            return;
        }
        let strides = if self.depth.is_some() {
            (distance / SCALPEL_STRIDE).ceil()
        } else {
            1.0
        };
        for stride in 1..=strides as u32 {
            let ray = projection.ray(from.lerp(to, stride as f32 / strides));
            let edge = self.edge_under(ray, session);
            match self.edge.zip(edge) {
                Some((before, after)) => {
                    let stroke = self
                        .stroke
                        .get_or_insert_with(|| Stroke::new(before, &self.manner, session));
                    stroke.extend(after, &self.manner, session);
                }
                None => self.stroke = None,
            }
            self.edge = edge;
        }
        self.pointer = to;
    }

    /// Comes before each step.
    pub fn drive(&mut self, session: &mut Session) {
        if let Some(stroke) = &mut self.stroke {
            stroke.hold_back(&self.manner, session);
        }
    }

    /// A stroke that has cut nothing leaves no event.
    pub fn finish(self, session: &mut Session) {
        if self.manner.instant.is_none() {
            session.seek(session.playhead() + 1);
        }
        session.catch_up();
        let has_missed = session.is_ready() && Wholeness::of(session.scene()) == self.before;
        if has_missed && !self.manner.is_felt {
            session.cancel_step();
            session.seek(self.manner.instant.unwrap_or(session.playhead()));
        } else {
            session.extend_range(&self.manner.step_name);
        }
    }

    fn edge_under(&self, ray: Ray, session: &mut Session) -> Option<[DVec3; 2]> {
        match self.depth {
            Some(depth) => self.scalpel_edge(ray, depth, &mut session.stage.scene),
            None => Some(knife_edge(ray, session)),
        }
    }

    /// An edge across the skin where the ray meets it, from clear of the tets to `depth` below.
    fn scalpel_edge(&self, ray: Ray, depth: f64, scene: &mut Scene) -> Option<[DVec3; 2]> {
        let (id, hit) = scene.raycast(ray)?;
        let body = scene.world.body(id);
        let mut point = hit.point;
        let mut normal = hit.normal;
        if let Some([top, tip]) = self.edge {
            let up = (top - tip).normalize();
            let skin = tip + up * depth;
            normal = up.lerp(normal, SCALPEL_TURN).normalize_or(up);
            // A ray into the open slit hits its wall. The edge keeps to the plane of the skin
            // then, or it would dig ever deeper.
            let hits_wall = body.mesh().is_exposed(hit.face) && hit.normal.dot(up) < WALL_COSINE;
            if hits_wall && ray.direction.dot(up) < -MIN_RAY_SINE {
                point = ray.origin
                    + ray.direction * (skin - ray.origin).dot(up) / ray.direction.dot(up);
                normal = up;
            }
        }
        let height = depth + CAGE_CLEARANCE * body.greatest_inset();
        Some([point + normal * height, point - normal * depth])
    }
}

/// An edge along the ray, from just in front of the eye to beyond the whole scene.
fn knife_edge(ray: Ray, session: &Session) -> [DVec3; 2] {
    let bounds = session.scene().bounds();
    let far = ray.origin.distance(bounds.center()) + bounds.size().length();
    [
        ray.origin + ray.direction * far * KNIFE_NEAR,
        ray.origin + ray.direction * far,
    ]
}
