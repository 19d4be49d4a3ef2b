//! The distribution of the counts of several outcomes.

use super::columns::{self, Column};
use super::family::convertible;
use super::probabilities::check_row;
use super::support::check_length;
use super::{
    Density, Emission, Group, Member, Parameter, Parameters, Rules, Safeguard, Safeguards, Sample,
    Tally, density, draw, update,
};
use crate::Result;
use crate::engine::Number;
use crate::error::error;

/// The distribution of a `u32` count for each of several outcomes.
///
/// The number of trials is each observation's own sum, so it may change from step to step.
#[derive(Clone, Debug, PartialEq)]
pub struct Multinomial<T = f64> {
    probabilities: Vec<T>,
}

impl<T: Number> Multinomial<T> {
    /// Takes each outcome's probability in one trial.
    ///
    /// # Errors
    /// One is negative, or they do not sum to 1.
    pub fn new(probabilities: Vec<T>) -> Result<Self> {
        check_row("the emission probabilities", &probabilities)?;
        Ok(Self { probabilities })
    }

    /// Each outcome's probability in one trial.
    pub fn probabilities(&self) -> &[T] {
        &self.probabilities
    }

    /// Draws the counts of this many trials.
    pub fn sample_given(&self, mut trials: u32, rng: &mut dyn rand::Rng) -> Vec<u32> {
        // Summed from the far end, the last possible outcome's share is exactly 1.
        let mut rest = 0.0;
        let shares = self.probabilities.iter().rev().map(T::to_f64).map(|p| {
            rest += p;
            if p > 0.0 { p / rest } else { 0.0 }
        });
        let shares: Vec<f64> = shares.collect();
        let counts = shares.iter().rev().map(|&share| {
            let count = draw::binomial(trials, share, rng);
            trials -= count;
            count
        });
        counts.collect()
    }
}

impl<T: Number> Emission for Multinomial<T> {
    type Number = T;
    type Observation = [u32];

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Multinomial")
            .with("probabilities", Parameter::Probabilities(self.probabilities.clone()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.vector("probabilities")?)
    }

    fn size(&self) -> usize {
        self.probabilities.len()
    }

    #[inline]
    fn check(&self, counts: &[u32]) -> Result<()> {
        check_length(counts.len(), self.size())
    }

    fn density(&self, counts: &[u32]) -> Result<Density<T>> {
        density::multinomial(counts, &self.probabilities)
    }

    fn count(&self, counts: &[u32], weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        for (outcome, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            tally.add(outcome, weight, &T::from_f64(count.into()));
        }
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Probabilities(group.likeliest_row(group.first().probabilities())))
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
        update::symbol_row(states, rules, Self::probabilities, |family| &mut family.probabilities)
    }

    fn safeguards(_: &[&[u32]]) -> Safeguards {
        Safeguards::new().with("probabilities", Safeguard::Outcomes)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::multinomial)
    }
}

/// One trial is no sample of real data, so a model refuses to draw it.
/// [`sample_given`](Multinomial::sample_given) draws any number.
impl<T: Number> Sample for Multinomial<T> {
    fn check_sample(&self) -> Result<()> {
        Err(error!(
            Setting,
            "a `Multinomial` does not know its number of trials; give those of each step to \
             `Hmm::sample_given`, or one number to `Multinomial::sample_given`"
        ))
    }

    fn sample(&self, rng: &mut dyn rand::Rng) -> Vec<u32> {
        self.sample_given(1, rng)
    }
}

convertible!(Multinomial);
