//! Columns of heavy-tailed numbers and of angles.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use super::{
    Column, Features, Pack, Scratch, Tally, add_sum, clamped, countable, each_cell, each_pack,
    log2_of, mend, splat, sum, weighted, with_features,
};
use crate::emission::{Emission, StudentT, VonMises};
use crate::engine::vector::add_moments;
use crate::engine::vector::pack::log2;

struct HeavyTails(StudentT);

pub(in crate::emission) fn student_t(family: &StudentT) -> Box<dyn Column> {
    Box::new(HeavyTails(family.clone()))
}

impl Column for HeavyTails {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (location, scale, freedom) = (self.0.location(), self.0.scale(), self.0.freedom());
        let (peak, power) = (LOG2_E * self.0.log_peak, -0.5 * (freedom + 1.0));
        each_pack!(block, out, simd, (x = block.get(0)) => {
            let distance = (x - location) / scale;
            let excess = distance * distance / freedom;
            // The second term puts back what adding 1 rounds away.
            let base = excess + 1.0;
            let log = ((excess - (base - 1.0)) / base).mul_add(LOG2_E, log2(base));
            let log = clamped(log.mul_add(power, peak));
            excess.simd_lt(f64::INFINITY).select(log, splat(simd, f64::NAN))
        });
        mend(block.get(0), out, |x| log2_of(self.0.density(&x)));
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let (location, scale, freedom) = (self.0.location(), self.0.scale(), self.0.freedom());
        let mut precisions = Scratch::new(block.len);
        each_pack!(block, &mut precisions, simd, (x = block.get(0), weight = weights) => {
            let distance = (x - location) / scale;
            let precision = splat(simd, freedom + 1.0) / distance.mul_add(distance, freedom);
            let is_in_range = precision.simd_gt(1e-50) & precision.simd_lt(1e50);
            let precision = is_in_range.select(precision, splat(simd, f64::NAN));
            weight.simd_gt(0.0).select(precision, splat(simd, 1.0))
        });
        if sum(block, &precisions).is_nan() {
            let counted = weighted(block.get(0), weights)
                .try_for_each(|(x, weight)| self.0.count(&x, &weight.into(), tally));
            return debug_assert!(counted.is_ok(), "counting in f64 gives no error");
        }
        let mut scratch = Scratch::new(block.len);
        each_pack!(block, &mut scratch, simd, (precision = precisions, weight = weights) => {
            countable(precision * weight)
        });
        add_moments(block, 1, &scratch, tally.moments_mut());
        each_pack!(block, &mut scratch, simd, (precision = precisions) => {
            log2(precision).mul_add(-LN_2, precision - 1.0).max(0.0) + self.0.uncertainty
        });
        add_sum(block, &scratch, weights, tally.sum_mut(0));
    }
}

struct Angles(VonMises);

pub(in crate::emission) fn von_mises(family: &VonMises) -> Box<dyn Column> {
    Box::new(Angles(family.clone()))
}

impl Column for Angles {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        each_cell(block.get(0), out, |angle| match self.0.check(&angle) {
            Ok(()) => log2_of(self.0.density(&angle)),
            Err(_) => f64::NEG_INFINITY,
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let mut features = block.get(0).repeat(2);
        let (cosines, sines) = features.split_at_mut(block.len);
        for (cos, sin) in cosines.as_flattened_mut().iter_mut().zip(sines.as_flattened_mut()) {
            (*sin, *cos) = sin.sin_cos();
        }
        add_moments(with_features(block, &features), 2, weights, tally.moments_mut());
    }
}
