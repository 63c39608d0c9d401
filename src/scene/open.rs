//! Opening a scene from a scene file, a built-in name, a tet mesh or a surface model.

use std::path::Path;

use glam::DAffine3;

use super::asset::{Asset, Request};
use super::builtin;
use super::contents::Scene;
use super::tables::{SceneFile, Source};
use super::up::Up;
use crate::error::{Error, Result};
use crate::io;
use crate::sim::Material;

impl Scene {
    /// Opens a `.toml` scene file, a built-in scene by its name, a tet mesh with the UVs and textures
    /// beside it, or a surface model, which is meshed and keeps its look. Nothing is scaled.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        if let Some(text) = builtin::scene(path) {
            return Self::from_toml(text, "");
        }
        if io::extension(path) == "toml" {
            return Self::open_scene_file(path);
        }
        Self::check_is_no_misspelt_name(path)?;
        Self::open_bare(path, DAffine3::IDENTITY)
    }

    /// A word that names no file was probably meant for a built-in scene.
    pub(crate) fn check_is_no_misspelt_name(path: &Path) -> Result<()> {
        if path.extension().is_none() && !path.exists() {
            let names = Self::builtin_names().collect::<Vec<_>>().join(", ");
            let cause = format!("there is no such file; the built-in scenes are {names}");
            return Err(Error::io(path, "read", cause));
        }
        Ok(())
    }

    fn open_bare(path: &Path, placement: DAffine3) -> Result<Self> {
        let asset = Asset::load(path, &Request::default())?;
        Self::of_asset(asset, placement, Material::default())
    }

    /// As [`open`](Self::open), for a file with this up axis. Only a bare mesh or model can have one.
    pub(crate) fn open_upright(path: &Path, up: Option<Up>) -> Result<Self> {
        let Some(up) = up else {
            return Self::open(path);
        };
        Self::check_takes_up(path)?;
        Self::open_bare(path, up.to_upright())
    }

    pub(crate) fn check_takes_up(path: &Path) -> Result<()> {
        if Self::is_described(path) {
            let cause = "--up is for a mesh or a model; in a scene file, each body takes an `up`";
            return Err(Error::invalid(cause).in_file(path));
        }
        Ok(())
    }

    /// Whether a name is that of a scene file or a built-in scene.
    pub(crate) fn is_described(path: &Path) -> bool {
        builtin::scene(path).is_some() || io::extension(path) == "toml"
    }

    fn open_scene_file(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let bytes = io::read_file(path)?;
        let text = io::decode_text(&bytes);
        let mut scene = Self::from_toml(&text, folder).map_err(|error| error.in_file(path))?;
        scene.inputs.push(path.to_owned());
        Ok(scene)
    }

    /// Reads a scene file's text. Its paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        let source = Source::new(text, folder.as_ref());
        SceneFile::parse(&source)?.build(&source)
    }

    /// The names of the scenes that are compiled in.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::scene_names()
    }
}
