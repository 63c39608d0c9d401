//! The elements stage: a body's tets, packed for SIMD, and their elastic response.
//!
//! Tets are grouped into compact blocks, and a block's tets into batches of pairs that share no
//! particle. A thread copies a block's particles to a scratch array, solves its batches with SIMD,
//! and copies them back. Blocks that share a particle run in a fixed order, so the threads change
//! no result.

mod batch;
mod block;
mod kernel;
mod lanes;
mod packed;
mod pairing;
mod partition;
mod scratch;
mod simd;
mod stored;
mod vacancies;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86;

pub(super) use batch::Model;
pub(super) use packed::Elements;
pub(super) use scratch::{Scratch, Slot};
pub use simd::Simd;
pub(crate) use stored::StoredPacking;
