//! The playhead: keeping up with the clock, and taking the scene to the frame that is wanted.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::state::Session;
use crate::scene::setup::Kind;
use crate::sim::FRAME;

/// The most that one frame of the app spends on stepping, as it plays and as it catches up.
const PLAYING_BUDGET: Duration = Duration::from_millis(33);
const CATCHING_UP_BUDGET: Duration = Duration::from_millis(80);
/// A scene that is playing goes on from wherever it has got to after catching up for this long.
const PATIENCE: Duration = Duration::from_millis(500);
/// In seconds. Time beyond this in one frame is dropped, so a slow machine sees slow motion.
const MAX_ELAPSED: f64 = 4.0 * FRAME;
/// Keeps a sum of exact steps from rounding to one too few.
const STEP_COUNT_SLACK: f64 = 1e-4;
/// In seconds. With no range of its own, a scene lasts this long, or this much longer than its last event.
const DEFAULT_LENGTH: f64 = 5.0;
const AFTERMATH: f64 = 2.0;
/// The weight of the latest timing in a moving average. It is small so that the figure can be read.
const TIMING_WEIGHT: f64 = 0.1;

impl Session {
    pub fn playhead(&self) -> u64 {
        self.playhead
    }

    pub fn time_step(&self) -> f64 {
        self.stage.start().settings().time_step
    }

    /// The nearest whole number of frames, and at least one.
    pub fn frames_in(&self, seconds: f64) -> u64 {
        ((seconds / self.time_step()).round() as u64).max(1)
    }

    pub fn first_frame(&self) -> u64 {
        self.stage.start().frame()
    }

    pub fn is_at_start(&self) -> bool {
        self.playhead <= self.first_frame()
    }

    /// Whether the scene is that of the setup, at the playhead.
    pub fn is_ready(&self) -> bool {
        !self.is_building() && self.scene().world.frame() == self.playhead
    }

    /// The scene's own, or one that takes in all its events.
    pub fn range(&self) -> Range<u64> {
        let first = self.first_frame();
        let own = self.scene().range.clone().filter(|range| range.end > first);
        own.map(|range| range.start.max(first)..range.end)
            .unwrap_or_else(|| {
                let aftermath = self.last_event().saturating_add(self.frames_in(AFTERMATH));
                first..aftermath.max(first + self.frames_in(DEFAULT_LENGTH))
            })
    }

    /// The frame by which all its events are over.
    pub fn last_event(&self) -> u64 {
        let spans = self.setup().entries().filter_map(|(_, entry)| entry.span());
        spans.map(|span| span.end).max().unwrap_or(0)
    }

    pub fn set_range(&mut self, name: &str, range: Range<u64>) {
        self.edit_keys(name, self.setup().settings(Kind::Timeline), |keys| {
            keys.set_whole("start", range.start);
            keys.set_whole("end", range.end.max(range.start + 1));
        });
    }

    /// Makes a range that the scene has of its own take in what has just been recorded.
    pub fn extend_range(&mut self, name: &str) {
        let range = self.range();
        if self.playhead > range.end {
            self.set_range(name, range.start..self.playhead + self.frames_in(AFTERMATH));
        }
    }

    /// The scene gets there in the frames to come.
    pub fn seek(&mut self, frame: u64) {
        self.playhead = frame.max(self.first_frame());
        self.unspent_time = 0.0;
        self.catching_up = Duration::ZERO;
    }

    pub fn pause_at(&mut self, frame: u64) {
        self.playing = false;
        self.seek(frame);
    }

    pub fn rewind(&mut self) {
        self.seek(self.range().start);
    }

    /// Takes the steps that fit in `elapsed` seconds, with something to do before each. A scene that is behind
    /// catches up instead.
    pub fn play(&mut self, elapsed: f64, mut before_step: impl FnMut(&mut Self)) {
        let began = Instant::now();
        if !self.is_ready() {
            self.catch_up();
            return;
        }
        let time_step = self.time_step();
        self.unspent_time += elapsed.min(MAX_ELAPSED.max(time_step));
        let due = (self.unspent_time / time_step + STEP_COUNT_SLACK).floor();
        self.unspent_time -= due * time_step;
        for _ in 0..due as u32 {
            before_step(self);
            self.playhead += 1;
            self.catch_up();
            if !self.is_ready() || began.elapsed() > PLAYING_BUDGET {
                break;
            }
        }
    }

    /// Steps toward the playhead for a short while.
    pub fn catch_up(&mut self) {
        if self.is_building() {
            return;
        }
        let began = Instant::now();
        self.playhead = self.playhead.max(self.first_frame());
        let stage = &mut self.stage;
        let before = stage.scene.world.frame();
        stage.playback.jump_toward(&mut stage.scene, self.playhead);
        self.changes += u64::from(stage.scene.world.frame() != before);
        while !self.is_ready() && began.elapsed() < CATCHING_UP_BUDGET {
            self.step();
        }
        self.catching_up = if self.is_ready() {
            Duration::ZERO
        } else {
            self.catching_up + began.elapsed()
        };
    }

    /// Makes the scene ready for a tool at once, at the playhead if that is near, and otherwise where it has got to.
    pub fn arrive(&mut self) {
        self.finish_building();
        while !self.is_ready() && self.catching_up < PATIENCE {
            self.catch_up();
        }
        self.playhead = self.scene().world.frame();
    }

    /// Has a scene that is playing stop catching up, if that is taking long.
    pub fn lose_patience(&mut self) {
        if self.playing && self.catching_up > PATIENCE {
            self.seek(self.scene().world.frame());
        }
    }

    fn step(&mut self) {
        let began = Instant::now();
        let stage = &mut self.stage;
        stage.playback.step(&mut stage.scene);
        self.trace.record(&stage.scene);
        self.changes += 1;
        let latest = 1e3 * began.elapsed().as_secs_f64();
        self.step_ms += TIMING_WEIGHT * (latest - self.step_ms);
    }

    /// Makes it cheap to come back to the present frame.
    pub fn keep_frame(&mut self) {
        self.stage.playback.keep(&self.stage.scene);
    }
}
