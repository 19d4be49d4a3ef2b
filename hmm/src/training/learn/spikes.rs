//! States and components at the floor: which are levels of the data, and which are spikes.
//!
//! A state that narrows onto one value gains likelihood whether or not that value means anything.
//! It is a level if the value lasts, is common, or stands apart from the rest.

use std::borrow::Borrow;
use std::f64::consts::LN_2;

use super::sample::Sample;
use crate::emission::leaves::Inside;
use crate::emission::{Emission, Parameter, Sequence, Step, normalise};
use crate::model::{Hmm, States};
use crate::number::Real;
use crate::training::floors::Floored;

/// A value is a level if its runs are this long on average, or it is this share of the data.
const LASTING: f64 = 3.0;
const COMMON: f64 = 0.4;

/// A point is an outlier where it is this many nats less likely than the rarest of the bulk.
const OUTLYING: f64 = 10.0;

/// ln √(6/π): what a rounded value gains under the narrowest state, beyond certainty.
const WINDFALL: f64 = 0.324;

/// What counts against a fit, worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Flaws {
    /// States or components on a point or two that are like any other.
    pub(super) flukes: usize,
    /// Those on an outlier, or on repeats that are scattered through a bulk.
    pub(super) spikes: usize,
}

#[derive(Clone, Default)]
pub(super) struct Verdict {
    pub(super) flaws: Flaws,
    /// The log-likelihood for each observation that the flaws owe to rounding alone.
    pub(super) windfall: f64,
    /// The states that are spikes on scattered repeats.
    pub(super) scattered: Vec<usize>,
}

/// A state, or the component or inner family at the end of a route inside it.
#[derive(PartialEq)]
struct Narrow {
    state: usize,
    route: Vec<Inside>,
}

pub(super) fn judge<E: Emission, S: States>(
    model: &Hmm<E, S>,
    floored: &[Floored],
    sample: &Sample,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Verdict {
    let logs = |family: &E| -> Vec<f64> {
        let steps = sample.steps.iter().map(|place| &sequences[place.sequence].steps()[place.step]);
        let log =
            |x: &E::Observation| Some(family.check(x).and_then(|()| family.density(x)).ok()?.ln());
        steps
            .map(|step| step.observation().and_then(|x| log(x.borrow())).unwrap_or(f64::MIN))
            .collect()
    };
    let narrow = narrow(floored);
    let own = Vec::from_iter(narrow.iter().filter_map(|own| Some((own, logs(&own.alone(model)?)))));
    let wide = (0..model.state_count()).filter_map(|state| without(model, state, &narrow));
    let bulk = highest(wide.map(|family| logs(&family)), sample.steps.len());
    let best = highest(own.iter().map(|own| own.1.clone()), bulk.len());

    let is_taken = |t: usize, log: f64| log - bulk[t] > LN_2 && log >= best[t] - LN_2;
    let rest = (0..bulk.len()).filter(|&t| !is_taken(t, best[t]));
    let rarest = quantile(rest.map(|t| bulk[t]), 0.01).unwrap_or(f64::INFINITY);
    let mut verdict = Verdict::default();
    for (Narrow { state, route }, own) in &own {
        let taken = Vec::from_iter((0..bulk.len()).filter(|&t| is_taken(t, own[t])));
        let Some(typical) = quantile(taken.iter().map(|&t| bulk[t]), 0.5) else { continue };
        let (count, runs) = (taken.len() as f64, taken.chunk_by(|a, b| a + 1 == *b).count() as f64);
        let share = count / bulk.len() as f64;
        let is_repeated = taken.len() > sample.dimensions() + 1 || share >= COMMON;
        match is_repeated {
            true if count >= LASTING * runs || share >= COMMON || typical < rarest => continue,
            false if typical > rarest - OUTLYING => verdict.flaws.flukes += 1,
            _ => verdict.flaws.spikes += 1,
        }
        verdict.windfall += WINDFALL * share;
        verdict.scattered.extend((is_repeated && route.is_empty()).then_some(state));
    }
    verdict
}

/// The smallest part around each floored parameter that has observations of its own.
fn narrow(floored: &[Floored]) -> Vec<Narrow> {
    let mut narrow = Vec::new();
    for Floored { state, route, .. } in floored {
        let choice = route.iter().rposition(|inside| !matches!(inside, Inside::Tuple(_)));
        let own = Narrow { state: *state, route: route[..choice.map_or(0, |at| at + 1)].to_vec() };
        if !narrow.contains(&own) {
            narrow.push(own);
        }
    }
    narrow
}

impl Narrow {
    /// Its state's emission, with all the weight of its combinator.
    fn alone<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Option<E> {
        self.reweighted(&model.emissions[self.state], true)
    }

    /// An emission with weight on it alone, or on all but it.
    fn reweighted<E: Emission>(&self, emission: &E, is_kept: bool) -> Option<E> {
        let Some((inside, combinator)) = self.route.split_last() else {
            return is_kept.then(|| emission.clone());
        };
        let mut tree = emission.parameters();
        for leaf in tree.leaves().into_iter().filter(|leaf| leaf.route == combinator) {
            match (leaf.value, inside) {
                (Parameter::Probabilities(weights), Inside::Mixture(index)) => {
                    let dropped =
                        weights.iter_mut().enumerate().filter(|(k, _)| (k == index) != is_kept);
                    dropped.for_each(|(_, weight)| *weight = Real::from_f64(0.0));
                    *weights = normalise(weights.clone()).ok()?;
                }
                (Parameter::Number(zero), Inside::ZeroInflated) => {
                    *zero = Real::from_f64((!is_kept).into())
                }
                _ => {}
            }
        }
        E::from_parameters(&tree).ok()
    }
}

/// What is left of a state's emission without the narrow parts, if anything is.
fn without<E: Emission, S: States>(
    model: &Hmm<E, S>,
    state: usize,
    narrow: &[Narrow],
) -> Option<E> {
    let mut own = narrow.iter().filter(|own| own.state == state);
    own.try_fold(model.emissions[state].clone(), |left, own| own.reweighted(&left, false))
}

fn highest(lists: impl Iterator<Item = Vec<f64>>, len: usize) -> Vec<f64> {
    let higher =
        |top: Vec<f64>, list: Vec<f64>| top.iter().zip(list).map(|(a, b)| a.max(b)).collect();
    lists.fold(vec![f64::MIN; len], higher)
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((share * values.len() as f64) as usize).copied()
}
