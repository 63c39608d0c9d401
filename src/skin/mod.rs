//! From a body to vertices that any renderer can draw.

mod boundary;
mod depth;
mod interior;
mod interior_color;
mod look;
mod overlay;
mod smooth;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

pub(crate) use depth::{DepthGrid, StoredGrid};
pub(crate) use interior::hex;
pub use interior::{Interior, Layer};
pub(crate) use interior_color::Inside;
pub use look::{Look, UvStorage};
pub use overlay::Overlay;

use crate::mesh::geometry::{mix, tangent_mix};
use crate::mesh::{FaceId, ParticleId, Revision, TetMesh};
use crate::ring::{Deformer, Ring, Sheet, Workspace};
use crate::sim::Body;
use boundary::Boundary;
use overlay::Heat;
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
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// # let blade = Blade::sweep([[0.05, 1.0, -1.0], [0.05, 1.0, 1.0]], [[0.05, -1.0, -1.0], [0.05, -1.0, 1.0]]);
/// let mut skin = Skin::default();
/// assert_eq!(skin.rebuild(world.body(id)).len(), 3 * world.body(id).mesh().boundary().count());
///
/// world.cut(&blade, CutMode::Exact);
/// skin.rebuild(world.body(id));
/// assert!(skin.vertices()[skin.exposed()].iter().any(|vertex| vertex.depth > 0.0));
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// How it is to be drawn. Changes show at the next rebuild.
    pub look: Look,
    /// What the parts that do not move were made from.
    made_from: Option<(Revision, Look, Vec<Ring>)>,
    depth: Option<(Revision, Arc<DepthGrid>)>,
    boundary: Boundary,
    smoother: Smoother,
    /// For each face: the tangent as a mix of its two edges, and its sign.
    tangents: Vec<Vec3>,
    vertices: Vec<Vertex>,
    rings: Option<Arc<Deformer>>,
    work: Workspace,
    /// Whether the last rebuild left the rings, and the vertices with them, to an adapter.
    is_pending: bool,
    heat: Heat,
    /// The body's pose at the last rebuild that did anything, and a mark of that rebuild.
    built: Option<(Revision, Revision)>,
}

impl Skin {
    /// A skin with no vertices yet.
    pub fn new(look: Look) -> Self {
        Self {
            look,
            ..Self::default()
        }
    }

    /// Makes the vertices for the body as it is now. It allocates only after a cut, a new look or a change to a ring.
    pub fn rebuild(&mut self, body: &Body) -> &[Vertex] {
        self.rebuild_for(body, 0);
        &self.vertices
    }

    /// An adapter can deform up to `capacity` vertices, and is left to.
    pub(crate) fn rebuild_for(&mut self, body: &Body, capacity: usize) {
        let is_current = |(revision, look, rings): &(Revision, Look, Vec<Ring>)| {
            *revision == body.mesh().revision()
                && *look == self.look
                && rings.iter().eq(self.rings_on(body))
        };
        if !self.made_from.as_ref().is_some_and(is_current) {
            self.remake(body);
        }
        let is_pending =
            self.rings.is_some() && self.look.overlay.is_none() && self.vertices.len() <= capacity;
        if self.built.is_some_and(|(pose, _)| pose == body.pose()) && is_pending == self.is_pending
        {
            return;
        }
        (self.built, self.is_pending) = (Some((body.pose(), Revision::next())), is_pending);
        if let Some(rings) = &self.rings {
            rings.follow(
                body.positions(),
                |number| body.surface_rings().nth(number).map_or(1.0, |ring| ring.1),
                &mut self.work,
            );
            if self.is_pending {
                return;
            } else if self.look.overlay == Some(Overlay::Displacement) {
                self.heat.remember(&self.work.points);
            }
            rings.deform(&mut self.work);
        }

        let points = if self.rings.is_some() {
            &self.work.points
        } else {
            body.positions()
        };
        let sides = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|point| points[point as usize]);
            [(b - a).as_vec3a(), (c - a).as_vec3a()]
        };
        let face_normal = |[along, across]: [Vec3A; 2]| along.cross(across).normalize_or(Vec3A::Y);
        // First, so that the vertices, which are large, are visited only once.
        if self.look.smooth {
            self.smoother
                .smooth(self.boundary.corners.iter().map(sides).map(face_normal));
        }
        let faces = self
            .vertices
            .as_chunks_mut::<3>()
            .0
            .par_iter_mut()
            .zip(&self.boundary.corners)
            .zip(&self.tangents);
        faces.enumerate().with_min_len(FACES_PER_TASK).for_each(
            |(face, ((vertices, corners), mix))| {
                let [along, across] = sides(corners);
                let normals = self
                    .smoother
                    .normals(face)
                    .unwrap_or_else(|| [face_normal([along, across]); 3]);
                let tangent = (along * mix.x + across * mix.y)
                    .normalize_or(Vec3A::X)
                    .extend(mix.z);
                for ((vertex, &point), normal) in vertices.iter_mut().zip(corners).zip(normals) {
                    (vertex.position, vertex.normal, vertex.tangent) = (
                        points[point as usize].as_vec3().into(),
                        normal.into(),
                        tangent.into(),
                    );
                }
            },
        );
        if let Some(overlay) = self.look.overlay {
            self.heat
                .measure(overlay, body, &self.boundary, self.rings.as_deref(), points);
            self.heat.paint(&self.boundary, &mut self.vertices);
        }
    }

    /// The vertices of the last rebuild: the old skin's, then the exposed faces'.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The vertices of the faces that cuts exposed, which are the last.
    pub fn exposed(&self) -> Range<usize> {
        3 * self.boundary.first_exposed..self.vertices.len()
    }

    /// The face that each triangle is, or near a ring, is part of.
    pub fn faces(&self) -> &[FaceId] {
        &self.boundary.faces
    }

    /// The value at the top of the [`Overlay`]'s scale in the last rebuild.
    pub fn overlay_range(&self) -> f32 {
        self.heat.range
    }

    /// For each vertex: a number that those at one point of the surface share, and its place in double precision.
    pub(crate) fn points<'a>(
        &'a self,
        body: &'a Body,
    ) -> impl Iterator<Item = (usize, DVec3)> + 'a {
        let points = if self.rings.is_some() {
            &self.work.points
        } else {
            body.positions()
        };
        self.boundary
            .corners
            .as_flattened()
            .iter()
            .map(|&point| (point as usize, points[point as usize]))
    }

    pub(crate) fn depth_grid(&self) -> Option<&Arc<DepthGrid>> {
        self.depth.as_ref().map(|(_, grid)| grid)
    }

    /// For a body that was saved after it was cut.
    pub(crate) fn set_depth_grid(&mut self, body: &Body, grid: DepthGrid) {
        self.depth = Some((body.rest_metrics().revision, Arc::new(grid)));
    }

    fn rings_on<'a>(&self, body: &'a Body) -> impl Iterator<Item = &'a Ring> + use<'a> {
        body.surface_rings()
            .map(|ring| ring.0)
            .take(if self.look.rings { usize::MAX } else { 0 })
    }

    fn remake(&mut self, body: &Body) {
        let (mesh, grain, rings) = (
            body.mesh(),
            body.rest_metrics(),
            self.rings_on(body).collect::<Vec<_>>(),
        );
        self.made_from = Some((
            mesh.revision(),
            self.look.clone(),
            rings.iter().copied().cloned().collect(),
        ));
        (self.boundary, self.built) = (Boundary::of(mesh), None);
        self.depth.take_if(|(uncut, _)| *uncut != grain.revision);
        let (_, depth) = self
            .depth
            .get_or_insert_with(|| (grain.revision, Arc::new(DepthGrid::of(mesh, grain.edge))));
        let sheet = Sheet {
            points: mesh.positions(),
            triangles: &self.boundary.corners,
        };
        let piece_of = |point: usize| {
            Some(ParticleId::new(point))
                .filter(|&p| mesh.has_particle(p))
                .map_or(0, |p| body.piece_of(p) as u32)
        };
        self.rings =
            Deformer::new(sheet, self.boundary.first_exposed, piece_of, &rings).map(Arc::new);
        self.rings
            .iter()
            .for_each(|rings| self.boundary.divide(rings));

        let Self {
            look,
            boundary,
            vertices,
            tangents,
            rings,
            ..
        } = self;
        let rest = rings
            .as_ref()
            .map_or(mesh.positions(), |rings| &rings.skin.rest);
        vertices.resize(3 * boundary.faces.len(), Vertex::default());
        tangents.clear();
        let smoother = || {
            if look.smooth {
                Smoother::new(rest, boundary, look.crease_angle)
            } else {
                Smoother::default()
            }
        };
        let fixed_parts = || {
            for (triangle, (&face, vertices)) in boundary
                .faces
                .iter()
                .zip(vertices.chunks_exact_mut(3))
                .enumerate()
            {
                let corners = mesh.face_corners(face);
                let (mut uvs, mut colors) = (
                    face_uvs(mesh, face, corners, look),
                    face_colors(mesh, face, corners, look),
                );
                if let Some(rings) = &*rings {
                    let weights = rings.skin.parts[triangle]
                        .weights
                        .map(|weights| weights.as_dvec3().to_array());
                    (uvs, colors) = (
                        weights.map(|weights| mix(uvs, weights)),
                        weights.map(|weights| mix(colors, weights)),
                    );
                }
                tangents.push(tangent_mix(uvs));
                for (corner, vertex) in vertices.iter_mut().enumerate() {
                    let rest = rest[boundary.corners[triangle][corner] as usize];
                    (vertex.uv, vertex.color, vertex.rest) = (
                        uvs[corner].into(),
                        colors[corner].into(),
                        rest.as_vec3().into(),
                    );
                    vertex.tangent[3] = tangents[triangle].z;
                    vertex.depth = if mesh.is_exposed(face) {
                        depth.sample(rest).max(0.0)
                    } else {
                        0.0
                    };
                }
            }
        };
        (self.smoother, ()) = rayon::join(smoother, fixed_parts);
    }
}

/// What an adapter needs to finish the vertices.
#[cfg(feature = "render")]
impl Skin {
    pub(crate) fn pending_rings(&self) -> Option<&Arc<Deformer>> {
        self.rings.as_ref().filter(|_| self.is_pending)
    }

    /// Equal only while the vertices are.
    pub(crate) fn mark(&self) -> Option<Revision> {
        self.built.map(|(_, mark)| mark)
    }

    pub(crate) fn ring_work(&self) -> &Workspace {
        &self.work
    }

    pub(crate) fn tangent_mixes(&self) -> &[Vec3] {
        &self.tangents
    }

    /// For each vertex: a number that those with one normal share, and its face's weight in that normal.
    pub(crate) fn wedge_groups(&self) -> impl Iterator<Item = (u32, f32)> + '_ {
        (0..self.vertices.len()).map(|wedge| {
            self.smoother
                .wedges
                .get(wedge)
                .copied()
                .unwrap_or((wedge as u32, 1.0))
        })
    }
}

fn face_uvs(mesh: &TetMesh, face: FaceId, corners: [ParticleId; 3], look: &Look) -> [Vec2; 3] {
    let own = mesh
        .wedge_uvs(face)
        .filter(|_| look.uv_storage == UvStorage::PerWedge);
    own.or_else(|| mesh.particle_uvs().map(|uvs| corners.map(|p| uvs[p])))
        .unwrap_or_default()
}

fn face_colors(mesh: &TetMesh, face: FaceId, corners: [ParticleId; 3], look: &Look) -> [Vec4; 3] {
    if mesh.is_exposed(face) {
        let region = look.interior.region_colors.get(&mesh.tet_tag(face.tet()));
        return [region.map_or(Vec4::ONE.with_w(0.0), |&color| {
            Vec3::from(color).extend(1.0)
        }); 3];
    }
    let blended = || {
        mesh.particle_colors()
            .map(|colors| corners.map(|p| colors[p]))
    };
    mesh.wedge_colors(face)
        .or_else(blended)
        .unwrap_or([Vec4::ONE; 3])
}
