//! The parts of a model that the data say nothing about.

use std::collections::HashSet;

use num_traits::Zero;

use crate::emission::{Emission, Label};
use crate::engine::Totals;
use crate::model::{Hmm, States, Tie};

/// A part of the model that an update left as it was, because its expected count was zero.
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
        let leaders =
            model.structure.constraints.leaders(model.state_count(), |tie| *tie == Tie::Emissions);
        let mut is_counted = vec![false; leaders.len()];
        leaders
            .iter()
            .zip(&totals.emissions)
            .for_each(|(&i, x)| is_counted[i] |= !x.total().is_zero());
        for (state, (family, tally)) in model.emissions.iter().zip(&totals.emissions).enumerate() {
            if idle_rows.contains(&state) {
                self.add(Kept::Row(state));
            }
            if !is_counted[leaders[state]] {
                self.add(Kept::Emission(state));
            } else if !tally.total().is_zero() {
                let idle = family.idle_components(tally).into_iter();
                idle.for_each(|index| self.add(Kept::Component(state, index)));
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
