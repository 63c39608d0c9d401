//! Recording the scene as it plays, as a GIF or as a series for ParaView.

use std::path::{Path, PathBuf};

use super::session::Session;
use super::viewport::Viewport;
use crate::error::{Error, Result};
use crate::io::{self, Recording, Series};

/// In pixels. A larger GIF would slow the app, and be too large to send.
const LONGEST_GIF_SIDE: u32 = 720;

pub(super) struct Recorder {
    pub path: PathBuf,
    medium: Medium,
    /// The world's frame when a state was last recorded. An undo sets the world's frame back.
    last_frame: Option<u64>,
    clock: Clock,
}

/// The length of the recording so far. It counts steps, so that rounding errors do not pile up.
#[derive(Default)]
struct Clock {
    /// The seconds that were recorded before the time step last changed.
    earlier: f64,
    steps: u64,
    time_step: f64,
}

impl Clock {
    fn seconds(&self) -> f64 {
        self.earlier + self.steps as f64 * self.time_step
    }

    fn add(&mut self, steps: u64, time_step: f64) {
        if time_step != self.time_step {
            *self = Self {
                earlier: self.seconds(),
                steps: 0,
                time_step,
            };
        }
        self.steps += steps;
    }
}

enum Medium {
    Gif {
        recording: Box<Recording>,
        size: [u32; 2],
    },
    Series(Box<Series>),
}

impl Recorder {
    /// The path's extension chooses the medium. None of the `inputs` may be overwritten.
    pub fn start(path: &Path, viewport_size: [u32; 2], inputs: &[PathBuf]) -> Result<Self> {
        let medium = match io::extension(path).as_str() {
            "gif" => {
                let size = gif_size(viewport_size);
                let recording = Box::new(Recording::start(path, size, inputs)?);
                Medium::Gif { recording, size }
            }
            "pvd" => Medium::Series(Box::new(Series::start(
                path,
                io::FileTransaction::sparing(inputs),
            )?)),
            _ => {
                return Err(Error::invalid(
                    "a recording's name must end in .gif, or .pvd for ParaView",
                ));
            }
        };
        Ok(Self {
            path: path.to_owned(),
            medium,
            last_frame: None,
            clock: Clock::default(),
        })
    }

    pub fn seconds(&self) -> f64 {
        self.clock.seconds()
    }

    /// Records the present state, if the world has advanced far enough since the last one.
    pub fn record(&mut self, session: &mut Session, viewport: &mut Viewport) -> Result<()> {
        let frame = session.scene.world.frame();
        let time_step = session.scene.world.settings().time_step;
        let interval = match self.medium {
            Medium::Gif { .. } => Recording::least_frames(time_step),
            Medium::Series(_) => 1,
        };
        if let Some(last) = self.last_frame {
            // A jump back in time counts as one interval.
            let passed = frame.checked_sub(last).unwrap_or(interval);
            if passed < interval {
                return Ok(());
            }
            self.clock.add(passed, time_step);
        }
        self.last_frame = Some(frame);
        let seconds = self.seconds();
        match &mut self.medium {
            Medium::Gif { recording, size } => {
                recording.add(viewport.photograph(session, *size)?, seconds)
            }
            Medium::Series(series) => series.add(session.scene.grid(), seconds),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.medium {
            Medium::Gif { recording, .. } => recording.finish(),
            Medium::Series(series) => series.finish(),
        }
    }
}

/// Shrinks a size, in proportion, until it fits a GIF.
fn gif_size(size: [u32; 2]) -> [u32; 2] {
    let longest = size[0].max(size[1]).max(LONGEST_GIF_SIDE);
    size.map(|side| (side * LONGEST_GIF_SIDE / longest).max(1))
}
