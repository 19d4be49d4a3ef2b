//! What training must keep fixed, or keep equal.

use std::collections::BTreeSet;

use super::Names;
use crate::emission::leaves::{Leaf, selects};
use crate::emission::{Emission, Parameter, Parameters};
use crate::error::error;
use crate::number::{Ordered, Real};
use crate::text::listed;
use crate::{Error, Result};

/// A part of a model that training can be told to leave alone. `K` picks states and symbols.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Part<K = usize> {
    /// Every start probability.
    Start,
    /// One state's start probability.
    StartAt(K),
    /// A state's transitions, with its `end` and `leak`.
    Row(K),
    /// The transition from one state to another.
    Transition(K, K),
    /// A state's `end`.
    End(K),
    /// All of a state's emission.
    Emission(K),
    /// A state's probability of one symbol.
    Symbol(K, K),
    /// Every parameter of this name in a state's emission. In a tuple or a mixture,
    /// `"parts[1].mean"` or `"components[0].mean"` names one alone, and `"parts[1]"` a whole part.
    Parameter(K, String),
}

/// What a group of states shares in training.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Tie {
    /// Their transitions. Rows with the same targets share the probability of each target; other
    /// rows share that of each distance from their own state, as the links of a chain do.
    Rows,
    /// All of their emissions.
    Emissions,
    /// The parameters of this name in their emissions, named as for [`Part::Parameter`].
    Parameter(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Constraints {
    pub(crate) frozen: BTreeSet<Part>,
    pub(crate) tied: Vec<(Tie, Vec<usize>)>,
}

impl Constraints {
    pub(crate) fn freezes(&self, part: &Part) -> bool {
        self.frozen.contains(part)
    }

    pub(crate) fn ties_rows(&self) -> bool {
        self.tied.iter().any(|(tie, _)| *tie == Tie::Rows)
    }

    pub(crate) fn frozen_symbols(&self, state: usize) -> impl Iterator<Item = usize> {
        let range = self.frozen.range(Part::Symbol(state, 0)..=Part::Symbol(state, usize::MAX));
        range.filter_map(|part| if let Part::Symbol(_, k) = part { Some(*k) } else { None })
    }

    /// For each state, the lowest that it is tied to. Ties that overlap join into one.
    pub(crate) fn leaders(&self, states: usize, applies: impl Fn(&Tie) -> bool) -> Vec<usize> {
        fn root(leaders: &mut [usize], mut state: usize) -> usize {
            while leaders[state] != state {
                leaders[state] = leaders[leaders[state]];
                state = leaders[state];
            }
            state
        }
        let mut leaders = Vec::from_iter(0..states);
        let ties = self.tied.iter().filter(|(tie, _)| applies(tie));
        for pair in ties.flat_map(|(_, states)| states.windows(2)) {
            let (a, b) = (root(&mut leaders, pair[0]), root(&mut leaders, pair[1]));
            leaders[a.max(b)] = a.min(b);
        }
        (0..states).for_each(|state| leaders[state] = leaders[leaders[state]]);
        leaders
    }

    /// Refuses a parameter that does not exist, and tied emissions that do not start equal.
    pub(super) fn check_emissions<E: Emission>(
        &self,
        emissions: &[E],
        names: &Names,
    ) -> Result<()> {
        let values = |state: usize, name: Option<&str>| {
            let tree = emissions[state].parameters();
            match name {
                Some(name) => selected(tree, name).map_err(|e| e.in_state(&names.states[state])),
                None => Ok(tree.into_numbers()),
            }
        };
        for part in &self.frozen {
            if let Part::Parameter(state, name) = part {
                values(*state, Some(name))?;
            }
        }
        for (tie, states) in &self.tied {
            let (name, first) = match (tie, states.first()) {
                (Tie::Emissions, Some(&first)) => (None, first),
                (Tie::Parameter(name), Some(&first)) => (Some(name.as_str()), first),
                _ => continue,
            };
            let shared = values(first, name)?;
            for &state in &states[1..] {
                if !are_equal(&shared, &values(state, name)?) {
                    return Err(tied_but_unequal(first, state, names));
                }
            }
        }
        Ok(())
    }
}

/// The numbers of every parameter that `name` selects, of which there must be one.
fn selected<T: Real>(mut tree: Parameters<T>, name: &str) -> Result<Vec<T>> {
    let (chosen, others): (Vec<_>, Vec<_>) =
        tree.leaves().into_iter().partition(|leaf| selects(name, &leaf.path));
    if chosen.is_empty() {
        let known = listed(others.iter().map(|leaf| format!("`{}`", leaf.path)));
        return Err(error!(Model, "the emission has no parameter `{name}`; name one of {known}"));
    }
    let numbers = |leaf: Leaf<'_, T>| match leaf.value {
        Parameter::Whole(whole) => vec![T::from_f64((*whole).into())],
        value => value.lists().into_iter().flat_map(|list| list.to_vec()).collect(),
    };
    Ok(chosen.into_iter().flat_map(numbers).collect())
}

pub(super) fn are_equal<T: Ordered>(left: &[T], right: &[T]) -> bool {
    left.len() == right.len()
        && left.iter().zip(right).all(|(left, right)| left.compare(right).is_eq())
}

pub(super) fn tied_but_unequal(first: usize, state: usize, names: &Names) -> Error {
    let first = &names.states[first];
    error!(Model, "it is tied to state {first}, but what they share differs; start them equal")
        .in_state(&names.states[state])
}

impl<K> Part<K> {
    /// Replaces each key. The flag is set for a symbol, and clear for a state.
    pub(crate) fn try_map<L, X>(
        self,
        each: impl Fn(K, bool) -> Result<L, X>,
    ) -> Result<Part<L>, X> {
        let state = |key| each(key, false);
        Ok(match self {
            Self::Start => Part::Start,
            Self::StartAt(key) => Part::StartAt(state(key)?),
            Self::Row(key) => Part::Row(state(key)?),
            Self::Transition(from, to) => Part::Transition(state(from)?, state(to)?),
            Self::End(key) => Part::End(state(key)?),
            Self::Emission(key) => Part::Emission(state(key)?),
            Self::Symbol(key, symbol) => Part::Symbol(state(key)?, each(symbol, true)?),
            Self::Parameter(key, name) => Part::Parameter(state(key)?, name),
        })
    }
}
