//! Recording the scene as it plays, as an animation, as pictures or as a series for ParaView.

use std::path::{Path, PathBuf};

use super::session::Session;
use super::viewport::Viewport;
use crate::error::{Error, Result};
use crate::io::{self, FileTransaction, PngSequence, Recording, Series};
use crate::progress::Progress;
use crate::scene::{AnimationExport, Scene};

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
    Animation(Box<AnimationExport>),
    Sequence {
        sequence: Box<PngSequence>,
        size: [u32; 2],
    },
}

impl Recorder {
    /// The path's extension chooses the medium. None of the scene's inputs may be overwritten.
    pub fn start(path: &Path, viewport_size: [u32; 2], scene: &Scene) -> Result<Self> {
        let inputs = &scene.inputs;
        let guarded = FileTransaction::sparing(inputs);
        let medium = match io::extension(path).as_str() {
            _ if AnimationExport::has_format(path) => {
                Medium::Animation(Box::new(AnimationExport::start(path, scene)?))
            }
            "png" => Medium::Sequence {
                sequence: Box::new(PngSequence::start_in(path, guarded)?),
                size: viewport_size,
            },
            "gif" => {
                let size = gif_size(viewport_size);
                let recording = Box::new(Recording::start(path, size, inputs)?);
                Medium::Gif { recording, size }
            }
            "pvd" => Medium::Series(Box::new(Series::start(path, guarded)?)),
            _ => {
                return Err(Error::invalid(
                    "a recording's name must end in .glb, .gltf, .usda, .gif or .png, or .pvd for ParaView",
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

    /// Whether the scene must play more slowly, rather than skip a frame.
    pub fn needs_every_frame(&self) -> bool {
        matches!(self.medium, Medium::Animation(_) | Medium::Sequence { .. })
    }

    /// Records the present state, if the world has advanced far enough since the last one.
    pub fn record(&mut self, session: &mut Session, viewport: &mut Viewport) -> Result<()> {
        let frame = session.scene.world.frame();
        let time_step = session.scene.world.settings().time_step;
        let interval = match self.medium {
            Medium::Gif { .. } => Recording::least_frames(time_step),
            Medium::Series(_) => 1,
            _ => session.scene.world.settings().steps_per_frame().into(),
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
            Medium::Animation(export) => {
                export.add_at(&mut session.scene, Some(session.camera), seconds)
            }
            Medium::Sequence { sequence, size } => {
                sequence.add(&viewport.photograph_as_png(session, *size)?)
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        match &self.medium {
            Medium::Animation(export) => export.warnings(),
            Medium::Sequence { sequence, .. } => sequence.warnings(),
            _ => Vec::new(),
        }
    }

    pub fn finish(self, progress: &Progress) -> Result<()> {
        match self.medium {
            Medium::Gif { recording, .. } => recording.finish(),
            Medium::Series(series) => series.finish(),
            Medium::Animation(export) => export.finish(progress),
            Medium::Sequence { .. } => Ok(()),
        }
    }
}

/// Shrinks a size, in proportion, until it fits a GIF.
fn gif_size(size: [u32; 2]) -> [u32; 2] {
    let longest = size[0].max(size[1]).max(LONGEST_GIF_SIDE);
    size.map(|side| (side * LONGEST_GIF_SIDE / longest).max(1))
}
