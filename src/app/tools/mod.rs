//! What the left mouse button does.

mod hand;
mod knife;
mod overlay;
mod probe;

use eframe::egui::{self, Key, Pos2};

use super::Session;
use super::viewport::Lens;
use crate::CutMode;
use hand::Hand;
use knife::Knife;
use overlay::Trail;
use probe::{Plot, Probe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Grab,
    Pin,
    Knife,
    Scalpel,
    Probe,
    Ring,
    Move,
}

impl Tool {
    pub const ALL: [Self; 7] = [
        Self::Grab,
        Self::Pin,
        Self::Knife,
        Self::Scalpel,
        Self::Probe,
        Self::Ring,
        Self::Move,
    ];

    pub fn key(self) -> Key {
        [Key::G, Key::P, Key::K, Key::S, Key::B, Key::T, Key::M][self as usize]
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Grab => "Drag the body to lift and shake it",
            Self::Pin => "Click the body to pin it there, or a pin to let it go",
            Self::Knife => "Drag across the body to slice it, or press G to grab it",
            Self::Scalpel => "Drag over the body to make an incision",
            Self::Probe => "Hold the button on the body to press a sphere into it",
            Self::Ring => "Click a limb to put a ring around it",
            Self::Move => "Click something to select it, and drag its handles",
        }
    }
}

enum Gesture {
    Holding(Hand),
    Cutting(Box<Knife>),
    Probing(Probe),
}

pub(super) struct Tools {
    pub tool: Tool,
    pub mode: CutMode,
    pub depth_mm: f64,
    pub probe_radius_mm: f64,
    /// The radius of a grab or a pin, as a share of the body's length.
    pub reach_percent: f64,
    gesture: Option<Gesture>,
    trail: Trail,
    plot: Plot,
}

impl Default for Tools {
    fn default() -> Self {
        let (tool, mode) = (Tool::Knife, CutMode::default());
        Self {
            tool,
            mode,
            depth_mm: 30.0,
            probe_radius_mm: 25.0,
            reach_percent: 30.0,
            gesture: None,
            trail: Trail::default(),
            plot: Plot::default(),
        }
    }
}

impl Tools {
    pub fn is_busy(&self) -> bool {
        self.gesture.is_some()
    }

    /// Goes by events rather than by the pointer's state, so a slow frame loses no part of a stroke.
    pub fn handle(&mut self, response: &egui::Response, lens: Lens, session: &mut Session) {
        let ctx = &response.ctx;
        let (events, now, is_down) = ctx.input(|input| {
            (
                input.events.clone(),
                input.time,
                input.pointer.primary_down(),
            )
        });
        let is_open = |at: Pos2| {
            response.rect.contains(at)
                && ctx
                    .layer_id_at(at)
                    .is_none_or(|layer| layer == response.layer_id)
        };
        for event in events {
            match event {
                egui::Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    pressed,
                    modifiers,
                } => {
                    self.put_down(session);
                    if pressed && !modifiers.alt && is_open(pos) && !egui::Popup::is_any_open(ctx) {
                        self.pick_up(pos, lens, session);
                    }
                }
                egui::Event::PointerMoved(pos) => self.drag(pos, now, lens, session),
                _ => {}
            }
        }
        if !is_down {
            self.put_down(session);
        }
        if let Some(Gesture::Probing(probe)) = &self.gesture {
            let force = probe.advance(self.depth_mm / 1e3, session);
            self.plot
                .add(session.scene.world.frame(), force.unwrap_or(0.0));
        }
        if self.trail.fade(now) {
            ctx.request_repaint();
        }
        if response.hovered() {
            ctx.set_cursor_icon(if self.tool == Tool::Grab {
                egui::CursorIcon::Grab
            } else {
                egui::CursorIcon::Crosshair
            });
        }
    }

    fn pick_up(&mut self, at: Pos2, lens: Lens, session: &mut Session) {
        let reach = self.reach_percent / 100.0;
        self.trail = Trail::default();
        match self.tool {
            Tool::Grab => {
                self.gesture = Hand::grab(lens.ray(at), reach, session).map(Gesture::Holding)
            }
            Tool::Pin => hand::toggle_pin(lens.ray(at), reach, session),
            Tool::Probe => {
                self.plot = Plot::default();
                self.gesture = Probe::press(lens.ray(at), self.probe_radius_mm / 1e3, session)
                    .map(Gesture::Probing);
            }
            Tool::Ring => {
                self.tool = session
                    .add_ring(lens.ray(at))
                    .map_or(Tool::Ring, |()| Tool::Move)
            }
            Tool::Move => session.select_under(lens.ray(at)),
            Tool::Knife | Tool::Scalpel => {
                let depth = (self.tool == Tool::Scalpel).then_some(self.depth_mm / 1e3);
                self.gesture = Some(Gesture::Cutting(Box::new(Knife::new(
                    at, lens, depth, self.mode, session,
                ))));
            }
        }
    }

    fn drag(&mut self, to: Pos2, now: f64, lens: Lens, session: &mut Session) {
        match &mut self.gesture {
            Some(Gesture::Holding(hand)) => hand.follow(lens.ray(to), lens, session),
            Some(Gesture::Probing(probe)) => probe.follow(lens.ray(to)),
            Some(Gesture::Cutting(knife)) => {
                self.trail.extend(knife.pointer(), to, now);
                knife.draw_to(to, lens, session);
            }
            None => {}
        }
    }

    pub fn put_down(&mut self, session: &mut Session) {
        match self.gesture.take() {
            Some(Gesture::Holding(hand)) => hand.release(session),
            Some(Gesture::Cutting(knife)) => knife.finish(session),
            Some(Gesture::Probing(probe)) => probe.lift(session),
            None => {}
        }
    }

    pub fn paint(&self, painter: &egui::Painter, lens: Lens, session: &Session) {
        overlay::pins(painter, lens, &session.scene.world);
        self.trail.paint(painter);
        match &self.gesture {
            Some(Gesture::Holding(hand)) => overlay::hand(painter, lens.project(hand.target)),
            Some(Gesture::Cutting(knife)) => {
                overlay::blade(painter, knife.pointer(), self.tool == Tool::Knife)
            }
            Some(Gesture::Probing(_)) | None => {}
        }
        if self.tool == Tool::Probe {
            self.plot.paint(painter);
        }
    }
}
