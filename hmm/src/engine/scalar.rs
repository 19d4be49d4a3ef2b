//! The engine for any number type: one sequence at a time, over cleared denominators.

mod expectation;
mod size;
mod weighing;

use std::sync::Arc;

use num_traits::Zero;

pub(crate) use size::bits;
pub(crate) use weighing::weigh;
use weighing::{cleared, cleared_moves};

use super::{
    Chain, Decoded, Density, Engine, InstructionSet, Probability, Shares, Source, Totals, folding,
};
use crate::limits::{self, EXACT_BITS};
use crate::number::{Real, Semiring};
use crate::recursion::{Algebra, Moves, Rows, Scalar, Trellis};
use crate::{Result, threads};

/// A chain in the working arithmetic of `T`.
#[derive(Debug)]
pub struct ScalarEngine<T: Real> {
    chain: Arc<Chain<T>>,
    pub(crate) start: Vec<T::Work>,
    pub(crate) end: Vec<T::Work>,
    pub(crate) moves: Moves<T::Work>,
}

/// α and the prior of the next step, with room to try that step.
#[derive(Clone, Debug)]
pub struct Cursor<T: Real> {
    alpha: Vec<T::Work>,
    prior: Vec<T::Work>,
    trial: Vec<T::Work>,
    weights: Vec<T::Work>,
    values: Vec<T::Wide>,
}

impl<T: Real> ScalarEngine<T> {
    /// The likelihood, given all of α, or the error that says where the sequence is impossible.
    pub(crate) fn possible(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        trellis: &Trellis<'_, T::Work>,
        alpha: &Rows<T::Work>,
    ) -> Result<Probability<T>> {
        let likelihood = match alpha.len().checked_sub(1) {
            Some(last) => Probability::new(trellis.likelihood(alpha.row(last))),
            None => Probability::certainty(self.chain.allows_empty()),
        };
        if likelihood.is_zero() {
            let dead = (0..alpha.len()).find(|&t| alpha.numerators(t).iter().all(Zero::is_zero));
            return Err(data.impossible(sequence, dead));
        }
        Ok(likelihood)
    }

    pub(super) fn best_path(&self, data: &dyn Source<T>, sequence: usize) -> Result<Decoded<T>> {
        let (trellis, _) = self.narrowed_trellis(data, sequence, self.columns(1))?;
        let delta = trellis.delta()?;
        limits::heap_table(trellis.len(), 1, size_of::<usize>())?;
        match trellis.best_path(&delta) {
            Some((states, numerator, denominator)) => {
                Ok(Decoded { states, probability: Probability { numerator, denominator } })
            }
            None => {
                let probability = self.possible(data, sequence, &trellis, &delta)?;
                Ok(Decoded { states: Vec::new(), probability })
            }
        }
    }

    pub(super) fn gamma(&self, data: &dyn Source<T>, sequence: usize) -> Result<Shares<T>> {
        let (trellis, _) = self.narrowed_trellis(data, sequence, self.columns(3))?;
        let mut table = trellis.alpha()?;
        self.possible(data, sequence, &trellis, &table)?;
        let (beta, mut gamma) = (trellis.beta()?.0, Rows::zeros(1, trellis.states())?);
        // Each row of γ takes the place of α's.
        for t in 0..trellis.len() {
            trellis.gamma(t, &table, &beta, &mut gamma);
            table.row_mut(t).swap_with_slice(gamma.row_mut(0));
        }
        Ok(Shares::Quotients(table))
    }

    fn each<R: Send>(
        &self,
        data: &dyn Source<T>,
        job: impl Fn(usize) -> R + Send + Sync,
    ) -> Vec<R> {
        let steps: usize = (0..data.sequences()).map(|sequence| data.len(sequence)).sum();
        threads::map(steps * self.chain.states() > 500, (0..data.sequences()).collect(), job)
    }
}

impl<T: Real> Engine<T> for ScalarEngine<T> {
    type Cursor = Cursor<T>;

    fn new(chain: Arc<Chain<T>>, _: InstructionSet) -> Self {
        let (start, end) = (cleared(&chain.start), cleared(&chain.last_beta()));
        Self { start, end, moves: cleared_moves(&chain.transitions), chain }
    }

    fn scalar(&self) -> &Self {
        self
    }

    fn likelihood(&self, data: &dyn Source<T>, sequence: usize) -> Result<Probability<T>> {
        let (trellis, _) = self.sized_trellis(data, sequence, 0)?;
        if trellis.len() == 0 {
            return Ok(Probability::certainty(self.chain.allows_empty()));
        }
        Ok(Probability::new(trellis.likelihood(&folding::last_alpha(&trellis))))
    }

    fn likelihoods(&self, data: &dyn Source<T>) -> Vec<Result<Probability<T>>> {
        self.each(data, |sequence| self.likelihood(data, sequence))
    }

    fn best_paths(&self, data: &dyn Source<T>) -> Vec<Result<Decoded<T>>> {
        self.each(data, |sequence| self.best_path(data, sequence))
    }

    fn posteriors(&self, data: &dyn Source<T>) -> Vec<Result<Shares<T>>> {
        self.each(data, |sequence| self.gamma(data, sequence))
    }

    fn totals(&self, data: &dyn Source<T>) -> Result<Totals<T>> {
        Ok(self.totals_and_moves(data, false)?.0)
    }

    fn cursor(&self, alpha: Option<&[T::Work]>) -> Cursor<T> {
        let mut prior = self.start.clone();
        if let Some(alpha) = alpha {
            Scalar::new(self.chain.states(), T::Work::add_product).propagate(
                alpha,
                &self.moves.forward,
                &mut prior,
            );
        }
        let alpha = alpha.unwrap_or(&self.start).to_vec();
        let values = Vec::with_capacity(alpha.len());
        Cursor { trial: alpha.clone(), weights: alpha.clone(), alpha, prior, values }
    }

    fn advance(&self, cursor: &mut Cursor<T>, densities: &[Density<T>]) -> Result<bool> {
        let mut algebra = Scalar::new(self.chain.states(), T::Work::add_product);
        weigh(densities, &mut cursor.values, &mut cursor.weights)?;
        algebra.multiply(&cursor.prior, &cursor.weights, &mut cursor.trial);
        limits::exact_size("the exact likelihood", bits(&cursor.trial), EXACT_BITS)?;
        if cursor.trial[..densities.len()].iter().all(Zero::is_zero) {
            return Ok(false);
        }
        std::mem::swap(&mut cursor.alpha, &mut cursor.trial);
        algebra.propagate(&cursor.alpha, &self.moves.forward, &mut cursor.prior);
        Ok(true)
    }

    fn alpha(&self, cursor: &Cursor<T>, state: usize) -> T::Work {
        cursor.alpha[state].clone()
    }
}
