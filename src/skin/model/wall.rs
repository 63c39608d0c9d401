//! A face that a cut exposed, and where it meets the model.

use glam::DVec3;

use super::binding::Binding;
use super::deform::Attachment;
use crate::mesh::geometry::{blend, closest_weights};
use crate::mesh::predicates::{End, intersection, share_at_plane};
use crate::mesh::{FaceId, ParticleId, TetMesh};

/// A wall's particles, anticlockwise from the lowest. It outlasts changes to the rest of its tet.
pub(super) type WallKey = [ParticleId; 3];

#[derive(Clone, Debug)]
pub(super) struct Wall {
    pub face: FaceId,
    pub particles: WallKey,
    /// In the rest shape.
    pub corners: [DVec3; 3],
    pub segments: Vec<Segment>,
}

/// Where a wall and a triangle meet. Seen from the triangle's front, the flesh is on its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub triangle: u32,
    pub ends: [Junction; 2],
}

/// An end of a segment. Every wall and triangle that has it works out the very same attachment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Junction {
    pub end: End,
    pub anchor: DVec3,
    pub offset: DVec3,
    pub attachment: Attachment,
    /// The weights of the triangle's corners.
    pub in_triangle: DVec3,
}

impl Wall {
    /// It has no segments yet.
    pub fn unmeasured(mesh: &TetMesh, face: FaceId) -> Self {
        let mut particles = mesh.face_corners(face);
        let lowest = (0..3).min_by_key(|&corner| particles[corner]);
        particles.rotate_left(lowest.unwrap_or(0));
        Self {
            face,
            particles,
            corners: particles.map(|particle| mesh.positions()[particle]),
            segments: Vec::new(),
        }
    }

    /// The particles at the ends of a side.
    pub fn side(&self, side: u8) -> [ParticleId; 2] {
        [side, (side + 1) % 3].map(|corner| self.particles[usize::from(corner)])
    }

    pub fn measure(&mut self, binding: &Binding) {
        let mut segments = Vec::new();
        binding.triangle_tree.visit_near(self.corners, |triangle| {
            let triangle = triangle as u32;
            if let Some(ends) = intersection(binding.anchored(triangle), self.corners) {
                let ends = ends.map(|end| self.junction(binding, triangle, end));
                segments.push(Segment { triangle, ends });
            }
        });
        self.segments = segments;
    }

    /// Each edge is taken from its lower-numbered end, so that rounding is the same on both its sides.
    fn junction(&self, binding: &Binding, triangle: u32, end: End) -> Junction {
        let points = binding.divided.points_of(triangle as usize);
        let anchors = binding.anchored(triangle);
        let ends_of = |side: u8| [side, (side + 1) % 3].map(usize::from);
        let (End::TriangleSide(side) | End::FaceSide(side)) = end;
        let mut ends = ends_of(side);
        match end {
            End::TriangleSide(_) => {
                ends.sort_by_key(|&corner| points[corner]);
                let [from, to] = ends;
                let share = share_at_plane([anchors[from], anchors[to]], self.corners);
                let anchor = anchors[from].lerp(anchors[to], share);
                let offset = binding
                    .offset(points[from])
                    .lerp(binding.offset(points[to]), share);
                let weights = closest_weights(anchor, self.corners);
                let weights = self.particles.into_iter().zip(weights);
                Junction {
                    end,
                    anchor,
                    offset,
                    attachment: binding.attach(weights, anchor, offset),
                    in_triangle: DVec3::AXES[from].lerp(DVec3::AXES[to], share),
                }
            }
            End::FaceSide(_) => {
                ends.sort_by_key(|&corner| self.particles[corner]);
                let [from, to] = ends;
                let share = share_at_plane([self.corners[from], self.corners[to]], anchors);
                let anchor = self.corners[from].lerp(self.corners[to], share);
                let in_triangle = closest_weights(anchor, anchors);
                let offset = blend(points.map(|point| binding.offset(point)), in_triangle);
                let weights = [
                    (self.particles[from], 1.0 - share),
                    (self.particles[to], share),
                ];
                Junction {
                    end,
                    anchor,
                    offset,
                    attachment: binding.attach(weights, anchor, offset),
                    in_triangle: in_triangle.into(),
                }
            }
        }
    }
}
