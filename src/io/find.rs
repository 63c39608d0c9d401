//! Finding the files that a model names, wherever they were on its author's machine.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::text::{composed, decode_text};
use crate::error::Result;
use crate::limits::MODEL_IMAGE_BYTES;
use crate::surface::{Surface, Texture};

/// Where textures are usually kept, relative to the file that names them, in the order that they are tried.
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
pub(crate) const IMAGE_EXTENSIONS: [&str; 8] =
    ["png", "jpg", "jpeg", "tga", "bmp", "webp", "tif", "tiff"];

/// No real path is this deep, and each part costs a system call.
const MAX_PATH_PARTS: usize = 256;
/// How many ever shorter endings of a name are tried in each folder. It bounds the work for an absurd name.
const MAX_TAILS: usize = 32;

/// The file at this path, allowing for another letter case or Unicode normal form in any part of it.
pub(crate) fn in_any_case(path: &Path) -> Option<PathBuf> {
    if path.components().count() >= MAX_PATH_PARTS {
        return None;
    }
    // Only a plain file will do: a model must not make us wait on a pipe or read a device.
    resolve(path).filter(|found| found.is_file())
}

/// The path as it is spelt on disk. Where several entries match, the least is taken, so the choice is repeatable.
fn resolve(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || path.exists() {
        return Some(path.to_owned());
    }
    let folder = resolve(path.parent()?)?;
    let entries = std::fs::read_dir(Path::new(".").join(&folder)).ok()?;
    let wanted = folded(path.file_name()?);
    entries
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|entry| folded(entry) == wanted)
        .min()
        .map(|entry| folder.join(entry))
}

/// A file's name, less its letter case and normal form. An archive from another system may have
/// unpacked with its names still in their code page.
fn folded(name: &OsStr) -> String {
    composed(&decode_text(name.as_encoded_bytes())).to_lowercase()
}

/// A model's images, each decoded once, and what went wrong with them.
pub(super) struct Images {
    /// The model's file, or `None` if it came from bytes.
    model: Option<PathBuf>,
    /// A file that could not be decoded has `None`, so that it is warned of only once.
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

    /// Looks for a named file beside the file that names it, then beside the model, and in the usual folders of each.
    /// In every folder it tries the name as it is, and then without more and more of its leading folders.
    pub fn find(&self, name: &str, named_in: Option<&Path>) -> Option<PathBuf> {
        let model = self.model.as_deref()?;
        let name = name.trim().trim_matches(['"', '\'']).replace('\\', "/");
        let tails = || {
            std::iter::successors(Some(name.as_str()), |tail| Some(tail.split_once('/')?.1))
                .take(MAX_TAILS)
        };
        // FBX tools unpack a model's embedded images into a folder of this name.
        let embedded = model.with_extension("fbm");
        let mut homes: Vec<_> = named_in
            .into_iter()
            .chain([model])
            .filter_map(Path::parent)
            .collect();
        homes.dedup();
        let mut folders = homes
            .into_iter()
            .flat_map(|home| TEXTURE_FOLDERS.map(|folder| home.join(folder)))
            .chain([embedded])
            .filter_map(|folder| resolve(&folder));
        folders.find_map(|folder| tails().find_map(|tail| in_any_case(&folder.join(tail))))
    }

    /// Finds and decodes an image file. A failure becomes a warning.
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
            let image = self.decode_within_limit(|| Texture::load(&path));
            let image = self.or_warn(image.map_err(|error| error.in_file(&path).to_string()));
            self.decoded.insert(path.clone(), image);
        }
        self.decoded[&path].clone()
    }

    /// Decodes an image that is embedded in the model. A failure becomes a warning.
    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Option<Texture> {
        let image = self.decode_within_limit(|| Texture::from_bytes(bytes));
        self.or_warn(image.map_err(|error| format!("embedded texture {name}: {error}")))
    }

    fn or_warn(&mut self, image: Result<Texture, String>) -> Option<Texture> {
        match image {
            Ok(image) => Some(image),
            Err(warning) => {
                self.warnings.push(warning);
                None
            }
        }
    }

    /// Decodes nothing more once the model's images have passed their limit.
    fn decode_within_limit(&mut self, decode: impl FnOnce() -> Result<Texture>) -> Result<Texture> {
        MODEL_IMAGE_BYTES.check(self.decoded_bytes)?;
        let image = decode()?;
        self.decoded_bytes += image.rgba().len();
        Ok(image)
    }

    /// Gives the surface the warnings, and the list of the files that were read.
    pub fn report_to(self, surface: &mut Surface) {
        for warning in self.warnings {
            surface.warn(warning);
        }
        surface
            .files
            .extend(self.decoded.into_keys().chain(self.model));
    }
}
