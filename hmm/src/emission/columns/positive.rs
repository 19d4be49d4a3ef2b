//! Columns of durations and other positive numbers.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use super::{
    Column, Features, Pack, Scratch, Tally, Vector, Wide, add_sum, clamped, each_pack, log2_of,
    mend, splat, weighted, with_features,
};
use crate::emission::normal::NormalColumn;
use crate::emission::{Emission, Exponential, Gamma, LogNormal};
use crate::engine::Moments;
use crate::engine::moments::{Detail, divergence};
use crate::engine::vector::add_moments;
use crate::engine::vector::pack::log2;

/// Up to this shape the textbook formula loses less than 1e-12 within a few deviations of the mean.
const SMALL_SHAPE: f64 = 1e5;

/// A mean divergence this far above the logarithms' size loses under 1e-11 to their rounding.
const CLEAR_DIVERGENCE: f64 = 1e-4;

/// `log` where x is above 0, and elsewhere −∞.
#[inline(always)]
fn where_positive<S: Simd>(x: Vector<S>, log: Vector<S>) -> Vector<S> {
    x.simd_gt(0.0).select(log, splat(x.simd, f64::NEG_INFINITY))
}

/// ln x where x is above 0, and elsewhere 0.
fn logarithms(block: Features<'_>) -> Scratch {
    let mut logs = Scratch::new(block.len);
    each_pack!(block, &mut logs, simd, (x = block.get(0)) => {
        x.simd_gt(0.0).select(log2(x) * LN_2, splat(simd, 0.0))
    });
    logs
}

struct Waits(Exponential);

pub(in crate::emission) fn exponential(family: &Exponential) -> Box<dyn Column> {
    Box::new(Waits(family.clone()))
}

impl Column for Waits {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (rate, log_rate) = (self.0.rate(), self.0.log_rate);
        each_pack!(block, out, simd, (x = block.get(0)) => {
            let log = clamped(x.mul_add(-rate, log_rate) * LOG2_E);
            x.simd_ge(0.0).select(log, splat(simd, f64::NEG_INFINITY))
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_sum(block, block.get(0), weights, tally.sum_mut(0));
    }
}

struct Durations(Gamma);

pub(in crate::emission) fn gamma(family: &Gamma) -> Box<dyn Column> {
    Box::new(Durations(family.clone()))
}

impl Column for Durations {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (mean, shape) = (self.0.mean(), self.0.shape());
        let peak = LOG2_E * (self.0.log_peak - mean.ln());
        let highest = if shape <= SMALL_SHAPE { 1e290 } else { 0.0 };
        each_pack!(block, out, simd, (x = block.get(0)) => {
            let ratio = x / mean;
            let log_ratio = log2(ratio);
            let log = (ratio - 1.0).mul_add(-LOG2_E, log_ratio).mul_add(shape, -log_ratio + peak);
            let is_in_range = ratio.simd_ge(f64::MIN_POSITIVE) & ratio.simd_lt(highest);
            where_positive(x, is_in_range.select(log, splat(simd, f64::NAN)))
        });
        mend(block.get(0), out, |x| log2_of(self.0.density(&x)));
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let features = [block.get(0), &logarithms(block)[..]].concat();
        let mut own = Moments::new();
        add_moments(with_features(block, &features), 2, weights, &mut own);
        if own.weight > 0.0 {
            own.detail = Detail::Divergence(divergences(block, weights, &own, tally.moments()));
            tally.moments_mut().absorb(&mut own);
        }
    }
}

/// The detail of a block that has these moments, and will join those `before` it.
fn divergences(
    block: Features<'_>,
    weights: &[Pack],
    own: &Moments<f64>,
    before: &Moments<f64>,
) -> Wide {
    let (mean, log_mean) = (own.wide_mean(0), own.mean(1));
    let quick = own.weight * Wide::from((mean.ln() - log_mean).max(0.0));
    let all = if let Detail::Divergence(sum) = before.detail { sum + quick } else { quick };
    if all / (own.weight + before.weight) > CLEAR_DIVERGENCE * (1.0 + log_mean.abs()) {
        return quick;
    }
    let (origin, drift) = (own.origin[0], own.drift(0));
    let term = |(x, weight): (f64, f64)| {
        let x = Wide::from(x);
        Wide::from(weight) * divergence::<f64>(&x, &mean, &(x - origin - drift))
    };
    weighted(block.get(0), weights).map(term).sum()
}

struct Logarithms(NormalColumn);

pub(in crate::emission) fn log_normal(family: &LogNormal) -> Box<dyn Column> {
    Box::new(Logarithms(NormalColumn::new(std::slice::from_ref(&family.0))))
}

impl Column for Logarithms {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (logs, mut normal) = (logarithms(block), Scratch::new(block.len));
        self.0.log2_densities(with_features(block, &logs), &mut normal);
        each_pack!(block, out, simd, (x = block.get(0), log = logs, normal = normal) => {
            where_positive(x, log.mul_add(-LOG2_E, normal))
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        self.0.count(with_features(block, &logarithms(block)), weights, tally);
    }
}
