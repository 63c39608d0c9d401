//! The folders that a transaction makes for its files.

use std::fs;
use std::path::{Path, PathBuf};

use super::guard::folder_of;
use crate::error::{Error, Result};

/// Dropping it removes the folders that are still empty, so that a failure leaves nothing.
#[derive(Default)]
pub(super) struct NewFolders {
    /// Each comes after the folder that it is in.
    made: Vec<PathBuf>,
}

impl NewFolders {
    /// Makes whichever folders on the way to a file are missing.
    pub fn make_for(&mut self, file: &Path) -> Result<()> {
        let Some(folder) = folder_of(file).filter(|folder| !folder.is_dir()) else {
            return Ok(());
        };
        self.make_for(folder)?;
        // A path that ends in `..` has come into being with the folders before it.
        if folder.is_dir() {
            return Ok(());
        }
        fs::create_dir(folder).map_err(|cause| Error::io_failure(folder, "make", cause))?;
        self.made.push(folder.to_owned());
        Ok(())
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.made.iter().rev() {
            // This fails for a folder that has files in it, which is to be kept.
            _ = fs::remove_dir(folder);
        }
    }
}
