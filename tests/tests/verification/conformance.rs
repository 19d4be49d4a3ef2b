use hmm::prelude::*;
use hmm::verify::{Conformance, Findings, Kind, Question};

use crate::textbook::Bug;

const ORDINARY: [Kind; 2] = [Kind::Dense, Kind::Sparse];

fn kit(bug: Bug) -> Conformance<'static> {
    Conformance::new()
        .log_likelihood(move |model, x| bug.log_likelihood(model, x))
        .posteriors(move |model, x| bug.posteriors(model, x))
        .viterbi(move |model, x| bug.viterbi(model, x))
        .update(move |model, x| bug.update(model, &[x.to_vec()]))
        .pooled_update(move |model, data| bug.update(model, data))
}

/// The questions that failed, each of which must have shrunk to a small case.
fn failed(findings: &Findings) -> Vec<Question> {
    for failure in findings.failures() {
        assert!(failure.case.model.state_count() <= 3, "{failure}");
        assert!(failure.case.sequences.concat().len() <= 4, "{failure}");
    }
    let failed = findings.findings.iter().filter(|finding| finding.failure.is_some());
    let mut questions: Vec<_> = failed.map(|finding| finding.question).collect();
    questions.dedup();
    questions
}

#[test]
fn right_code_passes_though_it_breaks_ties_the_other_way() {
    for kit in [kit(Bug::None), kit(Bug::None).with_end()] {
        let findings = kit.cases(30).run();
        assert!(findings.passed(), "{findings}");
        assert!(findings.findings.len() == 21 && findings.findings.iter().all(|f| f.passed >= 3));
    }
}

#[test]
fn code_may_update_on_a_vanishing_count_or_keep_the_row() {
    let follows = |model: &hmm::verify::Plain, x: &[usize]| Bug::None.update(model, &[x.to_vec()]);
    let differ = std::sync::atomic::AtomicBool::new(false);
    let keeps = |model: &hmm::verify::Plain, x: &[usize]| {
        let (mut updated, gamma) = (follows(model, x), Bug::None.posteriors(model, x));
        for state in 0..model.states {
            let count: f64 = gamma.iter().skip(state).step_by(model.states).sum();
            let row = state * model.symbols..(state + 1) * model.symbols;
            if count > 0.0 && count < 1e-18 * x.len() as f64 {
                differ.store(true, std::sync::atomic::Ordering::Relaxed);
                updated.emissions[row.clone()].copy_from_slice(&model.emissions[row]);
            }
        }
        updated
    };
    let findings = Conformance::new().update(follows).update(keeps).kinds(&[Kind::Tiny]).run();
    assert!(findings.passed() && differ.into_inner(), "{findings}");
}

#[test]
fn a_transposed_matrix_is_caught() {
    assert_eq!(failed(&kit(Bug::Transposed).kinds(&ORDINARY).run()).len(), 5);
    let kit =
        Conformance::new().log_likelihood(|model, x| Bug::Transposed.log_likelihood(model, x));
    crate::snapshot("transposed", &kit.kinds(&ORDINARY).run().to_string());
}

#[test]
fn an_off_by_one_in_beta_is_caught() {
    let questions = failed(&kit(Bug::BetaOffByOne).kinds(&ORDINARY).run());
    assert_eq!(questions, [Question::Posteriors, Question::Update, Question::PooledUpdate]);
}

#[test]
fn a_dropped_last_observation_is_caught() {
    let questions = failed(&kit(Bug::DropsTheLastObservation).kinds(&ORDINARY).run());
    assert_eq!(questions, [Question::Update, Question::PooledUpdate]);
    let kit = Conformance::new()
        .log_likelihood(|m, x| Bug::None.log_likelihood(m, &x[..1.max(x.len() - 1)]));
    assert_eq!(failed(&kit.kinds(&ORDINARY).run()), [Question::LogLikelihood]);
}

#[test]
fn scaling_each_step_passes_ordinary_cases_and_fails_hostile_ones() {
    let kit =
        Conformance::new().log_likelihood(|model, x| Bug::ScalesEachStep.log_likelihood(model, x));
    let findings = kit.run();
    let failed = findings.findings.iter().filter(|finding| finding.failure.is_some());
    assert_eq!(failed.map(|finding| finding.kind).collect::<Vec<_>>(), [Kind::Long, Kind::Tiny]);
    crate::snapshot("scaling", &findings.to_string());

    let failure = findings.failures().next().unwrap();
    assert!(include_str!("pasted.in").contains(&failure.case.to_string()));
    let (model, sequences) = include!("pasted.in");
    assert_eq!(
        model.likelihood(&sequences[0]),
        failure.case.model.likelihood(&failure.case.sequences[0])
    );
}

#[test]
fn panics_nan_wrong_sizes_and_no_code_at_all_do_not_pass() {
    let faults = Conformance::new()
        .log_likelihood(|_, _| f64::NAN)
        .posteriors(|_, _| Vec::new())
        .viterbi(|_, x| vec![9; x.len()])
        .update(|_, _| std::panic::resume_unwind(Box::new("not written")))
        .kinds(&[Kind::Dense])
        .run();
    let faults: Vec<_> = faults.failures().map(|failure| &*failure.fault).collect();
    assert_eq!(
        faults,
        [
            "ln P is 0, not NaN",
            "there is 1 posterior, not 0",
            "the path [9] does not give a state to each step of 1",
            "it panicked: not written"
        ]
    );
    assert!(!Conformance::new().run().passed());
}
