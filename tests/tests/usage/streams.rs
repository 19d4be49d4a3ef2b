use hmm::number::Real;
use hmm::prelude::*;
use hmm::{ErrorKind, Resumable, SavedFilter};
use num_traits::Zero;
use proptest::prelude::*;

use crate::oracle::*;

/// A step, with the steps accepted so far unless it is impossible.
type Offer = (Step, Option<Vec<Step>>);

/// What a stream that rejects impossible steps makes of each, and all that it accepts.
fn offers(model: &Model, steps: Vec<Step>) -> (Vec<Offer>, Vec<Step>) {
    let mut accepted = Vec::new();
    let offer = |step| {
        let longer = [&accepted[..], &[step]].concat();
        let possible = !Paths::open(model, &longer).total().is_zero();
        accepted.extend(possible.then_some(step));
        (step, possible.then_some(longer))
    };
    (steps.into_iter().map(offer).collect(), accepted)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_filter_agrees_with_enumeration((model, steps) in case()) {
        let (mut filter, mut floats) = (model.filter(), model.convert::<f64>().filter());
        for (step, seen) in offers(&model, steps).0 {
            let before = filter.save().unwrap();
            prop_assert_eq!(floats.push(step).is_ok(), seen.is_some());
            let Some(seen) = seen else {
                let error = filter.push(step).unwrap_err();
                prop_assert_eq!((error.kind(), error.step()), (ErrorKind::Impossible, Some(filter.len())));
                prop_assert_eq!(filter.save().unwrap(), before);
                continue;
            };
            filter = model.resume(&before).unwrap();
            filter.push(step).unwrap();
            let paths = Paths::open(&model, &seen);
            let expected = paths.marginal(&model, seen.len() - 1);
            prop_assert_eq!(&filter.probabilities().collect::<Vec<_>>(), &expected);
            prop_assert_eq!(filter.likelihood(), paths.total());
            prop_assert!(close(floats.probability(0), expected[0].to_f64(), 1e-14));
            let whole = paths.ended(&model).total().to_f64().ln();
            prop_assert!(close(filter.final_log_likelihood().unwrap(), whole, 1e-14));
        }
    }

    #[test]
    fn the_smoother_agrees_with_enumeration((model, steps) in case(), lag in 0..4usize) {
        let mut smoother = model.smoother(lag).unwrap();
        let (offers, accepted) = offers(&model, steps);
        for (step, seen) in offers {
            let expected = seen.map(|seen| {
                let t = seen.len().checked_sub(lag + 1);
                t.map(|t| Paths::open(&model, &seen).marginal(&model, t))
            });
            prop_assert_eq!(smoother.push(step).ok().map(|row| row.map(<[_]>::to_vec)), expected);
        }
        let paths = Paths::whole(&model, &accepted);
        let rest = (accepted.len().saturating_sub(lag)..accepted.len()).map(|t| paths.marginal(&model, t));
        let expected = (!paths.total().is_zero()).then(|| rest.collect::<Vec<_>>());
        prop_assert_eq!(smoother.finish().ok(), expected);
    }

    #[test]
    fn online_viterbi_gives_the_best_path_wherever_it_stops((model, steps) in case()) {
        let (mut decoder, mut given) = (model.online_viterbi(), Vec::new());
        prop_assert_eq!(decoder.finish().is_ok(), !model.has_end());
        for (step, seen) in offers(&model, steps).0 {
            let decided = decoder.push(step);
            prop_assert_eq!(decided.is_ok(), seen.is_some());
            given.extend_from_slice(decided.unwrap_or_default());
            let Some(seen) = seen else { continue };
            let best = Paths::whole(&model, &seen).ranked().into_iter().next();
            prop_assert_eq!(decoder.finish().ok().map(|rest| rest.probability()), best);
            if let Ok(rest) = decoder.finish() {
                prop_assert_eq!([&given[..], &rest.states].concat(), model.viterbi(&seen).unwrap().states);
            }
        }
    }
}

#[test]
fn long_streams_agree_with_the_whole_sequence() {
    let (model, data) = (regimes(), wiggle(5000));
    let (mut smoother, mut decoder) = (model.smoother(150).unwrap(), model.online_viterbi());
    let (mut rows, mut states, mut longest) = (Vec::new(), Vec::new(), 0);
    for &x in &data {
        rows.extend(smoother.push(x).unwrap().map(<[f64]>::to_vec));
        states.extend_from_slice(decoder.push(x).unwrap());
        longest = longest.max(decoder.undecided());
    }
    rows.extend(smoother.finish().unwrap());
    states.extend(decoder.finish().unwrap().states);
    let gamma = model.posteriors(&data).unwrap();
    assert!((0..data.len()).all(|t| close(rows[t][1], gamma.at(t, 1), 1e-12)));
    assert!(close(smoother.filter().log_likelihood(), model.log_likelihood(&data).unwrap(), 1e-13));
    assert_eq!(states, model.viterbi(&data).unwrap().states);
    assert!((1..40).contains(&longest), "{longest}");
}

#[test]
fn online_viterbi_answers_at_once_when_it_can_and_waits_when_it_must() {
    assert_eq!(regimes().online_viterbi().push(40.0).unwrap(), [2]);

    let coins = [0.4, 0.6].map(|p| Categorical::new(vec![p, 1.0 - p]).unwrap()).to_vec();
    let apart = Hmm::from_rows(vec![0.5; 2], vec![vec![1.0, 0.0], vec![0.0, 1.0]], coins).unwrap();
    let mut decoder = apart.online_viterbi();
    assert!((0..20_000).all(|_| decoder.push(0).unwrap().is_empty()));
    assert_eq!(decoder.push(Labelled::new(0, 0)).unwrap(), [0; 20_001]);
}

#[test]
fn online_viterbi_refuses_to_wait_past_its_limit() {
    let coin = Categorical::new(vec![1.0]).unwrap();
    let stay = |builder: hmm::Builder<_>, state: usize| {
        let builder = builder.state(format!("s{state}"), coin.clone());
        builder.start(state, 1.0 / 4096.0).transition(state, state, 1.0)
    };
    let mut decoder = (0..4096).fold(Hmm::builder(), stay).build().unwrap().online_viterbi();
    let error = (0..5000).find_map(|_| decoder.push(0).err()).unwrap();
    assert_eq!((error.kind(), error.step()), (ErrorKind::Limit, Some(4096)));
    assert_eq!(decoder.finish().unwrap().states, [0; 4096]);
}

#[test]
fn a_rejected_observation_changes_nothing() {
    let mut filter = regimes().filter();
    filter.push_all(&[0.5, 1.5]).unwrap();
    let before = filter.save().unwrap();
    assert_eq!(filter.push(f64::NAN).unwrap_err().kind(), ErrorKind::Observation);
    assert_eq!(filter.push(Labelled::new(0.0, 3)).unwrap_err().kind(), ErrorKind::Observation);
    assert_eq!(filter.push_all(&[0.0, 0.0, f64::INFINITY]).unwrap_err().step(), Some(4));
    assert_eq!(filter.push(1e200).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(filter.save().unwrap(), before);
    assert_eq!(regimes().smoother(usize::MAX).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_clamped_density_is_refused_only_once_it_matters() {
    let families = vec![Gaussian::new(0.0, 1.0).unwrap(), Gaussian::new(1e200, 1.0).unwrap()];
    let rows = vec![vec![1.0, 0.0], vec![0.0, 1.0]];
    let model = Hmm::from_rows(vec![0.5; 2], rows, families).unwrap();
    let (mut filter, mut decoder) = (model.filter(), model.online_viterbi());
    filter.push(0.0).unwrap();
    decoder.push(0.0).unwrap();
    let expected = (0.5 / std::f64::consts::TAU.sqrt()).ln();
    assert!(close(filter.log_likelihood(), expected, 1e-15));
    assert!(close(model.log_likelihood(&[0.0]).unwrap(), expected, 1e-15));

    let steps = [Labelled::new(Some(0.0), None), Labelled::new(None, 1)];
    let errors = [
        filter.push(steps[1]).unwrap_err(),
        model.resume(&filter.save().unwrap()).unwrap().push(steps[1]).unwrap_err(),
        decoder.push(steps[1]).unwrap_err(),
        model.forward(&steps).unwrap_err(),
        model.transition_posteriors(&steps).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| (error.kind(), error.step()) == (ErrorKind::Limit, Some(1))));
    assert_eq!(model.score_path(&[0.0], &[1]).unwrap_err().kind(), ErrorKind::Limit);
}

fn resumes_bit_for_bit<T: Resumable>(model: &Hmm<Gaussian<T>>, data: &[f64]) {
    let (mut steady, mut resumed) = (model.filter(), model.filter());
    for &x in data {
        let text = serde_json::to_string(&resumed.save().unwrap()).unwrap();
        resumed = model.resume(&serde_json::from_str(&text).unwrap()).unwrap();
        steady.push(x).unwrap();
        resumed.push(x).unwrap();
        // Further down a `Wide`'s exponent rounds, and its mantissa means nothing.
        if steady.log_likelihood().to_f64() > -1e15 {
            assert_eq!(resumed.likelihood(), steady.likelihood());
        }
        assert_eq!(resumed.log_likelihood(), steady.log_likelihood());
        assert!(resumed.probabilities().eq(steady.probabilities()));
    }
}

#[test]
fn a_saved_filter_resumes_bit_for_bit() {
    let data = [wiggle(700), vec![1e6, -300.0], wiggle(300), vec![1e40], wiggle(50)].concat();
    let rows = vec![vec![0.9, 0.1, 0.0], vec![0.0, 0.9, 0.1], vec![0.0, 0.0, 1.0]];
    let onward = Hmm::from_rows(vec![1.0, 0.0, 0.0], rows, regimes().emissions().to_vec()).unwrap();
    resumes_bit_for_bit(&regimes(), &data);
    resumes_bit_for_bit(&onward, &data);
    resumes_bit_for_bit(&onward.convert::<Exact>(), &data[..4]);
    resumes_bit_for_bit(&onward.convert::<Interval>(), &data[..4]);
}

#[test]
fn a_filter_of_version_1_resumes() {
    let text = r#"{"version":1,"number":"f64","states":["Cold","Hot"],
        "fingerprint":"affc7a747f8063f8","steps":1,"alpha":["5e-2*2^0","3.5e-1*2^0","1e0*2^0"]}"#;
    let model = hmm_tests::models::Diary::<f64>::new();
    let resumed = model.resume(&serde_json::from_str(text).unwrap()).unwrap();
    assert!((resumed.probabilities().last().unwrap() - 0.875).abs() < 1e-15);
    assert!((resumed.log_likelihood() - 0.4f64.ln()).abs() < 1e-15);
}

#[test]
fn resuming_leaves_gaps_that_grew_slowly_as_they_were() {
    let emissions = [0.0, 8e5].map(|mean| Gaussian::new(mean, 1.0).unwrap());
    let rows = vec![vec![1.0, 0.0], vec![0.0, 1.0]];
    let model = Hmm::from_rows(vec![0.5; 2], rows, emissions.into()).unwrap();
    let mut filter = model.filter();
    filter.push_all(&[0.0; 4]).unwrap();
    let saved = filter.save().unwrap();
    assert_eq!(model.resume(&saved).unwrap().save().unwrap(), saved);
}

#[test]
fn a_saved_filter_is_checked_against_the_model() {
    let mut filter = Diary::<f64>::new().filter();
    filter.push(Cones::Three).unwrap();
    // As version 2 had it, with no checksum to catch damage first.
    let mut saved = serde_json::to_value(filter.save().unwrap()).unwrap();
    let fingerprint = saved["fingerprint"].as_str().unwrap()[..16].to_owned();
    (saved["version"], saved["fingerprint"]) = (2.into(), fingerprint.into());
    let refusal = |field: &str, value: serde_json::Value| {
        let mut changed = saved.clone();
        changed[field] = value;
        let changed: SavedFilter = serde_json::from_value(changed).unwrap();
        Diary::<f64>::new().resume(&changed).unwrap_err().to_string()
    };
    assert!(refusal("version", 4.into()).contains("version 4"));
    for gaps in [["5000", "0"], ["-1", "0"], ["0", "x"]] {
        let alpha = [&["5e-1*2^0"; 3][..], &gaps].concat();
        assert!(refusal("alpha", alpha.into()).contains("damaged"), "{gaps:?}");
    }
    assert!(refusal("number", "Exact".into()).contains("saved in Exact"));
    assert!(refusal("states", ["Cold", "Warm"].into()).contains("Warm where the model has Hot"));
    let half = "5e-1*2^0";
    for first in ["-5e-1*2^0", "NaN*2^0", "5e-1*2^inf", "5e-1*2^0.5", "5e-1", "35e-1*2^0"] {
        assert!(refusal("alpha", [first, half, half].into()).contains("damaged"), "{first}");
    }
    for alpha in [&[half, half][..], &[], &["0e0*2^0", "0e0*2^0", half], &[half, half, "0e0*2^0"]] {
        assert!(refusal("alpha", alpha.into()).contains("damaged"), "{alpha:?}");
    }
}

#[test]
fn a_filter_that_lost_any_character_is_refused() {
    let model = Diary::<f64>::new();
    let mut filter = model.filter();
    filter.push_all(&[Cones::Three; 11]).unwrap();
    let text = serde_json::to_string(&filter.save().unwrap()).unwrap();
    let resumes =
        |text: &str| serde_json::from_str(text).is_ok_and(|saved| model.resume(&saved).is_ok());
    assert!(resumes(&text));
    for place in 0..text.len() {
        assert!(!resumes(&[&text[..place], &text[place + 1..]].concat()), "{place} of {text}");
    }
}

#[test]
fn a_filter_changes_model_only_when_told_to() {
    let model = Diary::<Exact>::new();
    let days = [Cones::One, Cones::Three, Cones::Three];
    let refitted = BaumWelch::new().iterations(1).fit(&model, &[days]).unwrap().model;
    let mut filter = model.filter();
    filter.push(Cones::Three).unwrap();
    let error = refitted.resume(&filter.save().unwrap()).unwrap_err();
    assert!(error.message().contains("other parameters"));

    filter.switch_to(&refitted).unwrap();
    assert_eq!(filter.probability(Weather::Hot), ratio(7, 8));
    filter.push(None).unwrap();
    let onward = |from| -> Exact { model.states().map(|to| refitted.transition(from, to)).sum() };
    let expected = ratio(1, 20) * onward(Weather::Cold) + ratio(7, 20) * onward(Weather::Hot);
    assert_eq!(filter.likelihood(), expected);
}
