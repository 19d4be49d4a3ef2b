//! Restarts that train in rounds, with half as many going on after each.

use rand::SeedableRng;

use super::Generator;
use super::runner::{Runner, SAME_OPTIMUM};
use super::starts::Starts;
use crate::emission::{Emission, Sequence, Step};
use crate::model::States;
use crate::{Error, Result, threads};

pub(super) const MOST_RESTARTS: usize = 100_000;

/// The updates of each round but the last, which runs until it converges.
const ROUNDS: [usize; 3] = [12, 18, 36];

/// Below this, differences for each observation are rounding errors that vary with the units.
const NOISE: f64 = 1e-10;

/// What became of a [`Learner`](super::Learner)'s restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restarts {
    /// How many began.
    pub started: usize,
    /// How many reached the best value. If few did, more restarts may find a better one.
    pub reached_best: usize,
    /// How many were given up because others were ahead.
    pub dropped: usize,
    /// How many failed, or narrowed a state to a spike where others did without.
    pub collapsed: usize,
}

impl Restarts {
    pub(super) const ONE: Self = Self { started: 1, reached_best: 1, dropped: 0, collapsed: 0 };
}

/// The runners, by what has become of them.
struct Field<E: Emission, S: States> {
    /// The furthest on and highest first.
    running: Vec<Runner<E, S>>,
    finished: Vec<Runner<E, S>>,
    /// Set aside, unless no other ends in a sound fit.
    flawed: Vec<Runner<E, S>>,
    failures: Vec<Error>,
}

/// The best of `count` restarts.
pub(super) fn run<E: Emission, S: States, Q: Sequence<Step: Step<E::Observation, S::State>>>(
    starts: &Starts<'_, E, S, Q>,
    count: usize,
    seed: u64,
) -> Result<(Runner<E, S>, Restarts)> {
    let mut seeds = Generator::seed_from_u64(seed);
    let entrants = (0..count).map(|number| (number, Generator::from_rng(&mut seeds))).collect();
    let mut field = Field { running: vec![], finished: vec![], flawed: vec![], failures: vec![] };
    field.record(threads::map(true, entrants, |(number, mut rng)| {
        starts.run(number, &starts.draw(number, &mut rng)?, Some(ROUNDS[0]))
    }));
    for round in 1..=ROUNDS.len() {
        // A leader may only be on its way to a spike, and then the next in line takes its place.
        let mut places = count.div_ceil(1 << round);
        let mut waiting = std::mem::take(&mut field.running);
        while places > 0 && !waiting.is_empty() {
            let leaders: Vec<_> = waiting.drain(..places.min(waiting.len())).collect();
            let results =
                threads::map(true, leaders, |x| starts.resume(x, ROUNDS.get(round).copied()));
            places -= results.iter().flatten().filter(|x| !x.is_flawed()).count();
            field.record(results);
        }
        field.running.append(&mut waiting);
    }
    if !field.flawed.is_empty() && !field.finished.iter().any(|runner| starts.is_sound(runner)) {
        field.flawed.sort_by(Runner::best_first);
        let leaders = field.flawed.drain(..count.div_ceil(8).min(field.flawed.len())).collect();
        for result in threads::map(true, leaders, |runner| starts.resume(runner, None)) {
            match result {
                Ok(runner) => field.finished.push(runner),
                Err(error) => field.failures.push(error),
            }
        }
    }
    field.winner(count, |runner| starts.is_sound(runner))
}

impl<E: Emission, S: States> Field<E, S> {
    fn record(&mut self, results: Vec<Result<Runner<E, S>>>) {
        for result in results {
            match result {
                Ok(runner) if runner.is_flawed() => self.flawed.push(runner),
                Ok(runner) if runner.has_finished => self.finished.push(runner),
                Ok(runner) => self.running.push(runner),
                Err(error) => self.failures.push(error),
            }
        }
        self.running.sort_by(|a, b| b.height.total_cmp(&a.height));
    }

    /// The highest of those with the fewest flaws, among the sound ones if there are any.
    fn winner(
        mut self,
        started: usize,
        is_sound: impl Fn(&Runner<E, S>) -> bool,
    ) -> Result<(Runner<E, S>, Restarts)> {
        let all = self.finished.iter();
        let Some(fewest) = all.clone().map(|runner| runner.flaws()).min() else {
            return Err(self.failures.swap_remove(0));
        };
        let has_choice = all.clone().any(|runner| runner.flaws() != fewest);
        let sound = all.clone().filter(|runner| has_choice && is_sound(runner));
        let flaws = sound.map(|runner| runner.flaws()).min().unwrap_or(fewest);
        let level = all.filter(|runner| runner.flaws() == flaws);
        let best = level.clone().map(|x| x.height).fold(f64::NEG_INFINITY, f64::max);
        let first = level.filter(|x| x.height >= best - NOISE).min_by_key(|runner| runner.number);

        let runners = self.finished.iter().chain(&self.running).chain(&self.flawed);
        let is_best = |runner: &&Runner<E, S>| (runner.height - best).abs() <= SAME_OPTIMUM;
        let spiked = runners.clone().filter(|runner| runner.flaws() > flaws && !is_best(runner));
        let restarts = Restarts {
            started,
            reached_best: runners.filter(is_best).count(),
            dropped: self.running.iter().filter(|runner| !is_best(runner)).count(),
            collapsed: self.failures.len() + spiked.count(),
        };
        Ok((first.expect("some runner has those flaws").clone(), restarts))
    }
}
