//! Dividing the skin where it is too coarse, by halving longest edges (Rivara 1984).
//!
//! An edge is halved in all its triangles at once, so no crack opens. New points lie on the curve that the
//! normals imply, or the facets of a coarse limb would show.

use glam::{DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::section::WeldedSurface;
use crate::mesh::geometry::{area_vector, blend};

/// Halving stops once it has made this many triangles, which bounds the memory that a ring can take.
const MAX_NEW_TRIANGLES: usize = 1 << 19;
/// A point whose faces lean further from its normal than this cosine is on a crease, and its edges stay straight.
const CREASE_COSINE: f64 = 0.8;

/// A skin whose faces have been divided into smaller triangles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subdivided {
    /// The given points, and then the new ones.
    pub rest: Vec<DVec3>,
    /// In the order of the faces that they are parts of.
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle.
    pub parts: Vec<Part>,
    /// One for each new point.
    pub(super) lifts: Vec<Lift>,
}

/// Where a triangle lies in its face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub face: usize,
    /// The barycentric coordinates of each of its corners in that face.
    pub weights: [Vec3; 3],
}

/// A new point, stored relative to the face that it was made in, so that it follows that face as it moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lift {
    pub corners: [u32; 3],
    /// The barycentric coordinates of the point of the face that it is lifted from.
    weights: [f64; 3],
    /// How far it is lifted, along the face's own axes.
    offset: DVec3,
}

impl Lift {
    /// Its position, given those of the undivided skin.
    pub fn place(&self, points: &[DVec3]) -> DVec3 {
        let face = self.corners.map(|point| points[point as usize]);
        blend(face, self.weights) + axes(face) * self.offset
    }
}

/// An orthonormal frame that turns with a face: X is along its first edge, and Z is its normal.
fn axes(face: [DVec3; 3]) -> DMat3 {
    let along = (face[1] - face[0]).normalize_or_zero();
    let normal = area_vector(face).normalize_or_zero();
    DMat3::from_cols(along, normal.cross(along), normal)
}

/// Two points, with the lower number first.
type Edge = [u32; 2];

fn edge(corners: [u32; 3], side: usize) -> Edge {
    let a = corners[side];
    let b = corners[(side + 1) % 3];
    [a.min(b), a.max(b)]
}

/// A subdivision in progress.
struct Bisection<'a> {
    /// The undivided skin.
    surface: WeldedSurface<'a>,
    /// The skin as it is divided so far.
    skin: Subdivided,
    /// One for each point of `skin`. It is zero on a crease.
    normals: Vec<DVec3>,
    /// The edges to halve in this round, with their middles once those are made.
    marked: FxHashMap<Edge, Option<u32>>,
}

impl Subdivided {
    /// Divides the faces until no edge is too long. `longest_edge` is given a face and the corners of a part of
    /// it, and says how long the edges of that part may be.
    pub(super) fn of(
        surface: WeldedSurface,
        longest_edge: impl Fn(usize, [DVec3; 3]) -> f64,
    ) -> Self {
        let parts = (0..surface.triangles.len())
            .map(|face| Part {
                face,
                weights: Vec3::AXES,
            })
            .collect();
        let skin = Self {
            rest: surface.points.to_vec(),
            triangles: surface.triangles.to_vec(),
            parts,
            lifts: Vec::new(),
        };
        let mut bisection = Bisection {
            surface,
            skin,
            normals: smooth_normals(surface),
            marked: FxHashMap::default(),
        };
        let max_triangles = surface.triangles.len() + MAX_NEW_TRIANGLES;
        while bisection.skin.triangles.len() < max_triangles && bisection.mark(&longest_edge) {
            let triangles = std::mem::take(&mut bisection.skin.triangles);
            let parts = std::mem::take(&mut bisection.skin.parts);
            for (corners, part) in triangles.into_iter().zip(parts) {
                bisection.halve(corners, part);
            }
        }
        let skin = bisection.skin;
        debug_assert_eq!(skin.parts.len(), skin.triangles.len());
        debug_assert_eq!(skin.rest.len(), surface.points.len() + skin.lifts.len());
        skin
    }

    /// The corners of a triangle, at rest.
    pub(super) fn points(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.rest[point as usize])
    }
}

impl Bisection<'_> {
    fn length_squared(&self, [a, b]: Edge) -> f64 {
        self.skin.rest[a as usize].distance_squared(self.skin.rest[b as usize])
    }

    /// The longest of these sides of a triangle.
    fn longest_side(&self, corners: [u32; 3], sides: impl Iterator<Item = usize>) -> Option<usize> {
        sides.max_by(|&a, &b| {
            self.length_squared(edge(corners, a))
                .total_cmp(&self.length_squared(edge(corners, b)))
        })
    }

    /// Marks the edges to halve in this round, and says whether there are any.
    fn mark(&mut self, longest_edge: impl Fn(usize, [DVec3; 3]) -> f64) -> bool {
        self.marked.clear();
        let longest =
            |&corners: &[u32; 3]| edge(corners, self.longest_side(corners, 0..3).unwrap_or(0));
        let longest: Vec<_> = self.skin.triangles.iter().map(longest).collect();
        let mut unmarked: Vec<_> = (0..longest.len()).collect();
        // Only an edge between two ends of marked edges can be marked, which saves most look-ups in the map.
        let mut is_end = vec![false; self.skin.rest.len()];
        // A triangle that has any edge halved has its longest halved too, so none grows thin. That may mark
        // an edge of its neighbour, so the sweeps go on until they mark nothing new.
        for sweep in 0.. {
            let before = self.marked.len();
            unmarked.retain(|&t| {
                let is_marked = |[a, b]: Edge| {
                    is_end[a as usize] && is_end[b as usize] && self.marked.contains_key(&[a, b])
                };
                let is_long = || {
                    self.length_squared(longest[t]).sqrt()
                        > longest_edge(self.skin.parts[t].face, self.skin.points(t))
                };
                let is_due = (0..3).any(|side| is_marked(edge(self.skin.triangles[t], side)))
                    || (sweep == 0 && is_long());
                if is_due {
                    self.marked.insert(longest[t], None);
                    for end in longest[t] {
                        is_end[end as usize] = true;
                    }
                }
                !is_due
            });
            if self.marked.len() == before {
                break;
            }
        }
        !self.marked.is_empty()
    }

    /// Adds a triangle to the skin, split at each of its marked edges, from the longest to the shortest.
    fn halve(&mut self, corners: [u32; 3], part: Part) {
        let marked = (0..3).filter(|&side| self.marked.contains_key(&edge(corners, side)));
        let Some(side) = self.longest_side(corners, marked) else {
            self.skin.triangles.push(corners);
            self.skin.parts.push(part);
            return;
        };
        let ends = [side, (side + 1) % 3];
        let weights = part.weights[ends[0]].midpoint(part.weights[ends[1]]);
        let middle = self.middle(edge(corners, side), part.face, weights);
        for end in ends {
            let mut half_corners = corners;
            half_corners[end] = middle;
            let mut half_part = part;
            half_part.weights[end] = weights;
            self.halve(half_corners, half_part);
        }
    }

    /// The point that halves an edge, which is made on first use. It is halfway along the cubic that leaves
    /// each end at right angles to that end's normal.
    fn middle(&mut self, edge: Edge, face: usize, weights: Vec3) -> u32 {
        if let Some(&Some(known)) = self.marked.get(&edge) {
            return known;
        }
        let [a, b] = edge.map(|end| self.skin.rest[end as usize]);
        let [m, n] = edge.map(|end| self.normals[end as usize]);
        let corners = self.surface.triangles[face];
        let weights = weights.as_dvec3().to_array();
        let face = corners.map(|point| self.surface.points[point as usize]);
        let curved = a.midpoint(b) + (m * m.dot(a - b) + n * n.dot(b - a)) / 8.0;
        let lift = Lift {
            corners,
            weights,
            offset: axes(face).transpose() * (curved - blend(face, weights)),
        };
        let number = self.skin.rest.len() as u32;
        self.skin.rest.push(lift.place(self.surface.points));
        self.skin.lifts.push(lift);
        self.normals.push((m + n).normalize_or_zero());
        self.marked.insert(edge, Some(number));
        number
    }
}

/// Each point's normal. Faces are weighted by angle, so that it does not depend on how they were divided.
pub(super) fn point_normals(surface: WeldedSurface) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; surface.points.len()];
    for corners in surface.triangles {
        let points = corners.map(|point| surface.points[point as usize]);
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

/// Each point's normal, or zero if it is on a crease.
fn smooth_normals(surface: WeldedSurface) -> Vec<DVec3> {
    let mut normals = point_normals(surface);
    for corners in surface.triangles {
        let face = area_vector(corners.map(|point| surface.points[point as usize])).normalize();
        for &point in corners {
            if normals[point as usize].dot(face) < CREASE_COSINE {
                normals[point as usize] = DVec3::ZERO;
            }
        }
    }
    normals
}
