//! Columns that look their densities up, or work them out one at a time.

use std::f64::consts::LOG2_E;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Column, Features, Pack, Tally, Wide, add_sum, each_cell, log2_of, weighted};
use crate::emission::{Emission, Multinomial};

/// The log-densities of a family's commonest counts, each worked out when it is first met.
pub(super) struct Remembered<F> {
    pub(super) family: F,
    first: u32,
    len: usize,
    /// Bits, inverted so that 0 is a NaN and stands for unknown.
    logs: OnceLock<Vec<AtomicU64>>,
}

impl<F: Emission<Number = f64, Observation = u32>> Remembered<F> {
    pub(super) fn new(family: &F, mean: f64, variance: f64) -> Self {
        let reach = (8.0 * variance.sqrt()).clamp(128.0, 8192.0);
        let (first, len) = ((mean - reach) as u32, 2 * reach as usize);
        Self { family: family.clone(), first, len, logs: OnceLock::new() }
    }

    pub(super) fn look_up(&self, counts: &[Pack], out: &mut [Pack]) {
        let logs = self.logs.get_or_init(|| (0..self.len).map(|_| AtomicU64::new(0)).collect());
        each_cell(counts, out, |count| {
            let count = count as u32;
            let known = logs.get(count.wrapping_sub(self.first) as usize);
            match known.map_or(0, |known| known.load(Relaxed)) {
                0 => self.work_out(count, known),
                bits => f64::from_bits(!bits),
            }
        });
    }

    #[cold]
    fn work_out(&self, count: u32, known: Option<&AtomicU64>) -> f64 {
        let log = log2_of(self.family.density(&count));
        known.inspect(|known| known.store(!log.to_bits(), Relaxed));
        log
    }
}

/// Symbols inside a combinator. Alone they have a kernel of their own.
struct Symbols {
    probabilities: Vec<f64>,
    logs: OnceLock<Vec<f64>>,
}

pub(in crate::emission) fn categorical(probabilities: Vec<f64>) -> Box<dyn Column> {
    Box::new(Symbols { probabilities, logs: OnceLock::new() })
}

impl Column for Symbols {
    fn features(&self) -> usize {
        1
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let logs =
            self.logs.get_or_init(|| self.probabilities.iter().map(|p| LOG2_E * p.ln()).collect());
        each_cell(block.get(0), out, |symbol| {
            logs.get(symbol.to_bits() as usize).copied().unwrap_or(f64::NEG_INFINITY)
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        for (symbol, weight) in weighted(block.get(0), weights) {
            *tally.sum_mut(symbol.to_bits() as usize) += Wide::from(weight);
        }
    }
}

struct Outcomes(Multinomial);

pub(in crate::emission) fn multinomial(family: &Multinomial) -> Box<dyn Column> {
    Box::new(Outcomes(family.clone()))
}

impl Column for Outcomes {
    fn features(&self) -> usize {
        self.0.size()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let mut counts = vec![0; self.features()];
        for (cell, out) in out.as_flattened_mut().iter_mut().enumerate() {
            for (outcome, count) in counts.iter_mut().enumerate() {
                *count = block.get(outcome).as_flattened()[cell] as u32;
            }
            *out = log2_of(self.0.density(&counts));
        }
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        for outcome in 0..self.features() {
            add_sum(block, block.get(outcome), weights, tally.sum_mut(outcome));
        }
    }
}
