//! Weights, shares and differences at the edge of what floats hold.

use hmm::InstructionSet;
use hmm::emission::{StudentT, Supplied};
use hmm::number::Real;
use hmm::prelude::*;

#[test]
fn posteriors_near_the_least_float_keep_their_digits() {
    let chains = [0.0, 1e-300].map(|back| vec![vec![0.9, 0.1], vec![back, 1.0]]);
    let emissions =
        [[1e-3, 1.0 - 1e-3], [0.7, 0.3]].map(|row| Categorical::new(row.into()).unwrap());
    let symbols = vec![0; 110];
    for rows in chains {
        let model = Hmm::from_rows(vec![1.0, 0.0], rows, emissions.to_vec()).unwrap();
        let exact = model.convert::<Exact>().posteriors(&symbols).unwrap();
        let truths: Vec<f64> = (0..symbols.len()).map(|t| exact.at(t, 0).to_f64()).collect();
        assert!(truths.iter().any(|&truth| truth < 1e-300));
        for (set, lanes) in
            InstructionSet::available().into_iter().flat_map(|set| [(set, 1), (set, 8)])
        {
            let gamma =
                model.clone().on(set).posteriors_each(&vec![&symbols; lanes]).remove(0).unwrap();
            for (t, truth) in truths.iter().enumerate().filter(|(_, truth)| **truth > 1e-305) {
                assert!(
                    (gamma.at(t, 0) / truth - 1.0).abs() < 1e-12,
                    "{set:?}, {lanes} lanes, step {t}"
                );
            }
        }
    }
}

#[test]
fn a_light_sequence_keeps_its_counts() {
    let emissions = vec![Categorical::new(vec![0.4, 0.4, 0.2]).unwrap(); 2];
    let rows = vec![vec![0.9, 0.1], vec![0.0, 1.0]];
    let model = Hmm::from_rows(vec![1.0, 0.0], rows, emissions).unwrap();
    let data = [(vec![0, 1, 0, 1], 1.0), (vec![2, 2], 1e-250)];
    let data = data.map(|(sequence, weight)| Weighted { sequence, weight });
    for set in InstructionSet::available() {
        let fit = BaumWelch::new().iterations(1).fit(&model.on(set), &data).unwrap();
        // The states emit alike, so γ for state 0 at step t is 0.9ᵗ.
        let truth = 1.9e-250 / 3.439;
        assert!((fit.model.emission(0).probability(2) / truth - 1.0).abs() < 1e-12, "{set:?}");
    }
}

#[test]
fn a_component_whose_weights_vanish_in_its_moments_is_kept() {
    let data: Vec<f64> = (0..10).map(|t| 0.3 * f64::from(t).sin()).collect();
    for far in 425..450 {
        let components = [0.0, far.into()].map(|x| StudentT::new(x, 1.0, 200.0).unwrap());
        let mixture = Mixture::new(vec![0.5; 2], components.into()).unwrap();
        let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![mixture]).unwrap();
        let fit = BaumWelch::new().iterations(1).fit(&model, &[&data]).unwrap();
        assert_eq!(fit.model.emission(0).components()[1].location(), f64::from(far));
        assert_eq!(fit.kept, [hmm::Kept::Component(0, 1)]);
    }
}

#[test]
fn a_faint_regression_beside_another_part_stays_finite() {
    let state =
        |mean| (Gaussian::new(mean, 1.0).unwrap(), Regression::new(vec![0.0, 1.0], 1.0).unwrap());
    let model =
        Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], vec![state(0.0), state(37.5)]).unwrap();
    let step = |level: f64, t: u8| {
        (Some(level + f64::from(t).sin()), Some(vec![f64::from(t * t), t.into()]))
    };
    let heavy: Vec<_> = (0..12).map(|t| step(37.5 * f64::from(t % 2), t)).collect();
    let light = vec![step(0.0, 0), (Some(37.5), None)];
    let fit = |weight| {
        let data =
            [Weighted { sequence: &heavy, weight: 1.0 }, Weighted { sequence: &light, weight }];
        BaumWelch::new().iterations(1).fit(&model, &data).unwrap().model.emission(1).1.variance()
    };
    for weight in [1e-2, 1e-4, 1e-8] {
        assert!((fit(weight) / fit(0.0) - 1.0).abs() < 1e-12, "{weight}");
    }
}

#[test]
fn a_faint_state_fits_a_line_through_huge_covariates() {
    let fitted = |unit: f64| {
        let emissions = [0.0, 8.0].map(|at| Regression::new(vec![at, 1.0 / unit], 1.0).unwrap());
        let model = Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], emissions.into()).unwrap();
        let row =
            |t: u8| [f64::from(t).cos() + 0.1 * f64::from(t * t).sin(), f64::from(t).cos() * unit];
        let data: Vec<_> = (0..12).map(row).collect();
        BaumWelch::new().iterations(1).fit(&model, &[&data]).unwrap().model.emission(1).variance()
    };
    assert!((fitted(1e160) / fitted(1.0) - 1.0).abs() < 1e-9);
}

#[test]
fn a_vast_transition_is_weighed_against_a_vast_outlier() {
    let emissions = [0.0, 1e7].map(|mean| Gaussian::new(mean, 1.0).unwrap());
    let base = Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], emissions.into()).unwrap();
    let model = base.with_covariates(1).unwrap().with_coefficients(0, 1, -1e13, &[0.0]).unwrap();
    // Starting in state 1 costs 5e13, and moving there only 1e13.
    let steps = [Labelled::new(Some(0.0), None), Labelled::new(None, 1)];
    let path = model.viterbi(&steps, &[[0.0]]).unwrap();
    assert!(path.states == [0, 1] && (path.log_probability() / -1e13 - 1.0).abs() < 1e-12);
    assert_eq!(model.posteriors(&steps, &[[0.0]]).unwrap().row(0), [1.0, 0.0]);
}

fn supplied(start: Vec<f64>, rows: Vec<Vec<f64>>) -> Hmm<Supplied> {
    let states = start.len();
    let emissions = (0..states).map(|state| Supplied::new(state, states).unwrap()).collect();
    Hmm::from_rows(start, rows, emissions).unwrap()
}

#[test]
fn a_large_score_does_not_round_the_next_transition() {
    let model = supplied(vec![1.0, 0.0], vec![vec![0.49999, 0.50001], vec![0.5, 0.5]]);
    for (first, set) in [-1e12, 1e10]
        .into_iter()
        .flat_map(|x| InstructionSet::available().into_iter().map(move |set| (x, set)))
    {
        for lanes in [1, 8] {
            let paths = model.on(set).viterbi_each(&vec![[[first, 0.0], [0.0, 0.0]]; lanes]);
            assert_eq!(paths[0].as_ref().unwrap().states, [0, 1], "{first} on {set:?}");
        }
    }
}

#[test]
fn a_batch_refuses_the_long_vectors_that_one_sequence_does() {
    let model = supplied(vec![0.125; 8], vec![vec![0.125; 8]; 8]);
    for (bad, entry) in [1.0000001e10, 1.5e308, f64::INFINITY, f64::NAN].into_iter().zip(4..) {
        let mut batch = vec![[[-1.0; 8]; 5]; 8];
        batch[3][2][entry] = bad;
        let scores = model.log_likelihood_each(&batch);
        let error = scores[3].as_ref().unwrap_err();
        assert_eq!((error.sequence(), error.step()), (Some(3), Some(2)));
        assert_eq!(model.viterbi_each(&batch)[3].as_ref().unwrap_err(), error);
        assert_eq!(model.posteriors_each(&batch)[3].as_ref().unwrap_err(), error);
        assert!((scores[2].as_ref().unwrap() + 5.0).abs() < 1e-12);
    }
}

/// What one state saw under seeds 201869 and 402734. Each line is all but exact, so an ulp of the
/// response is more than 10⁻⁹ of its deviation. This holds the known exception to its stated size.
#[test]
fn the_intercept_of_a_close_line_is_as_fine_as_its_responses() {
    let first = [
        (1.0, [-1.0215427579967447, -1685022253.9080317]),
        (5.912122259703138e-11, [0.013551349107254584, -145890660.80245978]),
        (3.96124624031238e-16, [-3.3181046335977227, 1209325008.496527]),
        (1.9317759919488928e-23, [-8.54937451499482, 2572004521.589238]),
    ];
    let second = [
        (1.0, [39.5592160153264, -6645285352.278672]),
        (1.1068907440938407e-6, [0.46471292260428043, -76429913.59017032]),
        (3.3944650462396667e-13, [40.446534492211434, -6844031397.039089]),
        (7.333839201472137e-22, [-41.77186783056684, 7025000718.941269]),
    ];
    let line = Regression::new(vec![0.0; 2], 1.0).unwrap();
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![line]).unwrap();
    for points in [first, second] {
        let data = points.map(|(weight, row)| Weighted { sequence: [row], weight });
        let once = BaumWelch::new().iterations(1);
        let exact = once.fit(&model.convert::<Interval>(), &data).unwrap().model;
        let truth = exact.emission(0).coefficients()[0].to_f64();
        for set in InstructionSet::available() {
            let own = once.fit(&model.on(set), &data).unwrap().model.emission(0).coefficients()[0];
            assert!(
                (own - truth).abs() <= 4.0 * crate::figure::ulp(points[0].1[0]),
                "{own} for {truth}"
            );
        }
    }
}

#[test]
fn a_sequence_with_a_vast_outlier_is_counted_beside_ordinary_ones() {
    let emissions = [1.0, 4.0].map(|variance| Gaussian::new(0.0, variance).unwrap());
    let rows = vec![vec![0.9, 0.1], vec![0.0, 1.0]];
    let model = Hmm::from_rows(vec![1.0, 0.0], rows, emissions.into()).unwrap();
    let drawn = |seed| model.sample(12, seed).unwrap().observations.into_iter();
    let hidden = |seed| Vec::from_iter(drawn(seed).map(|x| Labelled::new(x, None)));
    let mut batch = Vec::from_iter((0..20).map(hidden));
    // The outlier puts the second state far ahead, and the label then rules it out.
    (batch[7][2].observation, batch[7][5].state) = (1e8, Some(0));
    let own = model.expected_counts(&batch).unwrap();
    let truth = model.convert::<Interval>().expected_counts(&batch).unwrap();
    for (from, to) in [(0, 0), (0, 1), (1, 1)] {
        let ratio = own.transition(from, to).to_f64() / truth.transition(from, to).to_f64();
        assert!((ratio - 1.0).abs() < 1e-12, "{from} to {to}");
    }
}
