//! The Bake button: asking before files are replaced, baking in full, and putting that on the body.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Ui};

use super::inputs::{Inputs, Settings, Target};
use super::state::{BakeWindow, FinishedBake};
use crate::app::dialog::choose;
use crate::app::job::Job;
use crate::app::session::Session;
use crate::app::state::{App, Leaving};
use crate::app::widgets::{error_label, main_button};
use crate::bake::{Baked, Texturing};
use crate::error::Result;
use crate::io::{self, FileTransaction, Grid};
use crate::scene::Item;
use crate::uv::Mapping;
use crate::world::BodyId;

impl BakeWindow {
    pub(super) fn actions(&mut self, ui: &mut Ui, user: &Session) {
        match &self.outcome {
            Some(Ok(message)) => {
                ui.label(message);
            }
            Some(Err(error)) => error_label(ui, error),
            None => {}
        }
        let label = match (self.mesh.path(), self.home()) {
            (None, Some(new)) => {
                let name = new.file_name().unwrap_or_default().display();
                format!("Also save the tets as {name}, with the maps")
            }
            _ => "Also write the maps beside the mesh".to_owned(),
        };
        ui.checkbox(&mut self.writes_files, label);
        self.baking.show(ui);
        if !self.baking.is_running() && main_button(ui, "Bake") {
            let home = self.home().filter(|_| self.writes_files);
            self.replaced = home
                .as_deref()
                .map_or(Vec::new(), |home| self.files_at(home));
            if self.replaced.is_empty() {
                self.start_bake(home, user);
            }
        }
    }

    /// The mesh's file, beside which the maps go. A body that has none would get one beside the original.
    fn home(&self) -> Option<PathBuf> {
        let beside_original = || Some(self.original.path()?.with_extension("vtu"));
        self.mesh.path().or_else(beside_original)
    }

    /// The files that are where a bake would write.
    fn files_at(&self, home: &Path) -> Vec<PathBuf> {
        let mut files = Texturing::files_beside(home);
        if self.mesh.path().is_none() && home.exists() {
            files.insert(0, home.to_owned());
        }
        files
    }

    pub(super) fn ask_about_replacing(&mut self, ctx: &egui::Context, user: &Session) {
        if self.replaced.is_empty() {
            return;
        }
        let names: Vec<_> = self
            .replaced
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        let buttons = ["Replace", "Bake without Writing", "Cancel"];
        match choose(ctx, "Replace these files?", &names.join("\n"), &buttons) {
            Some(0) => self.start_bake(self.home(), user),
            Some(1) => self.start_bake(None, user),
            Some(_) => {}
            None => return,
        }
        self.replaced.clear();
    }

    /// With no `home`, no file is written.
    fn start_bake(&mut self, home: Option<PathBuf>, user: &Session) {
        let files = self.files();
        let target = Target::find(user, &files, self.body);
        let settings = self.settings;
        let is_first_beside = home.is_some() && files.mesh.is_some() && self.replaced.is_empty();
        self.baking = Job::start("Baking", move |progress| {
            // The files are read again, since an editor may have saved them since the preview.
            let inputs = Inputs::load(files, target)?;
            let baked = inputs.bake(settings, progress)?;
            let destination = match home {
                Some(home) => write(&baked, &inputs, settings, &home)?,
                None => "onto the body",
            };
            Ok(FinishedBake {
                baked,
                inputs,
                settings,
                destination,
                is_first_beside,
            })
        });
    }

    /// Once a bake has finished, puts it on the user's own body, as one undo step.
    pub(super) fn poll_bake(&mut self, ctx: &egui::Context, app: &mut App) -> Result<()> {
        let Some(finished) = self.baking.finished(ctx).transpose()? else {
            return Ok(());
        };
        self.hides_preview = true;
        self.preview_body = None;
        app.end_preview();
        let in_scene = |&body: &BodyId| app.session.scene().world.get(body).is_some();
        if let Some(body) = finished.inputs.body.filter(in_scene) {
            finished.put_on(&mut app.session, body, &app.workspace.new_folder()?)?;
        } else {
            open_alone(&finished, app)?;
        }
        let FinishedBake {
            baked, destination, ..
        } = &finished;
        self.outcome = Some(Ok(format!("Baked {destination}: {baked}.")));
        // The body has other UVs than when the inputs were loaded.
        self.start_loading(&app.session);
        Ok(())
    }
}

impl FinishedBake {
    /// Gives a body the UVs and the maps, and has it remember where they came from.
    fn put_on(&self, session: &mut Session, body: BodyId, folder: &Path) -> Result<()> {
        let mut scene = session.textured(body, &self.baked.texturing)?;
        let mut original = self.inputs.origin.clone();
        original.placement = self.settings.alignment.transform();
        if let Some(origin) = scene.origins.get_mut(&body) {
            origin.original = Some(Box::new(original));
        }
        if self.is_first_beside
            && let Some(entry) = session.stage.entry_of(Item::Body(body))
        {
            session.ignore_side_files(entry);
        }
        session.take_body_from("Bake UVs", scene, body, folder)?;
        session.unwrapped = session
            .selection
            .filter(|_| self.settings.layout.mapping == Mapping::Keep);
        Ok(())
    }
}

/// Opens the mesh in place of the scene, which has no body that can take the bake.
fn open_alone(finished: &FinishedBake, app: &mut App) -> Result<()> {
    let mut session = finished.inputs.lone_session()?;
    let body = session.require_body()?;
    finished.put_on(&mut session, body, &app.workspace.new_folder()?)?;
    if app.is_unsaved() {
        app.leave(Leaving::For(Box::new(session.into())));
    } else {
        app.replace_session(session);
    }
    Ok(())
}

/// Writes the maps beside `home`, and the mesh there too if it has no file. Says where the bake went.
fn write(baked: &Baked, inputs: &Inputs, settings: Settings, home: &Path) -> Result<&'static str> {
    let mut transaction = FileTransaction::sparing(&inputs.original.files);
    if inputs.mesh_file.is_none() {
        Grid::of(inputs.mesh(settings)).stage(home, &mut transaction)?;
    } else if let Some(coords) = &baked.texturing.wedge_coords
        && coords.apply(&mut io::load_tets(home)?).is_err()
    {
        return Ok("onto the body alone, since it differs from the mesh in its file");
    }
    baked.texturing.stage(home, &mut transaction)?;
    transaction.commit()?;
    Ok("beside the mesh")
}
