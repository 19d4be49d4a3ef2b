//! The parts of a model that the data say nothing about.

use std::collections::{HashMap, HashSet};

use num_traits::Zero;

use crate::emission::{Emission, Label};
use crate::engine::Totals;
use crate::model::{Hmm, SharedParameters, States};

/// A part of the model that an update left as it was, because its expected count was zero.
/// Of an emission or a component, the parameters that are tied to counted ones still change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kept<State = usize> {
    /// A state's transitions.
    Row(State),
    /// A state's emission.
    Emission(State),
    /// One component of a state's mixture.
    Component(State, usize),
}

/// What any update has kept, in order of discovery.
#[derive(Default)]
pub(super) struct KeptParts {
    parts: Vec<Kept>,
    seen: HashSet<Kept>,
}

impl KeptParts {
    /// Adds the parts that `totals` have no count for.
    pub(super) fn note<E: Emission, S: States>(
        &mut self,
        model: &Hmm<E, S>,
        totals: &Totals<E::Number>,
    ) {
        let is_idle = |&state: &usize| {
            totals.transitions[model.chain.transitions.span(state)].iter().all(Zero::is_zero)
                && (!model.has_end() || totals.end[state].is_zero())
        };
        // What is tied to a counted part changes with it.
        let rows = model.structure.rows.iter().filter(|row| row.states.iter().all(is_idle));
        let idle_rows: HashSet<usize> = rows.flat_map(|row| &row.states).copied().collect();
        let (shared, mut counted) = (SharedParameters::new(&model.structure), HashMap::new());
        let idle: Vec<_> = model
            .emissions
            .iter()
            .zip(&totals.emissions)
            .map(|(family, tally)| {
                (!tally.total().is_zero()).then(|| family.idle_components(tally))
            })
            .collect();
        // Whether a state has a parameter, in this component if one is given, that no count reaches.
        let mut keeps = |state: usize, component: Option<usize>| {
            let mut tree = model.emissions[state].parameters();
            let mut leaves = tree.leaves();
            leaves.retain(|leaf| component.is_none() || leaf.component == component);
            leaves.is_empty()
                || leaves.iter().any(|leaf| {
                    let leaders = &shared.get(&leaf.path).leaders;
                    let is_counted = |idle: &Option<Vec<usize>>| {
                        idle.as_ref().is_some_and(|idle| {
                            leaf.component.is_none_or(|own| !idle.contains(&own))
                        })
                    };
                    let counted: &HashSet<usize> =
                        counted.entry(leaf.path.to_string()).or_insert_with(|| {
                            leaders
                                .iter()
                                .zip(&idle)
                                .filter(|(_, idle)| is_counted(idle))
                                .map(|(&leader, _)| leader)
                                .collect()
                        });
                    !counted.contains(&leaders[state])
                })
        };
        for (state, components) in idle.iter().enumerate() {
            if idle_rows.contains(&state) {
                self.add(Kept::Row(state));
            }
            if components.is_none() && keeps(state, None) {
                self.add(Kept::Emission(state));
            }
            for &index in components.iter().flatten().filter(|&&index| keeps(state, Some(index))) {
                self.add(Kept::Component(state, index));
            }
        }
    }

    fn add(&mut self, part: Kept) {
        if self.seen.insert(part) {
            self.parts.push(part);
        }
    }

    pub(super) fn labelled<State: Label>(&self) -> Vec<Kept<State>> {
        let label = |part: &Kept| match *part {
            Kept::Row(state) => Kept::Row(State::from_index(state)),
            Kept::Emission(state) => Kept::Emission(State::from_index(state)),
            Kept::Component(state, index) => Kept::Component(State::from_index(state), index),
        };
        self.parts.iter().map(label).collect()
    }
}
