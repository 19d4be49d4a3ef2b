//! Rows of probabilities, which must sum to exactly 1.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use quote::ToTokens;

use super::all;
use super::scope::Scope;
use super::select::Columns;
use crate::limits::weight;
use crate::model::{Exact, Row};
use crate::syntax::{Expr, ExprNode, Selection, Value, ValueNode};
use crate::text::brief;

/// A probability, or `None` for an equal share of what remains.
type Entry = Option<Exact>;

const REMEDY: &str = "raise an entry, or make one `rest`";

/// A row in any form: `{ A: 1/3, B: rest }`, `[1/3, 2/3]` or `uniform`.
pub fn row(scope: &mut Scope, value: &Value, columns: Columns) -> Option<Row> {
    let (width, noun) = (columns.labels.len(), columns.labels.noun);
    let entries = match &value.node {
        ValueNode::Row(entries) => named(scope, entries, columns)?,
        _ => positional(scope, value, Some(width))?.into_iter().enumerate().collect(),
    };
    if !matches!(value.node, ValueNode::Row(_)) && entries.len() != width {
        let found = entries.len();
        let entries = if width == 1 { "entry" } else { "entries" };
        let message = format!("expected {width} {entries}, one for each {noun}, found {found}");
        return columns.labels.complete.then(|| scope.report.error(value, message)).and(None);
    }
    // With some labels hidden by an error, the sum cannot be judged.
    columns.labels.complete.then_some(())?;
    let remedy = if columns.exits {
        "raise an entry, make one `rest`, or declare the gap as `leak`"
    } else {
        REMEDY
    };
    let (keys, entries): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    let numbers = complete(scope, value, entries, remedy)?;
    Some(keys.into_iter().zip(numbers).filter(|(_, number)| !number.is_zero()).collect())
}

/// A list of probabilities. `uniform` is allowed where its length is known.
pub fn list(scope: &mut Scope, value: &Value, length: Option<usize>) -> Option<Vec<Exact>> {
    let entries = positional(scope, value, length)?;
    complete(scope, value, entries, REMEDY)
}

pub fn uniform(columns: &BTreeSet<usize>) -> Row {
    let share = Exact::new(BigInt::one(), columns.len().max(1).into());
    columns.iter().map(|&column| (column, share.clone())).collect()
}

fn named(
    scope: &mut Scope,
    written: &[(Selection, Option<Expr>)],
    columns: Columns,
) -> Option<BTreeMap<usize, Entry>> {
    let mut entries = BTreeMap::new();
    let mut others = None;
    let read = all(written.iter().map(|(key, number)| {
        let selected = columns.select(scope, key);
        let entry = number.as_ref().map_or(Some(None), |number| entry(scope, number));
        let (selected, entry) = (selected?, entry?);
        let twice = if key.is_wildcard() {
            others.replace(entry).map(|_| "_".to_owned())
        } else {
            let mut old =
                selected.into_iter().filter(|&c| entries.insert(c, entry.clone()).is_some());
            old.next().map(|column| columns.labels.name_of(column))
        };
        match twice {
            Some(name) => scope.report.refuse(key, format!("`{name}` is in this row twice")),
            None => Some(()),
        }
    }));
    for column in (0..columns.labels.len()).filter(|_| others.is_some()) {
        entries.entry(column).or_insert_with(|| others.clone().flatten());
    }
    read.map(|_| entries)
}

fn positional(scope: &mut Scope, value: &Value, length: Option<usize>) -> Option<Vec<Entry>> {
    let item = |scope: &mut Scope, item: &Value| match &item.node {
        ValueNode::Number(number) => entry(scope, number),
        _ => scope.report.refuse(item, "expected a probability"),
    };
    match (&value.node, length) {
        (ValueNode::List(items), _) => all(items.iter().map(|each| item(scope, each))),
        (ValueNode::Repeat(each, count), _) => {
            let (each, count) = (item(scope, each), scope.count(count, 1)?);
            scope.afford(value, count.saturating_mul(weight(each.iter().flatten()).max(1)))?;
            Some(vec![each?; count])
        }
        (_, Some(length)) if value.is_share() => Some(vec![None; length]),
        (ValueNode::Number(Expr { node: ExprNode::Name(name), .. }), Some(_)) => {
            let message = format!("expected `uniform` or a row, such as `{{ {name}: 1 }}`");
            scope.report.refuse(value, message)
        }
        _ => scope.report.refuse(value, "expected probabilities, such as `[1/4, 3/4]`"),
    }
}

fn entry(scope: &mut Scope, number: &Expr) -> Option<Entry> {
    if number.is_share() { Some(None) } else { probability(scope, number).map(Some) }
}

pub fn probability(scope: &mut Scope, expr: &Expr) -> Option<Exact> {
    let value = scope.number(expr)?;
    let fault = if value.is_negative() {
        "be negative"
    } else if value.numer() > value.denom() {
        "be above 1"
    } else {
        return Some(value);
    };
    let message =
        format!("a probability cannot {fault}; this is {}{}", brief(&value), scope.turn());
    scope.report.refuse(expr, message)
}

/// Shares out what remains of 1, and checks the sum.
fn complete(
    scope: &mut Scope,
    place: impl ToTokens,
    entries: Vec<Entry>,
    remedy: &str,
) -> Option<Vec<Exact>> {
    let mut given = entries.iter().flatten();
    let sum = given.try_fold(Exact::zero(), |sum, entry| scope.bounded(&place, sum + entry))?;
    let gap = Exact::one() - &sum;
    let shares = entries.iter().filter(|entry| entry.is_none()).count();
    let fault = if gap.is_negative() {
        format!("which is {} too much", brief(&-gap))
    } else if shares == 0 && !gap.is_zero() {
        format!("so {} is missing; {remedy}", brief(&gap))
    } else {
        let share = gap / BigInt::from(shares.max(1));
        return Some(entries.into_iter().map(|e| e.unwrap_or_else(|| share.clone())).collect());
    };
    scope.report.refuse(place, format!("this row sums to {}{}, {fault}", brief(&sum), scope.turn()))
}
