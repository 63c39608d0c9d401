//! The scene file: its top level, and its `world`, `camera` and `cut` tables.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::body_table::BodyTable;
use super::collider_table::ColliderTable;
use super::noise_table::NoiseTable;
use super::ring_table::RingTable;
use super::source::Source;
use super::timeline::ScriptedCut;
use super::values::{Ground, Vector};
use super::{Camera, Scene};
use crate::error::ensure;
use crate::{Blade, CutMode, Result, Settings};

pub(super) const FORMAT: u32 = 1;

/// Read first and alone, since a later format may have keys that this one would refuse.
#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    #[serde(rename = "format")]
    _format: Option<u32>,
    world: Option<Spanned<WorldTable>>,
    camera: Option<Spanned<CameraTable>>,
    #[serde(default)]
    body: Vec<Spanned<BodyTable>>,
    #[serde(default)]
    cut: Vec<Spanned<CutTable>>,
    #[serde(default)]
    collider: Vec<Spanned<ColliderTable>>,
    #[serde(default)]
    noise: Vec<Spanned<NoiseTable>>,
    #[serde(default)]
    ring: Vec<Spanned<RingTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [world] table")]
struct WorldTable {
    #[serde(default)]
    frame: u64,
    gravity: Option<Vector>,
    substeps: Option<u32>,
    ground: Option<Ground>,
    friction: Option<f64>,
    sleep: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [camera] table")]
struct CameraTable {
    eye: Option<Vector>,
    target: Option<Vector>,
    fov: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[cut]] table")]
struct CutTable {
    #[serde(default)]
    frame: u64,
    frames: Option<u32>,
    #[serde(default)]
    mode: CutMode,
    blade: Vec<Vector>,
}

pub(super) fn read(text: &str, folder: &Path) -> Result<Scene> {
    ensure!(!text.trim().is_empty(), "it is empty");
    let source = Source::new(text, folder);
    if let Some(format) = toml::from_str::<Version>(text)
        .map_err(|error| source.explain(&error))?
        .format
    {
        source.within(&format, |&format| {
            ensure!(
                format == FORMAT,
                "the file has format {format}, and this version of tetskin reads format {FORMAT}"
            );
            Ok(())
        })?;
    }
    let file: SceneFile = toml::from_str(text).map_err(|error| source.explain(&error))?;

    crate::limits::SCENE_TABLES
        .check(file.body.len() + file.collider.len() + file.noise.len() + file.ring.len())?;
    let mut scene = Scene::default();
    if let Some(table) = &file.world {
        source.within(table, |table| {
            scene.world.configure(|settings| table.apply(settings))
        })?;
        scene.world.set_frame(table.get_ref().frame);
    }
    let mut saved_states = Vec::new();
    for table in &file.body {
        saved_states.extend(BodyTable::add_to(table, &mut scene, &source)?);
    }
    for table in &file.collider {
        source.within(table, |table| table.add_to(&mut scene, folder))?;
    }
    for table in &file.noise {
        scene
            .world
            .add_field(source.within(table, NoiseTable::read)?);
    }
    for table in &file.ring {
        let warning = source.within(table, |table| table.add_to(&mut scene, folder))?;
        scene.warnings.extend(
            warning
                .map(|warning| format!("line {}: {warning}", source.line_at(table.span().start))),
        );
    }
    saved_states
        .iter()
        .for_each(|(id, state)| state.restore_straps(scene.world.body_mut(*id)));
    for table in &file.cut {
        let cut = source.within(table, CutTable::read)?;
        if !cut.blade.has_area() {
            scene.warnings.push(format!(
                "line {}: the blade sweeps no area, and cuts nothing",
                source.line_at(table.span().start)
            ));
        }
        scene.timeline.cuts.push(cut);
    }
    if let Some(table) = &file.camera {
        scene.camera = Some(source.within(table, |table| table.over(scene.view(1.0)))?);
    }
    if file.body.is_empty() {
        scene.warnings.push("the scene has no [[body]]".to_owned());
    }
    scene.warn_of_stiffness();
    Ok(scene)
}

impl WorldTable {
    fn apply(&self, settings: &mut Settings) {
        settings.gravity = self.gravity.map_or(settings.gravity, Into::into);
        settings.ground = self.ground.map_or(settings.ground, Ground::height);
        settings.friction = self.friction.unwrap_or(settings.friction);
        settings.sleep = self.sleep.unwrap_or(settings.sleep);
        settings.substeps = self.substeps;
    }
}

impl CameraTable {
    fn over(&self, framing: Camera) -> Result<Camera> {
        let (eye, target) = (
            self.eye.map_or(framing.eye, Into::into),
            self.target.map_or(framing.target, Into::into),
        );
        let fov = self.fov.unwrap_or(framing.fov);
        ensure!(eye != target, "`eye` and `target` must differ");
        ensure!(
            (1.0..=150.0).contains(&fov),
            "`fov` must be from 1 to 150 degrees, not {fov}"
        );
        Ok(Camera { eye, target, fov })
    }
}

impl CutTable {
    fn read(&self) -> Result<ScriptedCut> {
        let (corners, frames) = (&self.blade, self.frames.unwrap_or(1));
        ensure!(
            corners.len() == 4,
            "`blade` needs the four corners of a quad, not {}",
            corners.len()
        );
        ensure!(frames > 0, "`frames` must be at least 1");
        let blade = Blade::sweep([corners[0], corners[1]], [corners[3], corners[2]]);
        Ok(ScriptedCut {
            frame: self.frame,
            frames,
            blade,
            mode: self.mode,
        })
    }
}
