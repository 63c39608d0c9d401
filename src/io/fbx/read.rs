//! Opening an FBX.

use super::scene::add_scene;
use crate::error::{Error, Result};
use crate::io::find::Images;
use crate::io::text::{decode_text, opening};
use crate::limits::NODE_DEPTH;
use crate::surface::Surface;

/// What a binary FBX starts with.
const BINARY: &[u8] = b"Kaydara FBX Binary";
/// What ufbx may allocate for any file. The limit keeps a small, compressed file from filling the memory.
const BASE_MEMORY: usize = 64 << 20;
/// What ufbx may allocate on top of that for each byte of the file.
const MEMORY_PER_BYTE: usize = 200;

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    let is_start =
        |line: &str| line.starts_with("; fbx") || line.starts_with("fbxheaderextension:");
    bytes.starts_with(BINARY) || opening(bytes).lines().map(str::trim_start).any(is_start)
}

pub(in crate::io) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let scene = parse(bytes)?;
    add_scene(&scene, surface, images)
}

/// Runs ufbx on the file, within the limits on memory and depth.
fn parse(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let limited = || ufbx::AllocatorOpts {
        memory_limit: BASE_MEMORY + MEMORY_PER_BYTE * bytes.len(),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Some nodes inherit scale in ways of their own. With helpers, all transforms simply multiply.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        node_depth_limit: NODE_DEPTH.most as u32,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..Default::default()
    };
    // A text file is brought to plain UTF-8 first, whatever an editor saved it as.
    let text = (!bytes.starts_with(BINARY)).then(|| decode_text(bytes));
    ufbx::load_memory(text.as_deref().map_or(bytes, str::as_bytes), options).map_err(explain)
}

fn explain(error: ufbx::Error) -> Error {
    let mib = BASE_MEMORY >> 20;
    Error::invalid(match error.type_ {
        ufbx::ErrorType::NodeDepthLimit => NODE_DEPTH.to_string(),
        ufbx::ErrorType::MemoryLimit => {
            format!(
                "it unpacks to over the limit of {mib} MiB and {MEMORY_PER_BYTE} times its size"
            )
        }
        _ => format!(
            "the FBX is damaged or cut short: {}",
            error.description.to_lowercase()
        ),
    })
}
