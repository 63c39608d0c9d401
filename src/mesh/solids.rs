//! Splitting hexahedra, prisms, pyramids and polyhedra into tets that match across shared faces.
//!
//! A cell's faces are divided into triangles, and each triangle is joined to one apex: a corner of
//! the cell if that gives good tets, or else a new point in its middle.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::cells::{Cell, Form, RawMesh, Solid};
use super::facets::{Facets, MAX_APEXES, mean_of, sides};
use super::geometry::{is_flat, quality, signed_volume};
use super::ids::{distinct, sorted};
use crate::error::Result;
use crate::limits::TETS;

/// A corner is the apex if its worst tet has this share of the quality of the worst from the
/// middle. The middle gives twice as many tets, but slivers cost more substeps than that.
const MIN_QUALITY_SHARE: f64 = 0.3;

/// Where a cell's tets meet.
enum Apex {
    Corner(u32),
    Center,
    /// The middle, though it does not see every face from inside.
    HiddenCenter,
}

impl RawMesh {
    /// Replaces the other solids with tets and the polygons with triangles, and says how many
    /// solids were split. Every index must be in range.
    pub(super) fn split_solids(&mut self) -> Result<usize> {
        if self.solids.is_empty() && self.polygons.is_empty() {
            return Ok(0);
        }
        let mut facets = Facets::of(self);
        let is_file_inverted = self.are_most_tets_inverted();
        let mut split = 0;
        let mut tangled = 0;
        for solid in std::mem::take(&mut self.solids) {
            let Some(triangles) = self.boundary_of(&solid, &mut facets) else {
                self.skipped_solids += 1;
                continue;
            };
            let corners = distinct(solid.corners);
            let apex = choose_apex(&triangles, &corners, &self.points);
            tangled += usize::from(matches!(apex, Apex::HiddenCenter));
            let apex = match apex {
                Apex::Corner(corner) => corner,
                Apex::Center | Apex::HiddenCenter => facets.center_of(corners, self),
            };
            for &[a, b, c] in triangles.iter().filter(|face| !face.contains(&apex)) {
                // They are wound as the file's own tets are, so that neither count as inverted.
                self.tets.push(if is_file_inverted {
                    [apex, a, c, b]
                } else {
                    [apex, a, b, c]
                });
                self.tet_tags.push(solid.tag);
            }
            TETS.check(self.tets.len())?;
            split += 1;
        }
        if tangled > 0 {
            let warning = format!("cells so far from convex that their tets overlap: {tangled}");
            self.remarks.warnings.push(warning);
        }

        for polygon in std::mem::take(&mut self.polygons) {
            let mut triangles = Vec::new();
            facets.divide(polygon.corners, self, &mut triangles);
            let tag = polygon.tag;
            self.tagged_triangles
                .extend(triangles.into_iter().map(|corners| Cell { corners, tag }));
        }
        Ok(split)
    }

    fn are_most_tets_inverted(&self) -> bool {
        let volume = |tet: &[u32; 4]| signed_volume(tet.map(|i| self.points[i as usize]));
        let inverted = self.tets.iter().filter(|tet| volume(tet) < 0.0).count();
        2 * inverted > self.tets.len()
    }

    /// A cell's triangles, anticlockwise from outside. It is `None` if they enclose nothing.
    fn boundary_of(&mut self, solid: &Solid, facets: &mut Facets) -> Option<Vec<[u32; 3]>> {
        let mut faces = solid.faces();
        if matches!(solid.form, Form::Polyhedron(_)) {
            wind_alike(&mut faces)?;
        }
        let mut triangles = Vec::new();
        for face in faces {
            facets.divide(face, self, &mut triangles);
        }
        if triangles.len() < 4 {
            return None;
        }
        let origin = self.points[triangles[0][0] as usize];
        let volume = |&triangle: &[u32; 3]| signed_volume(cone(origin, triangle, &self.points));
        if triangles.iter().map(volume).sum::<f64>() < 0.0 {
            for triangle in &mut triangles {
                triangle.swap(1, 2);
            }
        }
        Some(triangles)
    }
}

fn cone(apex: DVec3, triangle: [u32; 3], points: &[DVec3]) -> [DVec3; 4] {
    let [a, b, c] = triangle.map(|i| points[i as usize]);
    [apex, a, b, c]
}

/// `corners` are the cell's, in rising order.
fn choose_apex(triangles: &[[u32; 3]], corners: &[u32], points: &[DVec3]) -> Apex {
    let center = mean_of(corners, points);
    let from_center = || triangles.iter().map(|&face| cone(center, face, points));
    // A cell of no thickness still joins its neighbours, and a point in its middle would have no mass.
    if from_center().all(is_flat) {
        return Apex::Corner(corners[0]);
    }
    let worst_from_center = from_center().map(quality).fold(f64::INFINITY, f64::min);
    let least = MIN_QUALITY_SHARE * worst_from_center.max(0.0);
    let gives_good_tets = |&&corner: &&u32| {
        triangles
            .iter()
            .filter(|face| !face.contains(&corner))
            .map(|&face| cone(points[corner as usize], face, points))
            .all(|tet| quality(tet) > least && !is_flat(tet))
    };
    match corners.iter().take(MAX_APEXES).find(gives_good_tets) {
        Some(&corner) => Apex::Corner(corner),
        None if worst_from_center >= 0.0 => Apex::Center,
        None => Apex::HiddenCenter,
    }
}

/// Winds a polyhedron's faces as its first is. It is `None` unless they make one closed surface.
fn wind_alike(faces: &mut [Vec<u32>]) -> Option<()> {
    let mut faces_at: FxHashMap<[u32; 2], Vec<(usize, [u32; 2])>> = FxHashMap::default();
    for (index, face) in faces.iter().enumerate() {
        for side in sides(face).filter(|[a, b]| a != b) {
            faces_at
                .entry(sorted(side))
                .or_default()
                .push((index, side));
        }
    }
    if faces_at.values().any(|found| found.len() != 2) {
        return None;
    }

    let mut is_reached = vec![false; faces.len()];
    *is_reached.first_mut()? = true;
    let mut waiting = vec![0];
    while let Some(index) = waiting.pop() {
        let own_sides: Vec<_> = sides(&faces[index]).filter(|[a, b]| a != b).collect();
        for side in own_sides {
            for &(other, other_side) in &faces_at[&sorted(side)] {
                if std::mem::replace(&mut is_reached[other], true) {
                    continue;
                }
                // Faces that are wound alike run along their common edge in opposite directions.
                if other_side == side {
                    faces[other].reverse();
                }
                waiting.push(other);
            }
        }
    }
    is_reached.iter().all(|&reached| reached).then_some(())
}
