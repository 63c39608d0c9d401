//! Three-vectors with a tet in each SIMD lane.
//!
//! Everything is `inline(always)`: only then is it compiled for the caller's instruction set.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;

/// A vector of `f32` of any width.
pub(super) trait Floats<S: Simd>: SimdFloat<S, Element = f32> {}
impl<S: Simd, F: SimdFloat<S, Element = f32>> Floats<S> for F {}

#[derive(Clone, Copy)]
pub(super) struct Vectors<F>(pub [F; 3]);

impl<F: Copy + Add<Output = F>> Add for Vectors<F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<F: Copy + Sub<Output = F>> Sub for Vectors<F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<F: Copy + Mul<Output = F>> Mul<F> for Vectors<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: F) -> Self {
        Self([self.0[0] * scale, self.0[1] * scale, self.0[2] * scale])
    }
}

impl<F: Copy + Neg<Output = F>> Neg for Vectors<F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }
}

impl<F> Vectors<F> {
    #[inline(always)]
    pub fn dot<S: Simd>(self, Self([x, y, z]): Self) -> F
    where
        F: Floats<S>,
    {
        self.0[0].mul_add(x, self.0[1].mul_add(y, self.0[2] * z))
    }

    #[inline(always)]
    pub fn cross<S: Simd>(self, Self([x, y, z]): Self) -> Self
    where
        F: Floats<S>,
    {
        let [a, b, c] = self.0;
        Self([
            b.mul_sub(z, c * y),
            c.mul_sub(x, a * z),
            a.mul_sub(y, b * x),
        ])
    }

    /// `self * scale + other`.
    #[inline(always)]
    pub fn mul_add<S: Simd>(self, scale: F, Self([x, y, z]): Self) -> Self
    where
        F: Floats<S>,
    {
        Self([
            self.0[0].mul_add(scale, x),
            self.0[1].mul_add(scale, y),
            self.0[2].mul_add(scale, z),
        ])
    }
}
