//! The algebra of likelihoods in plain floats, for blocks whose values stay close together.
//!
//! It keeps every prior and β within 2²⁰⁰ of its row's scale, and takes only weights within 2⁶⁰⁰
//! of theirs. No product of the three can then underflow, so it does the work of the wide algebra
//! in half the memory. A block that breaks the rule is reported, and done again in wide range.

use std::cell::Cell;

use fearless_simd::prelude::*;

use super::product::Sum;
use super::{Access, Matrix, with_access, with_sized_access};
use crate::engine::vector::pack::{LANES, Pack, Vector, narrow, power_of_two, widen};
use crate::engine::vector::shape::Shape;
use crate::recursion::Algebra;

/// The least exponent of a prior or β, relative to its row's scale.
const LOWEST_VALUE: i32 = -200;

/// The least exponent of an emission weight that is not zero.
pub(crate) const LOWEST_WEIGHT: i32 = -600;

/// Totals start from this, so that the least entries of a matrix make no subnormal number.
pub(super) const SEED: f64 = power_of_two(-1000);

/// A total above this owes nothing to its seed, and what brings it back near 1 leaves ξ in range.
const TRUSTED: f64 = power_of_two(-500);

pub(super) struct Plain<'a, S, const SINGLE: bool, const PACKS: usize, const BACK: bool> {
    access: Access<S, SINGLE, PACKS>,
    /// Room for one plane.
    plane: &'a mut [Pack],
    /// How many more tiles may fail in pairs, before the rest of the block does without them.
    tries: usize,
    /// Whether some value has left the range.
    pub(super) broken: bool,
}

impl<'a, S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool>
    Plain<'a, S, SINGLE, PACKS, BACK>
{
    #[inline(always)]
    pub(super) fn new(access: Access<S, SINGLE, PACKS>, plane: &'a mut [Pack]) -> Self {
        Self { access, plane, tries: 1 + access.packs() / 32, broken: false }
    }

    /// Writes values · matrix to `out`, and returns the least total.
    #[inline(always)]
    fn product(&mut self, values: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) -> Vector<S> {
        let (access, sum) = (self.access, Sum { seed: SEED, excess: 0 });
        // Only whole matrices are tried in plain floats for these.
        if const { PACKS > 0 || SINGLE } {
            return access.dense_product(sum, values, matrix, out);
        }
        if const { S::f64s::LEN == LANES }
            && let (Some(pairs), 1..) = (&matrix.store.pairs, self.tries)
        {
            let (values, matrix) = ((values, &mut *self.plane), (matrix, pairs));
            return access.load(&access.any_size().paired_product(
                sum,
                values,
                matrix,
                out,
                &mut self.tries,
            ));
        }
        access.product::<_, BACK>(sum, values, matrix, out)
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool> Algebra
    for Plain<'_, S, SINGLE, PACKS, BACK>
{
    type Cell = Pack;
    type Matrix<'m> = &'m Matrix<'m>;

    #[inline(always)]
    fn width(&self) -> usize {
        self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        multiply(self.access, left, right, out);
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], &matrix: &Matrix<'_>, out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        let (values, scale) = out[..=packs].split_at_mut(packs);
        let least = self.product(&row[..packs], matrix, values);
        scale[0] = row[packs];
        if least.simd_lt(power_of_two(LOWEST_VALUE)).any_true() {
            let exponent = widen(access.top(values), 0.0).1;
            let factor = narrow(access.splat(1.0), -exponent, 0.0, -1000.0);
            for value in values {
                *value = *(access.load(value) * factor);
            }
            scale[0] = *(access.load(&row[packs]) + exponent);
            self.broken |= (least.simd_lt(TRUSTED)
                | (least * factor).simd_lt(power_of_two(LOWEST_VALUE)))
            .any_true();
        }
    }
}

/// out = left · right, for rows of plain floats. Of a wider `right`, the last states count.
#[inline(always)]
pub(super) fn multiply<S: Simd, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    left: &[Pack],
    right: &[Pack],
    out: &mut [Pack],
) {
    let packs = access.packs();
    let (left, right, out) =
        (&left[..=packs], &right[right.len() - (packs + 1)..][..=packs], &mut out[..=packs]);
    for pack in 0..packs {
        out[pack] = *(access.load(&left[pack]) * access.load(&right[pack]));
    }
    out[packs] = *(access.load(&left[packs]) + access.load(&right[packs]));
}

/// Writes a wide row as a plain one, if it is well within range. `zeros` lets values be zero.
pub(crate) fn to_plain(shape: Shape, wide: &[Pack], plain: &mut [Pack], zeros: bool) -> bool {
    // A mantissa may be as small as 2⁻⁶⁴.
    let lowest = f64::from(LOWEST_VALUE + 66);
    with_access!(shape, access => {
        let ((mantissas, exponents), mut lost) = (access.planes(wide), false);
        let top = access.top(exponents);
        for pack in 0..access.packs() {
            let exponent = access.load(&exponents[pack]) - top;
            plain[pack] = *narrow(access.load(&mantissas[pack]), exponent, 0.0, lowest);
            let low = exponent.simd_lt(lowest);
            lost |= if zeros { low & exponent.simd_gt(f64::NEG_INFINITY) } else { low }.any_true();
        }
        plain[access.packs()] = *(access.load(&wide[2 * access.packs()]) + top);
        !lost
    })
}

/// Makes the first `rows` plain rows of a table wide, in place, and multiplies them by 2^offset.
pub(crate) fn to_wide(shape: Shape, table: &mut [Pack], rows: usize, offset: f64) {
    with_sized_access!(shape, access => {
        let packs = access.packs();
        // From the end, so that nothing is overwritten before it is read.
        for row in (0..rows).rev() {
            let (from, to) = (row * (packs + 1), row * (2 * packs + 1));
            let cells = Cell::from_mut(&mut table[..to + 2 * packs + 1]).as_slice_of_cells();
            let (plain, (mantissas, rest)) = (&cells[from..][..=packs], cells[to..].split_at(packs));
            let exponents = &rest[..=packs];
            exponents[packs].set(plain[packs].get());
            for pack in (0..packs).rev() {
                let (mantissa, exponent) = widen(access.load(&plain[pack].get()), offset);
                mantissas[pack].set(*mantissa);
                exponents[pack].set(*exponent);
            }
        }
    });
}
