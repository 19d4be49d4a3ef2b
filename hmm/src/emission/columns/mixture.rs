//! The column of a mixture of any columns.

use fearless_simd::prelude::*;

use super::{
    Column, Features, Pack, Scratch, Tally, count_part, countable, each_pack, load, splat,
    vectorised,
};
use crate::engine::vector::pack::{exp2, log2, narrow};

/// The components that have any weight.
struct Mixed(Vec<Component>);

struct Component {
    index: usize,
    log2_weight: f64,
    column: Box<dyn Column>,
}

pub(in crate::emission) fn mixture(components: Vec<(f64, Box<dyn Column>)>) -> Box<dyn Column> {
    let used = components.into_iter().enumerate().filter(|(_, (weight, _))| *weight > 0.0);
    let used = used.map(|(index, (weight, column))| Component {
        index,
        log2_weight: weight.log2(),
        column,
    });
    Box::new(Mixed(used.collect()))
}

impl Mixed {
    /// Writes the logarithm of the largest weighted density to `tops`. The notes are rows of packs:
    /// the sum of the rows that follow, and each component's weighted density over that largest.
    fn terms(&self, block: Features<'_>, tops: &mut [Pack], notes: &mut [Pack]) {
        let (totals, rows) = notes.split_at_mut(block.len);
        tops.as_flattened_mut().fill(f64::NEG_INFINITY);
        totals.as_flattened_mut().fill(0.0);
        for (component, row) in self.0.iter().zip(rows.chunks_exact_mut(block.len)) {
            component.column.log2_densities(block, row);
        }
        vectorised!(block.instructions, simd => {
            for (component, row) in self.0.iter().zip(rows.chunks_exact(block.len)) {
                for (log, top) in row.iter().zip(&mut *tops) {
                    let weighted = load(simd, log) + component.log2_weight;
                    *top = *weighted.max(load(simd, top));
                }
            }
            for (component, row) in self.0.iter().zip(rows.chunks_exact_mut(block.len)) {
                for ((term, top), total) in row.iter_mut().zip(&*tops).zip(&mut *totals) {
                    // Where every density is zero the exponent is NaN, and the term is zero.
                    // The weight comes last, since an outlier's logarithm would round it.
                    let relative = load(simd, term) - load(simd, top);
                    let (mantissa, exponent) = exp2(relative + component.log2_weight);
                    let share = narrow(mantissa, exponent, 0.0, -1000.0);
                    (*term, *total) = (*share, *(load(simd, total) + share));
                }
            }
        });
    }
}

impl Column for Mixed {
    fn features(&self) -> usize {
        self.0[0].column.features()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        self.log2_densities_noting(block, out, &mut Scratch::new(self.notes() * block.len));
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        let mut scratch = Scratch::new((1 + self.notes()) * block.len);
        let (tops, notes) = scratch.split_at_mut(block.len);
        self.terms(block, tops, notes);
        self.count_noted(block, weights, notes, tally);
    }

    fn notes(&self) -> usize {
        1 + self.0.len()
    }

    fn log2_densities_noting(&self, block: Features<'_>, out: &mut [Pack], notes: &mut [Pack]) {
        if notes.is_empty() {
            return self.log2_densities(block, out);
        }
        self.terms(block, out, notes);
        vectorised!(block.instructions, simd => for (out, total) in out.iter_mut().zip(notes) {
            *out = *(load(simd, out) + log2(load(simd, total).max(f64::MIN_POSITIVE)));
        });
    }

    fn count_noted(
        &self,
        block: Features<'_>,
        weights: &[Pack],
        notes: &[Pack],
        tally: &mut Tally<f64>,
    ) {
        if notes.is_empty() {
            return self.count(block, weights, tally);
        }
        let (mut scratch, (totals, rows)) =
            (Scratch::new(2 * block.len), notes.split_at(block.len));
        let (scales, shares) = scratch.split_at_mut(block.len);
        each_pack!(block, scales, simd, (weight = weights, total = totals) => {
            weight / total.max(splat(simd, f64::MIN_POSITIVE))
        });
        for (component, row) in self.0.iter().zip(rows.chunks_exact(block.len)) {
            each_pack!(block, shares, simd, (term = row, scale = scales) => countable(term * scale));
            count_part(&*component.column, block, shares, tally.part_mut(component.index));
        }
    }
}
