//! Recording pictures as a looping GIF.
//!
//! Pictures wait in batches that share a palette, and each stores only the pixels that changed, so what is
//! still neither flickers nor takes room.

use std::io;
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;

use super::whole_file::FileTransaction;
use crate::error::{Error, Result, ensure};
use crate::limits::{GIF_BYTES, GIF_PICTURES};
use crate::sim::FRAME;
use crate::surface::Texture;

/// The last of the palette's 256 entries, which means that a pixel stays as it is.
const UNCHANGED: u8 = 255;
/// How many bytes of pictures may wait for a palette, which bounds the memory that a long recording takes.
const BATCH_BYTES: usize = 64 << 20;
/// How many pixels a palette is learnt from.
const SAMPLES: f64 = 300_000.0;

/// Colours are counted in bins, by this many of each channel's top bits.
const BIN_BITS: u32 = 6;
/// A bin weighs its count of pixels to this power. At 1, a plain backdrop would take most of the palette, and small
/// things would come out in the wrong hue.
const WEIGHT_EXPONENT: f64 = 0.75;
const BLACK: [u8; 4] = [0, 0, 0, 255];
/// The shortest time that a picture shows, in hundredths of a second. Viewers stretch a shorter one to a tenth.
const LEAST_DELAY: f64 = 2.0;
/// An ordered dither, unlike a diffused one, is the same from one picture to the next.
const DITHER: [[i8; 4]; 4] = [
    [-4, 0, -3, 1],
    [2, -2, 3, -1],
    [-2, 2, -3, 1],
    [4, 0, 3, -1],
];

/// A GIF that is being recorded. The file appears only when it is finished.
pub(crate) struct Recording {
    path: PathBuf,
    transaction: FileTransaction,
    size: [u32; 2],
    encoder: Encoder<Vec<u8>>,
    /// The batch that has not been encoded yet.
    waiting: Vec<TimedPicture>,
    /// The last picture that was encoded.
    shown: Option<Texture>,
    /// How many pictures have been added.
    count: usize,
    /// The time of the first picture, in seconds.
    start: f64,
    /// The time between the last two pictures, in seconds.
    gap: f64,
    /// The sum of the delays so far. Rounding each on its own would let the time drift.
    hundredths: f64,
}

struct TimedPicture {
    picture: Texture,
    seconds: f64,
}

impl Recording {
    /// The fewest frames between pictures at which a GIF keeps time, at the default time step.
    pub const LEAST_FRAMES: u64 = Self::least_frames(FRAME);

    /// The fewest frames between pictures at which a GIF keeps time, if each takes so many seconds.
    pub const fn least_frames(time_step: f64) -> u64 {
        /// Keeps a whole number of frames from rounding to one more.
        const SLACK: f64 = 1e-9;
        (LEAST_DELAY / 100.0 / time_step - SLACK).ceil() as u64
    }

    /// Starts a recording, which refuses to replace any of the inputs.
    pub fn start(path: &Path, size: [u32; 2], inputs: &[PathBuf]) -> Result<Self> {
        let transaction = FileTransaction::sparing(inputs);
        transaction.check(path)?;
        let encoder =
            looping_encoder(size).map_err(|cause| Error::io_failure(path, "write", cause))?;
        Ok(Self {
            path: path.to_owned(),
            transaction,
            size,
            encoder,
            waiting: Vec::new(),
            shown: None,
            count: 0,
            start: 0.0,
            gap: Self::LEAST_FRAMES as f64 * FRAME,
            hundredths: 0.0,
        })
    }

    /// The picture shows from this time until the next one's.
    pub fn add(&mut self, picture: Texture, seconds: f64) -> Result<()> {
        let [width, height] = self.size;
        ensure!(
            [picture.width(), picture.height()] == self.size,
            "a recording's pictures must stay {width}x{height}"
        );
        GIF_PICTURES
            .check(self.count + 1)
            .map_err(|error| error.in_file(&self.path))?;
        match self.waiting.last() {
            Some(last) => self.gap = seconds - last.seconds,
            None => self.start = seconds,
        }
        if self.waiting.len() * picture.rgba().len() >= BATCH_BYTES {
            self.encode_waiting(seconds)?;
        }
        self.waiting.push(TimedPicture { picture, seconds });
        self.count += 1;
        Ok(())
    }

    /// The last picture shows for as long as the one before it.
    pub fn finish(mut self) -> Result<()> {
        let Some(last) = self.waiting.last() else {
            return Err(Error::io(&self.path, "write", "nothing was recorded"));
        };
        self.encode_waiting(last.seconds + self.gap)?;
        let encoded = self.encoder.into_inner();
        self.transaction.add(&self.path, |out| {
            out.write_all(&encoded.map_err(io::Error::other)?)
        })?;
        self.transaction.commit()
    }

    /// Encodes the waiting batch with one palette. Its last picture shows until the given time.
    fn encode_waiting(&mut self, until: f64) -> Result<()> {
        debug_assert!(!self.waiting.is_empty());
        let batch = std::mem::take(&mut self.waiting);
        let pictures = batch.iter().map(|timed| &timed.picture);
        let earlier = std::iter::once(self.shown.as_ref()).chain(pictures.clone().map(Some));
        let changes: Vec<_> = earlier
            .zip(pictures)
            .map(|(before, after)| Change { before, after })
            .collect();
        let palette = learn_palette(&changes);
        let frames: Vec<_> = changes
            .par_iter()
            .map(|change| change.frame(&palette))
            .collect();

        // Each picture shows until the next one's time.
        let ends = batch
            .iter()
            .skip(1)
            .map(|timed| timed.seconds)
            .chain([until]);
        for (mut frame, end) in frames.into_iter().zip(ends) {
            let end_hundredths = (100.0 * (end - self.start)).round();
            frame.delay = (end_hundredths - self.hundredths).max(LEAST_DELAY) as u16;
            self.hundredths += f64::from(frame.delay);
            let written = self.encoder.write_lzw_pre_encoded_frame(&frame);
            written.map_err(|cause| Error::io_failure(&self.path, "write", cause))?;
        }
        self.shown = batch.last().map(|timed| timed.picture.clone());
        GIF_BYTES
            .check(self.encoder.get_ref().len())
            .map_err(|error| error.in_file(&self.path))
    }
}

fn looping_encoder(size: [u32; 2]) -> io::Result<Encoder<Vec<u8>>> {
    let width = u16::try_from(size[0]).map_err(io::Error::other)?;
    let height = u16::try_from(size[1]).map_err(io::Error::other)?;
    let mut encoder = Encoder::new(Vec::new(), width, height, &[]).map_err(io::Error::other)?;
    encoder
        .set_repeat(Repeat::Infinite)
        .map_err(io::Error::other)?;
    Ok(encoder)
}

/// A picture, with the one before it unless it is the first.
struct Change<'a> {
    before: Option<&'a Texture>,
    after: &'a Texture,
}

impl Change<'_> {
    /// Each pixel of the picture, or `None` where it is the same as before.
    fn pixels(&self) -> impl Iterator<Item = Option<[u8; 4]>> {
        let before = self.before.map_or(&[][..], Texture::pixels);
        self.after
            .pixels()
            .iter()
            .enumerate()
            .map(|(i, pixel)| (before.get(i) != Some(pixel)).then_some(*pixel))
    }

    /// The changed pixels as a compressed frame, whose delay is still to be set.
    fn frame(&self, palette: &NeuQuant) -> Frame<'static> {
        let width = self.after.width() as usize;
        let index = |(i, pixel): (usize, Option<[u8; 4]>)| {
            let Some([r, g, b, _]) = pixel else {
                return UNCHANGED;
            };
            let dither = DITHER[i / width % 4][i % width % 4];
            let [r, g, b] = [r, g, b].map(|channel| channel.saturating_add_signed(dither));
            palette.index_of(&[r, g, b, 255]) as u8
        };
        let mut frame = Frame {
            width: width as u16,
            height: self.after.height() as u16,
            dispose: DisposalMethod::Keep,
            transparent: self.before.map(|_| UNCHANGED),
            palette: Some([palette.color_map_rgb(), vec![0; 3]].concat()),
            buffer: self.pixels().enumerate().map(index).collect(),
            ..Frame::default()
        };
        frame.make_lzw_pre_encoded();
        frame
    }
}

/// The pixels of nearly one colour: how many there are, and the colour of the last.
#[derive(Clone, Copy)]
struct Bin {
    count: u32,
    color: [u8; 4],
}

impl Bin {
    fn weight(&self) -> f64 {
        f64::from(self.count).powf(WEIGHT_EXPONENT)
    }
}

/// Learns a palette from the pixels that it will be used for, with NeuQuant (Dekker 1994).
fn learn_palette(changes: &[Change]) -> NeuQuant {
    // Count the changed pixels by colour.
    let mut bins = vec![
        Bin {
            count: 0,
            color: BLACK
        };
        1 << (3 * BIN_BITS)
    ];
    let top_bits = |channel: u8| usize::from(channel >> (8 - BIN_BITS));
    for [r, g, b, _] in changes.iter().flat_map(Change::pixels).flatten() {
        let bin = &mut bins[top_bits(r) << (2 * BIN_BITS) | top_bits(g) << BIN_BITS | top_bits(b)];
        bin.count += 1;
        bin.color = [r, g, b, 255];
    }

    // Give each bin a share of the samples by its weight.
    let total: f64 = bins.iter().map(Bin::weight).sum();
    let mut so_far = 0.0;
    let mut samples = Vec::new();
    for bin in bins {
        so_far += bin.weight();
        samples.resize((SAMPLES * so_far / total) as usize, bin.color);
    }
    // NeuQuant learns in a fixed number of stages, so it needs samples even if nothing changed.
    samples.resize(SAMPLES as usize, BLACK);
    NeuQuant::new(1, UNCHANGED.into(), samples.as_flattened())
}
