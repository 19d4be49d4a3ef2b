//! Runs the recursions over batches of sequences: one value at a time for any number type, and
//! in vector lanes and threads for `f64`.
//!
//! An engine knows a [`Chain`] and reads data through a [`Source`], so it is compiled once and
//! not once for each model.

mod chain;
mod clamp;
mod folding;
pub(crate) mod gaps;
pub(crate) mod moments;
mod results;
pub(crate) mod scalar;
mod source;
mod tally;
pub(crate) mod vector;

use std::fmt::Debug;
use std::sync::Arc;

pub use chain::Chain;
pub use moments::Moments;
pub use results::{Decoded, Probability, Shares, Totals};
pub use scalar::ScalarEngine;
pub use source::{Density, Source};
pub use tally::Tally;
pub use vector::InstructionSet;

use crate::Result;
use crate::number::{Exact, Interval, Real};

/// A number type that models can use: `f64`, [`Exact`] or [`Interval`].
pub trait Number: Real {
    /// What runs the recursions for this type.
    #[doc(hidden)]
    type Engine: Engine<Self>;
}

impl Number for f64 {
    type Engine = vector::VectorEngine;
}

impl Number for Exact {
    type Engine = ScalarEngine<Exact>;
}

impl<const BITS: usize> Number for Interval<BITS> {
    type Engine = ScalarEngine<Self>;
}

/// The three problems, for every sequence of a source.
pub trait Engine<T: Real>: Send + Sync + Sized + 'static {
    /// The forward recursion, paused between two steps.
    type Cursor: Clone + Debug + Send + Sync;

    fn new(chain: Arc<Chain<T>>, instructions: InstructionSet) -> Self;

    /// The engine that gives whole tables.
    fn scalar(&self) -> &ScalarEngine<T>;

    /// The likelihood of one sequence.
    fn likelihood(&self, data: &dyn Source<T>, sequence: usize) -> Result<Probability<T>>;

    fn likelihoods(&self, data: &dyn Source<T>) -> Vec<Result<Probability<T>>>;

    fn best_paths(&self, data: &dyn Source<T>) -> Vec<Result<Decoded<T>>>;

    fn posteriors(&self, data: &dyn Source<T>) -> Vec<Result<Shares<T>>>;

    /// The expected counts of all the sequences together.
    fn totals(&self, data: &dyn Source<T>) -> Result<Totals<T>>;

    /// A cursor before the first step or, given α's numerators and then their denominator, after
    /// the step that they belong to.
    fn cursor(&self, alpha: Option<&[T::Work]>) -> Self::Cursor;

    /// Takes a step with these densities, one for each state. Where that would leave no state
    /// possible it returns `false`, and like an error leaves the cursor as it was.
    fn advance(&self, cursor: &mut Self::Cursor, densities: &[Density<T>]) -> Result<bool>;

    /// The numerator of α for a state or, one past the last state, the denominator. Before the
    /// first step α is the start.
    fn alpha(&self, cursor: &Self::Cursor, state: usize) -> T::Work;
}
