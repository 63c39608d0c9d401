//! The order in which the local changes are tried.
//!
//! Qualities here are sines of a tet's worst angle, as [`quality`](super::quality::quality) gives them.

use super::cell::{CellId, Edge, Limits, Patch, Vertex};
use super::complex::Complex;
use super::fit::Tolerance;
use super::plan::{MAX_EXCESS, Plan};
use super::quality::MIN_GAIN;
use crate::error::Result;
use crate::mesh::geometry::TET_EDGES;
use crate::progress::Progress;

/// No tet should end below this, which is 12 degrees.
const POOR: f64 = 0.21;
/// A collapse may make a tet as bad as this.
const FAIR: f64 = 0.3;
/// At the end, tets below this are worked on.
const GOOD: f64 = 0.42;
/// While the model's shape comes first, a tet need only keep this quality, and is mended later.
const UPRIGHT: f64 = 0.04;
/// Closing a notch at the end may leave a poor tet, since mending follows.
const AFTER_NOTCH: f64 = 0.7 * POOR;

/// For the first so many rounds, the model's shape matters more than the tets' quality.
const SHAPING_ROUNDS: usize = 3;
/// This bounds each loop that may never reach its goal.
const MAX_ROUNDS: usize = 30;

/// Collapsing stops at this percentage of the budget, which leaves room for later splits.
const COLLAPSE_TO_PERCENT: usize = 98;
/// A mesh with less than this percentage of the budget has its longest edges split.
const FILL_TO_PERCENT: usize = 97;

struct Improver<'a> {
    complex: &'a mut Complex,
    plan: &'a Plan,
    limits: Limits,
    /// Room for the change that is being tried.
    patch: Patch,
    /// When bad tets were last worked on. At 0, all are tried again.
    mended: u32,
}

/// Takes a carved lattice to about the budgeted number of well-shaped tets.
pub(super) fn to_budget(complex: &mut Complex, plan: &Plan, progress: &Progress) -> Result<()> {
    let mut improver = Improver {
        complex,
        plan,
        limits: Limits {
            quality: FAIR,
            error: plan.tolerance,
        },
        patch: Patch::default(),
        mended: 0,
    };
    // Carving leaves many short edges, which go whatever the budget.
    improver.collapse(0.25 * plan.cell, 0);
    progress.reach(0.3)?;
    improver.collapse(0.5 * plan.cell, 0);
    progress.reach(0.45)?;

    improver.coarsen(progress)?;
    improver.fill_budget();

    improver.mended = 0;
    for fraction in [0.9, 0.95] {
        improver.close_notches(AFTER_NOTCH);
        improver.mend(GOOD, improver.limits.error, false);
        improver.relax(POOR);
        progress.reach(fraction)?;
    }
    improver.rescue();
    Ok(())
}

impl Improver<'_> {
    /// Improves and collapses in rounds, with looser limits each time, until the budget is met.
    fn coarsen(&mut self, progress: &Progress) -> Result<()> {
        /// In cells. The first round collapses edges a little longer than those that are gone already.
        const FIRST_SHORTEST: f64 = 0.55;
        /// It gives up if so many more rounds, at the last one's pace, would not meet the budget.
        const ROUNDS_AHEAD: i32 = 8;
        let budget = self.plan.tets;
        let tets_at_start = self.complex.tet_count() as f32;
        let mut shortest = FIRST_SHORTEST * self.plan.cell;
        let mut last_excess = f64::INFINITY;
        for round in 0..MAX_ROUNDS {
            self.mend(FAIR, self.limits.error, false);
            if round < SHAPING_ROUNDS {
                self.relax(UPRIGHT);
                self.refine();
                self.close_notches(UPRIGHT);
            } else {
                self.relax(POOR);
            }

            let excess = self.complex.tet_count() as f64 / budget as f64;
            let forecast = excess * (excess / last_excess).powi(ROUNDS_AHEAD);
            let is_stuck = round > SHAPING_ROUNDS + 2 && forecast > MAX_EXCESS;
            let is_done = excess <= 1.0 && round + 1 >= SHAPING_ROUNDS;
            if is_stuck || is_done {
                break;
            }
            last_excess = excess;

            // The further over the budget, the faster the limits loosen, but never so fast as to overshoot much.
            if round > 0 {
                shortest *= excess.powf(0.4).clamp(1.05, 1.3);
                self.limits.error *= excess.powf(0.6).clamp(1.05, 1.5);
            }
            self.collapse(shortest, budget * COLLAPSE_TO_PERCENT / 100);
            let left = (self.complex.tet_count() as f32 - budget as f32)
                / (tets_at_start - budget as f32).max(1.0);
            progress.reach(0.85 - 0.4 * left.clamp(0.0, 1.0))?;
        }
        Ok(())
    }

    /// The edges whose lengths pass, shortest first.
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

    /// Collapses edges under `shortest`, shortest first, until there are only `enough` tets.
    fn collapse(&mut self, shortest: f64, enough: usize) {
        /// No edge may grow to more than this many times `shortest` or a cell, which keeps sizes even.
        const MAX_STRETCH: f64 = 2.2;
        let longest = MAX_STRETCH * shortest.max(self.plan.cell);
        for edge in self.edges_by_length(|length| length < shortest) {
            if self.complex.tet_count() <= enough {
                break;
            }
            let has_both_ends = edge.iter().all(|&end| !self.complex.around(end).is_empty());
            if has_both_ends {
                self.complex
                    .try_collapse(edge, longest, self.limits, &mut self.patch);
            }
        }
    }

    /// Smooths every vertex. Reaching a crease or a corner may cost quality down to `for_features`.
    fn relax(&mut self, for_features: f64) {
        for vertex in self.complex.vertices().collect::<Vec<_>>() {
            self.complex.try_relax(vertex, self.limits, for_features);
        }
    }

    /// Flips or splits each triangle of the skin that is too far from its samples.
    fn refine(&mut self) {
        /// This is over 1, so that what a collapse has just allowed is not undone.
        const TOO_FAR: f64 = 1.2;
        /// A new vertex keeps a cell divided by this from its edge's ends.
        const FINEST_DIVISION: f64 = 8.0;
        let limits = self.limits.with_quality(UPRIGHT);
        let shortest = self.plan.cell / FINEST_DIVISION;
        for cell in self.complex.skin().collect::<Vec<_>>() {
            // An earlier change may have given this cell's slot to a tet.
            if self.complex.is_skin(cell) && self.complex.fit.error(cell) > TOO_FAR * limits.error {
                self.complex
                    .try_refine(cell, shortest, limits, &mut self.patch);
            }
        }
    }

    fn close_notches(&mut self, quality: f64) {
        /// A notch shows even when it is only this share of the allowed error deep.
        const VISIBLE_SHARE: f64 = 0.3;
        let limits = self.limits.with_quality(quality);
        for edge in self.complex.stray_edges(VISIBLE_SHARE * limits.error) {
            self.complex.try_close_notch(edge, limits, &mut self.patch);
        }
    }

    /// Splits the longest quarter of the edges, again and again, until the budget is nearly used.
    fn fill_budget(&mut self) {
        let wanted = self.plan.tets * FILL_TO_PERCENT / 100;
        let limits = self.limits.with_quality(POOR);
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
        let since = self.mended;
        self.mended = self.complex.now();
        for tet in self.worse_than(quality) {
            // An earlier change may have mended or removed it.
            let current = self.complex.quality(tet);
            if current >= quality {
                continue;
            }
            let corners = self.complex.corners(tet);
            let has_changed = |&corner: &Vertex| self.complex.has_changed_since(corner, since);
            if !corners.iter().any(has_changed) {
                continue;
            }

            let tolerance = Tolerance::OrNoWorse(error);
            let flipped = edges_of(corners).into_iter().any(|edge| {
                self.complex
                    .try_remove_edge(edge, MIN_GAIN * current, tolerance, &mut self.patch)
            });
            if flipped {
                continue;
            }
            for corner in corners {
                if self.complex.quality(tet) < quality {
                    self.complex.try_climb(corner, error, may_leave_model);
                }
            }
        }
    }

    /// The last poor tets get every change, and more and more freedom from the model.
    fn rescue(&mut self) {
        /// The allowed error grows by this in each round.
        const ERROR_GROWTH: f64 = 1.2;
        /// Mending one tet may free its neighbour, so each round mends so many times.
        const MENDS_PER_ROUND: usize = 3;
        /// From this round on, a vertex may move off the model's surface.
        const FIRST_FREE_ROUND: i32 = 3;
        /// A split may make things worse before they get better, so it is tried only once in so many rounds.
        const ROUNDS_PER_SPLIT: i32 = 3;
        for round in 0..MAX_ROUNDS as i32 {
            let error = self.limits.error * ERROR_GROWTH.powi(round);
            self.mended = 0;
            for _ in 0..MENDS_PER_ROUND {
                self.mend(POOR, error, round >= FIRST_FREE_ROUND);
            }
            let poor = self.worse_than(POOR);
            if poor.is_empty() {
                return;
            }
            let may_split = (round + 1) % ROUNDS_PER_SPLIT == 0;
            for tet in poor {
                self.remove_if_poor(tet, error, may_split);
            }
        }
    }

    /// Collapses the shortest edge of a poor tet that will go, or else splits its longest.
    fn remove_if_poor(&mut self, tet: CellId, error: f64, may_split: bool) {
        if self.complex.quality(tet) >= POOR {
            return;
        }
        let mut edges = edges_of(self.complex.corners(tet));
        edges.sort_by(|&a, &b| self.complex.length(a).total_cmp(&self.complex.length(b)));
        let limits = Limits {
            quality: POOR,
            error,
        };
        let collapsed = edges.into_iter().any(|edge| {
            self.complex
                .try_collapse(edge, f64::INFINITY, limits, &mut self.patch)
        });
        if !collapsed && may_split {
            let [.., longest] = edges;
            let patch = self
                .complex
                .split_patch(longest, self.complex.middle(longest));
            self.complex.replace(&patch);
        }
    }
}

fn edges_of(corners: [Vertex; 4]) -> [Edge; 6] {
    TET_EDGES.map(|ends| ends.map(|end| corners[end]))
}
