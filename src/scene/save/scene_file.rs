//! Writing the scene file. What goes in it is decided by the tables.

use std::path::{Path, PathBuf};

use super::side_files::{OriginCopy, SideFiles};
use crate::error::{Error, Result, ensure};
use crate::io::{self, FileTransaction};
use crate::scene::contents::Scene;
use crate::scene::origin::Origin;
use crate::scene::tables::SceneFile;

pub(in crate::scene) const HEADING: &str =
    "# Saved by tetskin. It needs the files beside it that it names.\n";

impl Scene {
    /// Writes a `.toml` that [`open`](Self::open) gives back as it is now, with its cuts, its
    /// motion, its names and what is still to come. Bodies, what they were made from, textures
    /// and models go beside it, under its stem. It writes all or nothing. Unless this is the file
    /// that it was opened from, it spares all that it was read from.
    ///
    /// ```no_run
    /// let mut scene = tetskin::Scene::open("slices")?;
    /// for _ in 0..120 {
    ///     scene.step();
    /// }
    /// scene.save("sliced.toml")?;
    /// assert_eq!(tetskin::Scene::open("sliced.toml")?.world.frame(), 120);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let mut transaction = FileTransaction::sparing(&self.spared_by_save(path));
        let origin_copies = self.stage_save(path, &mut transaction)?;
        transaction.commit()?;
        self.follow_origin_copies(&origin_copies);
        Ok(())
    }

    /// A save over the scene's own file is meant to replace its companions too. Any other spares the
    /// inputs, but for the copies of origins that an earlier save made, and that it makes again.
    fn spared_by_save(&self, path: &Path) -> Vec<PathBuf> {
        if FileTransaction::sparing(&self.inputs).check(path).is_err() {
            return Vec::new();
        }
        let copies: Vec<_> = self
            .origins
            .values()
            .flat_map(|origin| std::iter::once(origin).chain(origin.original.as_deref()))
            .flat_map(Origin::files)
            .collect();
        let spared = self.inputs.iter().filter(|input| !copies.contains(input));
        spared.cloned().collect()
    }

    /// Stages the scene file and its companions, and says where the bodies' origins were copied to.
    pub(in crate::scene) fn stage_save(
        &mut self,
        path: &Path,
        transaction: &mut FileTransaction,
    ) -> Result<Vec<OriginCopy>> {
        self.world.follow_outside_edits();
        self.rebuild_on_cpu();
        let Description {
            text,
            origin_copies,
        } = describe(self, path, transaction).map_err(|error| error.in_file(path))?;
        // The scene file comes last, so that it never names a file that is not there yet.
        transaction.add(path, |out| out.write_all(text.as_bytes()))?;
        Ok(origin_copies)
    }

    /// Points an origin at its own copy if its file has gone or has just been written over. Saving
    /// after a body is removed renumbers the files, so the old one may now be another body's.
    fn follow_origin_copies(&mut self, copies: &[OriginCopy]) {
        let written: Vec<_> = copies
            .iter()
            .filter_map(|copy| copy.path.canonicalize().ok())
            .collect();
        let mut follow = |origin: &mut Origin| {
            let is_intact = origin
                .file
                .canonicalize()
                .is_ok_and(|file| !written.contains(&file));
            if !is_intact && let Some(copy) = copies.iter().find(|copy| copy.is_of(origin)) {
                origin.file.clone_from(&copy.path);
                self.inputs.push(copy.path.clone());
            }
        };
        for origin in self.origins.values_mut() {
            follow(origin);
            if let Some(original) = &mut origin.original {
                follow(original);
            }
        }
    }

    /// Whether a file is one that `save` wrote, rather than a person.
    #[cfg(feature = "app")]
    pub(crate) fn is_saved_file(path: &Path) -> bool {
        io::extension(path) == "toml"
            && io::read_file(path)
                .is_ok_and(|bytes| bytes.starts_with(HEADING.trim_end().as_bytes()))
    }
}

struct Description {
    text: String,
    origin_copies: Vec<OriginCopy>,
}

/// Returns the text of a scene file for `path`, and stages the files that the text names.
fn describe(scene: &Scene, path: &Path, transaction: &mut FileTransaction) -> Result<Description> {
    ensure!(
        io::extension(path) == "toml",
        "a scene's name must end in .toml"
    );
    transaction.check(path)?;
    let mut files = SideFiles::beside(path, transaction);
    let file = SceneFile::of(scene, &mut files)?;
    let tables = toml::to_string(&file).map_err(|cause| Error::invalid(&cause).caused_by(cause))?;
    let text = format!("{HEADING}{tables}");
    files.stage_bodies(scene, &text)?;
    Ok(Description {
        text,
        origin_copies: files.into_origin_copies(),
    })
}
