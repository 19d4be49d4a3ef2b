//! The distribution of a count that varies more than a Poisson one.

use super::columns::{self, Column};
use super::family::convertible;
use super::parameters::{require, require_not_negative, require_positive};
use super::special::{divergence, log_poisson, stirling};
use super::tails::beta_below;
use super::{
    Density, Emission, Evidence, Group, Parameter, Parameters, Safeguard, Safeguards, Sample,
    Tally, Univariate, density, draw,
};
use crate::Result;
use crate::engine::Number;
use crate::number::maximise::{peak, refuse_intervals};
use crate::number::special::digamma_remainder;
use crate::number::{Field, Precision, Real, Semiring};

/// Counts that vary no more than Poisson ones have no likeliest size, and training stops here.
const LARGEST_SIZE: f64 = 1e15;

/// The negative binomial distribution of a `u32` count, whose variance is `mean + mean² / size`.
///
/// [`Exact`](crate::Exact) does not round its probabilities where the size is whole.
#[derive(Clone, Debug, PartialEq)]
pub struct NegativeBinomial<T = f64> {
    mean: T,
    size: T,
}

impl<T: Number> NegativeBinomial<T> {
    /// Takes the mean, which may be 0, and the size.
    ///
    /// # Errors
    /// The mean is negative, the size is not above 0, or one is not finite.
    pub fn new(mean: T, size: T) -> Result<Self> {
        require_not_negative("mean", &mean)?;
        require_positive("size", &size)?;
        Ok(Self { mean, size })
    }

    /// The failures before `size` successes, each of which has this `probability`.
    ///
    /// # Errors
    /// The size is not above 0, or the probability is not above 0 and at most 1.
    pub fn from_size_and_probability(size: T, probability: T) -> Result<Self> {
        require_positive("size", &size)?;
        let valid = |p: &T| p.is_above_zero() && p.compare(&T::one()).is_le();
        require("probability", &probability, valid, "above 0 and at most 1")?;
        Self::new(size.times(&T::one().minus(&probability)).over(&probability), size)
    }

    /// The mean count.
    pub fn mean(&self) -> T {
        self.mean.clone()
    }

    /// The size: the larger it is, the nearer the counts are to Poisson ones.
    pub fn size(&self) -> T {
        self.size.clone()
    }

    /// The probability of a success, `size / (size + mean)`.
    pub fn probability(&self) -> T {
        self.size.over(&self.size.plus(&self.mean))
    }

    /// The variance.
    pub fn variance(&self) -> T {
        self.mean.plus(&self.mean.times(&self.mean.over(&self.size)))
    }

    fn failure_probability(&self) -> T {
        self.mean.over(&self.size.plus(&self.mean))
    }

    /// States of different sizes pull on a shared mean with different strengths.
    fn likeliest_mean(group: &Group<'_, '_, Self>) -> Result<T> {
        let pooled = group.average(|_, tally| tally.sum(0));
        let size = &group.first().size;
        if pooled.is_zero() || group.iter().all(|(family, _)| family.size == *size) {
            return Ok(pooled);
        }
        refuse_intervals::<T>("a `mean` that states of different sizes share")?;
        let slope = |log: f64| {
            let pull = group.average(|family, tally| {
                let (mean, size) = (log.exp(), family.size.to_f64());
                let pull = (tally.mean(0).to_f64() - mean) * (size / (size + mean));
                tally.total().times(&T::from_f64(pull).widen())
            });
            pull.to_f64()
        };
        Ok(T::from_f64(peak(slope, pooled.to_f64().ln(), -700.0..=25.0).exp()))
    }

    fn likeliest_size(group: &Group<'_, '_, Self>) -> Result<T> {
        refuse_intervals::<T>("`size`")?;
        let total = group.sum(|_, tally| tally.total().clone());
        let mut bins = Vec::new();
        for (family, tally) in group.iter().filter(|(family, _)| family.mean.to_f64() > 0.0) {
            bins.extend(tally.bins().map(|(count, weight)| Bin {
                count: count.into(),
                mean: family.mean.to_f64(),
                share: T::narrow(&weight.over(&total)).to_f64(),
            }));
        }
        let old = group.first().size();
        // Zeros alone say nothing of the size that the mean does not.
        let counted: f64 = bins.iter().filter(|bin| bin.count > 0.0).map(|bin| bin.share).sum();
        if !Evidence::<f64>::among(1.0).suffices(&counted.into()) {
            return Ok(old);
        }
        Ok(better_size(&bins, old.to_f64()).map_or(old, T::from_f64))
    }
}

/// A count, the mean of the state that saw it, and its share of the weight.
struct Bin {
    count: f64,
    mean: f64,
    share: f64,
}

/// The size at the peak above `old`, unless that is no likelier.
fn better_size(bins: &[Bin], old: f64) -> Option<f64> {
    let slope = |log: f64| {
        let (size, remainder) = (log.exp(), digamma_remainder(log.exp()));
        let term = |&Bin { count, mean, share }: &Bin| {
            let digammas = count / (2.0 * size * (size + count))
                + (remainder - digamma_remainder(size + count));
            share * size * (digammas - divergence(&(size + mean), &(size + count), &(count - mean)))
        };
        bins.iter().map(term).sum()
    };
    let height = |size: f64| -> f64 {
        bins.iter().map(|bin| bin.share * log_probability(&bin.count, &bin.mean, &size)).sum()
    };
    let log = peak(slope, old.ln(), -LARGEST_SIZE.ln()..=LARGEST_SIZE.ln());
    let (size, before) = (log.exp(), height(old));
    (log != old.ln() && height(size) >= before - 1e-13 * before.abs()).then_some(size)
}

/// The binomial probability of `size` successes and `count` failures, where a success comes last.
fn log_probability<T: Real>(count: &T, mean: &T, size: &T) -> T {
    let (trials, expected) = (size.plus(count), size.plus(mean));
    let (stretch, gap) = (trials.over(&expected), size.over(&expected).times(&count.minus(mean)));
    let successes = log_poisson(size, &size.times(&stretch), &gap).plus(&stirling(&trials));
    let failures = if count.is_above_zero() && mean.times(&stretch).to_f64() < f64::MIN_POSITIVE {
        // That product has lost digits, but beside the count only its logarithm matters.
        let log_ratio = mean.ln().plus(&stretch.ln()).minus(&count.ln());
        count.times(&log_ratio.plus(&T::one())).minus(&stirling(count)).minus(&mean.times(&stretch))
    } else {
        log_poisson(count, &mean.times(&stretch), &-gap)
    };
    successes.plus(&failures).minus(&count.over(size).ln_1p())
}

impl<T: Number> Emission for NegativeBinomial<T> {
    type Number = T;
    type Observation = u32;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("NegativeBinomial")
            .with("mean", Parameter::Number(self.mean()))
            .with("size", Parameter::Number(self.size.clone()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.number("mean")?, parameters.number("size")?)
    }

    fn density(&self, &count: &u32) -> Result<Density<T>> {
        if self.mean.is_zero() {
            return Ok(if count == 0 { Density::one() } else { Density::zero() });
        }
        let (failures, whole) = (T::from_f64(count.into()), self.size.to_f64() as u32);
        if T::PRECISION != Precision::Exact || self.size != T::from_f64(whole.into()) {
            return Ok(density::from_log(log_probability(&failures, &self.mean, &self.size)));
        }
        let probabilities = [self.probability(), self.failure_probability()];
        let success_last = Density::of(&self.size.over(&self.size.plus(&failures)));
        density::product(&density::multinomial(&[whole, count], &probabilities)?, &success_last)
    }

    fn count(&self, &count: &u32, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        tally.add(0, weight, &T::from_f64(count.into()));
        tally.add_to_bin(count, weight);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Number(match parameter {
            "mean" => Self::likeliest_mean(group)?,
            _ => Self::likeliest_size(group)?,
        }))
    }

    fn safeguards(_: &[&u32]) -> Safeguards {
        Safeguards::new().with("mean", Safeguard::Rate).with("size", Safeguard::Rate)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::negative_binomial)
    }
}

impl<T: Number> Sample for NegativeBinomial<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> u32 {
        draw::poisson(self.mean.to_f64() * draw::gamma(self.size.to_f64(), rng), rng)
    }
}

impl<T: Number> Univariate for NegativeBinomial<T> {
    fn expectation(&self) -> f64 {
        self.mean.to_f64()
    }

    fn tails(&self, &count: &u32) -> (f64, f64) {
        let (count, size) = (f64::from(count), self.size.to_f64());
        let (success, failure) = (self.probability().to_f64(), self.failure_probability().to_f64());
        let below = if count == 0.0 { 0.0 } else { beta_below(size, count, success, failure) };
        (below, beta_below(count + 1.0, size, failure, success))
    }
}

convertible!(NegativeBinomial);
