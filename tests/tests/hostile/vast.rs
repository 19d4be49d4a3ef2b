//! Outliers past the reach of any oracle, whose best state no likely path can use.

use std::collections::{BTreeMap, BTreeSet};

use hmm::InstructionSet;
use hmm::emission::Supplied;
use hmm::number::Real;
use hmm::prelude::*;

use crate::chain::Chain;
use crate::random::Random;
use crate::seeded::variable;

const WIDER: usize = 1;

/// The widest state is never entered or, with `end`, never left and never ends.
fn model(dead_end: bool) -> Hmm<Gaussian> {
    let mut builder = Hmm::builder().start(0, 0.3).start(1, 0.7).transition(2, 2, 1.0);
    for (name, mean, variance) in [("narrow", 0.0, 1.0), ("wider", 1.0, 2.0), ("widest", 0.0, 9.0)]
    {
        builder = builder.state(name, Gaussian::new(mean, variance).unwrap());
    }
    for (from, stay) in [(0, 0.6), (1, 0.75)] {
        let rest = if dead_end { 0.8 } else { 1.0 } - stay;
        builder = builder.transition(from, from, stay).transition(from, 1 - from, rest);
        if dead_end {
            builder = builder.transition(from, 2, 0.1).end(from, 0.1);
        }
    }
    builder.build().unwrap()
}

/// The wider of the two usable states takes the step for certain, so the answers are those of the
/// same sequence with that step missing and labelled.
#[test]
fn leave_the_other_steps_as_they_were() {
    let cases = [[1e7, 1e7], [1e9, 1e8], [1e30, 1e12], [9.97e36, -9.97e36], [1e20, 1e140]];
    for (dead_end, outliers) in [false, true].into_iter().flat_map(|end| cases.map(|x| (end, x))) {
        let mut values: Vec<f64> = (0..40).map(|t| f64::from(t * t % 7) * 0.6 - 1.3).collect();
        let mut labelled: Vec<_> = values.iter().map(|&x| Labelled::new(Some(x), None)).collect();
        for (step, outlier) in [9, 25].into_iter().zip(outliers) {
            (values[step], labelled[step]) = (outlier, Labelled::new(None, WIDER));
        }
        let exact = model(dead_end).convert::<Interval>();
        let (gamma, path) =
            (exact.posteriors(&labelled).unwrap(), exact.viterbi(&labelled).unwrap());
        let xi = exact.transition_posteriors(&labelled).unwrap();
        let close = |ours: f64, truth: Interval| {
            let truth = truth.to_f64();
            assert!((ours - truth).abs() < 1e-12, "{ours} for {truth} at {outliers:?}");
        };
        for model in InstructionSet::available().into_iter().map(|set| model(dead_end).on(set)) {
            for copies in [1, 8] {
                let batch = vec![values.clone(); copies];
                assert_eq!(model.viterbi_each(&batch).remove(0).unwrap().states, path.states);
                let ours = model.posteriors_each(&batch).remove(0).unwrap();
                (0..40).for_each(|t| close(ours.at(t, 0), gamma.at(t, 0)));
                let counts = model.expected_counts(&batch).unwrap();
                let moves = (1..39).fold(xi.at(0, 0, 1), |sum, t| sum + xi.at(t, 0, 1));
                close(counts.transition(0, 1).to_f64() / copies as f64, moves);
            }
            let ours = model.transition_posteriors(&values).unwrap();
            (0..39).for_each(|t| close(ours.at(t, 0, 1), xi.at(t, 0, 1)));
        }
    }
}

type Steps = Vec<Labelled<f64, usize>>;

/// For each call, all that it says of states, or nothing if it refuses.
type Answers = Vec<(&'static str, Option<Vec<f64>>)>;

struct Calls<'a> {
    model: &'a Hmm<Gaussian>,
    steps: &'a Steps,
    /// How good a path is, so that tied paths count as the same answer.
    merit: &'a dyn Fn(&[usize]) -> f64,
}

fn agreement(log: f64, other: f64) -> f64 {
    (log == other || (log / other - 1.0).abs() < 1e-12).into()
}

fn gamma(table: hmm::Posteriors) -> Vec<f64> {
    (0..table.len()).flat_map(|t| table.row(t)).collect()
}

fn residuals(all: Vec<Option<hmm::Residual>>) -> Vec<f64> {
    all.iter().flatten().map(|own| own.below).collect()
}

impl Calls<'_> {
    /// A path's merit, and then 1 if `log` is its log-probability.
    fn path(&self, states: &[usize], log: f64) -> Vec<f64> {
        let own = self.model.score_path(self.steps, states).unwrap().log_probability();
        vec![(self.merit)(states), agreement(log, own)]
    }

    fn whole(&self) -> Answers {
        let Self { model, steps, .. } = *self;
        let pairs = || model.states().flat_map(|i| model.states().map(move |j| (i, j)));
        let xi = |table: hmm::TransitionPosteriors| {
            let table = &table;
            (0..table.len()).flat_map(|t| pairs().map(move |(i, j)| table.at(t, i, j))).collect()
        };
        let path = |path: hmm::Path| self.path(&path.states, path.log_probability());
        let paths = |paths: Vec<hmm::Path>| paths.into_iter().flat_map(path).collect();
        let counts =
            |counts: hmm::Counts| pairs().map(|(i, j)| counts.transition(i, j).to_f64()).collect();
        vec![
            ("posteriors", model.posteriors(steps).ok().map(gamma)),
            ("posteriors_each", model.posteriors_each(&[steps; 8]).remove(0).ok().map(gamma)),
            ("transition_posteriors", model.transition_posteriors(steps).ok().map(xi)),
            ("expected_counts", model.expected_counts(&[steps]).ok().map(counts)),
            ("viterbi", model.viterbi(steps).ok().map(path)),
            ("viterbi_each", model.viterbi_each(&[steps; 8]).remove(0).ok().map(path)),
            ("best_paths", model.best_paths(steps, 4).ok().map(paths)),
            ("sample_paths", model.sample_paths(steps, 3, 1).ok().map(paths)),
            ("residuals", model.residuals(steps).ok().map(residuals)),
            ("forecast_residuals", model.forecast_residuals(steps).ok().map(residuals)),
        ]
    }

    /// It is saved and resumed at every step.
    fn filter(&self) -> Option<Vec<f64>> {
        let (mut filter, mut seen) = (self.model.filter(), Vec::new());
        for step in self.steps {
            let (before, next) = (filter.log_likelihood(), filter.forecast(1).ok()?);
            filter.push(*step).ok()?;
            let gain = next.density(*step).unwrap() * next.survival();
            seen.push(agreement(before + gain.ln(), filter.log_likelihood()));
            seen.extend(filter.probabilities());
            seen.extend(filter.forecast(3).iter().flat_map(|own| own.probabilities()));
            filter = self.model.resume(&filter.save().unwrap()).unwrap();
        }
        let whole = self.model.log_likelihood(self.steps).unwrap();
        seen.push(agreement(filter.final_log_likelihood().unwrap(), whole));
        Some(seen)
    }

    fn smoother(&self) -> Option<Vec<f64>> {
        let (mut smoother, mut seen) = (self.model.smoother(4).unwrap(), Vec::new());
        for step in self.steps {
            seen.extend(smoother.push(*step).ok()?.unwrap_or_default());
        }
        seen.extend(smoother.finish().ok()?.concat());
        Some(seen)
    }

    fn online_viterbi(&self) -> Option<Vec<f64>> {
        let (mut decoder, mut path) = (self.model.online_viterbi(), Vec::new());
        for step in self.steps {
            path.extend_from_slice(decoder.push(*step).ok()?);
        }
        let rest = decoder.finish().ok()?;
        path.extend(&rest.states);
        Some(self.path(&path, rest.log_probability()))
    }

    /// Each step has the model's edges, with other probabilities than the step before.
    fn varying(&self) -> Answers {
        let Self { model, steps, .. } = *self;
        let row = |t: usize, from: usize| {
            let weight = |to| model.transition(from, to) * (1 + (t + to) % 3) as f64;
            let row: Vec<f64> = model.states().map(weight).collect();
            hmm::normalise(row.clone()).unwrap_or(row)
        };
        let matrix = |t| model.states().map(|from| row(t, from)).collect::<Vec<_>>();
        let inputs: Vec<_> = (1..steps.len()).map(matrix).collect();
        let varying = model.with_step_matrices();
        vec![
            ("varying posteriors", varying.posteriors(steps, &inputs).ok().map(gamma)),
            ("varying residuals", varying.residuals(steps, &inputs).ok().map(residuals)),
        ]
    }

    fn answers(&self) -> Answers {
        let streams = vec![
            ("filter", self.filter()),
            ("smoother", self.smoother()),
            ("online_viterbi", self.online_viterbi()),
        ];
        [self.whole(), streams, self.varying()].concat()
    }
}

/// Each size outweighs all the smaller ones, in the first list as in the second.
const VAST: [f64; 4] = [1e7, 1e11, 9.97e36, 1e140];
const LARGE: [f64; 4] = [500.0, 4e3, 3e4, 3e5];

/// A model and data with outliers of these sizes, or else with a state as narrow as the third makes
/// it. States of the same width are twins, which no outlier can tell apart.
fn case(seed: u64, sizes: [f64; 4]) -> (Hmm<Gaussian>, Steps) {
    let random = &mut Random::new(seed);
    let (states, has_needle) = (random.among(2..=5), random.chance(0.25));
    let needle = if has_needle { (3.1, sizes[2].powi(-2)) } else { (1.0, 2.0) };
    let emission = |_| {
        let (mean, variance) = random.pick(&[(0.0, 1.0), needle, (1.0, 2.0), (0.0, 9.0)]);
        Gaussian::new(mean, variance).unwrap()
    };
    let emissions: Vec<_> = (0..states).map(emission).collect();
    let step = |_| {
        let state = random.chance(0.04).then(|| random.below(states));
        Labelled::new(random.between(-3.0, 3.0) - random.pick(&[0.0, 0.0, 15.0]), state)
    };
    let mut steps: Steps = (0..16).map(step).collect();
    for size in sizes {
        if !has_needle && random.chance(0.6) {
            steps[random.below(16)].observation = size * random.sign();
        }
    }
    (Chain::draw(random, states).model(&emissions), steps)
}

/// Once an outlier has ruled a state out, a larger one does no more. So the right answers are those
/// for outliers that are merely large, where no exponent rounds and the seeded tests hold.
#[test]
fn act_as_large_ones_do_in_every_call() {
    let mut failures = BTreeMap::<_, BTreeSet<_>>::new();
    for seed in 0..variable("HMM_CASES", 250) {
        let ((model, steps), (milder, mild_steps)) = (case(seed, VAST), case(seed, LARGE));
        // Of paths that an outlier has ruled out, a logarithm cannot tell which is the better.
        let merit = &|path: &[usize]| {
            let own = milder.score_path(&mild_steps, path).unwrap().probability();
            (own / milder.likelihood(&mild_steps).unwrap()).ln().max(-1e4)
        };
        let truth = Calls { model: &milder, steps: &mild_steps, merit }.answers();
        for model in InstructionSet::available().into_iter().map(|set| model.on(set)) {
            let ours = Calls { model: &model, steps: &steps, merit }.answers();
            for ((call, ours), (_, truth)) in ours.iter().zip(&truth) {
                let agree = |(ours, truth): (&Vec<f64>, &Vec<f64>)| {
                    ours.len() == truth.len()
                        && ours.iter().zip(truth).all(|(a, b)| (a - b).abs() < 1e-9)
                };
                if ours != truth && !ours.as_ref().zip(truth.as_ref()).is_some_and(agree) {
                    failures.entry(*call).or_default().insert(seed);
                }
            }
        }
    }
    assert!(failures.is_empty(), "these calls are wrong at these seeds: {failures:?}");
}

#[test]
fn do_not_blur_the_cuts_of_a_chain_that_never_forgets() {
    let chains = [[[1.0, 1e-30], [1e-30, 1.0]], [[0.999, 0.001], [0.0, 1.0]]];
    for rows in chains {
        let states = vec![Gaussian::new(0.0, 1.0).unwrap(), Gaussian::new(0.01, 1.0).unwrap()];
        let model = Hmm::from_rows(vec![0.5, 0.5], rows.map(Vec::from).into(), states).unwrap();
        let answers = |outlier: f64| {
            let mut steps: Vec<f64> =
                (0..30_000).map(|step| f64::from(step % 7 - 3) / 2.0).collect();
            steps[11_111] = outlier;
            (gamma(model.posteriors(&steps).unwrap()), model.viterbi(&steps).unwrap().states)
        };
        let large = answers(-1e5);
        for vast in [answers(-1e8), answers(-1e10), answers(-1e13)] {
            let worst = vast.0.iter().zip(&large.0).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(worst < 1e-9, "{rows:?}: {worst:e}");
            assert!(vast.1 == large.1, "{rows:?}: the paths differ");
        }
    }
}

/// What the calls say of the states, and then the log-likelihoods.
fn supplied_answers(model: &Hmm<Supplied>, steps: &[[f64; 3]]) -> [Vec<f64>; 2] {
    let (mut filter, mut smoother) = (model.filter(), model.smoother(steps.len()).unwrap());
    let (mut decoder, mut path) = (model.online_viterbi(), Vec::new());
    for step in steps {
        filter.push(*step).unwrap();

        smoother.push(*step).unwrap();
        path.extend_from_slice(decoder.push(*step).unwrap());
    }
    let mut states = smoother.finish().unwrap().concat();
    let (batch, counts) = ([steps; 8], model.expected_counts(&[steps]).unwrap());
    let paths = [
        model.viterbi(steps).unwrap(),
        model.viterbi_each(&batch).remove(5).unwrap(),
        model.best_paths(steps, 2).unwrap().remove(0),
        decoder.finish().unwrap(),
    ];
    path.extend(paths.iter().rev().flat_map(|own| &own.states));
    states.extend(path.into_iter().map(|state| state as f64));
    states.extend(gamma(model.posteriors(steps).unwrap()));
    states.extend(gamma(model.posteriors_each(&batch).remove(5).unwrap()));
    states.extend(filter.probabilities());
    states.push(counts.transition(0, 1).to_f64() / steps.len() as f64);
    let totals = [
        model.log_likelihood(steps).unwrap(),
        model.log_likelihood_each(&batch).remove(5).unwrap(),
        filter.log_likelihood(),
        filter.final_log_likelihood().unwrap(),
        model.forward(steps).unwrap().row(steps.len() - 1).into_iter().sum::<Wide>().ln(),
        counts.log_likelihood(),
    ];
    [states, paths.iter().map(|own| own.log_probability()).chain(totals).collect()]
}

/// A weight that two states share changes only the likelihood. One for a dead end changes nothing.
#[test]
fn vast_supplied_weights_leave_the_other_steps_as_they_were() {
    const NEVER: f64 = f64::NEG_INFINITY;
    let cases =
        [[0.2, 0.7, 0.1], [0.0, 0.9, 0.1]].into_iter().flat_map(|row| [(row, 5), (row, 4000)]);
    for (second, len) in cases {
        let rows = vec![vec![0.89, 0.01, 0.1], second.to_vec(), vec![0.0, 0.0, 1.0]];
        let model = Hmm::supplied(vec![0.8, 0.15, 0.05], rows).unwrap();
        let with = |row: [f64; 3]| {
            let mut steps: Vec<_> = (0..len).map(|t| [0.0, -(t as f64).cos(), NEVER]).collect();
            steps[len / 2] = row;
            steps
        };
        let truth = supplied_answers(&model, &with([0.0, 0.0, NEVER]));
        let sets = InstructionSet::available().into_iter();
        for (set, log) in sets.flat_map(|set| [1e3, 1e5, 1e8, 1e10].map(|log| (set, log))) {
            for (row, gain) in [([log, log, NEVER], log), ([0.0, 0.0, log], 0.0)] {
                let [states, logs] = supplied_answers(&model.on(set), &with(row));

                let worst = states
                    .iter()
                    .zip(&truth[0])
                    .map(|(a, b)| (a - b).abs())
                    .enumerate()
                    .find(|(_, gap)| *gap > 1e-9 || gap.is_nan());
                assert_eq!(worst, None, "{second:?}, {len} steps, {row:?}");
                for (call, (ours, truth)) in logs.iter().zip(&truth[1]).enumerate() {
                    let error = ours / (truth + gain) - 1.0;
                    assert!(
                        error.abs() < 1e-9,
                        "{second:?}, {len} steps, {row:?}, call {call}: {error:e}"
                    );
                }
            }
        }
    }
}
