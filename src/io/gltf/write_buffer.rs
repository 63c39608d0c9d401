//! The one buffer of a glTF that is being written, with its views and accessors.

use glam::Vec3;
use serde_json::{Value, json};

// glTF takes these codes from OpenGL.
const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_TARGET: u32 = 34962;
const INDEX_TARGET: u32 = 34963;

#[derive(Default)]
pub(super) struct Buffer {
    /// This is always a whole number of four-byte words, so that every view is aligned.
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
    /// Whether indices are as short as they can be, and only a primitive with a normal map has tangents.
    pub is_compact: bool,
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

    /// As [`add_attribute`](Self::add_attribute), with the bounds that glTF requires of positions.
    pub fn add_positions(&mut self, positions: &[Vec3]) -> usize {
        let accessor = self.add_vectors(positions);
        let min = positions.iter().copied().reduce(Vec3::min);
        let max = positions.iter().copied().reduce(Vec3::max);
        self.accessors[accessor]["min"] = json!(min.unwrap_or_default().to_array());
        self.accessors[accessor]["max"] = json!(max.unwrap_or_default().to_array());
        accessor
    }

    /// As [`add_attribute`](Self::add_attribute), with only the vectors that are not zero if that is smaller.
    pub fn add_vectors(&mut self, vectors: &[Vec3]) -> usize {
        let places: Vec<_> = (0..vectors.len() as u32)
            .filter(|&place| vectors[place as usize] != Vec3::ZERO)
            .collect();
        let (component, indices) = packed(&places, true);
        if indices.len() + places.len() * size_of::<Vec3>() >= size_of_val(vectors) {
            return self.add_attribute(vectors.iter().map(Vec3::to_array));
        }
        let mut accessor = json!({"componentType": FLOAT, "type": "VEC3", "count": vectors.len()});
        if !places.is_empty() {
            let values = places
                .iter()
                .flat_map(|&place| vectors[place as usize].to_array());
            accessor["sparse"] = json!({
                "count": places.len(),
                "indices": {"bufferView": self.add_view(indices), "componentType": component},
                "values": {"bufferView": self.add_view(values.flat_map(f32::to_le_bytes))},
            });
        }
        push(&mut self.accessors, accessor)
    }

    /// Appends four joints for each vertex, and returns the index of their accessor.
    pub fn add_joints(&mut self, rows: impl ExactSizeIterator<Item = [u16; 4]>) -> usize {
        let count = rows.len();
        let view = self.add_view(rows.flatten().flat_map(u16::to_le_bytes));
        self.add_accessor(view, VERTEX_TARGET, UNSIGNED_SHORT, "VEC4", count)
    }

    /// Appends numbers that belong to no vertex, so many to a row, and returns the index of their accessor.
    pub fn add_numbers(&mut self, numbers: &[f32], width: usize) -> usize {
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.add_view(numbers.iter().flat_map(|number| number.to_le_bytes()));
        let count = numbers.len() / width;
        push(
            &mut self.accessors,
            json!({"bufferView": view, "componentType": FLOAT, "type": shape, "count": count}),
        )
    }

    /// Appends a primitive's indices, and returns the index of their accessor.
    pub fn add_indices(&mut self, indices: &[u32]) -> usize {
        let (component, bytes) = packed(indices, self.is_compact);
        let view = self.add_view(bytes);
        self.add_accessor(view, INDEX_TARGET, component, "SCALAR", indices.len())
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

/// The code of the type that some indices are written as, and their bytes.
fn packed(indices: &[u32], may_be_short: bool) -> (u32, Vec<u8>) {
    // The greatest value of a type would restart a strip.
    if may_be_short && indices.iter().all(|&index| index < u16::MAX.into()) {
        let short = indices.iter().map(|&index| index as u16);
        (UNSIGNED_SHORT, short.flat_map(u16::to_le_bytes).collect())
    } else {
        (
            UNSIGNED_INT,
            indices
                .iter()
                .flat_map(|index| index.to_le_bytes())
                .collect(),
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
