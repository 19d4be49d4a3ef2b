//! Labels, weights and Viterbi training.

use hmm::ErrorKind::{Impossible, Observation, Setting};
use hmm::prelude::*;
use hmm_tests::{assert_close, fractions};

use crate::data::*;

fn label<X: Copy>(observations: &[X], states: &[usize]) -> Vec<Labelled<X, usize>> {
    observations.iter().zip(states).map(|(&x, &state)| Labelled::new(x, state)).collect()
}

fn tagged() -> [Vec<Labelled<usize, usize>>; 3] {
    [label(&[0, 1, 2, 2], &[0, 0, 1, 1]), label(&[1, 0], &[1, 0]), label(&[0, 0, 2], &[0, 0, 0])]
}

#[test]
fn fully_labelled_data_are_counted_exactly() {
    let model = Learner::new().fit::<Categorical<Exact>>(2, &tagged()).unwrap().fit.model;
    let rows = vec![fractions("3/4 1/4"), fractions("1/2 1/2")];
    let emissions = vec![die("2/3 1/6 1/6"), die("0 1/3 2/3")];
    assert_eq!(model, Hmm::from_rows(fractions("2/3 1/3"), rows, emissions).unwrap());
    let opened = Hmm::<Categorical<Exact>>::from_labelled(&tagged()).unwrap();
    assert_eq!(opened.emissions(), [die("2/3 1/6 1/6"), die("1/12 11/36 11/18")]);

    let numbers = [label(&[1.0, 2.0, 10.0, 14.0], &[0, 0, 1, 1])];
    let model = Hmm::<Gaussian<Exact>>::from_labelled(&numbers).unwrap();
    assert_eq!([model.emission(0).mean(), model.emission(0).variance()], fractions("3/2 1/4")[..]);
}

#[test]
fn pseudocounts_reach_what_was_never_seen() {
    let prior = Prior::new().start(1.0).transitions(1.0).symbols(0.01);
    let learner = Learner::new().symbols(4).training(BaumWelch::new().prior(prior));
    let model = learner.fit::<Categorical<Exact>>(3, &tagged()).unwrap().model;
    assert_eq!([model.start(2), model.transition(0, 2)], fractions("1/6 1/7")[..]);
    assert_eq!(*model.emission(1), die("1/304 101/304 201/304 1/304"));
}

#[test]
fn counting_agrees_with_the_recursions() {
    let weighted = |weight, sequence| Weighted { sequence, weight };
    let mut data: Vec<_> = tagged().into_iter().map(|steps| weighted(1.5, steps)).collect();
    let once = BaumWelch::new().iterations(1);
    let counted = once.fit(&dice(), &data).unwrap();
    // One hidden step, even of no weight, sends all the data through the recursions.
    data.push(weighted(0.0, vec![Labelled::new(1, None)]));
    let summed = once.fit(&dice(), &data).unwrap();
    assert_eq!(counted.model, summed.model);
    assert_close(counted.history[0].log_likelihood, summed.history[0].log_likelihood, 1e-14);
}

#[test]
fn labelled_partly_labelled_and_weighted_sequences_train_together() {
    let mut partly = label(&[1, 2, 1], &[0, 0, 1]);
    partly[1].state = None;
    let hidden: Vec<_> = ROLLS[..5].iter().map(|&x| Labelled::new(x, None)).collect();
    let full = tagged()[0].clone();
    let weighted = [(&full, 1.0), (&partly, 3.0), (&hidden, 2.0), (&hidden, 0.0)];
    let weighted = weighted.map(|(sequence, weight)| Weighted { sequence, weight });
    let repeated = [&full, &partly, &partly, &partly, &hidden, &hidden];
    let once = BaumWelch::new().iterations(1);
    assert_eq!(
        once.fit(&dice(), &weighted).unwrap().model,
        once.fit(&dice(), &repeated).unwrap().model
    );

    // The paths 0 0 1 and 0 1 1 weigh 4/5 · 1/10 · 1/5 and 1/5 · 3/5 · 7/10.
    let counts = dice().expected_counts(&[partly]).unwrap();
    assert_eq!([counts.transition(0, 0), counts.transition(1, 1)], fractions("4/25 21/25")[..]);
}

#[test]
fn viterbi_training_counts_the_decoded_paths() {
    let path = dice().viterbi(&ROLLS).unwrap();
    let fit = BaumWelch::new().viterbi().iterations(1).fit(&dice(), &[ROLLS]).unwrap();
    let counted = BaumWelch::new().iterations(1).fit(&dice(), &[label(&ROLLS, &path.states)]);
    assert_eq!(fit.model, counted.unwrap().model);
    assert_close(fit.history[0].objective.unwrap(), path.log_probability(), 1e-14);
    assert_eq!(fit.history[0].log_likelihood, dice().log_likelihood(&ROLLS).unwrap());

    let fit = BaumWelch::new().viterbi().fit(&poissons(&[10.0, 30.0]), &[EARTHQUAKES]).unwrap();
    assert_eq!(fit.stop, Stop::Converged);
    assert_rises(&fit);
}

#[test]
fn bad_labels_and_weights_are_placed() {
    let fit = |steps| BaumWelch::new().fit(&dice(), &[tagged()[0].clone(), steps]);
    assert_refused(fit(label(&[1, 0], &[0, 1])), Impossible, "sequence 1, step 1, state 1");
    assert_refused(fit(label(&[1, 0], &[0, 2])), Observation, "sequence 1, step 1");
    let one_way = chain(&["1/2 1/2", "0 1"]).expected_counts(&[label(&[0, 0], &[1, 0])]);
    assert_refused(one_way, Impossible, "step 1, state 0: the sequence is impossible");
    let hidden = [[Labelled::new(0, 0), Labelled::new(1, None)]];
    assert_refused(Hmm::<Categorical>::from_labelled(&hidden), Observation, "step 1");
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        let data = [Weighted { sequence: ROLLS, weight }];
        assert_refused(BaumWelch::new().fit(&dice(), &data), Setting, "sequence 0");
    }
}

#[test]
fn a_sequence_of_no_weight_may_become_impossible() {
    let weighted = |sequence, weight| Weighted { sequence, weight };
    let (model, seen) = (dice().convert::<f64>(), vec![0_usize, 1, 1, 0, 0]);
    for training in [BaumWelch::new(), BaumWelch::new().viterbi()] {
        let fit = training.fit(&model, &[weighted(vec![2, 2], 0.0), weighted(seen.clone(), 1.0)]);
        assert_eq!(fit.unwrap().model, training.fit(&model, &[&seen]).unwrap().model);
        let invalid = [weighted(vec![2], 0.0), weighted(vec![0, 3], 1.0)];
        assert_refused(training.fit(&model, &invalid), Observation, "sequence 1, step 1");
    }
}
