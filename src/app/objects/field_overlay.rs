//! A noise field over the picture: its box, its threshold and its arrows.

use eframe::egui::{Color32, Painter, Shape, Stroke};
use glam::{DVec3, dvec3};

use super::boxes::Cuboid;
use crate::app::projection::Projection;
use crate::sim::{Noise, NoiseField};

const OUTLINE: Color32 = Color32::from_rgb(120, 220, 255);
/// The number of arrows along each side of the box.
const ARROWS: u32 = 5;
/// In points. A line that passes close by the eye could be millions of dashes long.
const MAX_DASHED_LENGTH: f32 = 1e4;

pub(super) fn box_of(noise: &Noise) -> Cuboid {
    Cuboid {
        center: noise.position,
        rotation: noise.rotation,
        size: noise.size,
    }
}

pub(super) fn paint(
    painter: &Painter,
    projection: Projection,
    field: &NoiseField,
    is_selected: bool,
) {
    let noise = field.noise();
    let stroke = if is_selected {
        Stroke::new(2.0, OUTLINE)
    } else {
        Stroke::new(1.0, OUTLINE.gamma_multiply(0.35))
    };
    for ends in box_of(&noise).edges(projection) {
        painter.line_segment(ends, stroke);
    }
    if is_selected {
        paint_threshold(painter, projection, &noise);
        paint_arrows(painter, projection, field);
    }
}

/// Dashes the inner box that the threshold leaves.
fn paint_threshold(painter: &Painter, projection: Projection, noise: &Noise) {
    let size = (noise.size - 2.0 * noise.threshold).max(DVec3::ZERO);
    let stroke = Stroke::new(1.0, OUTLINE);
    let inner = Cuboid {
        size,
        ..box_of(noise)
    };
    for ends in inner.edges(projection) {
        if ends[0].distance(ends[1]) < MAX_DASHED_LENGTH {
            painter.extend(Shape::dashed_line(&ends, stroke, 5.0, 5.0));
        }
    }
}

/// Draws the force at each cell of a grid, coloured by its direction.
fn paint_arrows(painter: &Painter, projection: Projection, field: &NoiseField) {
    let noise = field.noise();
    let spacing = noise.size / f64::from(ARROWS);
    for i in 0..ARROWS.pow(3) {
        let cell = dvec3(
            (i % ARROWS).into(),
            (i / ARROWS % ARROWS).into(),
            (i / ARROWS / ARROWS).into(),
        );
        let start = box_of(&noise).in_world((cell + 0.5) * spacing - noise.size / 2.0);
        let push = field.push(start) / noise.force.abs().max(f64::MIN_POSITIVE);
        if let Some(from) = projection.project(start)
            && let Some(to) = projection.project(start + push * spacing.min_element())
        {
            let rgb = (push.normalize_or_zero() * 110.0 + 145.0).as_u8vec3();
            let color = Color32::from_rgb(rgb.x, rgb.y, rgb.z);
            painter.arrow(from, to - from, Stroke::new(1.5, color));
        }
    }
}
