//! One dimension of a normal distribution: what the Gaussian families share.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::parameters::{require_finite, require_positive};
use super::tails::normal_tails;
use super::{Emission, Group, Tally, draw};
use crate::Result;
use crate::engine::vector::pack::{Pack, load, registers_hold, splat};
use crate::engine::vector::{Column, Features, add_moments, vectorised};
use crate::limits::LOWEST_LOG_DENSITY;
use crate::number::{Field, Ordered, Precision, Real, Semiring};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Normal<T> {
    pub(super) mean: T,
    pub(super) variance: T,
    /// The log-density at the mean.
    pub(super) log_peak: T,
    /// One over the deviation, for floats.
    sharpness: f64,
}

impl<T: Real> Normal<T> {
    pub(super) fn new(mean: T, variance: T) -> Result<Self> {
        require_finite("mean", &mean)?;
        require_positive("variance", &variance)?;
        let log_peak = T::pi().plus(&T::pi()).ln().plus(&variance.ln()).times(&T::ratio(-1, 2));
        Ok(Self { sharpness: variance.to_f64().sqrt().recip(), mean, variance, log_peak })
    }

    #[inline]
    pub(super) fn log_density(&self, x: &T) -> T {
        let distance = x.minus(&self.mean);
        let squared = match T::PRECISION {
            // The square of the distance alone could overflow or underflow.
            Precision::Rounded => {
                let deviations = distance.to_f64() * self.sharpness;
                T::from_f64((deviations * deviations).min(-2.0 * LOWEST_LOG_DENSITY))
            }
            _ => distance.times(&distance).over(&self.variance),
        };
        self.log_peak.minus(&squared.times(&T::from_f64(0.5)))
    }

    pub(super) fn sample(&self, rng: &mut dyn rand::Rng) -> f64 {
        self.mean.to_f64() + self.variance.to_f64().sqrt() * draw::normal(rng)
    }

    pub(super) fn tails(&self, x: f64) -> (f64, f64) {
        normal_tails((x - self.mean.to_f64()) / self.variance.to_f64().sqrt())
    }

    /// The likeliest mean of one dimension of a group's moments. States that share it count in
    /// proportion to their precision.
    pub(super) fn likeliest_mean<E: Emission<Number = T>>(
        group: &Group<'_, '_, E>,
        dimension: usize,
        normal: impl Fn(&E) -> &Self,
    ) -> T {
        let precision = |family: &E| T::one().widen().over(&normal(family).variance.widen());
        group.moments(precision).mean(dimension)
    }

    /// The likeliest variance of one dimension of a group's moments, about each state's own mean.
    /// It is 0 where the deviation is lost in the rounding of the mean.
    pub(super) fn likeliest_variance<E: Emission<Number = T>>(
        group: &Group<'_, '_, E>,
        dimension: usize,
        normal: impl Fn(&E) -> &Self,
    ) -> T {
        let variance = group.average(|family, tally| {
            let centre = (dimension, &normal(family).mean);
            tally.moments().spread(centre, centre)
        });
        if group.iter().any(|(family, _)| is_lost_in_rounding(&variance, &normal(family).mean)) {
            T::zero()
        } else {
            variance
        }
    }
}

/// Whether a float's deviation is within 4 ulp of its mean, or its variance too small to hold.
pub(super) fn is_lost_in_rounding<T: Real>(variance: &T, mean: &T) -> bool {
    let (variance, mean) = (variance.to_f64(), mean.to_f64().abs());
    T::PRECISION == Precision::Rounded
        && (variance < f64::MIN_POSITIVE || variance.sqrt() <= 4.0 * (mean.next_up() - mean))
}

/// Whether a variance of unlimited range is zero or, in floats, that of 4 ulp of its mean.
pub(super) fn is_spread_lost<T: Real>(variance: &T::Wide, mean: &T) -> bool {
    let mean = mean.to_f64().abs();
    let ulps = if T::PRECISION == Precision::Rounded { 4.0 * (mean.next_up() - mean) } else { 0.0 };
    let least = T::from_f64(ulps).widen();
    variance.compare(&least.times(&least)).is_le()
}

/// Independent normal dimensions, in vector form.
pub(super) struct NormalColumn {
    log2_peak: f64,
    /// Each dimension's mean, and the factor that makes a squared distance a number of bits.
    dimensions: Vec<(f64, f64)>,
}

impl NormalColumn {
    pub(super) fn new<T: Real>(normals: &[Normal<T>]) -> Self {
        let factor = |normal: &Normal<T>| (0.5 * LOG2_E).sqrt() / normal.variance.to_f64().sqrt();
        Self {
            log2_peak: LOG2_E * normals.iter().map(|normal| normal.log_peak.to_f64()).sum::<f64>(),
            dimensions: normals
                .iter()
                .map(|normal| (normal.mean.to_f64(), factor(normal)))
                .collect(),
        }
    }

    /// Goes on from the packs that are `done`, for as long as `PACKS` are left.
    #[inline(always)]
    fn evaluate<S: Simd, const PACKS: usize>(
        &self,
        simd: S,
        observations: Features<'_>,
        done: &mut usize,
        out: &mut [Pack],
    ) {
        for out in out[*done..].as_chunks_mut::<PACKS>().0 {
            let mut sums = [splat(simd, self.log2_peak); PACKS];
            for (dimension, (mean, factor)) in self.dimensions.iter().enumerate() {
                let (mean, factor) = (splat(simd, *mean), splat(simd, *factor));
                let values = &observations.packs[dimension * observations.len + *done..][..PACKS];
                for (sum, x) in sums.iter_mut().zip(values) {
                    let distance = (load(simd, x) - mean) * factor;
                    *sum = (-distance).mul_add(distance, *sum);
                }
            }
            for (out, sum) in out.iter_mut().zip(sums) {
                *out = *sum.max(LOG2_E * LOWEST_LOG_DENSITY);
            }
            *done += PACKS;
        }
    }
}

impl Column for NormalColumn {
    fn features(&self) -> usize {
        self.dimensions.len()
    }

    fn log2_densities(&self, observations: Features<'_>, out: &mut [Pack]) {
        vectorised!(observations.instructions, simd => {
            let mut done = 0;
            if registers_hold(simd, 8) {
                self.evaluate::<_, 8>(simd, observations, &mut done, out);
            }
            self.evaluate::<_, 4>(simd, observations, &mut done, out);
            self.evaluate::<_, 1>(simd, observations, &mut done, out);
        });
    }

    fn count(&self, observations: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_moments(observations, self.features(), weights, tally.moments_mut());
    }
}
