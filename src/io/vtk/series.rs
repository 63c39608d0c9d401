//! A `.pvd`: the list by which ParaView plays `.vtu` files as one animation.

use std::path::{Path, PathBuf};

use super::write;
use crate::Result;
use crate::io::companions::Companions;
use crate::io::{FileTransaction, Grid};
use crate::limits::SERIES_FILES;

/// No file appears until it is finished. Dropping it leaves nothing.
pub(crate) struct Series {
    path: PathBuf,
    companions: Companions,
    transaction: FileTransaction,
    /// Each one's time and file.
    steps: Vec<(f64, String)>,
}

impl Series {
    /// It will not write over the inputs.
    pub fn start(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let transaction = FileTransaction::sparing(inputs);
        transaction.check(path)?;
        Ok(Self {
            path: path.to_owned(),
            companions: Companions::of(path),
            transaction,
            steps: Vec::new(),
        })
    }

    /// Each must be later than the last.
    pub fn add(&mut self, mut grid: Grid, seconds: f64) -> Result<()> {
        SERIES_FILES
            .check(self.steps.len() + 1)
            .map_err(|error| error.in_file(&self.path))?;
        let (name, path) = self
            .companions
            .file(&format!("_{:05}.vtu", self.steps.len()));
        grid.drop_surfaces();
        self.transaction.add(&path, |out| write(&grid, out))?;
        self.steps.push((seconds, name));
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.transaction.add(&self.path, |out| {
            writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
            writeln!(
                out,
                r#"<VTKFile type="Collection" version="1.0" byte_order="LittleEndian">"#
            )?;
            writeln!(out, "<Collection>")?;
            // A companion's name is a plain word, with nothing to escape.
            for (seconds, name) in &self.steps {
                writeln!(
                    out,
                    r#"<DataSet timestep="{seconds}" part="0" file="{name}"/>"#
                )?;
            }
            writeln!(out, "</Collection>\n</VTKFile>")
        })?;
        self.transaction.commit()
    }
}
