//! The numbers that an accessor points at.

use gltf_json::accessor::ComponentType;
use gltf_json::buffer::View;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index};

use super::{Document, item};
use crate::error::ensure;
use crate::io::fields::{ByteOrder, FLOAT, Scalar};
use crate::limits::NUMBERS;
use crate::{Error, Result};

/// Rows of equal width.
pub(super) struct Rows {
    width: usize,
    values: Vec<f64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// The start of a row, if there is one so long.
    pub fn get<const N: usize>(&self, row: usize) -> Option<[f64; N]> {
        self.values
            .chunks_exact(self.width)
            .nth(row)?
            .first_chunk()
            .copied()
    }
}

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

    /// No sound accessor has more elements than this.
    pub(super) fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    pub(super) fn rows(&self, index: Index<Accessor>) -> Result<Rows> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.read_accessor(accessor)
            .map_err(|error| error.at(format_args!("accessor {index}")))
    }

    fn read_accessor(&self, accessor: &Accessor) -> Result<Rows> {
        let (Checked::Valid(kind), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(Error::invalid("its type is not known"));
        };
        let (kind, width, count) = (scalar(kind.0), shape.multiplicity(), size(accessor.count));
        let held = self.buffer_bytes();
        ensure!(
            count <= held,
            "it declares {count} elements, and the buffers have only {held} bytes"
        );
        NUMBERS.check(count.saturating_mul(width))?;
        let mut values = match accessor.buffer_view {
            Some(view) => self.read_rows(view, size(accessor.byte_offset), kind, [count, width])?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(index_kind) = sparse.indices.component_type else {
                return Err(Error::invalid(
                    "the type of its sparse indices is not known",
                ));
            };
            let (indices, changed, count) = (&sparse.indices, &sparse.values, size(sparse.count));
            let rows = self.read_rows(
                indices.buffer_view,
                size(indices.byte_offset),
                scalar(index_kind.0),
                [count, 1],
            )?;
            let changed = self.read_rows(
                changed.buffer_view,
                size(changed.byte_offset),
                kind,
                [count, width],
            )?;
            for (row, changed) in rows.into_iter().zip(changed.chunks_exact(width)) {
                let refuse =
                    || Error::invalid(format_args!("its sparse index {row} is out of range"));
                values
                    .chunks_exact_mut(width)
                    .nth(row as usize)
                    .ok_or_else(refuse)?
                    .copy_from_slice(changed);
            }
        }
        if accessor.normalized && kind != FLOAT {
            let most = 2f64
                .powi(8 * kind.size() as i32 - i32::from(matches!(kind, Scalar::Signed(_))))
                - 1.0;
            values
                .iter_mut()
                .for_each(|value| *value = (*value / most).max(-1.0));
        }
        Ok(Rows { width, values })
    }

    fn read_rows(
        &self,
        view: Index<View>,
        offset: usize,
        kind: Scalar,
        [count, width]: [usize; 2],
    ) -> Result<Vec<f64>> {
        let (bytes, length) = (
            self.view(view)?.get(offset..).unwrap_or_default(),
            width * kind.size(),
        );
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
