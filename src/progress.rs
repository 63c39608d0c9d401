//! Watching a long job from another thread, and stopping it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result};

/// How far a job has got. Clones share it: give the job one, and keep another.
///
/// ```
/// use tetskin::{ErrorKind, Surface, mesh::BoxBuilder, meshing};
///
/// let model = Surface::of_boundary(&BoxBuilder::new([1.0; 3]).build()?);
/// let options = meshing::Options::default();
/// let watcher = options.progress.clone(); // for another thread
/// watcher.cancel();
/// assert_eq!(meshing::tetrahedralize(&model, &options).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    /// The bits of an `f32`. Those of non-negative floats sort as the floats do, so `fetch_max` works on them.
    fraction: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    /// How much of the job is done, from 0 to 1. It never goes back.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.fraction.load(Relaxed))
    }

    /// Makes the job fail soon, with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Reports that this fraction of the job is done. Fails if the job has been cancelled.
    pub(crate) fn reach(&self, fraction: f32) -> Result<()> {
        self.0.fraction.fetch_max(fraction.to_bits(), Relaxed);
        if self.0.cancelled.load(Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "it was cancelled"))
        } else {
            Ok(())
        }
    }
}
