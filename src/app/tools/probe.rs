//! A sphere that the mouse presses into the flesh, and the plot of its force.

use std::collections::VecDeque;

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Stroke, pos2, vec2};
use glam::DVec3;

use super::Session;
use crate::app::ACCENT;
use crate::{Collider, ColliderId, FRAME, Ray, Shape};

/// In radii a second. Much faster, and the force would be mostly the flesh's inertia.
const SPEED: f64 = 5.0;
const PLOTTED_FRAMES: usize = 300;

pub(super) struct Probe {
    sphere: ColliderId,
    radius: f64,
    /// The plane that touched the skin where it was first pressed.
    point: DVec3,
    normal: DVec3,
    /// In that plane, under the pointer.
    aim: DVec3,
}

impl Probe {
    pub fn press(ray: Ray, radius: f64, session: &mut Session) -> Option<Self> {
        let (id, hit) = session.scene.world.raycast(ray)?;
        session.selected = Some(id);
        session.expect_tear();
        let sphere = Collider::new(Shape::Sphere(radius))
            .ok()?
            .at(hit.point + hit.normal * 1.1 * radius);
        let sphere = session.scene.world.add_collider(sphere);
        Some(Self {
            sphere,
            radius,
            point: hit.point,
            normal: hit.normal,
            aim: hit.point,
        })
    }

    pub fn follow(&mut self, ray: Ray) {
        let distance = (self.point - ray.origin).dot(self.normal) / ray.direction.dot(self.normal);
        if distance > 0.0 && distance.is_finite() {
            self.aim = ray.origin + ray.direction * distance;
        }
    }

    /// Moves it on toward this depth, and gives the force on it.
    pub fn advance(&self, depth: f64, session: &mut Session) -> Option<f64> {
        let sphere = session.scene.world.collider_mut(self.sphere)?;
        let way = self.aim + self.normal * (self.radius - depth) - sphere.position();
        sphere.move_to(sphere.position() + way.clamp_length_max(SPEED * self.radius * FRAME));
        Some(sphere.force().length())
    }

    pub fn lift(self, session: &mut Session) {
        session.scene.world.remove_collider(self.sphere);
    }
}

/// Newtons against the world's frames.
#[derive(Default)]
pub(super) struct Plot(VecDeque<(u64, f64)>);

impl Plot {
    pub fn add(&mut self, frame: u64, force: f64) {
        self.0
            .retain(|&(earlier, _)| earlier < frame && earlier + PLOTTED_FRAMES as u64 > frame);
        self.0.push_back((frame, force));
    }

    pub fn paint(&self, painter: &Painter) {
        let (Some(&(first, _)), Some(&(_, latest))) = (self.0.front(), self.0.back()) else {
            return;
        };
        let frame = Rect::from_min_size(
            painter.clip_rect().min + vec2(12.0, 12.0),
            vec2(240.0, 120.0),
        );
        let (area, peak) = (
            frame.shrink(8.0).with_min_y(frame.top() + 28.0),
            self.0.iter().map(|sample| sample.1).fold(0.0, f64::max),
        );
        painter.rect_filled(frame, 5.0, Color32::from_black_alpha(170));
        painter.line_segment(
            [area.left_bottom(), area.right_bottom()],
            Stroke::new(1.0, Color32::from_gray(110)),
        );
        let point = |&(frame, force): &(u64, f64)| {
            let across = (frame - first) as f32 / PLOTTED_FRAMES as f32;
            pos2(
                area.left() + across * area.width(),
                area.bottom() - (force / peak.max(1e-9)) as f32 * area.height(),
            )
        };
        painter.line(self.0.iter().map(point).collect(), Stroke::new(2.0, ACCENT));
        let text = format!("{latest:.2} N   ·   peak {peak:.2} N in 5 s");
        painter.text(
            frame.min + vec2(8.0, 6.0),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(14.0),
            Color32::WHITE,
        );
    }
}
