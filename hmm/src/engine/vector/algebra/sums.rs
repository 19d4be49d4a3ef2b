//! The algebra of likelihoods: every state has a mantissa and an exponent of its own.
//!
//! A sparse matrix aligns exponents edge by edge. A dense one aligns the whole row to its largest
//! exponent, multiplies plain floats, and then checks each result: one so small that what the
//! alignment dropped could matter is done again edge by edge. So every value keeps its 53 bits,
//! however far below the others it falls.

use fearless_simd::prelude::*;

use super::band::Band;
use super::matrix::Form;
use super::maxima::Largest;
use super::product::{Edgewise, NARROW, Sum};
use super::sweep::SMALL_ROW;
use super::{Access, Matrix, Sparse, rarely};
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

/// A step of at most three terms to a state shrinks a mantissa by at most 2⁴, so this many leave
/// it above [`LEVEL`].
const UNCHECKED_STEPS: usize = 15;

/// `BACK` is the direction of the matrices.
pub(crate) struct Sums<'a, S, const SINGLE: bool, const PACKS: usize, const BACK: bool> {
    access: Access<S, SINGLE, PACKS>,
    /// One plane of the row that is being propagated, relative to its largest exponent.
    aligned: &'a mut [Pack],
    /// The steps that may pass before the mantissas of a product by edges are normalised.
    unchecked: usize,
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool> Algebra
    for Sums<'_, S, SINGLE, PACKS, BACK>
{
    type Cell = Pack;
    type Matrix<'m> = &'m Matrix<'m>;

    #[inline(always)]
    fn width(&self) -> usize {
        2 * self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        let (access, packs, scale) = (self.access, self.access.packs(), right.len() - 1);
        out[2 * packs] = *(access.load(&left[2 * packs]) + access.load(&right[scale]));
        let right = (&right[scale / 2 - packs..][..packs], &right[scale - packs..][..packs]);
        let (left, out) = (access.planes(left), access.planes_mut(out));
        for pack in 0..packs {
            out.0[pack] = *(access.load(&left.0[pack]) * access.load(&right.0[pack]));
            out.1[pack] = *(access.load(&left.1[pack]) + access.load(&right.1[pack]));
        }
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], &matrix: &Matrix<'_>, out: &mut [Pack]) {
        let is_done = if const { PACKS <= if SINGLE { 1 } else { NARROW } } && matrix.is_dense() {
            self.dense_product(row, matrix, out)
        } else {
            self.sparse_product(row, matrix, out)
        };
        if !is_done {
            self.finish_apart(row, matrix, out);
        }
    }
}

impl<'a, S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool>
    Sums<'a, S, SINGLE, PACKS, BACK>
{
    #[inline(always)]
    pub(crate) fn new(access: Access<S, SINGLE, PACKS>, aligned: &'a mut [Pack]) -> Self {
        Self { access, aligned, unchecked: 0 }
    }

    /// Says whether every total can be trusted.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn dense_product(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) -> bool {
        let (access, packs) = (self.access, self.access.packs());
        let (mantissas, exponents) = access.planes(row);
        let (aligned, top) = (&mut self.aligned[..packs], access.top(exponents));
        out[2 * packs] = *(access.load(&row[2 * packs]) + top);
        let (out_mantissas, out_exponents) = access.planes_mut(out);
        for pack in 0..packs {
            let exponent = access.load(&exponents[pack]) - top;
            aligned[pack] = *narrow(access.load(&mantissas[pack]), exponent, TOP.into(), DROPPED);
            out_exponents[pack] = *access.splat(0.0);
        }
        let least =
            access.dense_product(Sum { seed: 0.0, excess: EXCESS }, aligned, matrix, out_mantissas);
        if least.simd_ge(LEVEL * power_of_two(TOP + LIFT)).all_true() {
            return true;
        }
        if least.simd_lt(TRUSTED).any_true() {
            return false;
        }
        for (mantissa, exponent) in out_mantissas.iter_mut().zip(out_exponents) {
            let value = widen(unwrapped(access.load(mantissa)), (-TOP - LIFT).into());
            (*mantissa, *exponent) = (*value.0, *value.1);
        }
        true
    }

    /// Does nothing, and says so, unless the matrix and the row are of the usual kind.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn sparse_product(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) -> bool {
        match matrix.form {
            // As a branch, so that a step does not wait for its largest exponent.
            _ if !self.access.is_near(self.access.planes(row).1, NEAR) => return false,
            Form::Band2 => self.edgewise_product(row, Band::<2, BACK>(matrix.floats), out),
            Form::Band3 if const { S::f64s::LEN > 2 && (SINGLE || PACKS != 2) } => {
                self.edgewise_product(row, Band::<3, BACK>(matrix.floats), out)
            }
            Form::Padded if const { S::f64s::LEN > 2 && PACKS <= 1 } => {
                self.edgewise_product(row, Sparse::padded(matrix.floats), out)
            }
            _ => return false,
        }
        true
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn edgewise_product(&mut self, row: &[Pack], edges: impl Edgewise, out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        out[2 * packs] = row[2 * packs];
        let ((mantissas, exponents), out) = (access.planes(row), access.planes_mut(out));
        for pack in 0..packs {
            let (total, exponent) = access.sum_over_edges(mantissas, exponents, edges, pack);
            (out.0[pack], out.1[pack]) = (*total, *exponent);
        }
        // By count, since a branch on the totals would be mispredicted.
        if self.unchecked == 0 {
            self.unchecked = UNCHECKED_STEPS;
            for pack in 0..packs {
                let value = normalised((access.load(&out.0[pack]), access.load(&out.1[pack])));
                (out.0[pack], out.1[pack]) = (*value.0, *value.1);
            }
        }
        self.unchecked -= 1;
    }

    /// Calls the rarer ways to finish a product, which every size and sweep shares.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish_apart(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) {
        let access = self.access.any_size();
        if const { PACKS == 0 } {
            return access.finish_by_edges(row, matrix, self.aligned, out);
        }
        rarely();
        // It gets copies, so that the rows themselves can stay in registers.
        let (mut plane, mut copy) = ([[0.0; LANES]; PACKS], [[0.0; LANES]; SMALL_ROW]);
        let (copy, out) = (&mut copy[..2 * PACKS + 1], &mut out[..2 * PACKS + 1]);
        copy.copy_from_slice(out);
        let mut given = [[0.0; LANES]; SMALL_ROW];
        given[..out.len()].copy_from_slice(&row[..out.len()]);
        access.finish_by_edges(&given[..out.len()], matrix, &mut plane, copy);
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

    /// Σᵢ row(i)·matrix(i, j) for one pack of targets, as a total times 2 to the exponent of each
    /// target's largest term.
    #[inline(always)]
    fn sum_over_edges(
        self,
        mantissas: &[Pack],
        exponents: &[Pack],
        edges: impl Edgewise,
        pack: usize,
    ) -> (Vector<S>, Vector<S>) {
        let largest = self.over_edges(Largest::PLAIN, exponents, (edges, 1), pack);
        let mut total = self.splat(0.0);
        for term in 0..edges.degree(pack) {
            let (mantissa, factor) = edges.term(self, mantissas, (pack, term), 0);
            let (exponent, raised) = edges.term(self, exponents, (pack, term), 1);
            // Where every term is zero the exponent is NaN, which `narrow` drops.
            let factor = narrow(factor, exponent + raised - largest, 0.0, -200.0);
            total = mantissa.mul_add(factor, total);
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
