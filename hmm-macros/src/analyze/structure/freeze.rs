//! What `freeze` selects.

use super::{Names, Scope, Target, parameter};
use crate::model::{Constraint, END, Kind, LEAK, Tables};
use crate::syntax::Part;

pub(super) fn freeze(
    scope: &mut Scope,
    part: &Part,
    target: Target,
    names: &Names,
    tables: &Tables,
) -> Option<Vec<Constraint>> {
    use Constraint::*;
    let found: Vec<_> = match target {
        Target::Start(None) => vec![FreezeStart],
        Target::Start(Some(states)) => states
            .into_iter()
            .filter(|s| tables.start.contains_key(s))
            .map(FreezeStartEntry)
            .collect(),
        Target::Rows(states) => states.into_iter().map(FreezeRow).collect(),
        Target::Edges(_, targets) if targets.contains(&LEAK) => {
            return scope
                .report
                .refuse(part, "`leak` cannot be frozen alone; freeze its whole row");
        }
        Target::Edges(states, targets) => {
            scope.spend(part, states.len() * targets.len(), 0)?;
            let pairs = states.iter().flat_map(|&from| targets.iter().map(move |&to| (from, to)));
            let edges = pairs.filter(|(from, to)| tables.transitions[*from].contains_key(to));
            edges
                .map(
                    |(from, to)| {
                        if to == END { FreezeEnd(from) } else { FreezeTransition(from, to) }
                    },
                )
                .collect()
        }
        Target::Emissions(states) => states.into_iter().map(FreezeEmission).collect(),
        Target::Field(states, field) => match names.symbols.filter(|_| are_rows(&states, tables)) {
            Some(symbols) => {
                let [symbol] = &field.node[..] else {
                    return scope
                        .report
                        .refuse(field, "a row of symbols has no parts; name a symbol");
                };
                let symbols = symbols.only().find(scope, symbol)?;
                scope.afford(part, states.len() * symbols.len())?;
                states
                    .iter()
                    .flat_map(|&s| symbols.iter().map(move |&k| FreezeSymbol(s, k)))
                    .collect()
            }
            None => {
                let name = parameter(scope, &states, field, tables)?;
                states.into_iter().map(|state| FreezeParameter(state, name.clone())).collect()
            }
        },
    };
    if found.is_empty() {
        let message =
            "there is nothing here to freeze; an entry that is left out stays zero anyway";
        return scope.report.refuse(part, message);
    }
    Some(found)
}

fn are_rows(states: &[usize], tables: &Tables) -> bool {
    states
        .iter()
        .filter_map(|&s| tables.emission(s))
        .all(|family| matches!(family.kind, Kind::Symbols))
}
