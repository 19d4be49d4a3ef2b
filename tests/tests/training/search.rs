//! The search goes all the way, and gives the same answer from any seed.

use hmm::Result;
use hmm::prelude::*;
use hmm_tests::assert_close;

use crate::data::*;

#[test]
fn many_states_are_told_apart() -> Result<()> {
    let truth = sticky(0.9, (0..35).map(|state| Gaussian::new(4.0 * f64::from(state), 1.0)));
    let data = [truth.sample(10_000, 1)?.observations];
    let learned = Learner::new().restarts(2).fit::<Gaussian>(35, &data)?;
    assert!(learned.log_likelihood() > BaumWelch::new().fit(&truth, &data)?.log_likelihood() - 1.0);
    assert_rises(&learned.fit);
    Ok(())
}

#[test]
fn a_students_t_reaches_the_normal_limit() -> Result<()> {
    let data = [Vec::from_iter((0..300).map(|t| (1.7 * f64::from(t)).sin()))];
    let normal = Learner::new().fit::<Gaussian>(1, &data)?.log_likelihood();
    let learned = Learner::new().fit::<StudentT>(1, &data)?;
    assert_eq!(learned.fit.stop, Stop::Converged);
    assert!(learned.log_likelihood() > normal - 1e-6, "{learned}");
    Ok(())
}

#[test]
#[ignore = "needs HMM_DATA"]
fn a_students_t_converges_on_real_series() -> Result<()> {
    let geyser = Learner::new().fit::<StudentT>(1, &[column("geyser/geyser.csv", 1)])?;
    assert!(geyser.fit.stop == Stop::Converged && geyser.log_likelihood() > -465.0055, "{geyser}");
    for states in [3, 4] {
        assert_eq!(
            Learner::new().fit::<StudentT>(states, &[dax_returns()])?.fit.stop,
            Stop::Converged
        );
    }
    Ok(())
}

#[test]
fn states_of_one_mean_come_in_order_of_spread() -> Result<()> {
    let loudness = |t: i32| if t / 25 % 2 == 0 { 1.0 } else { 6.0 };
    let data = [Vec::from_iter((0..200).map(|t| loudness(t) * (1.7 * f64::from(t)).sin()))];
    let mut builder = Hmm::builder();
    for name in ["a", "b"] {
        builder = builder.state(name, Gaussian::new(0.0, 1.0)?).start(name, 0.5);
        builder = builder.transition(name, 0, 0.5).transition(name, 1, 0.5);
        builder = builder.freeze(Part::Parameter(name, "mean".into()));
    }
    let topology = builder.build()?;
    for learner in (0..10).map(|seed| Learner::new().seed(seed)) {
        for learned in [learner.fit_topology(&topology, &data)?, learner.fit(2, &data)?] {
            assert!(learned.model.emission(0).variance() < 1.0, "{learned}");
        }
    }
    Ok(())
}

#[test]
fn a_vast_prior_does_not_end_training_early() -> Result<()> {
    let data = [gaussians(&[(0.0, 1.0), (2.0, 1.0)]).sample(2000, 1)?.observations];
    let model = sticky(0.5, [0.9, 1.0].map(|mean| Gaussian::new(mean, 2.0)));
    let fit = |count| BaumWelch::new().prior(Prior::new().start(count)).fit(&model, &data);
    let (vast, modest) = (fit(1e14)?, fit(1e3)?);
    assert_eq!(vast.stop, Stop::Converged);
    assert_close(vast.log_likelihood(), modest.log_likelihood(), 1e-6);
    Ok(())
}

#[test]
fn the_history_is_the_whole_climb() -> Result<()> {
    let learner = Learner::new().training(BaumWelch::new().trace());
    let fit = learner.fit::<Poisson>(3, &[EARTHQUAKES])?.fit;
    assert!(fit.history.len() > 10 && fit.history[0].log_likelihood < fit.log_likelihood() - 1.0);
    assert_rises(&fit);
    for row in fit.history.iter() {
        let model = row.model.as_ref().unwrap();
        assert_close(model.log_likelihood(&EARTHQUAKES)?, row.log_likelihood, 1e-12);
    }
    let earlier = fit.history[fit.history.len() / 2].model.as_ref().unwrap();
    assert!(earlier.emissions().is_sorted_by_key(|own| own.rate()));
    Ok(())
}

#[test]
fn a_mistake_in_a_prior_is_given_as_it_was_written() {
    let fit =
        |prior| BaumWelch::new().prior(prior).fit(&gaussians(&[(0.0, 1.0); 2]), &[[0.0, 1.0]]);
    let setting = hmm::ErrorKind::Setting;
    assert_refused(fit(Prior::new().gaussian(0.0, -1.0, 1.0)), setting, "a variance of -1;");
    assert_refused(fit(Prior::new().gaussian(0.0, 1.0, -1.0)), setting, "a weight of -1;");
    assert_refused(
        fit(Prior::new().gaussian_vector(&[(f64::NAN, 1.0)], 1.0)),
        setting,
        "a mean of NaN;",
    );
}
