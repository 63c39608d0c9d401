//! Opening and saving a setup, and the files that it names.

use std::fs;
use std::path::{Path, PathBuf};

use super::document::Setup;
use super::entry::{EntryId, Kind};
use crate::error::{Error, Result, ensure};
use crate::io::{self, FileTransaction};
use crate::scene::builtin;
use crate::scene::save::HEADING;

const FILE_KEYS: [&str; 9] = [
    "mesh",
    "source",
    "original",
    "skin",
    "wedge_coords",
    "albedo",
    "normal_map",
    "orm_map",
    "environment",
];
/// What those keys may have in place of a file.
const NO_FILES: [&str; 4] = ["", "boundary", "model", "studio"];

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::io_failure(path, "find", cause))
}

/// A path as a scene file has it, which is the same on every system.
fn spelled(path: &Path) -> Result<String> {
    let cause = "a scene file can name it only if its name is valid Unicode";
    let text = path
        .to_str()
        .ok_or_else(|| Error::invalid(cause).in_file(path))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

impl Setup {
    /// Opens a scene file, or a built-in scene by its name.
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(text) = builtin::scene(path) {
            return Self::from_toml(text, absolute(Path::new("."))?);
        }
        let bytes = io::read_file(path)?;
        let setup = Self::from_toml(&io::decode_text(&bytes), Self::folder_of(path)?);
        setup.map_err(|error| error.in_file(path))
    }

    pub fn folder_of(file: &Path) -> Result<PathBuf> {
        Ok(absolute(file)?.parent().unwrap_or(file).to_owned())
    }

    /// What a key is to hold to name a file.
    pub fn name_for(&self, file: &Path) -> Result<String> {
        let file = absolute(file)?;
        spelled(file.strip_prefix(&self.folder).unwrap_or(&file))
    }

    /// Lets go of the text that it was read from, so that it gives the scene that its own text does.
    pub fn forget_text(&mut self) {
        self.verbatim = None;
    }

    /// The same, with absolute paths, so that its text can be put anywhere.
    pub fn with_absolute_paths(&self) -> Result<Self> {
        self.with_paths(|path| Ok(path.to_owned()))
    }

    fn with_paths(&self, mut rewrite: impl FnMut(&Path) -> Result<PathBuf>) -> Result<Self> {
        let mut setup = self.clone();
        for (id, entry) in self.entries() {
            for key in FILE_KEYS {
                let is_file =
                    |name: &&str| !NO_FILES.contains(name) && !name.starts_with(builtin::PREFIX);
                if let Some(name) = entry.keys.text(key).filter(is_file) {
                    let name = spelled(&rewrite(&self.folder.join(name))?)?;
                    setup.change_keys(id, |keys| keys.set(key, name));
                }
            }
        }
        Ok(setup)
    }

    /// Writes it whole or not at all. It names the user's files where they are. Each folder in `scratch` that it
    /// needs is copied into `STEM_files`, since those do not last.
    pub fn save(&self, path: &Path, scratch: Option<&Path>, spared: &[PathBuf]) -> Result<()> {
        ensure!(
            io::extension(path) == "toml",
            "a scene's name must end in .toml"
        );
        let folder = Self::folder_of(path)?;
        let stem = path.file_stem().unwrap_or_default().display();
        let copies = folder.join(format!("{stem}_files"));
        let mut needed = Vec::new();
        let setup = self.with_paths(|file| {
            let mut file = file.to_owned();
            if let Some(inner) = scratch.and_then(|scratch| file.strip_prefix(scratch).ok()) {
                needed.extend(inner.iter().next().map(PathBuf::from));
                file = copies.join(inner);
            }
            Ok(relative(&file, &folder))
        })?;

        let mut transaction = FileTransaction::sparing(spared);
        needed.sort();
        needed.dedup();
        if let Some(scratch) = scratch {
            for name in &needed {
                copy_folder(&scratch.join(name), &copies.join(name), &mut transaction)?;
            }
        }
        let text = format!("{HEADING}{}", setup.to_toml());
        transaction.add(path, |out| out.write_all(text.as_bytes()))?;
        transaction.commit()
    }

    /// Puts all the tables of another setup in place of its own. Their paths must be absolute.
    pub fn take_tables(&mut self, other: Self) {
        self.entries = other.entries;
        self.verbatim = None;
    }

    /// Puts the tables of another setup's body in place of those of the body that has its number.
    pub fn take_body(&mut self, body: EntryId, other: &Self) {
        let number = self.number_of(body).unwrap_or_default() as usize;
        let Some((theirs, entry)) = other.of_kind(Kind::Body).nth(number) else {
            return;
        };
        self.remove_children(body, &Kind::OF_BODIES);
        self.change_keys(body, |keys| keys.clone_from(&entry.keys));
        for (_, child) in other.children(theirs) {
            self.add(child.kind, Some(body), child.keys.clone());
        }
    }
}

/// The path to a file from a folder. Links are resolved first, since a `..` after one leads out of its target.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    if let Ok(inside) = file.strip_prefix(folder) {
        return inside.to_owned();
    }
    let way = || {
        let home = file.parent()?.canonicalize().ok()?;
        pathdiff::diff_paths(home.join(file.file_name()?), folder.canonicalize().ok()?)
    };
    way().unwrap_or_else(|| file.to_owned())
}

fn copy_folder(from: &Path, to: &Path, transaction: &mut FileTransaction) -> Result<()> {
    let failure = |cause| Error::io_failure(from, "read", cause);
    for found in fs::read_dir(from).map_err(failure)? {
        let found = found.map_err(failure)?;
        let copy = to.join(found.file_name());
        if found.path().is_dir() {
            copy_folder(&found.path(), &copy, transaction)?;
        } else {
            let bytes = io::read_file(&found.path())?;
            transaction.make_folders_for(&copy)?;
            transaction.add(&copy, |out| out.write_all(&bytes))?;
        }
    }
    Ok(())
}
