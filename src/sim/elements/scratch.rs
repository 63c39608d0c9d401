//! One block's particles, and their way into and out of SIMD lanes.
//!
//! Loading whole particles and transposing them is quicker than any gather instruction.

use fearless_simd::{f32x4, prelude::*};
use glam::Vec4;

use super::lanes::{Floats, Vectors};

/// The most particles that a block can have. One more slot serves the empty lanes.
pub(super) const MAX_PARTICLES: usize = 4095;

/// A particle's position or the force on it, padded to fill a register.
pub(crate) type Padded = [f32; 4];

/// The size of one particle in the scratch array.
pub(super) const SLOT_BYTES: usize = size_of::<Padded>();

/// A place in the scratch array, in bytes. Any value is in bounds, so none is checked or scaled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot(u16);

impl Slot {
    pub const EMPTY: Self = Self::new(MAX_PARTICLES);

    pub const fn new(index: usize) -> Self {
        debug_assert!(index <= MAX_PARTICLES);
        Self((SLOT_BYTES * index) as u16)
    }

    pub fn index(self) -> usize {
        self.0 as usize / SLOT_BYTES
    }
}

/// Displacements and inverse masses. A block uses few enough to stay in the first-level cache.
///
/// It has a spare slot at the end, so that the compiler can see that any `u16` is in bounds.
#[repr(align(64))]
pub(crate) struct Scratch(pub [[f32; 4]; MAX_PARTICLES + 2]);

impl Default for Scratch {
    fn default() -> Self {
        Self([[0.0; 4]; MAX_PARTICLES + 2])
    }
}

impl Scratch {
    /// The displacements and the inverse masses at these slots, one in each lane.
    #[inline(always)]
    pub(super) fn gather<S: Simd, F: Transpose<S>>(
        &self,
        simd: S,
        slots: &[Slot],
    ) -> (Vectors<F>, F) {
        let slots = &slots[..F::LEN];
        let [x, y, z, w] = F::from_rows(
            simd,
            #[inline(always)]
            |lane| self.get(simd, slots[lane]),
        );
        (Vectors([x, y, z]), w)
    }

    #[inline(always)]
    pub(super) fn scatter<S: Simd, F: Transpose<S>>(
        &mut self,
        slots: &[Slot],
        Vectors([x, y, z]): Vectors<F>,
        w: F,
    ) {
        let slots = &slots[..F::LEN];
        F::to_rows(
            [x, y, z, w],
            #[inline(always)]
            |lane, row| self.set(slots[lane], row),
        );
    }

    #[inline(always)]
    pub fn at(&self, slot: Slot) -> Vec4 {
        self.0[slot.index()].into()
    }

    #[inline(always)]
    pub fn put(&mut self, slot: Slot, particle: Vec4) {
        self.0[slot.index()] = particle.into();
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, slot: Slot) -> f32x4<S> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        f32x4::load_array(
            simd,
            bytemuck::pod_read_unaligned(&bytes[slot.0 as usize..][..SLOT_BYTES]),
        )
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, slot: Slot, particle: f32x4<S>) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
        bytes[slot.0 as usize..][..SLOT_BYTES]
            .copy_from_slice(bytemuck::bytes_of(&particle.to_array()));
    }
}

/// A list with an entry for each particle, which kernels address in bytes. A [`Scratch`] is the
/// quickest, since it needs no check of bounds. A slice can be of any length.
pub(crate) trait Points {
    fn entries(&mut self) -> &mut [Padded];
    fn read<S: Simd>(&self, simd: S, offset: u32) -> f32x4<S>;
    fn write<S: Simd>(&mut self, offset: u32, entry: f32x4<S>);
}

impl Points for Scratch {
    fn entries(&mut self) -> &mut [Padded] {
        &mut self.0
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, offset: u32) -> f32x4<S> {
        self.get(simd, Slot(offset as u16))
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, offset: u32, entry: f32x4<S>) {
        self.set(Slot(offset as u16), entry);
    }
}

impl Points for [Padded] {
    fn entries(&mut self) -> &mut [Padded] {
        self
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, offset: u32) -> f32x4<S> {
        let start = offset as usize;
        let bytes: &[u8] = bytemuck::cast_slice(self);
        let entry = bytemuck::pod_read_unaligned(&bytes[start..start + SLOT_BYTES]);
        f32x4::load_array(simd, entry)
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, offset: u32, entry: f32x4<S>) {
        let start = offset as usize;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(self);
        bytes[start..start + SLOT_BYTES].copy_from_slice(bytemuck::bytes_of(&entry.to_array()));
    }
}

/// Turns a particle for each lane into a vector for each of x, y, z and w, and back.
pub(super) trait Transpose<S: Simd>: Floats<S> {
    fn from_rows(simd: S, row_of: impl Fn(usize) -> f32x4<S>) -> [Self; 4];
    fn to_rows(columns: [Self; 4], take: impl FnMut(usize, f32x4<S>));

    /// Asks for a cache line that will soon be needed.
    #[inline(always)]
    fn prefetch(_: S, _: *const i8) {}
}

#[inline(always)]
fn deinterleave<S: Simd, F: Floats<S>>([a, b, c, d]: [F; 4]) -> [F; 4] {
    let (xz_low, yw_low) = a.deinterleave(b);
    let (xz_high, yw_high) = c.deinterleave(d);
    let (x, z) = xz_low.deinterleave(xz_high);
    let (y, w) = yw_low.deinterleave(yw_high);
    [x, y, z, w]
}

#[inline(always)]
fn interleave<S: Simd, F: Floats<S>>([x, y, z, w]: [F; 4]) -> [F; 4] {
    let (xz_low, xz_high) = x.interleave(z);
    let (yw_low, yw_high) = y.interleave(w);
    let (a, b) = xz_low.interleave(yw_low);
    let (c, d) = xz_high.interleave(yw_high);
    [a, b, c, d]
}

impl<S: Simd> Transpose<S> for f32x4<S> {
    #[inline(always)]
    fn from_rows(_: S, row_of: impl Fn(usize) -> f32x4<S>) -> [Self; 4] {
        deinterleave([row_of(0), row_of(1), row_of(2), row_of(3)])
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4], mut take: impl FnMut(usize, f32x4<S>)) {
        for (lane, row) in interleave(columns).into_iter().enumerate() {
            take(lane, row);
        }
    }
}
