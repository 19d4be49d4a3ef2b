//! The settings of training.

use std::ops::ControlFlow;

use super::data::{Extent, Sequences, check_observed};
use super::floors::check_floor;
use super::progress::Bar;
use super::run::{Counted, Run};
use super::{Counts, Fit, Prior, Progress};
use crate::Result;
use crate::emission::{Emission, Safeguards, Sequence, Step};
use crate::engine::{Number, Totals};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Precision, Real};

/// Baum-Welch training, from a model that you give. A [`Learner`](crate::Learner) needs none.
#[derive(Clone, Debug)]
#[must_use]
pub struct BaumWelch {
    pub(super) iterations: Option<usize>,
    pub(super) max_iterations: usize,
    pub(super) tolerance: f64,
    pub(super) trace: bool,
    pub(super) accelerate: bool,
    pub(super) viterbi: bool,
    pub(super) stationary: bool,
    pub(super) denominator: Option<u64>,
    pub(super) floors: Vec<(String, f64)>,
    /// Only a `Learner` sets these.
    pub(super) safeguards: Safeguards,
    pub(super) prior: Prior,
    pub(super) bar: Bar,
}

impl Default for BaumWelch {
    fn default() -> Self {
        Self::new()
    }
}

impl BaumWelch {
    /// Training that runs until it converges.
    pub fn new() -> Self {
        Self {
            iterations: None,
            max_iterations: 1000,
            tolerance: 1e-10,
            trace: false,
            accelerate: false,
            viterbi: false,
            stationary: false,
            denominator: None,
            floors: Vec::new(),
            safeguards: Safeguards::new(),
            prior: Prior::new(),
            bar: Bar::Hidden,
        }
    }

    /// Makes exactly `count` updates.
    pub fn iterations(mut self, count: usize) -> Self {
        self.iterations = Some(count);
        self
    }

    /// Gives up after `count` updates; 1,000 by default.
    pub fn max_iterations(mut self, count: usize) -> Self {
        self.max_iterations = count;
        self
    }

    /// Stops once an update gains less log-likelihood for each observation; 1e-10 by default.
    pub fn tolerance(mut self, gain: f64) -> Self {
        self.tolerance = gain;
        self
    }

    /// Keeps every model in the history.
    pub fn trace(mut self) -> Self {
        self.trace = true;
        self
    }

    /// Leaps ahead along the course of each two updates (SQUAREM), and keeps a leap only if it
    /// gains. For `f64`.
    pub fn accelerate(mut self) -> Self {
        self.accelerate = true;
        self
    }

    /// Counts along each sequence's likeliest path alone: Viterbi training. The objective is the
    /// log-probability of those paths.
    pub fn viterbi(mut self) -> Self {
        self.viterbi = true;
        self
    }

    /// Ties the start to the stationary distribution of the transitions, and maximises the
    /// likelihood under that tie. The model's own start is replaced before the first update.
    pub fn stationary(mut self) -> Self {
        self.stationary = true;
        self
    }

    /// Rounds the parameters to multiples of `1 / denominator` after each update, so that exact
    /// training can run for any number of them.
    ///
    /// Rows still sum to 1, and nothing becomes or ceases to be zero. Frozen entries keep their
    /// values, and the rest of their row is shared out in `denominator` parts. An emission
    /// parameter that would land on 0 or 1, or leave its range, takes a power of the denominator.
    /// Near an optimum, rounding may cost more likelihood than an update gains. It comes after any
    /// [`floor`](Self::floor), which should therefore be such a multiple.
    pub fn round_to(mut self, denominator: u64) -> Self {
        self.denominator = Some(denominator);
        self
    }

    /// Keeps the emission parameters of this name, such as `"variance"` or `"parts[1].variance"`,
    /// at or above `least`. Of floors that name one parameter, the last holds.
    pub fn floor(mut self, parameter: impl Into<String>, least: f64) -> Self {
        self.floors.push((parameter.into(), least));
        self
    }

    /// Maximises the likelihood times this prior. The history then shows that objective too.
    pub fn prior(mut self, prior: Prior) -> Self {
        self.prior = prior;
        self
    }

    /// Shows a progress bar on standard error, if that is a terminal.
    #[cfg(feature = "progress")]
    pub fn progress_bar(mut self) -> Self {
        self.bar = Bar::Wanted;
        self
    }

    /// Fits `model` to all the sequences together.
    ///
    /// # Errors
    /// A setting is out of range or does not suit the model, there is no observation, one is
    /// invalid, a sequence is impossible, a variance collapses, or exact numbers pass one of the
    /// [`limits`](crate::limits).
    pub fn fit<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<Fit<E, S>> {
        self.fit_with(model, sequences, |_| ControlFlow::Continue(()))
    }

    /// As [`fit`](Self::fit), and calls `watch` for each row of the history. If it breaks,
    /// training returns the model that it was shown.
    ///
    /// # Errors
    /// As for `fit`.
    pub fn fit_with<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
        watch: impl FnMut(&Progress<'_, E, S>) -> ControlFlow<()>,
    ) -> Result<Fit<E, S>> {
        Ok(self.counted_fit(model, sequences, watch)?.0)
    }

    pub(super) fn counted_fit<E: Emission, S: States>(
        &self,
        model: &Hmm<E, S>,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
        mut watch: impl FnMut(&Progress<'_, E, S>) -> ControlFlow<()>,
    ) -> Result<Counted<E, S>> {
        self.check(model)?;
        let extent = Extent::of(sequences)?;
        let mut data =
            Sequences { sequences, is_labelled: extent.is_labelled, viterbi: self.viterbi };
        Run { settings: self, data: &mut data, extent }.fit(model, &mut watch)
    }

    /// One update of `model` from counts made with it, under this prior, floors, tie and rounding.
    ///
    /// # Errors
    /// The counts are empty or of a model of another shape, a setting does not suit the model, or
    /// a variance collapses.
    pub fn update<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
        counts: &Counts<T>,
    ) -> Result<Hmm<E, S>> {
        self.check(model)?;
        counts.check_shape(&model.shape())?;
        check_observed(counts.observations)?;
        self.maximised(model, &*self.prior.added_to(model, &counts.totals)?, counts.observations)
    }

    /// The maximisation step, from totals that hold the prior's pseudocounts.
    pub(super) fn maximised<E: Emission, S: States>(
        &self,
        model: &Hmm<E, S>,
        totals: &Totals<E::Number>,
        observations: f64,
    ) -> Result<Hmm<E, S>> {
        let mut updated = model.reestimated(totals, observations, self)?;
        if self.stationary {
            updated = updated.with_likeliest_stationary_chain(model, totals, observations)?;
        }
        match self.denominator {
            Some(denominator) => self.tied(&updated.rounded(denominator)?),
            None => Ok(updated),
        }
    }

    /// The model, with its stationary distribution as its start if that was asked for.
    pub(super) fn tied<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Result<Hmm<E, S>> {
        if self.stationary { model.with_stationary_start() } else { Ok(model.clone()) }
    }

    pub(super) fn check<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Result<()> {
        let tolerance = self.tolerance;
        if !(tolerance.is_finite() && tolerance >= 0.0) {
            return Err(error!(
                Setting,
                "the tolerance is {tolerance}; give a finite one of at least 0"
            ));
        }
        if self.accelerate && E::Number::PRECISION != Precision::Rounded {
            return Err(error!(
                Setting,
                "acceleration works in `f64` alone; leave it out, or convert the model"
            ));
        }
        if self.stationary {
            model.check_stationary_start()?;
        }
        self.floors.iter().try_for_each(|(name, least)| check_floor(model, name, *least))?;
        self.denominator.map_or(Ok(()), |denominator| model.check_denominator(denominator))?;
        self.prior.check(model)
    }
}
