//! The model in which every state and component is fitted to all the data.

use std::borrow::Borrow;

use crate::Result;
use crate::emission::{Emission, Sequence, Step, Tally};
use crate::engine::{Number, Totals};
use crate::model::{Hmm, States};
use crate::number::{Precision, Real};
use crate::training::BaumWelch;
use crate::training::blocks::{Block, Kind};
use crate::training::observe::count_if_possible;

/// The most updates for a family that only climbs towards its maximum.
const MOST_UPDATES: usize = 40;

/// A gain for each observation below which it is near enough.
const NEAR_ENOUGH: f64 = 0.01;

type Flat<E, S> = (Hmm<E, S>, Vec<Tally<<E as Emission>::Number>>);

/// That model, and each state's tally of all the data.
pub(super) fn fit<T: Number, E: Emission<Number = T>, S: States>(
    topology: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    training: &BaumWelch,
) -> Result<Flat<E, S>> {
    let mut model = topology.with_blocks(with_equal_components(topology.blocks()))?;
    let (mut totals, mut before) = (Totals::new(&model.chain), f64::NEG_INFINITY);
    for _ in 0..MOST_UPDATES {
        totals.emissions = pooled(&model, sequences)?;
        model = model.reestimated(&*training.prior.added_to(&model, &totals)?, 0.0, training)?;
        let now = typical_score(&model, sequences);
        if T::PRECISION != Precision::Rounded || now - before < NEAR_ENOUGH {
            break;
        }
        before = now;
    }
    Ok((model, totals.emissions))
}

/// The mean log-density of the first few observations, over the states that can emit them.
fn typical_score<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> f64 {
    let (mut sum, mut count) = (0.0, 0.0_f64);
    for x in sequences.iter().flat_map(Sequence::steps).filter_map(Step::observation).take(64) {
        let families = model.emissions.iter().filter(|family| family.check(x.borrow()).is_ok());
        let logs = families.filter_map(|family| Some(family.density(x.borrow()).ok()?.ln()));
        logs.filter(|log| log.is_finite()).for_each(|log| (sum, count) = (sum + log, count + 1.0));
    }
    sum / count.max(1.0)
}

/// Each state's tally of all the data.
fn pooled<T: Number, E: Emission<Number = T>, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Vec<Tally<T>>> {
    let mut tallies: Vec<Tally<T>> = Vec::new();
    for (state, family) in model.emissions.iter().enumerate() {
        if state > 0 && family.parameters() == model.emissions[state - 1].parameters() {
            tallies.push(tallies[state - 1].clone());
            continue;
        }
        let mut tally = Tally::new();
        for sequence in sequences.iter().filter(|sequence| sequence.weight() > 0.0) {
            let weight = T::from_f64(sequence.weight()).widen();
            for x in sequence.steps().iter().filter_map(Step::observation) {
                count_if_possible(family, x.borrow(), &weight, &mut tally)?;
            }
        }
        tallies.push(tally);
    }
    Ok(tallies)
}

/// Gives every component of a mixture the free numbers of the first, so that all of them take the
/// same share of any observation.
fn with_equal_components<T: Real>(mut blocks: Vec<Block<T>>) -> Vec<Block<T>> {
    let (mut first, mut own) = (0, 0);
    for index in 1..blocks.len() {
        let (component, block) = (blocks[index].component, &blocks[index]);
        if component != blocks[index - 1].component {
            (first, own) = (if component == Some(0) { index } else { first }, index);
        }
        let twin =
            blocks.get(first + index - own).filter(|twin| twin.values.len() == block.values.len());
        let is_free = block.kind != Kind::Probabilities && !block.frozen.contains(&true);
        if let Some(twin) = twin.filter(|_| component > Some(0) && is_free) {
            blocks[index].values = twin.values.clone();
        }
    }
    blocks
}
