//! What training returns.

use super::Kept;
use super::criteria::Freedom;
use crate::emission::Emission;
use crate::model::{Hmm, Indexed, Part, States};
use crate::number::Real;

/// A fitted model, and how it was reached. It prints why training ended, and what it could not fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit<E: Emission, S: States = Indexed, Model = Hmm<E, S>> {
    /// The model after the last update.
    pub model: Model,
    /// The model before any update, and after each.
    pub history: History<E, S>,
    /// Why training ended.
    pub stop: Stop,
    /// The parts that no update moved, for want of evidence.
    pub kept: Vec<Kept<S::State>>,
    /// The parts that moved at first and were then left without evidence, as the data went to
    /// other states or components. Their values say nothing about the data.
    pub abandoned: Vec<Kept<S::State>>,
    /// The parameters that ended at a floor, each as a [`Part::Parameter`]: one that you set or,
    /// under a [`Learner`](crate::Learner), the narrowest that the data's resolution allows.
    pub floored: Vec<Part>,
    /// Two states that began with the same emission, and that training did not tell apart.
    pub alike: Option<(S::State, S::State)>,
    pub(super) freedom: Freedom<E, S>,
    pub(super) observations: f64,
}

impl<E: Emission, S: States, Model> Fit<E, S, Model> {
    /// The log-likelihood of the training data under the fitted model.
    pub fn log_likelihood(&self) -> <E::Number as Real>::Log {
        self.history.rows[self.history.rows.len() - 1].log_likelihood.clone()
    }

    pub(crate) fn state_names(&self) -> &[String] {
        self.freedom.model.state_names()
    }

    pub(super) fn height(&self) -> f64 {
        self.history.rows[self.history.rows.len() - 1].height()
    }

    /// The same fit, with what `wrap` makes of its model.
    pub(super) fn map<Other>(self, wrap: impl FnOnce(Model) -> Other) -> Fit<E, S, Other> {
        let Self { model, history, stop, kept, abandoned, floored, alike, freedom, observations } =
            self;
        Fit {
            model: wrap(model),
            history,
            stop,
            kept,
            abandoned,
            floored,
            alike,
            freedom,
            observations,
        }
    }
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The gain for each observation fell below the tolerance.
    Converged,
    /// It made the number of updates that `iterations` asked for.
    Iterations,
    /// It reached `max_iterations` without converging.
    MaxIterations,
    /// An update lowered the likelihood, or the objective where there is one, by more than the
    /// rounding of floats can explain.
    LikelihoodFell,
    /// It is stuck, because the states in [`Fit::alike`] cannot be told apart. Give them different
    /// emissions, or let a [`Learner`](crate::Learner) choose the start.
    StatesAlike,
    /// The callback asked it to stop.
    Callback,
}

/// The course of training. Row k is the model after k updates.
#[derive(Clone, Debug)]
pub struct History<E: Emission, S: States = Indexed> {
    pub(crate) rows: Vec<Iteration<E, S>>,
}

impl<E: Emission, S: States> History<E, S> {
    /// Puts first an `earlier` climb that led to where this one began. Where the model was shaken
    /// between the two, the updates that only won back the loss are left out.
    pub(super) fn follow(&mut self, earlier: Self) {
        let Some(last) = self.rows.pop() else { return };
        let mut rows = earlier.rows;
        rows.retain(|row| row.height() <= last.height());
        let reached = rows.last().map_or(f64::NEG_INFINITY, Iteration::height);
        rows.extend(self.rows.drain(..).skip_while(|row| row.height() <= reached));
        rows.push(last);
        self.rows = rows;
    }
}

impl<E: Emission, S: States> std::ops::Deref for History<E, S> {
    type Target = [Iteration<E, S>];

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

/// One row of a [`History`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Iteration<E: Emission, S: States = Indexed> {
    /// The log-likelihood of the training data under this row's own model.
    pub log_likelihood: <E::Number as Real>::Log,
    /// What training raises, where that is not the log-likelihood: it adds the log-density of a
    /// prior, and Viterbi training scores the likeliest paths alone.
    pub objective: Option<<E::Number as Real>::Log>,
    /// That model, if training was asked to [`trace`](super::BaumWelch::trace).
    pub model: Option<Hmm<E, S>>,
}

impl<E: Emission, S: States> Iteration<E, S> {
    /// What training raises.
    pub(super) fn height(&self) -> f64 {
        self.objective.as_ref().unwrap_or(&self.log_likelihood).to_f64()
    }
}
