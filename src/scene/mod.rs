//! A world with its looks, camera and timeline: what a scene file describes.

mod asset;
mod body_table;
mod builtin;
mod camera;
mod collider_table;
mod export;
mod file;
mod noise_table;
mod pin_table;
mod placing;
mod prop;
mod ring_table;
mod save;
mod source;
mod stand_ins;
mod timeline;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};

pub(crate) use asset::{Asset, Origin, Request, dress};
#[cfg(feature = "app")]
pub(crate) use builtin::model as builtin_model;
pub use camera::Camera;
pub(crate) use export::ExportFormat;
pub(crate) use placing::{degrees_of, placement, turn};
#[cfg(feature = "render")]
pub(crate) use prop::Part;
pub(crate) use prop::{Prop, Style};

use crate::bake::Texturing;
use crate::mesh::{Bounds, TetMesh};
use crate::skin::{Look, Skin, UvStorage};
use crate::{Body, BodyId, Error, ErrorKind, Material, Result, Surface, World, io};
use stand_ins::StandIns;
use timeline::Timeline;

/// In metres. A longer mesh is probably in millimetres or centimetres.
const PLAUSIBLE_LENGTH: f64 = 20.0;

/// A [`World`], a [`Skin`] for each of its bodies, and the cuts and pin movements that are to come.
///
/// ```
/// let text = r#"
///     [[body]]
///     mesh = "builtin:beam"
///     center = [0, 1, 0]
///     pin = [{ name = "clamp", tag = 4 }]
/// "#;
/// let mut scene = tetskin::Scene::from_toml(text, ".")?;
/// (0..10).for_each(|_| scene.step());
/// assert!(scene.forces()["clamp"].y < 0.0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The simulation. Its frame is the timeline's too, so a snapshot put here rewinds both.
    pub world: World,
    /// `None` frames whatever there is.
    pub camera: Option<Camera>,
    skins: BTreeMap<BodyId, Skin>,
    pub(crate) origins: BTreeMap<BodyId, Origin>,
    pub(crate) props: Vec<Prop>,
    pub(crate) stand_ins: StandIns,
    /// The files that it was read from.
    pub(crate) inputs: Vec<PathBuf>,
    timeline: Timeline,
    warnings: Vec<String>,
}

impl Scene {
    /// Opens a `.toml` scene file, a built-in scene by its name, a tet mesh with the UVs and textures
    /// beside it, or a surface model, which is meshed and keeps its look. Nothing is scaled.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        if let Some(text) = builtin::scene(path) {
            return Self::from_toml(text, "");
        }
        if io::extension(path) == "toml" {
            let folder = path.parent().unwrap_or(Path::new(""));
            let scene = Self::from_toml(&io::decode_text(&io::read_file(path)?), folder);
            let mut scene = scene.map_err(|error| error.in_file(path))?;
            scene.inputs.push(path.to_owned());
            return Ok(scene);
        }
        if path.extension().is_none() && !path.exists() {
            let names = Self::builtin_names().collect::<Vec<_>>().join(", ");
            return Err(Error::io(
                path,
                "read",
                format_args!("there is no such file; the built-in scenes are {names}"),
            ));
        }
        Self::of_asset(Asset::load(path, &Request::default())?, DAffine3::IDENTITY)
    }

    /// Reads a scene file's text. Its paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        file::read(text, folder.as_ref())
    }

    /// The names of the scenes that are compiled in.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::SCENES.iter().map(|&(name, _)| name)
    }

    /// Whether [`open`](Self::open) takes this for a bare mesh or model.
    #[cfg(feature = "app")]
    pub(crate) fn is_bare_mesh(path: &Path) -> bool {
        builtin::scene(path).is_none() && io::extension(path) != "toml" && path.exists()
    }

    pub(crate) fn of_asset(mut asset: Asset, placement: DAffine3) -> Result<Self> {
        asset.place(placement)?;
        let mut scene = Self::default();
        scene.add_asset(asset, Material::default())?;
        scene.warn_of_stiffness();
        Ok(scene)
    }

    pub(crate) fn add_asset(&mut self, asset: Asset, material: Material) -> Result<BodyId> {
        let Asset {
            name,
            mesh,
            look,
            origin,
            warnings,
            inputs,
        } = asset;
        self.inputs.extend(inputs);
        self.warnings.extend(warnings);
        self.warnings.extend(mesh_warnings(&mesh, &name));
        let id = self.add(Body::new(mesh, material)?, look);
        self.origins.extend(origin.map(|origin| (id, origin)));
        Ok(id)
    }

    /// Adds a body to the world, with a skin.
    pub fn add(&mut self, body: Body, look: Look) -> BodyId {
        let id = self.world.add(body);
        self.skins.insert(id, Skin::new(look));
        id
    }

    /// How a body is drawn.
    pub fn look_mut(&mut self, body: BodyId) -> &mut Look {
        &mut self.skins.entry(body).or_default().look
    }

    /// Puts UVs and textures on a body. Wedge coords switch it to Per-Wedge; if they are not for its mesh as
    /// that now is, nothing changes.
    pub fn assign(&mut self, body: BodyId, texturing: &Texturing) -> Result<()> {
        let absent = || {
            Error::new(
                ErrorKind::NoSimulationMesh,
                "there is no simulation mesh: the body was removed",
            )
        };
        let target = self.world.get_mut(body).ok_or_else(absent)?;
        if let Some(coords) = &texturing.wedge_coords {
            target.edit_attributes(|mesh| coords.apply(mesh))?;
        }
        dress(self.look_mut(body), texturing);
        self.inputs
            .extend(texturing.files.iter().chain(&texturing.originals).cloned());
        Ok(())
    }

    /// Drops a body's wedge UVs, with the normal and ORM maps that need them, and returns it to Per-Particle.
    pub fn clear_wedge_coords(&mut self, body: BodyId) {
        self.world
            .get_mut(body)
            .into_iter()
            .for_each(|body| body.edit_attributes(TetMesh::clear_wedge_uvs));
        let look = self.look_mut(body);
        (look.uv_storage, look.normal_map, look.orm_map) = (UvStorage::PerParticle, None, None);
    }

    /// Adds a model that is only drawn, as for comparing a bake with its original. Nothing touches it.
    pub fn show(&mut self, model: &Surface) {
        self.props.push(Prop::of(model, Style::Solid));
    }

    /// Rebuilds every body's skin, and gives them in the order of the bodies.
    pub fn rebuild_skins(&mut self) -> impl Iterator<Item = (BodyId, &Skin)> {
        self.rebuild_for(0);
        self.skins()
    }

    /// The same, for an adapter that can run the rings of skins with up to so many vertices.
    pub(crate) fn rebuild_for(&mut self, capacity: usize) {
        for (id, body) in self.world.bodies() {
            self.skins
                .entry(id)
                .or_default()
                .rebuild_for(body, capacity);
        }
        self.stand_ins.follow(&self.world, &self.skins);
    }

    /// Goes back to the frame of `start`, with each body as it is there.
    #[cfg(feature = "app")]
    pub(crate) fn restart(&mut self, start: &World) {
        let frame = self.world.frame() as f64;
        for scripted in &self.timeline.colliders {
            if let Some(collider) = self.world.collider_mut(scripted.collider) {
                let travelled =
                    scripted.motion.offset(frame) - scripted.motion.offset(start.frame() as f64);
                collider.set_pose(collider.position() - travelled, collider.rotation());
            }
        }
        self.world.restart(start);
    }

    /// Those of the colliders and rings too, as they were at the last rebuild.
    #[cfg(feature = "render")]
    pub(crate) fn all_props(&self) -> impl Iterator<Item = &Prop> {
        self.props.iter().chain(self.stand_ins.all())
    }

    pub(crate) fn skins(&self) -> impl Iterator<Item = (BodyId, &Skin)> {
        self.world
            .bodies()
            .filter_map(|(id, _)| Some((id, self.skins.get(&id)?)))
    }

    /// Makes this frame's cuts, moves its pins and colliders, and steps the world.
    pub fn step(&mut self) {
        self.timeline.apply(&mut self.world);
        self.world.step();
    }

    /// As [`World::advance`], with the timeline.
    pub fn advance(&mut self, elapsed: f64) -> u32 {
        let steps = self.world.steps_due(elapsed);
        (0..steps).for_each(|_| self.step());
        steps
    }

    /// What the flesh exerted on each named pin and collider in the last step. Those that share a name add up.
    pub fn forces(&self) -> BTreeMap<&str, DVec3> {
        self.timeline.forces(&self.world)
    }

    /// The tension of each physical `[[ring]]` in the last step, in newtons, by its name or else as `ring0`, `ring1`...
    pub fn tensions(&self) -> BTreeMap<String, f64> {
        self.timeline.tensions(&self.world)
    }

    /// What was odd about the input, though not wrong enough to stop it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The box around all that is in it now.
    pub fn bounds(&self) -> Bounds {
        let bodies = self
            .world
            .bodies()
            .filter(|(_, body)| body.mesh().tet_count() > 0);
        let boxes = bodies
            .map(|(_, body)| body.bounds())
            .chain(self.props.iter().map(Prop::bounds))
            .chain(
                self.world
                    .colliders()
                    .map(|(_, collider)| collider.bounds()),
            );
        Bounds::around(boxes.flat_map(|bounds| [bounds.min, bounds.max]))
    }

    /// The scene's own camera, or one that frames the bodies in a picture of this width over height.
    pub fn view(&self, aspect: f64) -> Camera {
        self.camera
            .unwrap_or_else(|| Camera::framing(self.bounds(), aspect))
    }

    fn warn_of_stiffness(&mut self) {
        let (wanted, used) = (self.world.wanted_substeps(), self.world.substeps());
        if self.world.settings().substeps.is_none() && wanted > f64::from(used) {
            self.warnings.push(format!(
                "the material needs about {wanted:.0} substeps on this mesh and gets {used}, so it will be softer \
                 than it should; set `substeps`, or use a coarser mesh"
            ));
        }
    }
}

/// For a mesh that has been scaled and placed.
pub(crate) fn mesh_warnings(mesh: &TetMesh, name: &str) -> Vec<String> {
    let (repairs, length) = (mesh.repairs(), mesh.bounds().size().max_element());
    let damaged = repairs.inverted_tets
        + repairs.flat_tets
        + repairs.dropped_tets
        + repairs.skipped_solids
        + repairs.shared_cells
        > 0;
    let units = format!(
        "{name}: the mesh is {length:.1} m long. Units are metres: if it is in millimetres, give its body \
         `scale = 0.001`, or a `size`, in a scene file"
    );
    [
        damaged.then(|| format!("{name}: {repairs}")),
        (length > PLAUSIBLE_LENGTH).then_some(units),
    ]
    .into_iter()
    .flatten()
    .collect()
}
