//! A ring on a model, at the model's own resolution.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::deformer::{Deformer, Workspace};
use super::fit::Seat;
use super::section::WeldedSurface;
use super::settings::Ring;
use super::subdivide::{Subdivided, point_normals};
use crate::error::Result;
use crate::mesh::geometry::mix;
use crate::rig::Influences;
use crate::surface::{Adjacency, Shading, Surface};

/// A normal that moves less than this has changed only by rounding, and is left exactly as it was.
const MIN_NORMAL_CHANGE: f64 = 1e-9;
/// Engines blend this many joints, so a new point gets no more unless the old ones have.
const USUAL_JOINTS: usize = 4;

/// A model whose corners are one point wherever they coincide, whatever their UVs.
struct WeldedModel {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
}

impl WeldedModel {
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

    fn surface(&self) -> WeldedSurface<'_> {
        WeldedSurface {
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
            WeldedModel::of(model).surface(),
            position.into(),
            axis.into(),
            squeeze,
        )
    }

    /// If the ring's centre is inside a limb, centres the ring on that limb and turns it the shortest way around.
    pub(crate) fn seat_on(&mut self, model: &Surface) {
        let axes = DVec3::AXES.into_iter().chain([self.axis.normalize()]);
        if let Some(seat) = Seat::best_of(WeldedModel::of(model).surface(), self.position, axes) {
            self.position = seat.center;
            self.axis = seat.axis;
        }
    }

    /// The model with this ring's groove in it, as in [`RingMode::Surface`](super::RingMode::Surface). It keeps
    /// its UVs, colours, materials and rig. If the ring touches nothing, it gains only a warning.
    pub fn apply(&self, model: &Surface) -> Result<Surface> {
        self.check()?;
        let welded = WeldedModel::of(model);
        let mut ringed = model.clone();
        if let Some(warning) = self.idle_warning(welded.surface()) {
            ringed.warn(warning);
        }

        // A model is one piece, and has no faces that cuts made.
        let first_exposed = welded.triangles.len();
        let Some(deformer) = Deformer::new(welded.surface(), first_exposed, |_| 0, &[self]) else {
            return Ok(ringed);
        };
        let mut work = Workspace::default();
        deformer.follow(&welded.points, |_| 1.0, &mut work);
        deformer.deform(&mut work);

        let skin = &deformer.skin;
        ringed.triangles = skin
            .triangles
            .iter()
            .map(|corners| corners.map(|point| work.points[point as usize]))
            .collect();
        ringed.shading = subdivided_shading(&model.shading, skin, &work.points);
        let parts = skin.parts.iter().map(|part| (part.face, part.weights));
        ringed.other_uvs = model.other_uvs_within(parts);
        if let Some(rigging) = &mut ringed.rigging {
            weigh_new_points(
                &mut ringed.shading,
                skin,
                Arc::make_mut(&mut rigging.influences),
            );
        }
        Ok(ringed)
    }
}

/// Gives each corner that lies between its face's own the mean of their influences.
fn weigh_new_points(shading: &mut [Shading], skin: &Subdivided, all: &mut Vec<Influences>) {
    let mut places = HashMap::new();
    for ((shading, points), part) in shading.iter_mut().zip(&skin.triangles).zip(&skin.parts) {
        let of_face = shading.influences;
        for (corner, weights) in part.weights.into_iter().enumerate() {
            if weights.max_element() == 1.0 {
                shading.influences[corner] = of_face[weights.max_position()];
                continue;
            }
            let add_mean = || {
                let parents = of_face.map(|place| &all[place as usize]);
                let most = parents.iter().map(|parent| parent.joints.len());
                let most = most.fold(USUAL_JOINTS, usize::max);
                all.push(Influences::blend(
                    parents.into_iter().zip(weights.to_array()),
                    most,
                ));
                all.len() as u32 - 1
            };
            let key = (points[corner], shading.part);
            shading.influences[corner] = *places.entry(key).or_insert_with(add_mean);
        }
    }
}

/// The shading of each of the skin's triangles, interpolated from that of the face that it is part of.
///
/// The model's own normals are turned as the surface has turned, rather than computed afresh, so that hard
/// edges stay and no border shows around the groove.
fn subdivided_shading(faces: &[Shading], skin: &Subdivided, deformed: &[DVec3]) -> Vec<Shading> {
    let normals_at = |points: &[DVec3]| {
        point_normals(WeldedSurface {
            points,
            triangles: &skin.triangles,
        })
    };
    let before = normals_at(&skin.rest);
    let after = normals_at(deformed);

    let mut shading = Vec::with_capacity(skin.triangles.len());
    for (corners, part) in skin.triangles.iter().zip(&skin.parts) {
        let face = faces[part.face];
        let weights = part.weights.map(|weights| weights.as_dvec3().to_array());
        let corner_normal = |normals: [Vec3; 3], corner: usize| {
            let point = corners[corner] as usize;
            let normal = mix(normals, weights[corner]).normalize_or_zero();
            turned(normal, before[point], after[point])
        };
        shading.push(Shading {
            normals: face
                .normals
                .map(|normals| [0, 1, 2].map(|corner| corner_normal(normals, corner))),
            ..face.within(part.weights)
        });
    }
    shading
}

/// Turns `normal` by the rotation that takes `from` to `to`, each of which is a unit vector or zero.
fn turned(normal: Vec3, from: DVec3, to: DVec3) -> Vec3 {
    if from.distance(to) < MIN_NORMAL_CHANGE || from == DVec3::ZERO || to == DVec3::ZERO {
        normal
    } else {
        DQuat::from_rotation_arc(from, to).as_quat() * normal
    }
}
