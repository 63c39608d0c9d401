//! From one file to a mesh with its look.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};

use super::builtin;
use super::origin::Origin;
use crate::bake::{self, Texturing};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::io::{self, Model};
use crate::mesh::TetMesh;
use crate::meshing;
use crate::progress::Progress;
use crate::skin::{Look, Tangents, UvStorage};
use crate::surface::{Surface, Texture};

/// In metres. A longer mesh is probably in millimetres or centimetres.
const PLAUSIBLE_LENGTH: f64 = 20.0;
/// A placement that leaves less than this share of a volume does more than turn it.
const SHRUNK_VOLUME: f64 = 0.5;

/// A tet mesh with its look, loaded and ready to become a body.
#[derive(Clone)]
pub(crate) struct Asset {
    /// For messages.
    pub name: String,
    pub mesh: TetMesh,
    pub look: Look,
    /// The model that is to be its skin, in the mesh's coordinates.
    pub model: Option<Surface>,
    /// The model that it was meshed from, if that has a rig and is not to be its skin.
    pub rigged: Option<Surface>,
    /// `None` for a built-in mesh.
    pub origin: Option<Origin>,
    pub warnings: Vec<String>,
    /// The mesh or the model, and every file that gave it its look.
    pub inputs: Vec<PathBuf>,
}

/// How to load an [`Asset`].
#[derive(Default)]
pub(crate) struct Request {
    /// For a surface model. With a cage, the model is kept as the skin.
    pub meshing: meshing::Options,
    /// The model's parts to use, or none for all, and those to leave out.
    pub parts: Vec<String>,
    pub skip: Vec<String>,
    /// In place of the `.tetuv` beside the mesh.
    pub wedge_coords: Option<PathBuf>,
    /// Whether to leave out the files beside a tet mesh.
    pub is_bare: bool,
    /// For a built-in shape that takes a size.
    pub sides: Option<DVec3>,
    /// In place of the image beside the mesh, or of a model's own textures.
    pub albedo: Option<PathBuf>,
}

impl Asset {
    /// Loads a tet mesh with the files beside it, or meshes a surface model.
    pub fn load(path: &Path, request: &Request) -> Result<Self> {
        match io::load(path)? {
            Model::Tets(mut mesh) => {
                request.refuse_parts()?;
                if request.is_bare {
                    let mut asset = Self::plain(mesh, path);
                    asset.take_albedo(request)?;
                    return Ok(asset);
                }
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

    /// A mesh with the default look, whatever files lie beside it.
    pub fn plain(mesh: TetMesh, file: &Path) -> Self {
        let origin = Origin::of_tets(mesh.clone(), file);
        Self::with_origin(mesh, origin)
    }

    fn take_albedo(&mut self, request: &Request) -> Result<()> {
        if let Some(file) = &request.albedo {
            self.look.albedo = Some(Texture::load(file)?);
            self.inputs.push(file.clone());
        }
        Ok(())
    }

    fn with_origin(mesh: TetMesh, origin: Origin) -> Self {
        Self {
            name: origin.file.display().to_string(),
            mesh,
            look: builtin::default_look(),
            model: None,
            rigged: None,
            warnings: Vec::new(),
            inputs: io::files_of_tets(&origin.file),
            origin: Some(origin),
        }
    }

    /// A mesh or a model that a program has in memory. `name` is for messages.
    pub fn given(given: &Model, name: &str, request: &Request) -> Result<Self> {
        let path = Path::new(name);
        let mut asset = match given {
            Model::Surface(model) => Self::of_model(model.clone(), path, request)?,
            Model::Tets(mesh) => {
                Self::of_bare_tets(mesh.clone(), builtin::default_look(), name, request)?
            }
        };
        asset.origin = None;
        Ok(asset)
    }

    /// The built-in mesh or model with this name, which has no prefix.
    pub fn builtin(name: &str, request: &Request) -> Result<Self> {
        if builtin::is_model(name) {
            let path = PathBuf::from(format!("{}{name}", builtin::PREFIX));
            let mut asset = Self::of_model(builtin::model(name)?, &path, request)?;
            asset.origin = None;
            return Ok(asset);
        }
        let (mesh, look) = builtin::body(name, request.sides, request.meshing.tets)?;
        Self::of_bare_tets(mesh, look, &format!("{}{name}", builtin::PREFIX), request)
    }

    /// A mesh that has no file, and so nothing beside it.
    fn of_bare_tets(mesh: TetMesh, look: Look, name: &str, request: &Request) -> Result<Self> {
        request.refuse_parts()?;
        let mut asset = Self {
            name: name.to_owned(),
            mesh,
            look,
            model: None,
            rigged: None,
            origin: None,
            warnings: Vec::new(),
            inputs: Vec::new(),
        };
        if let Some(coords) = &request.wedge_coords {
            let texturing = request.texture(&mut asset.mesh, coords)?;
            dress(&mut asset.look, &texturing);
            asset.inputs = texturing.files;
        } else {
            asset.take_albedo(request)?;
        }
        Ok(asset)
    }

    fn of_model(mut model: Surface, path: &Path, request: &Request) -> Result<Self> {
        if let Some(coords) = &request.wedge_coords {
            let cause = "there is no simulation mesh to put it on: the body's `mesh` is a surface \
                model. Give it the tet mesh that was baked";
            return Err(Error::new(ErrorKind::NoSimulationMesh, cause).in_file(coords));
        }

        let origin = if request.chooses_parts() {
            let chosen = request.choose_parts(&model)?;
            let origin = Origin::of_parts(&chosen, &model, path);
            model = chosen;
            origin
        } else {
            Origin::of_model(&model, path)
        };

        // An image that is asked for goes on the model's UVs. With no UVs, it tiles the tets' skin.
        let mut tile = None;
        if let Some(file) = &request.albedo {
            let albedo = Texture::load(file)?;
            if model.has_uvs() {
                model.set_albedo(albedo)?;
            } else {
                tile = Some(albedo);
            }
        }

        let meshed = meshing::tetrahedralize(&model, &request.meshing)?;
        let mut asset = Self::with_origin(meshed.mesh, origin);
        for warning in model.warnings().iter().chain(&meshed.report.warnings) {
            asset
                .warnings
                .push(format!("{}: {warning}", path.display()));
        }
        asset.inputs = model.files.iter().chain(&request.albedo).cloned().collect();

        asset.look.crease_angle = bake::CREASE_ANGLE;
        if tile.is_some() {
            asset.look.albedo = tile;
            if request.meshing.cage {
                let warning =
                    "it has no UVs, so the `albedo` is only on the boundary under its skin";
                asset
                    .warnings
                    .push(format!("{}: {warning}", path.display()));
            }
        } else if model.has_color() {
            asset.bake_from(&model, &request.meshing.progress)?;
        }
        if request.meshing.cage {
            asset.model = Some(model);
        } else if model.rig().is_some() {
            asset.rigged = Some(model);
        }
        Ok(asset)
    }

    /// Bakes a model's look onto the mesh that was made from it.
    fn bake_from(&mut self, model: &Surface, progress: &Progress) -> Result<()> {
        let options = bake::Options::for_look(progress);
        let texturing = bake::bake(&self.mesh, model, &options)?.texturing;
        if let Some(coords) = &texturing.wedge_coords {
            coords.apply(&mut self.mesh)?;
        }
        dress(&mut self.look, &texturing);
        Ok(())
    }

    /// The corners of what is seen of it.
    pub fn visible_points(&self) -> &[DVec3] {
        match &self.model {
            Some(model) => model.triangles().as_flattened(),
            None => self.mesh.positions(),
        }
    }

    /// Moves the mesh from its file's coordinates to where it starts in the world.
    pub fn place(&mut self, placement: DAffine3) -> Result<()> {
        // UVs come first, so that a projected pattern does not depend on where the body starts.
        self.mesh.fill_particle_uvs();
        // Whoever shrinks a model has seen to its units.
        if placement.matrix3.determinant().abs() < SHRUNK_VOLUME {
            self.warnings
                .retain(|warning| !warning.ends_with(io::SLICER_HINT));
        }
        if let Some(origin) = &mut self.origin {
            origin.placement = placement;
        }
        for model in self.model.iter_mut().chain(&mut self.rigged) {
            model.transform(placement)?;
        }
        self.mesh.transform(placement)
    }
}

impl Request {
    fn chooses_parts(&self) -> bool {
        !(self.parts.is_empty() && self.skip.is_empty())
    }

    pub(super) fn choose_parts(&self, model: &Surface) -> Result<Surface> {
        let [parts, skip] = [&self.parts, &self.skip]
            .map(|names| names.iter().map(String::as_str).collect::<Vec<_>>());
        model.choose_parts(&parts, &skip)
    }

    fn refuse_parts(&self) -> Result<()> {
        ensure!(
            !self.chooses_parts(),
            "only a surface model has `parts` to choose or `skip`, and this is a tet mesh"
        );
        Ok(())
    }

    /// Reads the files that are named, or else beside the mesh, and puts their wedge coords on it.
    pub fn texture(&self, mesh: &mut TetMesh, path: &Path) -> Result<Texturing> {
        let texturing =
            Texturing::find(path, self.wedge_coords.as_deref(), self.albedo.as_deref())?;
        let file = self
            .wedge_coords
            .clone()
            .or_else(|| Texturing::coords_beside(path));
        if let Some(coords) = &texturing.wedge_coords
            && let Some(file) = file
        {
            coords.apply(mesh).map_err(|error| error.in_file(&file))?;
        }
        Ok(texturing)
    }
}

/// Puts a texturing's images on a look. Its wedge coords must go on the mesh separately.
pub(crate) fn dress(look: &mut Look, texturing: &Texturing) {
    if texturing.wedge_coords.is_some() {
        look.uv_storage = UvStorage::PerWedge;
        look.crease_angle = look.crease_angle.min(bake::CREASE_ANGLE);
        // The old maps were baked for the old UVs.
        look.normal_map = None;
        look.tangents = Tangents::Auto;
        look.orm_map = None;
    }
    if let Some(albedo) = &texturing.albedo {
        look.albedo = Some(albedo.clone());
        look.filter = texturing.filter;
    }
    if let Some(normal_map) = &texturing.normal_map {
        look.normal_map = Some(normal_map.clone());
        // A normal map is relative to the normals that it was baked with.
        look.crease_angle = bake::CREASE_ANGLE;
    }
    if let Some(orm_map) = &texturing.orm_map {
        look.orm_map = Some(orm_map.clone());
    }
}

/// What is odd about a mesh that has been scaled and placed.
pub(crate) fn mesh_warnings(mesh: &TetMesh, name: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    let repairs = mesh.repairs();
    let faults = repairs.inverted_tets
        + repairs.flat_tets
        + repairs.dropped_tets
        + repairs.skipped_solids
        + repairs.shared_cells;
    if faults > 0 {
        warnings.push(format!("{name}: {repairs}"));
    }
    for warning in mesh.warnings() {
        warnings.push(format!("{name}: {warning}"));
    }
    let length = mesh.bounds().size().max_element();
    if length > PLAUSIBLE_LENGTH {
        warnings.push(format!(
            "{name}: the mesh is {length:.1} m long. Units are metres: if it is in millimetres, \
             give its body `scale = 0.001`, or a `size`, in a scene file"
        ));
    }
    warnings
}
