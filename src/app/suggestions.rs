//! Where the file picker starts, so that the usual answer needs no typing.

use std::path::{MAIN_SEPARATOR, Path};

use super::dialog::Action;
use super::session::Session;

/// The stem of a scene that came from no file.
const UNNAMED: &str = "scene";

impl Session {
    /// The file that the user knows the scene by: its own, or else the selected body's.
    pub fn home(&self) -> Option<&Path> {
        let of_body = self.origin().map(|origin| origin.file.as_path());
        self.file.as_deref().or(of_body)
    }

    /// What the names of files that are made from the scene start with.
    pub fn stem(&self) -> String {
        let stem = self.home().and_then(Path::file_stem);
        stem.map_or(UNNAMED.to_owned(), |stem| stem.display().to_string())
    }

    /// A name beside the scene's file for an action that writes, and that folder for one that reads.
    pub fn suggest_path(&self, action: Action) -> String {
        if let (Action::Export | Action::ImportUvs(None), Some(exported)) =
            (action, &self.exported_obj)
        {
            return exported.display().to_string();
        }
        let folder = match self.home().and_then(Path::parent) {
            Some(folder) if !folder.as_os_str().is_empty() => {
                format!("{}{MAIN_SEPARATOR}", folder.display())
            }
            _ => String::new(),
        };
        let Some(extension) = action.extension() else {
            return folder;
        };
        // The bare stem may be the name of the model itself, or of its texture.
        let label = match action {
            Action::Export => "_skin",
            Action::Screenshot => "_view",
            _ => "",
        };
        format!("{folder}{}{label}.{extension}", self.stem())
    }
}
