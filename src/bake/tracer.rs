//! What is seen of the original from a point of the skin, looking in.

use glam::DVec3;

use super::backdrop::{Backdrop, OPAQUE};
use super::original::Original;
use crate::surface::Nearest;

/// Rays start this share of their length further out, so that with no extrusion they meet what is on the skin.
const RAY_SLACK: f64 = 1e-6;
/// A decal counts as this share of the original's size further out, so that it is over what it lies on.
const DECAL_LIFT: f64 = 1e-5;
/// Hits that are within this share of a ray of each other are one, on an edge that two triangles share.
const SAME_HIT: f64 = 1e-9;
/// A coat shows what is opaque within this share of the original's size. Further off, it is glass
/// with nothing in it, and keeps its own colour.
const BACKDROP_REACH: f64 = 0.1;

/// A point of the original that shows at a point of the skin.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub at: Nearest,
    /// Its share of what is seen.
    pub weight: f32,
    /// Whether the ray met it. If not, it is only the closest point, and may face any way.
    pub is_on_ray: bool,
}

/// A ray that goes in through the skin.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub point: DVec3,
    /// The skin's normal.
    pub outward: DVec3,
    /// The area of skin that it stands for.
    pub area: f32,
}

/// Traces rays one after another, on one thread.
pub(super) struct Tracer<'a> {
    original: &'a Original<'a>,
    backdrop: Option<&'a Backdrop>,
    /// How far outside the skin rays start.
    extrusion: f64,
    ray_length: f64,
    /// What the last ray met, in order.
    hits: Vec<Nearest>,
    /// What the last trace found, from the outside in.
    layers: Vec<Layer>,
    /// The triangle of the last closest point, which bounds the search for the next.
    last_closest: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(
        original: &'a Original,
        backdrop: Option<&'a Backdrop>,
        [extrusion, ray_length]: [f64; 2],
    ) -> Self {
        Self {
            original,
            backdrop,
            extrusion,
            ray_length,
            hits: Vec::new(),
            layers: Vec::new(),
            last_closest: 0,
        }
    }

    /// What the last trace found. There is at least one layer, and their weights sum to 1.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// Finds the layers that are seen along a ray, and says whether it met anything that faces its way.
    pub fn trace(&mut self, sight: Sight) -> bool {
        self.layers.clear();
        let first = self.cast(sight);
        let outermost = match first {
            Some(first) => self.hits[first],
            None => self.closest(sight.point),
        };
        if self.original.has_alpha {
            match first {
                Some(first) => self.look_through(first, sight),
                None => self.add_layer(outermost, sight.area, false),
            }
            self.add_backdrop(sight.point);
        }
        // A model with nothing to show through it has only its outermost point, however clear that is.
        if self.layers.is_empty() {
            self.layers.push(Layer {
                at: outermost,
                weight: 1.0,
                is_on_ray: first.is_some(),
            });
        }
        first.is_some()
    }

    /// Traces a ray that is beside one which found this layer. Nearly all of a texel's rays meet one
    /// triangle, so where nothing can be seen through, that is tried first.
    pub fn trace_beside(&mut self, sight: Sight, beside: Layer) {
        if self.original.has_alpha {
            self.trace(sight);
            return;
        }
        let triangle = beside.at.triangle;
        let mut hit = None;
        if beside.is_on_ray {
            hit = self.original.bvh.crossing(self.ray(sight), triangle);
            hit = hit.or_else(|| self.cast(sight).map(|first| self.hits[first]));
        }
        self.layers.clear();
        self.layers.push(Layer {
            at: hit.unwrap_or_else(|| self.original.closest_on(triangle, sight.point)),
            weight: 1.0,
            is_on_ray: hit.is_some(),
        });
    }

    /// The ends of the ray.
    fn ray(&self, sight: Sight) -> [DVec3; 2] {
        let start = sight.point + sight.outward * (self.extrusion + RAY_SLACK * self.ray_length);
        [start, start - sight.outward * self.ray_length]
    }

    /// Casts the ray, and gives the place among its hits of the outermost that faces as the skin does.
    ///
    /// A ray may go into some other opaque part of the original, and out again, before it reaches the
    /// skin. Such hits count only if there is no other.
    fn cast(&mut self, sight: Sight) -> Option<usize> {
        self.find_hits(self.ray(sight));
        let faces_alike = |hit: &Nearest| self.faces_alike(hit, sight);
        let is_early_exit = |hit: &Nearest| {
            hit.distance * self.ray_length < self.extrusion
                && !faces_alike(hit)
                && self.original.coverage(hit, sight.area) >= OPAQUE
        };
        let last_exit = self.hits.iter().rposition(is_early_exit).unwrap_or(0);
        let (passed, ahead) = self.hits.split_at(last_exit);
        match ahead.iter().position(faces_alike) {
            Some(place) => Some(last_exit + place),
            None => passed.iter().rposition(faces_alike),
        }
    }

    fn faces_alike(&self, hit: &Nearest, sight: Sight) -> bool {
        self.original.face_normals[hit.triangle].dot(sight.outward) > 0.0
    }

    /// Lists what a segment crosses, in the order that it is seen.
    fn find_hits(&mut self, [from, to]: [DVec3; 2]) {
        let original = self.original;
        original.bvh.crossings([from, to], &mut self.hits);
        if !original.has_alpha {
            return;
        }
        let lift = DECAL_LIFT * original.size / from.distance(to);
        for hit in &mut self.hits {
            if original.heeds_alpha(hit.triangle) {
                hit.distance -= lift;
            }
        }
        self.hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let normals = &original.face_normals;
        self.hits.dedup_by(|later, earlier| {
            later.distance - earlier.distance < SAME_HIT
                && original.look_alike(later.triangle, earlier.triangle)
                && normals[later.triangle].dot(normals[earlier.triangle]) > 0.0
        });
    }

    /// Composites the ray's hits from this one on. If some light is still left, the ray goes on
    /// through the whole model, since what a shell holds may lie well under it.
    fn look_through(&mut self, first: usize, sight: Sight) {
        self.add_hits(first, sight);
        if self.covered() < OPAQUE {
            let [_, end] = self.ray(sight);
            self.find_hits([end, end - sight.outward * self.original.size]);
            self.add_hits(0, sight);
        }
    }

    fn add_hits(&mut self, first: usize, sight: Sight) {
        for place in first..self.hits.len() {
            let hit = self.hits[place];
            if self.covered() < OPAQUE && self.faces_alike(&hit, sight) {
                self.add_layer(hit, sight.area, true);
            }
        }
    }

    /// Puts a point under the layers so far, unless it is clear.
    fn add_layer(&mut self, at: Nearest, area: f32, is_on_ray: bool) {
        let weight = (1.0 - self.covered()) * self.original.coverage(&at, area);
        if weight > 1.0 - OPAQUE {
            self.layers.push(Layer {
                at,
                weight,
                is_on_ray,
            });
        }
    }

    /// Gives whatever the layers leave uncovered to the closest opaque point, or else to the layers.
    fn add_backdrop(&mut self, point: DVec3) {
        let covered = self.covered();
        let reach = if self.layers.is_empty() {
            f64::INFINITY
        } else {
            BACKDROP_REACH * self.original.size
        };
        let backdrop = self.backdrop.filter(|_| covered < OPAQUE);
        if let Some(at) = backdrop.and_then(|backdrop| backdrop.closest(point, reach)) {
            self.layers.push(Layer {
                at,
                weight: 1.0 - covered,
                is_on_ray: false,
            });
        } else {
            for layer in &mut self.layers {
                layer.weight /= covered;
            }
        }
    }

    /// The share of the view that the layers so far hide.
    fn covered(&self) -> f32 {
        self.layers.iter().map(|layer| layer.weight).sum()
    }

    /// The closest point of the original.
    fn closest(&mut self, point: DVec3) -> Nearest {
        let guess = self.original.closest_on(self.last_closest, point);
        let found = self
            .original
            .bvh
            .closest(point, guess.distance, |_| true)
            .unwrap_or(guess);
        self.last_closest = found.triangle;
        found
    }
}
