//! Expected counts.
//!
//! They are summed in plain floats, which drop a γ below about 2⁻⁹⁰⁰. That cannot matter to a
//! state whose count is far larger, and one whose count is not has no evidence to be updated on.

use super::Job;
use super::edge_counts::EdgeCounts;
use super::gaps::Gaps;
use super::smoothing::{Order, Smoothed, smooth};
use crate::engine::vector::floats::Sum;
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack, power_of_two, sum};
use crate::engine::vector::piece::{Fault, Lane};
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::{Kernel, VectorEngine, vectorised};
use crate::engine::{Tally, Totals};
use crate::number::Wide;

/// Symbols are counted afresh after this many steps, or the roundings of one sum would mount up.
const LONGEST_SUM: usize = 1 << 16;

/// The counts of the jobs of one task.
pub(crate) struct Counter {
    start: Vec<f64>,
    end: Vec<f64>,
    edges: EdgeCounts,
    /// Where the kernel is a table, the counts of its symbols, in its order.
    symbols: Sum,
    /// The steps that `symbols` holds.
    symbol_steps: usize,
    /// The counts of the steps before those.
    earlier_symbols: Sum,
    tallies: Vec<Tally<f64>>,
}

/// Each float's lane's weight, as a share of the heaviest in the batch.
fn lane_weights(job: &Job<'_>, lanes: &[Lane<'_>], heaviest: f64) -> Pack {
    let weight = |lane: &Lane<'_>| job.data.weight(lane.piece.span.sequence) / heaviest;
    std::array::from_fn(|lane| lanes.get(lane % job.shape.lanes()).map_or(0.0, weight))
}

/// The sum of a state's γ, once that of any cell which has no observation is zero.
fn sum_present(shape: Shape, gamma: &mut [Pack], gaps: Option<Gaps<'_>>) -> f64 {
    vectorised!(shape.instructions, simd => {
        if let Some(gaps) = gaps {
            gaps.fill(simd, gamma, 0.0);
        }
        sum(simd, gamma)
    })
}

impl Counter {
    pub(crate) fn new(states: usize) -> Self {
        let (zeros, tallies) = (vec![0.0; states], vec![Tally::new(); states]);
        Self {
            start: zeros.clone(),
            end: zeros,
            edges: EdgeCounts::default(),
            symbols: Sum::default(),
            symbol_steps: 0,
            earlier_symbols: Sum::default(),
            tallies,
        }
    }

    pub(crate) fn count(&mut self, job: &Job<'_>, lanes: &mut [Lane<'_>], heaviest: f64) {
        let job = &Job { notes: job.kernel.map_or(0, Kernel::notes), ..*job };
        let (shape, scratch) = (job.shape, EdgeCounts::scratch(job, job.block(lanes[0].len)));
        smooth(
            job,
            lanes,
            (lane_weights(job, lanes, heaviest), Order::Home),
            scratch,
            &mut |smoothed, lanes, grid, scratch| {
                let steps = smoothed.swept.loaded.steps.clone();
                for (index, lane) in lanes.iter().enumerate() {
                    let start = (lane.piece.given_alpha().is_none(), 0, &mut self.start);
                    let end = (lane.piece.given_beta().is_none(), lane.len - 1, &mut self.end);
                    for (_, t, counts) in
                        [start, end].into_iter().filter(|(here, t, _)| *here && steps.contains(t))
                    {
                        let cell = (t - steps.start) * shape.lanes() + index;
                        counts
                            .iter_mut()
                            .enumerate()
                            .for_each(|(state, count)| *count += *grid.at(cell, state));
                    }
                }
                self.edges.add(job, &smoothed, scratch);
                self.count_emissions(job, &smoothed, lanes, grid);
            },
        );
    }

    fn count_emissions(
        &mut self,
        job: &Job<'_>,
        smoothed: &Smoothed<'_>,
        lanes: &mut [Lane<'_>],
        grid: &mut Grid<'_>,
    ) {
        let (shape, loaded) = (job.shape, &smoothed.swept.loaded);
        let (features, groups) = (loaded.features(), loaded.groups);
        match job.kernel {
            Some(Kernel::Symbols(table)) => {
                let size = (table.symbols + 1) * shape.states.div_ceil(LANES);

                self.symbol_steps += loaded.steps.len();
                if self.symbol_steps > LONGEST_SUM.max(16 * size) {
                    self.earlier_symbols.merge(std::mem::take(&mut self.symbols));
                    self.symbol_steps = 0;
                }
                table.count(
                    shape,
                    (features.get(0), loaded.steps.len()),
                    grid,
                    self.symbols.packs_mut(size),
                );
            }
            Some(Kernel::Columns(columns)) => {
                if shape.layout == Layout::Single {
                    grid.cells_to_states(groups);
                }
                let (gaps, mut notes) = (loaded.gaps(), &*loaded.notes);
                let states = grid.by_state.chunks_mut(grid.stride).zip(&mut self.tallies);
                for (column, (gamma, tally)) in columns.iter().zip(states) {
                    let gamma = &mut gamma[..groups];
                    let notes = notes.split_off(..column.notes() * groups).unwrap_or_default();
                    let total = sum_present(shape, gamma, gaps);
                    // Less is no evidence, and would leave the moments without digits.
                    if total > power_of_two(-900) {
                        tally.add_weight(&total.into());
                        column.count_noted(features, gamma, notes, tally);
                    }
                }
            }
            None => {
                for cell in loaded.observed() {
                    let (lane, t) = (
                        &mut lanes[cell % shape.lanes()],
                        loaded.steps.start + cell / shape.lanes(),
                    );
                    for (state, tally) in self.tallies.iter_mut().enumerate() {
                        count_one(job, lane, (t, state), (*grid.at(cell, state)).into(), tally);
                    }
                }
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        let others = other.start.iter().chain(&other.end);
        self.start
            .iter_mut()
            .chain(&mut self.end)
            .zip(others)
            .for_each(|(sum, other)| *sum += other);
        self.edges.merge(other.edges);
        self.symbols.merge(other.symbols);
        self.earlier_symbols.merge(other.earlier_symbols);
        self.tallies.iter_mut().zip(&other.tallies).for_each(|(tally, other)| tally.merge(other));
    }

    pub(crate) fn totals(mut self, engine: &VectorEngine, kernel: Option<&Kernel>) -> Totals<f64> {
        self.symbols.merge(self.earlier_symbols);
        if let (Some(counts), Some(Kernel::Symbols(table))) = (self.symbols.packs(), kernel) {
            let rows =
                counts.as_flattened().chunks_exact(self.tallies.len().next_multiple_of(LANES));
            for (state, tally) in self.tallies.iter_mut().enumerate() {
                let mut total = 0.0;
                tally.sums = rows
                    .clone()
                    .take(table.symbols)
                    .map(|row| row[state])
                    .inspect(|count| total += count)
                    .map(Wide::from)
                    .collect();
                tally.total = total.into();
            }
        }
        let widen = |counts: Vec<f64>| counts.into_iter().map(Wide::from).collect();
        let transitions = self.edges.counts(engine);
        Totals {
            start: widen(self.start),
            transitions,
            end: widen(self.end),
            emissions: self.tallies,
            log_likelihood: 0.0,
        }
    }
}

fn count_one(
    job: &Job<'_>,
    lane: &mut Lane<'_>,
    (t, state): (usize, usize),
    gamma: Wide,
    tally: &mut Tally<f64>,
) {
    let span = lane.piece.span;
    if gamma > 0.0
        && let Err(error) = job.data.count((span.sequence, span.start + t), state, &gamma, tally)
    {
        lane.piece.fault.get_or_insert(Fault::Other(error));
    }
}
