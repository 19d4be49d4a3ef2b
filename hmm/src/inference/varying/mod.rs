//! Transitions that vary with time.

mod calls;
mod matrices;
mod softmax;
mod source;

use num_traits::Zero;

pub use matrices::StepMatrices;
pub(crate) use softmax::stay_first;
pub use softmax::{Coefficients, Softmax};

use crate::Result;
use crate::emission::Emission;
use crate::emission::probabilities::sum;
use crate::engine::{Chain, Number};
use crate::model::{Hmm, Indexed, States, Structure, Tie};
use crate::number::{Real, Semiring};
use crate::recursion::Edges;

/// A model whose transitions follow from an input at each step, by the rule `R`.
///
/// Make one with [`Hmm::with_step_matrices`] or [`Hmm::with_covariates`]. Its calls take a
/// sequence of T steps and T − 1 inputs, of which number t leads from step t to step t + 1.
///
/// The rule says where a state goes *if the sequence goes on*. The start, the emissions, `end`,
/// `leak` and the set of edges are those of the [`base`](Self::base) model.
#[derive(Clone, Debug)]
pub struct Varying<E: Emission, S: States = Indexed, R = Softmax> {
    pub(crate) base: Hmm<E, S>,
    pub(crate) rule: R,
}

/// What one move of a [`Varying`] model takes under the rule `R`: a matrix for [`StepMatrices`],
/// or a row of covariates for [`Softmax`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the input of one move under `{R}`",
    label = "expected a matrix, or a row of covariates, for each move"
)]
pub trait Input<T: Real, R>: Sync {
    /// What it is called in messages.
    #[doc(hidden)]
    const NOUN: &'static str;

    /// Writes each edge's share of its row. `names` are the states'.
    #[doc(hidden)]
    fn shares(
        &self,
        rule: &R,
        edges: &Edges<T>,
        names: &[String],
        out: &mut [T::Wide],
    ) -> Result<()>;

    /// The rule, if it is the one that training fits.
    #[doc(hidden)]
    fn softmax(_rule: &mut R) -> Option<&mut Softmax> {
        None
    }

    /// What that rule reads.
    #[doc(hidden)]
    fn covariates(&self) -> &[f64] {
        &[]
    }
}

impl<T: Number, E: Emission<Number = T>, S: States, R> Varying<E, S, R> {
    /// The model that holds all but the transitions. After training, its own transitions are the
    /// average ones.
    pub fn base(&self) -> &Hmm<E, S> {
        &self.base
    }

    /// The ordinary model that has this input's transitions at every step. A
    /// [`Filter`](crate::Filter) follows changing inputs by [switching](crate::Filter::switch_to)
    /// to it before each push.
    ///
    /// # Errors
    /// The input is invalid.
    pub fn at(&self, input: &impl Input<T, R>) -> Result<Hmm<E, S>> {
        let transitions = self.base.chain.transitions.with_values(self.narrowed(input)?);
        let chain = Chain { transitions, ..Chain::clone(&self.base.chain) };
        let Structure { names, constraints, instructions, .. } = &*self.base.structure;
        let mut structure = self.base.structure.clone();
        // The base's ties need not hold for these rows.
        if constraints.ties_rows() {
            let mut constraints = constraints.clone();
            constraints.tied.retain(|(tie, _)| *tie != Tie::Rows);
            structure = Structure::new(&chain, names.clone(), constraints, *instructions).into();
        }
        Ok(Hmm::assemble(chain, self.base.emissions.to_vec(), structure))
    }

    fn narrowed(&self, input: &impl Input<T, R>) -> Result<Vec<T>> {
        let mut values = vec![T::Wide::zero(); self.base.chain.transitions.values().len()];
        self.transitions(input, &mut values)?;
        Ok(values.iter().map(T::narrow).collect())
    }

    /// aᵢⱼ = (1 − endᵢ − leakᵢ) · the share of edge (i, j)
    fn transitions(&self, input: &impl Input<T, R>, out: &mut [T::Wide]) -> Result<()> {
        let (chain, edges) = (&self.base.chain, &self.base.chain.transitions);
        input.shares(&self.rule, edges, self.base.state_names(), out)?;
        for state in 0..chain.states() {
            let ends = chain.end.as_ref().is_some_and(|end| !end[state].is_zero());
            if ends || !chain.leak[state].is_zero() {
                let onward = sum(&edges.values()[edges.span(state)]).widen();
                out[edges.span(state)].iter_mut().for_each(|share| *share = share.times(&onward));
            }
        }
        Ok(())
    }
}

impl<E: Emission + PartialEq, S: States, R: PartialEq> PartialEq for Varying<E, S, R> {
    fn eq(&self, other: &Self) -> bool {
        (&self.base, &self.rule) == (&other.base, &other.rule)
    }
}
