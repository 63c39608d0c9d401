//! The picture of the scene.

use std::time::{Duration, Instant};

use eframe::egui::{self, Color32, Pos2, Rect};
use eframe::egui_wgpu::RenderState;

use super::session::Session;
use crate::error::{Error, ErrorKind, Result};
use crate::render::{Gpu, Quality, Renderer, View};
use crate::scene::{Camera, Item};
use crate::surface::Texture;

/// The weight of the latest frame in the moving average of their times.
const FRAME_TIME_WEIGHT: f32 = 0.1;
/// While the scene is on its way to the playhead, the picture is left as it is for this long at a time.
const CATCHING_UP_INTERVAL: Duration = Duration::from_millis(600);
/// A software adapter draws carefully once nothing has changed for this long.
const SETTLING: Duration = Duration::from_millis(700);
/// Until then its picture is this share of the size, and so has half the pixels.
const DRAFT_SCALE: f32 = 0.7;

pub(super) const VIEWS: [(View, &str); 4] = [
    (View::Shaded, "Shaded"),
    (View::Albedo, "Unlit"),
    (View::Normals, "Normals"),
    (View::Checker, "UVs"),
];
pub(super) const QUALITIES: [(Option<Quality>, &str); 4] = [
    (None, "Automatic"),
    (Some(Quality::Fast), "Fast"),
    (Some(Quality::Good), "Good"),
    (Some(Quality::Best), "Best"),
];

pub(super) struct Viewport {
    pub view: View,
    pub wireframe: bool,
    /// `None` is `Good`, but `Fast` on a software adapter while anything moves, and `Best` for a screenshot.
    pub quality: Option<Quality>,
    pub shows_pins: bool,
    /// Whether screenshots and sequences leave out the floor and the sky.
    pub has_clear_pngs: bool,
    pub frame_ms: f32,
    /// In pixels.
    pub size: [u32; 2],
    /// What was last drawn, and when that was last something new.
    subject: Option<Subject>,
    changed_at: Instant,
    /// Without these the app works as usual, but its picture is blank. Tests of the panels run so.
    graphics: Option<Graphics>,
}

/// All that a picture depends on, but for its quality.
#[derive(Clone, Copy, PartialEq)]
struct Subject {
    changes: u64,
    camera: Camera,
    size: [u32; 2],
    view: View,
    wireframe: bool,
    outlined: Option<Item>,
}

struct Graphics {
    renderer: Renderer,
    is_software: bool,
    state: RenderState,
    shown: Option<Target>,
    /// How many of the renderer's warnings the user has been given.
    warnings_told: usize,
}

/// The renderer's target, which is made anew whenever its size changes, and egui's name for it.
struct Target {
    view: wgpu::TextureView,
    id: egui::TextureId,
    quality: Quality,
}

impl Viewport {
    pub fn new(state: Option<RenderState>) -> Self {
        Self {
            view: View::default(),
            wireframe: false,
            quality: None,
            shows_pins: true,
            has_clear_pngs: false,
            frame_ms: 0.0,
            size: [1; 2],
            subject: None,
            changed_at: Instant::now(),
            graphics: state.map(Graphics::new),
        }
    }

    /// What could not be drawn as it is, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.graphics.as_mut().map_or(Vec::new(), |graphics| {
            let all = graphics.renderer.warnings();
            let new = all[graphics.warnings_told..].to_vec();
            graphics.warnings_told = all.len();
            new
        })
    }

    pub fn next_view(&mut self) {
        let now = VIEWS.iter().position(|&(view, _)| view == self.view);
        let next = now.map_or(0, |now| now + 1) % VIEWS.len();
        (self.view, _) = VIEWS[next];
    }

    /// Has the next frame drawn afresh.
    pub fn invalidate(&mut self) {
        self.subject = None;
    }

    /// Draws the scene if it has changed, and shows the picture.
    pub fn show(&mut self, ui: &egui::Ui, rect: Rect, session: &mut Session, is_moving: bool) {
        self.frame_ms +=
            FRAME_TIME_WEIGHT * (1e3 * ui.input(|input| input.stable_dt) - self.frame_ms);
        let pixels = (rect.size() * ui.pixels_per_point()).round();
        self.size = [pixels.x as u32, pixels.y as u32];
        let subject = Subject {
            changes: session.changes,
            camera: session.camera,
            size: self.size,
            view: self.view,
            wireframe: self.wireframe,
            outlined: session.selected_item(),
        };
        let may_wait = !session.is_ready()
            && self.changed_at.elapsed() < CATCHING_UP_INTERVAL
            && self.subject.is_some_and(|last| last.size == self.size);
        let is_new = self.subject != Some(subject) && !may_wait;
        if is_new {
            self.subject = Some(subject);
            let capacity = self
                .graphics
                .as_ref()
                .map_or(0, |graphics| graphics.renderer.ring_capacity());
            session.stage.scene.rebuild_for(capacity);
        }
        if is_new || (is_moving && session.is_ready()) {
            self.changed_at = Instant::now();
        }

        let Some(graphics) = &mut self.graphics else {
            return;
        };
        let unsettled = SETTLING.checked_sub(self.changed_at.elapsed());
        let automatic = match unsettled {
            Some(wait) if graphics.is_software => {
                ui.ctx().request_repaint_after(wait);
                Quality::Fast
            }
            _ => Quality::Good,
        };
        let quality = self.quality.unwrap_or(automatic);
        // A picture that is still right is not drawn again only to be coarser.
        let is_stale = |shown: &Target| {
            shown.quality != quality && (quality == Quality::Good || self.quality.is_some())
        };
        if is_new || (session.is_ready() && graphics.shown.as_ref().is_none_or(is_stale)) {
            let is_draft = self.quality.is_none() && quality == Quality::Fast;
            let scale = if is_draft { DRAFT_SCALE } else { 1.0 };
            let size = self.size.map(|side| (side as f32 * scale).ceil() as u32);
            graphics.draw(session, Subject { size, ..subject }, quality);
        }
        if let Some(shown) = &graphics.shown {
            let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter_at(rect)
                .image(shown.id, rect, whole, Color32::WHITE);
        }
    }

    /// Draws the scene from the user's camera, for a file.
    pub fn photograph(
        &mut self,
        session: &mut Session,
        size: [u32; 2],
        is_clear: bool,
        automatic: Quality,
    ) -> Result<Texture> {
        self.invalidate();
        let no_adapter = || Error::new(ErrorKind::Graphics, "there is no graphics adapter");
        let renderer = &mut self.graphics.as_mut().ok_or_else(no_adapter)?.renderer;
        renderer.view = self.view;
        renderer.wireframe = self.wireframe;
        renderer.quality = self.quality.unwrap_or(automatic);
        renderer.outlined = None;
        renderer.transparent = is_clear;
        session.stage.scene.camera = Some(session.camera);
        renderer.render(&mut session.stage.scene, size[0], size[1])
    }
}

impl Graphics {
    fn new(state: RenderState) -> Self {
        let gpu = Gpu::new(&state.adapter, state.device.clone(), state.queue.clone());
        Self {
            renderer: Renderer::on(gpu),
            is_software: state.adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            state,
            shown: None,
            warnings_told: 0,
        }
    }

    fn draw(&mut self, session: &Session, subject: Subject, quality: Quality) {
        let renderer = &mut self.renderer;
        renderer.view = subject.view;
        renderer.wireframe = subject.wireframe;
        renderer.quality = quality;
        renderer.outlined = subject.outlined;
        renderer.transparent = false;
        let color = &renderer
            .draw_live(session.scene(), &subject.camera, subject.size)
            .color;
        let mut egui_renderer = self.state.renderer.write();
        if let Some(stale) = self.shown.take_if(|shown| shown.view != *color) {
            egui_renderer.free_texture(&stale.id);
        }
        // Blending gives the mean of four texels where the picture is twice the size, and smooths a draft.
        let filter = wgpu::FilterMode::Linear;
        let register = || Target {
            id: egui_renderer.register_native_texture(&self.state.device, color, filter),
            view: color.clone(),
            quality,
        };
        self.shown.get_or_insert_with(register).quality = quality;
    }
}
