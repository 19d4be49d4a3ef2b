//! A kit that checks another implementation against the exact answers.

mod findings;
mod judge;
mod plain;

use std::fmt;
use std::sync::Arc;

use rand::SeedableRng;

pub use findings::{Failure, Finding, Findings, Question};
use judge::{Answer, Judge};
pub use plain::Plain;

use super::{Case, Generator, Kind, Shape};

type Code<'a> = Arc<dyn Fn(&Plain, &[Vec<usize>]) -> Answer + Send + Sync + 'a>;

/// Runs your code for categorical models on ordinary and hostile cases, and shrinks what fails.
///
/// Give a closure for each question that the code answers. Only `log_likelihood` is given
/// impossible sequences, and none is given an empty one. A panic counts as a failure; the panic
/// hook still prints it.
#[derive(Clone)]
#[must_use]
pub struct Conformance<'a> {
    code: Vec<(Question, Code<'a>)>,
    kinds: Vec<Kind>,
    end: bool,
    cases: usize,
    tolerance: f64,
    seed: u64,
}

impl Default for Conformance<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Conformance<'a> {
    /// A kit with nothing to check yet.
    pub fn new() -> Self {
        let kinds = vec![Kind::Dense, Kind::Sparse, Kind::Unlikely, Kind::Long, Kind::Tiny];
        Self { code: Vec::new(), kinds, end: false, cases: 200, tolerance: 1e-9, seed: 0 }
    }

    /// Checks the natural logarithm of a sequence's probability: −∞ if it is impossible.
    pub fn log_likelihood(self, code: impl Fn(&Plain, &[usize]) -> f64 + Send + Sync + 'a) -> Self {
        self.asking(Question::LogLikelihood, move |model, data| {
            Answer::Score(code(model, &data[0]))
        })
    }

    /// Checks γ, where `gamma[t * states + i]` is the probability of state i at step t.
    pub fn posteriors(
        self,
        code: impl Fn(&Plain, &[usize]) -> Vec<f64> + Send + Sync + 'a,
    ) -> Self {
        self.asking(Question::Posteriors, move |model, data| Answer::Gamma(code(model, &data[0])))
    }

    /// Checks the best path. Any path whose log-probability is within the tolerance will do.
    pub fn viterbi(self, code: impl Fn(&Plain, &[usize]) -> Vec<usize> + Send + Sync + 'a) -> Self {
        self.asking(Question::Viterbi, move |model, data| Answer::Path(code(model, &data[0])))
    }

    /// Checks one Baum-Welch update. A row whose expected count is under 10⁻¹⁸ of the number of
    /// observations may hold anything.
    pub fn update(self, code: impl Fn(&Plain, &[usize]) -> Plain + Send + Sync + 'a) -> Self {
        self.asking(Question::Update, move |model, data| Answer::Model(code(model, &data[0])))
    }

    /// As [`update`](Self::update), for up to three sequences together.
    pub fn pooled_update(
        self,
        code: impl Fn(&Plain, &[Vec<usize>]) -> Plain + Send + Sync + 'a,
    ) -> Self {
        self.asking(Question::PooledUpdate, move |model, data| Answer::Model(code(model, data)))
    }

    /// Gives the models end probabilities. By default they have none.
    pub fn with_end(self) -> Self {
        Self { end: true, ..self }
    }

    /// Runs only these kinds of case. By default it runs all.
    pub fn kinds(self, kinds: &[Kind]) -> Self {
        Self { kinds: kinds.to_vec(), ..self }
    }

    /// Draws this many cases for each question and kind, and a tenth as many long ones; 200 by
    /// default.
    pub fn cases(self, cases: usize) -> Self {
        Self { cases, ..self }
    }

    /// Allows this error: absolute for probabilities, and for logarithms relative where their
    /// size is above 1. It is 1e-9 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Draws other cases.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs every question on every kind of case, each until its first failure.
    pub fn run(&self) -> Findings {
        let mut findings = Vec::new();
        for (question, code) in &self.code {
            let applies =
                |kind: &&Kind| **kind != Kind::Unlikely || *question == Question::LogLikelihood;
            findings.extend(
                self.kinds.iter().filter(applies).map(|&kind| self.find(*question, code, kind)),
            );
        }
        Findings { findings }
    }

    fn asking(
        mut self,
        question: Question,
        code: impl Fn(&Plain, &[Vec<usize>]) -> Answer + Send + Sync + 'a,
    ) -> Self {
        self.code.push((question, Arc::new(code)));
        self
    }

    fn find(&self, question: Question, code: &Code<'_>, kind: Kind) -> Finding {
        let sequences = if question == Question::PooledUpdate { 3 } else { 1 };
        let shape = Shape { end: self.end, sequences, ..Shape::new(kind) };
        let judge = Judge { tolerance: self.tolerance, allows_impossible: kind == Kind::Unlikely };
        // Shrinking must not lead to a sort of model that the code was never meant to take.
        let applies = |case: &Case| case.model.has_end() == self.end && judge.applies(case);
        let fault = |case: &Case| judge.fault(case, &**code);
        let (mut random, mut passed) = (Generator::seed_from_u64(self.seed), 0);
        for _ in 0..if kind == Kind::Long { self.cases.div_ceil(10) } else { self.cases } {
            let draft = shape.draft(&mut random);
            let Some(case) = Some(draft.case()).filter(applies) else { continue };
            if let Some(found) = fault(&case) {
                let (case, fault) =
                    draft.shrink(found, |case| applies(case).then(|| fault(case))?);
                return Finding { question, kind, passed, failure: Some(Failure { case, fault }) };
            }
            passed += 1;
        }
        Finding { question, kind, passed, failure: None }
    }
}

impl fmt::Debug for Conformance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let questions: Vec<_> = self.code.iter().map(|(question, _)| question).collect();
        f.debug_struct("Conformance").field("questions", &questions).finish_non_exhaustive()
    }
}
