//! A ring on a model, at the model's own resolution.

use glam::{DQuat, DVec3, Vec3};

use super::subdivide::point_normals;
use super::{Deformer, Ring, Sheet, Workspace};
use crate::mesh::geometry::mix;
use crate::surface::{Adjacency, Shading};
use crate::{Result, Surface};

/// A model whose corners are one point wherever they coincide, whatever their UVs.
struct Stitched {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
}

impl Stitched {
    fn of(model: &Surface) -> Self {
        let Adjacency {
            vertices: triangles,
            vertex_count,
            ..
        } = Adjacency::of(model.triangles());
        let mut points = vec![DVec3::ZERO; vertex_count];
        for (&point, &at) in triangles
            .as_flattened()
            .iter()
            .zip(model.triangles().as_flattened())
        {
            points[point as usize] = at;
        }
        Self { points, triangles }
    }

    fn sheet(&self) -> Sheet<'_> {
        Sheet {
            points: &self.points,
            triangles: &self.triangles,
        }
    }
}

impl Ring {
    /// A ring that takes the share `squeeze` off the radius of the model's limb at this place.
    pub fn around(
        model: &Surface,
        position: impl Into<DVec3>,
        axis: impl Into<DVec3>,
        squeeze: f64,
    ) -> Result<Self> {
        Self::squeezing(
            Stitched::of(model).sheet(),
            position.into(),
            axis.into(),
            squeeze,
        )
    }

    /// Centres it on the limb that it is in, the shortest way around, if it is in one.
    pub(crate) fn seat_on(&mut self, model: &Surface) {
        let axes = DVec3::AXES.into_iter().chain([self.axis.normalize()]);
        let seat = Self::seat_among(Stitched::of(model).sheet(), self.position, axes);
        (self.position, self.axis) = seat.unwrap_or((self.position, self.axis));
    }

    /// The model with this ring's groove in it, as in [`RingMode::Surface`](super::RingMode::Surface). It keeps
    /// its UVs, colours and materials. If the ring touches nothing, it gains only a warning.
    pub fn apply(&self, model: &Surface) -> Result<Surface> {
        self.check()?;
        let (welded, mut ringed) = (Stitched::of(model), model.clone());
        self.idleness(welded.sheet())
            .into_iter()
            .for_each(|warning| ringed.warn(warning));
        let Some(deformer) = Deformer::new(welded.sheet(), welded.triangles.len(), |_| 0, &[self])
        else {
            return Ok(ringed);
        };
        let (skin, mut work) = (&deformer.skin, Workspace::default());
        deformer.follow(&welded.points, |_| 1.0, &mut work);
        deformer.deform(&mut work);

        // The artist's normals turn as the surface does, so hard edges stay, and no border shows.
        let [before, after] = [&skin.rest, &work.points].map(|points| {
            point_normals(Sheet {
                points,
                triangles: &skin.triangles,
            })
        });
        let turned =
            |point: u32, normal: Vec3| match (before[point as usize], after[point as usize]) {
                (from, to)
                    if from.distance(to) < 1e-9 || from == DVec3::ZERO || to == DVec3::ZERO =>
                {
                    normal
                }
                (from, to) => DQuat::from_rotation_arc(from, to).as_quat() * normal,
            };
        ringed.triangles = skin
            .triangles
            .iter()
            .map(|corners| corners.map(|point| work.points[point as usize]))
            .collect();
        ringed.shading.clear();
        for (corners, part) in skin.triangles.iter().zip(&skin.parts) {
            let (whole, weights) = (
                model.shading[part.face],
                part.weights.map(|weights| weights.as_dvec3().to_array()),
            );
            let normal = |normals, i: usize| {
                turned(
                    corners[i],
                    mix::<Vec3>(normals, weights[i]).normalize_or_zero(),
                )
            };
            ringed.shading.push(Shading {
                uvs: whole
                    .uvs
                    .map(|uvs| weights.map(|weights| mix(uvs, weights))),
                colors: whole
                    .colors
                    .map(|colors| weights.map(|weights| mix(colors, weights))),
                normals: whole
                    .normals
                    .map(|normals| [0, 1, 2].map(|i| normal(normals, i))),
                ..whole
            });
        }
        Ok(ringed)
    }
}
