//! Rounding between updates, which keeps exact numbers small.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::blocks::Block;
use crate::Result;
use crate::emission::Emission;
use crate::emission::probabilities::sum;
use crate::engine::Number;
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Exact, Field, Real, Semiring};

/// How many times a denominator is squared for a family that refuses its rounded parameters.
const REFINEMENTS: usize = 8;

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The model with every parameter that is not frozen a multiple of `1 / denominator`.
    pub(super) fn rounded(&self, denominator: u64) -> Result<Self> {
        let round = |for_numbers: &BigInt| {
            let mut blocks = self.blocks();
            for block in &mut blocks {
                match block.sums_to_one() {
                    true => round_row(block, denominator)?,
                    false => round_numbers(block, for_numbers),
                }
            }
            Ok::<_, crate::Error>(self.with_blocks(blocks))
        };
        // Rounding may make a covariance singular, which finer rounding does not.
        let mut finer = BigInt::from(denominator);
        for _ in 0..REFINEMENTS {
            if let Ok(model) = round(&finer)? {
                return Ok(model);
            }
            finer = finer.pow(2);
        }
        round(&finer)?
    }

    /// Refuses a denominator that cannot give each entry of some row a share.
    pub(super) fn check_denominator(&self, denominator: u64) -> Result<()> {
        let rows = self.blocks().into_iter().filter(|block| block.sums_to_one());
        check_shares(rows.map(|row| row.free().count()).fold(2, usize::max), denominator)
    }
}

fn check_shares(entries: usize, denominator: u64) -> Result<()> {
    if denominator >= entries as u64 {
        return Ok(());
    }
    Err(error!(
        Setting,
        "a row of {entries} probabilities above 0 cannot be rounded to a denominator of \
         {denominator}; give `round_to` at least {entries}"
    ))
}

/// Shares `denominator` units of the free entries' mass among them: at least one each, and the
/// rest by largest remainder.
fn round_row<T: Real>(row: &mut Block<T>, denominator: u64) -> Result<()> {
    let free: Vec<usize> = row.free().collect();
    if free.is_empty() {
        return Ok(());
    }
    check_shares(free.len(), denominator)?;
    let exact: Vec<Exact> = row.values.iter().map(T::to_exact).collect();
    let frozen = sum(exact.iter().zip(&row.frozen).filter(|(_, is)| **is).map(|(p, _)| p));
    let unit = Exact::one().minus(&frozen).over(&BigInt::from(denominator).into());
    if !unit.is_positive() {
        return Ok(());
    }
    // Each entry's claim, in 2⁻⁶⁴ of a unit.
    let claim = |p: &Exact| ((p.numer() * unit.denom()) << 64) / (p.denom() * unit.numer());
    let claims = free.iter().map(|&entry| u128::try_from(claim(&exact[entry])));
    let claims: Vec<u128> = claims.map(|claim| claim.unwrap_or(u128::MAX)).collect();
    for (entry, units) in free.into_iter().zip(apportion(&claims, denominator)) {
        row.values[entry] = T::from_exact(&unit.times(&BigInt::from(units).into()));
    }
    Ok(())
}

fn apportion(claims: &[u128], total: u64) -> Vec<u128> {
    let mut units: Vec<u128> = claims.iter().map(|claim| (claim >> 64).max(1)).collect();
    let mut order: Vec<usize> = (0..claims.len()).collect();
    let mut given: u128 = units.iter().sum();
    crate::order::sort_by_key(&mut order, |&entry| {
        std::cmp::Reverse(claims[entry].saturating_sub(units[entry] << 64))
    });
    for &entry in order.iter().cycle().take(u128::from(total).saturating_sub(given) as usize) {
        units[entry] += 1;
        given += 1;
    }
    // What the smallest entries were given beyond their claims comes from the largest.
    let mut largest: std::collections::BinaryHeap<_> = units.iter().copied().zip(0..).collect();
    for _ in total.into()..given {
        if let Some(mut top) = largest.peek_mut() {
            top.0 -= 1;
            units[top.1] = top.0;
        }
    }
    units
}

fn round_numbers<T: Real>(block: &mut Block<T>, denominator: &BigInt) {
    for entry in block.free().collect::<Vec<_>>() {
        block.values[entry] = T::from_exact(&nearest(&block.values[entry].to_exact(), denominator));
    }
}

/// The nearest multiple of `1 / denominator`. Ranges end at 0 and 1, so a value that would land
/// on either takes a higher power of the denominator.
fn nearest(value: &Exact, denominator: &BigInt) -> Exact {
    let mut scale = denominator.clone();
    while !value.is_integer() {
        let units = (value.numer().abs() * &scale * 2u8 + value.denom()) / (value.denom() * 2u8);
        if !units.is_zero() && units != scale {
            return Exact::new(units * value.numer().signum(), scale);
        }
        scale = scale.pow(2);
    }
    value.clone()
}
