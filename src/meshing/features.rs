//! The model's creases and corners, as samples that the mesh's edges and vertices are drawn to.

use std::f64::consts::TAU;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::samples::{Kind, Sample, grid_cell};
use super::solid::{Divide, Solid};
use crate::mesh::DisjointSets;
use crate::surface::Adjacency;

/// The cosines of the turns that make a crease: from 40 degrees to a knife's edge, which tets cannot fill.
const CREASE_COSINES: std::ops::Range<f64> = -0.9..0.766;
/// A vertex with this much less than a full turn around it is a point, even with no crease.
const POINT_DEFECT: f64 = TAU / 5.0;

/// What the triangles around a vertex of the model add up to.
#[derive(Clone, Default)]
struct Vertex {
    point: DVec3,
    normal: DVec3,
    /// The sum of the triangles' angles here.
    angle: f64,
    /// Whether it is on the edge of a hole.
    is_on_rim: bool,
    /// How many creases meet here.
    creases: u32,
    /// The sum of their directions, which cancel along a straight crease.
    bend: DVec3,
}

impl Vertex {
    /// Whether it is a sharp point, a sharp turn of a crease, or a junction of creases.
    fn is_corner(&self) -> bool {
        match self.creases {
            0 | 1 => !self.is_on_rim && self.angle < TAU - POINT_DEFECT,
            2 => self.bend.length_squared() > 2.0 - 2.0 * CREASE_COSINES.end,
            _ => true,
        }
    }
}

/// An edge of the model at which the surface turns sharply.
struct Crease {
    ends: [usize; 2],
    /// The mean of its two triangles' normals.
    normal: DVec3,
    length: f64,
}

/// Samples at the corners and along the creases that the mesh can keep.
pub(super) fn sample(solid: &Solid, plan: &Plan) -> Vec<Sample> {
    let adjacency = Adjacency::of(solid.bvh.triangles());
    let mut vertices = gather_vertices(solid, &adjacency);

    // Sample the creases, and count them at their ends.
    let mut on_creases = Vec::new();
    for crease in long_creases(solid, &adjacency, plan.cell) {
        let [from, to] = crease.ends.map(|end| vertices[end].point);
        let (direction, length) = (to - from).normalize_and_length();
        for (end, sign) in crease.ends.into_iter().zip([1.0, -1.0]) {
            vertices[end].creases += 1;
            vertices[end].bend += direction * sign;
        }
        let count = (2.0 * length / plan.spacing).ceil();
        for i in 0..count as u32 {
            let point = from.lerp(to, (f64::from(i) + 0.5) / count);
            on_creases.push(Sample::new(
                point,
                crease.normal,
                Kind::Crease(direction.as_vec3()),
            ));
        }
    }

    let on_corners = vertices
        .iter()
        .filter(|vertex| vertex.is_corner())
        .map(|vertex| {
            Sample::new(
                vertex.point,
                vertex.normal.normalize_or(DVec3::Y),
                Kind::Corner,
            )
        });
    // A feature under a coat must not take the place of the coat's own.
    let is_seen = |sample: &Sample| {
        !solid.is_layered() || solid.divide_at(sample.point, sample.normal) != Divide::Buried
    };
    let mut samples = thinned(on_corners.filter(is_seen), plan.spacing);
    samples.extend(thinned(
        on_creases.into_iter().filter(is_seen),
        plan.spacing / 2.0,
    ));

    // A feature is lost where it is buried, where a part is thickened, and where a gap is closed.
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

/// The model's vertices, with no creases counted yet.
fn gather_vertices(solid: &Solid, adjacency: &Adjacency) -> Vec<Vertex> {
    let corners = solid.bvh.triangles().as_flattened();
    let mut vertices = vec![Vertex::default(); adjacency.vertex_count];
    for (side, &point) in corners.iter().enumerate() {
        let next = Adjacency::next(side);
        let angle = (corners[next] - point).angle_between(corners[Adjacency::next(next)] - point);
        let vertex = &mut vertices[adjacency.ends(side)[0] as usize];
        vertex.point = point;
        vertex.angle += angle;
        vertex.normal += solid.normals[side / 3] * angle;
        vertex.is_on_rim |= adjacency.twin(side).is_none();
    }
    vertices
}

/// The creases in connected networks of at least this length. Shorter networks are noise.
fn long_creases(solid: &Solid, adjacency: &Adjacency, least_length: f64) -> Vec<Crease> {
    let corners = solid.bvh.triangles().as_flattened();
    let crease_at = |side: usize| {
        let twin = adjacency.agreeing_twin(side).filter(|&twin| side < twin)?;
        let ours = solid.normals[side / 3];
        let theirs = solid.normals[twin / 3];
        CREASE_COSINES.contains(&ours.dot(theirs)).then(|| Crease {
            ends: adjacency.ends(side).map(|end| end as usize),
            normal: (ours + theirs).normalize(),
            length: corners[side].distance(corners[Adjacency::next(side)]),
        })
    };
    let mut creases: Vec<_> = (0..corners.len()).filter_map(crease_at).collect();

    let mut sets = DisjointSets::new(adjacency.vertex_count);
    for crease in &creases {
        sets.join(crease.ends);
    }
    let networks = sets.into_labels();
    let network_of = |crease: &Crease| networks.of_member[crease.ends[0]] as usize;
    let mut lengths = vec![0.0; networks.count];
    for crease in &creases {
        lengths[network_of(crease)] += crease.length;
    }
    creases.retain(|crease| lengths[network_of(crease)] >= least_length);
    creases
}

/// The first of the samples in each cell of a grid.
fn thinned(samples: impl IntoIterator<Item = Sample>, spacing: f64) -> Vec<Sample> {
    let mut taken = FxHashSet::default();
    samples
        .into_iter()
        .filter(|sample| taken.insert(grid_cell(sample.point, spacing)))
        .collect()
}
