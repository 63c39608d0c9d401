//! MikkTSpace normals and tangents for a skin: those of the rest shape, carried by the deformation.
//!
//! Each wedge holds its frame along its triangle's own axes, so the frame turns with the triangle.
//! The wedges at a vertex then take the mean of theirs, which keeps the skin smooth however it bends.

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::attributes::{self, FACES_PER_TASK, RestSurface};
use super::look::{Look, Tangents, UvStorage};
use super::smooth::{SmoothWedge, Smoother};
use super::vertex::Vertex;
use crate::mesh::geometry::{face_axes, mix};
use crate::mesh::{TetMesh, WedgeFrame};
use crate::surface::mikktspace;
use crate::uv::FRAME_CREASE_ANGLE;

/// A wedge's part in its vertex's normal and tangent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FramedWedge {
    /// Along its triangle's axes, and weighted by its angle at rest.
    pub frame: WedgeFrame,
    /// A number that the wedges with one tangent share. They share a normal too.
    pub tangent_group: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Frames {
    pub wedges: Vec<FramedWedge>,
    /// One for each smoothing group.
    normals: Vec<Vec3A>,
    /// One for each tangent group.
    tangents: Vec<Vec3A>,
}

impl Frames {
    /// Whether a skin with this look has these frames, rather than a tangent for each face.
    pub fn are_wanted(look: &Look, mesh: &TetMesh) -> bool {
        let is_chosen = match look.tangents {
            Tangents::MikkTSpace => true,
            Tangents::PerFace => false,
            Tangents::Auto => look.normal_map.is_some() && has_stored_frames(look, mesh),
        };
        is_chosen && look.smooth
    }

    /// `vertices` must have their UVs and tangent signs.
    pub fn new(
        surface: &RestSurface,
        vertices: &[Vertex],
        tangent_mixes: &[Vec3],
        smoother: &mut Smoother,
    ) -> Self {
        let RestSurface { look, mesh, .. } = surface;
        // Stored frames are far cheaper at a cut. Only a map that was made elsewhere, for other
        // creases, needs fresh ones.
        let has_other_creases =
            look.tangents == Tangents::MikkTSpace && look.crease_angle != FRAME_CREASE_ANGLE;
        let is_stored = has_stored_frames(look, mesh) && !has_other_creases;
        let mut frames = if is_stored {
            stored_frames(surface, tangent_mixes)
        } else {
            fresh_frames(surface, vertices, tangent_mixes, smoother)
        };
        // Exposed faces show no normal map.
        frames.resize(surface.boundary.faces.len(), [WedgeFrame::FLAT; 3]);

        let groups = smoother.split_groups(|a, b| {
            vertices[a].uv == vertices[b].uv && vertices[a].tangent[3] == vertices[b].tangent[3]
        });
        let wedges = frames.as_flattened().iter().zip(&smoother.wedges);
        let wedges = wedges
            .zip(&groups.of_wedge)
            .map(|((&frame, smoothing), &tangent_group)| FramedWedge {
                frame: frame * smoothing.angle,
                tangent_group,
            });
        Self {
            wedges: wedges.collect(),
            normals: vec![Vec3A::ZERO; smoother.group_count()],
            tangents: vec![Vec3A::ZERO; groups.first_wedges.len()],
        }
    }

    /// Works out each group's normal and tangent, for the points where they now are.
    pub fn follow(
        &mut self,
        points: &[DVec3],
        triangles: &[[u32; 3]],
        tangent_mixes: &[Vec3],
        smoothing: &[SmoothWedge],
    ) {
        self.normals.fill(Vec3A::ZERO);
        self.tangents.fill(Vec3A::ZERO);
        let (wedges, _) = self.wedges.as_chunks::<3>();
        let (smoothing, _) = smoothing.as_chunks::<3>();
        for (triangle, corners) in triangles.iter().enumerate() {
            let axes = attributes::axes(points, corners, tangent_mixes[triangle]);
            for (wedge, smoothing) in wedges[triangle].iter().zip(&smoothing[triangle]) {
                let WedgeFrame { normal, tangent } = wedge.frame;
                self.normals[smoothing.group as usize] += axes * Vec3A::from(normal);
                self.tangents[wedge.tangent_group as usize] += axes * Vec3A::from(tangent);
            }
        }
        for normal in &mut self.normals {
            *normal = normal.normalize_or(Vec3A::Y);
        }
    }

    /// Writes each vertex's position, and the normal and tangent that [`follow`](Self::follow) found.
    pub fn write(
        &self,
        vertices: &mut [Vertex],
        points: &[DVec3],
        triangles: &[[u32; 3]],
        smoothing: &[SmoothWedge],
    ) {
        let wedges = vertices.par_iter_mut().zip(triangles.as_flattened());
        let wedges = wedges.enumerate().with_min_len(3 * FACES_PER_TASK);
        wedges.for_each(|(wedge, (vertex, &point))| {
            let normal = self.normals[smoothing[wedge].group as usize];
            let tangent = self.tangents[self.wedges[wedge].tangent_group as usize];
            let tangent = tangent.reject_from_normalized(normal);
            vertex.position = points[point as usize].as_vec3().into();
            vertex.normal = normal.into();
            tangent
                .normalize_or(Vec3A::X)
                .write_to_slice(&mut vertex.tangent);
        });
    }
}

fn has_stored_frames(look: &Look, mesh: &TetMesh) -> bool {
    look.uv_storage == UvStorage::PerWedge && mesh.has_wedge_frames()
}

/// The frames that the mesh has carried through its cuts, for each triangle of the old skin.
fn stored_frames(surface: &RestSurface, tangent_mixes: &[Vec3]) -> Vec<[WedgeFrame; 3]> {
    let RestSurface { mesh, boundary, .. } = surface;
    let of_triangle = |triangle: usize| {
        let face = boundary.faces[triangle];
        let frames = mesh.wedge_frames(face)?;
        let Some(rings) = surface.rings else {
            return Some(frames);
        };
        // The triangle is a part of its face, and has been lifted out of the face's plane.
        let of_face = face_axes(mesh.face_points(face), mesh.wedge_uvs(face)?);
        let to_part = into_axes(surface, triangle, tangent_mixes) * of_face;
        let weights = rings.skin.parts[triangle].weights;
        Some(weights.map(|weights| mix(frames, weights.as_dvec3().to_array()).turned(to_part)))
    };
    (0..boundary.first_exposed)
        .map(|triangle| of_triangle(triangle).unwrap_or([WedgeFrame::FLAT; 3]))
        .collect()
}

/// The frames that MikkTSpace gives the old skin as it now is, with its cuts.
fn fresh_frames(
    surface: &RestSurface,
    vertices: &[Vertex],
    tangent_mixes: &[Vec3],
    smoother: &mut Smoother,
) -> Vec<[WedgeFrame; 3]> {
    let RestSurface {
        boundary, points, ..
    } = surface;
    let count = boundary.first_exposed;
    smoother.smooth(attributes::flat_normals(points, &boundary.corners));
    let triangles: Vec<_> = boundary.triangles(points).take(count).collect();
    let normals: Vec<_> = (0..count)
        .filter_map(|triangle| Some(smoother.normals(triangle)?.map(Vec3::from)))
        .collect();
    let uvs: Vec<_> = vertices.as_chunks::<3>().0[..count]
        .iter()
        .map(|corners| corners.map(|vertex| Vec2::from(vertex.uv)))
        .collect();
    let frames = mikktspace(&triangles, &normals, &uvs);
    let local = |triangle: usize| {
        let rotation = into_axes(surface, triangle, tangent_mixes);
        let corners = frames[triangle].corners();
        corners.map(|frame| frame.turned(rotation))
    };
    (0..count).map(local).collect()
}

/// The rotation from the rest shape's axes to a triangle's own.
fn into_axes(surface: &RestSurface, triangle: usize, tangent_mixes: &[Vec3]) -> Mat3A {
    let corners = &surface.boundary.corners[triangle];
    attributes::axes(surface.points, corners, tangent_mixes[triangle]).transpose()
}
