//! One frame of the window: its widgets, its background jobs, and its preview in the viewport.

use std::sync::Arc;

use eframe::egui::{self, Ui};
use glam::DAffine3;

use super::inputs::Inputs;
use super::state::{BakeWindow, FinishedBake, Preview};
use super::{atlas, pose};
use crate::app::handles;
use crate::app::job::Job;
use crate::app::opening::{self, Opened};
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::app::state::{App, Leaving};
use crate::app::widgets::{error_label, footer, main_button, warnings};
use crate::error::Result;
use crate::scene::Asset;

impl BakeWindow {
    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        footer(ui, |ui| self.actions(ui));
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| {
                self.fields(ui);
                if let Some(inputs) = &self.inputs {
                    warnings(ui, inputs.original.warnings());
                }
                if let Some(preview) = &self.preview {
                    warnings(ui, &preview.baked.warnings);
                    atlas::show(ui, &preview.baked, &preview.atlas);
                }
            });
        self.update_inputs(ui.ctx());
        self.update_preview(ui.ctx());
        let baked = self.poll_bake(ui.ctx(), app);
        app.report(baked);
        let shown = self.update_viewport(app);
        if app.report(shown).is_none() {
            self.hides_preview = true;
        }
    }

    /// Shows the handles that align the original, over the viewport.
    pub fn show_handles(&mut self, ui: &Ui, projection: Projection) {
        if let Some(inputs) = &self.inputs
            && self.preview_body.is_some()
        {
            let pivot = inputs.original_bounds.center();
            let alignment = &mut self.settings.alignment;
            handles::show(ui, projection, self.to_world, pivot, alignment, true);
        }
    }

    fn actions(&mut self, ui: &mut Ui) {
        match &self.outcome {
            Some(Ok(message)) => {
                ui.label(message);
            }
            Some(Err(error)) => error_label(ui, error),
            None => {}
        }
        self.baking.show(ui);
        if !self.baking.is_running() && main_button(ui, "Bake") {
            self.start_bake();
        }
    }

    fn start_bake(&mut self) {
        let files = self.files();
        let settings = self.settings;
        self.baking = Job::start(move |progress| {
            // The files are read again, since an editor may have saved them since the preview.
            let inputs = Inputs::load(files)?;
            let baked = inputs.bake(settings, progress)?;
            baked.texturing.save_beside(&inputs.mesh_file)?;
            Ok(FinishedBake { baked, inputs })
        });
    }

    /// Loads the files whenever their paths change, though not while one is being typed.
    fn update_inputs(&mut self, ctx: &egui::Context) {
        let files = self.files();
        if files != self.asked && !ctx.egui_wants_keyboard_input() {
            self.asked = files.clone();
            self.inputs = None;
            self.preview = None;
            self.previewed = None;
            self.outcome = None;
            self.previewing = Job::default();
            self.loading = if files.mesh.is_some() && files.original.is_some() {
                Job::start(|_| Inputs::load(files))
            } else {
                Job::default()
            };
        }
        match self.loading.finished(ctx) {
            Some(Ok(inputs)) => self.inputs = Some(Arc::new(inputs)),
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
    }

    /// Bakes a preview whenever the settings change. One that is running is left to finish, so that a
    /// long drag still shows some on its way.
    fn update_preview(&mut self, ctx: &egui::Context) {
        match self.previewing.finished(ctx) {
            Some(Ok(Preview { baked, atlas })) => {
                let atlas = ctx.load_texture("atlas", atlas, Default::default());
                self.preview = Some(Preview { baked, atlas });
                self.is_preview_assigned = false;
                self.outcome.take_if(|outcome| outcome.is_err());
            }
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
        if self.previewed == Some(self.settings) || self.previewing.is_running() {
            return;
        }
        let Some(inputs) = self.inputs.clone() else {
            return;
        };
        self.previewed = Some(self.settings);
        let settings = self.settings.for_preview();
        self.previewing = Job::start(move |progress| {
            let baked = inputs.bake(settings, progress)?;
            let atlas = atlas::picture(&baked);
            Ok(Preview { baked, atlas })
        });
        ctx.request_repaint();
    }

    /// Once a bake has finished, shows it on the user's own body.
    fn poll_bake(&mut self, ctx: &egui::Context, app: &mut App) -> Result<()> {
        let Some(FinishedBake { baked, inputs }) = self.baking.finished(ctx).transpose()? else {
            return Ok(());
        };
        self.outcome = Some(Ok(format!("Baked beside the mesh: {baked}.")));
        self.hides_preview = true;
        self.preview_body = None;
        app.end_preview();
        if let Some(body) = app.session.body_from(&inputs.mesh_file) {
            app.session.selected = Some(body);
            if app.assign(&baked.texturing).is_ok() {
                return Ok(());
            }
        }

        // No body in the scene can take the bake, so the mesh is opened in place of the scene.
        let mut session = opening::fitted(Asset::plain(inputs.mesh, &inputs.mesh_file))?;
        session.assign(&baked.texturing)?;
        if app.is_unsaved() {
            app.leave(Leaving::For(Box::new(Opened {
                session,
                refusal: None,
            })));
        } else {
            app.session = session;
        }
        Ok(())
    }

    /// Keeps the viewport showing the latest preview, or the user's scene if there is to be none.
    fn update_viewport(&mut self, app: &mut App) -> Result<()> {
        let inputs = match &self.inputs {
            Some(inputs) if !self.hides_preview => inputs,
            _ => {
                if self.preview_body.take().is_some() {
                    app.end_preview();
                }
                return Ok(());
            }
        };
        if self.preview_body.is_none() {
            app.begin_preview(preview_session(&app.session, inputs)?);
            self.preview_body = app.session.selected;
            self.is_preview_assigned = false;
        }
        app.session.selected = self.preview_body;
        // Assigning UVs to a body that has been cut resets it, which must not happen under a tool.
        if let Some(preview) = &self.preview
            && !self.is_preview_assigned
            && !app.tools.is_busy()
        {
            self.is_preview_assigned = true;
            app.session.assign(&preview.baked.texturing)?;
            // An undo would bring back a preview that the settings no longer describe.
            app.session.forget_history();
        }
        self.place_ghost(&mut app.session)
    }

    /// Moves the ghost of the original along with the body.
    fn place_ghost(&mut self, session: &mut Session) -> Result<()> {
        let id = session.selected_body()?;
        let scene = &mut session.scene;
        let placement = scene
            .origins
            .get(&id)
            .map_or(DAffine3::IDENTITY, |origin| origin.placement);
        self.to_world = pose::of(scene.world.body(id), &mut self.turn) * placement;
        if let Some(ghost) = scene.props.last_mut() {
            ghost.placement = self.to_world * self.settings.alignment.transform();
        }
        Ok(())
    }
}

/// A copy of the user's session if the mesh is in it, or else the mesh alone. Its last prop is the
/// ghost of the original.
fn preview_session(user: &Session, inputs: &Inputs) -> Result<Session> {
    let mut session = match user.body_from(&inputs.mesh_file) {
        Some(body) => user.fork(body),
        None => opening::fitted(Asset::plain(inputs.mesh.clone(), &inputs.mesh_file))?,
    };
    session.scene.props.push(inputs.ghost.clone());
    Ok(session)
}
