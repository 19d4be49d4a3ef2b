//! How large exact numbers will grow, and how long they will take. Other numbers have no bits.

use crate::Result;
use crate::engine::folding::MOST_STATES;
use crate::error::error;
use crate::limits::{self, EXACT_BITS, EXACT_PRODUCTS, EXACT_TABLE_BITS};
use crate::number::{Precision, Real, Semiring};

/// About what a big number takes on the heap, besides the digits that grow with each step.
pub(super) const HEAP_BYTES: usize = 160;

/// The size in bits of the numbers of a row, or of a matrix.
pub(crate) fn bits<W: Semiring>(cells: &[W]) -> u64 {
    cells.iter().map(W::bits).max().unwrap_or(0)
}

/// A sweep over a sequence that keeps `columns` numbers a step.
pub(super) struct Job {
    pub(super) steps: usize,
    pub(super) states: usize,
    pub(super) edges: usize,
    pub(super) columns: usize,
}

impl Job {
    /// Refuses numbers that grow to `size` bits, if they would take too much memory.
    #[inline]
    pub(super) fn check_size(&self, size: u64) -> Result<()> {
        limits::exact_size("the exact likelihood", size, EXACT_BITS)?;
        let entries = (self.steps as u64).saturating_mul(self.columns as u64);
        limits::exact_size("the exact tables", size.saturating_mul(entries) / 2, EXACT_TABLE_BITS)
    }

    /// Refuses big numbers if there is no memory for the job's tables and its weights.
    pub(super) fn check_memory<T: Real>(&self, size: u64) -> Result<()> {
        if T::PRECISION == Precision::Rounded {
            return Ok(());
        }
        // The average entry has half of the final bits, and some room to spare.
        let (digits, columns) = (size as usize / 12 * self.columns, self.columns + self.states + 1);
        limits::heap_table(
            self.steps,
            columns,
            size_of::<T::Work>() + HEAP_BYTES + digits / columns,
        )
    }

    /// Refuses them if the sweep would take too long. One that is folded never does.
    pub(super) fn check_sweep(&self, size: u64) -> Result<()> {
        if self.columns == 0 && self.states <= MOST_STATES {
            return Ok(());
        }
        self.check_products(size / 2, size / self.steps.max(1) as u64)
    }

    /// Refuses to multiply numbers of these sizes for every edge and step, if it would take too long.
    pub(super) fn check_products(&self, larger: u64, smaller: u64) -> Result<()> {
        let words = |bits: u64| bits.div_ceil(64) as f64;
        // Karatsuba's method: three products of half the size.
        let product = words(larger) * words(smaller).powf(1.5f64.log2());
        if product * self.edges as f64 * self.steps as f64 <= EXACT_PRODUCTS as f64 {
            return Ok(());
        }
        Err(error!(
            Limit,
            "{} steps over {} edges would take more than the limit of {EXACT_PRODUCTS} products in \
             exact numbers; use less data, or convert the model to `Interval` or `f64`",
            self.steps,
            self.edges
        ))
    }
}
