//! A `.pvd`: the list by which ParaView plays `.vtu` files as one animation.

use std::path::{Path, PathBuf};

use super::write::write;
use crate::error::Result;
use crate::io::companions::{CompanionFile, Companions};
use crate::io::grid::Grid;
use crate::io::whole_file::FileTransaction;
use crate::limits::SERIES_FILES;

/// A series that is being recorded. No file appears until it is finished, and dropping it leaves nothing.
pub(crate) struct Series {
    path: PathBuf,
    companions: Companions,
    transaction: FileTransaction,
    steps: Vec<Step>,
}

struct Step {
    seconds: f64,
    /// The name of its `.vtu`.
    name: String,
}

impl Series {
    /// Starts a series, whose files go in this transaction.
    pub fn start(path: &Path, transaction: FileTransaction) -> Result<Self> {
        transaction.check(path)?;
        Ok(Self {
            path: path.to_owned(),
            companions: Companions::of(path, &transaction),
            transaction,
            steps: Vec::new(),
        })
    }

    /// Stages one step, which must be later than the last.
    pub fn add(&mut self, mut grid: Grid, seconds: f64) -> Result<()> {
        SERIES_FILES
            .check(self.steps.len() + 1)
            .map_err(|error| error.in_file(&self.path))?;
        let CompanionFile { name, path } = self
            .companions
            .file(&format!("_{:05}.vtu", self.steps.len()));
        grid.drop_surfaces();
        self.transaction.add(&path, |out| write(&grid, out))?;
        self.steps.push(Step { seconds, name });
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
            for Step { seconds, name } in &self.steps {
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
