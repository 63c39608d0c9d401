//! Following the caller's pointers. Null is an error. The rest is the caller's promise, which the header states.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use tetskin::glam::DVec3;
use tetskin::mesh::MAX_COORDINATE;

use crate::status::{Failure, Result};

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TetskinVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl TetskinVec3 {
    pub fn finite(self, name: &str) -> Result<DVec3> {
        let vector = DVec3::new(self.x, self.y, self.z);
        if !vector.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
            return Err(Failure::invalid(format_args!(
                "`{name}` must be finite, and within {MAX_COORDINATE:e}"
            )));
        }
        Ok(vector)
    }
}

impl From<DVec3> for TetskinVec3 {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

fn null(name: &str) -> Failure {
    Failure::invalid(format_args!("`{name}` is null"))
}

/// # Safety
///
/// `pointer` is null, or points to bytes that end in a zero and outlast the call.
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: it is not null, and the caller has promised the rest.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|_| Failure::invalid(format_args!("`{name}` is not UTF-8")))
}

/// # Safety
///
/// `pointer` is null, or points to `count` values that outlast the call.
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null(name));
    }
    if count > isize::MAX as usize / size_of::<T>() || !pointer.is_aligned() {
        return Err(Failure::invalid(format_args!(
            "`{name}` is too long, or not aligned"
        )));
    }
    // SAFETY: it is aligned and not null, its size fits, and the caller has promised the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// An output, which C may leave uninitialised. It is asked for before a call does anything, so that it does not act and then fail.
pub fn required<'a, T>(
    out: Option<&'a mut MaybeUninit<T>>,
    name: &str,
) -> Result<&'a mut MaybeUninit<T>> {
    out.ok_or_else(|| null(name))
}

/// Fills an output that the caller need not want.
pub fn offer<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}
