//! The floors that a `Learner` sets from the data, and what they must not hide.

use std::borrow::Borrow;

use crate::Result;
use crate::emission::{Emission, Parameter, Safeguards, Sequence, Step, too_few_points};
use crate::engine::Totals;
use crate::model::{Hmm, Part, States};
use crate::number::Real;
use crate::training::pooled::Pooled;
use crate::training::{BaumWelch, Fit};

/// About the most observations from which the data's resolution is read.
const SURVEYED: usize = 1 << 22;

/// The family's safeguards for these data.
pub(super) fn safeguards<E: Emission, S: States>(
    topology: &Hmm<E, S>,
    training: &BaumWelch,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Safeguards {
    let counted = sequences.iter().filter(|sequence| sequence.weight() > 0.0);
    let stride = 1 + counted.clone().map(|own| own.steps().len()).sum::<usize>() / SURVEYED;
    let observed = counted.flat_map(Sequence::steps).filter_map(Step::observation);
    let observed: Vec<_> = observed.step_by(stride).collect();
    let safeguards = E::safeguards(&Vec::from_iter(observed.iter().map(Borrow::borrow)));
    // A prior on the spread holds up each state, but not each component of a mixture.
    match training.prior.spreads_every_state()
        && topology.blocks().iter().all(|x| x.component.is_none())
    {
        true => safeguards.unbounded(),
        false => safeguards,
    }
}

/// Refuses a covariance that is at its floor only because its state was given too few points.
pub(super) fn check_points<E: Emission, S: States>(
    fit: &Fit<E, S>,
    totals: &Totals<E::Number>,
) -> Result<()> {
    let mut pooled = Pooled::new(&fit.model.structure, &totals.emissions);
    for part in &fit.floored {
        let Part::Parameter(state, path) = part else { continue };
        for leaf in fit.model.emissions[*state].parameters().leaves() {
            let Parameter::Matrix(rows) = &*leaf.value else { continue };
            let points = E::Number::narrow(&pooled.weight(*state, &leaf)).to_f64();
            if leaf.path == *path
                && leaf.component.is_none()
                && (1.5..rows.len() as f64 + 0.5).contains(&points)
            {
                return Err(too_few_points(points, rows.len()).in_state(&fit.state_names()[*state]));
            }
        }
    }
    Ok(())
}
