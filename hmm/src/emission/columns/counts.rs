//! Columns of counts, whose features are k and ln k!, and of `bool`s, which are 0 or 1.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::lookup::Remembered;
use super::{Column, Features, Pack, Scratch, Tally, add_sum, each_pack, log2_of, splat, weighted};
use crate::emission::poisson::SMALL_RATE;
use crate::emission::{Bernoulli, Binomial, Emission, NegativeBinomial, Poisson, Univariate};

pub(in crate::emission) fn poisson(family: &Poisson) -> Box<dyn Column> {
    Box::new(Remembered::new(family, family.rate(), family.rate()))
}

impl Column for Remembered<Poisson> {
    fn features(&self) -> usize {
        2
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (rate, log_rate) = (self.family.rate(), self.family.log_rate);
        if rate == 0.0 || rate > SMALL_RATE {
            return self.look_up(block.get(0), out);
        }
        each_pack!(block, out, simd, (count = block.get(0), log_factorial = block.get(1)) => {
            (count.mul_add(log_rate, -rate) - log_factorial) * LOG2_E
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_sum(block, block.get(0), weights, tally.sum_mut(0));
    }
}

pub(in crate::emission) fn negative_binomial(family: &NegativeBinomial) -> Box<dyn Column> {
    Box::new(Remembered::new(family, family.mean(), family.variance()))
}

impl Column for Remembered<NegativeBinomial> {
    fn features(&self) -> usize {
        2
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        self.look_up(block.get(0), out);
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_sum(block, block.get(0), weights, tally.sum_mut(0));
        // Small counts repeat, so they meet the tally's tree once a block.
        let mut small = [0.0; 128];
        for (count, weight) in weighted(block.get(0), weights) {
            match small.get_mut(count as usize) {
                Some(bin) => *bin += weight,
                None => tally.add_to_bin(count as u32, &weight.into()),
            }
        }
        for (count, weight) in (0..).zip(small).filter(|&(_, weight)| weight > 0.0) {
            tally.add_to_bin(count, &weight.into());
        }
    }
}

pub(in crate::emission) fn binomial(family: &Binomial) -> Box<dyn Column> {
    let mean = family.expectation();
    Box::new(Remembered::new(family, mean, mean * (1.0 - family.probability())))
}

impl Column for Remembered<Binomial> {
    fn features(&self) -> usize {
        2
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        self.look_up(block.get(0), out);
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        count_trials(self.family.trials().into(), block, weights, tally);
    }
}

fn count_trials(trials: f64, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
    let mut failures = Scratch::new(block.len);
    each_pack!(block, &mut failures, simd, (successes = block.get(0)) => -successes + trials);
    add_sum(block, block.get(0), weights, tally.sum_mut(0));
    add_sum(block, &failures, weights, tally.sum_mut(1));
}

struct Trial {
    /// Of `false`, and of `true`.
    logs: [f64; 2],
}

pub(in crate::emission) fn bernoulli(family: &Bernoulli) -> Box<dyn Column> {
    let logs = [false, true].map(|outcome| log2_of(family.density(&outcome)));
    Box::new(Trial { logs })
}

impl Column for Trial {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        each_pack!(block, out, simd, (outcome = block.get(0)) => {
            outcome.simd_eq(0.0).select(splat(simd, self.logs[0]), splat(simd, self.logs[1]))
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        count_trials(1.0, block, weights, tally);
    }
}
