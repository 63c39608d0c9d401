//! The edit that moves a particle through the mesh, leaving the shape and the texture as they were.

use glam::{DVec3, Vec2, Vec4};

use super::changes::{Blend, Changes};
use super::geometry::{area_vector, mix, quality, triangle_weights};
use super::ids::{FaceId, ParticleId, TetId};
use super::tet_mesh::TetMesh;

/// A slide must leave each tet this share of its quality, or else [`GOOD_QUALITY`].
const QUALITY_KEPT: f64 = 0.6;
/// A tet may lose any quality that it has above this.
const GOOD_QUALITY: f64 = 0.3;
/// A slide that could leave a tet with less quality than this is refused, well before the tet is flat.
const MIN_QUALITY: f64 = 1e-3;
/// How far a slide may leave a face's plane, as a share of its length.
pub(super) const MAX_BEND: f64 = 1e-3;
/// UVs and colours that differ by no more than this agree. It is a tenth of a texel at 1024, and far
/// under one step of an 8-bit colour.
const MAX_ATTRIBUTE_ERROR: f32 = 1e-4;

impl TetMesh {
    /// Moves the blend's heaviest particle to the blend. Refused if that would spoil a tet, or move
    /// the skin, a seam, a crease, a pattern or the border of a tag.
    pub(crate) fn slide(&mut self, to: Blend, changes: &mut Changes) -> bool {
        let particle = to.heaviest();
        let point = to.of(&self.positions);
        let tets: Vec<_> = self.tets_around(particle).collect();

        let keeps_tets = tets.iter().all(|&tet| {
            self.keeps_quality(tet, particle, point) && self.tet_tag(tet) == self.tet_tag(tets[0])
        });
        let keeps_tag = to
            .particles()
            .all(|p| self.particle_tag(p) == self.particle_tag(particle));
        if !keeps_tets || !keeps_tag {
            return false;
        }

        // A particle of the skin must stay on it: one face, its new home, must have the point.
        let skin = self.skin_around(particle, &tets);
        if !skin.is_empty() {
            let has_point =
                |&face: &FaceId| to.particles().all(|p| self.face_corners(face).contains(&p));
            let Some(home) = skin.iter().copied().find(has_point) else {
                return false;
            };
            let step = point - self.positions[particle];
            let keeps_skin = skin.iter().all(|&face| {
                self.stays_in_plane(face, step) && self.faces_agree_at(face, home, point)
            });
            if !keeps_skin {
                return false;
            }
            self.slide_wedges(&skin, home, &to);
        }

        self.place_particle(particle, to, changes);
        debug_assert_eq!(self.positions[particle], point);
        debug_assert!(
            tets.iter()
                .all(|&tet| quality(self.tet_points(tet)) > MIN_QUALITY)
        );
        changes.tets_changed.extend(tets);
        true
    }

    fn keeps_quality(&self, tet: TetId, particle: ParticleId, point: DVec3) -> bool {
        let least = (QUALITY_KEPT * quality(self.tet_points(tet))).min(GOOD_QUALITY);
        least > MIN_QUALITY && self.quality_with(tet, particle, point) > least
    }

    /// The faces of these tets that meet at the particle, and are on the boundary or have attributes.
    fn skin_around(&self, particle: ParticleId, tets: &[TetId]) -> Vec<FaceId> {
        tets.iter()
            .flat_map(|tet| tet.faces())
            .filter(|&face| self.face_corners(face).contains(&particle))
            .filter(|&face| self.neighbor(face).is_none() || self.faces.get(face).is_some())
            .collect()
    }

    fn stays_in_plane(&self, face: FaceId, step: DVec3) -> bool {
        let normal = area_vector(self.face_points(face)).normalize();
        normal.dot(step).abs() <= MAX_BEND * step.length()
    }

    /// Whether `face`, extrapolated to `point`, has the same attributes there as `home`.
    pub(super) fn faces_agree_at(&self, face: FaceId, home: FaceId, point: DVec3) -> bool {
        let ours = self.face_data(face);
        let theirs = self.face_data(home);
        if ours.tag != theirs.tag || ours.exposed != theirs.exposed {
            return false;
        }
        // An exposed face shows the interior, so its UVs and colours need not match.
        if ours.exposed {
            return true;
        }
        let mut pairs = self
            .attributes_at(face, point)
            .into_iter()
            .zip(self.attributes_at(home, point));
        pairs.all(|pair| match pair {
            (Some(a), Some(b)) => a.abs_diff_eq(b, MAX_ATTRIBUTE_ERROR),
            (a, b) => a == b,
        })
    }

    /// The wedge UV, wedge colour, particle UV and particle colour at a point in a face's plane.
    /// UVs are padded with zeros, so that all four can be compared alike.
    fn attributes_at(&self, face: FaceId, point: DVec3) -> [Option<Vec4>; 4] {
        let data = self.face_data(face);
        let corners = self.face_corners(face);
        let weights = triangle_weights(point, self.face_points(face));
        let uv = |uvs: [Vec2; 3]| mix(uvs, weights).extend(0.0).extend(0.0);
        let color = |colors: [Vec4; 3]| mix(colors, weights);
        [
            data.uvs.map(uv),
            data.colors.map(color),
            self.particle_uvs().map(|uvs| uv(corners.map(|p| uvs[p]))),
            self.particle_colors()
                .map(|colors| color(corners.map(|p| colors[p]))),
        ]
    }

    /// Gives the sliding particle's wedge in each face the attributes that `home` has at the blend.
    fn slide_wedges(&mut self, skin: &[FaceId], home: FaceId, to: &Blend) {
        let particle = to.heaviest();
        let moved = self
            .face_data(home)
            .moved(self.face_corners(home), particle, to);
        let home_corner = self.corner_in(home, particle);
        for &face in skin {
            let corner = self.corner_in(face, particle);
            self.faces
                .get_or_default(face)
                .copy_wedge(corner, &moved, home_corner);
        }
    }

    /// Which of a face's three corners the particle is.
    pub(super) fn corner_in(&self, face: FaceId, particle: ParticleId) -> usize {
        let corner = self.face_corners(face).iter().position(|&p| p == particle);
        debug_assert!(corner.is_some(), "{particle:?} is not a corner of {face:?}");
        corner.unwrap_or_default()
    }
}
