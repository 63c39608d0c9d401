//! The scene file's top level, and the order in which its tables are applied.

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::body::BodyTable;
use super::camera::CameraTable;
use super::collider::ColliderTable;
use super::cut::CutTable;
use super::grab::GrabTable;
use super::lighting::LightingTable;
use super::noise::NoiseTable;
use super::prop::PropTable;
use super::ring::RingTable;
use super::source::Source;
use super::tie::TieTable;
use super::timeline::TimelineTable;
use super::values::{all_unspanned, unspanned};
use super::world::WorldTable;
use crate::error::{Result, ensure};
use crate::limits;
use crate::scene::contents::Scene;
use crate::scene::save::side_files::SideFiles;
use crate::scene::save::tetbody;

pub(in crate::scene) const FORMAT: u32 = 1;

/// This is read first and alone, since a later format may have keys that this one would refuse.
#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<u32>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scene) struct SceneFile {
    format: Option<u32>,
    world: Option<Spanned<WorldTable>>,
    timeline: Option<Spanned<TimelineTable>>,
    camera: Option<Spanned<CameraTable>>,
    lighting: Option<Spanned<LightingTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    body: Vec<Spanned<BodyTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cut: Vec<Spanned<CutTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    collider: Vec<Spanned<ColliderTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    noise: Vec<Spanned<NoiseTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ring: Vec<Spanned<RingTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    prop: Vec<Spanned<PropTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tie: Vec<Spanned<TieTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grab: Vec<Spanned<GrabTable>>,
}

impl SceneFile {
    pub fn parse(source: &Source) -> Result<Self> {
        ensure!(!source.text.trim().is_empty(), "it is empty");
        if let Some(format) = source.parse::<Version>()?.format {
            source.within(&format, |&format| {
                ensure!(
                    format == FORMAT,
                    "the file has format {format}, and this version of tetskin reads format {FORMAT}"
                );
                Ok(())
            })?;
        }
        let file: Self = source.parse()?;
        let tables = file.body.len()
            + file.collider.len()
            + file.noise.len()
            + file.ring.len()
            + file.prop.len()
            + file.tie.len()
            + file.grab.len();
        limits::SCENE_TABLES.check(tables)?;
        Ok(file)
    }

    pub fn build(&self, source: &Source) -> Result<Scene> {
        let mut scene = Scene::default();
        self.apply(&mut scene, source)?;
        scene.measure_depths();
        if self.body.is_empty() {
            scene.warnings.push("the scene has no [[body]]".to_owned());
        }
        Ok(scene)
    }

    /// Applies the tables. The order matters: scripts need the world's frame, rings and ties need
    /// their bodies, and the camera frames all the rest.
    pub fn apply(&self, scene: &mut Scene, source: &Source) -> Result<()> {
        if let Some(table) = &self.world {
            source.within(table, |table| table.apply(&mut scene.world))?;
        }
        let mut saved_states = Vec::new();
        let mut saved_bodies = Vec::new();
        for table in &self.body {
            let added = BodyTable::apply(table, scene, source)?;
            if let Some(state) = added.saved_state {
                saved_states.push((added.id, state));
                saved_bodies.push((added.id, table.get_ref()));
            }
        }
        source.apply_each(&self.collider, scene, |table, scene| {
            table.apply(scene, source)
        })?;
        source.apply_each(&self.noise, scene, NoiseTable::apply)?;
        source.apply_each(&self.ring, scene, |table, scene| table.apply(scene, source))?;
        source.apply_each(&self.cut, scene, CutTable::apply)?;
        source.apply_each(&self.tie, scene, TieTable::apply)?;
        source.apply_each(&self.grab, scene, GrabTable::apply)?;
        for table in &self.prop {
            source.within(table, |table| table.apply(scene, source))?;
        }
        if let Some(table) = &self.timeline {
            source.within(table, |table| table.apply(scene))?;
        }
        if let Some(table) = &self.lighting {
            source.within(table, |table| table.apply(scene, source))?;
        }
        if let Some(table) = &self.camera {
            source.within(table, |table| table.apply(scene))?;
        }

        // Every object exists now, so saved bodies can restore the state that depends on them.
        let checksum = tetbody::scene_checksum(source.text);
        scene
            .warnings
            .extend(tetbody::resume(&mut scene.world, &saved_states, checksum)?);

        for (id, table) in saved_bodies {
            table.alter_saved(scene, id, source)?;
        }
        if !self.body.is_empty() {
            scene.warn_of_stiffness();
        }
        Ok(())
    }

    /// Describes a scene as it is now. Its skins must have been rebuilt.
    pub fn of(scene: &Scene, files: &mut SideFiles) -> Result<Self> {
        let world = &scene.world;
        debug_assert_eq!(scene.skins().count(), world.bodies().count());

        let mut bodies = Vec::new();
        let mut rings = Vec::new();
        for (number, (id, skin)) in scene.skins().enumerate() {
            bodies.push(unspanned(BodyTable::of(scene, id, skin, number, files)?));
            for (ring_id, ring) in world.body(id).rings() {
                let table = RingTable::of(scene, id, ring_id, ring, number, rings.len(), files)?;
                rings.push(unspanned(table));
            }
        }
        let mut props = Vec::new();
        for prop in scene.props.iter().filter(|prop| prop.is_saved) {
            props.push(unspanned(PropTable::of(prop, props.len(), files)?));
        }
        let fields = world
            .fields()
            .map(|(id, field)| unspanned(NoiseTable::of(scene, id, field)));

        Ok(Self {
            format: Some(FORMAT),
            world: Some(unspanned(WorldTable::of(world)?)),
            timeline: TimelineTable::of(scene).map(unspanned),
            camera: scene.camera.map(CameraTable::of).map(unspanned),
            lighting: LightingTable::of(&scene.lighting, files)?.map(unspanned),
            body: bodies,
            cut: all_unspanned(CutTable::all_of(scene)),
            collider: all_unspanned(ColliderTable::all_of(scene, files)?),
            noise: fields.collect(),
            ring: rings,
            prop: props,
            tie: all_unspanned(TieTable::all_of(scene)),
            grab: all_unspanned(GrabTable::all_of(scene)),
        })
    }
}
