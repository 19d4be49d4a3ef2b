//! The search for hidden states: a race of restarts, and then further starts from its winner.

use super::order;
use super::race::{self, Restarts};
use super::starts::Starts;
use crate::Result;
use crate::emission::{Emission, Sequence, Step};
use crate::error::error;
use crate::model::States;
use crate::number::{Precision, Real};
use crate::training::Fit;

/// The restarts of a first heat, one of each kind. If all but one agree, no more are run.
const HEAT: usize = 8;

/// The best fit that a `count` of restarts leads to, with its states in order.
pub(super) fn best<E: Emission, S: States, Q: Sequence<Step: Step<E::Observation, S::State>>>(
    starts: &Starts<'_, E, S, Q>,
    count: Option<usize>,
    seed: u64,
) -> Result<(Fit<E, S>, Restarts)> {
    let Starts { topology, sequences, training, .. } = *starts;
    if E::Number::PRECISION != Precision::Rounded {
        return Err(error!(
            Setting,
            "a search for hidden states or components works in `f64` alone; fit in `f64`, and \
                 convert the result"
        ));
    }
    let steps: usize = sequences.iter().map(|sequence| sequence.steps().len()).sum();
    let is_chosen = count.is_some();
    let count = count.unwrap_or((2_400_000 / steps).clamp(12, 48));
    if !(1..=race::MOST_RESTARTS).contains(&count) {
        let most = race::MOST_RESTARTS;
        return Err(error!(Setting, "there are {count} restarts; ask for 1 to {most}"));
    }
    let race = |count| race::run(starts, count, seed);
    let heat = (!is_chosen && count >= 3 * HEAT).then(|| race(HEAT));
    let (mut best, mut restarts) = match heat {
        Some(Ok((best, restarts))) if restarts.reached_best + 1 >= HEAT && !best.is_flawed() => {
            (best, restarts)
        }
        _ => race(count)?,
    };
    let sets = order::interchangeable(topology, training, sequences);
    if let Some(sound) = starts.without_spikes(&best, &sets) {
        restarts.collapsed += restarts.reached_best - 1;
        (best, restarts.reached_best) = (sound, 1);
    }
    if 2 * restarts.reached_best <= restarts.started.max(2)
        && let Some(higher) = starts.regrouped(&best, &sets)
    {
        (best, restarts.reached_best) = (higher, 1);
    }
    if restarts.reached_best == 1 && topology.state_count() > 2 {
        best = starts.rewired(&best).unwrap_or(best);
    }
    order::sort(&mut best.fit, &sets, sequences)?;
    Ok((best.fit, restarts))
}
