//! What is written through serde comes back, in other formats than JSON and from earlier releases.

use hmm::prelude::*;
use hmm::{Counts, Result, Varying};
use serde::{Deserialize, Serialize};

use crate::models::Word;

fn bursts() -> Result<Hmm<NegativeBinomial>> {
    let emissions = vec![NegativeBinomial::new(1.0, 2.0)?, NegativeBinomial::new(6.0, 2.0)?];
    Hmm::from_rows(vec![0.5; 2], vec![vec![0.9, 0.1], vec![0.2, 0.8]], emissions)
}

const DATA: [[u32; 3]; 1] = [[0, 7, 2]];

#[test]
fn models_come_back_from_message_pack_and_toml() {
    let model = Word::<f64>::new();
    for bytes in [rmp_serde::to_vec(&model), rmp_serde::to_vec_named(&model)] {
        assert_eq!(rmp_serde::from_slice::<Word<f64>>(&bytes.unwrap()).unwrap(), model);
    }
    assert_eq!(toml::from_str::<Word<f64>>(&toml::to_string(&model).unwrap()).unwrap(), model);
}

#[test]
fn a_softmax_with_an_edge_never_taken_comes_back() -> Result<()> {
    let steps = [(0, 0), (2, 0), (7, 1), (5, 1)].map(|(count, state)| Labelled::new(count, state));
    let model =
        BaumWelch::new().iterations(1).fit(&bursts()?, &[steps])?.model.with_covariates(1)?;
    let (text, bytes) = (toml::to_string(&model).unwrap(), rmp_serde::to_vec(&model).unwrap());
    assert_eq!(text.matches("intercept").count(), 3);
    assert_eq!(toml::from_str::<Varying<NegativeBinomial>>(&text).unwrap(), model);
    assert_eq!(rmp_serde::from_slice::<Varying<NegativeBinomial>>(&bytes).unwrap(), model);
    let lost = text.replacen("intercept", "#", 1);
    assert!(toml::from_str::<Varying<NegativeBinomial>>(&lost).is_err());
    Ok(())
}

#[test]
fn counts_come_back_from_a_tagged_enum() -> Result<()> {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Message {
        Counted { counts: Counts },
    }
    let message = Message::Counted { counts: bursts()?.expected_counts(&DATA)? };
    let text = serde_json::to_string(&message).unwrap();
    let copies: [Message; 3] = [
        serde_json::from_str(&text).unwrap(),
        toml::from_str(&toml::to_string(&message).unwrap()).unwrap(),
        rmp_serde::from_slice(&rmp_serde::to_vec(&message).unwrap()).unwrap(),
    ];
    assert!(copies.iter().all(|copy| serde_json::to_string(copy).unwrap() == text));
    Ok(())
}

#[test]
fn counts_and_filters_of_version_2_open() -> Result<()> {
    let model = bursts()?;
    let due = BaumWelch::new().iterations(1).fit(&model, &DATA)?.model.emission(1).mean();
    let saved: [Counts; 2] = [
        serde_json::from_str(include_str!("../families/saved/counts_2.json")).unwrap(),
        rmp_serde::from_slice(include_bytes!("../families/saved/counts_2.msgpack")).unwrap(),
    ];
    for counts in saved {
        hmm_tests::assert_close(
            BaumWelch::new().update(&model, &counts)?.emission(1).mean(),
            due,
            1e-14,
        );
    }
    let text = r#"{"version":2,"number":"f64","states":["0","1"],"fingerprint":"748b4199887eb4c5",
        "steps":3,"alpha":["2.2094787340280965e-3*2^0","4.311383251300079e-3*2^0","1.6e1*2^0"]}"#;
    let filter = model.resume(&serde_json::from_str(text).unwrap())?;
    hmm_tests::assert_close(filter.log_likelihood(), model.log_likelihood(&DATA[0])?, 1e-14);
    Ok(())
}

/// Turning the feature on here would change it for every test, so its form is written out.
#[test]
fn numbers_of_arbitrary_precision_are_read() -> Result<()> {
    let model = bursts()?;
    let text = model.to_json()?.replace("0.9", r#"{"$serde_json::private::Number": "0.9"}"#);
    assert!(text.contains("private"));
    assert_eq!(Hmm::from_json(&text)?, model);
    Ok(())
}
