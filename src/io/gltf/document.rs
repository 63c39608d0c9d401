//! A parsed glTF, and the ways in which its parts refer to each other and to data.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf_json::buffer::View;
use gltf_json::validation::USize64;
use gltf_json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;

use super::meshopt::Stream;
use crate::error::{Error, Result};
use crate::limits::BUFFER_BYTES;

pub(super) struct Document<'a> {
    pub root: Root,
    /// The bytes of each of the root's buffers.
    buffers: Vec<Cow<'a, [u8]>>,
    /// One for each of the root's buffer views, if that is compressed.
    compressed_views: Vec<Option<CompressedView>>,
}

/// It is unpacked when it is first used, since many hold only animation.
struct CompressedView {
    stream: Stream,
    unpacked: OnceCell<Vec<u8>>,
}

impl<'a> Document<'a> {
    /// Fails if the buffers and all that they unpack to are over the limit.
    pub fn new(root: Root, buffers: Vec<Cow<'a, [u8]>>) -> Result<Self> {
        debug_assert_eq!(root.buffers.len(), buffers.len());
        let mut document = Self {
            root,
            buffers,
            compressed_views: Vec::new(),
        };
        let mut total = document.buffer_bytes();
        for view in &document.root.buffer_views {
            let stream = Stream::of(view)?;
            total = total.saturating_add(stream.as_ref().map_or(0, Stream::unpacked_bytes));
            let compressed = stream.map(|stream| CompressedView {
                stream,
                unpacked: OnceCell::new(),
            });
            document.compressed_views.push(compressed);
        }
        BUFFER_BYTES.check(total)?;
        Ok(document)
    }

    /// The size of all the buffers together, as they are stored.
    pub fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    /// The bytes of a buffer view, unpacked.
    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let in_view = |error: Error| error.at(format_args!("buffer view {index}"));
        let Some(CompressedView { stream, unpacked }) = &self.compressed_views[index.value()]
        else {
            return self
                .slice(view.buffer, size(view.byte_offset), size(view.byte_length))
                .map_err(in_view);
        };
        if let Some(bytes) = unpacked.get() {
            return Ok(bytes);
        }
        let bytes = self
            .slice(stream.buffer, stream.byte_offset, stream.byte_length)
            .and_then(|packed| stream.unpack(packed))
            .map_err(in_view)?;
        Ok(unpacked.get_or_init(|| bytes))
    }

    fn slice(&self, buffer: Index<Buffer>, offset: usize, length: usize) -> Result<&[u8]> {
        item(&self.root.buffers, buffer, "buffer")?;
        let rest = self.buffers[buffer.value()].get(offset..);
        rest.and_then(|rest| rest.get(..length)).ok_or_else(|| {
            Error::invalid(format_args!(
                "it runs past the end of buffer {buffer}, which is cut short"
            ))
        })
    }
}

/// An offset or a count from the JSON. An absent one is 0.
pub(super) fn size(value: impl Into<Option<USize64>>) -> usize {
    value
        .into()
        .map_or(0, |value| usize::try_from(value.0).unwrap_or(usize::MAX))
}

/// Follows an index, which a damaged file may have out of range. `what` names the item in the error.
pub(super) fn item<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    let refuse = || {
        Error::invalid(format_args!(
            "it uses {what} {}, and has only {}",
            index.value(),
            items.len()
        ))
    };
    items.get(index.value()).ok_or_else(refuse)
}

/// The bytes of a `data:` URI.
pub(super) fn embedded(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').unwrap_or_default();
    if !kind.ends_with(";base64") {
        return Ok(percent_decode_str(data).collect());
    }
    let decoded = STANDARD_NO_PAD.decode(data.trim_end_matches('='));
    decoded.map_err(|cause| {
        Error::invalid(format_args!("its embedded data is damaged: {cause}")).caused_by(cause)
    })
}

/// The file name that a URI stands for.
pub(super) fn unescaped(uri: &str) -> Cow<'_, str> {
    percent_decode_str(uri).decode_utf8_lossy()
}
