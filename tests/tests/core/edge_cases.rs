//! What happens at each edge. `hostile` has the rest: hard numbers at random, and threads.

use std::fmt::Debug;

use hmm::emission::{Density, Group, Parameter, Parameters, Tally};
use hmm::number::Real;
use hmm::prelude::*;
use hmm::{ErrorKind, Kept, Result};
use hmm_tests::{assert_close, fractions};
use num_traits::{One, Zero};

use crate::eisner::{Cones, Diary, days};

hmm! {
    /// Letters, then digits, and it can stop only among the digits.
    model Plate {
        states Field { Prefix, Serial }
        symbols Mark { Letter, Digit }
        start { Prefix: 1 }
        transitions {
            Prefix => { Prefix: 1/2, Serial: 1/2 },
            Serial => { Serial: 1/2, end: 1/2 },
        }
        emissions { Prefix => { Letter: 1 }, Serial => { Digit: 1 } }
    }
}

const NO_SYMBOLS: [usize; 0] = [];

/// Asserts an error's kind, and that its text has each of `phrases`.
#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, kind: ErrorKind, phrases: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "{error:?} does not say {phrase:?}");
    }
}

/// Two states called Calm and Busy, which start equally and move with the chance `moving`.
pub fn pair<E: Emission<Number = f64>>(moving: f64, [calm, busy]: [Result<E>; 2]) -> Hmm<E> {
    let mut builder = Hmm::builder().state("Calm", calm.unwrap()).state("Busy", busy.unwrap());
    for state in 0..2 {
        builder = builder.start(state, 0.5).transition(state, state, 1.0 - moving);
        builder = builder.transition(state, 1 - state, moving);
    }
    builder.build().unwrap()
}

pub fn coins() -> Hmm<Categorical> {
    pair(0.25, [Categorical::new(vec![0.5, 0.5]), Categorical::new(vec![0.75, 0.25])])
}

pub fn levels() -> Hmm<Gaussian> {
    pair(0.25, [Gaussian::new(0.0, 1.0), Gaussian::new(3.0, 1.0)])
}

fn one_update() -> BaumWelch {
    BaumWelch::new().iterations(1)
}

#[test]
fn an_impossible_sequence_scores_zero_and_is_refused_at_its_first_impossible_step() {
    use Mark::{Digit, Letter};
    fn check<T: Number<Log = f64>>(marks: &[Mark], phrases: &[&str]) {
        let (model, batch) = (Plate::<T>::new(), [&[Letter, Digit], marks]);
        assert_eq!(model.log_likelihood(marks), Ok(f64::NEG_INFINITY));
        assert!(model.likelihood(marks).unwrap().is_zero());
        assert!(model.viterbi_each(&batch)[0].is_ok() && model.posteriors_each(&batch)[0].is_ok());
        assert_refused(model.viterbi_each(&batch).remove(1), ErrorKind::Impossible, phrases);
        assert_refused(model.posteriors_each(&batch).remove(1), ErrorKind::Impossible, phrases);
        assert_refused(one_update().fit(&model, &batch), ErrorKind::Impossible, phrases);
    }
    for check in [check::<f64>, check::<Exact>] {
        check(&[Letter, Digit, Letter, Letter], &["sequence 1, step 2:", "Letter"]);
        check(&[Letter, Letter], &["sequence 1:", "at its end"]);
    }
}

#[test]
fn an_empty_sequence_is_certain_and_counts_for_nothing() {
    let model = coins();
    assert_eq!(model.log_likelihood(&NO_SYMBOLS), Ok(0.0));
    assert_eq!(model.convert::<Exact>().likelihood(&NO_SYMBOLS), Ok(Exact::one()));
    let path = model.viterbi(&NO_SYMBOLS).unwrap();
    assert_eq!((path.states.len(), path.log_probability()), (0, 0.0));
    assert!(model.posteriors(&NO_SYMBOLS).unwrap().is_empty());
    assert!(model.transition_posteriors(&NO_SYMBOLS).unwrap().is_empty());
    assert!(model.forward(&NO_SYMBOLS).unwrap().is_empty());
    assert!(model.backward(&NO_SYMBOLS).unwrap().is_empty());

    let fit = |data: &[&[usize]]| one_update().fit(&model.convert::<Exact>(), data).unwrap().model;
    assert_eq!(fit(&[&[], &[0, 1, 1], &[]]), fit(&[&[0, 1, 1]]));
}

#[test]
fn an_empty_sequence_is_impossible_with_end() {
    let (model, empty) = (Diary::<f64>::new(), Vec::<Cones>::new());
    assert_eq!(model.log_likelihood(&empty), Ok(f64::NEG_INFINITY));
    assert_refused(model.viterbi(&empty), ErrorKind::Impossible, &["empty"]);
    assert_refused(model.posteriors(&empty), ErrorKind::Impossible, &["empty"]);
    assert_refused(
        one_update().fit(&model, &[days(), empty]),
        ErrorKind::Impossible,
        &["sequence 1"],
    );
}

#[test]
fn training_needs_an_observation() {
    let batches: [&[&[Option<usize>]]; 3] = [&[], &[&[], &[]], &[&[None, None]]];
    for batch in batches {
        let fit = BaumWelch::new().fit(&coins(), batch);
        assert_refused(fit, ErrorKind::TooLittleData, &["no observation"]);
    }
}

#[test]
fn sizes_that_disagree_are_both_given() {
    let die = |sides: usize| Categorical::new(vec![1.0 / sides as f64; sides]).unwrap();
    let check = |rows: Vec<Vec<f64>>, dice: &[usize], sizes: &[&str]| {
        let model = Hmm::from_rows(vec![0.5; 2], rows, dice.iter().copied().map(die).collect());
        assert_refused(model, ErrorKind::Size, sizes);
    };
    check(vec![vec![0.5; 2]; 3], &[4, 4], &["2 start", "3 rows"]);
    check(vec![vec![0.25; 4]; 2], &[4, 4], &["2 start", "4 entries"]);
    check(vec![vec![0.5; 2]; 2], &[4, 4, 4], &["2 start", "3 emissions"]);
    check(vec![vec![0.5; 2]; 2], &[4, 8], &["has 8", "has 4"]);

    assert_refused(DiagonalGaussian::new(vec![0.0; 2], vec![1.0; 3]), ErrorKind::Size, &["2", "3"]);
    let model =
        pair(0.25, [0.0, 1.0].map(|mean| DiagonalGaussian::new(vec![mean; 2], vec![1.0; 2])));
    for given in [1, 3] {
        let data = [vec![0.0; 2], vec![0.0; given]];
        let phrases = ["step 1", &format!("{given} dimension"), "has 2"];
        assert_refused(model.log_likelihood(&data), ErrorKind::Size, &phrases);
        assert_refused(one_update().fit(&model, &[data]), ErrorKind::Size, &phrases);
    }
}

#[test]
fn a_row_typed_from_a_paper_is_refused_with_its_sum() {
    assert_refused(Categorical::new(vec![0.33; 3]), ErrorKind::Model, &["0.99", "normalise"]);
}

#[test]
fn an_invalid_observation_is_placed() {
    fn check<E: Emission<Observation: Sized>>(
        model: &Hmm<E>,
        batch: [&[E::Observation]; 2],
        cause: &str,
    ) {
        let (kind, phrases) = (ErrorKind::Observation, &["sequence 1, step 2:", cause]);
        assert!(model.log_likelihood_each(&batch)[0].is_ok());
        assert_refused(model.log_likelihood_each(&batch).remove(1), kind, phrases);
        assert_refused(model.viterbi_each(&batch).remove(1), kind, phrases);
        assert_refused(model.posteriors_each(&batch).remove(1), kind, phrases);
        assert_refused(one_update().fit(model, &batch), kind, phrases);
        assert_refused(model.forward(batch[1]), kind, &["step 2:", cause]);
    }
    for (value, cause) in
        [(f64::NAN, "`None`"), (f64::INFINITY, "inf"), (f64::NEG_INFINITY, "-inf")]
    {
        check(&levels(), [&[1.0], &[0.0, 1.0, value, value]], cause);
        check(&levels().convert::<Exact>(), [&[1.0], &[0.0, 1.0, value]], cause);
    }
    check(&coins(), [&[1], &[0, 1, 2, 0]], "symbol 2");
}

#[test]
fn a_missing_observation_weighs_one() {
    let model = Diary::<Exact>::new();
    let with = |middle| model.likelihood(&[Some(Cones::One), middle, Some(Cones::Three)]).unwrap();
    let every = [Cones::One, Cones::Two, Cones::Three].map(|cones| with(Some(cones)));
    assert_eq!(with(None), every.into_iter().sum());
}

#[test]
fn an_outlier_has_its_true_density() {
    let expected = 0.5f64.ln() - 0.5 * std::f64::consts::TAU.ln() - 0.5 * (1e6f64 - 3.0).powi(2);
    assert_close(levels().log_likelihood(&[1e6]).unwrap(), expected, 1e-15);
    assert_eq!(levels().posteriors(&[1e6]).unwrap().row(0), [0.0, 1.0]);
}

#[test]
fn a_likelihood_below_the_range_of_floats_still_prints() {
    let tenths = || Categorical::new(vec![0.1; 10]);
    let likelihood = pair(0.25, [tenths(), tenths()]).likelihood(&vec![7; 28_961]).unwrap();
    assert_eq!(format!("{:.1e}", likelihood * Wide::from(3.2)), "3.2e-28961");
}

#[test]
fn units_and_offset_do_not_change_the_fit() {
    let fit = |unit: f64, offset: f64| {
        let place = |x: f64| (x + offset) * unit;
        let model = pair(0.25, [0.0, 3.0].map(|mean| Gaussian::new(place(mean), unit * unit)));
        let data = [-0.5, 0.25, 1.0, 2.5, 3.75, 3.0, 0.5].map(place);
        let fitted = one_update().fit(&model, &[data]).unwrap().model;
        [fitted.transition(0, 1), fitted.emission(1).variance() / unit / unit]
    };
    for (unit, offset) in [(2f64.powi(-480), 0.0), (2f64.powi(480), 0.0), (1.0, 1e12)] {
        let (got, plain) = (fit(unit, offset), fit(1.0, 0.0));
        got.into_iter().zip(plain).for_each(|(got, plain)| assert_close(got, plain, 1e-12));
    }
}

#[test]
fn what_was_never_counted_is_kept_and_the_fit_says_so() {
    let model = pair(0.0, [Categorical::new(vec![0.5, 0.5]), Categorical::new(vec![1.0, 0.0])]);
    let fit = one_update().fit(&model, &[[0, 1, 1, 1]]).unwrap();
    assert_eq!(fit.kept, [Kept::Row(1), Kept::Emission(1)]);
    assert_eq!((fit.model.emission(1), fit.model.transition(1, 1)), (model.emission(1), 1.0));
    assert_close(fit.model.emission(0).probability(1), 0.75, 1e-15);
}

#[test]
fn parameters_on_their_boundary_score_and_train() {
    let silent = pair(0.0, [Poisson::new(0.0), Poisson::new(2.0)]);
    assert_close(silent.log_likelihood(&[0]).unwrap(), (0.5 + 0.5 * (-2f64).exp()).ln(), 1e-14);
    assert_close(silent.log_likelihood(&[1]).unwrap(), -2.0, 1e-14);
    let rates = |data: &[&[u32]]| {
        let fitted = BaumWelch::new().fit(&silent, data).unwrap().model;
        [fitted.emission(0).rate(), fitted.emission(1).rate()]
    };
    assert_eq!(rates(&[&[0, 0], &[0]]), [0.0, 0.0]);
    assert_eq!(rates(&[&[0, 0], &[3, 5]])[0], 0.0);

    let plate = [Mark::Letter, Mark::Digit];
    let fit = BaumWelch::new().fit(&Plate::<f64>::new(), &[plate]).unwrap();
    assert_eq!((fit.model.end(Field::Serial), fit.stop), (1.0, Stop::Converged));
    assert!(fit.log_likelihood().abs() < 1e-15);
}

#[test]
fn a_collapsing_variance_is_refused_in_any_units() {
    for unit in [1e-140, 1.0, 1e140] {
        let model = pair(0.25, [0.0, 100.0].map(|mean| Gaussian::new(mean * unit, unit * unit)));
        let (level, quiet) = (100.1 * unit, [-unit, unit, 0.0]);
        for other in [level, level.next_up()] {
            let data = [quiet, [level, other, level]];
            assert_refused(
                one_update().fit(&model, &data),
                ErrorKind::Collapse,
                &["state Busy", "floor"],
            );
            let floored = one_update().floor("variance", 0.5 * unit * unit).fit(&model, &data);
            assert_eq!(floored.unwrap().model.emission(1).variance(), 0.5 * unit * unit);
        }
    }
    let exact = one_update().fit(&levels().convert::<Exact>(), &[[2.0, 2.0]]);
    assert_refused(exact, ErrorKind::Collapse, &["state Calm"]);
}

#[test]
fn tied_paths_go_to_the_lowest_state() {
    fn check<T: Number>() {
        let (half, fair) = (T::ratio(1, 2), Categorical::new(vec![T::ratio(1, 2); 2]).unwrap());
        let path = |rows: [[i32; 2]; 2], steps: usize| {
            let rows = rows.map(|row| row.map(|halves| T::ratio(halves, 2)).to_vec()).to_vec();
            let model = Hmm::from_rows(vec![half.clone(); 2], rows, vec![fair.clone(); 2]).unwrap();
            model.viterbi(&vec![0; steps]).unwrap().states
        };
        assert_eq!(path([[1, 1], [1, 1]], 5), [0; 5]);
        assert!(path([[1, 1], [1, 1]], 20_000).iter().all(|&state| state == 0));
        // The last step decides first.
        assert_eq!(path([[0, 2], [2, 0]], 4), [1, 0, 1, 0]);
    }
    check::<f64>();
    check::<Exact>();
}

#[test]
fn a_difference_too_small_for_floats_is_no_tie_in_exact() {
    let start = fractions(
        "49999999999999999999/100000000000000000000 50000000000000000001/100000000000000000000",
    );
    let certain = Categorical::new(vec![Exact::one()]).unwrap();
    let model = Hmm::from_rows(start, vec![vec![Exact::ratio(1, 2); 2]; 2], vec![certain; 2]);
    assert_eq!(model.unwrap().viterbi(&[0, 0]).unwrap().states, [1, 0]);
}

/// A family whose update is wrong: it sets every parameter to 100.
#[derive(Clone, Debug)]
struct Clumsy(Gaussian);

impl Emission for Clumsy {
    type Number = f64;
    type Observation = f64;

    fn parameters(&self) -> Parameters<f64> {
        self.0.parameters()
    }

    fn from_parameters(parameters: &Parameters<f64>) -> Result<Self> {
        Gaussian::from_parameters(parameters).map(Self)
    }

    fn density(&self, x: &f64) -> Result<Density<f64>> {
        if *x < 1e9 { self.0.density(x) } else { Ok(Density::Log(*x)) }
    }

    fn count(&self, _: &f64, _: &Wide, _: &mut Tally<f64>) -> Result<()> {
        Ok(())
    }

    fn estimate(_: &str, _: &Group<'_, '_, Self>) -> Result<Parameter<f64>> {
        Ok(Parameter::Number(100.0))
    }
}

#[test]
fn a_density_above_the_limit_is_refused() {
    let clumsy = pair(0.25, [0.0, 3.0].map(|mean| Gaussian::new(mean, 1.0).map(Clumsy)));
    assert!((clumsy.log_likelihood(&[1e10]).unwrap() / 1e10 - 1.0).abs() < 1e-12);
    let steps = [0.0, 2e10];
    let errors = [
        clumsy.log_likelihood(&steps).err(),
        clumsy.viterbi(&steps).err(),
        clumsy.forward(&steps).err(),
        clumsy.filter().push_all(&steps).err(),
    ];
    for error in errors.map(Option::unwrap) {
        assert_eq!((error.kind(), error.step()), (ErrorKind::Limit, Some(1)), "{error}");
    }
}

#[test]
fn the_cap_and_a_fall_are_not_convergence() {
    let capped = BaumWelch::new().max_iterations(3).fit(&Diary::<f64>::new(), &[days()]).unwrap();
    assert_eq!((capped.stop, capped.history.len()), (Stop::MaxIterations, 4));

    let clumsy = pair(0.25, [0.0, 3.0].map(|mean| Gaussian::new(mean, 1.0).map(Clumsy)));
    let fallen = BaumWelch::new().fit(&clumsy, &[[0.0, 0.5, 3.0, 2.5]]).unwrap();
    assert!(fallen.history[1].log_likelihood < fallen.history[0].log_likelihood);
    assert_eq!(fallen.stop, Stop::LikelihoodFell);
}

#[test]
fn the_number_of_threads_does_not_change_a_bit() {
    let steps = (0..300_000u32).map(|step| f64::from(step * 791 % 1009) / 300.0);
    let long: Vec<f64> = steps.collect();
    let batch: Vec<&[f64]> = long.chunks(77).take(1000).chain([&long[..]]).collect();
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let fit = pool.install(|| one_update().fit(&levels(), &batch)).unwrap();
        (fit.history[0].log_likelihood, fit.log_likelihood(), fit.model)
    });
    assert_eq!([&one, &one], [&two, &five]);
}

#[test]
fn a_sequence_of_the_least_weight_changes_nothing() {
    let cloud = FullGaussian::new(vec![0.0, 0.0], vec![vec![1.0, 0.0], vec![0.0, 1.0]]).unwrap();
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![cloud]).unwrap();
    let points = [[0.0, 1.0], [2.0, 0.0], [1.0, 5.0]];
    let mut light = Weighted { sequence: vec![None; 200], weight: 5e-324 };
    light.sequence[199] = Some([9.0, 9.0]);
    let heavy = Weighted { sequence: points.map(Some).to_vec(), weight: 1.0 };
    let fit = BaumWelch::new().iterations(1).fit(&model, &[light, heavy]).unwrap();
    assert_eq!(fit.model.emission(0).means(), [1.0, 2.0]);
}

#[test]
fn names_can_be_given_afterwards() {
    let coins = vec![Categorical::new(vec![1.0, 0.0]).unwrap(); 2];
    let model = Hmm::from_rows(vec![1.0, 0.0], vec![vec![0.5; 2]; 2], coins).unwrap();
    let named = model.with_names(&["Left", "Right"], &["heads", "tails"]).unwrap();
    assert_eq!(named.state_names(), ["Left", "Right"]);
    assert!(named.viterbi(&[1]).unwrap_err().message().contains("symbol tails"));
    let renamed = named.with_names(&["L", "R"].map(String::from), &[]).unwrap();
    assert_eq!(renamed.symbol_names(), ["heads", "tails"]);
    assert!(model.with_names(&["Left"], &[]).is_err());
    assert!(model.with_names(&["Left", "Left"], &[]).is_err());
    assert!(model.with_names(&["Left", "Right"], &["heads"]).is_err());
}

#[test]
fn errors_keep_their_numbers_deep_in_a_large_batch() {
    let coin = Categorical::new(vec![0.5, 0.5]).unwrap();
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![coin]).unwrap();
    let mut batch: Vec<[usize; 1]> =
        (0..40_000).map(|index| [usize::from(index < 10_000)]).collect();
    assert_eq!(one_update().fit(&model, &batch).unwrap().model.emission(0).probability(1), 0.25);
    batch[35_000] = [2];
    assert_eq!(
        model.log_likelihood_each(&batch).remove(35_000).unwrap_err().sequence(),
        Some(35_000)
    );
    assert_eq!(one_update().fit(&model, &batch).unwrap_err().sequence(), Some(35_000));
}
