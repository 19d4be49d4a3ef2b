//! The vector form of a model's emissions.
//!
//! Observations reach a kernel as features: a few floats each, eight observations to a pack. Every
//! float in a block comes from a valid observation, though some stand in for missing ones.

use super::pack::Pack;
use super::{InstructionSet, SymbolTable};
use crate::engine::Tally;

/// More notes than this for an observation would crowd a job's tables out of memory.
const MOST_NOTES: usize = 512;

/// How the densities of a block of observations are found.
pub enum Kernel {
    /// They are looked up by symbol. The one feature holds the symbol's index in its bits.
    Symbols(SymbolTable),
    /// They are computed, state by state.
    Columns(Vec<Box<dyn Column>>),
}

impl Kernel {
    /// The number of floats that stand for one observation.
    pub(crate) fn features(&self) -> usize {
        match self {
            Self::Symbols(_) => 1,
            Self::Columns(columns) => columns[0].features(),
        }
    }

    /// The floats that all the states note for one observation, or 0 if they are to note nothing.
    pub(crate) fn notes(&self) -> usize {
        let Self::Columns(columns) = self else { return 0 };
        let notes = columns.iter().map(|column| column.notes()).sum();
        if notes <= MOST_NOTES { notes } else { 0 }
    }
}

/// A block of observations, feature by feature.
#[derive(Clone, Copy, Debug)]
pub struct Features<'a> {
    pub(crate) instructions: InstructionSet,
    pub(crate) packs: &'a [Pack],
    /// The number of packs that each feature has.
    pub(crate) len: usize,
}

impl<'a> Features<'a> {
    /// One feature of every observation.
    #[inline(always)]
    pub(crate) fn get(&self, feature: usize) -> &'a [Pack] {
        &self.packs[feature * self.len..][..self.len]
    }

    /// The first `count` features of the observation with the most weight.
    pub(crate) fn heaviest(&self, count: usize, weights: &[Pack]) -> Vec<f64> {
        let cells = weights.as_flattened().iter().enumerate();
        let (cell, _) = cells.fold(
            (0, 0.0),
            |most, (cell, &weight)| if weight > most.1 { (cell, weight) } else { most },
        );
        self.point(cell, count)
    }

    /// The first `count` features of one observation.
    pub(crate) fn point(&self, cell: usize, count: usize) -> Vec<f64> {
        (0..count).map(|feature| self.get(feature).as_flattened()[cell]).collect()
    }
}

/// One state's family, for many observations at once.
pub trait Column: Send + Sync {
    /// The number of floats that stand for one observation.
    fn features(&self) -> usize;

    /// Writes each observation's log-density in base 2: −∞ for zero, and never NaN.
    fn log2_densities(&self, observations: Features<'_>, out: &mut [Pack]);

    /// Adds the observations to `tally` as `Emission::count` would; the caller adds to its total.
    /// Some weight is above zero.
    fn count(&self, observations: Features<'_>, weights: &[Pack], tally: &mut Tally<f64>);

    /// The floats for each observation that finding its density can note, so that counting need not
    /// work them out again.
    fn notes(&self) -> usize {
        0
    }

    /// As [`log2_densities`](Self::log2_densities), and writes the notes unless there is no room.
    fn log2_densities_noting(&self, observations: Features<'_>, out: &mut [Pack], _: &mut [Pack]) {
        self.log2_densities(observations, out);
    }

    /// As [`count`](Self::count), given the notes, which are empty if none were written.
    fn count_noted(
        &self,
        observations: Features<'_>,
        weights: &[Pack],
        _: &[Pack],
        tally: &mut Tally<f64>,
    ) {
        self.count(observations, weights, tally);
    }
}
