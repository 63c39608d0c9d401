//! From the pointer's events to the gesture of the tool that is in the hand.

use eframe::egui::{self, Pos2};

use super::brush::Brush;
use super::hold::Hold;
use super::kinds::{Settings, Tool};
use super::knife::Knife;
use super::overlay::{self, Trail};
use super::suture::Suture;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::scene::setup::EntryId;

/// What a tool is doing between the press of the button and its release.
enum Gesture {
    Holding(Hold),
    Cutting(Box<Knife>),
    Pinning(Brush),
    Stitching(Box<Suture>),
}

#[derive(Default)]
pub(in crate::app) struct Tools {
    pub tool: Tool,
    pub settings: Settings,
    gesture: Option<Gesture>,
    trail: Trail,
}

impl Tools {
    pub fn is_busy(&self) -> bool {
        self.gesture.is_some()
    }

    /// Whether the tool can do nothing unless time passes.
    pub fn needs_time(&self) -> bool {
        matches!(self.gesture, Some(Gesture::Holding(_)))
    }

    /// Whether all that the tool is doing belongs to one frame.
    pub fn stops_time(&self) -> bool {
        match &self.gesture {
            Some(Gesture::Pinning(_)) => true,
            Some(Gesture::Cutting(knife)) => knife.is_instant(),
            _ => false,
        }
    }

    /// The table of the tool that is in use, if it feels a force.
    pub fn feeling_entry(&self) -> Option<EntryId> {
        match self.gesture.as_ref()? {
            Gesture::Holding(hold) => (self.tool != Tool::Grab).then_some(hold.entry),
            Gesture::Cutting(knife) => knife.feeling_entry(),
            Gesture::Pinning(_) | Gesture::Stitching(_) => None,
        }
    }

    /// Applies this frame's pointer events. It goes by events rather than by the pointer's state,
    /// so that a slow frame loses no part of a stroke.
    pub fn handle(
        &mut self,
        response: &egui::Response,
        projection: Projection,
        session: &mut Session,
    ) {
        let ctx = &response.ctx;
        let now = ctx.input(|input| input.time);
        // A press on a handle or a dialog that covers the viewport is not for the tools.
        let is_uncovered = |at: Pos2| {
            response.rect.contains(at)
                && ctx
                    .layer_id_at(at)
                    .is_none_or(|layer| layer == response.layer_id)
                && !egui::Popup::is_any_open(ctx)
        };
        for event in ctx.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    pressed,
                    modifiers,
                } => {
                    self.end_gesture(session);
                    if pressed && !modifiers.alt && is_uncovered(pos) {
                        self.begin_gesture(pos, projection, session);
                    }
                }
                egui::Event::PointerMoved(pos) => self.drag(pos, now, projection, session),
                _ => {}
            }
        }
        if !ctx.input(|input| input.pointer.primary_down()) {
            self.end_gesture(session);
        }
        if self.trail.fade(now) {
            ctx.request_repaint();
        }
        if response.hovered() {
            ctx.set_cursor_icon(match self.tool {
                Tool::Move => egui::CursorIcon::Default,
                Tool::Grab => egui::CursorIcon::Grab,
                _ => egui::CursorIcon::Crosshair,
            });
        }
    }

    /// Comes before each step.
    pub fn drive(&mut self, session: &mut Session) {
        match &mut self.gesture {
            Some(Gesture::Holding(hold)) => hold.drive(session),
            Some(Gesture::Cutting(knife)) => knife.drive(session),
            _ => {}
        }
    }

    fn begin_gesture(&mut self, at: Pos2, projection: Projection, session: &mut Session) {
        debug_assert!(self.gesture.is_none(), "the last gesture was not ended");
        if session.setup().base.is_some() && !self.tool.works_on_previews() {
            return;
        }
        session.end_step();
        if self.tool != Tool::Move {
            session.arrive();
        }
        self.trail = Trail::default();
        let ray = projection.ray(at);
        let settings = &self.settings;
        self.gesture = match self.tool {
            Tool::Grab | Tool::Probe | Tool::Grasp => {
                Hold::begin(self.tool, ray, settings, session).map(Gesture::Holding)
            }
            Tool::Pin => Brush::begin(ray, settings.brush_mm / 1e3, session).map(Gesture::Pinning),
            Tool::Suture => Suture::begin(ray, session)
                .map(Box::new)
                .map(Gesture::Stitching),
            Tool::Knife | Tool::Scalpel => {
                let knife = Knife::new(self.tool, at, projection, settings, session);
                Some(Gesture::Cutting(Box::new(knife)))
            }
            Tool::Move => {
                session.select_under(ray);
                None
            }
            Tool::Ring => {
                match session.add_ring(ray) {
                    Ok(true) => self.tool = Tool::Move,
                    Ok(false) => {}
                    Err(error) => session.notes.push(error.to_string()),
                }
                None
            }
        };
    }

    fn drag(&mut self, to: Pos2, now: f64, projection: Projection, session: &mut Session) {
        let ray = projection.ray(to);
        match &mut self.gesture {
            Some(Gesture::Holding(hold)) => hold.follow(ray, projection),
            Some(Gesture::Pinning(brush)) => brush.dab(ray, session),
            Some(Gesture::Stitching(suture)) => suture.follow(ray, projection, session),
            Some(Gesture::Cutting(knife)) => {
                self.trail.extend(knife.pointer(), to, now);
                knife.draw_to(to, projection, session);
            }
            None => {}
        }
    }

    pub fn end_gesture(&mut self, session: &mut Session) {
        match self.gesture.take() {
            Some(Gesture::Holding(hold)) => hold.end(session),
            Some(Gesture::Cutting(knife)) => knife.finish(session),
            Some(Gesture::Stitching(suture)) => {
                _ = suture.tie(self.settings.stitch_percent / 100.0, session);
            }
            Some(Gesture::Pinning(_)) => {}
            None => return,
        }
        session.end_step();
    }

    pub fn paint(&self, painter: &egui::Painter, projection: Projection) {
        self.trail.paint(painter);
        match &self.gesture {
            Some(Gesture::Holding(hold)) if !hold.is_probe() => {
                overlay::hand(painter, projection, hold.target);
            }
            Some(Gesture::Cutting(knife)) => {
                overlay::blade(painter, knife.pointer(), self.tool == Tool::Knife);
            }
            Some(Gesture::Stitching(suture)) => overlay::thread(painter, projection, suture.ends()),
            _ => {}
        }
    }
}
