//! The seam between the engines and the data.

use super::Tally;
use super::vector::{Block, Kernel, Span};
use crate::number::Real;
use crate::{Error, Result};

/// The probability or density of one observation, in whichever form the family knows it best.
#[derive(Clone, Debug)]
pub enum Density<T: Real> {
    /// The value itself, which `Exact` then uses with no rounding.
    Value(T::Wide),
    /// Its natural logarithm, which must not be NaN or +∞.
    Log(T),
}

impl<T: Real> Density<T> {
    /// A probability or density given as it is.
    #[inline]
    pub fn of(value: &T) -> Self {
        Self::Value(value.widen())
    }

    /// The density of what cannot happen.
    pub fn zero() -> Self {
        Self::of(&T::zero())
    }

    /// The weight of a missing observation.
    pub fn one() -> Self {
        Self::of(&T::one())
    }

    /// The density as a number of unlimited range.
    ///
    /// # Errors
    /// An exact value would pass the limit of size.
    #[inline]
    pub fn value(&self) -> Result<T::Wide> {
        match self {
            Self::Value(value) => Ok(value.clone()),
            Self::Log(log) => log.exp(),
        }
    }

    /// The natural logarithm, as a float.
    #[inline]
    pub fn ln(&self) -> f64 {
        match self {
            Self::Value(value) => T::log(value).to_f64(),
            Self::Log(log) => log.to_f64(),
        }
    }
}

/// A batch of sequences, seen through a model's emissions.
pub trait Source<T: Real>: Sync {
    fn sequences(&self) -> usize;

    fn len(&self, sequence: usize) -> usize;

    /// How many times the sequence counts in training.
    fn weight(&self, sequence: usize) -> f64;

    /// Finds the first invalid observation. The methods below may assume that there is none.
    fn check(&self, sequence: usize) -> Result<()>;

    /// Every state's weight at one step.
    fn densities(&self, sequence: usize, step: usize, out: &mut [Density<T>]) -> Result<()>;

    /// Adds one step's observation, if it is not missing, to a state's tally.
    fn count(
        &self,
        at: (usize, usize),
        state: usize,
        weight: &T::Wide,
        tally: &mut Tally<T>,
    ) -> Result<()>;

    /// The error for a sequence that first becomes impossible at `step`, or else at its end.
    fn impossible(&self, sequence: usize, step: Option<usize>) -> Error;

    /// Whether the transitions vary with time. Only the scalar engine reads those that do.
    fn varies(&self) -> bool {
        false
    }

    /// The transitions out of a step, where they vary, in the order of the chain's edges.
    fn transitions(&self, _sequence: usize, _step: usize, _out: &mut [T::Wide]) -> Result<()> {
        Ok(())
    }

    /// The vector form of the emissions, if they have one.
    fn kernel(&self) -> Option<&Kernel>;

    /// Hands `block` each observation of one span or of eight, valid or not.
    fn encode(&self, spans: &[Span], block: &mut Block<'_>);

    /// Asks for the memory of spans that will soon be encoded.
    fn foresee(&self, _spans: &[Span]) {}
}
