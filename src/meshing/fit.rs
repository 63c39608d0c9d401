//! How far the skin is from the model. Each sample belongs to the nearest triangle, and is handed on
//! when that is replaced (Hoppe et al. 1993), so a change is checked against only its own samples.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::complex::{CellId, Complex, OUTSIDE, Vertex};
use super::samples::{Kind, Sample};
use crate::mesh::geometry::{area_vector, blend, closest_weights};
use crate::surface::Bvh;

/// A crease or a corner's distance counts this many times.
const FEATURE_WEIGHT: f64 = 2.0;
const END: u32 = u32::MAX;

/// How far from the skin a sample may end up.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    Within(f64),
    /// Or as far as the furthest of the patch's samples is already.
    OrNoWorse(f64),
}

#[derive(Default)]
pub(super) struct Fit {
    pub model: Option<Arc<Bvh>>,
    /// How far thickening may have moved the skin off the model.
    pub lift: f64,
    links: Vec<Link>,
    /// For each cell, the start of its list.
    first: Vec<u32>,
    /// During a change: the samples that have no triangle, and the triangles that may take them.
    loose: Vec<u32>,
    offered: Vec<(CellId, Facet)>,
    /// Kept for its memory.
    trial: Vec<Facet>,
}

pub(super) struct Link {
    pub sample: Sample,
    /// The weights of its triangle's corners at the closest point, and its weighted distance from that.
    pub weights: [f32; 3],
    pub error: f32,
    next: u32,
}

#[derive(Clone, Copy)]
struct Facet {
    corners: [DVec3; 3],
    normal: DVec3,
    center: DVec3,
}

impl Facet {
    fn new(corners: [DVec3; 3]) -> Self {
        Self {
            corners,
            normal: area_vector(corners).normalize_or_zero(),
            center: blend(corners, [1.0 / 3.0; 3]),
        }
    }

    /// The squared distance, unless it is over `most`.
    #[inline]
    fn reach(&self, sample: &Sample, most: f64) -> Option<(f64, [f64; 3])> {
        if (sample.point - self.center).dot(self.normal).powi(2) > most {
            return None;
        }
        let weights = closest_weights(sample.point, self.corners);
        let squared = blend(self.corners, weights).distance_squared(sample.point);
        (squared <= most).then_some((squared, weights))
    }
}

fn weight(sample: &Sample) -> f64 {
    if sample.kind == Kind::Smooth {
        1.0
    } else {
        FEATURE_WEIGHT
    }
}

impl Fit {
    pub fn links(&self, cell: CellId) -> impl Iterator<Item = &Link> + Clone {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(
            self.first.get(cell as usize).and_then(|&first| link(first)),
            move |last| link(last.next),
        )
    }

    pub fn error(&self, cell: CellId) -> f64 {
        self.links(cell)
            .map(|link| link.error)
            .fold(0.0, f32::max)
            .into()
    }

    pub fn on_model(&self, point: DVec3) -> DVec3 {
        self.model
            .as_ref()
            .and_then(|model| Some(model.point(&model.nearest(point)?)))
            .unwrap_or(point)
    }

    pub fn is_near_model(&self, point: DVec3, reach: f64) -> bool {
        self.model
            .as_ref()
            .is_none_or(|model| model.closest(point, reach, |_| true).is_some())
    }

    /// Whether a vertex of the skin may go here. Samples cannot tell, as none lies under a spike.
    pub fn allows(&self, from: DVec3, to: DVec3, error: f64) -> bool {
        self.is_near_model(to, error.max(self.lift))
            || !self.is_near_model(from, self.on_model(to).distance(to))
    }

    fn attach(&mut self, index: u32, cell: CellId, squared: f64, weights: [f64; 3]) {
        if self.first.len() <= cell as usize {
            self.first.resize(2 * cell as usize + 1, END);
        }
        let link = &mut self.links[index as usize];
        link.next = std::mem::replace(&mut self.first[cell as usize], index);
        (link.weights, link.error) = (
            weights.map(|weight| weight as f32),
            (weight(&link.sample) * squared.sqrt()) as f32,
        );
    }

    /// Gives each loose sample to the nearest of the offered triangles.
    pub fn settle(&mut self) {
        let mut last = 0;
        while let Some(index) = self.loose.pop() {
            let (sample, mut best) = (
                &self.links[index as usize].sample,
                (f64::INFINITY, [0.0; 3]),
            );
            // The last one's triangle is likely, and a good first guess rules most others out by their planes.
            for place in (last..self.offered.len()).chain(0..last) {
                if let Some(found) = self.offered[place].1.reach(sample, best.0) {
                    (best, last) = (found, place);
                }
            }
            if let Some(&(cell, _)) = self.offered.get(last) {
                self.attach(index, cell, best.0, best.1);
            }
        }
        self.offered.clear();
    }
}

impl Complex {
    /// A sample with no triangle that faces its way within `reach` is of something that was not kept.
    pub fn attach_samples(&mut self, samples: Vec<Sample>, reach: f64) {
        let skin: Vec<_> = self.skin().collect();
        let bvh = Bvh::new(
            skin.iter()
                .map(|&cell| self.triangle(self.corners(cell)))
                .collect(),
        );
        let nearest = |sample: &Sample| {
            bvh.closest(sample.point, reach, |triangle| {
                area_vector(bvh.triangles()[triangle]).dot(sample.normal) > 0.0
            })
        };
        let mut found: Vec<_> = samples
            .into_par_iter()
            .filter_map(|sample| Some((nearest(&sample)?, sample)))
            .collect();
        found.sort_by_key(|(at, _)| at.triangle);
        for (at, sample) in found {
            self.fit.links.push(Link {
                sample,
                weights: [0.0; 3],
                error: 0.0,
                next: END,
            });
            self.fit.attach(
                self.fit.links.len() as u32 - 1,
                skin[at.triangle],
                at.distance * at.distance,
                at.weights,
            );
        }
    }

    pub fn loosen_samples(&mut self, cell: CellId) {
        let is_skin = self.is_skin(cell);
        let Fit {
            first,
            links,
            loose,
            ..
        } = &mut self.fit;
        let mut index = first
            .get_mut(cell as usize)
            .filter(|_| is_skin)
            .map_or(END, |first| std::mem::replace(first, END));
        while index != END {
            loose.push(index);
            index = links[index as usize].next;
        }
    }

    pub fn offer_to_samples(&mut self, cell: CellId) {
        if self.is_skin(cell) {
            self.fit
                .offered
                .push((cell, Facet::new(self.triangle(self.corners(cell)))));
        }
    }

    /// Whether the old cells' samples would be near enough the new skin, and each new triangle faces
    /// the way that some sample does.
    pub fn skin_fits(
        &mut self,
        old: &[CellId],
        new: impl Iterator<Item = [Vertex; 4]>,
        tolerance: Tolerance,
    ) -> bool {
        let mut facets = std::mem::take(&mut self.fit.trial);
        facets.clear();
        facets.extend(
            new.filter(|corners| corners[3] == OUTSIDE)
                .map(|corners| Facet::new(self.triangle(corners))),
        );
        let fits = facets.is_empty() || self.facets_fit(old, &facets, tolerance);
        self.fit.trial = facets;
        fits
    }

    fn facets_fit(&self, old: &[CellId], facets: &[Facet], tolerance: Tolerance) -> bool {
        /// The cosine of 60 degrees.
        const ALIKE: f64 = 0.5;
        let old = old.iter().copied().filter(|&cell| self.is_skin(cell));
        let links = old.clone().flat_map(|cell| self.fit.links(cell));
        let old_normals =
            old.map(|cell| area_vector(self.triangle(self.corners(cell))).normalize_or_zero());
        let is_unfolded = |facet: &Facet| {
            links
                .clone()
                .any(|link| link.sample.normal.dot(facet.normal) > ALIKE)
                || old_normals
                    .clone()
                    .any(|normal| normal.dot(facet.normal) > 0.95)
                || (links.clone().next().is_none()
                    && old_normals
                        .clone()
                        .any(|normal| normal.dot(facet.normal) > ALIKE))
        };
        let most = match tolerance {
            Tolerance::Within(most) => most,
            Tolerance::OrNoWorse(most) => links
                .clone()
                .map(|link| link.error.into())
                .fold(most, |a, b| if b > a { b } else { a }),
        };
        let mut last = 0;
        let is_near = |link: &Link| {
            let most = (most / weight(&link.sample)).powi(2) * 1.00001;
            let found = (last..facets.len())
                .chain(0..last)
                .find(|&place| facets[place].reach(&link.sample, most).is_some());
            found.map(|place| last = place).is_some()
        };
        links.clone().all(is_near) && facets.iter().all(is_unfolded)
    }
}
