//! Writing files whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::{Error, Result};

/// Every draft that exists, in any thread.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Held while files that belong together are renamed, so that an interruption waits for the last.
static COMMITTING: Mutex<()> = Mutex::new(());

/// For a program that is about to die: removes every draft, and keeps all threads from making or committing another.
pub(crate) fn abandon_transactions() {
    let locks = (lock(&COMMITTING), lock(&UNFINISHED));
    locks.1.iter().for_each(|draft| _ = fs::remove_file(draft));
    std::mem::forget(locks);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn write_whole(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut transaction = FileTransaction::default();
    transaction.add(path, content)?;
    transaction.commit()
}

/// Files that belong together. Each is written beside its place, and none is renamed into it until all
/// are, so a failure leaves whatever was there.
#[derive(Default)]
pub(crate) struct FileTransaction {
    written: Vec<StagedFile>,
    outdated: Vec<PathBuf>,
    inputs: Vec<PathBuf>,
}

struct StagedFile {
    file: TempPath,
    place: PathBuf,
    /// Last, so that the file is gone before it is struck off.
    _listing: Listing,
}

/// An entry in [`UNFINISHED`].
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        lock(&UNFINISHED).remove(&self.0);
    }
}

impl FileTransaction {
    /// Refuses to replace these.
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

    pub fn add(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(path)?;
        self.written
            .extend(stage(path, content).map_err(|cause| Error::io(path, "write", cause))?);
        Ok(())
    }

    /// Has the commit add `.old` to the name of a file that would no longer fit the others.
    pub fn outdate(&mut self, path: &Path) {
        self.outdated.push(path.to_owned());
    }

    pub fn commit(self) -> Result<()> {
        let _committing = lock(&COMMITTING);
        for draft in self.written {
            draft
                .file
                .persist(&draft.place)
                .map_err(|failure| Error::io(&draft.place, "write", failure.error))?;
        }
        self.outdated.iter().try_for_each(|path| {
            fs::rename(path, path.with_added_extension("old"))
                .map_err(|cause| Error::io(path, "rename", cause))
        })
    }
}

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
    // A rename would ignore this.
    if fs::metadata(old).is_ok_and(|old| old.permissions().readonly()) {
        refuse("it is read-only")
    } else {
        Ok(())
    }
}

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
    // A rename would put a file in the place of a pipe or a device.
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return fill(&fs::OpenOptions::new().write(true).open(path)?).map(|()| None);
    }
    // Likewise a link: it is its target that is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Made as any new file is, for the usual permissions: tempfile's own are private.
    let create = |name: &Path| {
        let mut unfinished = lock(&UNFINISHED);
        let file = fs::File::create_new(name)?;
        unfinished.insert(name.to_owned());
        Ok((file, Listing(name.to_owned())))
    };
    let ((opened, listing), file) = tempfile::Builder::new()
        .prefix(".tetskin")
        .make_in(folder, create)?
        .into_parts();
    let draft = StagedFile {
        file,
        place: path,
        _listing: listing,
    };
    if let Some(metadata) = existing {
        opened.set_permissions(metadata.permissions())?;
    }
    fill(&opened).map(|()| Some(draft))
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
