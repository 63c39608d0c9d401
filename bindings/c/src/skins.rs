//! A body's skin, as buffers that an engine uploads as they are.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::mem::offset_of;

use tetskin::{IndexedSkin, ModelSkin, Skin, SkinChange, SkinRevision, Vertex};

use crate::pointers::required;
use crate::registry::{TetskinItem, TetskinScene, peek, work};
use crate::status::{TetskinStatus, c_string, guard};

/// A vertex of a skin: 80 bytes, with no padding.
#[repr(C)]
pub struct TetskinVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// The way that u grows, and the sign that makes normal x tangent the way of v.
    pub tangent: [f32; 4],
    /// (0, 0) is the image's lower left corner.
    pub uv: [f32; 2],
    /// Linear RGBA, to multiply the texture. On an exposed face it is the region's, and alpha is 0 where there is none.
    pub color: [f32; 4],
    /// Where it is in the rest shape, for solid textures.
    pub rest: [f32; 3],
    /// Below the uncut skin.
    pub depth: f32,
}

// C reads the library's own vertices through this type.
const _: () = {
    assert!(size_of::<TetskinVertex>() == size_of::<Vertex>());
    assert!(offset_of!(TetskinVertex, normal) == offset_of!(Vertex, normal));
    assert!(offset_of!(TetskinVertex, tangent) == offset_of!(Vertex, tangent));
    assert!(offset_of!(TetskinVertex, uv) == offset_of!(Vertex, uv));
    assert!(offset_of!(TetskinVertex, color) == offset_of!(Vertex, color));
    assert!(offset_of!(TetskinVertex, rest) == offset_of!(Vertex, rest));
    assert!(offset_of!(TetskinVertex, depth) == offset_of!(Vertex, depth));
};

/// The indices that one of a model's materials draws.
#[repr(C)]
pub struct TetskinSubmesh {
    /// As in the model's file.
    pub material: *const c_char,
    pub first_index: usize,
    pub index_count: usize,
}

/// A body's surface as it is now.
#[repr(C)]
pub struct TetskinSkin {
    pub vertices: *const TetskinVertex,
    pub vertex_count: usize,
    /// Three for each triangle, anticlockwise from outside.
    pub indices: *const u32,
    pub index_count: usize,
    /// From this index on, the triangles are those that cuts exposed.
    pub first_exposed: usize,
    /// Those before it, by material. A boundary has none.
    pub submeshes: *const TetskinSubmesh,
    pub submesh_count: usize,
    /// Whether the vertices must be uploaded again.
    pub vertices_changed: bool,
    /// Whether the indices must be too, and the counts may differ.
    pub layout_changed: bool,
}

// SAFETY: its pointer is only handed on, and is to a `CString` that the same `SkinBuffers` owns.
unsafe impl Send for TetskinSubmesh {}

/// What a [`TetskinSkin`] points to. It is a copy, so that steps, cuts and exports leave it alone.
#[derive(Default)]
pub struct SkinBuffers {
    boundary: IndexedSkin,
    /// It is there while the model is what is shown.
    model: Option<ModelBuffers>,
    change: Option<SkinChange>,
}

#[derive(Default)]
struct ModelBuffers {
    revision: SkinRevision,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    first_exposed: usize,
    names: Vec<CString>,
    submeshes: Vec<TetskinSubmesh>,
}

impl ModelBuffers {
    fn update(&mut self, model: &ModelSkin) -> SkinChange {
        let change = model.change_since(self.revision);
        self.revision = model.revision();
        if change >= SkinChange::Vertices {
            model.vertices().clone_into(&mut self.vertices);
        }
        if change >= SkinChange::Layout {
            model.indices().clone_into(&mut self.indices);
            self.first_exposed = model.exposed().start;
            self.names = model
                .materials()
                .iter()
                .map(|material| c_string(&material.name))
                .collect();
            let submeshes = model
                .materials()
                .iter()
                .zip(&self.names)
                .map(|(material, name)| TetskinSubmesh {
                    material: name.as_ptr(),
                    first_index: material.indices.start,
                    index_count: material.indices.len(),
                });
            self.submeshes = submeshes.collect();
        }
        change
    }
}

impl SkinBuffers {
    fn update(&mut self, skin: &Skin) {
        let model = skin.model().filter(|_| skin.look.model);
        if model.is_some() != self.model.is_some() {
            *self = Self::default();
        }
        self.change = Some(match model {
            Some(model) => self.model.get_or_insert_default().update(model),
            None => self.boundary.update(skin),
        });
    }

    fn lend(&self) -> TetskinSkin {
        let (vertices, indices, first_exposed) = match &self.model {
            Some(model) => (&model.vertices[..], &model.indices[..], model.first_exposed),
            None => (
                self.boundary.vertices(),
                self.boundary.indices(),
                self.boundary.exposed().start,
            ),
        };
        let submeshes = self
            .model
            .as_ref()
            .map_or(&[][..], |model| &model.submeshes);
        TetskinSkin {
            vertices: vertices.as_ptr().cast(),
            vertex_count: vertices.len(),
            indices: indices.as_ptr(),
            index_count: indices.len(),
            first_exposed,
            submeshes: submeshes.as_ptr(),
            submesh_count: submeshes.len(),
            vertices_changed: self.change >= Some(SkinChange::Vertices),
            layout_changed: self.change >= Some(SkinChange::Layout),
        }
    }
}

/// Rebuilds a body's skin: its model's, if that is shown, or else its boundary. Its arrays are lent until this is next
/// called for the body. Steps and cuts leave them alone.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_body_skin(
    scene: *mut TetskinScene,
    body: TetskinItem,
    skin: Option<&mut MaybeUninit<TetskinSkin>>,
) -> TetskinStatus {
    guard(|| {
        let skin = required(skin, "skin")?;
        work(scene, |state| {
            let id = state.body(body)?;
            if let Some(rebuilt) = state.scene.rebuild_skin(id) {
                state.skins.entry(id).or_default().update(rebuilt);
            }
            Ok(())
        })?;
        // Pointers cannot come back from the pool's thread, so they are taken here.
        skin.write(peek(scene, |state| {
            Ok(state.skins.entry(state.body(body)?).or_default().lend())
        })?);
        Ok(())
    })
}
