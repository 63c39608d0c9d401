//! Memory that is kept from frame to frame, so that a frame need not allocate.

use std::ops::{Deref, DerefMut};

/// Holds nothing that outlives a frame, so a snapshot does not copy it.
#[derive(Default)]
pub(crate) struct Transient<T>(T);

impl<T: Default> Clone for Transient<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> std::fmt::Debug for Transient<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Transient")
    }
}

impl<T> Deref for Transient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Transient<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

pub(super) fn refill<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    list.clear();
    list.extend(items);
}

/// An empty list in the same memory, for items that differ only in what they borrow. It relies on `collect`
/// working in place, which `tests/memory.rs` checks.
pub(super) fn recycle<T, U>(list: &mut Vec<T>) -> Vec<U> {
    const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() == align_of::<U>()) };
    std::mem::take(list)
        .into_iter()
        .filter_map(|_| None)
        .collect()
}
