//! The files that were last opened or saved, kept in the user's configuration folder.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use crate::io;

/// The version of the list's file.
const FORMAT: u32 = 1;
const MAX_FILES: usize = 10;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Recent {
    format: u32,
    pub files: Vec<PathBuf>,
    /// Where it is kept. A list that was not loaded is kept nowhere.
    #[serde(skip)]
    path: Option<PathBuf>,
}

fn list_path() -> Option<PathBuf> {
    Some(
        etcetera::choose_base_strategy()
            .ok()?
            .config_dir()
            .join("tetskin")
            .join("recent.toml"),
    )
}

impl Recent {
    /// A list that cannot be read is empty. It is only a convenience, and must never stop the app.
    pub fn load() -> Self {
        let path = list_path();
        let text = path
            .as_ref()
            .and_then(|path| io::read_file(path).ok())
            .unwrap_or_default();
        let list = toml::from_str(&io::decode_text(&text)).unwrap_or_default();
        Self { path, ..list }
    }

    /// Puts a file at the top of the list, and gives `None` if the list was not saved. The list is
    /// read again first, since another window may have added to it.
    pub fn add(&mut self, file: &Path) -> Option<()> {
        let file = std::path::absolute(file)
            .ok()
            .filter(|file| file.is_file() && file.to_str().is_some())?;
        if self.path.is_some() {
            *self = Self::load();
        }
        self.files.retain(|known| *known != file);
        self.files.insert(0, file);
        self.files.truncate(MAX_FILES);
        // A later version's list is left as it is.
        if self.format > FORMAT {
            return None;
        }
        self.format = FORMAT;
        let path = self.path.as_ref()?;
        let text = toml::to_string(self).ok()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        io::write_whole(path, |out| out.write_all(text.as_bytes())).ok()
    }
}
