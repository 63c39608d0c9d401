//! Merging a vertex into its neighbour.

use super::cell::{Edge, Limits, OUTSIDE, Patch, Vertex, with_corner_replaced};
use super::complex::Complex;
use super::fit::Tolerance;
use crate::mesh::sorted;

/// However bad the old tets are, a new one must be better than this, so that none is inverted.
const MIN_QUALITY: f64 = 1e-12;

impl Complex {
    /// Collapses an edge either way, unless that would make one longer than `longest`.
    pub fn try_collapse(
        &mut self,
        [a, b]: Edge,
        longest: f64,
        limits: Limits,
        patch: &mut Patch,
    ) -> bool {
        // Taking out the vertex with fewer cells disturbs less.
        let [first, second] = if self.around(a).len() <= self.around(b).len() {
            [a, b]
        } else {
            [b, a]
        };
        self.try_merge(first, second, longest, limits, patch)
            || self.try_merge(second, first, longest, limits, patch)
    }

    /// Moves `gone` onto `kept`, if that keeps to the limits.
    fn try_merge(
        &mut self,
        gone: Vertex,
        kept: Vertex,
        longest: f64,
        limits: Limits,
        patch: &mut Patch,
    ) -> bool {
        let is_on_skin = self.is_on_skin(gone);
        if is_on_skin && !self.is_on_skin(kept) {
            return false;
        }

        // The cells around the edge vanish, and the others take `kept` for `gone`.
        let least = self
            .worst(self.around(gone))
            .min(limits.quality)
            .max(MIN_QUALITY);
        let mut shares_edge = false;
        let mut shares_skin = false;
        patch.new.clear();
        for corners in self.around(gone).iter().map(|&cell| self.corners(cell)) {
            if corners.contains(&kept) {
                shares_edge = true;
                shares_skin |= corners[3] == OUTSIDE;
                continue;
            }
            let merged = with_corner_replaced(corners, gone, kept);
            if self.quality_of(merged) < least {
                return false;
            }
            patch.new.push(merged);
        }

        // A vertex of the skin may only go along the skin.
        if !shares_edge || is_on_skin != shares_skin {
            return false;
        }
        let target = self.point(kept);
        let is_short = |&corner: &Vertex| {
            corner == OUTSIDE || self.point(corner).distance_squared(target) <= longest * longest
        };
        if !patch.new.as_flattened().iter().all(is_short) {
            return false;
        }

        patch.old.clear();
        patch.old.extend(self.around(gone));
        // Inside, upright tets are proof enough that the topology holds. The skin may have crossed itself.
        let allowed = !self.is_on_skin(kept)
            || (self.skin_fits(
                &patch.old,
                patch.new.iter().copied(),
                Tolerance::OrNoWorse(limits.error),
            ) && self.keeps_topology(gone, kept));
        if allowed {
            self.replace(patch);
        }
        allowed
    }

    /// The link condition (Dey et al. 1999): all that the two ends share must be around their edge.
    fn keeps_topology(&self, gone: Vertex, kept: Vertex) -> bool {
        let edge = [gone, kept];
        let opposite_edge = |cell| {
            let mut others = other_corners(self.corners(cell), edge);
            let first = others.next().unwrap_or(OUTSIDE);
            let second = others.next().unwrap_or(OUTSIDE);
            sorted([first, second])
        };
        let ring: Vec<Edge> = self.around_edge(edge).map(opposite_edge).collect();
        let ours = self.link_beyond_ring(gone, kept, &ring);
        let theirs = self.link_beyond_ring(kept, gone, &ring);
        !ours.iter().any(|simplex| theirs.contains(simplex))
    }

    /// The part of a vertex's link that is not in `ring`, the link of its edge to `other_end`.
    ///
    /// A vertex off the ring is listed as `[vertex; 2]`, a chord across the ring as its sorted ends,
    /// and a triangle that caps a ring of three as `[OUTSIDE; 2]`.
    fn link_beyond_ring(&self, end: Vertex, other_end: Vertex, ring: &[Edge]) -> Vec<Edge> {
        let mut found: Vec<Edge> = Vec::with_capacity(64);
        for &cell in self.around(end) {
            let corners = self.corners(cell);
            if corners.contains(&other_end) {
                continue;
            }
            let mut on_ring = [0; 3];
            let mut count = 0;
            for corner in other_corners(corners, [end, other_end]) {
                if ring.as_flattened().contains(&corner) {
                    on_ring[count] = corner;
                    count += 1;
                } else if !found.contains(&[corner; 2]) {
                    found.push([corner; 2]);
                }
            }
            for second in 1..count {
                for first in 0..second {
                    let chord = sorted([on_ring[first], on_ring[second]]);
                    if !ring.contains(&chord) {
                        found.push(chord);
                    }
                }
            }
            if count == 3 {
                found.push([OUTSIDE; 2]);
            }
        }
        found
    }
}

/// A cell's corners that are not ends of the edge.
fn other_corners(corners: [Vertex; 4], [a, b]: Edge) -> impl Iterator<Item = Vertex> {
    corners
        .into_iter()
        .filter(move |&corner| corner != a && corner != b)
}
