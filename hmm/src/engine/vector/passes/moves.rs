//! The factors of ξₜ(i, j) = aᵢⱼ · αₜ(i)/P · onwardₜ₊₁(j), for the steps of a block.

use fearless_simd::prelude::*;

use super::smoothing::Smoothed;
use crate::engine::vector::algebra::{Access, Matrix, with_access};
use crate::engine::vector::pack::{Pack, Vector, narrow};
use crate::engine::vector::shape::Shape;

/// Products are kept times 2 to this power, so that none underflows that could matter to a
/// probability.
pub(super) const LIFTED: f64 = 300.0;

/// The part of that power which a wide α takes.
const ALPHA_LIFTED: f64 = 100.0;

/// For a step: a factor, which is 0 in a lane that makes no move, and what stands at the places below.
type Norm = [Pack; 3];
/// In plain rows, a second factor.
const RAISE: usize = 1;
/// In wide rows, the exponents to take from α and from `onward`.
const ALPHA_TOP: usize = 1;
const ONWARD_SHIFT: usize = 2;

/// The steps of a block that have a next one in some lane.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    pub(super) shape: Shape,
    alpha: &'a [Pack],
    onward: &'a [Pack],
    norms: &'a [Norm],
}

/// One of them.
#[derive(Clone, Copy)]
pub(super) struct Move<'a> {
    pub(super) alpha: &'a [Pack],
    pub(super) onward: &'a [Pack],
    norm: &'a Norm,
}

impl<'a> Moves<'a> {
    /// Takes space for three packs a step.
    pub(super) fn new(smoothed: &Smoothed<'a>, a_back: Matrix<'_>, space: &'a mut [Pack]) -> Self {
        let (swept, shape) = (&smoothed.swept, smoothed.swept.shape);
        // The last step of the longest lane leads nowhere.
        let len = smoothed.norms.len().min(smoothed.remaining[0] as usize - 1);
        let (norms, width) = (&mut space.as_chunks_mut().0[..len], shape.width());
        let (alpha, onward) = (&swept.alpha[..len * width], &swept.onward[width..][..len * width]);
        let rows = onward.chunks_exact(width).zip(swept.beta.chunks_exact(width));
        let unset = norms.iter_mut();
        with_access!(shape, access => {
            let (zero, mut remaining) = (access.splat(0.0), access.load(&smoothed.remaining));
            for ((norm, [top, factor]), (onward, beta)) in unset.zip(smoothed.norms).zip(rows) {
                remaining -= 1.0;
                let moves = remaining.simd_gt(0.0) & access.load(factor).simd_gt(0.0);
                norm[0] = *moves.select(access.load(factor), zero);
                if shape.plain {
                    // What the backward step multiplied β by, to bring it back near 1.
                    let raised = access.load(&onward[width - 1]) - access.load(&beta[width - 1]);
                    norm[RAISE] = *narrow(access.splat(1.0), moves.select(raised, zero), LIFTED, -1000.0);
                } else {
                    norm[ALPHA_TOP] = *moves.select(access.load(top), access.splat(f64::INFINITY));
                    norm[ONWARD_SHIFT] = *access.shift(access.planes(onward).1, a_back);
                }
            }
        });
        Self { shape, alpha, onward, norms }
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.norms.len()
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = Move<'a>> {
        let width = self.shape.width();
        let rows = self.alpha.chunks_exact(width).zip(self.onward.chunks_exact(width));
        rows.zip(self.norms).map(|((alpha, onward), norm)| Move { alpha, onward, norm })
    }

    /// Step `t` alone.
    pub(super) fn only(self, t: usize) -> Self {
        let [alpha, onward] = [self.alpha, self.onward].map(|table| self.shape.row(table, t));
        Self { alpha, onward, norms: &self.norms[t..=t], ..self }
    }
}

impl Move<'_> {
    /// One pack of α/P from a plain row.
    #[inline(always)]
    pub(super) fn plain_alpha<S: Simd, const SINGLE: bool>(
        self,
        access: Access<S, SINGLE>,
        pack: usize,
    ) -> Vector<S> {
        access.load(&self.alpha[pack]) * access.load(&self.norm[0]) * access.load(&self.norm[RAISE])
    }

    /// One pack of α/P from a wide row, as a mantissa and an exponent.
    #[inline(always)]
    pub(super) fn wide_alpha<S: Simd, const SINGLE: bool>(
        self,
        access: Access<S, SINGLE>,
        pack: usize,
    ) -> (Vector<S>, Vector<S>) {
        let (mantissas, exponents) = access.planes(self.alpha);
        let exponent = access.load(&exponents[pack]) - access.load(&self.norm[ALPHA_TOP]);
        let mantissa = access.load(&mantissas[pack]) * access.load(&self.norm[0]);
        (exponent.simd_gt(f64::NEG_INFINITY).select(mantissa, access.splat(0.0)), exponent)
    }

    /// What to take from the exponents of a wide `onward`.
    #[inline(always)]
    pub(super) fn onward_shift(&self) -> &Pack {
        &self.norm[ONWARD_SHIFT]
    }

    /// Whether plain floats can hold the [`factors`](Self::factors) and their products.
    #[inline(always)]
    pub(super) fn fits<S: Simd, const SINGLE: bool>(self, access: Access<S, SINGLE>) -> bool {
        access.shape.plain
            || (access.top(access.planes(self.alpha).1) - access.load(&self.norm[ALPHA_TOP]))
                .simd_le(100.0)
                .all_true()
    }

    /// One pack of α/P and of `onward`, as plain floats.
    #[inline(always)]
    pub(super) fn factors<S: Simd, const SINGLE: bool>(
        self,
        access: Access<S, SINGLE>,
        pack: usize,
    ) -> [Vector<S>; 2] {
        if access.shape.plain {
            return [self.plain_alpha(access, pack), access.load(&self.onward[pack])];
        }
        let (alpha, onward) = (access.planes(self.alpha), access.planes(self.onward));
        let exponent = access.load(&alpha.1[pack]) - access.load(&self.norm[ALPHA_TOP]);
        let left = narrow(access.load(&alpha.0[pack]), exponent, ALPHA_LIFTED, -1030.0);
        let exponent = access.load(&onward.1[pack]) - access.load(&self.norm[ONWARD_SHIFT]);
        let right = narrow(access.load(&onward.0[pack]), exponent, LIFTED - ALPHA_LIFTED, -1150.0);
        [left * access.load(&self.norm[0]), right]
    }
}
