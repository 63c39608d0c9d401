//! Writing files whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::guard::{Guard, resolved};
use super::new_folders::NewFolders;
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
    /// Where the staged files are to go.
    destinations: BTreeSet<PathBuf>,
    guard: Guard,
    is_rehearsal: bool,
    /// Fields drop in order, so by the time that this does, any staged files in its folders have gone.
    folders: NewFolders,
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
            guard: Guard::of_inputs(inputs),
            ..Self::default()
        }
    }

    /// Keeps companions from taking the name of another of the same command's outputs.
    pub fn reserve(&mut self, output: &Path) {
        self.guard.reserve(output);
    }

    /// An empty transaction that spares and reserves the same files.
    pub fn another(&self) -> Self {
        Self {
            guard: self.guard.clone(),
            ..Self::default()
        }
    }

    /// As [`another`](Self::another), but it only finds out whether each file could be written.
    /// It makes no content, and is dropped rather than committed.
    pub fn rehearsal(&self) -> Self {
        Self {
            is_rehearsal: true,
            ..self.another()
        }
    }

    /// Fails if [`add`](Self::add) would refuse this path.
    pub fn check(&self, path: &Path) -> Result<()> {
        self.guard.check(path)?;
        if self.destinations.contains(&resolved(path)) {
            let cause = "two outputs have this name, and one would be lost";
            return Err(Error::io(path, "write", cause));
        }
        Ok(())
    }

    /// Stages a file, whose bytes `content` writes.
    pub fn add(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(path)?;
        let staged = if !self.is_rehearsal {
            stage(path, content)
        } else if is_stream(path) {
            // Opening a pipe and closing it would tell its reader that all has been written.
            Ok(None)
        } else {
            stage(path, |_| Ok(()))
        };
        if let Some(file) = staged.map_err(|cause| Error::io_failure(path, "write", cause))? {
            self.destinations.insert(file.destination.clone());
            self.staged.push(file);
        }
        Ok(())
    }

    /// Adds a file to a rehearsal, where its content is not needed.
    pub fn try_file(&mut self, path: &Path) -> Result<()> {
        debug_assert!(self.is_rehearsal);
        self.add(path, |_| Ok(()))
    }

    /// Fails if a file is at a path that a companion of `owner` must have, and is not known to be
    /// an earlier companion of it. Companions that may have any name go through `Companions`.
    pub fn check_companion(
        path: &Path,
        owner: &Path,
        is_related: impl FnOnce() -> bool,
    ) -> Result<()> {
        if !path.exists() || is_related() {
            return Ok(());
        }
        let cause = format_args!(
            "{} needs a file of this name, but the one that is there belongs to something else; move it, or write \
             under another name or folder",
            owner.display()
        );
        Err(Error::io(path, "write", cause))
    }

    /// Makes the folders on the way to a file. They go again unless something is committed to them.
    pub fn make_folders_for(&mut self, file: &Path) -> Result<()> {
        self.folders.make_for(file)
    }

    pub(super) fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Has the commit add `.old` to the name of a file that would no longer fit the others.
    pub fn outdate(&mut self, path: &Path) {
        self.outdated.push(path.to_owned());
    }

    /// Renames every staged file into place, and sets the outdated ones aside.
    pub fn commit(self) -> Result<()> {
        debug_assert!(!self.is_rehearsal);
        let _committing = lock(&COMMITTING);
        for file in self.staged {
            file.temporary
                .persist(&file.destination)
                .map_err(|failure| Error::io_failure(&file.destination, "write", failure.error))?;
        }
        for path in &self.outdated {
            fs::rename(path, old_name(path))
                .map_err(|cause| Error::io_failure(path, "rename", cause))?;
        }
        Ok(())
    }
}

/// Fails if the path cannot be written, or is one of the inputs. Call it before long work, to fail early.
pub(crate) fn check_output(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    FileTransaction::sparing(inputs).rehearsal().try_file(path)
}

/// The name that a file is set aside under: its own with `.old`, or a number too if that is taken.
fn old_name(path: &Path) -> PathBuf {
    let mut name = path.with_added_extension("old");
    let mut number = 1;
    while name.exists() {
        number += 1;
        name = path.with_added_extension(format!("{number}.old"));
    }
    name
}

/// Whether a path leads to a pipe or a device, in whose place a rename would put a plain file.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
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
    if is_stream(path) {
        fill(&fs::OpenOptions::new().write(true).open(path)?)?;
        return Ok(None);
    }

    // A link is followed, so that the rename replaces its target and leaves the link.
    let destination = resolved(path);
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
    if let Ok(metadata) = fs::metadata(path) {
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
