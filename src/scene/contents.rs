//! What a scene holds, and how it is added to, stepped and drawn.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use glam::DAffine3;

use super::asset::{Asset, dress, mesh_warnings};
use super::camera::Camera;
use super::items::Item;
use super::lighting::Lighting;
use super::object::Object;
use super::origin::Origin;
use super::prop::Prop;
use super::stand_ins::StandIns;
use super::timeline::Timeline;
use crate::bake::Texturing;
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{Bounds, Tag, TetMesh};
use crate::sim::{Body, Material, SoftPart};
use crate::skin::{Look, ModelSkin, Skin, UvStorage};
use crate::surface::Surface;
use crate::world::{BodyId, World};
use crate::zone::Zone;

/// A [`World`], a [`Skin`] for each of its bodies, names for its [`Object`]s, and a [`Timeline`] of
/// the cuts and movements that are to come.
///
/// ```
/// let text = r#"
///     [[body]]
///     mesh = "builtin:beam"
///     center = [0, 1, 0]
///     pin = [{ name = "clamp", tag = 4 }]
/// "#;
/// let mut scene = tetskin::Scene::from_toml(text, ".")?;
/// for _ in 0..10 {
///     scene.step();
/// }
/// assert!(scene.forces()["clamp"].y < 0.0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The simulation. Its frame is the timeline's too, so a snapshot put here rewinds both.
    pub world: World,
    /// `None` frames whatever there is.
    pub camera: Option<Camera>,
    /// How it is lit, and what is behind it.
    pub lighting: Lighting,
    /// The frames that the app plays and records, and at whose end `tetskin run` stops. Stepping takes no notice of it.
    pub range: Option<Range<u64>>,
    pub(super) skins: BTreeMap<BodyId, Skin>,
    pub(crate) origins: BTreeMap<BodyId, Origin>,
    /// Where the regions that can be moved are. One that a model gave its shape is known only by its tets.
    pub(crate) zones: BTreeMap<(BodyId, Tag), Zone>,
    pub(crate) props: Vec<Prop>,
    pub(crate) stand_ins: StandIns,
    /// The files that it was read from, which exports must not overwrite.
    pub(crate) inputs: Vec<PathBuf>,
    pub(super) timeline: Timeline,
    /// A name outlasts its object, so that a trace keeps its columns and a rewind finds it again.
    pub(super) names: BTreeMap<Object, String>,
    /// The names of the items that report nothing.
    pub(super) labels: BTreeMap<Item, String>,
    pub(super) hidden: BTreeSet<Item>,
    pub(super) warnings: Vec<String>,
}

impl Scene {
    /// A scene of one body.
    pub(crate) fn of_asset(
        mut asset: Asset,
        placement: DAffine3,
        material: Material,
    ) -> Result<Self> {
        asset.place(placement)?;
        let mut scene = Self::default();
        scene.add_asset(asset, material)?;
        scene.warn_of_stiffness();
        scene.measure_depths();
        Ok(scene)
    }

    pub(crate) fn add_asset(&mut self, asset: Asset, material: Material) -> Result<BodyId> {
        self.inputs.extend(asset.inputs);
        self.warnings.extend(asset.warnings);
        self.warnings
            .extend(mesh_warnings(&asset.mesh, &asset.name));
        let mut body = Body::new(asset.mesh, material)?;
        if let Some(model) = &asset.rigged {
            body.bind_rig(model)?;
        }
        let model = asset.model.map(|model| ModelSkin::bind(&model, &mut body));
        let model = model.transpose().map_err(|error| error.at("`skin`"))?;
        let id = self.add(body, asset.look);
        if let Some(model) = model {
            self.add_model_skin(id, model);
        }
        if let Some(origin) = asset.origin {
            self.origins.insert(id, origin);
        }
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

    /// Puts UVs and textures on a body. Wedge coords switch it to Per-Wedge; if they are not for
    /// its mesh as that now is, nothing changes. They go on its boundary, which is then what is shown.
    pub fn assign(&mut self, body: BodyId, texturing: &Texturing) -> Result<()> {
        let Some(target) = self.world.get_mut(body) else {
            let cause = "there is no simulation mesh: the body was removed";
            return Err(Error::new(ErrorKind::NoSimulationMesh, cause));
        };
        if let Some(coords) = &texturing.wedge_coords {
            target.edit_attributes(|mesh| coords.apply(mesh))?;
        }
        let skin = self.skins.entry(body).or_default();
        dress(&mut skin.look, texturing);
        skin.look.model &= skin.model().is_none();
        self.inputs.extend_from_slice(&texturing.files);
        self.inputs.extend(texturing.originals.iter().cloned());
        Ok(())
    }

    /// Drops a body's wedge UVs, with the normal and ORM maps that need them, and returns it to
    /// Per-Particle.
    pub fn clear_wedge_coords(&mut self, body: BodyId) {
        if let Some(body) = self.world.get_mut(body) {
            body.edit_attributes(TetMesh::clear_wedge_uvs);
        }
        let look = self.look_mut(body);
        look.uv_storage = UvStorage::PerParticle;
        look.normal_map = None;
        look.orm_map = None;
    }

    /// Adds a model that is only drawn, as for comparing a bake with its original. Nothing touches it.
    /// It is a scene file's `[[prop]]`, and is saved as one.
    pub fn show(&mut self, model: &Surface) {
        self.props.push(Prop::kept(model));
    }

    /// Rebuilds every body's skin, with its [model's](Skin::model) if it has one, and gives them in the
    /// order of the bodies.
    pub fn rebuild_skins(&mut self) -> impl Iterator<Item = (BodyId, &Skin)> {
        for (id, body) in self.world.bodies() {
            let skin = self.skins.entry(id).or_default();
            skin.rebuild(body);
            skin.rebuild_model(body);
        }
        self.stand_ins.follow(&self.world, &self.skins);
        self.skins()
    }

    /// As [`rebuild_skins`](Self::rebuild_skins), for one body. It gives `None` if that has been removed.
    pub fn rebuild_skin(&mut self, id: BodyId) -> Option<&Skin> {
        let body = self.world.get(id)?;
        let skin = self.skins.entry(id).or_default();
        skin.rebuild(body);
        skin.rebuild_model(body);
        Some(skin)
    }

    /// A skin measures depth from the first shape that it sees, which must be the uncut one.
    pub(super) fn measure_depths(&mut self) {
        self.rebuild_on_cpu();
    }

    /// Rebuilds the skins that are shown in full, leaving no rings to a graphics adapter.
    pub(crate) fn rebuild_on_cpu(&mut self) {
        self.rebuild_for(0);
    }

    /// Rebuilds them for a graphics adapter, which applies the rings itself on skins of up
    /// to `capacity` vertices.
    pub(crate) fn rebuild_for(&mut self, capacity: usize) {
        for (id, body) in self.world.bodies() {
            let skin = self.skins.entry(id).or_default();
            skin.rebuild_for(body, capacity);
        }
        self.stand_ins.follow(&self.world, &self.skins);
    }

    /// The skins as they were at the last rebuild, in the order of the bodies.
    pub(crate) fn skins(&self) -> impl Iterator<Item = (BodyId, &Skin)> {
        self.world
            .bodies()
            .filter_map(|(id, _)| Some((id, self.skins.get(&id)?)))
    }

    /// The skins of the bodies that are not hidden.
    #[cfg(feature = "render")]
    pub(crate) fn visible_skins(&self) -> impl Iterator<Item = (BodyId, &Skin)> {
        self.skins()
            .filter(|&(id, _)| self.is_visible(Item::Body(id)))
    }

    /// The props that are not hidden, and those that stand in for items as of the last rebuild.
    #[cfg(feature = "render")]
    pub(crate) fn visible_props(&self) -> impl Iterator<Item = (Option<Item>, &Prop)> {
        let props = self.props.iter().filter(|prop| prop.is_visible);
        let stand_ins = self
            .stand_ins
            .all()
            .filter(|&(object, _)| self.is_visible(object.into()))
            .map(|(object, prop)| (Some(object.into()), prop));
        props.map(|prop| (None, prop)).chain(stand_ins)
    }

    /// Makes this frame's cuts, moves its pins and colliders, and steps the world.
    pub fn step(&mut self) {
        self.timeline.apply(&mut self.world);
        self.world.step();
    }

    /// How long so many frames take, at the present time step.
    pub(crate) fn seconds_for(&self, frames: u64) -> f64 {
        frames as f64 * self.world.settings().time_step
    }

    /// As [`World::advance`], with the timeline.
    pub fn advance(&mut self, elapsed: f64) -> u32 {
        self.world
            .advance_with(elapsed, |world| self.timeline.apply(world))
    }

    /// What was odd about the input, though not wrong enough to stop it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The box around all that is in it now.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of(|_| true, |_| true)
    }

    /// The same, less what is hidden.
    #[cfg(feature = "render")]
    pub(crate) fn visible_bounds(&self) -> Bounds {
        self.bounds_of(|item| self.is_visible(item), |prop| prop.is_visible)
    }

    fn bounds_of(&self, counts: impl Fn(Item) -> bool, prop_counts: fn(&&Prop) -> bool) -> Bounds {
        let bodies = self
            .world
            .bodies()
            .filter(|&(id, body)| counts(Item::Body(id)) && body.mesh().tet_count() > 0)
            .map(|(_, body)| body.bounds());
        let props = self.props.iter().filter(prop_counts).map(Prop::bounds);
        let colliders = self
            .world
            .colliders()
            .filter(|&(id, _)| counts(Item::Collider(id)))
            .map(|(_, collider)| collider.bounds());
        let boxes = bodies.chain(props).chain(colliders);
        Bounds::around(boxes.flat_map(|bounds| [bounds.min, bounds.max]))
    }

    /// The scene's own camera, or one that frames the bodies in a picture of this width over height.
    pub fn view(&self, aspect: f64) -> Camera {
        self.camera
            .unwrap_or_else(|| Camera::framing(self.bounds(), aspect))
    }

    /// Warns if the automatic choice of substeps is capped below what a material needs.
    pub(super) fn warn_of_stiffness(&mut self) {
        let settings = self.world.settings();
        if settings.substeps.is_none() {
            for (number, (id, body)) in self.world.bodies().enumerate() {
                let parts = self.world.soft_parts(id);
                self.warnings.extend(
                    parts
                        .iter()
                        .map(|part| softness_warning(part, body, number)),
                );
            }
        }
        let wanted = self.world.wanted_substeps() * settings.step_in_frames();
        let used = self.world.substeps();
        if settings.substeps.is_none() && wanted > f64::from(used) {
            self.warnings.push(format!(
                "the material needs about {wanted:.0} substeps on this mesh and gets {used}, so it \
                 will be softer than it should; set `substeps`, or use a coarser mesh"
            ));
        }
    }
}

fn softness_warning(part: &SoftPart, body: &Body, number: usize) -> String {
    let SoftPart { tag, softness } = *part;
    let names = body.mesh().tag_names().iter();
    let name = names
        .filter(|name| name.dimension == 3)
        .find(|name| name.tag == tag);
    let subject = match name {
        _ if body.regions().is_empty() => format!("body {number}"),
        Some(name) => format!("the region {:?} (tag {tag}) of body {number}", name.name),
        None => format!("the region with tag {tag} of body {number}"),
    };
    format!(
        "{subject} needs more substeps than it gets, so it will be about {softness:.1} times softer than it \
         should; set `substeps`, or use a coarser mesh"
    )
}
