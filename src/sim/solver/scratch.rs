//! One block's particles, and their way into and out of SIMD lanes.
//!
//! Loading whole particles and transposing them is quicker than any gather instruction.

use fearless_simd::{f32x4, f32x16, prelude::*};

use super::lanes::{Floats, Vectors};

/// The most particles that a block can have. One more slot serves the empty lanes.
pub(super) const MAX_PARTICLES: usize = 4095;

/// A place in the scratch array, in bytes. Any value is in bounds, so none is checked or scaled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot(u16);

impl Slot {
    pub const EMPTY: Self = Self::new(MAX_PARTICLES);

    pub const fn new(index: usize) -> Self {
        Self(16 * index as u16)
    }

    pub fn index(self) -> usize {
        self.0 as usize / 16
    }
}

/// Displacements and inverse masses. A block uses few enough to stay in the first-level cache.
#[repr(align(64))]
pub(super) struct Scratch(pub [[f32; 4]; MAX_PARTICLES + 2]);

impl Default for Scratch {
    fn default() -> Self {
        Self([[0.0; 4]; MAX_PARTICLES + 2])
    }
}

impl Scratch {
    #[inline(always)]
    pub fn gather<S: Simd, F: Transpose<S>>(&self, simd: S, slots: &[Slot]) -> (Vectors<F>, F) {
        let [x, y, z, w] = F::load(simd, self, &slots[..F::LEN]);
        (Vectors([x, y, z]), w)
    }

    #[inline(always)]
    pub fn scatter<S: Simd, F: Transpose<S>>(&mut self, slots: &[Slot], Vectors([x, y, z]): Vectors<F>, w: F) {
        F::store([x, y, z, w], self, &slots[..F::LEN]);
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, slot: Slot) -> f32x4<S> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        f32x4::load_array(simd, bytemuck::pod_read_unaligned(&bytes[slot.0 as usize..][..16]))
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, slot: Slot, particle: f32x4<S>) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
        bytes[slot.0 as usize..][..16].copy_from_slice(bytemuck::bytes_of(&particle.to_array()));
    }
}

/// Turns a particle for each lane into a vector for each of x, y, z and w, and back.
pub(super) trait Transpose<S: Simd>: Floats<S> {
    fn load(simd: S, scratch: &Scratch, slots: &[Slot]) -> [Self; 4];
    fn store(columns: [Self; 4], scratch: &mut Scratch, slots: &[Slot]);
}

#[inline(always)]
fn deinterleave<S: Simd, F: Floats<S>>([a, b, c, d]: [F; 4]) -> [F; 4] {
    let ((xz_low, yw_low), (xz_high, yw_high)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

#[inline(always)]
fn interleave<S: Simd, F: Floats<S>>([x, y, z, w]: [F; 4]) -> [F; 4] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    [a, b, c, d]
}

impl<S: Simd> Transpose<S> for f32x4<S> {
    #[inline(always)]
    fn load(simd: S, scratch: &Scratch, slots: &[Slot]) -> [Self; 4] {
        let mut rows = [Self::splat(simd, 0.0); 4];
        for (row, &slot) in rows.iter_mut().zip(slots) {
            *row = scratch.get(simd, slot);
        }
        deinterleave(rows)
    }

    #[inline(always)]
    fn store(columns: [Self; 4], scratch: &mut Scratch, slots: &[Slot]) {
        for (row, &slot) in interleave(columns).into_iter().zip(slots) {
            scratch.set(slot, row);
        }
    }
}

impl<S: Simd> Transpose<S> for f32x16<S> {
    #[inline(always)]
    fn load(simd: S, scratch: &Scratch, slots: &[Slot]) -> [Self; 4] {
        let mut rows = [Self::splat(simd, 0.0); 4];
        for (row, &[a, b, c, d]) in rows.iter_mut().zip(slots.as_chunks().0) {
            let low = scratch.get(simd, a).combine(scratch.get(simd, b));
            *row = low.combine(scratch.get(simd, c).combine(scratch.get(simd, d)));
        }
        deinterleave(rows)
    }

    #[inline(always)]
    fn store(columns: [Self; 4], scratch: &mut Scratch, slots: &[Slot]) {
        for (row, &[a, b, c, d]) in interleave(columns).into_iter().zip(slots.as_chunks().0) {
            let (low, high) = row.split();
            scratch.set(a, low.split().0);
            scratch.set(b, low.split().1);
            scratch.set(c, high.split().0);
            scratch.set(d, high.split().1);
        }
    }
}

/// AVX2 shuffles quickly only within each half of a register, so each half is a square of its own.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod avx2 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::{_mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::{_mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use fearless_simd::{Avx2, f32x8, prelude::*};

    use super::{Scratch, Slot, Transpose};

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose_halves(simd: Avx2, rows: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
            let [a, b, c, d] = [rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into()];
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                _mm256_shuffle_ps::<0x44>(ab_low, cd_low).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(ab_low, cd_low).simd_into(simd),
                _mm256_shuffle_ps::<0x44>(ab_high, cd_high).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(ab_high, cd_high).simd_into(simd),
            ]
        }
    );

    impl Transpose<Avx2> for f32x8<Avx2> {
        #[inline(always)]
        fn load(simd: Avx2, scratch: &Scratch, slots: &[Slot]) -> [Self; 4] {
            let mut rows = [Self::splat(simd, 0.0); 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = scratch.get(simd, slots[lane]).combine(scratch.get(simd, slots[lane + 4]));
            }
            transpose_halves(simd, rows)
        }

        #[inline(always)]
        fn store(columns: [Self; 4], scratch: &mut Scratch, slots: &[Slot]) {
            for (lane, row) in transpose_halves(columns[0].simd, columns).into_iter().enumerate() {
                let (low, high) = row.split();
                scratch.set(slots[lane], low);
                scratch.set(slots[lane + 4], high);
            }
        }
    }
}
