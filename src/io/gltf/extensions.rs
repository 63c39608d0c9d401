//! glTF's extensions: which we know, and how their JSON is reached.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Result, ensure};
use crate::surface::Surface;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LEVELS_OF_DETAIL: &str = "MSFT_lod";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const TRANSMISSION: &str = "KHR_materials_transmission";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
/// These give a texture another image. Only the first is in a format that we decode.
pub(super) const IMAGE_SOURCES: [&str; 4] = [
    "EXT_texture_webp",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
    "EXT_texture_avif",
];

const READ: [&str; 8] = [
    DRACO,
    INSTANCING,
    LEVELS_OF_DETAIL,
    TEXTURE_TRANSFORM,
    TRANSMISSION,
    VISIBILITY,
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",
];

/// These are about lights, highlights, animation, physics and metadata, and change neither shape nor colour.
const HARMLESS: [&str; 24] = [
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_ngon_encoding",
    "GODOT_single_root",
    "KHR_animation_pointer",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// These tint a material. The model is whole without them, so they are only warned of, even if it requires them.
const TINTING: [&str; 4] = [
    "KHR_materials_diffuse_transmission",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_volume",
];

/// Refuses a document that requires an extension that we do not know, and warns of those that are ignored.
pub(super) fn check(json: &Value, surface: &mut Surface) -> Result<()> {
    let names = |key: &str| {
        let list = json[key].as_array().into_iter().flatten();
        list.filter_map(Value::as_str)
    };
    let is_handled = |name: &str| {
        let lists = [&READ[..], &MESHOPT, &IMAGE_SOURCES, &HARMLESS];
        lists.iter().any(|list| list.contains(&name))
    };
    for name in names("extensionsRequired") {
        ensure!(
            is_handled(name) || TINTING.contains(&name),
            "it requires the extension {}, which is not supported; export it without that",
            printable(name)
        );
    }
    for name in names("extensionsUsed").chain(names("extensionsRequired")) {
        if !is_handled(name) {
            surface.warn(format!("the extension {} is ignored", printable(name)));
        }
    }
    Ok(())
}

fn printable(name: &str) -> String {
    /// More than any registered name has.
    const MAX_CHARS: usize = 80;
    name.escape_debug().take(MAX_CHARS).collect()
}

/// Parses one of an object's extensions, if it has it. `all` is what gltf-json left as JSON.
pub(super) fn extension<T: DeserializeOwned>(
    all: Option<&Map<String, Value>>,
    name: &str,
) -> Result<Option<T>> {
    let json = all.and_then(|all| all.get(name));
    json.map(T::deserialize).transpose().map_err(|cause| {
        Error::invalid(format_args!("its {name} is damaged: {cause}")).caused_by(cause)
    })
}
