//! Where the file dialog starts, so that the usual answer needs no typing.

use std::path::{Path, PathBuf};

use super::dialog::Action;
use super::session::Session;
use super::shot::Medium;
use super::state::App;

/// The stem of a scene that came from no file.
const UNNAMED: &str = "scene";

impl Session {
    /// The file that the user knows the scene by: its own, or else the selected body's.
    pub fn home(&self) -> Option<&Path> {
        let of_body = self.origin().map(|origin| origin.file.as_path());
        self.file
            .as_deref()
            .or(self.opened_from.as_deref())
            .or(of_body)
    }

    /// What the names of files that are made from the scene start with.
    pub fn stem(&self) -> String {
        let stem = self.home().and_then(Path::file_stem);
        stem.map_or(UNNAMED.to_owned(), |stem| stem.display().to_string())
    }
}

impl App {
    /// A name for an action that writes, or a folder for one that reads. The folder is the one that was last used,
    /// or at first the scene's own.
    pub(super) fn suggest_path(&self, action: Action) -> PathBuf {
        let session = self.users_session();
        if let (Action::ExportObj | Action::ImportUvs(None), Some(exported)) =
            (action, &session.exported_obj)
        {
            return exported.clone();
        }
        let home = session
            .home()
            .and_then(|home| Some(std::path::absolute(home).ok()?.parent()?.to_owned()));
        let is_own = |folder: &PathBuf| {
            self.workspace
                .folder()
                .is_some_and(|own| folder.starts_with(own))
        };
        let home = home.filter(|folder| !is_own(folder));
        let last = self.recent.folder.clone().filter(|folder| folder.is_dir());
        let folder = if self.recent.has_chosen {
            last.or(home)
        } else {
            home.or(last)
        };
        let folder = folder.or(std::env::current_dir().ok()).unwrap_or_default();
        let Some(extension) = action.request().extension() else {
            return folder.join("");
        };
        // The bare stem may be the name of the model itself, or of its texture.
        let label = match action {
            Action::Export | Action::ExportObj => "_skin",
            Action::Screenshot => "_view",
            Action::SaveState => "_start",
            Action::ExportPlot => "_plot",
            Action::Record(Medium::Pictures) => "_####",
            Action::Record(_) => "_shot",
            _ => "",
        };
        folder.join(format!("{}{label}.{extension}", session.stem()))
    }
}
