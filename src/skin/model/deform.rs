//! Moving points with the tets, by Phong deformation (James 2020).
//!
//! A point that only followed its tet would show a crease at every face. So each particle has a
//! deformation gradient, and a point goes half way to where those of its tet's corners would take it.
//! That comes to a blend of four affine transforms, as in skinning by bones.

use glam::{Affine3A, DMat3, DVec3, Mat3A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::mesh::geometry::edge_matrix;
use crate::mesh::{ParticleId, TetMesh};
use crate::skin::Vertex;

/// Fewer vertices than this are not worth a thread's turn.
pub(super) const MIN_VERTICES_PER_TASK: usize = 2048;

/// How a point follows the particles. Two that are equal are always in one place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Attachment {
    pub particles: [u32; 4],
    /// They are all 0 for a point whose flesh is gone.
    pub weights: [f32; 4],
    /// What the blended transform is applied to: half the anchor, and all of the offset.
    pub lever: Vec3,
}

/// What moving a vertex needs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RestVertex {
    pub attachment: Attachment,
    pub normal: Vec3,
    pub tangent: Vec3,
}

/// Each particle's transform. Its memory is kept from frame to frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Transforms {
    sums: Vec<GradientSum>,
    /// They give positions that are measured from `origin`.
    of_particle: Vec<Affine3A>,
    origin: Vec3A,
}

/// The deformation gradients of the tets around a particle, weighted by their volumes.
#[derive(Clone, Copy, Debug)]
struct GradientSum {
    gradient: DMat3,
    weight: f64,
}

impl Attachment {
    pub fn new(
        weights: impl IntoIterator<Item = (ParticleId, f64)>,
        anchor: DVec3,
        offset: DVec3,
    ) -> Self {
        let mut attachment = Self {
            lever: (anchor / 2.0 + offset).as_vec3(),
            ..Self::default()
        };
        for (place, (particle, weight)) in weights.into_iter().enumerate() {
            // The places that are left over name a particle that exists, with no weight.
            attachment.particles[place..].fill(particle.0);
            attachment.weights[place] = weight as f32;
        }
        attachment
    }

    /// A particle of the piece that it is on.
    pub fn particle(&self) -> ParticleId {
        ParticleId(self.particles[0])
    }

    /// A hash key that equal attachments share.
    pub fn bits(&self) -> [u32; 11] {
        let mut bits = [0; 11];
        bits[..4].copy_from_slice(&self.particles);
        bits[4..8].copy_from_slice(&self.weights.map(f32::to_bits));
        bits[8..].copy_from_slice(&self.lever.to_array().map(f32::to_bits));
        bits
    }
}

impl Transforms {
    /// `center` is what the attachments' anchors are measured from.
    pub fn follow(&mut self, mesh: &TetMesh, positions: &[DVec3], center: DVec3) {
        let nothing = GradientSum {
            gradient: DMat3::ZERO,
            weight: 0.0,
        };
        self.sums.clear();
        self.sums.resize(mesh.positions().len(), nothing);
        for tet in mesh.tets() {
            // The adjugate is the inverse times the volume, so a flat tet needs no special care.
            let [a, b, c] = edge_matrix(mesh.tet_points(tet))
                .to_cols_array_2d()
                .map(DVec3::from);
            let adjugate = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose();
            let gradient =
                edge_matrix(mesh.corners(tet).map(|corner| positions[corner])) * adjugate;
            let weight = a.dot(b.cross(c));
            for corner in mesh.corners(tet) {
                self.sums[corner].gradient += gradient;
                self.sums[corner].weight += weight;
            }
        }

        let first = mesh.particles().next();
        self.origin = first.map_or(Vec3A::ZERO, |first| positions[first].as_vec3a());
        self.of_particle.resize(self.sums.len(), Affine3A::ZERO);
        for particle in mesh.particles() {
            let GradientSum { gradient, weight } = self.sums[particle];
            let gradient = gradient / weight.max(f64::MIN_POSITIVE);
            let position = positions[particle] - self.origin.as_dvec3();
            let rest = mesh.positions()[particle] - center;
            self.of_particle[particle] = Affine3A {
                matrix3: gradient.as_mat3().into(),
                translation: (position - gradient * rest / 2.0).as_vec3a(),
            };
        }
    }

    /// Sets the positions, normals and tangents.
    pub fn move_vertices(&self, rest: &[RestVertex], vertices: &mut [Vertex]) {
        let tasks = vertices
            .par_chunks_mut(MIN_VERTICES_PER_TASK)
            .zip(rest.par_chunks(MIN_VERTICES_PER_TASK));
        tasks.for_each(|(vertices, rest)| {
            for (vertex, rest) in vertices.iter_mut().zip(rest) {
                self.move_vertex(rest, vertex);
            }
        });
    }

    /// Where a point is.
    #[inline]
    pub fn place(&self, attachment: &Attachment) -> Vec3A {
        self.blend(attachment)
            .transform_point3a(attachment.lever.into())
            + self.origin
    }

    #[inline]
    fn blend(&self, attachment: &Attachment) -> Affine3A {
        let mut blend = Affine3A::ZERO;
        for (particle, weight) in attachment.particles.into_iter().zip(attachment.weights) {
            let transform = &self.of_particle[particle as usize];
            blend.matrix3 += transform.matrix3 * weight;
            blend.translation += transform.translation * weight;
        }
        blend
    }

    #[inline]
    fn move_vertex(&self, rest: &RestVertex, vertex: &mut Vertex) {
        let blend = self.blend(&rest.attachment);
        let gradient = blend.matrix3;
        vertex.position =
            (blend.transform_point3a(rest.attachment.lever.into()) + self.origin).into();

        // Normals go by the cofactors, which keep them at right angles to the surface.
        let Mat3A {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = gradient;
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let normal = Vec3A::from(rest.normal);
        let tangent = Vec3A::from(rest.tangent);
        vertex.normal = (cofactors * normal).normalize_or(normal).into();
        let tangent: Vec4 = (gradient * tangent)
            .normalize_or(tangent)
            .extend(vertex.tangent[3]);
        vertex.tangent = tangent.into();
    }
}
