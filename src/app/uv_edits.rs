//! Changing the selected body's UVs, both as it is now and as Reset will make it.

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::session::Session;
use crate::bake::{Texturing, misalignment};
use crate::error::{Error, ErrorKind, Result};
use crate::io;
use crate::mesh::{Bounds, TetMesh};
use crate::scene::Origin;
use crate::skin::UvStorage;
use crate::surface::Surface;
use crate::uv::{self, ParticleImport, UvMap, WedgeCoords};
use crate::world::{BodyId, World};

impl Session {
    pub fn selected_body(&self) -> Result<BodyId> {
        self.selected.ok_or_else(|| {
            Error::new(
                ErrorKind::NoSimulationMesh,
                "there is no simulation mesh: open one first",
            )
        })
    }

    /// The body that was loaded from this tet mesh. Of several, the selected one.
    pub fn body_from(&self, mesh: &Path) -> Option<BodyId> {
        let file = mesh.canonicalize().ok()?;
        let origins = self
            .scene
            .origins
            .iter()
            .filter(|(_, origin)| origin.file.canonicalize().is_ok_and(|own| own == file));
        origins
            .map(|(&id, _)| id)
            .min_by_key(|&id| Some(id) != self.selected)
    }

    /// Remembers the model that a body was meshed or baked from, for its next bake.
    pub fn set_original(&mut self, body: BodyId, original: Origin) {
        self.scene.inputs.extend(original.files());
        if let Some(origin) = self.scene.origins.get_mut(&body) {
            origin.original = Some(Box::new(original));
        }
    }

    /// Gives the selected body UVs and textures. If the coords fit only the body as it was before
    /// it was cut, the scene is reset first.
    pub fn assign(&mut self, texturing: &Texturing) -> Result<()> {
        let id = self.selected_body()?;
        let Some(coords) = &texturing.wedge_coords else {
            return self.scene.assign(id, texturing);
        };
        // They are tried on copies, since even a refusal marks a mesh as changed.
        let try_on = |world: &World| coords.apply(&mut world.body(id).mesh().clone());
        if try_on(&self.scene.world).is_err() {
            try_on(self.start())?;
            self.reset();
        }
        // Coords that were made after a cut do not fit the start, which then keeps its own.
        _ = self
            .start_mut()
            .body_mut(id)
            .edit_attributes(|mesh| coords.apply(mesh));
        self.scene.assign(id, texturing)
    }

    pub fn clear_wedge_coords(&mut self) {
        let Some(id) = self.selected else { return };
        self.scene.clear_wedge_coords(id);
        self.start_mut()
            .body_mut(id)
            .edit_attributes(TetMesh::clear_wedge_uvs);
    }

    /// Takes UVs from a model, for each wedge if there is no method. The model's texture comes too,
    /// if it has just one.
    pub fn import_uvs(&mut self, path: &Path, method: Option<ParticleImport>) -> Result<()> {
        let id = self.selected_body()?;
        let model = io::load_surface(path)?;
        let albedo = <[_; 1]>::try_from(model.textures())
            .ok()
            .map(|[texture]| texture);
        let mut texturing = Texturing {
            albedo,
            ..Texturing::default()
        };
        if let Some(method) = method {
            self.import_particle_uvs(id, &model, method)?;
        } else {
            texturing.wedge_coords = Some(self.import_wedge_coords(id, path, &model)?);
            self.unwrapped = Some(id);
        }
        self.assign(&texturing)
    }

    /// Finds coords for the body as it is now, or else for the body as it started.
    fn import_wedge_coords(&self, id: BodyId, path: &Path, model: &Surface) -> Result<WedgeCoords> {
        // An editor may have saved the last export under another name, away from its `.uvmap`.
        let map = match (UvMap::beside(path), &self.exported_obj) {
            (Err(missing), Some(exported)) if missing.kind() == ErrorKind::NoUvMap => {
                UvMap::beside(exported).map_err(|_| missing)?
            }
            (found, _) => found?,
        };
        let number = self
            .scene
            .world
            .bodies()
            .take_while(|&(other, _)| other != id)
            .count();
        let import = |world: &World| map.import_preferring(number, world.body(id).mesh(), model);
        match import(&self.scene.world) {
            Err(error) if error.kind() == ErrorKind::StampMismatch => import(self.start()),
            imported => imported,
        }
    }

    fn import_particle_uvs(
        &mut self,
        id: BodyId,
        model: &Surface,
        method: ParticleImport,
    ) -> Result<()> {
        // The model lies either where the body's file does, or where the body was when it was exported.
        // Whichever matches its bounds better is used.
        let body = self.scene.world.body(id);
        let to_file = self
            .scene
            .origins
            .get(&id)
            .map_or(DAffine3::IDENTITY, |origin| origin.placement.inverse());
        let in_file: Vec<_> = body
            .mesh()
            .positions()
            .iter()
            .map(|&rest| to_file.transform_point3(rest))
            .collect();
        let bounds = |points: &[DVec3]| Bounds::around(body.mesh().particles().map(|p| points[p]));
        let mismatch = |points| {
            bounds(points).min.distance(model.bounds().min)
                + bounds(points).max.distance(model.bounds().max)
        };
        let points = if mismatch(&in_file) <= mismatch(body.positions()) {
            &in_file
        } else {
            body.positions()
        };
        let uvs = uv::uvs_at(points, model, method)?;
        self.notes
            .extend(misalignment(bounds(points), model.bounds()));
        let set_uvs = |world: &mut World| {
            world
                .body_mut(id)
                .edit_attributes(|mesh| mesh.set_particle_uvs(|particle| uvs[particle]));
        };
        set_uvs(&mut self.scene.world);
        set_uvs(self.start_mut());
        let look = self.scene.look_mut(id);
        look.uv_storage = UvStorage::PerParticle;
        look.normal_map = None;
        look.orm_map = None;
        Ok(())
    }
}
