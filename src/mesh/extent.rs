//! How large and how small a mesh may be.

use super::geometry::Bounds;
use crate::error::{Result, ensure};

/// In metres. Beyond this, products of coordinates overflow single precision in the solver.
pub const MAX_COORDINATE: f64 = 1e9;
/// Below this they underflow.
const MIN_LENGTH: f64 = 1e-7;

/// Fails if a mesh with these bounds is too far out or too small to simulate.
pub(super) fn check_extent(bounds: Bounds) -> Result<()> {
    let length = bounds.size().max_element();
    let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
    ensure!(
        reach <= MAX_COORDINATE,
        "the mesh would reach {reach:e} m from the origin; the limit is {MAX_COORDINATE:e}"
    );
    ensure!(
        length >= MIN_LENGTH,
        "the mesh would be {length:e} m long; the least is {MIN_LENGTH:e}"
    );
    Ok(())
}
