//! Recording a run, as a context manager.

use std::path::PathBuf;

use pyo3::prelude::*;
use tetskin::{AnimationExport, Progress};

use crate::arrays::Object;
use crate::error::{Result, fail, warn};
use crate::threads;
use crate::world::{State, World};

/// An export that follows a world's steps.
pub struct Recorder {
    path: PathBuf,
    export: AnimationExport,
    every: u64,
    /// The frame that it last took.
    frame: u64,
}

impl State {
    /// Gives the present frame to the recorders that it is due to.
    pub fn record(&mut self) -> Result<()> {
        let frame = self.scene.world.frame();
        for recorder in &mut self.recorders {
            if frame.saturating_sub(recorder.frame) >= recorder.every {
                recorder.export.add(&mut self.scene)?;
                recorder.frame = frame;
            }
        }
        Ok(())
    }
}

/// A run that is written as its `with` block ends, from `World.record`. After an exception nothing is written.
#[pyclass(module = "tetskin", frozen)]
pub struct Recording {
    world: World,
    path: PathBuf,
    every: u64,
}

#[pymethods]
impl World {
    /// Records the steps of a `with` block, or one in `every`, as .glb, .gltf or .usda.
    #[pyo3(signature = (path, every = 1))]
    fn record(&self, path: PathBuf, every: i64) -> Result<Recording> {
        if every < 1 {
            fail!("`every` must be at least 1, not {every}");
        }
        Ok(Recording {
            world: self.clone(),
            path,
            every: every as u64,
        })
    }
}

#[pymethods]
impl Recording {
    fn __enter__(&self, py: Python) -> Result<()> {
        self.world.work(py, |state| {
            if state.recorders.iter().any(|other| other.path == self.path) {
                fail!("{} is being recorded already", self.path.display());
            }
            let mut export = AnimationExport::start(&self.path, &state.scene)?;
            export.add(&mut state.scene)?;
            let frame = state.scene.world.frame();
            state.recorders.push(Recorder {
                path: self.path.clone(),
                export,
                every: self.every,
                frame,
            });
            Ok(())
        })
    }

    #[pyo3(signature = (kind, _error, _traceback, /))]
    fn __exit__(
        &self,
        py: Python,
        kind: &Object,
        _error: &Object,
        _traceback: &Object,
    ) -> Result<()> {
        let has_failed = !kind.is_none();
        let export = self.world.work(py, |state| {
            let own = state
                .recorders
                .extract_if(.., |recorder| recorder.path == self.path)
                .next();
            let Some(mut recorder) = own.filter(|_| !has_failed) else {
                return Ok(None);
            };
            if state.scene.world.frame() > recorder.frame {
                recorder.export.add(&mut state.scene)?;
            }
            Ok(Some(recorder.export))
        })?;
        let Some(export) = export else {
            return Ok(());
        };
        let warnings = export.warnings();
        let progress = Progress::default();
        let watched = progress.clone();
        threads::run_interruptibly(py, &watched, move || export.finish(&progress))?;
        warn(py, warnings)
    }

    fn __repr__(&self) -> String {
        format!("<Recording {:?}>", self.path)
    }
}
