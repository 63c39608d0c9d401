//! The modal dialogs, and the actions for which a file can be chosen.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::picker::Picker;
use crate::error::Error;
use crate::io;
use crate::uv::ParticleImport;

/// What is to be done with a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Open,
    AddBody,
    AddCollider,
    RingModel,
    AssignCoords,
    SaveCoords,
    AssignAlbedo,
    Save,
    Export,
    Screenshot,
    Record,
    /// With no method, a UV is imported for each wedge.
    ImportUvs(Option<ParticleImport>),
}

pub(super) enum Dialog {
    /// Asks for a file.
    Pick(Action, Picker),
    /// Asks whether a file that exists may be overwritten.
    Replace(Action, PathBuf),
    Failure(Error),
    /// Asks whether to save the scene before leaving it.
    Unsaved,
    Shortcuts,
}

impl Action {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a scene, a tet mesh or a model",
            Self::AddBody => "Add a tet mesh or a model as a body",
            Self::AddCollider => "Add a model as a collider",
            Self::RingModel => "Give the ring a model's shape, with its hole along Y",
            Self::AssignCoords => "Assign wedge coords (.tetuv)",
            Self::SaveCoords => "Save wedge coords (.tetuv)",
            Self::AssignAlbedo => "Assign a texture",
            Self::Export => "Export the skin (.glb, .obj) or the tets (.vtu, .msh)",
            Self::Save => "Save the scene (.toml)",
            Self::Screenshot => "Save a screenshot (.png)",
            Self::Record => {
                "Record a shot (.glb, .usda), pictures (.gif, name_####.png) or tets (.pvd)"
            }
            Self::ImportUvs(_) => "Import UVs from a model",
        }
    }

    /// The extension that a name without one gets. It is `None` if the action writes no file.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::SaveCoords => Some("tetuv"),
            Self::Save => Some("toml"),
            Self::Export => Some("obj"),
            Self::Screenshot => Some("png"),
            Self::Record => Some("gif"),
            _ => None,
        }
    }

    pub fn for_dropped(path: &Path) -> Self {
        match io::extension(path).as_str() {
            "tetuv" => Self::AssignCoords,
            extension if io::IMAGE_EXTENSIONS.contains(&extension) => Self::AssignAlbedo,
            _ => Self::Open,
        }
    }
}

/// Shows a question, and gives the index of the button that was pressed, if any. Escape counts as
/// the last button.
pub(super) fn choose(
    ctx: &egui::Context,
    title: &str,
    text: &str,
    buttons: &[&str],
) -> Option<usize> {
    let dialog = egui::Modal::new(egui::Id::unique("question")).show(ctx, |ui| {
        ui.set_max_width(f32::min(480.0, ctx.content_rect().width() - 40.0));
        ui.heading(title);
        ui.add(egui::Label::new(text).selectable(true));
        ui.horizontal(|ui| {
            let mut pressed = None;
            for (index, &text) in buttons.iter().enumerate() {
                if ui.button(text).clicked() {
                    pressed = Some(index);
                }
            }
            pressed
        })
        .inner
    });
    dialog
        .inner
        .or(dialog.should_close().then_some(buttons.len() - 1))
}
