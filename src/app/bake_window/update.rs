//! One frame of the window: loading its inputs, and its preview in the viewport.

use std::sync::Arc;

use eframe::egui::{self, Ui};
use glam::DAffine3;

use super::inputs::{Inputs, Target};
use super::state::{BakeWindow, Preview};
use super::{atlas, guess, pose};
use crate::app::handles;
use crate::app::job::Job;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::app::state::App;
use crate::app::widgets::{footer, warnings};
use crate::error::Result;

impl BakeWindow {
    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        footer(ui, |ui| self.actions(ui, app.users_session()));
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
        self.ask_about_replacing(ui.ctx(), app.users_session());
        self.update_inputs(ui.ctx(), app.users_session());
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

    /// Loads the files whenever their paths change, though not while one is being typed.
    fn update_inputs(&mut self, ctx: &egui::Context, user: &Session) {
        let files = self.files();
        if files != self.asked && !ctx.egui_wants_keyboard_input() {
            self.outcome = None;
            self.start_loading(user);
        }
        match self.loading.finished(ctx) {
            Some(Ok(inputs)) => {
                if std::mem::take(&mut self.guesses_alignment) {
                    self.settings.alignment =
                        guess::alignment(inputs.original_bounds, inputs.mesh_bounds);
                }
                self.inputs = Some(Arc::new(inputs));
            }
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
    }

    /// Drops the inputs and the preview, and loads the inputs again if there are enough of them.
    pub(super) fn start_loading(&mut self, user: &Session) {
        let files = self.files();
        self.asked = files.clone();
        self.inputs = None;
        self.preview = None;
        self.previewed = None;
        self.previewing = Job::default();
        let target = Target::find(user, &files, self.body);
        let has_mesh = files.mesh.is_some() || target.is_some();
        self.loading = if has_mesh && files.original.is_some() {
            Job::start(|_| Inputs::load(files, target))
        } else {
            Job::default()
        };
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
    let mut session = match inputs
        .body
        .filter(|&body| user.scene.world.get(body).is_some())
    {
        Some(body) => user.fork(body),
        None => inputs.lone_session()?,
    };
    session.scene.props.push(inputs.ghost.clone());
    Ok(session)
}
