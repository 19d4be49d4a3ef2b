//! What the kit found.

use std::fmt;

use crate::text::counted;
use crate::verify::{Case, Kind};

/// What the code under test was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// ln P
    LogLikelihood,
    /// γ
    Posteriors,
    /// The best path.
    Viterbi,
    /// One update on one sequence.
    Update,
    /// One update on several sequences.
    PooledUpdate,
}

/// A line for each question and kind of case. `{}` prints those and then the smallest case that
/// fails each question; `{:#}` prints every failing case.
#[derive(Clone, Debug)]
#[must_use]
pub struct Findings {
    /// By question, and then by kind.
    pub findings: Vec<Finding>,
}

/// How the code answered one question on one kind of case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What it was asked for.
    pub question: Question,
    /// The kind of case, before shrinking.
    pub kind: Kind,
    /// The number of right answers before the first wrong one.
    pub passed: usize,
    /// The first wrong answer, shrunk.
    pub failure: Option<Failure>,
}

/// A case that no single step can simplify, and what the code gets wrong on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The model and data. The code was given the nearest floats.
    pub case: Case,
    /// The right answer and the code's.
    pub fault: String,
}

impl Findings {
    /// Whether some answer was checked, and every one was right.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none() && self.findings.iter().any(|finding| finding.passed > 0)
    }

    /// Every failure, in order.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.findings.iter().filter_map(|finding| finding.failure.as_ref())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for Finding { question, kind, passed, failure } in &self.findings {
            let (question, kind) = (format!("{question:?}"), format!("{kind:?}"));
            lines.push(match failure {
                None => format!("ok    {question:13}  {kind:8}  {}", counted(*passed, "case")),
                Some(failure) => format!("FAIL  {question:13}  {kind:8}  {}", failure.fault),
            });
        }
        for group in self.findings.chunk_by(|a, b| a.question == b.question) {
            let failures = group.iter().filter_map(|finding| finding.failure.as_ref());
            let mut texts: Vec<_> = failures.map(ToString::to_string).collect();
            texts.sort_by_key(String::len);
            texts.dedup();
            let shown = texts.iter().take(if f.alternate() { usize::MAX } else { 1 });
            lines.extend(shown.map(|text| format!("\n{:?}: {text}", group[0].question)));
        }
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, on\n{}", self.fault, self.case)
    }
}
