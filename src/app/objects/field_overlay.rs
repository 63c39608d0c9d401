//! A noise field over the picture: its box, its threshold, its arrows, and the sides that resize it.

use eframe::egui::{Color32, Painter, Shape, Stroke, Ui};
use glam::{DVec3, dvec3};

use crate::app::handles::{COLORS, along, knob};
use crate::app::viewport::Lens;
use crate::mesh::geometry::{box_triangles, ray_triangle};
use crate::{Noise, NoiseField, Ray};

const OUTLINE: Color32 = Color32::from_rgb(120, 220, 255);
const ARROWS: u32 = 5;

fn in_world(noise: &Noise, local: DVec3) -> DVec3 {
    noise.position + noise.rotation * local
}

pub(super) fn raycast(noise: &Noise, ray: Ray) -> Option<f64> {
    let sides = box_triangles(noise.size)
        .into_iter()
        .map(|corners| corners.map(|corner| in_world(noise, corner)));
    sides
        .filter_map(|corners| Some(ray_triangle(ray.origin, ray.direction, corners)?.0))
        .min_by(f64::total_cmp)
}

/// The corners of one side of a box, in turn.
fn side(size: DVec3, axis: usize, sign: f64) -> [DVec3; 4] {
    let [out, u, v] = [0, 1, 2].map(|i| DVec3::AXES[(axis + i) % 3] * size / 2.0);
    [-u - v, u - v, u + v, v - u].map(|corner| corner + out * sign)
}

pub(super) fn paint(painter: &Painter, lens: Lens, field: &NoiseField, is_selected: bool) {
    let noise = field.noise();
    let edges = |size: DVec3| {
        let along_each_axis = (0..3).flat_map(move |axis| {
            side(size, axis, -1.0)
                .into_iter()
                .zip(side(size, axis, 1.0))
        });
        along_each_axis.filter_map(|(from, to)| {
            Some([
                lens.project(in_world(&noise, from))?,
                lens.project(in_world(&noise, to))?,
            ])
        })
    };
    let stroke = if is_selected {
        Stroke::new(2.0, OUTLINE)
    } else {
        Stroke::new(1.0, OUTLINE.gamma_multiply(0.35))
    };
    edges(noise.size).for_each(|ends| _ = painter.line_segment(ends, stroke));
    if !is_selected {
        return;
    }
    for ends in edges((noise.size - 2.0 * noise.threshold).max(DVec3::ZERO)) {
        // A line that passes close by the eye could be millions of dashes long.
        if ends[0].distance(ends[1]) < 1e4 {
            painter.extend(Shape::dashed_line(
                &ends,
                Stroke::new(1.0, OUTLINE),
                5.0,
                5.0,
            ));
        }
    }
    let spacing = noise.size / f64::from(ARROWS);
    for i in 0..ARROWS.pow(3) {
        let cell = dvec3(
            (i % ARROWS).into(),
            (i / ARROWS % ARROWS).into(),
            (i / ARROWS / ARROWS).into(),
        );
        let from = in_world(&noise, (cell + 0.5) * spacing - noise.size / 2.0);
        let push = field.push(from) / noise.force.abs().max(f64::MIN_POSITIVE);
        if let Some((from, to)) = lens
            .project(from)
            .zip(lens.project(from + push * spacing.min_element()))
        {
            let [r, g, b] = (push.normalize_or_zero() * 110.0 + 145.0)
                .as_u8vec3()
                .to_array();
            painter.arrow(
                from,
                to - from,
                Stroke::new(1.5, Color32::from_rgb(r, g, b)),
            );
        }
    }
}

/// The settings, if a side was dragged. The opposite side stays where it is.
pub(super) fn resize(ui: &Ui, lens: Lens, before: Noise) -> Option<Noise> {
    let mut noise = before;
    for (number, (axis, sign)) in (0..3)
        .flat_map(|axis| [(axis, 1.0), (axis, -1.0)])
        .enumerate()
    {
        let on_screen = |local: DVec3| lens.project(in_world(&before, local));
        let (out, stride) = (DVec3::AXES[axis] * sign, before.size.max_element() / 4.0);
        let corners: Option<Vec<_>> = side(before.size, axis, sign)
            .into_iter()
            .map(on_screen)
            .collect();
        let (middle, beyond) = (
            on_screen(out * before.size / 2.0),
            on_screen(out * (before.size / 2.0 + stride)),
        );
        let (Some(corners), Some(middle), Some(beyond)) = (corners, middle, beyond) else {
            continue;
        };
        let is_near = ui
            .ctx()
            .pointer_latest_pos()
            .is_some_and(|pointer| pointer.distance(middle) < 20.0);
        let fill = COLORS[axis].gamma_multiply(if is_near { 0.35 } else { 0.08 });
        ui.painter_at(lens.rect)
            .add(Shape::convex_polygon(corners, fill, Stroke::NONE));
        let drag = knob(
            ui,
            lens,
            ("Resize", number),
            middle,
            COLORS[axis],
            Color32::WHITE,
        );
        let growth = (along(drag, beyond - middle) * stride).max(-0.9 * before.size[axis]);
        noise.size[axis] += growth;
        noise.position += noise.rotation * out * growth / 2.0;
    }
    (noise != before).then_some(noise)
}
