//! What is drawn over the picture for the things that are not in it: pins, regions, fields, paths and strokes.

use eframe::egui::{Color32, Painter, Stroke, Ui};
use glam::DVec3;

use super::field_overlay;
use super::region_overlay::RegionGhost;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::app::state::App;
use crate::app::tools::Tool;
use crate::app::widgets::SELECTED;
use crate::mesh::geometry::area_vector;
use crate::scene::Item;
use crate::scene::setup::{Channel, Track};

/// In linear RGB, for a region that has no colour of its own.
const PLAIN_REGION: [f32; 3] = [0.7; 3];
const PIN: Color32 = Color32::from_rgb(0x8f, 0xc8, 0xff);
/// More dots than this for one pin would hide the body.
const MAX_DOTS: usize = 150;

impl App {
    pub(in crate::app) fn show_objects(&mut self, ui: &Ui, projection: Projection) {
        let painter = ui.painter_at(projection.rect);
        let session = &self.session;
        let is_moving = self.tools.tool == Tool::Move && !self.is_previewing();
        for (id, field) in session.scene().world.fields() {
            let is_selected = session.selected_item() == Some(Item::Field(id));
            field_overlay::paint(&painter, projection, field, is_selected);
        }
        // A scene that is catching up is not the one in the picture.
        if session.is_ready() {
            paint_regions(&painter, projection, session, is_moving);
            let is_placing = is_moving || self.tools.tool == Tool::Pin;
            let selected = session.selected_item().filter(|_| is_placing);
            paint_pins(
                &painter,
                projection,
                session,
                selected,
                self.viewport.shows_pins,
            );
        }
        paint_stroke(&painter, projection, session);
        self.paint_path(&painter, projection);
        if is_moving {
            self.gizmo.show(ui, projection, &mut self.session);
        }
    }

    /// The keyframes of the selection, joined by a line.
    fn paint_path(&mut self, painter: &Painter, projection: Projection) -> Option<()> {
        let origin = self.gizmo.origin_of_path(&self.session)?;
        let track = Track::of(self.session.keys(self.session.selection?)?, Channel::Moving);
        let offsets = track.keyframes.iter().map(|keyframe| keyframe.offset);
        let places = std::iter::once(DVec3::ZERO)
            .chain(offsets)
            .map(|offset| origin + offset);
        let points: Vec<_> = places
            .filter_map(|place| projection.project(place))
            .collect();
        for &point in points.iter().skip(1) {
            painter.circle_filled(point, 3.0, SELECTED);
        }
        painter.line(points, Stroke::new(1.5, SELECTED));
        Some(())
    }
}

fn paint_regions(painter: &Painter, projection: Projection, session: &Session, shows_all: bool) {
    for (id, skin) in session.scene().visible_skins() {
        let body = session.scene().world.body(id);
        for &tag in body.regions().keys() {
            let color = skin.look.interior.region_colors.get(&tag);
            let ghost = RegionGhost {
                body,
                tag,
                color: color.copied().unwrap_or(PLAIN_REGION),
                is_selected: session.selected_item() == Some(Item::Region(id, tag)),
            };
            if shows_all || ghost.is_selected {
                ghost.paint(painter, projection);
            }
        }
    }
}

/// Only the dots on the side that faces the eye are drawn, but for those of the selected pin.
fn paint_pins(
    painter: &Painter,
    projection: Projection,
    session: &Session,
    selected: Option<Item>,
    shows_all: bool,
) {
    for (id, _) in session.scene().visible_skins() {
        let body = session.scene().world.body(id);
        for pin in body.pins() {
            let is_selected = selected == Some(Item::Pin(id, pin));
            if !shows_all && !is_selected {
                continue;
            }
            let faces_eye = |particle| {
                let to_eye = projection.camera.eye - body.positions()[particle];
                let mut faces = body.mesh().boundary_around(particle);
                faces.any(|face| {
                    area_vector(body.mesh().face_corners(face).map(|p| body.positions()[p]))
                        .dot(to_eye)
                        > 0.0
                })
            };
            let particles = body.pinned_particles(pin);
            let sample = particles.iter().step_by(particles.len() / MAX_DOTS + 1);
            let shown = sample.filter(|&&particle| is_selected || faces_eye(particle));
            let color = if is_selected { SELECTED } else { PIN };
            for at in shown.filter_map(|&p| projection.project(body.positions()[p])) {
                painter.circle(at, 2.5, color, Stroke::new(1.0, Color32::from_gray(30)));
            }
        }
    }
}

/// The places of the selected cut's edge.
fn paint_stroke(painter: &Painter, projection: Projection, session: &Session) -> Option<()> {
    let mut cuts = session.scene().timeline().cuts();
    let (_, cut) = cuts.find(|&(id, _)| session.selected_item() == Some(Item::Cut(id)))?;
    for sweep in cut.blade.stretches_via(&cut.via) {
        let corners = [
            sweep.before[0],
            sweep.before[1],
            sweep.after[1],
            sweep.after[0],
        ];
        let points = corners
            .into_iter()
            .filter_map(|corner| projection.project(corner));
        painter.line(points.collect(), Stroke::new(1.0, SELECTED));
    }
    Some(())
}
