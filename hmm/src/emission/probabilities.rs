//! Rows of probabilities: checking, normalising and re-estimating them.

use num_traits::Zero;

use crate::Result;
use crate::error::error;
use crate::number::{Field, Precision, Real, Semiring};

pub(crate) fn sum<'a, W: Semiring>(values: impl IntoIterator<Item = &'a W>) -> W {
    values.into_iter().fold(W::zero(), |total, value| total.plus(value))
}

/// Divides weights by their sum, for rows that were rounded or are only proportions.
///
/// ```
/// assert_eq!(hmm::normalise(vec![0.2, 0.2, 0.4])?, [0.25, 0.25, 0.5]);
/// # Ok::<(), hmm::Error>(())
/// ```
///
/// # Errors
/// A weight is negative or not finite, or all are zero.
pub fn normalise<T: Real>(weights: Vec<T>) -> Result<Vec<T>> {
    check_entries("the weights", &weights)?;
    let wide: Vec<T::Wide> = weights.iter().map(T::widen).collect();
    let total = sum(&wide);
    if total.is_zero() {
        return Err(error!(Model, "the weights sum to 0; give at least one that is above 0"));
    }
    Ok(wide.iter().map(|weight| T::narrow(&weight.over(&total))).collect())
}

fn check_entries<T: Real>(what: &str, row: &[T]) -> Result<()> {
    match row.iter().find(|p| !p.is_finite() || p.compare(&T::zero()).is_lt()) {
        Some(p) => Err(error!(Model, "{what} include {}; give numbers from 0 to 1", p.print(15))),
        None => Ok(()),
    }
}

/// Refuses a row that is not a distribution. Inexact numbers may miss 1 by rounding error.
pub(crate) fn check_row<T: Real>(what: &str, row: &[T]) -> Result<()> {
    check_entries(what, row)?;
    let total = sum(row);
    let sums_to_one = match T::PRECISION {
        Precision::Exact => total.compare(&T::one()).is_eq(),
        _ => (total.to_f64() - 1.0).abs() <= 1e-12 + row.len() as f64 * f64::EPSILON,
    };
    if sums_to_one {
        return Ok(());
    }
    Err(error!(
        Model,
        "{what} sum to {}, not 1; correct them, or pass them through `hmm::normalise`",
        total.print(15)
    ))
}

pub(crate) fn is_distribution<T: Real>(row: &[T]) -> bool {
    check_row("", row).is_ok()
}

/// A row or a list of parameters in another number type.
///
/// Nothing that is not zero becomes zero or infinite, and an inexact row that becomes precise is
/// divided by its exact sum.
pub(crate) fn convert<T: Real, U: Real>(values: &[T], is_row: bool) -> Vec<U> {
    let mut exact: Vec<_> = values.iter().map(T::to_exact).collect();
    if is_row && T::PRECISION != Precision::Exact && U::PRECISION != Precision::Rounded {
        let total = sum(&exact);
        exact.iter_mut().for_each(|p| *p = p.over(&total));
    }
    let nearest = |exact: &crate::number::Exact| {
        let (value, sign) = (U::from_exact(exact), if exact.is_above_zero() { 1.0 } else { -1.0 });
        match (value.is_finite(), value.is_zero() && !exact.is_zero()) {
            (false, _) => U::from_f64(sign * f64::MAX),
            (_, true) => U::from_f64(sign * f64::from_bits(1)),
            _ => value,
        }
    };
    exact.iter().map(nearest).collect()
}

/// The row that makes `counts` likeliest, given that the entries for which `is_frozen` holds keep
/// their `old` values. There is none where the other entries were never counted.
pub(crate) fn reestimate<T: Real>(
    old: &[T],
    counts: &[T::Wide],
    is_frozen: impl Fn(usize) -> bool,
) -> Option<Vec<T>> {
    let free = || (0..old.len()).filter(|&entry| !is_frozen(entry));
    let mut total = sum(free().filter_map(|entry| counts.get(entry)));
    if total.is_zero() {
        return None;
    }
    if (0..old.len()).any(&is_frozen) {
        let mass = sum(free().map(|entry| &old[entry]));
        if mass.is_zero() {
            return None;
        }
        total = total.over(&mass.widen());
    }
    let share = |(entry, old): (usize, &T)| match counts.get(entry) {
        _ if is_frozen(entry) => old.clone(),
        Some(count) => T::narrow(&count.over(&total)),
        None => T::zero(),
    };
    Some(old.iter().enumerate().map(share).collect())
}
