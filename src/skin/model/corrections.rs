//! Giving a rigged model's skin the detail of its pose that the tets are too coarse for.
//!
//! The skin is where the tets take it, plus the difference between the model as its rig poses it, and where
//! the tets would take it if they were at their targets. So at a hold of 1 it is the animation itself, with
//! every crease and morph target.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::binding::Binding;
use super::deform::{MIN_VERTICES_PER_TASK, RestVertex, Transforms};
use super::layout::Layout;
use crate::mesh::ParticleId;
use crate::rig::Rigging;
use crate::sim::Body;
use crate::skin::Vertex;

#[derive(Clone, Debug)]
pub(super) struct Corrections {
    /// The model's distinct corners.
    corners: Arc<Vec<Corner>>,
    /// Each of the model's triangles, as its places in that list.
    triangles: Arc<Vec<[u32; 3]>>,
    /// Where each vertex of the layout lies among the corners, unless it is inside the model.
    places: Vec<Option<Place>>,

    // Working memory.
    posed: Vec<Vec3A>,
    at_targets: Transforms,
    bearings: Vec<f32>,
}

#[derive(Debug)]
struct Corner {
    /// Its place among the model's.
    influences: u32,
    /// Where it is before the morph targets and the joints move it.
    unposed: DVec3,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    corners: [u32; 3],
    weights: Vec3,
}

impl Corrections {
    /// `None` unless the model has a rig.
    pub fn of(binding: &Binding) -> Option<Self> {
        let model = &binding.model;
        let rigging = model.rigging.as_ref()?;
        let pose = rigging.placed_rest_pose();
        let mut corners = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut triangles = Vec::new();
        for (points, shading) in model.triangles.iter().zip(&model.shading) {
            triangles.push([0, 1, 2].map(|i| {
                let influences = shading.influences[i];
                let key = (influences, points[i].to_array().map(f64::to_bits));
                *numbers.entry(key).or_insert_with(|| {
                    let unposed = rigging.influences[influences as usize]
                        .unposing(&pose)
                        .transform_point3(points[i]);
                    corners.push(Corner {
                        influences,
                        unposed,
                    });
                    corners.len() as u32 - 1
                })
            }));
        }
        Some(Self {
            corners: Arc::new(corners),
            triangles: Arc::new(triangles),
            places: Vec::new(),
            posed: Vec::new(),
            at_targets: Transforms::default(),
            bearings: Vec::new(),
        })
    }

    /// Follows a new layout, before any grooves divide that.
    pub fn lay_out(&mut self, layout: &Layout, binding: &Binding) {
        // A cap's rim has the points of the skin there, and must go with those.
        let numbers = layout.point_numbers();
        let mut of_points = vec![None; numbers.len()];
        let (triangles, _) = layout.indices.as_chunks::<3>();
        for (vertices, source) in triangles.iter().zip(layout.sources(binding)) {
            let corners = self.triangles[source.triangle as usize];
            for (&vertex, weights) in vertices.iter().zip(source.weights) {
                of_points[numbers[vertex as usize] as usize] = Some(Place { corners, weights });
            }
        }
        self.places = numbers
            .iter()
            .map(|&point| of_points[point as usize])
            .collect();
    }

    /// Corrects vertices that the tets have just moved, if the model's own rig drives the body.
    pub fn apply(&mut self, layout: &mut Layout, binding: &Binding, body: &Body) {
        let Some((rigging, driving)) = binding.model.rigging.as_ref().zip(body.driving_rig())
        else {
            return;
        };
        if !Arc::ptr_eq(&driving.rig, &rigging.rig) || !driving.is_in_range {
            return;
        }
        self.pose_corners(rigging, &driving.placed_joints, &driving.pose.morphs);
        self.at_targets
            .follow(body.mesh(), body.targets(), binding.center);
        let particles = (0..body.positions().len()).map(ParticleId::new);
        self.bearings.clear();
        self.bearings
            .extend(particles.map(|particle| body.bearing_at(particle) as f32));

        let correct = |((vertex, rest), place): ((&mut Vertex, &RestVertex), &Option<Place>)| {
            let Some(Place { corners, weights }) = *place else {
                return;
            };
            let attachment = &rest.attachment;
            let shares = attachment.particles.into_iter().zip(attachment.weights);
            let bearing: f32 = shares
                .map(|(p, share)| self.bearings[p as usize] * share)
                .sum();
            if bearing > 0.0 {
                let [a, b, c] = corners.map(|corner| self.posed[corner as usize]);
                let posed = a * weights.x + b * weights.y + c * weights.z;
                let correction = (posed - self.at_targets.place(attachment)) * bearing;
                vertex.position = (Vec3A::from(vertex.position) + correction).into();
            }
        };
        let vertices = layout.vertices.par_iter_mut().zip(&layout.rest);
        let tasks = vertices
            .zip(&self.places)
            .with_min_len(MIN_VERTICES_PER_TASK);
        tasks.for_each(correct);
    }

    fn pose_corners(&mut self, rigging: &Rigging, joints: &[DAffine3], morphs: &[f64]) {
        let posed = |corner: &Corner| {
            let influences = &rigging.influences[corner.influences as usize];
            let morphed = corner.unposed + influences.morph_offset(morphs);
            influences
                .matrix(joints)
                .transform_point3(morphed)
                .as_vec3a()
        };
        let corners = self.corners.par_iter().with_min_len(MIN_VERTICES_PER_TASK);
        corners.map(posed).collect_into_vec(&mut self.posed);
    }
}
