//! The looks that go with the materials' presets.

use std::sync::OnceLock;

use super::patterns;
use crate::error::Result;
use crate::scene::spelling::choose;
use crate::skin::{Interior, Look};
use crate::surface::Texture;

struct Preset {
    name: &'static str,
    paint: fn() -> Texture,
    roughness: f32,
    interior: fn() -> Interior,
}

const PRESETS: [Preset; 7] = [
    Preset {
        name: "skin",
        paint: patterns::skin,
        roughness: 0.45,
        interior: Interior::flesh,
    },
    Preset {
        name: "fat",
        paint: patterns::fat,
        roughness: 0.24,
        interior: Interior::fat,
    },
    Preset {
        name: "muscle",
        paint: patterns::muscle,
        roughness: 0.27,
        interior: Interior::muscle,
    },
    Preset {
        name: "liver",
        paint: patterns::liver,
        roughness: 0.2,
        interior: Interior::liver,
    },
    Preset {
        name: "jelly",
        paint: || patterns::mottled(0xe0481a, 0xe0481a, 1.0),
        roughness: 0.1,
        interior: Interior::jelly,
    },
    Preset {
        name: "foam",
        paint: || patterns::mottled(0xe9d884, 0xbfa850, 64.0),
        roughness: 0.95,
        interior: Interior::foam,
    },
    Preset {
        name: "rubber",
        paint: || patterns::mottled(0x34373c, 0x2c2e33, 8.0),
        roughness: 0.55,
        interior: Interior::rubber,
    },
];

/// The look that a body's `look` names.
pub(in crate::scene) fn look(name: &str) -> Result<Look> {
    static SKINS: [OnceLock<Texture>; PRESETS.len()] = [const { OnceLock::new() }; PRESETS.len()];
    let places: Vec<_> = look_names().zip(0..).collect();
    let place: usize = choose("preset", name, &places)?;
    let preset = &PRESETS[place];
    Ok(Look {
        albedo: Some(SKINS[place].get_or_init(preset.paint).clone()),
        roughness: preset.roughness,
        interior: (preset.interior)(),
        ..Look::default()
    })
}

pub(crate) fn look_names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|preset| preset.name)
}

/// The look that suits a material's preset.
#[cfg(feature = "app")]
pub(crate) fn look_for_material(material: &str) -> &'static str {
    look_names()
        .find(|&name| material.ends_with(name))
        .unwrap_or("skin")
}
