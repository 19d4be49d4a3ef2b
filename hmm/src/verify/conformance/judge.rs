//! One answer against the truth.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Plain;
use crate::emission::Labelled;
use crate::engine::Number;
use crate::number::{Exact, Interval, Print, Real, Semiring, Variable};
use crate::text::there_are;
use crate::verify::Case;
use crate::{Categorical, Hmm, Kept, Result};

/// Past this many bits in a likelihood, certified intervals stand in for exact fractions.
const MOST_EXACT_BITS: u64 = 2000;

pub(super) enum Answer {
    Score(f64),
    Gamma(Vec<f64>),
    Path(Vec<usize>),
    Model(Plain),
}

pub(super) struct Judge {
    pub tolerance: f64,
    pub allows_impossible: bool,
}

type Model<T> = Hmm<Categorical<T>>;

impl Judge {
    pub fn applies(&self, case: &Case) -> bool {
        let is_possible = |score: Result<f64>| score.is_ok_and(f64::is_finite);
        self.allows_impossible
            || case.model.log_likelihood_each(&case.sequences).into_iter().all(is_possible)
    }

    /// What is wrong with the code's answer, if anything.
    pub fn fault(
        &self,
        case: &Case,
        code: &dyn Fn(&Plain, &[Vec<usize>]) -> Answer,
    ) -> Option<String> {
        let Case { model, sequences } = case;
        let answer = match catch_unwind(AssertUnwindSafe(|| code(&model.into(), sequences))) {
            Ok(answer) => answer,
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(|text| &**text);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                return Some(format!(
                    "it panicked: {}",
                    text.split_whitespace().collect::<Vec<_>>().join(" ")
                ));
            }
        };
        let emissions = model.emissions().iter().flat_map(Categorical::probabilities);
        let bits = model.edges().map(|(_, _, a)| a).chain(emissions).map(Exact::bits).max();
        let steps: usize = sequences.iter().map(Vec::len).sum();
        let fault = match 2 * bits.unwrap_or(0) * steps as u64 <= MOST_EXACT_BITS {
            true => self.compare(model, sequences, &answer),
            false => self.compare(&model.convert::<Interval<128>>(), sequences, &answer),
        };
        fault.expect("a generated case is valid and within every limit")
    }

    fn compare<T: Number>(
        &self,
        model: &Model<T>,
        data: &[Vec<usize>],
        answer: &Answer,
    ) -> Result<Option<String>> {
        match answer {
            Answer::Score(score) => {
                let truth = model.log_likelihood(&data[0])?.to_f64();
                Ok((!self.is_close(*score, truth)).then(|| format!("ln P is {truth}, not {score}")))
            }
            Answer::Gamma(gamma) => self.posteriors(model, &data[0], gamma),
            Answer::Path(path) => self.path(model, &data[0], path),
            Answer::Model(updated) => self.update(model, data, updated),
        }
    }

    fn is_close(&self, own: f64, truth: f64) -> bool {
        own == truth
            || truth.is_finite() && (own - truth).abs() <= self.tolerance * truth.abs().max(1.0)
    }

    /// The first of `own` that differs from `truth`, which gives `None` where any value will do.
    fn entries<T: Real>(
        &self,
        (what, own, size): (&str, &[f64], usize),
        truth: impl Fn(usize) -> Option<T>,
        name: impl Fn(usize) -> String,
    ) -> Option<String> {
        if own.len() != size {
            return Some(format!("{}, not {}", there_are(size, what), own.len()));
        }
        own.iter().enumerate().find_map(|(index, &own)| {
            let truth = truth(index).filter(|truth| !self.is_close(own, truth.to_f64()))?;
            let truth = if truth.bits() > 64 { truth.to_f64().print(16) } else { truth.print(16) };
            Some(format!("{} is {truth}, not {}", name(index), own.print(16)))
        })
    }

    fn posteriors<T: Number>(
        &self,
        model: &Model<T>,
        data: &[usize],
        own: &[f64],
    ) -> Result<Option<String>> {
        let (gamma, n) = (model.posteriors(data)?, model.state_count());
        let name = |k| format!("γ{}(S{})", k / n, k % n);
        Ok(self.entries(("posterior", own, data.len() * n), |k| Some(gamma.at(k / n, k % n)), name))
    }

    fn path<T: Number>(
        &self,
        model: &Model<T>,
        data: &[usize],
        own: &[usize],
    ) -> Result<Option<String>> {
        let shown =
            |path: &[usize]| if path.len() <= 12 { format!(" {path:?}") } else { String::new() };
        if own.len() != data.len() || own.iter().any(|&state| state >= model.state_count()) {
            return Ok(Some(format!(
                "the path{} does not give a state to each step of {}",
                shown(own),
                data.len()
            )));
        }
        let along: Vec<_> =
            data.iter().zip(own).map(|(&x, &state)| Labelled::<_, usize>::new(x, state)).collect();
        let (score, best) = (model.log_likelihood(&along)?.to_f64(), model.viterbi(data)?);
        let (truth, best) = (best.log_probability().to_f64(), shown(&best.states));
        let fault = || {
            format!("the best path{best} scores {truth}, and the given one{} {score}", shown(own))
        };
        Ok((!self.is_close(score, truth)).then(fault))
    }

    fn update<T: Number>(
        &self,
        model: &Model<T>,
        data: &[Vec<usize>],
        own: &Plain,
    ) -> Result<Option<String>> {
        let fit = crate::BaumWelch::new().iterations(1).fit(model, data)?;
        let (new, names) = (&fit.model, model.state_names());
        let (n, m) = (names.len(), model.emission(0).probabilities().len());
        let unless = |part, value: T| (!fit.kept.contains(&part)).then_some(value);
        let ends = if model.has_end() { own.end.as_deref().unwrap_or(&[]) } else { &[] };
        let faults = [
            self.entries(
                ("start", &own.start, n),
                |i| Some(new.start(i)),
                |i| Variable::start(&names[i]).to_string(),
            ),
            self.entries(
                ("transition", &own.transitions, n * n),
                |k| unless(Kept::Row(k / n), new.transition(k / n, k % n)),
                |k| Variable::transition(&names[k / n], &names[k % n]).to_string(),
            ),
            self.entries(
                ("end", ends, if model.has_end() { n } else { 0 }),
                |i| unless(Kept::Row(i), new.end(i)),
                |i| Variable::end(&names[i]).to_string(),
            ),
            self.entries(
                ("emission probability", &own.emissions, n * m),
                |k| unless(Kept::Emission(k / m), new.emission(k / m).probability(k % m)),
                |k| Variable::emission(&names[k / m], &model.symbol_names()[k % m]).to_string(),
            ),
        ];
        Ok(faults.into_iter().flatten().next().map(|fault| format!("after the update {fault}")))
    }
}
