//! Image files.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ImageError, ImageFormat};

use super::{read_file, write_whole};
use crate::{Error, Result, Texture};

impl Texture {
    /// Reads a PNG, JPEG, BMP, TGA or WebP file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a PNG, JPEG, BMP, TGA or WebP.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        // TGA alone has no signature. Its second and third bytes are its palette's kind and its own.
        let tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some(ImageFormat::Tga);
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(tga);
        let format = format.ok_or_else(|| Error::invalid("it is not a PNG, JPEG, BMP, TGA or WebP image"))?;
        let image = image::load_from_memory_with_format(bytes, format).map_err(|cause| match cause {
            ImageError::Limits(_) => Error::invalid("the image would take more than 512 MiB"),
            cause => Error::invalid(format_args!("the image is damaged: {cause}")),
        })?;
        Self::from_rgba(image.width(), image.height(), image.into_rgba8().into_raw())
    }

    /// Writes a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), |out| self.write_png(out))
    }

    pub(crate) fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.write_with_encoder(PngEncoder::new(out)).map_err(io::Error::other)
    }
}
