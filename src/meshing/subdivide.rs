//! Dividing a model's triangle into pieces that are small enough to sample.

use glam::DVec3;

/// Visits the pieces of a triangle, halved until none is longer than the diagonal of a cube of side `spacing`.
pub(super) fn each_piece(triangle: [DVec3; 3], spacing: f64, mut visit: impl FnMut([DVec3; 3])) {
    let mut waiting = Vec::new();
    let mut next = Some(triangle);
    while let Some(piece) = next {
        let [a, b, c] = longest_edge_first(piece);
        if a.distance_squared(b) > 3.0 * spacing * spacing {
            waiting.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
        } else {
            visit(piece);
        }
        next = waiting.pop();
    }
}

/// The same triangle, turned so that its longest edge joins its first two corners.
fn longest_edge_first([a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    let length = |[from, to, _]: [DVec3; 3]| from.distance_squared(to);
    let mut best = [a, b, c];
    for turned in [[b, c, a], [c, a, b]] {
        if length(turned) > length(best) {
            best = turned;
        }
    }
    best
}
