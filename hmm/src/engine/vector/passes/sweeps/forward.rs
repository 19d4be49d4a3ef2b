//! The forward sweep of a job.

use std::ops::Range;

use super::{Keep, Sweeps, widened};
use crate::engine::vector::algebra::{Direction, Forward, Sweep, total};
use crate::engine::vector::passes::Job;
use crate::engine::vector::passes::lookahead::Lookahead;
use crate::engine::vector::passes::weights::Loaded;
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::Shape;
use crate::number::Wide;

/// Rows of α that nobody reads take turns in about this many packs, which stay in the first cache.
const UNREAD_PACKS: usize = 64;

/// The forward sweep alone.
pub(crate) fn score(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    Sweeps::with(job, lanes, Keep::Nothing, 0, |mut sweeps, lanes, _| sweeps.forward(lanes));
}

impl Sweeps<'_> {
    /// Finds each piece's total, and its last α where it has seams.
    pub(crate) fn forward(&mut self, lanes: &mut [Lane<'_>]) {
        let (job, shape) = (self.job, self.job.shape);
        self.carried.reset(&job.chain.start);
        self.end.copy_from_slice(&job.chain.end);
        for (index, lane) in lanes.iter().enumerate() {
            if let Some(alpha) = lane.piece.given_alpha() {
                shape.write(self.carried.row, index, alpha.iter().copied());
            }
            if lane.piece.given_beta().is_some() {
                shape.write(self.end, index, std::iter::repeat_n(Wide::ONE, shape.states));
            }
        }
        let mut running = lanes.len();
        for index in 0..self.len.div_ceil(self.block) {
            let steps = self.steps(index);
            let is_read = self.keep != Keep::Nothing || lanes[running - 1].len <= steps.end;
            let form = self.forward_block(lanes, index, is_read);
            while running > 0 && lanes[running - 1].len <= steps.end {
                let len = lanes[running - 1].len;
                let ending = lanes[..running].partition_point(|lane| lane.len > len)..running;
                running = ending.start;
                self.finish(lanes, ending, form, (steps.start, len - 1));
            }
        }
    }

    /// Weighs a block and fills its α, and gives the shape of those rows.
    #[inline]
    fn forward_block(&mut self, lanes: &mut [Lane<'_>], index: usize, is_read: bool) -> Shape {
        let (job, shape, steps) = (self.job, self.job.shape, self.steps(index));
        let (slot, first) = (self.slot(index), self.first_alpha(steps.start));
        let mut loaded = Loaded::view(job, steps.clone(), &mut self.blocks[slot..]);
        let plain = job.chain.allows_plain && self.carried.try_plain(job.chain.is_full);
        let ahead = Lookahead::after(job, lanes, &steps, self.block);
        loaded.fill(job, lanes, &mut self.grid, plain, ahead);
        self.loaded = Some(steps.start);
        let rows = if is_read {
            steps.len()
        } else {
            steps.len().min(UNREAD_PACKS.div_ceil(shape.packs()))
        };
        let form = self.carried.sweep(plain, &mut loaded, |form, b, prior| {
            let (a, moves) =
                (job.chain.matrix(Direction::Forward, form.plain), self.len - 1 - steps.start);
            let alpha = &mut self.alpha[first..][..rows * form.width()];
            Forward { a, moves, b, prior, alpha }.run(form, self.plane)
        });
        if let Some(plain) = self.forms.get_mut(index) {
            *plain = u8::from(form.plain).into();
        }
        form
    }

    /// Totals the lanes that are `ending` at step `last`, in the block that starts at `first`.
    #[inline]
    fn finish(
        &mut self,
        lanes: &mut [Lane<'_>],
        ending: Range<usize>,
        form: Shape,
        (first, last): (usize, usize),
    ) {
        let (shape, rows) = (self.job.shape, &self.alpha[self.first_alpha(first)..]);
        let alpha = widened(form, rows, last - first, self.spare);
        let [first, second, scale] = total(shape, alpha, self.end);
        for index in ending {
            let piece = &mut *lanes[index].piece;
            piece.total = shape.paths.value([first[index], second[index]], scale[index]);
            if let Some(seams) = &mut piece.seams {
                seams.found_alpha = shape.read(alpha, index);
            }
        }
    }

    /// Where the α of the block that starts at a step stands.
    fn first_alpha(&self, step: usize) -> usize {
        if self.keep == Keep::Nothing { 0 } else { step * self.job.shape.width() }
    }
}
