//! The check that a family's counts do not depend on how the data were split.

use crate::Result;
use crate::emission::{Emission, Member, Tally};
use crate::error::error;
use crate::number::{Ordered, Precision, Real};

/// An observation and its weight.
pub(super) type Point<'a, E> = (&'a <E as Emission>::Observation, <E as Emission>::Number);

/// Checks that weighted observations give one update however they are grouped and merged: exactly
/// in [`Exact`](crate::Exact), and otherwise to 9 digits.
///
/// # Errors
/// They do not, or the family gives an error of its own.
pub fn counts_merge<E: Emission>(family: &E, data: &[(&E::Observation, E::Number)]) -> Result<()> {
    let whole = updated(family, &tally(family, data)?)?;
    let tolerance = if E::Number::PRECISION == Precision::Exact { 0.0 } else { 1e-9 };
    for size in [1, 3, data.len() / 2 + 1] {
        let mut merged = Tally::new();
        for group in data.chunks(size).rev() {
            merged.merge(&tally(family, group)?);
        }
        let grouped = updated(family, &merged)?;
        if !are_close(&grouped, &whole, tolerance) {
            return Err(error!(
                Model,
                "counts merged in groups of {size} give {grouped:?}, and together {whole:?}; make \
                 `count` add to the tally without reading it"
            ));
        }
    }
    Ok(())
}

pub(super) fn tally<E: Emission>(family: &E, data: &[Point<'_, E>]) -> Result<Tally<E::Number>> {
    let mut tally = Tally::new();
    for (x, weight) in data.iter().filter(|(_, weight)| weight.is_above_zero()) {
        family.check(x)?;
        family.observe(x, &weight.widen(), &mut tally)?;
    }
    Ok(tally)
}

pub(super) fn updated<E: Emission>(family: &E, tally: &Tally<E::Number>) -> Result<E> {
    let mut family = family.clone();
    E::update(&mut [Member { state: 0, family: &mut family, tally }], &())?;
    Ok(family)
}

/// Whether each parameter agrees to this share of its size, or of 0.01 where it is smaller.
pub(super) fn are_close<E: Emission>(a: &E, b: &E, tolerance: f64) -> bool {
    let [a, b] = [a, b].map(|family| family.parameters().into_numbers());
    a.iter().zip(&b).all(|(a, b)| {
        a.compare(b).is_eq()
            || (a.to_f64() - b.to_f64()).abs() < tolerance * b.to_f64().abs().max(0.01)
    })
}
