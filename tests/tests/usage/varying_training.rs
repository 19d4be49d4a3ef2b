use hmm::number::Real;
use hmm::prelude::*;
use hmm::{ErrorKind, Fit, Varying};
use num_traits::Zero;
use proptest::prelude::*;

use crate::oracle::*;
use crate::varying::{paths, varying_case};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn one_update_under_step_matrices_agrees_with_enumeration((model, steps, matrices) in varying_case()) {
        let all = paths(&model, &steps, &matrices);
        prop_assume!(!all.total().is_zero() && steps.iter().any(|step| step.observation.is_some()));
        let once = BaumWelch::new().iterations(1);
        let fit = once.fit_varying(&model.with_step_matrices(), &[&steps], &[&matrices]).unwrap();
        let fitted = fit.model.base();
        for state in model.states() {
            let visits = |counted: &dyn Fn(usize) -> bool| -> Exact {
                (0..steps.len()).filter(|&t| counted(t)).map(|t| all.share(|path| path[t] == state)).sum()
            };
            prop_assert_eq!(fitted.start(state), visits(&|t| t == 0));
            let observed = visits(&|t| steps[t].observation.is_some());
            if !observed.is_zero() {
                let ones = visits(&|t| steps[t].observation == Some(1));
                prop_assert_eq!(fitted.emission(state).probability(1), ones / observed);
            }
            if model.has_end() && !visits(&|_| true).is_zero() {
                prop_assert_eq!(fitted.end(state), visits(&|t| t + 1 == steps.len()) / visits(&|_| true));
            }
        }
        let after = paths(fitted, &steps, &matrices).total();
        prop_assert!(after >= all.total());
        prop_assert!(close(fit.log_likelihood(), after.to_f64().ln(), 1e-14));
    }
}

fn two_regimes(low: f64, high: f64) -> hmm::Builder<Gaussian> {
    let family = |mean| Gaussian::new(mean, 1.0).unwrap();
    let builder = Hmm::builder().state("Low", family(low)).state("High", family(high));
    let builder = builder.start(0, 0.5).start(1, 0.5).transition(0, 0, 0.8).transition(0, 1, 0.2);
    builder.transition(1, 0, 0.2).transition(1, 1, 0.8)
}

fn guess() -> Varying<Gaussian> {
    two_regimes(-1.0, 1.0).build().unwrap().with_covariates(1).unwrap()
}

/// Observations and their states, with a covariate that rises and falls.
fn seasons(steps: usize) -> (hmm::Simulation<f64>, Vec<[f64; 1]>) {
    let truth = two_regimes(-2.0, 2.0).build().unwrap().with_covariates(1).unwrap();
    let truth = truth.with_coefficients(0, 1, -2.0, &[1.5]).unwrap();
    let truth = truth.with_coefficients(1, 0, -1.0, &[-1.0]).unwrap();
    let covariates: Vec<_> = (1..steps).map(|t| [2.0 * (t as f64 / 9.0).sin()]).collect();
    (truth.sample(&covariates, 4).unwrap(), covariates)
}

fn never_falls<E: Emission<Number = f64>, M>(fit: &Fit<E, hmm::Indexed, M>) -> bool {
    fit.history.windows(2).all(|rows| rows[1].log_likelihood >= rows[0].log_likelihood - 1e-9)
}

#[test]
fn training_recovers_a_softmax_and_stops_at_a_maximum() {
    let (sample, covariates) = seasons(3000);
    let is_near = |model: &Varying<Gaussian>| {
        [(0, 1, -2.0, 1.5), (1, 0, -1.0, -1.0)].into_iter().all(|(from, to, intercept, slope)| {
            let found = model.coefficients(from, to).unwrap();
            (found.intercept - intercept).abs() < 0.25 && (found.slopes[0] - slope).abs() < 0.25
        })
    };
    let fit =
        BaumWelch::new().fit_varying(&guess(), &[&sample.observations], &[&covariates]).unwrap();
    assert!(!is_near(&guess()) && is_near(&fit.model), "{:?}", fit.model);
    assert!(fit.stop == Stop::Converged && never_falls(&fit));
    assert_eq!(fit.free_parameters(), 1 + 4 + 4);
    let found = fit.model.coefficients(0, 1).unwrap();
    for (intercept, slope) in [(0.01, 0.0), (-0.01, 0.0), (0.0, 0.01), (0.0, -0.01)] {
        let (intercept, slope) = (found.intercept + intercept, found.slopes[0] + slope);
        let moved = fit.model.clone().with_coefficients(0, 1, intercept, &[slope]).unwrap();
        assert!(
            moved.log_likelihood(&sample.observations, &covariates).unwrap() < fit.log_likelihood()
        );
    }
}

/// With known states and one binary covariate, the regression has a closed form.
#[test]
fn known_states_give_the_observed_log_odds() {
    let (sample, covariates) = seasons(600);
    let switch: Vec<_> = covariates.iter().map(|[x]| [f64::from(*x > 0.0)]).collect();
    let steps: Vec<_> = sample
        .observations
        .iter()
        .zip(&sample.states)
        .map(|(&x, &q)| Labelled::new(x, q))
        .collect();
    let count = |x: f64, moves: &[[usize; 2]]| {
        let all = sample.states.windows(2).zip(&switch);
        all.filter(|(pair, input)| input[0] == x && moves.iter().any(|m| m == *pair)).count() as f64
    };
    let check = |model: &Varying<Gaussian>, rises: &[[usize; 2]], others: &[[usize; 2]]| {
        let fit = BaumWelch::new().iterations(2).fit_varying(model, &[&steps], &[&switch]).unwrap();
        let log_odds = |x| (count(x, rises) / count(x, others)).ln();
        let found = fit.model.coefficients(0, 1).unwrap();
        assert!(close(found.intercept, log_odds(0.0), 1e-6), "{found:?}");
        assert!(close(found.intercept + found.slopes[0], log_odds(1.0), 1e-6), "{found:?}");
        fit.model
    };
    check(&guess(), &[[0, 1]], &[[0, 0]]);

    let frozen =
        two_regimes(-1.0, 1.0).freeze(Part::Row(1)).build().unwrap().with_covariates(1).unwrap();
    assert_eq!(check(&frozen, &[[0, 1]], &[[0, 0]]).coefficients(1, 0), frozen.coefficients(1, 0));

    let mut tied = Hmm::builder().tie(Tie::Rows, [0, 1]);
    for (state, family) in guess().base().emissions().iter().enumerate() {
        tied = tied.state(format!("s{state}"), family.clone()).start(state, 0.5);
        tied = tied.transition(state, 0, 0.7).transition(state, 1, 0.3);
    }
    let tied = tied.build().unwrap().with_covariates(1).unwrap();
    // Tied rows share their coefficients from the first, so one change keeps them equal.
    let changed = tied.clone().with_coefficients(0, 1, 2.0, &[0.0]).unwrap().at(&[0.0]).unwrap();
    assert_eq!(changed.transition(0, 1), changed.transition(1, 1));
    let tied = check(&tied, &[[0, 1], [1, 1]], &[[0, 0], [1, 0]]);
    assert_eq!(tied.coefficients(0, 1), tied.coefficients(1, 1));
}

#[test]
fn the_units_of_a_covariate_do_not_matter_and_a_constant_one_does_no_harm() {
    let (sample, covariates) = seasons(400);
    let model = guess().base().with_covariates(2).unwrap();
    let fitted = |scale: f64, offset: f64| {
        let inputs: Vec<_> = covariates.iter().map(|[x]| [scale * x + offset, 0.1]).collect();
        let fit = BaumWelch::new().fit_varying(&model, &[&sample.observations], &[inputs]).unwrap();
        assert_eq!(
            (fit.stop, fit.model.coefficients(0, 1).unwrap().slopes[1]),
            (Stop::Converged, 0.0)
        );
        fit.log_likelihood()
    };
    let plain =
        BaumWelch::new().fit_varying(&guess(), &[&sample.observations], &[&covariates]).unwrap();
    for (scale, offset) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e9)] {
        assert!(close(fitted(scale, offset), plain.log_likelihood(), 1e-8), "{scale} {offset}");
    }
}

#[test]
fn a_covariate_that_gives_every_move_away_is_fitted_without_overflow() {
    let (sample, _) = seasons(300);
    let next: Vec<_> = sample.states[1..].iter().map(|&state| [state as f64]).collect();
    let steps = sample.observations.iter().zip(&sample.states);
    let steps: Vec<_> = steps.map(|(&x, &state)| Labelled::new(x, state)).collect();
    let known = BaumWelch::new().fit_varying(&guess(), &[steps], &[&next]).unwrap();
    assert!(known.stop == Stop::Converged && never_falls(&known));
    // The climb ends at a gradient of 1e-8: this probability times the share of such moves.
    assert!(known.model.at(&[1.0]).unwrap().transition(0, 0) < 1e-6);
    assert_eq!(known.model.viterbi(&sample.observations, &next).unwrap().states, sample.states);

    let hidden = BaumWelch::new().fit_varying(&guess(), &[&sample.observations], &[&next]).unwrap();
    assert!(hidden.stop == Stop::Converged && never_falls(&hidden));
    assert!(hidden.log_likelihood() >= known.log_likelihood());
}

#[test]
fn no_covariates_give_ordinary_training_and_weights_count_as_copies() {
    let days = [Cones::One, Cones::One, Cones::Three, Cones::Two, Cones::Three, Cones::Three];
    let (model, thrice) = (Diary::<f64>::new(), BaumWelch::new().iterations(3));
    let expected = thrice.fit(&model, &[&days[..], &days[..3], &days[..3], &days[5..]]).unwrap();
    let weighted = [(&days[..], 1.0), (&days[..3], 2.0), (&days[5..], 1.0)];
    let weighted = weighted.map(|(sequence, weight)| Weighted { sequence, weight });
    let inputs = [5, 2, 0].map(|moves| vec![[0.0; 0]; moves]);
    let fit = thrice.fit_varying(&model.with_covariates(0).unwrap(), &weighted, &inputs).unwrap();
    assert!(close(fit.log_likelihood(), expected.log_likelihood(), 1e-7));
    assert_eq!(fit.free_parameters(), expected.free_parameters());

    let exact = Diary::<Exact>::new().with_covariates(0).unwrap();
    let exact = thrice.round_to(1 << 40).fit_varying(&exact, &weighted, &inputs).unwrap();
    assert!(close(exact.log_likelihood(), expected.log_likelihood(), 1e-7));
}

#[test]
fn settings_and_inputs_that_do_not_suit_are_refused() {
    let (data, inputs) = ([[0.0, 1.0, 3.0]], [[[0.0], [1.0]]]);
    let kind = |settings: BaumWelch, model| {
        settings.fit_varying(&model, &data, &inputs).unwrap_err().kind()
    };
    assert_eq!(kind(BaumWelch::new().viterbi(), guess()), ErrorKind::Setting);
    let frozen = two_regimes(0.0, 1.0).freeze(Part::Transition(0, 1)).build().unwrap();
    assert_eq!(kind(BaumWelch::new(), frozen.with_covariates(1).unwrap()), ErrorKind::Setting);
    let error = BaumWelch::new().fit_varying(&guess(), &[data[0]; 2], &inputs).unwrap_err();
    assert!(error.message().contains("2 sequences but 1 list of inputs"));
    let error =
        BaumWelch::new().fit_varying(&guess(), &[data[0]; 2], &[&inputs[0][..], &[]]).unwrap_err();
    assert_eq!((error.kind(), error.sequence()), (ErrorKind::Size, Some(1)));
}
