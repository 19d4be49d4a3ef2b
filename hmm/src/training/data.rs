//! The expectation step, on the user's sequences.

use crate::emission::{Emission, Sequence, Step};
use crate::engine::{Engine, Source, Totals};
use crate::error::error;
use crate::inference::SLAB;
use crate::model::{Hmm, States};
use crate::number::Real;
use crate::{Error, Result};

pub(super) type Log<E> = <<E as Emission>::Number as Real>::Log;

/// All that the loop of training asks of its data.
pub(super) trait Data<E: Emission, S: States> {
    /// The counts that a model expects.
    fn totals(&mut self, model: &Hmm<E, S>) -> Result<Totals<E::Number>>;

    /// The weighted log-likelihood, at less cost than the totals.
    fn log_likelihood(&self, model: &Hmm<E, S>) -> Result<Log<E>>;

    /// Updates whatever is trained beside the model, from the latest totals.
    fn refit(&mut self, _model: &Hmm<E, S>, _observations: f64) -> Result<()> {
        Ok(())
    }
}

/// How much data there is, which no update changes.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The weighted number of observations that are not missing.
    pub(super) observations: f64,
    /// Whether every step has a label.
    pub(super) is_labelled: bool,
    /// The moves from step to step in all the sequences that count, and in the longest.
    pub(super) moves: u64,
    pub(super) longest: u64,
}

impl Extent {
    /// Refuses an invalid weight.
    pub(super) fn of<O: ?Sized, S>(sequences: &[impl Sequence<Step: Step<O, S>>]) -> Result<Self> {
        let is_labelled = sequences.iter().flat_map(Sequence::steps).all(|x| x.state().is_some());
        let mut extent = Self { observations: 0.0, is_labelled, moves: 0, longest: 0 };
        for (index, sequence) in sequences.iter().enumerate() {
            let (weight, steps) = (sequence.weight(), sequence.steps());
            let observed = steps.iter().filter(|step| step.observation().is_some());
            extent.observations += weight * observed.count() as f64;
            if !(extent.observations.is_finite() && weight >= 0.0) {
                let error = error!(
                    Setting,
                    "the weight is {weight:?}; give weights of at least 0 whose total is finite"
                );
                return Err(error.in_sequence(index));
            }
            let moves = if weight > 0.0 { steps.len().saturating_sub(1) as u64 } else { 0 };
            (extent.moves, extent.longest) = (extent.moves + moves, extent.longest.max(moves));
        }
        Ok(extent)
    }
}

/// Refuses to train on nothing.
pub(super) fn check_observed(observations: f64) -> Result<()> {
    if observations > 0.0 {
        return Ok(());
    }
    Err(error!(TooLittleData, "there is no observation to train on; give at least one"))
}

/// The sequences of an ordinary model.
pub(super) struct Sequences<'a, Q> {
    pub(super) sequences: &'a [Q],
    pub(super) is_labelled: bool,
    /// Whether to count along the likeliest paths alone, and score those.
    pub(super) viterbi: bool,
}

impl<E: Emission, S: States, Q> Data<E, S> for Sequences<'_, Q>
where
    Q: Sequence<Step: Step<E::Observation, S::State>>,
{
    fn totals(&mut self, model: &Hmm<E, S>) -> Result<Totals<E::Number>> {
        match (self.viterbi, self.is_labelled) {
            (true, _) => model.best_path_totals(self.sequences),
            (_, true) => model.labelled_totals(self.sequences),
            _ => hidden_totals(model, self.sequences),
        }
    }

    fn log_likelihood(&self, model: &Hmm<E, S>) -> Result<Log<E>> {
        match self.is_labelled {
            true => Ok(model.labelled_totals(self.sequences)?.log_likelihood),
            false => weighted_sum(model.log_likelihood_each(self.sequences), self.sequences),
        }
    }
}

/// The sum of the scores of the sequences that count.
pub(super) fn weighted_sum<L: Real>(
    scores: impl IntoIterator<Item = Result<L>>,
    sequences: &[impl Sequence],
) -> Result<L> {
    let mut total = L::zero();
    for (score, sequence) in scores.into_iter().zip(sequences).filter(|(_, q)| q.weight() > 0.0) {
        total.add_product(&score?, &L::from_f64(sequence.weight()));
    }
    Ok(total)
}

/// The totals of the recursions.
fn hidden_totals<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Totals<E::Number>> {
    let (first, rest) = sequences.split_at(sequences.len().min(SLAB));
    let mut totals = slab_totals(model, first)?;
    for (slab, offset) in rest.chunks(SLAB).zip((SLAB..).step_by(SLAB)) {
        totals.merge(&slab_totals(model, slab).map_err(|e| renumbered(e, |index| offset + index))?);
    }
    Ok(totals)
}

/// A sequence of no weight is checked, but may be impossible: training is free to make it so.
fn slab_totals<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Totals<E::Number>> {
    if sequences.iter().all(|sequence| sequence.weight() > 0.0) {
        return model.engine.totals(&model.batch(sequences));
    }
    let (counted, idle): (Vec<_>, Vec<_>) =
        (0..sequences.len()).partition(|&index| sequences[index].weight() > 0.0);
    idle.into_iter().try_for_each(|index| model.batch(sequences).check(index))?;
    let chosen: Vec<_> = counted.iter().map(|&index| &sequences[index]).collect();
    model.engine.totals(&model.batch(&chosen)).map_err(|e| renumbered(e, |index| counted[index]))
}

pub(super) fn renumbered(error: Error, number: impl Fn(usize) -> usize) -> Error {
    match error.sequence() {
        Some(index) => error.in_sequence(number(index)),
        None => error,
    }
}
