//! A bite: the flesh that one end of a tie takes hold of.
//!
//! It is a point of the rest shape, with a weight for each particle around it. The weights reproduce the
//! point under any linear deformation, as in moving least squares (Lancaster and Šalkauskas 1981). So a
//! pull there is spread over many particles, and has the force and the moment that it should.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::anchor::Anchor;
use crate::mesh::geometry::{blend, closest_weights, mean, tet_weights};
use crate::mesh::{Blend, ParticleId, TetId, TetMesh};
use crate::sim::body::Body;
use crate::sim::rigid::outer;

/// A point is moved this share of the way to the middle of its tet, so that it is on one side of any cut.
const INSET: f64 = 1e-6;
/// In edges: a point that is further than this from any flesh has lost its own.
const MAX_GAP: f64 = 0.3;
/// The weights spread by a ring of tets at a time, until they cover this many tets of the uncut mesh.
const MIN_TETS: f64 = 16.0;
const MAX_RINGS: usize = 4;

/// A point of a tet.
struct Location {
    tet: TetId,
    weights: [f64; 4],
}

impl Location {
    /// In the tet that holds a point, or that most nearly does, with the particles at these positions.
    fn nearest(
        point: DVec3,
        tets: impl Iterator<Item = TetId>,
        mesh: &TetMesh,
        positions: &[DVec3],
    ) -> Option<Self> {
        let locations = tets.filter_map(|tet| {
            let weights = tet_weights(point, mesh.corners(tet).map(|corner| positions[corner]))?;
            Some(Self { tet, weights })
        });
        locations.max_by(|a, b| a.depth().total_cmp(&b.depth()).then(b.tet.cmp(&a.tet)))
    }

    /// It is negative outside the tet.
    fn depth(&self) -> f64 {
        self.weights.into_iter().fold(f64::INFINITY, f64::min)
    }

    fn blend(&self, mesh: &TetMesh) -> Blend {
        Blend::new(mesh.corners(self.tet).into_iter().zip(self.weights))
    }
}

impl Body {
    /// The point of the rest shape that is now at a place, or nearest to it. `None` if there is no flesh.
    pub(crate) fn rest_point_near(&self, place: DVec3) -> Option<DVec3> {
        let mesh = self.mesh();
        let location = Location::nearest(place, mesh.tets(), mesh, self.positions())?;
        let mut tet = location.tet;
        let mut point = location.blend(mesh).of(mesh.positions());
        if location.depth() < 0.0 {
            let mut least = f64::INFINITY;
            for face in mesh.boundary() {
                let corners = mesh
                    .face_corners(face)
                    .map(|corner| self.positions()[corner]);
                let weights = closest_weights(place, corners);
                let distance = blend(corners, weights).distance(place);
                if distance < least {
                    least = distance;
                    tet = face.tet();
                    point = blend(mesh.face_points(face), weights);
                }
            }
        }
        Some(point.lerp(mean(mesh.tet_points(tet)), INSET))
    }

    /// The tet that holds a point of the rest shape, or most nearly does.
    pub(super) fn tet_at_rest(&self, point: DVec3) -> Option<TetId> {
        Some(self.locate_at_rest(point)?.tet)
    }

    /// Where the flesh at a point of the rest shape is now.
    pub(crate) fn present_point_of(&self, point: DVec3) -> Option<DVec3> {
        let location = self.locate_at_rest(point)?;
        Some(location.blend(self.mesh()).of(self.positions()))
    }

    fn locate_at_rest(&self, point: DVec3) -> Option<Location> {
        let mesh = self.mesh();
        Location::nearest(point, mesh.tets(), mesh, mesh.positions())
    }

    /// The bite at a point of the rest shape, which is looked for among some tets. If the point is just
    /// outside them, it is moved in. Gives `None` if the flesh there is gone.
    pub(crate) fn bite_at(
        &self,
        point: &mut DVec3,
        tets: impl Iterator<Item = TetId>,
    ) -> Option<Anchor> {
        let mesh = self.mesh();
        let mut location = Location::nearest(*point, tets, mesh, mesh.positions())?;
        if location.depth() < 0.0 {
            let on_tet = location.blend(mesh).of(mesh.positions());
            if on_tet.distance(*point) > MAX_GAP * self.rest.edge {
                return None;
            }
            *point = on_tet.lerp(mean(mesh.tet_points(location.tet)), INSET);
            location.weights = tet_weights(*point, mesh.tet_points(location.tet))?;
        }

        let mut shares: BTreeMap<_, _> = location.blend(mesh).parents().iter().copied().collect();
        for _ in 0..MAX_RINGS {
            shares = spread(&shares, mesh);
            let concentrations = shares
                .iter()
                .map(|(&p, share)| share * share / volume_at(p, mesh));
            if concentrations.sum::<f64>().recip() >= MIN_TETS * self.rest.volume {
                break;
            }
        }
        let weights = reproducing(*point, &shares, mesh.positions());
        Some(Anchor::fading(*point, &weights, mesh.positions()))
    }
}

/// A quarter of the volume of the tets around a particle.
fn volume_at(particle: ParticleId, mesh: &TetMesh) -> f64 {
    mesh.tets_around(particle)
        .map(|tet| mesh.tet_volume(tet))
        .sum::<f64>()
        / 4.0
}

/// Hands each particle's share to the corners of its tets, by their volumes. That never crosses a cut.
fn spread(shares: &BTreeMap<ParticleId, f64>, mesh: &TetMesh) -> BTreeMap<ParticleId, f64> {
    let mut spread = BTreeMap::new();
    for (&particle, share) in shares {
        // Its tets have four times its own volume, and each divides its part among four corners.
        let per_volume = share / (16.0 * volume_at(particle, mesh));
        for tet in mesh.tets_around(particle) {
            for corner in mesh.corners(tet) {
                *spread.entry(corner).or_default() += per_volume * mesh.tet_volume(tet);
            }
        }
    }
    spread
}

/// Tilts shares that add up to 1, so that their weighted mean is the point.
fn reproducing(
    point: DVec3,
    shares: &BTreeMap<ParticleId, f64>,
    positions: &[DVec3],
) -> Vec<(ParticleId, f64)> {
    let center: DVec3 = shares.iter().map(|(&p, &share)| positions[p] * share).sum();
    let arm = |particle: ParticleId| positions[particle] - center;
    let moment =
        |(&particle, &share): (&ParticleId, &f64)| outer(arm(particle) * share, arm(particle));
    let tilt = shares.iter().map(moment).sum::<DMat3>().inverse() * (point - center);
    let tilt = if tilt.is_finite() { tilt } else { DVec3::ZERO };
    let weight = |(&p, &share): (&ParticleId, &f64)| (p, share * (1.0 + tilt.dot(arm(p))));
    shares.iter().map(weight).collect()
}
