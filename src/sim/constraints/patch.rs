//! A patch: the flesh around some points, which a pin or a grab is to take hold of.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::mesh::ParticleId;
use crate::sim::body::Body;

/// The flesh within a radius of some points. It never reaches across a cut.
///
/// See [`Scene::schedule_grab`](crate::Scene::schedule_grab) for an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// At least one.
    pub points: Vec<DVec3>,
    /// Whether the points are in the rest shape, and so name the same flesh wherever that has gone.
    pub is_at_rest: bool,
    /// In metres.
    pub radius: f64,
}

impl Patch {
    /// Around whatever flesh is at this point when it is taken hold of, or nearest to it.
    pub fn at(point: impl Into<DVec3>, radius: f64) -> Self {
        Self {
            points: vec![point.into()],
            is_at_rest: false,
            radius,
        }
    }

    /// Around the flesh that is at this point of the rest shape.
    pub fn at_rest(point: impl Into<DVec3>, radius: f64) -> Self {
        Self {
            is_at_rest: true,
            ..Self::at(point, radius)
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let key = if self.is_at_rest { "rest" } else { "at" };
        ensure!(
            !self.points.is_empty() && self.points.iter().all(|point| point.is_finite()),
            "`{key}` needs a finite point"
        );
        ensure!(
            self.radius > 0.0,
            "`radius` must be above 0, not {}",
            self.radius
        );
        Ok(())
    }

    /// Where its first point is now.
    pub(crate) fn center_in(&self, body: &Body) -> Option<DVec3> {
        let point = *self.points.first()?;
        if self.is_at_rest {
            body.present_point_of(point)
        } else {
            Some(point)
        }
    }

    /// Its particles. The tet at each point always counts, however small the radius is.
    pub(crate) fn particles_in(&self, body: &Body) -> Vec<ParticleId> {
        let in_rest_shape = |&point: &DVec3| {
            if self.is_at_rest {
                Some(point)
            } else {
                body.rest_point_near(point)
            }
        };
        let centers = self.points.iter().filter_map(in_rest_shape);
        centers
            .flat_map(|center| flood(body, center, self.radius))
            .collect()
    }
}

/// The particles that can be reached from a point of the rest shape without leaving a sphere around it.
fn flood(body: &Body, center: DVec3, radius: f64) -> BTreeSet<ParticleId> {
    let mesh = body.mesh();
    let seeds = body.tet_at_rest(center).map(|tet| mesh.corners(tet));
    let mut frontier: Vec<_> = seeds.into_iter().flatten().collect();
    let mut reached: BTreeSet<_> = frontier.iter().copied().collect();
    while let Some(particle) = frontier.pop() {
        for next in mesh.tets_around(particle).flat_map(|tet| mesh.corners(tet)) {
            if mesh.positions()[next].distance(center) <= radius && reached.insert(next) {
                frontier.push(next);
            }
        }
    }
    reached
}
