//! The algebra of best paths: logarithms add, and the largest wins.

use fearless_simd::prelude::*;

use super::product::Gather;
use super::{Access, Matrix};
use crate::engine::vector::pack::{LANES, Pack, Vector, load};
use crate::recursion::Algebra;

/// A row whose best score is further than this from zero is lowered before the transitions are
/// added, which it would otherwise round.
const NEAR: f64 = 1024.0;

pub(super) struct Maxima<'a, S, const SINGLE: bool, const PACKS: usize> {
    access: Access<S, SINGLE, PACKS>,
    /// Room for one plane.
    lowered: &'a mut [Pack],
    one: f64,
}

impl<'a, S, const SINGLE: bool, const PACKS: usize> Maxima<'a, S, SINGLE, PACKS> {
    #[inline(always)]
    pub(super) fn new(access: Access<S, SINGLE, PACKS>, lowered: &'a mut [Pack]) -> Self {
        // With few states a step waits on its last result, and an addition gives that sooner.
        Self {
            access,
            lowered,
            one: if (1..=4).contains(&PACKS) { 1.0 } else { std::hint::black_box(1.0) },
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Largest {
    /// Where the compiler cannot see that this is 1, it adds with the multipliers, which on some
    /// processors leaves the adders free to take maxima at twice the rate.
    one: f64,
    /// What to take from each total.
    shift: Pack,
}

impl Largest {
    pub(super) const PLAIN: Self = Self { one: 1.0, shift: [0.0; LANES] };
}

impl Gather for Largest {
    #[inline(always)]
    fn empty(&self) -> f64 {
        f64::NEG_INFINITY
    }

    #[inline(always)]
    fn merge<S: Simd>(left: Vector<S>, right: Vector<S>) -> Vector<S> {
        left.max(right)
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, total: Vector<S>) -> Vector<S> {
        total - load(total.simd, &self.shift)
    }

    #[inline(always)]
    fn first<S: Simd>(&self, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        if S::f64s::LEN > 2 { value.mul_add(self.one, entry) } else { value + entry }
    }

    #[inline(always)]
    fn next<S: Simd>(&self, total: Vector<S>, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        total.max(self.first(value, entry))
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Algebra for Maxima<'_, S, SINGLE, PACKS> {
    type Cell = Pack;
    type Matrix<'m> = Matrix<'m>;

    #[inline(always)]
    fn width(&self) -> usize {
        self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        let width = self.width();
        let (left, right, out) = (&left[..width], &right[..width], &mut out[..width]);
        for pack in 0..width {
            out[pack] = *(self.access.load(&left[pack]) + self.access.load(&right[pack]));
        }
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], matrix: Matrix<'_>, out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        // Scores near zero keep their digits, however long the sequence.
        let top = access.top(&row[..packs]);
        out[packs] = *(access.load(&row[packs]) + top);
        let (mut plane, mut shift, lowered) = (&row[..packs], *top, &mut self.lowered[..packs]);
        if PACKS > 0 {
            lowered.copy_from_slice(plane);
        }
        // As a branch, so that a step does not wait for its best score.
        let is_far = top.abs().simd_gt(NEAR).any_true();
        if is_far {
            let top = access.load(&std::hint::black_box(shift));
            for (lowered, score) in lowered.iter_mut().zip(plane) {
                *lowered = *(access.load(score) - top);
            }
            shift = [0.0; LANES];
        }
        if PACKS > 0 || is_far {
            plane = lowered;
        }
        access.product(Largest { one: self.one, shift }, plane, matrix, out);
    }
}

/// The largest α(i)·end(i).
#[inline(always)]
pub(super) fn total<S: Simd, const SINGLE: bool>(
    access: Access<S, SINGLE>,
    alpha: &[Pack],
    end: &[Pack],
) -> Vector<S> {
    let mut best = access.splat(f64::NEG_INFINITY);
    for (alpha, end) in alpha[..access.packs()].iter().zip(end) {
        best = Largest::PLAIN.next(best, access.load(alpha), access.load(end));
    }
    if SINGLE { access.splat(best.reduce_max()) } else { best }
}
