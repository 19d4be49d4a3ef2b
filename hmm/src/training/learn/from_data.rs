//! Families whose shape can be read from their observations.

use std::borrow::Borrow;

use crate::emission::{Emission, Sequence, Step};
use crate::error::error;
use crate::model::Hmm;
use crate::number::Real;
use crate::training::data::{Extent, check_observed};
use crate::{Result, limits};

/// A family that [`Learner::fit`](super::Learner::fit) can take by its type alone. Any other
/// works through [`fit_topology`](super::Learner::fit_topology).
pub trait FromData: Emission {
    /// Some member of the family that could emit any valid observation of this kind. Only its
    /// shape matters, as every parameter is then estimated. There is at least one observation,
    /// and none has been checked.
    ///
    /// # Errors
    /// The sizes are out of range.
    fn blank(observations: &[&Self::Observation], sizes: &Sizes) -> Result<Self>;
}

/// The sizes of a family that its observations do not settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// The size of a run-time alphabet, if it was given.
    pub symbols: Option<usize>,
    /// The number of components of a mixture.
    pub components: usize,
    /// The number of trials of a binomial, if it was given.
    pub trials: Option<u32>,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { symbols: None, components: 2, trials: None }
    }
}

/// A model of blank states, each of which may begin and may follow any other.
pub(super) fn ergodic<E: FromData>(
    states: usize,
    sizes: &Sizes,
    sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
) -> Result<Hmm<E>> {
    let steps = sequences.iter().flat_map(Sequence::steps);
    let observed: Vec<_> = steps.filter_map(Step::observation).collect();
    let observations: Vec<&E::Observation> = observed.iter().map(Borrow::borrow).collect();
    check_observed(observations.len() as f64)?;
    if states == 0 {
        return Err(error!(Setting, "a model of 0 states was asked for; ask for at least 1"));
    }
    if !Extent::of(sequences)?.is_labelled {
        super::starts::check_enough(observations.len(), states, states)?;
    }
    let blank = E::blank(&observations, sizes)?;
    check_size(states, states.saturating_add(blank.size()))?;
    let row = uniform(states)?;
    Hmm::from_rows(row.clone(), vec![row; states], vec![blank; states])
}

/// Refuses a model too large to search for, before anything is allocated.
fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) <= limits::LEARNED_PARAMETERS {
        return Ok(());
    }
    Err(error!(
        Limit,
        "the model would have {rows} × {columns} parameters, more than the limit of {}; number \
         states and symbols from 0 without gaps, or use fewer",
        limits::LEARNED_PARAMETERS
    ))
}

/// `count` equal probabilities.
pub(super) fn uniform<T: Real>(count: usize) -> Result<Vec<T>> {
    if count == 0 {
        return Err(error!(Setting, "0 symbols or components were asked for; ask for at least 1"));
    }
    check_size(1, count)?;
    Ok(vec![T::one().over(&T::from_f64(count as f64)); count])
}
