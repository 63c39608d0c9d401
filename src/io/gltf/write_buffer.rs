//! The one buffer of a glTF that is being written, with its views and accessors.

use serde_json::{Value, json};

// glTF takes these codes from OpenGL.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_TARGET: u32 = 34962;
const INDEX_TARGET: u32 = 34963;

#[derive(Default)]
pub(super) struct Buffer {
    /// This is always a whole number of four-byte words, so that every view is aligned.
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
}

impl Buffer {
    /// Appends some bytes, and returns the index of their view.
    pub fn add_view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let view =
            json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start});
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }

    /// Appends one attribute of some vertices, and returns the index of its accessor.
    pub fn add_attribute<const N: usize>(
        &mut self,
        rows: impl ExactSizeIterator<Item = [f32; N]>,
    ) -> usize {
        let count = rows.len();
        let view = self.add_view(rows.flatten().flat_map(f32::to_le_bytes));
        self.add_accessor(view, VERTEX_TARGET, FLOAT, &format!("VEC{N}"), count)
    }

    /// Appends a primitive's indices, and returns the index of their accessor.
    pub fn add_indices(&mut self, indices: &[u32]) -> usize {
        let view = self.add_view(indices.iter().flat_map(|index| index.to_le_bytes()));
        self.add_accessor(view, INDEX_TARGET, UNSIGNED_INT, "SCALAR", indices.len())
    }

    fn add_accessor(
        &mut self,
        view: usize,
        target: u32,
        component: u32,
        shape: &str,
        count: usize,
    ) -> usize {
        self.views[view]["target"] = target.into();
        push(
            &mut self.accessors,
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count}),
        )
    }
}

/// Appends an item, and returns its index.
pub(super) fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

/// Puts a list in the document unless it is empty, which glTF forbids.
pub(super) fn set_list(root: &mut Value, key: &str, list: Vec<Value>) {
    if !list.is_empty() {
        root[key] = list.into();
    }
}
