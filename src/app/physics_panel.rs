//! The panel's settings for the selected body's material, and for the world.

use eframe::egui::{self, Ui};

use super::session::Session;
use super::widgets::{optional, slider, vector};
use crate::sim::{Body, Element, Material};

pub(super) fn material(ui: &mut Ui, session: &mut Session) {
    body_chooser(ui, session);
    let Some(body) = session
        .selected
        .and_then(|id| session.scene.world.get_mut(id))
    else {
        return;
    };
    let mut material = body.material();
    material_sliders(ui, &mut material);
    ui.horizontal(|ui| collision_settings(ui, body));
    preset_chooser(ui, &mut material);
    if material != body.material() {
        // A value that is refused leaves the slider where it was.
        _ = body.set_material(material);
    }
}

pub(super) fn tissue(ui: &mut Ui, session: &mut Session) -> Option<()> {
    let id = session.selected?;
    let body = session.scene.world.get_mut(id)?;
    let mut material = body.material();
    ui.add(slider(
        &mut material.toughness,
        0.0..=5e3,
        "Toughness, J/m²",
    ))
    .on_hover_text(
        "What a blade must spend to cut it. The scalpel feels that while the scene plays",
    );
    ui.add(slider(&mut material.relaxation, 0.0..=0.95, "Relaxation"))
        .on_hover_text("The share of its stiffness that fades under a held strain");
    ui.add(slider(&mut material.relaxation_time, 0.05..=60.0, "Fades in, s").logarithmic(true))
        .on_hover_text("The time in which that falls by a factor of e");
    optional(
        ui,
        &mut material.yield_strain,
        "Yield strain",
        0.1,
        0.01..=1.0,
    )
    .on_hover_text("A stretch by more than this share of its length stays, as in clay");
    ui.add(slider(&mut material.pressure, 0.0..=2e4, "Pressure, Pa"))
        .on_hover_text("In each closed cavity, until that is cut open");
    ui.horizontal(|ui| {
        ui.label("Prestretch")
            .on_hover_text("The mesh is this many times its relaxed length, along each axis");
        vector(ui, &mut material.prestretch, 0.002, "");
    });
    if material != body.material() {
        // A value that is refused leaves the slider where it was.
        _ = body.set_material(material);
    }
    let mut is_settled = body.is_settled();
    let settled = ui.checkbox(&mut is_settled, "Settled").on_hover_text(
        "The mesh is the shape that it has under gravity, as a scan is. This resets the scene",
    );
    if settled.changed() {
        session.set_settled(id, is_settled);
    }
    Some(())
}

/// Shows nothing unless the selected body has clips.
pub(super) fn clip_chooser(ui: &mut Ui, session: &mut Session) -> Option<()> {
    const NO_CLIP: &str = "none";
    let id = session.selected?;
    let body = session.scene.world.get(id)?;
    let rig = body.rig().filter(|rig| rig.clips().len() > 0)?;
    let playing = body.animation().map(|(name, _)| name);
    let mut chosen = playing;
    let chooser = egui::ComboBox::from_label("Clip").width(150.0);
    chooser
        .selected_text(playing.unwrap_or(NO_CLIP))
        .show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, NO_CLIP);
            for clip in rig.clips() {
                ui.selectable_value(&mut chosen, Some(clip), clip);
            }
        });
    if chosen != playing {
        let chosen = chosen.map(str::to_owned);
        let body = session.scene.world.body_mut(id);
        match chosen {
            Some(clip) => body.play(&clip).ok()?,
            None => body.return_to_rest_pose(),
        }
    }
    Some(())
}

fn body_chooser(ui: &mut Ui, session: &mut Session) {
    let bodies: Vec<_> = session.scene.world.bodies().map(|(id, _)| id).collect();
    if bodies.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            ui.label("Body");
            for (&id, number) in bodies.iter().zip(1..) {
                ui.selectable_value(&mut session.selected, Some(id), format!("{number}"));
            }
        });
    }
}

fn material_sliders(ui: &mut Ui, material: &mut Material) {
    let mut kilopascals = material.young / 1e3;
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
    ui.add(slider(&mut material.hold, 0.0..=1.0, "Hold")).on_hover_text(
        "How firmly it keeps to its clip, or else to its own shape. At 0 only its stiffness holds it up",
    );
    optional(ui, &mut material.tear_strain, "Tear strain", 0.8, 0.1..=3.0)
        .on_hover_text("It tears where stretched by this share of its length");
    ui.horizontal(|ui| {
        ui.label("Element");
        ui.selectable_value(&mut material.element, Element::Smoothed, "Smoothed")
            .on_hover_text("Close to the true solid, even on a coarse mesh");
        ui.selectable_value(&mut material.element, Element::Linear, "Linear")
            .on_hover_text("Cheaper, but too stiff");
        ui.checkbox(&mut material.rigid, "Rigid")
            .on_hover_text("It keeps its shape, but can be cut");
    });
}

fn collision_settings(ui: &mut Ui, body: &mut Body) {
    let mut self_collision = body.self_collision();
    let mut mask = body.mask();
    ui.checkbox(&mut self_collision, "Self-collision")
        .on_hover_text("Whether a piece also touches itself");
    ui.add(egui::DragValue::new(&mut mask).speed(0.1).prefix("Mask "))
        .on_hover_text("A field pushes it if their masks share a bit");
    body.set_self_collision(self_collision);
    body.set_mask(mask);
}

/// A preset sets the elasticity, the density, the damping, the relaxation and the toughness, and leaves all else as it is.
fn preset_chooser(ui: &mut Ui, material: &mut Material) {
    let is_current = |preset: &Material| {
        preset.young == material.young
            && preset.poisson == material.poisson
            && preset.density == material.density
    };
    let shown = Material::PRESETS
        .iter()
        .find(|(_, preset)| is_current(preset))
        .map_or("custom", |&(name, _)| name);
    egui::ComboBox::from_label("Preset")
        .selected_text(shown)
        .width(150.0)
        .show_ui(ui, |ui| {
            for (name, preset) in Material::PRESETS {
                if ui.selectable_label(name == shown, name).clicked() {
                    material.young = preset.young;
                    material.poisson = preset.poisson;
                    material.density = preset.density;
                    material.damping = preset.damping;
                    material.relaxation = preset.relaxation;
                    material.relaxation_time = preset.relaxation_time;
                    material.toughness = preset.toughness;
                }
            }
        });
}

pub(super) fn world(ui: &mut Ui, session: &mut Session) {
    let automatic = session.scene.world.substeps();
    // A value that is refused leaves the slider where it was.
    _ = session.scene.world.configure(|settings| {
        ui.add(slider(
            &mut settings.gravity.y,
            -30.0..=10.0,
            "Gravity, m/s²",
        ))
        .on_hover_text("Upward. The Earth's is -9.81 m/s²");
        ui.add(slider(&mut settings.friction, 0.0..=2.0, "Friction"))
            .on_hover_text("Coulomb's coefficient: at 1, things hold on a slope of 45°");
        ui.add(slider(&mut settings.bounce, 0.0..=1.0, "Bounce"))
            .on_hover_text("The share of its rebound speed that a piece keeps. At 0 it lands dead");
        time_step_slider(ui, &mut settings.time_step);
        optional(
            ui,
            &mut settings.substeps,
            "Set substeps",
            automatic,
            1..=400,
        )
        .on_hover_text("In each step. With too few, flesh acts softer");
        ui.horizontal(|ui| {
            ui.checkbox(&mut settings.sleep, "Sleep")
                .on_hover_text("Pieces that are still for half a second are left out");
            ui.checkbox(&mut settings.clean_up, "Clean up cuts")
                .on_hover_text("Merges the slivers that cuts leave, which keeps many cuts fast");
        });
    });
}

fn time_step_slider(ui: &mut Ui, seconds: &mut f64) {
    let mut milliseconds = *seconds * 1e3;
    let length = slider(&mut milliseconds, 0.01..=100.0, "Time step, ms").logarithmic(true);
    if ui
        .add(length)
        .on_hover_text("The simulated time in one step. Scripts count their frames in steps")
        .changed()
    {
        *seconds = milliseconds / 1e3;
    }
}
