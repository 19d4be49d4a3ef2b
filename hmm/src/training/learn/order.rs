//! A stable order for states that nothing but the data tells apart.

use std::borrow::Borrow;

use num_traits::Zero;

use super::sample::point;
use crate::Result;
use crate::emission::{Emission, Label, Parameter, Sequence, Step};
use crate::engine::Chain;
use crate::model::{Hmm, Part, SharedParameters, States};
use crate::number::Real;
use crate::training::{BaumWelch, Fit};

/// Means are alike where they differ by less than this share of what the deviations differ by.
const ALIKE: f64 = 0.1;

/// The sets of states that nothing but the observations tells apart.
pub(super) fn interchangeable<E: Emission, S: States>(
    topology: &Hmm<E, S>,
    training: &BaumWelch,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Vec<Vec<usize>> {
    let mut pinned = pinned(topology);
    let labels = sequences.iter().flat_map(Sequence::steps).filter_map(Step::state);
    labels.for_each(|state| pinned[state.index()] = true);
    let (shared, families) =
        (SharedParameters::new(&topology.structure), topology.shape().families);
    let fixed = |state: usize| {
        let blocks = topology.emission_blocks(state, &shared).into_iter();
        let entries = blocks.flat_map(|block| {
            let is_row = block.sums_to_one();
            let entries = block.values.into_iter().zip(block.frozen);
            entries.map(move |(x, frozen)| (frozen || is_row && x.is_zero()).then_some(x))
        });
        (&families[state], Vec::from_iter(entries))
    };
    let fixed = Vec::from_iter((0..pinned.len()).map(fixed));
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for state in (0..pinned.len()).filter(|&i| !pinned[i] && !training.prior.singles_out(i)) {
        let is_like =
            |first: usize| fixed[first] == fixed[state] && can_swap(topology, first, state);
        match sets.iter_mut().find(|set| is_like(set[0])) {
            Some(set) => set.push(state),
            None => sets.push(vec![state]),
        }
    }
    sets
}

/// Puts each set in order of mean observation, and where those are alike in order of spread.
pub(super) fn sort<E: Emission, S: States>(
    fit: &mut Fit<E, S>,
    sets: &[Vec<usize>],
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<()> {
    if sets.iter().all(|set| set.len() == 1) {
        return Ok(());
    }
    let (seen, model) = (seen(&fit.model, sequences)?, &fit.model);
    let centres = Vec::from_iter(model.emissions.iter().map(centre));
    let is_wider = |a: usize, b: usize| {
        let excess = seen[a].deviation - seen[b].deviation;
        let is_shared = !centres[a].is_empty() && centres[a] == centres[b];
        excess > 0.0 && (is_shared || (seen[a].mean - seen[b].mean).abs() < ALIKE * excess)
    };
    let mut old = Vec::from_iter(0..model.state_count());
    for set in sets {
        let mut order = set.clone();
        order.sort_by(|&a, &b| seen[a].mean.total_cmp(&seen[b].mean));
        while let Some(place) = order.windows(2).position(|pair| is_wider(pair[0], pair[1])) {
            order.swap(place, place + 1);
        }
        set.iter().zip(order).for_each(|(&place, state)| old[place] = state);
    }
    let traced = fit.history.rows.iter_mut().flat_map(|row| &mut row.model);
    traced.chain([&mut fit.model]).for_each(|model| *model = permuted(model, &old));
    Ok(())
}

/// The parameters that say where an emission lies, which a freeze or a tie may make equal.
fn centre<E: Emission>(emission: &E) -> Vec<Parameter<E::Number>> {
    let mut tree = emission.parameters();
    let is_centre = |name| matches!(name, "mean" | "means" | "log_mean" | "location");
    tree.leaves()
        .into_iter()
        .filter(|leaf| is_centre(leaf.name))
        .map(|leaf| leaf.value.clone())
        .collect()
}

/// The states that a frozen entry of the chain names. Rows may be tied by distance, which names
/// them all.
fn pinned<E: Emission, S: States>(topology: &Hmm<E, S>) -> Vec<bool> {
    let constraints = &topology.structure.constraints;
    let all = constraints.ties_rows();
    let mut pinned = vec![all; topology.state_count()];
    for part in &constraints.frozen {
        match *part {
            Part::Transition(from, to) => (pinned[from], pinned[to]) = (true, true),
            Part::StartAt(state) | Part::End(state) => pinned[state] = true,
            _ => {}
        }
    }
    pinned
}

/// Whether swapping two states leaves the chain's zeros, frozen rows and ties as they are.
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
    is_frozen(a) == is_frozen(b)
        && same(&chain.start[a], &chain.start[b], constraints.freezes(&Part::Start))
        && chain.end.iter().all(|end| same(&end[a], &end[b], is_frozen(a)))
        && constraints.tied.iter().all(|(_, tied)| tied.contains(&a) == tied.contains(&b))
        && (0..chain.states()).all(|other| keeps_edge(a, other) && keeps_edge(other, a))
}

/// The first coordinate of what a state is expected to have emitted.
struct Seen {
    mean: f64,
    deviation: f64,
}

fn seen<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Vec<Seen>> {
    let (mut sums, mut origin) = (vec![[0.0; 3]; model.state_count()], None);
    for sequence in sequences.iter().filter(|sequence| sequence.weight() > 0.0) {
        let posteriors = model.posteriors(sequence.steps())?;
        for (t, step) in sequence.steps().iter().enumerate() {
            let x = step.observation().map(|observation| point(observation.borrow(), t)[0]);
            let Some(x) = x.filter(|x| x.is_finite()) else { continue };
            let x = x - *origin.get_or_insert(x);
            for (state, [total, sum, squares]) in model.states().zip(&mut sums) {
                let weight = sequence.weight() * posteriors.at(t, state).to_f64();
                (*total, *sum, *squares) =
                    (*total + weight, *sum + weight * x, *squares + weight * x * x);
            }
        }
    }
    let seen = |[total, sum, squares]: [f64; 3]| {
        let mean = if total > 0.0 { sum / total } else { f64::INFINITY };
        Seen { mean, deviation: (squares / total - mean * mean).max(0.0).sqrt() }
    };
    Ok(sums.into_iter().map(seen).collect())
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
