//! Reading and writing image files.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits,
};
use tiff::decoder::DecodingResult;

use super::files::read_file;
use super::whole_file::write_whole;
use crate::error::{Error, Result, ensure};
use crate::limits::IMAGE_BYTES;
use crate::surface::{Environment, Panorama, Texture};

/// In texels. Reflections in flesh show no more, so a wider panorama is scaled down.
const MAX_PANORAMA_WIDTH: usize = 1024;

impl Environment {
    /// Reads a Radiance `.hdr` panorama, by longitude and latitude. Its middle is toward -Z.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = read_file(path)?;
        let panorama = decode_panorama(&file).map_err(|error| error.in_file(path))?;
        Ok(Self {
            panorama: panorama.into(),
            file: file.into(),
        })
    }
}

fn decode_panorama(bytes: &[u8]) -> Result<Panorama> {
    ensure!(bytes.starts_with(b"#?"), "it is not a Radiance .hdr image");
    // The strict decoder refuses the signature that some programs write, `#?RGBE`.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    IMAGE_BYTES.check(decoder.total_bytes())?;
    ensure!(
        width.min(height) > 0 && u64::from(width).abs_diff(2 * u64::from(height)) <= 2,
        "a panorama is twice as wide as it is high, and this is {width}x{height}"
    );
    let image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    let channels = image.into_rgb32f().into_raw();
    let mut panorama = Panorama {
        width: width as usize,
        height: height as usize,
        texels: channels
            .as_chunks()
            .0
            .iter()
            .map(|&rgb| rgb.into())
            .collect(),
    };
    while panorama.width > MAX_PANORAMA_WIDTH {
        panorama = panorama.halved();
    }
    Ok(panorama)
}

impl Texture {
    /// Reads a PNG, JPEG, TIFF, BMP, TGA or WebP file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a PNG, JPEG, TIFF, BMP, TGA or WebP.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let format = recognise(bytes)
            .ok_or_else(|| Error::invalid("it is not a PNG, JPEG, TIFF, BMP, TGA or WebP image"))?;
        if format == ImageFormat::Tiff
            && let Some(texture) = grey_tiff_with_alpha(bytes)?
        {
            return Ok(texture);
        }
        let mut limits = Limits::default();
        limits.max_alloc = Some(IMAGE_BYTES.most);
        let reader = || {
            let mut reader = ImageReader::with_format(io::Cursor::new(bytes), format);
            reader.limits(limits.clone());
            reader
        };
        // The decoder counts a grey image's own bytes, and not the four for each pixel that it becomes.
        let (width, height) = reader().into_dimensions().map_err(explain)?;
        check_rgba_size(width, height)?;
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

/// Fails if an image would be over the limit at four bytes for each pixel.
fn check_rgba_size(width: u32, height: u32) -> Result<()> {
    IMAGE_BYTES.check(4 * u128::from(width) * u128::from(height))
}

fn explain(cause: ImageError) -> Error {
    let error = match cause {
        ImageError::Limits(_) => Error::invalid(IMAGE_BYTES),
        ImageError::Unsupported(_) => Error::invalid(format_args!(
            "this kind of image is not read, so save it as a PNG: {cause}"
        )),
        _ => damaged(&cause),
    };
    error.caused_by(cause)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("the image is damaged: {cause}"))
}

/// Decodes the one common kind of TIFF that `image` refuses. It is `None` for any other kind.
fn grey_tiff_with_alpha(bytes: &[u8]) -> Result<Option<Texture>> {
    let Ok(mut decoder) = tiff::decoder::Decoder::new(io::Cursor::new(bytes)) else {
        return Ok(None);
    };
    let Ok(tiff::ColorType::Multiband {
        num_samples: 2,
        bit_depth: 8 | 16,
    }) = decoder.colortype()
    else {
        return Ok(None);
    };
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_rgba_size(width, height)?;
    let mut limits = tiff::decoder::Limits::default();
    limits.decoding_buffer_size = IMAGE_BYTES.most as usize;
    let image = match decoder.with_limits(limits).read_image().map_err(damaged)? {
        DecodingResult::U8(samples) => {
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA8)
        }
        DecodingResult::U16(samples) => {
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA16)
        }
        _ => None,
    };
    image
        .map(|image| Texture::from_rgba(width, height, image.into_rgba8().into_raw()))
        .transpose()
}

/// The image's format, if it is one that can be read.
fn recognise(bytes: &[u8]) -> Option<ImageFormat> {
    // TGA alone has no signature. Its second byte says whether it has a palette, and its third is its image type.
    let tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some(ImageFormat::Tga);
    image::guess_format(bytes)
        .ok()
        .filter(|format| format.reading_enabled() && *format != ImageFormat::Hdr)
        .or(tga)
}
