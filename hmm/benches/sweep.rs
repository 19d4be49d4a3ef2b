//! Looks for cliffs: varies one thing at a time, and prints the cost of an observation as CSV.
//!
//! `cargo bench --bench sweep [-- SERIES[=X]...]`, on one thread. `peers/plot.py` draws the result.

mod common;

use hmm::Result;
use hmm::emission::Step;
use hmm::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[derive(Clone, Copy)]
enum Topology {
    /// Every transition, of which those to states past the next have this weight.
    Dense(f64),
    LeftToRight,
}

#[derive(Clone)]
struct Case {
    states: usize,
    topology: Topology,
    /// The size of the alphabet, or 0 for Gaussian emissions.
    symbols: usize,
    lengths: Vec<usize>,
    missing: f64,
    outliers: f64,
}

impl Case {
    fn new(states: usize, sequences: usize, len: usize) -> Self {
        Self {
            states,
            topology: Topology::Dense(1.0),
            symbols: 0,
            lengths: vec![len; sequences],
            missing: 0.0,
            outliers: 0.0,
        }
    }

    /// A batch of some milliseconds' work.
    fn batch(states: usize) -> Self {
        Self::new(states, (2048 / states).next_multiple_of(8), 100)
    }

    fn model<E: Emission<Number = f64>>(
        &self,
        rng: &mut Xoshiro256PlusPlus,
        emissions: Vec<E>,
    ) -> Result<Hmm<E>> {
        let states = self.states;
        let mut weight = |from: usize, to: usize| match self.topology {
            _ if to == from => 4.0,
            _ if to == from + 1 => 0.5,
            Topology::Dense(_) if to == 0 && from + 1 == states => 0.5,
            Topology::Dense(weight) => weight * rng.random_range(0.1..0.5),
            Topology::LeftToRight => 0.0,
        };
        let rows = (0..states)
            .map(|from| hmm::normalise((0..states).map(|to| weight(from, to)).collect()));
        let starts = |state| {
            if state == 0 || matches!(self.topology, Topology::Dense(_)) { 1.0 } else { 0.0 }
        };
        Hmm::from_rows(
            hmm::normalise((0..states).map(starts).collect())?,
            rows.collect::<Result<_>>()?,
            emissions,
        )
    }

    fn time(&self, series: &str, x: f64) -> Result<()> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        if self.symbols > 0 {
            let mut row =
                |_| hmm::normalise((0..self.symbols).map(|_| rng.random_range(0.1..1.0)).collect());
            let emissions = (0..self.states).map(|state| Categorical::new(row(state)?));
            let emissions = emissions.collect::<Result<_>>()?;
            let model = self.model(&mut rng, emissions)?;
            return self.time_on((series, x), model, || rng.random_range(0..self.symbols));
        }
        let mean = |state| 8.0 * state as f64 / self.states as f64;
        let emissions = (0..self.states).map(|state| Gaussian::new(mean(state), 1.0));
        let model = self.model(&mut rng, emissions.collect::<Result<_>>()?)?;
        self.time_on((series, x), model, || {
            let scale = if rng.random_bool(self.outliers) { 1e4 } else { 1.0 };
            let value = scale * rng.random_range(-1.0..9.0);
            (!rng.random_bool(self.missing)).then_some(value)
        })
    }

    fn time_on<E: Emission<Number = f64>, X: Step<E::Observation, usize>>(
        &self,
        (series, x): (&str, f64),
        model: Hmm<E>,
        mut step: impl FnMut() -> X,
    ) -> Result<()> {
        let model = model.on(common::instructions());
        let sequences: Vec<Vec<_>> =
            self.lengths.iter().map(|&len| (0..len).map(|_| step()).collect()).collect();
        // The first repeats of a long case wait for fresh memory.
        let steps = self.lengths.iter().sum::<usize>() as f64;
        let seconds = if steps < 1e6 { 0.15 } else { 1.2 };
        for op in common::operations() {
            match common::time(op, seconds, &model, &sequences) {
                Ok((seconds, _)) => println!("{series},{x:e},{op},{:.2}", seconds * 1e9 / steps),
                Err(error) => eprintln!("{series} at {x}, {op}: {error}"),
            }
        }
        Ok(())
    }
}

fn series() -> Vec<(&'static str, Vec<(f64, Case)>)> {
    fn over(
        values: impl IntoIterator<Item = usize>,
        case: impl Fn(usize) -> Case,
    ) -> Vec<(f64, Case)> {
        values.into_iter().map(|value| (value as f64, case(value))).collect()
    }
    let sizes = || (1..=70).chain([96, 128, 129, 200, 256, 257, 500, 1000]);
    let few_sizes = || [2, 3, 4, 5, 6, 8, 9, 12, 16, 17, 32, 64];
    let lengths = || (0..=20).flat_map(|power| [1 << power, 3 << power]);
    let left_to_right = |case| Case { topology: Topology::LeftToRight, ..case };
    let symbolic = |states| Case { symbols: 4, ..Case::batch(states) };
    let long_symbolic = |states| Case { symbols: 4, ..Case::new(states, 1, 50_000) };
    let million = |states| Case::new(states, 1, 1_000_000);
    let shares = |case: fn(f64) -> Case| {
        [0.0, 1e-4, 1e-3, 0.01, 0.1, 0.5, 0.9].map(|share| (share, case(share))).into()
    };
    let decayed = |states| {
        let case =
            |weight| (weight, Case { topology: Topology::Dense(weight), ..Case::batch(states) });
        [1.0, 1e-10, 1e-50, 1e-100, 1e-200, 1e-300, 1e-310, 1e-320].map(case).into()
    };
    let uneven =
        |long: usize| Case { lengths: [vec![long], vec![10; 1000]].concat(), ..Case::batch(4) };
    vec![
        ("states", over(sizes(), Case::batch)),
        ("states left to right", over(sizes(), |states| left_to_right(Case::batch(states)))),
        ("states with symbols", over(few_sizes(), symbolic)),
        (
            "states left to right with symbols",
            over(few_sizes(), |states| left_to_right(symbolic(states))),
        ),
        ("states in one short sequence", over(sizes(), |states| Case::new(states, 1, 100))),
        ("states in one long sequence", over(few_sizes(), |states| Case::new(states, 1, 50_000))),
        (
            "states left to right in one long sequence",
            over(few_sizes(), |states| left_to_right(Case::new(states, 1, 50_000))),
        ),
        ("states with symbols in one long sequence", over(few_sizes(), long_symbolic)),
        (
            "states left to right with symbols in one long sequence",
            over(few_sizes(), |states| left_to_right(long_symbolic(states))),
        ),
        ("states in a million steps", over(few_sizes().into_iter().take(9), million)),
        (
            "states left to right in a million steps",
            over(few_sizes().into_iter().take(9), |states| left_to_right(million(states))),
        ),
        (
            "symbols over 8 states",
            over([2, 4, 7, 8, 9, 16, 20, 64, 256, 1000], |symbols| Case {
                symbols,
                ..Case::new(8, 1000, 100)
            }),
        ),
        ("sequences over 4 states", over(1..=33, |count| Case::new(4, count, 200))),
        ("sequences over 32 states", over(1..=33, |count| Case::new(32, count, 200))),
        ("length of one sequence", over(lengths(), |len| Case::new(4, 1, len))),
        ("length of 1000 sequences", over(lengths().take(18), |len| Case::new(4, 1000, len))),
        ("length of one among 1000 short", over(lengths().skip(6).take(30), uneven)),
        ("share missing", shares(|missing| Case { missing, ..Case::batch(4) })),
        ("share of outliers", shares(|outliers| Case { outliers, ..Case::batch(4) })),
        ("least transitions over 4 states", decayed(4)),
        ("least transitions over 32 states", decayed(32)),
    ]
}

fn main() -> Result<()> {
    let wanted = common::arguments();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can start");
    println!("series,x,op,ns_per_observation");
    for (name, cases) in series() {
        let is_wanted = |x: f64| {
            let is_named = |wanted: &String| *wanted == name || *wanted == format!("{name}={x}");
            wanted.is_empty() || wanted.iter().any(is_named)
        };
        let mut cases = cases.iter().filter(|(x, _)| is_wanted(*x));
        pool.install(|| cases.try_for_each(|(x, case)| case.time(name, *x)))?;
    }
    Ok(())
}
