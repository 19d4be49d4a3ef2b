//! The update of emissions from their tallies, under the constraints of a model.

use std::borrow::Cow;
use std::collections::BTreeMap;

use num_traits::Zero;

use super::probabilities::{reestimate, sum};
use super::{Emission, Evidence, Moments, Parameter, Safeguard, Tally};
use crate::error::error;
use crate::number::{Field, Ordered, Real, Semiring};
use crate::{Error, ErrorKind, Result};

type WideOf<E> = <<E as Emission>::Number as Real>::Wide;

/// What an update may change: by default, everything. States are given by index.
///
/// Inside a tuple or a mixture, a parameter is given by its path, as in `components[0].mean`.
pub trait Rules<T> {
    /// Whether a state's parameter keeps its value.
    fn is_frozen(&self, _state: usize, _parameter: &str) -> bool {
        false
    }

    /// The symbols whose probability a state keeps.
    fn frozen_symbols(&self, _state: usize) -> Vec<usize> {
        Vec::new()
    }

    /// The lowest of the states that share a state's parameter.
    fn tie(&self, state: usize, _parameter: &str) -> usize {
        state
    }

    /// The least value that a parameter may take.
    fn floor(&self, _parameter: &str) -> Option<T> {
        None
    }

    /// The bound of a parameter that has no [`floor`](Self::floor).
    fn safeguard(&self, _parameter: &str) -> Option<&Safeguard> {
        None
    }

    /// The weight of all the observations. A count under 10⁻¹⁸ of it is no evidence.
    fn observations(&self) -> f64 {
        0.0
    }

    /// A state's name.
    fn name(&self, state: usize) -> String {
        state.to_string()
    }
}

/// No rules.
impl<T> Rules<T> for () {}

/// One state's family, with what it has seen.
#[derive(Debug)]
pub struct Member<'a, E: Emission> {
    /// The state's index.
    pub state: usize,
    /// The family, with the parameters that have been updated so far.
    pub family: &'a mut E,
    /// Its weighted observations.
    pub tally: &'a Tally<E::Number>,
}

/// The states that share a parameter: usually just one.
#[derive(Debug)]
pub struct Group<'g, 'a, E: Emission> {
    members: Vec<&'g Member<'a, E>>,
    /// A family applies that of a matrix itself.
    pub(super) safeguard: Option<&'g Safeguard>,
}

impl<E: Emission> Group<'_, '_, E> {
    /// The first state's family.
    pub fn first(&self) -> &E {
        self.members[0].family
    }

    /// The family and tally of each state that has seen anything.
    pub fn iter(&self) -> impl Iterator<Item = (&E, &Tally<E::Number>)> + Clone {
        self.members.iter().map(|member| (&*member.family, member.tally))
    }

    /// All the tallies as one.
    pub fn pooled(&self) -> Cow<'_, Tally<E::Number>> {
        let mut pooled = Cow::Borrowed(self.members[0].tally);
        self.members[1..].iter().for_each(|member| pooled.to_mut().merge(member.tally));
        pooled
    }

    /// All the moments as one, where each state's count in proportion to its `pull`.
    pub fn moments(&self, pull: impl Fn(&E) -> WideOf<E>) -> Cow<'_, Moments<E::Number>> {
        if let [member] = self.members[..] {
            return Cow::Borrowed(member.tally.moments());
        }
        let mut pooled = Moments::new();
        for (family, tally) in self.iter() {
            let mut own = tally.moments().clone();
            own.scale(&pull(family));
            pooled.merge(&own);
        }
        Cow::Owned(pooled)
    }

    /// The probabilities that make the tallies' sums likeliest.
    pub(super) fn likeliest_row(&self, old: &[E::Number]) -> Vec<E::Number> {
        reestimate(old, &self.pooled().sums, |_| false).unwrap_or_else(|| old.to_vec())
    }

    /// The sum of `term` over the states.
    pub fn sum(&self, term: impl Fn(&E, &Tally<E::Number>) -> WideOf<E>) -> WideOf<E> {
        self.iter().fold(Zero::zero(), |total: WideOf<E>, (family, tally)| {
            total.plus(&term(family, tally))
        })
    }

    /// The sum of `term` over the states, divided by their total weight.
    pub fn average(&self, term: impl Fn(&E, &Tally<E::Number>) -> WideOf<E>) -> E::Number {
        Real::narrow(&self.sum(term).over(&sum(self.iter().map(|(_, tally)| tally.total()))))
    }
}

/// Gives each of `states` the value of `parameter` that `estimate` finds for its group, through
/// `assign`. A group that is frozen, or has no evidence, keeps its value.
pub(crate) fn one_parameter<E: Emission, V>(
    states: &mut [Member<'_, E>],
    rules: &dyn Rules<E::Number>,
    parameter: &str,
    estimate: impl Fn(&Group<'_, '_, E>, &[usize]) -> Result<V>,
    assign: impl Fn(&mut E, &V) -> Result<()>,
) -> Result<()> {
    let mut ties: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (position, member) in states.iter().enumerate() {
        ties.entry(rules.tie(member.state, parameter)).or_default().push(position);
    }
    let evidence = Evidence::<E::Number>::among(rules.observations());
    let safeguard = rules.safeguard(parameter);
    for positions in ties.into_values() {
        let tied: Vec<usize> = positions.iter().map(|&position| states[position].state).collect();
        let members = positions.iter().map(|&position| &states[position]);
        let group = Group {
            members: members.filter(|member| !member.tally.total().is_zero()).collect(),
            safeguard,
        };
        if !evidence.suffices(&group.sum(|_, tally| tally.total().clone()))
            || tied.iter().any(|&state| rules.is_frozen(state, parameter))
        {
            continue;
        }
        let state = group.members[0].state;
        let in_state = |error: Error| error.in_state(rules.name(state));
        let value = estimate(&group, &tied).map_err(in_state)?;
        for position in positions {
            assign(states[position].family, &value).map_err(in_state)?;
        }
    }
    Ok(())
}

/// Conditional maximisation: each parameter in turn, given the latest values of the others.
pub(super) fn each_parameter<E: Emission>(
    states: &mut [Member<'_, E>],
    rules: &dyn Rules<E::Number>,
) -> Result<()> {
    let Some(first) = states.first() else { return Ok(()) };
    for (index, (name, value)) in first.family.parameters().fields.iter().enumerate() {
        if matches!(value, Parameter::Whole(_) | Parameter::Family(_) | Parameter::Families(_)) {
            continue;
        }
        let floor = rules.floor(name);
        let estimate = |group: &Group<'_, '_, E>, _: &[usize]| match (
            E::estimate(name, group),
            &floor,
            group.safeguard,
        ) {
            (value, Some(floor), _) => raised(name, value?, |_| floor.clone()),
            (Ok(value @ Parameter::Matrix(_)), ..) => Ok(value),
            (value, _, Some(Safeguard::Floor(floors))) => {
                raised(name, value?, |entry| finite(floors.get(entry).copied().unwrap_or(f64::MIN)))
            }
            (value, _, Some(&Safeguard::Ceiling(ceiling))) => lowered(value, finite(ceiling)),
            (value, ..) => value,
        };
        one_parameter(states, rules, name, estimate, |family, value| {
            let mut parameters = family.parameters();
            parameters.fields[index].1 = value.clone();
            *family = E::from_parameters(&parameters).map_err(|error| collapse(name, &error))?;
            Ok(())
        })?;
    }
    Ok(())
}

/// Updates a family whose one parameter is a row of `probabilities`, some of which may be frozen.
pub(super) fn symbol_row<E: Emission>(
    states: &mut [Member<'_, E>],
    rules: &dyn Rules<E::Number>,
    read: fn(&E) -> &[E::Number],
    write: fn(&mut E) -> &mut Vec<E::Number>,
) -> Result<()> {
    let evidence = Evidence::<E::Number>::among(rules.observations());
    let estimate = |group: &Group<'_, '_, E>, tied: &[usize]| {
        let frozen: Vec<_> = tied.iter().flat_map(|&state| rules.frozen_symbols(state)).collect();
        let (old, pooled) = (read(group.first()), group.pooled());
        // A state may have seen much, but all of it frozen symbols or counts of no trials.
        let free = pooled.sums.iter().enumerate().filter(|(symbol, _)| !frozen.contains(symbol));
        let is_seen = evidence.suffices(&sum(free.map(|(_, count)| count)));
        let row = is_seen.then(|| reestimate(old, &pooled.sums, |symbol| frozen.contains(&symbol)));
        Ok(row.flatten().unwrap_or_else(|| old.to_vec()))
    };
    one_parameter(states, rules, "probabilities", estimate, |family, probabilities| {
        write(family).clone_from(probabilities);
        Ok(())
    })
}

/// Updates the family that `pick` finds inside each state's combinator, from one `part` of the
/// state's tally or else from all of it.
pub(super) fn inner<E: Emission, Inner: Emission<Number = E::Number>>(
    states: &mut [Member<'_, E>],
    rules: &dyn Rules<E::Number>,
    part: Option<usize>,
    pick: impl Fn(&mut E) -> Option<&mut Inner>,
) -> Result<()> {
    let nothing = Tally::new();
    let members = states.iter_mut().filter_map(|member| {
        let tally = part.map_or(member.tally, |part| member.tally.part(part).unwrap_or(&nothing));
        Some(Member { state: member.state, family: pick(member.family)?, tally })
    });
    Inner::update(&mut members.collect::<Vec<_>>(), rules)
}

/// The answer of a combinator that is asked to estimate a parameter of a family inside it.
pub(super) fn not_its_own(parameter: &str) -> Error {
    error!(Setting, "`{parameter}` belongs to a family inside this one; call `update`")
}

/// The error for a parameter that an update would make infinite, since observations are `so`.
pub(super) fn unbounded(parameter: &str, so: &str, remedy: &str) -> Error {
    error!(
        Collapse,
        "after the update the {parameter} is infinite, as the state's observations are {so}; use \
         fewer states or another start, or {remedy}"
    )
}

/// A value with each entry at or above its floor.
fn raised<T: Real>(
    name: &str,
    mut value: Parameter<T>,
    floor: impl Fn(usize) -> T,
) -> Result<Parameter<T>> {
    if !matches!(value, Parameter::Number(_) | Parameter::Vector(_)) {
        return Err(error!(
            Setting,
            "`{name}` is not a number or a list of them, so it has no floor; use a prior"
        ));
    }
    for (entry, x) in value.lists().into_iter().flatten().enumerate() {
        if x.is_finite() && Ordered::compare(x, &floor(entry)).is_lt() {
            *x = floor(entry);
        }
    }
    Ok(value)
}

/// An estimate at or below a ceiling, which one that is infinite takes.
fn lowered<T: Real>(estimate: Result<Parameter<T>>, ceiling: T) -> Result<Parameter<T>> {
    match estimate {
        Ok(Parameter::Number(x)) if x.compare(&ceiling).is_gt() => Ok(Parameter::Number(ceiling)),
        Err(error) if error.kind() == ErrorKind::Collapse => Ok(Parameter::Number(ceiling)),
        other => other,
    }
}

fn finite<T: Real>(bound: f64) -> T {
    T::from_f64(super::draw::finite(bound))
}

/// Rewords a constructor's refusal as what happened in training.
fn collapse(parameter: &str, refusal: &Error) -> Error {
    let cause = refusal.without_remedy();
    let message = format!(
        "after the update {cause}, as the state's observations are too few, too alike or too far \
         apart; use fewer states or another start, add a prior, or set a floor with \
         `BaumWelch::floor(\"{parameter}\", …)`"
    );
    Error::new(ErrorKind::Collapse, message)
}
