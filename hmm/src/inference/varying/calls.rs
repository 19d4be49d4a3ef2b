//! The calls of an ordinary model, each with the inputs of its steps.

use super::{Input, Varying};
use crate::Result;
use crate::emission::{Emission, Sample, Step, Univariate};
use crate::engine::{Engine, Number, ScalarEngine};
use crate::inference::sampling::Owned;
use crate::inference::{Path, Posteriors, Residual, Simulation, StateTable, TransitionPosteriors};
use crate::model::States;

/// Each call has the errors of its namesake on [`Hmm`](crate::Hmm). It also refuses an invalid
/// input, and any number of inputs but one less than the steps.
impl<T: Number, E: Emission<Number = T>, S: States, R: Sync> Varying<E, S, R> {
    /// As [`Hmm::likelihood`](crate::Hmm::likelihood).
    pub fn likelihood(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<T::Wide> {
        Ok(self.engine().likelihood(&self.batch(&[sequence], &[inputs])?, 0)?.value())
    }

    /// As [`Hmm::log_likelihood`](crate::Hmm::log_likelihood).
    pub fn log_likelihood(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<T::Log> {
        Ok(self.engine().likelihood(&self.batch(&[sequence], &[inputs])?, 0)?.log())
    }

    /// As [`Hmm::viterbi`](crate::Hmm::viterbi).
    pub fn viterbi(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<Path<T, S::State>> {
        self.engine().best_paths(&self.batch(&[sequence], &[inputs])?).remove(0).map(Path::new)
    }

    /// As [`Hmm::posteriors`](crate::Hmm::posteriors).
    pub fn posteriors(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<Posteriors<T, S::State>> {
        let shares = self.engine().posteriors(&self.batch(&[sequence], &[inputs])?).remove(0)?;
        Ok(Posteriors::new(shares, self.base.structure.clone()))
    }

    /// As [`Hmm::forward`](crate::Hmm::forward).
    pub fn forward(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<StateTable<T, S::State>> {
        self.base.state_table(&self.batch(&[sequence], &[inputs])?, |trellis| trellis.alpha())
    }

    /// As [`Hmm::backward`](crate::Hmm::backward).
    pub fn backward(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<StateTable<T, S::State>> {
        self.base.state_table(&self.batch(&[sequence], &[inputs])?, |trellis| Ok(trellis.beta()?.0))
    }

    /// As [`Hmm::transition_posteriors`](crate::Hmm::transition_posteriors).
    pub fn transition_posteriors(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<TransitionPosteriors<T, S::State>> {
        self.base.xi(&self.batch(&[sequence], &[inputs])?, 0)
    }

    /// As [`Hmm::best_paths`](crate::Hmm::best_paths).
    pub fn best_paths(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
        k: usize,
    ) -> Result<Vec<Path<T, S::State>>> {
        let (sequences, inputs) = ([sequence], [inputs]);
        let data = self.batch(&sequences, &inputs)?;
        self.base.k_best(&data, k, || self.engine().best_paths(&data).remove(0))
    }

    /// As [`Hmm::score_path`](crate::Hmm::score_path).
    pub fn score_path(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
        states: &[S::State],
    ) -> Result<Path<T, S::State>> {
        self.base.scored(&self.batch(&[sequence], &[inputs])?, states)
    }

    /// As [`Hmm::posterior_path`](crate::Hmm::posterior_path).
    pub fn posterior_path(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<Path<T, S::State>> {
        self.score_path(sequence, inputs, &self.posteriors(sequence, inputs)?.likeliest_states())
    }

    /// As [`Hmm::sample_paths`](crate::Hmm::sample_paths).
    pub fn sample_paths(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
        count: usize,
        seed: u64,
    ) -> Result<Vec<Path<T, S::State>>> {
        self.base.drawn_paths(&self.batch(&[sequence], &[inputs])?, count, seed)
    }

    /// As [`Hmm::residuals`](crate::Hmm::residuals).
    pub fn residuals(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<Vec<Option<Residual>>>
    where
        E: Univariate,
    {
        self.base.residuals_of(&self.batch(&[sequence], &[inputs])?, sequence, true)
    }

    /// As [`Hmm::forecast_residuals`](crate::Hmm::forecast_residuals).
    pub fn forecast_residuals(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        inputs: &[impl Input<T, R>],
    ) -> Result<Vec<Option<Residual>>>
    where
        E: Univariate,
    {
        self.base.residuals_of(&self.batch(&[sequence], &[inputs])?, sequence, false)
    }

    /// As [`Hmm::sample`](crate::Hmm::sample), with at most one step more than there are inputs.
    pub fn sample(
        &self,
        inputs: &[impl Input<T, R>],
        seed: u64,
    ) -> Result<Simulation<Owned<E>, S::State>>
    where
        E: Sample,
    {
        let mut sampler = self.base.try_sampler(inputs.len() + 1, seed)?;
        let mut steps = Vec::new();
        for (t, input) in inputs.iter().enumerate() {
            sampler.redirect(&self.narrowed(input).map_err(|error| error.at_step(t))?);
            steps.extend(sampler.next());
        }
        let (states, observations) = steps.into_iter().chain(sampler.by_ref()).unzip();
        Ok(sampler.simulation(states, observations))
    }

    pub(crate) fn engine(&self) -> &ScalarEngine<T> {
        self.base.engine.scalar()
    }
}
