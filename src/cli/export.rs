//! `tetskin export`.

use std::path::PathBuf;

use super::console::{warn, warn_all};
use super::upright::Upright;
use crate::bake::Texturing;
use crate::error::Result;
use crate::io::{self, FileTransaction, Grid};
use crate::mesh::TetMesh;
use crate::scene::{ExportFormat, Request, Scene, dress, mesh_warnings};
use crate::sim::{Body, Material};
use crate::skin::Look;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A tet mesh
    mesh: PathBuf,
    /// The tets as .vtu, .msh, .mesh or .node, or the boundary as .glb, .gltf, .obj, .ply or .stl
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The UVs [default: STEM.tetuv beside MESH, if there is one]
    #[arg(long, value_name = "FILE.tetuv")]
    wedge_coords: Option<PathBuf>,
    /// The texture [default: STEM_Albedo.png, if there is one]
    #[arg(long, value_name = "IMAGE")]
    albedo: Option<PathBuf>,
    #[command(flatten)]
    upright: Upright,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.mesh;
    let format = ExportFormat::of(&arguments.output)?;
    let mut mesh = io::load_tets(path)?;
    arguments.upright.turn_mesh(&mut mesh)?;
    warn_all(&mesh_warnings(&mesh, &path.display().to_string()));
    let request = Request {
        wedge_coords: arguments.wedge_coords.clone(),
        albedo: arguments.albedo.clone(),
        ..Request::default()
    };
    let texturing = request.texture(&mut mesh, path)?;
    if format == ExportFormat::Tets {
        return export_tets(arguments, &mesh, &texturing);
    }

    let has_uvs = texturing.wedge_coords.is_some() || mesh.particle_uvs().is_some();
    if format == ExportFormat::Skins && texturing.albedo.is_some() && !has_uvs {
        warn(&format!(
            "{} has no UVs, so the texture is only projected onto it",
            path.display()
        ));
    }
    export_as_scene(arguments, mesh, &texturing)
}

/// Writes the tets, with their UVs and textures beside them.
fn export_tets(arguments: &Arguments, mesh: &TetMesh, texturing: &Texturing) -> Result<()> {
    let output = &arguments.output;
    let mut transaction = FileTransaction::sparing(&inputs(arguments, texturing));
    Grid::of(mesh).stage(output, &mut transaction)?;
    // With the same stem and folder, the two meshes share the files that are there.
    let in_place = Texturing::files_beside(output);
    let is_in_place = |file: &PathBuf| {
        let is_same = |other| same_file::is_same_file(file, other).unwrap_or(false);
        in_place.iter().any(is_same)
    };
    if !texturing.files.iter().all(is_in_place) {
        let replaced = || Texturing::mesh_at(output);
        Texturing::check_stem_is_free(output, || {
            replaced().into_iter().chain([mesh.clone()]).collect()
        })?;
        // A mesh with no UVs may have a texture all the same, which is replaced with it.
        if texturing.wedge_coords.is_some() || !output.exists() {
            texturing.check_unrelated(output, &[])?;
        }
        texturing.stage(output, &mut transaction)?;
    }
    transaction.commit()
}

/// Every other format is written from a scene, so this makes one with a single body.
fn export_as_scene(arguments: &Arguments, mesh: TetMesh, texturing: &Texturing) -> Result<()> {
    let mut look = Look::default();
    dress(&mut look, texturing);
    let mut scene = Scene::default();
    scene.add(Body::new(mesh, Material::default())?, look);
    scene.inputs = inputs(arguments, texturing);
    scene.export(&arguments.output)
}

/// Every file that the command has read, and the mesh's own that named ones took the place of.
fn inputs(arguments: &Arguments, texturing: &Texturing) -> Vec<PathBuf> {
    let mut files = io::files_of_tets(&arguments.mesh);
    files.extend_from_slice(&texturing.files);
    files.extend(Texturing::files_beside(&arguments.mesh));
    files
}
