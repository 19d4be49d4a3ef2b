//! The parts of a model that the data say nothing about.

use std::collections::{HashMap, HashSet};

use num_traits::Zero;

use crate::emission::{Emission, Label, Tally};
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
        let mut emissions = Emissions::new(model, totals);
        for state in 0..model.state_count() {
            if idle_rows.contains(&state) {
                self.add(Kept::Row(state));
            }
            match emissions.idle[state].clone() {
                None if emissions.keeps(state, None) => self.add(Kept::Emission(state)),
                None => {}
                Some(mut components) => {
                    components.retain(|&index| emissions.keeps(state, Some(index)));
                    components
                        .into_iter()
                        .for_each(|index| self.add(Kept::Component(state, index)));
                }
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

/// Which parameters of a model's emissions some count reaches.
struct Emissions<'a, E> {
    families: &'a [E],
    shared: SharedParameters<'a>,
    /// For each state that has a count, its components that have none.
    idle: Vec<Option<Vec<usize>>>,
    /// For each parameter, the leaders of the tied groups that have a count for it.
    counted: HashMap<String, HashSet<usize>>,
}

impl<'a, E: Emission> Emissions<'a, E> {
    fn new<S: States>(model: &'a Hmm<E, S>, totals: &Totals<E::Number>) -> Self {
        let idle = |(family, tally): (&E, &Tally<E::Number>)| {
            (!tally.total().is_zero()).then(|| family.idle_components(tally))
        };
        Self {
            families: &model.emissions,
            shared: SharedParameters::new(&model.structure),
            idle: model.emissions.iter().zip(&totals.emissions).map(idle).collect(),
            counted: HashMap::new(),
        }
    }

    /// Whether a state has a parameter, in this component if one is given, that no count reaches.
    fn keeps(&mut self, state: usize, component: Option<usize>) -> bool {
        let mut tree = self.families[state].parameters();
        let mut leaves = tree.leaves();
        leaves.retain(|leaf| component.is_none() || leaf.component == component);
        leaves.is_empty()
            || leaves.iter().any(|leaf| !self.is_counted(state, &leaf.path, leaf.component))
    }

    fn is_counted(&mut self, state: usize, path: &str, component: Option<usize>) -> bool {
        let leaders = &self.shared.get(path).leaders;
        let has_count = |idle: &Vec<usize>| component.is_none_or(|own| !idle.contains(&own));
        let counted = self.counted.entry(path.to_string()).or_insert_with(|| {
            let states = leaders.iter().zip(&self.idle);
            states
                .filter(|(_, idle)| idle.as_ref().is_some_and(has_count))
                .map(|(&leader, _)| leader)
                .collect()
        });
        counted.contains(&leaders[state])
    }
}
