//! Between a declared model and a run-time one.

use num_traits::Zero;

use super::Declaration;
use crate::emission::{Emission, Parameters};
use crate::engine::Chain;
use crate::error::{Error, Result, error};
use crate::model::{Constraints, Hmm, Names, Structure};
use crate::number::Real;
use crate::text::counted;

/// Gives the family that stands for a declared model's `E` at run time.
pub trait Runtime<E>: Declaration {
    /// `E` with `usize` for its symbols.
    type Emission;
}

impl<E: Emission, S: Runtime<E, Emission: Emission<Number = E::Number>>> Hmm<E, S> {
    /// The same model with `usize` for its states and symbols. It keeps their names, and what is
    /// frozen and tied.
    pub fn into_runtime(self) -> Hmm<S::Emission> {
        let emissions = self.emissions.iter().map(|emission| {
            Emission::from_parameters(&emission.parameters())
                .expect("a family reads what it writes")
        });
        Hmm::assemble(Chain::clone(&self.chain), emissions.collect(), self.structure.clone())
    }

    /// Gives a run-time model this model's types, if it has the declared structure.
    ///
    /// Its numbers may differ, and may be zero where the declaration's are not. Its states and
    /// symbols have the declared names in order, or no names. It takes the declaration's `freeze`
    /// and `tie`.
    ///
    /// # Errors
    /// The first difference: a count or a name, a probability where the declaration has a
    /// structural zero, another family, other constraints, or tied parts that are not equal.
    pub fn from_runtime(model: Hmm<S::Emission>) -> Result<Self> {
        let declared = Self::try_new()?;
        let Structure { names, constraints, .. } = &*declared.structure;
        same_names(&model.structure.names, names)?;
        let chain = on_edges_of(&declared.chain, &model.chain, &names.states)?;
        let emissions = model.emissions.iter().zip(declared.emissions()).zip(&names.states);
        let emissions = emissions.map(|((given, declared), state)| {
            like(declared, given, names).map_err(|error| error.in_state(state))
        });
        let emissions = emissions.collect::<Result<Vec<E>>>()?;
        if ![constraints, &Constraints::default()].contains(&&model.structure.constraints) {
            return Err(differs("it freezes or ties other parts than the declaration"));
        }
        declared.structure.check(&chain, &emissions)?;
        let mut structure = Structure::clone(&declared.structure);
        structure.instructions = model.structure.instructions;
        Ok(Self::assemble(chain, emissions, structure.into()))
    }
}

fn differs(how: impl std::fmt::Display) -> Error {
    error!(Model, "{how}; change the declaration, or keep this as a run-time model")
}

fn same_size(what: &str, given: usize, declared: usize) -> Result<()> {
    if given == declared {
        return Ok(());
    }
    let given = counted(given, what);
    Err(error!(Size, "it has {given}, and the declaration has {declared}; make them agree"))
}

fn same_names(given: &Names, declared: &Names) -> Result<()> {
    same_size("state", given.states.len(), declared.states.len())?;
    let lists =
        [("state", &given.states, &declared.states), ("symbol", &given.symbols, &declared.symbols)];
    for (noun, given, declared) in lists {
        let mut pairs = given.iter().zip(declared).enumerate();
        if let Some((index, (given, declared))) = pairs
            .find(|(index, (given, declared))| given != declared && **given != index.to_string())
        {
            return Err(differs(format!(
                "{noun} {index} is `{given}`, and is declared as `{declared}`"
            )));
        }
    }
    Ok(())
}

/// The first position where `given` has a probability and `declared` has a structural zero.
fn excess<T: Zero>(given: &[T], declared: &[T]) -> Option<usize> {
    given.iter().zip(declared).position(|(given, declared)| declared.is_zero() && !given.is_zero())
}

/// The numbers of `given`, on the edges of `declared`.
fn on_edges_of<T: Real>(
    declared: &Chain<T>,
    given: &Chain<T>,
    names: &[String],
) -> Result<Chain<T>> {
    let undeclared = |state: usize, what: &str| {
        Err(differs(format!("it has {what}, which the declaration leaves out"))
            .in_state(&names[state]))
    };
    if declared.end.is_some() && given.end.is_none() {
        return Err(differs("it has no `end`, and the declaration has"));
    }
    let never = vec![T::zero(); names.len()];
    let [given_end, declared_end] =
        [given, declared].map(|chain| chain.end.as_ref().unwrap_or(&never));
    let columns = [
        ("a start probability", &given.start, &declared.start),
        ("an `end`", given_end, declared_end),
        ("a `leak`", &given.leak, &declared.leak),
    ];
    for (what, given, declared) in columns {
        if let Some(state) = excess(given, declared) {
            return undeclared(state, what);
        }
    }
    let mut values = vec![T::zero(); declared.transitions.values().len()];
    for (from, to, probability) in given.transitions.iter().filter(|(.., p)| !p.is_zero()) {
        match declared.transitions.position(from, to) {
            Some(edge) => values[edge] = probability.clone(),
            None => return undeclared(from, &format!("a transition to {}", names[to])),
        }
    }
    Ok(Chain { transitions: declared.transitions.with_values(values), ..given.clone() })
}

/// The emission `given`, in the type of `declared`.
fn like<E: Emission>(
    declared: &E,
    given: &impl Emission<Number = E::Number>,
    names: &Names,
) -> Result<E> {
    same_size("symbol or dimension", given.size(), declared.size())?;
    let parameters = given.parameters();
    let (found, expected) = (outline(&parameters), outline(&declared.parameters()));
    if found != expected {
        return Err(differs(format!("its emission is {found}, and is declared as {expected}")));
    }
    if let Some(symbol) = given.symbols().zip(declared.symbols()).and_then(|(a, b)| excess(a, b)) {
        let symbol = names.symbol(symbol);
        return Err(differs(format!("it emits {symbol}, which the declaration leaves out")));
    }
    E::from_parameters(&parameters)
}

/// A family without its numbers, such as `Mixture(Gaussian, Gaussian)`.
fn outline<T>(parameters: &Parameters<T>) -> String {
    let inner = parameters.fields.iter().flat_map(|(name, _)| {
        parameters.inner(name).into_iter().chain(parameters.inners(name).unwrap_or_default())
    });
    let inner: Vec<_> = inner.map(outline).collect();
    if inner.is_empty() {
        parameters.family.to_string()
    } else {
        format!("{}({})", parameters.family, inner.join(", "))
    }
}
