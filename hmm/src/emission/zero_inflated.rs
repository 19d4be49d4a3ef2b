//! A family with extra zeros.

use num_traits::Zero;

use super::binomial::likeliest_probability;
use super::columns::{self, Column};
use super::parameters::require_probability;
use super::{
    Convert, Density, Emission, Group, Member, Observation, Parameter, Parameters, Rules,
    Safeguard, Safeguards, Sample, Tally, Univariate, density, draw, update,
};
use crate::Result;
use crate::engine::Number;
use crate::number::{Field, Real, Semiring};

/// An observation that can be zero: a `u32` or an `f64`.
pub trait Amount: Observation<Owned = Self> + Zero + PartialOrd + Copy {
    /// Whether single values have probabilities, and not densities.
    const IS_DISCRETE: bool;
}

impl Amount for u32 {
    const IS_DISCRETE: bool = true;
}

impl Amount for f64 {
    const IS_DISCRETE: bool = false;
}

/// Emits 0 with the probability `zero`, and otherwise draws from the family inside.
///
/// A family of counts adds zeros of its own. A continuous family never does, so an exact 0 then
/// has the probability `zero` and tells the family nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct ZeroInflated<E: Emission> {
    zero: E::Number,
    inner: E,
}

impl<T: Number, E: Emission<Number = T, Observation: Amount>> ZeroInflated<E> {
    /// Takes the probability of an extra zero, and the family for all else.
    ///
    /// # Errors
    /// The probability is not from 0 to 1.
    pub fn new(zero: T, inner: E) -> Result<Self> {
        require_probability("probability `zero`", &zero)?;
        Ok(Self { zero, inner })
    }

    /// The probability of an extra zero.
    pub fn zero(&self) -> T {
        self.zero.clone()
    }

    /// The family inside.
    pub fn inner(&self) -> &E {
        &self.inner
    }

    /// The probability that the family inside is asked, and emits the observation.
    fn through_inner(&self, x: &E::Observation) -> Result<Density<T>> {
        if x.is_zero() && !(E::Observation::IS_DISCRETE && self.inner.check(x).is_ok()) {
            return Ok(Density::zero());
        }
        density::product(&Density::of(&T::one().minus(&self.zero)), &self.inner.density(x)?)
    }

    /// The probabilities that a zero is emitted as an extra one, and by the family inside.
    fn zeros(&self) -> Result<(T::Wide, T::Wide)> {
        Ok((self.zero.widen(), self.through_inner(&Zero::zero())?.value()?))
    }
}

impl<T: Number, E: Emission<Number = T, Observation: Amount>> Emission for ZeroInflated<E> {
    type Number = T;
    type Observation = E::Observation;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("ZeroInflated")
            .with("zero", Parameter::Number(self.zero()))
            .with("inner", Parameter::Family(self.inner.parameters()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("zero")?, E::from_parameters(parameters.inner("inner")?)?)
    }

    #[inline]
    fn check(&self, x: &E::Observation) -> Result<()> {
        if x.is_zero() { Ok(()) } else { self.inner.check(x) }
    }

    fn density(&self, x: &E::Observation) -> Result<Density<T>> {
        if !x.is_zero() {
            return self.through_inner(x);
        }
        self.zeros().map(|(extra, own)| density::from_value(extra.plus(&own)))
    }

    fn count(&self, x: &E::Observation, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        // The part must exist even if it counts nothing, so that a fit can report it as kept.
        let inner = tally.part_mut(0);
        if !x.is_zero() {
            return self.inner.observe(x, weight, inner);
        }
        let (extra, own) = self.zeros()?;
        if own.is_zero() {
            tally.add(0, weight, &T::one());
            return Ok(());
        }
        let share = weight.over(&extra.plus(&own));
        tally.add(0, &share, &self.zero);
        self.inner.observe(x, &share.times(&own), tally.part_mut(0))
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let inner = group.sum(|_, tally| tally.part(0).map_or(Zero::zero(), |t| t.total().clone()));
        Ok(likeliest_probability(&group.sum(|_, tally| tally.sum(0)), &inner, &group.first().zero))
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
        update::each_parameter(states, rules)?;
        update::inner(states, rules, Some(0), |family| Some(&mut family.inner))
    }

    fn safeguards(observations: &[&E::Observation]) -> Safeguards {
        E::safeguards(observations).with("zero", Safeguard::Share)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        let log_own = T::log(&self.zeros().ok()?.1).to_f64();
        Some(columns::zero_inflated(self.zero.to_f64(), log_own, self.inner.column()?))
    }
}

impl<E: Sample<Observation: Amount>> Sample for ZeroInflated<E> {
    fn check_sample(&self) -> Result<()> {
        self.inner.check_sample()
    }

    fn sample(&self, rng: &mut dyn rand::Rng) -> E::Observation {
        if draw::uniform(rng) < self.zero.to_f64() { Zero::zero() } else { self.inner.sample(rng) }
    }
}

impl<E: Univariate<Observation: Amount>> Univariate for ZeroInflated<E> {
    fn expectation(&self) -> f64 {
        (1.0 - self.zero.to_f64()) * self.inner.expectation()
    }

    fn tails(&self, x: &E::Observation) -> (f64, f64) {
        let (zero, (below, above)) = (self.zero.to_f64(), self.inner.tails(x));
        let tail = |inner: f64, has_zero| (1.0 - zero) * inner + if has_zero { zero } else { 0.0 };
        (tail(below, *x > Zero::zero()), tail(above, *x < Zero::zero()))
    }
}

impl<E: Convert<U, Observation: Amount>, U: Number> Convert<U> for ZeroInflated<E> {
    type Output = ZeroInflated<E::Output>;
}
