//! A cube of directions: three channels of Perlin noise (Perlin 2002) that tile.

use glam::{IVec3, UVec3, Vec3, Vec3A};
use rayon::prelude::*;

/// All that a texture is made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
    pub size: u32,
    pub scale: f64,
    pub octaves: u32,
    pub seed: u64,
}

pub(super) struct NoiseTexture {
    pub recipe: Recipe,
    /// Each is 2 × colour - 1. x varies fastest.
    directions: Vec<Vec3A>,
}

impl std::fmt::Debug for NoiseTexture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.recipe.fmt(f)
    }
}

impl NoiseTexture {
    pub fn new(
        recipe @ Recipe {
            size,
            scale,
            octaves,
            seed,
        }: Recipe,
    ) -> Self {
        // A whole number of features fits across, or it would not tile.
        let features = scale.recip().min(size.into()).round() as u32;
        // Octaves far finer than a texel would add next to nothing.
        let octaves = octaves.min((4 * size / features).ilog2() + 1);
        let strength = (0..octaves)
            .map(|octave| 0.25f32.powi(octave as i32))
            .sum::<f32>()
            .sqrt()
            .max(1.0)
            .recip();
        let direction = |texel: u32| {
            let at = (UVec3::new(texel % size, texel / size % size, texel / size / size).as_vec3()
                + 0.5)
                / size as f32;
            let octave = |octave: u32| {
                perlin(at, features << octave, mixed(seed ^ mixed(octave.into())))
                    / (1 << octave) as f32
            };
            ((0..octaves).map(octave).sum::<Vec3A>() * strength).clamp(Vec3A::NEG_ONE, Vec3A::ONE)
        };
        Self {
            recipe,
            directions: (0..size.pow(3)).into_par_iter().map(direction).collect(),
        }
    }

    /// Between the eight nearest texels. It repeats every 1.
    #[inline]
    pub fn sample(&self, at: Vec3A) -> Vec3A {
        let size = self.recipe.size;
        let at = at * size as f32 - 0.5;
        let (floor, count) = (at.floor(), Vec3A::splat(size as f32));
        let low = (floor - ((floor + 0.5) / count).floor() * count)
            .as_uvec3()
            .min(UVec3::splat(size - 1));
        let next = UVec3::select((low + 1).cmpeq(UVec3::splat(size)), UVec3::ZERO, low + 1);
        let (share, [low, next]) = (
            at - floor,
            [low, next].map(|texel| (texel * UVec3::new(1, size, size * size)).as_usizevec3()),
        );
        let along_x =
            |row: usize| self.directions[row + low.x].lerp(self.directions[row + next.x], share.x);
        let along_y = |layer: usize| along_x(layer + low.y).lerp(along_x(layer + next.y), share.y);
        along_y(low.z).lerp(along_y(next.z), share.z)
    }
}

/// Three independent channels, with this many cells between repeats.
fn perlin(at: Vec3, period: u32, seed: u64) -> Vec3A {
    // Off the texels' grid, since the noise is 0 at its own lattice.
    let at = at * period as f32 + Vec3::new(0.31, 0.57, 0.83);
    let (cell, within) = (at.floor().as_ivec3(), at - at.floor());
    let fade = within.powf(3.0) * (within * (within * 6.0 - 15.0) + 10.0);
    let corner = |bits: i32| {
        let step = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let [x, y, z] = ((cell + step) % period as i32).as_u64vec3().to_array();
        let (hash, arm) = (
            mixed(seed ^ (x | y << 20 | z << 40)),
            within - step.as_vec3(),
        );
        let slope = |channel: u64| {
            Vec3::from([0, 7, 14].map(|shift| (hash >> (21 * channel + shift) & 127) as f32 - 63.5))
                .normalize()
        };
        let weight = Vec3::select(step.cmpeq(IVec3::ONE), fade, 1.0 - fade).element_product();
        Vec3A::from([0, 1, 2].map(|channel| slope(channel).dot(arm))) * weight
    };
    // With unit slopes it seldom passes 0.6.
    (0..8).map(corner).sum::<Vec3A>() / 0.6
}

/// SplitMix64's finaliser.
fn mixed(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
