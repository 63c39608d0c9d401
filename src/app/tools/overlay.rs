//! What the tools draw over the picture.

use std::collections::VecDeque;

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};
use glam::DVec3;

use crate::app::projection::Projection;
use crate::app::widgets::ACCENT;

const TRAIL_SECONDS: f64 = 0.9;

/// The blade's recent path, which fades.
#[derive(Default)]
pub(super) struct Trail {
    segments: VecDeque<Segment>,
    now: f64,
}

struct Segment {
    ends: [Pos2; 2],
    /// When it was drawn, in seconds.
    made: f64,
}

impl Trail {
    pub fn extend(&mut self, from: Pos2, to: Pos2, now: f64) {
        let from = self.segments.back().map_or(from, |last| last.ends[1]);
        self.segments.push_back(Segment {
            ends: [from, to],
            made: now,
        });
    }

    /// Drops the segments that have faded away, and says whether any are left.
    pub fn fade(&mut self, now: f64) -> bool {
        self.now = now;
        self.segments
            .retain(|segment| now - segment.made < TRAIL_SECONDS);
        !self.segments.is_empty()
    }

    pub fn paint(&self, painter: &Painter) {
        for &Segment { ends, made } in &self.segments {
            let life = (1.0 - (self.now - made) / TRAIL_SECONDS) as f32;
            painter.line_segment(
                ends,
                Stroke::new(7.0 * life, ACCENT.gamma_multiply(0.3 * life)),
            );
            painter.line_segment(
                ends,
                Stroke::new(2.0 * life, Color32::WHITE.gamma_multiply(life)),
            );
        }
    }
}

/// A knife or a scalpel with its point at `tip`.
pub(super) fn blade(painter: &Painter, tip: Pos2, large: bool) {
    let size = if large { 1.0 } else { 0.55 };
    let along = vec2(0.62, -0.78) * size;
    let across = vec2(0.78, 0.62) * size;
    let polygon = |points: &[(f32, f32)], fill| {
        let points = points
            .iter()
            .map(|&(length, width)| tip + along * length + across * width)
            .collect();
        painter.add(Shape::convex_polygon(
            points,
            fill,
            Stroke::new(1.0, Color32::from_gray(25)),
        ));
    };
    // The handle, and then the steel.
    polygon(
        &[(84.0, -1.0), (140.0, -1.0), (140.0, 11.0), (84.0, 10.0)],
        Color32::from_rgb(0x4a, 0x32, 0x26),
    );
    polygon(
        &[
            (0.0, 0.0),
            (84.0, -1.0),
            (84.0, 19.0),
            (36.0, 17.0),
            (14.0, 10.0),
        ],
        Color32::from_rgb(0xd8, 0xde, 0xe6),
    );
}

pub(super) fn hand(painter: &Painter, projection: Projection, target: DVec3) {
    if let Some(at) = projection.project(target) {
        painter.circle(at, 7.0, ACCENT, Stroke::new(2.0, Color32::WHITE));
    }
}

/// The thread that is being drawn.
pub(super) fn thread(painter: &Painter, projection: Projection, ends: [DVec3; 2]) {
    if let [Some(from), Some(to)] = ends.map(|end| projection.project(end)) {
        painter.line_segment([from, to], Stroke::new(2.0, Color32::WHITE));
    }
    for end in ends {
        hand(painter, projection, end);
    }
}
