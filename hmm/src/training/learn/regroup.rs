//! Merging two states that share a cluster, to split one that covers two (Ueda and others, 2000).
//!
//! With many states, every restart ends with some such pairs, and no update can undo them. Moves
//! are chosen on the decoded steps, where each state stands as a normal distribution of its points.

use rand::SeedableRng;

use super::Generator;
use super::assignment::moves;
use super::clusters::k_means;
use super::runner::Runner;
use super::sample::{Place, Sample};
use super::starts::Starts;
use crate::emission::{Emission, Label, Sequence, Step};
use crate::model::States;

/// The least variance of a state's standard scores, which keeps repeats from gaining without end.
const LEAST_VARIANCE: f64 = 1e-9;

/// A start that is all but the guess itself.
const FAITHFUL: [f64; 2] = [1e-3, 1e-6];

impl<E: Emission, S: States, Q: Sequence<Step: Step<E::Observation, S::State>>>
    Starts<'_, E, S, Q>
{
    /// A higher runner that such moves lead to, within `sets` of interchangeable states.
    pub(super) fn regrouped(
        &self,
        from: &Runner<E, S>,
        sets: &[Vec<usize>],
    ) -> Option<Runner<E, S>> {
        let (sample, mut best) = (self.sample(), None);
        if sample.has_symbols() || sets.iter().all(|set| set.len() < 3) {
            return None;
        }
        let (count, mut rng) = (self.flat.state_count(), Generator::seed_from_u64(0));
        // Where states do not last, restarts blur into each other, and plain clusters do better.
        if sets[0].len() == count {
            let clusters = k_means(sample.scores(), count, 8, &mut rng);
            let guesses = self.moves_from(clusters, sets, &mut rng);
            best = self.tried(from, &guesses[guesses.len() - 1], &mut rng);
        }
        for _ in 0..count {
            let leader = best.as_ref().unwrap_or(from);
            let Some(decoded) = self.decoded(leader) else { break };
            let guesses = self.moves_from(decoded, sets, &mut rng);
            // All the moves at once are quickest. If they fail, the best may yet gain alone.
            let mut tries =
                guesses[1..].last().into_iter().chain(guesses[..guesses.len() - 1].get(1));
            let Some(higher) = tries.find_map(|guess| self.tried(leader, guess, &mut rng)) else {
                break;
            };
            best = Some(higher);
        }
        best
    }

    /// The likeliest state of each step of the sample.
    fn decoded(&self, runner: &Runner<E, S>) -> Option<Vec<usize>> {
        let paths = runner.fit.model.viterbi_each(self.sequences);
        let state = |at: &Place| Some(paths[at.sequence].as_ref().ok()?.states[at.step].index());
        self.sample().steps.iter().map(state).collect()
    }

    /// A guess, and then what it becomes after each move, for as long as moves gain.
    fn moves_from(
        &self,
        guess: Vec<usize>,
        sets: &[Vec<usize>],
        rng: &mut Generator,
    ) -> Vec<Vec<usize>> {
        let count = self.flat.state_count();
        let next = |guess: &Vec<usize>| {
            let grouping = Grouping::new(self.sample(), guess, count);
            sets.iter().find_map(|set| grouping.improved(set, rng))
        };
        std::iter::successors(Some(guess), next).take(count).collect()
    }

    fn tried(
        &self,
        than: &Runner<E, S>,
        guess: &[usize],
        rng: &mut Generator,
    ) -> Option<Runner<E, S>> {
        self.higher(than, &self.of_guess(guess, self.sample().scores(), FAITHFUL, rng).ok()?)
    }
}

/// A state for each step of a sample, with the sums that score it.
struct Grouping<'a> {
    sample: &'a Sample,
    states: &'a [usize],
    members: Vec<Vec<usize>>,
    spreads: Vec<Spread>,
    /// The moves from each state to each.
    moves: Vec<Vec<f64>>,
}

/// A count of points, and the sum and the sum of squares of each dimension.
#[derive(Clone)]
struct Spread(f64, Vec<[f64; 2]>);

impl<'a> Grouping<'a> {
    fn new(sample: &'a Sample, states: &'a [usize], count: usize) -> Self {
        let (mut members, mut counts) = (vec![Vec::new(); count], vec![vec![0.0; count]; count]);
        states.iter().enumerate().for_each(|(step, &state)| members[state].push(step));
        moves(sample, states).for_each(|(from, to)| counts[from][to] += 1.0);
        let spreads = members.iter().map(|steps| Spread::of(sample, steps)).collect();
        Self { sample, states, members, spreads, moves: counts }
    }

    /// The states after the best merge and split within a set, if those gain.
    fn improved(&self, set: &[usize], rng: &mut Generator) -> Option<Vec<usize>> {
        let splits: Vec<_> = set.iter().filter_map(|&state| self.split(state, rng)).collect();
        let pairs =
            set.iter().flat_map(|&a| set.iter().map(move |&b| (a, b))).filter(|(a, b)| a < b);
        let options = pairs.flat_map(|(a, b)| {
            let loss = self.loss_of_merging(a, b);
            let others = splits.iter().filter(move |split| split.state != a && split.state != b);
            others.map(move |split| (split.gain - loss, a, b, split))
        });
        let (_, kept, freed, split) =
            options.filter(|option| option.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut states = self.states.to_vec();
        self.members[freed].iter().for_each(|&step| states[step] = kept);
        split.leaving.iter().for_each(|&step| states[step] = freed);
        Some(states)
    }

    fn split(&self, state: usize, rng: &mut Generator) -> Option<Split> {
        let (own, new) = (&self.members[state], self.members.len());
        let halves = k_means(&self.sample.scores().select(own.iter().copied()), 2, 8, rng);
        let leaving = Vec::from_iter(own.iter().zip(halves).filter(|x| x.1 == 1).map(|x| *x.0));
        if leaving.len().min(own.len() - leaving.len()) <= self.sample.dimensions() + 1 {
            return None;
        }
        let mut states = self.states.to_vec();
        leaving.iter().for_each(|&step| states[step] = new);
        let gain = Grouping::new(self.sample, &states, new + 1).loss_of_merging(state, new);
        Some(Split { state, gain, leaving })
    }

    /// The log-likelihood of the points and the moves that is lost, less the usual gain of the
    /// parameters that are saved.
    fn loss_of_merging(&self, a: usize, b: usize) -> f64 {
        let [one, other] = [a, b].map(|state| &self.spreads[state]);
        let mut loss = one.score() + other.score() - one.joined(other).score();
        let mut pool = |counts: &[f64], sign: f64| {
            let used = counts.iter().filter(|&&count| count > 0.0);
            let own: f64 = used.clone().map(|count| count * count.ln() - 0.5).sum();
            let all: f64 = used.sum();
            loss += sign * (own - if all > 0.0 { all * all.ln() - 0.5 } else { 0.0 });
        };
        let moves = &self.moves;
        for third in (0..moves.len()).filter(|&state| state != a && state != b) {
            pool(&[moves[a][third], moves[b][third]], 1.0);
            pool(&[moves[third][a], moves[third][b]], 1.0);
        }
        pool(&[moves[a][a], moves[a][b], moves[b][a], moves[b][b]], 1.0);
        pool(&[moves[a].iter().sum(), moves[b].iter().sum()], -1.0);
        loss
    }
}

struct Split {
    state: usize,
    gain: f64,
    leaving: Vec<usize>,
}

impl Spread {
    fn of(sample: &Sample, steps: &[usize]) -> Self {
        let mut sums = vec![[0.0; 2]; sample.dimensions()];
        for point in steps.iter().map(|&step| sample.scores().get(step)) {
            sums.iter_mut().zip(point).for_each(|(sum, x)| *sum = [sum[0] + x, sum[1] + x * x]);
        }
        Self(steps.len() as f64, sums)
    }

    fn joined(&self, other: &Self) -> Self {
        let sums = self.1.iter().zip(&other.1).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]);
        Self(self.0 + other.0, sums.collect())
    }

    /// The log-likelihood of its points, less a constant for each.
    fn score(&self) -> f64 {
        let count = self.0.max(1.0);
        let variance = |[sum, squares]: &[f64; 2]| squares / count - (sum / count).powi(2);
        -0.5 * self.0
            * self.1.iter().map(|sums| variance(sums).max(LEAST_VARIANCE).ln()).sum::<f64>()
    }
}
