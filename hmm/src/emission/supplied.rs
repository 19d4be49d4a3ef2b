//! Emission weights that the user has worked out.

use std::marker::PhantomData;

use super::columns::{self, Column};
use super::family::convertible;
use super::support::check_length;
use super::{Density, Emission, Group, Parameter, Parameters, Tally, density};
use crate::engine::Number;
use crate::error::error;
use crate::limits::HIGHEST_LOG_DENSITY;
use crate::{Error, Result};

/// A state that reads its weight from the observation: a row of natural logarithms, one for each
/// state, with −∞ for a state that is ruled out.
///
/// The weights need not sum to 1. [`Hmm::supplied`](crate::Hmm::supplied) makes a whole model.
#[derive(Clone, Debug, PartialEq)]
pub struct Supplied<T = f64> {
    entry: u32,
    entries: u32,
    number: PhantomData<T>,
}

impl<T: Number> Supplied<T> {
    /// Reads entry number `entry` of rows that have `entries`.
    ///
    /// # Errors
    /// There is no such entry.
    pub fn new(entry: usize, entries: usize) -> Result<Self> {
        match u32::try_from(entries) {
            Ok(size) if entry < entries => {
                Ok(Self { entry: entry as u32, entries: size, number: PhantomData })
            }
            _ => Err(error!(Size, "a row of {entries} has no entry {entry}; count them from 0")),
        }
    }

    /// The entry of each row that this state reads.
    pub fn entry(&self) -> usize {
        self.entry as usize
    }
}

#[cold]
fn not_a_weight(row: &[f64]) -> Error {
    let entry = row.iter().position(|log| !is_weight(*log)).unwrap_or(0);
    error!(
        Observation,
        "log-weight {entry} is {:?}; give a number up to {:e}, −∞ to rule the state out, or `None` \
         for a missing row",
        row[entry],
        HIGHEST_LOG_DENSITY
    )
}

#[inline]
fn is_weight(log: f64) -> bool {
    log <= HIGHEST_LOG_DENSITY
}

impl<T: Number> Emission for Supplied<T> {
    type Number = T;
    type Observation = [f64];

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Supplied")
            .with("entry", Parameter::Whole(self.entry))
            .with("entries", Parameter::Whole(self.entries))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.whole("entry")? as usize, parameters.whole("entries")? as usize)
    }

    fn size(&self) -> usize {
        self.entries as usize
    }

    #[inline]
    fn check(&self, row: &[f64]) -> Result<()> {
        check_length(row.len(), self.size())?;
        if row.iter().fold(true, |valid, &log| valid & is_weight(log)) {
            return Ok(());
        }
        Err(not_a_weight(row))
    }

    fn density(&self, row: &[f64]) -> Result<Density<T>> {
        Ok(match row[self.entry()] {
            f64::NEG_INFINITY => Density::zero(),
            log => density::from_log(T::from_f64(log)),
        })
    }

    fn count(&self, _: &[f64], _: &T::Wide, _: &mut Tally<T>) -> Result<()> {
        Ok(())
    }

    /// Training changes nothing here.
    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        group.first().parameters().get(parameter).cloned()
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::supplied)
    }
}

convertible!(Supplied);
