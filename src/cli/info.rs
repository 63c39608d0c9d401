//! `tetskin info`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::console::{print, warn, warn_all, warn_of_model};
use super::parts::Parts;
use super::upright::Upright;
use crate::error::Result;
use crate::io::{self, Model};
use crate::jobs;
use crate::mesh::{Tag, TetMesh};
use crate::rig::Rig;
use crate::scene::mesh_warnings;
use crate::surface::Surface;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A tet mesh (Abaqus, Gmsh, MEDIT, TetGen, VTK) or a surface model (OBJ, glTF, FBX, STL, PLY, VTK)
    file: PathBuf,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    upright: Upright,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.file;
    let facts = match io::load(path)? {
        Model::Tets(mut mesh) => {
            if arguments.parts.are_given() {
                warn("a tet mesh has no parts, so --parts and --skip are ignored");
            }
            arguments.upright.turn_mesh(&mut mesh)?;
            warn_all(&mesh_warnings(&mesh, &path.display().to_string()));
            warn_all(jobs::unfit_coords(&mesh, path).as_slice());
            describe_tets(&mesh)
        }
        Model::Surface(model) => {
            let mut model = arguments.parts.choose(model, path)?;
            arguments.upright.turn_model(&mut model)?;
            warn_of_model(&model, path);
            describe_surface(&model)
        }
    };
    print(|out| {
        if arguments.json {
            return writeln!(out, "{facts}");
        }
        for (name, value) in facts.as_object().into_iter().flatten() {
            writeln!(out, "{:<20}{}", name.replace('_', " "), plain_text(value))?;
        }
        Ok(())
    })
}

fn describe_surface(model: &Surface) -> Value {
    json!({
        "kind": "surface",
        "triangles": model.triangles().len(),
        "parts": model.parts(),
        "animations": Vec::from_iter(model.rig().into_iter().flat_map(Rig::clips)),
        "has_uvs": model.has_uvs(),
        "textures": model.textures().len(),
        "bounds": [model.bounds().min.to_array(), model.bounds().max.to_array()],
    })
}

fn describe_tets(mesh: &TetMesh) -> Value {
    let regions = distinct_tags(mesh.tets().map(|tet| mesh.tet_tag(tet)));
    let surfaces = distinct_tags(mesh.tagged_faces().map(|(_, tag)| tag));
    let tag_names: Vec<_> = mesh
        .tag_names()
        .iter()
        .map(|group| json!({"name": group.name, "dimension": group.dimension, "tag": group.tag}))
        .collect();
    let bounds = mesh.bounds();
    let repairs = mesh.repairs();
    json!({
        "kind": "tets",
        "particles": mesh.particle_count(),
        "tets": mesh.tet_count(),
        "boundary_triangles": mesh.boundary().count(),
        "pieces": mesh.piece_count(),
        "volume": mesh.volume(),
        "min_dihedral": mesh.min_dihedral(),
        "bounds": [bounds.min.to_array(), bounds.max.to_array()],
        "tags": &regions | &surfaces,
        "region_tags": regions,
        "surface_tags": surfaces,
        "particle_tags": distinct_tags(mesh.particles().map(|p| mesh.particle_tag(p))),
        "tag_names": tag_names,
        "inverted_tets": repairs.inverted_tets,
        "flat_tets": repairs.flat_tets,
        "dropped_tets": repairs.dropped_tets,
        "split_solids": repairs.split_solids,
        "skipped_solids": repairs.skipped_solids,
        "unused_points": repairs.unused_points,
    })
}

/// Leaves out 0, which stands for no tag.
fn distinct_tags(tags: impl Iterator<Item = Tag>) -> BTreeSet<Tag> {
    tags.filter(|&tag| tag != 0).collect()
}

/// Formats a value for reading: numbers to six significant digits, and text without quotes.
fn plain_text(value: &Value) -> String {
    if value.is_f64()
        && let Some(number) = value.as_f64()
    {
        let rounded = format!("{number:.5e}").parse().unwrap_or(number);
        return rounded.to_string();
    }
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(plain_text).collect();
            format!("[{}]", items.join(", "))
        }
        // The only nested objects are the entries of `tag_names`.
        Value::Object(group) => format!("{} = {}", group["tag"], group["name"]),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}
