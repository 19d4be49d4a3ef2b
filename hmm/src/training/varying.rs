//! Training a model whose transitions vary with time.
//!
//! The expected log-likelihood falls into two parts with no parameter in common: the base model's
//! start, emissions and `end`, which the ordinary update maximises, and the rule's shares.

use std::ops::ControlFlow;

use num_traits::Zero;

use super::data::{Data, Extent, Log, weighted_sum};
use super::run::Run;
use super::{BaumWelch, Fit};
use crate::Result;
use crate::emission::{Emission, Evidence, Sequence, Step};
use crate::engine::{Engine, Number, Totals};
use crate::error::error;
use crate::inference::{Input, Softmax, Varying};
use crate::model::{Hmm, Part, SharedRow, States};

/// The sequences and their inputs, with the rule as it has been trained so far.
struct VaryingData<'a, R, Q, J> {
    rule: R,
    sequences: &'a [Q],
    inputs: &'a [J],
    /// Every move's ξ for each edge, if the rule is fitted.
    moves: Vec<f64>,
}

impl<T: Number, E: Emission<Number = T>, S: States, R, Q, J> Data<E, S> for VaryingData<'_, R, Q, J>
where
    R: Clone + Sync,
    Q: Sequence<Step: Step<E::Observation, S::State>>,
    J: Sequence<Step: Input<T, R>>,
{
    fn totals(&mut self, base: &Hmm<E, S>) -> Result<Totals<T>> {
        let model = Varying { base: base.clone(), rule: self.rule.clone() };
        let is_fitted = J::Step::softmax(&mut self.rule).is_some();
        let (data, totals);
        data = model.batch(self.sequences, self.inputs)?;
        (totals, self.moves) = model.engine().totals_and_moves(&data, is_fitted)?;
        Ok(totals)
    }

    fn log_likelihood(&self, base: &Hmm<E, S>) -> Result<Log<E>> {
        let model = Varying { base: base.clone(), rule: self.rule.clone() };
        let scores = model.engine().likelihoods(&model.batch(self.sequences, self.inputs)?);
        weighted_sum(scores.into_iter().map(|score| Ok(score?.log())), self.sequences)
    }

    fn refit(&mut self, base: &Hmm<E, S>, observations: f64) -> Result<()> {
        let Some(softmax) = J::Step::softmax(&mut self.rule) else { return Ok(()) };
        let inputs = self.inputs.iter().flat_map(J::steps).map(Input::<T, R>::covariates);
        softmax.refit(base, &Vec::from_iter(inputs), &self.moves, &Evidence::among(observations))
    }
}

impl BaumWelch {
    /// Fits a model whose transitions vary, given each sequence's T − 1 inputs. Matrices stay as
    /// they are, and a softmax is fitted. A [`trace`](Self::trace) keeps the base models.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), or an input is invalid or of the wrong count. Acceleration,
    /// Viterbi training, a stationary start, a prior on transitions and a single frozen transition
    /// do not apply to such a model, and are refused.
    pub fn fit_varying<T: Number, E: Emission<Number = T>, S: States, R: Clone + Sync, J>(
        &self,
        model: &Varying<E, S, R>,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
        inputs: &[J],
    ) -> Result<Fit<E, S, Varying<E, S, R>>>
    where
        J: Sequence<Step: Input<T, R>>,
    {
        self.check_varying(&model.base)?;
        let mut data =
            VaryingData { rule: model.rule.clone(), sequences, inputs, moves: Vec::new() };
        let run = Run { settings: self, data: &mut data, extent: Extent::of(sequences)? };
        let (mut fit, _) = run.fit(&model.base, &mut |_| ControlFlow::Continue(()))?;
        fit.freedom.of_rule = count_free(&model.base, J::Step::softmax(&mut data.rule).as_deref());
        Ok(fit.map(|base| Varying { base, rule: data.rule }))
    }

    fn check_varying<E: Emission, S: States>(&self, base: &Hmm<E, S>) -> Result<()> {
        let mut frozen = base.structure.constraints.frozen.iter();
        let unsuited = [
            (self.accelerate, "acceleration"),
            (self.viterbi, "Viterbi training"),
            (self.stationary, "a stationary start"),
            (self.prior.transitions != 0.0, "a prior on transitions"),
            (frozen.any(|part| matches!(part, Part::Transition(..))), "a single frozen transition"),
        ];
        match unsuited.into_iter().find(|(is_set, _)| *is_set) {
            Some((_, what)) => {
                Err(error!(Setting, "{what} does not apply to transitions that vary; leave it out"))
            }
            None => self.check(base),
        }
    }
}

/// The rows that training may change.
pub(super) fn free_rows<E: Emission, S: States>(
    base: &Hmm<E, S>,
) -> impl Iterator<Item = &SharedRow> {
    base.structure.rows.iter().filter(|row| !row.is_frozen(&base.structure.constraints))
}

/// The free parameters of a rule, less the shares of the base model that they replace.
fn count_free<E: Emission, S: States>(base: &Hmm<E, S>, softmax: Option<&Softmax>) -> isize {
    let edges = &base.chain.transitions;
    let of_row = |row: &SharedRow| {
        let span = edges.span(row.states[0]);
        let shares = edges.values()[span.clone()].iter().filter(|p| !p.is_zero()).count();
        let coefficients = softmax.map_or(0, |softmax| softmax.count_free(span));
        coefficients as isize - shares.saturating_sub(1) as isize
    };
    free_rows(base).map(of_row).sum()
}
