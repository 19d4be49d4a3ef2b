//! The distribution of a yes or a no.

use super::binomial::likeliest_probability;
use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::require_probability;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally,
    Univariate, draw,
};
use crate::Result;
use crate::engine::Number;

/// The distribution of a `bool`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bernoulli<T = f64> {
    probability: T,
}

impl<T: Number> Bernoulli<T> {
    /// Takes the probability of `true`.
    ///
    /// # Errors
    /// It is not from 0 to 1.
    pub fn new(probability: T) -> Result<Self> {
        require_probability("probability", &probability)?;
        Ok(Self { probability })
    }

    /// The probability of `true`.
    pub fn probability(&self) -> T {
        self.probability.clone()
    }

    fn probability_of(&self, outcome: bool) -> T {
        if outcome { self.probability() } else { T::one().minus(&self.probability) }
    }
}

impl<T: Number> Emission for Bernoulli<T> {
    type Number = T;
    type Observation = bool;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Bernoulli").with("probability", Parameter::Number(self.probability()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("probability")?)
    }

    fn density(&self, &outcome: &bool) -> Result<Density<T>> {
        Ok(Density::of(&self.probability_of(outcome)))
    }

    fn count(&self, &outcome: &bool, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.add(usize::from(!outcome), weight, &T::one());
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let tally = group.pooled();
        Ok(likeliest_probability(&tally.sum(0), &tally.sum(1), &group.first().probability))
    }

    fn safeguards(_: &[&bool]) -> Safeguards {
        Safeguards::new().with("probability", Safeguard::Outcomes)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::bernoulli)
    }
}

impl<T: Number> Sample for Bernoulli<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> bool {
        draw::uniform(rng) < self.probability.to_f64()
    }
}

/// `false` is 0 and `true` is 1.
impl<T: Number> Univariate for Bernoulli<T> {
    fn expectation(&self) -> f64 {
        self.probability.to_f64()
    }

    fn tails(&self, &outcome: &bool) -> (f64, f64) {
        let other = self.probability_of(!outcome).to_f64();
        if outcome { (other, 0.0) } else { (0.0, other) }
    }
}

convertible!(Bernoulli);
