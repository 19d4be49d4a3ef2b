//! Paths of states, and the best of them.

use crate::Result;
use crate::emission::{Emission, Label, Sequence, Step};
use crate::engine::{Decoded, Engine, Number, Probability};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::Real;
use crate::text::counted;

/// A state for each step of a sequence.
#[derive(Clone, Debug)]
pub struct Path<T: Real = f64, State = usize> {
    /// The states, in order.
    pub states: Vec<State>,
    pub(crate) probability: Probability<T>,
}

impl<T: Real, State: Label> Path<T, State> {
    pub(crate) fn new(decoded: Decoded<T>) -> Self {
        let mut states: Vec<State> = decoded.states.into_iter().map(State::from_index).collect();
        states.shrink_to_fit();
        Self { states, probability: decoded.probability }
    }

    /// The joint probability of these states and the observations, with `end` where there is one.
    pub fn probability(&self) -> T::Wide {
        self.probability.value()
    }

    /// The natural logarithm of the [`probability`](Self::probability).
    pub fn log_probability(&self) -> T::Log {
        self.probability.log()
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The likeliest path. Of tied paths, it takes the lowest state at the last step, and then the
    /// lowest predecessor of each state.
    ///
    /// # Errors
    /// An observation is invalid, the sequence is impossible, or the job passes one of the
    /// [`limits`](crate::limits).
    pub fn viterbi(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<Path<T, S::State>> {
        self.viterbi_each(&[sequence]).remove(0)
    }

    /// The [`viterbi`](Self::viterbi) path of each sequence, faster than one by one.
    pub fn viterbi_each(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Vec<Result<Path<T, S::State>>> {
        self.each(sequences, |slab| self.engine.best_paths(slab), Path::new)
    }

    /// The index of each state of a path that a user gives for so many `steps`.
    pub(crate) fn path_indices(&self, states: &[S::State], steps: usize) -> Result<Vec<usize>> {
        if states.len() != steps {
            let (steps, given) = (counted(steps, "step"), counted(states.len(), "state"));
            return Err(error!(
                Size,
                "the sequence has {steps} and the path has {given}; give one for each step"
            ));
        }
        if let Some(step) = states.iter().position(|state| state.index() >= self.state_count()) {
            let (state, count) = (states[step], counted(self.state_count(), "state"));
            let error = error!(Setting, "{state:?} is not one of the {count}; count them from 0");
            return Err(error.at_step(step));
        }
        let mut indices = crate::limits::reserved(steps, 1)?;
        indices.extend(states.iter().map(|state| state.index()));
        Ok(indices)
    }
}
