//! Writing an OBJ's material library, and the images that it names.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::Path;

use glam::{Affine2, Vec3};

use crate::io::FileTransaction;
use crate::io::companions::{Companions, Names};
use crate::surface::{Map, SurfaceMaterial, Wrap};
use crate::{Result, Surface, Texture};

pub(super) struct Library {
    pub file: String,
    /// What each material that is used is called in it.
    pub names: BTreeMap<u32, String>,
}

impl Library {
    /// `None` if there is nothing to say of any material.
    pub fn stage(
        surface: &Surface,
        model: &Path,
        transaction: &mut FileTransaction,
    ) -> Result<Option<Self>> {
        if surface
            .used_materials()
            .all(|material| *material == SurfaceMaterial::default())
        {
            return Ok(None);
        }
        let (mut companions, mut taken) = (Companions::of(model), Names::default());
        let (mut names, mut text) = (BTreeMap::new(), String::new());
        for number in surface.used_material_numbers() {
            let material = &surface.materials[number as usize];
            let name = taken
                .unique(&one_line(&material.name).unwrap_or_else(|| format!("material{number}")));
            write_values(&name, material, &mut text);
            for (keyword, suffix, map, image) in maps(material) {
                let file = companions.image(&image, &name, suffix, transaction)?;
                _ = writeln!(
                    text,
                    "{keyword} {}{file}",
                    options(map, material.transform_after_albedo(map))
                );
            }
            names.insert(number, name);
        }
        let (file, path) = companions.file(".mtl");
        transaction.add(&path, |out| out.write_all(text.as_bytes()))?;
        Ok(Some(Self { file, names }))
    }
}

/// With nothing that starts a comment, or ends or continues a line.
fn one_line(name: &str) -> Option<String> {
    let name = name
        .replace(char::is_control, " ")
        .replace(['#', '\\'], "_");
    Some(name.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty())
}

fn write_values(name: &str, material: &SurfaceMaterial, text: &mut String) {
    _ = writeln!(text, "newmtl {name}");
    // Some readers multiply a texture by the colour, and some ignore the colour. White suits both.
    if let Some(color) = material
        .albedo
        .as_ref()
        .map(|_| Vec3::ONE)
        .or(material.color)
    {
        _ = writeln!(text, "Kd {} {} {}", color.x, color.y, color.z);
    }
    for (keyword, value) in [("Pr", material.roughness), ("Pm", material.metal)] {
        value
            .into_iter()
            .for_each(|value| _ = writeln!(text, "{keyword} {value}"));
    }
}

/// Each with its keyword, the end of its file's name, and its image as MTL wants it.
fn maps(
    material: &SurfaceMaterial,
) -> impl Iterator<Item = (&'static str, &'static str, &Map, Texture)> {
    let grey = |map: &Map| {
        map.texture.mapped(|pixel| {
            [
                pixel[map.channel],
                pixel[map.channel],
                pixel[map.channel],
                255,
            ]
        })
    };
    let maps = [
        material
            .albedo
            .as_ref()
            .zip(material.tinted_albedo())
            .map(|(map, image)| ("map_Kd", "", map, image)),
        material
            .normal
            .as_ref()
            .map(|map| ("norm", "_normal", map, map.texture.clone())),
        material
            .roughness_map
            .as_ref()
            .map(|map| ("map_Pr", "_roughness", map, grey(map))),
        material
            .metal_map
            .as_ref()
            .map(|map| ("map_Pm", "_metal", map, grey(map))),
    ];
    maps.into_iter().flatten()
}

/// MTL cannot turn or mirror a map.
fn options(map: &Map, transform: Affine2) -> String {
    let Affine2 {
        matrix2: scale,
        translation: offset,
    } = transform;
    let options = [
        (transform != Affine2::IDENTITY).then(|| {
            format!(
                "-o {} {} 0 -s {} {} 1 ",
                offset.x, offset.y, scale.x_axis.x, scale.y_axis.y
            )
        }),
        (map.wrap == [Wrap::Clamp; 2]).then(|| "-clamp on ".to_owned()),
        (map.strength != 1.0).then(|| format!("-bm {} ", map.strength)),
    ];
    options.into_iter().flatten().collect()
}
