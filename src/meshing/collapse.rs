//! Merging a vertex into its neighbour.

use super::complex::{Complex, Edge, Limits, OUTSIDE, Patch, Vertex, with_corner_replaced};
use super::fit::Tolerance;
use crate::mesh::sorted;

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
        let edge = if self.around(a).len() <= self.around(b).len() {
            [a, b]
        } else {
            [b, a]
        };
        [edge, [edge[1], edge[0]]]
            .into_iter()
            .any(|[gone, kept]| self.try_merge(gone, kept, longest, limits, patch))
    }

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
        let (least, target) = (
            self.worst(self.around(gone)).min(limits.quality).max(1e-12),
            self.point(kept),
        );
        let (mut shares_edge, mut shares_skin) = (false, false);
        patch.new.clear();
        for corners in self.around(gone).iter().map(|&cell| self.corners(cell)) {
            if corners.contains(&kept) {
                (shares_edge, shares_skin) = (true, shares_skin || corners[3] == OUTSIDE);
                continue;
            }
            let merged = with_corner_replaced(corners, gone, kept);
            if self.quality_of(merged) < least {
                return false;
            }
            patch.new.push(merged);
        }
        let is_short = |&corner: &Vertex| {
            corner == OUTSIDE || self.point(corner).distance_squared(target) <= longest * longest
        };
        if !shares_edge
            || is_on_skin != shares_skin
            || !patch.new.as_flattened().iter().all(is_short)
        {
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
        let others = |corners: [Vertex; 4]| {
            corners
                .into_iter()
                .filter(move |&corner| corner != gone && corner != kept)
        };
        let pair = |corners| {
            let mut others = others(corners);
            sorted([
                others.next().unwrap_or(OUTSIDE),
                others.next().unwrap_or(OUTSIDE),
            ])
        };
        let ring: Vec<Edge> = self
            .around_edge([gone, kept])
            .map(|cell| pair(self.corners(cell)))
            .collect();
        // The rest of each end's link: vertices off the ring, and chords across it.
        let beyond_ring = |end: Vertex, other_end: Vertex| {
            let mut found: Vec<Edge> = Vec::with_capacity(64);
            for corners in self
                .around(end)
                .iter()
                .map(|&cell| self.corners(cell))
                .filter(|c| !c.contains(&other_end))
            {
                let (mut on_ring, mut count) = ([0; 3], 0);
                for corner in others(corners) {
                    if ring.as_flattened().contains(&corner) {
                        on_ring[count] = corner;
                        count += 1;
                    } else if !found.contains(&[corner; 2]) {
                        found.push([corner; 2]);
                    }
                }
                let chords = [[0, 1], [0, 2], [1, 2]]
                    .into_iter()
                    .filter(|ends| ends[1] < count);
                found.extend(
                    chords
                        .map(|ends| sorted(ends.map(|i| on_ring[i])))
                        .filter(|chord| !ring.contains(chord)),
                );
                // A cell that caps a ring of three.
                found.extend((count == 3).then_some([OUTSIDE; 2]));
            }
            found
        };
        let (ours, theirs) = (beyond_ring(gone, kept), beyond_ring(kept, gone));
        !ours.iter().any(|simplex| theirs.contains(simplex))
    }
}
