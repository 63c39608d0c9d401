//! Taking out an edge, and filling the ring around it in the best way (Shewchuk 2002).

use super::cell::{Edge, OUTSIDE, Patch, Vertex, with_last};
use super::complex::Complex;
use super::fit::Tolerance;

/// An edge with more cells than this is left alone: the search is cubic, and seldom succeeds there.
const MAX_RING: usize = 8;

/// The best way to fill the run of a ring from one vertex to a later one.
#[derive(Clone, Copy)]
struct Filling {
    /// The quality of its worst tet.
    quality: f64,
    /// The place in the ring of the vertex that makes a triangle with the run's ends.
    apex: usize,
}

/// A filling for each run, by the places of its first and last vertices.
type Fillings = [[Filling; MAX_RING]; MAX_RING];

impl Complex {
    /// Makes the change only if every new tet is better than `least`. On the skin it flips the edge.
    pub fn try_remove_edge(
        &mut self,
        edge: Edge,
        least: f64,
        tolerance: Tolerance,
        patch: &mut Patch,
    ) -> bool {
        patch.old.clear();
        patch.old.extend(self.around_edge(edge));
        let Some((ring, count)) = self.ring(edge, patch) else {
            return false;
        };
        let ring = &ring[..count];
        let is_on_skin = count < patch.old.len();
        let first = ring[0];
        let last = ring[count - 1];

        let fillings = self.best_fillings(edge, ring, least);
        if fillings[0][count - 1].quality <= least {
            return false;
        }

        // An inner ring of three becomes one face, which must not exist already.
        let has_face = || {
            self.around_edge([first, last])
                .any(|cell| self.corners(cell).contains(&ring[1]))
        };
        if !is_on_skin && count == 3 && has_face() {
            return false;
        }

        // Read the tets back from the table. No chord may be an edge already.
        patch.new.clear();
        let mut runs = vec![(0, count - 1)];
        while let Some((i, j)) = runs.pop() {
            if j <= i + 1 {
                continue;
            }
            let is_chord = is_on_skin || j - i < count - 1;
            if is_chord && self.has_edge([ring[i], ring[j]]) {
                return false;
            }
            let k = fillings[i][j].apex;
            debug_assert!((i + 1..j).contains(&k));
            patch.new.extend(tets_on([ring[i], ring[k], ring[j]], edge));
            runs.extend([(i, k), (k, j)]);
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
            let skin = tets_on([first, last, OUTSIDE], edge);
            patch.new.extend(skin.map(|cell| with_last(cell, OUTSIDE)));
        }
        let allowed = self.skin_fits(&patch.old, patch.new.iter().copied(), tolerance);
        if allowed {
            self.replace(patch);
        }
        allowed
    }

    /// Triangulates the ring by dynamic programming, from short runs to long ones. A run that
    /// cannot be filled better than `least` is given that quality.
    fn best_fillings(&self, edge: Edge, ring: &[Vertex], least: f64) -> Fillings {
        let nothing_to_fill = Filling {
            quality: f64::INFINITY,
            apex: 0,
        };
        let mut fillings = [[nothing_to_fill; MAX_RING]; MAX_RING];
        for span in 2..ring.len() {
            for i in 0..ring.len() - span {
                let j = i + span;
                let mut best = Filling {
                    quality: least,
                    apex: 0,
                };
                for apex in i + 1..j {
                    let mut quality = fillings[i][apex].quality.min(fillings[apex][j].quality);
                    for tet in tets_on([ring[i], ring[apex], ring[j]], edge) {
                        if quality > best.quality {
                            quality = quality.min(self.quality_of(tet));
                        }
                    }
                    if quality > best.quality {
                        best = Filling { quality, apex };
                    }
                }
                fillings[i][j] = best;
            }
        }
        fillings
    }

    /// The vertices around an edge, in turn, and their number. On the skin they run from one triangle to the other.
    fn ring(&self, [a, b]: Edge, patch: &Patch) -> Option<([Vertex; MAX_RING], usize)> {
        if !(3..=MAX_RING).contains(&patch.old.len()) {
            return None;
        }
        // Each cell is one step around the edge: its corners, upright, are (a, b, from, to).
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
        let mut ring = [OUTSIDE; MAX_RING];
        let mut at = next(OUTSIDE).unwrap_or(steps[0][0]);
        let count = steps.len() - usize::from(next(OUTSIDE).is_some());
        for vertex in &mut ring[..count] {
            *vertex = at;
            at = next(at)?;
        }
        Some((ring, count))
    }
}

/// The two cells that join a triangle of the ring to the ends of the edge.
fn tets_on([p, q, r]: [Vertex; 3], [a, b]: Edge) -> [[Vertex; 4]; 2] {
    [[p, q, r, b], [q, p, r, a]]
}
