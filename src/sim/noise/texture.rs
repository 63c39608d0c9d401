//! A cube of directions: three channels of Perlin noise (Perlin 2002) that tile.

use glam::{IVec3, UVec3, Vec3, Vec3A};
use rayon::prelude::*;

/// Keeps the lattice off the texels' grid, since the noise is 0 at its own lattice points.
const LATTICE_OFFSET: Vec3 = Vec3::new(0.31, 0.57, 0.83);
/// With unit gradients, the noise seldom passes this.
const USUAL_PEAK: f32 = 0.6;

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
    pub fn new(recipe: Recipe) -> Self {
        let Recipe {
            size, scale, seed, ..
        } = recipe;
        // A whole number of features fits across, or it would not tile.
        let features = scale.recip().min(size.into()).round() as u32;
        // Octaves far finer than a texel would add next to nothing.
        let octaves = recipe.octaves.min((4 * size / features).ilog2() + 1);
        // Each octave has half the amplitude of the last. Their sum is scaled to the first one's variance.
        let variance: f32 = (0..octaves).map(|octave| 0.25f32.powi(octave as i32)).sum();
        let strength = variance.sqrt().max(1.0).recip();

        let direction = |index: u32| {
            let texel = UVec3::new(index % size, index / size % size, index / size / size);
            let at = (texel.as_vec3() + 0.5) / size as f32;
            let octave = |octave: u32| {
                let octave_seed = mixed(seed ^ mixed(octave.into()));
                perlin(at, features << octave, octave_seed) / (1 << octave) as f32
            };
            let sum: Vec3A = (0..octaves).map(octave).sum();
            (sum * strength).clamp(Vec3A::NEG_ONE, Vec3A::ONE)
        };
        Self {
            recipe,
            directions: (0..size.pow(3)).into_par_iter().map(direction).collect(),
        }
    }

    /// Interpolates between the eight nearest texels. It repeats every 1.
    #[inline]
    pub fn sample(&self, at: Vec3A) -> Vec3A {
        let size = self.recipe.size;
        let at = at * size as f32 - 0.5;
        let floor = at.floor();
        let share = at - floor;

        // The texels on each side, wrapped, as offsets into the list.
        let period = Vec3A::splat(size as f32);
        let wrapped = floor - ((floor + 0.5) / period).floor() * period;
        let low = wrapped.as_uvec3().min(UVec3::splat(size - 1));
        let high = UVec3::select((low + 1).cmpeq(UVec3::splat(size)), UVec3::ZERO, low + 1);
        let strides = UVec3::new(1, size, size * size);
        let low = (low * strides).as_usizevec3();
        let high = (high * strides).as_usizevec3();

        let along_x =
            |row: usize| self.directions[row + low.x].lerp(self.directions[row + high.x], share.x);
        let along_y = |layer: usize| along_x(layer + low.y).lerp(along_x(layer + high.y), share.y);
        along_y(low.z).lerp(along_y(high.z), share.z)
    }
}

/// Three independent channels, with this many cells between repeats.
fn perlin(at: Vec3, period: u32, seed: u64) -> Vec3A {
    let at = at * period as f32 + LATTICE_OFFSET;
    let cell = at.floor().as_ivec3();
    let within = at - at.floor();
    let fade = within.powf(3.0) * (within * (within * 6.0 - 15.0) + 10.0);
    let corner = |bits: i32| {
        let step = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let [x, y, z] = ((cell + step) % period as i32).as_u64vec3().to_array();
        let hash = mixed(seed ^ (x | y << 20 | z << 40));
        let arm = within - step.as_vec3();
        let weight = Vec3::select(step.cmpeq(IVec3::ONE), fade, 1.0 - fade).element_product();
        Vec3A::from([0, 1, 2].map(|channel| gradient(hash, channel).dot(arm))) * weight
    };
    (0..8).map(corner).sum::<Vec3A>() / USUAL_PEAK
}

/// A unit vector from 21 bits of a hash: seven for each axis.
fn gradient(hash: u64, channel: u64) -> Vec3 {
    let component = |shift: u64| (hash >> (21 * channel + shift) & 127) as f32 - 63.5;
    Vec3::new(component(0), component(7), component(14)).normalize()
}

/// SplitMix64's finaliser.
fn mixed(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
