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
use crate::scene::Scene;
use crate::world::BodyId;

/// A ghost that has moved by less than this is not drawn again.
const GHOST_TOLERANCE: f64 = 1e-9;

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
            Job::start("Loading", |_| Inputs::load(files, target))
        } else {
            Job::default()
        };
    }

    /// Bakes a preview whenever the settings change. One that is running is left to finish, so that the
    /// preview keeps changing during a long drag.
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
        self.previewing = Job::start("Previewing", move |progress| {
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
        let inputs = Arc::clone(inputs);
        if self.preview_body.is_none() {
            let is_in_scene = inputs
                .body
                .is_some_and(|body| app.session.scene().world.get(body).is_some());
            self.lone = (!is_in_scene)
                .then(|| inputs.lone_session().map(Box::new))
                .transpose()?;
            let source = self.lone.as_deref().unwrap_or(&app.session);
            self.preview_body = inputs.body.filter(|_| is_in_scene).or(source.body_id());
            let scene = source.stage.start_scene();
            // The ghost is left out, since it has yet to be put on the body.
            let bounds = scene.bounds();
            let mut preview = Session::preview(with_ghost(scene, &inputs))?;
            preview.camera = source.camera;
            preview.frame(bounds);
            app.begin_preview(preview);
            self.is_preview_assigned = false;
        }
        let Some(body) = self.preview_body else {
            return Ok(());
        };
        if let Some(preview) = &self.preview
            && !self.is_preview_assigned
            && !app.tools.is_busy()
        {
            self.is_preview_assigned = true;
            let source = self.lone.as_deref().unwrap_or(app.users_session());
            let scene = source.textured(body, &preview.baked.texturing)?;
            app.session.set_base(with_ghost(scene, &inputs));
        }
        self.place_ghost(&mut app.session, body);
        Ok(())
    }

    /// Moves the ghost of the original along with the body.
    fn place_ghost(&mut self, session: &mut Session, id: BodyId) -> Option<()> {
        let scene = &mut session.stage.scene;
        let placement = scene
            .origins
            .get(&id)
            .map_or(DAffine3::IDENTITY, |origin| origin.placement);
        self.to_world = pose::of(scene.world.get(id)?, &mut self.turn) * placement;
        let ghost = &mut scene.props.last_mut()?.placement;
        let wanted = self.to_world * self.settings.alignment.transform();
        if !ghost.abs_diff_eq(wanted, GHOST_TOLERANCE) {
            *ghost = wanted;
            session.changes += 1;
        }
        Some(())
    }
}

/// The ghost is its last prop.
fn with_ghost(mut scene: Scene, inputs: &Inputs) -> Scene {
    scene.props.push(inputs.ghost.clone());
    scene
}
