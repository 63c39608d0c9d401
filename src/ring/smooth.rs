//! Stage 4, surface smoothing, and the neighbours that it averages.

use glam::{DVec3, Vec3A};

use super::patch::Link;
use super::subdivide::Subdivided;

/// Each point's edges.
pub(super) struct Neighbors {
    starts: Vec<u32>,
    spokes: Vec<Spoke>,
}

/// One side of one triangle, from one of its ends.
#[derive(Clone, Copy, Default)]
struct Spoke {
    to: u32,
    tip: u32,
    is_exposed: bool,
}

impl Neighbors {
    pub fn of(skin: &Subdivided, first_exposed: usize) -> Self {
        let mut starts = vec![0; skin.rest.len() + 1];
        skin.triangles
            .as_flattened()
            .iter()
            .for_each(|&point| starts[point as usize] += 2);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        let mut spokes = vec![Spoke::default(); 6 * skin.triangles.len()];
        for (&[a, b, c], part) in skin.triangles.iter().zip(&skin.parts) {
            for [from, to, tip] in [
                [a, b, c],
                [a, c, b],
                [b, a, c],
                [b, c, a],
                [c, a, b],
                [c, b, a],
            ] {
                starts[from as usize] -= 1;
                spokes[starts[from as usize] as usize] = Spoke {
                    to,
                    tip,
                    is_exposed: part.face >= first_exposed,
                };
            }
        }
        for &[start, end] in starts.array_windows() {
            spokes[start as usize..end as usize]
                .sort_unstable_by_key(|spoke| (spoke.to, spoke.tip));
        }
        Self { starts, spokes }
    }

    fn edges(&self, point: usize) -> impl Iterator<Item = &[Spoke]> {
        self.spokes[self.starts[point] as usize..self.starts[point + 1] as usize]
            .chunk_by(|a, b| a.to == b.to)
    }

    pub fn all(&self, point: usize) -> impl Iterator<Item = usize> + '_ {
        self.edges(point).map(|edge| edge[0].to as usize)
    }

    /// Mean value weights (Floater 2003). On flat skin their mean is the point itself, so smoothing does not
    /// drag the texture. A point on the rim of a cut or a hole has only those along the rim, which so stays sharp.
    pub fn links(&self, point: usize, weight: f32, rest: &[DVec3]) -> Vec<Link> {
        if weight == 0.0 {
            return Vec::new();
        }
        let is_rim = |edge: &&[Spoke]| !matches!(edge, [a, b] if a.is_exposed == b.is_exposed);
        let way = |to: u32| rest[to as usize] - rest[point];
        let link = |edge: &[Spoke], breadth: f64| Link {
            node: edge[0].to,
            weight: (breadth / way(edge[0].to).length()) as f32,
        };
        let half_tangent = |spoke: &Spoke| {
            let (u, v) = (way(spoke.to).normalize(), way(spoke.tip).normalize());
            u.distance(v) / (u + v).length().max(1e-3)
        };
        let mut links: Vec<_> = match self.edges(point).filter(is_rim).count() {
            0 => self
                .edges(point)
                .map(|edge| link(edge, edge.iter().map(half_tangent).sum()))
                .collect(),
            2 => self
                .edges(point)
                .filter(is_rim)
                .map(|edge| link(edge, 1.0))
                .collect(),
            _ => Vec::new(),
        };
        let total: f32 = links.iter().map(|link| link.weight).sum();
        links
            .iter_mut()
            .for_each(|link| link.weight *= weight / total);
        // A rim's corner would be rounded off.
        let is_corner = matches!(links[..], [a, b] if way(a.node).normalize().dot(way(b.node).normalize()) > -0.7);
        links.retain(|link| !is_corner && link.weight.is_finite());
        links
    }
}

/// Moves the points `own`, which have as many `links` each, to `next`.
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
