//! The algebras of `f64` rows: [`sums`], [`plain`] and [`framed`] for likelihoods, [`maxima`] for
//! best paths.

mod access;
mod band;
mod framed;
mod matrix;
mod maxima;
mod pairs;
mod plain;
mod product;
mod sparse;
mod sums;
mod sweep;

pub(super) use access::{Access, with_access, with_sized_access, with_sized_lanes};
pub(super) use framed::Frames;
pub(super) use matrix::{Direction, Matrix, Store};
pub(super) use maxima::LOWERING;
pub(super) use plain::{LOWEST_WEIGHT, to_plain, to_wide};
pub(super) use product::split;
pub(super) use sparse::Sparse;
pub(super) use sums::Sums;
pub(super) use sweep::{Backward, Forward, Sweep};

use super::pack::Pack;
use super::shape::{Paths, Shape};

/// Σᵢ α(i)·end(i) or its largest term, for each lane: two floats and the scale of their value.
pub(super) fn total(shape: Shape, alpha: &[Pack], end: &[Pack]) -> [Pack; 3] {
    with_access!(shape, access => {
        let (first, second) = match shape.paths {
            Paths::All => sums::total(access, alpha, end),
            Paths::Best => (maxima::total(access, alpha, end), access.splat(0.0)),
        };
        [*first, *second, alpha[shape.width() - 1]]
    })
}

/// Marks a branch as seldom taken.
#[cold]
#[inline(always)]
fn rarely() {}
