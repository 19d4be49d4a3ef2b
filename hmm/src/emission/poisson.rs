//! The Poisson distribution of a count.

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::require_not_negative;
use super::special::{log_factorial, log_poisson};
use super::tails::gamma_tails;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally,
    Univariate, density, draw,
};
use crate::Result;
use crate::engine::Number;
use crate::number::Precision;

/// Up to this rate the textbook formula, which is quicker, loses less than 3e-13 to cancellation.
pub(super) const SMALL_RATE: f64 = 128.0;

/// The Poisson distribution of a `u32` count.
#[derive(Clone, Debug, PartialEq)]
pub struct Poisson<T = f64> {
    rate: T,
    /// 0 where the rate is.
    pub(super) log_rate: T,
}

impl<T: Number> Poisson<T> {
    /// Takes the mean count, which may be 0.
    ///
    /// # Errors
    /// The rate is negative or not finite.
    pub fn new(rate: T) -> Result<Self> {
        require_not_negative("rate", &rate)?;
        Ok(Self { log_rate: if rate.is_zero() { T::zero() } else { rate.ln() }, rate })
    }

    /// The mean count.
    pub fn rate(&self) -> T {
        self.rate.clone()
    }
}

impl<T: Number> Emission for Poisson<T> {
    type Number = T;
    type Observation = u32;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Poisson").with("rate", Parameter::Number(self.rate()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("rate")?)
    }

    fn density(&self, &count: &u32) -> Result<Density<T>> {
        if self.rate.is_zero() {
            return Ok(if count == 0 { Density::one() } else { Density::zero() });
        }
        let k = T::from_f64(count.into());
        if T::PRECISION == Precision::Rounded && self.rate.to_f64() <= SMALL_RATE {
            let log_power = k.times(&self.log_rate).minus(&self.rate);
            return Ok(Density::Log(log_power.minus(&T::from_f64(log_factorial(count)))));
        }
        Ok(density::from_log(log_poisson(&k, &self.rate, &self.rate.minus(&k))))
    }

    fn count(&self, &count: &u32, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.add(0, weight, &T::from_f64(count.into()));
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Number(group.pooled().mean(0)))
    }

    fn safeguards(_: &[&u32]) -> Safeguards {
        Safeguards::new().with("rate", Safeguard::Rate)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::poisson)
    }
}

impl<T: Number> Sample for Poisson<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> u32 {
        draw::poisson(self.rate.to_f64(), rng)
    }
}

impl<T: Number> Univariate for Poisson<T> {
    fn expectation(&self) -> f64 {
        self.rate.to_f64()
    }

    fn tails(&self, &count: &u32) -> (f64, f64) {
        let (count, rate) = (f64::from(count), self.rate.to_f64());
        let below = if count == 0.0 { 0.0 } else { gamma_tails(count, rate).1 };
        (below, gamma_tails(count + 1.0, rate).0)
    }
}

convertible!(Poisson);
