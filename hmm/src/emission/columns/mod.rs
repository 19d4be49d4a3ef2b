//! The families in vector form, for `f64`. None of it is generic, so it is compiled once.
//!
//! An observation's features depend on its type alone, so states and components of different
//! families read one block. A column may therefore meet observations outside its own support, and
//! zeros that stand for a missing part of a tuple. Their weight is always zero.

mod combinators;
mod counts;
mod joint_moments;
mod linear;
mod lookup;
mod mixture;
mod positive;
mod scratch;
mod signed;

use std::any::Any;
use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

pub(super) use self::combinators::{tuple, zero_inflated};
pub(super) use self::counts::{bernoulli, binomial, negative_binomial, poisson};
pub(super) use self::linear::{full_gaussian, regression, supplied};
pub(super) use self::lookup::{categorical, multinomial};
pub(super) use self::mixture::mixture;
pub(super) use self::positive::{exponential, gamma, log_normal};
use self::scratch::Scratch;
pub(super) use self::signed::{student_t, von_mises};
use super::{Density, Tally};
use crate::Result;
pub(super) use crate::engine::vector::Column;
use crate::engine::vector::pack::{self, Pack, Vector, load, power_of_two, splat};
use crate::engine::vector::{Features, vectorised};
use crate::limits::LOWEST_LOG_DENSITY;
use crate::number::Wide;

/// The lowest base-2 logarithm of a density that is not zero.
const LOWEST: f64 = LOG2_E * LOWEST_LOG_DENSITY;

/// The least weight, other than zero, that a column is asked to count.
const LEAST_WEIGHT: f64 = power_of_two(-1000);

/// The column that `make` makes of a family, if its numbers are `f64`.
pub(super) fn of<F: 'static>(
    family: &dyn Any,
    make: fn(&F) -> Box<dyn Column>,
) -> Option<Box<dyn Column>> {
    family.downcast_ref().map(make)
}

/// `each_pack!(observations, out, simd, (x = packs, ..) => value)` sets each pack of `out` from the
/// packs in the same place of other slices.
macro_rules! each_pack {
    ($on:expr, $out:expr, $simd:ident, ($($x:ident = $packs:expr),+) => $value:expr) => {{
        let out: &mut [$crate::engine::vector::pack::Pack] = &mut $out[..];
        $(let $x = &$packs[..out.len()];)+
        $crate::engine::vector::vectorised!($on.instructions, $simd => {
            for (index, out) in out.iter_mut().enumerate() {
                $(let $x = $crate::engine::vector::pack::load($simd, &$x[index]);)+
                *out = *$value;
            }
        })
    }};
}
use each_pack;

/// Raises to [`LOWEST`] a logarithm that is below it, or has overflowed to NaN.
#[inline(always)]
fn clamped<S: Simd>(log: Vector<S>) -> Vector<S> {
    log.simd_ge(LOWEST).select(log, splat(log.simd, LOWEST))
}

/// A weight, or zero if it is too small to count.
#[inline(always)]
fn countable<S: Simd>(weight: Vector<S>) -> Vector<S> {
    weight.simd_ge(LEAST_WEIGHT).select(weight, splat(weight.simd, 0.0))
}

/// Counts for a column inside a combinator, total and all.
fn count_part(column: &dyn Column, block: Features<'_>, weights: &[Pack], part: &mut Tally<f64>) {
    let total = sum(block, weights);
    if total > 0.0 {
        part.add_weight(&total.into());
        column.count(block, weights, part);
    }
}

fn sum(block: Features<'_>, values: &[Pack]) -> f64 {
    vectorised!(block.instructions, simd => pack::sum(simd, values))
}

/// Adds Σ weight · value to one of a tally's sums. Values are finite, and not negative where they
/// have weight.
fn add_sum(block: Features<'_>, values: &[Pack], weights: &[Pack], sum: &mut Wide) {
    let total = vectorised!(block.instructions, simd => pack::dot(simd, values, weights));
    if (power_of_two(-900)..f64::INFINITY).contains(&total) {
        *sum += Wide::from(total);
    } else {
        weighted(values, weights)
            .for_each(|(x, weight)| *sum += Wide::from(x) * Wide::from(weight));
    }
}

/// Each value that has weight, with that weight.
fn weighted<'a>(values: &'a [Pack], weights: &'a [Pack]) -> impl Iterator<Item = (f64, f64)> + 'a {
    let cells = values.as_flattened().iter().copied().zip(weights.as_flattened().iter().copied());
    cells.filter(|&(_, weight)| weight > 0.0)
}

/// Sets each cell of `out` from that of `values`, one at a time.
fn each_cell(values: &[Pack], out: &mut [Pack], mut function: impl FnMut(f64) -> f64) {
    let cells = out.as_flattened_mut().iter_mut().zip(values.as_flattened());
    cells.for_each(|(out, &x)| *out = function(x));
}

/// Replaces each NaN, which marks a cell past the range of a vector formula.
fn mend(values: &[Pack], out: &mut [Pack], log2_density: impl Fn(f64) -> f64) {
    if out.as_flattened().iter().fold(false, |any, log| any | log.is_nan()) {
        let cells = out.as_flattened_mut().iter_mut().zip(values.as_flattened());
        cells.filter(|(log, _)| log.is_nan()).for_each(|(log, &x)| *log = log2_density(x));
    }
}

/// The base-2 logarithm of a family's density. In `f64` the library's families give no error.
fn log2_of(density: Result<Density<f64>>) -> f64 {
    density.map_or(LOWEST, |density| LOG2_E * density.ln())
}

/// A block like `block`, of other features.
fn with_features<'a>(block: Features<'_>, packs: &'a [Pack]) -> Features<'a> {
    Features { instructions: block.instructions, packs, len: block.len }
}
