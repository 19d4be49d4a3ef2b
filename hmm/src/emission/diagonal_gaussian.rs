//! The normal distribution of a vector whose dimensions are independent.

use super::family::convertible;
use super::normal::{Normal, NormalColumn};
use super::safeguard::least_variances;
use super::support::check_vector;
use super::{Density, Emission, Group, Parameter, Parameters, Safeguards, Sample, Tally};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::Column;
use crate::error::error;
use crate::text::{counted, there_are};

/// The normal distribution of a vector of `f64` whose dimensions are independent.
#[derive(Clone, Debug, PartialEq)]
pub struct DiagonalGaussian<T = f64>(Vec<Normal<T>>);

impl<T: Number> DiagonalGaussian<T> {
    /// Takes a mean and a variance for each dimension.
    ///
    /// # Errors
    /// Their numbers differ or are zero, a mean is not finite, or a variance is not above 0.
    pub fn new(means: Vec<T>, variances: Vec<T>) -> Result<Self> {
        if means.len() != variances.len() || means.is_empty() {
            return Err(error!(
                Size,
                "{} and {}; give one of each for one or more dimensions",
                there_are(means.len(), "mean"),
                counted(variances.len(), "variance")
            ));
        }
        let normals =
            means.into_iter().zip(variances).enumerate().map(|(dimension, (mean, variance))| {
                Normal::new(mean, variance)
                    .map_err(|error| error!(Model, "in dimension {dimension} {}", error.message()))
            });
        normals.collect::<Result<_>>().map(Self)
    }

    /// Each dimension's mean.
    pub fn means(&self) -> Vec<T> {
        self.0.iter().map(|normal| normal.mean.clone()).collect()
    }

    /// Each dimension's variance.
    pub fn variances(&self) -> Vec<T> {
        self.0.iter().map(|normal| normal.variance.clone()).collect()
    }
}

impl<T: Number> Emission for DiagonalGaussian<T> {
    type Number = T;
    type Observation = [f64];

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("DiagonalGaussian")
            .with("means", Parameter::Vector(self.means()))
            .with("variances", Parameter::Vector(self.variances()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.vector("means")?, parameters.vector("variances")?)
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn check(&self, vector: &[f64]) -> Result<()> {
        check_vector(vector, self.size())
    }

    fn density(&self, vector: &[f64]) -> Result<Density<T>> {
        let logs =
            self.0.iter().zip(vector).map(|(normal, &x)| normal.log_density(&T::from_f64(x)));
        Ok(Density::Log(logs.fold(T::zero(), |total, log| total.plus(&log))))
    }

    fn count(&self, vector: &[f64], weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let point: Vec<T> = vector.iter().map(|&x| T::from_f64(x)).collect();
        tally.moments_mut().add(weight, &point);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let estimates = (0..group.first().size()).map(|dimension| match parameter {
            "means" => Normal::likeliest_mean(group, dimension, |family| &family.0[dimension]),
            _ => Normal::likeliest_variance(group, dimension, |family| &family.0[dimension]),
        });
        Ok(Parameter::Vector(estimates.collect()))
    }

    fn safeguards(vectors: &[&[f64]]) -> Safeguards {
        Safeguards::new().with("variances", least_variances(vectors))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        Some(Box::new(NormalColumn::new(&self.0)))
    }
}

impl<T: Number> Sample for DiagonalGaussian<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> Vec<f64> {
        self.0.iter().map(|normal| normal.sample(rng)).collect()
    }
}

convertible!(DiagonalGaussian);
