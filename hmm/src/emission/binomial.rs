//! The distribution of the successes in a fixed number of trials.

use num_traits::Zero;

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::require_probability;
use super::tails::beta_below;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally,
    Univariate, density, draw,
};
use crate::Result;
use crate::engine::Number;
use crate::error::error;
use crate::number::{Field, Precision, Real, Semiring};
use crate::text::counted;

/// The distribution of a `u32` count of successes in a fixed number of trials.
///
/// Where the number of trials changes from step to step, use a
/// [`Multinomial`](super::Multinomial) of `[successes, failures]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binomial<T = f64> {
    trials: u32,
    /// Of a success, and of a failure.
    probabilities: [T; 2],
}

impl<T: Number> Binomial<T> {
    /// Takes the number of trials, which training leaves alone, and the probability of a success.
    ///
    /// # Errors
    /// The probability is not from 0 to 1.
    pub fn new(trials: u32, probability: T) -> Result<Self> {
        require_probability("probability", &probability)?;
        let failure = T::one().minus(&probability);
        Ok(Self { trials, probabilities: [probability, failure] })
    }

    /// The number of trials.
    pub fn trials(&self) -> u32 {
        self.trials
    }

    /// The probability of a success.
    pub fn probability(&self) -> T {
        self.probabilities[0].clone()
    }
}

/// The share of successes, or `old` where there were no trials.
pub(super) fn likeliest_probability<T: Real>(
    successes: &T::Wide,
    failures: &T::Wide,
    old: &T,
) -> Parameter<T> {
    let trials = successes.plus(failures);
    if trials.is_zero() {
        return Parameter::Number(old.clone());
    }
    let share = T::narrow(&successes.over(&trials));
    // Rounded up to 1, it would make the failures that were seen impossible.
    if T::PRECISION == Precision::Rounded && share.is_one() && !failures.is_zero() {
        return Parameter::Number(T::from_f64(1f64.next_down()));
    }
    Parameter::Number(share)
}

impl<T: Number> Emission for Binomial<T> {
    type Number = T;
    type Observation = u32;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Binomial")
            .with("trials", Parameter::Whole(self.trials))
            .with("probability", Parameter::Number(self.probability()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.whole("trials")?, parameters.number("probability")?)
    }

    #[inline]
    fn check(&self, &count: &u32) -> Result<()> {
        if count <= self.trials {
            return Ok(());
        }
        Err(error!(
            Observation,
            "the count is {count}, more than the {}; correct it, or raise `trials`",
            counted(self.trials as usize, "trial")
        ))
    }

    fn density(&self, &count: &u32) -> Result<Density<T>> {
        self.trials.checked_sub(count).map_or(Ok(Density::zero()), |failures| {
            density::multinomial(&[count, failures], &self.probabilities)
        })
    }

    fn count(&self, &count: &u32, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.add(0, weight, &T::from_f64(count.into()));
        tally.add(1, weight, &T::from_f64(self.trials.saturating_sub(count).into()));
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let tally = group.pooled();
        Ok(likeliest_probability(&tally.sum(0), &tally.sum(1), &group.first().probabilities[0]))
    }

    fn safeguards(_: &[&u32]) -> Safeguards {
        Safeguards::new().with("probability", Safeguard::Outcomes)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::binomial)
    }
}

impl<T: Number> Sample for Binomial<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> u32 {
        draw::binomial(self.trials, self.probabilities[0].to_f64(), rng)
    }
}

impl<T: Number> Univariate for Binomial<T> {
    fn expectation(&self) -> f64 {
        f64::from(self.trials) * self.probabilities[0].to_f64()
    }

    fn tails(&self, &count: &u32) -> (f64, f64) {
        let (count, trials) = (f64::from(count), f64::from(self.trials));
        let [success, failure] = self.probabilities.each_ref().map(T::to_f64);
        let more_than = |count: f64, p: f64, rest: f64| match count {
            ..0.0 => 1.0,
            _ if count >= trials => 0.0,
            _ => beta_below(count + 1.0, trials - count, p, rest),
        };
        (more_than(trials - count, failure, success), more_than(count, success, failure))
    }
}

convertible!(Binomial);
