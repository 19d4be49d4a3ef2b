//! Large counts, large shapes, odd units and parameters on their boundaries.

use std::borrow::Borrow;

use hmm::emission::{Convert, Member, Sample, Step, Tally, Univariate};
use hmm::number::Real;
use hmm::prelude::*;
use hmm::{Counts, Result};
use hmm_tests::assert_close;

use crate::support::*;

/// Compares log-densities with those of 256-bit intervals, in which cancellation does no harm.
#[track_caller]
fn stable<E, X>(family: Result<E>, points: &[X], tolerance: f64)
where
    E: Convert<Interval<256>, Number = f64>,
    X: Step<E::Observation, usize>,
{
    let model = alone(family.unwrap());
    for (index, x) in points.chunks(1).enumerate() {
        let expected = model.convert::<Interval<256>>().log_likelihood(x).unwrap().to_f64();
        assert_near(
            model.log_likelihood(x).unwrap(),
            expected,
            tolerance,
            (model.emission(0), index),
        );
    }
}

#[test]
fn densities_keep_their_digits() {
    stable(Poisson::new(4e9), &[0, 4_000_000_000, 4_000_100_000, u32::MAX], 1e-14);
    stable(Poisson::new(128.0), &[0, 100, 128, 150, 5000], 1e-13);
    stable(Poisson::new(5e-324), &[0, 1, u32::MAX], 1e-14);
    stable(Binomial::new(4_000_000_000, 0.25), &[0, 1_000_000_000, 1_000_050_000], 1e-14);
    stable(Binomial::new(4_000_000_000, 0.3), &[1_200_000_000, 1_200_050_000], 1e-12);
    stable(Binomial::new(4_000_000_000, 1e-9), &[0, 1, 4, 30], 1e-13);
    stable(NegativeBinomial::new(5.0, 1e15), &[0, 5, 60], 1e-13);
    stable(NegativeBinomial::new(1e9, 1e7), &[0, 1_000_300_000], 1e-13);
    stable(NegativeBinomial::new(1e9, 1e-9), &[0, 1, 1_000_300_000], 1e-13);
    stable(Gamma::new(3.0, 1e14), &[3.0, 3.000_000_4, 1.0], 1e-13);
    stable(Gamma::new(1e-300, 9e4), &[1e-300, 1.01e-300, 1e-290], 1e-13);
    stable(Gamma::new(1e300, 1e-5), &[5e-324, 1.0, 1e308], 1e-13);
    stable(StudentT::new(1e9, 1e-3, 1e15), &[1e9, 1e9 + 0.004], 1e-13);
    stable(StudentT::new(-1e308, 1e-300, 0.01), &[0.0, 1e308], 1e-13);
    stable(VonMises::new(1.0, 1e14), &[1.0, 1.000_000_2, -2.0], 1e-13);
    stable(LogNormal::new(-700.0, 3.0), &[5e-324, 1e-300], 1e-13);
}

#[test]
fn tails_hold_in_the_limit_of_another_family() -> Result<()> {
    let near = |got: (f64, f64), expected: (f64, f64)| {
        assert_close(got.0, expected.0, 1e-9);
        assert_close(got.1, expected.1, 1e-9);
    };
    for count in [1, 5, 40] {
        near(NegativeBinomial::new(5.0, 1e15)?.tails(&count), Poisson::new(5.0)?.tails(&count));
    }
    for x in [-9.0, 1e-4, 2.0] {
        near(StudentT::new(0.0, 1.0, 1e14)?.tails(&x), Gaussian::new(0.0, 1.0)?.tails(&x));
    }
    // Ramanujan: at a whole rate n, P(X < n) is ½ − P(X = n)/3, to a part in n of the last term.
    let (poisson, count) = (Poisson::new(4e9)?, 4_000_000_000);
    let own = log_density(&poisson, count).exp();
    near(poisson.tails(&count), (0.5 - own / 3.0, 0.5 - 2.0 * own / 3.0));
    let fair = Binomial::new(count, 0.5)?;
    let half = (1.0 - log_density(&fair, count / 2).exp()) / 2.0;
    near(fair.tails(&(count / 2)), (half, half));
    Ok(())
}

#[test]
fn updates_do_not_depend_on_the_units() -> Result<()> {
    let data = [1.0, 2.5, 0.3, 7.0, 3.0];
    let (gamma, t) =
        (fitted(Gamma::new(1.0, 1.0)?, &data)?, fitted(StudentT::new(1.0, 1.0, 3.0)?, &data)?);
    for unit in [1e-250, 1e250] {
        let scaled = data.map(|x| x * unit);
        let own = fitted(Gamma::new(unit, 1.0)?, &scaled)?;
        assert_alike(
            &own.parameters(),
            &Gamma::new(gamma.mean() * unit, gamma.shape())?.parameters(),
            1e-11,
        );
        let own = fitted(StudentT::new(unit, unit, 3.0)?, &scaled)?;
        let expected = StudentT::new(t.location() * unit, t.scale() * unit, t.freedom())?;
        assert_alike(&own.parameters(), &expected.parameters(), 1e-12);
    }
    Ok(())
}

#[test]
fn close_observations_give_a_large_shape_or_concentration() -> Result<()> {
    // Both tend to a normal distribution, and these points have a variance of 2/3.
    assert_close(
        fitted(Gamma::new(1.0, 1.0)?, &[1e8 - 1.0, 1e8, 1e8 + 1.0])?.shape(),
        1.5e16,
        1e-6,
    );
    let angles = [-1e-9, 0.0, 1e-9].map(|turn| 1.0 + turn);
    assert_close(fitted(VonMises::new(0.0, 1.0)?, &angles)?.concentration(), 1.5e18, 1e-6);
    Ok(())
}

/// The update in `f64`, counted in vectors, one at a time and from saved halves, against `Exact`'s.
#[track_caller]
fn updates_as_exact<E, X>(family: E, data: &[X], tolerance: f64) -> Result<()>
where
    E: Convert<Exact, Number = f64>,
    X: Step<E::Observation, usize>,
{
    let model = alone(family.clone());
    let mut exact = model.convert::<Exact>().emission(0).clone();
    update_singly(&mut exact, data)?;
    let expected = exact.parameters();
    assert_alike(&once(&model, data)?.emission(0).parameters(), &expected, tolerance);

    let mut singly = family;
    update_singly(&mut singly, data)?;
    assert_alike(&singly.parameters(), &expected, tolerance);

    let saved =
        |half: &[X]| serde_json::to_string(&model.expected_counts(&[half]).unwrap()).unwrap();
    let (first, second) = data.split_at(data.len() / 3);
    let mut counts: Counts = serde_json::from_str(&saved(first)).unwrap();
    counts.merge(&serde_json::from_str(&saved(second)).unwrap())?;
    let merged = BaumWelch::new().update(&model, &counts)?;
    assert_alike(&merged.emission(0).parameters(), &expected, tolerance);
    Ok(())
}

fn update_singly<E: Emission>(
    family: &mut E,
    data: &[impl Step<E::Observation, usize>],
) -> Result<()> {
    let (mut tally, one) = (Tally::new(), num_traits::One::one());
    for x in data.iter().filter_map(Step::observation) {
        family.observe(x.borrow(), &one, &mut tally)?;
    }
    E::update(&mut [Member { state: 0, family, tally: &tally }], &())
}

/// Numbers from −1 to 1 with no pattern.
fn noise(seed: u32) -> f64 {
    f64::from(seed * seed).sin()
}

#[test]
fn a_large_shape_keeps_its_digits() -> Result<()> {
    for (unit, spread) in [(1.0, 1e-2), (1e100, 1e-3), (3e-200, 1e-5), (7.0, 1e-8), (0.1, 1e-13)] {
        let data: Vec<f64> = (0..60).map(|k| unit * (1.0 + spread * noise(k).exp())).collect();
        updates_as_exact(Gamma::new(unit, 1.0)?, &data, 1e-12)?;
    }
    Ok(())
}

#[test]
fn a_close_fit_and_close_covariates_keep_their_digits() -> Result<()> {
    // The line leaves about 1e-12 of the response's variance, and one covariate 1e-10 of the other's.
    let row = |k: u32| {
        let (x, z) = (noise(k), noise(k) + 1e-5 * noise(k + 100));
        [3.0 + 2.0 * x - 0.7 * z + 2e-6 * noise(k + 200), x, z]
    };
    updates_as_exact(Regression::new(vec![0.0; 3], 1.0)?, &Vec::from_iter((0..60).map(row)), 1e-9)
}

#[test]
fn counts_saved_with_moments_alone_still_serve() -> Result<()> {
    fn serve<E: Emission<Number = f64>, X>(family: E, text: &str, data: &[X; 5]) -> Result<()>
    where
        X: Step<E::Observation, usize>,
    {
        let (model, mut counts) = (alone(family), serde_json::from_str::<Counts>(text).unwrap());
        for seen in [3, 5] {
            let (ours, expected) =
                (BaumWelch::new().update(&model, &counts)?, once(&model, &data[..seen])?);
            assert_alike(&ours.emission(0).parameters(), &expected.emission(0).parameters(), 1e-12);
            counts.merge(&model.expected_counts(&[&data[3..]])?)?;
        }
        Ok(())
    }
    let waits = [1.0, 2.5, 0.3, 7.0, 3.0];
    serve(Gamma::new(1.0, 1.0)?, include_str!("saved/gamma_counts.json"), &waits)?;
    let rows = [[1.0, 0.0], [2.0, 1.0], [2.0, 2.0], [5.0, 3.0], [4.0, 4.0]];
    serve(
        Regression::new(vec![0.0, 1.0], 1.0)?,
        include_str!("saved/regression_counts.json"),
        &rows,
    )
}

#[test]
fn close_waits_saved_with_moments_alone_give_their_shape() -> Result<()> {
    // Of 999.9999, 1000 and 1000.0001. So large a shape is the squared mean over the variance.
    let counts = serde_json::from_str(include_str!("saved/close_gamma_counts.json")).unwrap();
    let updated = BaumWelch::new().update(&alone(Gamma::new(1.0, 1.0)?), &counts)?;
    assert!((updated.emission(0).shape() / 1.5e14 - 1.0).abs() < 1e-7);
    Ok(())
}

#[test]
fn a_mean_of_many_turns_is_the_same_angle() -> Result<()> {
    // 10²² radians less its whole turns, from MPFR.
    let (far, near, family) = (1e22, -1.020177392559087, VonMises::new(0.3, 50.0)?);
    assert_close(log_density(&VonMises::new(far, 50.0)?, 0.3), log_density(&family, near), 1e-14);
    assert!((VonMises::new(far, 1e12)?.sample(&mut rng()) - near).abs() < 1e-4);
    Ok(())
}

#[test]
fn an_offset_changes_only_the_intercept() -> Result<()> {
    let rows = [[1.0, 0.0], [2.0, 1.0], [2.0, 2.0]].map(|row| row.map(|x| x + 1e9));
    let line = fitted(Regression::new(vec![0.0, 1.0], 1.0)?, &rows)?;
    let expected = Regression::new(vec![5e8 + 7.0 / 6.0, 0.5], 1.0 / 18.0)?;
    assert_alike(&line.parameters(), &expected.parameters(), 1e-12);
    Ok(())
}

#[test]
fn a_covariate_that_adds_nothing_keeps_its_slope() -> Result<()> {
    let rows = [[1.0, 0.0], [2.0, 1.0], [2.0, 2.0]].map(|[y, x]| [y, 1.0, x, 0.1 * x]);
    let line = fitted(Regression::new(vec![0.0, 1.0, 0.0, 2.0], 1.0)?, &rows)?;
    let expected = Regression::new(vec![1.0 / 6.0, 1.0, 0.3, 2.0], 1.0 / 18.0)?;
    assert_alike(&line.parameters(), &expected.parameters(), 1e-12);
    Ok(())
}

#[test]
fn boundaries_are_reached_and_trained_from() -> Result<()> {
    fn settles<E: Sample<Number = f64>>(start: E, data: &[impl Step<E::Observation, usize>]) -> E {
        let fit = BaumWelch::new().iterations(3).fit(&alone(start), &[data]).unwrap();
        assert!(fit.log_likelihood().is_finite());
        let family = fit.model.emission(0);
        family.check(family.sample(&mut rng()).borrow()).unwrap();
        family.clone()
    }
    assert_eq!(settles(Bernoulli::new(0.5)?, &[true, true]).probability(), 1.0);
    assert_eq!(settles(Binomial::new(4, 0.5)?, &[0, 0]).probability(), 0.0);
    assert_eq!(settles(Binomial::new(0, 0.3)?, &[0, 0]).probability(), 0.3);
    assert_eq!(
        settles(NegativeBinomial::new(1.0, 2.0)?, &[0, 0]),
        NegativeBinomial::new(0.0, 2.0)?
    );
    assert_close(settles(NegativeBinomial::new(1.0, 2.0)?, &[4, 5, 6]).size(), 1e15, 1e-12);
    assert_eq!(settles(Multinomial::new(vec![0.5; 2])?, &[[3, 0]]).probabilities(), [1.0, 0.0]);
    assert!(
        settles(VonMises::new(0.0, 1.0)?, &[0.0, std::f64::consts::PI]).concentration() < 1e-14
    );
    let rain = ZeroInflated::new(0.5, Gamma::new(1.0, 2.0)?)?;
    assert_eq!(settles(rain.clone(), &[0.0, 0.0]), ZeroInflated::new(1.0, rain.inner().clone())?);
    assert_eq!(settles(rain, &[1.0, 2.0]).zero(), 0.0);
    Ok(())
}
