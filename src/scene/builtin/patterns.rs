//! Textures made from noise.

use std::f32::consts::{PI, TAU};

use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::{Vec2, Vec3, vec3};

use crate::skin::hex;
use crate::surface::Texture;

/// From about -1 to 1, with features about a unit across.
fn fractal(octaves: i32) -> impl Fn(Vec3) -> f32 + Sync {
    let mut noise = FastNoiseLite::new();
    noise.set_frequency(Some(1.0));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(octaves));
    noise.set_fractal_gain(Some(0.6));
    move |at| noise.get_noise_3d(at.x, at.y, at.z)
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn mix(from: u32, to: u32, share: f32) -> Vec3 {
    Vec3::from(hex(from)).lerp(hex(to).into(), share)
}

/// A watermelon's stripes, by longitude and latitude. The noise is solid, so there is no seam.
pub(super) fn rind() -> Texture {
    const STRIPES: f32 = 14.0;
    let noise = fractal(3);
    Texture::paint(1536, 768, |uv| {
        let (girth, height) = (PI * uv.y).sin_cos();
        let at = vec3(
            girth * (TAU * uv.x).cos(),
            1.1 * height,
            girth * (TAU * uv.x).sin(),
        );
        let (ragged, fine) = (noise(at * 6.0), noise(at * 26.0));
        let stripe = (STRIPES * TAU * uv.x + 0.5 * (9.0 * height + 3.0 * at.x).sin()).sin()
            + 0.95 * ragged
            + 0.4 * fine;
        let pale = mix(0x5d9a3a, 0x9cc768, ramp(-0.5, 0.5, fine + 0.5 * ragged));
        let dark = mix(0x0f3513, 0x24591f, ramp(-0.4, 0.7, fine));
        let scar = ramp(0.06, 0.035, girth + 0.015 * fine);
        pale.lerp(dark, ramp(-0.25, 0.15, stripe))
            .lerp(mix(0x5a4a22, 0x9a8a4a, ramp(-0.5, 0.5, fine)), scar)
    })
}

/// Mottled skin that tiles.
pub(super) fn skin() -> Texture {
    let noise = fractal(3);
    // Four copies, each faded out where it would meet itself.
    let tiling = move |uv: Vec2, scale: f32| {
        let copy = |shift: Vec2| {
            noise(((uv - shift) * scale).extend(scale))
                * (1.0 - (uv - shift).abs()).element_product().sqrt()
        };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(copy)
            .iter()
            .sum::<f32>()
    };
    Texture::paint(384, 384, |uv| {
        let pores = tiling(uv, 48.0);
        mix(0xd9a083, 0xcd8670, ramp(-0.8, 0.9, tiling(uv, 3.0)))
            * (1.0 + 0.1 * pores - 0.12 * ramp(0.4, 0.7, pores))
    })
}
