//! The numbers that an accessor points at.

use gltf_json::accessor::ComponentType;
use gltf_json::accessor::sparse::Sparse;
use gltf_json::buffer::View;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index};

use super::document::{Document, item};
use crate::error::{Error, Result, ensure};
use crate::io::fields::{ByteOrder, FLOAT, Scalar};
use crate::limits::NUMBERS;

/// An accessor's numbers, with a row for each of its elements.
pub(super) struct Rows {
    width: usize,
    values: Vec<f64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// The first `N` numbers of a row, if the row exists and has that many.
    pub fn get<const N: usize>(&self, row: usize) -> Option<[f64; N]> {
        self.values
            .chunks_exact(self.width)
            .nth(row)?
            .first_chunk()
            .copied()
    }
}

/// How a run of rows is stored.
#[derive(Clone, Copy)]
struct Layout {
    kind: Scalar,
    /// The numbers in each row.
    width: usize,
    count: usize,
}

/// An offset or a count from the JSON. An absent one is 0.
pub(super) fn size(value: impl Into<Option<USize64>>) -> usize {
    value
        .into()
        .map_or(0, |value| usize::try_from(value.0).unwrap_or(usize::MAX))
}

fn scalar(kind: ComponentType) -> Scalar {
    match kind {
        ComponentType::F32 => FLOAT,
        ComponentType::I8 | ComponentType::I16 => Scalar::Signed(kind.size()),
        _ => Scalar::Unsigned(kind.size()),
    }
}

impl Document<'_> {
    /// The bytes of a buffer view.
    pub(super) fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let bytes = self.buffers[view.buffer.value()].get(size(view.byte_offset)..);
        let refuse = || {
            Error::invalid(format_args!(
                "buffer {} is cut short: view {index} runs past its end",
                view.buffer
            ))
        };
        bytes
            .and_then(|bytes| bytes.get(..size(view.byte_length)))
            .ok_or_else(refuse)
    }

    /// The size of all the buffers together. Only a damaged accessor has more elements than this.
    pub(super) fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    pub(super) fn rows(&self, index: Index<Accessor>) -> Result<Rows> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.read_accessor(accessor)
            .map_err(|error| error.at(format_args!("accessor {index}")))
    }

    fn read_accessor(&self, accessor: &Accessor) -> Result<Rows> {
        let unknown = || Error::invalid("its type is not known");
        let Checked::Valid(component) = accessor.component_type else {
            return Err(unknown());
        };
        let Checked::Valid(shape) = accessor.type_ else {
            return Err(unknown());
        };
        let kind = scalar(component.0);
        let width = shape.multiplicity();
        let count = size(accessor.count);
        let held = self.buffer_bytes();
        ensure!(
            count <= held,
            "it declares {count} elements, and the buffers have only {held} bytes"
        );
        NUMBERS.check(count.saturating_mul(width))?;

        let layout = Layout { kind, width, count };
        let mut values = match accessor.buffer_view {
            Some(view) => self.read_rows(view, size(accessor.byte_offset), layout)?,
            None => vec![0.0; count * width],
        };
        debug_assert_eq!(values.len(), count * width);
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, layout, &mut values)?;
        }
        if accessor.normalized && kind != FLOAT {
            normalize(&mut values, kind);
        }
        Ok(Rows { width, values })
    }

    /// Replaces the rows that a sparse accessor lists.
    fn apply_sparse(&self, sparse: &Sparse, dense: Layout, values: &mut [f64]) -> Result<()> {
        let Checked::Valid(index_kind) = sparse.indices.component_type else {
            return Err(Error::invalid(
                "the type of its sparse indices is not known",
            ));
        };
        let count = size(sparse.count);
        let index_layout = Layout {
            kind: scalar(index_kind.0),
            width: 1,
            count,
        };
        let rows = self.read_rows(
            sparse.indices.buffer_view,
            size(sparse.indices.byte_offset),
            index_layout,
        )?;
        let replacements = self.read_rows(
            sparse.values.buffer_view,
            size(sparse.values.byte_offset),
            Layout { count, ..dense },
        )?;
        for (row, replacement) in rows.into_iter().zip(replacements.chunks_exact(dense.width)) {
            let Some(target) = values.chunks_exact_mut(dense.width).nth(row as usize) else {
                return Err(Error::invalid(format_args!(
                    "its sparse index {row} is out of range"
                )));
            };
            target.copy_from_slice(replacement);
        }
        Ok(())
    }

    fn read_rows(&self, view: Index<View>, offset: usize, layout: Layout) -> Result<Vec<f64>> {
        let Layout { kind, width, count } = layout;
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let length = width * kind.size();
        let stride = self.root.buffer_views[view.value()]
            .byte_stride
            .map_or(0, |stride| stride.0)
            .max(length);
        let rows = bytes
            .chunks(stride)
            .take(count)
            .filter_map(|row| row.get(..length));
        ensure!(
            rows.clone().count() == count,
            "its {count} elements run past the end of buffer view {view}"
        );
        Ok(rows
            .flat_map(|row| row.chunks_exact(kind.size()))
            .map(|value| kind.decode(value, ByteOrder::Little))
            .collect())
    }
}

/// Maps integers of this kind to the range 0 to 1, or -1 to 1 if they are signed.
fn normalize(values: &mut [f64], kind: Scalar) {
    let sign_bits = i32::from(matches!(kind, Scalar::Signed(_)));
    let most = 2f64.powi(8 * kind.size() as i32 - sign_bits) - 1.0;
    for value in values {
        *value = (*value / most).max(-1.0);
    }
}
