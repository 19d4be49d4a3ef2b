//! The columns of tuples and of zero inflation.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::{
    Column, Features, Pack, Scratch, Tally, Wide, count_part, countable, each_pack, load, splat,
    sum, vectorised, with_features,
};

/// Each part's features follow one of its own, which is 1 where the part is present and else 0.
struct Parts(Vec<Box<dyn Column>>);

pub(in crate::emission) fn tuple(parts: Vec<Box<dyn Column>>) -> Box<dyn Column> {
    Box::new(Parts(parts))
}

impl Parts {
    /// Each part's column, where it is present, and its features.
    fn split<'a>(
        &self,
        block: Features<'a>,
    ) -> impl Iterator<Item = (&dyn Column, &'a [Pack], Features<'a>)> {
        self.0.iter().scan(0, move |next, column| {
            let (present, own) = (block.get(*next), &block.packs[(*next + 1) * block.len..]);
            *next += 1 + column.features();
            Some((&**column, present, with_features(block, own)))
        })
    }
}

impl Column for Parts {
    fn features(&self) -> usize {
        self.0.iter().map(|column| 1 + column.features()).sum()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        out.as_flattened_mut().fill(0.0);
        let mut logs = Scratch::new(block.len);
        for (column, present, own) in self.split(block) {
            column.log2_densities(own, &mut logs);
            let cells = out.iter_mut().zip(&*logs).zip(present);
            vectorised!(block.instructions, simd => {
                for ((out, log), present) in cells {
                    let sum = load(simd, out);
                    *out = *load(simd, present).simd_eq(0.0).select(sum, sum + load(simd, log));
                }
            });
        }
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let mut shares = Scratch::new(block.len);
        for (index, (column, present, own)) in self.split(block).enumerate() {
            each_pack!(block, &mut shares, simd, (weight = weights, has = present) => weight * has);
            count_part(column, own, &shares, tally.part_mut(index));
        }
    }
}

struct Inflated {
    /// The probabilities that a zero is emitted as an extra one, and by the family inside.
    extra: Wide,
    own: Wide,
    log2_zero: f64,
    /// Of asking the family inside.
    log2_inner: f64,
    inner: Box<dyn Column>,
}

pub(in crate::emission) fn zero_inflated(
    zero: f64,
    log_own: f64,
    inner: Box<dyn Column>,
) -> Box<dyn Column> {
    let (extra, own) = (Wide::from(zero), Wide::exp(log_own));
    let (log2_zero, log2_inner) = (LOG2_E * (extra + own).ln(), LOG2_E * (-zero).ln_1p());
    Box::new(Inflated { extra, own, log2_zero, log2_inner, inner })
}

impl Column for Inflated {
    fn features(&self) -> usize {
        self.inner.features()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let mut logs = Scratch::new(block.len);
        self.inner.log2_densities(block, &mut logs);
        each_pack!(block, out, simd, (x = block.get(0), log = logs) => {
            x.simd_eq(0.0).select(splat(simd, self.log2_zero), log + self.log2_inner)
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let mut shares = Scratch::new(block.len);
        each_pack!(block, &mut shares, simd, (x = block.get(0), weight = weights) => {
            x.simd_eq(0.0).select(weight, splat(simd, 0.0))
        });
        let total = if self.log2_zero.is_finite() { self.extra + self.own } else { Wide::ONE };
        *tally.sum_mut(0) += Wide::from(sum(block, &shares)) * self.extra / total;
        let own = (self.own / total).to_f64();
        each_pack!(block, &mut shares, simd, (x = block.get(0), weight = weights) => {
            x.simd_eq(0.0).select(countable(weight * own), weight)
        });
        count_part(&*self.inner, block, &shares, tally.part_mut(0));
    }
}
