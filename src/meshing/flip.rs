//! Taking out an edge, and filling the ring around it in the best way (Shewchuk 2002).

use super::complex::{Complex, Edge, OUTSIDE, Patch, Vertex, with_last};
use super::fit::Tolerance;

const MAX_RING: usize = 8;

impl Complex {
    /// Makes the change only if every new tet is better than `least`. On the skin it flips the edge.
    pub fn try_remove_edge(
        &mut self,
        [a, b]: Edge,
        least: f64,
        tolerance: Tolerance,
        patch: &mut Patch,
    ) -> bool {
        patch.old.clear();
        patch.old.extend(self.around_edge([a, b]));
        let Some((ring, count)) = self.ring([a, b], patch) else {
            return false;
        };
        let is_on_skin = count < patch.old.len();
        let [first, last] = [ring[0], ring[count - 1]];

        // The best worst tet of each run of the ring, and the vertex that its closing edge joins.
        let mut best = [[(f64::INFINITY, 0); MAX_RING]; MAX_RING];
        for (i, j) in (2..count).flat_map(|span| (0..count - span).map(move |i| (i, i + span))) {
            best[i][j] = (least, 0);
            for k in i + 1..j {
                let mut worst = best[i][k].0.min(best[k][j].0);
                for tet in [
                    [ring[i], ring[k], ring[j], b],
                    [ring[k], ring[i], ring[j], a],
                ] {
                    worst = if worst > best[i][j].0 {
                        worst.min(self.quality_of(tet))
                    } else {
                        worst
                    };
                }
                best[i][j] = if worst > best[i][j].0 {
                    (worst, k)
                } else {
                    best[i][j]
                };
            }
        }
        if best[0][count - 1].0 <= least {
            return false;
        }

        if !is_on_skin
            && count == 3
            && self
                .around_edge([first, last])
                .any(|cell| self.corners(cell).contains(&ring[1]))
        {
            return false;
        }
        patch.new.clear();
        let mut runs = vec![(0, count - 1)];
        while let Some((i, j)) = runs.pop() {
            let k = best[i][j].1;
            if j > i + 1 {
                if (is_on_skin || j - i < count - 1) && self.has_edge([ring[i], ring[j]]) {
                    return false;
                }
                patch.new.extend([
                    [ring[i], ring[k], ring[j], b],
                    [ring[k], ring[i], ring[j], a],
                ]);
                runs.extend([(i, k), (k, j)]);
            }
        }
        if is_on_skin {
            // With a ring of two, this peels a tet off, and brings its buried edge to the skin.
            if count == 2
                && self
                    .around_edge([first, last])
                    .any(|cell| self.is_skin(cell))
            {
                return false;
            }
            patch.new.extend(
                [[first, last, OUTSIDE, b], [last, first, OUTSIDE, a]]
                    .map(|cell| with_last(cell, OUTSIDE)),
            );
        }
        let allowed = self.skin_fits(&patch.old, patch.new.iter().copied(), tolerance);
        if allowed {
            self.replace(patch);
        }
        allowed
    }

    /// The vertices around an edge, in turn. On the skin they run from one triangle to the other.
    fn ring(&self, [a, b]: Edge, patch: &Patch) -> Option<([Vertex; MAX_RING], usize)> {
        if !(3..=MAX_RING).contains(&patch.old.len()) {
            return None;
        }
        // Each cell as (a, b, from, to), upright.
        let mut steps = [[OUTSIDE; 2]; MAX_RING];
        for (step, &cell) in steps.iter_mut().zip(&patch.old) {
            let [x, y, z, _] = with_last(self.corners(cell), b);
            *step = if x == a {
                [y, z]
            } else if y == a {
                [z, x]
            } else {
                [x, y]
            };
        }
        let steps = &steps[..patch.old.len()];
        let next = |from: Vertex| {
            steps
                .iter()
                .find(|step| step[0] == from)
                .map(|step| step[1])
        };
        let (mut ring, mut at) = ([OUTSIDE; MAX_RING], next(OUTSIDE).unwrap_or(steps[0][0]));
        let count = steps.len() - usize::from(next(OUTSIDE).is_some());
        for vertex in &mut ring[..count] {
            (*vertex, at) = (at, next(at)?);
        }
        Some((ring, count))
    }
}
