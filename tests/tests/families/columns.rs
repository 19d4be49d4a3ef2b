//! A family's vector form agrees with its scalar one, on each instruction set.

use std::borrow::Borrow;

use hmm::emission::{
    Density, Group, Member, Pair, Parameter, Parameters, Rules, Sample, Step, Tally,
};
use hmm::prelude::*;
use hmm::{InstructionSet, Result};
use rand::RngExt;

use crate::support::*;

/// The same family with no vector form.
#[derive(Clone, Debug)]
struct Scalar<E>(E);

impl<E: Emission<Number = f64>> Emission for Scalar<E> {
    type Number = f64;
    type Observation = E::Observation;

    fn parameters(&self) -> Parameters<f64> {
        self.0.parameters()
    }

    fn from_parameters(parameters: &Parameters<f64>) -> Result<Self> {
        E::from_parameters(parameters).map(Self)
    }

    fn check(&self, x: &E::Observation) -> Result<()> {
        self.0.check(x)
    }

    fn density(&self, x: &E::Observation) -> Result<Density<f64>> {
        self.0.density(x)
    }

    fn count(&self, x: &E::Observation, weight: &Wide, tally: &mut Tally<f64>) -> Result<()> {
        self.0.count(x, weight, tally)
    }

    fn estimate(_: &str, _: &Group<'_, '_, Self>) -> Result<Parameter<f64>> {
        unreachable!("`update` is passed on")
    }

    fn update(states: &mut [Member<'_, Self>], rules: &dyn Rules<f64>) -> Result<()> {
        let inner = states.iter_mut().map(|m| Member {
            state: m.state,
            family: &mut m.family.0,
            tally: m.tally,
        });
        E::update(&mut inner.collect::<Vec<_>>(), rules)
    }
}

/// Compares scores, posteriors and an update, on one long sequence and many short ones.
#[track_caller]
fn agree_on<E: Emission<Number = f64>>(a: E, b: E, data: &[impl Step<E::Observation, usize>]) {
    assert!(a.column().is_some() && b.column().is_some(), "{a:?} has no vector form");
    let scalar = two(Scalar(a.clone()), Scalar(b.clone())).build().unwrap();
    let model = two(a, b).build().unwrap();
    let batch: Vec<_> = [data].into_iter().chain(data.chunks(7)).collect();
    let update = BaumWelch::new().iterations(1);
    let (scores, gamma) = (scalar.log_likelihood_each(&batch), scalar.posteriors(data).unwrap());
    let expected = update.fit(&scalar, &batch).unwrap().model;
    for set in InstructionSet::available() {
        let (model, what) = (model.on(set), (set, model.emission(0)));
        for (got, expected) in model.log_likelihood_each(&batch).into_iter().zip(scores.clone()) {
            assert_near(got.unwrap(), expected.unwrap(), 1e-12, what);
        }
        let own = model.posteriors(data).unwrap();
        (0..data.len()).for_each(|t| assert_near(own.at(t, 0), gamma.at(t, 0), 1e-10, what));
        let got = update.fit(&model, &batch).unwrap().model;
        for (got, expected) in got.emissions().iter().zip(expected.emissions()) {
            assert_alike(&got.parameters(), &expected.parameters(), 1e-9);
        }
    }
}

/// On samples of both families, some of them missing, and on `extra` observations.
#[track_caller]
fn agree<E: Sample<Number = f64>, X>(a: Result<E>, b: Result<E>, extra: &[X])
where
    E::Observation: ToOwned<Owned = X>,
    X: Clone + Borrow<E::Observation>,
    Option<X>: Step<E::Observation, usize>,
{
    let (families, mut rng) = ([a.unwrap(), b.unwrap()], rng());
    let draw = |t: usize| (t % 23 != 5).then(|| families[t / 40 % 2].sample(&mut rng));
    let data: Vec<_> = (0..1100).map(draw).chain(extra.iter().cloned().map(Some)).collect();
    let [a, b] = families;
    agree_on(a, b, &data);
}

#[test]
fn counts() {
    agree(Poisson::new(3.0), Poisson::new(100.0), &[0, 1023, 1024, u32::MAX]);
    agree(Poisson::new(0.0), Poisson::new(2.0), &[]);
    agree(Poisson::new(1e9), Poisson::new(1.00003e9), &[0]);
    agree(Bernoulli::new(1.0), Bernoulli::new(0.3), &[]);
    agree(Binomial::new(5, 0.5), Binomial::new(4000, 0.002), &[4000]);
    agree(NegativeBinomial::new(3.0, 0.5), NegativeBinomial::new(300.0, 4.0), &[1_000_000]);
    let [a, b] = [vec![0.2, 0.8, 0.0], vec![0.3, 0.3, 0.4]].map(Multinomial::new);
    agree(a, b, &[vec![0, 0, 0], vec![50, 900, 0], vec![3, 3, 3]]);
}

#[test]
fn a_count_too_small_for_a_float_is_kept() {
    agree(Poisson::new(1e-280), Poisson::new(1.0), &[]);
    agree(Bernoulli::new(1e-280), Bernoulli::new(0.5), &[]);
}

#[test]
fn numbers() {
    agree(Exponential::new(1e-200), Exponential::new(3e-200), &[0.0]);
    agree(Exponential::new(1e200), Exponential::new(3e200), &[0.0, 5e-324]);
    agree(Gamma::new(1.0, 0.3), Gamma::new(4.0, 20.0), &[5e-324, 1e-300, 900.0]);
    agree(Gamma::new(1e200, 2e4), Gamma::new(1.01e200, 2e5), &[]);
    agree(LogNormal::new(-1.0, 0.3), LogNormal::new(1.0, 400.0), &[5e-324, 1e308]);
    agree(StudentT::new(1.0, 1.0, 2.0), StudentT::new(3.0, 2.0, 1e6), &[1e30, -1e308]);
    agree(VonMises::new(1.0, 0.0), VonMises::new(3.0, 50.0), &[-6.25]);
}

fn correlated(size: usize, offset: f64, unit: f64, correlation: f64) -> Result<FullGaussian> {
    let entry = |i: usize, j: usize| unit * unit * correlation.powi(i.abs_diff(j) as i32);
    let matrix = (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect());
    FullGaussian::new(vec![offset; size], matrix.collect())
}

#[test]
fn vectors() -> Result<()> {
    for (size, offset, unit) in [(1, 1.0, 1.0), (3, 1e9, 1.0), (9, 1e-140, 1e-140), (4, 0.0, 1e152)]
    {
        agree(
            correlated(size, offset, unit, 0.8),
            correlated(size, offset + unit, unit, -0.5),
            &[],
        );
    }
    let (lines, mut rng) = ([vec![1.0, 2.0, -1.0, 3.0], vec![0.5, 1.0, 1.0, 3.0]], rng());
    let [a, b] = lines.map(|coefficients| Regression::new(coefficients, 0.5).unwrap());
    let row = |t: usize| {
        let covariates = [rng.random(), (t / 300 % 2) as f64, 1.0];
        let response = [&a, &b][t / 40 % 2].sample_given(&covariates, &mut rng).unwrap();
        [&[response][..], &covariates].concat()
    };
    let rows: Vec<_> = (0..1100).map(row).collect();
    agree_on(a, b, &rows);
    let logs: Vec<_> =
        (0..300).map(|t| [rows[t][0], [f64::NEG_INFINITY, -900.0, 2.0][t % 3]]).collect();
    agree_on(Supplied::new(0, 2)?, Supplied::new(1, 2)?, &logs);
    Ok(())
}

#[test]
fn combinators() -> Result<()> {
    let peaks = |weights: &[f64], means: &[f64]| {
        let components = means.iter().map(|&mean| Gaussian::new(mean, 1.0).unwrap());
        Mixture::new(weights.to_vec(), components.collect())
    };
    agree(peaks(&[0.3, 0.0, 0.7], &[1.0, 2.0, 4.0]), peaks(&[1.0], &[3.0]), &[300.0]);
    agree(peaks(&[1e-290, 1.0], &[1.0, 2.0]), peaks(&[0.5, 0.5], &[3.0, 70.0]), &[]);
    let clouds = |offset: f64| {
        let components = vec![correlated(3, offset, 1.0, 0.5)?, correlated(3, -offset, 1.0, -0.2)?];
        Mixture::new(vec![0.4, 0.6], components)
    };
    agree(clouds(1.0), clouds(3.0), &[]);
    let signed = || Gaussian::new(0.5, 1.0);
    agree(Gamma::new(2.0, 2.0).map(Either::Left), signed().map(Either::Right), &[0.0]);
    agree(signed().map(Either::Left), LogNormal::new(0.2, 1.0).map(Either::Right), &[0.0]);
    let waits = vec![Either::Left(Exponential::new(1.0)?), Either::Right(Gamma::new(3.0, 4.0)?)];
    agree(
        Mixture::new(vec![0.5, 0.5], waits).map(Either::Left),
        signed().map(Either::Right),
        &[0.0],
    );
    let sightings = |zero, rate| ZeroInflated::new(zero, Poisson::new(rate)?);
    agree(sightings(0.3, 2.0), sightings(0.0, 5.0), &[]);
    agree(sightings(1.0, 2.0), sightings(0.1, 900.0), &[]);
    let walk = |zero, mean, turn: f64| {
        let kinds = Categorical::new(vec![zero, 1.0 - zero])?;
        Ok((
            ZeroInflated::new(zero, Gamma::new(mean, 2.0)?)?,
            (correlated(2, turn, 1.0, 0.3)?, kinds),
        ))
    };
    let gaps = [Pair(None, Some(Pair(None, Some(1)))), Pair(Some(1.0), None)];
    agree(walk(0.2, 1.0, 1.0), walk(0.0, 3.0, 2.0), &gaps);
    Ok(())
}
