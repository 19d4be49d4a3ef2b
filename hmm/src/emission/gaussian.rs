//! The normal distribution of one number.

use super::family::convertible;
use super::normal::{Normal, NormalColumn};
use super::safeguard::{least_variance, resolution};
use super::support::check_finite;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguards, Sample, Tally, Univariate,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::Column;

/// The normal distribution of an `f64`.
///
/// Its density is irrational, so [`Exact`](crate::Exact) rounds each one to 128 bits. The
/// identities hold for any weights, and still check with `==`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian<T = f64>(Normal<T>);

impl<T: Number> Gaussian<T> {
    /// Takes the variance, not the standard deviation.
    ///
    /// # Errors
    /// The mean is not finite, or the variance is not above 0.
    pub fn new(mean: T, variance: T) -> Result<Self> {
        Normal::new(mean, variance).map(Self)
    }

    /// The mean.
    pub fn mean(&self) -> T {
        self.0.mean.clone()
    }

    /// The variance.
    pub fn variance(&self) -> T {
        self.0.variance.clone()
    }
}

impl<T: Number> Emission for Gaussian<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Gaussian")
            .with("mean", Parameter::Number(self.mean()))
            .with("variance", Parameter::Number(self.variance()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("mean")?, parameters.number("variance")?)
    }

    #[inline]
    fn check(&self, x: &f64) -> Result<()> {
        check_finite(*x)
    }

    #[inline]
    fn density(&self, x: &f64) -> Result<Density<T>> {
        Ok(Density::Log(self.0.log_density(&T::from_f64(*x))))
    }

    fn count(&self, x: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.moments_mut().add(weight, &[T::from_f64(*x)]);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Number(match parameter {
            "mean" => Normal::likeliest_mean(group, 0, |family| &family.0),
            _ => Normal::likeliest_variance(group, 0, |family| &family.0),
        }))
    }

    fn safeguards(values: &[&f64]) -> Safeguards {
        Safeguards::new().with("variance", least_variance(resolution(values.iter().map(|x| **x))))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        Some(Box::new(NormalColumn::new(std::slice::from_ref(&self.0))))
    }
}

impl<T: Number> Sample for Gaussian<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        self.0.sample(rng)
    }
}

impl<T: Number> Univariate for Gaussian<T> {
    fn expectation(&self) -> f64 {
        self.0.mean.to_f64()
    }

    fn tails(&self, x: &f64) -> (f64, f64) {
        self.0.tails(*x)
    }
}

convertible!(Gaussian);
