//! A job's tables, which its [`forward`] and [`backward`] sweeps fill a block at a time.

mod backward;
mod carried;
mod forward;

use std::ops::Range;

pub(super) use self::backward::Swept;
pub(crate) use self::backward::find_betas;
use self::carried::Carried;
pub(crate) use self::forward::score;
use super::Job;
use super::weights::Loaded;
use crate::engine::vector::algebra::to_wide;
use crate::engine::vector::floats::{Scratch, with_scratch};
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::piece::{Fault, Lane};
use crate::engine::vector::shape::Shape;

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
    grid: Grid<'a>,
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
