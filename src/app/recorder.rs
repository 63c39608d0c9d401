//! Recording a shot: taking the scene through its frames, and writing each.

use std::path::{Path, PathBuf};

use super::session::Session;
use super::shot::{Medium, Shot};
use super::viewport::Viewport;
use crate::error::Result;
use crate::io::{FileTransaction, PngSequence, Recording, Series};
use crate::limits::{GIF_PICTURES, SEQUENCE_PICTURES, SERIES_FILES};
use crate::progress::Progress;
use crate::render::Quality;
use crate::scene::AnimationExport;

pub(super) struct Recorder {
    pub path: PathBuf,
    shot: Shot,
    writer: Writer,
    /// How many states it is to have, and has.
    count: u64,
    done: u64,
    /// Where the playhead goes back to.
    pub playhead: u64,
}

enum Writer {
    Gif(Box<Recording>),
    Series(Box<Series>),
    Animation(Box<AnimationExport>),
    Pictures(Box<PngSequence>),
}

impl Recorder {
    /// None of the scene's inputs may be overwritten.
    pub fn start(path: &Path, shot: Shot, session: &Session) -> Result<Self> {
        let scene = session.scene();
        let seconds = shot.to.saturating_sub(shot.from) as f64 * session.time_step();
        let count = (seconds * shot.rate).round() as u64 + 1;
        let guarded = FileTransaction::sparing(&scene.inputs);
        let writer = match shot.medium {
            Medium::Gltf | Medium::Usd => {
                Writer::Animation(Box::new(AnimationExport::start(path, scene)?))
            }
            Medium::Pictures => {
                SEQUENCE_PICTURES.check(count)?;
                Writer::Pictures(Box::new(PngSequence::start_in(path, guarded)?))
            }
            Medium::Gif => {
                GIF_PICTURES.check(count)?;
                Writer::Gif(Box::new(Recording::start(path, shot.size, &scene.inputs)?))
            }
            Medium::Series => {
                SERIES_FILES.check(count)?;
                Writer::Series(Box::new(Series::start(path, guarded)?))
            }
        };
        Ok(Self {
            path: path.to_owned(),
            shot,
            writer,
            count,
            done: 0,
            playhead: session.playhead(),
        })
    }

    pub fn fraction(&self) -> f32 {
        self.done as f32 / self.count as f32
    }

    pub fn is_done(&self) -> bool {
        self.done == self.count
    }

    /// Takes the scene toward the frame that is nearest to the next state's time, and records it if it gets there.
    pub fn advance(&mut self, session: &mut Session, viewport: &mut Viewport) -> Result<()> {
        let seconds = self.done as f64 / self.shot.rate;
        let frame = self.shot.from + (seconds / session.time_step()).round() as u64;
        session.pause_at(frame.min(self.shot.to));
        session.catch_up();
        if !session.is_ready() {
            return Ok(());
        }
        self.done += 1;
        let size = self.shot.size;
        match &mut self.writer {
            Writer::Gif(recording) => recording.add(
                viewport.photograph(session, size, false, Quality::Good)?,
                seconds,
            ),
            Writer::Series(series) => series.add(session.scene().grid(), seconds),
            Writer::Animation(export) => {
                export.add_at(&mut session.stage.scene, Some(session.camera), seconds)
            }
            Writer::Pictures(sequence) => sequence.add(&viewport.photograph(
                session,
                size,
                viewport.has_clear_pngs,
                Quality::Good,
            )?),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        match &self.writer {
            Writer::Animation(export) => export.warnings(),
            Writer::Pictures(sequence) => sequence.warnings(),
            _ => Vec::new(),
        }
    }

    pub fn finish(self, progress: &Progress) -> Result<()> {
        match self.writer {
            Writer::Gif(recording) => recording.finish(),
            Writer::Series(series) => series.finish(),
            Writer::Animation(export) => export.finish(progress),
            Writer::Pictures(_) => Ok(()),
        }
    }
}
