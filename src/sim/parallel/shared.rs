//! Values that threads take turns to change. The schedule keeps two threads from using one at a
//! time, and orders their turns.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::Vec4;

/// Four floats. Relaxed atomics compile to plain moves, and spare the solver any `unsafe`.
#[derive(Debug, Default)]
#[repr(align(16))]
pub(crate) struct SharedVec4([AtomicU64; 2]);

impl SharedVec4 {
    #[inline(always)]
    pub fn get(&self) -> Vec4 {
        bytemuck::cast([self.0[0].load(Relaxed), self.0[1].load(Relaxed)])
    }

    /// As [`get`](Self::get), with no trip through a vector register.
    #[inline(always)]
    pub fn copy_to(&self, to: &mut [f32; 4]) {
        *to = bytemuck::cast([self.0[0].load(Relaxed), self.0[1].load(Relaxed)]);
    }

    #[inline(always)]
    pub fn copy_from(&self, from: &[f32; 4]) {
        let [low, high]: [u64; 2] = bytemuck::cast(*from);
        self.0[0].store(low, Relaxed);
        self.0[1].store(high, Relaxed);
    }

    #[inline(always)]
    pub fn set(&self, value: Vec4) {
        self.copy_from(&value.to_array());
    }
}

/// Takes a task's working memory. No other thread wants it, so this never waits. The memory is
/// filled afresh in each step, so it does not matter if a thread once panicked with it.
pub(crate) fn lock<T>(memory: &Mutex<T>) -> MutexGuard<'_, T> {
    memory.lock().unwrap_or_else(PoisonError::into_inner)
}
