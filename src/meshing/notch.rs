//! Edges of the skin that cut across a crease of the model. Samples miss them where the notch is narrow.

use glam::DVec3;
use rayon::prelude::*;

use super::cell::{CellId, Edge, Limits, OUTSIDE, Patch, skin_opposite, with_corner_replaced};
use super::complex::Complex;
use super::fit::Tolerance;

/// A flip is taken if it leaves less than this share of the distance: it has found the crease.
const ONTO_CREASE: f64 = 0.3;
/// A neighbouring edge under this share of a stray edge's length may be what blocks the flip.
const SHORT_SHARE: f64 = 0.5;

impl Complex {
    /// The edges of the skin whose middles are further from the model than their ends, by more than `least`.
    pub fn stray_edges(&self, least: f64) -> Vec<Edge> {
        let sides = self
            .skin()
            .map(|cell| self.corners(cell))
            .flat_map(|[a, b, c, _]| [[a, b], [b, c], [c, a]]);
        let edges: Vec<_> = sides.filter(|[a, b]| a < b).collect();
        let is_stray = |&edge: &Edge| {
            !self.fit.is_near_model(self.middle(edge), least) && self.stray(edge) > least
        };
        edges.into_par_iter().filter(is_stray).collect()
    }

    /// How much further from the model an edge's middle is than its ends.
    fn stray(&self, edge: Edge) -> f64 {
        let distance = |point: DVec3| self.fit.on_model(point).distance(point);
        distance(self.middle(edge))
            - distance(self.point(edge[0])).max(distance(self.point(edge[1])))
    }

    /// Brings a stray edge onto the crease, by the least change that works.
    pub fn try_close_notch(&mut self, edge: Edge, limits: Limits, patch: &mut Patch) -> bool {
        let sides: Vec<_> = self
            .around_edge(edge)
            .filter(|&cell| self.is_skin(cell))
            .collect();
        let [left, right] = sides[..] else {
            return false;
        };
        let tip = |cell| {
            self.corners(cell)
                .into_iter()
                .find(|corner| !edge.contains(corner))
                .unwrap_or(OUTSIDE)
        };
        let across = [tip(left), tip(right)];
        let stray = self.stray(edge);

        // If the crease runs between the two tips, flip the edge, or else fill the notch with a tet.
        if self.stray(across) < ONTO_CREASE * stray && !self.has_edge(across) {
            let tolerance = Tolerance::OrNoWorse(limits.error);
            if self.try_remove_edge(edge, limits.quality, tolerance, patch)
                || self.try_fill_notch(edge, across, sides, limits)
            {
                return true;
            }
        }

        // Only a deep notch is worth a collapse or a new vertex.
        stray > limits.error
            && (self.try_collapse_beside(edge, across, limits, patch)
                || self.try_split(edge, self.fit.on_model(self.middle(edge)), limits))
    }

    /// Lays a tet on the edge's two triangles, whose tips are `across`, in the same order.
    fn try_fill_notch(
        &mut self,
        edge: Edge,
        across: Edge,
        sides: Vec<CellId>,
        limits: Limits,
    ) -> bool {
        let tet = with_corner_replaced(self.corners(sides[0]), OUTSIDE, across[1]);
        let patch = Patch {
            old: sides,
            new: vec![
                tet,
                skin_opposite(tet, edge[0]),
                skin_opposite(tet, edge[1]),
            ],
        };
        self.try_replace(&patch, limits)
    }

    /// Collapses one of the short edges from an end of `edge` to an end of `across`.
    fn try_collapse_beside(
        &mut self,
        edge: Edge,
        across: Edge,
        limits: Limits,
        patch: &mut Patch,
    ) -> bool {
        let short = SHORT_SHARE * self.length(edge);
        for end in edge {
            for tip in across {
                let side = [end, tip];
                if self.length(side) < short
                    && self.try_collapse(side, f64::INFINITY, limits, patch)
                {
                    return true;
                }
            }
        }
        false
    }
}
