//! The algebra of best paths: logarithms add, and the largest wins.

use fearless_simd::prelude::*;

use super::product::Gather;
use super::{Access, Matrix};
use crate::engine::vector::pack::{Pack, Vector};
use crate::recursion::Algebra;

/// Scores near zero keep their digits, so a row is lowered to its best at every this many steps.
/// Blocks are multiples of it, so that the layout does not decide which steps those are.
pub(crate) const LOWERING: usize = 4;

/// A row whose best score is further than this from zero is lowered at once, or it would round
/// the transitions.
const NEAR: f64 = 1024.0;

pub(super) struct Maxima<'a, S, const SINGLE: bool, const PACKS: usize, const BACK: bool> {
    access: Access<S, SINGLE, PACKS>,
    /// Room for one plane.
    lowered: &'a mut [Pack],
    one: f64,
    steps: usize,
}

impl<'a, S, const SINGLE: bool, const PACKS: usize, const BACK: bool>
    Maxima<'a, S, SINGLE, PACKS, BACK>
{
    #[inline(always)]
    pub(super) fn new(access: Access<S, SINGLE, PACKS>, lowered: &'a mut [Pack]) -> Self {
        // With few states a step waits on its last result, and an addition gives that sooner.
        Self {
            access,
            lowered,
            steps: 0,
            one: if (1..=4).contains(&PACKS) { 1.0 } else { std::hint::black_box(1.0) },
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Largest {
    /// Where the compiler cannot see that this is 1, it adds with the multipliers, which on some
    /// processors leaves the adders free to take maxima at twice the rate.
    one: f64,
}

impl Largest {
    pub(super) const PLAIN: Self = Self { one: 1.0 };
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
    fn first<S: Simd>(&self, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        if S::f64s::LEN > 2 { value.mul_add(self.one, entry) } else { value + entry }
    }

    #[inline(always)]
    fn next<S: Simd>(&self, total: Vector<S>, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        total.max(self.first(value, entry))
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool> Algebra
    for Maxima<'_, S, SINGLE, PACKS, BACK>
{
    type Cell = Pack;
    type Matrix<'m> = &'m Matrix<'m>;

    #[inline(always)]
    fn width(&self) -> usize {
        self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        let width = self.width();
        let (left, right, out) =
            (&left[..width], &right[right.len() - width..][..width], &mut out[..width]);
        for pack in 0..width {
            out[pack] = *(self.access.load(&left[pack]) + self.access.load(&right[pack]));
        }
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], &matrix: &Matrix<'_>, out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        let (mut plane, lowered) = (&row[..packs], &mut self.lowered[..packs]);
        out[packs] = row[packs];
        if PACKS > 0 {
            // Pack by pack, so that they stay in registers.
            for (lowered, score) in lowered.iter_mut().zip(plane) {
                *lowered = *access.load(score);
            }
        }
        self.steps += 1;
        // As a branch, so that the other steps do not wait for their best score.
        let lowers = self.steps.is_multiple_of(LOWERING) || !access.is_near(plane, NEAR);
        if lowers {
            let top = access.top(plane);
            out[packs] = *(access.load(&row[packs]) + top);
            for (lowered, score) in lowered.iter_mut().zip(plane) {
                *lowered = *(access.load(score) - top);
            }
        }
        if PACKS > 0 || lowers {
            plane = lowered;
        }
        access.product::<_, BACK>(Largest { one: self.one }, plane, matrix, out);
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
