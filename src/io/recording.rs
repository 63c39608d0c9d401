//! Recording pictures as a looping GIF.
//!
//! Pictures wait in batches that share a palette, and each stores only the pixels that changed, so what is
//! still neither flickers nor takes room.

use std::io;
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;

use super::FileTransaction;
use crate::error::ensure;
use crate::limits::{GIF_BYTES, GIF_PICTURES};
use crate::{Error, FRAME, Result, Texture};

/// The last of the palette's 256 entries, which means that a pixel stays as it is.
const UNCHANGED: u8 = 255;
const BATCH_BYTES: usize = 64 << 20;
/// How many pixels a palette is learnt from.
const SAMPLES: f64 = 300_000.0;
/// In hundredths of a second. Viewers stretch a shorter delay to a tenth.
const LEAST_DELAY: f64 = 2.0;
/// An ordered dither, unlike a diffused one, is the same from one picture to the next.
const DITHER: [[i8; 4]; 4] = [
    [-4, 0, -3, 1],
    [2, -2, 3, -1],
    [-2, 2, -3, 1],
    [4, 0, 3, -1],
];

/// The file appears only when it is finished.
pub(crate) struct Recording {
    path: PathBuf,
    transaction: FileTransaction,
    size: [u32; 2],
    encoder: Encoder<Vec<u8>>,
    /// Each with its time.
    waiting: Vec<(Texture, f64)>,
    /// The last that was encoded.
    shown: Option<Texture>,
    count: usize,
    /// The time of the first picture, and the gap between the last two, in seconds.
    start: f64,
    gap: f64,
    /// The sum of the delays so far. Rounding each on its own would let the time drift.
    hundredths: f64,
}

impl Recording {
    /// The fewest frames between pictures at which a GIF keeps time.
    pub const LEAST_FRAMES: u64 = 2;

    /// It will not write over the inputs.
    pub fn start(path: &Path, size: [u32; 2], inputs: &[PathBuf]) -> Result<Self> {
        let transaction = FileTransaction::sparing(inputs);
        transaction.check(path)?;
        let [width, height] = size.map(u16::try_from);
        let sides = width
            .and_then(|width| Ok((width, height?)))
            .map_err(io::Error::other);
        let encoder = sides.and_then(|(width, height)| {
            let mut encoder =
                Encoder::new(Vec::new(), width, height, &[]).map_err(io::Error::other)?;
            encoder
                .set_repeat(Repeat::Infinite)
                .map_err(io::Error::other)
                .map(|()| encoder)
        });
        Ok(Self {
            path: path.to_owned(),
            transaction,
            size,
            encoder: encoder.map_err(|cause| Error::io(path, "write", cause))?,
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
            Some(&(_, last)) => self.gap = seconds - last,
            None => self.start = seconds,
        }
        if self.waiting.len() * picture.rgba().len() >= BATCH_BYTES {
            self.encode_waiting(seconds)?;
        }
        self.waiting.push((picture, seconds));
        self.count += 1;
        Ok(())
    }

    /// The last picture shows for as long as the one before it.
    pub fn finish(mut self) -> Result<()> {
        let nothing = || Error::io(&self.path, "write", "nothing was recorded");
        self.encode_waiting(self.waiting.last().ok_or_else(nothing)?.1 + self.gap)?;
        let encoded = self.encoder.into_inner();
        self.transaction.add(&self.path, |out| {
            out.write_all(&encoded.map_err(io::Error::other)?)
        })?;
        self.transaction.commit()
    }

    fn encode_waiting(&mut self, until: f64) -> Result<()> {
        let (pictures, times): (Vec<_>, Vec<_>) = self.waiting.drain(..).unzip();
        let earlier = [self.shown.as_ref()]
            .into_iter()
            .chain(pictures.iter().map(Some));
        let changes: Vec<_> = earlier
            .zip(&pictures)
            .map(|(before, after)| Change { before, after })
            .collect();
        let palette = learn_palette(&changes);
        let frames: Vec<_> = changes
            .par_iter()
            .map(|change| change.frame(&palette))
            .collect();
        for (mut frame, end) in frames
            .into_iter()
            .zip(times.into_iter().skip(1).chain([until]))
        {
            frame.delay =
                ((100.0 * (end - self.start)).round() - self.hundredths).max(LEAST_DELAY) as u16;
            self.hundredths += f64::from(frame.delay);
            let written = self.encoder.write_lzw_pre_encoded_frame(&frame);
            written.map_err(|cause| Error::io(&self.path, "write", cause))?;
        }
        self.shown = pictures.last().cloned();
        GIF_BYTES
            .check(self.encoder.get_ref().len())
            .map_err(|error| error.in_file(&self.path))
    }
}

struct Change<'a> {
    before: Option<&'a Texture>,
    after: &'a Texture,
}

impl Change<'_> {
    /// Each pixel, if it is new.
    fn pixels(&self) -> impl Iterator<Item = Option<[u8; 4]>> {
        let before = self.before.map_or(&[][..], Texture::pixels);
        self.after
            .pixels()
            .iter()
            .enumerate()
            .map(|(i, pixel)| (before.get(i) != Some(pixel)).then_some(*pixel))
    }

    fn frame(&self, palette: &NeuQuant) -> Frame<'static> {
        let width = self.after.width() as usize;
        let index = |(i, pixel): (usize, Option<[u8; 4]>)| {
            let Some([r, g, b, _]) = pixel else {
                return UNCHANGED;
            };
            let [r, g, b] =
                [r, g, b].map(|x| x.saturating_add_signed(DITHER[i / width % 4][i % width % 4]));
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

/// From the pixels that it will be used for (Dekker 1994). A colour counts for less than its number, or else a plain
/// backdrop would take most of the entries, and small things would come out in the wrong hue.
fn learn_palette(changes: &[Change]) -> NeuQuant {
    let mut bins = vec![(0u32, [0, 0, 0, 255]); 1 << 18];
    for [r, g, b, _] in changes.iter().flat_map(Change::pixels).flatten() {
        let bin = &mut bins[[r, g, b]
            .into_iter()
            .fold(0, |bin, x| bin << 6 | usize::from(x >> 2))];
        *bin = (bin.0 + 1, [r, g, b, 255]);
    }
    let weight = |count: u32| f64::from(count).powf(0.75);
    let (total, mut so_far, mut samples) = (
        bins.iter().map(|bin| weight(bin.0)).sum::<f64>(),
        0.0,
        Vec::new(),
    );
    for (count, color) in bins {
        so_far += weight(count);
        samples.resize((SAMPLES * so_far / total) as usize, color);
    }
    // It learns in a fixed number of stages, so it needs samples even where nothing changed.
    samples.resize(SAMPLES as usize, [0, 0, 0, 255]);
    NeuQuant::new(1, UNCHANGED.into(), samples.as_flattened())
}
