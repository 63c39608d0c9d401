//! The numbers that an accessor points at.

use std::borrow::Cow;

use gltf_json::accessor::ComponentType;
use gltf_json::accessor::sparse::Sparse;
use gltf_json::buffer::View;
use gltf_json::validation::Checked;
use gltf_json::{Accessor, Index};
use rustc_hash::FxHashMap;

use super::document::{Document, item, size};
use crate::error::{Error, Result, ensure};
use crate::io::fields::{ByteOrder, FLOAT, Scalar};
use crate::limits::NUMBERS;

/// An accessor's numbers, with a row for each of its elements.
///
/// A row is decoded when it is asked for, since many small primitives may share one large accessor.
pub(super) struct Rows<'a> {
    layout: Layout,
    /// It is empty where all the rows are zero.
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The bytes of the rows that a sparse accessor replaces.
    replaced: FxHashMap<usize, &'a [u8]>,
}

/// How a run of rows is stored.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub kind: Scalar,
    /// Whether integers stand for the range 0 to 1, or -1 to 1 if they are signed.
    pub is_normalized: bool,
    /// The numbers in each row.
    pub width: usize,
    pub count: usize,
}

impl Layout {
    /// Fails if the accessor declares more numbers than the limit.
    pub fn of(accessor: &Accessor) -> Result<Self> {
        let (Checked::Valid(component), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(Error::invalid("its type is not known"));
        };
        let layout = Self {
            kind: scalar(component.0),
            is_normalized: accessor.normalized,
            width: shape.multiplicity(),
            count: size(accessor.count),
        };
        NUMBERS.check(layout.count.saturating_mul(layout.width))?;
        Ok(layout)
    }

    pub fn row_bytes(self) -> usize {
        self.width * self.kind.size()
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        let value = self.kind.decode(bytes, ByteOrder::Little);
        let bits = match self.kind {
            Scalar::Signed(size) if self.is_normalized => 8 * size - 1,
            Scalar::Unsigned(size) if self.is_normalized => 8 * size,
            _ => return value,
        };
        let most = u64::MAX >> (64 - bits);
        (value / most as f64).max(-1.0)
    }
}

fn scalar(kind: ComponentType) -> Scalar {
    match kind {
        ComponentType::F32 => FLOAT,
        ComponentType::I8 | ComponentType::I16 => Scalar::Signed(kind.size()),
        _ => Scalar::Unsigned(kind.size()),
    }
}

impl<'a> Rows<'a> {
    /// Rows that lie one after another. If there are no bytes, they are all zero.
    pub fn packed(layout: Layout, bytes: Vec<u8>) -> Self {
        Self {
            layout,
            bytes: bytes.into(),
            stride: layout.row_bytes(),
            replaced: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.layout.count
    }

    /// The first `N` numbers of a row, if the row exists and has that many.
    pub fn get<const N: usize>(&self, row: usize) -> Option<[f64; N]> {
        if row >= self.layout.count || N > self.layout.width {
            return None;
        }
        let bytes = match self.replaced.get(&row) {
            Some(bytes) => bytes,
            None if self.bytes.is_empty() => return Some([0.0; N]),
            None => &self.bytes[row * self.stride..],
        };
        let size = self.layout.kind.size();
        Some(std::array::from_fn(|i| {
            self.layout.decode(&bytes[i * size..][..size])
        }))
    }

    /// Replaces the rows that a sparse accessor lists.
    fn apply_sparse(&mut self, document: &'a Document, sparse: &Sparse) -> Result<()> {
        let Checked::Valid(index_kind) = sparse.indices.component_type else {
            return Err(Error::invalid(
                "the type of its sparse indices is not known",
            ));
        };
        let count = size(sparse.count);
        let index_layout = Layout {
            kind: scalar(index_kind.0),
            is_normalized: false,
            width: 1,
            count,
        };
        let indices = document.stored(
            sparse.indices.buffer_view,
            size(sparse.indices.byte_offset),
            index_layout,
        )?;
        let values = document.stored(
            sparse.values.buffer_view,
            size(sparse.values.byte_offset),
            Layout {
                count,
                ..self.layout
            },
        )?;
        for (index, value) in indices.rows().zip(values.rows()).take(count) {
            let row = index_layout.decode(&index[..index_layout.row_bytes()]);
            ensure!(
                (0.0..self.len() as f64).contains(&row),
                "its sparse index {row} is out of range"
            );
            self.replaced.insert(row as usize, value);
        }
        Ok(())
    }
}

/// Rows as they lie in a buffer view, which is known to hold them all.
struct Stored<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Stored<'a> {
    fn rows(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.bytes.chunks(self.stride)
    }
}

impl Document<'_> {
    pub(super) fn rows(&self, index: Index<Accessor>) -> Result<Rows<'_>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.read_accessor(accessor)
            .map_err(|error| error.at(format_args!("accessor {index}")))
    }

    /// An accessor whose count says how much is built. One that is all zeros may not declare more than the file holds.
    pub(super) fn counted_rows(&self, index: Index<Accessor>) -> Result<Rows<'_>> {
        let rows = self.rows(index)?;
        if rows.bytes.is_empty() {
            let held = self.buffer_bytes();
            ensure!(
                rows.len() <= held,
                "accessor {index} declares {} elements, and the buffers have only {held} bytes",
                rows.len()
            );
        }
        Ok(rows)
    }

    fn read_accessor(&self, accessor: &Accessor) -> Result<Rows<'_>> {
        let layout = Layout::of(accessor)?;
        let mut rows = Rows::packed(layout, Vec::new());
        if let Some(view) = accessor.buffer_view {
            let stored = self.stored(view, size(accessor.byte_offset), layout)?;
            rows.bytes = stored.bytes.into();
            rows.stride = stored.stride;
        }
        if let Some(sparse) = &accessor.sparse {
            rows.apply_sparse(self, sparse)?;
        }
        Ok(rows)
    }

    fn stored(&self, view: Index<View>, offset: usize, layout: Layout) -> Result<Stored<'_>> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let stride = self.root.buffer_views[view.value()]
            .byte_stride
            .map_or(0, |stride| stride.0)
            .max(layout.row_bytes());
        // The last row needs no padding after it.
        let needed = layout.count.checked_sub(1).map_or(0, |last| {
            let start = last.saturating_mul(stride);
            start.saturating_add(layout.row_bytes())
        });
        ensure!(
            needed <= bytes.len(),
            "its {} elements run past the end of buffer view {view}",
            layout.count
        );
        Ok(Stored { bytes, stride })
    }
}
