//! Σₜ αₜ(i)/P · onwardₜ₊₁(j), edge by edge.

use fearless_simd::prelude::*;

use super::moves::{LIFTED, Moves};
use crate::engine::vector::algebra::{Access, Sparse, with_access};
use crate::engine::vector::pack::{Pack, narrow};

/// Adds to a pack of `sums` for each entry of the backward matrix. From wide rows, the sum also
/// has the exponent of aᵢⱼ, without which it could overflow.
pub(super) fn add_edge_products(moves: Moves<'_>, a_back: Sparse<'_>, sums: &mut [Pack]) {
    with_access!(moves.shape, access => add_all(access, moves, a_back, sums));
}

#[inline(always)]
fn add_all<S: Simd, const SINGLE: bool>(
    access: Access<S, SINGLE>,
    moves: Moves<'_>,
    a_back: Sparse<'_>,
    sums: &mut [Pack],
) {
    for pack in 0..access.packs() {
        let sums = &mut sums[a_back.span(pack)];
        let mut entries = (0..sums.len()).map(|index| access.listed(a_back, pack, index));
        // The edges of a state go together, as far as their sums fit in registers.
        let most = if S::f64s::LEN > 2 { 4 } else { 1 };
        for sums in sums.chunks_mut(most) {
            match sums.len() {
                2 if const { S::f64s::LEN > 2 } => {
                    add::<_, _, 2>(access, moves, pack, &mut entries, sums)
                }
                3 if const { S::f64s::LEN > 2 } => {
                    add::<_, _, 3>(access, moves, pack, &mut entries, sums)
                }
                4 if const { S::f64s::LEN > 2 } => {
                    add::<_, _, 4>(access, moves, pack, &mut entries, sums)
                }
                _ => add::<_, _, 1>(access, moves, pack, &mut entries, sums),
            }
        }
    }
}

#[inline(always)]
fn add<'a, S: Simd, const SINGLE: bool, const EDGES: usize>(
    access: Access<S, SINGLE>,
    moves: Moves<'_>,
    pack: usize,
    entries: &mut impl Iterator<Item = &'a [f64]>,
    sums: &mut [Pack],
) {
    let entries: [&[f64]; EDGES] = std::array::from_fn(|_| entries.next().unwrap_or_default());
    let mut totals = [access.splat(0.0); EDGES];
    if moves.shape.plain {
        for step in moves.iter() {
            let alpha = step.plain_alpha(access, pack);
            for (total, entry) in totals.iter_mut().zip(entries) {
                *total = alpha.mul_add(access.sources(step.onward, entry), *total);
            }
        }
    } else {
        for step in moves.iter() {
            let (alpha, onward) = (step.wide_alpha(access, pack), access.planes(step.onward));
            for (total, entry) in totals.iter_mut().zip(entries) {
                let exponent = access.sources(onward.1, entry) - access.load(step.onward_shift());
                let exponent = exponent + alpha.1 + access.float(entry, 1);
                let term = narrow(access.sources(onward.0, entry), exponent, LIFTED, -1180.0);
                *total = alpha.0.mul_add(term, *total);
            }
        }
    }
    for (sum, total) in sums.iter_mut().zip(totals) {
        *sum = *(access.load(sum) + total);
    }
}
