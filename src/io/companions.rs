//! The files that go beside an OBJ, a PLY, a `.pvd` or a scene. The first two have no quoting, so their names are single plain words.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::FileTransaction;
use crate::{Result, Texture};

/// In characters. It leaves room for the rest of a file's name.
const LONGEST_LABEL: usize = 32;

pub(crate) struct Companions {
    model: PathBuf,
    stem: String,
    labels: Names,
    images: Vec<(Texture, String)>,
}

impl Companions {
    pub fn of(model: &Path) -> Self {
        let given = model.file_stem().unwrap_or_default();
        let mut stem = plain_word(&given.to_string_lossy())
            .trim_start_matches('-')
            .to_owned();
        // Or else `a b.obj` and `a_b.obj` would share their companions.
        if *given != *stem {
            stem += &format!("_{:08x}", crc32fast::hash(given.as_encoded_bytes()));
        }
        Self {
            model: model.to_owned(),
            stem,
            labels: Names::default(),
            images: Vec::new(),
        }
    }

    /// The name and the path of the one with this ending.
    pub fn file(&self, ending: &str) -> (String, PathBuf) {
        let name = format!("{}{ending}", self.stem);
        (name.clone(), self.model.with_file_name(name))
    }

    /// FileTransaction a PNG, unless it has been drafted, and gives its name.
    pub fn image(
        &mut self,
        image: &Texture,
        label: &str,
        suffix: &str,
        transaction: &mut FileTransaction,
    ) -> Result<String> {
        if let Some((_, name)) = self.images.iter().find(|(known, _)| known == image) {
            return Ok(name.clone());
        }
        let label: String = plain_word(label).chars().take(LONGEST_LABEL).collect();
        let label = self.labels.unique(&(label + suffix));
        let (name, path) = self.file(&format!("_{label}.png"));
        transaction.add(&path, |out| image.write_png(out))?;
        self.images.push((image.clone(), name.clone()));
        Ok(name)
    }
}

fn plain_word(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "_")
}

/// Names that differ by more than letter case, as some file systems need.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.to_lowercase()) {
            name += &format!("_{}", self.0.len());
        }
        name
    }
}
