//! Refusals of observations that a family cannot take.

use crate::error::error;
use crate::text::counted;
use crate::{Error, Result};

#[inline]
pub(super) fn check_finite(x: f64) -> Result<()> {
    if x.is_finite() { Ok(()) } else { Err(not_finite(x)) }
}

#[cold]
fn not_finite(x: f64) -> Error {
    if x.is_nan() {
        error!(Observation, "the observation is NaN; pass `None` for a missing value")
    } else {
        error!(
            Observation,
            "the observation is {x}; give a finite value, or `None` to leave it out"
        )
    }
}

/// Refuses a number that is not finite and above 0.
#[inline]
pub(super) fn check_positive(family: &str, x: f64) -> Result<()> {
    if x > 0.0 && x < f64::INFINITY { Ok(()) } else { Err(not_positive(family, x)) }
}

#[cold]
pub(super) fn not_positive(family: &str, x: f64) -> Error {
    if !x.is_finite() {
        not_finite(x)
    } else if x == 0.0 {
        error!(
            Observation,
            "the observation is 0, and {family} emits only numbers above 0; wrap it in `ZeroInflated`"
        )
    } else {
        error!(
            Observation,
            "the observation is {x:?}, and {family} emits no negative number; correct it, or pass \
             `None` to leave it out"
        )
    }
}

#[inline]
pub(super) fn check_length(given: usize, dimensions: usize) -> Result<()> {
    #[cold]
    fn wrong_size(given: usize, dimensions: usize) -> Error {
        error!(
            Size,
            "the observation has {} and the model has {dimensions}; make them agree",
            counted(given, "dimension")
        )
    }
    if given == dimensions { Ok(()) } else { Err(wrong_size(given, dimensions)) }
}

/// Refuses a vector of the wrong length, or one that is not finite.
#[inline]
pub(super) fn check_vector(vector: &[f64], dimensions: usize) -> Result<()> {
    check_length(vector.len(), dimensions)?;
    // Adding one to an exponent of all ones carries into the sign. As integers, and with no early
    // exit, this is a few vector instructions.
    let carry = |x: &f64| x.abs().to_bits() + f64::MIN_POSITIVE.to_bits();
    if vector.iter().fold(0, |carries, x| carries | carry(x)) >> 63 == 0 {
        return Ok(());
    }
    vector.iter().try_for_each(|&x| check_finite(x))
}

/// Says which `place` inside a combinator an error comes from.
#[cold]
pub(super) fn within(place: &str, index: usize, error: &Error) -> Error {
    error.clone().after(&format!("in {place} {index}, "))
}
