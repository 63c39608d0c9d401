//! Dividing the skin where it is too coarse, by halving longest edges (Rivara 1984).
//!
//! An edge is halved in all its triangles at once, so no crack opens. New points lie on the curve that the
//! normals imply, or the facets of a coarse limb would show.

use glam::{DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::Sheet;
use crate::mesh::geometry::{area_vector, blend};

/// Halving stops once it has made so many.
const MAX_NEW_TRIANGLES: usize = 1 << 19;
/// A point whose faces lean further from its normal than this cosine is on a crease, and its edges stay straight.
const SMOOTH: f64 = 0.8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Subdivided {
    /// The given points, and then the new ones.
    pub rest: Vec<DVec3>,
    /// In the order of the faces that they are parts of.
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
    /// One for each new point.
    pub(super) lifts: Vec<Lift>,
}

/// Where a triangle lies in its face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub face: usize,
    /// For each of its corners, the weights of the face's.
    pub weights: [Vec3; 3],
}

/// A new point, in terms that follow its face.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lift {
    pub corners: [u32; 3],
    weights: [f64; 3],
    /// Along the face's own axes.
    offset: DVec3,
}

impl Lift {
    pub fn place(&self, points: &[DVec3]) -> DVec3 {
        let face = self.corners.map(|point| points[point as usize]);
        blend(face, self.weights) + axes(face) * self.offset
    }
}

fn axes(face: [DVec3; 3]) -> DMat3 {
    let (along, normal) = (
        (face[1] - face[0]).normalize_or_zero(),
        area_vector(face).normalize_or_zero(),
    );
    DMat3::from_cols(along, normal.cross(along), normal)
}

type Edge = [u32; 2];

fn edge(corners: [u32; 3], side: usize) -> Edge {
    let (a, b) = (corners[side], corners[(side + 1) % 3]);
    [a.min(b), a.max(b)]
}

struct Halving<'a> {
    sheet: Sheet<'a>,
    made: Subdivided,
    normals: Vec<DVec3>,
    /// The edges to halve in this round, with their middles once those are made.
    marked: FxHashMap<Edge, Option<u32>>,
}

impl Subdivided {
    /// `longest_edge` is given a face and the corners of a part of it.
    pub(super) fn of(sheet: Sheet, longest_edge: impl Fn(usize, [DVec3; 3]) -> f64) -> Self {
        let parts = (0..sheet.triangles.len())
            .map(|face| Part {
                face,
                weights: Vec3::AXES,
            })
            .collect();
        let made = Self {
            rest: sheet.points.to_vec(),
            triangles: sheet.triangles.to_vec(),
            parts,
            lifts: Vec::new(),
        };
        let mut halving = Halving {
            sheet,
            made,
            normals: smooth_normals(sheet),
            marked: FxHashMap::default(),
        };
        while halving.made.triangles.len() < sheet.triangles.len() + MAX_NEW_TRIANGLES
            && halving.mark(&longest_edge)
        {
            let triangles = std::mem::take(&mut halving.made.triangles);
            let parts = std::mem::take(&mut halving.made.parts);
            triangles
                .into_iter()
                .zip(parts)
                .for_each(|(corners, part)| halving.halve(corners, part));
        }
        halving.made
    }

    pub(super) fn points(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.rest[point as usize])
    }
}

impl Halving<'_> {
    fn length(&self, [a, b]: Edge) -> f64 {
        self.made.rest[a as usize].distance_squared(self.made.rest[b as usize])
    }

    fn longest(&self, corners: [u32; 3], sides: impl Iterator<Item = usize>) -> Option<usize> {
        sides.max_by(|&a, &b| {
            self.length(edge(corners, a))
                .total_cmp(&self.length(edge(corners, b)))
        })
    }

    /// Says whether any edge is too long.
    fn mark(&mut self, longest_edge: impl Fn(usize, [DVec3; 3]) -> f64) -> bool {
        self.marked.clear();
        let longest = |&corners: &[u32; 3]| edge(corners, self.longest(corners, 0..3).unwrap_or(0));
        let longest: Vec<_> = self.made.triangles.iter().map(longest).collect();
        let mut unmarked: Vec<_> = (0..longest.len()).collect();
        let mut is_end = vec![false; self.made.rest.len()];
        // A triangle that has any edge halved has its longest halved too, so none grows thin.
        for round in 0.. {
            let before = self.marked.len();
            unmarked.retain(|&t| {
                let is_marked = |[a, b]: Edge| {
                    is_end[a as usize] && is_end[b as usize] && self.marked.contains_key(&[a, b])
                };
                let is_long = || {
                    self.length(longest[t]).sqrt()
                        > longest_edge(self.made.parts[t].face, self.made.points(t))
                };
                let is_due = (0..3).any(|side| is_marked(edge(self.made.triangles[t], side)))
                    || (round == 0 && is_long());
                if is_due {
                    self.marked.insert(longest[t], None);
                    longest[t]
                        .into_iter()
                        .for_each(|end| is_end[end as usize] = true);
                }
                !is_due
            });
            if self.marked.len() == before {
                break;
            }
        }
        !self.marked.is_empty()
    }

    fn halve(&mut self, corners: [u32; 3], part: Part) {
        let marked = (0..3).filter(|&side| self.marked.contains_key(&edge(corners, side)));
        let Some(side) = self.longest(corners, marked) else {
            self.made.triangles.push(corners);
            return self.made.parts.push(part);
        };
        let ends = [side, (side + 1) % 3];
        let weights = part.weights[ends[0]].midpoint(part.weights[ends[1]]);
        let middle = self.middle(edge(corners, side), part.face, weights);
        for end in ends {
            let (mut corners, mut part) = (corners, part);
            (corners[end], part.weights[end]) = (middle, weights);
            self.halve(corners, part);
        }
    }

    /// Halfway along the cubic that leaves each end at right angles to its normal.
    fn middle(&mut self, edge: Edge, face: usize, weights: Vec3) -> u32 {
        if let Some(&Some(known)) = self.marked.get(&edge) {
            return known;
        }
        let ([a, b], [m, n]) = (
            edge.map(|end| self.made.rest[end as usize]),
            edge.map(|end| self.normals[end as usize]),
        );
        let (corners, weights) = (self.sheet.triangles[face], weights.as_dvec3().to_array());
        let face = corners.map(|point| self.sheet.points[point as usize]);
        let curved = a.midpoint(b) + (m * m.dot(a - b) + n * n.dot(b - a)) / 8.0;
        let lift = Lift {
            corners,
            weights,
            offset: axes(face).transpose() * (curved - blend(face, weights)),
        };
        let number = self.made.rest.len() as u32;
        self.made.rest.push(lift.place(self.sheet.points));
        self.made.lifts.push(lift);
        self.normals.push((m + n).normalize_or_zero());
        self.marked.insert(edge, Some(number));
        number
    }
}

/// Weighed by angle, so that they do not depend on how the faces were divided.
pub(super) fn point_normals(sheet: Sheet) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; sheet.points.len()];
    for corners in sheet.triangles {
        let points = corners.map(|point| sheet.points[point as usize]);
        let Some(normal) = area_vector(points).try_normalize() else {
            continue;
        };
        for i in 0..3 {
            let angle =
                (points[(i + 1) % 3] - points[i]).angle_between(points[(i + 2) % 3] - points[i]);
            normals[corners[i] as usize] += normal * angle;
        }
    }
    normals.into_iter().map(DVec3::normalize_or_zero).collect()
}

/// Zero on a crease.
fn smooth_normals(sheet: Sheet) -> Vec<DVec3> {
    let mut normals = point_normals(sheet);
    for corners in sheet.triangles {
        let face = area_vector(corners.map(|point| sheet.points[point as usize])).normalize();
        for &point in corners {
            if normals[point as usize].dot(face) < SMOOTH {
                normals[point as usize] = DVec3::ZERO;
            }
        }
    }
    normals
}
