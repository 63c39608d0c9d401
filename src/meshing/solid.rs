//! The solid that an untidy model stands for.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::winding::Winding;
use crate::mesh::geometry::{area_vector, mean};
use crate::mesh::sorted;
use crate::surface::{Adjacency, Bvh, Nearest};

/// The winding number above which a point is inside. Beside a flat sheet it is a half, which is outside.
const INSIDE: f64 = 0.55;
const DOUBTFUL: f64 = 0.3;
/// A step off the surface that rounding cannot undo.
const NUDGE: f64 = 1e-6;

pub(super) struct Solid {
    pub bvh: Arc<Bvh>,
    pub normals: Vec<DVec3>,
    winding: Winding,
}

/// What a triangle divides, at some point of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Divide {
    /// Inside from outside.
    Skin,
    Buried,
    /// It has the outside on both sides.
    Sheet,
}

impl Solid {
    pub fn new(mut triangles: Vec<[DVec3; 3]>) -> Self {
        triangles.retain(|&triangle| area_vector(triangle).try_normalize().is_some());
        let mut triangles = without_repeats(triangles);
        let parts = wind_alike(&mut triangles);
        let solid = Self::of(triangles.clone());
        // A part that faces inward is a cavity only if it lies within the others.
        let is_inside_out = |part: &&Vec<usize>| {
            let probes = part.iter().step_by(part.len().div_ceil(16));
            let in_front =
                |&t: &usize| solid.winding_at(mean(triangles[t]) + solid.normals[t] * NUDGE);
            8 * probes.clone().filter(|t| in_front(t) < -0.6).count() > probes.count()
        };
        let inverted: Vec<_> = parts.iter().filter(is_inside_out).flatten().collect();
        if inverted.is_empty() {
            return solid;
        }
        inverted
            .into_iter()
            .for_each(|&triangle| triangles[triangle].swap(1, 2));
        Self::of(triangles)
    }

    fn of(triangles: Vec<[DVec3; 3]>) -> Self {
        let normals = triangles
            .iter()
            .map(|&triangle| area_vector(triangle).normalize())
            .collect();
        let bvh = Arc::new(Bvh::new(triangles));
        Self {
            winding: Winding::new(&bvh),
            bvh,
            normals,
        }
    }

    fn winding_at(&self, point: DVec3) -> f64 {
        self.winding.at(point, &self.bvh)
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.is_inside(point, self.winding_at(point))
    }

    /// Where an open part stands on another, the number is near a half. It is inside if no way leads out.
    fn is_inside(&self, point: DVec3, winding: f64) -> bool {
        let is_blocked = |direction: DVec3| {
            let mut hits = Vec::new();
            self.bvh.crossings([point, point + direction], &mut hits);
            !hits.is_empty()
        };
        let diagonals = (0..8)
            .map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 0.6 } else { -0.6 })));
        winding > INSIDE
            || (winding > DOUBTFUL
                && DVec3::AXES
                    .into_iter()
                    .flat_map(|axis| [axis, -axis])
                    .chain(diagonals)
                    .all(is_blocked))
    }

    pub fn divide_at(&self, point: DVec3, normal: DVec3) -> Divide {
        // The winding number steps by one across a triangle.
        match self.winding_at(point + normal * NUDGE) {
            in_front if self.is_inside(point + normal * NUDGE, in_front) => Divide::Buried,
            in_front if in_front + 1.0 > INSIDE => Divide::Skin,
            _ => Divide::Sheet,
        }
    }

    /// How far it is from a point of the skin, straight in, to the outside. Infinite beyond `reach`.
    pub fn thickness(
        &self,
        point: DVec3,
        normal: DVec3,
        reach: f64,
        hits: &mut Vec<Nearest>,
    ) -> f64 {
        self.bvh
            .crossings([point - normal * NUDGE, point - normal * reach], hits);
        let mut layers = 1;
        let exit = hits.iter().find(|hit| {
            layers += if self.normals[hit.triangle].dot(normal) > 0.0 {
                1
            } else {
                -1
            };
            layers == 0
        });
        exit.map_or(f64::INFINITY, |hit| hit.distance * reach)
    }

    /// How far it is from a point of the skin, straight out, to more of the solid. Infinite beyond `reach`.
    pub fn clearance(
        &self,
        point: DVec3,
        normal: DVec3,
        reach: f64,
        hits: &mut Vec<Nearest>,
    ) -> f64 {
        self.bvh
            .crossings([point + normal * NUDGE, point + normal * reach], hits);
        let facing = hits
            .iter()
            .find(|hit| self.normals[hit.triangle].dot(normal) < -0.5);
        facing.map_or(f64::INFINITY, |hit| hit.distance * reach)
    }
}

/// Two that are back to back cancel, as where parts touch; unless most are, as in a two-sided model.
fn without_repeats(triangles: Vec<[DVec3; 3]>) -> Vec<[DVec3; 3]> {
    let mut groups: FxHashMap<[u32; 3], (usize, [bool; 2])> = FxHashMap::default();
    for (triangle, [a, b, c]) in Adjacency::of(&triangles).vertices.into_iter().enumerate() {
        let (_, windings) = groups
            .entry(sorted([a, b, c]))
            .or_insert((triangle, [false; 2]));
        windings[usize::from((a < b) ^ (b < c) ^ (c < a))] = true;
    }
    let is_two_sided = 2 * groups
        .values()
        .filter(|(_, windings)| *windings == [true; 2])
        .count()
        > groups.len();
    let mut kept = vec![false; triangles.len()];
    groups
        .into_values()
        .for_each(|(first, windings)| kept[first] = is_two_sided || windings != [true; 2]);
    triangles
        .into_iter()
        .zip(kept)
        .filter_map(|(triangle, kept)| kept.then_some(triangle))
        .collect()
}

/// Winds each connected part as most of its area is wound, and lists the parts.
fn wind_alike(triangles: &mut [[DVec3; 3]]) -> Vec<Vec<usize>> {
    let adjacency = Adjacency::of(triangles);
    let (mut against_first, mut parts) = (vec![None; triangles.len()], Vec::new());
    for first in 0..triangles.len() {
        if against_first[first].is_some() {
            continue;
        }
        against_first[first] = Some(false);
        let (mut part, mut next, mut areas) = (vec![first], 0, [0.0; 2]);
        while let Some(&triangle) = part.get(next) {
            let against = against_first[triangle] == Some(true);
            areas[usize::from(against)] += area_vector(triangles[triangle]).length();
            for side in 3 * triangle..3 * triangle + 3 {
                if let Some(twin) = adjacency
                    .twin(side)
                    .filter(|twin| against_first[twin / 3].is_none())
                {
                    against_first[twin / 3] =
                        Some(against ^ adjacency.agreeing_twin(side).is_none());
                    part.push(twin / 3);
                }
            }
            next += 1;
        }
        let minority = Some(areas[1] <= areas[0]);
        part.iter()
            .filter(|&&triangle| against_first[triangle] == minority)
            .for_each(|&t| triangles[t].swap(1, 2));
        parts.push(part);
    }
    parts
}
