//! Edges of the skin that cut across a crease of the model. Samples miss them where the notch is narrow.

use glam::DVec3;
use rayon::prelude::*;

use super::complex::{Complex, Edge, Limits, OUTSIDE, Patch, with_last};
use super::fit::Tolerance;

/// A flip is taken if it leaves less than this share of the distance: it has found the crease.
const ONTO_CREASE: f64 = 0.3;

impl Complex {
    /// Those whose middles are further from the model than their ends, by more than `least`.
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

    fn stray(&self, edge: Edge) -> f64 {
        let distance = |point: DVec3| self.fit.on_model(point).distance(point);
        distance(self.middle(edge))
            - distance(self.point(edge[0])).max(distance(self.point(edge[1])))
    }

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
        let (across, stray) = ([tip(left), tip(right)], self.stray(edge));
        if self.stray(across) < ONTO_CREASE * stray && !self.has_edge(across) {
            if self.try_remove_edge(
                edge,
                limits.quality,
                Tolerance::OrNoWorse(limits.error),
                patch,
            ) {
                return true;
            }
            // A tet laid in the notch.
            let tet = self
                .corners(left)
                .map(|corner| if corner == OUTSIDE { across[1] } else { corner });
            let cover = |apex| {
                let [a, b, c, _] = with_last(tet, apex);
                [b, a, c, OUTSIDE]
            };
            if self.try_replace(
                &Patch {
                    old: sides,
                    new: vec![tet, cover(edge[0]), cover(edge[1])],
                },
                limits,
            ) {
                return true;
            }
        }
        stray > limits.error && {
            let nearby = [edge].into_iter().chain(
                edge.into_iter()
                    .flat_map(|end| across.map(|tip| [end, tip])),
            );
            let (length, mut nearby): (_, Vec<_>) = (self.length(edge), nearby.collect());
            nearby.retain(|&other| self.length(other) < 0.5 * length);
            nearby
                .into_iter()
                .any(|other| self.try_collapse(other, f64::INFINITY, limits, patch))
                || self.try_split(edge, self.fit.on_model(self.middle(edge)), limits)
        }
    }
}
