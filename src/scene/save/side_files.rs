//! The files that go beside a saved scene file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tetbody;
use crate::error::{Error, Result};
use crate::io::{self, CompanionFile, Companions, FileTransaction, Grid, Welded};
use crate::scene::contents::Scene;
use crate::scene::origin::{ModelFile, Origin, OriginContents};
use crate::surface::{Surface, Texture};
use crate::world::BodyId;

/// Stages files under the scene file's stem. Each method returns the name for a table to hold.
pub(in crate::scene) struct SideFiles<'a> {
    transaction: &'a mut FileTransaction,
    companions: Companions,
    body_paths: BTreeMap<BodyId, PathBuf>,
    origins: Vec<OriginCopy>,
}

/// A file that holds what one or more bodies were made from.
pub(in crate::scene) struct OriginCopy {
    contents: Arc<OriginContents>,
    name: String,
    pub path: PathBuf,
}

impl OriginCopy {
    pub fn is_of(&self, origin: &Origin) -> bool {
        Arc::ptr_eq(&self.contents, &origin.contents)
    }
}

impl<'a> SideFiles<'a> {
    pub(super) fn beside(scene_file: &Path, transaction: &'a mut FileTransaction) -> Self {
        Self {
            companions: Companions::of(scene_file, transaction),
            transaction,
            body_paths: BTreeMap::new(),
            origins: Vec::new(),
        }
    }

    /// Names a `.tetbody`, which [`stage_bodies`](Self::stage_bodies) writes. The label tells the
    /// bodies apart, as `body0` does.
    pub fn body(&mut self, id: BodyId, label: &str) -> String {
        let CompanionFile { name, path } = self.companions.file(&format!("_{label}.tetbody"));
        self.body_paths.insert(id, path);
        name
    }

    /// The bodies come after the scene file's text is known, since each holds its checksum.
    pub(super) fn stage_bodies(&mut self, scene: &Scene, text: &str) -> Result<()> {
        let checksum = tetbody::scene_checksum(text);
        for (id, skin) in scene.skins() {
            let depths = skin
                .depth_grid()
                .ok_or_else(|| Error::invalid("a skin has not been built"))?;
            let uncut = tetbody::Uncut {
                depths,
                skin: skin.model(),
            };
            self.transaction.add(&self.body_paths[&id], |out| {
                tetbody::write(scene, id, &uncut, checksum, out)
            })?;
        }
        Ok(())
    }

    /// Stages an image, if there is one.
    pub fn image(
        &mut self,
        image: Option<&Texture>,
        label: &str,
        suffix: &str,
    ) -> Result<Option<String>> {
        image
            .map(|image| {
                self.companions
                    .image(image, label, suffix, self.transaction)
            })
            .transpose()
    }

    /// Stages what a body was made from, unless an earlier body was made from it too. `stem` follows
    /// the scene's own in the copy's name.
    pub fn origin(&mut self, origin: &Origin, stem: &str) -> Result<String> {
        if let Some(copy) = self.origins.iter().find(|copy| copy.is_of(origin)) {
            return Ok(copy.name.clone());
        }
        let CompanionFile { name, path } = match &*origin.contents {
            OriginContents::Tets(mesh) => {
                let copy = self.companions.file(&format!("{stem}.vtu"));
                Grid::of(mesh).stage(&copy.path, self.transaction)?;
                copy
            }
            OriginContents::ModelFiles(files) => self.model_files(files, stem)?,
            OriginContents::Model(model) => {
                let ending = format!("{stem}.glb");
                self.model(model, &ending)?;
                self.companions.file(&ending)
            }
        };
        self.origins.push(OriginCopy {
            contents: origin.contents.clone(),
            name: name.clone(),
            path,
        });
        Ok(name)
    }

    /// Stages copies of a model's files, and returns the copy of the model's own.
    fn model_files(&mut self, files: &[ModelFile], stem: &str) -> Result<CompanionFile> {
        if let [only] = files {
            let extension = io::extension(&only.path);
            let dot = if extension.is_empty() { "" } else { "." };
            let copy = self.companions.file(&format!("{stem}{dot}{extension}"));
            self.transaction
                .add(&copy.path, |out| out.write_all(&only.bytes))?;
            return Ok(copy);
        }

        // The files name each other, so they keep their names, in a folder of their own.
        let folder = self.companions.folder(stem);
        for file in files {
            let path = folder.path.join(&file.path);
            self.transaction.make_folders_for(&path)?;
            self.transaction
                .add(&path, |out| out.write_all(&file.bytes))?;
        }
        let model = &files[0].path;
        Ok(CompanionFile {
            name: format!("{}/{}", folder.name, model.display()),
            path: folder.path.join(model),
        })
    }

    /// Stages a file that is kept as it was read.
    pub fn copy(&mut self, bytes: &[u8], ending: &str) -> Result<String> {
        let CompanionFile { name, path } = self.companions.file(ending);
        self.transaction.add(&path, |out| out.write_all(bytes))?;
        Ok(name)
    }

    pub(super) fn into_origin_copies(self) -> Vec<OriginCopy> {
        self.origins
    }

    /// Stages a model, in the format that `ending` names.
    pub fn model(&mut self, model: &Surface, ending: &str) -> Result<String> {
        let CompanionFile { name, path } = self.companions.file(ending);
        Welded::of(model).stage(&path, self.transaction)?;
        Ok(name)
    }
}
