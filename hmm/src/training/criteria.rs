//! Free parameters, and the information criteria that charge for them.

use super::Fit;
use super::blocks::{Block, Kind};
use crate::emission::Emission;
use crate::emission::probabilities::is_distribution;
use crate::model::{Hmm, States};
use crate::number::Real;

/// What training was free to choose. It is counted only when asked for, which takes a pass over
/// every parameter.
#[derive(Clone, Debug)]
pub(super) struct Freedom<E: Emission, S: States> {
    pub(super) model: Hmm<E, S>,
    fitted: Hmm<E, S>,
    stationary: bool,
    /// What a rule for varying transitions adds to the count of its base model.
    pub(super) of_rule: isize,
}

impl<E: Emission, S: States> Freedom<E, S> {
    pub(super) fn new(model: &Hmm<E, S>, fitted: &Hmm<E, S>, stationary: bool) -> Self {
        Self { model: model.clone(), fitted: fitted.clone(), stationary, of_rule: 0 }
    }
}

impl<E: Emission, S: States, Model> Fit<E, S, Model> {
    /// The number of parameters that training was free to choose. Zeros of the model that it
    /// began from, frozen entries, the last entry of each row and a stationary start do not
    /// count, and tied entries count once.
    pub fn free_parameters(&self) -> usize {
        let Freedom { model, fitted, stationary, of_rule } = &self.freedom;
        // The start is the first block.
        let blocks = model.blocks().into_iter().zip(fitted.blocks()).skip((*stationary).into());
        let counts =
            blocks.map(|(given, fitted)| given.count_free().saturating_sub(given.rows(&fitted)));
        counts.sum::<usize>().saturating_add_signed(*of_rule)
    }

    /// Akaike's criterion, 2k − 2 ln L. Lower is better.
    pub fn aic(&self) -> f64 {
        self.criterion(2.0)
    }

    /// The Bayesian criterion, k ln n − 2 ln L, where n is the weighted number of observations
    /// that are not missing. Lower is better.
    pub fn bic(&self) -> f64 {
        self.criterion(self.observations.ln())
    }

    fn criterion(&self, price: f64) -> f64 {
        price * self.free_parameters() as f64 - 2.0 * self.log_likelihood().to_f64()
    }
}

impl<T: Real> Block<T> {
    /// The rows of probabilities in a list, which show themselves by still summing to 1 once it
    /// has been `fitted`.
    fn rows(&self, fitted: &Self) -> usize {
        let len = self.values.len();
        let are_rows = |&width: &usize| {
            len.is_multiple_of(width)
                && [self, fitted].iter().all(|own| own.values.chunks(width).all(is_distribution))
        };
        (2..=len).filter(|_| self.kind == Kind::List).find(are_rows).map_or(0, |width| len / width)
    }

    pub(super) fn count_free(&self) -> usize {
        let unfrozen = |frozen: &[bool]| frozen.iter().filter(|frozen| !**frozen).count();
        match self.kind {
            _ if self.is_copy => 0,
            Kind::Numbers | Kind::List => unfrozen(&self.frozen),
            Kind::MatrixRow(row) => unfrozen(&self.frozen[..=row]),
            Kind::Probabilities => self.free().count().saturating_sub(1),
            // An update drops the leak, which stands last.
            Kind::Row => {
                self.free().filter(|k| k + 1 < self.values.len()).count().saturating_sub(1)
            }
        }
    }
}
