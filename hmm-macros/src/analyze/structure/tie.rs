//! What `tie` selects, which must start equal.

use std::collections::BTreeSet;

use super::{Names, Scope, Target, parameter};
use crate::model::{Constraint, END, Family, Row, Tables};
use crate::report::list;
use crate::syntax::Part;

pub(super) fn tie(
    scope: &mut Scope,
    part: &Part,
    target: Target,
    names: &Names,
    tables: &Tables,
    rows: &mut Vec<BTreeSet<usize>>,
) -> Option<Constraint> {
    let emission = |state| tables.emission(state);
    let (constraint, states, differs) = match target {
        Target::Rows(states) => {
            let group = join(rows, &states);
            scope.spend(part, group.iter().map(|&s| tables.transitions[s].len()).sum(), 0)?;
            let differs = unlike_rows(&group, &tables.transitions);
            (Constraint::TieRows(states.clone()), states, differs)
        }
        Target::Emissions(states) => {
            let differs = first_unlike(&one_for_each_rule(&states, tables), |state| {
                emission(state).map(Family::to_string)
            });
            (Constraint::TieEmissions(states.clone()), states, differs)
        }
        Target::Field(states, field) => {
            let name = parameter(scope, &states, field, tables)?;
            let sample = one_for_each_rule(&states, tables);
            if let Some(pair) = first_unlike(&sample, |state| emission(state).map(Family::name)) {
                let pair = list(&names.states.names([pair.0, pair.1]), "and");
                let message = format!("{pair} differ in family, so they cannot share `{name}`");
                return scope.report.refuse(part, message);
            }
            let values = |family: &Family| {
                Vec::from_iter(family.selected(&name).into_iter().map(ToString::to_string))
            };
            let differs = first_unlike(&sample, |state| emission(state).map(values));
            (Constraint::TieParameter(states.clone(), name), states, differs)
        }
        _ => return scope.report.refuse(part, "only rows, emissions and parameters can be tied"),
    };
    if states.len() < 2 {
        return scope.report.refuse(part, "a tie needs two states or more, as in `[A | B]`");
    }
    let Some((first, other)) = differs else {
        return scope.spend(part, 0, states.len()).map(|()| constraint);
    };
    let (first, other) = (names.states.name_of(first), names.states.name_of(other));
    let message = format!("tied parts must start equal, but `{other}` differs from `{first}`");
    scope.report.refuse(part, message)
}

/// The first state, and the first whose value is not the same.
fn first_unlike<T: PartialEq>(
    states: &[usize],
    value: impl Fn(usize) -> T,
) -> Option<(usize, usize)> {
    let first = value(*states.first()?);
    states.iter().find(|&&state| value(state) != first).map(|&other| (states[0], other))
}

/// States that take their emission from one rule are equal already.
fn one_for_each_rule(states: &[usize], tables: &Tables) -> Vec<usize> {
    let first =
        |(covered, _): &(Vec<usize>, _)| states.iter().copied().find(|s| covered.contains(s));
    tables.emissions.iter().filter_map(first).collect()
}

/// Adds a group of tied rows, joined with the earlier groups that it overlaps.
fn join(groups: &mut Vec<BTreeSet<usize>>, states: &[usize]) -> Vec<usize> {
    let overlapping =
        groups.extract_if(.., |group| states.iter().any(|state| group.contains(state)));
    let joined: BTreeSet<_> = overlapping.flatten().chain(states.iter().copied()).collect();
    groups.push(joined.clone());
    joined.into_iter().collect()
}

/// Rows with the same targets match by target; others by offset from their own state.
fn unlike_rows(states: &[usize], rows: &[Row]) -> Option<(usize, usize)> {
    let targets = |state: usize| rows[state].range(..END).map(|(to, _)| to).collect::<Vec<_>>();
    let by_target = first_unlike(states, targets).is_none();
    first_unlike(states, |state| {
        let slot =
            |to| if by_target || to >= END { to } else { (to + rows.len() - state) % rows.len() };
        rows[state].iter().map(|(&to, p)| (slot(to), p.to_string())).collect::<BTreeSet<_>>()
    })
}
