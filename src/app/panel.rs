//! The side panel.

use eframe::egui::{self, Slider, SliderClamping, Ui};

use super::legend::OVERLAYS;
use super::viewport::VIEWS;
use super::{Action, App, Session, Tool, interior_panel};
use crate::uv::ParticleImport;
use crate::{Body, CutMode, Material, UvStorage};

pub(super) const WIDTH: f32 = 290.0;

impl App {
    pub(super) fn panel(&mut self, ui: &mut Ui) {
        ui.add_space(8.0);
        self.transport(ui);
        super::window::warnings(
            ui,
            self.session
                .notes
                .iter()
                .chain(self.viewport.renderer.warnings()),
        );
        section(ui, "Tool", true, |ui| self.tool_settings(ui));
        section(ui, "View", true, |ui| self.view_settings(ui));
        section(ui, "Material", true, |ui| material(ui, &mut self.session));
        // A preview's body is not the user's own.
        if self.backstage.is_none() {
            section(ui, "UVs and Textures", false, |ui| self.texturing(ui));
        }
        section(ui, "World", false, |ui| world(ui, &mut self.session));
        if let Some(look) = self.session.look_mut() {
            section(ui, "Inside", false, |ui| {
                interior_panel::show(ui, &mut look.interior)
            });
        }
        section(ui, "Live", true, |ui| self.figures(ui));
    }

    fn transport(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let mut button = |text, tip| {
                ui.add_sized([86.0, 26.0], egui::Button::new(text))
                    .on_hover_text(tip)
                    .clicked()
            };
            self.session.playing ^= button(
                if self.session.playing {
                    "Pause"
                } else {
                    "Play"
                },
                "Space",
            );
            if button("Step", "One frame (full stop)") {
                self.session.single_step();
            }
            if button("Reset", "Back to the start (R)") {
                self.rewind(Session::reset);
            }
        });
    }

    fn tool_settings(&mut self, ui: &mut Ui) {
        let tools = &mut self.tools;
        ui.horizontal(|ui| {
            (
                ui.spacing_mut().button_padding.x,
                ui.spacing_mut().item_spacing.x,
            ) = (3.0, 1.0);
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
            Tool::Move => return self.object_list(ui),
            Tool::Ring => return,
            Tool::Probe => _ = ui.add(millimetres(&mut tools.probe_radius_mm, "Radius")),
            _ => cut_modes(ui, &mut tools.mode),
        }
        let reach = Slider::new(&mut tools.reach_percent, 2.0..=50.0)
            .suffix(" %")
            .text("Reach");
        match tools.tool {
            Tool::Scalpel | Tool::Probe => ui.add(millimetres(&mut tools.depth_mm, "Depth")),
            _ => ui.add_enabled(tools.tool != Tool::Knife, reach),
        };
    }

    fn object_list(&mut self, ui: &mut Ui) {
        if self.backstage.is_some() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            for (object, name) in self.session.objects() {
                if ui
                    .selectable_label(self.session.object == Some(object), name)
                    .clicked()
                {
                    self.session.select(Some(object));
                }
            }
            if self.session.object.is_some() && ui.button("Delete").clicked() {
                self.rewind(Session::delete_selection);
            }
        });
        self.inspector.show(ui, &mut self.session);
        if std::mem::take(&mut self.inspector.wants_ring_model) {
            self.ask(Action::RingModel);
        }
    }

    fn view_settings(&mut self, ui: &mut Ui) {
        let renderer = &mut self.viewport.renderer;
        ui.horizontal(|ui| {
            VIEWS.into_iter().for_each(|(view, name)| {
                _ = ui
                    .selectable_value(&mut renderer.view, view, name)
                    .on_hover_text("V")
            })
        });
        let Some(look) = self.session.look_mut() else {
            return;
        };
        ui.horizontal(|ui| {
            ui.label("UVs");
            ui.selectable_value(&mut look.uv_storage, UvStorage::PerParticle, "Per-Particle")
                .on_hover_text("Seams collapse (U)");
            ui.selectable_value(&mut look.uv_storage, UvStorage::PerWedge, "Per-Wedge")
                .on_hover_text("Seams hold (U)");
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut look.smooth, "Smooth")
                .on_hover_text("Smooth normals (N)");
            ui.checkbox(&mut renderer.wireframe, "Wireframe")
                .on_hover_text("W");
            ui.checkbox(&mut look.rings, "Rings")
                .on_hover_text("Before or after the surface rings (A)");
        });
        let shown = OVERLAYS
            .iter()
            .find(|entry| entry.0 == look.overlay)
            .map_or("", |entry| entry.1);
        egui::ComboBox::from_label("Heat map")
            .selected_text(shown)
            .width(150.0)
            .show_ui(ui, |ui| {
                OVERLAYS.into_iter().for_each(|(overlay, name)| {
                    _ = ui.selectable_value(&mut look.overlay, overlay, name)
                });
            });
    }

    fn texturing(&mut self, ui: &mut Ui) {
        if ui.button("Bake UVs…").clicked() {
            self.open_bake_window();
        }
        let imports = [
            Some(ParticleImport::NearestVertex),
            Some(ParticleImport::Barycentric),
            None,
        ]
        .map(Action::ImportUvs);
        let rows: [(_, &[_]); 4] = [
            (
                "Wedge coords",
                &[
                    ("Assign…", Action::AssignCoords),
                    ("Save…", Action::SaveCoords),
                ],
            ),
            ("Texture", &[("Assign…", Action::AssignAlbedo)]),
            (
                "Import",
                &[
                    ("Nearest Vertex…", imports[0]),
                    ("Barycentric…", imports[1]),
                ],
            ),
            (
                "Round trip",
                &[("Export OBJ…", Action::Export), ("Import…", imports[2])],
            ),
        ];
        for (name, buttons) in rows {
            ui.horizontal(|ui| {
                ui.label(name);
                buttons
                    .iter()
                    .filter(|(text, _)| ui.button(*text).clicked())
                    .for_each(|&(_, action)| self.ask(action));
                if buttons[0].1 == Action::AssignCoords && ui.button("Clear").clicked() {
                    self.rewind(Session::clear_wedge_coords);
                }
            });
        }
    }

    fn figures(&self, ui: &mut Ui) {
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
        let triangles: usize = scene.skins().map(|(_, skin)| skin.faces().len()).sum();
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
        let forces = scene
            .forces()
            .into_iter()
            .map(|(name, force)| (name, format!("{:.2} N", force.length())));
        egui::Grid::new("figures")
            .min_col_width(70.0)
            .min_row_height(0.0)
            .show(ui, |ui| {
                for (name, value) in rows.into_iter().chain(forces) {
                    ui.weak(name);
                    ui.label(value);
                    ui.end_row();
                }
            });
    }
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

/// Shows a value from a scene file as it is, even beyond the slider's ends.
pub(super) fn slider<'a, T: egui::emath::Numeric>(
    value: &'a mut T,
    range: std::ops::RangeInclusive<T>,
    name: &str,
) -> Slider<'a> {
    Slider::new(value, range)
        .clamping(SliderClamping::Edits)
        .text(name)
}

/// A checkbox, and a slider for the value while there is one.
fn optional<T: egui::emath::Numeric>(
    ui: &mut Ui,
    value: &mut Option<T>,
    name: &str,
    first: T,
    range: std::ops::RangeInclusive<T>,
) -> egui::Response {
    let row = ui.horizontal(|ui| {
        let mut on = value.is_some();
        let checkbox = ui.checkbox(&mut on, name);
        *value = on.then(|| value.unwrap_or(first));
        value
            .iter_mut()
            .for_each(|value| _ = ui.add(slider(value, range.clone(), "").logarithmic(true)));
        checkbox
    });
    row.inner
}

fn material(ui: &mut Ui, session: &mut Session) {
    let bodies: Vec<_> = session.scene.world.bodies().map(|(id, _)| id).collect();
    if bodies.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            ui.label("Body");
            bodies.iter().zip(1..).for_each(|(&id, number)| {
                _ = ui.selectable_value(&mut session.selected, Some(id), format!("{number}"))
            });
        });
    }
    let Some(body) = session
        .selected
        .and_then(|id| session.scene.world.get_mut(id))
    else {
        return;
    };
    let (mut material, mut kilopascals) = (body.material(), body.material().young / 1e3);
    let young = slider(&mut kilopascals, 1.0..=5e3, "Young, kPa").logarithmic(true);
    if ui
        .add(young)
        .on_hover_text("Stiffness, in kilopascals. A stiffer body needs more substeps")
        .changed()
    {
        material.young = kilopascals * 1e3;
    }
    ui.add(slider(&mut material.poisson, 0.0..=0.495, "Poisson"))
        .on_hover_text("A ratio: near 0.5, it keeps its volume");
    ui.add(slider(&mut material.density, 50.0..=1e4, "Density, kg/m³").logarithmic(true))
        .on_hover_text("Water has 1000 kg/m³");
    ui.add(slider(&mut material.damping, 0.0..=1.0, "Damping"))
        .on_hover_text("The share of its wobble that is lost in 1/60 s");
    ui.add(slider(&mut material.drag, 0.0..=10.0, "Drag, 1/s"))
        .on_hover_text("How fast all its speed decays, per second");
    optional(ui, &mut material.tear_strain, "Tear strain", 0.8, 0.1..=3.0)
        .on_hover_text("It tears where stretched by this share of its length");
    ui.horizontal(|ui| {
        let (mut self_collision, mut mask) = (body.self_collision(), body.mask());
        ui.checkbox(&mut self_collision, "Self-collision")
            .on_hover_text("Whether a piece also touches itself");
        ui.add(egui::DragValue::new(&mut mask).speed(0.1).prefix("Mask "))
            .on_hover_text("A field pushes it if their masks share a bit");
        body.set_self_collision(self_collision);
        body.set_mask(mask);
    });
    let is_now = |preset: &Material| {
        (preset.young, preset.poisson, preset.density)
            == (material.young, material.poisson, material.density)
    };
    let shown = Material::PRESETS
        .iter()
        .find(|preset| is_now(&preset.1))
        .map_or("custom", |preset| preset.0);
    egui::ComboBox::from_label("Preset")
        .selected_text(shown)
        .width(150.0)
        .show_ui(ui, |ui| {
            for (_, preset) in Material::PRESETS
                .into_iter()
                .filter(|preset| ui.selectable_label(preset.0 == shown, preset.0).clicked())
            {
                material = Material {
                    drag: material.drag,
                    tear_strain: material.tear_strain,
                    ..preset
                };
            }
        });
    if material != body.material() {
        // A value that is refused leaves the slider where it was.
        _ = body.set_material(material);
    }
}

fn world(ui: &mut Ui, session: &mut Session) {
    let automatic = session.scene.world.substeps();
    _ = session.scene.world.configure(|settings| {
        ui.add(slider(
            &mut settings.gravity.y,
            -30.0..=10.0,
            "Gravity, m/s²",
        ))
        .on_hover_text("Upward. The Earth's is -9.81 m/s²");
        ui.add(slider(&mut settings.friction, 0.0..=2.0, "Friction"))
            .on_hover_text("Coulomb's coefficient: at 1, things hold on a slope of 45°");
        optional(
            ui,
            &mut settings.substeps,
            "Set substeps",
            automatic,
            1..=400,
        )
        .on_hover_text("In each 1/60 s. With too few, flesh acts softer");
        ui.checkbox(&mut settings.sleep, "Sleep")
            .on_hover_text("Pieces that are still for half a second are left out");
    });
}
