//! The algebra of likelihoods: every state has a mantissa and an exponent of its own.
//!
//! A sparse matrix aligns exponents edge by edge. A dense one aligns the whole row to its largest
//! exponent, multiplies plain floats, and then checks each result: one so small that what the
//! alignment dropped could matter is done again edge by edge. So every value keeps its 53 bits,
//! however far below the others it falls.

use fearless_simd::prelude::*;

use super::maxima::Largest;
use super::product::{NARROW, Sum};
use super::{Access, Matrix, Sparse};
use crate::engine::vector::pack::{LANES, Pack, Vector, bits, narrow, power_of_two, widen};
use crate::engine::vector::symbols::LIFT;
use crate::recursion::Algebra;

/// The exponent that a dense product gives the largest value of a row.
const TOP: i32 = 600;

/// A dense product drops the values whose exponent is further than this below the largest.
const DROPPED: f64 = -1500.0;

/// Values no further than this below the largest cannot underflow, even times the least entry.
const LOSSLESS: f64 = -540.0;

/// A total above this is more than 2⁶⁰ times all that can have been dropped from it.
const TRUSTED: f64 = power_of_two(-744);

/// Totals above this serve as mantissas just as they are, so most steps extract no exponent.
const LEVEL: f64 = power_of_two(-64);

/// A sparse product leaves a row's exponents alone while the largest is within this of zero.
const NEAR: f64 = power_of_two(20);

/// What the bits of a dense total carry beyond its value.
const EXCESS: u64 = ((TOP + LIFT) as u64) << 52;

pub(crate) struct Sums<'a, S, const SINGLE: bool, const PACKS: usize> {
    pub(crate) access: Access<S, SINGLE, PACKS>,
    /// One plane of the row that is being propagated, relative to its largest exponent.
    pub(crate) aligned: &'a mut [Pack],
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Algebra for Sums<'_, S, SINGLE, PACKS> {
    type Cell = Pack;
    type Matrix<'m> = Matrix<'m>;

    #[inline(always)]
    fn width(&self) -> usize {
        2 * self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        let (access, packs, width) = (self.access, self.access.packs(), self.width());
        let (left, right) = (&left[..width], &right[..width]);
        out[2 * packs] = *(access.load(&left[2 * packs]) + access.load(&right[2 * packs]));
        let (left, right, out) =
            (access.planes(left), access.planes(right), access.planes_mut(out));
        for pack in 0..packs {
            out.0[pack] = *(access.load(&left.0[pack]) * access.load(&right.0[pack]));
            out.1[pack] = *(access.load(&left.1[pack]) + access.load(&right.1[pack]));
        }
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        let (aligned, (mantissas, exponents)) = (&mut self.aligned[..packs], access.planes(row));
        let top = access.top(exponents);
        let dense = match matrix {
            Matrix::Dense(dense) => dense,
            Matrix::Sparse(sparse) => {
                out[2 * packs] = row[2 * packs];
                // As a branch, so that a step does not wait for its largest exponent.
                return match (sparse.degree, top.abs().simd_le(NEAR).all_true()) {
                    (2, true) => {
                        access.sparse_product(mantissas, exponents, sparse.of_degree::<2>(), out)
                    }
                    (3, true) if const { S::f64s::LEN > 2 } => {
                        access.sparse_product(mantissas, exponents, sparse.of_degree::<3>(), out)
                    }
                    _ => self.finish_apart(row, matrix, out),
                };
            }
        };
        out[2 * packs] = *(access.load(&row[2 * packs]) + top);
        let (out_mantissas, out_exponents) = access.planes_mut(out);
        for pack in 0..packs {
            let exponent = access.load(&exponents[pack]) - top;
            aligned[pack] = *narrow(access.load(&mantissas[pack]), exponent, TOP.into(), DROPPED);
            out_exponents[pack] = *access.splat(0.0);
        }
        let least =
            access.dense_product(Sum { seed: 0.0, excess: EXCESS }, aligned, dense, out_mantissas);
        if least.simd_ge(LEVEL * power_of_two(TOP + LIFT)).all_true() {
            return;
        }
        if least.simd_lt(TRUSTED).any_true() {
            return self.finish_apart(row, matrix, out);
        }
        for (mantissa, exponent) in out_mantissas.iter_mut().zip(out_exponents) {
            let value = widen(unwrapped(access.load(mantissa)), (-TOP - LIFT).into());
            (*mantissa, *exponent) = (*value.0, *value.1);
        }
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Sums<'_, S, SINGLE, PACKS> {
    /// Calls the rarer ways to finish a product, which every size and sweep shares.
    #[inline(always)]
    fn finish_apart(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) {
        let access = self.access.any_size();
        if PACKS == 0 {
            return access.finish_by_edges(row, matrix, self.aligned, out);
        }
        // It gets copies, so that the rows themselves can stay in registers.
        let (mut plane, mut copy) = ([[0.0; LANES]; PACKS], [[0.0; LANES]; 2 * NARROW + 1]);
        let (copy, out) = (&mut copy[..2 * PACKS + 1], &mut out[..2 * PACKS + 1]);
        copy.copy_from_slice(out);
        access.finish_by_edges(row, matrix, &mut plane, copy);
        out.copy_from_slice(copy);
    }
}

impl<S: Simd, const SINGLE: bool> Access<S, SINGLE> {
    /// Does the whole of a sparse product. Of a dense one, whose totals are in `out`, it redoes
    /// those that cannot be trusted.
    #[inline(never)]
    fn finish_by_edges(
        self,
        row: &[Pack],
        matrix: Matrix<'_>,
        plane: &mut [Pack],
        out: &mut [Pack],
    ) {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let (packs, (mantissas, exponents)) = (self.packs(), self.planes(row));
                let (shift, lowered, mut lossy) =
                    (self.shift(exponents, matrix), &mut plane[..packs], false);
                out[2 * packs] = *(self.load(&row[2 * packs]) + shift);
                for (lowered, exponent) in lowered.iter_mut().zip(exponents) {
                    let exponent = self.load(exponent) - shift;
                    lossy |= (exponent.simd_lt(LOSSLESS) & exponent.simd_gt(f64::NEG_INFINITY))
                        .any_true();
                    *lowered = *exponent;
                }
                let sparse = if lossy || !matrix.is_dense() { Some(matrix.sparse()) } else { None };
                let (out_mantissas, out_exponents) = self.planes_mut(out);
                for pack in 0..packs {
                    let total = unwrapped(self.load(&out_mantissas[pack]));
                    let (mantissa, exponent) = match sparse {
                        Some(sparse) if !matrix.is_dense() || total.simd_lt(TRUSTED).any_true() => {
                            normalised(self.sum_over_edges(mantissas, lowered, sparse, pack))
                        }
                        _ => widen(total, (-TOP - LIFT).into()),
                    };
                    (out_mantissas[pack], out_exponents[pack]) = (*mantissa, *exponent);
                }
            },
        );
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// What propagating a row takes from its exponents, and adds to its scale.
    #[inline(always)]
    pub(crate) fn shift(self, exponents: &[Pack], matrix: Matrix<'_>) -> Vector<S> {
        let top = self.top(exponents);
        if matrix.is_dense() { top } else { top.abs().simd_le(NEAR).select(self.splat(0.0), top) }
    }

    #[inline(always)]
    fn sparse_product<const DEGREE: usize>(
        self,
        mantissas: &[Pack],
        exponents: &[Pack],
        sparse: Sparse<'_, DEGREE>,
        out: &mut [Pack],
    ) {
        let ((out_mantissas, out_exponents), mut least) = (self.planes_mut(out), self.splat(1.0));
        for pack in 0..self.packs() {
            let (total, exponent) = self.sum_over_edges(mantissas, exponents, sparse, pack);
            (out_mantissas[pack], out_exponents[pack]) = (*total, *exponent);
            least = total.simd_gt(0.0).select(least.min(total), least);
        }
        if least.simd_lt(LEVEL).any_true() {
            for (mantissa, exponent) in out_mantissas.iter_mut().zip(out_exponents) {
                let value = normalised((self.load(mantissa), self.load(exponent)));
                (*mantissa, *exponent) = (*value.0, *value.1);
            }
        }
    }

    /// Σᵢ row(i)·matrix(i, j) for one pack of targets, as a total times 2 to the exponent of each
    /// target's largest term.
    #[inline(always)]
    fn sum_over_edges<const DEGREE: usize>(
        self,
        mantissas: &[Pack],
        exponents: &[Pack],
        sparse: Sparse<'_, DEGREE>,
        pack: usize,
    ) -> (Vector<S>, Vector<S>) {
        let largest = self.over_edges(Largest::PLAIN, exponents, (sparse, 1), pack);
        let mut total = self.splat(0.0);
        for entry in self.entries(sparse, pack) {
            // Where every term is zero this is NaN, which `narrow` drops.
            let exponent = self.sources(exponents, entry) + self.float(entry, 1) - largest;
            let value = narrow(self.sources(mantissas, entry), exponent, 0.0, -200.0);
            total = value.mul_add(self.float(entry, 0), total);
        }
        (total, largest)
    }

    /// The largest exponent of left(i)·right(i).
    #[inline(always)]
    pub(crate) fn top_of_product(self, left: &[Pack], right: &[Pack]) -> Vector<S> {
        let (left, right) = (self.planes(left).1, self.planes(right).1);
        self.top_of(
            #[inline(always)]
            |pack| self.load(&left[pack]) + self.load(&right[pack]),
        )
    }

    /// One pack of left(i)·right(i)·2^(offset − top), as plain floats.
    #[inline(always)]
    pub(crate) fn plain_product(
        self,
        left: &[Pack],
        right: &[Pack],
        pack: usize,
        top: Vector<S>,
        offset: f64,
    ) -> Vector<S> {
        let ((left_mantissas, left_exponents), (mantissas, exponents)) =
            (self.planes(left), self.planes(right));
        let exponent = self.load(&left_exponents[pack]) + self.load(&exponents[pack]) - top;
        narrow(
            self.load(&left_mantissas[pack]) * self.load(&mantissas[pack]),
            exponent,
            offset,
            -750.0 - offset,
        )
    }
}

/// A dense total, as it was before it was stored.
#[inline(always)]
fn unwrapped<S: Simd>(stored: Vector<S>) -> Vector<S> {
    (bits(stored) + EXCESS).bitcast()
}

/// The same value with a mantissa in [½, 1).
#[inline(always)]
fn normalised<S: Simd>((total, exponent): (Vector<S>, Vector<S>)) -> (Vector<S>, Vector<S>) {
    let (mantissa, rest) = widen(total, 0.0);
    (mantissa, exponent + rest)
}

/// Σᵢ α(i)·end(i), as a mantissa and an exponent.
#[inline(always)]
pub(super) fn total<S: Simd, const SINGLE: bool>(
    access: Access<S, SINGLE>,
    alpha: &[Pack],
    end: &[Pack],
) -> (Vector<S>, Vector<S>) {
    let (top, mut total) = (access.top_of_product(alpha, end), access.splat(0.0));
    for pack in 0..access.packs() {
        total += access.plain_product(alpha, end, pack, top, 0.0);
    }
    (access.finish_sum(total), top)
}
