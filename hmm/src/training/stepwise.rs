//! Stepwise EM (Cappé and Moulines, 2009; Liang and Klein, 2009): an update after each batch.

use super::blocks::Block;
use super::data::check_observed;
use super::{BaumWelch, Counts};
use crate::Result;
use crate::emission::{Emission, Sequence, Step};
use crate::engine::Number;
use crate::error::error;
use crate::model::{Hmm, Indexed, States};
use crate::number::Real;

/// The least share of the first model that is kept, so that nothing it allows becomes impossible.
const LEAST_SHARE: f64 = 1e-100;

/// Online training, in memory that does not grow with the data.
///
/// It keeps a running average of [`Counts`], in which batch k, from 0, has the share
/// (k + 2)^−decay. The model that it began from keeps what is left, so a symbol or transition
/// that the first batches lack stays possible.
#[derive(Clone, Debug)]
pub struct Stepwise<E: Emission<Number = f64>, S: States = Indexed> {
    training: BaumWelch,
    decay: f64,
    model: Hmm<E, S>,
    first: Vec<Block<f64>>,
    first_share: f64,
    average: Option<Counts>,
    batches: u64,
    observations: f64,
}

impl<E: Emission<Number = f64>, S: States> Stepwise<E, S> {
    /// Begins from a model.
    pub fn new(model: &Hmm<E, S>) -> Self {
        Self {
            training: BaumWelch::new(),
            decay: 0.6,
            model: model.clone(),
            first: model.blocks(),
            first_share: 1.0,
            average: None,
            batches: 0,
            observations: 0.0,
        }
    }

    /// Sets how fast the share of a new batch falls; 0.6 by default. Training converges for a
    /// decay above 0.5, and up to 1, which weighs all batches equally. Below that it keeps
    /// following data that drift.
    #[must_use]
    pub fn decay(self, decay: f64) -> Self {
        Self { decay, ..self }
    }

    /// Updates under the prior, floors and stationary tie of these settings, and counts as they do.
    #[must_use]
    pub fn training(self, training: BaumWelch) -> Self {
        Self { training, ..self }
    }

    /// The model so far.
    pub fn model(&self) -> &Hmm<E, S> {
        &self.model
    }

    /// Learns from a batch, and gives its log-likelihood under the model as it was before.
    ///
    /// # Errors
    /// As for [`Hmm::expected_counts`] and [`absorb`](Self::absorb). Nothing then changes.
    pub fn observe(
        &mut self,
        batch: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<f64> {
        let counts = self.model.counts(batch, self.training.viterbi)?;
        self.absorb(&counts)?;
        Ok(counts.log_likelihood())
    }

    /// Learns from the counts of a batch, made elsewhere with the current model.
    ///
    /// # Errors
    /// The decay is outside 0 to 1, or as for [`BaumWelch::update`]. Nothing then changes.
    pub fn absorb(&mut self, counts: &Counts) -> Result<()> {
        if !(0.0..=1.0).contains(&self.decay) {
            return Err(error!(Setting, "the decay is {}; give one from 0 to 1", self.decay));
        }
        check_observed(counts.observations)?;
        let share = (self.batches as f64 + 2.0).powf(-self.decay);
        let mut average = scaled(counts, share);
        if let Some(earlier) = &self.average {
            average.merge(&scaled(earlier, 1.0 - share))?;
        }
        // A prior weighs against all the data so far.
        let observations = self.observations + counts.observations;
        let all = scaled(&average, observations / average.observations);
        let first_share = (self.first_share * (1.0 - share)).max(LEAST_SHARE);
        let updated = blend(&self.training.update(&self.model, &all)?, &self.first, first_share)?;
        self.model = self.training.tied(&updated)?;
        (self.average, self.first_share) = (Some(average), first_share);
        (self.batches, self.observations) = (self.batches + 1, observations);
        Ok(())
    }
}

fn scaled(counts: &Counts, factor: f64) -> Counts {
    let mut counts = counts.clone();
    counts.totals.scale(&factor.widen());
    counts.observations *= factor;
    counts
}

/// Moves every parameter a `share` of the way to its value in `other`.
fn blend<T: Number, E: Emission<Number = T>, S: States>(
    model: &Hmm<E, S>,
    other: &[Block<T>],
    share: f64,
) -> Result<Hmm<E, S>> {
    let (mut blocks, share) = (model.blocks(), T::from_f64(share));
    let values = blocks.iter_mut().flat_map(|block| &mut block.values);
    for (value, other) in values.zip(other.iter().flat_map(|block| &block.values)) {
        value.add_product(&share, &other.minus(&value.clone()));
    }
    model.with_blocks(blocks)
}
