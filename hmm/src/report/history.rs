//! The course of training as a table.

use std::fmt;

use num_traits::Zero;

use super::entries::{Entry, line_up};
use super::{Cell, Heading, Table, display_as_table};
use crate::emission::Emission;
use crate::model::{Hmm, States};
use crate::training::{History, Stop};

impl<E: Emission, S: States> History<E, S> {
    /// A row for each number of updates, with the log-likelihood and any objective. A traced
    /// history adds a column for each parameter that is not zero throughout.
    pub fn table(&self) -> Table {
        let parameters = self.iter().map(|row| row.model.as_ref().map_or_else(Vec::new, named));
        let (names, values) = line_up(parameters.collect());
        let is_used = |&column: &usize| {
            values.iter().any(|row| row[column].as_ref().is_some_and(|value| !value.is_zero()))
        };
        let used: Vec<usize> = (0..names.len()).filter(is_used).collect();
        let objective = self.iter().any(|row| row.objective.is_some()).then(|| "objective".into());
        let headings =
            objective.into_iter().chain(used.iter().map(|&column| names[column].clone()));
        let rows = self.iter().zip(&values).enumerate().map(|(updates, (row, values))| {
            // Only `leak` can be absent from a row, once training has dropped it.
            let cell = |&column: &usize| values[column].as_ref().map_or(0.into(), Cell::real);
            [updates.into(), Cell::score(&row.log_likelihood)]
                .into_iter()
                .chain(row.objective.iter().map(Cell::score))
                .chain(used.iter().map(cell))
        });
        Table::new(["updates".into(), "log-likelihood".into()].into_iter().chain(headings))
            .rows(rows)
    }
}

/// Every parameter: the emissions, then the start, then each state's row.
fn named<E: Emission, S: States>(model: &Hmm<E, S>) -> Vec<(Heading, E::Number)> {
    let (names, chain) = (model.state_names(), &model.chain);
    let mut named = named_emissions(model);
    named.extend(names.iter().map(|name| ("start", name).into()).zip(chain.start.iter().cloned()));
    let exits: Vec<_> = model.exits().collect();
    for (state, name) in names.iter().enumerate() {
        let edges = chain.transitions.row(state).map(|(to, p)| (names[to].clone(), p));
        let exits = exits.iter().map(|(exit, shares)| (format!("({exit})"), &shares[state]));
        let row = edges.chain(exits).map(|(to, p)| ((format!("{name} →"), to).into(), p.clone()));
        named.extend(row);
    }
    named
}

/// Lone numbers side by side across the states, then each state's lists.
fn named_emissions<E: Emission, S: States>(model: &Hmm<E, S>) -> Vec<(Heading, E::Number)> {
    let mut named = Vec::new();
    for (state, name) in model.state_names().iter().enumerate() {
        for (rank, entry) in model.emission_entries(state).into_iter().enumerate() {
            let Entry { parameter, item, value } = entry;
            named.push(match item {
                None => (rank, (parameter, name).into(), value),
                Some(item) => (usize::MAX, (format!("{name} {parameter}"), item).into(), value),
            });
        }
    }
    named.sort_by_key(|(rank, ..)| *rank);
    named.into_iter().map(|(_, heading, value)| (heading, value)).collect()
}

display_as_table!([E: Emission, S: States] History<E, S>);

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Iterations => "made the updates that were asked for",
            Self::MaxIterations => "reached `max_iterations` without converging",
            Self::LikelihoodFell => "stopped because the likelihood fell",
            Self::StatesAlike => {
                "is stuck, as two states began alike; give them different emissions, or use fewer"
            }
            Self::Callback => "was stopped by the callback",
        })
    }
}
