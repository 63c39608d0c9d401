//! The side panel.

use eframe::egui::{self, Slider, Ui};

use super::dialog::Action;
use super::legend::{OVERLAYS, overlay_name};
use super::session::Session;
use super::state::App;
use super::tools::{Plot, Signal, Tool};
use super::viewport::VIEWS;
use super::widgets::{optional, warnings};
use super::{interior_panel, physics_panel, upright};
use crate::cut::CutMode;
use crate::scene::Scene;
use crate::sim::Body;
use crate::skin::{Skin, Tangents, UvStorage};
use crate::surface::Filter;
use crate::uv::ParticleImport;

pub(super) const WIDTH: f32 = 290.0;

impl App {
    pub(super) fn panel(&mut self, ui: &mut Ui) {
        ui.add_space(8.0);
        self.playback_buttons(ui);
        warnings(
            ui,
            self.session.notes.iter().chain(self.viewport.warnings()),
        );
        // A model is the likeliest thing to arrive on its side, so the remedy is offered at once.
        if self.session.origin().is_some_and(|origin| origin.is_model) && !self.is_previewing() {
            ui.horizontal(|ui| {
                ui.label("Stand upright");
                upright::show(ui, &mut self.session);
            });
        }
        physics_panel::clip_chooser(ui, &mut self.session);
        section(ui, "Tool", true, |ui| self.tool_settings(ui));
        section(ui, "View", true, |ui| self.view_settings(ui));
        section(ui, "Material", true, |ui| {
            physics_panel::material(ui, &mut self.session);
        });
        section(ui, "Tissue", false, |ui| {
            physics_panel::tissue(ui, &mut self.session);
        });
        // A preview's body is not the user's own.
        if !self.is_previewing() {
            section(ui, "UVs and Textures", false, |ui| self.texturing(ui));
        }
        section(ui, "World", false, |ui| {
            physics_panel::world(ui, &mut self.session);
        });
        if let Some(look) = self.session.look_mut() {
            section(ui, "Inside", false, |ui| {
                interior_panel::show(ui, &mut look.interior);
            });
        }
        section(ui, "Live", true, |ui| self.figures(ui));
    }

    fn playback_buttons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let mut button = |text, tip| {
                ui.add_sized([86.0, 26.0], egui::Button::new(text))
                    .on_hover_text(tip)
                    .clicked()
            };
            let verb = if self.session.playing {
                "Pause"
            } else {
                "Play"
            };
            if button(verb, "Space") {
                self.session.playing = !self.session.playing;
            }
            if button("Step", "One time step (full stop)") {
                self.session.single_step();
            }
            if button("Reset", "Back to the start (R)") {
                self.change_world(Session::reset);
            }
        });
    }

    fn tool_settings(&mut self, ui: &mut Ui) {
        let tools = &mut self.tools;
        ui.horizontal_wrapped(|ui| {
            for tool in Tool::ALL {
                ui.selectable_value(&mut tools.tool, tool, format!("{tool:?}"))
                    .on_hover_text(format!("{} ({})", tool.hint(), tool.key().name()));
            }
        });
        let millimetres = |value, name| {
            Slider::new(value, 1.0..=100.0)
                .logarithmic(true)
                .suffix(" mm")
                .text(name)
        };
        match tools.tool {
            Tool::Move => self.object_list(ui),
            Tool::Ring => {}
            Tool::Probe => {
                ui.add(millimetres(&mut tools.probe_radius_mm, "Radius"));
                ui.add(millimetres(&mut tools.depth_mm, "Depth"));
            }
            Tool::Grasp => {
                ui.add(millimetres(&mut tools.jaw_radius_mm, "Jaws"));
                ui.checkbox(&mut tools.keeps_hold, "Keep hold")
                    .on_hover_text("It stays as a retractor when the button is let go");
            }
            Tool::Suture => {
                let share = Slider::new(&mut tools.stitch_percent, 10.0..=100.0).suffix(" %");
                ui.add(share.text("Draw in to"))
                    .on_hover_text("A share of the length that it is made with");
            }
            Tool::Scalpel => {
                cut_modes(ui, &mut tools.mode);
                ui.add(millimetres(&mut tools.depth_mm, "Depth"));
                snap_distance(ui, &mut tools.snap_mm);
            }
            Tool::Knife => {
                cut_modes(ui, &mut tools.mode);
                let push = Slider::new(&mut tools.push, 0.0..=3.0).suffix(" m/s");
                ui.add(push.text("Push"))
                    .on_hover_text("How fast the pieces that it frees move apart");
                snap_distance(ui, &mut tools.snap_mm);
            }
            Tool::Grab | Tool::Pin => {
                cut_modes(ui, &mut tools.mode);
                let reach = Slider::new(&mut tools.reach_percent, 2.0..=50.0)
                    .suffix(" %")
                    .text("Reach");
                ui.add(reach);
            }
        }
    }

    fn object_list(&mut self, ui: &mut Ui) {
        if self.is_previewing() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            for entry in self.session.objects() {
                let is_selected = self.session.object == Some(entry.object);
                if ui.selectable_label(is_selected, entry.name).clicked() {
                    self.session.select(Some(entry.object));
                }
            }
            if self.session.object.is_some() && ui.button("Delete").clicked() {
                self.change_world(Session::delete_selection);
            }
        });
        self.inspector.show(ui, &mut self.session);
        if std::mem::take(&mut self.inspector.wants_ring_model) {
            self.ask(Action::RingModel);
        }
    }

    fn view_settings(&mut self, ui: &mut Ui) {
        let viewport = &mut self.viewport;
        ui.horizontal(|ui| {
            for (view, name) in VIEWS {
                ui.selectable_value(&mut viewport.view, view, name)
                    .on_hover_text("V");
            }
        });
        let has_model = self
            .session
            .skin()
            .is_some_and(|skin| skin.model().is_some());
        let Some(look) = self.session.look_mut() else {
            return;
        };
        if has_model {
            skin_switch(ui, &mut look.model, &mut viewport.wireframe);
        }
        ui.horizontal(|ui| {
            // The model's skin has its own UVs.
            if has_model && look.model {
                ui.disable();
            }
            ui.label("UVs");
            ui.selectable_value(&mut look.uv_storage, UvStorage::PerParticle, "Per-Particle")
                .on_hover_text("Seams collapse (U)");
            ui.selectable_value(&mut look.uv_storage, UvStorage::PerWedge, "Per-Wedge")
                .on_hover_text("Seams hold (U)");
        });
        ui.horizontal(|ui| {
            let shows_boundary = !(has_model && look.model);
            ui.add_enabled(
                shows_boundary,
                egui::Checkbox::new(&mut look.smooth, "Smooth"),
            )
            .on_hover_text("Smooth normals (N)");
            ui.checkbox(&mut viewport.wireframe, "Wireframe")
                .on_hover_text("W");
            ui.checkbox(&mut look.rings, "Rings")
                .on_hover_text("Before or after the surface rings (A)");
        });

        egui::ComboBox::from_label("Heat map")
            .selected_text(overlay_name(look.overlay))
            .width(150.0)
            .show_ui(ui, |ui| {
                for (overlay, name) in OVERLAYS {
                    ui.selectable_value(&mut look.overlay, overlay, name);
                }
            });
    }

    fn texturing(&mut self, ui: &mut Ui) {
        if self.session.skin().and_then(Skin::shown_model).is_some() {
            ui.weak("The model has its own. To paint the boundary, show that under View.");
            return;
        }
        if ui.button("Bake UVs…").clicked() {
            self.open_bake_window();
        }
        ui.horizontal(|ui| {
            ui.label("Wedge coords");
            self.file_button(ui, "Assign…", Action::AssignCoords);
            self.file_button(ui, "Save…", Action::SaveCoords);
            if ui.button("Clear").clicked() {
                self.change_world(Session::clear_wedge_coords);
            }
        });
        ui.horizontal(|ui| {
            ui.label("Texture");
            self.file_button(ui, "Assign…", Action::AssignAlbedo);
            if let Some(look) = self.session.look_mut() {
                ui.selectable_value(&mut look.filter, Filter::Linear, "Blended");
                ui.selectable_value(&mut look.filter, Filter::Nearest, "Squares")
                    .on_hover_text("Each texel is a flat square, as in pixel art");
            }
        });
        if let Some(look) = self.session.look_mut() {
            ui.horizontal(|ui| {
                ui.label("Tangents");
                ui.selectable_value(&mut look.tangents, Tangents::Auto, "Auto")
                    .on_hover_text("Those that the UVs were made with");
                ui.selectable_value(&mut look.tangents, Tangents::MikkTSpace, "MikkTSpace")
                    .on_hover_text("For a normal map from Blender or an engine");
                ui.selectable_value(&mut look.tangents, Tangents::PerFace, "Per-Face");
            });
        }
        ui.horizontal(|ui| {
            ui.label("Import");
            let import = |method| Action::ImportUvs(Some(method));
            self.file_button(ui, "Nearest Vertex…", import(ParticleImport::NearestVertex));
            self.file_button(ui, "Barycentric…", import(ParticleImport::Barycentric));
        });
        ui.horizontal(|ui| {
            ui.label("Round trip");
            self.file_button(ui, "Export OBJ…", Action::Export);
            self.file_button(ui, "Import…", Action::ImportUvs(None));
        });
    }

    /// A button that asks for a file for an action.
    fn file_button(&mut self, ui: &mut Ui, text: &str, action: Action) {
        if ui.button(text).clicked() {
            self.ask(action);
        }
    }

    /// Shows counts, timings and forces as they are now.
    fn figures(&mut self, ui: &mut Ui) {
        let Session {
            scene,
            step_ms,
            rebuild_ms,
            ..
        } = &self.session;
        let total = |count: fn(&Body) -> usize| {
            scene
                .world
                .bodies()
                .map(|(_, body)| count(body))
                .sum::<usize>()
                .to_string()
        };
        let triangles_of = |(_, skin): (_, &Skin)| match skin.shown_model() {
            Some(model) => model.indices().len() / 3,
            None => skin.faces().len(),
        };
        let triangles: usize = scene.skins().map(triangles_of).sum();
        let rows = [
            ("Tets", total(|body| body.mesh().tet_count())),
            ("Particles", total(|body| body.mesh().particle_count())),
            ("Triangles", triangles.to_string()),
            (
                "Pieces",
                format!(
                    "{}, and {} crumbs dropped",
                    total(Body::piece_count),
                    total(|body| body.crumbs().count)
                ),
            ),
            (
                "Substeps",
                format!(
                    "{} on {}",
                    scene.world.substeps(),
                    scene.world.settings().simd.name()
                ),
            ),
            ("Step", format!("{step_ms:.2} ms")),
            ("Skin", format!("{rebuild_ms:.2} ms")),
            ("Frame", format!("{:.1} ms", self.viewport.frame_ms)),
        ];
        let plot = &mut self.tools.plot;
        egui::Grid::new("figures")
            .min_col_width(70.0)
            .min_row_height(0.0)
            .show(ui, |ui| {
                for (name, value) in rows {
                    ui.weak(name);
                    ui.label(value);
                    ui.end_row();
                }
                signal_rows(ui, scene, plot);
            });
    }
}

/// Lists what the scene reports. A click on one plots it, and another stops that.
fn signal_rows(ui: &mut Ui, scene: &Scene, plot: &mut Plot) {
    for (signal, size) in Signal::all_of(scene) {
        let is_plotted = plot.signal.as_ref() == Some(&signal);
        let label = ui.selectable_label(is_plotted, &signal.label);
        ui.label(format!("{size:.2} {}", signal.unit));
        ui.end_row();
        if label.on_hover_text("Click to plot it").clicked() {
            *plot = Plot::of((!is_plotted).then_some(signal));
        }
    }
}

/// Chooses between a model's own skin and what is under it.
fn skin_switch(ui: &mut Ui, shows_model: &mut bool, wireframe: &mut bool) {
    let shows_tets = !*shows_model && *wireframe;
    ui.horizontal(|ui| {
        ui.label("Skin");
        let mut choice = |is_chosen: bool, name: &str, hint: &str| {
            let label = ui.selectable_label(is_chosen, name);
            label.on_hover_text(hint).clicked()
        };
        let model = choice(
            *shows_model,
            "Model",
            "The model's own triangles and materials",
        );
        let boundary = choice(
            !*shows_model && !shows_tets,
            "Boundary",
            "The outside of the tets",
        );
        let tets = choice(shows_tets, "Tets", "The same, with their edges");
        if model || boundary || tets {
            *shows_model = model;
            *wireframe = tets;
        }
    });
}

fn snap_distance(ui: &mut Ui, millimetres: &mut Option<f64>) {
    optional(ui, millimetres, "Set snap, mm", 2.0, 0.0..=20.0).on_hover_text(
        "A stroke joins an earlier cut that is this near. Unset, it goes by the mesh",
    );
}

fn cut_modes(ui: &mut Ui, mode: &mut CutMode) {
    ui.horizontal(|ui| {
        ui.label("Cut");
        ui.selectable_value(mode, CutMode::Exact, "Exact")
            .on_hover_text("New faces where the blade went");
        ui.selectable_value(mode, CutMode::Split, "Split")
            .on_hover_text("Unglues the nearest faces");
        ui.selectable_value(mode, CutMode::Remove, "Remove")
            .on_hover_text("Takes out the tets it touches");
    });
}

fn section(ui: &mut Ui, title: &str, open: bool, content: impl FnOnce(&mut Ui)) {
    ui.separator();
    egui::CollapsingHeader::new(egui::RichText::new(title).strong())
        .default_open(open)
        .show_unindented(ui, content);
}
