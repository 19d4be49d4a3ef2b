//! The textbook's tables: α, β, δ and ξ.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::Result;
use crate::emission::{Emission, Label, Step};
use crate::engine::{Engine, Number, Source};
use crate::model::{Hmm, States, Structure};
use crate::number::Real;
use crate::recursion::{Edges, Rows, Trellis};

/// α, β or δ: a probability for each step and state, unscaled.
///
/// Reading past the last step or state panics, as indexing a slice does.
#[derive(Clone, Debug)]
pub struct StateTable<T: Real = f64, State = usize> {
    rows: Rows<T::Work>,
    pub(crate) structure: Arc<Structure>,
    state: PhantomData<State>,
}

impl<T: Real, State: Label> StateTable<T, State> {
    /// The number of steps.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether the sequence was empty.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entry of a state at a step. Steps count from 0.
    pub fn at(&self, step: usize, state: State) -> T::Wide {
        T::quotient(&self.rows.numerators(step)[state.index()], self.rows.denominator(step))
    }

    /// Every state's entry at a step.
    pub fn row(&self, step: usize) -> Vec<T::Wide> {
        self.rows
            .numerators(step)
            .iter()
            .map(|numerator| T::quotient(numerator, self.rows.denominator(step)))
            .collect()
    }
}

/// ξₜ(i, j): the probability of state i at step t and state j at the next, given the whole sequence.
///
/// Reading past the last step or state panics, as indexing a slice does.
#[derive(Clone, Debug)]
pub struct TransitionPosteriors<T: Real = f64, State = usize> {
    rows: Rows<T::Work>,
    pub(crate) edges: Edges<()>,
    pub(crate) structure: Arc<Structure>,
    state: PhantomData<State>,
}

impl<T: Real, State: Label> TransitionPosteriors<T, State> {
    /// The number of transitions: one less than the number of steps.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether the sequence had fewer than two steps.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The probability of being in `from` at `step`, and in `to` at the next.
    pub fn at(&self, step: usize, from: State, to: State) -> T {
        let (numerators, denominator) = (self.rows.numerators(step), self.rows.denominator(step));
        let edge = self.edges.position(from.index(), to.index());
        edge.map_or_else(T::zero, |edge| T::narrow(&T::quotient(&numerators[edge], denominator)))
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// αₜ(i): the joint probability of the observations up to step t, and state i at that step.
    ///
    /// # Errors
    /// An observation is invalid, or the table passes one of the [`limits`](crate::limits).
    pub fn forward(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<StateTable<T, S::State>> {
        self.state_table(&self.batch(&[sequence]), |trellis| trellis.alpha())
    }

    /// βₜ(i): the probability of the observations after step t, and of `end` where there is one,
    /// given state i at that step.
    ///
    /// # Errors
    /// As for [`forward`](Self::forward).
    pub fn backward(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<StateTable<T, S::State>> {
        self.state_table(&self.batch(&[sequence]), |trellis| Ok(trellis.beta()?.0))
    }

    /// δₜ(i): the probability of the best path to state i at step t, with its observations.
    ///
    /// # Errors
    /// As for [`forward`](Self::forward).
    pub fn viterbi_trellis(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<StateTable<T, S::State>> {
        self.state_table(&self.batch(&[sequence]), |trellis| trellis.delta())
    }

    /// ξ: the probability of each transition at each step, given the whole sequence.
    ///
    /// # Errors
    /// As for [`posteriors`](Self::posteriors).
    pub fn transition_posteriors(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<TransitionPosteriors<T, S::State>> {
        self.xi(&self.batch(&[sequence]), 0)
    }

    /// A table of the first sequence of `data`.
    pub(crate) fn state_table(
        &self,
        data: &dyn Source<T>,
        fill: impl FnOnce(&Trellis<'_, T::Work>) -> Result<Rows<T::Work>>,
    ) -> Result<StateTable<T, S::State>> {
        let engine = self.engine.scalar();
        let rows = fill(&engine.sized_trellis(data, 0, engine.columns(3))?.0)?;
        Ok(StateTable { rows, structure: self.structure.clone(), state: PhantomData })
    }

    pub(crate) fn xi(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
    ) -> Result<TransitionPosteriors<T, S::State>> {
        let (engine, edges) = (self.engine.scalar(), self.chain.transitions.map(|_| ()));
        let mut rows = Rows::zeros(data.len(sequence).saturating_sub(1), edges.values().len())?;
        let (trellis, _) =
            engine.narrowed_trellis(data, sequence, edges.values().len() + engine.columns(3))?;
        let alpha = trellis.alpha()?;
        engine.possible(data, sequence, &trellis, &alpha)?;
        let (_, onward) = trellis.beta()?;
        (0..rows.len()).for_each(|t| trellis.xi(t, &alpha, &onward, &mut rows, t));
        Ok(TransitionPosteriors {
            rows,
            edges,
            structure: self.structure.clone(),
            state: PhantomData,
        })
    }
}
