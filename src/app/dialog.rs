//! The modal dialogs, and the actions for which a file can be chosen.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::inspector::schema::Key;
use super::picker::{Files, Picker, Request};
use super::recorder::Recorder;
use super::shot::{Medium, Shot};
use super::workspace::Abandoned;
use crate::error::Error;
use crate::io;
use crate::scene::setup::{EntryId, Kind};
use crate::uv::ParticleImport;

/// What is to be done with a file.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Open,
    AddBody,
    /// As a collider or as a prop.
    AddModel(Kind),
    SetKey(EntryId, &'static Key),
    AssignCoords,
    SaveCoords,
    AssignAlbedo,
    AssignEnvironment,
    Save,
    SaveState,
    Export,
    ExportObj,
    ExportPlot,
    Screenshot,
    Record(Medium),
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
    Recover(Abandoned),
    /// Asks for the settings of a shot, and then shows it being recorded.
    Shot(Shot),
    Recording(Box<Recorder>),
    Shortcuts,
    Messages,
}

impl Action {
    pub fn request(self) -> Request {
        match self {
            Self::Open => Request::to_read("Open a scene, a tet mesh or a model", Files::Scene),
            Self::AddBody => Request::to_read("Add a tet mesh or a model as a body", Files::Mesh),
            Self::AddModel(Kind::Prop) => Request::to_read("Add a model as a prop", Files::Mesh),
            Self::AddModel(_) => Request::to_read("Add a model as a collider", Files::Mesh),
            Self::SetKey(_, key) => Request::to_read(&key.label, key.files.unwrap_or(Files::Mesh)),
            Self::AssignCoords => Request::to_read("Assign wedge coords", Files::Coords),
            Self::AssignAlbedo => Request::to_read("Assign a texture", Files::Image),
            Self::AssignEnvironment => {
                Request::to_read("Light the scene with a panorama", Files::Panorama)
            }
            Self::ImportUvs(_) => Request::to_read("Import UVs from a model", Files::Model),
            Self::SaveCoords => Request::to_write("Save wedge coords", &["tetuv"]),
            Self::Save => Request::to_write("Save the scene with its timeline", &["toml"]),
            Self::SaveState => {
                Request::to_write("Save this frame as the start of a new scene", &["toml"])
            }
            Self::Export => Request::to_write(
                "Export this frame's skin, or its tets",
                &[
                    "glb", "gltf", "obj", "ply", "stl", "vtu", "msh", "mesh", "node",
                ],
            ),
            Self::ExportObj => Request::to_write("Export the skin, to unwrap it", &["obj"]),
            Self::ExportPlot => Request::to_write("Export the plot", &["csv"]),
            Self::Screenshot => Request::to_write("Save a screenshot", &["png"]),
            Self::Record(medium) => Request::to_write("Record the shot", medium.extensions()),
        }
    }

    pub fn for_dropped(path: &Path) -> Self {
        match io::extension(path).as_str() {
            "tetuv" => Self::AssignCoords,
            "hdr" => Self::AssignEnvironment,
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
