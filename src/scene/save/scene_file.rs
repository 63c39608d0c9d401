//! Writing the scene file. What goes in it is decided by the tables.

use std::path::Path;

use super::side_files::SideFiles;
use crate::error::{Error, Result, ensure};
use crate::io::{self, FileTransaction};
use crate::scene::contents::Scene;
use crate::scene::tables::SceneFile;

const HEADING: &str = "# Saved by tetskin. It needs the files beside it that it names.\n";

impl Scene {
    /// Writes a `.toml` that [`open`](Self::open) gives back as it is now, with its cuts, its
    /// motion, its names and what is still to come. Bodies, textures and models go beside it, under
    /// its stem. It writes all or nothing.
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
        self.rebuild_on_cpu();
        let mut transaction = FileTransaction::default();
        let text = describe(self, path, &mut transaction).map_err(|error| error.in_file(path))?;
        // The scene file comes last, so that it never names a file that is not there yet.
        transaction.add(path, |out| write!(out, "{HEADING}{text}"))?;
        transaction.commit()
    }

    /// Whether a file is one that `save` wrote, rather than a person.
    #[cfg(feature = "app")]
    pub(crate) fn is_saved_file(path: &Path) -> bool {
        io::extension(path) == "toml"
            && io::read_file(path)
                .is_ok_and(|bytes| bytes.starts_with(HEADING.trim_end().as_bytes()))
    }
}

/// Returns the text of a scene file for `path`, and stages the files that the text names.
fn describe(scene: &Scene, path: &Path, transaction: &mut FileTransaction) -> Result<String> {
    ensure!(
        io::extension(path) == "toml",
        "a scene's name must end in .toml"
    );
    transaction.check(path)?;
    let file = SceneFile::of(scene, &mut SideFiles::beside(path, transaction))?;
    toml::to_string(&file).map_err(Error::invalid)
}
