//! A count under 10⁻¹⁸ of the data's weight is no evidence.

use hmm::prelude::*;
use hmm::{Kept, Result, verify};
use hmm_tests::assert_close;

use crate::data::*;

const X: [f64; 8] = [0.1, -0.4, 0.3, 5.2, 4.6, 5.5, 0.2, -0.1];

#[test]
fn a_spare_state_keeps_its_values() -> Result<()> {
    for far in [20.0, 50.0, 200.0, 1e3, 1e6] {
        let model = gaussians(&[(0.0, 1.0), (5.0, 1.0), (far, 1.0)]);
        let plain = BaumWelch::new();
        for training in [plain.clone(), plain.clone().accelerate(), plain.stationary()] {
            let fit = training.fit(&model, &[X])?;
            assert_eq!(
                (&fit.kept[..], &fit.abandoned[..]),
                (&[Kept::Row(2), Kept::Emission(2)][..], &[][..])
            );
            assert_eq!(fit.model.emission(2), model.emission(2));
            assert_close(fit.model.transition(2, 2), 0.9, 1e-14);
            assert_close(fit.model.emission(1).mean(), 5.1, 1e-9);
        }
    }
    Ok(())
}

#[test]
fn the_threshold_is_a_share_of_the_weight_in_every_number_type() -> Result<()> {
    // The second state is entered with this probability, and then sees both observations.
    fn rate<T: Number>(power: i32, weight: f64) -> Result<(f64, usize)> {
        let (one, faint) = (T::ratio(1, 1), T::from_f64(10f64.powi(power)));
        let rows = vec![vec![one.clone(), T::zero()], vec![T::zero(), one.clone()]];
        let model =
            Hmm::from_rows(vec![one.minus(&faint), faint], rows, vec![Poisson::new(one)?; 2])?;
        let data = [Weighted { sequence: [2, 4], weight }];
        let fit = BaumWelch::new().iterations(1).fit(&model, &data)?;
        Ok((fit.model.emission(1).rate().to_f64().round(), fit.kept.len()))
    }
    for rate in [rate::<f64>, rate::<Exact>, rate::<Interval>] {
        for weight in [1e-40, 1.0, 1e40] {
            assert_eq!([rate(-17, weight)?, rate(-19, weight)?], [(3.0, 0), (1.0, 2)]);
        }
    }
    Ok(())
}

#[test]
fn a_spare_component_keeps_its_values() -> Result<()> {
    for far in [20.0, 1000.0] {
        let mixture = |near| {
            Mixture::new(vec![0.5; 2], vec![Gaussian::new(near, 1.0)?, Gaussian::new(far, 1.0)?])
        };
        let fit = BaumWelch::new().fit(&sticky(0.9, [0.0, 5.0].map(mixture)), &[X])?;
        assert_close(fit.log_likelihood(), -5.593489, 1e-7);
        assert_eq!(fit.kept, [Kept::Component(0, 1), Kept::Component(1, 1)]);
        assert_eq!(fit.model.emission(1).components()[1], Gaussian::new(far, 1.0)?);
    }
    Ok(())
}

#[test]
fn parts_and_inner_families_are_kept_too() -> Result<()> {
    let state = (Gamma::new(1.0, 2.0)?, ZeroInflated::new(0.5, Exponential::new(3.0)?)?);
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![state])?;
    let fit = BaumWelch::new().fit(&model, &[[(None::<f64>, 0.0); 3]])?;
    assert_eq!(fit.kept, [Kept::Part(0, 0), Kept::Inner(0)]);
    assert!(fit.to_string().ends_with("evidence: part 0 of state 0, the inner family of state 0"));
    Ok(())
}

#[test]
fn what_moved_before_it_lost_its_evidence_is_not_kept() -> Result<()> {
    let state = |rate| Ok((Poisson::new(4.0)?, Poisson::new(rate)?));
    let model = sticky(0.9, [1.0, 5.0].map(state));
    let data = [[(None, 0_u32), (None, 0), (None, 0), (Some(2_u32), 9_u32), (Some(3), 8)]];
    let fit = BaumWelch::new().iterations(10).fit(&model, &data)?;
    assert_ne!(fit.model.emission(0).0, model.emission(0).0);
    assert_eq!((fit.kept, fit.abandoned), (vec![], vec![Kept::Part(0, 0)]));
    Ok(())
}

#[test]
fn a_derivative_is_right_or_absent() -> Result<()> {
    let gradient = verify::gradient(&gaussians(&[(0.0, 1.0), (5.0, 1.0), (200.0, 1.0)]), &[X])?;
    let lost =
        [gradient.mean(2), gradient.variance(2), gradient.start(2), gradient.transition(0, 2)];
    assert_eq!(lost, [None; 4]);
    assert!(gradient.mean(1).is_some() && gradient.transition(0, 1).is_some());

    // The derivative is about 1, though the count is below the least float.
    let rare = Categorical::new(vec![1.0, 1e-320])?;
    let model = sticky(0.5, [Ok(rare), Categorical::new(vec![0.5, 0.5])]);
    assert_eq!(verify::gradient(&model, &[[0, 1, 0]])?.symbol(0, 1), None);
    assert!(verify::gradient(&model.convert::<Exact>(), &[[0, 1, 0]])?.symbol(0, 1).is_some());
    Ok(())
}
