//! The scene files that are compiled in.

use std::path::Path;

/// Marks a name as that of something built in, rather than of a file.
pub(in crate::scene) const PREFIX: &str = "builtin:";

struct BuiltinScene {
    name: &'static str,
    text: &'static str,
}

macro_rules! scenes {
    ($($name:literal),+) => {
        &[$(BuiltinScene {
            name: $name,
            text: include_str!(concat!("../../../assets/scenes/", $name, ".toml")),
        }),+]
    };
}

const SCENES: &[BuiltinScene] = scenes![
    "watermelon",
    "cube",
    "cylinder",
    "beam",
    "slices",
    "incision",
    "tearing",
    "bowl",
    "press",
    "fronds",
    "limb",
    "tourniquet",
    "peach",
    "operation",
    "rabbit",
    "backlit"
];

pub(in crate::scene) fn scene_names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|scene| scene.name)
}

/// The text of the scene with this name, with or without the prefix, unless a file has the name.
pub(in crate::scene) fn scene(path: &Path) -> Option<&'static str> {
    if path.is_file() {
        return None;
    }
    let name = path.to_str()?;
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    Some(SCENES.iter().find(|scene| scene.name == name)?.text)
}
