//! Four floats that threads take turns to change.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Vec4;

/// Relaxed atomics compile to plain moves, and spare the solver any `unsafe`. The schedule keeps
/// two threads from using one at a time, and orders their turns.
#[derive(Debug, Default)]
#[repr(align(16))]
pub(super) struct Shared([AtomicU64; 2]);

impl Shared {
    pub const fn zero() -> Self {
        Self([const { AtomicU64::new(0) }; 2])
    }

    #[inline(always)]
    pub fn get(&self) -> Vec4 {
        bytemuck::cast([self.0[0].load(Relaxed), self.0[1].load(Relaxed)])
    }

    /// With no trip through a vector register.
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
