//! The stationary distribution, dwell times, and the start that is tied to it.

use hmm::ErrorKind::{Model, Setting};
use hmm::prelude::*;
use hmm_tests::{assert_close, assert_prints, fractions, seeded};
use proptest::prelude::*;

use crate::data::*;

#[test]
fn the_distribution_and_dwell_times_are_exact() {
    let model = chain(&["1/3 1/3 1/3", "2/3 0 1/3", "1/2 1/2 0"]);
    assert_eq!(model.stationary_distribution().unwrap(), fractions("15/32 9/32 8/32"));
    assert_eq!([0, 1].map(|state| model.dwell_time(state).unwrap()), fractions("3/2 1")[..]);
    let transient = chain(&["1/2 1/2 0", "0 0 1", "0 1 0"]);
    assert_eq!(transient.stationary_distribution().unwrap(), fractions("0 1/2 1/2"));
    assert_eq!(chain(&["1/2 1/2", "0 1"]).dwell_time(1), None);
}

#[test]
fn rare_moves_keep_their_digits() {
    let rows = vec![vec![1.0, 1e-200], vec![3e-20, 1.0]];
    let model = Hmm::from_rows(vec![1.0, 0.0], rows, poissons(&[1.0, 2.0]).emissions().into());
    let model = model.unwrap();
    assert_close(model.stationary_distribution().unwrap()[1], 1e-180 / 3.0, 1e-15);
    assert_close(model.dwell_time(0).unwrap(), 1e200, 1e-15);
}

#[test]
fn closed_classes_are_named() {
    let model = chain(&["0 0 1 0", "1/4 1/4 1/4 1/4", "1 0 0 0", "0 0 0 1"]);
    assert_refused(model.stationary_distribution(), Model, "classes {0, 2}, {3};");
    let one = || Hmm::builder().state("a", Poisson::new(1.0).unwrap()).start(0, 1.0);
    let ending = one().transition(0, 0, 0.5).end(0, 0.5).build().unwrap();
    assert_refused(BaumWelch::new().stationary().fit(&ending, &[[1_u32]]), Model, "`end`");
    let frozen = one().transition(0, 0, 1.0).freeze_start().build().unwrap();
    assert_refused(BaumWelch::new().stationary().fit(&frozen, &[[1_u32]]), Setting, "frozen");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_is_found_exactly_when_it_is_unique(
        weights in prop::array::uniform5(prop::array::uniform5(-9..4_i32)),
    ) {
        let row = |i: usize| (0..5).map(|j: usize| weights[i][j].max(i32::from(i == j))).collect();
        let weights: Vec<Vec<i32>> = (0..5).map(row).collect();
        let rows = weights.iter().map(|row| {
            hmm::normalise(row.iter().map(|&w| Exact::from_integer(w.into())).collect()).unwrap()
        });
        let model = Hmm::from_rows(fractions("1 0 0 0 0"), rows.collect(), vec![die("1"); 5]).unwrap();
        // It is unique when some state can be reached from all.
        let mut reaches = weights.clone();
        for (k, i, j) in (0..125).map(|n| (n / 25, n / 5 % 5, n % 5)) {
            reaches[i][j] = reaches[i][j].max(reaches[i][k].min(reaches[k][j]));
        }
        let delta = model.stationary_distribution();
        prop_assert_eq!(delta.is_ok(), (0..5).any(|j| (0..5).all(|i| reaches[i][j] > 0)));
        if let Ok(delta) = delta {
            let next = (0..5).map(|j| (0..5).map(|i| &delta[i] * model.transition(i, j)).sum());
            prop_assert_eq!(&next.collect::<Vec<Exact>>(), &delta);
            prop_assert_eq!(delta.iter().sum::<Exact>(), exact("1"));
        }
    }
}

/// Zucchini and MacDonald (2009), tables 4.1 and 4.2.
#[test]
fn the_earthquake_fits_match_the_published_ones() {
    let learner = Learner::new().restarts(8).training(BaumWelch::new().stationary());
    let published = [
        (2, "-342.31827 692.6 703.3", "15.472 26.125", "0.6608"),
        (3, "-329.46028 676.9 701.0", "13.146 19.721 29.714", "0.4436"),
    ];
    for (states, scores, rates, start) in published {
        let hmm::Learned { model, fit, .. } =
            learner.fit::<Poisson>(states, &[EARTHQUAKES]).unwrap();
        assert_prints([fit.log_likelihood(), fit.aic(), fit.bic()], scores);
        assert_prints(model.emissions().iter().map(Poisson::rate), rates);
        assert_prints([fit.model.start(0)], start);
        assert_eq!(model, model.with_stationary_start().unwrap());
    }
    let fit = BaumWelch::new().stationary().fit(&poissons(&[10.0, 30.0]), &[EARTHQUAKES]).unwrap();
    assert_rises(&fit);
    assert_prints([fit.log_likelihood()], "-342.31827");
}

#[test]
fn the_tied_start_reaches_a_maximum_under_constraints() {
    // Short sequences make the start matter as much as the transitions.
    let data: Vec<_> = EARTHQUAKES.chunks(3).collect();
    let model = |stay: f64, back: f64| {
        let mut builder = Hmm::builder().start(0, 1.0);
        for (state, rate) in [13.0, 20.0, 30.0].into_iter().enumerate() {
            builder = builder.state(state.to_string(), Poisson::new(rate).unwrap());
            builder = builder.freeze(Part::Emission(state));
        }
        for state in 0..2 {
            builder =
                builder.transition(state, state, stay).transition(state, state + 1, 1.0 - stay);
        }
        let builder =
            builder.transition(2, 0, back).transition(2, 1, 0.9 - back).transition(2, 2, 0.1);
        builder.freeze(Part::Transition(2, 2)).tie(Tie::Rows, [0, 1]).build().unwrap()
    };
    let training = BaumWelch::new().stationary().tolerance(1e-14);
    let fit = training.fit(&model(0.5, 0.5), &data).unwrap();
    assert_rises(&fit);
    let (stay, back) = (fit.model.transition(0, 0), fit.model.transition(2, 0));
    assert_eq!((fit.model.transition(1, 1), fit.model.transition(2, 2)), (stay, 0.1));
    for (a, b) in [(1e-4, 0.0), (-1e-4, 0.0), (0.0, 1e-3), (0.0, -1e-3)] {
        let near = training.clone().iterations(0).fit(&model(stay + a, back + b), &data).unwrap();
        assert!(near.log_likelihood() < fit.log_likelihood());
    }
}

#[test]
fn an_exact_model_stays_exactly_stationary() {
    let training = BaumWelch::new().stationary().round_to(1_000_000).iterations(3);
    let fit = training.fit(&dice(), &[ROLLS]).unwrap();
    assert_rises(&fit);
    assert_eq!(fit.model, fit.model.with_stationary_start().unwrap());
}
