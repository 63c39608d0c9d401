//! Heat maps: a measure at each point of the skin, shown as its vertices' colours.

use glam::{DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::boundary::Boundary;
use super::interior::hex;
use super::vertex::Vertex;
use crate::mesh::ParticleId;
use crate::mesh::geometry::largest_eigenvalue;
use crate::ring::Deformer;
use crate::sim::{Body, Stress};

/// The colour scale's evenly spaced stops, in sRGB.
const COLOR_STOPS: [u32; 6] = [0x1b2a6b, 0x5b2f9a, 0xb8367a, 0xf0683c, 0xfbb932, 0xfdf6b0];
/// Just under 1, so that every share has a stop above it.
const MAX_SHARE: f32 = 0.9999;
/// The least ranges of the scale, so that a body at rest does not show its noise in full colour.
const MIN_STRAIN_RANGE: f32 = 0.05;
const MIN_STRESS_RANGE: f32 = 10.0;
const MIN_DISPLACEMENT_RANGE: f32 = 1e-4;
/// A range need cover only this share of the greatest value, so that rounding does not raise it.
const RANGE_COVERAGE: f32 = 0.999;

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
    /// The von Mises stress, in pascals.
    Stress,
}

impl Overlay {
    /// The colour, in linear RGB, at this share of [`Skin::overlay_range`](crate::Skin::overlay_range).
    pub fn color(share: f32) -> [f32; 3] {
        let stops = COLOR_STOPS.map(|stop| Vec3::from(hex(stop)));
        let at = share.clamp(0.0, MAX_SHARE) * (stops.len() - 1) as f32;
        let below = at as usize;
        stops[below].lerp(stops[below + 1], at.fract()).into()
    }
}

/// An overlay's values on one skin. Its lists are kept, so that a frame allocates nothing, unless it shows stress.
#[derive(Clone, Debug, Default)]
pub(super) struct HeatMap {
    /// One for each point.
    values: Vec<f32>,
    /// One for each particle, or NaN where it has not been worked out.
    particle_values: Vec<f32>,
    /// The points before the rings moved them.
    undeformed: Vec<DVec3>,
    /// The value at the top of the scale.
    pub range: f32,
}

impl HeatMap {
    /// Takes the points as they are before the rings move them.
    pub fn remember(&mut self, points: &[DVec3]) {
        self.undeformed.clear();
        self.undeformed.extend(points);
    }

    /// Finds the value at each point, and a range that covers them all.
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
        match (overlay, rings) {
            (Overlay::Strain, _) => {
                self.measure_at_particles(body, boundary, rings, |particle| {
                    strain_at(body, particle)
                });
            }
            (Overlay::Stress, _) => {
                let stresses = body.uneased_stresses();
                self.measure_at_particles(body, boundary, rings, |particle| {
                    stress_at(body, &stresses, particle)
                });
            }
            (Overlay::Displacement, Some(_)) => self.measure_displacement(points),
            (Overlay::SmoothingVolume, Some(rings)) => rings.weigh(&mut self.values),
            (Overlay::Displacement | Overlay::SmoothingVolume, None) => {}
        }
        let min_range = match overlay {
            Overlay::Strain => MIN_STRAIN_RANGE,
            Overlay::Stress => MIN_STRESS_RANGE,
            Overlay::Displacement => MIN_DISPLACEMENT_RANGE,
            Overlay::SmoothingVolume => 1.0,
        };
        self.range = round_range(self.values.iter().copied().fold(min_range, f32::max));
    }

    fn measure_displacement(&mut self, points: &[DVec3]) {
        for ((value, before), now) in self.values.iter_mut().zip(&self.undeformed).zip(points) {
            *value = before.distance(*now) as f32;
        }
    }

    fn measure_at_particles(
        &mut self,
        body: &Body,
        boundary: &Boundary,
        rings: Option<&Deformer>,
        measure: impl Fn(ParticleId) -> f32,
    ) {
        let mesh = body.mesh();
        let known = &mut self.particle_values;
        known.clear();
        known.resize(mesh.positions().len(), f32::NAN);
        for &face in &boundary.faces {
            for particle in mesh.face_corners(face) {
                if known[particle].is_nan() {
                    known[particle] = measure(particle);
                }
            }
        }

        // A point that a ring added takes a blend of its face's corners.
        for (triangle, &face) in boundary.faces.iter().enumerate() {
            let at_corners = Vec3::from(mesh.face_corners(face).map(|particle| known[particle]));
            let weights = rings.map_or(Vec3::AXES, |rings| rings.skin.parts[triangle].weights);
            for (point, weights) in boundary.corners[triangle].into_iter().zip(weights) {
                self.values[point as usize] = at_corners.dot(weights);
            }
        }
    }

    /// Replaces the vertices' colours with those of the values last measured.
    pub fn paint(&self, boundary: &Boundary, vertices: &mut [Vertex]) {
        for (vertex, &point) in vertices.iter_mut().zip(boundary.corners.as_flattened()) {
            let [red, green, blue] = Overlay::color(self.values[point as usize] / self.range);
            vertex.color = [red, green, blue, 1.0];
        }
    }
}

/// The largest principal strain around a particle, or 0 under compression. It is averaged by volume,
/// so that one sliver decides nothing.
fn strain_at(body: &Body, particle: ParticleId) -> f32 {
    let mut cauchy_green_sum = DMat3::ZERO;
    let mut volume = 0.0;
    for tet in body.mesh().tets_around(particle) {
        if let Some(f) = body.deformation(tet) {
            let weight = body.mesh().tet_volume(tet);
            cauchy_green_sum += f.transpose() * f * weight;
            volume += weight;
        }
    }
    (largest_eigenvalue(cauchy_green_sum / volume).sqrt() - 1.0).max(0.0) as f32
}

/// The von Mises stress around a particle, averaged by volume.
fn stress_at(body: &Body, stresses: &[Stress], particle: ParticleId) -> f32 {
    let mut sum = 0.0;
    let mut volume = 0.0;
    for tet in body.mesh().tets_around(particle) {
        let weight = body.mesh().tet_volume(tet);
        sum += stresses[tet].von_mises() * weight;
        volume += weight;
    }
    (sum / volume.max(f64::MIN_POSITIVE)) as f32
}

/// Rounds up to 1, 2 or 5 times a power of ten, which seldom changes while the body wobbles.
fn round_range(greatest: f32) -> f32 {
    let decade = 10f32.powf(greatest.log10().floor());
    let covers = |step: &f32| step * decade >= RANGE_COVERAGE * greatest;
    [1.0, 2.0, 5.0].into_iter().find(covers).unwrap_or(10.0) * decade
}
