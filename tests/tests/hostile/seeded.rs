//! Seeded hostile models, against the oracle and against `Exact`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hmm::emission::*;
use rayon::prelude::*;

use crate::chain::Chain;
use crate::families::Family;
use crate::random::Random;
use crate::scene::Scene;
use crate::sequences::draw_batch;
use crate::trial::{Report, check, check_threads};

type Play = fn(Plan, &mut Random) -> Report;

/// Each family, with its share of the scenes.
const FAMILIES: &[(Play, f64)] = &[
    (play::<Categorical>, 36.0),
    (play::<Gaussian>, 22.0),
    (play::<DiagonalGaussian>, 6.0),
    (play::<Poisson>, 6.0),
    (play::<FullGaussian>, 3.0),
    (play::<Mixture<Gaussian>>, 4.0),
    (play::<Bernoulli>, 3.0),
    (play::<Binomial>, 1.5),
    (play::<Multinomial>, 1.5),
    (play::<NegativeBinomial>, 1.0),
    (play::<Exponential>, 2.0),
    (play::<Gamma>, 1.0),
    (play::<LogNormal>, 1.5),
    (play::<StudentT>, 1.0),
    (play::<VonMises>, 1.0),
    (play::<Regression>, 1.5),
    (play::<Supplied>, 3.0),
    (play::<(Gaussian, Poisson)>, 2.0),
    (play::<ZeroInflated<Poisson>>, 1.5),
    (play::<Either<Exponential, Gaussian>>, 1.5),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Size {
    Small,
    /// Up to 20 states, and enough ragged sequences to fill lanes.
    Batch,
    ManyStates,
    /// Long enough to be cut into pieces.
    Long,
    /// Enough work to share between threads.
    Crowd,
}

#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// Against the oracle, and this share of the small cases in `Exact` too.
    Accuracy {
        exact: f64,
    },
    Threads,
}

/// A scene: emissions and values that some cases share, since their densities are slow to find.
#[derive(Clone, Copy)]
struct Plan {
    seed: u64,
    size: Size,
    check: Check,
    cases: usize,
}

fn play<E: Family>(plan: Plan, random: &mut Random) -> Report {
    let states = match plan.size {
        Size::Small => random.pick(&[1, 2, 2, 2, 3, 3, 4]),
        Size::Batch => random.among(1..=20),
        Size::ManyStates => random.pick(&[21, 31, 57, 63, 121]) + random.below(11),
        Size::Long | Size::Crowd => random.pick(&[1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 17]),
    };
    let (emissions, values) = E::draw(random, states);
    let (scene, mut report) = (Scene::new(emissions, values), Report::default());
    for case in 0..plan.cases {
        let (count, lengths) = match plan.size {
            Size::Small => (random.among(1..=3), 1..=random.pick(&[3, 8])),
            Size::Batch => (random.among(1..=20), 1..=random.pick(&[4, 12, 12, 80 / states + 20])),
            Size::ManyStates => (random.pick(&[1, 1, 2, 5, 9]), 1..=random.pick(&[12, 12, 40])),
            Size::Long => (random.pick(&[1, 1, 1, 2, 3]), 2000..=2000 + 30_000 / states),
            Size::Crowd => (random.among(100..=1000), 1..=random.pick(&[20, 100])),
        };
        let chain = Chain::draw(random, states);
        let runs = draw_batch(random, (&chain, &scene.densities), count, lengths);
        let exact = matches!(plan.check, Check::Accuracy { exact } if random.chance(exact));
        let verdict = catch_unwind(AssertUnwindSafe(|| match plan.check {
            Check::Threads => check_threads(&scene, &chain, &runs),
            _ => check(&scene, &chain, &runs, exact && plan.size == Size::Small, &mut report),
        }));
        report.count("cases", 1u8);
        if let Err(complaint) = verdict.unwrap_or_else(|_| Err("it panicked".into())) {
            let lengths: Vec<_> = runs.iter().map(|run| run.values.len()).take(20).collect();
            let mut failure = format!(
                "HMM_SEED={} HMM_CASES={}: {}, {states} states, lengths {lengths:?}\n  {complaint}",
                plan.seed,
                case + 1,
                scene.emissions[0].parameters().family,
            );
            if states <= 5 {
                failure += &format!("\n  {chain:?}\n  {:?}\n  {:?}", scene.emissions, scene.values);
            }
            if plan.size == Size::Small {
                failure += &format!("\n  {runs:?}");
            }
            report.failures.push(failure);
        }
    }
    report
}

pub fn variable<X: std::str::FromStr>(name: &str, default: X) -> X {
    std::env::var(name).map_or(default, |text| text.parse().ok().expect("a whole number"))
}

/// Plays scenes of sizes drawn by these weights, until there have been `cases` cases.
fn run(families: &[(Play, f64)], sizes: &[(Size, f64)], check: Check, cases: usize) -> Report {
    let weights: Vec<f64> = sizes.iter().map(|size| size.1).collect();
    let (mut seed, mut left) = (variable("HMM_SEED", 0), variable("HMM_CASES", cases));
    let mut plans = Vec::new();
    while left > 0 {
        let mut random = Random::new(seed);
        let size = sizes[random.by_weight(&weights).unwrap()].0;
        let shared = match size {
            Size::Small => 16,
            Size::Batch => 4,
            _ => 1,
        };
        plans.push((Plan { seed, size, check, cases: left.min(shared) }, random));
        (seed, left) = (seed + 1, left.saturating_sub(shared));
    }
    let shares: Vec<f64> = families.iter().map(|family| family.1).collect();
    let play = |(plan, mut random): (Plan, Random)| {
        families[random.by_weight(&shares).unwrap()].0(plan, &mut random)
    };
    plans.into_par_iter().map(play).reduce(Report::default, Report::merge)
}

const WITHOUT_EXACT: Check = Check::Accuracy { exact: 0.0 };

const SOME_EXACT: Check = Check::Accuracy { exact: 0.005 };
const EVERY_SIZE: [(Size, f64); 4] =
    [(Size::Small, 74.0), (Size::Batch, 23.0), (Size::ManyStates, 1.5), (Size::Long, 1.5)];

#[test]
fn every_size() {
    run(FAMILIES, &EVERY_SIZE, SOME_EXACT, 800).conclude();
}

#[test]
fn small_models_in_exact_too() {
    run(FAMILIES, &[(Size::Small, 1.0)], Check::Accuracy { exact: 0.25 }, 400).conclude();
}

#[test]
fn ragged_batches() {
    run(FAMILIES, &[(Size::Batch, 1.0)], WITHOUT_EXACT, 160).conclude();
}

#[test]
fn many_states() {
    run(FAMILIES, &[(Size::ManyStates, 1.0)], WITHOUT_EXACT, 24).conclude();
}

#[test]
fn long_sequences() {
    run(FAMILIES, &[(Size::Long, 1.0)], WITHOUT_EXACT, 12).conclude();
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    run(FAMILIES, &[(Size::Crowd, 1.0)], Check::Threads, 3).conclude();
}

/// `HMM_FAMILY` picks one, by its position in [`FAMILIES`].
#[test]
fn each_family() {
    let chosen = variable("HMM_FAMILY", usize::MAX);
    let sizes = [(Size::Small, 1.0), (Size::Batch, 1.0)];
    let families =
        FAMILIES.chunks(1).enumerate().filter(|own| [own.0, usize::MAX].contains(&chosen));
    let reports =
        families.map(|(_, family)| run(family, &sizes, Check::Accuracy { exact: 0.03 }, 40));
    reports.fold(Report::default(), Report::merge).conclude();
}

#[test]
fn cases_that_once_failed() {
    // A subnormal mean of a negative binomial, and equal components of a mixture at an outlier.
    let shares: Vec<f64> = FAMILIES.iter().map(|family| family.1).collect();
    // Then nearly singular covariances, and close regressions.
    for seed in [5932, 7408, 12786, 20133, 14247, 14675, 17180, 4407, 75730] {
        let mut random = Random::new(seed);
        let size = EVERY_SIZE[random.by_weight(&EVERY_SIZE.map(|size| size.1)).unwrap()].0;
        let plan = Plan { seed, size, check: SOME_EXACT, cases: 16 };
        FAMILIES[random.by_weight(&shares).unwrap()].0(plan, &mut random).conclude();
    }
}
