//! All of a model that is not a number, and that training therefore keeps.

use super::constraints::Constraints;
use super::rows::SharedRow;
use crate::Result;
use crate::emission::Emission;
use crate::emission::probabilities::check_row;
use crate::engine::{Chain, InstructionSet};
use crate::error::error;
use crate::text::counted;

#[derive(Clone, Debug)]
pub(crate) struct Structure {
    pub(crate) names: Names,
    pub(crate) constraints: Constraints,
    /// What the constraints make of the chain's rows.
    pub(crate) rows: Vec<SharedRow>,
    pub(crate) instructions: InstructionSet,
}

/// The names of a model's states, and of its symbols if they have any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(crate) struct Names {
    pub(crate) states: Vec<String>,
    pub(crate) symbols: Vec<String>,
}

impl Names {
    /// A symbol's name, or else its index.
    pub(crate) fn symbol(&self, index: usize) -> String {
        self.symbols.get(index).cloned().unwrap_or_else(|| index.to_string())
    }
}

impl Structure {
    pub(crate) fn new<T: crate::number::Real>(
        chain: &Chain<T>,
        names: Names,
        constraints: Constraints,
        instructions: InstructionSet,
    ) -> Self {
        Self { rows: SharedRow::all(chain, &constraints), names, constraints, instructions }
    }

    /// Refuses numbers, one entry for each state, that make no model of this structure.
    pub(super) fn check<E: Emission>(
        &self,
        chain: &Chain<E::Number>,
        emissions: &[E],
    ) -> Result<()> {
        if emissions.is_empty() {
            return Err(error!(Model, "the model has no states; give it at least one"));
        }
        check_row("the start probabilities", &chain.start)?;
        for (state, name) in self.names.states.iter().enumerate() {
            check_row("the transition probabilities", &chain.row(state))
                .and_then(|()| self.check_sizes(&emissions[state], &emissions[0]))
                .map_err(|error| error.in_state(name))?;
        }
        let (named, size) = (self.names.symbols.len(), emissions[0].size());
        if named > 0 && named != size {
            let named = counted(named, "symbol name");
            return Err(error!(
                Size,
                "the model has {named}, and its emissions have {size}; name each symbol once"
            ));
        }
        self.constraints.check_emissions(emissions, &self.names)?;
        self.rows.iter().try_for_each(|row| row.check(chain, &self.names))
    }

    fn check_sizes<E: Emission>(&self, own: &E, first: &E) -> Result<()> {
        let (sizes, due, name) = (own.sizes(), first.sizes(), &self.names.states[0]);
        let difference = match (own.size(), first.size()) {
            (size, due) if size != due => {
                let size = counted(size, "symbol or dimension");
                format!("its emission has {size}, and that of state {name} has {due}")
            }
            _ if sizes != due => format!(
                "the parts of its emission have sizes {sizes:?}, and those of state {name} have {due:?}"
            ),
            _ => return Ok(()),
        };
        Err(error!(Size, "{difference}; make them agree"))
    }
}
