//! The forward sweep from every state at once, for chains that do not forget where they started.

use std::iter::repeat_n;

use super::carried::Carried;
use super::{Keep, Sweeps, widened};
use crate::engine::vector::algebra::Frames;
use crate::engine::vector::pack::{Pack, VAST_EXPONENT};
use crate::engine::vector::passes::Job;
use crate::engine::vector::passes::weights::Loaded;
use crate::engine::vector::piece::Lane;
use crate::engine::vector::prepared::Prepared;
use crate::number::Wide;

/// The sweep from one state, over only the states that it can reach.
struct Run<'a> {
    chain: &'a Prepared,
    prior: Carried<'a>,
    frames: Option<Frames<'a>>,
    /// The steps of this block that frames have taken it through.
    done: usize,
}

/// Finds each piece's transfer. All its runs share each block's weights.
pub(crate) fn find_transfers(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let (states, size) = (job.shape.states, Carried::size(job.shape));
    let extra = states * size + Frames::scratch(job.shape);
    Sweeps::with(job, lanes, Keep::Nothing, extra, |mut sweeps, lanes, mut scratch| {
        let run = |from: usize| {
            let chain = job.chain.tail(from);
            let (shape, own) = (chain.shape, from + chain.shape.states - states);
            let mut prior = Carried::new(shape, scratch.take(Carried::size(shape)));
            prior.reset(&chain.start);
            // Spare lanes too, since an empty row takes the slow way through each step.
            for index in 0..shape.lanes() {
                if from > 0 || lanes.get(index).is_none_or(|lane| lane.piece.overlap() > 0) {
                    shape.write(prior.row, index, repeat_n(Wide::ZERO, own).chain([Wide::ONE]));
                }
            }
            Run { chain, prior, frames: chain.frames(), done: 0 }
        };
        let mut runs: Vec<Run<'_>> = (0..states).map(run).collect();
        let scratch = scratch.take(Frames::scratch(job.shape));
        for index in 0..sweeps.blocks {
            sweeps.transfer(lanes, &mut runs, index, scratch);
        }
    });
}

impl Sweeps<'_> {
    fn transfer(
        &mut self,
        lanes: &mut [Lane<'_>],
        runs: &mut [Run<'_>],
        index: usize,
        scratch: &mut [Pack],
    ) {
        let (states, steps) = (self.job.shape.states, self.steps(index));
        let is_read = lanes[lanes.len() - 1].len <= steps.end;
        let in_frames = !is_read && runs[0].frames.is_some();
        let plain = runs[0].frames.is_none()
            && runs
                .iter_mut()
                .all(|run| run.chain.allows_plain && run.prior.try_plain(run.chain.is_full));
        self.load(lanes, index, plain || in_frames);
        let loaded = Loaded::view(self.job, steps.clone(), self.weighed);
        for run in &mut *runs {
            run.done = match &mut run.frames {
                Some(frames) if in_frames && loaded.is_plain() => {
                    frames.sweep(loaded.weights(), run.prior.row, scratch)
                }
                _ => 0,
            };
        }
        for Run { chain, prior, done, .. } in runs.iter_mut().filter(|run| run.done < steps.len()) {
            let (form, shape) =
                (self.advance((chain, prior), (index, *done), plain, is_read), chain.shape);
            if !is_read {
                continue;
            }
            for (lane, Lane { len, piece, .. }) in lanes.iter_mut().enumerate() {
                let (true, Some(seams)) = (steps.contains(&(*len - 1)), &mut piece.seams) else {
                    continue;
                };
                let alpha = widened(form, self.alpha, *len - 1 - steps.start, self.spare);
                let values = (0..shape.states).map(|state| shape.get(alpha, lane, state));
                let scale = alpha[shape.width() - 1][lane];
                // A vast scale would round the exponents by which one start differs from another.
                if scale.abs() < VAST_EXPONENT || values.clone().all(|value| value == 0.0) {
                    let scale = shape.paths.scale(scale);
                    seams.transfer.reserve_exact(states * states - seams.transfer.len());
                    seams.transfer.extend(repeat_n(Wide::ZERO, states - shape.states));
                    seams.transfer.extend(values.map(|value| value * scale));
                }
            }
        }
    }
}
