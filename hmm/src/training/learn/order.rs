//! A stable order for states that nothing but the data tells apart.

use std::borrow::Borrow;

use num_traits::Zero;

use super::sample::point;
use crate::Result;
use crate::emission::{Emission, Label, Parameter, Sequence, Step};
use crate::engine::Chain;
use crate::model::{Hmm, Part, States};
use crate::number::Real;
use crate::training::BaumWelch;

/// The model with each set of interchangeable states in order of mean observation.
pub(super) fn sorted<E: Emission, S: States>(
    model: &Hmm<E, S>,
    topology: &Hmm<E, S>,
    training: &BaumWelch,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Hmm<E, S>> {
    let mut pinned = pinned(topology);
    let labels = sequences.iter().flat_map(Sequence::steps).filter_map(Step::state);
    labels.for_each(|state| pinned[state.index()] = true);
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for state in (0..pinned.len()).filter(|&i| !pinned[i] && !training.prior.singles_out(i)) {
        match sets.iter_mut().find(|set| can_swap(topology, set[0], state)) {
            Some(set) => set.push(state),
            None => sets.push(vec![state]),
        }
    }
    if sets.iter().all(|set| set.len() == 1) {
        return Ok(model.clone());
    }
    let (means, mut old) = (means(model, sequences)?, Vec::from_iter(0..pinned.len()));
    for set in sets {
        let mut order = set.clone();
        order.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
        set.into_iter().zip(order).for_each(|(place, state)| old[place] = state);
    }
    Ok(permuted(model, &old))
}

/// The states that something frozen names. Rows may be tied by distance, which names them all.
fn pinned<E: Emission, S: States>(topology: &Hmm<E, S>) -> Vec<bool> {
    let constraints = &topology.structure.constraints;
    let all = constraints.ties_rows();
    let mut pinned = vec![all; topology.state_count()];
    for part in &constraints.frozen {
        match *part {
            Part::Start | Part::Row(_) => {}
            Part::Transition(from, to) => (pinned[from], pinned[to]) = (true, true),
            Part::StartAt(state)
            | Part::End(state)
            | Part::Emission(state)
            | Part::Symbol(state, _)
            | Part::Parameter(state, _) => pinned[state] = true,
        }
    }
    pinned
}

/// Whether swapping two states leaves the zeros, frozen rows and ties as they are.
fn can_swap<E: Emission, S: States>(topology: &Hmm<E, S>, a: usize, b: usize) -> bool {
    let (chain, constraints) = (&topology.chain, &topology.structure.constraints);
    let swap = |state| {
        if state == a {
            b
        } else if state == b {
            a
        } else {
            state
        }
    };
    let same = |p: &E::Number, q: &E::Number, is_frozen: bool| match is_frozen {
        true => p == q,
        false => p.is_zero() == q.is_zero(),
    };
    let is_frozen = |state| constraints.freezes(&Part::Row(state));
    let edges = &chain.transitions;
    let keeps_edge = |from: usize, to: usize| {
        let [p, q] = [(from, to), (swap(from), swap(to))].map(|(from, to)| {
            edges.position(from, to).map_or_else(Zero::zero, |edge| edges.values()[edge].clone())
        });
        same(&p, &q, is_frozen(from))
    };
    let zeros = |state: usize| -> Vec<bool> {
        let mut tree = topology.emissions[state].parameters();
        let rows = tree.leaves().into_iter().map(|leaf| leaf.value);
        let rows = rows.filter(|value| matches!(value, Parameter::Probabilities(_)));
        rows.flat_map(Parameter::lists).flatten().map(|p| p.is_zero()).collect()
    };
    is_frozen(a) == is_frozen(b)
        && same(&chain.start[a], &chain.start[b], constraints.freezes(&Part::Start))
        && chain.end.iter().all(|end| same(&end[a], &end[b], is_frozen(a)))
        && constraints.tied.iter().all(|(_, tied)| tied.contains(&a) == tied.contains(&b))
        && (0..chain.states()).all(|other| keeps_edge(a, other) && keeps_edge(other, a))
        && zeros(a) == zeros(b)
}

/// Each state's expected first coordinate, measured from that of the first observation.
fn means<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Vec<f64>> {
    let (mut sums, mut origin) = (vec![(0.0, 0.0); model.state_count()], None);
    for sequence in sequences.iter().filter(|sequence| sequence.weight() > 0.0) {
        let posteriors = model.posteriors(sequence.steps())?;
        for (t, step) in sequence.steps().iter().enumerate() {
            let x = step.observation().map(|observation| point(observation.borrow(), t)[0]);
            let Some(x) = x.filter(|x| x.is_finite()) else { continue };
            let x = x - *origin.get_or_insert(x);
            for (state, (sum, total)) in model.states().zip(&mut sums) {
                let weight = sequence.weight() * posteriors.at(t, state).to_f64();
                (*sum, *total) = (*sum + weight * x, *total + weight);
            }
        }
    }
    let mean = |(sum, total): (f64, f64)| if total > 0.0 { sum / total } else { f64::INFINITY };
    Ok(sums.into_iter().map(mean).collect())
}

/// The model whose state i is state `old[i]` of this one, under which the edges map to themselves.
fn permuted<E: Emission, S: States>(model: &Hmm<E, S>, old: &[usize]) -> Hmm<E, S> {
    fn moved<X: Clone>(values: &[X], old: &[usize]) -> Vec<X> {
        old.iter().map(|&state| values[state].clone()).collect()
    }
    let (chain, state) = (&model.chain, |index: usize| S::State::from_index(old[index]));
    let values =
        chain.transitions.iter().map(|(from, to, _)| model.transition(state(from), state(to)));
    let chain = Chain {
        start: moved(&chain.start, old),
        transitions: chain.transitions.with_values(values.collect()),
        end: chain.end.as_ref().map(|end| moved(end, old)),
        leak: moved(&chain.leak, old),
    };
    model.with_parameters(chain, moved(&model.emissions, old))
}
