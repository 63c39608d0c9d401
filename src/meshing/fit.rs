//! How far the skin is from the model. Each sample belongs to the nearest triangle, and is handed on
//! when that is replaced (Hoppe et al. 1993), so a change is checked against only its own samples.

use std::sync::Arc;

use glam::DVec3;

use super::cell::CellId;
use super::samples::{Kind, Sample};
use crate::mesh::geometry::{area_vector, blend, closest_weights};
use crate::surface::Bvh;

/// A crease or a corner's distance counts this many times.
const FEATURE_WEIGHT: f64 = 2.0;
/// Ends a list of links.
const END: u32 = u32::MAX;

/// How far from the skin a sample may end up.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    Within(f64),
    /// Within this, or as far as the furthest of the patch's samples is already.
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
    /// During a change, the links that have no triangle.
    loose: Vec<u32>,
    /// During a change, the triangles that may take the loose links.
    offered: Vec<Offer>,
    /// Room for the triangles of a change that is being tried. It is kept only for its memory.
    pub trial: Vec<Facet>,
}

/// A sample, in the linked list of the triangle that it belongs to.
pub(super) struct Link {
    pub sample: Sample,
    /// The weights of its triangle's corners at the closest point.
    pub weights: [f32; 3],
    /// Its distance from that point, times its [`weight`].
    pub error: f32,
    next: u32,
}

struct Offer {
    cell: CellId,
    facet: Facet,
}

/// A triangle of the skin, prepared for many tests of distance.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    corners: [DVec3; 3],
    pub normal: DVec3,
    center: DVec3,
}

/// The point of a triangle that is closest to a sample.
#[derive(Clone, Copy)]
pub(super) struct Closest {
    pub distance_squared: f64,
    pub weights: [f64; 3],
}

impl Facet {
    pub fn new(corners: [DVec3; 3]) -> Self {
        Self {
            corners,
            normal: area_vector(corners).normalize_or_zero(),
            center: blend(corners, [1.0 / 3.0; 3]),
        }
    }

    /// The closest point to a sample, unless its squared distance is over `most`.
    #[inline]
    pub fn closest(&self, sample: &Sample, most: f64) -> Option<Closest> {
        // The distance to the plane is a cheap bound from below.
        if (sample.point - self.center).dot(self.normal).powi(2) > most {
            return None;
        }
        let weights = closest_weights(sample.point, self.corners);
        let squared = blend(self.corners, weights).distance_squared(sample.point);
        (squared <= most).then_some(Closest {
            distance_squared: squared,
            weights,
        })
    }
}

/// How many times a sample's distance counts.
pub(super) fn weight(sample: &Sample) -> f64 {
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

    /// The greatest error of a cell's samples.
    pub fn error(&self, cell: CellId) -> f64 {
        self.links(cell)
            .map(|link| link.error)
            .fold(0.0, f32::max)
            .into()
    }

    /// The model's closest point.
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

    /// Gives a new sample to a triangle.
    pub fn add_sample(&mut self, sample: Sample, cell: CellId, closest: Closest) {
        let index = self.links.len() as u32;
        self.links.push(Link {
            sample,
            weights: [0.0; 3],
            error: 0.0,
            next: END,
        });
        self.attach(index, cell, closest);
    }

    fn attach(&mut self, index: u32, cell: CellId, closest: Closest) {
        if self.first.len() <= cell as usize {
            self.first.resize(2 * cell as usize + 1, END);
        }
        let link = &mut self.links[index as usize];
        link.next = self.first[cell as usize];
        self.first[cell as usize] = index;
        link.weights = closest.weights.map(|weight| weight as f32);
        link.error = (weight(&link.sample) * closest.distance_squared.sqrt()) as f32;
    }

    /// Takes a triangle's samples from it, until [`settle`](Self::settle).
    pub fn loosen(&mut self, cell: CellId) {
        let Some(first) = self.first.get_mut(cell as usize) else {
            return;
        };
        let mut index = std::mem::replace(first, END);
        while index != END {
            self.loose.push(index);
            index = self.links[index as usize].next;
        }
    }

    /// Lets a triangle take loose samples at the next [`settle`](Self::settle).
    pub fn offer(&mut self, cell: CellId, facet: Facet) {
        self.offered.push(Offer { cell, facet });
    }

    /// Gives each loose sample to the nearest of the offered triangles.
    pub fn settle(&mut self) {
        let mut nearest = 0;
        while let Some(index) = self.loose.pop() {
            let sample = &self.links[index as usize].sample;
            let mut best = Closest {
                distance_squared: f64::INFINITY,
                weights: [0.0; 3],
            };
            // Start at the last sample's triangle, since a good first guess rules out most others by their planes.
            for place in (nearest..self.offered.len()).chain(0..nearest) {
                if let Some(found) = self.offered[place]
                    .facet
                    .closest(sample, best.distance_squared)
                {
                    best = found;
                    nearest = place;
                }
            }
            if let Some(offer) = self.offered.get(nearest) {
                self.attach(index, offer.cell, best);
            }
        }
        self.offered.clear();
    }
}
