//! The Bake UVs window: it loads the two meshes, previews each change, and bakes.

mod atlas;
mod fields;
mod pose;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Ui};
use glam::{DAffine3, DQuat};

use super::job::Job;
use super::picker::PathField;
use super::viewport::Lens;
use super::window::{footer, main_button, warnings};
use super::{App, handles, opening};
use crate::bake::{self, Baked};
use crate::mesh::Bounds;
use crate::scene::{Asset, Origin, Prop, Style};
use crate::uv::LayoutOptions;
use crate::{BodyId, Error, ErrorKind, Progress, Result, Surface, TetMesh, Texture, io};
use fields::Settings;

const PREVIEW_RESOLUTION: u32 = 320;

#[derive(Default)]
pub(super) struct BakeWindow {
    /// The simulation mesh, the original and the source albedo.
    files: [PathField; 3],
    settings: Settings,
    hides_preview: bool,
    asked: Files,
    loading: Job<Inputs>,
    inputs: Option<Arc<Inputs>>,
    previewed: Option<Settings>,
    previewing: Job<(Baked, egui::ColorImage)>,
    preview: Option<(Baked, egui::TextureHandle)>,
    /// The stage's body, and whether the latest preview is on it.
    staged: Option<BodyId>,
    is_dressed: bool,
    /// The body's turn from its rest shape, and the way from the mesh's file to where it is now.
    turn: DQuat,
    to_world: DAffine3,
    baking: Job<(Baked, Inputs)>,
    outcome: Option<Result<String>>,
}

type Files = [Option<PathBuf>; 3];

struct Inputs {
    mesh_file: PathBuf,
    mesh: TetMesh,
    mesh_bounds: Bounds,
    original_file: PathBuf,
    original: Surface,
    original_bounds: Bounds,
    ghost: Prop,
}

impl Inputs {
    fn load([mesh_file, original_file, albedo]: Files) -> Result<Self> {
        let no_mesh =
            "there is no simulation mesh: choose a tet mesh, or make one with Tetrahedralize";
        let mesh_file =
            mesh_file.ok_or_else(|| Error::new(ErrorKind::NoSimulationMesh, no_mesh))?;
        let original_file =
            original_file.ok_or_else(|| Error::invalid("choose the original mesh"))?;
        let (mesh, mut original) = (
            io::load_tets(&mesh_file)?,
            io::load_surface(&original_file)?,
        );
        if let Some(albedo) = albedo {
            original
                .set_albedo(Texture::load(&albedo)?)
                .map_err(|error| error.in_file(&original_file))?;
            original.files.push(albedo);
        }
        let (original_bounds, ghost) = (original.bounds(), Prop::of(&original, Style::Ghost));
        Ok(Self {
            mesh_file,
            mesh_bounds: mesh.bounds(),
            mesh,
            original_file,
            original,
            original_bounds,
            ghost,
        })
    }

    fn bake(&self, settings: Settings, progress: Progress) -> Result<Baked> {
        let (
            Settings {
                layout,
                extrusion,
                max_ray_distance,
                alignment,
            },
            mut original,
        ) = (settings, self.original.clone());
        let options = bake::Options {
            layout,
            extrusion,
            max_ray_distance,
            progress,
        };
        options.check()?;
        let baked = original
            .transform(alignment.transform())
            .and_then(|()| bake::bake(&self.mesh, &original, &options));
        baked.map_err(|error| error.in_file(&self.original_file))
    }
}

impl BakeWindow {
    pub fn new(origin: Option<&Origin>) -> Self {
        let mut window = Self::default();
        origin
            .into_iter()
            .for_each(|origin| window.files[usize::from(origin.is_model)].set(&origin.file));
        window
    }

    pub fn take_file(&mut self, path: &Path) {
        let field = match io::extension(path).as_str() {
            "obj" | "gltf" | "glb" | "fbx" | "stl" | "ply" => 1,
            extension if io::IMAGE_EXTENSIONS.contains(&extension) => 2,
            _ => 0,
        };
        self.files[field].set(path);
    }

    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        footer(ui, |ui| self.actions(ui));
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| {
                self.fields(ui);
                warnings(
                    ui,
                    self.inputs
                        .iter()
                        .flat_map(|inputs| inputs.original.warnings()),
                );
                if let Some((baked, picture)) = &self.preview {
                    warnings(ui, &baked.warnings);
                    atlas::show(ui, baked, picture);
                }
            });
        self.follow_files(ui.ctx());
        self.follow_settings(ui.ctx());
        let baked = self.follow_bake(ui.ctx(), app);
        app.report(baked);
        let staged = self.keep_stage(app);
        if app.report(staged).is_none() {
            self.hides_preview = true;
        }
    }

    /// Over the viewport.
    pub fn show_handles(&mut self, ui: &Ui, lens: Lens) {
        if let Some(inputs) = self.inputs.as_ref().filter(|_| self.staged.is_some()) {
            handles::show(
                ui,
                lens,
                self.to_world,
                inputs.original_bounds.center(),
                &mut self.settings.alignment,
                true,
            );
        }
    }

    fn paths(&self) -> Files {
        self.files.each_ref().map(PathField::path)
    }

    fn actions(&mut self, ui: &mut Ui) {
        match &self.outcome {
            Some(Ok(message)) => _ = ui.label(message),
            Some(Err(error)) => {
                _ = ui.colored_label(ui.visuals().error_fg_color, error.to_string())
            }
            None => {}
        }
        self.baking.show(ui);
        if !self.baking.is_running() && main_button(ui, "Bake") {
            // From the files as they are now, which an editor may have saved since the preview.
            let (files, settings) = (self.paths(), self.settings);
            self.baking = Job::start(move |progress| {
                let inputs = Inputs::load(files)?;
                let baked = inputs.bake(settings, progress)?;
                baked
                    .texturing
                    .save_beside(&inputs.mesh_file)
                    .map(|_| (baked, inputs))
            });
        }
    }

    fn follow_files(&mut self, ctx: &egui::Context) {
        if self.paths() != self.asked && !ctx.egui_wants_keyboard_input() {
            let files = self.paths();
            (
                self.asked,
                self.inputs,
                self.preview,
                self.previewed,
                self.outcome,
            ) = (files.clone(), None, None, None, None);
            self.previewing = Job::default();
            self.loading = if files[..2].contains(&None) {
                Job::default()
            } else {
                Job::start(|_| Inputs::load(files))
            };
        }
        match self.loading.finished(ctx) {
            Some(Ok(inputs)) => self.inputs = Some(Arc::new(inputs)),
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
    }

    /// One preview at a time, so that a long drag still shows some on its way.
    fn follow_settings(&mut self, ctx: &egui::Context) {
        match self.previewing.finished(ctx) {
            Some(Ok((baked, picture))) => {
                self.preview = Some((
                    baked,
                    ctx.load_texture("atlas", picture, Default::default()),
                ));
                self.is_dressed = false;
                self.outcome.take_if(|outcome| outcome.is_err());
            }
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
        let is_due = self.previewed != Some(self.settings) && !self.previewing.is_running();
        let Some(inputs) = self.inputs.clone().filter(|_| is_due) else {
            return;
        };
        self.previewed = Some(self.settings);
        // The same layout as the bake's, with fewer texels.
        let full = self.settings.layout;
        let (resolution, padding) = (
            PREVIEW_RESOLUTION.min(full.resolution),
            Some(full.padding()),
        );
        let min_cell = full.min_cell * f64::from(resolution) / f64::from(full.resolution);
        let settings = Settings {
            layout: LayoutOptions {
                resolution,
                padding,
                min_cell,
                ..full
            },
            ..self.settings
        };
        self.previewing = Job::start(move |progress| {
            inputs.bake(settings, progress).map(|baked| {
                let picture = atlas::picture(&baked);
                (baked, picture)
            })
        });
        ctx.request_repaint();
    }

    fn follow_bake(&mut self, ctx: &egui::Context, app: &mut App) -> Result<()> {
        let Some((
            baked,
            Inputs {
                mesh, mesh_file, ..
            },
        )) = self.baking.finished(ctx).transpose()?
        else {
            return Ok(());
        };
        self.outcome = Some(Ok(format!("Baked beside the mesh: {baked}.")));
        // The body is to show the bake itself now, not a preview of it.
        (self.hides_preview, self.staged) = (true, None);
        app.leave_stage();
        let body = app.session.body_from(&mesh_file);
        app.session.selected = body.or(app.session.selected);
        if body.is_none() || app.session.assign(&baked.texturing).is_err() {
            let mut session = opening::fitted(Asset::plain(mesh, &mesh_file))?;
            session.assign(&baked.texturing)?;
            session.saved = session.work();
            if app.is_unsaved() {
                app.leave(super::Leaving::For(Box::new(super::Opened {
                    session,
                    refusal: None,
                })));
            } else {
                app.session = session;
            }
        }
        Ok(())
    }

    fn keep_stage(&mut self, app: &mut App) -> Result<()> {
        let Some(inputs) = self.inputs.as_ref().filter(|_| !self.hides_preview) else {
            if self.staged.take().is_some() {
                app.leave_stage();
            }
            return Ok(());
        };
        if self.staged.is_none() {
            let mut stage = match app.session.body_from(&inputs.mesh_file) {
                Some(body) => app.session.fork(body),
                None => opening::fitted(Asset::plain(inputs.mesh.clone(), &inputs.mesh_file))?,
            };
            stage.scene.props.push(inputs.ghost.clone());
            app.enter_stage(stage);
            (self.staged, self.is_dressed) = (app.session.selected, false);
        }
        app.session.selected = self.staged;
        // Dressing a body that has been cut starts it again, which must not happen under a tool.
        if let Some((baked, _)) = self
            .preview
            .as_ref()
            .filter(|_| !self.is_dressed && !app.tools.is_busy())
        {
            self.is_dressed = true;
            app.session.assign(&baked.texturing)?;
        }
        let (id, scene) = (app.session.selected_body()?, &mut app.session.scene);
        let placement = scene
            .origins
            .get(&id)
            .map_or(DAffine3::IDENTITY, |origin| origin.placement);
        self.to_world = pose::of(scene.world.body(id), &mut self.turn) * placement;
        scene.props.last_mut().into_iter().for_each(|ghost| {
            ghost.placement = self.to_world * self.settings.alignment.transform()
        });
        Ok(())
    }
}
