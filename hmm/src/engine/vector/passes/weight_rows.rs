//! From the logarithms of emission weights to rows of each form.

use fearless_simd::prelude::*;

use crate::engine::vector::algebra::{Access, LOWEST_WEIGHT, with_sized_access};
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{Pack, Vector, exp2, narrow, power_of_two};
use crate::engine::vector::shape::Shape;

/// Where even the likeliest state's logarithm is below this, it moves to the row's scale, so that
/// an outlier does not round away the differences between states.
const OUTLIER: f64 = -power_of_two(16);

/// Turns a grid of logarithms into rows.
pub(super) fn write_rows(shape: Shape, grid: &mut Grid<'_>, rows: &mut [Pack]) {
    let (logarithms, pack_stride, step_stride) = grid.home();
    with_sized_access!(shape, access => {
        for (t, row) in rows.chunks_exact_mut(shape.width()).enumerate() {
            weigh_logarithms(access, &logarithms[t * step_stride..], pack_stride, row);
        }
    });
}

/// Turns a grid of logarithms into plain rows, and says whether they could hold them.
pub(super) fn write_plain_rows(
    shape: Shape,
    grid: &mut Grid<'_>,
    steps: usize,
    rows: &mut [Pack],
) -> bool {
    let (logarithms, stride, step_stride) = grid.home();
    with_sized_access!(shape, access => {
        let (packs, zero) = (access.packs(), access.splat(0.0));
        let (mut lowest, mut lowest_scale) = (zero, zero);
        for (t, row) in rows.chunks_exact_mut(packs + 1).take(steps).enumerate() {
            let logarithms = &logarithms[t * step_stride..][..=(packs - 1) * stride];
            let scale = top_logarithm(access, logarithms, stride).ceil();
            for (pack, out) in row[..packs].iter_mut().enumerate() {
                let (mantissa, exponent) = exp2(access.load(&logarithms[pack * stride]));
                let exponent = exponent - scale;
                *out = *narrow(mantissa, exponent, 0.0, LOWEST_WEIGHT.into());
                lowest = exponent.simd_gt(f64::NEG_INFINITY).select(lowest.min(exponent), lowest);
            }
            (row[packs], lowest_scale) = (*scale, lowest_scale.min(scale));
        }
        lowest.reduce_min() >= LOWEST_WEIGHT.into() && lowest_scale.reduce_min() >= OUTLIER
    })
}

#[inline(always)]
fn top_logarithm<S: Simd, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    logarithms: &[Pack],
    stride: usize,
) -> Vector<S> {
    access.top_of(
        #[inline(always)]
        |pack| access.load(&logarithms[pack * stride]),
    )
}

/// Writes one row of weights, wide or for the best paths as its size says, from their logarithms,
/// which are `stride` packs apart.
#[inline(always)]
pub(crate) fn weigh_logarithms<S: Simd, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    logarithms: &[Pack],
    stride: usize,
    row: &mut [Pack],
) {
    let (packs, zero) = (access.packs(), access.splat(0.0));
    // One likely state spares a single sequence the search across its pack.
    let scale = if SINGLE && access.load(&logarithms[0]).simd_ge(OUTLIER).any_true() {
        zero
    } else {
        let top = top_logarithm(access, logarithms, stride);
        top.simd_lt(OUTLIER).select(top.ceil(), zero)
    };
    if let Some(last) = row.last_mut() {
        *last = *scale;
    }
    if row.len() == packs + 1 {
        for (pack, out) in row[..packs].iter_mut().enumerate() {
            *out = *(access.load(&logarithms[pack * stride]) - scale);
        }
        return;
    }
    let (mantissas, exponents) = access.planes_mut(row);
    for pack in 0..packs {
        let (mantissa, exponent) = exp2(access.load(&logarithms[pack * stride]) - scale);
        // Even a zero's mantissa must be a number, as it may be multiplied by 0.
        (mantissas[pack], exponents[pack]) = (*mantissa.max_precise(0.5), *exponent);
    }
}
