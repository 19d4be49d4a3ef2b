//! Outliers so far out that even exponents would round.
//!
//! Such an outlier leaves a state 2^10³⁰ behind another, say, and small factors no longer add to
//! its exponent. That matters if the leader then proves a dead end. So each step's weights are
//! changed to leave no gap wider than [`WIDEST`] in α, and the rest of each gap is held here, as a
//! big integer. States keep their order, and those close together keep their ratios. A path that
//! falls so far behind another into the same state has no share of the likelihood either way, so
//! γ, ξ and the best path are unchanged.

use std::any::Any;

use dashu_int::IBig;

use super::Density;
use crate::number::{Precision, Real, Semiring, Wide};
use crate::recursion::{Matrix, Scalar, Trellis, forward};

/// In bits. Thousands of such gaps add up to an exponent that is still exact.
const WIDEST: f64 = (1u64 << 40) as f64;

/// For each state, the power of 2 that its entry in a row stands for besides its value. It is empty
/// while all are 0, as they always are in number types whose exponents do not round.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gaps(pub(crate) Vec<IBig>);

/// The exponent of a number, if it is one that can round.
#[inline]
pub(super) fn exponent<W: Semiring>(value: &W) -> Option<f64> {
    let wide: &Wide = (value as &dyn Any).downcast_ref()?;
    Some(wide.held_parts().1).filter(|exponent| exponent.is_finite())
}

fn change_exponent<W: Semiring>(value: &mut W, change: impl FnOnce(f64) -> f64) {
    if let Some(wide) = (value as &mut dyn Any).downcast_mut::<Wide>() {
        let (mantissa, exponent) = wide.held_parts();
        *wide = Wide::from_parts(mantissa, change(exponent));
    }
}

/// Whether a number is so large or small that it may open a gap, or lie beyond a narrowed one.
#[inline]
pub(crate) fn is_vast<W: Semiring>(value: &W) -> bool {
    exponent(value).is_some_and(|exponent| exponent.abs() > WIDEST / 2.0)
}

impl<T: Real> Density<T> {
    /// Whether it may open a gap.
    #[inline]
    pub(crate) fn is_vast(&self) -> bool {
        match self {
            Self::Value(value) => is_vast(value),
            Self::Log(log) => {
                T::PRECISION == Precision::Rounded
                    && (WIDEST / 2.0..f64::INFINITY).contains(&log.to_f64().abs())
            }
        }
    }
}

impl Gaps {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Changes a row of `weights` so that their products with `prior` have no vast gap. These gaps
    /// were the prior's, and become the products'.
    #[inline]
    pub(crate) fn narrow<W: Semiring>(&mut self, prior: &[W], weights: &mut [W]) {
        if let [weights @ .., denominator] = weights
            && (!self.is_empty() || weights.iter().any(is_vast))
        {
            self.rank(prior, weights, denominator);
        }
    }

    #[cold]
    fn rank<W: Semiring>(&mut self, prior: &[W], weights: &mut [W], denominator: &mut W) {
        let whole = |exponent: f64| IBig::try_from(exponent).unwrap_or_default();
        let (mut held, mut ranks) = (std::mem::take(&mut self.0).into_iter(), Vec::new());
        for (state, weight) in weights.iter_mut().enumerate() {
            let held = held.next().unwrap_or_default();
            match exponent(&prior[state]).zip(exponent(weight)) {
                Some((before, own)) => {
                    ranks.push((held + whole(before) + whole(own), state, before))
                }
                None if prior[state].is_zero() => weight.set_zero(),
                None => {}
            }
        }
        crate::order::sort_by(&mut ranks, |left, right| right.0.cmp(&left.0));
        let Some((top, _, base)) = ranks.first() else { return };
        change_exponent(denominator, |own| own - (top - whole(*base)).to_f64().value());

        let (mut gaps, mut above, mut behind) = (vec![IBig::ZERO; weights.len()], top, 0.0);
        for (level, state, before) in &ranks {
            behind += (above - level).to_f64().value().min(WIDEST);
            change_exponent(&mut weights[*state], |_| base - behind - before);
            (gaps[*state], above) = (level - top + whole(behind), level);
        }
        *self = Self::of(gaps);
    }

    fn of(gaps: Vec<IBig>) -> Self {
        Self(if gaps.iter().all(IBig::is_zero) { Vec::new() } else { gaps })
    }

    /// Whether narrowing could have left these gaps beside these numerators.
    pub(crate) fn fit<W: Semiring>(&self, row: &[W]) -> bool {
        let top = row.iter().filter_map(exponent).fold(f64::NEG_INFINITY, f64::max);
        let is_far_behind = |value: &W| exponent(value).is_none_or(|own| top - own > WIDEST / 2.0);
        let fits =
            |(gap, value): (&IBig, &W)| gap.is_zero() || *gap < IBig::ZERO && is_far_behind(value);
        self.0.len() == row.len() && self.0.iter().zip(row).all(fits)
    }

    /// The gaps of `row · matrix`, where these are the row's.
    #[inline]
    pub(crate) fn onward<W: Semiring>(&self, row: &[W], matrix: &Matrix<W>) -> Self {
        Self::of((0..self.0.len()).map(|to| self.of_sum(row, matrix.sources(to))).collect())
    }

    /// The gaps of the product of two rows.
    pub(crate) fn and(&self, other: &Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (false, false) => Self(self.0.iter().zip(&other.0).map(|(a, b)| a + b).collect()),
            (true, _) => other.clone(),
            (_, true) => self.clone(),
        }
    }

    /// The true size of a state's entry.
    #[inline]
    pub(crate) fn restore<W: Semiring>(&self, state: usize, mut entry: W) -> W {
        if let Some(gap) = self.0.get(state) {
            change_exponent(&mut entry, |own| own + gap.to_f64().value());
        }
        entry
    }

    /// The true denominator of Σᵢ rowᵢ · endᵢ, or of its largest term.
    pub(crate) fn restore_ending<W: Semiring>(&self, row: &[W], end: &[W], denominator: &mut W) {
        if !self.is_empty() {
            let gap = self.of_sum(row, end[..self.0.len()].iter().enumerate());
            change_exponent(denominator, |own| own - gap.to_f64().value());
        }
    }

    /// A sum of a row's entries, each times a factor, has the gap of its leading terms.
    fn of_sum<'a, W: Semiring>(
        &self,
        row: &[W],
        factors: impl Iterator<Item = (usize, &'a W)>,
    ) -> IBig {
        let terms = factors.filter(|(state, factor)| !factor.is_zero() && !row[*state].is_zero());
        terms.map(|(state, _)| &self.0[state]).max().cloned().unwrap_or_default()
    }
}

/// The forward recursion a step at a time, with its gaps. Over the reversed chain, its prior is β.
pub(crate) struct Front<W> {
    pub(crate) prior: Vec<W>,
    /// The prior's or, after the last step, α's.
    pub(crate) gaps: Gaps,
    alpha: Vec<W>,
    /// A vast transition, which only a softmax can give, could bridge a narrowed gap.
    narrows: bool,
}

impl<W: Semiring> Front<W> {
    pub(crate) fn new(prior: &[W], trellis: &Trellis<'_, W>) -> Self {
        let narrows = !trellis.moves.iter().any(|moves| moves.rows().values().iter().any(is_vast));
        Self { prior: prior.to_vec(), gaps: Gaps::default(), alpha: prior.to_vec(), narrows }
    }

    /// Narrows `weights` and takes their step, and then any transitions out of it.
    pub(crate) fn step(&mut self, weights: &mut [W], matrix: Option<&Matrix<W>>) {
        if self.narrows {
            self.gaps.narrow(&self.prior, weights);
        }
        let algebra = &mut Scalar::new(weights.len() - 1, W::add_product);
        forward(algebra, |_| matrix, [&*weights], &mut self.prior, &mut self.alpha);
        if let Some(matrix) = matrix {
            self.gaps = self.gaps.onward(&self.alpha, matrix);
        }
    }
}

/// Narrows every step's weights. The trellis then gives the same
/// likelihood, γ, ξ and best path, but no longer α, β or the probability of a path far behind.
pub(crate) fn narrow_all<W: Semiring>(trellis: &mut Trellis<'_, W>) {
    if !(0..trellis.len()).any(|t| trellis.weights.numerators(t).iter().any(is_vast)) {
        return;
    }
    let (mut front, mut row) = (Front::new(trellis.start, trellis), trellis.start.to_vec());
    for t in 0..trellis.len() {
        row.clone_from_slice(trellis.weights.row(t));
        front.step(&mut row, trellis.moves(t).map(|moves| &moves.forward));
        if t + 1 == trellis.len() {
            front.gaps.restore_ending(&front.alpha, trellis.end, &mut row[trellis.states()]);
        }
        trellis.weights.row_mut(t).swap_with_slice(&mut row);
    }
}
