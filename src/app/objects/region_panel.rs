//! The panel's settings for the selected region.

use std::sync::Arc;

use eframe::egui::{self, Ui};

use super::inspector::{length_row, shape_rows};
use crate::app::session::Session;
use crate::app::widgets::{optional, vector};
use crate::mesh::Tag;
use crate::sim::{Material, Region};
use crate::world::BodyId;
use crate::zone::{Extent, Zone};

/// Gives `None` if there is no such region.
pub(super) fn show(ui: &mut Ui, session: &mut Session, id: BodyId, tag: Tag) -> Option<()> {
    if let Some(zone) = session.zone_of(id, tag).cloned() {
        let grid = egui::Grid::new("region").min_col_width(62.0);
        if let Some(extent) = grid.show(ui, |ui| extent_rows(ui, &zone.extent)).inner {
            session.moved_zone = Some(Zone { extent, ..zone });
        }
    }
    let body = session.scene.world.get(id)?;
    let before = *body.regions().get(&tag)?;
    let mut after = material_rows(ui, before, body.material());
    tissue_rows(ui, &mut after, body.material());
    if after != before {
        // A value that is refused leaves the slider where it was.
        _ = session.scene.world.body_mut(id).set_region(tag, after);
    }
    Some(())
}

/// Gives the new extent if it was edited.
fn extent_rows(ui: &mut Ui, extent: &Extent) -> Option<Extent> {
    match extent {
        Extent::Inside(shape) => shape_rows(ui, shape).map(|shape| Extent::Inside(Arc::new(shape))),
        &Extent::Depth(depth) => {
            let new_depth = length_row(ui, "Depth", depth);
            (new_depth != depth).then_some(Extent::Depth(new_depth))
        }
    }
}

/// A value that is not ticked follows the body's, and starts from that when it is.
fn material_rows(ui: &mut Ui, mut region: Region, base: Material) -> Region {
    let mut is_rigid = region.rigid.unwrap_or(base.rigid);
    if ui.checkbox(&mut is_rigid, "Rigid region").changed() {
        region.rigid = Some(is_rigid);
    }
    let shown = region.young.map(|pascals| pascals / 1e3);
    let mut kilopascals = shown;
    optional(
        ui,
        &mut kilopascals,
        "Own Young, kPa",
        base.young / 1e3,
        1.0..=1e5,
    );
    if kilopascals != shown {
        region.young = kilopascals.map(|kilopascals| kilopascals * 1e3);
    }
    optional(
        ui,
        &mut region.poisson,
        "Own Poisson",
        base.poisson,
        0.0..=0.495,
    );
    optional(
        ui,
        &mut region.density,
        "Own density",
        base.density,
        50.0..=1e4,
    );
    optional(
        ui,
        &mut region.tear_strain,
        "Own tear strain",
        base.tear_strain.unwrap_or(0.8),
        0.1..=3.0,
    );
    region
}

fn tissue_rows(ui: &mut Ui, region: &mut Region, base: Material) {
    let yield_strain = base.yield_strain.unwrap_or(0.1);
    for (value, name, initial, range) in [
        (&mut region.hold, "Own hold", base.hold, 0.0..=1.0),
        (
            &mut region.toughness,
            "Own toughness",
            base.toughness,
            0.0..=5e3,
        ),
        (
            &mut region.relaxation,
            "Own relaxation",
            base.relaxation,
            0.0..=0.95,
        ),
        (
            &mut region.relaxation_time,
            "Own relaxation time",
            base.relaxation_time,
            0.05..=60.0,
        ),
        (
            &mut region.yield_strain,
            "Own yield strain",
            yield_strain,
            0.01..=1.0,
        ),
    ] {
        optional(ui, value, name, initial, range);
    }
    let mut has_own = region.prestretch.is_some();
    ui.checkbox(&mut has_own, "Own prestretch");
    region.prestretch = has_own.then(|| region.prestretch.unwrap_or(base.prestretch));
    if let Some(factors) = &mut region.prestretch {
        ui.horizontal(|ui| vector(ui, factors, 0.002, ""));
    }
}
