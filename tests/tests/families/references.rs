//! Agreement with SciPy and hmmlearn, whose answers `references.py` wrote down.

use std::borrow::Borrow;
use std::sync::LazyLock;

use hmm::emission::{Parameter, Parameters, Step, Univariate};
use hmm::prelude::*;
use hmm_tests::assert_close;
use serde_json::Value;

use crate::support::*;

static REFERENCES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("references.json")).unwrap());

fn float(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn count(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn list<X>(value: &Value, read: impl Fn(&Value) -> X) -> Vec<X> {
    value.as_array().unwrap().iter().map(read).collect()
}

fn floats(value: &Value) -> Vec<f64> {
    list(value, float)
}

fn counts(value: &Value) -> Vec<u32> {
    list(value, count)
}

fn tree(value: &Value) -> Parameters<f64> {
    let fields = value.as_object().unwrap().iter().filter(|(name, _)| *name != "family");
    let family = Parameters::new(value["family"].as_str().unwrap().to_owned());
    fields.fold(family, |family, (name, value)| {
        let parameter = match &value[0] {
            Value::Null => Parameter::Number(float(value)),
            Value::Array(_) => Parameter::Matrix(list(value, floats)),
            Value::Object(_) => Parameter::Families(list(value, tree)),
            _ => Parameter::Vector(floats(value)),
        };
        family.with(name.clone(), parameter)
    })
}

fn family<E: Emission<Number = f64>>(value: &Value) -> E {
    E::from_parameters(&tree(value)).unwrap()
}

/// The cases of one family, of which there must be some.
fn cases<E: Emission<Number = f64>>(part: &str, name: &str) -> Vec<(E, &'static Value)> {
    let all = REFERENCES[part].as_array().unwrap().iter();
    let own = all.filter(|case| case["family"]["family"] == name);
    let cases: Vec<_> = own.map(|case| (family(&case["family"]), case)).collect();
    assert!(!cases.is_empty(), "no {part} for {name}");
    cases
}

fn densities<E: Emission<Number = f64>, X>(name: &str, read: fn(&Value) -> X)
where
    X: Borrow<E::Observation> + Step<E::Observation, usize>,
{
    for (family, case) in cases::<E>("densities", name) {
        for (x, log) in list(&case["points"], read).into_iter().zip(floats(&case["logs"])) {
            let what = format!("{family:?} at {:?}", x.borrow());
            assert_near(family.density(x.borrow()).unwrap().ln(), log, 1e-12, &what);
            assert_near(alone(family.clone()).log_likelihood(&[x]).unwrap(), log, 1e-12, &what);
        }
    }
}

fn single<E: Univariate<Number = f64, Observation: Sized>>(
    name: &str,
    read: fn(&Value) -> E::Observation,
) {
    densities::<E, _>(name, read);
    for (family, case) in cases::<E>("densities", name) {
        assert_close(family.expectation(), float(&case["mean"]), 1e-13);
        for (index, x) in list(&case["points"], read).iter().enumerate() {
            let (below, above) = family.tails(x);
            for (got, tail) in [(below, "below"), (above, "above")] {
                let expected = float(&case[tail][index]);
                let is_near = (got - expected).abs() <= 1e-10 * expected + 1e-290;
                assert!(is_near, "{family:?} {tail} {x:?}: {got:e} is not {expected:e}");
            }
        }
    }
}

#[test]
fn densities_tails_and_means_are_scipys() {
    single::<Gaussian>("Gaussian", float);
    single::<Poisson>("Poisson", count);
    single::<Binomial>("Binomial", count);
    single::<NegativeBinomial>("NegativeBinomial", count);
    single::<Exponential>("Exponential", float);
    single::<Gamma>("Gamma", float);
    single::<LogNormal>("LogNormal", float);
    single::<StudentT>("StudentT", float);
    densities::<VonMises, _>("VonMises", |angle| float(angle) % std::f64::consts::TAU);
    densities::<FullGaussian, _>("FullGaussian", floats);
    densities::<Regression, _>("Regression", floats);
    densities::<Multinomial, _>("Multinomial", counts);
}

fn fit<E: Emission<Number = f64>, X: Step<E::Observation, usize>>(start: E, read: fn(&Value) -> X) {
    for (expected, case) in cases::<E>("fits", &start.parameters().family) {
        let got = fitted(start.clone(), &list(&case["points"], read)).unwrap();
        assert_alike(&got.parameters(), &expected.parameters(), 1e-11);
    }
}

#[test]
fn one_update_of_one_state_is_scipys_fit() -> hmm::Result<()> {
    fit(Gamma::new(1.0, 1.0)?, float);
    fit(Exponential::new(1.0)?, float);
    fit(LogNormal::new(0.0, 1.0)?, float);
    fit(VonMises::new(0.0, 0.0)?, float);
    fit(NegativeBinomial::new(1.0, 100.0)?, count);
    fit(Regression::new(vec![5.0; 3], 1.0)?, floats);
    Ok(())
}

fn update<E: Emission<Number = f64>, X: Step<E::Observation, usize>>(
    name: &str,
    read: fn(&Value) -> X,
) {
    let case = &REFERENCES["updates"][name];
    let mut builder = two::<_, E>(family(&case["before"][0]), family(&case["before"][1]));
    if name == "tied" {
        builder = builder.tie(Tie::Parameter("covariance".into()), ["A", "B"]);
    }
    let points = list(&case["points"], read);
    let (model, data) = (builder.build().unwrap(), [&points[..25], &points[25..]]);
    let fit = BaumWelch::new().iterations(1).fit(&model, &data).unwrap();
    assert_close(fit.history[0].log_likelihood, float(&case["score"]), 1e-13);
    for state in 0..2 {
        let expected = family::<E>(&case["after"][state]).parameters();
        assert_alike(&fit.model.emission(state).parameters(), &expected, 1e-10);
        assert_close(fit.model.transition(state, 0), float(&case["transitions"][state][0]), 1e-11);
    }
}

#[test]
fn one_update_is_hmmlearns() {
    update::<Poisson, _>("poisson", count);
    update::<Multinomial, _>("multinomial", counts);
    update::<FullGaussian, _>("full", floats);
    update::<FullGaussian, _>("tied", floats);
    update::<Mixture<DiagonalGaussian>, _>("diagonal mixture", floats);
    update::<Mixture<FullGaussian>, _>("full mixture", floats);
}
