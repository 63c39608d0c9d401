//! Heat maps: a measure at each point of the skin, shown as its vertices' colours.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::boundary::Boundary;
use super::{Vertex, hex};
use crate::Body;
use crate::mesh::geometry::largest_eigenvalue;
use crate::ring::Deformer;

/// A measure to show in place of a body's colours, from dark blue at 0 to pale yellow.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// let mut skin = Skin::default();
/// skin.look.overlay = Some(Overlay::Strain);
/// skin.rebuild(world.body(id));
/// println!("{:?} is a strain of {}", Overlay::color(1.0), skin.overlay_range());
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Overlay {
    /// The share of its length by which the flesh is stretched, in the direction where that is most.
    Strain,
    /// How far surface rings have moved the skin, in metres.
    Displacement,
    /// The weight in a ring's smoothing volume, from 0 to 1.
    SmoothingVolume,
}

impl Overlay {
    /// The colour, in linear RGB, at this share of [`Skin::overlay_range`](crate::Skin::overlay_range).
    pub fn color(share: f32) -> [f32; 3] {
        let stops = [0x1b2a6b, 0x5b2f9a, 0xb8367a, 0xf0683c, 0xfbb932, 0xfdf6b0]
            .map(|stop| Vec3::from(hex(stop)));
        let at = share.clamp(0.0, 0.9999) * (stops.len() - 1) as f32;
        stops[at as usize]
            .lerp(stops[at as usize + 1], at.fract())
            .into()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Heat {
    /// One for each point.
    values: Vec<f32>,
    weights: Vec<f32>,
    before: Vec<DVec3>,
    pub range: f32,
}

impl Heat {
    /// Takes the points as they are before the rings move them.
    pub fn remember(&mut self, points: &[DVec3]) {
        self.before.clear();
        self.before.extend(points);
    }

    pub fn measure(
        &mut self,
        overlay: Overlay,
        body: &Body,
        boundary: &Boundary,
        rings: Option<&Deformer>,
        points: &[DVec3],
    ) {
        self.values.clear();
        self.values.resize(points.len(), 0.0);
        let least = match overlay {
            Overlay::Strain => {
                self.measure_strain(body, boundary, rings);
                0.05
            }
            Overlay::Displacement => {
                let moves = self
                    .before
                    .iter()
                    .zip(points)
                    .map(|(before, now)| before.distance(*now) as f32);
                self.values
                    .iter_mut()
                    .zip(moves)
                    .filter(|_| rings.is_some())
                    .for_each(|(value, moved)| *value = moved);
                1e-4
            }
            Overlay::SmoothingVolume => {
                rings
                    .into_iter()
                    .for_each(|rings| rings.weigh(&mut self.values));
                1.0
            }
        };
        // A round number, which seldom changes while the body wobbles.
        let most = self.values.iter().copied().fold(least, f32::max);
        let decade = 10f32.powf(most.log10().floor());
        self.range = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|step| step * decade >= 0.999 * most)
            .unwrap_or(10.0)
            * decade;
    }

    /// By volume over the tets around each particle, so that one sliver decides nothing.
    fn measure_strain(&mut self, body: &Body, boundary: &Boundary, rings: Option<&Deformer>) {
        let mesh = body.mesh();
        self.weights.clear();
        self.weights.resize(mesh.positions().len(), f32::NAN);
        for particle in boundary
            .faces
            .iter()
            .flat_map(|&face| mesh.face_corners(face))
        {
            if self.weights[particle].is_nan() {
                let stretches = mesh
                    .tets_around(particle)
                    .filter_map(|tet| Some((body.deformation(tet)?, mesh.tet_volume(tet))));
                let (sum, volume) = stretches.fold((glam::DMat3::ZERO, 0.0), |sum, (f, volume)| {
                    (sum.0 + f.transpose() * f * volume, sum.1 + volume)
                });
                self.weights[particle] =
                    (largest_eigenvalue(sum / volume).sqrt() - 1.0).max(0.0) as f32;
            }
        }
        for (triangle, (&face, corners)) in boundary.faces.iter().zip(&boundary.corners).enumerate()
        {
            let strains = Vec3::from(
                mesh.face_corners(face)
                    .map(|particle| self.weights[particle]),
            );
            let weights = rings.map_or(Vec3::AXES, |rings| rings.skin.parts[triangle].weights);
            corners
                .iter()
                .zip(weights)
                .for_each(|(&point, weights)| self.values[point as usize] = strains.dot(weights));
        }
    }

    pub fn paint(&self, boundary: &Boundary, vertices: &mut [Vertex]) {
        for (vertex, &point) in vertices.iter_mut().zip(boundary.corners.as_flattened()) {
            vertex.color = Vec3::from(Overlay::color(self.values[point as usize] / self.range))
                .extend(1.0)
                .into();
        }
    }
}
