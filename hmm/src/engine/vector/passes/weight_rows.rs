//! From the logarithms of emission weights to rows of each form.

use fearless_simd::prelude::*;

use crate::engine::vector::algebra::{Access, LOWEST_WEIGHT, with_sized_lanes};
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{
    LANES, Pack, Vector, each_lane, exp2, for_each_column, only, power_of_two, splat, times_power,
};
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::vectorised;
use crate::number::Wide;

/// Where even the likeliest state's logarithm is below this, it moves to the row's scale, so that
/// an outlier does not round away the differences between states.
const OUTLIER: f64 = -power_of_two(16);

/// Turns a grid of logarithms into the rows of some steps, which are plain if the shape is and they
/// can be. If they are not, it gives the highest logarithm in each lane of the grid.
pub(super) fn write_rows(
    shape: Shape,
    grid: &mut Grid<'_>,
    steps: usize,
    rows: &mut [Pack],
) -> Option<Pack> {
    // Eight steps of a single sequence go as eight lanes would, so that no pack is partly empty.
    let (mut form, groups) =
        (Shape { layout: Layout::Lanes, ..shape }, (steps * shape.lanes()).div_ceil(LANES));
    let (logarithms, stride) = (&*grid.by_state, grid.stride);
    let in_lanes = if shape.layout == Layout::Lanes { &mut *rows } else { &mut *grid.by_cell };
    form.plain = form.plain
        && write_plain(form, (logarithms, stride), &mut in_lanes[..groups * form.width()]);
    let (width, in_lanes) = (form.width(), &mut in_lanes[..groups * form.width()]);
    let highest = (!form.plain).then(|| write_any(form, (logarithms, stride), in_lanes));
    if shape.layout == Layout::Single {
        let shape = shape.with_plain(form.plain);
        part_steps(shape, &grid.by_cell[..groups * width], &mut rows[..steps * shape.width()]);
    }
    highest
}

/// Writes rows in lanes that hold any weights, and gives each lane's highest logarithm.
fn write_any(shape: Shape, (logarithms, stride): (&[Pack], usize), rows: &mut [Pack]) -> Pack {
    with_sized_lanes!(shape, access => {
        let mut highest = access.splat(0.0);
        for (t, row) in rows.chunks_exact_mut(shape.width()).enumerate() {
            let top = top_logarithm(access, &logarithms[t..], stride);
            weigh_below(access, (&logarithms[t..], stride), top, row);
            highest = highest.max(top);
        }
        *highest
    })
}

/// Makes the rows of a single sequence from rows that have a step in each lane.
fn part_steps(shape: Shape, in_lanes: &[Pack], rows: &mut [Pack]) {
    let (states, packs, width, planes) =
        (shape.states, shape.packs(), shape.width(), shape.planes());
    let zeros = if shape.plain { [0.0; 2] } else { shape.paths.floats(Wide::ZERO) }
        .map(|zero| [zero; LANES]);
    let groups = in_lanes.chunks_exact(planes * states + 1).zip(rows.chunks_mut(LANES * width));
    vectorised!(shape.instructions, simd => for (group, rows) in groups {
        let mut steps = 0;
        for (row, &scale) in rows.chunks_exact_mut(width).zip(&group[planes * states]) {
            (row[width - 1], steps) = (*splat(simd, scale), steps + 1);
        }
        for (plane, zero) in zeros[..planes].iter().enumerate() {
            for (pack, eight) in group[plane * states..][..states].chunks(LANES).enumerate() {
                let square = each_lane!(state => eight.get(state).unwrap_or(zero));
                let rows = &mut rows[plane * packs + pack..];
                for_each_column(simd, square, steps, #[inline(always)] |step, column| rows[step * width] = *column);
            }
        }
    });
}

/// Writes plain rows in lanes, and says whether they could hold the weights.
fn write_plain(shape: Shape, (logarithms, stride): (&[Pack], usize), rows: &mut [Pack]) -> bool {
    with_sized_lanes!(shape, access => {
        let (packs, zero) = (access.packs(), access.splat(0.0));
        let (mut lowest, mut widest_scale) = (zero, zero);
        let of_step = |t: usize| &logarithms[t..][..=(packs - 1) * stride];
        for (t, row) in rows.chunks_exact_mut(packs + 1).enumerate() {
            let logarithms = of_step(t);
            let scale = top_logarithm(access, logarithms, stride).ceil();
            // A zero is raised to the one power that `times_power` turns back into zero.
            let (zero_at, mut least) = (scale - 1023.0, scale);
            for (pack, out) in row[..packs].iter_mut().enumerate() {
                let logarithm = access.load(&logarithms[pack * stride]);
                let (mantissa, exponent) = exp2(logarithm.max(zero_at));
                (*out, least) = (*times_power(mantissa, exponent, -scale), least.min(logarithm));
            }
            (row[packs], lowest) = (*scale, lowest.min(least - scale));
            widest_scale = widest_scale.max(scale.abs());
        }
        if lowest.reduce_min() == f64::NEG_INFINITY {
            // A zero is no loss, but it hides the least of the other weights.
            lowest = zero;
            for (t, row) in rows.chunks_exact(packs + 1).enumerate() {
                for logarithm in of_step(t).iter().step_by(stride) {
                    let relative = access.load(logarithm) - access.load(&row[packs]);
                    lowest = lowest.min(only(relative.simd_gt(f64::NEG_INFINITY), relative));
                }
            }
        }
        lowest.reduce_min() >= LOWEST_WEIGHT.into() && widest_scale.reduce_max() <= -OUTLIER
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

/// Writes one wide row of a single sequence from the logarithms of its weights.
#[inline(always)]
pub(crate) fn weigh_logarithms<S: Simd, const PACKS: usize>(
    access: Access<S, true, PACKS>,
    logarithms: &[Pack],
    row: &mut [Pack],
) {
    // One likely state spares it the search across its pack.
    let is_ordinary = access.load(&logarithms[0]).simd_ge(OUTLIER).any_true();
    let top = if is_ordinary { access.splat(0.0) } else { access.top(logarithms) };
    weigh_below(access, (logarithms, 1), top, row);
}

/// Writes one row of weights, wide or for the best paths as its size says, from their logarithms,
/// which are `stride` packs apart.
#[inline(always)]
fn weigh_below<S: Simd, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    (logarithms, stride): (&[Pack], usize),
    top: Vector<S>,
    row: &mut [Pack],
) {
    let (packs, scale) = (access.packs(), only(top.simd_lt(OUTLIER), top.ceil()));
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
