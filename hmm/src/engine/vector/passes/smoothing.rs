//! γ, from the two sweeps.

use fearless_simd::prelude::*;

use super::Job;
use super::output::{write_cells, write_steps};
use super::sweeps::{Keep, Sweeps, Swept};
use crate::engine::vector::Kernel;
use crate::engine::vector::algebra::with_sized_access;

use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack, VAST_EXPONENT, power_of_two};
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::Layout;

/// The exponent that the largest α·β of a step is given, so that a γ near the least float survives.
const RAISED: i32 = 400;

/// A smaller γ is taken as zero, since subnormal numbers are slow.
const LEAST_GAMMA: f64 = power_of_two(-1020);

/// How γ is to stand in the grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// In the layout's own order.
    Home,
    /// Step after step, in the space of the layout's own order.
    Steps,
}

/// A block whose γ is in the grid.
pub(super) struct Smoothed<'a> {
    pub(super) swept: Swept<'a>,
    /// For each step, what turns α·β into γ: an exponent to take away, and then a factor. The
    /// factor holds the lane's weight, and is 0 past the lane's end.
    pub(super) norms: &'a [[Pack; 2]],
    /// Each float's lane's length, less the block's first step.
    pub(super) remaining: Pack,
}

type Visit<'v, 'l> = dyn FnMut(Smoothed<'_>, &mut [Lane<'l>], &mut Grid<'_>, &mut [Pack]) + 'v;

/// Runs both sweeps, and hands each block's γ times its lane's weight to `visit`, last first.
/// `visit` gets scratch space of `extra` packs.
pub(super) fn smooth<'l>(
    job: &Job<'_>,
    lanes: &mut [Lane<'l>],
    (weights, order): (Pack, Order),
    extra: usize,
    visit: &mut Visit<'_, 'l>,
) {
    let (shape, len) = (job.shape, lanes[0].len);
    let block = job.block(len);
    // Looking symbols up again is quicker than fetching their weights from far memory.
    let cheap = matches!(job.kernel, Some(Kernel::Symbols(_))) && len * shape.width() > 4096;
    let keep = if cheap { Keep::Alpha } else { Keep::AlphaAndWeights };
    let size = Sweeps::backward_size(job, block) + 2 * block + extra;
    Sweeps::with(job, lanes, keep, size, |mut sweeps, lanes, mut scratch| {
        let (norms, extra) = (scratch.take(2 * block).as_chunks_mut().0, scratch.take(extra));
        sweeps.forward(lanes);
        sweeps.backward(lanes, &mut scratch, &mut |swept, lanes, grid| {
            let len =
                |lane: usize| lanes.get(lane % shape.lanes()).map_or(0.0, |lane| lane.len as f64);
            let remaining = std::array::from_fn(|lane| len(lane) - swept.loaded.steps.start as f64);
            let norms = &mut norms[..swept.loaded.steps.len()];
            let gamma = if swept.shape.plain { plain_gamma } else { gamma };
            let out = match (order, shape.layout) {
                (Order::Steps, Layout::Lanes) => (&mut *grid.by_state, 1, shape.states),
                _ => grid.home(),
            };
            let lowest = gamma(&swept, (weights, remaining), norms, out);
            for (lane, _) in
                lanes.iter_mut().zip(lowest).filter(|(_, lowest)| *lowest < -VAST_EXPONENT)
            {
                lane.piece.blurred = true;
            }
            visit(Smoothed { swept, norms, remaining }, lanes, grid, extra);
        });
    });
}

/// γₜ(i) = αₜ(i)·βₜ(i) / Σⱼ αₜ(j)·βₜ(j). Returns each lane's lowest exponent of such a sum.
fn gamma(
    swept: &Swept<'_>,
    (weights, remaining): (Pack, Pack),
    norms: &mut [[Pack; 2]],
    (out, pack_stride, step_stride): (&mut [Pack], usize, usize),
) -> Pack {
    let shape = swept.shape;
    with_sized_access!(shape, access => {
        let (zero, weights) = (access.splat(0.0), access.load(&weights));
        let (mut lowest, mut remaining) = (zero, access.load(&remaining));
        let (packs, width) = (access.packs(), 2 * access.packs() + 1);
        // A single sequence waits on each search across its pack, so its steps go through them together.
        let together = if access.is_single() { 16 } else { 1 };
        for (group, norms) in norms.chunks_mut(together).enumerate() {
            let first = group * together;
            let rows = |t: usize| (&swept.alpha[(first + t) * width..][..width], &swept.beta[(first + t) * width..][..width]);
            let out = &mut out[first * step_stride..];
            for (t, norm) in norms.iter_mut().enumerate() {
                norm[0] = *access.top_of_product(rows(t).0, rows(t).1);
            }
            for (t, norm) in norms.iter_mut().enumerate() {
                let (alpha, beta) = rows(t);
                let (top, mut total) = (access.load(&norm[0]), zero);
                for pack in 0..packs {
                    let joint = access.plain_product(alpha, beta, pack, top, RAISED.into());
                    (out[t * step_stride + pack * pack_stride], total) = (*joint, total + joint);
                }
                norm[1] = *access.finish_sum(total);
            }
            for (t, norm) in norms.iter_mut().enumerate() {
                let (top, total) = (access.load(&norm[0]), access.load(&norm[1]));
                let live = remaining.simd_gt(0.0) & total.simd_gt(0.0);
                let (share, least) = (live.select(access.splat(1.0) / total, zero), total * LEAST_GAMMA);
                for pack in 0..packs {
                    let gamma = &mut out[t * step_stride + pack * pack_stride];
                    *gamma = *(access.load(gamma).simd_ge(least).select(access.load(gamma), zero) * share * weights);
                }
                // The weight comes last, since a light one would underflow beside the raised total.
                norm[1] = *(share * power_of_two(RAISED) * weights);
                (lowest, remaining) = (lowest.min(live.select(top, zero)), remaining - 1.0);
            }
        }
        *lowest
    })
}

/// As [`gamma`], for plain rows.
fn plain_gamma(
    swept: &Swept<'_>,
    (weights, remaining): (Pack, Pack),
    norms: &mut [[Pack; 2]],
    (out, pack_stride, step_stride): (&mut [Pack], usize, usize),
) -> Pack {
    with_sized_access!(swept.shape, access => {
        let (zero, weights, packs) = (access.splat(0.0), access.load(&weights), access.packs());
        let mut remaining = access.load(&remaining);
        let rows = swept.alpha.chunks_exact(packs + 1).zip(swept.beta.chunks_exact(packs + 1));
        for (t, (norm, (alpha, beta))) in norms.iter_mut().zip(rows).enumerate() {
            let mut total = zero;
            for pack in 0..packs {
                total += access.load(&alpha[pack]) * access.load(&beta[pack]);
            }
            let total = access.finish_sum(total);
            let factor = (remaining.simd_gt(0.0) & total.simd_gt(0.0)).select(weights / total, zero);
            let out = &mut out[t * step_stride..][..=(packs - 1) * pack_stride];
            for pack in 0..packs {
                out[pack * pack_stride] = *(access.load(&alpha[pack]) * access.load(&beta[pack]) * factor);
            }
            (*norm, remaining) = ([*zero, *factor], remaining - 1.0);
        }
    });
    [0.0; LANES]
}

/// Writes γ for each piece's own steps, step after step.
pub(crate) fn write_posteriors(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let (shape, states) = (job.shape, job.shape.states);
    smooth(job, lanes, ([1.0; LANES], Order::Steps), 0, &mut |smoothed, lanes, grid, _| {
        let steps = smoothed.swept.loaded.steps;
        if shape.layout == Layout::Lanes {
            return write_steps(shape, lanes, (steps, states), grid.by_state, |gamma| gamma);
        }
        let overlap = lanes[0].piece.overlap();
        let from = steps.start.max(overlap);
        let out = &mut lanes[0].out()[(from - overlap) * states..(steps.end - overlap) * states];
        write_cells(shape, &grid.by_cell[(from - steps.start) * shape.packs()..], out);
    });
}
