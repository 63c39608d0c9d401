//! Transposing for AVX2 and AVX-512. They shuffle quickly only within each 128 bits, so each 128
//! bits of four registers is transposed as a 4 × 4 matrix of its own.

#[cfg(target_arch = "x86")]
use std::arch::x86 as arch;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64 as arch;

use fearless_simd::{Avx2, Avx512, f32x4, f32x8, f32x16, prelude::*};

use super::scratch::Transpose;

macro_rules! kernels {
    ($transpose:ident, $prefetch:ident, $level:ident, $floats:ident, $low:ident, $high:ident, $shuffle:ident) => {
        fearless_simd::kernel!(
            #[inline(always)]
            fn $transpose(simd: $level, rows: [$floats<$level>; 4]) -> [$floats<$level>; 4] {
                let [a, b, c, d] = [
                    rows[0].into(),
                    rows[1].into(),
                    rows[2].into(),
                    rows[3].into(),
                ];
                let ab_low = arch::$low(a, b);
                let ab_high = arch::$high(a, b);
                let cd_low = arch::$low(c, d);
                let cd_high = arch::$high(c, d);
                [
                    arch::$shuffle::<0x44>(ab_low, cd_low).simd_into(simd),
                    arch::$shuffle::<0xee>(ab_low, cd_low).simd_into(simd),
                    arch::$shuffle::<0x44>(ab_high, cd_high).simd_into(simd),
                    arch::$shuffle::<0xee>(ab_high, cd_high).simd_into(simd),
                ]
            }
        );
        fearless_simd::kernel!(
            #[inline(always)]
            fn $prefetch(_simd: $level, line: *const i8) {
                arch::_mm_prefetch::<{ arch::_MM_HINT_T0 }>(line);
            }
        );
    };
}

kernels!(
    transpose_halves,
    prefetch_avx2,
    Avx2,
    f32x8,
    _mm256_unpacklo_ps,
    _mm256_unpackhi_ps,
    _mm256_shuffle_ps
);
kernels!(
    transpose_quarters,
    prefetch_avx512,
    Avx512,
    f32x16,
    _mm512_unpacklo_ps,
    _mm512_unpackhi_ps,
    _mm512_shuffle_ps
);

impl Transpose<Avx2> for f32x8<Avx2> {
    #[inline(always)]
    fn from_rows(simd: Avx2, row_of: impl Fn(usize) -> f32x4<Avx2>) -> [Self; 4] {
        let mut rows = [Self::splat(simd, 0.0); 4];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = row_of(lane).combine(row_of(lane + 4));
        }
        transpose_halves(simd, rows)
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4], mut take: impl FnMut(usize, f32x4<Avx2>)) {
        let rows = transpose_halves(columns[0].simd, columns);
        for (lane, row) in rows.into_iter().enumerate() {
            let (low, high) = row.split();
            take(lane, low);
            take(lane + 4, high);
        }
    }

    #[inline(always)]
    fn prefetch(simd: Avx2, line: *const i8) {
        prefetch_avx2(simd, line);
    }
}

impl Transpose<Avx512> for f32x16<Avx512> {
    #[inline(always)]
    fn from_rows(simd: Avx512, row_of: impl Fn(usize) -> f32x4<Avx512>) -> [Self; 4] {
        let mut rows = [Self::splat(simd, 0.0); 4];
        for (lane, row) in rows.iter_mut().enumerate() {
            let low = row_of(lane).combine(row_of(lane + 4));
            let high = row_of(lane + 8).combine(row_of(lane + 12));
            *row = low.combine(high);
        }
        transpose_quarters(simd, rows)
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4], mut take: impl FnMut(usize, f32x4<Avx512>)) {
        let rows = transpose_quarters(columns[0].simd, columns);
        for (lane, row) in rows.into_iter().enumerate() {
            let (low, high) = row.split();
            take(lane, low.split().0);
            take(lane + 4, low.split().1);
            take(lane + 8, high.split().0);
            take(lane + 12, high.split().1);
        }
    }

    #[inline(always)]
    fn prefetch(simd: Avx512, line: *const i8) {
        prefetch_avx512(simd, line);
    }
}
