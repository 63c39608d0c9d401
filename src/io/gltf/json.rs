//! Parsing a glTF's JSON, as leniently as other programs do.

use gltf_json::Root;
use serde_json::Value;

use super::extensions;
use crate::error::{Result, ensure};
use crate::io::text::{json_error, quoted};
use crate::surface::Surface;

pub(super) struct Parsed {
    pub root: Root,
    /// These are left as JSON, so that a fault in one need not cost the model.
    pub animations: Vec<Value>,
}

/// The surface is warned of the extensions that are ignored.
pub(super) fn parse(text: &str, surface: &mut Surface) -> Result<Parsed> {
    let damaged = |cause| json_error("the glTF", cause);
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(damaged)?;
    let version = match &json["asset"]["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        _ => "1".to_owned(),
    };
    ensure!(
        version.starts_with('2'),
        "it has glTF's version {}; save it as 2.0",
        quoted(&version)
    );
    extensions::check(&json, surface)?;
    relax_values(&mut json);
    let animations = match json.get_mut("animations") {
        Some(Value::Array(list)) => std::mem::take(list),
        _ => Vec::new(),
    };
    relax_structure(&mut json);
    Ok(Parsed {
        root: serde_json::from_value(json).map_err(damaged)?,
        animations,
    })
}

/// Edits the JSON so that gltf-json does not refuse a file that we can use.
fn relax_structure(json: &mut Value) {
    // Nothing more is wanted of these, so their faults need not stop us.
    if let Some(root) = json.as_object_mut() {
        root.retain(|key, _| key != "animations" && key != "cameras");
        root.insert("asset".to_owned(), serde_json::json!({"version": "2.0"}));
    }
    // Exporters leave out these lists when they are empty, but gltf-json requires them.
    for (owners, list) in [("scenes", "nodes"), ("meshes", "primitives")] {
        let owners = json.get_mut(owners).and_then(Value::as_array_mut);
        for owner in owners.into_iter().flatten() {
            if let Some(owner) = owner.as_object_mut() {
                owner.entry(list).or_insert(Value::Array(Vec::new()));
            }
        }
    }
}

/// Turns `1.0` into `1`, which serves as an index and as a real alike, and takes `null` to mean absent.
///
/// The parser has limited the depth, and so this recursion.
fn relax_values(json: &mut Value) {
    /// Beyond this, not every whole number is a double.
    const MAX_EXACT: f64 = (1u64 << 53) as f64;
    match json {
        Value::Number(number) => {
            let is_whole = |real: &f64| real.fract() == 0.0 && real.abs() <= MAX_EXACT;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as i64).into();
            }
        }
        Value::Array(items) => {
            for item in items {
                relax_values(item);
            }
        }
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            for member in members.values_mut() {
                relax_values(member);
            }
        }
        _ => {}
    }
}
