use hmm::number::{Dual, Real};
use hmm::prelude::*;
use hmm::verify::{self, strategies};
use num_traits::Zero;
use proptest::prelude::*;

use crate::models::*;

/// The central difference of ln P, where `model(h)` moves one parameter by h.
fn slope<E: Emission<Number = Interval, Observation: Sized>>(
    model: impl Fn(Interval) -> Hmm<E>,
    data: &[E::Observation],
) -> f64 {
    let at = |h| model(Interval::from_f64(h)).log_likelihood(data).unwrap();
    (at(1e-20) - at(-1e-20)).to_f64() / 2e-20
}

fn assert_close(own: Wide, truth: f64) {
    assert!((own.to_f64() / truth - 1.0).abs() < 1e-12, "{own} is not {truth}");
}

#[test]
fn dual_numbers_follow_the_rules_of_calculus() {
    let (x, one) = (Dual::variable(Exact::ratio(3, 1)), Dual::constant(Exact::ratio(1, 1)));
    let y = (x.clone() * x.clone() + one.clone()) / (x - one);
    assert_eq!(y, Dual { value: Exact::ratio(5, 1), derivative: Exact::ratio(1, 2) });
    assert!(!Dual::variable(0.0).is_zero());
}

#[test]
fn every_entry_is_checked_with_weights_and_missing_values() {
    let days = [Some(Cones::One), None, Some(Cones::Three), Some(Cones::One)];
    let data = [
        Weighted { sequence: &days[..], weight: 2.5 },
        Weighted { sequence: &days[1..], weight: 1.0 },
    ];
    let report = verify::derivatives(&Diary::<f64>::new(), &data).unwrap();
    assert!(report.holds() && report.checks.len() == 14, "{report}");
    let report = verify::derivatives(&Word::<Exact>::new(), &SOUNDS).unwrap();
    assert!(report.holds() && report.checks.len() == 6, "{report}");
}

#[test]
fn a_gradient_is_read_by_state_and_symbol() {
    // With one step, P = Σ π·b·end = 1/2 · (0.7 + 0.1) · 0.1.
    let gradient = verify::gradient(&Diary::<Exact>::new(), &[[Cones::One]]).unwrap();
    assert_eq!(gradient.start(Weather::Cold), Some(Exact::ratio(7, 4)));
    assert_eq!(gradient.end(Weather::Hot), Some(Exact::ratio(5, 4)));
    assert_eq!(gradient.symbol(Weather::Hot, Cones::One), Some(Exact::ratio(5, 4)));
    assert_eq!(gradient.transition(Weather::Hot, Weather::Cold), Some(Exact::zero()));
    let word = verify::gradient(&Word::<f64>::new(), &SOUNDS).unwrap();
    assert_eq!((word.start(Phase::Tail), word.transition(Phase::Tail, Phase::Onset)), (None, None));
}

#[test]
fn the_gradients_of_densities_match_differences_in_intervals() {
    let (zero, number) = (Interval::zero, Interval::<256>::from_f64);
    let normal = |mean, variance| {
        let moved = Gaussian::new(number(12.0) + mean, number(5.0) + variance).unwrap();
        uniform(vec![moved, Gaussian::new(number(17.0), number(3.0)).unwrap()])
    };
    let gradient =
        verify::gradient(&normal(zero(), zero()).convert::<f64>(), &SOUNDS[..1]).unwrap();
    assert_close(gradient.mean(0).unwrap(), slope(|h| normal(h, zero()), SOUNDS[0]));
    assert_close(gradient.variance(0).unwrap(), slope(|h| normal(zero(), h), SOUNDS[0]));

    let poisson = |h| {
        uniform([number(2.0) + h, number(6.0)].map(|rate| Poisson::new(rate).unwrap()).to_vec())
    };
    let gradient = verify::gradient(&poisson(zero()).convert::<f64>(), &[[1, 7, 4]]).unwrap();
    assert_close(gradient.rate(0).unwrap(), slope(poisson, &[1, 7, 4]));
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn counts_are_derivatives_and_f64_agrees(mut case in crate::identities::shapes().prop_flat_map(strategies::cases)) {
        case.sequences.retain(|sequence| !case.model.likelihood(sequence).unwrap().is_zero());
        let report = verify::derivatives(&case.model, &case.sequences).unwrap();
        prop_assert!(report.holds(), "{report}");
        let exact = verify::gradient(&case.model, &case.sequences).unwrap();
        let floats = verify::gradient(&case.model.convert::<f64>(), &case.sequences).unwrap();
        prop_assert_eq!(floats.iter().count(), report.checks.len());
        for ((_, truth), (_, own)) in exact.iter().zip(floats.iter()) {
            prop_assert!((own.to_f64() - truth.to_f64()).abs() <= 1e-12 * truth.to_f64());
        }
    }
}
