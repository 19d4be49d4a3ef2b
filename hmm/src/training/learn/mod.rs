//! From raw data to a good model in one call.

mod assignment;
mod blanks;
mod clusters;
mod flat;
mod from_data;
mod guards;
mod opening;
mod order;
mod race;
mod regroup;
mod rewire;
mod runner;
mod sample;
mod search;
mod spikes;
mod starts;
mod sweep;

pub use from_data::{FromData, Sizes};
pub use race::Restarts;
pub use sweep::Sweep;

use std::ops::ControlFlow;

use super::criteria::Freedom;
use super::data::{Extent, check_observed};
use super::{BaumWelch, Fit};
use crate::Result;
use crate::emission::{Emission, Label, Sequence, Step};
use crate::engine::{Number, Source};
use crate::error::error;
use crate::model::{Hmm, Indexed, Part, States};
use crate::number::{Precision, Real};
use starts::Starts;

type Generator = rand::rngs::Xoshiro256PlusPlus;

/// Training that needs no numbers to begin from.
///
/// It draws many starts from the data, trains them side by side with acceleration, drops the
/// losers early, and returns the best with its states in a stable order. The result depends on
/// the seed, and not on the number of threads. Fully labelled data are simply counted.
///
/// ```
/// use hmm::prelude::*;
///
/// let counts: Vec<u32> = vec![1, 0, 2, 1, 1, 9, 12, 10, 11, 8, 2, 0, 1, 1, 2];
/// let learned = Learner::new().fit::<Poisson>(2, &[&counts])?;
/// assert_eq!(learned.model.emission(1).rate().round(), 10.0);
/// # Ok::<(), hmm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Learner {
    seed: u64,
    restarts: Option<usize>,
    sizes: Sizes,
    training: BaumWelch,
}

/// What a [`Learner`] returns. It prints the model, and how that was reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned<E: Emission, S: States = Indexed> {
    /// The model to use on new sequences.
    ///
    /// The likeliest model rules out whatever the data did not happen to show, such as any other
    /// first state. In this one no entry that the structure allows, in a row of K that was counted
    /// n times, is below 1 / (K·(n + 1)). What is frozen or under a prior is left as it is.
    pub model: Hmm<E, S>,
    /// The parts of the likeliest model that were raised to make [`model`](Self::model): the
    /// start, rows, and parameters of emissions.
    pub raised: Vec<Part>,
    /// The likeliest model, with the history of its whole climb.
    pub fit: Fit<E, S>,
    /// What became of the restarts.
    pub restarts: Restarts,
}

impl<E: Emission, S: States> Learned<E, S> {
    /// The highest log-likelihood that was found: that of [`fit`](Self::fit).
    pub fn log_likelihood(&self) -> <E::Number as Real>::Log {
        self.fit.log_likelihood()
    }
}

impl Learner {
    /// The default settings, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Seeds the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of starts. By default it is 48, and falls to 12 as the data grow from
    /// 50,000 to 200,000 observations; up to 100,000, it stops at 8 if 7 of those reach their best.
    pub fn restarts(self, count: usize) -> Self {
        Self { restarts: Some(count), ..self }
    }

    /// Sets the size of a run-time alphabet; by default it ends at the highest symbol seen.
    pub fn symbols(mut self, count: usize) -> Self {
        self.sizes.symbols = Some(count);
        self
    }

    /// Sets the number of components of a mixture; 2 by default.
    pub fn components(mut self, count: usize) -> Self {
        self.sizes.components = count;
        self
    }

    /// Sets the number of trials of a binomial; by default it is the highest count seen.
    pub fn trials(mut self, count: u32) -> Self {
        self.sizes.trials = Some(count);
        self
    }

    /// Trains with these settings: a prior, floors, a stationary start or a tolerance.
    pub fn training(self, training: BaumWelch) -> Self {
        Self { training, ..self }
    }

    /// Fits a model of the family `E` in which any of the `states` may follow any other. They
    /// come in order of their mean observation, or of spread where those are alike, unless steps
    /// are labelled.
    ///
    /// # Errors
    /// There are too few observations for the states or components, all are equal, there is
    /// something to search for and the number type is not `f64`, or as for [`BaumWelch::fit`].
    pub fn fit<E: FromData>(
        &self,
        states: usize,
        sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
    ) -> Result<Learned<E>> {
        self.fit_topology(&from_data::ergodic(states, &self.sizes, sequences)?, sequences)
    }

    /// Fits a model with the structure of `topology`: its states, zeros, `end`, ties and frozen
    /// values. Its other numbers are not used; to begin from them, use [`BaumWelch`]. States
    /// that the structure treats alike come in order of their mean observation.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_topology<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        topology: &Hmm<E, S>,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<Learned<E, S>> {
        let Extent { observations, is_labelled, .. } = Extent::of(sequences)?;
        let mut training = self.training.clone();
        training.accelerate = T::PRECISION == Precision::Rounded;
        training.check(topology)?;
        training.bar = training.bar.shown(None);
        (0..sequences.len()).try_for_each(|index| topology.batch(sequences).check(index))?;
        check_observed(observations)?;
        training.safeguards = guards::safeguards(topology, &training, sequences);
        let starts = Starts::new(topology, sequences, &training, is_labelled)?;
        let (best, climb, restarts) = match starts.only() {
            Some(only) => (only.clone(), None, Restarts::ONE),
            None => search::best(&starts, self.restarts, self.seed)
                .map(|(fit, own)| (fit.model, Some(fit.history), own))?,
        };
        let (mut fit, totals) =
            training.counted_fit(&best, sequences, |_| ControlFlow::Continue(()))?;
        if is_labelled {
            guards::check_points(&fit, &totals)?;
        }
        climb.into_iter().for_each(|earlier| fit.history.follow(earlier));
        fit.freedom = Freedom::new(topology, &fit.model, training.stationary);
        let (model, raised) = opening::opened(&fit.model, topology, &totals, &training)?;
        Ok(Learned { model, raised, fit, restarts })
    }
}

impl<E: FromData> Hmm<E> {
    /// The model whose probabilities are the shares counted in fully labelled data, with what was
    /// never seen raised as in [`Learned::model`]. It is exact in `Exact`. Its states are 0 to the
    /// highest label. For the plain shares, pseudocounts or declared states, use a [`Learner`].
    ///
    /// # Errors
    /// A step has no label, or as for [`Learner::fit`].
    pub fn from_labelled(
        sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
    ) -> Result<Self> {
        let mut states = 0;
        for (index, sequence) in sequences.iter().enumerate() {
            for (t, step) in sequence.steps().iter().enumerate() {
                let label = step.state().ok_or_else(|| {
                    let error =
                        error!(Observation, "it has no label; give one, or use a `Learner`");
                    error.in_sequence(index).at_step(t)
                })?;
                states = label.index().saturating_add(1).max(states);
            }
        }
        Ok(Learner::new().fit(states, sequences)?.model)
    }
}
