//! `Rig`.

use pyo3::prelude::*;
use tetskin::glam::DMat4;

use crate::arrays::{self, Object};
use crate::error::Result;
use crate::record::Record;

/// A model's joints, morph targets and clips.
#[pyclass(module = "tetskin", frozen)]
pub struct Rig(pub tetskin::Rig);

#[pymethods]
impl Rig {
    /// Their names, in the order of a pose's matrices.
    #[getter]
    fn joints(&self) -> Vec<&str> {
        self.0.joints().collect()
    }

    /// Their names, in the order of a pose's weights.
    #[getter]
    fn morphs(&self) -> Vec<&str> {
        self.0.morphs().collect()
    }

    /// Their names.
    #[getter]
    fn clips(&self) -> Vec<&str> {
        self.0.clips().collect()
    }

    /// Of a clip, in seconds.
    fn duration(&self, clip: &str) -> Result<f64> {
        Ok(self.0.duration(clip)?)
    }

    /// Its pose at a time in a clip, or at rest, for `Body.set_pose`.
    #[pyo3(signature = (clip = None, seconds = 0.0))]
    fn pose<'py>(&self, py: Python<'py>, clip: Option<&str>, seconds: f64) -> Result<Object<'py>> {
        let pose = match clip {
            Some(clip) => self.0.pose(clip, seconds)?,
            None => self.0.rest_pose(),
        };
        let numbers = pose
            .joints
            .iter()
            .flat_map(|&joint| DMat4::from(joint).transpose().to_cols_array());
        let record = Record::new(py);
        record.set(
            "joints",
            arrays::shaped(py, numbers.collect(), &[pose.joints.len(), 4, 4])?,
        )?;
        record.set("morphs", arrays::list(py, pose.morphs))?;
        record.finish("Pose")
    }

    fn __repr__(&self) -> String {
        format!(
            "<Rig joints={} clips={:?}>",
            self.0.joints().len(),
            self.clips()
        )
    }
}
