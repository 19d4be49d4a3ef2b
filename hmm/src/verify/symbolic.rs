//! The recursions over polynomials in a model's parameters.

use std::collections::HashMap;

use num_traits::Zero;

use super::Tables;
use super::factors::{Factors, Place};
use super::size::Size;
use crate::Result;
use crate::emission::{Categorical, Convert, Emission, Label, Step};
use crate::engine::Number;
use crate::error::error;
use crate::limits::{POLYNOMIAL_FACTORS, SYMBOLIC_MOVES};
use crate::model::{Hmm, States};
use crate::number::{Exact, Polynomial, Variable};
use crate::text::counted;

impl Place {
    pub(super) fn variable(self, names: &[String]) -> Variable {
        match self {
            Self::Start(state) => Variable::start(&names[state]),
            Self::Transition(from, to) => Variable::transition(&names[from], &names[to]),
            Self::End(state) => Variable::end(&names[state]),
            Self::Weight { step, state } => Variable::weight(&names[state], step),
        }
    }
}

/// α, β and the likelihood of any sequence of `steps` steps, as polynomials.
///
/// Only the model's names and topology matter. Each start, transition and end that is not zero is
/// a variable, and so is each state's emission weight at each step.
///
/// # Errors
/// The job passes [`SYMBOLIC_MOVES`] or [`POLYNOMIAL_FACTORS`].
pub fn formulas<E: Emission, S: States>(
    model: &Hmm<E, S>,
    steps: usize,
) -> Result<Tables<Polynomial>> {
    let names = model.state_names();
    polynomials(&topology(model, steps)?, names, |place| place.variable(names))
}

/// As [`formulas`], for one sequence of symbols: a variable stands for each emission probability.
///
/// # Errors
/// A symbol is unknown, or as for `formulas`.
pub fn formulas_of<T: Number, Symbol: Label, S: States>(
    model: &Hmm<Categorical<T, Symbol>, S>,
    sequence: &[Symbol],
) -> Result<Tables<Polynomial>> {
    let mut shape = topology(model, sequence.len())?;
    shape.weights = Size::of(&Factors::of(model, sequence)?).weights;
    let names = &model.structure.names;
    polynomials(&shape, &names.states, |place| match place {
        Place::Weight { step, state } => {
            Variable::emission(&names.states[state], &names.symbol(sequence[step].index()))
        }
        _ => place.variable(&names.states),
    })
}

/// The exact value that a model and a sequence give to each variable of [`formulas`] and
/// [`formulas_of`], for [`Polynomial::substitute`].
///
/// # Errors
/// An observation is invalid, or a density passes its limit.
pub fn values<E: Convert<Exact>, S: States>(
    model: &Hmm<E, S>,
    sequence: &[impl Step<E::Observation, S::State>],
) -> Result<HashMap<Variable, Exact>> {
    let model = model.try_convert::<Exact>()?;
    let (names, mut values) = (&model.structure.names, HashMap::new());
    topology(&model, sequence.len())?.map(|place, size| {
        values.insert(place.variable(&names.states), Exact::zero());
        *size
    });
    Factors::of(&model, sequence)?.map(|place, value| {
        values.insert(place.variable(&names.states), value.clone());
        Size::zero()
    });
    for (state, emission) in names.states.iter().zip(model.emissions()) {
        for (symbol, p) in emission.symbols().into_iter().flatten().enumerate() {
            values.insert(Variable::emission(state, &names.symbol(symbol)), p.clone());
        }
    }
    Ok(values)
}

/// A variable's size for each parameter of a model, and for each weight of `steps` steps.
pub(super) fn topology<E: Emission, S: States>(
    model: &Hmm<E, S>,
    steps: usize,
) -> Result<Factors<Size>> {
    let edges = model.edges().count().max(model.state_count());
    if (steps as u64).saturating_mul(edges.max(64) as u64) > SYMBOLIC_MOVES {
        let (steps, edges) = (counted(steps, "step"), counted(edges, "edge"));
        return Err(error!(
            Limit,
            "{steps} over {edges} would pass the limit of {SYMBOLIC_MOVES} moves; use fewer steps"
        ));
    }
    Ok(Size::of(&Factors::<Size>::topology(&model.chain, steps)))
}

fn polynomials(
    shape: &Factors<Size>,
    names: &[String],
    variable: impl Fn(Place) -> Variable,
) -> Result<Tables<Polynomial>> {
    check_size(&Tables::new(shape.clone(), names)?, &[])?;
    Tables::new(shape.map(|place, _| variable(place).into()), names)
}

/// Refuses tables that, with `others`, would be too large as polynomials.
pub(super) fn check_size(tables: &Tables<Size>, others: &[Size]) -> Result<()> {
    let entries = tables.alpha.iter().chain(&tables.beta).flatten().chain(others);
    if entries.map(Size::factors).sum::<f64>() <= POLYNOMIAL_FACTORS as f64 {
        return Ok(());
    }
    Err(error!(
        Limit,
        "the polynomials of {} and {} would pass the limit of {POLYNOMIAL_FACTORS} \
         factors; use fewer steps, or `verify::test_at_random`",
        counted(tables.states(), "state"),
        counted(tables.steps(), "step")
    ))
}
