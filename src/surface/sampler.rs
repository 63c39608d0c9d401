//! Reading a map between its texels, in linear light.

use std::sync::OnceLock;

use glam::{Vec2, Vec3A, Vec4};

use super::material::{Filter, Map};
use super::texture::{Encoding, Texture};

/// In texels. It keeps a wild UV from overflowing.
const FAR: Vec2 = Vec2::splat(1e9);

pub(crate) struct Sampler {
    pub map: Map,
    encoding: Encoding,
    /// Each half the size of the last, and made when first needed.
    mipmaps: Vec<OnceLock<Texture>>,
}

impl Sampler {
    pub fn new(map: &Map, encoding: Encoding) -> Self {
        let levels = map.texture.width().max(map.texture.height()).ilog2();
        Self {
            map: map.clone(),
            encoding,
            mipmaps: (0..levels).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The mipmap for a sample that covers this area of UV space. It errs on the sharp side, since a
    /// model's mipmaps bleed across its seams.
    pub fn level_for(&self, uv_area: f32) -> usize {
        let Map {
            texture, transform, ..
        } = &self.map;
        let texels = uv_area
            * transform.matrix2.determinant().abs()
            * texture.width() as f32
            * texture.height() as f32;
        // Each level has a quarter of the texels of the one before.
        let level = (texels as u64).max(1).ilog2() / 2;
        (level as usize).min(self.mipmaps.len())
    }

    /// The colour at a UV, in one mipmap.
    pub fn sample(&self, uv: Vec2, level: usize) -> Vec3A {
        Vec3A::from_vec4(self.sample_rgba(uv, level))
    }

    /// The same with its alpha, which is always linear. It is the bilinear blend of the four texels
    /// around, unless the map asks for the nearest.
    pub fn sample_rgba(&self, uv: Vec2, level: usize) -> Vec4 {
        let image = self.level(level);
        let decoded = self.encoding.decoded();
        let width = image.width();
        let height = image.height();
        let texel = |x: i64, y: i64| {
            let column = self.map.wrap[0].texel(x, width);
            let row = self.map.wrap[1].texel(y, height);
            let [r, g, b, alpha] = image.pixels()[row * width as usize + column];
            let color = Vec3A::from([r, g, b].map(|byte| decoded[byte as usize]));
            color.extend(f32::from(alpha) / 255.0)
        };
        // Truncation and a correction are much quicker than `floor` without SSE4.
        let floor = |at: Vec2| at.to_array().map(|at| at as i64 - i64::from(at < 0.0));

        let uv = self.map.transform.transform_point2(uv);
        let at = Vec2::new(uv.x * width as f32, (1.0 - uv.y) * height as f32).clamp(-FAR, FAR);
        if self.map.filter == Filter::Nearest && level == 0 {
            let [x, y] = floor(at);
            return texel(x, y);
        }
        let at = at - 0.5;
        let [x, y] = floor(at);
        let [above, below] = [y, y + 1].map(|y| texel(x, y).lerp(texel(x + 1, y), at.x - x as f32));
        above.lerp(below, at.y - y as f32)
    }

    fn level(&self, level: usize) -> &Texture {
        match level.checked_sub(1) {
            None => &self.map.texture,
            Some(larger) => {
                self.mipmaps[larger].get_or_init(|| self.level(larger).halved(self.encoding))
            }
        }
    }
}
