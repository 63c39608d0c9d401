//! How far replacing a cavity would move the surfaces that pass through it.
//!
//! A *wall* is a face that an edit exposed. It is shaded from its rest position, so it may move a
//! little. Every other surface must keep its shape and its attributes.

use glam::DVec3;

use super::cavity::Cavity;
use super::geometry::{area_vector, closest_on_segment};
use super::ids::{FaceId, ParticleId};
use super::slide::MAX_BEND;
use super::tet_mesh::TetMesh;

/// Two faces whose normals have a smaller cosine than this meet at a crease, such as a cut's front.
const CREASE_COSINE: f64 = 0.5;
/// A peak is about this share as high over its base as a corner of the base is from its faces' planes.
const PEAK_SHARE: f64 = 0.5;

impl Cavity {
    /// A quick test: a core that is on a surface can give way only to an apex on that surface.
    pub fn may_have_apex(&self, mesh: &TetMesh, apex: ParticleId) -> bool {
        let has_apex = |&face: &FaceId| mesh.face_corners(face).contains(&apex);
        self.surface.is_empty() || self.surface.iter().any(has_apex)
    }

    /// How far the cone from this apex would move a wall, or `None` if it would change anything else.
    pub fn wall_deviation(&self, mesh: &TetMesh, apex: ParticleId) -> Option<f64> {
        debug_assert!(self.may_have_apex(mesh, apex));
        let has_apex = |&face: &FaceId| mesh.face_corners(face).contains(&apex);
        let target = mesh.positions[apex];
        let reach = target.distance(mesh.positions[self.core[0]]);
        let mut deviation = 0.0f64;
        for &face in self.surface.iter().filter(|face| !has_apex(face)) {
            let points = mesh.face_points(face);
            let normal = area_vector(points).try_normalize()?;
            let height = normal.dot(target - points[0]).abs();
            if mesh.is_exposed(face) {
                deviation = deviation.max(PEAK_SHARE * height);
            } else if height > MAX_BEND * reach {
                return None;
            }
            if !self.keeps_facing(mesh, face, apex, normal) {
                return None;
            }
        }
        let mut skin = self.surface.iter().filter(|&&face| !mesh.is_exposed(face));
        if !skin.all(|face| has_apex(face) || self.home_of(mesh, *face, apex).is_some()) {
            return None;
        }
        Some(deviation.max(self.border_deviation(mesh, apex)?))
    }

    /// A face at the apex whose attributes are those that this face, extended, would have there.
    pub(super) fn home_of(&self, mesh: &TetMesh, face: FaceId, apex: ParticleId) -> Option<FaceId> {
        self.surface.iter().copied().find(|&home| {
            mesh.face_corners(home).contains(&apex)
                && are_of_one_surface(mesh, face, home)
                && mesh.faces_agree_at(face, home, mesh.positions[apex])
        })
    }

    /// Whether the faces that take this one's place would face the way that it does.
    fn keeps_facing(&self, mesh: &TetMesh, face: FaceId, apex: ParticleId, normal: DVec3) -> bool {
        self.core.iter().all(|&replaced| {
            let corners = mesh.face_corners(face);
            let points = corners.map(|p| mesh.positions[if p == replaced { apex } else { p }]);
            let area = area_vector(points);
            area.dot(normal) > CREASE_COSINE * area.length()
        })
    }

    /// How far the borders of walls would move, or `None` if another border would.
    fn border_deviation(&self, mesh: &TetMesh, apex: ParticleId) -> Option<f64> {
        let [particle] = self.core[..] else {
            // A flip takes its edge away, so that must be no border.
            let crosses_border = |&face: &FaceId| {
                let mut others = self.surface.iter().filter(|&&other| other != face);
                !others.any(|&other| is_seamless(mesh, [face, other], &self.core))
            };
            return (!self.surface.iter().any(crosses_border)).then_some(0.0);
        };
        let from = mesh.positions[particle];
        let target = mesh.positions[apex];
        let mut deviation = 0.0f64;
        for &face in &self.surface {
            for end in mesh.face_corners(face) {
                if end == particle || end == apex {
                    continue;
                }
                let mut beside = self
                    .surface
                    .iter()
                    .copied()
                    .filter(|&other| other != face && mesh.face_corners(other).contains(&end));
                let is_smooth = |other| is_seamless(mesh, [face, other], &[particle, end]);
                if beside.clone().any(is_smooth) {
                    continue;
                }
                let shift = from.distance(closest_on_segment(from, [target, mesh.positions[end]]));
                if mesh.is_exposed(face) || beside.any(|other| mesh.is_exposed(other)) {
                    deviation = deviation.max(shift);
                } else if shift > MAX_BEND * from.distance(target) {
                    return None;
                }
            }
        }
        Some(deviation)
    }
}

/// Whether two faces are of one kind, have one tag, and have the same regions behind and before them.
fn are_of_one_surface(mesh: &TetMesh, a: FaceId, b: FaceId) -> bool {
    let beyond = |face| mesh.neighbor(face).map(|other| mesh.tet_tag(other.tet()));
    mesh.is_exposed(a) == mesh.is_exposed(b)
        && mesh.face_tag(a) == mesh.face_tag(b)
        && mesh.tet_tag(a.tet()) == mesh.tet_tag(b.tet())
        && beyond(a) == beyond(b)
}

/// Whether two faces that share an edge meet there with no crease and no seam.
fn is_seamless(mesh: &TetMesh, [a, b]: [FaceId; 2], edge: &[ParticleId]) -> bool {
    let [first, second] = [a, b].map(|face| area_vector(mesh.face_points(face)));
    let lengths = (first.length_squared() * second.length_squared()).sqrt();
    are_of_one_surface(mesh, a, b)
        && first.dot(second) > CREASE_COSINE * lengths
        && edge
            .iter()
            .all(|&end| mesh.faces_agree_at(a, b, mesh.positions[end]))
}
