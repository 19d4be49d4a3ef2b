//! The k likeliest paths.
//!
//! Traced from its end, a path takes the best predecessor at every step but a few: its detours.
//! Each detour costs a ratio that δ gives at once. So every path is an earlier one with one more
//! detour, before all of that one's own, and only the k best such candidates are ever kept.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use num_traits::{One, Zero};

use super::Path;
use crate::emission::{Emission, Step};
use crate::engine::{Decoded, Engine, Number, Probability, ScalarEngine, Source, gaps};
use crate::model::{Hmm, States};
use crate::number::{Ordered, Real, Semiring};
use crate::recursion::{Rows, Trellis, first_best};
use crate::{Result, limits};

/// About what a path and its candidate take besides the states, in words.
const WORDS_PER_PATH: usize = 32;

/// Refuses `k` paths that are past the limit, or the memory that is left.
fn check_room(k: usize, steps: usize) -> Result<()> {
    limits::lists(k, (steps + WORDS_PER_PATH) * size_of::<usize>(), "paths")
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The `k` likeliest paths, best first, or all the possible ones if there are fewer. The first
    /// is [`viterbi`](Self::viterbi)'s.
    ///
    /// # Errors
    /// As for `viterbi`, or so many paths could pass [`TABLE_BYTES`](limits::TABLE_BYTES).
    pub fn best_paths(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        k: usize,
    ) -> Result<Vec<Path<T, S::State>>> {
        let sequences = [sequence];
        let data = self.batch(&sequences);
        self.k_best(&data, k, || self.engine.best_paths(&data).remove(0))
    }

    pub(super) fn k_best(
        &self,
        data: &dyn Source<T>,
        k: usize,
        viterbi: impl FnOnce() -> Result<Decoded<T>>,
    ) -> Result<Vec<Path<T, S::State>>> {
        let (steps, states) = (data.len(0), self.state_count());
        let k = k.min(states.saturating_pow(steps.try_into().unwrap_or(u32::MAX)));
        check_room(k, steps)?;
        let mut paths = vec![viterbi()?];
        if k > 1 {
            // Where rounding breaks a tie, the engine's best path may not be the search's first.
            let mut ceiling = paths[0].probability.value();
            for Found { states, probability, .. } in search(self.engine.scalar(), data, k)? {
                if states != paths[0].states {
                    ceiling = std::cmp::min_by(probability, ceiling, Ordered::compare);
                    let probability = Probability::of(ceiling.clone()).unclamped()?;
                    paths.push(Decoded { states, probability });
                }
            }
        }
        Ok(paths.into_iter().take(k).map(Path::new).collect())
    }
}

/// A path, with its probability and the ratio of that to the best path's.
struct Found<T: Real> {
    states: Vec<usize>,
    probability: T::Wide,
    ratio: T::Wide,
}

/// Up to `k` paths of a possible sequence that is not empty.
fn search<T: Real>(
    engine: &ScalarEngine<T>,
    data: &dyn Source<T>,
    k: usize,
) -> Result<Vec<Found<T>>> {
    let run = |(trellis, size): (Trellis<'_, T::Work>, u64)| {
        let size = size.saturating_mul(4 * k as u64);
        limits::exact_size("the exact paths", size, limits::EXACT_TABLE_BITS)?;
        let delta = trellis.delta()?;
        check_room(k, trellis.len())?;
        Ok(Search::<T>::run(&trellis, &delta, k))
    };
    let mut paths = run(engine.narrowed_trellis(data, 0, engine.columns(1))?)?;
    // Paths beyond a gap that was narrowed are ranked by their true weights.
    if let Some(near) = paths.iter().position(|path| gaps::is_vast(&path.ratio)) {
        paths.truncate(near);
        let mut rest = run(engine.sized_trellis(data, 0, engine.columns(1))?)?;
        let known: BTreeSet<_> = paths.iter().map(|path| &path.states).collect();
        rest.retain(|path| !known.contains(&path.states));
        paths.append(&mut rest);
    }
    Ok(paths)
}

/// The path that follows path `parent` back to `step`, takes `state` there, and then takes the
/// best predecessors. Its probability is `ratio` times the best path's.
#[derive(Clone)]
struct Detour<T: Real> {
    ratio: T::Wide,
    parent: usize,
    step: usize,
    state: usize,
}

impl<T: Real> Ord for Detour<T> {
    /// The likelier comes first.
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |detour: &Self| (detour.parent, detour.step, detour.state);
        other.ratio.compare(&self.ratio).then_with(|| place(self).cmp(&place(other)))
    }
}

impl<T: Real> PartialOrd for Detour<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Real> PartialEq for Detour<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Real> Eq for Detour<T> {}

struct Search<'a, T: Real> {
    trellis: &'a Trellis<'a, T::Work>,
    delta: &'a Rows<T::Work>,
    /// The best candidates, and how many more paths are wanted.
    candidates: BTreeSet<Detour<T>>,
    wanted: usize,
    scores: Vec<(usize, T::Work)>,
}

impl<'a, T: Real> Search<'a, T> {
    fn run(trellis: &'a Trellis<'a, T::Work>, delta: &'a Rows<T::Work>, k: usize) -> Vec<Found<T>> {
        let (candidates, scores) = (BTreeSet::new(), Vec::new());
        let mut search = Self { trellis, delta, candidates, wanted: k - 1, scores };
        let (mut best, one) = (vec![0; trellis.len()], T::Wide::one());
        (0..best.len()).rev().for_each(|t| search.trace(&mut best, t, 0, &one));
        let highest = Probability::<T>::new(trellis.path_probability(&best)).value();
        let from_best: Vec<Detour<T>> = search.candidates.iter().cloned().collect();

        let mut paths = vec![Found { states: best, probability: highest.clone(), ratio: one }];
        while let Some(Detour { ratio, parent, step, state }) = search.candidates.pop_first() {
            search.wanted -= 1;
            let (mut path, best, mut t) = (paths[parent].states.clone(), &paths[0].states, step);
            path[t] = state;
            while t > 0 && path[t] != best[t] {
                t -= 1;
                search.trace(&mut path, t, paths.len(), &ratio);
            }
            // From here back it is the best path, whose few detours that matter are known.
            path[..t].copy_from_slice(&best[..t]);
            for detour in from_best.iter().filter(|detour| detour.step < t) {
                let ratio = ratio.times(&detour.ratio);
                if !search.offer(Detour { ratio, parent: paths.len(), ..*detour }) {
                    break;
                }
            }
            paths.push(Found { states: path, probability: highest.times(&ratio), ratio });
        }
        paths
    }

    /// Gives `path` its best state at step `t`, and offers the others as detours from it.
    fn trace(&mut self, path: &mut [usize], t: usize, parent: usize, ratio: &T::Wide) {
        let mut scores = std::mem::take(&mut self.scores);
        scores.clear();
        self.trellis.choices(self.delta, t, path.get(t + 1).copied()).for_each(|choice| {
            if !choice.1.is_zero() {
                scores.push(choice);
            }
        });
        let choices = scores.iter().map(|(state, score)| (*state, score));
        if let Some((best, top)) = first_best(choices.clone(), |a, b| a.compare(b).is_gt()) {
            path[t] = best;
            for (state, score) in choices.filter(|&(state, _)| state != best) {
                let ratio = ratio.times(&T::quotient(score, top));
                self.offer(Detour { ratio, parent, step: t, state });
            }
        }
        self.scores = scores;
    }

    /// Keeps a candidate if it is among the best, and says whether it was.
    fn offer(&mut self, detour: Detour<T>) -> bool {
        if self.candidates.len() >= self.wanted {
            if self.candidates.last().is_none_or(|worst| *worst < detour) {
                return false;
            }
            self.candidates.pop_last();
        }
        self.candidates.insert(detour)
    }
}
