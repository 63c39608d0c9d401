//! The frames of a mesh's skin: what a normal map on its wedge UVs is baked in, and drawn in.

use glam::Vec2;

use super::layout::uv_area;
use crate::mesh::TetMesh;
use crate::mesh::geometry::face_axes;
use crate::surface::{CornerFrames, mikktspace, smooth_normals};

/// In degrees. The frames' normals are smooth across edges that turn by no more than this.
pub(crate) const FRAME_CREASE_ANGLE: f32 = 60.0;

/// The MikkTSpace frames of each face of the boundary, if it had these UVs. Those that cuts exposed
/// are flat, and are left out of their neighbours'.
pub(crate) fn boundary_frames(mesh: &TetMesh, uvs: &[[Vec2; 3]]) -> Vec<CornerFrames> {
    let mut frames = Vec::with_capacity(uvs.len());
    let mut places = Vec::new();
    let mut triangles = Vec::new();
    let mut skin_uvs = Vec::new();
    for (place, (face, &uvs)) in mesh.boundary().zip(uvs).enumerate() {
        let corners = mesh.face_points(face);
        frames.push(CornerFrames::flat(corners, uvs));
        if !mesh.is_exposed(face) {
            places.push(place);
            triangles.push(corners);
            // A layout gives zeros to a face whose UVs have no area, and the two must agree.
            let has_area = uv_area(uvs).is_normal();
            skin_uvs.push(if has_area { uvs } else { [Vec2::ZERO; 3] });
        }
    }
    let normals = smooth_normals(&triangles, FRAME_CREASE_ANGLE);
    let smooth = mikktspace(&triangles, &normals, &skin_uvs);
    for (place, smooth) in places.into_iter().zip(smooth) {
        frames[place] = smooth;
    }
    frames
}

/// Works out the frames for a mesh's wedge UVs, and keeps them on its wedges.
pub(super) fn store_frames(mesh: &mut TetMesh) {
    let faces: Vec<_> = mesh.boundary().collect();
    let uvs: Vec<_> = faces
        .iter()
        .map(|&face| mesh.wedge_uvs(face).unwrap_or_default())
        .collect();
    for (face, frames) in faces.into_iter().zip(boundary_frames(mesh, &uvs)) {
        if let Some(uvs) = mesh.wedge_uvs(face) {
            let axes = face_axes(mesh.face_points(face), uvs);
            let local = frames.corners().map(|frame| frame.turned(axes.transpose()));
            mesh.set_wedge_frames(face, local);
        }
    }
}
