//! Single instructions of x86 that the portable vectors lack. Each gives nothing where it is
//! absent, and [`pack`](super::pack) then does the same work in portable form.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;

use super::pack::{LANES, Vector};
#[cfg(target_arch = "x86_64")]
use super::pack::{Pack, each_lane};

/// `on!(simd.as_level, Token, (arguments) => intrinsics)` returns from the caller, on that level.
macro_rules! on {
    ($simd:ident.$level:ident, $token:ident, ($($x:ident: $type:ty),+) => $body:expr) => {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = $simd.level().$level() {
            fearless_simd::kernel!(
                #[inline(always)]
                fn run(token: $token, $($x: $type),+) -> [f64; 8] {
                    let _ = token;
                    bytemuck::cast($body)
                }
            );
            return Some(run(token, $(bytemuck::cast(*$x)),+).simd_into($simd));
        }
        let _ = ($simd, $($x),+);
    };
}

/// mantissa · 2^exponent, or 0 where `exponent` is below `lowest`.
#[inline(always)]
pub(super) fn narrow<S: Simd>(
    mantissa: Vector<S>,
    exponent: Vector<S>,
    lowest: Vector<S>,
) -> Option<Vector<S>> {
    let simd = mantissa.simd;
    on!(simd.as_avx512, Avx512, (mantissa: __m512d, exponent: __m512d, lowest: __m512d) => {
        _mm512_maskz_scalef_pd(_mm512_cmp_pd_mask::<_CMP_GE_OQ>(exponent, lowest), mantissa, exponent)
    });
    None
}

/// For each lane, the entry of `table` whose index is in the lowest three of the lane's bits.
#[inline(always)]
pub(super) fn pick<S: Simd>(table: Vector<S>, indices: Vector<S>) -> Option<Vector<S>> {
    let simd = table.simd;
    on!(simd.as_avx512, Avx512, (table: __m512d, indices: __m512i) => {
        _mm512_permutexvar_pd(indices, table)
    });
    on!(simd.as_avx2, Avx2, (table: [__m256; 2], indices: [__m256i; 2]) => {
        let half = |indices| {
            let doubled = _mm256_shuffle_epi32::<0b1010_0000>(_mm256_add_epi64(indices, indices));
            let words = _mm256_or_si256(doubled, _mm256_set1_epi64x(1 << 32));
            _mm256_blendv_pd(
                _mm256_castps_pd(_mm256_permutevar8x32_ps(table[0], words)),
                _mm256_castps_pd(_mm256_permutevar8x32_ps(table[1], words)),
                _mm256_castsi256_pd(_mm256_slli_epi64::<61>(indices)),
            )
        };
        [half(indices[0]), half(indices[1])]
    });
    None
}

/// The mantissas in [½, 1) of positive normal floats, and 1 for zeros.
#[inline(always)]
pub(super) fn mantissa<S: Simd>(values: Vector<S>) -> Option<Vector<S>> {
    let simd = values.simd;
    on!(simd.as_avx512, Avx512, (values: __m512d) => {
        _mm512_getmant_pd::<_MM_MANT_NORM_P5_1, _MM_MANT_SIGN_ZERO>(values)
    });
    None
}

/// The floor of their logarithms in base 2.
#[inline(always)]
pub(super) fn exponent<S: Simd>(values: Vector<S>) -> Option<Vector<S>> {
    let simd = values.simd;
    on!(simd.as_avx512, Avx512, (values: __m512d) => _mm512_getexp_pd(values));
    None
}

/// The first float of each row, and the second.
#[inline(always)]
pub(super) fn two_columns<S: Simd>(simd: S, rows: [&[f64; 2]; LANES]) -> Option<[Vector<S>; 2]> {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn by_fours(_token: Avx2, rows: [__m128d; 8]) -> [Pack; 2] {
                let [a, b, c, d] =
                    each_lane!(row => _mm256_set_m128d(rows[row + 2], rows[row]), 0 1 4 5);
                let firsts = [_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d)];
                bytemuck::cast([firsts, [_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d)]])
            }
        );
        if let Some(token) = simd.level().as_avx2() {
            let [first, second] = by_fours(token, each_lane!(row => bytemuck::cast(*rows[row])));
            return Some([first.simd_into(simd), second.simd_into(simd)]);
        }
    }
    let _ = (simd, rows);
    None
}

/// Swaps the rows and columns of an 8 × 8 square.
#[inline(always)]
pub(super) fn transpose<S: Simd>(rows: [Vector<S>; LANES]) -> Option<[Vector<S>; LANES]> {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn by_eights(_token: Avx512, rows: [__m512d; 8]) -> [Pack; 8] {
                let mut rows = rows;
                let (mut pairs, mut fours) = (rows, rows);
                for row in [0, 2, 4, 6] {
                    pairs[row] = _mm512_unpacklo_pd(rows[row], rows[row + 1]);
                    pairs[row + 1] = _mm512_unpackhi_pd(rows[row], rows[row + 1]);
                }
                for row in [0, 1, 4, 5] {
                    fours[row] = _mm512_shuffle_f64x2::<0x88>(pairs[row], pairs[row + 2]);
                    fours[row + 2] = _mm512_shuffle_f64x2::<0xdd>(pairs[row], pairs[row + 2]);
                }
                for row in 0..4 {
                    rows[row] = _mm512_shuffle_f64x2::<0x88>(fours[row], fours[row + 4]);
                    rows[row + 4] = _mm512_shuffle_f64x2::<0xdd>(fours[row], fours[row + 4]);
                }
                bytemuck::cast(rows)
            }
        );
        let simd = rows[0].simd;
        if let Some(token) = simd.level().as_avx512() {
            let columns = by_eights(token, each_lane!(row => bytemuck::cast(*rows[row])));
            return Some(each_lane!(column => columns[column].simd_into(simd)));
        }
    }
    let _ = rows;
    None
}
