//! What goes into a bake: the files, what is loaded from them, and the settings.

use std::path::PathBuf;

use glam::DAffine3;

use crate::app::handles::Alignment;
use crate::app::opening;
use crate::app::session::Session;
use crate::bake::{self, Baked, Texturing};
use crate::error::{Error, ErrorKind, Result};
use crate::io;
use crate::mesh::{Bounds, TetMesh};
use crate::progress::Progress;
use crate::scene::setup::Keys;
use crate::scene::{Origin, Prop, Style};
use crate::surface::{Surface, Texture};
use crate::uv::{LayoutOptions, Mapping, WedgeCoords};
use crate::world::BodyId;

/// In texels. It is small so that the preview can keep up with a drag.
const PREVIEW_RESOLUTION: u32 = 320;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Files {
    pub mesh: Option<PathBuf>,
    pub original: Option<PathBuf>,
    pub albedo: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Settings {
    pub layout: LayoutOptions,
    pub extrusion: Option<f64>,
    pub max_ray_distance: Option<f64>,
    pub occlusion: Option<bool>,
    pub alignment: Alignment,
}

impl Settings {
    pub fn options(self, progress: Progress) -> bake::Options {
        bake::Options {
            layout: self.layout,
            extrusion: self.extrusion,
            max_ray_distance: self.max_ray_distance,
            occlusion: self.occlusion,
            progress,
            ..bake::Options::default()
        }
    }

    /// Settings that give the same layout with fewer texels.
    pub fn for_preview(self) -> Self {
        let full = self.layout;
        let resolution = PREVIEW_RESOLUTION.min(full.resolution);
        let layout = LayoutOptions {
            resolution,
            padding: Some(full.padding()),
            min_cell: full.min_cell * f64::from(resolution) / f64::from(full.resolution),
            ..full
        };
        Self { layout, ..self }
    }
}

/// A body of the user's scene that is to be baked.
pub(super) struct Target {
    id: BodyId,
    /// Its mesh at the start, and as it is now.
    start: TetMesh,
    present: TetMesh,
    /// From its rest shape to the coordinates of its file.
    to_file: DAffine3,
    /// The model that it was meshed from.
    model: Option<Origin>,
}

impl Target {
    /// The body that was loaded from the mesh's file or, with no file, the given one.
    pub fn find(session: &Session, files: &Files, given: Option<BodyId>) -> Option<Self> {
        let id = match &files.mesh {
            Some(file) => session.body_from(file),
            None => given,
        }?;
        let origin = session.scene().origins.get(&id);
        Some(Self {
            id,
            start: session.stage.start().get(id)?.mesh().clone(),
            present: session.scene().world.get(id)?.mesh().clone(),
            model: origin.map(|origin| origin.original.as_deref().unwrap_or(origin).clone()),
            to_file: origin.map_or(DAffine3::IDENTITY, |origin| origin.placement.inverse()),
        })
    }
}

pub(super) struct Inputs {
    /// The body that the bake is for, if the mesh is in the scene.
    pub body: Option<BodyId>,
    pub mesh_file: Option<PathBuf>,
    /// What a new layout is made for.
    mesh: TetMesh,
    /// The mesh with the UVs that it has now, and with any cuts.
    unwrapped: TetMesh,
    pub mesh_bounds: Bounds,
    /// Where the original came from.
    pub origin: Origin,
    pub original: Surface,
    pub original_bounds: Bounds,
    /// The original as the preview draws it over the body.
    pub ghost: Prop,
}

impl Inputs {
    pub fn load(files: Files, target: Option<Target>) -> Result<Self> {
        let body = target.as_ref().map(|target| target.id);
        let model = target.as_ref().and_then(|target| target.model.clone());
        let [mesh, unwrapped] = load_meshes(&files, target)?;
        let original_file = files.original.ok_or_else(|| {
            Error::invalid("choose the Original Mesh: the model to take the look from")
        })?;
        // Parts that were left out of the mesh must not be baked onto it.
        let model = model.filter(|model| model.file == original_file);
        let skipped = model.map(|model| model.skipped).unwrap_or_default();
        let whole = io::load_surface(&original_file)?;
        let mut original = whole
            .without_parts(&skipped)
            .map_err(|error| error.in_file(&original_file))?;
        let origin = Origin::of_parts(&original, &whole, &original_file);
        if let Some(albedo) = files.albedo {
            original
                .set_albedo(Texture::load(&albedo)?)
                .map_err(|error| error.in_file(&original_file))?;
            original.files.push(albedo);
        }
        Ok(Self {
            body,
            mesh_file: files.mesh,
            mesh_bounds: mesh.bounds(),
            mesh,
            unwrapped,
            origin,
            original_bounds: original.bounds(),
            ghost: Prop::of(&original, Style::Ghost),
            original,
        })
    }

    /// The mesh that these settings bake onto.
    pub fn mesh(&self, settings: Settings) -> &TetMesh {
        if settings.layout.mapping == Mapping::Keep {
            &self.unwrapped
        } else {
            &self.mesh
        }
    }

    /// A session that has only the mesh, for when it is not in the user's scene.
    pub fn lone_session(&self) -> Result<Session> {
        let file = self.mesh_file.as_deref().ok_or_else(no_mesh)?;
        let bare = Keys::default().with("wedge_coords", "");
        Ok(opening::open_bare(file, bare, Progress::default())?.session)
    }

    pub fn bake(&self, settings: Settings, progress: Progress) -> Result<Baked> {
        let options = settings.options(progress);
        options.check()?;
        let in_original = |error: Error| error.in_file(&self.origin.file);
        let mut original = self.original.clone();
        original
            .transform(settings.alignment.transform())
            .map_err(in_original)?;
        bake::bake(self.mesh(settings), &original, &options).map_err(in_original)
    }
}

/// The mesh as it starts, and as it is now, in the coordinates of its file.
fn load_meshes(files: &Files, target: Option<Target>) -> Result<[TetMesh; 2]> {
    if let Some(target) = target {
        let mut meshes = [target.start, target.present];
        for mesh in &mut meshes {
            mesh.transform(target.to_file)?;
        }
        return Ok(meshes);
    }
    let file = files.mesh.as_deref().ok_or_else(no_mesh)?;
    let mesh = io::load_tets(file)?;
    let mut unwrapped = mesh.clone();
    // Coords that do not fit are about to be replaced. Only keeping them can fail, and says why.
    if let Some(coords) = Texturing::coords_beside(file) {
        _ = WedgeCoords::load(coords).and_then(|coords| coords.apply(&mut unwrapped));
    }
    Ok([mesh, unwrapped])
}

fn no_mesh() -> Error {
    let cause = "there is no simulation mesh: choose a tet mesh, or make one with Tetrahedralize";
    Error::new(ErrorKind::NoSimulationMesh, cause)
}
