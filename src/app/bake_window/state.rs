//! What the window keeps from one frame to the next.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{ColorImage, TextureHandle};
use glam::{DAffine3, DQuat};

use super::guess;
use super::inputs::{Files, Inputs, Settings};
use crate::app::handles::Alignment;
use crate::app::job::Job;
use crate::app::picker::{self, PathField};
use crate::app::session::Session;
use crate::bake::Baked;
use crate::error::Result;
use crate::io;
use crate::uv::Mapping;
use crate::world::BodyId;

#[derive(Default)]
pub(in crate::app) struct BakeWindow {
    /// The body that the window was opened on. It is what is baked while `mesh` is empty.
    pub(super) body: Option<BodyId>,
    pub(super) mesh: PathField,
    pub(super) original: PathField,
    pub(super) albedo: PathField,
    pub(super) settings: Settings,
    pub(super) hides_preview: bool,
    /// Whether a bake goes into files, as well as onto the body.
    pub(super) writes_files: bool,
    /// Whether the original was only guessed at, so that its alignment is to be guessed too.
    pub(super) guesses_alignment: bool,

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
    /// The mesh by itself, if it is not in the user's scene.
    pub(super) lone: Option<Box<Session>>,
    /// That body's rotation from its rest shape.
    pub(super) turn: DQuat,
    /// From the coordinates of the mesh's file to where that body is now.
    pub(super) to_world: DAffine3,

    /// The files that a bake would replace, while the user is being asked about them.
    pub(super) replaced: Vec<PathBuf>,
    pub(super) baking: Job<FinishedBake>,
    /// The message or the error that the footer shows.
    pub(super) outcome: Option<Result<String>>,
}

/// A bake of low resolution, and a picture of its atlas, first as pixels and then as a texture.
pub(super) struct Preview<Picture> {
    pub baked: Baked,
    pub atlas: Picture,
}

/// A bake at full resolution, and what it was made from.
pub(super) struct FinishedBake {
    pub baked: Baked,
    pub inputs: Inputs,
    pub settings: Settings,
    /// Tells the user where it has gone.
    pub destination: &'static str,
    /// Whether it wrote maps beside a mesh that had none.
    pub is_first_beside: bool,
}

impl BakeWindow {
    /// Starts with all that is known of where the selected body came from.
    pub fn new(session: &Session) -> Self {
        let mut window = Self {
            body: session.body_id(),
            writes_files: session.body_id().is_none(),
            ..Self::default()
        };
        if session.unwrapped.is_some() && session.unwrapped == session.body_entry() {
            window.settings.layout.mapping = Mapping::Keep;
        }
        let Some(origin) = session.origin() else {
            return window;
        };
        if !origin.is_model {
            window.mesh.set(&origin.file);
            window.writes_files = true;
        }
        if let Some(original) = &origin.original {
            window.original.set(&original.file);
            window.settings.alignment = Alignment::of(original.placement);
        } else if origin.is_model {
            window.original.set(&origin.file);
        } else if let Some(model) = guess::original_beside(&origin.file) {
            window.original.set(&model);
            window.guesses_alignment = true;
        }
        window
    }

    /// Puts a dropped file in the field that its extension suggests.
    pub fn take_file(&mut self, path: &Path) {
        let field = match io::extension(path).as_str() {
            extension if picker::MODEL_EXTENSIONS.contains(&extension) => &mut self.original,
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
