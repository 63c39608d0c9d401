//! From ufbx's types to ours.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::surface::Corner;

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn rotation(q: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(q.x, q.y, q.z, q.w)
}

pub(super) fn rgb(color: ufbx::Vec4) -> Vec3 {
    DVec3::new(color.x, color.y, color.z).as_vec3()
}

pub(super) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// An attribute's value at one of a mesh's face corners, if the mesh has that attribute.
pub(super) fn at_corner<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// The position and the normal of one of a mesh's face corners, before any pose.
pub(super) fn rest_corner(mesh: &ufbx::Mesh, corner: usize) -> Option<Corner> {
    let value =
        |list: &ufbx::VertexVec3| at_corner(&list.values, &list.indices, corner).map(vector);
    Some(Corner {
        normal: value(&mesh.vertex_normal).map(|normal| normal.as_vec3()),
        ..Corner::at(value(&mesh.vertex_position)?)
    })
}

/// The numbers of a face's corners among those of its mesh.
pub(super) fn corners_of(face: ufbx::Face) -> Range<usize> {
    let start = face.index_begin as usize;
    start..start + face.num_indices as usize
}

pub(super) fn is_from_blender(scene: &ufbx::Scene) -> bool {
    matches!(
        scene.metadata.exporter,
        ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii
    )
}
