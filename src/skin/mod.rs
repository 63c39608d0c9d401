//! From a body to vertices that any renderer can draw.

mod boundary;
mod depth;
mod interior;
mod interior_color;
mod look;
mod smooth;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

pub(crate) use depth::DepthGrid;
pub(crate) use interior::hex;
pub use interior::{Interior, Layer};
pub(crate) use interior_color::Inside;
pub use look::{Look, UvStorage};

use crate::mesh::geometry::tangent_mix;
use crate::mesh::{FaceId, ParticleId, Revision, TetMesh};
use crate::sim::Body;
use boundary::Boundary;
use smooth::Smoother;

/// Fewer faces than this are not worth another thread.
const FACES_PER_TASK: usize = 4096;

/// One corner of one triangle. Triangles are three in a row, anticlockwise from outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Where it is now.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// The way that u grows along the face, and the sign that makes normal × tangent the way of v.
    pub tangent: [f32; 4],
    /// (0, 0) is the image's lower left corner.
    pub uv: [f32; 2],
    /// Linear RGBA, to multiply the texture. On an exposed face it is the region's colour, and alpha
    /// is 0 where the region has none.
    pub color: [f32; 4],
    /// Where it is in the rest shape.
    pub rest: [f32; 3],
    /// Metres below the uncut skin, at rest.
    pub depth: f32,
}

/// A body's boundary as a list of triangles, kept up to date by [`rebuild`](Self::rebuild).
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// How it is to be drawn. Changes show at the next rebuild.
    pub look: Look,
    /// What the parts that do not move were made from.
    made_from: Option<(Revision, Look)>,
    depth: Option<(Revision, Arc<DepthGrid>)>,
    boundary: Boundary,
    smoother: Smoother,
    /// For each face: the tangent as a mix of its two edges, and its sign.
    tangents: Vec<Vec3>,
    vertices: Vec<Vertex>,
}

impl Skin {
    /// A skin with no vertices yet.
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    /// Makes the vertices for the body as it is now. It allocates only after a cut or a new look.
    pub fn rebuild(&mut self, body: &Body) -> &[Vertex] {
        let mesh = body.mesh();
        if !self.made_from.as_ref().is_some_and(|(revision, look)| *revision == mesh.revision() && *look == self.look) {
            self.remake(body);
        }
        let faces = self.vertices.par_chunks_exact_mut(3).zip(&self.boundary.corners).zip(&self.tangents);
        faces.with_min_len(FACES_PER_TASK).for_each(|((vertices, corners), tangent)| {
            let points = corners.map(|p| body.positions()[p]);
            let (along, across) = ((points[1] - points[0]).as_vec3a(), (points[2] - points[0]).as_vec3a());
            let normal = along.cross(across).normalize_or(Vec3A::Y);
            let tangent = (along * tangent.x + across * tangent.y).normalize_or(Vec3A::X).extend(tangent.z);
            for (vertex, point) in vertices.iter_mut().zip(points) {
                (vertex.position, vertex.normal, vertex.tangent) =
                    (point.as_vec3().into(), normal.into(), tangent.into());
            }
        });
        if self.look.smooth {
            self.smoother.smooth(&mut self.vertices);
        }
        &self.vertices
    }

    /// The vertices of the last rebuild: the old skin's, then the exposed faces'.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The vertices of the faces that cuts exposed, which are the last.
    pub fn exposed(&self) -> Range<usize> {
        3 * self.boundary.first_exposed..self.vertices.len()
    }

    /// The face that each triangle is.
    pub fn faces(&self) -> &[FaceId] {
        &self.boundary.faces
    }

    /// For each vertex: a number that those at one point of the surface share, and its place in double precision.
    pub(crate) fn points<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (usize, DVec3)> + 'a {
        self.boundary.corners.as_flattened().iter().map(|&particle| (particle.index(), body.positions()[particle]))
    }

    pub(crate) fn depth_grid(&self) -> Option<&Arc<DepthGrid>> {
        self.depth.as_ref().map(|(_, grid)| grid)
    }

    fn remake(&mut self, body: &Body) {
        let (mesh, grain) = (body.mesh(), body.grain());
        self.made_from = Some((mesh.revision(), self.look.clone()));
        self.boundary = Boundary::of(mesh);
        self.depth.take_if(|(uncut, _)| *uncut != grain.revision);
        let (_, depth) = self.depth.get_or_insert_with(|| (grain.revision, Arc::new(DepthGrid::of(mesh, grain.edge))));

        let Self { look, boundary, vertices, tangents, .. } = self;
        vertices.resize(3 * boundary.faces.len(), Vertex::default());
        tangents.clear();
        let smoother =
            || if look.smooth { Smoother::new(mesh, boundary, look.crease_angle) } else { Smoother::default() };
        let fixed_parts = || {
            for ((&face, &corners), vertices) in
                boundary.faces.iter().zip(&boundary.corners).zip(vertices.chunks_exact_mut(3))
            {
                let (uvs, colors) = (face_uvs(mesh, face, corners, look), face_colors(mesh, face, corners, look));
                tangents.push(tangent_mix(uvs));
                for (corner, vertex) in vertices.iter_mut().enumerate() {
                    let rest = mesh.positions()[corners[corner]];
                    (vertex.uv, vertex.color, vertex.rest) =
                        (uvs[corner].into(), colors[corner].into(), rest.as_vec3().into());
                    vertex.depth = if mesh.is_exposed(face) { depth.sample(rest).max(0.0) } else { 0.0 };
                }
            }
        };
        (self.smoother, ()) = rayon::join(smoother, fixed_parts);
    }
}

fn face_uvs(mesh: &TetMesh, face: FaceId, corners: [ParticleId; 3], look: &Look) -> [Vec2; 3] {
    let own = mesh.wedge_uvs(face).filter(|_| look.uv_storage == UvStorage::PerWedge);
    own.or_else(|| mesh.particle_uvs().map(|uvs| corners.map(|p| uvs[p]))).unwrap_or_default()
}

fn face_colors(mesh: &TetMesh, face: FaceId, corners: [ParticleId; 3], look: &Look) -> [Vec4; 3] {
    if mesh.is_exposed(face) {
        let region = look.interior.region_colors.get(&mesh.tet_tag(face.tet()));
        return [region.map_or(Vec4::ONE.with_w(0.0), |&color| Vec3::from(color).extend(1.0)); 3];
    }
    let blended = || mesh.particle_colors().map(|colors| corners.map(|p| colors[p]));
    mesh.wedge_colors(face).or_else(blended).unwrap_or([Vec4::ONE; 3])
}
