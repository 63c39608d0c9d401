//! OBJ's material libraries. Whatever is wrong with one is a warning, since the shape is still good.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};

use super::statements::each_statement;
use crate::error::Result;
use crate::io::files::read_file;
use crate::io::find::{Images, in_any_case};
use crate::io::text::{Words, decode_text, parse_number};
use crate::surface::{Map, Surface, SurfaceMaterial, Texture, Wrap};

/// Fills in the materials that the model uses.
pub(super) fn read_libraries(
    libraries: &[&str],
    used: &HashMap<&str, u32>,
    surface: &mut Surface,
    images: &mut Images,
) {
    let mut paths = Vec::new();
    for names in libraries {
        let mut found = find_libraries(names, images);
        if found.is_empty() {
            surface.warn(format!("the material library {names} was not found"));
        }
        found.retain(|path| !paths.contains(path));
        paths.extend(found);
    }
    surface.files.extend(paths.iter().cloned());
    for path in paths {
        match read_file(&path) {
            Ok(bytes) => read(&decode_text(&bytes), &path, used, surface, images),
            Err(error) => surface.warn(error.to_string()),
        }
    }
    // A texture takes the colour's place, as in Blender. Maya writes black beside one.
    for material in surface
        .materials
        .iter_mut()
        .filter(|material| material.albedo.is_some())
    {
        material.color = None;
    }
}

/// The files that one `mtllib` statement means.
fn find_libraries(names: &str, images: &Images) -> Vec<PathBuf> {
    // It may hold one name with spaces in it, or several names.
    if let Some(path) = images.find(names, None) {
        return vec![path];
    }
    let mut found: Vec<_> = names
        .split_whitespace()
        .filter_map(|name| images.find(name, None))
        .collect();
    // The model may have been renamed together with its library.
    if found.is_empty()
        && let Some(model) = images.model()
    {
        found.extend(in_any_case(&model.with_extension("mtl")));
    }
    found
}

fn read(
    text: &str,
    path: &Path,
    used: &HashMap<&str, u32>,
    surface: &mut Surface,
    images: &mut Images,
) {
    // Scanners write one material, and no `usemtl`.
    let only = (used.is_empty() && text.matches("newmtl").count() == 1).then_some(0);
    let mut current = None;
    _ = each_statement(text, |keyword, words| {
        if keyword == "newmtl" {
            current = used.get(words.rest_of_line()).copied().or(only);
        } else if let Some(index) = current {
            let material = &mut surface.materials[index as usize];
            if let Err(error) = read_statement(keyword, words, material, |name| {
                images.load(name, Some(path))
            }) {
                surface.warn(error.in_file(path).to_string());
            }
        }
        Ok(())
    });
}

fn read_statement(
    keyword: &str,
    words: &mut Words,
    material: &mut SurfaceMaterial,
    load: impl FnOnce(&str) -> Option<Texture>,
) -> Result<()> {
    match keyword {
        "kd" if words.left_on_line() == 1 => {
            material.color = Some(Vec3::splat(words.number("a colour")? as f32));
        }
        "kd" => material.color = Some(words.point()?.as_vec3()),
        "pr" => material.roughness = Some(words.number("a roughness")? as f32),
        "pm" => material.metal = Some(words.number("a metalness")? as f32),
        "map_kd" => material.albedo = read_map(words, load),
        "map_pr" => material.roughness_map = read_map(words, load),
        "map_pm" => material.metal_map = read_map(words, load),
        "norm" | "map_kn" => material.normal = read_map(words, load),
        // Blender writes normal maps under the name that others use for heights.
        "map_bump" | "bump" => {
            material.normal = read_map(words, load)
                .filter(Map::looks_like_normals)
                .or(material.normal.take());
        }
        _ => {}
    }
    Ok(())
}

/// Reads a map's options, and then its file's name, which may have spaces in it.
fn read_map(words: &mut Words, load: impl FnOnce(&str) -> Option<Texture>) -> Option<Map> {
    let mut offset = [0.0; 3];
    let mut scale = [1.0; 3];
    let mut strength = [1.0];
    let mut wrap = Wrap::Repeat;
    while let Some(option) = peek_argument(words).filter(|word| word.starts_with('-')) {
        words.next();
        let numbers: &mut [f32] = match option {
            "-o" => &mut offset,
            "-s" => &mut scale,
            "-bm" => &mut strength,
            "-t" | "-mm" | "-boost" | "-texres" => &mut [0.0; 3],
            _ => {
                if words.next() == Some("on") && option == "-clamp" {
                    wrap = Wrap::Clamp;
                }
                continue;
            }
        };
        for number in numbers {
            let Some(value) = peek_argument(words).and_then(parse_number) else {
                break;
            };
            *number = value as f32;
            words.next();
        }
    }
    let transform = Affine2::from_scale_angle_translation(
        Vec2::from_slice(&scale),
        0.0,
        Vec2::from_slice(&offset),
    );
    let texture = load(Some(words.rest_of_line()).filter(|name| !name.is_empty())?)?;
    Some(Map {
        transform,
        wrap: [wrap; 2],
        strength: strength[0],
        ..Map::new(texture)
    })
}

/// The next word, unless it is the last on the line. That one is the file's name, whatever it looks like.
fn peek_argument<'a>(words: &Words<'a>) -> Option<&'a str> {
    if words.left_on_line() > 1 {
        words.peek()
    } else {
        None
    }
}
