//! Reading and writing image files.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ImageError, ImageFormat, ImageReader, Limits};

use super::files::read_file;
use super::whole_file::write_whole;
use crate::error::{Error, Result};
use crate::limits::IMAGE_BYTES;
use crate::surface::Texture;

impl Texture {
    /// Reads a PNG, JPEG, BMP, TGA or WebP file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a PNG, JPEG, BMP, TGA or WebP.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let format = recognise(bytes)
            .ok_or_else(|| Error::invalid("it is not a PNG, JPEG, BMP, TGA or WebP image"))?;
        let explain = |cause| match cause {
            ImageError::Limits(_) => Error::invalid(IMAGE_BYTES).caused_by(cause),
            cause => Error::invalid(format_args!("the image is damaged: {cause}")).caused_by(cause),
        };
        let mut limits = Limits::default();
        limits.max_alloc = Some(IMAGE_BYTES.most);
        let reader = || {
            let mut reader = ImageReader::with_format(io::Cursor::new(bytes), format);
            reader.limits(limits.clone());
            reader
        };
        // The decoder counts a grey image's own bytes, and not the four for each pixel that it becomes.
        let (width, height) = reader().into_dimensions().map_err(explain)?;
        IMAGE_BYTES.check(4 * u128::from(width) * u128::from(height))?;
        let image = reader().decode().map_err(explain)?;
        Self::from_rgba(image.width(), image.height(), image.into_rgba8().into_raw())
    }

    /// Writes a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), |out| self.write_png(out))
    }

    pub(crate) fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0
            .write_with_encoder(PngEncoder::new(out))
            .map_err(io::Error::other)
    }
}

/// The image's format, if it is one that can be read.
fn recognise(bytes: &[u8]) -> Option<ImageFormat> {
    // TGA alone has no signature. Its second byte says whether it has a palette, and its third is its image type.
    let tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some(ImageFormat::Tga);
    image::guess_format(bytes)
        .ok()
        .filter(ImageFormat::reading_enabled)
        .or(tga)
}
