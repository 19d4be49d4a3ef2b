//! The parameters of a family at any depth, and the names that select them.
//!
//! A parameter's path is its own name after the places that it stands in, as in
//! `parts[1].components[0].mean`. Freezing, tying and floors name parameters by any steps of it.

use std::borrow::Cow;

use super::{Parameter, Parameters, Rules, Safeguard, Tally};
use crate::number::Real;

/// A parameter that is not itself a family.
pub(crate) struct Leaf<'a, T> {
    pub(crate) name: &'a str,
    pub(crate) path: Cow<'a, str>,
    /// The component of a mixture that it belongs to.
    pub(crate) component: Option<usize>,
    /// The way to its family through the combinators, outermost first.
    pub(crate) route: Vec<Inside>,
    pub(crate) value: &'a mut Parameter<T>,
}

/// A family inside a combinator, which has a part of the combinator's tally to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inside {
    Tuple(usize),
    Mixture(usize),
    ZeroInflated,
}

impl<T: Real> Tally<T> {
    /// The tally of the family at the end of a route, if it has seen anything.
    pub(crate) fn along(&self, route: &[Inside]) -> Option<&Self> {
        route.iter().try_fold(self, |tally, inside| match *inside {
            Inside::Tuple(index) | Inside::Mixture(index) => tally.part(index),
            Inside::ZeroInflated => tally.part(0),
        })
    }
}

/// Whether every step of `name` is a step of `path`, in order.
pub(crate) fn selects(name: &str, path: &str) -> bool {
    let mut steps = path.split('.');
    name.split('.').all(|wanted| steps.any(|step| step == wanted))
}

fn path_within(list: &str, index: usize, path: &str) -> String {
    format!("{list}[{index}].{path}")
}

impl<T> Parameters<T> {
    /// Every parameter, here and in the families inside, in order.
    pub(crate) fn leaves(&mut self) -> Vec<Leaf<'_, T>> {
        let mut leaves = Vec::new();
        self.gather(None, &mut leaves);
        leaves
    }

    /// Every number that training can change, in order.
    pub(crate) fn into_numbers(mut self) -> Vec<T>
    where
        T: Clone,
    {
        Vec::from_iter(self.leaves().into_iter().flat_map(|leaf| leaf.value.lists()).map(|x| &*x))
            .concat()
    }

    fn gather<'a>(&'a mut self, component: Option<usize>, leaves: &mut Vec<Leaf<'a, T>>) {
        // A mixture is a list of families beside their probabilities.
        let has_weights = self.fields.iter().any(|(_, x)| matches!(x, Parameter::Probabilities(_)));
        // Only these tell the rules where an inner family stands.
        let has_places = matches!(&*self.family, "Tuple" | "Mixture");
        let is_inflated = self.family == "ZeroInflated";
        for (name, value) in &mut self.fields {
            let name: &str = name;
            match value {
                Parameter::Family(inner) => {
                    let first = leaves.len();
                    inner.gather(component, leaves);
                    for leaf in &mut leaves[first..] {
                        // How another wrapper keeps its tally is its own affair.
                        match is_inflated {
                            true => leaf.route.insert(0, Inside::ZeroInflated),
                            false => leaf.route.clear(),
                        }
                    }
                }
                Parameter::Families(inners) => {
                    let count = inners.len();
                    for (index, inner) in inners.iter_mut().enumerate() {
                        let own = has_weights.then(|| component.unwrap_or(0) * count + index);
                        let first = leaves.len();
                        inner.gather(own.or(component), leaves);
                        for leaf in &mut leaves[first..] {
                            if has_places {
                                leaf.path = path_within(name, index, &leaf.path).into();
                            }
                            match (has_weights, has_places) {
                                (true, _) => leaf.route.insert(0, Inside::Mixture(index)),
                                (_, true) => leaf.route.insert(0, Inside::Tuple(index)),
                                _ => leaf.route.clear(),
                            }
                        }
                    }
                }
                _ => leaves.push(Leaf { name, path: name.into(), component, route: vec![], value }),
            }
        }
    }
}

impl<T> Parameter<T> {
    /// The numbers of a leaf: one list, a list for each row of a matrix, or none for a whole number.
    pub(crate) fn lists(&mut self) -> Vec<&mut [T]> {
        match self {
            Self::Number(value) => vec![std::slice::from_mut(value)],
            Self::Vector(values) | Self::Probabilities(values) => vec![values],
            Self::Matrix(rows) => rows.iter_mut().map(Vec::as_mut_slice).collect(),
            Self::Whole(_) | Self::Family(_) | Self::Families(_) => Vec::new(),
        }
    }
}

/// The rules, as family number `index` of a combinator's `list` must see them.
pub(super) struct Within<'a, T> {
    pub(super) rules: &'a dyn Rules<T>,
    pub(super) list: &'static str,
    pub(super) index: usize,
}

impl<T> Rules<T> for Within<'_, T> {
    fn is_frozen(&self, state: usize, parameter: &str) -> bool {
        self.rules.is_frozen(state, &path_within(self.list, self.index, parameter))
    }

    fn frozen_symbols(&self, state: usize) -> Vec<usize> {
        self.rules.frozen_symbols(state)
    }

    fn tie(&self, state: usize, parameter: &str) -> usize {
        self.rules.tie(state, &path_within(self.list, self.index, parameter))
    }

    fn floor(&self, parameter: &str) -> Option<T> {
        self.rules.floor(&path_within(self.list, self.index, parameter))
    }

    fn safeguard(&self, parameter: &str) -> Option<&Safeguard> {
        self.rules.safeguard(&path_within(self.list, self.index, parameter))
    }

    fn observations(&self) -> f64 {
        self.rules.observations()
    }

    fn name(&self, state: usize) -> String {
        self.rules.name(state)
    }
}
