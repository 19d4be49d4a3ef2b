//! Counting along known paths, which needs no recursion.

use std::borrow::Borrow;

use num_traits::Zero;

use super::observe::log_density;
use crate::emission::{Emission, Label, Sequence, Step};
use crate::engine::{Number, Source, Totals};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Real, Semiring};
use crate::{Error, Result};

/// Scores are summed in runs of this many steps, so that rounding errors stay small.
const RUN: usize = 4096;

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The totals of sequences whose every step has a label.
    pub(super) fn labelled_totals(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<Totals<T>> {
        let label = |sequence: usize, t: usize| sequences[sequence].steps()[t].state();
        self.path_totals(sequences, &|sequence, t| label(sequence, t).map_or(0, Label::index))
    }

    /// The totals of each sequence's likeliest path, with the log-probability of those paths.
    pub(super) fn best_path_totals(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<Totals<T>> {
        let paths = self.viterbi_each(sequences).into_iter().zip(sequences);
        let counted = paths.map(|(path, sequence)| match sequence.weight() > 0.0 {
            true => path.map(|path| path.states),
            false => Ok(Vec::new()),
        });
        let paths = counted.collect::<Result<Vec<_>>>()?;
        self.path_totals(sequences, &|sequence, t| paths[sequence][t].index())
    }

    /// The totals of sequences that pass through `state_at(sequence, step)`.
    fn path_totals(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
        state_at: &dyn Fn(usize, usize) -> usize,
    ) -> Result<Totals<T>> {
        let (batch, mut totals) = (self.batch(sequences), Totals::new(&self.chain));
        for (index, sequence) in sequences.iter().enumerate() {
            batch.check(index)?;
            if sequence.weight() == 0.0 {
                continue;
            }
            let (steps, weight) = (sequence.steps(), T::from_f64(sequence.weight()).widen());
            let (mut last, mut run, mut score) = (None, T::Log::zero(), T::Log::zero());
            for (t, step) in steps.iter().enumerate() {
                let state = state_at(index, t);
                let log = self.count_step(last, state, step, &weight, &mut totals);
                run = run.plus(&log.map_err(|error| error.in_sequence(index).at_step(t))?);
                if t % RUN == 0 {
                    score = score.plus(&std::mem::replace(&mut run, Zero::zero()));
                }
                last = Some(state);
            }
            if let Some(state) = last {
                totals.end[state] = totals.end[state].plus(&weight);
            }
            if let Some(ends) = &self.chain.end {
                let end = last.map(|state| &ends[state]).filter(|end| !end.is_zero());
                run = run.plus(&T::log(&end.ok_or_else(|| batch.impossible(index, None))?.widen()));
            }
            totals
                .log_likelihood
                .add_product(&score.plus(&run), &Real::from_f64(sequence.weight()));
        }
        Ok(totals)
    }

    /// Counts the move into a state and what it emits there, and gives their log-probability.
    fn count_step(
        &self,
        last: Option<usize>,
        state: usize,
        step: &impl Step<E::Observation, S::State>,
        weight: &T::Wide,
        totals: &mut Totals<T>,
    ) -> Result<T::Log> {
        let edges = &self.chain.transitions;
        let entry = match last.map(|from| edges.position(from, state)) {
            None => Some((&self.chain.start[state], &mut totals.start[state])),
            Some(edge) => edge.map(|edge| (&edges.values()[edge], &mut totals.transitions[edge])),
        };
        let (probability, count) =
            entry.filter(|(p, _)| !p.is_zero()).ok_or_else(|| self.no_move(last, state))?;
        *count = count.plus(weight);
        let log = T::log(&probability.widen());
        let Some(observation) = step.observation() else { return Ok(log) };
        let (family, tally) = (&self.emissions[state], &mut totals.emissions[state]);
        let density = log_density(family, observation.borrow())?;
        let density = density.ok_or_else(|| self.impossible_step(step))?;
        family.observe(observation.borrow(), weight, tally)?;
        Ok(log.plus(&density))
    }

    fn no_move(&self, last: Option<usize>, state: usize) -> Error {
        let names = self.state_names();
        let how =
            last.map_or("start".into(), |from| format!("move from {} to arrive", names[from]));
        let error = error!(
            Impossible,
            "the sequence is impossible, as the model cannot {how} in this state; correct the \
             label, or give the model the probability that it lacks"
        );
        error.in_state(&names[state])
    }
}
