//! What the window keeps from one frame to the next.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{ColorImage, TextureHandle};
use glam::{DAffine3, DQuat};

use super::inputs::{Files, Inputs, Settings};
use crate::app::job::Job;
use crate::app::picker::PathField;
use crate::bake::Baked;
use crate::error::Result;
use crate::io;
use crate::scene::Origin;
use crate::world::BodyId;

#[derive(Default)]
pub(in crate::app) struct BakeWindow {
    pub(super) mesh: PathField,
    pub(super) original: PathField,
    pub(super) albedo: PathField,
    pub(super) settings: Settings,
    pub(super) hides_preview: bool,

    /// The files that were last asked to be loaded.
    pub(super) asked: Files,
    pub(super) loading: Job<Inputs>,
    pub(super) inputs: Option<Arc<Inputs>>,

    /// The settings for which a preview was last started.
    pub(super) previewed: Option<Settings>,
    pub(super) previewing: Job<Preview<ColorImage>>,
    pub(super) preview: Option<Preview<TextureHandle>>,

    /// The body that shows the preview in the viewport, and whether it has the latest one.
    pub(super) preview_body: Option<BodyId>,
    pub(super) is_preview_assigned: bool,
    /// That body's rotation from its rest shape.
    pub(super) turn: DQuat,
    /// From the coordinates of the mesh's file to where that body is now.
    pub(super) to_world: DAffine3,

    pub(super) baking: Job<FinishedBake>,
    /// The message or the error that the footer shows.
    pub(super) outcome: Option<Result<String>>,
}

/// A bake of low resolution, and a picture of its atlas, first as pixels and then as a texture.
pub(super) struct Preview<Picture> {
    pub baked: Baked,
    pub atlas: Picture,
}

/// A bake that has been saved, and what it was made from.
pub(super) struct FinishedBake {
    pub baked: Baked,
    pub inputs: Inputs,
}

impl BakeWindow {
    /// Starts with the file that the selected body came from.
    pub fn new(origin: Option<&Origin>) -> Self {
        let mut window = Self::default();
        match origin {
            Some(origin) if origin.is_model => window.original.set(&origin.file),
            Some(origin) => window.mesh.set(&origin.file),
            None => {}
        }
        window
    }

    /// Puts a dropped file in the field that its extension suggests.
    pub fn take_file(&mut self, path: &Path) {
        let field = match io::extension(path).as_str() {
            "obj" | "gltf" | "glb" | "fbx" | "stl" | "ply" | "vtp" => &mut self.original,
            extension if io::IMAGE_EXTENSIONS.contains(&extension) => &mut self.albedo,
            _ => &mut self.mesh,
        };
        field.set(path);
    }

    pub(super) fn files(&self) -> Files {
        Files {
            mesh: self.mesh.path(),
            original: self.original.path(),
            albedo: self.albedo.path(),
        }
    }
}
