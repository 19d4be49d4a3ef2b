//! `freeze` and `tie`: what training may not change, and what it keeps equal.

mod freeze;
mod tie;

use std::collections::BTreeSet;

use super::Names;
use super::scope::Scope;
use crate::model::{Constraint, Tables};
use crate::report::unknown;
use crate::syntax::{Index, Item, Model, Part, Pattern, Section, Selection, Written};

/// A part of the model with its names resolved.
enum Target<'a> {
    Start(Option<Vec<usize>>),
    Rows(Vec<usize>),
    Edges(Vec<usize>, Vec<usize>),
    Emissions(Vec<usize>),
    Field(Vec<usize>, &'a Selection),
}

/// Without `tables`, which had errors, only the names are checked.
pub fn check(
    scope: &mut Scope,
    model: &Model,
    names: &Names,
    tables: Option<&Tables>,
) -> Option<Vec<Constraint>> {
    fn parts(section: &Option<Section<Part>>) -> &[Item<Part>] {
        section.as_ref().map_or(&[], |section| &section.items)
    }
    let mut constraints = Vec::new();
    let frozen = scope.unroll(parts(&model.freeze), &mut |scope, part| {
        let target = resolve(scope, part, names)?;
        let found = freeze::freeze(scope, part, target, names, tables?)?;
        scope.spend(part, 0, found.len()).map(|()| constraints.extend(found))
    });
    let mut rows = Vec::new();
    let tied = scope.unroll(parts(&model.tie), &mut |scope, part| {
        let target = resolve(scope, part, names)?;
        constraints.push(tie::tie(scope, part, target, names, tables?, &mut rows)?);
        Some(())
    });
    frozen.and(tied).map(|()| constraints)
}

fn resolve<'a>(scope: &mut Scope, part: &'a Part, names: &Names) -> Option<Target<'a>> {
    const PARTS: [&str; 3] = ["start", "transitions", "emissions"];
    let (node, section) = (&part.node, part.node.section.to_string());
    if !PARTS.contains(&section.as_str()) {
        return scope.report.refuse(&node.section, unknown("part", &section, &PARTS));
    }
    let states = names.states.only().select_or_all(scope, node.states.as_ref());
    Some(match (section.as_str(), &node.targets, &node.field) {
        ("start", None, None) => Target::Start(node.states.is_some().then_some(states?)),
        ("transitions", None, None) => Target::Rows(states?),
        ("transitions", Some(targets), None) => {
            let targets = names.states.or_exits().select(scope, targets);
            Target::Edges(states?, targets?)
        }
        ("emissions", None, None) => Target::Emissions(states?),
        ("emissions", None, Some(field)) => Target::Field(states?, field),
        ("start" | "transitions", _, Some(field)) => {
            return scope.report.refuse(field, "only `emissions` has named parameters");
        }
        _ => return scope.report.refuse(&node.targets, "only `transitions` has edges"),
    })
}

/// A name that selects some parameter of each of the states.
fn parameter(
    scope: &mut Scope,
    states: &[usize],
    field: &Selection,
    tables: &Tables,
) -> Option<String> {
    let steps = field.node.iter().map(|pattern| step(scope, pattern));
    let name = steps.collect::<Option<Vec<_>>>()?.join(".");
    let mut families = states.iter().filter_map(|&state| tables.emission(state));
    let Some(family) = families.find(|family| family.selected(&name).is_empty()) else {
        return Some(name);
    };
    let paths = family.leaves().into_iter().map(|(path, _)| path);
    let shown = |path: String| match path.rsplit_once('.') {
        Some((_, own)) if !name.contains(['.', '[']) => own.to_owned(),
        _ => path,
    };
    let known = Vec::from_iter(BTreeSet::from_iter(paths.map(shown)));
    scope.report.refuse(field, unknown(&format!("`{}` parameter", family.name()), &name, &known))
}

/// One step of a parameter's path: `mean`, or `parts[1]`.
fn step(scope: &mut Scope, pattern: &Pattern) -> Option<String> {
    let name = syn::ext::IdentExt::unraw(&pattern.node.name).to_string();
    match &pattern.node.indices[..] {
        [] => Some(name),
        [index, ..] if !["parts", "components"].contains(&name.as_str()) => {
            scope.report.refuse(index, "a parameter is frozen or tied whole; remove the index")
        }
        [Written { node: Index::One(index), .. }] => {
            Some(format!("{name}[{}]", scope.integer(index)?))
        }
        [.., index] => scope.report.refuse(index, format!("give one index, as in `{name}[0]`")),
    }
}
