//! What a body was made from.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use glam::DAffine3;

use crate::error::Result;
use crate::io::{self, Model};
use crate::mesh::TetMesh;
use crate::surface::Surface;

/// Where a body came from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub file: PathBuf,
    /// Whether the file is a surface model, which was meshed.
    pub is_model: bool,
    /// The parts of that model which were left out.
    pub skipped: Vec<String>,
    /// From the file's coordinates to the rest shape's.
    pub placement: DAffine3,
    /// The model that the file was meshed or last baked from, if that is known. Its placement takes
    /// it to this file's coordinates.
    pub original: Option<Box<Origin>>,
    /// It is kept for saving, since the file may have changed or gone by then.
    pub(super) contents: Arc<OriginContents>,
}

/// What an origin's file held when it was read.
#[derive(Debug)]
pub(super) enum OriginContents {
    Tets(TetMesh),
    /// The files of a model, to be copied byte for byte, since no format holds all that the others
    /// do. The first is the model's own, and the rest are those that it names.
    ModelFiles(Vec<ModelFile>),
    /// A model whose files cannot be copied, as when some lie outside its folder, or some parts of one.
    Model(Surface),
}

#[derive(Debug)]
pub(super) struct ModelFile {
    /// Its path from the model's folder, which never leads out of that.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl ModelFile {
    /// Every file of a model that was read from `file`, if each can be copied.
    fn all_of(model: &Surface, file: &Path) -> Option<Vec<Self>> {
        // A scene file could not name it otherwise.
        file.file_name()?.to_str()?;
        let folder = file.parent()?;
        let mut others: Vec<_> = model.files.iter().map(PathBuf::as_path).collect();
        others.retain(|&other| other != file);
        others.sort();
        others.dedup();
        std::iter::once(file)
            .chain(others)
            .map(|path| Self::read(path, folder))
            .collect()
    }

    fn read(file: &Path, folder: &Path) -> Option<Self> {
        let path = file.strip_prefix(folder).ok()?;
        let stays_inside = path
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        // A pipe cannot be read a second time.
        if !stays_inside || !file.is_file() {
            return None;
        }
        Some(Self {
            path: path.to_owned(),
            bytes: io::read_file(file).ok()?,
        })
    }
}

impl Origin {
    pub(super) fn load(file: &Path) -> Result<Self> {
        Ok(match io::load(file)? {
            Model::Tets(mesh) => Self::of_tets(mesh, file),
            Model::Surface(model) => Self::of_model(&model, file),
        })
    }

    pub(super) fn of_tets(mesh: TetMesh, file: &Path) -> Self {
        Self::new(OriginContents::Tets(mesh), file)
    }

    /// The model must be as it was read from the file.
    pub(crate) fn of_model(model: &Surface, file: &Path) -> Self {
        let contents = match ModelFile::all_of(model, file) {
            Some(files) => OriginContents::ModelFiles(files),
            None => OriginContents::Model(model.clone()),
        };
        Self::new(contents, file)
    }

    /// For some parts of the `whole` that was read from the file. Only those are saved.
    pub(crate) fn of_parts(chosen: &Surface, whole: &Surface, file: &Path) -> Self {
        if chosen.triangles().len() == whole.triangles().len() {
            return Self::of_model(whole, file);
        }
        let kept: HashSet<_> = chosen.parts().into_iter().collect();
        let skipped = whole
            .parts()
            .into_iter()
            .filter(|name| !kept.contains(name));
        Self {
            skipped: skipped.map(str::to_owned).collect(),
            ..Self::new(OriginContents::Model(chosen.clone()), file)
        }
    }

    /// The files that it was read from.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        match &*self.contents {
            OriginContents::Tets(_) => io::files_of_tets(&self.file),
            OriginContents::ModelFiles(files) => {
                let beside = |file: &ModelFile| self.file.with_file_name(&file.path);
                files
                    .iter()
                    .skip(1)
                    .map(beside)
                    .chain([self.file.clone()])
                    .collect()
            }
            OriginContents::Model(model) => model.files.clone(),
        }
    }

    fn new(contents: OriginContents, file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            is_model: !matches!(contents, OriginContents::Tets(_)),
            skipped: Vec::new(),
            placement: DAffine3::IDENTITY,
            original: None,
            contents: Arc::new(contents),
        }
    }
}
