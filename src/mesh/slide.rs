//! The edit that moves a particle through the flesh, leaving the shape and the texture as they were.

use std::ops::{Add, Mul};

use glam::{DVec3, Vec2};

use super::geometry::{area_vector, quality, triangle_weights};
use super::{Blend, Changes, FaceId, ParticleId, TetMesh};

/// A slide may cost a tet this share of its quality, or any that it has above the second figure.
const QUALITY_KEPT: f64 = 0.6;
const GOOD_QUALITY: f64 = 0.3;
/// How far a slide may leave a face's plane, as a share of its length.
const MAX_BEND: f64 = 1e-3;
/// A tenth of a texel at 1024, and far under one step of an 8-bit colour.
const MAX_ATTRIBUTE_ERROR: f32 = 1e-4;

impl TetMesh {
    /// Moves the blend's heaviest particle to the blend. Refused if that would spoil a tet, or move
    /// the skin, a seam, a crease, a pattern or the border of a tag.
    pub(crate) fn slide(&mut self, to: Blend, changes: &mut Changes) -> bool {
        let (particle, point) = (to.heaviest().0, to.of(&self.positions));
        let tets: Vec<_> = self.tets_around(particle).collect();
        let keeps_shape = tets.iter().all(|&tet| {
            let least = (QUALITY_KEPT * quality(self.tet_points(tet))).min(GOOD_QUALITY);
            least > 1e-3
                && self.quality_with(tet, particle, point) > least
                && self.tet_tag(tet) == self.tet_tag(tets[0])
        });
        if !keeps_shape
            || to
                .particles()
                .any(|p| self.particle_tag(p) != self.particle_tag(particle))
        {
            return false;
        }
        let faces = tets
            .iter()
            .flat_map(|tet| tet.faces())
            .filter(|&f| self.face_corners(f).contains(&particle));
        let skin: Vec<_> = faces
            .filter(|f| self.neighbor(*f).is_none() || self.faces.get(*f).is_some())
            .collect();
        let moved = match skin
            .iter()
            .find(|&&face| to.particles().all(|p| self.face_corners(face).contains(&p)))
        {
            Some(&home)
                if skin
                    .iter()
                    .all(|&face| self.skin_is_unchanged(face, home, &to, point)) =>
            {
                let corner = self.corner_in(home, particle);
                Some((
                    self.face_data(home)
                        .moved(self.face_corners(home), particle, &to),
                    corner,
                ))
            }
            None if skin.is_empty() => None,
            _ => return false,
        };

        if let Some((home, home_corner)) = moved {
            for face in skin {
                let corner = self.corner_in(face, particle);
                self.faces
                    .get_or_default(face)
                    .copy_wedge(corner, &home, home_corner);
            }
        }
        self.place_particle(particle, to, changes);
        changes.tets_changed.extend(tets);
        true
    }

    /// Whether `face`, carried on to `point`, agrees there with `home`, the face that has the point.
    fn skin_is_unchanged(&self, face: FaceId, home: FaceId, to: &Blend, point: DVec3) -> bool {
        let triangle = |face| self.face_corners(face).map(|p| self.positions[p]);
        let step = point - self.positions[to.heaviest().0];
        let [here, there] = [face, home].map(|face| {
            let (data, corners) = (self.face_data(face), self.face_corners(face));
            let weights = triangle_weights(point, triangle(face));
            let uv = |uvs: [Vec2; 3]| weigh(uvs, weights).extend(0.0).extend(0.0);
            let attributes = [
                data.uvs.map(uv),
                data.colors.map(|colors| weigh(colors, weights)),
                self.particle_uvs().map(|uvs| uv(corners.map(|p| uvs[p]))),
                self.particle_colors()
                    .map(|colors| weigh(corners.map(|p| colors[p]), weights)),
            ];
            (data.tag, data.exposed, attributes)
        });
        let agree = |pair: (Option<glam::Vec4>, Option<glam::Vec4>)| match pair {
            (Some(a), Some(b)) => a.abs_diff_eq(b, MAX_ATTRIBUTE_ERROR),
            (a, b) => a == b,
        };
        area_vector(triangle(face)).normalize().dot(step).abs() <= MAX_BEND * step.length()
            && (here.0, here.1) == (there.0, there.1)
            && (here.1 || here.2.into_iter().zip(there.2).all(agree))
    }

    fn corner_in(&self, face: FaceId, particle: ParticleId) -> usize {
        self.face_corners(face)
            .iter()
            .position(|&p| p == particle)
            .unwrap_or_default()
    }
}

fn weigh<T: Add<Output = T> + Mul<f32, Output = T>>([a, b, c]: [T; 3], weights: [f64; 3]) -> T {
    a * weights[0] as f32 + b * weights[1] as f32 + c * weights[2] as f32
}
