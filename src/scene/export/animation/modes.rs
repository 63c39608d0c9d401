//! The few modes that stand for how some points deform through many frames.
//!
//! They are close to the principal components. Each is found by power iteration on the frames that are still too
//! far out, and is then taken out of all, until no point of any frame is. A mode leaves alone the points that
//! are near enough already, so the later ones are sparse.

use glam::Vec3;
use rayon::prelude::*;

use crate::error::Result;
use crate::io::Mode;
use crate::progress::Progress;

/// More would bring each mode nearer the best one, and hardly lessen their number.
const POWER_ITERATIONS: usize = 3;
/// A mode fades out over the points whose errors fall from their tolerance to this share of it.
const FADE_END: f32 = 0.7;
/// A mode that would reach more than this share of the points is not worth keeping sparse.
const DENSE_SHARE: f32 = 0.8;

/// How far each point is from its base in one frame.
pub(super) struct Deformation {
    pub offsets: Vec<Vec3>,
    /// How far out a point may be left.
    pub tolerance: f32,
}

impl Deformation {
    fn longest_squared(&self) -> f32 {
        let squares = self.offsets.iter().map(|offset| offset.length_squared());
        squares.fold(0.0, f32::max)
    }
}

/// `progress` is only asked whether to stop.
pub(super) fn modes_of(mut frames: Vec<Deformation>, progress: &Progress) -> Result<Vec<Mode>> {
    let mut modes = Vec::new();
    // A dense mode takes one dimension from the frames, so as many as there are frames leave only rounding.
    let most_sparse = frames.len();
    while modes.len() < most_sparse + frames.len() {
        progress.reach(0.0)?;
        let is_too_far = |frame: &&Deformation| frame.longest_squared() > frame.tolerance.powi(2);
        let too_far: Vec<_> = frames.par_iter().filter(is_too_far).collect();
        let Some(offsets) = leading_direction(&too_far, modes.len() < most_sparse) else {
            break;
        };
        let take_out = |frame: &mut Deformation| {
            let amount = dot(&frame.offsets, &offsets);
            add(&mut frame.offsets, &offsets, -amount);
            amount
        };
        let amounts = frames.par_iter_mut().map(take_out).collect();
        modes.push(Mode { offsets, amounts });
    }
    Ok(modes)
}

/// Of unit length. It is `None` if there are no frames.
fn leading_direction(frames: &[&Deformation], may_be_sparse: bool) -> Option<Vec<Vec3>> {
    let by_error = frames.iter().map(|frame| (frame, frame.longest_squared()));
    let (worst, _) = by_error.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let reach = may_be_sparse.then(|| reach_in(frames)).flatten();
    let faded = |mut direction: Vec<Vec3>| {
        for (part, share) in direction.iter_mut().zip(reach.iter().flatten()) {
            *part *= share;
        }
        normalized(direction)
    };

    let mut direction = faded(worst.offsets.clone())?;
    for _ in 0..POWER_ITERATIONS {
        let amounts = frames
            .par_iter()
            .map(|frame| dot(&frame.offsets, &direction));
        let amounts: Vec<_> = amounts.collect();
        direction.fill(Vec3::ZERO);
        for (frame, amount) in frames.iter().zip(amounts) {
            add(
                &mut direction,
                &frame.offsets,
                amount / frame.tolerance.powi(2),
            );
        }
        direction = faded(direction)?;
    }
    Some(direction)
}

/// How much of a mode each point is to have, or `None` if nearly all need it.
fn reach_in(frames: &[&Deformation]) -> Option<Vec<f32>> {
    let mut squares = vec![0.0f32; frames.first()?.offsets.len()];
    for frame in frames {
        for (square, offset) in squares.iter_mut().zip(&frame.offsets) {
            *square = square.max(offset.length_squared() / frame.tolerance.powi(2));
        }
    }
    let share_of = |square: &f32| ((square.sqrt() - FADE_END) / (1.0 - FADE_END)).clamp(0.0, 1.0);
    let shares: Vec<_> = squares.iter().map(share_of).collect();
    let reached = shares.iter().filter(|&&share| share > 0.0).count();
    (reached as f32 <= DENSE_SHARE * shares.len() as f32).then_some(shares)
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
