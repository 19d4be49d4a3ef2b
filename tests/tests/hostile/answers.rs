//! What the library says about a model and its data, as plain floats.

use hmm::emission::{Sequence, Step};
use hmm::number::Real;
use hmm::prelude::*;
use hmm::{Kept, Path, Posteriors, Result};

use crate::figure::{parameter_figures, rounded};

/// The three problems, for one sequence.
#[derive(Debug, PartialEq)]
pub struct Answer {
    pub log_likelihood: Result<f64>,
    /// The states, and their log-probability.
    pub path: Result<(Vec<usize>, f64)>,
    /// Step by step.
    pub gamma: Result<Vec<f64>>,
}

impl Answer {
    fn new<T: Real>(
        states: usize,
        score: Result<T::Log>,
        path: Result<Path<T>>,
        gamma: Result<Posteriors<T>>,
    ) -> Self {
        let floats = |gamma: Posteriors<T>| {
            let mut floats = Vec::new();
            for step in 0..gamma.len() {
                for state in 0..states {
                    floats.push(gamma.at(step, state).to_f64());
                }
            }
            floats
        };
        Self {
            log_likelihood: score.map(|score| score.to_f64()),
            path: path.map(|path| (path.states.clone(), path.log_probability().to_f64())),
            gamma: gamma.map(floats),
        }
    }
}

/// Asks about each sequence in calls of its own.
pub fn singly<E: Emission>(
    model: &Hmm<E>,
    sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
) -> Vec<Answer> {
    let ask = |steps| {
        Answer::new(
            model.state_count(),
            model.log_likelihood(steps),
            model.viterbi(steps),
            model.posteriors(steps),
        )
    };
    sequences.iter().map(Sequence::steps).map(ask).collect()
}

/// Asks about all the sequences at once.
pub fn together<E: Emission>(
    model: &Hmm<E>,
    sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
) -> Vec<Answer> {
    let scores = model.log_likelihood_each(sequences);
    let (paths, gammas) = (model.viterbi_each(sequences), model.posteriors_each(sequences));
    assert_eq!([scores.len(), paths.len(), gammas.len()], [sequences.len(); 3]);
    let answers = scores.into_iter().zip(paths).zip(gammas);
    answers
        .map(|((score, path), gamma)| Answer::new(model.state_count(), score, path, gamma))
        .collect()
}

/// One update.
#[derive(Debug, PartialEq)]
pub struct Trained {
    /// The log-likelihood before it, and then the [`parameters`] after it.
    pub values: Vec<f64>,
    pub kept: Vec<Kept>,
}

pub fn train<E: Emission>(
    model: &Hmm<E>,
    sequences: &[impl Sequence<Step: Step<E::Observation, usize>>],
) -> Result<Trained> {
    let fit = BaumWelch::new().iterations(1).fit(model, sequences)?;
    assert!(fit.log_likelihood().is_finite(), "the updated model cannot score its own data");
    let mut values = vec![fit.history[0].log_likelihood.to_f64()];
    values.extend(parameters(&fit.model));
    let kept = fit.kept.into_iter().filter(|kept| matches!(kept, Kept::Row(_) | Kept::Emission(_)));
    Ok(Trained { values, kept: kept.collect() })
}

/// The start, each state's transitions with its end and leak, and then the emissions.
fn parameters<E: Emission>(model: &Hmm<E>) -> Vec<f64> {
    let row = |from| {
        let moves = model.states().map(move |to| model.transition(from, to));
        moves.chain([model.end(from), model.leak(from)])
    };
    let start = model.states().map(|state| model.start(state));
    let chain = start.chain(model.states().flat_map(row)).map(|p| p.to_f64());
    let emissions =
        model.emissions().iter().flat_map(|own| parameter_figures(&rounded(&own.parameters())));
    chain.chain(emissions.map(|figure| figure.value)).collect()
}
