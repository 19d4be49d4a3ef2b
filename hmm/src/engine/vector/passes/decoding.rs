//! Best paths: the forward sweep keeps δ, and the traceback finds each predecessor again from it.

use fearless_simd::prelude::*;

use super::Job;
use super::output::write_steps;
use super::sweeps::{Keep, Sweeps};
use crate::engine::vector::algebra::with_sized_access;
use crate::engine::vector::lookup::View;
use crate::engine::vector::pack::{LANES, Pack, each_lane, load, splat};
use crate::engine::vector::piece::Lane;
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::vectorised;
use crate::recursion::{Edges, first_best};

/// Writes the best state for each of each piece's own steps.
pub(crate) fn decode(job: &Job<'_>, lanes: &mut [Lane<'_>]) {
    let (shape, len) = (job.shape, lanes[0].len);
    Sweeps::with(job, lanes, Keep::Alpha, len, |mut sweeps, lanes, mut scratch| {
        sweeps.forward(lanes);
        sweeps.set_last_beta(lanes);
        let (delta, end) = sweeps.alpha_and_end();
        let mut last = [(usize::MAX, 0); LANES];
        for (index, lane) in lanes.iter().enumerate() {
            let (delta, end) = (shape.row(delta, lane.len - 1).as_flattened(), end.as_flattened());
            let places = (0..shape.states).map(|state| shape.place(index, state));
            last[index] =
                (lane.len - 1, best(places.map(|place| delta[place] + end[place]).enumerate()));
        }
        let path = scratch.take(len);
        let is_small = shape.layout == Layout::Single && shape.packs() == 1;
        match (shape.layout, (!is_small).then(|| job.chain.log_columns()).flatten()) {
            (Layout::Lanes, Some(columns)) => {
                trace_in_lanes(shape, columns.view(shape.states), delta, &last, path)
            }
            (Layout::Single, Some(columns)) => {
                trace_alone(shape, columns.view(shape.states), delta, last[0].1, path)
            }
            (_, None) => {
                trace_by_edge(shape, job.chain.log_sources(), delta, &last[..lanes.len()], path)
            }
        }
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(seams) = &mut lane.piece.seams {
                seams.found_state = path[0][index].to_bits() as usize;
            }
        }
        write_steps(shape, lanes, (0..len, 1), path, |state| state.to_bits() as usize);
    });
}

#[inline(always)]
fn best(scores: impl Iterator<Item = (usize, f64)>) -> usize {
    first_best(scores, |score, best| score > best).map_or(0, |(state, _)| state)
}

/// qₜ = argmaxᵢ δₜ(i) + log a(i, qₜ₊₁), from each lane's `last` step and state. States go in the
/// bits of `path`.
fn trace_by_edge(
    shape: Shape,
    sources: &Edges<f64>,
    delta: &[Pack],
    last: &[(usize, usize)],
    path: &mut [Pack],
) {
    let mut states = [0; LANES];
    for (t, (delta, path)) in delta.chunks_exact(shape.width()).zip(path).enumerate().rev() {
        // Lanes take turns, so that each one's wait for its last state overlaps the others' work.
        for (lane, &(step, state)) in last.iter().enumerate().filter(|(_, (step, _))| t <= *step) {
            let scores = sources
                .row(states[lane])
                .map(|(from, log)| (from, delta.as_flattened()[shape.place(lane, from)] + log));
            states[lane] = if t == step { state } else { best(scores) };
            path[lane] = f64::from_bits(states[lane] as u64);
        }
    }
}

/// The same for all the lanes at once.
fn trace_in_lanes(
    shape: Shape,
    columns: View<'_>,
    delta: &[Pack],
    last: &[(usize, usize); LANES],
    path: &mut [Pack],
) {
    let (last_step, last_state) =
        (last.map(|(step, _)| step as f64), last.map(|(_, state)| f64::from_bits(state as u64)));
    let first_end = last.iter().fold(usize::MAX, |first, (step, _)| first.min(*step));
    with_sized_access!(shape, access => {
        let (states, mut state) = (access.packs(), access.splat(0.0));
        for (t, (delta, path)) in delta.chunks_exact(states + 1).zip(path).enumerate().rev() {
            let (mut best, mut predecessor) = (access.splat(f64::NEG_INFINITY), access.splat(0.0));
            columns.for_each_state(state, delta[..states].iter().enumerate(), #[inline(always)] |(from, delta), log| {
                let score = access.load(delta) + log;
                predecessor = score.simd_gt(best).select(access.splat(f64::from_bits(from as u64)), predecessor);
                best = best.max(score);
            });
            state = predecessor;
            if t >= first_end {
                state = access.load(&last_step).simd_eq(t as f64).select(access.load(&last_state), state);
            }
            *path = *state;
        }
    });
}

/// The same for a single sequence, eight states at a time.
fn trace_alone(
    shape: Shape,
    columns: View<'_>,
    delta: &[Pack],
    mut state: usize,
    path: &mut [Pack],
) {
    let rows = delta.chunks_exact(shape.width()).zip(&mut *path).rev();
    vectorised!(shape.instructions, simd => for (before, (delta, path)) in rows.enumerate() {
        if before > 0 {
            let (mut best, mut sources) = (splat(simd, f64::NEG_INFINITY), splat(simd, 0.0));
            let mut first = load(simd, &each_lane!(lane => lane as f64));
            for (delta, log) in delta.iter().zip(columns.row(f64::from_bits(state as u64))) {
                let score = load(simd, delta) + load(simd, log);
                sources = score.simd_gt(best).select(first, sources);
                (best, first) = (best.max(score), first + LANES as f64);
            }
            let source = best.simd_eq(best.reduce_max()).select(sources, splat(simd, f64::MAX));
            state = (source.reduce_min() as usize).min(shape.states - 1);
        }
        path[0] = f64::from_bits(state as u64);
    });
}
