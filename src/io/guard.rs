//! Which files may be written.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// The files that some piece of work must not replace.
#[derive(Clone, Default)]
pub(super) struct Guard {
    /// The files that it has read. Like the outputs, they are [`resolved`].
    inputs: BTreeSet<PathBuf>,
    /// The files that the user has asked it for, whose names no companion may take.
    outputs: BTreeSet<PathBuf>,
}

impl Guard {
    pub fn of_inputs(inputs: &[PathBuf]) -> Self {
        Self {
            inputs: inputs.iter().map(|input| resolved(input)).collect(),
            outputs: BTreeSet::new(),
        }
    }

    pub fn reserve(&mut self, output: &Path) {
        self.outputs.insert(resolved(output));
    }

    pub fn is_input(&self, path: &Path) -> bool {
        self.inputs.contains(&resolved(path))
    }

    pub fn is_reserved(&self, path: &Path) -> bool {
        self.outputs.contains(&resolved(path))
    }

    /// Fails if a file cannot go at this path, or would replace an input.
    pub fn check(&self, path: &Path) -> Result<()> {
        let refuse = |cause: &str| Err(Error::io(path, "write", cause));
        if let Some(folder) = folder_of(path).filter(|folder| !folder.is_dir()) {
            return refuse(&format!("there is no folder {}", folder.display()));
        }
        let old = match fs::metadata(path) {
            Ok(old) => old,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(Error::io_failure(path, "write", cause)),
        };
        if old.is_dir() {
            return refuse("it is a folder");
        }
        if !old.is_file() {
            return Ok(());
        }
        if self.is_input(path) {
            return refuse(
                "it is one of the files that were read, and would be lost; write under another name or folder",
            );
        }
        // A rename would replace even a read-only file, so that is refused here.
        if old.permissions().readonly() {
            return refuse("it is read-only");
        }
        Ok(())
    }
}

/// The one spelling of a path, with no links or `..` in it. The file need not exist.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let folder = folder_of(path).unwrap_or(Path::new("."));
        Some(fs::canonicalize(folder).ok()?.join(path.file_name()?))
    };
    fs::canonicalize(path)
        .ok()
        .or_else(in_real_folder)
        .unwrap_or_else(|| path.to_owned())
}

/// `None` for a bare name.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
}
