//! The total of one short sequence, to which setting up [`Sweeps`](super::sweeps::Sweeps) would
//! add half as much time again.

use super::Job;
use super::lookahead::Lookahead;
use super::weights::Loaded;
use crate::engine::vector::algebra::{Direction, Forward, Sweep};
use crate::engine::vector::floats::with_scratch;
use crate::engine::vector::grid::Grid;
use crate::engine::vector::piece::Lane;
use crate::number::Wide;

/// A longer sequence gains too little.
const MOST_STEPS: usize = 48;

/// Finds the total if the job is one whole, short sequence of few states, and plain floats hold it.
#[inline(always)]
pub(super) fn try_score(job: &Job<'_>, lanes: &mut [Lane<'_>]) -> bool {
    let (shape, len) = (job.shape, lanes[0].len);

    let (true, Some([start, end]), None) =
        (len <= MOST_STEPS, &job.chain.plain_ends, &lanes[0].piece.seams)
    else {
        return false;
    };
    let (groups, mut is_done) = (job.groups(len), false);
    // A plain row is a pack of values and a pack for their scale.
    let sizes = [Grid::size(shape, groups), Loaded::size(job, len), 2 * len, 3];
    let outcome = with_scratch(
        sizes.iter().sum(),
        false,
        #[inline(always)]
        |mut scratch| {
            let mut grid = Grid::new(shape, groups, scratch.take(sizes[0]));
            let mut loaded = Loaded::view(job, 0..len, scratch.take(sizes[1]));
            let (alpha, (prior, plane)) =
                (scratch.take(sizes[2]), scratch.take(sizes[3]).split_at_mut(2));
            loaded.fill(job, lanes, &mut grid, true, Lookahead::nothing(job));
            prior.copy_from_slice(start);
            let a = job.chain.matrix(Direction::Forward, true);
            is_done = loaded.is_plain()
                && Forward { a, moves: len - 1, b: loaded.weights(), prior, alpha }
                    .run(shape.with_plain(true), plane);
            if is_done {
                let (values, scale) = (&alpha[2 * len - 2], alpha[2 * len - 1][0]);
                let total = values
                    .iter()
                    .zip(end[0])
                    .take(shape.states)
                    .map(|(alpha, end)| alpha * end)
                    .sum::<f64>();
                lanes[0].piece.total = Wide::from(total) * shape.paths.scale(scale + end[1][0]);
            }
        },
    );
    outcome.is_ok() && is_done
}
