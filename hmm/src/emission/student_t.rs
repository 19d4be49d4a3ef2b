//! Student's t distribution, for data with heavy tails.
//!
//! It is a normal distribution whose precision is multiplied by a hidden gamma variable of mean 1.
//! The update is EM's for that variable too, so it keeps a few sums and not the observations.

use super::columns::{self, Column};
use super::family::convertible;
use super::normal::is_spread_lost;
use super::parameters::{require_finite, require_positive};
use super::safeguard::resolution;
use super::special::{gamma_divergence, gamma_shape, stirling};
use super::support::check_finite;
use super::tails::beta_below;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally,
    Univariate, density, draw,
};
use crate::Result;
use crate::engine::Number;
use crate::number::maximise::refuse_intervals;
use crate::number::{Field, Precision, Real, Semiring};

/// Student's t distribution of an `f64`.
///
/// One update raises the weighted likelihood, and repeated ones reach its peak.
#[derive(Clone, Debug, PartialEq)]
pub struct StudentT<T = f64> {
    location: T,
    scale: T,
    freedom: T,
    /// The log-density at the location.
    pub(super) log_peak: T,
    /// How far the hidden variable diverges from its own mean, once an observation is known.
    pub(super) uncertainty: f64,
}

impl<T: Number> StudentT<T> {
    /// Takes the location, the scale and the degrees of freedom.
    ///
    /// # Errors
    /// One is not finite, or the scale or the freedom is not above 0.
    pub fn new(location: T, scale: T, freedom: T) -> Result<Self> {
        require_finite("location", &location)?;
        require_positive("scale", &scale)?;
        require_positive("freedom", &freedom)?;
        let (half, shape) = (T::ratio(1, 2), freedom.times(&T::ratio(1, 2)));
        let remainders = stirling(&shape.plus(&half)).minus(&stirling(&shape));
        let powers = shape.minus(&half).times(&half.over(&shape).ln_1p()).minus(&half);
        let normal = T::pi().plus(&T::pi()).ln().times(&half).plus(&scale.ln());
        let log_peak = remainders.plus(&powers).minus(&normal);
        require_finite("log-density that this freedom gives", &log_peak)?;
        let uncertainty = gamma_divergence(shape.to_f64() + 0.5);
        Ok(Self { location, scale, freedom, log_peak, uncertainty })
    }

    /// The centre.
    pub fn location(&self) -> T {
        self.location.clone()
    }

    /// The scale, which the standard deviation approaches as the freedom grows.
    pub fn scale(&self) -> T {
        self.scale.clone()
    }

    /// The degrees of freedom.
    pub fn freedom(&self) -> T {
        self.freedom.clone()
    }

    /// ((x − location) / scale)²
    fn squared_distance(&self, x: f64) -> T::Wide {
        let distance =
            T::from_f64(x).widen().minus(&self.location.widen()).over(&self.scale.widen());
        distance.times(&distance)
    }

    fn likeliest_scale(group: &Group<'_, '_, Self>) -> Result<T> {
        let spread = group.sum(|family, tally| {
            tally.moments().spread((0, &family.location), (0, &family.location))
        });
        let square = spread.over(&group.sum(|_, tally| tally.total().clone()));
        if group.iter().any(|(family, _)| is_spread_lost(&square, &family.location)) {
            return Ok(T::zero());
        }
        if T::PRECISION != Precision::Rounded || T::narrow(&square).to_f64().is_normal() {
            return Ok(T::narrow(&square).sqrt());
        }
        Ok(T::narrow(&T::from_f64(T::log(&square).to_f64() / 2.0).exp()?))
    }
}

impl<T: Number> Emission for StudentT<T> {
    type Number = T;
    type Observation = f64;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("StudentT")
            .with("location", Parameter::Number(self.location()))
            .with("scale", Parameter::Number(self.scale()))
            .with("freedom", Parameter::Number(self.freedom()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        let number = |name| parameters.number(name);
        Self::new(number("location")?, number("scale")?, number("freedom")?)
    }

    #[inline]
    fn check(&self, x: &f64) -> Result<()> {
        check_finite(*x)
    }

    fn density(&self, x: &f64) -> Result<Density<T>> {
        let excess = self.squared_distance(*x).over(&self.freedom.widen());
        let log = match T::narrow(&excess) {
            excess if excess.is_finite() => excess.ln_1p(),
            _ => T::from_f64(T::log(&excess).to_f64()),
        };
        let power = self.freedom.plus(&T::one()).times(&T::from_f64(0.5));
        Ok(density::from_log(self.log_peak.minus(&power.times(&log))))
    }

    fn count(&self, x: &f64, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let below = self.freedom.widen().plus(&self.squared_distance(*x));
        let precision = self.freedom.plus(&T::one()).widen().over(&below);
        tally.moments_mut().add(&weight.times(&precision), &[T::from_f64(*x)]);
        let divergence = T::narrow(&precision).to_f64() - 1.0 - T::log(&precision).to_f64();
        tally.add(0, weight, &T::from_f64(draw::finite(divergence.max(0.0) + self.uncertainty)));
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let precision = |family: &Self| {
            let scale = family.scale.widen();
            T::one().widen().over(&scale.times(&scale))
        };
        Ok(Parameter::Number(match parameter {
            "location" => group.moments(precision).mean(0),
            "scale" => Self::likeliest_scale(group)?,
            _ => {
                refuse_intervals::<T>("`freedom`")?;
                T::from_f64(2.0 * gamma_shape(group.average(|_, tally| tally.sum(0)).to_f64()))
            }
        }))
    }

    fn safeguards(values: &[&f64]) -> Safeguards {
        let least = resolution(values.iter().map(|x| **x));
        Safeguards::new().with("scale", least.map(|scale| Safeguard::Floor(vec![scale])))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::student_t)
    }
}

impl<T: Number> Sample for StudentT<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        let precision = draw::positive(draw::gamma(self.freedom.to_f64() / 2.0, rng));
        let distance = draw::normal(rng) / precision.sqrt();
        draw::finite(self.location.to_f64() + self.scale.to_f64() * distance)
    }
}

impl<T: Number> Univariate for StudentT<T> {
    /// The location, even where the freedom is at most 1 and there is no mean.
    fn expectation(&self) -> f64 {
        self.location.to_f64()
    }

    fn tails(&self, x: &f64) -> (f64, f64) {
        let freedom = self.freedom.to_f64();
        let distance = (x - self.location.to_f64()) / self.scale.to_f64();
        let excess = distance * distance / freedom;
        let (share, rest) = (1.0 / (1.0 + excess), 1.0 / (1.0 + 1.0 / excess));
        let beyond = 0.5 * beta_below(freedom / 2.0, 0.5, share, rest);
        if distance < 0.0 { (beyond, 1.0 - beyond) } else { (1.0 - beyond, beyond) }
    }
}

convertible!(StudentT);
