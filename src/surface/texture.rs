//! An image, shared rather than copied, and the two meanings of its bytes.

use std::fmt;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec3A};
use image::RgbaImage;
use rayon::prelude::*;

use crate::error::{Error, Result, ensure};

/// Rows of 8-bit RGBA, from the top. Clones share their pixels, and only they are equal.
///
/// Colours are sRGB. Normals, occlusion, roughness and metal are linear.
///
/// ```
/// let stripes = tetskin::Texture::from_rgba(2, 1, vec![255, 0, 0, 255, 255, 255, 255, 255])?;
/// assert_eq!(stripes.width(), 2);
/// assert_eq!(stripes.rgba().len(), 8);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<RgbaImage>);

/// How an image's bytes stand for linear values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Srgb,
    Linear,
}

impl Encoding {
    /// Each byte's value.
    pub fn decoded(self) -> &'static [f32; 256] {
        static TABLES: LazyLock<[[f32; 256]; 2]> = LazyLock::new(|| {
            [to_linear, std::convert::identity]
                .map(|curve| std::array::from_fn(|byte| curve(byte as f32 / 255.0)))
        });
        &TABLES[self as usize]
    }

    /// An opaque pixel.
    pub fn encode(self, value: Vec3A) -> [u8; 4] {
        /// Enough that no byte is skipped near black, where the curve is steepest.
        const STEPS: usize = 1 << 14;
        static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
            (0..=STEPS)
                .map(|step| (to_srgb(step as f32 / STEPS as f32) * 255.0).round() as u8)
                .collect()
        });
        let [r, g, b] = value.to_array().map(|value| match self {
            Self::Srgb => SRGB[((value * STEPS as f32 + 0.5) as usize).min(STEPS)],
            Self::Linear => (value * 255.0 + 0.5) as u8,
        });
        [r, g, b, 255]
    }
}

impl Texture {
    /// Takes exactly four bytes for each pixel.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        let bytes = rgba.len();
        ensure!(bytes > 0, "an image needs at least one pixel");
        // `from_raw` refuses too few bytes, but not too many.
        match RgbaImage::from_raw(width, height, rgba) {
            Some(image) if bytes == 4 * width as usize * height as usize => {
                Ok(Self(Arc::new(image)))
            }
            _ => Err(Error::invalid(format_args!(
                "{bytes} bytes are not {width} x {height} pixels"
            ))),
        }
    }

    /// Paints each pixel with the linear colour at its UV.
    pub(crate) fn paint(width: u32, height: u32, color: impl Fn(Vec2) -> Vec3 + Sync) -> Self {
        Self::paint_as(Encoding::Srgb, [width, height], |uv| color(uv).into())
    }

    pub(crate) fn paint_as(
        encoding: Encoding,
        [width, height]: [u32; 2],
        value: impl Fn(Vec2) -> Vec3A + Sync,
    ) -> Self {
        let mut image = RgbaImage::new(width, height);
        image
            .par_chunks_exact_mut(4)
            .enumerate()
            .for_each(|(i, pixel)| {
                let x = (i as u32 % width) as f32;
                let y = (i as u32 / width) as f32;
                let uv = glam::vec2((x + 0.5) / width as f32, 1.0 - (y + 0.5) / height as f32);
                pixel.copy_from_slice(&encoding.encode(value(uv)));
            });
        Self(Arc::new(image))
    }

    /// A copy with each pixel changed.
    pub(crate) fn mapped(&self, change: impl Fn([u8; 4]) -> [u8; 4]) -> Self {
        let mut image = RgbaImage::clone(&self.0);
        for pixel in image.pixels_mut() {
            pixel.0 = change(pixel.0);
        }
        Self(Arc::new(image))
    }

    /// A copy of a colour image with each colour multiplied by its alpha, in linear light.
    ///
    /// Filtering that copy, and then dividing by its alpha, leaves out the colours of clear texels.
    /// They are often black, and would show as a dark fringe.
    pub(crate) fn premultiplied(&self) -> Self {
        let decoded = Encoding::Srgb.decoded();
        self.mapped(|[r, g, b, alpha]| {
            let color = Vec3A::from([r, g, b].map(|byte| decoded[byte as usize]));
            let [r, g, b, _] = Encoding::Srgb.encode(color * f32::from(alpha) / 255.0);
            [r, g, b, alpha]
        })
    }

    /// A copy in which each texel is a block of texels, so that it shows as a flat square even in a
    /// program that blends them. It stands in for nearest filtering where a file cannot ask for that.
    pub(crate) fn enlarged(&self) -> Self {
        /// In texels a side. The blur at the edge of a block this large is too narrow to see.
        const MAX_BLOCK: u32 = 256;
        /// In texels a side. Every adapter takes this.
        const MAX_SIZE: u32 = 2048;
        let longest = self.width().max(self.height());
        let block = (MAX_SIZE / longest).clamp(1, MAX_BLOCK);
        let texel = |x: u32, y: u32| self.0[(x / block, y / block)];
        let image = RgbaImage::from_fn(self.width() * block, self.height() * block, texel);
        Self(Arc::new(image))
    }

    /// The next mipmap, averaged in linear light. It keeps to one thread, so it may run under a lock.
    ///
    /// Each channel is averaged by itself, since an opaque material's alpha means nothing. Where it
    /// does mean something, halve the [`premultiplied`](Self::premultiplied) image.
    pub(crate) fn halved(&self, encoding: Encoding) -> Self {
        let width = self.width();
        let height = self.height();
        let decoded = encoding.decoded();
        let pixels = self.pixels();
        let pair = |at: u32, size: u32| [2 * at, 2 * at + 1].map(|at| at.min(size - 1) as usize);
        let decode = |texel: &[u8; 4]| Vec3A::from([0, 1, 2].map(|c| decoded[texel[c] as usize]));
        let average = |x: u32, y: u32| {
            let texels =
                pair(y, height).map(|y| pair(x, width).map(|x| pixels[y * width as usize + x]));
            let texels = texels.as_flattened();
            let colors: Vec3A = texels.iter().map(decode).sum();
            let alphas: u32 = texels.iter().map(|texel| u32::from(texel[3])).sum();
            let [r, g, b, _] = encoding.encode(colors / 4.0);
            [r, g, b, ((alphas + 2) / 4) as u8].into()
        };
        let image = RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), average);
        Self(Arc::new(image))
    }

    /// With its colours divided by its alphas, once they have been decoded.
    #[cfg(feature = "render")]
    pub(crate) fn unpremultiplied(&self, encoding: Encoding) -> Self {
        let decoded = encoding.decoded();
        self.mapped(|[r, g, b, alpha]| {
            let color = Vec3A::from([r, g, b].map(|byte| decoded[byte as usize]));
            let [r, g, b, _] = encoding.encode(color * 255.0 / f32::from(alpha.max(1)));
            [r, g, b, alpha]
        })
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// The pixels.
    pub fn rgba(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba().as_chunks().0
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({} x {})", self.width(), self.height())
    }
}

/// The value of a channel at its brightest, 1 or 255, in a file that does not say which it means.
pub(crate) fn full_color_scale(mut values: impl Iterator<Item = f32>) -> f32 {
    /// It leaves room for a scale of 0 to 1 that is overshot.
    const MAX_UNIT_COLOR: f32 = 2.0;
    if values.any(|value| value.is_finite() && value > MAX_UNIT_COLOR) {
        255.0
    } else {
        1.0
    }
}

/// The sRGB transfer curve, from encoded to linear.
pub(crate) fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 {
        srgb / 12.92
    } else {
        ((srgb + 0.055) / 1.055).powf(2.4)
    }
}

/// The inverse of [`to_linear`].
pub(crate) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_takes_exactly_four_bytes_for_each_pixel() {
        assert!(Texture::from_rgba(2, 1, vec![0; 8]).is_ok());
        for bytes in [7, 9, 10, 11, 12] {
            let error = Texture::from_rgba(2, 1, vec![0; bytes]).unwrap_err();
            let expected = format!("{bytes} bytes are not 2 x 1 pixels");
            assert!(error.to_string().contains(&expected), "{error}");
        }
    }

    #[test]
    fn less_than_a_pixel_does_not_make_an_empty_image() {
        for bytes in 0..4 {
            assert!(Texture::from_rgba(0, 0, vec![0; bytes]).is_err());
        }
    }
}
