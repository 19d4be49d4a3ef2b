//! The forward sweep of a job.

use std::ops::Range;

use super::carried::Carried;
use super::{Keep, Sweeps, widened};
use crate::engine::vector::algebra::{Direction, Forward, Sweep, total};
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::passes::lookahead::Lookahead;
use crate::engine::vector::passes::weights::Loaded;
use crate::engine::vector::passes::{Job, short};
use crate::engine::vector::piece::Lane;
use crate::engine::vector::prepared::Prepared;
use crate::engine::vector::shape::{Paths, Shape};
use crate::number::Wide;

/// Rows of α that nobody reads take turns in about this many packs, which stay in the first cache.
const UNREAD_PACKS: usize = 64;

/// The forward sweep alone.
pub(crate) fn score(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    if !short::try_score(job, lanes) {
        Sweeps::with(job, lanes, Keep::Nothing, 0, |mut sweeps, lanes, _| sweeps.forward(lanes));
    }
}

impl Sweeps<'_> {
    /// Finds each piece's total, and its last α where it has seams.
    pub(crate) fn forward(&mut self, lanes: &mut [Lane<'_>]) {
        let (job, shape) = (self.job, self.job.shape);
        let space = std::mem::take(&mut self.prior);
        let mut prior = Carried::new(shape, space);
        prior.reset(&job.chain.start);
        self.end.copy_from_slice(&job.chain.end);
        for (index, lane) in lanes.iter().enumerate() {
            if let Some(alpha) = lane.piece.given_alpha() {
                shape.write(prior.row, index, alpha.iter().copied());
            }
            if lane.piece.given_beta().is_some() {
                shape.write(self.end, index, std::iter::repeat_n(Wide::ONE, shape.states));
            }
        }
        let (mut running, last) = (lanes.len(), self.blocks - 1);
        let last_stretch = if self.keep == Keep::Nothing { last } else { last - self.slot(last) };
        let mut earlier = [0.0; LANES];
        for index in 0..self.blocks {
            let steps = self.steps(index);
            if !self.starts.is_empty() && index.is_multiple_of(self.stretch) {
                if shape.paths == Paths::Best {
                    // Its scale is not whole, so the roundings of one long sum would mount up.
                    let scale = std::mem::take(&mut prior.row[shape.packs()]);
                    earlier.iter_mut().zip(scale).for_each(|(earlier, scale)| *earlier += scale);
                }
                prior.copy_to(
                    &mut self.starts[index / self.stretch * shape.width()..][..shape.width()],
                );
            }
            let is_read = index >= last_stretch || lanes[running - 1].len <= steps.end;
            let form = self.forward_block(lanes, &mut prior, index, is_read);
            while running > 0 && lanes[running - 1].len <= steps.end {
                let len = lanes[running - 1].len;
                let ending = lanes[..running].partition_point(|lane| lane.len > len)..running;
                running = ending.start;
                self.finish(lanes, ending, form, (index, len - 1), &earlier);
            }
        }
        self.prior = space;
    }

    /// Has the tables hold the stretch that ends before step `end`, and gives its first step.
    /// Stretches are asked for last first, after the forward sweep.
    pub(crate) fn recall(&mut self, lanes: &mut [Lane<'_>], end: usize) -> usize {
        if self.starts.is_empty() {
            return 0;
        }
        let (shape, last) = (self.job.shape, (end - 1) / self.block);
        let first = last - self.slot(last);
        if end < self.len {
            let space = std::mem::take(&mut self.prior);
            let mut prior = Carried::new(shape, space);
            prior.reset(shape.row(self.starts, first / self.stretch));
            for index in first..=last {
                self.forward_block(lanes, &mut prior, index, true);
            }
            self.prior = space;
        }
        first * self.block
    }

    /// Weighs a block and fills its α, and gives the shape of those rows.
    #[inline(always)]
    fn forward_block(
        &mut self,
        lanes: &mut [Lane<'_>],
        prior: &mut Carried<'_>,
        index: usize,
        is_read: bool,
    ) -> Shape {
        let plain = self.job.chain.allows_plain && prior.try_plain(self.job.chain.is_full);
        self.load(lanes, index, plain);
        let form = self.advance((self.job.chain, prior), (index, 0), plain, is_read);
        if self.keep != Keep::Nothing {
            self.forms[self.slot(index)] = u8::from(form.plain).into();
        }
        form
    }

    /// Reads and weighs a block, in `plain` rows if they allow.
    #[inline(always)]
    pub(super) fn load(&mut self, lanes: &mut [Lane<'_>], index: usize, plain: bool) {
        let (job, steps, (_, place)) = (self.job, self.steps(index), self.places(index));
        let ahead = Lookahead::after(job, lanes, &steps, self.block);
        Loaded::view(job, steps, &mut self.weighed[place..]).fill(
            job,
            lanes,
            &mut self.grid,
            plain,
            ahead,
        );
        self.loaded = Some(index);
    }

    /// Takes a chain's `prior` through a block that is loaded, but for the steps that are `done`,
    /// and gives the shape of its α.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        (chain, prior): (&Prepared, &mut Carried<'_>),
        (index, done): (usize, usize),
        plain: bool,
        is_read: bool,
    ) -> Shape {
        let (job, steps, (first, place)) = (self.job, self.steps(index), self.places(index));
        let rows = if is_read {
            steps.len()
        } else {
            steps.len().min(UNREAD_PACKS.div_ceil(job.shape.packs()))
        };
        let moves = steps.len() - done - usize::from(steps.end == self.len);
        prior.sweep(
            plain,
            &mut Loaded::view(job, steps, &mut self.weighed[place..]),
            |form, (b, stride), prior| {
                let a = chain.matrix(Direction::Forward, form.plain);
                let alpha = &mut self.alpha[first..][..rows * form.width()];
                Forward { a, moves, b: (&b[done * stride..], stride), prior, alpha }
                    .run(form, self.plane)
            },
        )
    }

    /// Totals the lanes that are `ending` at step `last`, in a block. `earlier` is the scale that
    /// earlier stretches set aside.
    #[inline]
    fn finish(
        &mut self,
        lanes: &mut [Lane<'_>],
        ending: Range<usize>,
        form: Shape,
        (block, last): (usize, usize),
        earlier: &Pack,
    ) {
        let (shape, rows) = (self.job.shape, &self.alpha[self.places(block).0..]);
        let alpha = widened(form, rows, last - block * self.block, self.spare);
        let [first, second, scale] = total(shape, alpha, self.end);
        for index in ending {
            let piece = &mut *lanes[index].piece;
            piece.total =
                shape.paths.value([first[index], second[index]], scale[index] + earlier[index]);
            if let Some(seams) = &mut piece.seams {
                seams.found_alpha = shape.read(alpha, index);
            }
        }
    }
}
