//! The picture of the scene, and the pointer over it.

use eframe::egui::{self, Color32, FontId, Pos2, Rect};
use eframe::egui_wgpu::RenderState;
use glam::{DVec3, dvec2};

use super::{Session, Tools, orbit};
use crate::render::{Gpu, Renderer, View};
use crate::{Camera, Ray};

pub(super) const VIEWS: [(View, &str); 4] = [
    (View::Shaded, "Shaded"),
    (View::Albedo, "Unlit"),
    (View::Normals, "Normals"),
    (View::Checker, "UVs"),
];

pub(super) struct Viewport {
    pub renderer: Renderer,
    pub frame_ms: f32,
    /// In pixels.
    pub size: [u32; 2],
    state: RenderState,
    /// egui's name for the renderer's target, which is made anew whenever its size changes.
    shown: Option<(egui::TextureId, wgpu::TextureView)>,
}

/// Between the window's points and the world.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub camera: Camera,
    pub rect: Rect,
}

impl Lens {
    pub fn ray(&self, point: Pos2) -> Ray {
        let offset = (point - self.rect.center()) / self.rect.size() * 2.0;
        self.camera.ray(
            dvec2(offset.x.into(), (-offset.y).into()),
            self.rect.aspect_ratio().into(),
        )
    }

    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let offset = self
            .camera
            .project(point, self.rect.aspect_ratio().into())?
            .as_vec2();
        Some(self.rect.center() + egui::vec2(offset.x, -offset.y) * self.rect.size() / 2.0)
    }
}

impl Viewport {
    pub fn new(state: RenderState) -> Self {
        let renderer = Renderer::on(Gpu::new(
            &state.adapter,
            state.device.clone(),
            state.queue.clone(),
        ));
        Self {
            renderer,
            frame_ms: 0.0,
            size: [1; 2],
            state,
            shown: None,
        }
    }

    pub fn next_view(&mut self) {
        let now = VIEWS
            .iter()
            .position(|view| view.0 == self.renderer.view)
            .unwrap_or(0);
        self.renderer.view = VIEWS[(now + 1) % VIEWS.len()].0;
    }

    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        tools: &mut Tools,
    ) -> Option<Lens> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
        // A minimised window has no size.
        if rect.size().min_elem() < 1.0 {
            return None;
        }
        tools.handle(
            &response,
            Lens {
                camera: session.camera,
                rect,
            },
            session,
        );
        orbit::steer(&mut session.camera, &response, !tools.is_busy());
        let elapsed = ui.input(|input| input.stable_dt);
        self.frame_ms += 0.1 * (1e3 * elapsed - self.frame_ms);
        session.play(
            elapsed.into(),
            tools.is_busy(),
            self.renderer.ring_capacity(),
        );

        let pixels = (rect.size() * ui.pixels_per_point()).round();
        self.size = [pixels.x as u32, pixels.y as u32];
        let picture = self.draw(session, self.size);
        let painter = ui.painter_at(rect);
        painter.image(
            picture,
            rect,
            Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        tools.paint(
            &painter,
            Lens {
                camera: session.camera,
                rect,
            },
            session,
        );
        super::legend::paint(&painter, session);
        let hint = session
            .selected
            .map_or("Drag orbits, the wheel zooms".to_owned(), |_| {
                format!(
                    "{}   ·   Right-drag orbits, the wheel zooms",
                    tools.tool.hint()
                )
            });
        let hint = painter.layout(
            hint,
            FontId::proportional(15.0),
            Color32::from_gray(225),
            rect.width() - 24.0,
        );
        painter.galley(
            rect.center_bottom() - egui::vec2(hint.size().x / 2.0, hint.size().y + 16.0),
            hint,
            Color32::WHITE,
        );
        Some(Lens {
            camera: session.camera,
            rect,
        })
    }

    fn draw(&mut self, session: &Session, size: [u32; 2]) -> egui::TextureId {
        let color = &self
            .renderer
            .draw(&session.scene, &session.camera, size)
            .color;
        let mut egui_renderer = self.state.renderer.write();
        if let Some((stale, _)) = self.shown.take_if(|(_, shown)| shown != color) {
            egui_renderer.free_texture(&stale);
        }
        let register = || {
            (
                egui_renderer.register_native_texture(
                    &self.state.device,
                    color,
                    wgpu::FilterMode::Nearest,
                ),
                color.clone(),
            )
        };
        self.shown.get_or_insert_with(register).0
    }
}
