//! A model's parameters as a flat list of named numbers.

use std::collections::HashMap;
use std::hash::Hash;

use num_traits::Zero;

use crate::emission::parameters::is_symmetric;
use crate::emission::{Emission, Parameter, Parameters};
use crate::model::{Hmm, States};
use crate::number::Real;

/// One number of an emission: `mean`, or item `1` of `components[0].means`.
pub(super) struct Entry<T> {
    pub parameter: String,
    pub item: Option<String>,
    pub value: T,
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// The numbers of a state's emission, in order.
    pub(super) fn emission_entries(&self, state: usize) -> Vec<Entry<E::Number>> {
        let emission = &self.emissions[state];
        let Some(probabilities) = emission.symbols() else {
            return flatten(&emission.parameters(), "");
        };
        let entry = |(symbol, value): (usize, &E::Number)| Entry {
            parameter: "emits".into(),
            item: Some(self.structure.names.symbol(symbol)),
            value: value.clone(),
        };
        probabilities.iter().enumerate().map(entry).collect()
    }

    /// `end` and `leak` with each state's share, where the model has them.
    pub(super) fn exits(&self) -> impl Iterator<Item = (&'static str, &[E::Number])> {
        let leak = Some(&self.chain.leak).filter(|leak| !leak.iter().all(Zero::is_zero));
        let exits = [("end", self.chain.end.as_ref()), ("leak", leak)];
        exits.into_iter().filter_map(|(name, shares)| Some((name, shares?.as_slice())))
    }
}

fn flatten<T: Real>(family: &Parameters<T>, prefix: &str) -> Vec<Entry<T>> {
    let mut entries = Vec::new();
    for (name, value) in &family.fields {
        let path = format!("{prefix}{name}");
        let entry = |item, value: &T| Entry { parameter: path.clone(), item, value: value.clone() };
        match value {
            Parameter::Number(value) => entries.push(entry(None, value)),
            Parameter::Whole(value) => entries.push(entry(None, &T::from_f64((*value).into()))),
            Parameter::Vector(values) | Parameter::Probabilities(values) => entries
                .extend(values.iter().enumerate().map(|(i, x)| entry(Some(i.to_string()), x))),
            Parameter::Matrix(rows) => {
                let is_mirrored = is_symmetric(rows);
                for (i, row) in rows.iter().enumerate() {
                    let upper = row.iter().enumerate().skip(if is_mirrored { i } else { 0 });
                    entries.extend(upper.map(|(j, x)| entry(Some(format!("{i},{j}")), x)));
                }
            }
            Parameter::Family(inner) => entries.extend(flatten(inner, &format!("{path}."))),
            Parameter::Families(inners) => {
                for (i, inner) in inners.iter().enumerate() {
                    entries.extend(flatten(inner, &format!("{path}[{i}].")));
                }
            }
        }
    }
    entries
}

/// Lines up rows of named values under every name that occurs, in order of first occurrence.
pub(super) fn line_up<Name: Clone + Eq + Hash, T>(
    rows: Vec<Vec<(Name, T)>>,
) -> (Vec<Name>, Vec<Vec<Option<T>>>) {
    let (mut names, mut positions) = (Vec::new(), HashMap::new());
    for (name, _) in rows.iter().flatten() {
        if !positions.contains_key(name) {
            positions.insert(name.clone(), names.len());
            names.push(name.clone());
        }
    }
    let spread = |row: Vec<(Name, T)>| {
        let mut values: Vec<_> = names.iter().map(|_| None).collect();
        row.into_iter().for_each(|(name, value)| values[positions[&name]] = Some(value));
        values
    };
    let rows = rows.into_iter().map(spread).collect();
    (names, rows)
}
