//! The backward sweep of a job.

use super::carried::Carried;
use super::{Keep, Sweeps, widened};
use crate::engine::vector::algebra::{Backward, Direction, Sweep, to_plain, to_wide};
use crate::engine::vector::floats::Scratch;
use crate::engine::vector::grid::Grid;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::passes::Job;
use crate::engine::vector::passes::lookahead::Lookahead;
use crate::engine::vector::passes::weights::Loaded;
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::Shape;

/// One block of a backward sweep. Its rows count from the block's first step.
pub(crate) struct Swept<'a> {
    pub(crate) loaded: Loaded<'a>,
    /// The shape of the rows below.
    pub(crate) shape: Shape,
    /// Empty where the forward sweep kept nothing.
    pub(crate) alpha: &'a [Pack],
    pub(crate) beta: &'a [Pack],
    pub(crate) onward: &'a [Pack],
}

/// The backward sweep alone.
pub(crate) fn find_betas(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let extra = Sweeps::backward_size(job, job.block(lanes[0].len));
    Sweeps::with(job, lanes, Keep::Nothing, extra, |mut sweeps, lanes, mut scratch| {
        sweeps.backward(lanes, &mut scratch, &mut |_, _, _| {});
    });
}

impl Sweeps<'_> {
    /// The scratch space that [`backward`](Self::backward) needs.
    pub(crate) fn backward_size(job: &Job<'_>, block: usize) -> usize {
        (2 * block + 2) * job.shape.width() + Carried::size(job.shape)
    }

    pub(crate) fn set_last_beta(&mut self, lanes: &[Lane<'_>]) {
        self.end.copy_from_slice(&self.job.chain.end);
        for (index, lane) in lanes.iter().enumerate() {
            if let Some(beta) = lane.piece.given_beta() {
                self.job.shape.write(self.end, index, beta.iter().copied());
            }
        }
    }

    /// Hands each block to `visit`, last first, and finds each piece's first β where it has seams.
    pub(crate) fn backward<'l>(
        &mut self,
        lanes: &mut [Lane<'l>],
        scratch: &mut Scratch<'_>,
        visit: &mut dyn FnMut(Swept<'_>, &mut [Lane<'l>], &mut Grid<'_>),
    ) {
        let (job, shape, width) = (self.job, self.job.shape, self.job.shape.width());
        let (beta, onward) =
            (scratch.take(self.block * width), scratch.take((self.block + 1) * width));
        self.set_last_beta(lanes);
        let mut carried = Carried::new(shape, scratch.take(Carried::size(shape)));
        let plain_end = scratch.take(width);
        carried.reset(self.end);
        let allows_plain =
            job.chain.allows_plain && to_plain(shape, self.end, plain_end, job.chain.is_full);
        let (mut form, mut held) = (shape, self.len);
        for index in (0..self.blocks).rev() {
            let (steps, (first, place)) = (self.steps(index), self.places(index));
            if self.keep != Keep::Nothing && steps.end == held {
                held = self.recall(lanes, held);
            }
            let plain_alpha = self.forms.get(self.slot(index)).map(|&form| form > 0.0);
            let plain = allows_plain && plain_alpha != Some(false) && carried.try_plain(true);
            let mut loaded = Loaded::view(job, steps.clone(), &mut self.weighed[place..]);
            if self.keep != Keep::AlphaAndWeights && self.loaded.take() != Some(index) {
                loaded.fill(job, lanes, &mut self.grid, plain, Lookahead::nothing(job));
            }
            let len =
                |lane: usize| lanes.get(lane % shape.lanes()).map_or(self.len, |lane| lane.len);
            let last = std::array::from_fn(|lane| (len(lane) - 1).wrapping_sub(steps.start));
            form = carried.sweep(plain, &mut loaded, |form, (b, _), carried| {
                let (width, end) =
                    (form.width(), if form.plain { &*plain_end } else { &*self.end });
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
                    Backward { a_back, moves, last, end, b, beta, onward }.run(form, self.plane);
                carried[..width].copy_from_slice(&onward[..width]);
                in_range
            });
            let alpha = if self.keep == Keep::Nothing { &mut [] } else { &mut self.alpha[first..] };
            if plain_alpha == Some(true) && !form.plain {
                to_wide(shape, alpha, steps.len(), 0.0);
            }
            visit(Swept { loaded, shape: form, alpha, beta, onward }, lanes, &mut self.grid);
        }
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(seams) = &mut lane.piece.seams {
                seams.found_beta = shape.read(widened(form, beta, 0, self.spare), index);
            }
        }
    }
}
