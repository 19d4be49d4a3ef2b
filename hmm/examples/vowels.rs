//! Names the speaker of a Japanese vowel, with one left-to-right model for each of nine speakers.
//!
//! `cargo run --release --example vowels -- FOLDER` reads `train.csv` and `test.csv`, whose rows
//! are frames: an utterance, a speaker, and the cepstral coefficients. The data are those of Kudo,
//! Toyama and Shimbo (1999), in the UCI Machine Learning Repository.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hmm::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Frame = Vec<f64>;

const STATES: usize = 3;
const UPDATES: usize = 20;

struct Utterance {
    speaker: u32,
    frames: Vec<Frame>,
}

fn read(path: &Path) -> Result<Vec<Utterance>> {
    let in_file = |error: csv::Error| format!("{}: {error}", path.display());
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path).map_err(in_file)?;
    let header = reader.headers().map_err(in_file)?;
    if !header.iter().take(2).eq(["utterance", "speaker"]) {
        return Err(
            format!("{}: begin with the header `utterance,speaker,…`", path.display()).into()
        );
    }
    let mut utterances = BTreeMap::<(u32, u32), Vec<Frame>>::new();
    for row in reader.deserialize() {
        let (utterance, speaker, frame) = row.map_err(in_file)?;
        utterances.entry((utterance, speaker)).or_default().push(frame);
    }
    if utterances.is_empty() {
        return Err(format!("{}: there are no frames; give one a row", path.display()).into());
    }
    Ok(utterances.into_iter().map(|((_, speaker), frames)| Utterance { speaker, frames }).collect())
}

/// Each state starts with the means and variances of its own third of every utterance.
fn first_model(utterances: &[&[Frame]]) -> hmm::Result<Hmm<DiagonalGaussian>> {
    let size = utterances[0][0].len();
    let blank = DiagonalGaussian::new(vec![0.0; size], vec![1.0; size])?;
    let emission = |state: usize| {
        let thirds = utterances.iter().map(|frames| {
            let edge = |state: usize| (state * frames.len()).div_ceil(STATES);
            &frames[edge(state)..edge(state + 1)]
        });
        let alone = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![blank.clone()])?;
        let fit = BaumWelch::new().iterations(1).fit(&alone, &thirds.collect::<Vec<_>>());
        Ok(fit.map_err(|error| error.in_state(state.to_string()))?.model.emission(0).clone())
    };
    let transitions = vec![vec![0.5, 0.5, 0.0], vec![0.0, 0.5, 0.5], vec![0.0, 0.0, 1.0]];
    let emissions = (0..STATES).map(emission).collect::<hmm::Result<_>>()?;
    Hmm::from_rows(vec![1.0, 0.0, 0.0], transitions, emissions)
}

fn train(speaker: u32, all: &[Utterance]) -> hmm::Result<Fit<DiagonalGaussian>> {
    let own = all.iter().filter(|utterance| utterance.speaker == speaker);
    let own: Vec<&[Frame]> = own.map(|utterance| &utterance.frames[..]).collect();
    BaumWelch::new().iterations(UPDATES).fit(&first_model(&own)?, &own)
}

/// Each speaker's fit.
type Fits = BTreeMap<u32, Fit<DiagonalGaussian>>;

fn train_all(training: &[Utterance]) -> Result<Fits> {
    let speakers: BTreeSet<u32> = training.iter().map(|utterance| utterance.speaker).collect();
    let fit = |speaker| train(speaker, training).map_err(|e| format!("speaker {speaker}: {e}"));
    speakers.into_iter().map(|speaker| Ok((speaker, fit(speaker)?))).collect()
}

/// The number of utterances that their own speaker's model finds likeliest.
fn count_named(fits: &Fits, test: &[Utterance]) -> Result<usize> {
    let frames: Vec<&[Frame]> = test.iter().map(|utterance| &utterance.frames[..]).collect();
    let mut best = vec![(f64::NEG_INFINITY, None); test.len()];
    for (&speaker, fit) in fits {
        for (best, score) in best.iter_mut().zip(fit.model.log_likelihood_each(&frames)) {
            let score = score.map_err(|error| format!("test.csv: {error}"))?;
            if score > best.0 {
                *best = (score, Some(speaker));
            }
        }
    }
    Ok(test.iter().zip(best).filter(|(utterance, best)| best.1 == Some(utterance.speaker)).count())
}

fn run() -> Result<()> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    let folder = folder.ok_or("give the folder that holds train.csv and test.csv")?;
    let (training, test) = (read(&folder.join("train.csv"))?, read(&folder.join("test.csv"))?);
    let fits = train_all(&training)?;
    println!("training log-likelihood");
    println!("speaker {:>15} {:>15} {:>15}", "start", "1 update", format!("{UPDATES} updates"));
    for (speaker, fit) in &fits {
        let [start, first, last] = [0, 1, UPDATES].map(|row| fit.history[row].log_likelihood);
        println!("{speaker:>7} {start:>15.8} {first:>15.8} {last:>15.8}");
    }
    println!("speakers named correctly: {} of {}", count_named(&fits, &test)?, test.len());
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[test]
#[ignore = "needs HMM_DATA"]
fn the_results_are_those_of_hmmlearn() -> Result<()> {
    let folder = PathBuf::from(std::env::var("HMM_DATA")?).join("japanese_vowels");
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?;
    let (fits, test) =
        (train_all(&read(&folder.join("train.csv"))?)?, read(&folder.join("test.csv"))?);
    assert_eq!((fits.len(), count_named(&fits, &test)?, test.len()), (9, 358, 370));
    for (speaker, fit) in &fits {
        let scores = &expected["baum_welch"]["training_log_likelihood"][speaker.to_string()];
        for updates in [0, 1, UPDATES] {
            let score = scores[updates.to_string()].as_f64().ok_or("a score is absent")?;
            assert!((fit.history[updates].log_likelihood / score - 1.0).abs() < 1e-10, "{speaker}");
        }
    }
    Ok(())
}
