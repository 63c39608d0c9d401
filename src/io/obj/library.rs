//! Finding an OBJ's material libraries, and each material in them. Whatever is wrong with one is a warning, since
//! the shape is still good.

use std::collections::HashMap;
use std::path::PathBuf;

use encoding_rs::Encoding;

use super::material::{Author, Definition, read_material};
use crate::io::files::read_file;
use crate::io::find::{Images, in_any_case};
use crate::io::text::{Words, composed, decode_as, decode_text, quoted};
use crate::surface::{Alpha, Surface, SurfaceMaterial};

/// What exporters call the material of faces that have none.
const NO_MATERIAL: [&str; 3] = ["", "(null)", "None"];

struct Library {
    path: PathBuf,
    text: String,
}

/// Fills in the materials that the model's faces use, which so far have only their names.
/// `statements` are what each `mtllib` says. If the OBJ is in a code page, its libraries are read in
/// the same one, so that a name with the same bytes in both is the same name.
pub(super) fn fill_materials(
    statements: &[&str],
    author: Author,
    code_page: Option<&'static Encoding>,
    surface: &mut Surface,
    images: &mut Images,
) {
    let warnings_before = surface.warnings.len();
    let libraries = load_libraries(statements, code_page, surface, images);
    // A library that is missing has its own warning, which accounts for its materials.
    let has_all_libraries = surface.warnings.len() == warnings_before;
    let definitions = definitions_by_name(&libraries);
    // Scanners write one material, and no `usemtl`.
    let takes_the_only_one = surface.materials.len() == 1 && definitions.len() == 1;

    for number in surface.used_material_numbers() {
        let name = surface.materials[number as usize].name.clone();
        let found = if takes_the_only_one {
            definitions.values().next()
        } else if number == 0 {
            None
        } else {
            definitions.get(&composed(&name))
        };
        if let Some(found) = found {
            let material = read_material(found, author, surface, images);
            surface.materials[number as usize] = SurfaceMaterial { name, ..material };
        } else if has_all_libraries && !NO_MATERIAL.contains(&name.as_str()) {
            surface.warn(format!(
                "the material {} is not in any material library, so it is left plain",
                quoted(&name)
            ));
        }
    }
    show_if_wholly_clear(surface);
}

fn load_libraries(
    statements: &[&str],
    code_page: Option<&'static Encoding>,
    surface: &mut Surface,
    images: &Images,
) -> Vec<Library> {
    let mut paths = Vec::new();
    for names in statements {
        let found = find_libraries(names, images);
        if found.is_empty() {
            surface.warn(format!("the material library {names} was not found"));
        }
        for path in found {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
    }
    let names_materials = surface.materials.len() > 1;
    if statements.is_empty() && names_materials {
        paths.extend(namesake(images));
    }
    surface.files.extend(paths.iter().cloned());

    let mut libraries = Vec::new();
    for path in paths {
        match read_file(&path) {
            Ok(bytes) => libraries.push(Library {
                text: code_page
                    .map_or_else(|| decode_text(&bytes), |known| decode_as(known, &bytes))
                    .into_owned(),
                path,
            }),
            Err(error) => surface.warn(error.to_string()),
        }
    }
    libraries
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
    if found.is_empty() {
        found.extend(namesake(images));
    }
    found
}

/// The library that has the model's own name.
fn namesake(images: &Images) -> Option<PathBuf> {
    in_any_case(&images.model()?.with_extension("mtl"))
}

/// A name that is defined again keeps both definitions, in order. The later adds to the earlier, as in Blender.
fn definitions_by_name(libraries: &[Library]) -> HashMap<String, Vec<Definition<'_>>> {
    let mut definitions = HashMap::<_, Vec<_>>::new();
    for Library { path, text } in libraries {
        let mut words = Words::by_line(text);
        while words.next_line() {
            if words
                .next()
                .is_some_and(|keyword| keyword.eq_ignore_ascii_case("newmtl"))
            {
                let name = composed(words.rest_of_line());
                let words = words.clone();
                definitions
                    .entry(name)
                    .or_default()
                    .push(Definition { path, words });
            }
        }
    }
    definitions
}

/// Some exporters write `d 0` for opaque. Nobody means a whole model to be invisible.
fn show_if_wholly_clear(surface: &mut Surface) {
    let is_clear = |material: &SurfaceMaterial| material.alpha.factor == 0.0;
    if surface.triangles.is_empty() || !surface.used_materials().all(is_clear) {
        return;
    }
    for material in &mut surface.materials {
        material.alpha = Alpha::default();
    }
    surface.warn(
        "every material has `d 0`, which would be invisible, so they are taken as opaque"
            .to_owned(),
    );
}
