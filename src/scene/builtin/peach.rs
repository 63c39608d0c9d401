//! A peach, as an artist might model one: four parts, each with its own material. Lengths are in metres.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, dvec3};

use super::patterns;
use crate::skin::hex;
use crate::surface::{PartNode, Shading, Surface, SurfaceMaterial};

const RADIUS: f64 = 0.045;
/// The height of its middle, with its lowest point at 0.
const MIDDLE: f64 = 0.0425;

pub(super) fn model() -> Surface {
    let mut peach = Surface::empty();
    let mut flesh = ball(64, shape_of_flesh);
    for (corners, shading) in flesh.triangles.iter().zip(&mut flesh.shading) {
        let color_at = |at: DVec3| patterns::peach(((at - DVec3::Y * MIDDLE) / RADIUS).as_vec3());
        shading.colors = Some(corners.map(color_at));
    }
    add_part(&mut peach, "Flesh", flesh, 0xffffff, 0.7);
    add_part(&mut peach, "Stone", ball(16, shape_of_stone), 0x6b2f1a, 0.8);
    add_part(&mut peach, "Stem", stem(), 0x54381f, 0.85);
    add_part(&mut peach, "Leaf", ball(20, shape_of_leaf), 0x3f7a24, 0.4);
    peach
}

fn add_part(peach: &mut Surface, name: &str, part: Surface, color: u32, roughness: f32) {
    let place = peach.materials.len() as u32;
    peach.materials.push(SurfaceMaterial {
        name: name.to_owned(),
        color: Some(Vec3::from(hex(color))),
        roughness: Some(roughness),
        ..SurfaceMaterial::default()
    });
    peach.part_nodes.push(PartNode {
        name: name.to_owned(),
        parent: None,
    });
    peach.triangles.extend(part.triangles);
    peach
        .shading
        .extend(part.shading.into_iter().map(|shading| Shading {
            material: place,
            part: place,
            ..shading
        }));
}

/// A unit sphere of so many rings, with each of its points moved.
pub(super) fn ball(rings: u32, shape: fn(DVec3) -> DVec3) -> Surface {
    let on_meridian =
        |ring: u32| DVec2::from_angle(PI * (f64::from(ring) / f64::from(rings) - 0.5));
    let profile: Vec<_> = (0..=rings).map(on_meridian).collect();
    let mut ball = Surface::revolved(&profile, 2 * rings);
    for corner in ball.triangles.as_flattened_mut() {
        *corner = shape(*corner);
    }
    ball
}

/// It has a hollow for the stem, a flatter foot, and a cleft down one side.
fn shape_of_flesh(way: DVec3) -> DVec3 {
    let bump = |distance: f64, width: f64| (-(distance / width).powi(2)).exp();
    let hollow = 0.24 * bump(way.distance(DVec3::Y), 0.36);
    let foot = 0.07 * bump(way.distance(-DVec3::Y), 0.5);
    let cleft = 0.07 * bump(way.z, 0.11) * (-way.x).max(0.0).sqrt();
    way * RADIUS * (1.0 - hollow - foot - cleft) + DVec3::Y * MIDDLE
}

/// An almond, with its point down.
fn shape_of_stone(way: DVec3) -> DVec3 {
    let taper = 1.0 + 0.25 * way.y;
    way * dvec3(0.0135 * taper, 0.019, 0.0105 * taper) + DVec3::Y * (MIDDLE - 0.003)
}

/// A thin, pointed blade that arches away from the stem.
fn shape_of_leaf(way: DVec3) -> DVec3 {
    let along = 0.026 * (way.y + 1.0);
    let across = 0.011 * way.z * (1.0 - way.y * way.y).max(0.0).sqrt();
    let arch = 0.62 * along - 9.0 * along * along + 0.35 * across.abs();
    dvec3(-along, MIDDLE + 0.047 + arch + 0.0004 * way.x, across)
}

fn stem() -> Surface {
    let profile = [
        [0.0, 0.0],
        [0.003, 0.0],
        [0.002, 0.012],
        [0.0028, 0.022],
        [0.0, 0.022],
    ];
    let mut stem = Surface::revolved(&profile.map(DVec2::from), 12);
    let foot = DVec3::Y * (MIDDLE + 0.03);
    stem.transform_from(
        0,
        DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.06), foot),
    );
    stem
}
