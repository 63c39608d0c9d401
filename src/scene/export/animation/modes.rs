//! The few morph targets that stand for how some points deform through many frames.
//!
//! They are close to the principal components. Each is found by power iteration on the frames that are still too
//! far out, and is then taken out of all, until no point of any frame is.

use glam::Vec3;
use rayon::prelude::*;

use crate::error::Result;
use crate::progress::Progress;

/// More would bring each target nearer the best one, and hardly lessen their number.
const POWER_ITERATIONS: usize = 3;

/// How far each point is from its base in one frame.
pub(super) struct Deformation {
    pub offsets: Vec<Vec3>,
    /// How far out a point may be left.
    pub tolerance: f32,
}

pub(super) struct Mode {
    pub offsets: Vec<Vec3>,
    /// One for each frame, from -1 to 1.
    pub weights: Vec<f32>,
}

impl Deformation {
    /// Its worst point's error, over the tolerance.
    fn excess(&self) -> f32 {
        let squares = self.offsets.iter().map(|offset| offset.length_squared());
        squares.fold(0.0, f32::max).sqrt() / self.tolerance
    }
}

/// `progress` is only asked whether to stop.
pub(super) fn modes_of(mut frames: Vec<Deformation>, progress: &Progress) -> Result<Vec<Mode>> {
    let mut modes = Vec::new();
    // Each mode takes one dimension from the frames, so this many leave nothing but rounding.
    for _ in 0..frames.len() {
        progress.reach(0.0)?;
        let Some(direction) = leading_direction(&frames) else {
            break;
        };
        let take_out = |frame: &mut Deformation| {
            let amount = dot(&frame.offsets, &direction);
            add(&mut frame.offsets, &direction, -amount);
            amount
        };
        let amounts: Vec<_> = frames.par_iter_mut().map(take_out).collect();
        let greatest = amounts
            .iter()
            .map(|amount| amount.abs())
            .fold(0.0, f32::max);
        modes.push(Mode {
            offsets: direction.iter().map(|&part| part * greatest).collect(),
            weights: amounts.iter().map(|amount| amount / greatest).collect(),
        });
    }
    Ok(modes)
}

/// Of unit length. It is `None` if every frame is within its tolerance.
fn leading_direction(frames: &[Deformation]) -> Option<Vec<Vec3>> {
    let excesses: Vec<_> = frames.par_iter().map(Deformation::excess).collect();
    let mut too_far: Vec<_> = frames.iter().zip(excesses).collect();
    too_far.retain(|&(_, excess)| excess > 1.0);
    let (worst, _) = too_far.iter().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let mut direction = normalized(worst.offsets.clone())?;
    for _ in 0..POWER_ITERATIONS {
        let amounts: Vec<_> = (too_far.par_iter())
            .map(|(frame, _)| dot(&frame.offsets, &direction))
            .collect();
        direction.fill(Vec3::ZERO);
        for ((frame, _), amount) in too_far.iter().zip(amounts) {
            add(
                &mut direction,
                &frame.offsets,
                amount / frame.tolerance.powi(2),
            );
        }
        direction = normalized(direction)?;
    }
    Some(direction)
}

fn dot(first: &[Vec3], second: &[Vec3]) -> f32 {
    let products: Vec3 = first.iter().zip(second).map(|(a, b)| a * b).sum();
    products.element_sum()
}

fn add(sum: &mut [Vec3], term: &[Vec3], factor: f32) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += term * factor;
    }
}

fn normalized(mut vectors: Vec<Vec3>) -> Option<Vec<Vec3>> {
    let length = dot(&vectors, &vectors).sqrt();
    for vector in &mut vectors {
        *vector /= length;
    }
    length.is_normal().then_some(vectors)
}
