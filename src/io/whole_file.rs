//! Writing files whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// The path of every staged file that exists, in any thread.
static STAGED_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Held while files that belong together are renamed, so that an interruption waits for the last.
static COMMITTING: Mutex<()> = Mutex::new(());

/// Removes every staged file, for a program that is about to exit. No thread can stage or commit another afterwards.
pub(crate) fn abandon_transactions() {
    let committing = lock(&COMMITTING);
    let staged_paths = lock(&STAGED_PATHS);
    for path in staged_paths.iter() {
        // Nothing more can be done about a file that will not go.
        _ = fs::remove_file(path);
    }
    // The locks are never released, which is what stops the other threads.
    std::mem::forget(committing);
    std::mem::forget(staged_paths);
}

/// Ignores poisoning, since staged files must be removed even after a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes one file, whole or not at all.
pub(crate) fn write_whole(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut transaction = FileTransaction::default();
    transaction.add(path, content)?;
    transaction.commit()
}

/// Files that belong together. Each is staged, which means written under a temporary name beside its destination.
/// None is renamed into place until all are staged, so a failure leaves whatever was there.
#[derive(Default)]
pub(crate) struct FileTransaction {
    staged: Vec<StagedFile>,
    /// Files that the commit sets aside. See [`outdate`](Self::outdate).
    outdated: Vec<PathBuf>,
    /// Files that must not be replaced.
    inputs: Vec<PathBuf>,
}

/// A file that waits for the commit. Dropping it removes it.
struct StagedFile {
    temporary: TempPath,
    destination: PathBuf,
    /// Fields drop in order, so being last keeps the file listed until it is gone.
    _listing: Listing,
}

/// An entry in [`STAGED_PATHS`], which lasts until this is dropped.
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        lock(&STAGED_PATHS).remove(&self.0);
    }
}

impl FileTransaction {
    /// A transaction that refuses to replace any of these files.
    pub fn sparing(inputs: &[PathBuf]) -> Self {
        Self {
            inputs: inputs.to_vec(),
            ..Self::default()
        }
    }

    /// Fails if [`add`](Self::add) would refuse this path.
    pub fn check(&self, path: &Path) -> Result<()> {
        check_output(path, &self.inputs)
    }

    /// Stages a file, whose bytes `content` writes.
    pub fn add(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(path)?;
        let staged =
            stage(path, content).map_err(|cause| Error::io_failure(path, "write", cause))?;
        self.staged.extend(staged);
        Ok(())
    }

    /// Has the commit add `.old` to the name of a file that would no longer fit the others.
    pub fn outdate(&mut self, path: &Path) {
        self.outdated.push(path.to_owned());
    }

    /// Renames every staged file into place, and sets the outdated ones aside.
    pub fn commit(self) -> Result<()> {
        let _committing = lock(&COMMITTING);
        for file in self.staged {
            file.temporary
                .persist(&file.destination)
                .map_err(|failure| Error::io_failure(&file.destination, "write", failure.error))?;
        }
        for path in &self.outdated {
            fs::rename(path, path.with_added_extension("old"))
                .map_err(|cause| Error::io_failure(path, "rename", cause))?;
        }
        Ok(())
    }
}

/// Fails if the path cannot be written, or is one of the inputs. Call it before long work, to fail early.
pub(crate) fn check_output(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let refuse = |cause: &str| Err(Error::io(path, "write", cause));
    if let Some(folder) = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
    {
        return refuse(&format!("there is no folder {}", folder.display()));
    }
    if path.is_dir() {
        return refuse("it is a folder");
    }
    let Some(old) = fs::canonicalize(path).ok().filter(|old| old.is_file()) else {
        return Ok(());
    };
    if inputs
        .iter()
        .any(|input| fs::canonicalize(input).is_ok_and(|input| input == old))
    {
        return refuse(
            "it is one of the files that were read, and would be lost; write under another name or folder",
        );
    }
    // A rename would replace even a read-only file, so that is refused here.
    if fs::metadata(old).is_ok_and(|old| old.permissions().readonly()) {
        refuse("it is read-only")
    } else {
        Ok(())
    }
}

/// Writes the content under a temporary name beside `path`. A pipe or a device is written at once, and gives `None`.
fn stage(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<StagedFile>> {
    let fill = |file: &fs::File| {
        let mut out = BufWriter::new(file);
        content(&mut out)?;
        out.flush()
    };
    let existing = fs::metadata(path).ok();
    // A rename would put a plain file in the place of a pipe or a device.
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        fill(&fs::OpenOptions::new().write(true).open(path)?)?;
        return Ok(None);
    }

    // A link is followed, so that the rename replaces its target and leaves the link.
    let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = destination.parent().unwrap_or(&destination);
    let ((opened, listing), temporary) = tempfile::Builder::new()
        .prefix(".tetskin")
        .make_in(folder, create_listed)?
        .into_parts();
    let staged = StagedFile {
        temporary,
        destination,
        _listing: listing,
    };
    if let Some(metadata) = existing {
        opened.set_permissions(metadata.permissions())?;
    }
    fill(&opened)?;
    Ok(Some(staged))
}

/// Creates a file and lists it in [`STAGED_PATHS`], under one lock so that an interruption cannot miss it.
///
/// The file gets the usual permissions. One that `tempfile` created itself would be private to its owner.
fn create_listed(path: &Path) -> io::Result<(fs::File, Listing)> {
    let mut staged_paths = lock(&STAGED_PATHS);
    let file = fs::File::create_new(path)?;
    staged_paths.insert(path.to_owned());
    Ok((file, Listing(path.to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.txt");
        fs::write(&path, "old").unwrap();
        let failed = write_whole(&path, |out| {
            out.write_all(&[0; 100_000])?;
            Err(io::Error::other("the disk is full"))
        });
        assert!(
            failed
                .unwrap_err()
                .to_string()
                .contains("kept.txt: cannot write it: the disk is full")
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
