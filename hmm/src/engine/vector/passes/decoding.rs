//! Best paths: the forward sweep keeps δ, and the traceback finds each predecessor again from it.
//!
//! qₜ = argmaxᵢ δₜ(i) + log a(i, qₜ₊₁)

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::Job;
use super::output::write_steps;
use super::sweeps::{Keep, Sweeps};
use crate::engine::vector::algebra::{Access, with_sized_access};
use crate::engine::vector::lookup::{Lookup, View};
use crate::engine::vector::pack::{LANES, Pack, Vector};
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::Shape;
use crate::recursion::{Edges, first_best};

/// For each lane, the step of a stretch at which it ends, and its state there. A lane that goes on
/// has a step past the stretch, and its state just after it.
type Ends = [(usize, usize); LANES];

/// Writes the best state for each of each piece's own steps.
pub(crate) fn decode(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let (shape, len) = (job.shape, lanes[0].len);
    let block = job.block(len);
    let longest = len.min(Keep::Alpha.stretch(job, len, block) * block);
    Sweeps::with(job, lanes, Keep::Alpha, longest, |mut sweeps, lanes, mut scratch| {
        sweeps.forward(lanes);
        sweeps.set_last_beta(lanes);
        // States go in the bits of its floats.
        let (path, mut steps) = (scratch.take(longest), len..len);
        while steps.start > 0 {
            steps = sweeps.recall(lanes, steps.start)..steps.start;
            let (delta, end) = sweeps.alpha_and_end();
            let (delta, end) = (&delta[..steps.len() * shape.width()], end.as_flattened());
            let mut ends = [(usize::MAX, 0); LANES];
            for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| lane.len > steps.start)
            {
                let last = lane.len - 1 - steps.start;
                let state = if last < steps.len() {
                    let delta = shape.row(delta, last).as_flattened();
                    let places = (0..shape.states).map(|state| shape.place(index, state));
                    best(places.map(|place| delta[place] + end[place]).enumerate())
                } else {
                    path[0][index].to_bits() as usize
                };
                ends[index] = (last, state);
            }
            match job.chain.log_columns() {
                Some(columns) => trace_dense(shape, columns, delta, &ends, path),
                None => {
                    trace_sparse(shape, job.chain.log_sources(), delta, &ends[..lanes.len()], path)
                }
            }
            write_steps(shape, lanes, (steps.clone(), 1), path, |state| state.to_bits() as usize);
        }
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(seams) = &mut lane.piece.seams {
                seams.found_state = path[0][index].to_bits() as usize;
            }
        }
    });
}

#[inline(always)]
fn best(scores: impl Iterator<Item = (usize, f64)>) -> usize {
    first_best(scores, |score, best| score > best).map_or(0, |(state, _)| state)
}

/// Looks only along the edges into each lane's state.
fn trace_sparse(
    shape: Shape,
    sources: &Edges<f64>,
    delta: &[Pack],
    ends: &[(usize, usize)],
    path: &mut [Pack],
) {
    let mut states: [usize; LANES] =
        std::array::from_fn(|lane| ends.get(lane).map_or(0, |end| end.1));
    for (t, (delta, path)) in delta.chunks_exact(shape.width()).zip(path).enumerate().rev() {
        // Lanes take turns, so that each one's wait for its last state overlaps the others' work.
        for (lane, &(step, state)) in ends.iter().enumerate().filter(|(_, (step, _))| t <= *step) {
            let scores = sources
                .row(states[lane])
                .map(|(from, log)| (from, delta.as_flattened()[shape.place(lane, from)] + log));
            states[lane] = if t == step { state } else { best(scores) };
            path[lane] = f64::from_bits(states[lane] as u64);
        }
    }
}

/// Looks at every state, a pack at a time.
fn trace_dense(shape: Shape, columns: &Lookup, delta: &[Pack], ends: &Ends, path: &mut [Pack]) {
    let first_end = ends.iter().fold(usize::MAX, |first, (step, _)| first.min(*step));
    let (last_step, last_state) =
        (ends.map(|(step, _)| step as f64), ends.map(|(_, state)| f64::from_bits(state as u64)));
    with_sized_access!(shape, access => {
        let (packs, mut state) = (access.packs(), access.load(&last_state));
        let columns = columns.view(packs * if access.is_single() { LANES } else { 1 });
        for (t, (delta, path)) in delta.chunks_exact(packs + 1).zip(path).enumerate().rev() {
            state = predecessor(access, columns, &delta[..packs], state);
            if t >= first_end {
                state = access.load(&last_step).simd_eq(t as f64).select(access.load(&last_state), state);
            }
            *path = *state;
        }
    });
}

/// The lowest of the best states before `state`. A single sequence has its states in the first lane.
#[inline(always)]
fn predecessor<S: Simd, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    columns: View<'_>,
    delta: &[Pack],
    state: Vector<S>,
) -> Vector<S> {
    let (simd, mut best) = (access.simd, access.splat(f64::NEG_INFINITY));
    let mut sources = u64x8::from_fn(simd, |lane| if SINGLE { lane as u64 } else { 0 });
    let mut chosen = sources;
    columns.for_each_pack::<_, _, SINGLE>(
        simd,
        &state,
        delta,
        #[inline(always)]
        |delta, log| {
            let score = access.load(delta) + log;
            (chosen, best) = (score.simd_gt(best).select(sources, chosen), best.max(score));
            sources += if SINGLE { LANES as u64 } else { 1 };
        },
    );
    if SINGLE {
        let tied = best.simd_eq(best.reduce_max());
        let lowest = match PACKS {
            1 => tied.to_bitmask().trailing_zeros().into(),
            _ => tied.select(chosen, u64x8::splat(simd, u64::MAX)).reduce_min(),
        };
        // Paths mostly stay, and behind a branch the next step need not wait to learn that.
        if lowest == state[0].to_bits() {
            return state;
        }
        chosen = u64x8::splat(simd, std::hint::black_box(lowest));
    }
    chosen.bitcast()
}
