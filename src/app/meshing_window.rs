//! The Tetrahedralize window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Slider, Ui};
use glam::{DAffine3, Vec3};

use super::job::Job;
use super::opening;
use super::picker::{self, Files, PathField};
use super::session::Session;
use super::state::{App, OpenedFile};
use super::widgets::{error_label, footer, main_button, row, slider, warnings};
use super::workspace::Workspace;
use crate::error::Result;
use crate::io::{FileTransaction, Welded};
use crate::mesh::TetMesh;
use crate::mesh::geometry::{area_vector, mean};
use crate::meshing::{self, Meshed};
use crate::scene::setup::{Keys, Setup};
use crate::scene::{Camera, Origin, Prop, Scene, Style, Up};
use crate::skin::Skin;
use crate::surface::{Shading, Surface};
use crate::{io, jobs};

/// The preview's colours, for the boundary and for the faces that clipping exposes.
const SKIN: Vec3 = Vec3::new(0.62, 0.66, 0.72);
const INSIDE: Vec3 = Vec3::new(0.9, 0.42, 0.2);

pub(super) struct MeshingWindow {
    model: PathField,
    output: PathField,
    up: Up,
    /// The parts of the model that are not ticked, and all that it had when it was last meshed.
    skipped: Vec<String>,
    parts: Vec<String>,
    tets: usize,
    /// Whether the tets are to be a cage, with the model as their skin.
    own_skin: bool,
    wedge_uvs: bool,
    clip: Clip,
    /// What the latest job was asked to make.
    asked: Option<Request>,
    meshing: Job<Made>,
    made: Option<Result<Arc<Made>>>,
}

/// The plane beyond which the preview leaves tets out, to show the inside.
#[derive(Clone, Copy, PartialEq)]
struct Clip {
    axis: usize,
    /// The share of the mesh's length that is kept.
    share: f64,
}

#[derive(PartialEq)]
struct Request {
    path: PathBuf,
    up: Up,
    skipped: Vec<String>,
    tets: usize,
    own_skin: bool,
}

/// A model, where it came from, and the tets that were made from it.
struct Made {
    origin: Origin,
    /// It has been stood upright.
    model: Surface,
    meshed: Meshed,
    own_skin: bool,
    /// The names of all the parts in the file.
    parts: Vec<String>,
}

impl MeshingWindow {
    pub fn new(session: &Session) -> Self {
        let mut window = Self {
            model: PathField::default(),
            output: PathField::default(),
            up: Up::default(),
            skipped: Vec::new(),
            parts: Vec::new(),
            tets: meshing::Options::default().tets,
            own_skin: session.skin().and_then(Skin::shown_model).is_some(),
            wedge_uvs: true,
            clip: Clip {
                axis: 0,
                share: 0.5,
            },
            asked: None,
            meshing: Job::default(),
            made: None,
        };
        if let Some(origin) = session.origin()
            && origin.is_model
        {
            window.take_model(&origin.file);
            window.skipped.clone_from(&origin.skipped);
            window.up = session
                .body_entry()
                .and_then(|body| session.keys(body))
                .map(Keys::up)
                .unwrap_or_default();
        }
        window
    }

    pub fn take_model(&mut self, path: &Path) {
        if !io::IMAGE_EXTENSIONS.contains(&io::extension(path).as_str()) {
            self.model.set(path);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        let clip = self.clip;
        let output = self
            .output
            .path()
            .or(self.model.path().map(|model| model.with_extension("vtu")));
        footer(ui, |ui| self.actions(ui, output, app));
        egui::ScrollArea::vertical().show(ui, |ui| self.fields(ui));

        // Meshing starts by itself, but not while a value is still being typed or dragged.
        let is_editing =
            ui.ctx().egui_wants_keyboard_input() || ui.input(|input| input.pointer.any_down());
        if !is_editing && self.wanted() != self.asked {
            self.start();
        }
        if let Some(made) = self.meshing.finished(ui.ctx()) {
            if let Ok(made) = &made {
                self.parts.clone_from(&made.parts);
            }
            let earlier = self.made.take().and_then(Result::ok);
            self.made = Some(made.map(Arc::new));
            let keeps_camera = earlier.is_some_and(|earlier| {
                self.is_of_chosen_model(&earlier)
                    && earlier.origin.placement == self.up.to_upright()
            });
            self.show_preview(app, keeps_camera);
        } else if clip != self.clip {
            self.show_preview(app, true);
        }
    }

    fn wanted(&self) -> Option<Request> {
        Some(Request {
            path: self.model.path()?,
            up: self.up,
            skipped: self.skipped.clone(),
            tets: self.tets,
            own_skin: self.own_skin,
        })
    }

    fn is_of_chosen_model(&self, made: &Made) -> bool {
        self.model.path().as_ref() == Some(&made.origin.file)
    }

    fn start(&mut self) {
        let is_of_another_model = |asked: &Request| self.model.path().as_ref() != Some(&asked.path);
        if self.asked.as_ref().is_some_and(is_of_another_model) {
            self.skipped.clear();
            self.parts.clear();
        }
        self.asked = self.wanted();
        let Some(Request {
            path,
            up,
            skipped,
            tets,
            own_skin,
        }) = self.wanted()
        else {
            return;
        };
        self.meshing = Job::start("Meshing", move |progress| {
            let whole = io::load_surface(&path)?;
            let mut model = whole
                .without_parts(&skipped)
                .map_err(|error| error.in_file(&path))?;
            let mut origin = Origin::of_parts(&model, &whole, &path);
            origin.placement = up.to_upright();
            model.transform(origin.placement)?;
            let options = meshing::Options {
                tets,
                cage: own_skin,
                progress,
            };
            let meshed = meshing::tetrahedralize(&model, &options);
            Ok(Made {
                meshed: meshed.map_err(|error| error.in_file(&path))?,
                model,
                own_skin,
                origin,
                parts: whole.parts().into_iter().map(str::to_owned).collect(),
            })
        });
    }

    fn fields(&mut self, ui: &mut Ui) {
        egui::Grid::new("meshing")
            .min_col_width(100.0)
            .show(ui, |ui| {
                self.model.show(
                    ui,
                    picker::Request::to_read("Model", Files::Model),
                    "OBJ, glTF, FBX, STL, PLY, VTK",
                );
                self.output.show(
                    ui,
                    picker::Request::to_write("Save as", &["vtu", "msh", "mesh", "node"]),
                    "a .vtu beside the model",
                );
                row(ui, "Model's up", |ui| {
                    ui.spacing_mut().item_spacing.x = 1.0;
                    for (name, up) in Up::ALL {
                        ui.selectable_value(&mut self.up, up, name).on_hover_text(
                            "Which of the file's axes is up. Blender, CAD and most scans have z",
                        );
                    }
                });
                ui.label("Budget");
                ui.add(slider(&mut self.tets, 100..=500_000, "tets").logarithmic(true));
                ui.end_row();
                ui.label("Clip the view");
                ui.horizontal(|ui| {
                    for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
                        ui.selectable_value(&mut self.clip.axis, axis, name);
                    }
                    ui.add(Slider::new(&mut self.clip.share, 0.05..=1.0).show_value(false));
                });
                ui.end_row();
            });
        ui.checkbox(&mut self.own_skin, "Keep the model's own skin")
            .on_hover_text("The tets are then a cage around the model, and few are needed");
        ui.checkbox(&mut self.wedge_uvs, "Also bake wedge UVs (.tetuv)");
        self.part_boxes(ui);
        ui.separator();
        match &self.made {
            Some(Ok(made)) => {
                let Meshed { mesh, report } = &made.meshed;
                ui.label(format!("{} tets. {report}.", mesh.tet_count()));
                warnings(ui, made.model.warnings().iter().chain(&report.warnings));
            }
            Some(Err(error)) => error_label(ui, error),
            None => {
                ui.weak("Choose a model, or drop one here.");
            }
        }
    }

    /// A tick box for each part, if there is a choice.
    fn part_boxes(&mut self, ui: &mut Ui) {
        if self.parts.len() < 2 {
            return;
        }
        ui.separator();
        ui.label("Parts");
        ui.horizontal_wrapped(|ui| {
            for name in &self.parts {
                let mut is_used = !self.skipped.contains(name);
                if ui.checkbox(&mut is_used, name).changed() {
                    self.skipped.retain(|other| other != name);
                    if !is_used {
                        self.skipped.push(name.clone());
                    }
                }
            }
        });
    }

    fn actions(&mut self, ui: &mut Ui, output: Option<PathBuf>, app: &mut App) {
        if self.meshing.is_running() {
            self.meshing.show(ui);
        } else if let Some(Ok(made)) = &self.made
            && self.is_of_chosen_model(made)
            && let Some(path) = output
        {
            let verb = if path.exists() { "Replace" } else { "Save" };
            let name = path.file_name().unwrap_or_default().display();
            if main_button(ui, &format!("{verb} {name} and open it")) {
                let job = save_and_open(Arc::clone(made), path, self.wedge_uvs, &mut app.workspace);
                app.opening = app.report(job).unwrap_or_default();
            }
        } else if main_button(ui, "Tetrahedralize") {
            self.start();
        }
    }

    fn show_preview(&self, app: &mut App, keeps_camera: bool) {
        let Some(Ok(made)) = &self.made else { return };
        let mesh = &made.meshed.mesh;
        let mut scene = Scene::default();
        // If this height is refused, the preview keeps the usual floor.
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
        if let Some(preview) = app.report(Session::preview(scene)) {
            app.begin_preview(preview);
        }
    }
}

fn save_and_open(
    made: Arc<Made>,
    path: PathBuf,
    with_uvs: bool,
    workspace: &mut Workspace,
) -> Result<Job<OpenedFile>> {
    // A skin must be in its mesh's coordinates, so a model that has been stood upright is written again.
    let is_turned = made.own_skin && made.origin.placement != DAffine3::IDENTITY;
    let folder = is_turned.then(|| workspace.new_folder()).transpose()?;
    Ok(Job::start("Saving the tets", move |progress| {
        let notes = jobs::save_meshed(&made.meshed.mesh, &made.model, &path, with_uvs, &progress)?;
        let names = Setup::new(Setup::folder_of(&path)?);
        let mut keys = Keys::default();
        if let Some(folder) = folder {
            let skin = folder.join("skin.glb");
            let mut transaction = FileTransaction::sparing(&[]);
            Welded::of(&made.model).stage(&skin, &mut transaction)?;
            transaction.commit()?;
            keys.set("skin", names.name_for(&skin)?);
        } else if made.own_skin {
            keys.set("skin", names.name_for(&made.origin.file)?);
            if !made.origin.skipped.is_empty() {
                keys.set("skip", made.origin.skipped.clone());
            }
        }
        let mut opened = opening::open_bare(&path, keys, progress)?;
        opened.session.notes.extend(notes);
        opened.session.set_original(made.origin.clone());
        opened.session.playing = true;
        Ok(OpenedFile::Chosen(opened, path))
    }))
}

/// The faces that show once the tets beyond a plane are taken away.
fn clipped(mesh: &TetMesh, clip: Clip) -> Surface {
    let Clip { axis, share } = clip;
    let bounds = mesh.bounds();
    let mut surface = Surface::empty();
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
