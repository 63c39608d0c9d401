//! Adding a vertex on an edge.

use glam::DVec3;

use super::complex::{CellId, Complex, Edge, Limits, Patch, with_corner_replaced};
use super::fit::Tolerance;
use super::samples::Kind;

impl Complex {
    /// Adds the vertex. It belongs to nothing until the patch is applied.
    pub fn split_patch(&mut self, edge: Edge, point: DVec3) -> Patch {
        let (middle, old): (_, Vec<_>) = (self.add_vertex(point), self.around_edge(edge).collect());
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
        let (middle, done) = (
            self.points.len() as u32 - 1,
            !patch.old.is_empty() && self.try_replace(&patch, limits),
        );
        if done {
            self.try_relax(middle, limits, limits.quality);
        }
        done
    }

    pub fn middle(&self, [a, b]: Edge) -> DVec3 {
        self.point(a).midpoint(self.point(b))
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
        let (sample, weights, error) = (link.sample, link.weights, f64::from(link.error));
        let corners = self.corners(cell);
        let opposite = |i: usize| [corners[(i + 1) % 3], corners[(i + 2) % 3]];
        // The sag of an edge's middle is felt where both its ends weigh much.
        let sag = |&i: &usize| {
            f64::from(weights[(i + 1) % 3] * weights[(i + 2) % 3] + 0.01) * self.length(opposite(i))
        };
        let edge = opposite((0..3).max_by(|i, j| sag(i).total_cmp(&sag(j))).unwrap_or(0));
        if self.try_remove_edge(edge, limits.quality, Tolerance::Within(0.7 * error), patch) {
            return true;
        }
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
