//! The files that go beside an OBJ, a PLY, a USD, a `.pvd` or a scene.
//!
//! OBJ and PLY cannot quote a file's name, so every name is a single plain word. The model
//! holds those names, so a companion can take another one rather than replace an unrelated file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::files::extension;
use super::guard::Guard;
use super::whole_file::FileTransaction;
use crate::error::Result;
use crate::surface::Texture;

/// The most characters in an image's label, which leaves room for the rest of a file's name.
const LONGEST_LABEL: usize = 32;

/// Names the files that go beside one model, and stages its images.
pub(crate) struct Companions {
    model: PathBuf,
    /// What every companion's name starts with.
    stem: String,
    guard: Guard,
    /// The companions of the file that the model is to replace. They are found when first needed.
    earlier: OnceLock<HashSet<String>>,
    labels: Names,
    images: Vec<StagedImage>,
}

/// A file that goes beside a model.
pub(crate) struct CompanionFile {
    /// What the model calls it, which is relative to the model's folder.
    pub name: String,
    /// Where it is written.
    pub path: PathBuf,
}

struct StagedImage {
    image: Texture,
    name: String,
}

impl Companions {
    pub fn of(model: &Path, transaction: &FileTransaction) -> Self {
        let given = model.file_stem().unwrap_or_default();
        let mut stem = plain_word(&given.to_string_lossy())
            .trim_start_matches('-')
            .to_owned();
        // A changed name gets a checksum, or else `a b.obj` and `a_b.obj` would share their companions.
        if *given != *stem {
            stem += &format!("_{:08x}", crc32fast::hash(given.as_encoded_bytes()));
        }
        Self {
            model: model.to_owned(),
            stem,
            guard: transaction.guard().clone(),
            earlier: OnceLock::new(),
            labels: Names::default(),
            images: Vec::new(),
        }
    }

    /// The companion with this ending. If an unrelated file has its name, a number goes before the
    /// extension. An input keeps the name, and staging is then refused: the user may not know that
    /// the output and the input are entangled.
    pub fn file(&self, ending: &str) -> CompanionFile {
        self.first_free(ending, |path| path.is_file() && !self.guard.is_input(path))
    }

    /// As [`file`](Self::file), for a folder of companions.
    pub fn folder(&self, ending: &str) -> CompanionFile {
        self.first_free(ending, Path::exists)
    }

    /// What is in the way may still be replaced, if the file that the model replaces names it.
    fn first_free(&self, ending: &str, is_in_the_way: impl Fn(&Path) -> bool) -> CompanionFile {
        let (label, extension) = ending.split_at(ending.rfind('.').unwrap_or(ending.len()));
        let mut name = format!("{}{ending}", self.stem);
        let mut number = 1;
        loop {
            let path = self.model.with_file_name(&name);
            let is_earlier = || {
                self.earlier
                    .get_or_init(|| self.find_earlier())
                    .contains(&name)
            };
            if !self.guard.is_reserved(&path) && (!is_in_the_way(&path) || is_earlier()) {
                return CompanionFile { name, path };
            }
            number += 1;
            name = format!("{}{label}_{number}{extension}", self.stem);
        }
    }

    /// An OBJ names its library, which names the images. The other formats name all directly.
    fn find_earlier(&self) -> HashSet<String> {
        let mut names = self.names_in(&self.model);
        let libraries: Vec<_> = names
            .iter()
            .map(|name| self.model.with_file_name(name))
            .filter(|path| extension(path) == "mtl")
            .collect();
        for library in libraries {
            names.extend(self.names_in(&library));
        }
        names
    }

    /// The words in a file that could name a companion. Of a path, that is the first part.
    fn names_in(&self, file: &Path) -> HashSet<String> {
        // Reading a pipe would wait for ever.
        let opened = file.is_file().then(|| File::open(file).ok()).flatten();
        let mut names = HashSet::new();
        // A line at a time, since an animation may be larger than memory.
        let lines = opened
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n'));
        for line in lines.map_while(io::Result::ok) {
            let words = line
                .split(|byte| byte.is_ascii_whitespace() || b"\"'@".contains(byte))
                .map(|word| word.strip_prefix(b"./").unwrap_or(word))
                .filter(|word| word.starts_with(self.stem.as_bytes()))
                .filter_map(|word| str::from_utf8(word).ok()?.split('/').next());
            names.extend(words.map(str::to_owned));
        }
        names
    }

    /// Stages an image as a PNG, unless an equal one is staged already, and returns the file's name.
    pub fn image(
        &mut self,
        image: &Texture,
        label: &str,
        suffix: &str,
        transaction: &mut FileTransaction,
    ) -> Result<String> {
        if let Some(staged) = self.images.iter().find(|staged| staged.image == *image) {
            return Ok(staged.name.clone());
        }
        let label: String = plain_word(label).chars().take(LONGEST_LABEL).collect();
        let label = self.labels.unique(&(label + suffix));
        let CompanionFile { name, path } = self.file(&format!("_{label}.png"));
        transaction.add(&path, |out| image.write_png(out))?;
        self.images.push(StagedImage {
            image: image.clone(),
            name: name.clone(),
        });
        Ok(name)
    }
}

fn plain_word(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "_")
}

/// Names that differ by more than letter case, as some file systems need.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// Reserves the wanted name, with a number added if it is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.to_lowercase()) {
            name += &format!("_{}", self.0.len());
        }
        name
    }
}
