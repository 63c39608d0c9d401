//! From the pointer's path to a blade's: right through the scene, or at a depth under the skin.

use eframe::egui::Pos2;
use glam::DVec3;

use super::{Lens, Session};
use crate::{Blade, CutMode, Ray, World};

/// In points. Shorter moves are mostly the jitter of whole pixels, and would roughen the cut.
const LEAST_MOVE: f32 = 6.0;
/// A scalpel feels for the skin at least this often.
const SCALPEL_STRIDE: f32 = 14.0;
/// How far the scalpel turns toward the skin's normal at each stride.
const SCALPEL_TURN: f64 = 0.35;

pub(super) struct Knife {
    mode: CutMode,
    /// A scalpel's depth. A knife has none.
    depth: Option<f64>,
    pointer: Pos2,
    /// Where the edge is, unless it is a scalpel's and off the body.
    edge: Option<[DVec3; 2]>,
    /// The last sweep is held back, since only the one that turns out to be last is finished.
    pending: Option<Blade>,
    /// For undo, until the first change.
    before: Option<World>,
}

impl Knife {
    pub fn new(at: Pos2, lens: Lens, depth: Option<f64>, mode: CutMode, session: &Session) -> Self {
        let mut knife = Self {
            mode,
            depth,
            pointer: at,
            edge: None,
            pending: None,
            before: Some(session.scene.world.clone()),
        };
        knife.edge = knife.edge_under(lens.ray(at), session);
        knife
    }

    pub fn pointer(&self) -> Pos2 {
        self.pointer
    }

    pub fn draw_to(&mut self, to: Pos2, lens: Lens, session: &mut Session) {
        let (from, distance) = (self.pointer, self.pointer.distance(to));
        if distance < LEAST_MOVE {
            return;
        }
        let strides = if self.depth.is_some() {
            (distance / SCALPEL_STRIDE).ceil()
        } else {
            1.0
        };
        for stride in 1..=strides as u32 {
            let edge = self.edge_under(lens.ray(from.lerp(to, stride as f32 / strides)), session);
            let next = self
                .edge
                .zip(edge)
                .map(|(before, after)| Blade::sweep(before, after));
            if let Some(blade) = std::mem::replace(&mut self.pending, next) {
                self.cut(
                    if next.is_some() {
                        blade.unfinished()
                    } else {
                        blade
                    },
                    session,
                );
            }
            self.edge = edge;
        }
        self.pointer = to;
    }

    pub fn finish(mut self, session: &mut Session) {
        self.pending
            .into_iter()
            .for_each(|blade| self.cut(blade, session));
    }

    fn cut(&mut self, blade: Blade, session: &mut Session) {
        if !session.scene.world.cut(&blade, self.mode).is_empty() {
            self.before
                .take()
                .into_iter()
                .for_each(|before| session.record(before));
        }
    }

    fn edge_under(&self, ray: Ray, session: &Session) -> Option<[DVec3; 2]> {
        let Some(depth) = self.depth else {
            let bounds = session.scene.bounds();
            let far = ray.origin.distance(bounds.center()) + bounds.size().length();
            return Some([
                ray.origin + ray.direction * far * 1e-3,
                ray.origin + ray.direction * far,
            ]);
        };
        let (id, hit) = session.scene.world.raycast(ray)?;
        let (mut point, mut normal) = (hit.point, hit.normal);
        if let Some([top, tip]) = self.edge {
            let (skin, up) = (top.midpoint(tip), (top - tip).normalize());
            normal = up.lerp(normal, SCALPEL_TURN).normalize_or(up);
            // Looking into the slit, keep to the level of its lips instead of digging ever deeper.
            let exposed = session.scene.world.body(id).mesh().is_exposed(hit.face);
            if exposed && hit.normal.dot(up) < 0.5 && ray.direction.dot(up) < -0.1 {
                (point, normal) = (
                    ray.origin
                        + ray.direction * (skin - ray.origin).dot(up) / ray.direction.dot(up),
                    up,
                );
            }
        }
        Some([point + normal * depth, point - normal * depth])
    }
}
