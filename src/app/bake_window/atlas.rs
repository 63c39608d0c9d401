//! The picture of a preview's atlas: its colours, its wireframe and its missed texels.

use eframe::egui::{self, Color32, ColorImage, Ui};
use glam::Vec2;

use crate::bake::Baked;

const SIDE: usize = 620;
const MISSED: Color32 = Color32::from_rgb(255, 0, 255);

pub(super) fn picture(baked: &Baked) -> ColorImage {
    let mut pixels = vec![Color32::BLACK; SIDE * SIDE];
    if let Some(albedo) = &baked.texturing.albedo {
        let mut texels: Vec<_> = albedo
            .pixels()
            .iter()
            .map(|&[r, g, b, _]| Color32::from_rgb(r, g, b))
            .collect();
        baked
            .missed
            .iter()
            .for_each(|&texel| texels[texel as usize] = MISSED);
        let side = albedo.width() as usize;
        for (i, pixel) in pixels.iter_mut().enumerate() {
            *pixel = texels[i / SIDE * side / SIDE * side + i % SIDE * side / SIDE];
        }
    }
    let mut is_on_edge = vec![false; SIDE * SIDE];
    for uvs in &baked.layout.uvs {
        let [a, b, c] = uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y) * (SIDE as f32 - 0.01));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let steps = (to - from).abs().max_element() as u32 + 1;
            let points =
                (0..steps).map(|step| from.lerp(to, step as f32 / steps as f32).as_usizevec2());
            points.for_each(|at| is_on_edge[at.y * SIDE + at.x] = true);
        }
    }
    for (pixel, _) in pixels
        .iter_mut()
        .zip(is_on_edge)
        .filter(|(_, is_on_edge)| *is_on_edge)
    {
        *pixel = pixel.lerp_to_gamma(
            if pixel.intensity() > 0.4 {
                Color32::BLACK
            } else {
                Color32::WHITE
            },
            0.45,
        );
    }
    ColorImage::new([SIDE; 2], pixels)
}

pub(super) fn show(ui: &mut Ui, baked: &Baked, picture: &egui::TextureHandle) {
    ui.label(format!("{baked}."));
    let side = ui.available_width().min(ui.available_height()).max(200.0);
    ui.image((picture.id(), egui::Vec2::splat(side)))
        .on_hover_text("Missed texels are magenta");
}
