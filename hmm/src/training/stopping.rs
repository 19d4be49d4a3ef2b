//! When training ends.

use super::data::Extent;
use super::{BaumWelch, Iteration, Stop};
use crate::emission::Emission;
use crate::model::{Hmm, States};
use crate::number::Real;

/// A fall of more than this share of the objective's size is not rounding error.
const ROUNDING: f64 = 1e-11;

/// A covariance at its floor may be all but singular, and then rounds each log-density this much.
const SINGULAR_ROUNDING: f64 = 1e-5;

impl BaumWelch {
    /// Why training ends after these rows, of which the last is this model's, if it does.
    pub(super) fn stop<E: Emission, S: States>(
        &self,
        rows: &[Iteration<E, S>],
        model: &Hmm<E, S>,
        extent: Extent,
    ) -> Option<Stop> {
        let updates = rows.len() - 1;
        if let Some(wanted) = self.iterations {
            return (updates == wanted).then_some(Stop::Iterations);
        }
        // The first update may have to give up likelihood to get above a floor.
        if updates > usize::from(!self.floors.is_empty()) {
            let now = rows[updates].height();
            let fall = rows[updates - 1].height() - now;
            if fall > ROUNDING * (now.abs() + extent.observations) {
                let is_rounding = fall < SINGULAR_ROUNDING * extent.observations
                    && self.floored(model).iter().any(|own| own.is_matrix);
                return Some(if is_rounding { Stop::Converged } else { Stop::LikelihoodFell });
            }
            if self.has_converged(rows, extent) {
                return Some(Stop::Converged);
            }
        }
        (updates >= self.max_iterations).then_some(Stop::MaxIterations)
    }

    fn has_converged<E: Emission, S: States>(
        &self,
        rows: &[Iteration<E, S>],
        extent: Extent,
    ) -> bool {
        let (last, least) = (rows.len() - 1, self.tolerance * extent.observations);
        let score = |row: usize| rows[row].log_likelihood.to_f64();
        // Beside a vast prior the objective has no digits left for the data.
        let prior = (rows[last].height() - score(last)).abs();
        let is_swamped = !self.viterbi && prior > score(last).abs().max(least / ROUNDING);
        let gain = |since: usize| match is_swamped {
            true => (score(last) - score(since)).abs(),
            false => rows[last].height() - rows[since].height(),
        };
        // Any three accelerated updates include a try at a leap, which may gain where they do not.
        let is_still = gain(last - 1) <= 0.0 && (!self.accelerate || extent.is_labelled);
        let earlier = last.checked_sub(if self.accelerate { 3 } else { 1 });
        is_still || earlier.is_some_and(|row| gain(row) <= least)
    }
}
