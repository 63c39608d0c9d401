//! Carrying a model's weights over to a body's particles.
//!
//! Points all over the model give theirs to the corners of the tets that hold them. So weights never jump a
//! gap that the tets do not bridge. They then diffuse along the edges to the particles inside.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};

use super::channel::{MOST_JOINTS, RiggedParticle};
use crate::mesh::geometry::{area_vector, blend, closest_on_segment};
use crate::mesh::{ParticleId, TetMesh, distinct};
use crate::rig::{Influences, Rigging};
use crate::surface::{Surface, TetLocator};

/// In edges of the tets: how far apart the points are.
const SPACING: f64 = 0.5;
/// The most points along a side of one triangle.
const MOST_PER_SIDE: f64 = 64.0;
/// How many times each particle inside takes the mean of its neighbours.
const SMOOTHINGS: usize = 8;

/// One for each of the mesh's particles. `edge` is the mean length of its edges.
pub(super) fn transfer(
    model: &Surface,
    rigging: &Rigging,
    mesh: &TetMesh,
    edge: f64,
) -> Vec<RiggedParticle> {
    let in_rest_shape = in_rest_shape(rigging);
    let mut all = scatter(model, &in_rest_shape, mesh, edge);
    diffuse(&mut all, mesh);

    // A piece that no point is in follows whatever comes first.
    let fallback = &in_rest_shape[model.shading[0].influences[0] as usize];
    let bones = Segments::of(rigging);
    // The node that carries a mesh may be far outside it.
    let furthest = mesh.bounds().size().length() / 2.0;
    let rigged = |(influences, &at): (Option<Influences>, &DVec3)| {
        let influences = influences.unwrap_or_else(|| fallback.clone());
        RiggedParticle {
            bone_distance: bones.distance(at, &influences).min(furthest),
            influences,
            ..RiggedParticle::default()
        }
    };
    all.into_iter().zip(mesh.positions()).map(rigged).collect()
}

/// The model's influences, with their morph offsets as they are in the rest shape.
fn in_rest_shape(rigging: &Rigging) -> Vec<Influences> {
    let pose = rigging.placed_rest_pose();
    let mut all = Vec::clone(&rigging.influences);
    for influences in &mut all {
        let matrix = influences.matrix(&pose.joints);
        for morph in &mut influences.morphs {
            morph.offset = matrix.transform_vector3(morph.offset.as_dvec3()).as_vec3();
        }
    }
    all
}

/// Gives `None` for a particle that no point of the model is next to.
fn scatter(
    model: &Surface,
    influences: &[Influences],
    mesh: &TetMesh,
    edge: f64,
) -> Vec<Option<Influences>> {
    let locator = TetLocator::of(mesh);
    let mut sums = vec![Influences::default(); mesh.positions().len()];
    let mut totals = vec![0.0; sums.len()];
    for (&corners, shading) in model.triangles.iter().zip(&model.shading) {
        let lengths = DVec3::from([0, 1, 2].map(|i| corners[i].distance(corners[(i + 1) % 3])));
        let per_side = (lengths.max_element() / (SPACING * edge)).ceil();
        let per_side = per_side.clamp(1.0, MOST_PER_SIDE) as u32;
        let area = area_vector(corners).length() / (edge * f64::from(per_side)).powi(2);
        for in_triangle in lattice(per_side) {
            let Some(place) = locator.nearest(blend(corners, in_triangle)) else {
                continue;
            };
            for &(particle, weight) in place.parents() {
                totals[particle] += area * weight;
                for (corner, share) in shading.influences.into_iter().zip(in_triangle) {
                    sums[particle]
                        .add(&influences[corner as usize], (area * weight * share) as f32);
                }
            }
        }
    }
    let mean = |(sum, total): (&Influences, f64)| {
        let mean = Influences::blend([(sum, total.recip() as f32)], MOST_JOINTS);
        (!mean.joints.is_empty()).then_some(mean)
    };
    sums.iter().zip(totals).map(mean).collect()
}

/// The weights of points that are spread evenly over a triangle, with so many along each side.
fn lattice(per_side: u32) -> impl Iterator<Item = [f64; 3]> {
    let weight = move |step: u32| (f64::from(step) + 1.0 / 3.0) / f64::from(per_side);
    (0..per_side)
        .flat_map(move |i| (0..per_side - i).map(move |j| [i, j, per_side - 1 - i - j].map(weight)))
}

/// Fills in the particles that have no influences, from the skin inward, and then smooths those.
fn diffuse(all: &mut [Option<Influences>], mesh: &TetMesh) {
    let neighbors_of = |particle: ParticleId| {
        let corners = mesh.tets_around(particle).flat_map(|tet| mesh.corners(tet));
        distinct(corners.filter(|&other| other != particle))
    };
    let mut is_reached: Vec<_> = all.iter().map(Option::is_some).collect();
    let mut waiting: VecDeque<_> = mesh.particles().filter(|&p| is_reached[p]).collect();
    let mut inside = Vec::new();
    while let Some(particle) = waiting.pop_front() {
        for neighbor in neighbors_of(particle) {
            if !is_reached[neighbor] {
                is_reached[neighbor] = true;
                waiting.push_back(neighbor);
                inside.push((neighbor, neighbors_of(neighbor)));
            }
        }
    }

    for _ in 0..SMOOTHINGS {
        for (particle, neighbors) in &inside {
            let known = neighbors.iter().filter_map(|&other| all[other].as_ref());
            let share = (known.clone().count() as f32).recip();
            let mean = Influences::blend(known.map(|each| (each, share)), MOST_JOINTS);
            all[*particle] = Some(mean);
        }
    }
}

/// For each joint, the segments from it to its children, in the rest shape.
struct Segments(Vec<Vec<[DVec3; 2]>>);

impl Segments {
    fn of(rigging: &Rigging) -> Self {
        let rig = &rigging.rig;
        let placed = |node: &DAffine3| rigging.placement.transform_point3(node.translation);
        let places: Vec<_> = rig.rest_transforms().iter().map(placed).collect();
        let mut of_nodes: Vec<_> = places.iter().map(|&place| vec![[place; 2]]).collect();
        for joint in rig.joints.iter().filter(|joint| joint.skin.is_some()) {
            if let Some(parent) = rig.nodes[joint.node].parent {
                of_nodes[parent].push([places[parent], places[joint.node]]);
            }
        }
        Self(
            rig.joints
                .iter()
                .map(|joint| of_nodes[joint.node].clone())
                .collect(),
        )
    }

    fn distance(&self, point: DVec3, influences: &Influences) -> f64 {
        let joints = influences.joints.iter();
        let segments = joints.flat_map(|each| &self.0[each.joint as usize]);
        let distances = segments.map(|&[start, end]| {
            let nearest = if start == end {
                start
            } else {
                closest_on_segment(point, [start, end])
            };
            nearest.distance(point)
        });
        distances.fold(f64::INFINITY, f64::min)
    }
}
