//! Finding the files that a model names, wherever they were on its author's machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::limits::MODEL_IMAGE_BYTES;
use crate::{Result, Surface, Texture};

const TEXTURE_FOLDERS: [&str; 7] = [
    "",
    "textures",
    "texture",
    "images",
    "maps",
    "../textures",
    "materials",
];
/// Packs are often converted to another image format without their models being changed.
pub(crate) const IMAGE_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "tga", "bmp", "webp"];

/// The file at this path, allowing for another letter case in any part of it.
pub(crate) fn in_any_case(path: &Path) -> Option<PathBuf> {
    fn resolve(path: &Path) -> Option<PathBuf> {
        if path.as_os_str().is_empty() || path.exists() {
            return Some(path.to_owned());
        }
        let (folder, name) = (
            resolve(path.parent()?)?,
            path.file_name()?.to_string_lossy().to_lowercase(),
        );
        let entries = std::fs::read_dir(Path::new(".").join(&folder))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        entries
            .filter(|entry| entry.to_string_lossy().to_lowercase() == name)
            .min()
            .map(|entry| folder.join(entry))
    }
    /// No system has paths this deep, and each part costs a call.
    const MAX_PARTS: usize = 256;
    // Only a plain file: a model must not make us wait on a pipe or read a device.
    (path.components().count() < MAX_PARTS)
        .then(|| resolve(path))?
        .filter(|found| found.is_file())
}

/// A model's images, each decoded once, and what went wrong with them.
pub(super) struct Images {
    /// `None` for a model that has no file.
    model: Option<PathBuf>,
    decoded: HashMap<PathBuf, Option<Texture>>,
    decoded_bytes: usize,
    warnings: Vec<String>,
}

impl Images {
    pub fn beside(model: Option<&Path>) -> Self {
        Self {
            model: model.map(Path::to_owned),
            decoded: HashMap::new(),
            decoded_bytes: 0,
            warnings: Vec::new(),
        }
    }

    pub fn model(&self) -> Option<&Path> {
        self.model.as_deref()
    }

    /// Tries the name as it is, then without more and more of its folders.
    pub fn find(&self, name: &str, named_in: Option<&Path>) -> Option<PathBuf> {
        let model = self.model.as_deref()?;
        let name = name.trim().trim_matches(['"', '\'']).replace('\\', "/");
        let tails = || {
            std::iter::successors(Some(name.as_str()), |tail| Some(tail.split_once('/')?.1))
                .take(32)
        };
        let embedded = model.with_extension("fbm");
        let homes = named_in.into_iter().chain([model]).filter_map(Path::parent);
        let mut folders = homes
            .flat_map(|home| TEXTURE_FOLDERS.map(|folder| home.join(folder)))
            .chain([embedded]);
        folders.find_map(|folder| tails().find_map(|tail| in_any_case(&folder.join(tail))))
    }

    pub fn load(&mut self, name: &str, named_in: Option<&Path>) -> Option<Texture> {
        let converted = |extension| {
            self.find(
                &Path::new(name).with_extension(extension).to_string_lossy(),
                named_in,
            )
        };
        let Some(path) = self
            .find(name, named_in)
            .or_else(|| IMAGE_EXTENSIONS.into_iter().find_map(converted))
        else {
            self.warnings.push(format!(
                "the texture {} was not found",
                name.replace(char::is_control, " ")
            ));
            return None;
        };
        if !self.decoded.contains_key(&path) {
            let image = self
                .admit(|| Texture::load(&path))
                .map_err(|error| self.warnings.push(error.in_file(&path).to_string()));
            self.decoded.insert(path.clone(), image.ok());
        }
        self.decoded[&path].clone()
    }

    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Option<Texture> {
        let image = self.admit(|| Texture::from_bytes(bytes));
        image
            .map_err(|error| {
                self.warnings
                    .push(format!("embedded texture {name}: {error}"))
            })
            .ok()
    }

    /// Decodes nothing more once the limit has been passed.
    fn admit(&mut self, decode: impl FnOnce() -> Result<Texture>) -> Result<Texture> {
        MODEL_IMAGE_BYTES.check(self.decoded_bytes)?;
        decode().inspect(|image| self.decoded_bytes += image.rgba().len())
    }

    pub fn report_to(self, surface: &mut Surface) {
        self.warnings
            .into_iter()
            .for_each(|warning| surface.warn(warning));
        surface
            .files
            .extend(self.decoded.into_keys().chain(self.model));
    }
}
