//! glTF 2 and its binary container. gltf-json parses it; the `gltf` crate's accessors trust their
//! indices, so following them is done here.

mod accessors;
mod materials;
mod nodes;
mod write;
mod write_buffer;
mod write_materials;

use std::borrow::Cow;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf_json::{Index, Root};
use percent_encoding::percent_decode_str;

pub(super) use write::{write_glb, write_gltf};

use super::fields::{ByteOrder, Fields, Scalar};
use super::find::Images;
use super::text::{decode_text, json_error, opening, quoted};
use crate::error::ensure;
use crate::limits::BUFFER_BYTES;
use crate::{Error, Result, Surface};

/// Without these there is no geometry to read.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];

pub(super) fn recognises(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    let has_key = ["\"asset\"", "\"accessors\"", "\"scenes\""]
        .iter()
        .any(|key| opening.contains(key));
    bytes.starts_with(b"glTF") || (opening.trim_start().starts_with('{') && has_key)
}

struct Document<'a> {
    root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

pub(super) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        chunks(bytes)?
    } else {
        (bytes, &[][..])
    };
    let root = parse(&decode_text(json))?;
    let find = |buffer: &gltf_json::Buffer| {
        let Some(uri) = buffer.uri.as_ref().filter(|uri| !uri.starts_with("data:")) else {
            return Ok(None);
        };
        let missing = || {
            Error::invalid(format_args!(
                "its buffer {:?} was not found",
                unescaped(uri)
            ))
        };
        images
            .find(&unescaped(uri), None)
            .or_else(|| images.find(uri, None))
            .ok_or_else(missing)
            .map(Some)
    };
    let files = root.buffers.iter().map(find).collect::<Result<Vec<_>>>()?;
    BUFFER_BYTES.check(
        files
            .iter()
            .flatten()
            .flat_map(|file| file.metadata())
            .map(|file| u128::from(file.len()))
            .sum::<u128>(),
    )?;
    let read_buffer =
        |(buffer, file): (&gltf_json::Buffer, &Option<PathBuf>)| match (&buffer.uri, file) {
            (_, Some(file)) => super::read_file(file).map(Cow::Owned),
            (Some(uri), None) => embedded(uri).map(Cow::Owned),
            (None, None) => Ok(binary.into()),
        };
    let buffers = root
        .buffers
        .iter()
        .zip(&files)
        .map(read_buffer)
        .collect::<Result<_>>()?;
    surface.files.extend(files.into_iter().flatten());
    let document = Document { root, buffers };
    nodes::add_scene(
        &document,
        &mut materials::Materials::new(&document, images),
        surface,
    )
}

fn parse(text: &str) -> Result<Root> {
    let damaged = |cause| json_error("the glTF", &cause);
    let mut json: serde_json::Value =
        serde_json::from_str(text.trim_end_matches('\0')).map_err(damaged)?;
    let version = json["asset"]["version"].as_str().unwrap_or("1");
    ensure!(
        version.starts_with('2'),
        "it has glTF's version {}; save it as 2.0",
        quoted(version)
    );
    for name in json["extensionsRequired"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str())
    {
        ensure!(
            !COMPRESSIONS.contains(&name),
            "it is compressed with {name}; export it without compression"
        );
    }
    // We have no use for these, so their faults need not stop us. A scene's nodes are optional.
    json.as_object_mut()
        .into_iter()
        .for_each(|root| root.retain(|key, _| key != "animations" && key != "cameras"));
    let scenes = json
        .get_mut("scenes")
        .and_then(|scenes| scenes.as_array_mut())
        .into_iter()
        .flatten();
    scenes
        .filter_map(|scene| scene.as_object_mut())
        .for_each(|scene| _ = scene.entry("nodes").or_insert([0; 0].into()));
    serde_json::from_value(json).map_err(damaged)
}

/// A GLB's JSON and its buffer.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    const WORD: Scalar = Scalar::Unsigned(4);
    let mut fields = Fields::new(bytes, Some(ByteOrder::Little));
    fields.take(4, "the signature")?;
    let version = fields.value(WORD, "the version")?;
    ensure!(
        version == 2.0,
        "it has glTF's version {version}; save it as 2.0"
    );
    let (end, mut json, mut binary) =
        (fields.value(WORD, "the length")? as usize, &[][..], &[][..]);
    while fields.position() < end && binary.is_empty() {
        let (length, kind) = (
            fields.count(WORD, "bytes in a chunk")?,
            fields.take(4, "a chunk's type")?,
        );
        match (kind, fields.take(length, "a chunk")?) {
            (b"JSON", chunk) => json = chunk,
            (b"BIN\0", chunk) => binary = chunk,
            _ => {}
        }
    }
    Ok((json, binary))
}

/// The bytes of a `data:` URI.
fn embedded(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').unwrap_or_default();
    if !kind.ends_with(";base64") {
        return Ok(percent_decode_str(data).collect());
    }
    let decoded = STANDARD_NO_PAD.decode(data.trim_end_matches('='));
    decoded.map_err(|cause| Error::invalid(format_args!("its embedded data is damaged: {cause}")))
}

fn unescaped(uri: &str) -> Cow<'_, str> {
    percent_decode_str(uri).decode_utf8_lossy()
}

fn item<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    let refuse = || {
        Error::invalid(format_args!(
            "it uses {what} {}, and has only {}",
            index.value(),
            items.len()
        ))
    };
    items.get(index.value()).ok_or_else(refuse)
}
