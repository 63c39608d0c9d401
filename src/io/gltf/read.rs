//! Opening a glTF or a GLB: its container, its JSON and its buffers.

use std::borrow::Cow;
use std::path::PathBuf;

use gltf_json::{Buffer, Root};
use serde_json::Value;

use super::document::{Document, embedded, unescaped};
use super::materials::Materials;
use super::nodes::add_scene;
use crate::error::{Error, Result, ensure};
use crate::io::fields::{ByteOrder, Fields, Scalar};
use crate::io::files::read_file;
use crate::io::find::Images;
use crate::io::text::{decode_text, json_error, opening, quoted};
use crate::limits::BUFFER_BYTES;
use crate::surface::Surface;

/// Extensions that compress the geometry. None is supported, so a file that requires one is refused.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];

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
    let root = parse(&decode_text(chunks.json))?;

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
            (Some(file), _) => Cow::Owned(read_file(file)?),
            (None, Some(uri)) => Cow::Owned(embedded(uri)?),
            (None, None) => Cow::Borrowed(chunks.binary),
        });
    }
    surface.files.extend(files.into_iter().flatten());

    let document = Document { root, buffers };
    add_scene(&document, &mut Materials::new(&document, images), surface)
}

/// The file that holds a buffer, or `None` if the buffer is inside the model's own file.
fn find_buffer(buffer: &Buffer, images: &Images) -> Result<Option<PathBuf>> {
    let Some(uri) = buffer.uri.as_ref().filter(|uri| !uri.starts_with("data:")) else {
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

fn parse(text: &str) -> Result<Root> {
    let damaged = |cause| json_error("the glTF", cause);
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(damaged)?;
    let version = json["asset"]["version"].as_str().unwrap_or("1");
    ensure!(
        version.starts_with('2'),
        "it has glTF's version {}; save it as 2.0",
        quoted(version)
    );
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    for name in required.filter_map(Value::as_str) {
        ensure!(
            !COMPRESSIONS.contains(&name),
            "it is compressed with {name}; export it without compression"
        );
    }
    relax(&mut json);
    serde_json::from_value(json).map_err(damaged)
}

/// Edits the JSON so that gltf-json does not refuse a file that we can use.
fn relax(json: &mut Value) {
    // We have no use for these, so their faults need not stop us.
    if let Some(root) = json.as_object_mut() {
        root.retain(|key, _| key != "animations" && key != "cameras");
    }
    // A scene's list of nodes is optional, but gltf-json requires one.
    if let Some(scenes) = json.get_mut("scenes").and_then(Value::as_array_mut) {
        for scene in scenes.iter_mut().filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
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
