//! Acceleration, stopping and callbacks.

use std::ops::ControlFlow;

use hmm::prelude::*;
use hmm_tests::assert_close;

use crate::data::*;

fn overlapping() -> (Hmm<Gaussian>, [Vec<f64>; 1]) {
    let truth = sticky(0.7, [0.0, 1.3].map(|mean| Gaussian::new(mean, 1.0)));
    (gaussians(&[(-1.0, 2.0), (2.0, 2.0)]), [truth.sample(500, 7).unwrap().observations])
}

#[test]
fn acceleration_never_falls_and_needs_far_fewer_updates() {
    let (model, data) = overlapping();
    let plain = BaumWelch::new().max_iterations(20_000).fit(&model, &data).unwrap();
    let fast = BaumWelch::new().accelerate().fit(&model, &data).unwrap();
    assert_rises(&fast);
    assert_eq!((plain.stop, fast.stop), (Stop::Converged, Stop::Converged));
    assert!(fast.log_likelihood() >= plain.log_likelihood());
    assert!(
        4 * fast.history.len() < plain.history.len(),
        "{} {}",
        fast.history.len(),
        plain.history.len()
    );
}

#[test]
fn a_fixed_number_of_updates_may_be_accelerated() {
    let (model, data) = overlapping();
    let nine = BaumWelch::new().iterations(9);
    let [plain, fast] =
        [nine.clone(), nine.accelerate()].map(|own| own.fit(&model, &data).unwrap());
    assert!(fast.log_likelihood() > plain.log_likelihood() + 0.01);
    assert_eq!((fast.history.len(), fast.stop), (10, Stop::Iterations));
    let exact = BaumWelch::new().accelerate().fit(&dice(), &[ROLLS]);
    assert_refused(exact, hmm::ErrorKind::Setting, "`f64`");
}

#[test]
fn leaps_keep_frozen_and_tied_values() {
    let mut builder = Hmm::builder().start(0, 0.5).start(1, 0.5);
    for (state, mean) in [-1.0, 0.7, 2.0].into_iter().enumerate() {
        builder = builder.state(state.to_string(), Gaussian::new(mean, 2.0).unwrap());
        let row = [0.6, 0.3, 0.1].into_iter().enumerate();
        builder = row.fold(builder, |builder, (to, p)| builder.transition(state, to, p));
    }
    let builder = builder.freeze(Part::Parameter(1, "mean".into())).freeze(Part::Transition(0, 2));
    let model = builder.tie(Tie::Parameter("variance".into()), [0, 2]).tie(Tie::Rows, [1, 2]);
    let fit = BaumWelch::new().accelerate().trace().fit(&model.build().unwrap(), &overlapping().1);
    let fit = fit.unwrap();
    assert_rises(&fit);
    assert_eq!(fit.free_parameters(), 1 + (1 + 2) + (2 + 2));
    for model in fit.history.iter().flat_map(|row| &row.model) {
        assert_eq!(
            (model.emission(1).mean(), model.transition(0, 2), model.start(2)),
            (0.7, 0.1, 0.0)
        );
        assert_eq!(model.emission(0).variance(), model.emission(2).variance());
        assert!((0..3).all(|to| model.transition(1, to) == model.transition(2, to)));
    }
}

#[test]
fn the_stopping_rule_ignores_units_and_size() {
    let data = gaussians(&[(0.0, 1.0), (3.0, 1.0)]).sample(200, 8).unwrap().observations;
    let updates = |unit: f64, copies: usize| {
        let model = gaussians(&[(-unit, unit * unit), (unit, unit * unit)]);
        let data = vec![Vec::from_iter(data.iter().map(|x| x * unit)); copies];
        BaumWelch::new().fit(&model, &data).unwrap().history.len()
    };
    assert_eq!([updates(1e-60, 1), updates(1e60, 1), updates(1.0, 20)], [updates(1.0, 1); 3]);
}

#[test]
fn a_callback_can_stop_and_keep_the_model() {
    let (model, mut seen) = (poissons(&[10.0, 30.0]), Vec::new());
    let fit = BaumWelch::new().progress_bar().fit_with(&model, &[EARTHQUAKES], |progress| {
        seen.push(progress.log_likelihood);
        if progress.updates < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let fit = fit.unwrap();
    assert_eq!(fit.stop, Stop::Callback);
    assert_eq!(
        fit.model,
        BaumWelch::new().iterations(2).fit(&model, &[EARTHQUAKES]).unwrap().model
    );
    hmm_tests::assert_prints(seen, "-413.27542 -343.76023 -343.13618");
}

#[test]
fn states_that_cannot_be_told_apart_are_reported() {
    let fit = BaumWelch::new().fit(&poissons(&[20.0, 20.0]), &[EARTHQUAKES]).unwrap();
    assert_eq!((fit.stop, fit.alike), (Stop::StatesAlike, Some((0, 1))));
    assert_close(fit.model.emission(0).rate(), 2072.0 / 107.0, 1e-14);

    // Left to right, the order of the states tells them apart.
    let rows = vec![vec![0.98, 0.02], vec![0.0, 1.0]];
    let flat = Hmm::from_rows(vec![1.0, 0.0], rows, vec![Poisson::new(20.0).unwrap(); 2]).unwrap();
    let fit = BaumWelch::new().fit(&flat, &[EARTHQUAKES]).unwrap();
    assert_eq!((fit.stop, fit.alike), (Stop::Converged, None));
}
