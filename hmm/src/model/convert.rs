//! A model in another number type, with other names, or without its `end`.

use super::directory::Directory;
use super::{Hmm, Names, States, Structure};
use crate::Result;
use crate::emission::probabilities::convert;
use crate::emission::{Convert, Emission};
use crate::engine::{Chain, Number};
use crate::error::error;
use crate::number::Semiring;
use crate::text::counted;

impl<E: Emission, S: States> Hmm<E, S> {
    /// The model with its parameters in the number type `U`.
    ///
    /// From `f64` it takes each float's exact value, and divides each row by its exact sum. To
    /// `f64` it takes the nearest float that is finite and, unless the value is zero, not zero.
    ///
    /// # Panics
    /// Where [`try_convert`](Self::try_convert) gives an error.
    pub fn convert<U: Number>(&self) -> Hmm<E::Output, S>
    where
        E: Convert<U>,
    {
        self.try_convert().unwrap_or_else(|error| panic!("{error}"))
    }

    /// As [`convert`](Self::convert).
    ///
    /// # Errors
    /// A family refuses its converted parameters. Of those in this library, only a covariance
    /// matrix within rounding error of singular can.
    pub fn try_convert<U: Number>(&self) -> Result<Hmm<E::Output, S>>
    where
        E: Convert<U>,
    {
        let emissions = self.emissions.iter().zip(self.state_names()).map(|(emission, name)| {
            E::Output::from_parameters(&emission.parameters().map(&mut convert))
                .map_err(|error| error.in_state(name))
        });
        let chain = self.chain.map_rows(|row| convert(row, true));
        Ok(Hmm::assemble(chain, emissions.collect::<Result<_>>()?, self.structure.clone()))
    }

    /// The model for sequences that are still going on, and so need not be able to stop where they
    /// do. Each state's `end` joins its `leak`.
    #[must_use]
    pub fn without_end(&self) -> Self {
        let mut chain = Chain::clone(&self.chain);
        for (leak, end) in chain.leak.iter_mut().zip(chain.end.take().unwrap_or_default()) {
            *leak = leak.plus(&end);
        }
        self.with_parameters(chain, self.emissions.to_vec())
    }
}

impl<E: Emission> Hmm<E> {
    /// The model with these names for its states and, unless that list is empty, its symbols.
    ///
    /// # Errors
    /// A list has the wrong length, or repeats a name.
    pub fn with_names<N: AsRef<str>>(&self, states: &[N], symbols: &[N]) -> Result<Self> {
        if states.len() != self.state_count() {
            let (given, count) = (states.len(), counted(self.state_count(), "state"));
            return Err(error!(Size, "the model has {count}, not {given}; name each once"));
        }
        let [states, mut symbols] = [states, symbols]
            .map(|names| names.iter().map(|name| name.as_ref().to_owned()).collect::<Vec<_>>());
        if symbols.is_empty() {
            symbols = self.symbol_names().to_vec();
        }
        Directory::new("state", &states, states.len())?;
        Directory::new("symbol", &symbols, symbols.len())?;
        let structure = Structure { names: Names { states, symbols }, ..(*self.structure).clone() };
        structure.check(&self.chain, &self.emissions)?;
        Ok(self.with_structure(structure))
    }
}
