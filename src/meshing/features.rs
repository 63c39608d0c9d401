//! The model's creases and corners, as samples that the mesh's edges and vertices are drawn to.

use std::f64::consts::TAU;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::samples::{Kind, Sample};
use super::solid::{Divide, Solid};
use crate::mesh::DisjointSets;
use crate::surface::Adjacency;

/// The cosines of the turns that make a crease: from 40 degrees to a knife's edge, which tets cannot fill.
const CREASE_COSINES: std::ops::Range<f64> = -0.9..0.766;
/// A vertex with this much less than a full turn around it is a point, even with no crease.
const POINT_DEFECT: f64 = TAU / 5.0;

#[derive(Clone, Default)]
struct Vertex {
    point: DVec3,
    normal: DVec3,
    angle: f64,
    is_on_rim: bool,
    creases: u32,
    /// The sum of their directions, which cancel along a straight crease.
    bend: DVec3,
}

pub(super) fn sample(solid: &Solid, plan: &Plan) -> Vec<Sample> {
    let (adjacency, corners) = (
        Adjacency::of(solid.bvh.triangles()),
        solid.bvh.triangles().as_flattened(),
    );
    let mut vertices = vec![Vertex::default(); adjacency.vertex_count];
    for (side, &point) in corners.iter().enumerate() {
        let (vertex, next) = (
            &mut vertices[adjacency.ends(side)[0] as usize],
            Adjacency::next(side),
        );
        let angle = (corners[next] - point).angle_between(corners[Adjacency::next(next)] - point);
        (vertex.point, vertex.angle) = (point, vertex.angle + angle);
        vertex.normal += solid.normals[side / 3] * angle;
        vertex.is_on_rim |= adjacency.twin(side).is_none();
    }

    let mut on_creases = Vec::new();
    for (ends, normal) in long_creases(solid, &adjacency, plan.cell) {
        let [from, to] = ends.map(|end| vertices[end].point);
        let (direction, length) = (to - from).normalize_and_length();
        for (end, sign) in ends.into_iter().zip([1.0, -1.0]) {
            vertices[end].creases += 1;
            vertices[end].bend += direction * sign;
        }
        let count = (2.0 * length / plan.spacing).ceil();
        let points = (0..count as u32).map(|i| from.lerp(to, (f64::from(i) + 0.5) / count));
        on_creases.extend(
            points.map(|point| Sample::new(point, normal, Kind::Crease(direction.as_vec3()))),
        );
    }
    let is_corner = |vertex: &&Vertex| match vertex.creases {
        0 | 1 => !vertex.is_on_rim && vertex.angle < TAU - POINT_DEFECT,
        2 => vertex.bend.length_squared() > 2.0 - 2.0 * CREASE_COSINES.end,
        _ => true,
    };
    let corner = |vertex: &Vertex| {
        Sample::new(
            vertex.point,
            vertex.normal.normalize_or(DVec3::Y),
            Kind::Corner,
        )
    };
    let mut samples = thinned(vertices.iter().filter(is_corner).map(corner), plan.spacing);
    samples.extend(thinned(on_creases, plan.spacing / 2.0));

    let is_kept = |sample: &Sample| {
        let Sample { point, normal, .. } = *sample;
        solid.divide_at(point, normal) != Divide::Buried
            && solid.contains(point - normal * plan.thinnest)
            && solid
                .clearance(point, normal, plan.thinnest, &mut Vec::new())
                .is_infinite()
    };
    samples.into_par_iter().filter(is_kept).collect()
}

/// Each edge's ends and mean normal. Networks shorter than `least_length` are noise.
fn long_creases(
    solid: &Solid,
    adjacency: &Adjacency,
    least_length: f64,
) -> Vec<([usize; 2], DVec3)> {
    let corners = solid.bvh.triangles().as_flattened();
    let crease = |side: usize| {
        let [a, b] = [
            side,
            adjacency.agreeing_twin(side).filter(|&twin| side < twin)?,
        ]
        .map(|side| solid.normals[side / 3]);
        let length = corners[side].distance(corners[Adjacency::next(side)]);
        CREASE_COSINES.contains(&a.dot(b)).then(|| {
            (
                adjacency.ends(side).map(|end| end as usize),
                (a + b).normalize(),
                length,
            )
        })
    };
    let creases: Vec<_> = (0..corners.len()).filter_map(crease).collect();
    let mut sets = DisjointSets::new(adjacency.vertex_count);
    creases.iter().for_each(|crease| sets.join(crease.0));
    let (networks, count) = sets.into_labels();
    let mut lengths = vec![0.0; count];
    creases
        .iter()
        .for_each(|(ends, _, length)| lengths[networks[ends[0]] as usize] += length);
    let long = creases
        .into_iter()
        .filter(|(ends, ..)| lengths[networks[ends[0]] as usize] >= least_length);
    long.map(|(ends, normal, _)| (ends, normal)).collect()
}

fn thinned(samples: impl IntoIterator<Item = Sample>, spacing: f64) -> Vec<Sample> {
    let mut taken = FxHashSet::default();
    samples
        .into_iter()
        .filter(|sample| taken.insert((sample.point / spacing + 1e6).as_uvec3()))
        .collect()
}
