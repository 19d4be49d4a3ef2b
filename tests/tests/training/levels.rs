//! Repeated and rounded values: levels get a state at a floor, and scattered repeats no spike.

use hmm::ErrorKind::Collapse;
use hmm::Result;
use hmm::emission::Parameter;
use hmm::prelude::*;
use hmm_tests::assert_close;

use crate::data::*;

const POWER: [u8; 20] =
    [0, 0, 0, 0, 0, 0, 118, 121, 124, 119, 120, 0, 0, 0, 0, 0, 122, 117, 123, 0];

fn noise(steps: usize, seed: u64) -> Vec<f64> {
    gaussians(&[(0.0, 1.0); 2]).sample(steps, seed).unwrap().observations
}

#[test]
fn off_is_a_level_in_any_units() -> Result<()> {
    for (unit, offset) in [(1.0, 0.0), (1e-100, 0.0), (1e100, 0.0), (0.1, 1e6)] {
        let data = [POWER.map(|x| f64::from(x) * unit + offset)];
        let learned = Learner::new().fit::<Gaussian>(2, &data)?;
        let [off, on] = [0, 1].map(|state| learned.model.emission(state));
        assert!((off.mean() - offset).abs() < 1e-6 * unit);
        assert_close(on.mean() - offset, 120.5 * unit, 1e-6);
        assert_close(off.variance(), unit * unit / 12.0, 1e-6);
        assert_eq!(learned.fit.floored, [Part::Parameter(0, "variance".into())]);
        assert_eq!(learned.fit.stop, Stop::Converged);
        assert!(learned.to_string().contains("held at a floor: variance of state 0"));
        let sweep = Learner::new().sweep::<Gaussian>(1..=3, &data)?;
        assert!(sweep.best().model.state_count() >= 2);
        assert!(sweep.table().to_csv().contains("at a floor: variance of state 0"));
    }
    Ok(())
}

#[test]
fn every_family_takes_a_level() -> Result<()> {
    fn check<E: hmm::FromData<Number = f64>, X>(step: impl Fn(f64, f64) -> X) -> Result<()>
    where
        X: hmm::emission::Step<E::Observation, usize>,
    {
        let data = Vec::from_iter((0..60).map(|t| step(POWER[t % 20].into(), (t * t % 7) as f64)));
        let learned = Learner::new().fit::<E>(2, &[&data])?;
        let path = learned.model.viterbi(&data)?.states;
        assert_eq!(path[..20], POWER.map(|x| usize::from(x > 0)), "{learned}");
        assert!(
            !learned.fit.floored.is_empty() && learned.fit.stop == Stop::Converged,
            "{learned}"
        );
        Ok(())
    }
    check::<LogNormal, _>(|x, _| x + 1.0)?;
    check::<Gamma, _>(|x, _| x + 1.0)?;
    check::<Exponential, _>(|x, _| x)?;
    check::<StudentT, _>(|x, _| x)?;
    check::<VonMises, _>(|x, _| x / 50.0)?;
    check::<DiagonalGaussian, _>(|x, y| [x, y, 3.0])?;
    check::<FullGaussian, _>(|x, y| [x, y, x + y])?;
    check::<Regression, _>(|x, y| [x, y])?;
    check::<(Gaussian, Poisson), _>(|x, y| (x, y as u32))
}

#[test]
fn a_pulse_of_one_step_is_told_from_off() -> Result<()> {
    let data = [Vec::from_iter((0..300).map(|t| f64::from(t % 97 == 50)))];
    let path = Learner::new().fit::<Gaussian>(2, &data)?.model.viterbi(&data[0])?.states;
    assert!(path.iter().zip(&data[0]).all(|(&state, &x)| state as f64 == x));
    Ok(())
}

#[test]
fn an_inner_family_does_not_seize_one_point() -> Result<()> {
    let steps = noise(300, 1).into_iter().enumerate();
    let data =
        Vec::from_iter(steps.map(|(t, z)| if t / 13 % 2 == 1 { 120.0 + 3.0 * z } else { 0.0 }));
    let fit = Learner::new().fit::<ZeroInflated<Gamma>>(2, &[data])?.fit;
    assert!(fit.model.emission(0).zero() > 1.0 - 1e-6, "{fit}");
    Ok(())
}

#[test]
fn a_dimension_that_follows_from_another_converges_at_the_floor() -> Result<()> {
    let steps = noise(300, 1).into_iter().enumerate().map(|(t, z)| z + (t / 13 % 2 * 5) as f64);
    let fit = Learner::new()
        .fit::<FullGaussian>(2, &[Vec::from_iter(steps.map(|x| [x, 2.0 * x + 1.0]))])?
        .fit;
    assert_eq!((fit.stop, fit.floored.len()), (Stop::Converged, 2));
    assert_close(fit.model.emission(1).means()[0], 5.0, 0.05);
    Ok(())
}

#[test]
fn a_component_may_be_a_level() -> Result<()> {
    let learned = Learner::new().fit::<Mixture<Gaussian>>(1, &[POWER.map(f64::from)])?;
    let mut means =
        Vec::from_iter(learned.model.emission(0).components().iter().map(Gaussian::mean));
    means.sort_by(f64::total_cmp);
    assert_eq!((means[0], (2.0 * means[1]).round(), learned.fit.floored.len()), (0.0, 241.0, 1));
    Ok(())
}

#[test]
fn a_level_stands_beside_continuous_states() -> Result<()> {
    let levels = [(0.0, 0.0), (50.0, 5.0), (500.0, 20.0)];
    let steps = noise(600, 1).into_iter().zip((0..).map(|t| levels[t / 40 % 3]));
    let data = Vec::from_iter(steps.map(|(z, (mean, deviation))| mean + deviation * z));
    let model = Learner::new().fit::<Gaussian>(3, &[data])?.model;
    for (state, (mean, deviation)) in model.emissions().iter().zip(levels) {
        assert!((state.mean() - mean).abs() <= 0.2 * deviation + 1e-9, "{model}");
    }
    Ok(())
}

#[test]
fn ratings_and_a_wild_value_get_a_fit() -> Result<()> {
    let ratings =
        Vec::from_iter(noise(200, 2).iter().map(|z| (3.5 + 1.3 * z).round().clamp(1.0, 5.0)));
    for states in 2..=5 {
        let model = Learner::new().fit::<Gaussian>(states, &[&ratings])?.model;
        assert!(model.emissions().iter().all(|own| own.variance() >= 0.0833));
    }
    let wild = (0..200).map(|t| if t == 0 { 100.0 } else { (1.7 * f64::from(t)).sin() });
    let model = Learner::new().fit::<Gaussian>(2, &[Vec::from_iter(wild)])?.model;
    assert!(model.emission(0).mean().abs() < 0.01 && model.emission(1).mean() == 100.0, "{model}");
    Ok(())
}

#[test]
fn the_rounding_errors_of_differences_are_repeats() -> Result<()> {
    let used = noise(300, 3).into_iter().enumerate();
    let tenths = used.map(|(t, z)| if t / 30 % 2 == 0 { 1.0 } else { (50.0 + 5.0 * z).round() });
    let tenths = Vec::from_iter(tenths);
    let readings = tenths.iter().scan(1e4, |total, tenths| {
        *total += tenths;
        Some(*total / 10.0)
    });
    let differences =
        Vec::from_iter(Vec::from_iter(readings).windows(2).map(|pair| pair[1] - pair[0]));
    let model = Learner::new().fit::<Gaussian>(2, &[differences])?.model;
    assert_close(model.emission(0).variance(), 0.01 / 12.0, 1e-9);
    assert_eq!(model.viterbi(&[(1e6 + 0.1) - 1e6])?.states, [0]);
    Ok(())
}

#[test]
fn scattered_repeats_get_no_spike() -> Result<()> {
    let mut data =
        sticky(0.98, [1.0, 9.0].map(|x| Gaussian::new(0.0, x))).sample(1000, 5)?.observations;
    data.iter_mut().step_by(17).for_each(|x| *x = 0.0);
    for states in 2..=4 {
        assert_eq!(Learner::new().fit::<Gaussian>(states, &[&data])?.fit.floored, []);
    }
    data.iter_mut().step_by(4).for_each(|x| *x = 0.0);
    assert_eq!(Learner::new().fit::<Gaussian>(4, &[&data])?.fit.floored, []);
    let rounded = Vec::from_iter(noise(1000, 6).iter().map(|z| (2.0 * z).round()));
    assert_eq!(Learner::new().sweep::<Gaussian>(1..=3, &[rounded])?.best().model.state_count(), 1);
    Ok(())
}

#[test]
fn a_part_may_have_no_data_in_a_state() -> Result<()> {
    let (dry, wet) = ((None, 0_u32), [(1.2, 7), (0.6, 9), (2.1, 6), (0.9, 8)]);
    let data = [&[dry; 3][..], &wet.map(|(x, count)| (Some(x), count)), &[dry; 2]].concat();
    assert_close(
        Learner::new().fit::<(Gamma, Poisson)>(2, &[data])?.log_likelihood(),
        -15.4983,
        4e-6,
    );
    Ok(())
}

#[test]
fn a_covariance_at_its_floor_keeps_what_the_data_show() -> Result<()> {
    // On the diagonal of a grid, whose floor is 1/12 in every direction.
    let data = [[0.0, 1.0, 2.0, 3.0, 4.0].map(|x| Labelled::new([x, x], 0))];
    let model = Hmm::<FullGaussian>::from_labelled(&data)?;
    let Parameter::Matrix(rows) = model.emission(0).parameters().get("covariance")?.clone() else {
        panic!()
    };
    assert_close(rows[0][0] + rows[0][1], 4.0, 1e-12);
    assert_close(rows[0][0] - rows[0][1], 1.0 / 12.0, 1e-12);
    Ok(())
}

#[test]
fn too_few_points_for_a_covariance_are_named() -> Result<()> {
    let points = Vec::from_iter(noise(12 * 40, 7).chunks(12).map(<[f64]>::to_vec));
    let unit = |i| (0..12).map(|j| f64::from(i == j)).collect();
    let bell = FullGaussian::new(vec![0.0; 12], (0..12).map(unit).collect())?;
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![bell])?;
    assert_refused(
        BaumWelch::new().fit(&model, &[&points[..8]]),
        Collapse,
        "too few points: about 8",
    );
    let labelled =
        Vec::from_iter((0..40).map(|t| Labelled::new(&points[t][..], usize::from(t < 8))));
    let refusal = Hmm::<FullGaussian>::from_labelled(&[labelled]);
    assert_refused(
        refusal,
        Collapse,
        "state 1: after the update the covariance is singular, as the state has too few points",
    );
    Ok(())
}

#[test]
#[ignore = "needs HMM_DATA"]
fn durations_that_were_noted_only_as_long_get_no_spike() -> Result<()> {
    let sweep = Learner::new().sweep::<Gaussian>(2..=6, &[column("geyser/geyser.csv", 1)])?;
    assert!(sweep.fits().iter().all(|learned| learned.fit.floored.is_empty()), "{sweep}");
    Ok(())
}

#[test]
#[ignore = "needs HMM_DATA"]
fn the_holidays_of_the_dax_get_no_spike_unless_a_floor_allows_one() -> Result<()> {
    let data = [dax_returns()];
    let sweep = Learner::new().sweep::<Gaussian>(2..=4, &data)?;
    assert_close(sweep.fits()[0].log_likelihood(), -2518.321814, 1e-9);
    assert!(sweep.fits().iter().all(|learned| learned.fit.floored.is_empty()), "{sweep}");
    let floored = Learner::new().training(BaumWelch::new().floor("variance", 1e-4));
    let table = floored.sweep::<Gaussian>(2..=4, &data)?.table().to_csv();
    assert!(
        table
            .lines()
            .any(|line| line.contains("at a floor: variance") && line.contains("best BIC"))
    );
    Ok(())
}
