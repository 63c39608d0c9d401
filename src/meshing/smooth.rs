//! Moving a vertex: toward the middle of its neighbours, onto the model, and out of a bad tet.

use glam::DVec3;

use super::complex::{Complex, Limits, OUTSIDE, Vertex};
use super::fit::Tolerance;
use super::samples::{Kind, Sample};
use crate::mesh::geometry::mean;

impl Complex {
    /// Evens out its tets. On the skin it also takes the height that fits the samples best.
    /// Reaching a crease or a corner may cost its tets more, down to the quality `for_features`.
    pub fn try_relax(&mut self, vertex: Vertex, limits: Limits, for_features: f64) -> bool {
        let (start, pull) = (self.point(vertex), self.pull_of_neighbors(vertex));
        if !self.is_on_skin(vertex) {
            let limits = Limits {
                quality: f64::INFINITY,
                ..limits
            };
            return [1.0, 0.4]
                .into_iter()
                .any(|share| self.try_move(vertex, start + pull * share, limits));
        }
        let (feature, worst) = (self.feature_at(vertex), self.worst(self.around(vertex)));
        let onto_feature = |point: DVec3| match feature?.kind {
            Kind::Crease(along) => {
                Some(feature?.point + (point - feature?.point).project_onto(along.as_dvec3()))
            }
            _ => Some(feature?.point),
        };
        // Sliding must improve the tets, while coming nearer the model may cost them something.
        for (slide, quality) in [
            (0.7, f64::INFINITY),
            (
                0.0,
                if feature.is_some() {
                    for_features
                } else {
                    limits.quality
                },
            ),
        ] {
            let target = onto_feature(start + pull * slide)
                .unwrap_or_else(|| start + self.fitted(vertex, pull * slide));
            if target != start
                && self.try_move(
                    vertex,
                    target,
                    Limits {
                        quality: quality.min(worst),
                        ..limits
                    },
                )
            {
                return true;
            }
        }
        feature.is_some_and(|feature| {
            let halfway = start.midpoint(onto_feature(start).unwrap_or(feature.point));
            halfway != start && self.try_move(vertex, halfway, limits)
        })
    }

    /// Climbs the gradient of its worst tets' quality.
    pub fn try_climb(&mut self, vertex: Vertex, error: f64, may_leave_model: bool) -> bool {
        let (start, worst) = (self.point(vertex), self.worst(self.around(vertex)));
        let corners = self
            .around(vertex)
            .iter()
            .flat_map(|&cell| self.corners(cell));
        let others = corners.filter(|&corner| corner != vertex && corner != OUTSIDE);
        let reach = others
            .map(|corner| self.point(corner).distance_squared(start))
            .fold(f64::INFINITY, f64::min)
            .sqrt();
        let mut ascent = DVec3::ZERO;
        for place in 0..self.around(vertex).len() {
            let cell = self.around(vertex)[place];
            if self.quality(cell) < 1.3 * worst {
                let (corners, here) = (self.corners(cell), self.quality_of(self.corners(cell)));
                let rises = DVec3::AXES.map(|axis| {
                    self.points[vertex as usize] = start + axis * reach * 1e-5;
                    self.quality_of(corners) - here
                });
                self.points[vertex as usize] = start;
                ascent += DVec3::from(rises).normalize_or_zero() * (1.3 - here / worst);
            }
        }
        let along_skin = match self.feature_at(vertex).map(|feature| feature.kind) {
            _ if !self.is_on_skin(vertex) => None,
            Some(Kind::Crease(along)) => Some(ascent.project_onto(along.as_dvec3())),
            Some(_) => Some(DVec3::ZERO),
            None => Some(ascent.reject_from_normalized(self.normal_at(vertex))),
        };
        let freely = (along_skin.is_none() || may_leave_model).then_some(ascent);
        let steps = [along_skin, freely]
            .into_iter()
            .flatten()
            .filter_map(DVec3::try_normalize);
        steps
            .flat_map(|direction| [0.3, 0.1, 0.03].map(|share| direction * reach * share))
            .any(|step| self.try_move_above(vertex, start + step, 1.01 * worst, error))
    }

    fn try_move(&mut self, vertex: Vertex, to: DVec3, limits: Limits) -> bool {
        self.try_move_above(
            vertex,
            to,
            self.worst(self.around(vertex)).min(limits.quality),
            limits.error,
        )
    }

    fn try_move_above(&mut self, vertex: Vertex, to: DVec3, least: f64, error: f64) -> bool {
        let start = std::mem::replace(&mut self.points[vertex as usize], to);
        let mut allowed = self
            .around(vertex)
            .iter()
            .all(|&cell| self.quality_of(self.corners(cell)) >= least);
        if allowed && self.is_on_skin(vertex) {
            let (cells, corners): (Vec<_>, Vec<_>) = self
                .skin_around(vertex)
                .map(|cell| (cell, self.corners(cell)))
                .unzip();
            allowed = self.skin_fits(&cells, corners.into_iter(), Tolerance::OrNoWorse(error))
                && self.fit.allows(start, to, error);
        }
        if allowed {
            self.finish_move(vertex);
        } else {
            self.points[vertex as usize] = start;
        }
        allowed
    }

    /// Toward the middle of its tets, or of its triangles if it is on the skin.
    fn pull_of_neighbors(&self, vertex: Vertex) -> DVec3 {
        let (mut sum, mut count) = (DVec3::ZERO, 0.0);
        for &cell in self
            .around(vertex)
            .iter()
            .filter(|&&cell| self.is_skin(cell) == self.is_on_skin(vertex))
        {
            let corners = self.corners(cell);
            sum += match self.is_skin(cell) {
                true => 1.5 * (mean(self.triangle(corners)) - self.point(vertex)),
                false => {
                    4.0 / 3.0
                        * (mean(corners.map(|corner| self.point(corner))) - self.point(vertex))
                }
            };
            count += 1.0;
        }
        sum / count
    }

    /// The samples of its triangles, each with this vertex's weight at it, and where the skin is there.
    fn samples_around(&self, vertex: Vertex) -> impl Iterator<Item = (&Sample, f64, DVec3)> {
        self.skin_around(vertex).flat_map(move |cell| {
            let (corners, triangle) = (self.corners(cell), self.triangle(self.corners(cell)));
            let place = corners
                .iter()
                .position(|&corner| corner == vertex)
                .unwrap_or(0);
            self.fit.links(cell).map(move |link| {
                let weights = link.weights.map(f64::from);
                (
                    &link.sample,
                    weights[place],
                    crate::mesh::geometry::blend(triangle, weights),
                )
            })
        })
    }

    /// The corner, or else the crease, that it is the nearest vertex to.
    fn feature_at(&self, vertex: Vertex) -> Option<Sample> {
        let features =
            self.samples_around(vertex)
                .filter(|(sample, weight, _)| match sample.kind {
                    Kind::Smooth => false,
                    Kind::Crease(_) => *weight > 0.5,
                    Kind::Corner => *weight > 0.33,
                });
        let rank = |(sample, weight, _): &(&Sample, f64, DVec3)| {
            weight + f64::from(sample.kind == Kind::Corner)
        };
        features
            .max_by(|a, b| rank(a).total_cmp(&rank(b)))
            .map(|(sample, ..)| *sample)
    }

    /// A slide along the skin, with the rise that then fits the samples' planes in least squares. So the
    /// skin lies through a curved model rather than under it, and keeps its volume.
    fn fitted(&self, vertex: Vertex, slide: DVec3) -> DVec3 {
        let normal = self.normal_at(vertex);
        let slide = slide.reject_from_normalized(normal);
        let (mut pull, mut stiffness) = (0.0, 0.02);
        for (sample, weight, on_skin) in self
            .samples_around(vertex)
            .filter(|(sample, ..)| sample.kind == Kind::Smooth)
        {
            let lever = weight * sample.normal.dot(normal);
            pull += lever * sample.normal.dot(sample.point - on_skin - slide * weight);
            stiffness += lever * lever;
        }
        slide + normal * pull / stiffness
    }
}
