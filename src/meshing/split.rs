//! Adding a vertex on an edge.

use glam::DVec3;

use super::cell::{CellId, Edge, Limits, Patch, Vertex, with_corner_replaced};
use super::complex::Complex;
use super::fit::{Link, Tolerance};
use super::samples::Kind;

/// A flip is enough if it leaves no more than this share of a triangle's error.
const ERROR_LEFT_BY_FLIP: f64 = 0.7;
/// This is added to each edge's weight, so that for a sample at a corner the longest edge is chosen.
const BASE_SAG: f32 = 0.01;

impl Complex {
    /// The patch that splits an edge at a point. The vertex is added now, but belongs to nothing
    /// until the patch is applied.
    pub fn split_patch(&mut self, edge: Edge, point: DVec3) -> Patch {
        let middle = self.add_vertex(point);
        let old: Vec<_> = self.around_edge(edge).collect();
        let halves =
            |&cell: &CellId| edge.map(|end| with_corner_replaced(self.corners(cell), end, middle));
        Patch {
            new: old.iter().flat_map(halves).collect(),
            old,
        }
    }

    /// Splits an edge, and moves the new vertex to a better place.
    pub fn try_split(&mut self, edge: Edge, point: DVec3, limits: Limits) -> bool {
        let patch = self.split_patch(edge, point);
        let middle = self.points.len() as Vertex - 1;
        let done = !patch.old.is_empty() && self.try_replace(&patch, limits);
        if done {
            self.try_relax(middle, limits, limits.quality);
        }
        done
    }

    /// Brings a triangle of the skin nearer its furthest sample, by a flip or with a new vertex.
    pub fn try_refine(
        &mut self,
        cell: CellId,
        shortest: f64,
        limits: Limits,
        patch: &mut Patch,
    ) -> bool {
        let Some(link) = self
            .fit
            .links(cell)
            .max_by(|a, b| a.error.total_cmp(&b.error))
        else {
            return false;
        };
        let Link {
            sample,
            weights,
            error,
            ..
        } = *link;
        let corners = self.corners(cell);
        let opposite = |i: usize| [corners[(i + 1) % 3], corners[(i + 2) % 3]];
        // Choose the edge whose sag counts most at the sample: a long one whose ends both weigh much there.
        let sag = |&i: &usize| {
            f64::from(weights[(i + 1) % 3] * weights[(i + 2) % 3] + BASE_SAG)
                * self.length(opposite(i))
        };
        let edge = opposite((0..3).max_by(|i, j| sag(i).total_cmp(&sag(j))).unwrap_or(0));
        let tolerance = Tolerance::Within(ERROR_LEFT_BY_FLIP * f64::from(error));
        if self.try_remove_edge(edge, limits.quality, tolerance, patch) {
            return true;
        }

        // Otherwise split it, with the new vertex on the sample's plane, crease or corner.
        let middle = self.middle(edge);
        let point = match sample.kind {
            Kind::Smooth => middle + sample.normal * sample.normal.dot(sample.point - middle),
            Kind::Crease(along) => {
                sample.point
                    + (middle - sample.point)
                        .project_onto_normalized(along.as_dvec3())
                        .clamp_length_max(shortest)
            }
            Kind::Corner => sample.point,
        };
        edge.iter()
            .all(|&end| self.point(end).distance(point) > shortest)
            && self.fit.allows(middle, point, limits.error)
            && self.try_split(edge, point, limits)
    }
}
