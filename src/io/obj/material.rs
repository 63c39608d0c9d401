//! The statements of one material in an MTL.

use std::path::Path;

use glam::{Affine2, Vec2, Vec3};

use crate::error::Result;
use crate::io::find::Images;
use crate::io::text::{Words, parse_number, quoted};
use crate::surface::{ALPHA_CHANNEL, Alpha, AlphaMode, Map, Surface, SurfaceMaterial, Wrap};

/// Who wrote a model. The format does not say how a map combines with a value or with vertex colours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// They multiply, as they did in the model that was saved.
    Tetskin,
    /// The map takes their place, as it does in Blender.
    Other,
}

/// Where a material's statements are.
pub(super) struct Definition<'a> {
    pub path: &'a Path,
    /// It is at the end of the `newmtl` line.
    pub words: Words<'a>,
}

/// What a material's statements have said so far. Several of them mean something only together.
#[derive(Default)]
struct Statements {
    material: SurfaceMaterial,
    /// `d`, which is the alpha.
    dissolve: Option<f32>,
    /// `Tr`, which is one minus the alpha.
    transparency: Option<f32>,
    dissolve_map: Option<NamedMap>,
    bump_map: Option<NamedMap>,
}

/// A map whose meaning depends on its image, or on other statements.
struct NamedMap {
    map: Map,
    file: String,
    /// Whether `-imfchan` chose the map's channel.
    has_channel: bool,
}

/// Reads a material, all but its name. A statement that is wrong is a warning on the surface.
pub(super) fn read_material(
    definitions: &[Definition],
    author: Author,
    surface: &mut Surface,
    images: &mut Images,
) -> SurfaceMaterial {
    let mut statements = Statements::default();
    for Definition { path, words } in definitions {
        let mut words = words.clone();
        while words.next_line() {
            let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
            if keyword == "newmtl" {
                break;
            }
            if let Err(error) = statements.read(&keyword, &mut words, path, images) {
                surface.warn(error.in_file(path).to_string());
            }
        }
    }
    statements.finish(author, surface)
}

impl Statements {
    fn read(
        &mut self,
        keyword: &str,
        words: &mut Words,
        library: &Path,
        images: &mut Images,
    ) -> Result<()> {
        let material = &mut self.material;
        let mut named_map = |words: &mut Words| read_map(words, library, images);
        let plain = |named: NamedMap| named.map;
        match keyword {
            "kd" if words.left_on_line() == 1 => {
                material.color = Some(Vec3::splat(finite(words, "a colour")?));
            }
            "kd" => material.color = Some(words.point()?.as_vec3()),
            "pr" => material.roughness = Some(finite(words, "a roughness")?),
            "pm" => material.metal = Some(finite(words, "a metalness")?),
            "d" => {
                // A halo is clearer where it faces the eye. Its number is the alpha there.
                if words.peek() == Some("-halo") {
                    words.next();
                }
                self.dissolve = Some(finite(words, "an alpha")?);
            }
            "tr" => self.transparency = Some(finite(words, "a transparency")?),
            "map_kd" => material.albedo = named_map(words).map(plain),
            "map_pr" => material.roughness_map = named_map(words).map(plain),
            "map_pm" => material.metal_map = named_map(words).map(plain),
            "norm" | "map_kn" => material.normal = named_map(words).map(plain),
            "map_bump" | "bump" => self.bump_map = named_map(words).or(self.bump_map.take()),
            "map_d" => self.dissolve_map = named_map(words),
            _ => {}
        }
        Ok(())
    }

    fn finish(self, author: Author, surface: &mut Surface) -> SurfaceMaterial {
        let alpha = self.alpha();
        let mut material = SurfaceMaterial {
            alpha,
            ..self.material
        };

        // Blender writes normal maps under the name that others use for heights.
        if material.normal.is_none()
            && let Some(NamedMap { map, file, .. }) = self.bump_map
        {
            if map.looks_like_normals() {
                material.normal = Some(map);
            } else {
                let file = quoted(&file);
                surface.warn(format!(
                    "the bump map {file} holds heights, not normals, and is left out"
                ));
            }
        }

        // Maya writes black beside a texture, and we write white.
        if material.albedo.is_some() {
            material.color = None;
        }
        if author == Author::Other && material.roughness_map.is_some() {
            material.roughness = None;
        }
        if author == Author::Other && material.metal_map.is_some() {
            material.metal = None;
        }
        material
    }

    /// A map takes the place of `d`, as in Blender.
    fn alpha(&self) -> Alpha {
        let map = self.alpha_map();
        let factor = match (self.dissolve, self.transparency) {
            _ if self.dissolve_map.is_some() => 1.0,
            // Exporters that mix the two up write `d 0` with `Tr 0`, or `Tr 1` alone, for opaque.
            (Some(0.0), Some(0.0)) | (None, Some(1.0) | None) => 1.0,
            (Some(dissolve), _) => dissolve.clamp(0.0, 1.0),
            (None, Some(transparency)) => 1.0 - transparency.clamp(0.0, 1.0),
        };
        let mode = if map.is_some() || factor < 1.0 {
            AlphaMode::Blend
        } else {
            AlphaMode::Opaque
        };
        Alpha { mode, factor, map }
    }

    /// `map_d` gives its image's alpha. An image with none is a grey mask, unless it is the colour texture.
    fn alpha_map(&self) -> Option<Map> {
        let NamedMap {
            map, has_channel, ..
        } = self.dissolve_map.as_ref()?;
        if *has_channel {
            return Some(map.clone());
        }
        let pixels = map.texture.pixels();
        if pixels.iter().any(|pixel| pixel[ALPHA_CHANNEL] < u8::MAX) {
            return Some(Map {
                channel: ALPHA_CHANNEL,
                ..map.clone()
            });
        }
        let albedo = self.material.albedo.as_ref();
        let is_albedo = albedo.is_some_and(|albedo| albedo.texture == map.texture);
        (!is_albedo).then(|| map.clone())
    }
}

fn finite(words: &mut Words, what: &str) -> Result<f32> {
    let number = words.number(what)? as f32;
    if number.is_finite() {
        Ok(number)
    } else {
        Err(words.error(format_args!("expected {what}, found {number}")))
    }
}

/// Reads a map's options, and then its file's name, which may have spaces in it.
fn read_map(words: &mut Words, library: &Path, images: &mut Images) -> Option<NamedMap> {
    let mut offset = [0.0; 3];
    let mut scale = [1.0; 3];
    let mut strength = [1.0];
    let mut wrap = Wrap::Repeat;
    let mut channel = None;
    while let Some(option) = peek_argument(words).filter(|word| word.starts_with('-')) {
        words.next();
        match option {
            "-o" => read_numbers(words, &mut offset),
            "-s" => read_numbers(words, &mut scale),
            "-bm" => read_numbers(words, &mut strength),
            "-t" | "-mm" | "-boost" | "-texres" => read_numbers(words, &mut [0.0; 3]),
            // Every other option has one word.
            _ => match (option, words.next()?) {
                ("-clamp", "on") => wrap = Wrap::Clamp,
                ("-imfchan", "r") => channel = Some(0),
                ("-imfchan", "g") => channel = Some(1),
                ("-imfchan", "b") => channel = Some(2),
                ("-imfchan", "m") => channel = Some(ALPHA_CHANNEL),
                _ => {}
            },
        }
    }
    let transform = Affine2::from_scale_angle_translation(
        Vec2::from_slice(&scale),
        0.0,
        Vec2::from_slice(&offset),
    );
    let file = Some(words.rest_of_line()).filter(|name| !name.is_empty())?;
    let map = Map {
        transform,
        wrap: [wrap; 2],
        strength: strength[0],
        channel: channel.unwrap_or(0),
        ..Map::new(images.load(file, Some(library))?)
    };
    Some(NamedMap {
        map,
        file: file.to_owned(),
        has_channel: channel.is_some(),
    })
}

/// Reads as many of an option's numbers as are given. One that is not finite keeps its default.
fn read_numbers(words: &mut Words, numbers: &mut [f32]) {
    for number in numbers {
        let Some(value) = peek_argument(words).and_then(parse_number) else {
            return;
        };
        if (value as f32).is_finite() {
            *number = value as f32;
        }
        words.next();
    }
}

/// The next word, unless it is the last on the line. That one is the file's name, whatever it looks like.
fn peek_argument<'a>(words: &Words<'a>) -> Option<&'a str> {
    let mut ahead = words.clone();
    let word = ahead.next()?;
    ahead.next().map(|_| word)
}
