//! Columns that work on linear combinations of a vector's entries.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::joint_moments::{add_joint_moments, add_triangle_moments};
use super::{
    Column, Features, Pack, Scratch, Tally, Vector, Wide, clamped, each_pack, load, splat,
    vectorised,
};
use crate::emission::{Emission, FullGaussian, Regression, Supplied};
use crate::engine::vector::pack::registers_hold;

/// The factor that makes a squared distance a number of bits.
fn to_bits(variance: f64) -> f64 {
    (0.5 * LOG2_E).sqrt() / variance.sqrt()
}

struct Correlated {
    means: Vec<f64>,
    /// A lower triangle whose products with an offset are independent, two rows at a time.
    whitening: Vec<Vec<[f64; 2]>>,
    log2_peak: f64,
}

pub(in crate::emission) fn full_gaussian(family: &FullGaussian) -> Box<dyn Column> {
    let (size, factors) = (family.size(), &family.factors);
    let entry = |i: usize, j: usize| {
        let Some(&entry) = factors.rows.get(i).and_then(|row| row.get(j)) else { return 0.0 };
        (entry * Wide::from(to_bits(factors.variances[i].to_f64()))).to_f64()
    };
    let pair = |i: usize| (0..size.min(i + 2)).map(|j| [entry(i, j), entry(i + 1, j)]).collect();
    let whitening = (0..size).step_by(2).map(pair).collect();
    Box::new(Correlated { means: family.means(), whitening, log2_peak: LOG2_E * family.log_peak })
}

impl Correlated {
    /// `TILE` packs go through the matrix together, so that each of its entries is read once for all.
    #[inline(always)]
    fn by_tiles<S: Simd, const TILE: usize>(
        &self,
        simd: S,
        block: Features<'_>,
        offsets: &mut [[Pack; TILE]],
        out: &mut [Pack],
    ) {
        for (tile, out) in out.chunks_mut(TILE).enumerate() {
            // A last tile that is not full repeats its last pack.
            let places: [usize; TILE] =
                std::array::from_fn(|pack| (TILE * tile + pack).min(block.len - 1));
            let mut rest = block.packs;
            for (offsets, &mean) in offsets.iter_mut().zip(&self.means) {
                let values;
                (values, rest) = rest.split_at(block.len);
                for pack in 0..TILE {
                    offsets[pack] = *(load(simd, &values[places[pack]]) - mean);
                }
            }
            let logs = self.evaluate(simd, offsets);
            for (pack, log) in logs.into_iter().enumerate() {
                if let Some(out) = out.get_mut(pack) {
                    *out = *clamped(log);
                }
            }
        }
    }

    /// The log-densities of some packs, from each dimension's offsets from its mean.
    #[inline(always)]
    fn evaluate<S: Simd, const TILE: usize>(
        &self,
        simd: S,
        offsets: &[[Pack; TILE]],
    ) -> [Vector<S>; TILE] {
        let mut logs = [splat(simd, self.log2_peak); TILE];
        for rows in &self.whitening {
            let (mut upper, mut lower) = ([splat(simd, 0.0); TILE], [splat(simd, 0.0); TILE]);
            for (offsets, entries) in offsets.iter().zip(rows) {
                for pack in 0..TILE {
                    let offset = load(simd, &offsets[pack]);
                    upper[pack] = offset.mul_add(entries[0], upper[pack]);
                    lower[pack] = offset.mul_add(entries[1], lower[pack]);
                }
            }
            for pack in 0..TILE {
                logs[pack] = (-upper[pack]).mul_add(upper[pack], logs[pack]);
                logs[pack] = (-lower[pack]).mul_add(lower[pack], logs[pack]);
            }
        }
        logs
    }
}

impl Column for Correlated {
    fn features(&self) -> usize {
        self.means.len()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let offsets = &mut Scratch::new(4 * self.features())[..];
        vectorised!(block.instructions, simd => if registers_hold(simd, 8) {
            self.by_tiles::<_, 4>(simd, block, offsets.as_chunks_mut().0, out)
        } else {
            self.by_tiles::<_, 2>(simd, block, offsets.as_chunks_mut().0, out)
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_joint_moments(block, self.features(), weights, tally.moments_mut());
    }
}

struct Residuals(Regression);

pub(in crate::emission) fn regression(family: &Regression) -> Box<dyn Column> {
    Box::new(Residuals(family.clone()))
}

impl Column for Residuals {
    fn features(&self) -> usize {
        self.0.size()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        let (coefficients, noise) = (self.0.coefficients(), &self.0.noise);
        let (factor, peak) = (to_bits(noise.variance), LOG2_E * noise.log_peak);
        vectorised!(block.instructions, simd => {
            for (residual, response) in out.iter_mut().zip(block.get(0)) {
                *residual = *(load(simd, response) - coefficients[0]);
            }
            for (feature, &slope) in coefficients.iter().enumerate().skip(1) {
                for (residual, x) in out.iter_mut().zip(block.get(feature)) {
                    *residual = *load(simd, x).mul_add(-slope, load(simd, residual));
                }
            }
            for out in out.iter_mut() {
                let distance = load(simd, out) * factor;
                *out = *clamped((-distance).mul_add(distance, peak));
            }
        });
    }

    fn count(&self, block: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>) {
        add_triangle_moments(block, self.features(), weights, tally.moments_mut());
    }
}

struct Entry(Supplied);

pub(in crate::emission) fn supplied(family: &Supplied) -> Box<dyn Column> {
    Box::new(Entry(family.clone()))
}

impl Column for Entry {
    fn features(&self) -> usize {
        self.0.size()
    }

    fn log2_densities(&self, block: Features<'_>, out: &mut [Pack]) {
        each_pack!(block, out, simd, (log = block.get(self.0.entry())) => {
            log.simd_eq(f64::NEG_INFINITY).select(log, clamped(log * LOG2_E))
        });
    }

    fn count(&self, _: Features<'_>, _: &[Pack], _: &mut Tally<f64>) {}
}
