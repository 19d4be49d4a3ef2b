//! The weighted moments of a block of observations.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

use super::pack::{Pack, part, parts, power_of_two, sum};
use super::{Features, vectorised};
use crate::engine::Moments;
use crate::number::Wide;

/// A sum of squares in this range has lost nothing to underflow or overflow.
pub(crate) const SAFE_SQUARES: RangeInclusive<f64> = power_of_two(-800)..=power_of_two(1000);

/// Adds the first `dimensions` features of each observation to `moments`, as `Moments::add` would.
pub(crate) fn add_moments(
    observations: Features<'_>,
    dimensions: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
) {
    let total = vectorised!(observations.instructions, simd => sum(simd, weights));
    let heaviest = || observations.heaviest(dimensions, weights);
    moments.add_block(total.into(), (heaviest, dimensions), |moments| {
        vectorised!(observations.instructions, simd => for dimension in 0..dimensions {
            let (values, origin) = (observations.get(dimension), moments.origin[dimension]);
            let (first, second) = (&mut moments.first[dimension], &mut moments.second[dimension]);
            let sums = plain_sums(simd, values, weights, origin.to_f64());
            if SAFE_SQUARES.contains(&(sums.1 + second.to_f64().min(1.0))) {
                (*first, *second) = (*first + Wide::from(sums.0), *second + Wide::from(sums.1));
            } else {
                add_wide_sums(values, weights, origin, (first, second));
            }
        });
    });
}

/// Σ w·(x − origin) and Σ w·(x − origin)²
#[inline(always)]
fn plain_sums<S: Simd>(simd: S, values: &[Pack], weights: &[Pack], origin: f64) -> (f64, f64) {
    // Several sums, so that none waits for its last term.
    const WAYS: usize = 4;
    let (mut first, mut second) =
        ([S::f64s::splat(simd, 0.0); WAYS], [S::f64s::splat(simd, 0.0); WAYS]);
    let (values, weights) = (values.as_chunks::<WAYS>(), weights.as_chunks::<WAYS>());
    macro_rules! add {
        ($way:expr, $value:expr, $weight:expr) => {
            for index in 0..parts::<S>() {
                let offset = part(simd, $value, index) - origin;
                let moment = part(simd, $weight, index) * offset;
                let way = ($way * parts::<S>() + index) % WAYS;
                (first[way], second[way]) =
                    (first[way] + moment, moment.mul_add(offset, second[way]));
            }
        };
    }
    for (values, weights) in values.0.iter().zip(weights.0) {
        for way in 0..WAYS {
            add!(way, &values[way], &weights[way]);
        }
    }
    for (value, weight) in values.1.iter().zip(weights.1) {
        add!(0, value, weight);
    }
    (
        ((first[0] + first[1]) + (first[2] + first[3])).reduce_sum(),
        ((second[0] + second[1]) + (second[2] + second[3])).reduce_sum(),
    )
}

#[cold]
fn add_wide_sums(
    values: &[Pack],
    weights: &[Pack],
    origin: Wide,
    (first, second): (&mut Wide, &mut Wide),
) {
    let cells = values.as_flattened().iter().zip(weights.as_flattened());
    for (&value, &weight) in cells.filter(|(_, weight)| **weight > 0.0) {
        let offset = Wide::from(value) - origin;
        let moment = Wide::from(weight) * offset;
        (*first, *second) = (*first + moment, *second + moment * offset);
    }
}
