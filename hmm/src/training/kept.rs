//! The parts of a model that the data say nothing about.

use std::collections::HashSet;

use super::pooled::Pooled;
use crate::emission::leaves::{Inside, Leaf};
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Evidence, Label, Parameter, Tally};
use crate::engine::{Number, Totals};
use crate::model::{Hmm, States};
use crate::number::Real;

/// A part of the model that an update leaves as it is, for want of evidence: its expected count,
/// with those of its ties and its prior, is under 10⁻¹⁸ of the weight of all the observations.
///
/// Of an emission, the parameters that are tied to counted ones still change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kept<State = usize> {
    /// A state's transitions.
    Row(State),
    /// A state's emission.
    Emission(State),
    /// One component of a state's mixture.
    Component(State, usize),
    /// One part of a state's tuple.
    Part(State, usize),
    /// The family inside a state's [`ZeroInflated`](crate::ZeroInflated).
    Inner(State),
}

impl Kept {
    fn labelled<State: Label>(self) -> Kept<State> {
        match self {
            Self::Row(state) => Kept::Row(State::from_index(state)),
            Self::Emission(state) => Kept::Emission(State::from_index(state)),
            Self::Component(state, index) => Kept::Component(State::from_index(state), index),
            Self::Part(state, index) => Kept::Part(State::from_index(state), index),
            Self::Inner(state) => Kept::Inner(State::from_index(state)),
        }
    }
}

/// The parts that the latest update had no evidence for, each with whether an earlier one moved it.
#[derive(Clone, Default)]
pub(super) struct Idle(Option<Vec<(Kept, bool)>>);

impl Idle {
    /// The same after one more update, from these totals.
    pub(super) fn after<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
        totals: &Totals<T>,
        observations: f64,
    ) -> Self {
        let unmoved: HashSet<Kept> = self.parts(false).collect();
        let has_moved = |part: &Kept| match *part {
            _ if self.0.is_none() || unmoved.contains(part) => false,
            Kept::Row(_) | Kept::Emission(_) => true,
            Kept::Component(state, _) | Kept::Part(state, _) | Kept::Inner(state) => {
                !unmoved.contains(&Kept::Emission(state))
            }
        };
        let idle = model.idle_parts(totals, &Evidence::among(observations));
        Self(Some(idle.into_iter().map(|part| (part, has_moved(&part))).collect()))
    }

    /// Those that have moved, or those that have not.
    pub(super) fn parts<State: Label>(&self, moved: bool) -> impl Iterator<Item = Kept<State>> {
        self.0.iter().flatten().filter(move |own| own.1 == moved).map(|own| own.0.labelled())
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    fn idle_parts(&self, totals: &Totals<T>, evidence: &Evidence<T>) -> Vec<Kept> {
        let mut has_idle_row = vec![false; self.state_count()];
        for row in &self.structure.rows {
            let counts = self.row_counts(row, totals);
            let is_idle = match self.structure.constraints.frozen.is_empty()
                || row.is_frozen(&self.structure.constraints)
            {
                true => !evidence.suffices(&sum(&counts)),
                false => !self.row_block(row).has_evidence(&counts, evidence),
            };
            row.states.iter().for_each(|&state| has_idle_row[state] = is_idle);
        }
        let (mut parts, mut pooled) = (Vec::new(), Pooled::new(&self.structure, &totals.emissions));
        for (state, tally) in totals.emissions.iter().enumerate() {
            parts.extend(has_idle_row[state].then_some(Kept::Row(state)));
            if tally.parts.is_empty() && evidence.suffices(tally.total()) {
                continue;
            }
            let (mut tree, first) = (self.emissions[state].parameters(), parts.len());
            let mut leaves = tree.leaves();
            leaves.retain(|leaf| !matches!(leaf.value, Parameter::Whole(_)));
            if leaves.is_empty() && !evidence.suffices(tally.total()) {
                parts.push(Kept::Emission(state));
            }
            for leaf in &leaves {
                let Some(part) = outermost_idle(state, leaf, tally, evidence) else { continue };
                let count = pooled.weight(state, leaf);
                if !evidence.suffices(&count) && !parts[first..].contains(&part) {
                    parts.push(part);
                }
            }
        }
        parts
    }
}

/// The largest part around a parameter for which its state's own tally has no evidence.
fn outermost_idle<T: Real>(
    state: usize,
    leaf: &Leaf<'_, T>,
    tally: &Tally<T>,
    evidence: &Evidence<T>,
) -> Option<Kept> {
    let mut routes = (0..=leaf.route.len()).map(|depth| &leaf.route[..depth]);
    let route = routes
        .find(|route| tally.along(route).is_none_or(|own| !evidence.suffices(own.total())))?;
    Some(match route.last() {
        None => Kept::Emission(state),
        Some(&Inside::Mixture(index)) => Kept::Component(state, index),
        Some(&Inside::Tuple(index)) => Kept::Part(state, index),
        Some(Inside::ZeroInflated) => Kept::Inner(state),
    })
}
