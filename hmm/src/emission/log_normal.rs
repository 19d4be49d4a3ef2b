//! The distribution of a number whose logarithm is normal.

use super::columns::{self, Column};
use super::family::convertible;
use super::normal::Normal;
use super::parameters::{require_finite, require_positive};
use super::safeguard::{least_variance, log_resolution};
use super::support::check_positive;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguards, Sample, Tally, Univariate, draw,
};
use crate::Result;
use crate::engine::Number;

/// The distribution of an `f64` above 0 whose natural logarithm is normal.
#[derive(Clone, Debug, PartialEq)]
pub struct LogNormal<T = f64>(pub(super) Normal<T>);

impl<T: Number> LogNormal<T> {
    /// Takes the mean and the variance of the logarithm.
    ///
    /// # Errors
    /// The mean is not finite, or the variance is not above 0.
    pub fn new(log_mean: T, log_variance: T) -> Result<Self> {
        require_finite("log_mean", &log_mean)?;
        require_positive("log_variance", &log_variance)?;
        Normal::new(log_mean, log_variance).map(Self)
    }

    /// The mean of the logarithm.
    pub fn log_mean(&self) -> T {
        self.0.mean.clone()
    }

    /// The variance of the logarithm.
    pub fn log_variance(&self) -> T {
        self.0.variance.clone()
    }
}

impl<T: Number> Emission for LogNormal<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("LogNormal")
            .with("log_mean", Parameter::Number(self.log_mean()))
            .with("log_variance", Parameter::Number(self.log_variance()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("log_mean")?, parameters.number("log_variance")?)
    }

    #[inline]
    fn check(&self, x: &f64) -> Result<()> {
        check_positive("LogNormal", *x)
    }

    fn density(&self, x: &f64) -> Result<Density<T>> {
        let log = T::from_f64(*x).ln();
        Ok(Density::Log(self.0.log_density(&log).minus(&log)))
    }

    fn count(&self, x: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.moments_mut().add(weight, &[T::from_f64(*x).ln()]);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Number(match parameter {
            "log_mean" => Normal::likeliest_mean(group, 0, |family| &family.0),
            _ => Normal::likeliest_variance(group, 0, |family| &family.0),
        }))
    }

    fn safeguards(values: &[&f64]) -> Safeguards {
        Safeguards::new().with("log_variance", least_variance(log_resolution(values)))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::log_normal)
    }
}

impl<T: Number> Sample for LogNormal<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        draw::positive(self.0.sample(rng).exp())
    }
}

impl<T: Number> Univariate for LogNormal<T> {
    fn expectation(&self) -> f64 {
        (self.0.mean.to_f64() + self.0.variance.to_f64() / 2.0).exp()
    }

    fn tails(&self, x: &f64) -> (f64, f64) {
        self.0.tails(x.max(0.0).ln())
    }
}

convertible!(LogNormal);
