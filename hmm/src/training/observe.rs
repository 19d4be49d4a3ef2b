//! One observation, shown to a family that may be unable to emit it.

use num_traits::Zero;

use crate::Result;
use crate::emission::{Density, Emission, Tally};
use crate::engine::Number;

/// The log-density of an observation, unless the family cannot emit it.
pub(super) fn log_density<T: Number, E: Emission<Number = T>>(
    family: &E,
    observation: &E::Observation,
) -> Result<Option<T::Log>> {
    if family.check(observation).is_err() {
        return Ok(None);
    }
    let density = family.density(observation)?.value()?;
    Ok((!density.is_zero()).then(|| T::log(&density)))
}

/// Adds an observation to a tally, unless that would fill in a structural zero.
pub(super) fn count_if_possible<T: Number, E: Emission<Number = T>>(
    family: &E,
    observation: &E::Observation,
    weight: &T::Wide,
    tally: &mut Tally<T>,
) -> Result<()> {
    if family.check(observation).is_err()
        || matches!(family.density(observation)?, Density::Value(value) if value.is_zero())
    {
        return Ok(());
    }
    family.observe(observation, weight, tally)
}
