//! What a file is wanted for, and so which files will do.

use std::path::{Path, PathBuf};

use crate::io;

/// Those that hold most of a look come first.
pub(in crate::app) const MODEL_EXTENSIONS: [&str; 7] =
    ["glb", "gltf", "fbx", "obj", "ply", "vtp", "stl"];
const TET_EXTENSIONS: [&str; 8] = ["vtu", "vtk", "msh", "mesh", "meshb", "node", "ele", "inp"];

/// A kind of file to read.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::app) enum Files {
    /// A scene file, or any mesh.
    Scene,
    /// A tet mesh or a model.
    Mesh,
    Model,
    Tets,
    Image,
    Panorama,
    Coords,
}

#[derive(Clone)]
pub(in crate::app) struct Request {
    pub(super) title: String,
    /// A name to write that has none of these gets the first.
    pub(super) extensions: Vec<&'static str>,
    pub(super) is_to_write: bool,
}

impl Request {
    pub fn to_read(title: &str, files: Files) -> Self {
        let extensions = match files {
            Files::Scene => [&["toml"][..], &MODEL_EXTENSIONS, &TET_EXTENSIONS].concat(),
            Files::Mesh => [&MODEL_EXTENSIONS[..], &TET_EXTENSIONS].concat(),
            Files::Model => MODEL_EXTENSIONS.to_vec(),
            Files::Tets => TET_EXTENSIONS.to_vec(),
            Files::Image => io::IMAGE_EXTENSIONS.to_vec(),
            Files::Panorama => vec!["hdr"],
            Files::Coords => vec!["tetuv"],
        };
        Self {
            title: title.to_owned(),
            extensions,
            is_to_write: false,
        }
    }

    pub fn to_write(title: &str, extensions: &[&'static str]) -> Self {
        Self {
            title: title.to_owned(),
            extensions: extensions.to_vec(),
            is_to_write: true,
        }
    }

    /// The usual one, if a file is to be written.
    pub fn extension(&self) -> Option<&'static str> {
        self.extensions
            .first()
            .copied()
            .filter(|_| self.is_to_write)
    }

    pub(super) fn suits(&self, path: &Path) -> bool {
        self.extensions.contains(&io::extension(path).as_str())
    }

    /// Its extensions, for a sentence.
    pub(super) fn types(&self) -> String {
        format!(".{}", self.extensions.join(", ."))
    }

    /// The path to use, or what is wrong with it. A file is read by its bytes, so its name may be anything.
    pub(super) fn check(&self, mut path: PathBuf) -> Result<PathBuf, String> {
        let Some(usual) = self.extension() else {
            return if path.exists() {
                Ok(path)
            } else {
                Err(format!("There is no file {}", path.display()))
            };
        };
        if path.extension().is_none() {
            path.set_extension(usual);
        }
        if !self.suits(&path) {
            return Err(format!("The name must end in {}", self.types()));
        }
        let is_sequence = path.to_string_lossy().contains("##");
        match path
            .parent()
            .filter(|folder| !folder.is_dir() && !is_sequence)
        {
            Some(folder) => Err(format!("There is no folder {}", folder.display())),
            None => Ok(path),
        }
    }
}
