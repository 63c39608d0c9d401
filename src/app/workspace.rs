//! The app's own folder: the autosave, and the files that a setup names until it is saved.
//!
//! Each running app holds the lock of one. So a folder whose lock can be taken was left by one that did not end well.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use crate::error::{Error, Result};
use crate::io;
use crate::scene::setup::Setup;

const LOCK: &str = "lock";
/// It has the path of the file that the autosaved work came from.
const HOME: &str = "home";

pub(super) struct Workspace {
    root: PathBuf,
    /// It is made when it is first needed.
    own: Option<Claim>,
}

struct Claim {
    folder: PathBuf,
    _lock: File,
}

/// Work that another run of the app has left.
pub(super) struct Abandoned {
    claim: Claim,
    pub file: PathBuf,
    pub saved_at: SystemTime,
}

impl Claim {
    /// `None` if another app has it.
    fn of(folder: PathBuf) -> Option<Self> {
        let lock = File::options().write(true).open(folder.join(LOCK)).ok()?;
        lock.try_lock().ok()?;
        Some(Self {
            folder,
            _lock: lock,
        })
    }

    fn make(root: &Path) -> std::io::Result<Self> {
        fs::create_dir_all(root)?;
        let folder = tempfile::Builder::new()
            .prefix("work-")
            .tempdir_in(root)?
            .keep();
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    fn autosaves(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        files
            .map(|file| file.path())
            .filter(|path| io::extension(path) == "toml")
    }

    fn discard(self) {
        // What cannot be removed now is tried again at the next start.
        _ = fs::remove_dir_all(&self.folder);
    }
}

impl Abandoned {
    pub fn home(&self) -> Option<PathBuf> {
        let text = fs::read_to_string(self.claim.folder.join(HOME)).ok()?;
        (!text.is_empty()).then(|| text.into())
    }

    pub fn discard(self) {
        self.claim.discard();
    }
}

impl Workspace {
    pub fn under(root: PathBuf) -> Self {
        Self { root, own: None }
    }

    /// It is not beside the user's own files, whose folder may be read-only or shared.
    pub fn of_user() -> Self {
        let data = etcetera::choose_base_strategy()
            .map_or_else(|_| std::env::temp_dir(), |base| base.data_dir());
        Self::under(data.join("tetskin").join("autosave"))
    }

    pub fn folder(&self) -> Option<&Path> {
        Some(&self.own.as_ref()?.folder)
    }

    fn claim(&mut self) -> Result<&Claim> {
        let claim = match self.own.take() {
            Some(claim) => claim,
            None => Claim::make(&self.root)
                .map_err(|cause| Error::io_failure(&self.root, "write in", cause))?,
        };
        Ok(self.own.insert(claim))
    }

    /// An empty folder, for files that the setup is to name.
    pub fn new_folder(&mut self) -> Result<PathBuf> {
        let own = &self.claim()?.folder;
        let made = tempfile::Builder::new().prefix("body-").tempdir_in(own);
        Ok(made
            .map_err(|cause| Error::io_failure(own, "write in", cause))?
            .keep())
    }

    /// Writes a setup in place of the last one, and says where.
    pub fn autosave(&mut self, setup: &Setup, stem: &str, home: Option<&Path>) -> Result<PathBuf> {
        let text = setup.with_absolute_paths()?.to_toml();
        let claim = self.claim()?;
        let path = claim.folder.join(format!("{stem}.toml"));
        io::write_whole(&path, |out| out.write_all(text.as_bytes()))?;
        let home = home
            .and_then(|home| std::path::absolute(home).ok())
            .unwrap_or_default();
        io::write_whole(&claim.folder.join(HOME), |out| {
            write!(out, "{}", home.display())
        })?;
        for older in claim.autosaves().filter(|other| *other != path) {
            _ = fs::remove_file(older);
        }
        Ok(path)
    }

    pub fn forget_autosave(&self) {
        for file in self.own.iter().flat_map(Claim::autosaves) {
            _ = fs::remove_file(file);
        }
    }

    /// The latest work that was left. Folders that were left with none are removed.
    pub fn find_abandoned(&self) -> Option<Abandoned> {
        let mut found = Vec::new();
        let folders = fs::read_dir(&self.root).ok()?.flatten();
        for claim in folders.filter_map(|folder| Claim::of(folder.path())) {
            let Some(file) = claim.autosaves().next() else {
                claim.discard();
                continue;
            };
            let saved_at = file.metadata().and_then(|about| about.modified());
            found.extend(saved_at.map(|saved_at| Abandoned {
                claim,
                file,
                saved_at,
            }));
        }
        found.into_iter().max_by_key(|work| work.saved_at)
    }

    /// Goes on in the folder of work that was left, which may name other files there.
    pub fn adopt(&mut self, work: Abandoned) {
        self.close();
        self.own = Some(work.claim);
    }

    /// Follows a good end.
    pub fn close(&mut self) {
        if let Some(claim) = self.own.take() {
            claim.discard();
        }
    }
}
