//! What the inspector shows besides keys: buttons that go with a section, and figures from the running scene.

use eframe::egui::{self, Color32, ColorImage, Ui};
use glam::dvec3;

use super::editing::set_keys;
use super::panel::label_cell;
use crate::app::dialog::Action;
use crate::app::session::Session;
use crate::app::state::App;
use crate::app::widgets::slider;
use crate::scene::setup::{EntryId, Keys, Kind};
use crate::scene::{Item, look_for_material};
use crate::sim::Body;
use crate::uv::ParticleImport;

/// The side of the picture of a slice through a field, in pixels.
const SLICE: usize = 64;
/// The side that it is shown at, in points.
const SLICE_SHOWN: f32 = 96.0;
const MEBIBYTE: usize = 1 << 20;
const MAX_MEBIBYTES: usize = 1 << 20;

impl App {
    pub(super) fn extras(&mut self, ui: &mut Ui, section: &str) {
        match section {
            "inside" => self.layers_button(ui),
            "textures" => self.uv_buttons(ui),
            "timeline" => memory_rows(ui, &mut self.session),
            "field" => _ = ui.checkbox(&mut self.gizmo.edits_size, "Handles on its sides"),
            "noise" => _ = self.noise_slice(ui),
            _ => {}
        }
    }

    fn layers_button(&mut self, ui: &mut Ui) {
        let tip = "Lists each in the outliner, or adds one";
        if ui.button("Edit the layers").on_hover_text(tip).clicked() {
            let added = self.session.add_layer();
            self.report(added);
        }
    }

    fn uv_buttons(&mut self, ui: &mut Ui) {
        let import = |method| Action::ImportUvs(Some(method));
        let rows = [
            (
                "Its wedge UVs",
                [
                    ("Assign…", Action::AssignCoords),
                    ("Save…", Action::SaveCoords),
                ],
            ),
            (
                "Round trip",
                [
                    ("Export OBJ…", Action::ExportObj),
                    ("Import…", Action::ImportUvs(None)),
                ],
            ),
            (
                "Particle UVs",
                [
                    ("Nearest…", import(ParticleImport::NearestVertex)),
                    ("Barycentric…", import(ParticleImport::Barycentric)),
                ],
            ),
        ];
        for (label, buttons) in rows {
            ui.horizontal(|ui| {
                label_cell(ui, label);
                for (text, action) in buttons {
                    if ui.button(text).clicked() {
                        self.ask(action);
                    }
                }
            });
        }
        ui.horizontal(|ui| {
            if ui.button("Bake UVs…").clicked() {
                self.open_bake_window();
            }
            if ui.button("Clear wedge UVs").clicked() {
                let folder = self.workspace.new_folder();
                let cleared = folder.and_then(|folder| self.session.clear_wedge_coords(&folder));
                self.report(cleared);
            }
        });
    }

    /// Shows a slice through the field's noise as colours, and a slider for its depth.
    fn noise_slice(&mut self, ui: &mut Ui) -> Option<()> {
        let Item::Field(id) = self.session.selected_item()? else {
            return None;
        };
        let field = self.session.scene().world.field(id)?;
        let inspector = &mut self.inspector;
        let pixel = |i: usize| {
            let x = ((i % SLICE) as f64 + 0.5) / SLICE as f64;
            let y = ((SLICE - 1 - i / SLICE) as f64 + 0.5) / SLICE as f64;
            let rgb = (field.color(dvec3(x, y, inspector.slice_depth)) * 255.0).as_u8vec3();
            Color32::from_rgb(rgb.x, rgb.y, rgb.z)
        };
        let picture = ColorImage::new([SLICE; 2], (0..SLICE * SLICE).map(pixel).collect());
        let load = || {
            ui.ctx()
                .load_texture("noise", picture.clone(), Default::default())
        };
        let texture = inspector.slice.get_or_insert_with(load);
        texture.set(picture, Default::default());
        ui.horizontal(|ui| {
            ui.image((texture.id(), egui::Vec2::splat(SLICE_SHOWN)));
            ui.add(slider(&mut inspector.slice_depth, 0.0..=1.0, "Slice").show_value(false));
        });
        Some(())
    }

    /// Counts, timings and loads, as they are now.
    pub(super) fn figures(&mut self, ui: &mut Ui, id: EntryId) {
        let session = &self.session;
        let world = &session.scene().world;
        let item = session.stage.item(id);
        let mut rows = match item {
            Some(Item::Body(body)) => counts(world.get(body).into_iter().collect()),
            _ if id == session.setup().settings(Kind::World) => {
                let mut rows = counts(world.bodies().map(|(_, body)| body).collect());
                rows.push((
                    "Substeps now",
                    format!("{} on {}", world.substeps(), world.settings().simd.name()),
                ));
                rows.push(("A step takes", format!("{:.2} ms", session.step_ms)));
                rows.push((
                    "A picture takes",
                    format!("{:.1} ms", self.viewport.frame_ms),
                ));
                rows
            }
            _ => Vec::new(),
        };
        let load = item
            .and_then(Item::object)
            .map(|object| session.scene().load_of(object))
            .unwrap_or_default();
        if let Some(Item::Pin(..) | Item::Collider(_) | Item::Cut(_)) = item {
            rows.push(("Force now", format!("{:.3} N", load.force.length())));
        }
        match item {
            Some(Item::Pin(..) | Item::Collider(_)) => rows.push((
                "Torque now",
                format!("{:.2} mN m", 1e3 * load.torque.length()),
            )),
            Some(Item::Tie(_) | Item::Ring(..)) => {
                rows.push(("Tension now", format!("{:.3} N", load.tension)));
            }
            _ => {}
        }
        if !rows.is_empty() {
            ui.separator();
        }
        for (name, value) in rows {
            ui.horizontal(|ui| {
                label_cell(ui, name);
                ui.label(value);
            });
        }
        if item.and_then(Item::object).is_some() && ui.button("Plot it").clicked() {
            self.plot.open_on(id);
        }
    }
}

fn counts(bodies: Vec<&Body>) -> Vec<(&'static str, String)> {
    let total = |count: fn(&Body) -> usize| bodies.iter().map(|body| count(body)).sum::<usize>();
    let pieces = format!(
        "{}, and {} crumbs dropped",
        total(Body::piece_count),
        total(|body| body.crumbs().count)
    );
    let mass: f64 = bodies.iter().map(|body| body.mass()).sum();
    vec![
        (
            "Tets now",
            total(|body| body.mesh().tet_count()).to_string(),
        ),
        (
            "Particles",
            total(|body| body.mesh().particle_count()).to_string(),
        ),
        ("Pieces", pieces),
        // An empty sum is -0, and adding zero turns that into 0.
        ("Mass", format!("{:.3} kg", mass + 0.0)),
    ]
}

pub(super) fn offer_look(ui: &mut Ui, session: &mut Session, id: EntryId) -> Option<()> {
    let keys = session.keys(id)?;
    let look = look_for_material(keys.text("material").unwrap_or_default());
    let is_new = keys.has("material") && keys.text("look") != Some(look);
    let button = egui::Button::new(format!("Use the look of {look}"));
    label_cell(ui, "");
    if ui
        .add_enabled(is_new, button)
        .on_hover_text("The look that goes with the preset")
        .clicked()
    {
        let name = format!("Set look of {}", session.label(id));
        set_keys(session, &name, id, Keys::default().with("look", look));
    }
    Some(())
}

fn memory_rows(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        let tip = "The most that is kept for scrubbing. With less, going back takes longer. It is not saved";
        let label = label_cell(ui, "Memory cap, MiB").on_hover_text(tip);
        let mut mebibytes = session.max_bytes() / MEBIBYTE;
        let cap = egui::DragValue::new(&mut mebibytes).range(0..=MAX_MEBIBYTES).update_while_editing(false);
        if ui.add(cap).labelled_by(label.id).changed() {
            session.set_max_bytes(mebibytes.saturating_mul(MEBIBYTE));
        }
        ui.weak(format!("{} in use", session.stage.playback.bytes() / MEBIBYTE));
    });
}
