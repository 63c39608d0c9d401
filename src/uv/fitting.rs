//! What both layouts need to fit shapes into the unit square.

use std::ops::Range;

use glam::DVec2;

/// The lowest and highest corners of the box around some points.
pub(crate) fn extent(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    points
        .into_iter()
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], at| {
            [low.min(at), high.max(at)]
        })
}

/// Bisects for the largest scale at which `attempt` succeeds, and gives what it made.
///
/// `best` is the result at `scales.start`, and `scales.end` is known to be too large.
pub(super) fn largest_fit<T>(
    mut best: T,
    mut scales: Range<f64>,
    steps: u32,
    attempt: impl Fn(f64) -> Option<T>,
) -> T {
    for _ in 0..steps {
        let scale = scales.start.midpoint(scales.end);
        match attempt(scale) {
            Some(found) => {
                best = found;
                scales.start = scale;
            }
            None => scales.end = scale,
        }
    }
    best
}
