//! A body's tets, and its rig.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr;

use tetskin::glam::{DAffine3, Mat4};

use crate::pointers::{TetskinVec3, required, slice};
use crate::registry::{TetskinItem, TetskinScene, peek, work};
use crate::status::{TetskinStatus, c_string, guard};

/// A body's tets as they are now. A particle keeps its index for good; one that a cut has merged away is in no tet.
#[repr(C)]
pub struct TetskinMesh {
    pub positions: *const TetskinVec3,
    pub velocities: *const TetskinVec3,
    pub particle_count: usize,
    /// Four particles for each tet.
    pub corners: *const u32,
    pub tet_count: usize,
    pub piece_count: usize,
}

/// What a [`TetskinMesh`] points to. It is a copy, so that steps and cuts leave it alone.
#[derive(Default)]
pub struct MeshBuffers {
    positions: Vec<TetskinVec3>,
    velocities: Vec<TetskinVec3>,
    tets: Vec<[u32; 4]>,
    piece_count: usize,
}

impl MeshBuffers {
    fn of(body: &tetskin::Body) -> Self {
        let mesh = body.mesh();
        let corners = |tet| mesh.corners(tet).map(|particle| particle.index() as u32);
        Self {
            positions: body
                .positions()
                .iter()
                .map(|&position| position.into())
                .collect(),
            velocities: body
                .velocities()
                .iter()
                .map(|&velocity| velocity.into())
                .collect(),
            tets: mesh.tets().map(corners).collect(),
            piece_count: body.piece_count(),
        }
    }
}

/// Reads a body's tets. Its arrays are lent until this is next called for the body. Steps and cuts leave them alone.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_body_mesh(
    scene: *mut TetskinScene,
    body: TetskinItem,
    mesh: Option<&mut MaybeUninit<TetskinMesh>>,
) -> TetskinStatus {
    guard(|| {
        let mesh = required(mesh, "mesh")?;
        peek(scene, |state| {
            let id = state.body(body)?;
            let buffers = state.meshes.entry(id).or_default();
            *buffers = MeshBuffers::of(state.scene.world.body(id));
            mesh.write(TetskinMesh {
                positions: buffers.positions.as_ptr(),
                velocities: buffers.velocities.as_ptr(),
                particle_count: buffers.positions.len(),
                corners: buffers.tets.as_ptr().cast(),
                tet_count: buffers.tets.len(),
                piece_count: buffers.piece_count,
            });
            Ok(())
        })
    })
}

/// The name of one of a body's joints, in the order of tetskin_body_set_pose, or null past the last. It is lent until
/// this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_body_joint_name(
    scene: *mut TetskinScene,
    body: TetskinItem,
    index: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> TetskinStatus {
    guard(|| {
        let name = required(name, "name")?;
        peek(scene, |state| {
            let rig = state.scene.world.body(state.body(body)?).rig();
            state.joint_name = rig.and_then(|rig| rig.joints().nth(index)).map(c_string);
            name.write(
                state
                    .joint_name
                    .as_deref()
                    .map_or(ptr::null(), CStr::as_ptr),
            );
            Ok(())
        })
    })
}

/// Over the next step, takes a body's rig to a pose. Each joint's matrix is what a vertex shader gets: its transform
/// in the model's coordinates times its inverse bind matrix, as 16 floats, column by column. With a `morph_count`
/// of 0, the morph targets are at rest.
///
/// # Safety
/// `joints` has 16 floats for each of `joint_count` joints, and `morphs` has `morph_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_body_set_pose(
    scene: *mut TetskinScene,
    body: TetskinItem,
    joints: *const f32,
    joint_count: usize,
    morphs: *const f32,
    morph_count: usize,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised both.
        let (joints, morphs) = unsafe {
            (
                slice(joints.cast::<[f32; 16]>(), joint_count, "joints")?,
                slice(morphs, morph_count, "morphs")?,
            )
        };
        work(scene, |state| {
            let id = state.body(body)?;
            let body = state.scene.world.body_mut(id);
            let mut pose = body.rig().map(tetskin::Rig::rest_pose).unwrap_or_default();
            let affine = |columns| DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4());
            pose.joints = joints.iter().map(affine).collect();
            if !morphs.is_empty() {
                pose.morphs = morphs.iter().copied().map(f64::from).collect();
            }
            Ok(body.set_pose(&pose)?)
        })
    })
}
