//! Textures made from noise. Their frequencies, weights and colours were chosen by eye.

use std::f32::consts::{PI, TAU};

use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::{Vec2, Vec3, vec3};

use crate::skin::hex;
use crate::surface::Texture;

/// Fractal noise, from about -1 to 1, with features about a unit across.
fn fractal(octaves: i32) -> impl Fn(Vec3) -> f32 + Sync {
    let mut noise = FastNoiseLite::new();
    noise.set_frequency(Some(1.0));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(octaves));
    noise.set_fractal_gain(Some(0.6));
    move |at| noise.get_noise_3d(at.x, at.y, at.z)
}

/// A peach's colour at a point of the unit sphere: gold, with a mottled blush on the side that had the sun.
pub(super) fn peach(at: Vec3) -> Vec3 {
    let noise = fractal(4);
    let sun = at.dot(vec3(-0.35, 0.75, 0.55)) + 0.55 * noise(at * 1.6) + 0.3 * noise(at * 14.0);
    let ripe = mix(0xf6c453, 0xee7e3c, smoothstep(-1.0, -0.1, sun));
    ripe.lerp(hex(0xb0202e).into(), smoothstep(-0.3, 0.8, sun))
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Blends two `0xrrggbb` colours in linear light.
fn mix(from: u32, to: u32, share: f32) -> Vec3 {
    Vec3::from(hex(from)).lerp(hex(to).into(), share)
}

/// A watermelon's stripes, by longitude and latitude. The noise is solid, so there is no seam.
pub(super) fn rind() -> Texture {
    const STRIPES: f32 = 14.0;
    let noise = fractal(3);
    Texture::paint(1536, 768, |uv| {
        // The point on a sphere that is a little stretched along Y.
        let (radius, height) = (PI * uv.y).sin_cos();
        let longitude = TAU * uv.x;
        let at = vec3(
            radius * longitude.cos(),
            1.1 * height,
            radius * longitude.sin(),
        );
        let coarse = noise(at * 6.0);
        let fine = noise(at * 26.0);

        // The stripes run from pole to pole. They wander, and the noise frays their edges.
        let wander = 0.5 * (9.0 * height + 3.0 * at.x).sin();
        let stripe = (STRIPES * TAU * uv.x + wander).sin() + 0.95 * coarse + 0.4 * fine;
        let pale = mix(
            0x5d9a3a,
            0x9cc768,
            smoothstep(-0.5, 0.5, fine + 0.5 * coarse),
        );
        let dark = mix(0x0f3513, 0x24591f, smoothstep(-0.4, 0.7, fine));
        let striped = pale.lerp(dark, smoothstep(-0.25, 0.15, stripe));

        // Each pole has a brown scar, where the stalk and the flower were.
        let brown = mix(0x5a4a22, 0x9a8a4a, smoothstep(-0.5, 0.5, fine));
        striped.lerp(brown, smoothstep(0.06, 0.035, radius + 0.015 * fine))
    })
}

/// Mottled skin that tiles.
pub(super) fn skin() -> Texture {
    let noise = fractal(3);
    Texture::paint(384, 384, |uv| {
        let blotches = tiling(&noise, uv, 3.0);
        let pores = tiling(&noise, uv, 48.0);
        let shade = 1.0 + 0.1 * pores - 0.12 * smoothstep(0.4, 0.7, pores);
        mix(0xd9a083, 0xcd8670, smoothstep(-0.8, 0.9, blotches)) * shade
    })
}

/// Two `0xrrggbb` colours in blotches, of which about so many span the tile.
pub(super) fn mottled(light: u32, dark: u32, frequency: f32) -> Texture {
    let noise = fractal(2);
    Texture::paint(256, 256, |uv| {
        mix(
            light,
            dark,
            smoothstep(-0.6, 0.7, tiling(&noise, uv, frequency)),
        )
    })
}

/// Yellow lobules, with a fine red vessel here and there between them.
pub(super) fn fat() -> Texture {
    let noise = fractal(1);
    Texture::paint(512, 512, |uv| {
        let lobule = tiling(&noise, uv, 14.0).abs();
        let vessel = smoothstep(0.05, 0.0, lobule) * smoothstep(-0.1, 0.6, tiling(&noise, uv, 4.0));
        mix(0xd9a03c, 0xf2cf68, smoothstep(0.0, 0.45, lobule)).lerp(hex(0xc0503a).into(), vessel)
    })
}

/// Red fibres along U, with streaks of pale fascia.
pub(super) fn muscle() -> Texture {
    let noise = fractal(3);
    let streaks = |at: Vec3| noise(at * vec3(0.06, 1.0, 1.0));
    Texture::paint(512, 512, |uv| {
        let fibres = mix(
            0x6e0f16,
            0x9c2226,
            smoothstep(-0.6, 0.6, tiling(streaks, uv, 60.0)),
        );
        let fascia = smoothstep(0.35, 0.9, tiling(streaks, uv, 22.0));
        fibres.lerp(hex(0xd9a8a0).into(), 0.4 * fascia)
    })
}

/// A smooth brown capsule, through which the lobules show faintly.
pub(super) fn liver() -> Texture {
    let noise = fractal(3);
    Texture::paint(384, 384, |uv| {
        let shade = 1.0 + 0.16 * tiling(&noise, uv, 70.0);
        mix(
            0x7a2f26,
            0x5e1f1e,
            smoothstep(-0.8, 0.8, tiling(&noise, uv, 3.0)),
        ) * shade
    })
}

/// Noise that tiles the unit square. It is the sum of four copies, one centred on each corner and
/// faded out toward the far sides.
fn tiling(noise: impl Fn(Vec3) -> f32, uv: Vec2, frequency: f32) -> f32 {
    let copy = |corner: Vec2| {
        let offset = uv - corner;
        // The square root keeps the contrast even where the copies overlap.
        let weight = (1.0 - offset.abs()).element_product().sqrt();
        noise((offset * frequency).extend(frequency)) * weight
    };
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .into_iter()
        .map(copy)
        .sum()
}
