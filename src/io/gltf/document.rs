//! A parsed glTF, and the ways in which its parts refer to each other and to data.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf_json::{Index, Root};
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

pub(super) struct Document<'a> {
    pub root: Root,
    /// The bytes of each of the root's buffers.
    pub buffers: Vec<Cow<'a, [u8]>>,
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
