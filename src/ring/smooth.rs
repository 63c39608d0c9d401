//! Stage 4, surface smoothing: each point steps toward the weighted mean of its neighbours, or away from it.

use glam::Vec3A;

use super::node::Link;

/// Smooths a run of nodes that all have the same number of links.
///
/// `own` has their positions, and `at` has those of all the nodes. Their new positions go to `next`.
pub(super) fn smooth(links: &[Link], own: &[Vec3A], at: &[Vec3A], step: f32, next: &mut [Vec3A]) {
    #[inline(always)]
    fn rows(
        count: usize,
        links: &[Link],
        own: &[Vec3A],
        at: &[Vec3A],
        step: f32,
        next: &mut [Vec3A],
    ) {
        for ((links, &own), next) in links.chunks_exact(count).zip(own).zip(next) {
            let pulls = links
                .iter()
                .map(|link| (at[link.node as usize] - own) * link.weight);
            *next = own + pulls.reduce(|sum, pull| sum + pull).unwrap_or_default() * step;
        }
    }
    debug_assert_eq!(own.len(), next.len());
    debug_assert_eq!(links.len() % own.len(), 0);
    // The common counts are spelt out, so that their loops are unrolled.
    match links.len() / own.len() {
        0 => next.copy_from_slice(own),
        4 => rows(4, links, own, at, step, next),
        5 => rows(5, links, own, at, step, next),
        6 => rows(6, links, own, at, step, next),
        7 => rows(7, links, own, at, step, next),
        8 => rows(8, links, own, at, step, next),
        count => rows(count, links, own, at, step, next),
    }
}
