//! Numbered pictures, as compositors and editors take them.

use std::path::{Path, PathBuf};

use super::files::extension;
use super::whole_file::FileTransaction;
use crate::error::{Error, Result};
use crate::surface::Texture;

/// What stands for a digit in a sequence's name.
const DIGIT: char = '#';

/// Writes pictures as numbered PNGs. Each appears as soon as it is whole, so stopping keeps those so far.
///
/// ```no_run
/// # #[cfg(feature = "render")] {
/// use tetskin::{Scene, io::PngSequence, render::Renderer};
///
/// let mut scene = Scene::open("slices")?;
/// let mut renderer = Renderer::new()?;
/// renderer.transparent = true;
/// let mut frames = PngSequence::start("frames/shot_####.png")?;
/// for _ in 0..120 {
///     frames.add(&renderer.render(&mut scene, 1920, 1080)?)?;
///     scene.step();
/// }
/// # }
/// # Ok::<(), tetskin::Error>(())
/// ```
pub struct PngSequence {
    pattern: PathBuf,
    /// The file's name on each side of the number.
    before: String,
    after: String,
    digits: usize,
    next: u64,
    /// Each picture gets a transaction like this one.
    guarded: FileTransaction,
}

impl std::fmt::Debug for PngSequence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("PngSequence");
        fields
            .field("pattern", &self.pattern)
            .finish_non_exhaustive()
    }
}

impl PngSequence {
    /// The last run of `#` in the file's name is replaced by each picture's number, from 0, with at least so many
    /// digits. Its folder is made if it is missing. Fails if the name has no `#`, or could not be written.
    pub fn start(pattern: impl AsRef<Path>) -> Result<Self> {
        Self::start_in(pattern.as_ref(), FileTransaction::default())
    }

    /// As [`start`](Self::start), sparing whatever the transaction does.
    pub(crate) fn start_in(pattern: &Path, guarded: FileTransaction) -> Result<Self> {
        let name = pattern.file_name().unwrap_or_default().to_string_lossy();
        let Some((head, after)) = name
            .rsplit_once(DIGIT)
            .filter(|_| Self::is_pattern(pattern))
        else {
            let cause = "a sequence's name must be like shot_####.png";
            return Err(Error::invalid(cause).in_file(pattern));
        };
        let before = head.trim_end_matches(DIGIT);
        let sequence = Self {
            pattern: pattern.to_owned(),
            before: before.to_owned(),
            after: after.to_owned(),
            digits: 1 + head.len() - before.len(),
            next: 0,
            guarded,
        };
        let mut rehearsal = sequence.guarded.rehearsal();
        rehearsal.make_folders_for(pattern)?;
        rehearsal.try_file(&sequence.next_path())?;
        Ok(sequence)
    }

    pub(crate) fn is_pattern(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        extension(path) == "png" && name.contains(DIGIT)
    }

    /// Writes the next picture.
    pub fn add(&mut self, picture: &Texture) -> Result<()> {
        let path = self.next_path();
        let mut transaction = self.guarded.another();
        transaction.make_folders_for(&path)?;
        transaction.add(&path, |out| picture.write_png(out))?;
        transaction.commit()?;
        self.next += 1;
        Ok(())
    }

    /// Says so if a longer, earlier sequence goes on where this one has got to.
    pub fn warnings(&self) -> Vec<String> {
        let path = self.next_path();
        let warning = || {
            format!(
                "{} and any after it are from an earlier sequence",
                path.display()
            )
        };
        Vec::from_iter(path.exists().then(warning))
    }

    fn next_path(&self) -> PathBuf {
        let Self {
            before,
            after,
            digits,
            next,
            ..
        } = self;
        self.pattern
            .with_file_name(format!("{before}{next:0digits$}{after}"))
    }
}
