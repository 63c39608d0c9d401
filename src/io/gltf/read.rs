//! Opening a glTF or a GLB: its container and its buffers.

use std::borrow::Cow;
use std::path::PathBuf;

use gltf_json::{Buffer, Index, Node, Root};

use super::document::{Document, embedded, unescaped};
use super::json::{Parsed, parse};
use super::materials::Materials;
use super::meshopt::is_fallback;
use super::scene::add_scene;
use crate::error::{Error, Result, ensure};
use crate::io::fields::{ByteOrder, Fields, Scalar};
use crate::io::files::read_file;
use crate::io::find::Images;
use crate::io::text::{decode_text, opening};
use crate::limits::BUFFER_BYTES;
use crate::surface::Surface;

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    let has_key = ["\"asset\"", "\"accessors\"", "\"scenes\""]
        .iter()
        .any(|key| opening.contains(key));
    bytes.starts_with(b"glTF") || (opening.trim_start().starts_with('{') && has_key)
}

/// The two parts of a GLB. A plain glTF is all JSON.
#[derive(Default)]
struct Chunks<'a> {
    json: &'a [u8],
    binary: &'a [u8],
}

pub(in crate::io) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let chunks = if bytes.starts_with(b"glTF") {
        split_glb(bytes)?
    } else {
        Chunks {
            json: bytes,
            binary: &[],
        }
    };
    let Parsed {
        mut root,
        animations,
    } = parse(&decode_text(chunks.json), surface)?;
    if root.nodes.is_empty() {
        show_every_mesh(&mut root);
    }

    // Find every buffer's file, and check their total size before any is read.
    let files = root
        .buffers
        .iter()
        .map(|buffer| find_buffer(buffer, images))
        .collect::<Result<Vec<_>>>()?;
    let found = files.iter().flatten().flat_map(|file| file.metadata());
    BUFFER_BYTES.check(found.map(|file| u128::from(file.len())).sum::<u128>())?;

    let mut buffers = Vec::new();
    for (buffer, file) in root.buffers.iter().zip(&files) {
        buffers.push(match (file, &buffer.uri) {
            _ if is_fallback(buffer) => Cow::default(),
            (Some(file), _) => Cow::Owned(read_file(file)?),
            (None, Some(uri)) => Cow::Owned(embedded(uri)?),
            (None, None) => Cow::Borrowed(chunks.binary),
        });
    }
    surface.files.extend(files.into_iter().flatten());

    let document = Document::new(root, buffers)?;
    let materials = Materials::new(&document, images);
    add_scene(&document, &animations, materials, surface)
}

/// Gives each mesh a node, for a file that is only a library of meshes.
fn show_every_mesh(root: &mut Root) {
    root.scenes.clear();
    for mesh in 0..root.meshes.len() {
        root.nodes.push(Node {
            mesh: Some(Index::new(mesh as u32)),
            ..Node::default()
        });
    }
}

/// The file that holds a buffer, or `None` if the buffer is inside the model's own file or is not needed.
fn find_buffer(buffer: &Buffer, images: &Images) -> Result<Option<PathBuf>> {
    let uri = buffer.uri.as_ref().filter(|_| !is_fallback(buffer));
    let Some(uri) = uri.filter(|uri| !uri.starts_with("data:")) else {
        return Ok(None);
    };
    let name = unescaped(uri);
    // Some exporters do not escape the name.
    match images.find(&name, None).or_else(|| images.find(uri, None)) {
        Some(file) => Ok(Some(file)),
        None => Err(Error::invalid(format_args!(
            "its buffer {name:?} was not found"
        ))),
    }
}

fn split_glb(bytes: &[u8]) -> Result<Chunks<'_>> {
    const WORD: Scalar = Scalar::Unsigned(4);
    let mut fields = Fields::new(bytes, Some(ByteOrder::Little));
    fields.take(4, "the signature")?;
    let version = fields.value(WORD, "the version")?;
    ensure!(
        version == 2.0,
        "it has glTF's version {version}; save it as 2.0"
    );
    let end = fields.value(WORD, "the length")? as usize;
    let mut chunks = Chunks::default();
    while fields.position() < end && chunks.binary.is_empty() {
        let length = fields.count(WORD, "bytes in a chunk")?;
        let kind = fields.take(4, "a chunk's type")?;
        let chunk = fields.take(length, "a chunk")?;
        match kind {
            b"JSON" => chunks.json = chunk,
            b"BIN\0" => chunks.binary = chunk,
            _ => {}
        }
    }
    Ok(chunks)
}
