//! Giving a body new UVs and textures. No key can say those, so the body is saved with them, and its table names that.

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::state::Session;
use crate::bake::{Texturing, misalignment};
use crate::error::{Error, ErrorKind, Result};
use crate::io;
use crate::mesh::Bounds;
use crate::scene::setup::{EntryId, Kind, Setup};
use crate::scene::{Item, Origin, Scene};
use crate::skin::UvStorage;
use crate::surface::Surface;
use crate::uv::{self, ParticleImport, UvMap, WedgeCoords};
use crate::world::{BodyId, World};

impl Session {
    pub fn require_body(&self) -> Result<BodyId> {
        let cause = "there is no simulation mesh: open one first";
        self.body_id()
            .ok_or_else(|| Error::new(ErrorKind::NoSimulationMesh, cause))
    }

    /// The body that was loaded from this tet mesh. Of several, the selected one.
    pub fn body_from(&self, mesh: &Path) -> Option<BodyId> {
        let file = mesh.canonicalize().ok()?;
        let origins = self.scene().origins.iter();
        let origins =
            origins.filter(|(_, origin)| origin.file.canonicalize().is_ok_and(|own| own == file));
        origins
            .map(|(&id, _)| id)
            .min_by_key(|&id| Some(id) != self.body_id())
    }

    /// Remembers the model that the selected body was meshed from, for its next bake.
    pub fn set_original(&mut self, original: Origin) {
        if let Some((entry, mut origin)) = self.body_entry().zip(self.origin().cloned()) {
            origin.original = Some(Box::new(original));
            self.remember_origin(entry, origin);
            self.restore_origins();
        }
    }

    fn remember_origin(&mut self, body: EntryId, origin: Origin) {
        if let Some(mesh) = self.keys(body).and_then(|keys| keys.text("mesh")) {
            self.known_origins.insert(mesh.to_owned(), origin);
        }
    }

    /// A copy of the scene in which a body has these UVs and textures. It is at the start, unless the coords fit
    /// only the body as it is now, with its cuts.
    pub fn textured(&self, body: BodyId, texturing: &Texturing) -> Result<Scene> {
        let mut start = self.stage.start_scene();
        match start.assign(body, texturing) {
            Ok(()) => Ok(start),
            Err(error) => {
                let mut present = self.scene().clone();
                present.assign(body, texturing).map_err(|_| error)?;
                Ok(present)
            }
        }
    }

    /// Makes a body as it is in a changed copy of the scene, by way of files in `folder`. If that copy is past the
    /// start, the whole of it is the new start.
    pub fn take_body_from(
        &mut self,
        name: &str,
        mut scene: Scene,
        body: BodyId,
        folder: &Path,
    ) -> Result<()> {
        let path = folder.join("start.toml");
        scene.save(&path)?;
        let saved = Setup::open(&path)?.with_absolute_paths()?;
        let is_later = scene.world.frame() != self.first_frame();
        let Some(entry) = self.stage.entry_of(Item::Body(body)) else {
            return Ok(());
        };
        let label = self.label(entry);
        let number = self.number_of(body) as usize;
        self.selection = self.command(name, |setup| {
            if is_later {
                setup.take_tables(saved);
            } else {
                setup.take_body(entry, &saved);
            }
            let (entry, _) = setup.of_kind(Kind::Body).nth(number)?;
            setup.change_keys(entry, |keys| keys.set("name", label));
            Some(entry)
        });
        if is_later {
            let note =
                "These UVs fit only the body as it has been cut, so this frame is the new start.";
            self.notes.push(note.to_owned());
        }
        if let Some((entry, origin)) = self.selection.zip(scene.origins.remove(&body)) {
            self.remember_origin(entry, origin);
        }
        self.finish_building();
        Ok(())
    }

    /// Gives the selected body UVs and textures.
    pub fn assign(&mut self, name: &str, texturing: &Texturing, folder: &Path) -> Result<()> {
        let body = self.require_body()?;
        self.take_body_from(name, self.textured(body, texturing)?, body, folder)
    }

    pub fn clear_wedge_coords(&mut self, folder: &Path) -> Result<()> {
        let body = self.require_body()?;
        let mut scene = self.stage.start_scene();
        scene.clear_wedge_coords(body);
        self.take_body_from("Clear wedge coords", scene, body, folder)
    }

    /// Takes UVs from a model, for each wedge if there is no method. The model's texture comes too, if it has just one.
    pub fn import_uvs(
        &mut self,
        path: &Path,
        method: Option<ParticleImport>,
        folder: &Path,
    ) -> Result<()> {
        let body = self.require_body()?;
        let model = io::load_surface(path)?;
        let mut texturing = Texturing {
            albedo: <[_; 1]>::try_from(model.textures())
                .ok()
                .map(|[texture]| texture),
            ..Texturing::default()
        };
        if method.is_none() {
            texturing.wedge_coords = Some(self.import_wedge_coords(body, path, &model)?);
        }
        let mut scene = self.textured(body, &texturing)?;
        if let Some(method) = method {
            self.import_particle_uvs(body, &model, method, &mut scene)?;
        }
        self.take_body_from("Import UVs", scene, body, folder)?;
        self.unwrapped = self.selection.filter(|_| method.is_none());
        Ok(())
    }

    /// Finds coords for the body as it started, or else for the body as it is now.
    fn import_wedge_coords(&self, id: BodyId, path: &Path, model: &Surface) -> Result<WedgeCoords> {
        // An editor may have saved the last export under another name, away from its `.uvmap`.
        let map = match (UvMap::beside(path), &self.exported_obj) {
            (Err(missing), Some(exported)) if missing.kind() == ErrorKind::NoUvMap => {
                UvMap::beside(exported).map_err(|_| missing)?
            }
            (found, _) => found?,
        };
        let number = self.number_of(id) as usize;
        let import = |world: &World| map.import_preferring(number, world.body(id).mesh(), model);
        match import(&self.scene().world) {
            Err(error) if error.kind() == ErrorKind::StampMismatch => import(self.stage.start()),
            imported => imported,
        }
    }

    /// `start` is a copy of the scene at its start. Cuts only add particles, so each of its particles is in the
    /// present body too.
    fn import_particle_uvs(
        &mut self,
        id: BodyId,
        model: &Surface,
        method: ParticleImport,
        start: &mut Scene,
    ) -> Result<()> {
        // The model lies either where the body's file does, or where the body was when it was exported.
        // Whichever matches its bounds better is used.
        let body = self.scene().world.body(id);
        let to_file = self
            .origin()
            .map_or(DAffine3::IDENTITY, |origin| origin.placement.inverse());
        let rest = body.mesh().positions().iter();
        let in_file: Vec<_> = rest.map(|&rest| to_file.transform_point3(rest)).collect();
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
        let warning = misalignment(bounds(points), model.bounds());
        self.notes.extend(warning);

        start
            .world
            .body_mut(id)
            .edit_attributes(|mesh| mesh.set_particle_uvs(|particle| uvs[particle]));
        let look = start.look_mut(id);
        look.uv_storage = UvStorage::PerParticle;
        look.normal_map = None;
        look.orm_map = None;
        Ok(())
    }
}
