//! One case, put through every call.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hmm::prelude::*;
use hmm::{ErrorKind, InstructionSet};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::answers::{singly, together, train};
use crate::chain::Chain;
use crate::families::Family;
use crate::judge::{Judge, Verdict};
use crate::oracle::Oracle;
use crate::random::Random;
use crate::scene::Scene;
use crate::seeded::variable;
use crate::sequences::Run;

#[derive(Default)]
pub struct Report {
    counts: BTreeMap<&'static str, usize>,
    worst: BTreeMap<&'static str, f64>,
    pub failures: Vec<String>,
}

impl Report {
    pub fn count(&mut self, what: &'static str, count: impl Into<usize>) {
        *self.counts.entry(what).or_default() += count.into();
    }

    fn note(&mut self, errors: BTreeMap<&'static str, f64>) {
        for (quantity, error) in errors {
            self.worst.entry(quantity).and_modify(|own| *own = own.max(error)).or_insert(error);
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.counts.into_iter().for_each(|(what, count)| self.count(what, count));
        self.note(other.worst);
        self.failures.extend(other.failures);
        self
    }

    /// Prints the counts and the worst errors, and asserts that nothing failed.
    pub fn conclude(&self) {
        self.counts.iter().for_each(|(what, count)| println!("{count:>9}  {what}"));
        self.worst
            .iter()
            .for_each(|(what, error)| println!("{error:>9.1e}  worst error of {what}"));
        let first = self.failures[..self.failures.len().min(variable("HMM_SHOWN", 6))].join("\n\n");
        assert!(self.failures.is_empty(), "{} cases failed:\n\n{first}", self.failures.len());
    }
}

pub fn check<E: Family>(
    scene: &Scene<E>,
    chain: &Chain,
    runs: &[Run],
    with_exact: bool,
    report: &mut Report,
) -> Verdict {
    let estimator = &|state, counts: &[Wide], all, nudge: Option<&mut Random>| {
        scene.estimate(state, counts, all, nudge)
    };
    let (densities, nudged_densities) = (&scene.densities, scene.nudged_densities.as_ref());
    let mut judge = Judge::new(Oracle { chain, densities, nudged_densities, estimator, runs });
    let sequences: Vec<_> = runs.iter().map(|run| scene.sequence(run)).collect();
    let is_possible: Vec<_> = judge.solution.sequences.iter().map(Result::is_ok).collect();
    let possible = sequences.iter().zip(&is_possible).filter(|own| *own.1).map(|own| own.0);
    let possible: Vec<_> = possible.collect();
    let spoilt = runs.iter().zip(&is_possible).any(|(run, possible)| run.weight > 0.0 && !possible);

    let model = chain.model(&scene.emissions);
    for set in InstructionSet::available() {
        let model = model.on(set);
        let place = |call: &str, complaint: String| format!("{set:?}, {call}: {complaint}");
        for (which, answer) in singly(&model, &sequences).iter().enumerate() {
            judge.answer(which, 0, answer).map_err(|own| place(&format!("{which} alone"), own))?;
        }
        for (which, answer) in together(&model, &sequences).iter().enumerate() {
            judge
                .answer(which, which, answer)
                .map_err(|own| place(&format!("{which} of all"), own))?;
        }
        judge.update(&train(&model, &possible), true).map_err(|own| place("training", own))?;
        if spoilt {
            judge
                .refused_update(&train(&model, &sequences))
                .map_err(|own| place("training", own))?;
        }
    }
    report.count("sequences", runs.len());
    report.count("sequences rightly refused", runs.len() - possible.len());
    report.count("cases whose updated parameters were compared", judge.compared_update);
    report.count("cases with a figure excused by conditioning", judge.excused);
    report.note(std::mem::take(&mut judge.worst));

    // `Exact` refuses densities past its limit, and is slow near it.
    let seen = runs.iter().flat_map(|run| &run.values).flat_map(|&value| &scene.densities[value]);
    if with_exact && seen.flatten().all(|&own| own == Wide::ZERO || own.ln().abs() < 3000.0) {
        let (exact, place) = (model.convert::<Exact>(), |own: String| format!("Exact: {own}"));
        let is_limit = |error: &hmm::Error| error.kind() == ErrorKind::Limit;
        let answers = together(&exact, &sequences);
        if answers.iter().any(|answer| answer.gamma.as_ref().is_err_and(is_limit)) {
            return Ok(());
        }
        for (which, answer) in answers.iter().enumerate() {
            judge.answer(which, which, answer).map_err(place)?;
        }
        let trained = train(&exact, &possible);
        if !trained.as_ref().is_err_and(is_limit) {
            judge.update(&trained, false).map_err(place)?;
        }
        report.count("cases also run in Exact", 1u8);
    }
    Ok(())
}

pub fn check_threads<E: Family>(scene: &Scene<E>, chain: &Chain, runs: &[Run]) -> Verdict {
    static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
        [1, 2, 5].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
    });
    let model = chain.model(&scene.emissions);
    let sequences: Vec<_> = runs.iter().map(|run| scene.sequence(run)).collect();
    let scores = model.log_likelihood_each(&sequences).into_iter().zip(&sequences);
    let possible = scores.filter(|(score, _)| score.as_ref().is_ok_and(|own| own.is_finite()));
    let possible: Vec<_> = possible.map(|(_, sequence)| sequence).collect();
    let ask = || {
        let alone = singly(&model, &sequences[..1]);
        (alone, together(&model, &sequences), train(&model, &possible), train(&model, &sequences))
    };
    let [one, two, five] = POOLS.each_ref().map(|pool| pool.install(ask));
    if one == two && one == five { Ok(()) } else { Err("the bits depend on the threads".into()) }
}
