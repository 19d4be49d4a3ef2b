//! A probability for each symbol.

use std::marker::PhantomData;

use super::columns::{self, Column};
use super::probabilities::check_row;
use super::{
    Convert, Density, Emission, Group, Label, Member, Parameter, Parameters, Rules, Safeguard,
    Safeguards, Sample, Tally, draw, update,
};
use crate::engine::Number;
use crate::error::error;
use crate::number::Semiring;
use crate::text::{counted, there_are};
use crate::{Error, Result};

/// A probability for each symbol of an alphabet: `usize` from 0, or an enum from `hmm!`.
#[derive(Clone, Debug, PartialEq)]
pub struct Categorical<T = f64, Symbol = usize> {
    probabilities: Vec<T>,
    symbol: PhantomData<Symbol>,
}

impl<T: Number> Categorical<T> {
    /// Takes the probabilities of the symbols 0, 1, 2 and so on.
    ///
    /// # Errors
    /// One is negative, or they do not sum to 1.
    pub fn new(probabilities: Vec<T>) -> Result<Self> {
        Self::checked(probabilities)
    }
}

impl<T: Number, Symbol: Label> Categorical<T, Symbol> {
    fn checked(probabilities: Vec<T>) -> Result<Self> {
        let (given, symbols) = (probabilities.len(), Symbol::NAMES.len());
        if symbols > 0 && given != symbols {
            let (given, symbols) = (there_are(given, "probability"), counted(symbols, "symbol"));
            return Err(error!(Size, "{given} for {symbols}; give one for each"));
        }
        check_row("the emission probabilities", &probabilities)?;
        Ok(Self { probabilities, symbol: PhantomData })
    }

    /// The probability of a symbol, which is 0 outside the alphabet.
    pub fn probability(&self, symbol: Symbol) -> T {
        self.probabilities.get(symbol.index()).cloned().unwrap_or_else(T::zero)
    }

    /// Every symbol's probability, in order.
    pub fn probabilities(&self) -> &[T] {
        &self.probabilities
    }
}

#[cold]
fn outside_alphabet(symbol: usize, symbols: usize) -> Error {
    error!(
        Observation,
        "symbol {symbol} is outside the model's {}; use 0 to {}, or give the model more symbols, as `Learner::symbols(n)` does",
        counted(symbols, "symbol"),
        symbols - 1
    )
}

impl<T: Number, Symbol: Label> Emission for Categorical<T, Symbol> {
    type Number = T;
    type Observation = Symbol;

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Categorical")
            .with("probabilities", Parameter::Probabilities(self.probabilities.clone()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::checked(parameters.vector("probabilities")?)
    }

    fn size(&self) -> usize {
        self.probabilities.len()
    }

    #[inline]
    fn check(&self, symbol: &Symbol) -> Result<()> {
        if symbol.index() < self.size() {
            Ok(())
        } else {
            Err(outside_alphabet(symbol.index(), self.size()))
        }
    }

    #[inline]
    fn density(&self, symbol: &Symbol) -> Result<Density<T>> {
        Ok(Density::of(&self.probability(*symbol)))
    }

    fn count(&self, symbol: &Symbol, weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let count = tally.sum_mut(symbol.index());
        *count = count.plus(weight);
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(Parameter::Probabilities(group.likeliest_row(group.first().probabilities())))
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<T>) -> Result<()> {
        update::symbol_row(states, rules, Self::probabilities, |family| &mut family.probabilities)
    }

    fn symbols(&self) -> Option<&[T]> {
        Some(&self.probabilities)
    }

    fn safeguards(_: &[&Symbol]) -> Safeguards {
        Safeguards::new().with("probabilities", Safeguard::Outcomes)
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        Some(columns::categorical(self.probabilities.iter().map(T::to_f64).collect()))
    }
}

impl<T: Number, Symbol: Label> Sample for Categorical<T, Symbol> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> Symbol {
        Symbol::from_index(draw::index(&self.probabilities, rng))
    }
}

impl<T: Number, U: Number, Symbol: Label> Convert<U> for Categorical<T, Symbol> {
    type Output = Categorical<U, Symbol>;
}
