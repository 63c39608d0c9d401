//! The order in which the local changes are tried.

use super::complex::{CellId, Complex, Edge, Limits, Patch};
use super::fit::Tolerance;
use super::plan::{MAX_EXCESS, Plan};
use crate::mesh::geometry::TET_EDGES;
use crate::{Progress, Result};

/// Qualities, as sines. No tet should end below the first, at 12 degrees. A collapse may go down to the
/// second, and tets below the third are worked on.
const POOR: f64 = 0.21;
const FAIR: f64 = 0.3;
const GOOD: f64 = 0.42;
/// In so many rounds, the model's shape comes first: a tet need only keep this quality, and is mended later.
const SHAPING_ROUNDS: usize = 3;
const UPRIGHT: f64 = 0.04;
const MAX_ROUNDS: usize = 30;

struct Improver<'a> {
    complex: &'a mut Complex,
    plan: &'a Plan,
    limits: Limits,
    patch: Patch,
    /// When bad tets were last worked on.
    mended: u32,
}

pub(super) fn to_budget(complex: &mut Complex, plan: &Plan, progress: &Progress) -> Result<()> {
    let limits = Limits {
        quality: FAIR,
        error: plan.tolerance,
    };
    let mut improver = Improver {
        complex,
        plan,
        limits,
        patch: Patch::default(),
        mended: 0,
    };
    for (shortest, fraction) in [(0.25, 0.3), (0.5, 0.45)] {
        improver.collapse(shortest * plan.cell, 0);
        progress.reach(fraction)?;
    }
    let (mut shortest, start) = (0.55 * plan.cell, improver.complex.tet_count() as f32);
    let mut last_excess = f64::INFINITY;
    for round in 0..MAX_ROUNDS {
        improver.mend(FAIR, improver.limits.error, false);
        if round < SHAPING_ROUNDS {
            improver.relax(UPRIGHT);
            improver.refine();
            improver.close_notches(UPRIGHT);
        } else {
            improver.relax(POOR);
        }
        let excess = improver.complex.tet_count() as f64 / plan.tets as f64;
        // At this pace, the budget is too many rounds away.
        let is_stuck =
            round > SHAPING_ROUNDS + 2 && excess * (excess / last_excess).powi(8) > MAX_EXCESS;
        last_excess = excess;
        if is_stuck || (excess <= 1.0 && round + 1 >= SHAPING_ROUNDS) {
            break;
        }
        if round > 0 {
            shortest *= excess.powf(0.4).clamp(1.05, 1.3);
            improver.limits.error *= excess.powf(0.6).clamp(1.05, 1.5);
        }
        improver.collapse(shortest, plan.tets * 98 / 100);
        let left = (improver.complex.tet_count() as f32 - plan.tets as f32)
            / (start - plan.tets as f32).max(1.0);
        progress.reach(0.85 - 0.4 * left.clamp(0.0, 1.0))?;
    }
    improver.fill_budget();
    improver.mended = 0;
    for fraction in [0.9, 0.95] {
        improver.close_notches(0.7 * POOR);
        improver.mend(GOOD, improver.limits.error, false);
        improver.relax(POOR);
        progress.reach(fraction)?;
    }
    improver.rescue();
    Ok(())
}

impl Improver<'_> {
    fn edges_by_length(&self, keep: impl Fn(f64) -> bool) -> Vec<Edge> {
        let lengths = self
            .complex
            .edges()
            .into_iter()
            .map(|edge| (self.complex.length(edge), edge));
        let mut edges: Vec<_> = lengths.filter(|&(length, _)| keep(length)).collect();
        edges.sort_unstable_by_key(|&(length, edge)| (length.to_bits(), edge));
        edges.into_iter().map(|(_, edge)| edge).collect()
    }

    /// Shortest first, until there are only `enough` tets.
    fn collapse(&mut self, shortest: f64, enough: usize) {
        let longest = 2.2 * shortest.max(self.plan.cell);
        for edge in self.edges_by_length(|length| length < shortest) {
            if self.complex.tet_count() <= enough {
                break;
            }
            if edge.iter().all(|&end| !self.complex.around(end).is_empty()) {
                self.complex
                    .try_collapse(edge, longest, self.limits, &mut self.patch);
            }
        }
    }

    fn relax(&mut self, for_features: f64) {
        for vertex in self.complex.vertices().collect::<Vec<_>>() {
            self.complex.try_relax(vertex, self.limits, for_features);
        }
    }

    fn refine(&mut self) {
        let is_far = |complex: &Complex, cell: CellId| {
            complex.is_skin(cell) && complex.fit.error(cell) > 1.2 * self.limits.error
        };
        let limits = Limits {
            quality: UPRIGHT,
            ..self.limits
        };
        for cell in self.complex.skin().collect::<Vec<_>>() {
            if is_far(self.complex, cell) {
                self.complex
                    .try_refine(cell, self.plan.cell / 8.0, limits, &mut self.patch);
            }
        }
    }

    fn close_notches(&mut self, quality: f64) {
        for edge in self.complex.stray_edges(0.3 * self.limits.error) {
            self.complex.try_close_notch(
                edge,
                Limits {
                    quality,
                    ..self.limits
                },
                &mut self.patch,
            );
        }
    }

    fn fill_budget(&mut self) {
        let (wanted, limits) = (
            self.plan.tets * 97 / 100,
            Limits {
                quality: POOR,
                ..self.limits
            },
        );
        for _ in 0..MAX_ROUNDS {
            if self.complex.tet_count() >= wanted {
                break;
            }
            let edges = self.edges_by_length(|_| true);
            for &edge in edges.iter().rev().take(edges.len() / 4 + 1) {
                if self.complex.tet_count() < wanted {
                    self.complex
                        .try_split(edge, self.complex.middle(edge), limits);
                }
            }
        }
    }

    fn worse_than(&self, quality: f64) -> Vec<CellId> {
        self.complex
            .tets()
            .filter(|&tet| self.complex.quality(tet) < quality)
            .collect()
    }

    /// Flips and moves around each bad tet whose neighbourhood has changed since the last try.
    fn mend(&mut self, quality: f64, error: f64, may_leave_model: bool) {
        let since = std::mem::replace(&mut self.mended, self.complex.now());
        for tet in self.worse_than(quality) {
            let (corners, worst) = (self.complex.corners(tet), self.complex.quality(tet));
            if worst >= quality
                || !corners
                    .iter()
                    .any(|&corner| self.complex.has_changed_since(corner, since))
            {
                continue;
            }
            let edges = TET_EDGES.map(|ends| ends.map(|end| corners[end]));
            if !edges.into_iter().any(|edge| {
                self.complex.try_remove_edge(
                    edge,
                    1.01 * worst,
                    Tolerance::OrNoWorse(error),
                    &mut self.patch,
                )
            }) {
                for corner in corners {
                    if self.complex.quality(tet) < quality {
                        self.complex.try_climb(corner, error, may_leave_model);
                    }
                }
            }
        }
    }

    /// The last poor tets get every change, and more and more freedom from the model.
    fn rescue(&mut self) {
        for round in 0..MAX_ROUNDS as i32 {
            let error = self.limits.error * 1.2f64.powi(round);
            self.mended = 0;
            (0..3).for_each(|_| self.mend(POOR, error, round >= 3));
            let poor = self.worse_than(POOR);
            if poor.is_empty() {
                return;
            }
            for tet in poor {
                let (corners, worst) = (self.complex.corners(tet), self.complex.quality(tet));
                if worst >= POOR {
                    continue;
                }
                let mut edges = TET_EDGES.map(|ends| ends.map(|end| corners[end]));
                edges.sort_by(|&a, &b| self.complex.length(a).total_cmp(&self.complex.length(b)));
                let limits = Limits {
                    quality: POOR,
                    error,
                };
                if !edges.into_iter().any(|edge| {
                    self.complex
                        .try_collapse(edge, f64::INFINITY, limits, &mut self.patch)
                }) && round % 3 == 2
                {
                    let patch = self
                        .complex
                        .split_patch(edges[5], self.complex.middle(edges[5]));
                    self.complex.replace(&patch);
                }
            }
        }
    }
}
