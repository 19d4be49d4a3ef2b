//! The gamma distribution of a positive number.

use num_traits::Zero;

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::require_positive;
use super::safeguard::{log_resolution, most_precision};
use super::special::{divergence, gamma_shape, stirling};
use super::support::check_positive;
use super::tails::gamma_tails;
use super::{
    Density, Emission, Group, Moments, Parameter, Parameters, Safeguards, Sample, Tally,
    Univariate, density, draw, update,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::moments::Detail;
use crate::number::maximise::refuse_intervals;
use crate::number::{Field, Interval, Precision, Real, Semiring};

/// In floats a mean divergence below this is rounding error: the observations agree to 4 ulp.
const LEAST_DIVERGENCE: f64 = 8.0 * f64::EPSILON * f64::EPSILON;

/// The gamma distribution of an `f64` above 0, whose variance is `mean² / shape`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gamma<T = f64> {
    mean: T,
    shape: T,
    /// The log-density of ln x, at the mean.
    pub(super) log_peak: T,
}

impl<T: Number> Gamma<T> {
    /// Takes the mean and the shape.
    ///
    /// # Errors
    /// One is not finite and above 0. The other constructors refuse the same.
    pub fn new(mean: T, shape: T) -> Result<Self> {
        require_positive("shape", &shape)?;
        require_positive("mean", &mean)?;
        Ok(Self { log_peak: shape.ln().minus(&stirling(&shape)), mean, shape })
    }

    /// The distribution whose mean is `shape · scale`.
    pub fn from_shape_and_scale(shape: T, scale: T) -> Result<Self> {
        require_positive("scale", &scale)?;
        Self::new(shape.times(&scale), shape)
    }

    /// The distribution whose mean is `shape / rate`.
    pub fn from_shape_and_rate(shape: T, rate: T) -> Result<Self> {
        require_positive("rate", &rate)?;
        Self::new(shape.over(&rate), shape)
    }

    /// The mean.
    pub fn mean(&self) -> T {
        self.mean.clone()
    }

    /// The shape.
    pub fn shape(&self) -> T {
        self.shape.clone()
    }

    /// The scale, `mean / shape`.
    pub fn scale(&self) -> T {
        self.mean.over(&self.shape)
    }

    /// The rate, `shape / mean`.
    pub fn rate(&self) -> T {
        self.shape.over(&self.mean)
    }

    /// The variance.
    pub fn variance(&self) -> T {
        self.mean.times(&self.scale())
    }

    fn likeliest_shape(group: &Group<'_, '_, Self>) -> Result<T> {
        refuse_intervals::<T>("`shape`")?;
        let average = group.average(|family, tally| {
            let own = tally.moments().mean(0);
            let miss = divergence(&family.mean, &own, &own.minus(&family.mean));
            let divergence = miss.plus(&own_divergence(tally.moments()));
            tally.total().times(&divergence.widen())
        });
        let least = if T::PRECISION == Precision::Rounded { LEAST_DIVERGENCE } else { 1e-60 };
        if average.to_f64() < least {
            return Err(update::unbounded("shape", "too few or too alike", "freeze `shape`"));
        }
        Ok(T::from_f64(gamma_shape(average.to_f64())))
    }
}

/// ln(the mean of x) − the mean of ln x.
fn own_divergence<T: Real>(moments: &Moments<T>) -> T {
    match &moments.detail {
        Detail::Divergence(sum) => T::narrow(&sum.over(moments.weight())),
        _ if T::PRECISION == Precision::Rounded => T::from_f64(divergence_of_moments(moments)),
        _ => logarithm(&moments.mean(0)).minus(&moments.mean(1)),
    }
}

/// For counts of version 1, which kept only moments. Where the difference drowns in rounding
/// error, a series in their spreads holds.
fn divergence_of_moments<T: Real>(moments: &Moments<T>) -> f64 {
    let (mean, log_mean) = (moments.mean(0), moments.mean(1));
    let difference = mean.ln().minus(&log_mean).to_f64();
    let error = 4.0 * f64::EPSILON * (1.0 + log_mean.to_f64().abs());
    let variance = |of: (usize, &T)| moments.spread(of, of).over(moments.weight());
    let relative = T::narrow(&variance((0, &mean)).over(&mean.widen().times(&mean.widen())));
    let series = relative.to_f64() / 6.0 + T::narrow(&variance((1, &log_mean))).to_f64() / 3.0;
    if (series - difference).abs() <= error { series } else { difference.max(0.0) }
}

/// ln x, which in `Exact` has digits to spare for that difference.
fn logarithm<T: Real>(x: &T) -> T {
    match T::PRECISION {
        Precision::Exact => {
            T::from_exact(&Interval::<256>::from_exact(&x.to_exact()).ln().to_exact())
        }
        _ => x.ln(),
    }
}

impl<T: Number> Emission for Gamma<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Gamma")
            .with("mean", Parameter::Number(self.mean()))
            .with("shape", Parameter::Number(self.shape()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("mean")?, parameters.number("shape")?)
    }

    #[inline]
    fn check(&self, x: &f64) -> Result<()> {
        check_positive("Gamma", *x)
    }

    fn density(&self, x: &f64) -> Result<Density<T>> {
        let x = T::from_f64(*x);
        let fall = self.shape.times(&divergence(&self.mean, &x, &x.minus(&self.mean)));
        Ok(density::from_log(self.log_peak.minus(&fall).minus(&x.ln())))
    }

    fn count(&self, x: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let x = T::from_f64(*x);
        let moments = tally.moments_mut().keeping(|| Detail::Divergence(Zero::zero()));
        moments.add(weight, &[x.clone(), logarithm(&x)]);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Number(match parameter {
            "mean" => group.moments(|family| family.shape.widen()).mean(0),
            _ => Self::likeliest_shape(group)?,
        }))
    }

    fn safeguards(values: &[&f64]) -> Safeguards {
        Safeguards::new().with("shape", most_precision(log_resolution(values)))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::gamma)
    }
}

impl<T: Number> Sample for Gamma<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        draw::positive(self.mean.to_f64() * draw::gamma(self.shape.to_f64(), rng))
    }
}

impl<T: Number> Univariate for Gamma<T> {
    fn expectation(&self) -> f64 {
        self.mean.to_f64()
    }

    fn tails(&self, x: &f64) -> (f64, f64) {
        let shape = self.shape.to_f64();
        gamma_tails(shape, x / self.mean.to_f64() * shape)
    }
}

convertible!(Gamma);
