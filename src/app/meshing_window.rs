//! The Tetrahedralize window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Slider, Ui};
use glam::Vec3;

use super::job::Job;
use super::panel::slider;
use super::picker::PathField;
use super::window::{footer, main_button, warnings};
use super::{App, Session, opening};
use crate::mesh::geometry::{area_vector, mean};
use crate::meshing::{self, Meshed};
use crate::scene::{Origin, Prop, Style};
use crate::surface::Shading;
use crate::{Camera, Result, Scene, Surface, TetMesh, io, jobs};

const SKIN: Vec3 = Vec3::new(0.62, 0.66, 0.72);
const INSIDE: Vec3 = Vec3::new(0.9, 0.42, 0.2);

pub(super) struct MeshingWindow {
    model: PathField,
    output: PathField,
    tets: usize,
    wedge_uvs: bool,
    /// The axis across which the view is clipped, and the share of the mesh that is kept.
    clip: (usize, f64),
    asked: Option<(PathBuf, usize)>,
    meshing: Job<Made>,
    made: Option<Result<Arc<Made>>>,
}

struct Made {
    path: PathBuf,
    model: Surface,
    meshed: Meshed,
}

impl MeshingWindow {
    pub fn new(origin: Option<&Origin>) -> Self {
        let mut window = Self {
            model: PathField::default(),
            output: PathField::default(),
            tets: meshing::Options::default().tets,
            wedge_uvs: true,
            clip: (0, 0.5),
            asked: None,
            meshing: Job::default(),
            made: None,
        };
        origin
            .filter(|origin| origin.is_model)
            .into_iter()
            .for_each(|origin| window.take_model(&origin.file));
        window
    }

    pub fn take_model(&mut self, path: &Path) {
        if !io::IMAGE_EXTENSIONS.contains(&io::extension(path).as_str()) {
            self.model.set(path);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        let (clip, output) = (
            self.clip,
            self.output
                .path()
                .or(self.model.path().map(|model| model.with_extension("vtu"))),
        );
        footer(ui, |ui| self.actions(ui, output, app));
        egui::ScrollArea::vertical().show(ui, |ui| self.fields(ui));

        let is_editing =
            ui.ctx().egui_wants_keyboard_input() || ui.input(|input| input.pointer.any_down());
        if !is_editing && self.wanted() != self.asked {
            self.start();
        }
        if let Some(made) = self.meshing.finished(ui.ctx()) {
            let earlier = self.made.replace(made.map(Arc::new)).and_then(Result::ok);
            self.stage(
                app,
                earlier.is_some_and(|earlier| Some(&earlier.path) == self.model.path().as_ref()),
            );
        } else if clip != self.clip {
            self.stage(app, true);
        }
    }

    fn wanted(&self) -> Option<(PathBuf, usize)> {
        Some((self.model.path()?, self.tets))
    }

    fn start(&mut self) {
        self.asked = self.wanted();
        let Some((path, tets)) = self.wanted() else {
            return;
        };
        self.meshing = Job::start(move |progress| {
            let model = io::load_surface(&path)?;
            let meshed = meshing::tetrahedralize(&model, &meshing::Options { tets, progress });
            Ok(Made {
                meshed: meshed.map_err(|error| error.in_file(&path))?,
                model,
                path,
            })
        });
    }

    fn fields(&mut self, ui: &mut Ui) {
        egui::Grid::new("meshing")
            .min_col_width(100.0)
            .show(ui, |ui| {
                self.model.show(ui, "Model", "OBJ, glTF, FBX, STL, PLY");
                self.output.show(ui, "Save as", "a .vtu beside the model");
                ui.label("Budget");
                ui.add(slider(&mut self.tets, 100..=500_000, "tets").logarithmic(true));
                ui.end_row();
                ui.label("Clip the view");
                ui.horizontal(|ui| {
                    (0..).zip(["X", "Y", "Z"]).for_each(|(axis, name)| {
                        _ = ui.selectable_value(&mut self.clip.0, axis, name)
                    });
                    ui.add(Slider::new(&mut self.clip.1, 0.05..=1.0).show_value(false));
                });
                ui.end_row();
            });
        ui.checkbox(&mut self.wedge_uvs, "Also bake wedge UVs (.tetuv)");
        ui.separator();
        match &self.made {
            Some(Ok(made)) => {
                let Meshed { mesh, report } = &made.meshed;
                ui.label(format!("{} tets. {report}.", mesh.tet_count()));
                warnings(ui, made.model.warnings().iter().chain(&report.warnings));
            }
            Some(Err(error)) => {
                _ = ui.colored_label(ui.visuals().error_fg_color, error.to_string())
            }
            None => _ = ui.weak("Choose a model, or drop one here."),
        }
    }

    fn actions(&mut self, ui: &mut Ui, output: Option<PathBuf>, app: &mut App) {
        let made = self
            .made
            .as_ref()
            .and_then(|made| made.as_ref().ok())
            .cloned();
        match made
            .filter(|made| Some(&made.path) == self.model.path().as_ref())
            .zip(output)
        {
            _ if self.meshing.is_running() => self.meshing.show(ui),
            Some((made, path)) => {
                let (verb, with_uvs) = (
                    if path.exists() { "Replace" } else { "Save" },
                    self.wedge_uvs,
                );
                if main_button(
                    ui,
                    &format!(
                        "{verb} {} and open it",
                        path.file_name().unwrap_or_default().display()
                    ),
                ) {
                    app.opening = Job::start(move |progress| {
                        let notes = jobs::save_meshed(
                            &made.meshed.mesh,
                            &made.model,
                            &path,
                            with_uvs,
                            &progress,
                        )?;
                        let mut opened = opening::open(&path, progress)?;
                        opened.session.notes.extend(notes);
                        Ok((path, opened))
                    });
                }
            }
            None if main_button(ui, "Tetrahedralize") => self.start(),
            None => {}
        }
    }

    fn stage(&self, app: &mut App, keeps_camera: bool) {
        let Some(Ok(made)) = &self.made else { return };
        let (mesh, mut scene) = (&made.meshed.mesh, Scene::default());
        _ = scene
            .world
            .configure(|settings| settings.ground = Some(mesh.bounds().min.y));
        scene
            .props
            .push(Prop::of(&clipped(mesh, self.clip), Style::Wired));
        scene.camera = Some(if keeps_camera {
            app.session.camera
        } else {
            Camera::framing(mesh.bounds(), 0.9)
        });
        app.enter_stage(Session::new(scene));
    }
}

/// The faces that show once the tets beyond a plane are taken away.
fn clipped(mesh: &TetMesh, (axis, share): (usize, f64)) -> Surface {
    let (bounds, mut surface) = (mesh.bounds(), Surface::empty());
    let is_kept =
        |tet| mean(mesh.tet_points(tet))[axis] <= bounds.min[axis] + share * bounds.size()[axis];
    for face in mesh
        .tets()
        .filter(|&tet| is_kept(tet))
        .flat_map(|tet| tet.faces())
    {
        let color = match mesh.neighbor(face) {
            None => SKIN,
            Some(other) if !is_kept(other.tet()) => INSIDE,
            Some(_) => continue,
        };
        let corners = mesh.face_points(face);
        let normals = Some([area_vector(corners).normalize_or_zero().as_vec3(); 3]);
        surface.triangles.push(corners);
        surface.shading.push(Shading {
            normals,
            colors: Some([color; 3]),
            ..Shading::default()
        });
    }
    surface
}
