//! Transitions that the user gives for each step.

use super::{Input, Varying};
use crate::Result;
use crate::emission::probabilities::check_row;
use crate::emission::{Emission, Sequence};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::Real;
use crate::recursion::Edges;
use crate::text::{counted, there_are};

/// The rule whose [`Input`] is the matrix itself, as rows in arrays, `Vec`s or slices.
///
/// Each row sums to 1, and is 0 where the model has no edge. A state with no edges has a row of
/// zeros. Training leaves the matrices alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepMatrices;

impl<E: Emission, S: States> Hmm<E, S> {
    /// The model with a matrix of transitions for each step, which each call is given.
    pub fn with_step_matrices(&self) -> Varying<E, S, StepMatrices> {
        Varying { base: self.clone(), rule: StepMatrices }
    }
}

impl<T: Real, I: Sequence<Step: Sequence<Step = T>>> Input<T, StepMatrices> for I {
    const NOUN: &'static str = "matrix";

    fn shares(
        &self,
        _: &StepMatrices,
        edges: &Edges<T>,
        names: &[String],
        out: &mut [T::Wide],
    ) -> Result<()> {
        check_count(self.steps().len(), "row", names)?;
        for (from, row) in self.steps().iter().enumerate() {
            let row = row.steps();
            check_entries(edges, names, from, row).map_err(|error| error.in_state(&names[from]))?;
            for (share, (to, _)) in out[edges.span(from)].iter_mut().zip(edges.row(from)) {
                *share = row[to].widen();
            }
        }
        Ok(())
    }
}

fn check_count(count: usize, what: &str, names: &[String]) -> Result<()> {
    let states = names.len();
    if count == states {
        return Ok(());
    }
    let (due, given) = (there_are(states, "state"), counted(count, what));
    Err(error!(Size, "{due} but the matrix has {given}; give one for each"))
}

fn check_entries<T: Real>(
    edges: &Edges<T>,
    names: &[String],
    from: usize,
    row: &[T],
) -> Result<()> {
    check_count(row.len(), "entry in this row", names)?;
    let is_stray = |&to: &usize| !row[to].is_zero() && edges.position(from, to).is_none();
    if let Some(to) = (0..row.len()).find(is_stray) {
        return Err(error!(
            Model,
            "the matrix moves to state {}, and the model has no such edge; give the model that \
             transition, with any probability above 0",
            names[to]
        ));
    }
    match edges.span(from).is_empty() {
        true => Ok(()),
        false => check_row("the transition probabilities", row),
    }
}
