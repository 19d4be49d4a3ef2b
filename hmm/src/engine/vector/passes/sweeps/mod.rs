//! A job's tables, which its [`forward`] and [`backward`] sweeps fill a block at a time.
//!
//! Tables too large for memory hold one stretch of blocks. The forward sweep then notes where each
//! stretch starts, and goes through it again when it is wanted.

mod backward;
mod carried;
mod forward;
mod transfers;

use std::ops::Range;

pub(super) use self::backward::Swept;
pub(crate) use self::backward::find_betas;
use self::carried::Carried;
pub(crate) use self::forward::score;
pub(crate) use self::transfers::find_transfers;
use super::Job;
use super::weights::Loaded;
use crate::engine::vector::algebra::to_wide;
use crate::engine::vector::floats::{Scratch, with_scratch};
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::piece::{Fault, Lane};
use crate::engine::vector::shape::{Layout, Paths, Shape};

/// A job's tables are best within the first of these sizes in bytes, and must fit the last.
pub(crate) const TABLE_BYTES: [usize; 3] = [1 << 20, 32 << 20, 96 << 20];

/// What a sweep keeps of each block for a later one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Nothing,
    Alpha,
    AlphaAndWeights,
}

pub(super) struct Sweeps<'a> {
    job: &'a Job<'a>,
    len: usize,
    /// The steps in a block.
    block: usize,
    blocks: usize,
    /// The blocks that the tables hold.
    stretch: usize,
    keep: Keep,
    alpha: &'a mut [Pack],
    weighed: &'a mut [Pack],
    /// For each block of α that is kept, a float that is 1 if its rows are plain.
    forms: &'a mut [f64],
    /// Where there are several stretches, the wide prior at the start of each.
    starts: &'a mut [Pack],
    /// The block that was loaded last.
    loaded: Option<usize>,
    /// Room for the row that the forward sweep carries.
    prior: &'a mut [Pack],
    end: &'a mut [Pack],
    /// Room for one wide row.
    spare: &'a mut [Pack],
    plane: &'a mut [Pack],
    grid: Grid<'a>,
}

impl Keep {
    /// The blocks to hold at once, for a job of `len` steps in blocks of `block`.
    #[inline]
    pub(super) fn stretch(self, job: &Job<'_>, len: usize, block: usize) -> usize {
        let alpha = block * job.shape.width();
        let packs = match self {
            Self::Nothing => return 1,
            _ if len <= block => return 1,
            Self::Alpha => alpha + block,
            Self::AlphaAndWeights => alpha + Loaded::size(job, block),
        };
        let [best, good, most] = TABLE_BYTES.map(|bytes| bytes / size_of::<Pack>() / packs);
        let most = match (job.shape.layout, job.shape.paths) {
            (Layout::Lanes, _) => most + 2,
            // Small rows of a lone sequence take less time to find again than to fetch from afar.
            (Layout::Single, Paths::All) if !job.chain.is_dense || job.shape.packs() <= 2 => {
                good / 3
            }
            (Layout::Single, _) => good,
        };
        match len.div_ceil(block) {
            blocks if blocks <= most => blocks,
            // The square root keeps the starts as small as the tables.
            blocks => (best / 4).max((blocks / block).isqrt()).max(1),
        }
    }
}

impl Sweeps<'_> {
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
        let (shape, width, len) = (job.shape, job.shape.width(), lanes[0].len);
        let block = job.block(len);
        let stretch = keep.stretch(job, len, block);
        let alpha = width * len.min(stretch * block);
        let weighed =
            Loaded::size(job, block) * if keep == Keep::AlphaAndWeights { stretch } else { 1 };
        let grid = Grid::size(shape, job.groups(block));
        let (forms, starts) = match keep {
            Keep::Nothing => (0, 0),
            _ if stretch * block >= len => (stretch.div_ceil(LANES), 0),
            _ => (stretch.div_ceil(LANES), width * len.div_ceil(stretch * block)),
        };
        let rows = Carried::size(shape) + 2 * width + shape.packs();
        let packs = alpha + weighed + forms + starts + rows + grid + extra;
        // A sweep that keeps nothing needs only as much as the model does, and seams rely on it.
        let done = with_scratch(packs, keep != Keep::Nothing, |mut scratch| {
            let sweeps = Sweeps {
                job,
                len,
                block,
                blocks: if len <= block { 1 } else { len.div_ceil(block) },
                stretch,
                keep,
                loaded: None,
                forms: scratch.take(forms).as_flattened_mut(),
                starts: scratch.take(starts),
                prior: scratch.take(Carried::size(shape)),
                spare: scratch.take(width),
                end: scratch.take(width),
                plane: scratch.take(shape.packs()),
                grid: Grid::new(shape, job.groups(block), scratch.take(grid)),
                weighed: scratch.take(weighed),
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

    /// The α of the stretch that was kept last, and each lane's last β, once it is set.
    pub(super) fn alpha_and_end(&self) -> (&[Pack], &[Pack]) {
        (self.alpha, self.end)
    }

    fn steps(&self, index: usize) -> Range<usize> {
        index * self.block..self.len.min((index + 1) * self.block)
    }

    /// A block's place in its stretch.
    #[inline]
    fn slot(&self, index: usize) -> usize {
        match self.stretch {
            1 => 0,
            stretch if index < stretch => index,
            stretch => index % stretch,
        }
    }

    /// Where a block's α stands in `alpha`, and its weights in `weighed`.
    #[inline]
    fn places(&self, index: usize) -> (usize, usize) {
        let slot = self.slot(index);
        let weighed =
            if self.keep == Keep::AlphaAndWeights { Loaded::size(self.job, self.block) } else { 0 };
        (slot * self.block * self.job.shape.width(), slot * weighed)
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
