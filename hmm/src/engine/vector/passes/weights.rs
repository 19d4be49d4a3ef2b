//! From observations to rows of emission weights.

use std::f64::consts::LOG2_E;
use std::ops::Range;

use super::Job;
use super::gaps::Gaps;
use super::lookahead::Lookahead;
use super::weight_rows::write_rows;
use crate::engine::Density;
use crate::engine::vector::algebra::to_wide;
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack, power_of_two};
use crate::engine::vector::piece::{Fault, Lane};
use crate::engine::vector::shape::{Layout, Paths, Shape};

use crate::engine::vector::{Block, Features, Kernel, Span, SymbolTable, vectorised};
use crate::error::error;
use crate::limits::HIGHEST_LOG_DENSITY;

/// A logarithm in base 2 above this would round the scores that it is added to. It cannot move to
/// the row's scale either: its state may prove a dead end, and the others' digits would be lost.
const HIGH_SCORE: f64 = power_of_two(20);

/// A block of steps, read and weighed.
pub(crate) struct Loaded<'a> {
    shape: Shape,
    pub(super) steps: Range<usize>,
    /// The number of packs that the cells take.
    pub(super) groups: usize,
    /// For each group, a bit for each cell with an observation of its own.
    present: &'a mut [u8],
    features: &'a mut [Pack],
    /// State after state, what the kernel noted.
    pub(super) notes: &'a mut [Pack],
    /// A row for each step, with room for them to be wide.
    weights: &'a mut [Pack],
    /// Its first float is 1 while the weights are plain.
    form: &'a mut Pack,
}

impl<'a> Loaded<'a> {
    /// The packs that a block of `steps` steps needs.
    pub(super) fn size(job: &Job<'_>, steps: usize) -> usize {
        let groups = job.groups(steps);
        groups.div_ceil(size_of::<Pack>())
            + groups * (job.features() + job.notes)
            + steps * job.shape.width()
            + 1
    }

    /// A view of `space`, which may or may not hold these steps yet.
    #[inline(always)]
    pub(super) fn view(job: &Job<'_>, steps: Range<usize>, space: &'a mut [Pack]) -> Self {
        let groups = job.groups(steps.len());
        let (form, space) = space.split_at_mut(1);
        let (present, space) = space.split_at_mut(groups.div_ceil(size_of::<Pack>()));
        let (features, space) = space.split_at_mut(groups * job.features());
        let (notes, space) = space.split_at_mut(groups * job.notes);
        Self {
            notes,
            shape: job.shape,
            weights: &mut space[..steps.len() * job.shape.width()],
            steps,
            groups,
            present: &mut bytemuck::cast_slice_mut(present)[..groups],
            features,
            form: &mut form[0],
        }
    }

    pub(super) fn features(&self) -> Features<'_> {
        Features { instructions: self.shape.instructions, packs: self.features, len: self.groups }
    }

    /// The cells that have an observation of their own.
    pub(super) fn observed(&self) -> impl Iterator<Item = usize> {
        (0..self.groups * LANES)
            .filter(|cell| self.present[cell / LANES] >> (cell % LANES) & 1 == 1)
    }

    pub(super) fn gaps(&self) -> Option<Gaps<'_>> {
        Gaps::among(self.present)
    }

    pub(super) fn is_plain(&self) -> bool {
        self.form[0] > 0.0
    }

    /// The rows of weights in their present form, and the width of each.
    pub(super) fn weights(&self) -> (&[Pack], usize) {
        let width = self.shape.with_plain(self.is_plain()).width();
        (&self.weights[..self.steps.len() * width], width)
    }

    pub(super) fn widen(&mut self) {
        if self.is_plain() {
            to_wide(self.shape, self.weights, self.steps.len(), 0.0);
            self.form[0] = 0.0;
        }
    }

    /// Reads and weighs the steps, in `plain` rows if they allow. A cell past the end of its lane
    /// weighs 1, as a missing one does.
    pub(super) fn fill(
        &mut self,
        job: &Job<'_>,
        lanes: &mut [Lane<'_>],
        grid: &mut Grid<'_>,
        plain: bool,
        mut ahead: Lookahead<'_>,
    ) {
        let mut known = Vec::new();
        self.read(job, lanes, &mut known);
        let plain = match job.kernel {
            Some(Kernel::Symbols(table)) => self.look_up(table, &known, plain),
            _ => {
                self.find_logarithms(job, lanes, &known, grid, &mut ahead);
                ahead.fetch(2);
                let highest =
                    write_rows(job.shape.with_plain(plain), grid, self.steps.len(), self.weights);
                for (lane, &log) in
                    highest.iter().flatten().enumerate().filter(|(_, log)| **log > HIGH_SCORE)
                {
                    let piece = &mut *lanes[lane % job.shape.lanes()].piece;
                    piece.blurred |= job.shape.paths == Paths::Best;
                    // Whole vectors are read without this check.
                    if log >= LOG2_E * HIGHEST_LOG_DENSITY && job.kernel.is_some() {
                        piece.fault.get_or_insert(Fault::Invalid);
                    }
                }
                highest.is_none()
            }
        };
        ahead.fetch(1);
        self.form[0] = u8::from(plain).into();
    }

    /// Says whether the rows that it wrote are plain.
    fn look_up(&mut self, table: &SymbolTable, known: &[(usize, usize)], plain: bool) -> bool {
        let shape = self.shape;
        // What lies past the last step of a single sequence is never looked up.
        let gaps =
            self.gaps().is_some_and(|gaps| gaps.first_cell() < self.steps.len() * shape.lanes());
        if gaps {
            self.fill_gaps(|_| f64::from_bits(table.symbols as u64));
        }
        table.look_up(shape, self.features, (self.steps.len(), gaps), self.weights);
        let zero = if shape.paths == Paths::All { 0.0 } else { f64::NEG_INFINITY };
        for &(cell, known) in known {
            let row = self.weights[cell / shape.lanes() * (shape.packs() + 1)..].as_flattened_mut();
            for state in (0..shape.states).filter(|&state| state != known) {
                row[shape.place(cell % shape.lanes(), state)] = zero;
            }
        }
        let plain = plain && table.lift == 0;
        if shape.paths == Paths::All && !plain {
            to_wide(shape, self.weights, self.steps.len(), (-table.lift).into());
        }
        plain
    }

    /// Writes each weight's logarithm to the grid, by state.
    fn find_logarithms(
        &mut self,
        job: &Job<'_>,
        lanes: &mut [Lane<'_>],
        known: &[(usize, usize)],
        grid: &mut Grid<'_>,
        ahead: &mut Lookahead<'_>,
    ) {
        let Some(Kernel::Columns(columns)) = job.kernel else {
            self.weigh_one_by_one(job, lanes, grid);
            return self.finish_logarithms(known, grid);
        };
        let real = self.observed().next();
        if let Some(real) = real {
            // Kernels are to see nothing invalid.
            self.fill_gaps(|feature| feature.as_flattened()[real]);
            let features = Features {
                instructions: job.shape.instructions,
                packs: self.features,
                len: self.groups,
            };
            let mut notes = &mut *self.notes;
            for (index, (column, out)) in
                columns.iter().zip(grid.by_state.chunks_mut(grid.stride)).enumerate()
            {
                ahead.fetch(columns.len() - index + 2);
                let own = notes.split_off_mut(..column.notes() * self.groups).unwrap_or_default();
                column.log2_densities_noting(features, &mut out[..self.groups], own);
            }
        }
        self.finish_logarithms(known, grid);
    }

    /// Sets the weights of missing and labelled steps.
    fn finish_logarithms(&self, known: &[(usize, usize)], grid: &mut Grid<'_>) {
        let shape = self.shape;
        if let Some(gaps) = self.gaps() {
            let states = grid.by_state.chunks_mut(grid.stride);
            vectorised!(shape.instructions, simd => for logarithms in states {
                gaps.fill(simd, logarithms, 0.0);
            });
        }

        for &(cell, known) in known {
            for state in (0..shape.states).filter(|&state| state != known) {
                *grid.of_state(cell, state) = f64::NEG_INFINITY;
            }
        }
    }

    /// Encodes every lane.
    fn read(&mut self, job: &Job<'_>, lanes: &mut [Lane<'_>], known: &mut Vec<(usize, usize)>) {
        let (steps, mut spans) = (&self.steps, [Span::default(); LANES]);
        let (mut overlapping, spans) = (0, &mut spans[..job.shape.lanes()]);
        // Spare lanes repeat the first, so that the source reads eight at a time.
        for (index, span) in spans.iter_mut().enumerate() {
            let lane = lanes.get(index).unwrap_or(&lanes[0]);
            *span = lane.piece.span.part(steps.clone());
            overlapping |= u8::from(steps.start == 0 && lane.piece.overlap() > 0) << index;
        }
        self.present.fill(u8::MAX);
        let (features, present) = (&mut *self.features, &mut *self.present);
        let mut block =
            Block { instructions: job.shape.instructions, features, present, known, invalid: 0 };
        job.data.encode(spans, &mut block);
        for (index, lane) in lanes.iter_mut().enumerate() {
            if block.invalid >> index & 1 == 1 {
                lane.piece.fault = Some(Fault::Invalid);
            }
        }
        self.present[0] &= !overlapping;
        known.retain(|&(cell, _)| cell >= LANES || overlapping >> cell & 1 == 0);
        // Lanes are longest first, so those that go on are always the lowest bits.
        let mut from = 0;
        if job.shape.layout == Layout::Single {
            self.present[self.groups - 1] &= u8::MAX >> (self.groups * LANES - steps.len());
        } else {
            for going in (1..=lanes.len()).rev() {
                let to = spans[going - 1].len;
                if going < LANES {
                    self.present[from..to]
                        .iter_mut()
                        .for_each(|present| *present &= (1 << going) - 1);
                }
                from = to;
            }
        }
    }

    /// Gives the cells that have no observation the `filler` of each feature.
    fn fill_gaps(&mut self, filler: impl Fn(&[Pack]) -> f64) {
        let Some(gaps) = Gaps::among(self.present) else { return };
        let features = self.features.chunks_exact_mut(self.groups);
        vectorised!(self.shape.instructions, simd => for feature in features {
            let filler = filler(feature);
            gaps.fill(simd, feature, filler);
        });
    }

    /// The route of a family that has no vector form.
    fn weigh_one_by_one(&self, job: &Job<'_>, lanes: &mut [Lane<'_>], grid: &mut Grid<'_>) {
        let mut densities = vec![Density::one(); job.shape.states];
        for cell in self.observed() {
            let piece = &mut *lanes[cell % job.shape.lanes()].piece;
            let (sequence, step) = (
                piece.span.sequence,
                piece.span.start + self.steps.start + cell / job.shape.lanes(),
            );
            if let Err(error) = job.data.densities(sequence, step, &mut densities) {
                piece.fault.get_or_insert(Fault::Other(error));
            }
            for (state, density) in densities.iter().enumerate() {
                let mut log = match density {
                    Density::Value(value) if *value >= 0.0 => Paths::Best.floats(*value)[0],
                    Density::Value(_) => f64::NAN,
                    Density::Log(log) => log * LOG2_E,
                };
                if log.is_nan() || log == f64::INFINITY {
                    let error = error!(
                        Observation,
                        "the density is {density:?}, which is negative or not finite; correct the family, or leave the observation out"
                    );
                    piece
                        .fault
                        .get_or_insert(Fault::Other(error.in_sequence(sequence).at_step(step)));
                    log = 0.0;
                }
                *grid.of_state(cell, state) = log;
            }
        }
    }
}
