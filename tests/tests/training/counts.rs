//! Counts as a value, and online training.

use hmm::ErrorKind::{Observation, Setting, Size, TooLittleData};
use hmm::emission::{FullGaussian, Mixture, NegativeBinomial};
use hmm::prelude::*;
use hmm::{Counts, Stepwise};
use hmm_tests::assert_close;

use crate::data::*;

fn reloaded<C: serde::Serialize + serde::de::DeserializeOwned>(counts: &C) -> C {
    serde_json::from_str(&serde_json::to_string(counts).unwrap()).unwrap()
}

#[test]
fn counts_merge_in_any_grouping() {
    let (model, parts) = (dice(), Vec::from_iter(ROLLS.chunks(4)));
    let whole = BaumWelch::new().iterations(1).fit(&model, &parts).unwrap().model;
    let mut merged = reloaded(&model.expected_counts(&parts[3..]).unwrap());
    merged.merge(&model.accumulate_counts(ROLLS.chunks(4).take(3)).unwrap()).unwrap();
    assert_eq!(BaumWelch::new().update(&model, &merged).unwrap(), whole);
    assert_eq!((merged.observations(), merged.start(0) + merged.start(1)), (16.0, exact("4")));
    assert_eq!(merged.emission(0).sum(0), exact("6"));
}

#[test]
fn a_long_stream_is_counted_in_batches() {
    let model = dice().convert::<f64>();
    let step = |symbol: usize| Labelled::new(symbol, 0);
    let stream = |last| (0..300).map(move |k| vec![step(if k == 299 { last } else { 1 }); 1000]);
    assert_eq!(model.accumulate_counts(stream(1)).unwrap().transition(0, 0), 300.0 * 999.0);
    assert_refused(model.accumulate_counts(stream(3)), Observation, "sequence 299, step 0");
}

#[test]
fn saved_counts_keep_every_bit() {
    let blob = |x: f64| FullGaussian::new(vec![x, -1e9], vec![vec![1.0, 0.5], vec![0.5, 1.0]]);
    let mixture = |x: f64| Mixture::new(vec![0.3, 0.7], vec![blob(x)?, blob(x + 1.0)?]);
    let model = sticky(0.9, [0.0, 12.0].map(mixture));
    let sequence = [[0.1, -1e9], [-0.7, 1.0 - 1e9], [0.3, -1e9]];
    let counts = model.expected_counts(&[Weighted { sequence, weight: 1e-300 }]).unwrap();
    let tiny = *counts.emission(1).total();
    assert!(tiny > 0.0 && tiny.to_f64() == 0.0);
    let again: Counts = reloaded(&counts);
    assert_eq!(again.emission(1).total().parts(), tiny.parts());
    assert_eq!(serde_json::to_string(&again).unwrap(), serde_json::to_string(&counts).unwrap());

    let model = sticky(0.9, [10.0, 30.0].map(|mean| NegativeBinomial::new(mean, 5.0)));
    let counts = model.expected_counts(&[EARTHQUAKES]).unwrap();
    let update = |counts| BaumWelch::new().update(&model, counts).unwrap();
    assert_eq!(update(&reloaded(&counts)), update(&counts));
}

#[test]
fn foreign_and_damaged_counts_are_refused() {
    let model = poissons(&[10.0, 30.0]);
    let mut counts = model.expected_counts(&[EARTHQUAKES]).unwrap();
    let three = poissons(&[10.0, 20.0, 30.0]).expected_counts(&[EARTHQUAKES]).unwrap();
    assert_refused(counts.merge(&three), Size, "3 states, not 2");
    let other = gaussians(&[(0.0, 1.0), (1.0, 1.0)]);
    assert_refused(BaumWelch::new().update(&other, &counts), Size, "Poisson, not Gaussian");
    let none = model.accumulate_counts(None::<Vec<u32>>).unwrap();
    assert_refused(BaumWelch::new().update(&model, &none), TooLittleData, "no observation");

    let text = serde_json::to_string(&counts).unwrap();
    let edits = [
        (r#""start":""#, r#""start":"-"#, "damaged"),
        (r#""1":"#, r#""7":"#, "damaged"),
        ("107.0", "108.0", "damaged"),
        (r#""version":3"#, r#""version":4"#, "version 4"),
        (r#""symbols":[]"#, r#""symbols":["x"]"#, "damaged"),
    ];
    for (old, new, words) in edits {
        let error = serde_json::from_str::<Counts>(&text.replacen(old, new, 1)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(serde_json::from_str::<Counts<Exact>>(&text).unwrap_err().to_string().contains("f64"));
}

#[test]
fn counts_of_other_names_are_refused() -> hmm::Result<()> {
    let plain = dice().convert::<f64>();
    let counts = |states: [&str; 2], symbols: [&str; 3]| {
        plain.with_names(&states, &symbols)?.expected_counts(&[ROLLS]).map(|own| reloaded(&own))
    };
    let (xyz, mut merged) = (["x", "y", "z"], plain.expected_counts(&[ROLLS])?);
    merged.merge(&counts(["a", "b"], xyz)?)?;
    assert_refused(merged.merge(&counts(["b", "a"], xyz)?), Size, "the states [b, a], not [a, b]");
    assert_refused(
        merged.merge(&counts(["a", "b"], ["z", "y", "x"])?),
        Size,
        "the symbols [z, y, x]",
    );
    let other = plain.with_names(&["b", "a"], &xyz)?;
    assert_refused(BaumWelch::new().update(&other, &merged), Size, "the states [a, b], not [b, a]");
    assert_eq!(merged.observations(), 32.0);
    Ok(())
}

#[test]
fn stepwise_training_finds_the_truth_in_one_pass() {
    let truth = gaussians(&[(0.0, 1.0), (3.0, 2.0)]);
    let mut online = Stepwise::new(&sticky(0.5, [-2.0, 1.0].map(|mean| Gaussian::new(mean, 9.0))));
    for seed in 0..300 {
        online.observe(&[truth.sample(200, seed).unwrap().observations]).unwrap();
    }
    let model = online.model().clone();
    assert_close(model.emission(1).mean(), 3.0, 0.03);
    assert_close(model.emission(1).variance(), 2.0, 0.06);
    assert_close(model.transition(0, 0), 0.9, 0.02);
    assert_refused(online.observe(&[[f64::NAN]]), Observation, "step 0");
    assert_eq!(*online.model(), model);
    assert_refused(online.decay(2.0).observe(&[[0.0]]), Setting, "decay");
}

#[test]
fn a_symbol_that_early_batches_lack_stays_possible() {
    let mut online = Stepwise::new(&dice().convert::<f64>());
    (0..50).for_each(|_| assert!(online.observe(&[[0_usize, 1, 1, 0]]).is_ok()));
    assert!(online.observe(&[[2_usize, 2]]).unwrap().is_finite());
    assert_eq!(online.model().emission(1).probability(0), 0.0);
}
