//! From a source's fractions to the numerators and denominators of a trellis.

use std::borrow::Cow;

use num_traits::{One, Zero};

use super::ScalarEngine;
use super::size::{HEAP_BYTES, Job, bits};
use crate::engine::{Density, Probability, Source, gaps};
use crate::number::{Precision, Real, Semiring};
use crate::recursion::{Edges, Matrix, Moves, Rows, Trellis};
use crate::{Error, Result, limits};

/// Writes `values` to `row` as numerators and then their denominator.
fn clear_into<T: Real>(values: &[T::Wide], row: &mut [T::Work]) {
    row[values.len()] = T::clear_denominators(values, &mut row[..values.len()]);
}

/// `values` as numerators and then their denominator.
pub(super) fn cleared<T: Real>(values: &[T]) -> Vec<T::Work> {
    let mut row = vec![T::Work::zero(); values.len() + 1];
    clear_into::<T>(&values.iter().map(T::widen).collect::<Vec<_>>(), &mut row);
    row
}

pub(super) fn cleared_moves<T: Real>(transitions: &Edges<T>) -> Moves<T::Work> {
    let mut row = cleared(transitions.values());
    let denominator = row.pop().unwrap_or_else(One::one);
    Moves::new(transitions.with_values(row), denominator)
}

/// Writes `densities` to `row` as numerators and then their denominator. `values` is scratch space.
pub(crate) fn weigh<T: Real>(
    densities: &[Density<T>],
    values: &mut Vec<T::Wide>,
    row: &mut [T::Work],
) -> Result<()> {
    values.clear();
    for density in densities {
        values.push(density.value()?);
    }
    clear_into::<T>(values, row);
    Ok(())
}

impl<T: Real> ScalarEngine<T> {
    /// The numbers that `tables` tables keep for each step.
    pub(crate) fn columns(&self, tables: usize) -> usize {
        tables * (self.chain.states() + 1)
    }

    /// As [`sized_trellis`](Self::sized_trellis), for smoothing and decoding, which must tell states
    /// apart behind any outlier. See [`gaps::narrow_all`].
    pub(crate) fn narrowed_trellis(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        columns: usize,
    ) -> Result<(Trellis<'_, T::Work>, u64)> {
        let (mut trellis, size) = self.sized_trellis(data, sequence, columns)?;
        gaps::narrow_all(&mut trellis);
        Ok((trellis, size))
    }

    /// Checks and weighs a sequence, for a job that will keep `columns` numbers a step. Also gives
    /// the size in bits that its numbers will reach.
    pub(crate) fn sized_trellis(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        columns: usize,
    ) -> Result<(Trellis<'_, T::Work>, u64)> {
        data.check(sequence)?;
        let job = self.job(data.len(sequence), columns);
        self.weighed(data, sequence, &job).map_err(|error| error.in_sequence(sequence))
    }

    pub(super) fn job(&self, steps: usize, columns: usize) -> Job {
        let (states, edges) = (self.chain.states(), self.chain.transitions.values().len());
        Job { steps, states, edges, columns }
    }

    fn weighed(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        job: &Job,
    ) -> Result<(Trellis<'_, T::Work>, u64)> {
        let mut size = bits(&self.start);
        let moves = if data.varies() {
            self.varying_moves(data, sequence, job, &mut size)?.into()
        } else {
            let each = self.moves.forward.denominator.bits();
            size += each.saturating_mul(job.steps.saturating_sub(1) as u64);
            Cow::Borrowed(std::slice::from_ref(&self.moves))
        };
        job.check_size(size)?;
        job.check_sweep(size)?;
        job.check_memory::<T>(size)?;

        let mut weights = Rows::zeros(job.steps, job.states)?;
        let (mut densities, mut values) = (vec![Density::one(); job.states], Vec::new());
        let mut clamped = false;
        for t in 0..job.steps {
            data.densities(sequence, t, &mut densities)?;
            clamped |= densities.iter().any(Density::is_clamped);
            weigh(&densities, &mut values, weights.row_mut(t)).map_err(|error| error.at_step(t))?;
            size += bits(weights.row(t));
            job.check_size(size)?;
        }
        job.check_sweep(size)?;
        job.check_memory::<T>(size)?;
        let trellis = Trellis { start: &self.start, end: &self.end, moves, weights };
        if clamped {
            refuse_clamped::<T>(&trellis)?;
        }
        Ok((trellis, size))
    }

    /// The transitions out of each step but the last, whose bits it adds to `size`.
    fn varying_moves(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        job: &Job,
        size: &mut u64,
    ) -> Result<Vec<Moves<T::Work>>> {
        let count = job.steps.saturating_sub(1);
        let cells = 2 * job.edges + size_of::<Moves<T::Work>>() / size_of::<T::Work>();
        // With room for what the allocator adds, and for a big number's digits.
        let entry = if T::PRECISION == Precision::Rounded { 8 } else { HEAP_BYTES };
        limits::heap_table(count, cells, size_of::<T::Work>() + entry)?;
        let mut moves = limits::reserved(count, 1)?;
        let by_row = &self.chain.transitions;
        let by_column = by_row.with_values((0..job.edges).collect()).transposed();
        let (mut values, mut held) = (vec![T::Wide::zero(); job.edges], 0);
        for t in 0..count {
            data.transitions(sequence, t, &mut values)?;
            let mut numerators = vec![T::Work::zero(); job.edges];
            let denominator = T::clear_denominators(&values, &mut numerators);
            *size += denominator.bits();
            held += denominator.bits() * cells as u64;
            job.check_size(*size)?;
            limits::exact_size("the exact transitions", held, limits::EXACT_TABLE_BITS)?;
            let columns = by_column.map(|&edge: &usize| numerators[edge].clone());
            moves.push(Moves {
                forward: Matrix { columns, denominator: denominator.clone() },
                backward: Matrix { columns: by_row.with_values(numerators), denominator },
            });
        }
        Ok(moves)
    }
}

/// Refuses a sequence whose every path meets a clamped density, at the step where the last does.
fn refuse_clamped<T: Real>(trellis: &Trellis<'_, T::Work>) -> Result<()> {
    let alpha = trellis.alpha()?;
    let last = alpha.len() - 1;
    let total = |row: &[T::Work]| row.iter().fold(T::Work::zero(), |sum, x| sum.plus(x));
    let so_far =
        |t| Probability::<T>::new((total(alpha.numerators(t)), alpha.denominator(t).clone()));
    let place =
        |error: Error| error.at_step((0..last).find(|&t| so_far(t).is_clamped()).unwrap_or(last));
    Probability::<T>::new(trellis.likelihood(alpha.row(last))).unclamped().map(drop).map_err(place)
}
