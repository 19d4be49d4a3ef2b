//! Cases aimed at each path of the engine, which a short run at random might miss.

use hmm::prelude::*;
use rayon::prelude::*;

use crate::chain::{Chain, Shape};
use crate::families::Family;
use crate::random::{Random, normalised};
use crate::scene::{MISSING, Scene};
use crate::seeded::variable;
use crate::sequences::{Run, draw_batch};
use crate::trial::{Report, check, check_threads};

/// Values 1, 2 and 3 favour the first, a middle and the last state. Then come these two.
const FAR: usize = 4;
const INVALID: usize = 5;

fn favourite(state: usize, states: usize) -> usize {
    (2 * state).div_ceil(states.max(2) - 1).min(1) + usize::from(state + 1 == states)
}

/// No state emits the far value.
fn symbols(states: usize) -> Scene<Categorical> {
    let emission = |state: usize| {
        let mut row = vec![1.0, 1.0 + 0.1 * state as f64 / states as f64, 1.0, 0.0];
        row[favourite(state, states)] = 8.0;
        Categorical::new(normalised(row)).unwrap()
    };
    Scene::new((0..states).map(emission).collect(), (0..5).map(Some).collect())
}

/// The far value is an outlier.
fn levels(states: usize) -> Scene<Gaussian> {
    let emission = |state: usize| {
        let mean = 1e6 + 2.0 * favourite(state, states) as f64 + 0.1 * state as f64 / states as f64;
        Gaussian::new(mean, 1.5).unwrap()
    };
    let values = [0.0, 2.0, 4.0, 300.0, f64::NAN].map(|value| Some(1e6 + value));
    Scene::new((0..states).map(emission).collect(), values.to_vec())
}

/// Stints that mostly hold one value, each with its share of the steps.
fn stints(random: &mut Random, steps: usize, stints: &[(usize, f64)]) -> Run {
    let mut values = Vec::new();
    for &(usual, share) in stints {
        let value =
            |_| if usual != MISSING && random.chance(0.2) { random.among(1..=3) } else { usual };
        values.extend((0..(share * steps as f64) as usize).map(value));
    }
    Run { labels: vec![None; values.len()], values, weight: 1.0 }
}

/// Data that make it hard to guess α or β from a short stretch of steps.
fn long_runs(random: &mut Random, steps: usize) -> Vec<Run> {
    let returning = stints(random, steps, &[(1, 0.1), (2, 0.1), (3, 0.25), (1, 0.55)]);
    let gaps = [(3, 0.01), (MISSING, 0.6), (1, 0.02), (2, 0.1), (MISSING, 0.27)];
    let gaps = Run { weight: 0.3, ..stints(random, steps + 777, &gaps) };
    let noise: Vec<_> = (0..100).map(|_| (random.among(1..=3), 0.01)).collect();
    let mut far = stints(random, steps, &noise);
    let (mut invalid, mut labelled) = (far.clone(), far.clone());
    far.values[steps * 9 / 10] = FAR;
    (invalid.values[steps / 2], invalid.values[steps - 200]) = (FAR, INVALID);
    labelled.labels[steps * 2 / 3] = Some(0);
    vec![returning, gaps, labelled, far, invalid]
}

/// A chain whose weight for each move is `weight(from, to)`.
fn chain(states: usize, weight: impl Fn(usize, usize) -> f64) -> Chain {
    let row = |from| normalised((0..states).map(|to| weight(from, to)).chain([0.0; 2]).collect());
    let start = normalised((1..=states).map(|weight| weight as f64).collect());
    Chain { start, rows: (0..states).map(row).collect(), has_end: false }
}

fn sticky(leaving: f64) -> impl Fn(usize, usize) -> f64 {
    move |from, to| if from == to { 1.0 } else { leaving * (1 + (from + 2 * to) % 3) as f64 }
}

fn try_case<E: Family>(scene: &Scene<E>, chain: &Chain, runs: &[Run], name: &str) -> Report {
    let mut report = Report::default();
    if let Err(complaint) = check(scene, chain, runs, false, &mut report) {
        let (family, states) = (scene.emissions[0].parameters().family, chain.states());
        report.failures.push(format!("{name}, {family}, {states} states: {complaint}"));
    }
    report
}

fn try_long(chain: impl Fn(usize) -> Chain) {
    let runs = |steps| long_runs(&mut Random::new(1), steps);
    let report = try_case(&symbols(2), &chain(2), &runs(scale(12_000)), "long");
    let report = report.merge(try_case(&levels(3), &chain(3), &runs(scale(5000)), "long"));
    report.merge(try_case(&symbols(9), &chain(9), &runs(scale(5000))[..1], "long")).conclude();
}

/// `HMM_STRETCH` makes these sequences that many times as long.
fn scale(steps: usize) -> usize {
    steps * variable("HMM_STRETCH", 1)
}

#[test]
fn long_sequences_of_a_chain_that_mixes_fast() {
    try_long(|states| chain(states, sticky(0.1)));
}

#[test]
fn long_sequences_of_a_chain_that_mixes_slowly() {
    try_long(|states| chain(states, sticky(1e-6)));
}

#[test]
fn long_sequences_of_a_dense_chain_with_tiny_entries() {
    try_long(|states| chain(states, sticky(1e-310)));
}

#[test]
fn long_sequences_of_a_chain_that_never_mixes() {
    try_long(|states| chain(states, sticky(0.0)));
}

#[test]
fn long_sequences_of_a_cycle() {
    try_long(|states| chain(states, |from, to| f64::from(to == (from + 1) % states)));
}

#[test]
fn long_sequences_of_a_left_to_right_chain_with_end() {
    try_long(|states| {
        let mut chain = Chain { has_end: true, ..onward(states) };
        chain.start = (0..states).map(|state| f64::from(state == 0)).collect();
        chain.rows[states - 1][states - 1..].copy_from_slice(&[0.9, 0.05, 0.05]);
        chain
    });
}

#[test]
fn long_sequences_give_the_same_bits_on_any_number_of_threads() {
    let runs = long_runs(&mut Random::new(1), scale(60_000));
    check_threads(&symbols(4), &chain(4, sticky(0.1)), &runs[2..3]).unwrap();
    check_threads(&levels(3), &chain(3, sticky(1e-6)), &runs[1..2]).unwrap();
}

#[test]
fn every_shape_at_every_state_count() {
    use Shape::*;
    let shapes = [(Dense, 0.0), (Dense, 0.3), (Sparse, 0.1), (Banded, 0.0), (LeftToRight, 0.0)];
    let counts: Vec<usize> = (1..=20).chain([24, 25, 33, 64, 65, 70]).collect();
    let each = counts.into_par_iter().map(|states| {
        let (mut random, mut report) = (Random::new(states as u64), Report::default());
        let (symbols, levels) = (symbols(states), levels(states));
        for (shape, tiny) in shapes {
            let chain = Chain::shaped(&mut random, states, shape, tiny);
            let (name, count) = (format!("{shape:?}"), random.pick(&[2, 7, 8, 9, 13]));
            let lengths = 1..=4 + 120 / states;
            let runs = draw_batch(&mut random, (&chain, &levels.densities), count, lengths);
            report = report.merge(match random.chance(0.5) {
                true => try_case(&symbols, &chain, &runs, &name),
                false => try_case(&levels, &chain, &runs, &name),
            });
        }
        report
    });
    each.reduce(Report::default, Report::merge).conclude();
}

/// Stints that pass through the states and then return.
const ROUND_TRIP: [(usize, f64); 4] = [(1, 0.3), (2, 0.3), (3, 0.2), (1, 0.2)];

fn onward(states: usize) -> Chain {
    chain(states, |from, to| f64::from(to == from) + 0.01 * f64::from(to == from + 1))
}

/// These lengths pass the sizes at which each layout holds only a stretch of its tables.
#[test]
fn tables_too_large_to_keep_whole() {
    let mut random = Random::new(2);
    let mut run = |steps| stints(&mut random, steps, &ROUND_TRIP);
    let (alone, sticky_alone) = ([run(140_000)], [run(20_000)]);
    let ragged: Vec<Run> = (0..8).map(|lane| run(6400 - 150 * lane)).collect();
    let (report, in_lanes) = rayon::join(
        || {
            let report = try_case(&symbols(12), &onward(12), &alone, "alone");
            report.merge(try_case(&levels(16), &chain(16, sticky(1e-200)), &sticky_alone, "sticky"))
        },
        || try_case(&levels(65), &onward(65), &ragged, "in lanes"),
    );
    report.merge(in_lanes).conclude();
}

/// Alone, these sequences are short enough for whole tables.
#[test]
fn best_paths_in_lanes_too_long_to_keep_whole() {
    let (scene, mut random) = (levels(65), Random::new(4));

    let runs = (0..8).map(|lane| stints(&mut random, 25_000 - 333 * lane, &ROUND_TRIP));
    let sequences: Vec<_> = runs.map(|run| scene.sequence(&run).sequence).collect();
    for chain in [onward(65), chain(65, sticky(1e-200))] {
        let model = chain.model(&scene.emissions);
        for (together, sequence) in model.viterbi_each(&sequences).into_iter().zip(&sequences) {
            let (together, alone) = (together.unwrap(), model.viterbi(sequence).unwrap());
            assert!((together.log_probability() / alone.log_probability() - 1.0).abs() < 1e-12);
            assert!(together.states == alone.states);
        }
    }
}

/// Each state of these keeps its exponent for some steps, until it falls or rises too far.
#[test]
fn long_sequences_of_bands_whose_states_drift_apart() {
    let cases = [(2, 1), (4, 1), (7, 1), (9, 1), (3, 2), (5, 2), (7, 2)];
    let each = cases.into_par_iter().map(|(states, reach)| {
        let (mut random, mut report) = (Random::new(states as u64), Report::default());
        // The weights of leaving a state, of staying in the first, and of going round.
        for (leaving, first, round) in [(0.01, 1.0, 0.0), (1e-200, 0.0, 0.0), (1e-3, 1.0, 1e-310)] {
            let chain = chain(states, |from, to| match (to + states - from) % states {
                0 if from == 0 => first,
                0 => 1.0,
                ahead if ahead > reach => 0.0,
                _ if to > from => leaving,
                _ => round,
            });
            let runs = [stints(&mut random, scale(3000), &ROUND_TRIP)];
            for least in [0.1, 1e-12, 1e-40, 0.0] {
                report = report.merge(try_case(&picky(states, least), &chain, &runs, "drifting"));
            }
            report = report.merge(try_case(&levels(states), &chain, &runs, "drifting"));
        }
        report
    });
    each.reduce(Report::default, Report::merge).conclude();
}

/// A few steps take one state further from the others than its exponent can stay.
#[test]
fn long_sequences_of_bands_with_a_sudden_turn() {
    let (fussy, lax) = ([1.0, 1e-170], [0.1, 0.9]);
    let rising = [[0.5, 0.5], [1e-170, 1.0], [1e-170, 1.0], [1e-170, 1.0]];
    for (emissions, steps) in [(&[fussy, lax][..], 6), (&rising[..], 8000)] {
        let emissions: Vec<_> =
            emissions.iter().map(|row| Categorical::new(row.to_vec()).unwrap()).collect();
        let mut chain = onward(emissions.len());
        chain.start = (0..emissions.len()).map(|state| f64::from(state == 0)).collect();
        let model = chain.model(&emissions);
        for turn in (3000..3400).step_by(37) {
            let sequence: Vec<usize> =
                (0..8000).map(|step| usize::from((turn..turn + steps).contains(&step))).collect();
            let truth = model.forward(&sequence).unwrap().row(7999).into_iter().sum::<Wide>().ln();
            let ours = model.log_likelihood(&sequence).unwrap();
            assert!((ours / truth - 1.0).abs() < 1e-12, "{ours} for {truth} at {turn}");
        }
    }
}

/// All states but the last give their least liked value this weight.
fn picky(states: usize, least: f64) -> Scene<Categorical> {
    let emission = |state: usize| {
        let mut row = vec![1.0, 1.5, 2.0, 0.0];
        row[(favourite(state, states) + 1) % 3] = if state + 1 < states { least } else { 0.5 };
        Categorical::new(normalised(row)).unwrap()
    };
    Scene::new((0..states).map(emission).collect(), (0..5).map(Some).collect())
}

/// Training keeps the shares of a few components between its sweeps, and finds those of many again.
#[test]
fn a_mixture_trains_alike_with_each_component_repeated() {
    let steps: Vec<f64> = (0..3000).map(|step| 3.0 * f64::from(step).sin()).collect();
    let means = |copies: usize| {
        let mixture = |first: f64| {
            let components = (0..2 * copies)
                .map(|index| Gaussian::new(first + (index % 2) as f64, 1.0).unwrap());
            Mixture::new(normalised(vec![1.0; 2 * copies]), components.collect()).unwrap()
        };
        let model = chain(2, sticky(0.1)).model(&[mixture(-2.0), mixture(0.5)]);
        let fit = BaumWelch::new().iterations(1).fit(&model, &[&steps[..], &steps[..70]]).unwrap();
        let components = fit.model.emissions().iter().flat_map(|own| &own.components()[..2]);
        components.map(|own| own.mean().to_owned()).collect::<Vec<f64>>()
    };
    for (few, many) in means(1).into_iter().zip(means(200)) {
        assert!((few - many).abs() < 1e-12, "{few} and {many}");
    }
}

/// A large table takes the pages of the one that was dropped before it.
#[test]
fn a_table_shows_nothing_of_an_earlier_one() {
    let mut random = Random::new(5);
    let stays = [(1, 0.4), (MISSING, 0.1), (3, 0.5)];
    for (states, steps, count) in [(3, 30_000, 1), (9, 800, 11), (100, 700, 1)] {
        let runs: Vec<Run> =
            (0..count).map(|run| stints(&mut random, steps + 7 * run, &stays)).collect();
        let chain = if states < 100 { chain(states, sticky(0.1)) } else { onward(states) };
        try_case(&levels(states), &chain, &runs, "after another").conclude();
    }
}

#[test]
fn bands_that_go_round() {
    let cases = (2..=9).chain([16, 17, 25]).flat_map(|states| [(states, 1), (states, 2)]);
    let each = cases.par_bridge().map(|(states, reach)| {
        let weight = |from, to| f64::from((to + states - from) % states <= reach) * (1 + to) as f64;
        let (chain, scene, mut random) = (chain(states, weight), levels(states), Random::new(3));
        let runs = draw_batch(&mut random, (&chain, &scene.densities), 9, 30..=50);
        try_case(&scene, &chain, &runs, "round")
    });
    each.reduce(Report::default, Report::merge).conclude();
}

/// Some processors take a large dense product's sources in pairs, which subtracts.
#[test]
fn large_dense_products_keep_their_digits() {
    for (states, unlikely) in [(61, 1.0), (64, 1e-2), (70, 1e-4), (77, 1e-12)] {
        let mut random = Random::new(states as u64);
        let weights: Vec<f64> = (0..states * states).map(|_| random.magnitude(-1.0, 0.0)).collect();
        let weight = |from, to| weights[from * states + to] * if to == 5 { unlikely } else { 1.0 };
        let model = chain(states, weight).model(&symbols(states).emissions);
        let sequences: Vec<Vec<usize>> =
            (0..8).map(|_| (0..4).map(|_| random.below(3)).collect()).collect();
        let exact = model.convert::<Exact>().posteriors(&sequences[7]).unwrap();
        let found = model.posteriors_each(&sequences).swap_remove(7).unwrap();
        for (step, state) in (0..4).flat_map(|step| (0..states).map(move |state| (step, state))) {
            let exact = hmm::number::Real::to_f64(&exact.at(step, state));
            let error = (found.at(step, state) / exact - 1.0).abs();
            assert!(error < 4e-15, "{states} states, step {step}, state {state}: {error:e}");
        }
    }
}
