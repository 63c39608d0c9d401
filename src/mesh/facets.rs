//! Dividing the faces of solid cells into triangles. The result depends only on the face, so the
//! cells on its two sides agree, and so does a tag on it.

use std::collections::hash_map::Entry;

use glam::{DVec3, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::RawMesh;
use super::geometry::area_vector;
use super::ids::{distinct, sorted};

/// So many of a face's or a cell's corners are tried as its apex. It bounds the work on a huge polyhedron.
pub(super) const MAX_APEXES: usize = 8;
/// A triangle with less than this share of its face's area has its corners in a line.
const MIN_AREA_SHARE: f64 = 1e-4;

/// The triangles of the faces of one mesh.
pub(super) struct Facets {
    /// The edges of the tets and of the other cells' triangular faces. A quad that lies against
    /// two of those must take the diagonal that they have.
    edges: FxHashSet<[u32; 2]>,
    /// The points that have been added, by the corners that each is the middle of.
    centers: FxHashMap<Vec<u32>, u32>,
}

impl Facets {
    pub fn of(mesh: &RawMesh) -> Self {
        // Only an edge between corners of quads can be a diagonal, and most tets are far from any.
        let mut is_on_quad = vec![false; mesh.points.len()];
        let of_solids = mesh.solids.iter().flat_map(|solid| &solid.corners);
        let of_polygons = mesh.polygons.iter().flat_map(|face| &face.corners);
        for &corner in of_solids.chain(of_polygons) {
            is_on_quad[corner as usize] = true;
        }

        let mut edges = FxHashSet::default();
        let mut join_all = |corners: &[u32]| {
            for (i, &a) in corners.iter().enumerate() {
                for &b in &corners[..i] {
                    if is_on_quad[a as usize] && is_on_quad[b as usize] {
                        edges.insert(sorted([a, b]));
                    }
                }
            }
        };
        for tet in &mesh.tets {
            join_all(tet);
        }
        for face in mesh.solids.iter().flat_map(|solid| solid.faces()) {
            let face = without_repeats(face);
            if face.len() == 3 {
                join_all(&face);
            }
        }
        Self {
            edges,
            centers: FxHashMap::default(),
        }
    }

    /// Appends a face's triangles, wound as it is.
    pub fn divide(&mut self, face: Vec<u32>, mesh: &mut RawMesh, out: &mut Vec<[u32; 3]>) {
        let mut face = without_repeats(face);
        if face.len() < 3 {
            return;
        }
        // The two sides start at the same corner and go the same way, so that even rounding agrees.
        let lowest = (0..face.len()).min_by_key(|&i| face[i]).unwrap_or(0);
        face.rotate_left(lowest);
        let is_reversed = face[1] > face[face.len() - 1];
        if is_reversed {
            face[1..].reverse();
        }
        let apex = match self.apex_of(&face, &mesh.points) {
            Some(corner) => corner,
            None => self.center_of(distinct(face.iter().copied()), mesh),
        };
        for [a, b, c] in fan(&face, apex) {
            out.push(if is_reversed { [a, c, b] } else { [a, b, c] });
        }
    }

    /// The corner that a face's triangles fan out from, if one sees all of its sides.
    ///
    /// The lowest is best: if every face takes that, each convex cell can be split without a new
    /// point (Dompierre et al. 1999).
    fn apex_of(&self, face: &[u32], points: &[DVec3]) -> Option<u32> {
        if let [a, b, c, d] = *face {
            for diagonal in [[a, c], [b, d]] {
                if self.edges.contains(&diagonal) {
                    return Some(diagonal[0]);
                }
            }
        }
        let area_of = |corners: [u32; 3]| area_vector(corners.map(|i| points[i as usize]));
        let area: DVec3 = fan(face, face[0]).map(area_of).sum();
        let least = MIN_AREA_SHARE * area.length_squared();
        let sees_all = |&apex: &u32| fan(face, apex).all(|part| area_of(part).dot(area) >= least);
        let mut corners = distinct(face.iter().copied()).into_iter().take(MAX_APEXES);
        corners.find(sees_all)
    }

    /// The point at the mean of these distinct corners. It is added the first time that it is asked for.
    pub fn center_of(&mut self, corners: Vec<u32>, mesh: &mut RawMesh) -> u32 {
        match self.centers.entry(corners) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let corners = new.key();
                mesh.points.push(mean_of(corners, &mesh.points));
                if let Some(uvs) = &mut mesh.point_uvs {
                    let sum: Vec2 = corners.iter().map(|&i| uvs[i as usize]).sum();
                    uvs.push(sum / corners.len() as f32);
                }
                *new.insert(mesh.points.len() as u32 - 1)
            }
        }
    }
}

pub(super) fn mean_of(corners: &[u32], points: &[DVec3]) -> DVec3 {
    corners.iter().map(|&i| points[i as usize]).sum::<DVec3>() / corners.len() as f64
}

/// A face's sides, each from one corner to the next.
pub(super) fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    (0..face.len()).map(|i| [face[i], face[(i + 1) % face.len()]])
}

/// The triangles from the apex to each side that does not end at it.
fn fan(face: &[u32], apex: u32) -> impl Iterator<Item = [u32; 3]> {
    sides(face)
        .filter(move |side| !side.contains(&apex))
        .map(move |[a, b]| [apex, a, b])
}

/// Drops the sides of no length. Programs that know only hexahedra write the other solids with repeated corners.
fn without_repeats(mut face: Vec<u32>) -> Vec<u32> {
    face.dedup();
    if face.len() > 1 && face.first() == face.last() {
        face.pop();
    }
    face
}
