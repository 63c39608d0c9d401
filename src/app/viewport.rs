//! The picture of the scene, and the pointer over it.

use eframe::egui::{self, Color32, FontId, Pos2, Rect};
use eframe::egui_wgpu::RenderState;

use super::projection::Projection;
use super::session::Session;
use super::tools::{Tool, Tools};
use super::{legend, orbit};
use crate::error::{Error, ErrorKind, Result};
use crate::render::{Gpu, Renderer, View};
use crate::sim::FRAME;
use crate::surface::Texture;

/// The weight of the latest frame in the moving average of their times.
const FRAME_TIME_WEIGHT: f32 = 0.1;

pub(super) const VIEWS: [(View, &str); 4] = [
    (View::Shaded, "Shaded"),
    (View::Albedo, "Unlit"),
    (View::Normals, "Normals"),
    (View::Checker, "UVs"),
];

pub(super) struct Viewport {
    pub view: View,
    pub wireframe: bool,
    /// Whether screenshots and sequences leave out the floor and the sky.
    pub has_clear_pngs: bool,
    /// Whether the scene is slowed down when frames come late, rather than taking several steps at once.
    pub shows_every_frame: bool,
    pub frame_ms: f32,
    /// In pixels.
    pub size: [u32; 2],
    /// Without these the app works as usual, but its picture is blank. Tests of the panels run so.
    graphics: Option<Graphics>,
}

struct Graphics {
    renderer: Renderer,
    state: RenderState,
    shown: Option<Target>,
}

/// The renderer's target, which is made anew whenever its size changes, and egui's name for it.
struct Target {
    view: wgpu::TextureView,
    id: egui::TextureId,
}

impl Viewport {
    pub fn new(state: Option<RenderState>) -> Self {
        Self {
            view: View::default(),
            wireframe: false,
            has_clear_pngs: false,
            shows_every_frame: false,
            frame_ms: 0.0,
            size: [1; 2],
            graphics: state.map(Graphics::new),
        }
    }

    /// What could not be drawn as it is.
    pub fn warnings(&self) -> &[String] {
        self.graphics
            .as_ref()
            .map_or(&[], |graphics| graphics.renderer.warnings())
    }

    pub fn next_view(&mut self) {
        let now = VIEWS
            .iter()
            .position(|&(view, _)| view == self.view)
            .unwrap_or(0);
        let (next, _) = VIEWS[(now + 1) % VIEWS.len()];
        self.view = next;
    }

    /// Handles the pointer, advances the scene and draws it. Gives `None` if there is no room to
    /// draw.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        tools: &mut Tools,
    ) -> Option<Projection> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
        // A minimised window has no size.
        if rect.size().min_elem() < 1.0 {
            return None;
        }

        // The tools see the camera as it was in the picture that the user acted on.
        let projection = Projection {
            camera: session.camera,
            rect,
        };
        tools.handle(&response, projection, session);
        orbit::steer(&mut session.camera, &response, !tools.is_busy());

        let elapsed = ui.input(|input| input.stable_dt);
        self.frame_ms += FRAME_TIME_WEIGHT * (1e3 * elapsed - self.frame_ms);
        let ring_capacity = self
            .graphics
            .as_ref()
            .map_or(0, |graphics| graphics.renderer.ring_capacity());
        let longest = if self.shows_every_frame {
            FRAME
        } else {
            f64::INFINITY
        };
        session.play(longest.min(elapsed.into()), tools, ring_capacity);

        let pixels = (rect.size() * ui.pixels_per_point()).round();
        self.size = [pixels.x as u32, pixels.y as u32];
        let painter = ui.painter_at(rect);
        let size = self.size;
        if let Some(graphics) = self.graphics_in_view() {
            let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
            painter.image(graphics.draw(session, size), rect, whole, Color32::WHITE);
        }
        let projection = Projection {
            camera: session.camera,
            rect,
        };
        tools.paint(&painter, projection, session);
        legend::paint(&painter, session);
        let usable_tool = session.selected.is_some().then_some(tools.tool);
        paint_hint(&painter, rect, usable_tool);
        Some(projection)
    }

    /// Draws the scene from the user's camera, for a file.
    pub fn photograph(&mut self, session: &mut Session, size: [u32; 2]) -> Result<Texture> {
        let [width, height] = size;
        session.scene.camera = Some(session.camera);
        let Some(graphics) = self.graphics_in_view() else {
            return Err(Error::new(
                ErrorKind::Graphics,
                "there is no graphics adapter",
            ));
        };
        graphics.renderer.render(&mut session.scene, width, height)
    }

    /// As [`photograph`](Self::photograph), with a clear background if that is chosen.
    pub fn photograph_as_png(&mut self, session: &mut Session, size: [u32; 2]) -> Result<Texture> {
        self.set_transparent(self.has_clear_pngs);
        let picture = self.photograph(session, size);
        self.set_transparent(false);
        picture
    }

    fn set_transparent(&mut self, is_transparent: bool) {
        if let Some(graphics) = &mut self.graphics {
            graphics.renderer.transparent = is_transparent;
        }
    }

    /// The graphics, set to draw the chosen view.
    fn graphics_in_view(&mut self) -> Option<&mut Graphics> {
        let graphics = self.graphics.as_mut()?;
        graphics.renderer.view = self.view;
        graphics.renderer.wireframe = self.wireframe;
        Some(graphics)
    }
}

impl Graphics {
    fn new(state: RenderState) -> Self {
        let gpu = Gpu::new(&state.adapter, state.device.clone(), state.queue.clone());
        Self {
            renderer: Renderer::on(gpu),
            state,
            shown: None,
        }
    }

    fn draw(&mut self, session: &Session, size: [u32; 2]) -> egui::TextureId {
        let color = &self
            .renderer
            .draw(&session.scene, &session.camera, size)
            .color;
        let mut egui_renderer = self.state.renderer.write();
        if let Some(stale) = self.shown.take_if(|shown| shown.view != *color) {
            egui_renderer.free_texture(&stale.id);
        }
        let register = || Target {
            id: egui_renderer.register_native_texture(
                &self.state.device,
                color,
                wgpu::FilterMode::Nearest,
            ),
            view: color.clone(),
        };
        self.shown.get_or_insert_with(register).id
    }
}

/// Says along the bottom of the picture what the mouse does.
fn paint_hint(painter: &egui::Painter, rect: Rect, tool: Option<Tool>) {
    let text = match tool {
        Some(tool) => format!("{}   ·   Right-drag orbits, the wheel zooms", tool.hint()),
        None => "Drag orbits, the wheel zooms".to_owned(),
    };
    let hint = painter.layout(
        text,
        FontId::proportional(15.0),
        Color32::from_gray(225),
        rect.width() - 24.0,
    );
    let corner = rect.center_bottom() - egui::vec2(hint.size().x / 2.0, hint.size().y + 16.0);
    painter.galley(corner, hint, Color32::WHITE);
}
