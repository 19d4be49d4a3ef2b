//! Bad parameters, bad observations and collapses each get an error with a place and a remedy.

use hmm::Result;
use hmm::prelude::*;

use crate::support::*;

fn cloud(covariance: [[f64; 2]; 2]) -> Result<FullGaussian> {
    FullGaussian::new(vec![0.0; 2], covariance.map(Vec::from).into())
}

const UNIT: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[test]
fn parameters_out_of_range() -> Result<()> {
    assert_says(Bernoulli::new(1.5), &["probability is 1.5", "from 0 to 1"]);
    assert_says(Gamma::new(1.0, f64::NAN), &["shape is NaN"]);
    assert_says(StudentT::new(0.0, 1.0, 0.0), &["freedom is 0"]);
    assert_says(NegativeBinomial::from_size_and_probability(1.0, 0.0), &["probability is 0"]);
    assert_says(Regression::new(vec![], 1.0), &["intercept"]);
    assert_says(cloud([[1.0, 2.0], [2.0, 4.0]]), &["singular", "dimension 1"]);
    assert_says(cloud([[1.0, 2.0], [2.0, 1.0]]), &["not positive definite"]);
    assert_says(cloud([[1.0, 0.2], [0.3, 1.0]]), &["symmetric"]);
    assert_says(FullGaussian::new(vec![0.0; 2], vec![vec![1.0]]), &["2 means", "side of 1"]);
    assert_says(FullGaussian::<f64>::new(vec![], vec![]), &["one or more"]);
    assert_says(Mixture::<Poisson>::new(vec![], vec![]), &["sum to 0"]);
    assert_says(Mixture::new(vec![0.5; 2], vec![cloud(UNIT)?]), &["2 weights and 1 component;"]);
    let of_size = |size| DiagonalGaussian::new(vec![0.0; size], vec![1.0; size]).unwrap();
    assert_says(Mixture::new(vec![0.5; 2], vec![of_size(1), of_size(2)]), &["component 1"]);
    let swapped = two((of_size(1), of_size(2)), (of_size(2), of_size(1)));
    assert_says(swapped.build(), &["state B", "[2, 1]", "[1, 2]"]);
    Ok(())
}

#[test]
fn observations_outside_the_support() -> Result<()> {
    let gamma = Gamma::new(1.0, 2.0)?;
    assert_says(alone(gamma.clone()).log_likelihood(&[1.0, 0.0]), &["step 1", "`ZeroInflated`"]);
    assert_says(alone(LogNormal::new(0.0, 1.0)?).viterbi(&[0.0]), &["step 0", "`ZeroInflated`"]);
    assert_says(alone(Exponential::new(1.0)?).log_likelihood(&[-2.0]), &["-2", "negative"]);
    assert_says(alone(Binomial::new(3, 0.5)?).log_likelihood(&[4]), &["4", "3 trials"]);
    assert_says(alone(VonMises::new(0.0, 1.0)?).log_likelihood(&[f64::NAN]), &["`None`"]);
    assert_says(alone(cloud(UNIT)?).log_likelihood(&[[0.0; 3]]), &["3 dimensions", "has 2"]);
    let walk = alone((VonMises::new(0.0, 1.0)?, gamma));
    assert_says(walk.log_likelihood(&[(0.0, 0.0)]), &["step 0", "part 1", "`ZeroInflated`"]);
    let supplied = Hmm::supplied(vec![0.5; 2], vec![vec![0.5; 2]; 2])?;
    assert_says(supplied.viterbi(&[[0.0, f64::NAN]]), &["step 0", "log-weight 1 is NaN"]);
    assert_says(supplied.viterbi(&[[0.0]]), &["1 dimension ", "has 2"]);
    assert_says(supplied.viterbi(&[[0.0; 2], [f64::NEG_INFINITY; 2]]), &["Impossible", "step 1"]);
    Ok(())
}

#[test]
fn a_density_past_the_range_of_floats() -> Result<()> {
    let peaks = Mixture::new(vec![1.0], vec![Gaussian::new(0.0, 1.0)?])?;
    assert_says(alone(peaks).log_likelihood(&[1e200]), &["Limit", "`f64`"]);
    assert_says(alone(cloud(UNIT)?).log_likelihood(&[[1e308, -1e308]]), &["Limit", "`f64`"]);
    assert_says(alone(Exponential::new(1e300)?).log_likelihood(&[1e300]), &["Limit", "`f64`"]);
    Ok(())
}

#[test]
fn collapses() -> Result<()> {
    let says = |cause| ["Collapse", "state 0", cause];
    for unit in [1e-100, 1.0, 1e100] {
        let start = cloud(UNIT.map(|row| row.map(|entry| entry * unit * unit)))?;
        for offset in [0.0, 1e12] {
            let line: Vec<_> = (0..999).map(|t| f64::from(t).sin()).collect();
            let rows: Vec<_> = line.iter().map(|x| [x * unit, (offset + 0.3 * x) * unit]).collect();
            assert_says(fitted(start.clone(), &rows), &says("singular, as dimension 1"));
            let rows: Vec<_> = rows.iter().map(|&[x, y]| [y, x]).collect();
            let start = Regression::new(vec![0.0; 2], unit * unit)?;
            assert_says(fitted(start, &rows), &says("variance is 0"));
        }
        let same = [0.7 * unit; 3];
        assert_says(fitted(Gamma::new(unit, 1.0)?, &same), &says("shape is infinite"));
        assert_says(fitted(LogNormal::new(0.0, 1.0)?, &same), &says("log_variance is 0"));
        assert_says(fitted(StudentT::new(unit, unit, 3.0)?, &same), &says("scale is 0"));
    }
    assert_says(fitted(VonMises::new(0.0, 1.0)?, &[2.0; 3]), &says("concentration is infinite"));
    assert_says(fitted(Exponential::new(1.0)?, &[0.0; 3]), &says("`ZeroInflated`"));
    let peaks =
        Mixture::new(vec![0.5; 2], vec![Gaussian::new(0.0, 1.0)?, Gaussian::new(1e3, 1.0)?])?;
    assert_says(fitted(peaks, &[-1.0, 1.0, 1e3]), &says("component 1"));
    Ok(())
}

#[test]
fn degrees_are_not_taken_for_turns() -> Result<()> {
    let model = alone(VonMises::new(0.0, 1.0)?);
    assert_says(model.log_likelihood(&[6.0, 90.0]), &["step 1", "degrees", "wrap"]);
    assert_says(model.viterbi_each(&[[0.0, -7.0]; 9]).remove(8), &["step 1", "degrees"]);
    assert!(model.log_likelihood(&[std::f64::consts::TAU + 5e-5]).is_ok());
    Ok(())
}

#[test]
fn a_multinomial_is_sampled_only_with_its_trials() -> Result<()> {
    let die = Multinomial::new(vec![0.25, 0.75])?;
    assert_says(alone(die.clone()).sample(3, 0), &["trials", "sample_given"]);
    assert_says(alone((Poisson::new(1.0)?, die.clone())).sample(3, 0), &["trials"]);
    let drawn = alone(die).sample_given(&[5, 0, 1000], 0)?.observations;
    assert_eq!(Vec::from_iter(drawn.iter().map(|counts| counts[0] + counts[1])), [5, 0, 1000]);
    assert!((200..300).contains(&drawn[2][0]));
    Ok(())
}
