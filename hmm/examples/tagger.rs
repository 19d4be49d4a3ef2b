//! Tags words with their parts of speech, by a model counted from tagged text.
//!
//! `cargo run --release --example tagger -- TRAIN TEST` reads two UTF-8 files with a word, a tab
//! and a tag on each line, and a blank line between sentences. It ends with the number of words
//! of TEST that it tagged as the file does.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use hmm::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Words with their tags.
type Sentence = Vec<(String, String)>;

fn read(file: &str) -> Result<Vec<Sentence>> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
    let mut sentences = vec![Sentence::new()];
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let last = sentences.len() - 1;
        match line.trim_end().split('\t').collect::<Vec<_>>()[..] {
            [""] => sentences.push(Sentence::new()),
            [word, tag] if !word.is_empty() => {
                sentences[last].push((word.into(), tag.trim().into()))
            }
            _ => {
                let number = index + 1;
                let start: String = line.chars().take(40).collect();
                let wanted = "expected a word, a tab and a tag";
                return Err(format!("{file}, line {number}: {wanted}, found {start:?}").into());
            }
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    if sentences.is_empty() {
        return Err(format!("{file}: there are no tagged words").into());
    }
    Ok(sentences)
}

/// A symbol for each word that was seen twice, in any case, and for each shape of other word.
struct Vocabulary(BTreeMap<String, usize>);

impl Vocabulary {
    const SHAPES: usize = 8;

    fn new(sentences: &[Sentence]) -> Self {
        let mut counts = BTreeMap::new();
        for (word, _) in sentences.iter().flatten() {
            *counts.entry(word.to_ascii_lowercase()).or_insert(0) += 1;
        }
        let common = counts.into_iter().filter(|(_, count)| *count >= 2).map(|(key, _)| key);
        Self(common.zip(Self::SHAPES..).collect())
    }

    fn symbols(&self) -> usize {
        Self::SHAPES + self.0.len()
    }

    fn symbol(&self, word: &str) -> usize {
        let key = word.to_ascii_lowercase();
        let shapes: [bool; Self::SHAPES - 1] = [
            word.contains(|c: char| c.is_ascii_digit()),
            !word.contains(|c: char| c.is_ascii_alphabetic()),
            word.starts_with(|c: char| c.is_ascii_uppercase()),
            key.ends_with("ing"),
            key.ends_with("ed"),
            key.ends_with("ly"),
            key.ends_with('s'),
        ];
        let shape = shapes.iter().position(|&fits| fits).unwrap_or(shapes.len());
        self.0.get(&key).copied().unwrap_or(shape)
    }
}

fn each_word<X>(sentences: &[Sentence], each: impl Fn(&str, &str) -> X) -> Vec<Vec<X>> {
    let words = |sentence: &Sentence| sentence.iter().map(|(word, tag)| each(word, tag)).collect();
    sentences.iter().map(words).collect()
}

fn tag(train: &[Sentence], test: &[Sentence], out: &mut impl Write) -> Result<()> {
    let vocabulary = Vocabulary::new(train);
    let tags: BTreeSet<&str> = train.iter().flatten().map(|(_, tag)| tag.as_str()).collect();
    let states: BTreeMap<&str, usize> = tags.iter().copied().zip(0..).collect();

    let tagged = each_word(train, |word, tag| Labelled::new(vocabulary.symbol(word), states[tag]));
    let prior = Prior::new().start(1.0).transitions(1.0).symbols(0.01);
    let learner =
        Learner::new().symbols(vocabulary.symbols()).training(BaumWelch::new().prior(prior));
    let model = learner.fit::<Categorical>(tags.len(), &tagged)?.model;

    let words = each_word(test, |word, _| vocabulary.symbol(word));
    let (mut log_probability, mut unknown, mut all) = (0.0, Score::default(), Score::default());
    for ((path, sentence), symbols) in model.viterbi_each(&words).into_iter().zip(test).zip(&words)
    {
        let path = path?;
        log_probability += path.log_probability();
        for ((state, (_, tag)), &symbol) in path.states.iter().zip(sentence).zip(symbols) {
            let is_right = states.get(tag.as_str()) == Some(state);
            all.add(is_right);
            if symbol < Vocabulary::SHAPES {
                unknown.add(is_right);
            }
        }
    }
    writeln!(out, "{} tags, {} symbols", tags.len(), vocabulary.symbols())?;
    writeln!(out, "log-probability of the best paths: {log_probability:.6}")?;
    writeln!(
        out,
        "unknown words: {} right, {} wrong",
        unknown.right,
        unknown.total - unknown.right
    )?;
    writeln!(out, "accuracy: {:.2}%", 100.0 * all.right as f64 / all.total as f64)?;
    Ok(writeln!(out, "{} of {}", all.right, all.total)?)
}

#[derive(Default)]
struct Score {
    right: usize,
    total: usize,
}

impl Score {
    fn add(&mut self, is_right: bool) {
        self.right += usize::from(is_right);
        self.total += 1;
    }
}

fn main() -> ExitCode {
    let result = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [train, test] => read(train).and_then(|train| tag(&train, &read(test)?, &mut io::stdout())),
        _ => Err("usage: tagger TRAIN TEST".into()),
    };
    result.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[test]
#[ignore = "needs HMM_DATA"]
fn the_treebank_is_tagged_as_expected() -> Result<()> {
    let (folder, mut out) = (std::env::var("HMM_DATA")? + "/ud_english_ewt", Vec::new());
    tag(&read(&format!("{folder}/train.tsv"))?, &read(&format!("{folder}/test.tsv"))?, &mut out)?;
    assert_eq!(String::from_utf8(out)?.lines().last(), Some("22304 of 25094"));
    Ok(())
}
