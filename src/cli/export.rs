//! `tetskin export`.

use std::path::PathBuf;

use crate::io::{self, FileTransaction, Grid};
use crate::scene::{ExportFormat, Request, dress, mesh_warnings};
use crate::{Body, Look, Material, Result, Scene};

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
}

pub(super) fn run(
    Arguments {
        mesh: path,
        output,
        wedge_coords,
        albedo,
    }: &Arguments,
) -> Result<()> {
    let format = ExportFormat::of(output)?;
    let mut mesh = io::load_tets(path)?;
    super::warn(&mesh_warnings(&mesh, &path.display().to_string()));
    let request = Request {
        wedge_coords: wedge_coords.clone(),
        albedo: albedo.clone(),
        ..Request::default()
    };
    let texturing = request.texture(&mut mesh, path)?;
    if format != ExportFormat::Tets {
        if format == ExportFormat::Skins
            && texturing.albedo.is_some()
            && texturing.wedge_coords.is_none()
            && mesh.particle_uvs().is_none()
        {
            super::tell(
                "warning",
                &format!(
                    "{} has no UVs, so the texture is only projected onto it",
                    path.display()
                ),
            );
        }
        let (mut scene, mut look) = (Scene::default(), Look::default());
        dress(&mut look, &texturing);
        scene.add(Body::new(mesh, Material::default())?, look);
        scene.inputs = [io::files_of_tets(path), texturing.files].concat();
        return scene.export(output);
    }
    let mut transaction = FileTransaction::sparing(&io::files_of_tets(path));
    Grid::of(&mesh).stage(output, &mut transaction)?;
    // With the same stem and folder, the two meshes share the files that are there.
    let stem = |path: &PathBuf| std::path::absolute(path.with_extension("")).ok();
    if stem(path) != stem(output) || wedge_coords.is_some() || albedo.is_some() {
        texturing.stage(output, &mut transaction)?;
    }
    transaction.commit()
}
