//! From one file to a mesh with its look.

use std::path::{Path, PathBuf};

use glam::DAffine3;

use super::builtin;
use crate::bake::{self, Texturing};
use crate::io::{self, Model};
use crate::{Error, ErrorKind, Look, Result, Surface, TetMesh, Texture, UvStorage, meshing};

pub(crate) struct Asset {
    /// For messages.
    pub name: String,
    pub mesh: TetMesh,
    pub look: Look,
    /// `None` for a built-in mesh.
    pub origin: Option<Origin>,
    pub warnings: Vec<String>,
    /// The mesh or the model, and every file that gave it its look.
    pub inputs: Vec<PathBuf>,
}

/// Where a body came from.
#[derive(Clone, Debug)]
#[cfg_attr(
    not(feature = "app"),
    allow(dead_code, reason = "the app's windows start from it")
)]
pub(crate) struct Origin {
    pub file: PathBuf,
    /// Whether the file is a surface model, which was meshed.
    pub is_model: bool,
    /// From the file's coordinates to the rest shape's.
    pub placement: DAffine3,
}

#[derive(Default)]
pub(crate) struct Request {
    pub meshing: meshing::Options,
    /// These take the place of the files beside a mesh.
    pub wedge_coords: Option<PathBuf>,
    pub albedo: Option<PathBuf>,
}

impl Asset {
    pub fn load(path: &Path, request: &Request) -> Result<Self> {
        match io::load(path)? {
            Model::Tets(mut mesh) => {
                let texturing = request.texture(&mut mesh, path)?;
                let mut asset = Self::plain(mesh, path);
                dress(&mut asset.look, &texturing);
                asset.inputs.extend(texturing.files);
                Ok(asset)
            }
            Model::Surface(model) => {
                Self::of_model(model, path, request).map_err(|error| error.in_file(path))
            }
        }
    }

    /// With none of the files beside it.
    pub fn plain(mesh: TetMesh, file: &Path) -> Self {
        let origin = Origin {
            file: file.to_owned(),
            is_model: false,
            placement: DAffine3::IDENTITY,
        };
        Self {
            name: file.display().to_string(),
            mesh,
            look: builtin::default_look(),
            origin: Some(origin),
            warnings: Vec::new(),
            inputs: io::files_of_tets(file),
        }
    }

    pub fn builtin(name: &str, request: &Request) -> Result<Self> {
        let (mut mesh, mut look) = builtin::body(name)?;
        let mut inputs = Vec::from_iter(request.albedo.clone());
        if let Some(coords) = &request.wedge_coords {
            let texturing = request.texture(&mut mesh, coords)?;
            dress(&mut look, &texturing);
            inputs = texturing.files;
        } else if let Some(albedo) = &request.albedo {
            look.albedo = Some(Texture::load(albedo)?);
        }
        Ok(Self {
            name: format!("builtin:{name}"),
            mesh,
            look,
            origin: None,
            warnings: Vec::new(),
            inputs,
        })
    }

    fn of_model(mut model: Surface, path: &Path, request: &Request) -> Result<Self> {
        if let Some(coords) = &request.wedge_coords {
            let cause = "there is no simulation mesh to put it on: the body's `mesh` is a surface model. Give it the \
                tet mesh that was baked";
            return Err(Error::new(ErrorKind::NoSimulationMesh, cause).in_file(coords));
        }
        let albedo = request.albedo.as_ref().map(Texture::load).transpose()?;
        if let Some(albedo) = albedo.clone().filter(|_| model.has_uvs()) {
            model.set_albedo(albedo)?;
        }
        let meshed = meshing::tetrahedralize(&model, &request.meshing)?;
        let mut asset = Self::plain(meshed.mesh, path);
        asset
            .origin
            .iter_mut()
            .for_each(|origin| origin.is_model = true);
        let warnings = model.warnings().iter().chain(&meshed.report.warnings);
        asset
            .warnings
            .extend(warnings.map(|warning| format!("{}: {warning}", path.display())));
        asset.inputs = model.files.iter().chain(&request.albedo).cloned().collect();
        asset.look.crease_angle = bake::CREASE_ANGLE;
        match albedo.filter(|_| !model.has_uvs()) {
            Some(tile) => asset.look.albedo = Some(tile),
            None if model.has_color() => {
                let options = bake::Options {
                    progress: request.meshing.progress.clone(),
                    ..Default::default()
                };
                let texturing = bake::bake_any(&asset.mesh, &model, &options)?.texturing;
                texturing
                    .wedge_coords
                    .iter()
                    .try_for_each(|coords| coords.apply(&mut asset.mesh))?;
                dress(&mut asset.look, &texturing);
            }
            None => {}
        }
        Ok(asset)
    }

    pub fn place(&mut self, placement: DAffine3) -> Result<()> {
        // Before it moves, so that a projected pattern does not depend on where or how it starts.
        self.mesh.fill_particle_uvs();
        self.origin
            .iter_mut()
            .for_each(|origin| origin.placement = placement);
        self.mesh.transform(placement)
    }
}

impl Request {
    #[cfg(feature = "app")]
    pub fn watched(progress: crate::Progress) -> Self {
        Self {
            meshing: meshing::Options {
                progress,
                ..Default::default()
            },
            ..Self::default()
        }
    }

    /// Reads the files that are named, or else beside the mesh, and puts their wedge coords on it.
    pub fn texture(&self, mesh: &mut TetMesh, path: &Path) -> Result<Texturing> {
        let texturing =
            Texturing::find(path, self.wedge_coords.as_deref(), self.albedo.as_deref())?;
        let file = self
            .wedge_coords
            .clone()
            .or_else(|| Texturing::coords_beside(path));
        if let Some((coords, file)) = texturing.wedge_coords.as_ref().zip(file) {
            coords.apply(mesh).map_err(|error| error.in_file(&file))?;
        }
        Ok(texturing)
    }
}

pub(crate) fn dress(look: &mut Look, texturing: &Texturing) {
    if texturing.wedge_coords.is_some() {
        // The old maps were baked for the old UVs.
        (look.uv_storage, look.normal_map, look.orm_map) = (UvStorage::PerWedge, None, None);
        look.crease_angle = look.crease_angle.min(bake::CREASE_ANGLE);
    }
    if texturing.normal_map.is_some() {
        look.crease_angle = bake::CREASE_ANGLE;
    }
    let Texturing {
        albedo,
        normal_map,
        orm_map,
        ..
    } = texturing;
    for (map, new) in [
        (&mut look.albedo, albedo),
        (&mut look.normal_map, normal_map),
        (&mut look.orm_map, orm_map),
    ] {
        *map = new.clone().or(map.take());
    }
}
