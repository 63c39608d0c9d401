//! `tetskin info`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use crate::io::{self, Model};
use crate::mesh::Tag;
use crate::scene::mesh_warnings;
use crate::{Result, TetMesh, jobs};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A tet mesh (Gmsh, MEDIT, TetGen, VTK) or a surface model (OBJ, glTF, FBX, STL, PLY)
    file: PathBuf,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.file;
    let facts = match io::load(path)? {
        Model::Tets(mesh) => {
            super::warn(&mesh_warnings(&mesh, &path.display().to_string()));
            super::warn(jobs::unfit_coords(&mesh, path).as_slice());
            of_tets(&mesh)
        }
        Model::Surface(model) => {
            super::warn_of_model(&model, path);
            json!({
                "kind": "surface",
                "triangles": model.triangles().len(),
                "has_uvs": model.has_uvs(),
                "textures": model.textures().len(),
                "bounds": [model.bounds().min.to_array(), model.bounds().max.to_array()],
            })
        }
    };
    super::print(|out| match arguments.json {
        true => writeln!(out, "{facts}"),
        false => facts
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(name, value)| {
                writeln!(out, "{:<20}{}", name.replace('_', " "), for_people(value))
            }),
    })
}

fn of_tets(mesh: &TetMesh) -> serde_json::Value {
    let distinct =
        |tags: &mut dyn Iterator<Item = Tag>| tags.filter(|&tag| tag != 0).collect::<BTreeSet<_>>();
    let regions = distinct(&mut mesh.tets().map(|tet| mesh.tet_tag(tet)));
    let surfaces = distinct(&mut mesh.tagged_faces().map(|(_, tag)| tag));
    let (bounds, repairs) = (mesh.bounds(), mesh.repairs());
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
        "particle_tags": distinct(&mut mesh.particles().map(|p| mesh.particle_tag(p))),
        "tag_names": mesh.tag_names().iter().map(|group| json!({"name": group.name, "dimension": group.dimension, "tag": group.tag})).collect::<Vec<_>>(),
        "inverted_tets": repairs.inverted_tets,
        "flat_tets": repairs.flat_tets,
        "dropped_tets": repairs.dropped_tets,
        "skipped_solids": repairs.skipped_solids,
        "unused_points": repairs.unused_points,
    })
}

/// Numbers to six significant digits, and text without quotes.
fn for_people(value: &serde_json::Value) -> String {
    match (value, value.as_f64().filter(|_| value.is_f64())) {
        (_, Some(number)) => format!("{number:.5e}")
            .parse()
            .unwrap_or(number)
            .to_string(),
        (serde_json::Value::Array(items), _) => {
            format!(
                "[{}]",
                items.iter().map(for_people).collect::<Vec<_>>().join(", ")
            )
        }
        (serde_json::Value::Object(group), _) => format!("{} = {}", group["tag"], group["name"]),
        _ => value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned),
    }
}
