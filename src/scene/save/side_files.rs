//! The files that go beside a saved scene file.

use std::path::Path;

use super::tetbody;
use crate::error::{Error, Result};
use crate::io::{Companions, FileTransaction, Welded};
use crate::sim::Body;
use crate::skin::Skin;
use crate::surface::{Surface, Texture};

/// Stages files under the scene file's stem. Each method returns the name for a table to hold.
pub(in crate::scene) struct SideFiles<'a> {
    transaction: &'a mut FileTransaction,
    companions: Companions,
}

impl<'a> SideFiles<'a> {
    pub fn beside(scene_file: &Path, transaction: &'a mut FileTransaction) -> Self {
        Self {
            transaction,
            companions: Companions::of(scene_file),
        }
    }

    /// Stages a `.tetbody`. The label tells the bodies apart, as `body0` does.
    pub fn body(&mut self, body: &Body, skin: &Skin, label: &str) -> Result<String> {
        let (name, path) = self.companions.file(&format!("_{label}.tetbody"));
        let depths = skin
            .depth_grid()
            .ok_or_else(|| Error::invalid("a skin has not been built"))?;
        self.transaction
            .add(&path, |out| tetbody::write(body, depths, out))?;
        Ok(name)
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

    /// Stages a model, in the format that `ending` names.
    pub fn model(&mut self, model: &Surface, ending: &str) -> Result<String> {
        let (name, path) = self.companions.file(ending);
        Welded::of(model).stage(&path, self.transaction)?;
        Ok(name)
    }
}
