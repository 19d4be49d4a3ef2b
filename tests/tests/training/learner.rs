//! The one-call fit.

use hmm::ErrorKind::{Collapse, Limit, Observation, Setting, TooLittleData};
use hmm::prelude::*;
use hmm_tests::assert_close;

use crate::data::*;

#[test]
fn every_seed_reaches_the_published_earthquake_optima() {
    let optima = [(&[15.421, 26.018][..], -341.87870), (&[13.134, 19.713, 29.710], -328.52748)];
    for (rates, optimum) in optima {
        for seed in 0..20 {
            let learned = Learner::new().seed(seed).fit::<Poisson>(rates.len(), &[EARTHQUAKES]);
            let learned = learned.unwrap();
            assert_close(learned.log_likelihood(), optimum, 2e-8);
            assert_eq!(learned.fit.stop, Stop::Converged);
            assert!(learned.restarts.reached_best > 1);
            for (emission, &rate) in learned.model.emissions().iter().zip(rates) {
                assert_close(emission.rate(), rate, 1e-4);
            }
        }
    }
}

#[test]
fn a_sweep_prints_its_criteria() {
    let sweep = Learner::new().sweep::<Poisson>([1, 2, 3, 200], &[EARTHQUAKES]).unwrap();
    let criteria = [(5, 693.7574020234, 707.1215461957), (11, 679.0549667604, 708.4560839395)];
    for (learned, (parameters, aic, bic)) in sweep.fits()[1..].iter().zip(criteria) {
        assert_eq!(learned.fit.free_parameters(), parameters);
        assert_close(learned.fit.aic(), aic, 1e-9);
        assert_close(learned.fit.bic(), bic, 1e-9);
    }
    assert_eq!(sweep.best().model.state_count(), 2);
    assert_eq!(sweep.best_by(hmm::Fit::aic).model.state_count(), 3);
    let table = format!("{sweep:.2}");
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[2].contains("707.12") && lines[2].ends_with("best BIC"), "{table}");
    assert!(lines[3].contains("679.05") && lines[3].ends_with("best AIC"), "{table}");
    assert!(lines[4].ends_with("too little data"), "{table}");
}

#[test]
fn threads_change_nothing() {
    let data =
        gaussians(&[(0.0, 1.0), (2.0, 1.0), (5.0, 3.0)]).sample(300, 1).unwrap().observations;
    let [one, several] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Learner::new().fit::<Gaussian>(3, &[&data]).unwrap())
    });
    assert_eq!((one.model, one.restarts), (several.model, several.restarts));
}

#[test]
fn units_and_offsets_change_only_the_units_of_the_fit() {
    let data =
        gaussians(&[(0.0, 1.0), (1.0, 9.0), (5.0, 1.0)]).sample(300, 2).unwrap().observations;
    let plain = Learner::new().fit::<Gaussian>(3, &[&data]).unwrap();
    for (unit, offset) in [(1e-120, 0.0), (1e120, 0.0), (1.0, 1e8), (3e-4, -70.0)] {
        let moved: Vec<f64> = data.iter().map(|x| x * unit + offset).collect();
        let learned = Learner::new().fit::<Gaussian>(3, &[&moved]).unwrap();
        assert_close(
            learned.log_likelihood() + 300.0 * f64::ln(unit),
            plain.log_likelihood(),
            1e-8,
        );
        for (own, plain) in learned.model.emissions().iter().zip(plain.model.emissions()) {
            assert!(((own.mean() - offset) / unit - plain.mean()).abs() < 1e-6);
            assert_close(own.variance() / unit / unit, plain.variance(), 1e-6);
        }
        for (own, plain) in learned.model.edges().zip(plain.model.edges()) {
            assert!((own.2 - plain.2).abs() < 1e-6);
        }
    }
}

#[test]
fn a_new_sequence_may_begin_in_another_state() {
    let learned = Learner::new().fit::<Poisson>(2, &[EARTHQUAKES]).unwrap();
    let busy = [30_u32, 28, 31, 12, 11];
    assert_eq!(learned.model.viterbi(&busy).unwrap().states, [1, 1, 1, 0, 0]);
    assert_eq!(learned.fit.model.viterbi(&busy).unwrap().states[0], 0);
    assert_close(learned.model.start(1), 0.25, 1e-6);
}

#[test]
fn states_that_last_are_found_in_symbols() {
    let rows = [vec![0.34, 0.16, 0.2, 0.3], vec![0.2, 0.3, 0.32, 0.18]];
    let truth = sticky(0.997, rows.map(Categorical::new));
    let data = [truth.sample(4000, 3).unwrap().observations];
    let from_truth = BaumWelch::new().fit(&truth, &data).unwrap().log_likelihood();
    let learned = Learner::new().restarts(12).fit::<Categorical>(2, &data).unwrap();
    assert!(learned.log_likelihood() > from_truth - 1e-4);
}

#[test]
fn a_left_to_right_topology_keeps_its_structure() {
    let line = |means: [f64; 4]| {
        let mut builder = Hmm::builder().start(0, 1.0).end(3, 0.2);
        for (state, mean) in means.into_iter().enumerate() {
            builder = builder.state(state.to_string(), Gaussian::new(mean, 1.0).unwrap());
            builder = builder.transition(state, state, 0.8);
        }
        let builder = (0..3).fold(builder, |builder, i| builder.transition(i, i + 1, 0.2));
        builder.tie(Tie::Parameter("variance".into()), 0..4).build().unwrap()
    };
    let means = [104.0, 100.0, 107.0, 102.0];
    let data =
        Vec::from_iter((0..25).map(|seed| line(means).sample(500, seed).unwrap().observations));
    let learned = Learner::new().restarts(8).fit_topology(&line([0.0; 4]), &data).unwrap();
    let model = &learned.model;
    assert_eq!((model.start(0), model.end(0), model.edges().count()), (1.0, 0.0, 7));
    assert_eq!(learned.fit.free_parameters(), 4 + 4 + 1);
    for (emission, mean) in model.emissions().iter().zip(means) {
        assert!((emission.mean() - mean).abs() < 0.4);
        assert_eq!(emission.variance(), model.emission(0).variance());
    }
}

#[test]
fn frozen_values_stay_with_their_states() {
    let mut builder = Hmm::builder();
    for (name, rate) in [("known", 30.0), ("a", 1.0), ("b", 1.0)] {
        builder = builder.state(name, Poisson::new(rate).unwrap()).start(name, 1.0 / 3.0);
        builder = (0..3).fold(builder, |builder, to| builder.transition(name, to, 1.0 / 3.0));
    }
    let topology = builder.freeze(Part::Emission("known")).build().unwrap();
    let model = Learner::new().fit_topology(&topology, &[EARTHQUAKES]).unwrap().model;
    assert_eq!(
        model.emissions().iter().map(|x| x.rate().round()).collect::<Vec<_>>(),
        [30.0, 13.0, 20.0]
    );
    assert_eq!(model.emission(0).rate(), 30.0);
}

#[test]
fn a_few_labels_name_the_states() {
    let mut steps = EARTHQUAKES.map(|count| Labelled::new(count, None));
    (steps[43].state, steps[86].state) = (Some(0), Some(1));
    let model = Learner::new().fit::<Poisson>(2, &[steps]).unwrap().model;
    assert_close(model.emission(0).rate(), 26.018, 1e-3);
}

#[test]
fn restarts_survive_a_collapse() {
    let mut data = gaussians(&[(0.0, 1.0), (6.0, 1.0)]).sample(120, 4).unwrap().observations;
    data[50] = 25.0;
    let learned = Learner::new().fit::<Gaussian>(3, &[&data]).unwrap();
    assert!(learned.restarts.collapsed > 0);
    assert!(learned.model.emissions().iter().all(|emission| emission.variance() > 1e-6));
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let fit = |states, data: &[f64]| Learner::new().fit::<Gaussian>(states, &[data]);
    assert_refused(fit(2, &[]), TooLittleData, "no observation");
    assert_refused(fit(3, &[1.0, 2.0, 4.0, 8.0, 9.0]), TooLittleData, "at least 6");
    assert_refused(fit(usize::MAX, &[1.0, 2.0]), TooLittleData, "there are 2 observations");
    assert_refused(fit(0, &[1.0, 2.0]), Setting, "0 states");
    assert_refused(fit(2, &[1.0, 2.0, f64::NAN, 3.0]), Observation, "step 2");
    assert_refused(fit(2, &[5.0; 20]), Collapse, "floor");
    assert_refused(Learner::new().fit::<Categorical>(2, &[[0, usize::MAX]]), Limit, "limit");
    assert_refused(
        Learner::new().restarts(0).fit::<Poisson>(2, &[EARTHQUAKES]),
        Setting,
        "restarts",
    );
    assert_refused(Learner::new().fit::<Categorical<Exact>>(2, &[ROLLS]), Setting, "`f64`");
    assert_refused(Learner::new().sweep::<Poisson>([], &[EARTHQUAKES]), Setting, "no state counts");
}
