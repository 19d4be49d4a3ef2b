//! Pseudocounts, pseudo-observations and floors.

use hmm::ErrorKind::{Collapse, Setting};
use hmm::prelude::*;
use hmm_tests::{assert_close, seeded};
use proptest::prelude::*;

use crate::data::*;

const STUCK: [f64; 8] = [1.0, 1.0, 1.0, 1.0, 7.0, 9.0, 8.0, 10.0];

#[test]
fn pseudo_observations_give_the_conjugate_modes() {
    let alone = |prior| BaumWelch::new().iterations(1).prior(prior);
    let model = sticky(1.0, [Poisson::new(1.0)]);
    let fit = alone(Prior::new().observation(4_u32, 3.0)).fit(&model, &[[1_u32, 2]]).unwrap();
    assert_close(fit.model.emission(0).rate(), (1.0 + 2.0 + 12.0) / 5.0, 1e-15);

    // Two points of mean 5 and variance 1, and two imagined of mean 1 and variance 9.
    let model = sticky(1.0, [Gaussian::new(0.0, 1.0)]);
    let fit = alone(Prior::new().gaussian(1.0, 9.0, 2.0)).fit(&model, &[[4.0, 6.0]]).unwrap();
    assert_eq!((fit.model.emission(0).mean(), fit.model.emission(0).variance()), (3.0, 9.0));

    let model = sticky(1.0, [DiagonalGaussian::new(vec![0.0; 2], vec![1.0; 2])]);
    let prior = Prior::new().gaussian_vector(&[(1.0, 9.0), (5.0, 3.0)], 2.0);
    let fit = alone(prior).fit(&model, &[[[4.0, 5.0], [6.0, 5.0]]]).unwrap();
    assert_close(fit.model.emission(0).variances()[0], 9.0, 1e-14);
    assert_close(fit.model.emission(0).variances()[1], 1.5, 1e-14);
}

#[test]
fn the_history_shows_the_objective_that_rises() {
    let best = BaumWelch::new().fit(&poissons(&[10.0, 30.0]), &[EARTHQUAKES]).unwrap();
    assert!(best.history[0].objective.is_none() && !best.history.to_string().contains("objective"));
    let prior = Prior::new().transitions(5.0).observation_in(1, 40_u32, 10.0);
    let fit = BaumWelch::new().prior(prior).fit(&best.model, &[EARTHQUAKES]).unwrap();
    assert_rises(&fit);
    assert!(fit.log_likelihood() < best.log_likelihood() && fit.stop == Stop::Converged);
    assert!(fit.history.to_string().contains("objective"));

    let edges: f64 = best.model.edges().map(|(_, _, p)| 5.0 * p.ln()).sum();
    let rate = best.model.emission(1).rate();
    let imagined = 40.0 * rate.ln() - rate - (1..=40).map(|k| f64::from(k).ln()).sum::<f64>();
    let expected = best.log_likelihood() + edges + 10.0 * imagined;
    assert_close(fit.history[0].objective.unwrap(), expected, 1e-12);
}

#[test]
fn a_prior_or_a_floor_stops_a_collapse() {
    let model = gaussians(&[(1.0, 0.01), (8.0, 1.0)]);
    assert_refused(BaumWelch::new().fit(&model, &[STUCK]), Collapse, "state 0");
    let fit = BaumWelch::new().prior(Prior::new().gaussian(5.0, 4.0, 0.1)).fit(&model, &[STUCK]);
    assert_rises(&fit.unwrap());
    // The first variance is below the floor, so the first update loses likelihood.
    let fit = BaumWelch::new().floor("variance", 0.5).fit(&model, &[STUCK]).unwrap();
    assert_eq!((fit.model.emission(0).variance(), fit.stop), (0.5, Stop::Converged));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let fit = |training: BaumWelch| training.fit(&gaussians(&[(1.0, 1.0), (8.0, 1.0)]), &[STUCK]);
    let under = |prior| fit(BaumWelch::new().prior(prior));
    assert_refused(under(Prior::new().transitions(-0.5)), Setting, "-0.5");
    assert_refused(under(Prior::new().start(f64::NAN)), Setting, "NaN");
    assert_refused(under(Prior::new().symbols(1.0)), Setting, "not categorical");
    assert_refused(under(Prior::new().observation(3_u32, 1.0)), Setting, "give this model a `f64`");
    assert_refused(under(Prior::new().gaussian(0.0, -1.0, 1.0)), Setting, "positive variances");
    assert_refused(under(Prior::new().observation_in(2, 1.0, 1.0)), Setting, "state 2");
    assert_refused(fit(BaumWelch::new().floor("varience", 1.0)), Setting, "`mean`, `variance`");
    assert_refused(fit(BaumWelch::new().floor("variance", f64::NAN)), Setting, "finite");
    assert_refused(fit(BaumWelch::new().tolerance(f64::NAN)), Setting, "tolerance");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_accepted_prior_keeps_rows_and_zeros(
        counts in prop::array::uniform4(prop::sample::select(&[0.0, 1e-30, 0.3, 2.0, 1e30][..])),
    ) {
        let prior = Prior::new().start(counts[0]).transitions(counts[1]).symbols(counts[2]);
        let training = BaumWelch::new().iterations(1).prior(prior.observation(0_usize, counts[3]));
        let fit = training.fit(&dice(), &[&ROLLS[..6]]).unwrap();
        let model = &fit.model;
        prop_assert_eq!(model.emission(1).probability(0), exact("0"));
        // The constructors check that each row lies within 0 to 1 and sums to exactly 1.
        let rows = (0..2).map(|i| vec![model.transition(i, 0), model.transition(i, 1)]).collect();
        let dice = model.emissions().iter().map(|x| Categorical::new(x.probabilities().into()).unwrap());
        prop_assert!(Hmm::from_rows(vec![model.start(0), model.start(1)], rows, dice.collect()).is_ok());
        let [before, after] = [0, 1].map(|k| fit.history[k].objective.unwrap_or(fit.history[k].log_likelihood));
        prop_assert!(after >= before * (1.0 + 1e-14));
    }
}

#[test]
fn a_floor_under_probabilities_is_refused_and_not_ignored() {
    let error = BaumWelch::new().floor("probabilities", 0.1).fit(&dice(), &[&ROLLS]).unwrap_err();
    assert!(error.message().ends_with("it has no floor; use a prior"), "{error}");
}
