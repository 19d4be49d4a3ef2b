//! Holds the library's answers against the oracle's.
//!
//! A figure past the tolerance is a failure unless its input is shown to be ill-conditioned: the
//! oracle's own figure must move by an eighth as much when log-densities and counts move by an ulp.
//! That is what the last bit of a variance does to a far outlier. Means never move, nor do
//! observations unless their family says so, and so a large offset excuses nothing. A regression's
//! covariate does, in its densities too.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use hmm::{Error, ErrorKind, Wide};

use crate::answers::{Answer, Trained};
use crate::figure::{Figure, TOLERANCE};
use crate::oracle::{Oracle, Refusal, Solution, Solved};
use crate::random::Random;

pub type Verdict = Result<(), String>;

pub struct Judge<'a> {
    oracle: Oracle<'a>,
    pub solution: Solution,
    nudged: OnceCell<Vec<Solution>>,
    /// The path that was last judged, for each run.
    paths: BTreeMap<usize, Vec<usize>>,
    /// Of the figures that were not excused.
    pub worst: BTreeMap<&'static str, f64>,
    pub excused: bool,
    pub compared_update: bool,
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn refuses(error: Option<&Error>, (kind, step): Refusal, sequence: usize) -> Verdict {
    let got = error.map(|error| (error.kind(), error.sequence(), error.step()));
    require(got == Some((kind, Some(sequence), step)), || {
        format!("expected {kind:?} in sequence {sequence} at {step:?}, and got {error:?}")
    })
}

fn accepted<X>(result: &hmm::Result<X>) -> Result<&X, String> {
    result.as_ref().map_err(|error| format!("refused with {error:?}"))
}

impl<'a> Judge<'a> {
    pub fn new(oracle: Oracle<'a>) -> Self {
        let (solution, nudged, worst) = (oracle.solve(None), OnceCell::new(), BTreeMap::new());
        Self {
            oracle,
            solution,
            nudged,
            paths: BTreeMap::new(),
            worst,
            excused: false,
            compared_update: false,
        }
    }

    /// Judges the answer for run `which`, given at `position` in its call.
    pub fn answer(&mut self, which: usize, position: usize, answer: &Answer) -> Verdict {
        if let Err(refusal) = self.solution.sequences[which] {
            let score = &answer.log_likelihood;
            match refusal.0 {
                ErrorKind::Impossible => {
                    require(*score == Ok(f64::NEG_INFINITY), || format!("{score:?} is not -inf"))?;
                }
                _ => refuses(score.as_ref().err(), refusal, position)?,
            }
            refuses(answer.path.as_ref().err(), refusal, position)?;
            return refuses(answer.gamma.as_ref().err(), refusal, position);
        }
        let (run, (path, best)) = (&self.oracle.runs[which], accepted(&answer.path)?);
        require(path.len() == run.values.len(), || format!("the path has {} steps", path.len()))?;
        let mut compare = |got: &[f64], part: fn(&Solved) -> &[Figure]| {
            self.compare(got, &|solution| solution.sequences[which].as_ref().map_or(&[], part))
        };
        compare(&[*accepted(&answer.log_likelihood)?], |solved| &solved.log_likelihood)?;
        compare(accepted(&answer.gamma)?, |solved| &solved.gamma)?;
        compare(&[*best], |solved| &solved.best)?;
        if self.paths.insert(which, path.clone()).as_ref() == Some(path) {
            return Ok(());
        }
        self.compare(&[self.oracle.score(run, path)], &|solution| {
            solution.sequences[which].as_ref().map_or(&[], |solved| &solved.best)
        })
        .map_err(|complaint| format!("the path is not the best: {complaint}"))
    }

    /// Judges an update on all the runs, of which some are invalid or impossible.
    pub fn refused_update(&self, trained: &hmm::Result<Trained>) -> Verdict {
        let error = trained.as_ref().err();
        let which = error.and_then(Error::sequence).ok_or(format!("training gave {trained:?}"))?;
        let refusal = self.solution.sequences[which].as_ref().err();
        refuses(error, *refusal.ok_or(format!("training gave {error:?}"))?, which)
    }

    /// Judges an update on the possible runs.
    pub fn update(&mut self, trained: &hmm::Result<Trained>, is_rounded: bool) -> Verdict {
        let kind = trained.as_ref().err().map(Error::kind);
        let expect = |expected: ErrorKind| {
            require(kind == Some(expected), || format!("expected {expected:?}, got {trained:?}"))
        };
        let Some(update) = &self.solution.update else { return expect(ErrorKind::TooLittleData) };
        // Within a factor of two of the threshold, an update may be refused as well as made.
        match update.room {
            ..0.5 if is_rounded => return expect(ErrorKind::Collapse),
            ..2.0 if kind == Some(ErrorKind::Collapse) => return Ok(()),
            ..2.0 if kind.is_none() && !update.is_whole => return Ok(()),
            _ => {}
        }
        let Trained { values, kept } = accepted(trained)?;
        require(*kept == update.kept, || format!("kept {kept:?}, not {:?}", update.kept))?;
        self.compared_update = true;
        self.compare(values, &|solution| solution.update.as_ref().map_or(&[], |own| &own.figures))
    }

    fn compare(&mut self, got: &[f64], part: &dyn Fn(&Solution) -> &[Figure]) -> Verdict {
        let figures = part(&self.solution);
        require(got.len() == figures.len(), || {
            format!("{} values, not {}", got.len(), figures.len())
        })?;
        let mut errors: Vec<(&'static str, f64)> = Vec::new();
        for (index, (figure, &got)) in figures.iter().zip(got).enumerate() {
            let error = figure.error(got);
            if error <= TOLERANCE {
                match errors.last_mut() {
                    Some(last) if last.0 == figure.quantity => last.1 = last.1.max(error),
                    _ => errors.push((figure.quantity, error)),
                }
                continue;
            }
            let nudged = self.nudged.get_or_init(|| nudged_solutions(self.oracle));
            let moved = nudged.iter().filter_map(|solution| part(solution).get(index));
            let moved = moved.map(|other| figure.error(other.value)).fold(0.0, f64::max);
            require(error.is_finite() && error <= 8.0 * moved, || {
                let Figure { quantity, value, .. } = figure;
                format!(
                    "{quantity} {index} is {got:e}, not {value:e}: an error of {error:.1e}, where \
                     an ulp of input explains {moved:.1e}"
                )
            })?;
            self.excused = true;
        }
        for (quantity, error) in errors {
            self.worst.entry(quantity).and_modify(|own| *own = own.max(error)).or_insert(error);
        }
        Ok(())
    }
}

fn nudged_solutions(oracle: Oracle<'_>) -> Vec<Solution> {
    let mut random = Random::new(0);
    let trial = |_| {
        let mut densities = oracle.densities.clone();
        let nudged = oracle.nudged_densities.unwrap_or(oracle.densities).iter().flatten().flatten();
        for (density, nudged) in densities.iter_mut().flatten().flatten().zip(nudged) {
            if *density != Wide::ZERO {
                let shift = density.ln().abs() * f64::EPSILON + (*nudged / *density).ln().abs();
                *density *= Wide::exp(shift * random.sign());
            }
        }
        Oracle { densities: &densities, ..oracle }.solve(Some(&mut random))
    };
    (0..12).map(trial).collect()
}
