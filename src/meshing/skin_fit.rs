//! Matching the skin to the samples: which triangle each starts on, and whether a change still fits them.

use rayon::prelude::*;

use super::cell::{CellId, OUTSIDE, Vertex};
use super::complex::Complex;
use super::fit::{Closest, Facet, Link, Tolerance, weight};
use super::samples::Sample;
use crate::mesh::geometry::area_vector;
use crate::surface::Bvh;

/// Normals face alike within 60 degrees, whose cosine this is.
const ALIKE: f64 = 0.5;
/// Within 18 degrees of an old triangle, a new one has hardly turned, whatever the samples say.
const UNTURNED: f64 = 0.95;
/// Errors are stored in single precision, so a squared distance that is no worse may seem this much more.
const ROUNDING: f64 = 1.00001;

impl Complex {
    /// Gives each sample to the nearest triangle that faces its way. One with none within `reach`
    /// is on a part that was not kept, and is dropped.
    pub fn attach_samples(&mut self, samples: Vec<Sample>, reach: f64) {
        let skin: Vec<_> = self.skin().collect();
        let triangles = skin.iter().map(|&cell| self.triangle(self.corners(cell)));
        let bvh = Bvh::new(triangles.collect());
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
            let closest = Closest {
                distance_squared: at.distance * at.distance,
                weights: at.weights,
            };
            self.fit.add_sample(sample, skin[at.triangle], closest);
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
        let new_skin = new.filter(|corners| corners[3] == OUTSIDE);
        facets.extend(new_skin.map(|corners| Facet::new(self.triangle(corners))));
        let fits = facets.is_empty()
            || (self.samples_are_near(old, &facets, tolerance)
                && facets.iter().all(|facet| self.is_unfolded(old, facet)));
        self.fit.trial = facets;
        fits
    }

    fn skin_among(&self, cells: &[CellId]) -> impl Iterator<Item = CellId> {
        cells.iter().copied().filter(|&cell| self.is_skin(cell))
    }

    fn links_of(&self, cells: &[CellId]) -> impl Iterator<Item = &Link> {
        self.skin_among(cells).flat_map(|cell| self.fit.links(cell))
    }

    /// Whether each sample of the old cells is within the tolerance of some facet.
    fn samples_are_near(&self, old: &[CellId], facets: &[Facet], tolerance: Tolerance) -> bool {
        let most = match tolerance {
            Tolerance::Within(most) => most,
            Tolerance::OrNoWorse(most) => self
                .links_of(old)
                .map(|link| link.error.into())
                .fold(most, |a, b| if b > a { b } else { a }),
        };
        // Each search starts at the facet that took the last sample.
        let mut last = 0;
        self.links_of(old).all(|link| {
            let most_squared = (most / weight(&link.sample)).powi(2) * ROUNDING;
            let found = (last..facets.len())
                .chain(0..last)
                .find(|&place| facets[place].closest(&link.sample, most_squared).is_some());
            last = found.unwrap_or(last);
            found.is_some()
        })
    }

    /// Whether a new triangle faces the way that the old cells or their samples do.
    fn is_unfolded(&self, old: &[CellId], facet: &Facet) -> bool {
        let faces_like_old_skin = |cosine: f64| {
            self.skin_among(old).any(|cell| {
                let normal = area_vector(self.triangle(self.corners(cell))).normalize_or_zero();
                normal.dot(facet.normal) > cosine
            })
        };
        self.links_of(old)
            .any(|link| link.sample.normal.dot(facet.normal) > ALIKE)
            || faces_like_old_skin(UNTURNED)
            || (self.links_of(old).next().is_none() && faces_like_old_skin(ALIKE))
    }
}
