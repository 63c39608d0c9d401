//! A noise field over the picture: its box, its threshold, its arrows, and the sides that resize it.

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, Ui};
use glam::{DVec3, dvec3};

use crate::app::handles::{COLORS, along, knob};
use crate::app::projection::Projection;
use crate::mesh::geometry::{box_triangles, ray_triangle};
use crate::sim::{Noise, NoiseField, Ray};

const OUTLINE: Color32 = Color32::from_rgb(120, 220, 255);
/// The number of arrows along each side of the box.
const ARROWS: u32 = 5;
/// In points. A line that passes close by the eye could be millions of dashes long.
const MAX_DASHED_LENGTH: f32 = 1e4;
/// A side is highlighted while the pointer is within this many points of its knob.
const HIGHLIGHT_DISTANCE: f32 = 20.0;
/// The most that one frame's drag may take off a side, as a share, so that the box cannot invert.
const MAX_SHRINK: f64 = 0.9;

fn in_world(noise: &Noise, local: DVec3) -> DVec3 {
    noise.position + noise.rotation * local
}

/// The distance along a ray to the field's box.
pub(super) fn raycast(noise: &Noise, ray: Ray) -> Option<f64> {
    let sides = box_triangles(noise.size)
        .into_iter()
        .map(|corners| corners.map(|corner| in_world(noise, corner)));
    sides
        .filter_map(|corners| ray_triangle(ray.origin, ray.direction, corners))
        .map(|(distance, _)| distance)
        .min_by(f64::total_cmp)
}

/// The corners of one side of a box, in order around it.
fn side(size: DVec3, axis: usize, sign: f64) -> [DVec3; 4] {
    let [out, u, v] = [0, 1, 2].map(|i| DVec3::AXES[(axis + i) % 3] * size / 2.0);
    [-u - v, u - v, u + v, v - u].map(|corner| corner + out * sign)
}

/// The twelve edges of a box of this size in the field's place, less any that reach behind the eye.
fn edges(projection: Projection, noise: &Noise, size: DVec3) -> impl Iterator<Item = [Pos2; 2]> {
    let on_screen = move |local| projection.project(in_world(noise, local));
    (0..3)
        .flat_map(move |axis| {
            side(size, axis, -1.0)
                .into_iter()
                .zip(side(size, axis, 1.0))
        })
        .filter_map(move |(from, to)| Some([on_screen(from)?, on_screen(to)?]))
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
    for ends in edges(projection, &noise, noise.size) {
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
    for ends in edges(projection, noise, size) {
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
        let start = in_world(&noise, (cell + 0.5) * spacing - noise.size / 2.0);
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

/// Shows a knob on each side of the box, and gives the new settings if one was dragged.
pub(super) fn resize(ui: &Ui, projection: Projection, before: Noise) -> Option<Noise> {
    let mut noise = before;
    for axis in 0..3 {
        for sign in [1.0, -1.0] {
            if let Some(growth) = drag_side(ui, projection, &before, axis, sign) {
                // The centre moves by half as much, so that the opposite side stays where it is.
                noise.size[axis] += growth;
                noise.position += noise.rotation * (DVec3::AXES[axis] * sign) * growth / 2.0;
            }
        }
    }
    (noise != before).then_some(noise)
}

/// Shows one side and its knob, if they are in front of the eye, and gives how far outward the knob
/// was dragged.
fn drag_side(
    ui: &Ui,
    projection: Projection,
    noise: &Noise,
    axis: usize,
    sign: f64,
) -> Option<f64> {
    let on_screen = |local: DVec3| projection.project(in_world(noise, local));
    let out = DVec3::AXES[axis] * sign;
    let step = noise.size.max_element() / 4.0;
    let corners = side(noise.size, axis, sign)
        .into_iter()
        .map(on_screen)
        .collect::<Option<_>>()?;
    let middle = on_screen(out * noise.size / 2.0)?;
    let beyond = on_screen(out * (noise.size / 2.0 + step))?;

    let is_near = ui
        .ctx()
        .pointer_latest_pos()
        .is_some_and(|pointer| pointer.distance(middle) < HIGHLIGHT_DISTANCE);
    let color = COLORS[axis];
    let fill = color.gamma_multiply(if is_near { 0.35 } else { 0.08 });
    ui.painter_at(projection.rect)
        .add(Shape::convex_polygon(corners, fill, Stroke::NONE));

    let number = 2 * axis + usize::from(sign < 0.0);
    let drag = knob(
        ui,
        projection,
        "Resize",
        number,
        middle,
        color,
        Color32::WHITE,
    );
    Some((along(drag, beyond - middle) * step).max(-MAX_SHRINK * noise.size[axis]))
}
