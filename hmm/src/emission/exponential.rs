//! The distribution of a wait that has no memory.

use num_traits::Zero;
use rand_distr::{Distribution, Exp1};

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::require_positive;
use super::safeguard::resolution;
use super::support::not_positive;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally,
    Univariate, density, draw, update,
};
use crate::Result;
use crate::engine::Number;
use crate::number::Field;

/// The exponential distribution of an `f64` that is not negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Exponential<T = f64> {
    rate: T,
    pub(super) log_rate: T,
}

impl<T: Number> Exponential<T> {
    /// Takes the rate, which is 1 over the mean.
    ///
    /// # Errors
    /// The rate is not finite and above 0.
    pub fn new(rate: T) -> Result<Self> {
        require_positive("rate", &rate)?;
        Ok(Self { log_rate: rate.ln(), rate })
    }

    /// The rate.
    pub fn rate(&self) -> T {
        self.rate.clone()
    }

    /// The mean.
    pub fn mean(&self) -> T {
        T::one().over(&self.rate)
    }
}

impl<T: Number> Emission for Exponential<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Exponential").with("rate", Parameter::Number(self.rate()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("rate")?)
    }

    #[inline]
    fn check(&self, x: &f64) -> Result<()> {
        if (0.0..f64::INFINITY).contains(x) { Ok(()) } else { Err(not_positive("Exponential", *x)) }
    }

    fn density(&self, x: &f64) -> Result<Density<T>> {
        Ok(density::from_log(self.log_rate.minus(&self.rate.times(&T::from_f64(*x)))))
    }

    fn count(&self, x: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.add(0, weight, &T::from_f64(*x));
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let tally = group.pooled();
        let rate = (!tally.sum(0).is_zero()).then(|| T::narrow(&tally.total().over(&tally.sum(0))));
        rate.filter(T::is_finite)
            .map(Parameter::Number)
            .ok_or_else(|| update::unbounded("rate", "all 0", "wrap the family in `ZeroInflated`"))
    }

    fn safeguards(values: &[&f64]) -> Safeguards {
        let least_mean = resolution(values.iter().map(|x| **x).chain([0.0]));
        Safeguards::new().with("rate", least_mean.map(|mean| Safeguard::Ceiling(mean.recip())))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::exponential)
    }
}

impl<T: Number> Sample for Exponential<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        let wait: f64 = Exp1.sample(rng);
        draw::positive(wait / self.rate.to_f64())
    }
}

impl<T: Number> Univariate for Exponential<T> {
    fn expectation(&self) -> f64 {
        self.mean().to_f64()
    }

    fn tails(&self, x: &f64) -> (f64, f64) {
        let log_above = -self.rate.to_f64() * x.max(0.0);
        (-log_above.exp_m1(), log_above.exp())
    }
}

convertible!(Exponential);
