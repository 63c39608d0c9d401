//! A token that tells whether something has changed.

use std::sync::atomic::{AtomicU64, Ordering};

/// Equal only for meshes with the same content, even across clones, so caches can key on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    /// A revision that is equal to no earlier one.
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
