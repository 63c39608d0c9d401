//! An environment as the shaders need it: a sun, harmonics for diffuse light, and blurred maps for reflections.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4, vec3};
use half::f16;
use rayon::prelude::*;

use super::studio;
use crate::surface::{Environment, Panorama};

/// The side of a face of the sharpest map, in texels.
pub(super) const SIDE: u32 = 128;
/// Level k has half the side of the one before, and is for a roughness of k / 5. lighting.wgsl has that 5 too.
pub(super) const LEVELS: u32 = 6;
/// The directions that are averaged for each texel of a blurred level.
const SAMPLES: u32 = 64;
/// The cosine of 10 degrees. What is this near to the brightest texel may be part of the sun.
const SUN_COSINE: f32 = 0.985;
/// Only what is this many times brighter than the mean of the sky is sun.
const SUN_CONTRAST: f32 = 4.0;

pub(super) struct Sky {
    pub sun: Sun,
    /// What a white surface sends back, as the factors of [`harmonics_at`] its normal.
    pub harmonics: [Vec4; 9],
    /// RGBA in half precision: each level in turn, with the six faces of a cube.
    pub texels: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Sun {
    pub direction: Vec3,
    /// What a white surface that faces it sends back.
    pub color: Vec3,
}

impl Sky {
    pub fn of(environment: Option<&Environment>) -> Arc<Self> {
        static STUDIO: LazyLock<Arc<Sky>> =
            LazyLock::new(|| Arc::new(Sky::new(studio::panorama(), studio::SUN)));
        let Some(environment) = environment else {
            return Arc::clone(&STUDIO);
        };
        let mut panorama = Panorama::clone(&environment.panorama);
        let sun = take_sun(&mut panorama);
        Arc::new(Self::new(panorama, sun))
    }

    fn new(panorama: Panorama, sun: Sun) -> Self {
        let halve = |larger: &Panorama| (larger.height > 2).then(|| larger.halved());
        let harmonics = diffuse_harmonics(&panorama);
        let pyramid: Vec<_> = std::iter::successors(Some(panorama), halve).collect();
        let levels = (0..LEVELS).flat_map(|level| blurred_cube(&pyramid, level));
        let channels = levels.flat_map(|texel| texel.extend(1.0).to_array());
        let halves = channels.map(|channel| f16::from_f32(channel).min(f16::MAX));
        Self {
            sun,
            harmonics,
            texels: halves.flat_map(f16::to_le_bytes).collect(),
        }
    }

    /// What a white surface with this normal sends back.
    pub fn on(&self, normal: Vec3) -> Vec3 {
        let terms = self.harmonics.iter().zip(harmonics_at(normal));
        let sum: Vec4 = terms.map(|(&factor, value)| factor * value).sum();
        sum.truncate().max(Vec3::ZERO)
    }
}

/// Takes the brightest light out of a panorama, so that it can cast shadows.
fn take_sun(panorama: &mut Panorama) -> Sun {
    let indices = 0..panorama.texels.len();
    let brightness = |index: usize| panorama.texels[index].max_element();
    let power = indices
        .clone()
        .map(|index| brightness(index) * panorama.solid_angle(index));
    let limit = SUN_CONTRAST * power.sum::<f32>() / (2.0 * TAU);
    let brightest = indices
        .clone()
        .max_by(|&a, &b| brightness(a).total_cmp(&brightness(b)));
    let peak = panorama.direction(brightest.unwrap_or(0));

    let mut color = Vec3::ZERO;
    let mut center = Vec3::ZERO;
    for index in indices {
        let direction = panorama.direction(index);
        if direction.dot(peak) > SUN_COSINE {
            let excess = (panorama.texels[index] - limit).max(Vec3::ZERO);
            panorama.texels[index] -= excess;
            let light = excess * panorama.solid_angle(index) / PI;
            color += light;
            center += direction * light.element_sum();
        }
    }
    Sun {
        direction: center.normalize_or(peak),
        color,
    }
}

/// The first nine spherical harmonics, without their factors. `sky_on` in lighting.wgsl has the same.
fn harmonics_at(direction: Vec3) -> [f32; 9] {
    let [x, y, z] = direction.to_array();
    [
        1.0,
        x,
        y,
        z,
        x * y,
        y * z,
        z * x,
        3.0 * z * z - 1.0,
        x * x - y * y,
    ]
}

/// Irradiance over pi (Ramamoorthi and Hanrahan 2001).
fn diffuse_harmonics(panorama: &Panorama) -> [Vec4; 9] {
    // Times 4 pi: the square of each harmonic's own factor, by what a cosine lobe leaves of its band.
    const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
    let mut sums = [Vec3::ZERO; 9];
    for (index, &radiance) in panorama.texels.iter().enumerate() {
        let light = radiance * panorama.solid_angle(index) / (2.0 * TAU);
        for (sum, value) in sums.iter_mut().zip(harmonics_at(panorama.direction(index))) {
            *sum += light * value;
        }
    }
    std::array::from_fn(|term| (sums[term] * WEIGHTS[term]).extend(0.0))
}

/// A direction around a mirror's own, and the panorama that is blurred enough to stand for all near it.
struct Tap<'a> {
    direction: Vec3,
    source: &'a Panorama,
}

/// GGX's lobe around +Z, sampled by importance (Karis 2013).
fn taps(pyramid: &[Panorama], level: u32) -> Vec<Tap<'_>> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let texel_angle = PI / 2.0 / (SIDE >> level) as f32;
    let source_for = |angle: f32| {
        let is_fine_enough = |source: &&Panorama| PI / source.height as f32 <= angle;
        pyramid.iter().rfind(is_fine_enough).unwrap_or(&pyramid[0])
    };
    let count = if level == 0 { 1 } else { SAMPLES };
    let alpha = (level as f32 / (LEVELS - 1) as f32).powi(2);
    let tap = |number: u32| {
        let share = (number as f32 + 0.5) / count as f32;
        let (sin, cos) = (2.0 * (alpha * (share / (1.0 - share)).sqrt()).atan()).sin_cos();
        let (y, x) = (GOLDEN_ANGLE * number as f32).sin_cos();
        // The taps are further apart toward the lobe's rim.
        let spacing = alpha * (2.0 * TAU / count as f32).sqrt() / (1.0 - share);
        Tap {
            direction: vec3(x * sin, y * sin, cos),
            source: source_for(spacing.min(1.0).max(texel_angle)),
        }
    };
    (0..count)
        .map(tap)
        .filter(|tap| tap.direction.z > 0.0)
        .collect()
}

fn blurred_cube(pyramid: &[Panorama], level: u32) -> Vec<Vec3> {
    let taps = taps(pyramid, level);
    let total: f32 = taps.iter().map(|tap| tap.direction.z).sum();
    let side = SIDE >> level;
    let texel = |index: u32| {
        let normal = cube_direction(index, side);
        let (x, y) = normal.any_orthonormal_pair();
        let light = |tap: &Tap| {
            let way = tap.direction;
            tap.source.sample(x * way.x + y * way.y + normal * way.z) * way.z
        };
        taps.iter().map(light).sum::<Vec3>() / total
    };
    (0..6 * side * side).into_par_iter().map(texel).collect()
}

/// Toward a texel of a cube map, whose faces are +X, -X, +Y, -Y, +Z and -Z.
fn cube_direction(index: u32, side: u32) -> Vec3 {
    let [u, v] =
        [index % side, index / side % side].map(|at| (2 * at + 1) as f32 / side as f32 - 1.0);
    let direction = match index / (side * side) {
        0 => vec3(1.0, -v, -u),
        1 => vec3(-1.0, -v, u),
        2 => vec3(u, 1.0, v),
        3 => vec3(u, -1.0, -v),
        4 => vec3(u, -v, 1.0),
        _ => vec3(-u, -v, -1.0),
    };
    direction.normalize()
}
