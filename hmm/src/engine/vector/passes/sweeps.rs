//! The forward and backward sweeps of a job.

use std::ops::Range;

use super::carried::Carried;
use super::lookahead::Lookahead;
use super::weights::Loaded;
use crate::engine::Source;
use crate::engine::vector::algebra::{
    Backward, Direction, Forward, Sweep, to_plain, to_wide, total,
};
use crate::engine::vector::floats::{Scratch, with_scratch};
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::piece::{Fault, Lane};
use crate::engine::vector::prepared::Prepared;
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::{Kernel, Span};
use crate::number::Wide;

/// What the lanes of a job share.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) data: &'a dyn Source<f64>,
    pub(crate) kernel: Option<&'a Kernel>,
    pub(crate) shape: Shape,
    pub(crate) chain: &'a Prepared,
    /// The spans of the job that comes after.
    pub(crate) next: &'a [Span],
}

impl Job<'_> {
    pub(super) fn features(&self) -> usize {
        self.kernel.map_or(0, Kernel::features)
    }

    /// The packs that the cells of `steps` steps take.
    #[inline]
    pub(super) fn groups(&self, steps: usize) -> usize {
        (steps * self.shape.lanes()).div_ceil(LANES)
    }

    /// The steps in a block, for a job of `len` steps.
    pub(super) fn block(&self, len: usize) -> usize {
        // Sparse chains mostly have wide rows, and too little work to hide a wait for memory.
        let steps = PLANE_PACKS / self.shape.packs() / if self.chain.is_dense { 1 } else { 3 };
        let steps = match (self.shape.layout, self.kernel) {
            (Layout::Single, _) => steps.clamp(64, 256).next_multiple_of(LANES),
            (Layout::Lanes, Some(Kernel::Columns(_))) => {
                // An odd multiple of 4 keeps the features out of one cache set.
                let steps = steps.min(FEATURE_PACKS / self.features().max(1));
                steps.clamp(16, 120).next_multiple_of(8) + 4
            }
            (Layout::Lanes, _) => steps.clamp(16, 128),
        };
        steps.min(len)
    }
}

/// What a sweep keeps of each block for a later one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Nothing,
    Alpha,
    AlphaAndWeights,
}

/// A job's tables, and the sweeps that fill them.
pub(super) struct Sweeps<'a> {
    pub(super) job: &'a Job<'a>,
    len: usize,
    /// The steps in a block.
    pub(super) block: usize,
    keep: Keep,
    alpha: &'a mut [Pack],
    blocks: &'a mut [Pack],
    /// For each block of α that is kept, a float that is 1 if its rows are plain.
    forms: &'a mut [f64],
    /// The first step of the block that was loaded last.
    loaded: Option<usize>,
    carried: Carried<'a>,
    end: &'a mut [Pack],
    /// Room for one wide row.
    spare: &'a mut [Pack],
    plane: &'a mut [Pack],
    pub(super) grid: Grid<'a>,
}

/// One block of a backward sweep. Its rows count from the block's first step.
pub(super) struct Swept<'a> {
    pub(super) loaded: Loaded<'a>,
    /// The shape of the rows below.
    pub(super) shape: Shape,
    /// Empty where the forward sweep kept nothing.
    pub(super) alpha: &'a [Pack],
    pub(super) beta: &'a [Pack],
    pub(super) onward: &'a [Pack],
}

impl<'a> Sweeps<'a> {
    /// Runs `work` with tables for the lanes, and `extra` packs of scratch space. Where there is no
    /// memory for those, each piece gets the error.
    #[inline]
    pub(super) fn with<'l>(
        job: &Job<'_>,
        lanes: &mut [Lane<'l>],
        keep: Keep,
        extra: usize,
        work: impl for<'s> FnOnce(Sweeps<'s>, &mut [Lane<'l>], Scratch<'s>),
    ) {
        let (len, block) = (lanes[0].len, job.block(lanes[0].len));
        let (shape, width) = (job.shape, job.shape.width());
        let alpha = width * if keep == Keep::Nothing { block } else { len };
        let blocks = Loaded::size(job, block)
            * if keep == Keep::AlphaAndWeights { len.div_ceil(block) } else { 1 };
        let grid = Grid::size(shape, job.groups(block));
        let forms = if keep == Keep::Nothing { 0 } else { len.div_ceil(block * LANES) };
        let packs = alpha + blocks + forms + 4 * width + shape.packs() + grid + extra;
        // A sweep that keeps nothing needs only as much as the model does, and seams rely on it.
        let done = with_scratch(packs, keep != Keep::Nothing, |mut scratch| {
            let sweeps = Sweeps {
                job,
                len,
                block,
                keep,
                loaded: None,
                forms: scratch.take(forms).as_flattened_mut(),
                carried: Carried::new(shape, scratch.take(2 * width)),
                spare: scratch.take(width),
                end: scratch.take(width),
                plane: scratch.take(shape.packs()),
                grid: Grid::new(shape, job.groups(block), scratch.take(grid)),
                blocks: scratch.take(blocks),
                alpha: scratch.take(alpha),
            };
            work(sweeps, lanes, scratch)
        });
        if let Err(error) = done {
            lanes.iter_mut().for_each(|lane| {
                lane.piece.fault =
                    Some(Fault::Other(error.clone().in_sequence(lane.piece.span.sequence)))
            });
        }
    }

    /// The scratch space that [`backward`](Self::backward) needs.
    pub(super) fn backward_size(job: &Job<'_>, block: usize) -> usize {
        (2 * block + 1) * job.shape.width()
    }

    /// All of α, once the forward sweep has kept it, and each lane's last β, once it is set.
    pub(super) fn alpha_and_end(&self) -> (&[Pack], &[Pack]) {
        (self.alpha, self.end)
    }

    fn steps(&self, index: usize) -> Range<usize> {
        index * self.block..self.len.min((index + 1) * self.block)
    }

    /// Where a block's weights stand in `blocks`.
    fn slot(&self, index: usize) -> usize {
        if self.keep == Keep::AlphaAndWeights {
            index * Loaded::size(self.job, self.block)
        } else {
            0
        }
    }

    /// Finds each piece's total, and its last α where it has seams.
    pub(super) fn forward(&mut self, lanes: &mut [Lane<'_>]) {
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
            let (steps, slot) = (self.steps(index), self.slot(index));
            let mut loaded = Loaded::view(job, steps.clone(), &mut self.blocks[slot..]);
            let mut plain = job.chain.allows_plain && self.carried.try_plain(job.chain.is_full);
            let ahead = Lookahead::after(job, lanes, &steps, self.block);
            loaded.fill(job, lanes, &mut self.grid, plain, ahead);
            self.loaded = Some(steps.start);
            let alpha = &mut self.alpha
                [if self.keep == Keep::Nothing { 0 } else { steps.start * shape.width() }..];
            let is_read = self.keep != Keep::Nothing || lanes[running - 1].len <= steps.end;
            let mut sweep = |loaded: &Loaded<'_>, prior: &mut [Pack]| {
                let plain = loaded.is_plain();
                // Rows that nobody reads take turns in a space that stays in the first cache.
                let rows =
                    if is_read { steps.len() } else { steps.len().min(1 + 64 / shape.packs()) };
                let alpha = &mut alpha[..rows * shape.with_plain(plain).width()];
                let (a, moves) =
                    (job.chain.matrix(Direction::Forward, plain), self.len - 1 - steps.start);
                Forward { a, moves, b: loaded.weights(shape), prior, alpha }
                    .run(shape.with_plain(plain), self.plane)
            };
            plain = plain && loaded.is_plain() && sweep(&loaded, self.carried.row);
            if plain {
                self.carried.succeed();
            } else {
                self.carried.give_up();
                loaded.widen(shape);
                sweep(&loaded, self.carried.row);
            }
            if let Some(form) = self.forms.get_mut(index) {
                *form = u8::from(plain).into();
            }

            while running > 0 && lanes[running - 1].len <= steps.end {
                let len = lanes[running - 1].len;
                let last =
                    widened(shape.with_plain(plain), alpha, len - 1 - steps.start, self.spare);
                let [first, second, scale] = total(shape, last, self.end);
                while running > 0 && lanes[running - 1].len == len {
                    running -= 1;
                    let piece = &mut *lanes[running].piece;
                    piece.total =
                        shape.paths.value([first[running], second[running]], scale[running]);
                    if let Some(seams) = &mut piece.seams {
                        seams.found_alpha = shape.read(last, running);
                    }
                }
            }
        }
    }

    pub(super) fn set_last_beta(&mut self, lanes: &[Lane<'_>]) {
        self.end.copy_from_slice(&self.job.chain.end);
        for (index, lane) in lanes.iter().enumerate() {
            if let Some(beta) = lane.piece.given_beta() {
                self.job.shape.write(self.end, index, beta.iter().copied());
            }
        }
    }

    /// Hands each block to `visit`, last first, and finds each piece's first β where it has seams.
    pub(super) fn backward<'l>(
        &mut self,
        lanes: &mut [Lane<'l>],
        scratch: &mut Scratch<'_>,
        visit: &mut dyn FnMut(Swept<'_>, &mut [Lane<'l>], &mut Grid<'_>),
    ) {
        let (job, shape, width) = (self.job, self.job.shape, self.job.shape.width());
        let (beta, onward) =
            (scratch.take(self.block * width), scratch.take((self.block + 1) * width));
        self.set_last_beta(lanes);
        self.carried.reset(self.end);
        let allows_plain =
            job.chain.allows_plain && to_plain(shape, self.end, self.spare, job.chain.is_full);
        let mut plain = false;
        for index in (0..self.len.div_ceil(self.block)).rev() {
            let (steps, slot) = (self.steps(index), self.slot(index));
            let plain_alpha = self.forms.get(index).map(|&form| form > 0.0);
            plain = allows_plain && plain_alpha != Some(false) && self.carried.try_plain(true);
            let mut loaded = Loaded::view(job, steps.clone(), &mut self.blocks[slot..]);
            if self.keep != Keep::AlphaAndWeights && self.loaded.take() != Some(steps.start) {
                loaded.fill(job, lanes, &mut self.grid, plain, Lookahead::nothing(job));
            }
            let len =
                |lane: usize| lanes.get(lane % shape.lanes()).map_or(self.len, |lane| lane.len);
            let last = std::array::from_fn(|lane| (len(lane) - 1).wrapping_sub(steps.start));
            let mut sweep = |loaded: &Loaded<'_>, carried: &mut [Pack]| {
                let form = shape.with_plain(loaded.is_plain());
                let (width, end) =
                    (form.width(), if form.plain { &*self.spare } else { &*self.end });
                let next = &mut onward[steps.len() * width..][..width];
                if steps.end == self.len {
                    // Lanes that end earlier run on from here until then, and are ignored.
                    beta[(steps.len() - 1) * width..][..width].copy_from_slice(&end[..width]);
                    next.copy_from_slice(&end[..width]);
                } else {
                    // No scale matters but that between neighbouring rows.
                    carried[width - 1] = [0.0; LANES];
                    next.copy_from_slice(&carried[..width]);
                }
                let (a_back, moves) =
                    (job.chain.matrix(Direction::Backward, form.plain), self.len - 1 - steps.start);
                let in_range =
                    Backward { a_back, moves, last, end, b: loaded.weights(shape), beta, onward }
                        .run(form, self.plane);
                carried[..width].copy_from_slice(&onward[..width]);
                in_range
            };
            plain = plain && loaded.is_plain() && sweep(&loaded, self.carried.row);
            let alpha = if self.keep == Keep::Nothing {
                &mut []
            } else {
                &mut self.alpha[steps.start * width..]
            };
            if plain {
                self.carried.succeed();
            } else {
                self.carried.give_up();
                loaded.widen(shape);
                sweep(&loaded, self.carried.row);
                if plain_alpha == Some(true) {
                    to_wide(shape, alpha, steps.len(), 0.0);
                }
            }
            visit(
                Swept { loaded, shape: shape.with_plain(plain), alpha, beta, onward },
                lanes,
                &mut self.grid,
            );
        }
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(seams) = &mut lane.piece.seams {
                seams.found_beta =
                    shape.read(widened(shape.with_plain(plain), beta, 0, self.spare), index);
            }
        }
    }
}

/// Row `t` of a table, made wide in `spare` if it is plain.
fn widened<'a>(shape: Shape, table: &'a [Pack], t: usize, spare: &'a mut [Pack]) -> &'a [Pack] {
    if !shape.plain {
        return shape.row(table, t);
    }
    spare[..shape.width()].copy_from_slice(shape.row(table, t));
    to_wide(shape, spare, 1, 0.0);
    spare
}

/// A block has planes of about this many packs: enough to repay its fixed costs.
const PLANE_PACKS: usize = 512;

/// A block has no more packs of features than this, which fit the first cache.
const FEATURE_PACKS: usize = 384;

/// The forward sweep alone.
pub(crate) fn score(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    Sweeps::with(job, lanes, Keep::Nothing, 0, |mut sweeps, lanes, _| sweeps.forward(lanes));
}

/// The backward sweep alone.
pub(crate) fn find_betas(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let extra = Sweeps::backward_size(job, job.block(lanes[0].len));
    Sweeps::with(job, lanes, Keep::Nothing, extra, |mut sweeps, lanes, mut scratch| {
        sweeps.backward(lanes, &mut scratch, &mut |_, _, _| {});
    });
}
