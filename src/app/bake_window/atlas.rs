//! The picture of a preview's atlas: its colours, its wireframe and its missed texels.

use eframe::egui::{self, Color32, ColorImage, Ui};
use glam::Vec2;

use crate::bake::Baked;

/// The side of the picture, in pixels.
const SIDE: usize = 620;
const MISSED: Color32 = Color32::from_rgb(255, 0, 255);

pub(super) fn picture(baked: &Baked) -> ColorImage {
    let mut pixels = colors(baked);
    for (pixel, is_on_edge) in pixels.iter_mut().zip(edge_mask(baked)) {
        if is_on_edge {
            // The wireframe is dark over light colours, and light over dark ones.
            let line = if pixel.intensity() > 0.4 {
                Color32::BLACK
            } else {
                Color32::WHITE
            };
            *pixel = pixel.lerp_to_gamma(line, 0.45);
        }
    }
    ColorImage::new([SIDE; 2], pixels)
}

/// The albedo with its missed texels marked, resampled to the picture's size.
fn colors(baked: &Baked) -> Vec<Color32> {
    let Some(albedo) = &baked.texturing.albedo else {
        return vec![Color32::BLACK; SIDE * SIDE];
    };
    let mut texels: Vec<_> = albedo
        .pixels()
        .iter()
        .map(|&[r, g, b, _]| Color32::from_rgb(r, g, b))
        .collect();
    for &texel in &baked.missed {
        texels[texel as usize] = MISSED;
    }
    let side = albedo.width() as usize;
    let nearest_texel = |pixel: usize| {
        let row = pixel / SIDE * side / SIDE;
        let column = pixel % SIDE * side / SIDE;
        texels[row * side + column]
    };
    (0..SIDE * SIDE).map(nearest_texel).collect()
}

/// For each pixel, whether an edge of a triangle passes through it.
fn edge_mask(baked: &Baked) -> Vec<bool> {
    let mut is_on_edge = vec![false; SIDE * SIDE];
    for uvs in &baked.layout.uvs {
        // The scale is just short of the side, so that a UV of 1 falls in the last pixel.
        let [a, b, c] = uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y) * (SIDE as f32 - 0.01));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            // UVs that the user has made may lie outside the picture, which repeats.
            let steps = ((to - from).abs().max_element() as usize).min(SIDE) + 1;
            for step in 0..steps {
                let at = from.lerp(to, step as f32 / steps as f32).floor();
                let [x, y] = at
                    .to_array()
                    .map(|at| (at as i64).rem_euclid(SIDE as i64) as usize);
                is_on_edge[y * SIDE + x] = true;
            }
        }
    }
    is_on_edge
}

pub(super) fn show(ui: &mut Ui, baked: &Baked, picture: &egui::TextureHandle) {
    ui.label(format!("{baked}."));
    let side = ui.available_width().min(ui.available_height()).max(200.0);
    ui.image((picture.id(), egui::Vec2::splat(side)))
        .on_hover_text("Missed texels are magenta");
}
