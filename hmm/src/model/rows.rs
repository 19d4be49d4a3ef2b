//! The rows of a chain: a state's edges, then its end, then its leak.

use super::constraints::{Constraints, are_equal, tied_but_unequal};
use super::{Names, Part, Tie};
use crate::Result;
use crate::engine::Chain;
use crate::number::Real;

/// One row, and the states that are tied to have it: usually just one.
///
/// Its entries stand in slots, which are those of the edges, then the end, then the leak.
#[derive(Clone, Debug)]
pub(crate) struct SharedRow {
    pub(crate) states: Vec<usize>,
    /// Whether a slot is a distance from the state, and not a target.
    by_distance: bool,
}

impl SharedRow {
    /// Every row, in order of its lowest state.
    pub(super) fn all<T: Real>(chain: &Chain<T>, constraints: &Constraints) -> Vec<Self> {
        let mut rows = vec![Self { states: Vec::new(), by_distance: false }; chain.states()];
        let leaders = constraints.leaders(chain.states(), |tie| *tie == Tie::Rows);
        for (state, leader) in leaders.into_iter().enumerate() {
            rows[leader].by_distance |= targets(chain, state) != targets(chain, leader);
            rows[leader].states.push(state);
        }
        rows.retain(|row| !row.states.is_empty());
        rows
    }

    /// Where each of one state's edges stands among the chain's, slot by slot.
    pub(crate) fn edges<T>(
        &self,
        chain: &Chain<T>,
        state: usize,
    ) -> impl Iterator<Item = usize> + use<T> {
        let span = chain.transitions.span(state);
        let behind = |&to: &u32| self.by_distance && (to as usize) < state;
        let first = span.start + targets(chain, state).partition_point(behind);
        (first..span.end).chain(span.start..first)
    }

    /// For each slot of an edge, that edge in every state.
    pub(crate) fn tied_edges<T>(&self, chain: &Chain<T>) -> Vec<Vec<usize>> {
        let mut slots = vec![Vec::new(); chain.transitions.span(self.states[0]).len()];
        for &state in &self.states {
            slots.iter_mut().zip(self.edges(chain, state)).for_each(|(all, edge)| all.push(edge));
        }
        slots
    }

    /// The probability in each slot.
    pub(crate) fn values<T: Real>(&self, chain: &Chain<T>) -> Vec<T> {
        self.values_in(chain, self.states[0])
    }

    fn values_in<T: Real>(&self, chain: &Chain<T>, state: usize) -> Vec<T> {
        let edges = self.edges(chain, state).map(|edge| chain.transitions.values()[edge].clone());
        edges.chain(chain.exits(state)).collect()
    }

    /// Whether all of it is frozen. What is frozen in one tied state is frozen in all.
    pub(crate) fn is_frozen(&self, constraints: &Constraints) -> bool {
        self.states.iter().any(|&state| constraints.freezes(&Part::Row(state)))
    }

    /// Whether each slot is frozen.
    pub(crate) fn frozen<T>(&self, chain: &Chain<T>, constraints: &Constraints) -> Vec<bool> {
        let slots = chain.transitions.span(self.states[0]).len() + 2;
        let mut frozen = vec![self.is_frozen(constraints); slots];
        for &state in self.states.iter().filter(|_| !constraints.frozen.is_empty()) {
            let part = |edge| Part::Transition(state, chain.transitions.columns()[edge] as usize);
            let parts = self.edges(chain, state).map(part).chain([Part::End(state)]);
            frozen.iter_mut().zip(parts).for_each(|(is, part)| *is |= constraints.freezes(&part));
        }
        frozen
    }

    /// Refuses states whose rows do not start equal.
    pub(super) fn check<T: Real>(&self, chain: &Chain<T>, names: &Names) -> Result<()> {
        let outline = |state: usize| {
            let origin = if self.by_distance { chain.states() - state } else { 0 };
            let slot =
                |edge| (chain.transitions.columns()[edge] as usize + origin) % chain.states();
            let mut values = self.values_in(chain, state);
            // The leak is only what the rest lacks of 1.
            values.pop();
            (Vec::from_iter(self.edges(chain, state).map(slot)), values)
        };
        for &state in &self.states[1..] {
            let (first, own) = (outline(self.states[0]), outline(state));
            if first.0 != own.0 || !are_equal(&first.1, &own.1) {
                return Err(tied_but_unequal(self.states[0], state, names));
            }
        }
        Ok(())
    }
}

fn targets<T>(chain: &Chain<T>, state: usize) -> &[u32] {
    &chain.transitions.columns()[chain.transitions.span(state)]
}

impl<T: Real> Chain<T> {
    /// A state's end and leak.
    fn exits(&self, state: usize) -> [T; 2] {
        [self.end.as_ref().map_or_else(T::zero, |end| end[state].clone()), self.leak[state].clone()]
    }

    /// A state's whole row, which sums to 1.
    pub(crate) fn row(&self, state: usize) -> Vec<T> {
        [&self.transitions.values()[self.transitions.span(state)], &self.exits(state)].concat()
    }

    /// The chain with another start, and other [`values`](SharedRow::values) for some rows.
    pub(crate) fn with_rows<'a>(
        &self,
        start: Vec<T>,
        rows: impl IntoIterator<Item = (&'a SharedRow, Vec<T>)>,
    ) -> Self {
        let mut transitions = self.transitions.values().to_vec();
        let (mut ends, mut leaks) = (self.end.clone(), self.leak.clone());
        for (row, values) in rows {
            let [shares @ .., end, leak] = &values[..] else { continue };
            for &state in &row.states {
                let mut shares = shares.iter();
                row.edges(self, state).for_each(|edge| {
                    shares.next().into_iter().for_each(|p| transitions[edge].clone_from(p));
                });
                ends.iter_mut().for_each(|ends| ends[state].clone_from(end));
                leaks[state].clone_from(leak);
            }
        }
        let transitions = self.transitions.with_values(transitions);
        Self { start, transitions, end: ends, leak: leaks }
    }

    /// Replaces the start, and then each state's whole [`row`](Self::row), by what `each` makes of it.
    pub(crate) fn map_rows<U>(&self, each: impl Fn(&[T]) -> Vec<U>) -> Chain<U> {
        let (mut transitions, mut end, mut leak) = (Vec::new(), Vec::new(), Vec::new());
        for mut row in (0..self.states()).map(|state| each(&self.row(state))) {
            leak.extend(row.pop());
            end.extend(row.pop());
            transitions.append(&mut row);
        }
        let transitions = self.transitions.with_values(transitions);
        Chain {
            start: each(&self.start),
            transitions,
            end: self.end.is_some().then_some(end),
            leak,
        }
    }
}
