//! States of different families.

use std::collections::BTreeMap;

use super::{
    Convert, Density, Emission, Group, Member, Parameter, Parameters, Rules, Safeguards, Sample,
    Tally, Univariate, update,
};
use crate::Result;
use crate::engine::Number;
use crate::engine::vector::{Column, Slot};
use crate::error::error;

/// One of two families that emit the same type, so that states or components can differ in
/// family. Nest it for more than two.
///
/// It leaves no trace in parameters, tables or files: the family's name tells which it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Either<A, B> {
    /// The first family.
    Left(A),
    /// The second family.
    Right(B),
}

/// The same expression for whichever family it is.
macro_rules! both {
    ($either:expr, $family:ident => $body:expr) => {
        match $either {
            Either::Left($family) => $body,
            Either::Right($family) => $body,
        }
    };
}

impl<A, B> Either<A, B> {
    /// The first family, if it is that one.
    pub fn left(&self) -> Option<&A> {
        if let Self::Left(family) = self { Some(family) } else { None }
    }

    /// The second family, if it is that one.
    pub fn right(&self) -> Option<&B> {
        if let Self::Right(family) = self { Some(family) } else { None }
    }
}

/// The family, unless the parameters are another's that happen to fit it.
fn by_name<E: Emission>(parameters: &Parameters<E::Number>) -> Result<Option<E>> {
    let names = |tree: &Parameters<_>| -> Vec<_> {
        tree.families().iter().map(|family| family.family.clone()).collect()
    };
    match E::from_parameters(parameters) {
        Ok(family) => Ok((names(&family.parameters()) == names(parameters)).then_some(family)),
        Err(error) if error.is_absence() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Each family would update its own copy of a parameter, and the tie would break.
fn refuse_ties_across<A: Emission, B>(
    states: &[Member<'_, Either<A, B>>],
    rules: &dyn Rules<A::Number>,
) -> Result<()>
where
    B: Emission<Number = A::Number, Observation = A::Observation>,
{
    let mut firsts = BTreeMap::new();
    for Member { state, family, .. } in states {
        let (mut tree, is_left) = (family.parameters(), family.left().is_some());
        for super::leaves::Leaf { name, path, .. } in tree.leaves() {
            let key = (name.to_owned(), rules.tie(*state, &path));
            let &mut (first, side) = firsts.entry(key).or_insert((*state, is_left));
            if side != is_left && !rules.is_frozen(*state, &path) {
                let error = error!(
                    Setting,
                    "its `{name}` is tied to that of state {}, which is of another family; tie \
                     states of one family, or freeze it",
                    rules.name(first)
                );
                return Err(error.in_state(rules.name(*state)));
            }
        }
    }
    Ok(())
}

impl<T: Number, A: Emission<Number = T>, B> Emission for Either<A, B>
where
    B: Emission<Number = T, Observation = A::Observation>,
{
    type Number = T;
    type Observation = A::Observation;

    fn parameters(&self) -> Parameters<T> {
        both!(self, family => family.parameters())
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        let left = match by_name(parameters) {
            Ok(Some(family)) => return Ok(Self::Left(family)),
            other => other,
        };
        if let Some(family) = by_name(parameters)? {
            return Ok(Self::Right(family));
        }
        left?;
        Err(error!(
            Model,
            "{} has no `Either` side that takes it; name one of the model's families, with all its \
             parameters",
            parameters.family
        )
        .of_absence())
    }

    fn size(&self) -> usize {
        both!(self, family => family.size())
    }

    fn sizes(&self) -> Vec<usize> {
        both!(self, family => family.sizes())
    }

    #[inline]
    fn check(&self, observation: &A::Observation) -> Result<()> {
        both!(self, family => family.check(observation))
    }

    #[inline]
    fn density(&self, observation: &A::Observation) -> Result<Density<T>> {
        both!(self, family => family.density(observation))
    }

    fn count(&self, x: &A::Observation, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        both!(self, family => family.count(x, weight, tally))
    }

    fn estimate(parameter: &str, _: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Err(update::not_its_own(parameter))
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
        refuse_ties_across(states, rules)?;
        update::inner(states, rules, None, |either| match either {
            Self::Left(family) => Some(family),
            Self::Right(_) => None,
        })?;
        update::inner(states, rules, None, |either| match either {
            Self::Left(_) => None,
            Self::Right(family) => Some(family),
        })
    }

    fn safeguards(observations: &[&A::Observation]) -> Safeguards {
        A::safeguards(observations).and("", B::safeguards(observations))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        both!(self, family => family.column())
    }

    fn features(&self) -> usize {
        both!(self, family => family.features())
    }

    #[inline(always)]
    fn encode(&self, observation: &Self::Observation, slot: &mut Slot<'_>) {
        both!(self, family => family.encode(observation, slot));
    }
}

impl<A: Sample, B: Sample<Number = A::Number, Observation = A::Observation>> Sample
    for Either<A, B>
{
    fn check_sample(&self) -> Result<()> {
        both!(self, family => family.check_sample())
    }

    fn sample(&self, rng: &mut dyn rand::Rng) -> <A::Observation as ToOwned>::Owned {
        both!(self, family => family.sample(rng))
    }
}

impl<A: Univariate, B: Univariate<Number = A::Number, Observation = A::Observation>> Univariate
    for Either<A, B>
{
    fn expectation(&self) -> f64 {
        both!(self, family => family.expectation())
    }

    fn tails(&self, x: &A::Observation) -> (f64, f64) {
        both!(self, family => family.tails(x))
    }
}

impl<U: Number, A: Convert<U>, B> Convert<U> for Either<A, B>
where
    B: Convert<U, Number = A::Number, Observation = A::Observation>,
{
    type Output = Either<A::Output, B::Output>;
}
