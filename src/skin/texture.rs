//! An sRGB image, shared rather than copied.

use std::fmt;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::{ImageFormat, RgbaImage};
use rayon::prelude::*;

use crate::error::ensure;
use crate::{Error, Result, io};

/// Rows of 8-bit sRGB RGBA, from the top. Clones share their pixels, and only they are equal.
#[derive(Clone)]
pub struct Texture(Arc<RgbaImage>);

impl Texture {
    /// Reads a PNG or JPEG file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&io::read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a PNG or JPEG.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let image = image::load_from_memory(bytes);
        let image = image.map_err(|cause| Error::invalid(format_args!("it is not a sound PNG or JPEG: {cause}")))?;
        Self::from_rgba(image.width(), image.height(), image.into_rgba8().into_raw())
    }

    /// Takes four bytes for each pixel.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        let bytes = rgba.len();
        let image = RgbaImage::from_raw(width, height, rgba).filter(|_| bytes / 4 == width as usize * height as usize);
        ensure!(bytes > 0, "an image needs at least one pixel");
        let image =
            image.ok_or_else(|| Error::invalid(format_args!("{bytes} bytes are not {width} x {height} pixels")))?;
        Ok(Self(Arc::new(image)))
    }

    /// Paints each pixel with the linear colour at its UV.
    pub(crate) fn paint(width: u32, height: u32, color: impl Fn(glam::Vec2) -> glam::Vec3 + Sync) -> Self {
        let mut image = RgbaImage::new(width, height);
        image.par_chunks_exact_mut(4).enumerate().for_each(|(i, pixel)| {
            let (x, y) = ((i as u32 % width) as f32, (i as u32 / width) as f32);
            let uv = glam::vec2((x + 0.5) / width as f32, 1.0 - (y + 0.5) / height as f32);
            pixel.copy_from_slice(&color(uv).extend(1.0).to_array().map(|c| (to_srgb(c) * 255.0).round() as u8));
        });
        Self(Arc::new(image))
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

    /// Writes a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        io::write_whole(path.as_ref(), |out| {
            let mut png = Cursor::new(Vec::new());
            self.0.write_to(&mut png, ImageFormat::Png).map_err(std::io::Error::other)?;
            out.write_all(png.get_ref())
        })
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

pub(crate) fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
