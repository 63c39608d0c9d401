//! The panel's settings for the selected ring.

use std::ops::RangeInclusive;

use eframe::egui::{self, Ui};

use crate::app::widgets::slider;
use crate::ring::{BulgeSide, Curve, Refinement, Ring, RingMode, RingShape, Smoothing, Volume};

/// Shows a ring's settings, and says whether the user asked to choose a model for its shape.
pub(super) fn show(ui: &mut Ui, ring: &mut Ring, tension: f64) -> bool {
    choice(
        ui,
        "Mode",
        &mut ring.mode,
        [
            (RingMode::Surface, "Surface"),
            (RingMode::Physical, "Physical"),
        ],
    );
    let wants_model = ui.horizontal(|ui| {
        choice(
            ui,
            "Shape",
            &mut ring.shape,
            [(RingShape::Band, "Band"), (RingShape::Torus, "Torus")],
        );
        ui.selectable_label(matches!(ring.shape, RingShape::Mesh(_)), "Mesh…")
            .clicked()
    });
    millimetres(
        ui,
        &mut ring.radius,
        1.0..=500.0,
        "Radius",
        "What it squeezes the flesh to",
    );
    millimetres(
        ui,
        &mut ring.height,
        1.0..=300.0,
        "Height",
        "Along its axis",
    );
    ui.add(slider(&mut ring.tightness, 0.0..=2.0, "Tightness"))
        .on_hover_text("1 pulls the flesh in to the radius");
    ui.checkbox(&mut ring.visible, "Draw the ring");
    if ring.mode == RingMode::Physical {
        ui.label(format!("Tension {tension:.2} N"));
    } else {
        surface_settings(ui, ring);
    }
    wants_model.inner
}

/// The settings that only a surface ring has.
fn surface_settings(ui: &mut Ui, ring: &mut Ring) {
    millimetres(
        ui,
        &mut ring.falloff,
        0.0..=200.0,
        "Falloff",
        "How far beyond its edges the pull fades out",
    );
    ui.add(slider(&mut ring.bulge, 0.0..=4.0, "Bulge"))
        .on_hover_text("1 gives back about what the groove takes");
    millimetres(
        ui,
        &mut ring.bulge_width,
        0.0..=500.0,
        "Its width",
        "How far beyond the falloff the bulge fades out",
    );
    let sides = [
        (BulgeSide::Both, "Both"),
        (BulgeSide::Top, "Top"),
        (BulgeSide::Bottom, "Bottom"),
    ];
    choice(ui, "Its side", &mut ring.bulge_side, sides);
    ui.add(slider(&mut ring.detail, 0.0..=4.0, "Detail"))
        .on_hover_text("How finely the skin near it is divided");
    ui.checkbox(&mut ring.refine.enabled, "Refine")
        .on_hover_text("Without it, no stage runs");
    ui.add_enabled_ui(ring.refine.enabled, |ui| {
        ui.collapsing("Stages", |ui| stages(ui, &mut ring.refine))
    });
}

/// The stages of refinement, in the order in which they run.
fn stages(ui: &mut Ui, refine: &mut Refinement) {
    volume_stage(ui, refine);
    spread_stage(ui, refine);
    radial_stage(ui, refine);
    smoothing_stage(ui, refine);
    edge_length_stage(ui, refine);
}

fn volume_stage(ui: &mut Ui, refine: &mut Refinement) {
    choice(
        ui,
        "1 Volume",
        &mut refine.volume,
        [
            (Volume::Depth, "Depth"),
            (Volume::Bounds, "Bounds"),
            (Volume::Off, "Off"),
        ],
    );
    if refine.volume == Volume::Depth {
        ui.add(slider(&mut refine.depth, 1..=50, "Max depth"))
            .on_hover_text("In hops along edges");
        let curves = [
            (Curve::Linear, "Linear"),
            (Curve::Quadratic, "Quadratic"),
            (Curve::Hermite, "Hermite"),
        ];
        choice(ui, "Curve", &mut refine.curve, curves);
    } else if refine.volume == Volume::Bounds {
        millimetres(
            ui,
            &mut refine.expand_top,
            0.0..=300.0,
            "Top",
            "How much longer the box is there",
        );
        millimetres(
            ui,
            &mut refine.expand_bottom,
            0.0..=300.0,
            "Bottom",
            "How much longer the box is there",
        );
    }
}

fn spread_stage(ui: &mut Ui, refine: &mut Refinement) {
    ui.add_enabled(
        refine.volume == Volume::Depth,
        egui::Checkbox::new(&mut refine.spread, "2 Deformation spread"),
    );
    if refine.spread && refine.volume == Volume::Depth {
        ui.checkbox(&mut refine.spread_bulge, "The bulge's too");
        ui.add(slider(&mut refine.spread_iterations, 0..=100, "Iterations"));
        ui.add(slider(&mut refine.spread_strength, 0.0..=1.0, "Strength"));
    }
}

fn radial_stage(ui: &mut Ui, refine: &mut Refinement) {
    ui.checkbox(&mut refine.radial, "3 Radial smoothing");
    if refine.radial {
        ui.add(slider(&mut refine.radial_blend, 0.0..=1.0, "Blend"));
        millimetres(
            ui,
            &mut refine.slice_height,
            0.5..=50.0,
            "Slices",
            "Their height along the axis",
        );
    }
}

fn smoothing_stage(ui: &mut Ui, refine: &mut Refinement) {
    let kinds = [
        (Smoothing::Taubin, "Taubin"),
        (Smoothing::Laplacian, "Laplacian"),
        (Smoothing::Off, "Off"),
    ];
    choice(ui, "4 Surface", &mut refine.smoothing, kinds);
    if refine.smoothing != Smoothing::Off {
        ui.add(slider(
            &mut refine.smoothing_iterations,
            0..=100,
            "Iterations",
        ));
        ui.add(slider(&mut refine.lambda, 0.0..=1.0, "Lambda"))
            .on_hover_text("The step toward the neighbours");
        ui.add_enabled(
            refine.smoothing == Smoothing::Taubin,
            slider(&mut refine.mu, -1.0..=0.0, "Mu"),
        );
    }
}

fn edge_length_stage(ui: &mut Ui, refine: &mut Refinement) {
    ui.checkbox(&mut refine.edge_length, "5 Edge length preservation");
    if refine.edge_length {
        ui.add(slider(&mut refine.edge_stiffness, 0.0..=1.0, "Stiffness"));
        ui.add(slider(&mut refine.edge_iterations, 0..=50, "Iterations"));
        ui.add(slider(&mut refine.edge_tolerance, 0.0..=1.0, "Tolerance"))
            .on_hover_text("As a share of the length");
    }
}

/// A row of buttons, of which one is selected.
fn choice<T: PartialEq, const N: usize>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: [(T, &str); N],
) {
    ui.horizontal(|ui| {
        ui.label(name);
        for (option, name) in options {
            ui.selectable_value(value, option, name);
        }
    });
}

/// A slider in millimetres for a length that is kept in metres.
fn millimetres(ui: &mut Ui, metres: &mut f64, range: RangeInclusive<f64>, name: &str, tip: &str) {
    let mut shown = *metres * 1e3;
    let slider = slider(&mut shown, range, name)
        .logarithmic(true)
        .smallest_positive(0.5)
        .suffix(" mm")
        .max_decimals(1);
    let response = ui.add(slider).on_hover_text(tip);
    // The slider also reports a change when it merely rounds the value, which must not count.
    let is_in_use =
        response.dragged() || response.has_focus() || response.lost_focus() || response.clicked();
    if response.changed() && is_in_use {
        *metres = shown / 1e3;
    }
}
