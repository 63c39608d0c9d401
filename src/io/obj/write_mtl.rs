//! Writing an OBJ's material library, and the images that it names.

use std::collections::BTreeMap;

use std::path::Path;

use glam::{Affine2, Vec3};

use crate::error::Result;
use crate::io::companions::{Companions, Names};
use crate::io::whole_file::FileTransaction;
use crate::surface::{Alpha, AlphaMode, Map, Surface, SurfaceMaterial, Texture, Wrap};

/// Blender reads only the second, which others take for a map of heights unless the first is there.
const NORMAL_KEYWORDS: &[&str] = &["norm", "map_Bump"];

/// A staged `.mtl`, and what the OBJ needs in order to refer to it.
pub(super) struct Library {
    pub file: String,
    /// The name in the library of each material that is used, by its index in the surface.
    pub names: BTreeMap<u32, String>,
}

impl Library {
    /// Stages the library and its images. There is none if every material is the default.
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
        let mut companions = Companions::of(model, transaction);
        let mut taken = Names::default();
        let mut names = BTreeMap::new();
        let mut text = String::new();
        for number in surface.used_material_numbers() {
            let material = &surface.materials[number as usize];
            let wanted = one_line(&material.name).unwrap_or_else(|| format!("material{number}"));
            let name = taken.unique(&wanted);
            text += &format!("newmtl {name}\n");
            text += &values(material);
            for statement in map_statements(material) {
                let MapStatement {
                    keywords,
                    suffix,
                    map,
                    image,
                } = statement;
                let file = companions.image(&image, &name, suffix, transaction)?;
                let mut options = options(map, material.transform_after_albedo(map));
                // Blender takes a normal map with no strength to have none.
                if keywords == NORMAL_KEYWORDS {
                    options += &format!("-bm {} ", map.strength);
                }
                for keyword in keywords {
                    text += &format!("{keyword} {options}{file}\n");
                }
            }
            names.insert(number, name);
        }
        let library = companions.file(".mtl");
        transaction.add(&library.path, |out| out.write_all(text.as_bytes()))?;
        Ok(Some(Self {
            file: library.name,
            names,
        }))
    }
}

/// The name with nothing that would start a comment, or end or continue a line. It is `None` if nothing is left.
fn one_line(name: &str) -> Option<String> {
    let name = name
        .replace(char::is_control, " ")
        .replace(['#', '\\'], "_");
    Some(name.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty())
}

/// The statements for a material's colour, roughness, metalness and alpha. A value that has a map goes into its image.
fn values(material: &SurfaceMaterial) -> String {
    let mut text = String::new();
    // Some readers multiply a texture by the colour, and some ignore the colour. White suits both.
    let color = if material.albedo.is_some() {
        Some(Vec3::ONE)
    } else {
        material.color
    };
    if let Some(color) = color {
        text += &format!("Kd {} {} {}\n", color.x, color.y, color.z);
    }
    if let Some(roughness) = material.roughness
        && writable(&material.roughness_map).is_none()
    {
        text += &format!("Pr {roughness}\n");
    }
    if let Some(metal) = material.metal
        && writable(&material.metal_map).is_none()
    {
        text += &format!("Pm {metal}\n");
    }
    let Alpha { mode, factor, map } = &material.alpha;
    let coverage = mode.coverage(*factor);
    if coverage < 1.0 && writable(map).is_none() {
        text += &format!("d {coverage}\n");
    }
    text
}

/// A statement that names one of a material's maps.
struct MapStatement<'a> {
    /// It is written once with each.
    keywords: &'static [&'static str],
    /// What the image's file name ends in.
    suffix: &'static str,
    map: &'a Map,
    /// The map's image as MTL wants it.
    image: Texture,
}

/// The map, unless it needs a second set of UVs, which an OBJ cannot hold.
fn writable(map: &Option<Map>) -> Option<&Map> {
    map.as_ref().filter(|map| map.uv_set == 0)
}

fn map_statements(material: &SurfaceMaterial) -> Vec<MapStatement<'_>> {
    let mut statements = Vec::new();
    let mut add = |keywords, suffix, map, image| {
        statements.push(MapStatement {
            keywords,
            suffix,
            map,
            image,
        });
    };
    if let Some(map) = &material.albedo
        && let Some(image) = material.tinted_albedo()
    {
        add(&["map_Kd"][..], "", map, image);
    }
    if let Some(map) = writable(&material.normal) {
        add(NORMAL_KEYWORDS, "_normal", map, map.texture.clone());
    }
    if let Some(map) = writable(&material.roughness_map) {
        add(
            &["map_Pr"],
            "_roughness",
            map,
            grey(map, material.roughness),
        );
    }
    if let Some(map) = writable(&material.metal_map) {
        add(&["map_Pm"], "_metal", map, grey(map, material.metal));
    }
    if let Some(map) = writable(&material.alpha.map)
        && material.alpha.mode != AlphaMode::Opaque
    {
        add(
            &["map_d"],
            "_alpha",
            map,
            coverage_image(&material.alpha, map),
        );
    }
    statements
}

/// The one channel that a map uses, times its factor, as a grey image.
fn grey(map: &Map, factor: Option<f32>) -> Texture {
    let factor = factor.unwrap_or(1.0);
    map.texture.mapped(|pixel| {
        let value = (f32::from(pixel[map.channel]) * factor).round() as u8;
        [value, value, value, 255]
    })
}

/// How much the material hides, in every channel: Blender reads an image's alpha, and others its grey.
fn coverage_image(alpha: &Alpha, map: &Map) -> Texture {
    map.texture.mapped(|pixel| {
        let texel = f32::from(pixel[map.channel]) / 255.0;
        [(255.0 * alpha.mode.coverage(alpha.factor * texel)).round() as u8; 4]
    })
}

/// The options that go before a map's file name, each followed by a space. MTL cannot rotate a map, or repeat it mirrored.
fn options(map: &Map, transform: Affine2) -> String {
    let mut options = String::new();
    if transform != Affine2::IDENTITY {
        let offset = transform.translation;
        let scale = transform.matrix2;
        options += &format!("-o {} {} 0 ", offset.x, offset.y);
        options += &format!("-s {} {} 1 ", scale.x_axis.x, scale.y_axis.y);
    }
    if map.wrap == [Wrap::Clamp; 2] {
        options += "-clamp on ";
    }
    options
}
