//! The environment that a scene has by default: a dim room with soft boxes. Its values were chosen by eye.

use glam::{Vec2, Vec3, vec2, vec3};

use super::sky::Sun;
use crate::surface::Panorama;

pub(super) const SUN: Sun = Sun {
    direction: vec3(-0.42, 0.8, 0.43),
    color: vec3(0.8, 0.75, 0.68),
};
const CEILING: Vec3 = vec3(0.15, 0.165, 0.2);
const FLOOR: Vec3 = vec3(0.11, 0.105, 0.105);
const WIDTH: usize = 256;
/// The share of a soft box, from its middle, that is at full brightness.
const CORE: f32 = 0.75;

struct SoftBox {
    direction: Vec3,
    /// Half its width and its height, one metre away.
    half_size: Vec2,
    radiance: Vec3,
}

/// They stand all round, so that wet flesh catches one from wherever it is seen.
const SOFT_BOXES: [SoftBox; 5] = [
    SoftBox {
        direction: vec3(0.74, 0.35, 0.6),
        half_size: vec2(0.16, 0.26),
        radiance: vec3(4.6, 4.7, 5.0),
    },
    SoftBox {
        direction: vec3(0.3, 0.6, -0.75),
        half_size: vec2(0.3, 0.09),
        radiance: vec3(5.0, 5.1, 5.5),
    },
    SoftBox {
        direction: vec3(-0.85, 0.3, -0.3),
        half_size: vec2(0.06, 0.35),
        radiance: vec3(5.0, 4.8, 4.5),
    },
    SoftBox {
        direction: vec3(-0.25, 0.22, 0.95),
        half_size: vec2(0.26, 0.06),
        radiance: vec3(5.5, 5.3, 5.0),
    },
    SoftBox {
        direction: vec3(0.25, 0.95, 0.15),
        half_size: vec2(0.1, 0.1),
        radiance: vec3(5.0, 5.0, 5.0),
    },
];

pub(super) fn panorama() -> Panorama {
    Panorama::paint(WIDTH, |direction| {
        let room = FLOOR.lerp(CEILING, 0.5 + 0.5 * direction.y);
        let lights = SOFT_BOXES.iter().map(|light| light.toward(direction));
        room + lights.sum::<Vec3>()
    })
}

impl SoftBox {
    fn toward(&self, direction: Vec3) -> Vec3 {
        let ahead = self.direction.normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        let up = right.cross(ahead);
        let depth = direction.dot(ahead).max(f32::EPSILON);
        let place = vec2(direction.dot(right), direction.dot(up)) / depth / self.half_size;
        let fade = ((1.0 - place.abs()) / (1.0 - CORE)).clamp(Vec2::ZERO, Vec2::ONE);
        self.radiance * fade.element_product()
    }
}
