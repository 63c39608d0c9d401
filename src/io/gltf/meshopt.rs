//! Buffer views that are compressed with meshopt.

use bytemuck::Pod;
use gltf_json::buffer::View;
use gltf_json::{Buffer, Index};
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter::{
    decode_filter_color8, decode_filter_color16, decode_filter_exp, decode_filter_oct8,
    decode_filter_oct16, decode_filter_quat,
};
use serde::Deserialize;

use super::extensions::{MESHOPT, extension};
use crate::error::{Error, Result, ensure};

/// The format spends at least two bits on 256 bytes, so a stream that claims more is damaged.
const MAX_RATIO: usize = 1024;
/// The most bytes that the format allows a vertex.
const MAX_STRIDE: usize = 256;

/// Where a view's compressed bytes are, and what they unpack to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stream {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether a buffer only repeats compressed views for programs that cannot unpack them. Its file need not exist.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    let all = buffer.extensions.as_ref().map(|all| &all.others);
    let mut ours = MESHOPT.iter().filter_map(|&name| all?.get(name));
    ours.any(|json| json["fallback"] == true)
}

impl Stream {
    /// The stream of a view, or `None` if the view is not compressed.
    pub fn of(view: &View) -> Result<Option<Self>> {
        let all = view.extensions.as_ref().map(|all| &all.others);
        let mut streams = MESHOPT.iter().map(|name| extension(all, name));
        streams.find_map(Result::transpose).transpose()
    }

    pub fn unpacked_bytes(&self) -> usize {
        self.count.saturating_mul(self.byte_stride)
    }

    /// The caller has checked [`Self::unpacked_bytes`] against the limit.
    pub fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>> {
        let count = self.count;
        let stride = self.byte_stride;
        let is_laid_out_well = match self.mode {
            Mode::Attributes => (4..=MAX_STRIDE).contains(&stride) && stride.is_multiple_of(4),
            Mode::Triangles => matches!(stride, 2 | 4) && count.is_multiple_of(3),
            Mode::Indices => matches!(stride, 2 | 4),
        };
        ensure!(
            is_laid_out_well && self.unpacked_bytes() / MAX_RATIO <= packed.len(),
            "its meshopt data is damaged: {} bytes cannot hold {count} elements of {stride} bytes",
            packed.len()
        );
        let unpacked = match self.mode {
            Mode::Attributes => self.unpack_attributes(packed),
            Mode::Triangles | Mode::Indices => self.unpack_indices(packed),
        };
        let mut bytes =
            unpacked.ok_or_else(|| Error::invalid("its meshopt data is damaged or cut short"))?;
        self.undo_filter(&mut bytes)?;
        Ok(bytes)
    }

    fn unpack_attributes(&self, packed: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.unpacked_bytes()];
        decode_vertex_buffer(&mut bytes, self.count, self.byte_stride, packed).ok()?;
        Some(bytes)
    }

    fn unpack_indices(&self, packed: &[u8]) -> Option<Vec<u8>> {
        // Each triangle takes at least a byte.
        if self.count / 3 > packed.len() {
            return None;
        }
        let mut indices = vec![0u32; self.count];
        match self.mode {
            Mode::Triangles => decode_index_buffer(&mut indices, packed).ok()?,
            _ => decode_index_sequence(&mut indices, packed).ok()?,
        }
        let narrowed = |index: u32| index.to_le_bytes().into_iter().take(self.byte_stride);
        Some(indices.into_iter().flat_map(narrowed).collect())
    }

    fn undo_filter(&self, bytes: &mut [u8]) -> Result<()> {
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => filter_words(bytes, decode_filter_oct8),
            (Filter::Octahedral, 8) => filter_words(bytes, decode_filter_oct16),
            (Filter::Quaternion, 8) => filter_words(bytes, decode_filter_quat),
            (Filter::Exponential, 4..) => filter_words(bytes, decode_filter_exp),
            (Filter::Color, 4) => filter_words(bytes, decode_filter_color8),
            (Filter::Color, 8) => filter_words(bytes, decode_filter_color16),
            (_, stride) => {
                return Err(Error::invalid(format_args!(
                    "its meshopt filter does not suit elements of {stride} bytes"
                )));
            }
        }
        Ok(())
    }
}

/// Runs a filter on the bytes as words. They are copied, since bytes need not be aligned as words are.
fn filter_words<Word: Pod>(bytes: &mut [u8], filter: fn(&mut [Word])) {
    let words = bytes.chunks_exact(size_of::<Word>());
    let mut words: Vec<_> = words.map(bytemuck::pod_read_unaligned).collect();
    filter(&mut words);
    bytes.copy_from_slice(bytemuck::cast_slice(&words));
}
