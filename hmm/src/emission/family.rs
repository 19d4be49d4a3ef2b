//! The traits that a family of distributions implements.

use std::fmt::Debug;

use super::{
    Density, Group, Member, Observation, Parameter, Parameters, Rules, Safeguards, Tally, update,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::{Column, Slot};
use crate::number::Real;

/// The distribution of one state's observations.
///
/// A family says how to write and read its parameters, what an observation's density is, what to
/// remember of a weighted observation, and how to estimate each parameter from that. Inference,
/// training, constraints, tables and files then work with no more code.
pub trait Emission: Clone + Debug + Send + Sync + 'static {
    /// The number type of its parameters.
    type Number: Number;

    /// What it emits. This never depends on the number type.
    type Observation: Observation + ?Sized;

    /// Its name and parameters.
    fn parameters(&self) -> Parameters<Self::Number>;

    /// The inverse of [`parameters`](Self::parameters).
    ///
    /// # Errors
    /// A parameter is absent or out of range.
    fn from_parameters(parameters: &Parameters<Self::Number>) -> Result<Self>;

    /// The number of symbols or dimensions, on which all the states of a model must agree.
    fn size(&self) -> usize {
        1
    }

    /// The [`size`](Self::size) of each part, where an observation has several.
    fn sizes(&self) -> Vec<usize> {
        vec![self.size()]
    }

    /// Whether the family can take an observation at all. The methods below see only those that
    /// it can.
    ///
    /// # Errors
    /// It cannot; the caller adds the sequence and the step.
    fn check(&self, _observation: &Self::Observation) -> Result<()> {
        Ok(())
    }

    /// The probability or density of an observation.
    ///
    /// # Errors
    /// An exact number would pass its limit of size.
    fn density(&self, observation: &Self::Observation) -> Result<Density<Self::Number>>;

    /// Adds what [`estimate`](Self::estimate) needs of a weighted observation to a tally. The
    /// caller adds the weight to the tally's total.
    ///
    /// # Errors
    /// An exact number would pass its limit of size.
    fn count(
        &self,
        observation: &Self::Observation,
        weight: &<Self::Number as Real>::Wide,
        tally: &mut Tally<Self::Number>,
    ) -> Result<()>;

    /// Adds a weighted observation to a tally, total and all: what a combinator calls for a family
    /// inside it.
    ///
    /// # Errors
    /// As [`count`](Self::count).
    fn observe(
        &self,
        observation: &Self::Observation,
        weight: &<Self::Number as Real>::Wide,
        tally: &mut Tally<Self::Number>,
    ) -> Result<()> {
        tally.add_weight(weight);
        self.count(observation, weight, tally)
    }

    /// The value of one parameter that makes the tallies likeliest, with the other parameters as
    /// they are. The group is one state, or several that share this parameter, and its total
    /// weight is above zero.
    ///
    /// # Errors
    /// There is no such value.
    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<Self::Number>>;

    /// Updates every state. By default it estimates each free parameter in turn; a combinator
    /// passes the call on to the families inside it.
    ///
    /// # Errors
    /// A parameter leaves its range.
    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<Self::Number>) -> Result<()> {
        update::each_parameter(states, rules)
    }

    /// What keeps its parameters from degenerate values when a [`Learner`](crate::Learner) fits
    /// these observations. Without any, a variance may collapse and a rate may be 0.
    fn safeguards(_observations: &[&Self::Observation]) -> Safeguards {
        Safeguards::new()
    }

    /// Each symbol's probability, where observations are symbols that index this list.
    #[doc(hidden)]
    fn symbols(&self) -> Option<&[Self::Number]> {
        None
    }

    /// The vector form of this family. Without one, `f64` goes one observation at a time.
    #[doc(hidden)]
    fn column(&self) -> Option<Box<dyn Column>> {
        None
    }

    /// The number of floats that `encode` writes.
    #[doc(hidden)]
    fn features(&self) -> usize {
        Self::Observation::features(self.size())
    }

    /// Writes an observation as the features that the vector form reads.
    #[doc(hidden)]
    #[inline(always)]
    fn encode(&self, observation: &Self::Observation, slot: &mut Slot<'_>) {
        observation.encode(slot);
    }
}

/// A family that also exists in the number type `U`, for [`Hmm::convert`](crate::Hmm::convert).
pub trait Convert<U: Number>: Emission {
    /// The same family with parameters of type `U`.
    type Output: Emission<Number = U, Observation = Self::Observation>;
}

/// Implements [`Convert`] for a family whose one type parameter is its number type.
macro_rules! convertible {
    ($family:ident) => {
        impl<T: $crate::Number, U: $crate::Number> $crate::emission::Convert<U> for $family<T> {
            type Output = $family<U>;
        }
    };
}
pub(super) use convertible;

/// A family from which observations can be drawn.
pub trait Sample: Emission {
    /// Whether [`sample`](Self::sample) draws what the family's data look like.
    ///
    /// # Errors
    /// An observation depends on something that only the caller knows.
    fn check_sample(&self) -> Result<()> {
        Ok(())
    }

    /// Draws one observation.
    fn sample(&self, rng: &mut dyn rand::Rng) -> <Self::Observation as ToOwned>::Owned;
}

/// A family of single numbers, for forecasts and residuals.
pub trait Univariate: Emission {
    /// The expected value.
    fn expectation(&self) -> f64;

    /// P(X < x) and P(X > x), each accurate in its own tail.
    fn tails(&self, x: &Self::Observation) -> (f64, f64);
}
