//! What mixtures, tuples, zero inflation, supplied weights and arrays each promise.

use hmm::emission::{Parameter, Univariate};
use hmm::prelude::*;
use hmm::{Kept, Result};
use hmm_tests::assert_close;
use ndarray::{Array2, ShapeBuilder};

use crate::support::*;

#[test]
fn a_component_with_no_count_keeps_its_values() -> Result<()> {
    let components = vec![Poisson::new(0.0)?, Poisson::new(1.0)?];
    let model = alone(Mixture::new(vec![0.5, 0.5], components)?);
    let fit = BaumWelch::new().iterations(2).fit(&model, &[[2, 4]])?;
    let expected = Mixture::new(vec![0.0, 1.0], vec![Poisson::new(0.0)?, Poisson::new(3.0)?])?;
    assert_eq!((fit.model.emission(0), &fit.kept[..]), (&expected, &[Kept::Component(0, 0)][..]));
    Ok(())
}

#[test]
fn a_missing_part_weighs_one_and_is_not_counted() -> Result<()> {
    let (length, flag) = (Exponential::new(2.0)?, Bernoulli::new(0.25)?);
    let steps = [(Some(1.0), Some(true)), (None, Some(false)), (Some(3.0), None), (None, None)];
    let apart = alone(length.clone()).log_likelihood(&[1.0, 3.0])? + (0.25f64 * 0.75).ln();
    assert_close(alone((length.clone(), flag.clone())).log_likelihood(&steps)?, apart, 1e-14);
    let (length, flag) = fitted((length, flag), &steps)?;
    assert_close(length.rate(), 0.5, 1e-14);
    assert_close(flag.probability(), 0.5, 1e-14);
    Ok(())
}

#[test]
fn a_continuous_family_has_no_share_in_a_zero() -> Result<()> {
    let waits = ZeroInflated::new(0.25, Exponential::new(100.0)?)?;
    assert_close(log_density(&waits, 0.0), 0.25f64.ln(), 1e-15);
    let waits = fitted(waits, &[0.0, 0.0, 1.0, 3.0])?;
    assert_alike(
        &waits.parameters(),
        &ZeroInflated::new(0.5, Exponential::new(0.5)?)?.parameters(),
        1e-14,
    );
    Ok(())
}

#[test]
fn tails_and_means_follow_from_the_probabilities() -> Result<()> {
    let components = vec![Either::Left(Poisson::new(2.0)?), Either::Right(Binomial::new(6, 0.7)?)];
    let family = ZeroInflated::new(0.2, Mixture::new(vec![0.4, 0.6], components)?)?;
    let masses: Vec<f64> = (0..60).map(|count| log_density(&family, count).exp()).collect();
    assert_close(
        family.expectation(),
        masses.iter().zip(0..).map(|(p, k)| p * f64::from(k)).sum(),
        1e-13,
    );
    for count in 0..12 {
        let (below, above) = family.tails(&(count as u32));
        assert_close(below, masses[..count].iter().sum(), 1e-12);
        assert_close(above, masses[count + 1..].iter().sum(), 1e-12);
    }
    Ok(())
}

#[test]
fn either_is_picked_by_name() -> Result<()> {
    type Kinds = Either<Mixture<Gaussian>, Either<Mixture<Gamma>, Gamma>>;
    let gamma = Gamma::new(1.0, 2.0)?;
    let mixed = Mixture::new(vec![1.0], vec![gamma.clone()])?;
    assert_eq!(Kinds::from_parameters(&mixed.parameters())?, Either::Right(Either::Left(mixed)));
    let mut tree = gamma.parameters();
    assert_eq!(Kinds::from_parameters(&tree)?, Either::Right(Either::Right(gamma)));
    assert_says(Kinds::from_parameters(&Exponential::new(1.0)?.parameters()), &["Exponential"]);
    tree.fields[1].1 = Parameter::Number(-1.0);
    assert_says(Kinds::from_parameters(&tree), &["the shape is -1"]);
    Ok(())
}

#[test]
fn supplied_weights_decode_as_the_family_that_gave_them() -> Result<()> {
    let model = two(Poisson::new(0.0)?, Poisson::new(3.0)?).build()?;
    let counts = [0, 0, 4, 0, 2, 0, 0];
    let rows = counts.map(|count| [0, 1].map(|state| log_density(model.emission(state), count)));
    let supplied = Hmm::supplied(vec![0.6, 0.4], vec![vec![0.8, 0.2], vec![0.3, 0.7]])?;
    assert_eq!(supplied.viterbi(&rows)?.states, model.viterbi(&counts)?.states);
    assert_close(supplied.log_likelihood(&rows)?, model.log_likelihood(&counts)?, 1e-14);
    assert_close(supplied.posteriors(&rows)?.at(3, 0), model.posteriors(&counts)?.at(3, 0), 1e-13);
    assert_close(
        once(&supplied, &rows)?.transition(0, 1),
        once(&model, &counts)?.transition(0, 1),
        1e-13,
    );
    Ok(())
}

#[test]
fn rows_of_an_array_are_steps_in_either_layout() -> Result<()> {
    let model = alone(DiagonalGaussian::new(vec![0.0, 5.0], vec![1.0, 2.0])?);
    let rows = [[0.5, 4.0], [1.0, 7.0], [-2.0, 5.5]];
    for column_major in [false, true] {
        let table = Array2::from_shape_fn((3, 2).set_f(column_major), |(t, d)| rows[t][d]);
        let steps: Vec<_> = table.rows().into_iter().collect();
        assert_eq!(steps[0].as_slice().is_none(), column_major);
        assert_eq!(model.log_likelihood(&steps)?, model.log_likelihood(&rows)?);
        assert_close(
            model.log_likelihood(&[None, Some(steps[1])])?,
            model.log_likelihood(&rows[1..2])?,
            1e-15,
        );
    }
    Ok(())
}

#[test]
fn multinomial_samples_have_the_trials_asked_for() -> Result<()> {
    let counts =
        Multinomial::new(vec![0.2, 0.0, 0.5, 0.3, 0.0])?.sample_given(1_000_000, &mut rng());
    assert_eq!((counts.iter().sum::<u32>(), counts[1], counts[4]), (1_000_000, 0, 0));
    assert_close(counts[0].into(), 2e5, 0.01);
    assert_close(counts[2].into(), 5e5, 0.01);
    Ok(())
}

#[test]
fn other_forms_of_the_parameters_agree() -> Result<()> {
    let gamma = Gamma::new(6.0, 4.0)?;
    assert_eq!((gamma.scale(), gamma.rate(), gamma.variance()), (1.5, 4.0 / 6.0, 9.0));
    assert_eq!(Gamma::from_shape_and_scale(4.0, 1.5)?, gamma);
    assert_eq!(Gamma::from_shape_and_rate(4.0, 4.0 / 6.0)?, gamma);

    let counts = NegativeBinomial::from_size_and_probability(2.0, 0.25)?;
    assert_eq!((counts.mean(), counts.probability(), counts.variance()), (6.0, 0.25, 24.0));
    Ok(())
}
