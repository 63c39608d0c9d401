//! Making the dataclasses of `python/tetskin/_records.py`.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::Object;
use crate::error::Result;

/// The fields of one, so far.
pub struct Record<'py>(Bound<'py, PyDict>);

impl<'py> Record<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self(PyDict::new(py))
    }

    pub fn set(&self, field: &str, value: impl IntoPyObject<'py>) -> Result<()> {
        Ok(self.0.set_item(field, value)?)
    }

    pub fn finish(self, class: &str) -> Result<Object<'py>> {
        let class = self.0.py().import("tetskin._records")?.getattr(class)?;
        Ok(class.call((), Some(&self.0))?)
    }
}
