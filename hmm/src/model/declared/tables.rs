//! A declaration as constant data, and its way into the builder.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use crate::emission::{Emission, Parameter, Parameters};
use crate::error::{Result, error};
use crate::model::{Builder, Hmm, Part, Tie};
use crate::number::{Exact, Real};

/// A fraction in lowest terms, such as `-3/4` or `2`.
type Fraction = &'static str;

/// The entries that are not zero, by state.
type Sparse = &'static [(usize, Fraction)];

#[derive(Clone, Copy, Debug)]
pub struct Tables {
    pub symbols: &'static [&'static str],
    pub start: Sparse,
    pub transitions: &'static [Sparse],
    pub end: Sparse,
    pub leak: Sparse,
    /// Each emission with the states that have it.
    pub emissions: &'static [(&'static [usize], Family)],
    pub constraints: &'static [Constraint],
}

/// The constant form of [`Parameters`].
#[derive(Clone, Copy, Debug)]
pub struct Family(pub &'static str, pub &'static [(&'static str, Value)]);

/// The constant form of [`Parameter`].
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Number(Fraction),
    Vector(&'static [Fraction]),
    Probabilities(&'static [Fraction]),
    Matrix(&'static [&'static [Fraction]]),
    Family(Family),
    Families(&'static [Family]),
}

/// The constant form of [`Part`] and [`Tie`].
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    FreezeStart,
    FreezeStartEntry(usize),
    FreezeRow(usize),
    FreezeTransition(usize, usize),
    FreezeEnd(usize),
    FreezeEmission(usize),
    FreezeSymbol(usize, usize),
    FreezeParameter(usize, &'static str),
    TieRows(&'static [usize]),
    TieEmissions(&'static [usize]),
    TieParameter(&'static [usize], &'static str),
}

impl Tables {
    pub(super) fn build<E: Emission>(&self, names: &[&str]) -> Result<Hmm<E>> {
        let mut emissions = Vec::new();
        for (states, family) in self.emissions {
            let emission = family.read().and_then(|parameters| E::from_parameters(&parameters));
            let emission = emission.map_err(|error| error.in_state(names[states[0]]))?;
            emissions.extend(states.iter().map(|&state| (state, emission.clone())));
        }
        crate::order::sort_by_key(&mut emissions, |(state, _)| *state);

        let mut builder = Hmm::builder();
        // A family of the user's own may observe the symbols without being a row over them.
        if emissions.iter().all(|(_, emission)| emission.size() == self.symbols.len()) {
            builder = builder.symbols(self.symbols.iter().copied());
        }
        for (state, emission) in emissions {
            builder = builder.state(names[state], emission);
        }
        let read = |state: usize, text| number(text).map_err(|error| error.in_state(names[state]));
        for &(state, text) in self.start {
            builder = builder.start(state, read(state, text)?);
        }
        for (from, row) in self.transitions.iter().enumerate() {
            for &(to, text) in *row {
                builder = builder.transition(from, to, read(from, text)?);
            }
        }
        for &(state, text) in self.end {
            builder = builder.end(state, read(state, text)?);
        }
        for &(state, text) in self.leak {
            builder = builder.leak(state, read(state, text)?);
        }
        self.constraints.iter().fold(builder, |builder, each| each.apply(builder)).build()
    }
}

impl Constraint {
    fn apply<E: Emission>(self, builder: Builder<E>) -> Builder<E> {
        let part = match self {
            Self::FreezeStart => Part::Start,
            Self::FreezeStartEntry(state) => Part::StartAt(state),
            Self::FreezeRow(state) => Part::Row(state),
            Self::FreezeTransition(from, to) => Part::Transition(from, to),
            Self::FreezeEnd(state) => Part::End(state),
            Self::FreezeEmission(state) => Part::Emission(state),
            Self::FreezeSymbol(state, symbol) => Part::Symbol(state, symbol),
            Self::FreezeParameter(state, name) => Part::Parameter(state, name.into()),
            Self::TieRows(states) => return builder.tie(Tie::Rows, states.to_vec()),
            Self::TieEmissions(states) => return builder.tie(Tie::Emissions, states.to_vec()),
            Self::TieParameter(states, name) => {
                return builder.tie(Tie::Parameter(name.into()), states.to_vec());
            }
        };
        builder.freeze(part)
    }
}

impl Family {
    fn read<T: Real>(&self) -> Result<Parameters<T>> {
        let add =
            |all: Parameters<T>, (name, value): &(_, Value)| Ok(all.with(*name, value.read()?));
        self.1.iter().try_fold(Parameters::new(self.0), add)
    }
}

impl Value {
    fn read<T: Real>(self) -> Result<Parameter<T>> {
        let numbers = |texts: &[Fraction]| texts.iter().copied().map(number).collect::<Result<_>>();
        Ok(match self {
            Self::Number(text) => Parameter::Number(number(text)?),
            Self::Vector(texts) => Parameter::Vector(numbers(texts)?),
            Self::Probabilities(texts) => Parameter::Probabilities(numbers(texts)?),
            Self::Matrix(rows) => {
                Parameter::Matrix(rows.iter().copied().map(numbers).collect::<Result<_>>()?)
            }
            Self::Family(family) => Parameter::Family(family.read()?),
            Self::Families(families) => {
                Parameter::Families(families.iter().map(Family::read).collect::<Result<_>>()?)
            }
        })
    }
}

/// The nearest number, unless that would turn an edge into a structural zero, or overflow.
fn number<T: Real>(text: Fraction) -> Result<T> {
    let whole = |digits: &str| digits.parse().expect("the macro writes fractions");
    let exact = match text.split_once('/') {
        Some((numerator, denominator)) => Exact::new_raw(whole(numerator), whole(denominator)),
        None => Exact::new_raw(whole(text), BigInt::one()),
    };
    let nearest = T::from_exact(&exact);
    if nearest.is_finite() && nearest.is_zero() == exact.is_zero() {
        return Ok(nearest);
    }
    let power = (exact.numer().bits() as f64 - exact.denom().bits() as f64) * 2f64.log10();
    Err(error!(
        Limit,
        "a declared number near 1e{power:.0} is outside the range of `{}`; change it, or use `Exact`",
        std::any::type_name::<T>()
    ))
}
