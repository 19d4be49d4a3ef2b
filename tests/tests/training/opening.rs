//! The model for use rules out nothing that its structure allows.

use hmm::Result;
use hmm::prelude::*;
use hmm_tests::{assert_close, fractions};

use crate::data::*;

fn labelled<X: Copy, const N: usize>(steps: [(X, usize); N]) -> [[Labelled<X, usize>; N]; 1] {
    [steps.map(|(x, state)| Labelled::new(x, state))]
}

#[test]
fn a_counted_model_may_begin_where_its_data_did_not() -> Result<()> {
    let data = labelled([(0.1, 0), (-0.2, 0), (9.8, 1), (10.3, 1), (0.3, 0)]);
    assert_eq!(Hmm::<Gaussian>::from_labelled(&data)?.viterbi(&[10.0, 10.1])?.states, [1, 1]);
    let exact = Hmm::<Gaussian<Exact>>::from_labelled(&data)?;
    assert_eq!(
        [exact.start(0), exact.start(1), exact.transition(0, 1)],
        fractions("3/4 1/4 1/2")[..]
    );
    Ok(())
}

#[test]
fn an_unseen_symbol_is_possible() -> Result<()> {
    let (data, new) = ([ROLLS], [0, 0, 1, 3, 2, 2]);
    let learned = Learner::new().symbols(5).fit::<Categorical>(2, &data)?;
    assert!(learned.model.log_likelihood(&new)?.is_finite());
    assert_eq!(learned.fit.model.log_likelihood(&new)?, f64::NEG_INFINITY);
    assert!(learned.raised.contains(&Part::Parameter(1, "probabilities".into())));
    assert!(learned.to_string().contains("raised, to rule nothing out: the start, "));

    let error =
        Learner::new().fit::<Categorical>(2, &data)?.model.log_likelihood(&new).unwrap_err();
    assert!(error.message().contains("symbols(n)") && !error.message().contains("None"), "{error}");
    Ok(())
}

#[test]
fn a_change_that_was_seen_once_may_be_undone() -> Result<()> {
    let around = |mean| gaussians(&[(mean, 1.0); 2]).sample(100, mean as u64).unwrap().observations;
    let data = [[around(0.0), around(3.0)].concat()];
    let model = Learner::new().fit::<Gaussian>(2, &data)?.model;
    assert_close(model.transition(1, 0), 1.0 / 200.0, 0.02);
    assert_eq!(model.viterbi(&[3.0, 3.0, 3.0, 0.0, 0.0])?.states, [1, 1, 1, 0, 0]);
    Ok(())
}

#[test]
fn sequences_that_never_change_state_give_an_even_long_run() -> Result<()> {
    let data = [[0.1, -0.9, 0.8, 0.3, -0.5], [10.2, 9.1, 10.9, 9.6, 10.4]];
    let model = Learner::new().fit::<Gaussian>(2, &data)?.model;
    assert_close(model.stationary_distribution()?[0], 0.5, 1e-9);
    let tied =
        Learner::new().training(BaumWelch::new().stationary()).fit::<Gaussian>(2, &data)?.model;
    assert_close(tied.start(0), tied.stationary_distribution()?[0], 1e-12);
    Ok(())
}

#[test]
fn lone_probabilities_and_rates_are_raised_too() -> Result<()> {
    let steps = labelled([((false, 0_u32, 2.0, 4_u32), 0); 3]);
    type Parts =
        (Bernoulli<Exact>, Poisson<Exact>, ZeroInflated<Exponential<Exact>>, Binomial<Exact>);
    let model = Hmm::<Parts>::from_labelled(&steps)?;
    let (flag, count, amount, successes) = model.emission(0);
    let raised = [flag.probability(), count.rate(), amount.zero(), successes.probability()];
    assert_eq!(raised, fractions("1/8 1/8 1/8 25/26")[..]);
    Ok(())
}

#[test]
fn a_silent_state_may_still_count() -> Result<()> {
    let counts = Vec::from_iter((0..300_u32).map(|t| t / 13 % 2 * (115 + t * t % 11)));
    let model = Learner::new().fit::<NegativeBinomial>(2, &[counts])?.model;
    let silent = model.emission(0).density(&0)?.ln().exp();
    assert!((0.99..0.999).contains(&silent), "{model}");
    Ok(())
}

#[test]
fn zeros_freezes_ties_and_priors_hold() -> Result<()> {
    let mut builder = Hmm::builder().start(0, exact("1"));
    for state in 0..2 {
        builder = builder.state(state.to_string(), die("1/4 1/4 1/4 1/4 0"));
        builder = builder.transition(state, 1, exact("1/2")).end(state, exact("1/2"));
    }
    let topology = builder.tie(Tie::Emissions, [0, 1]).freeze(Part::Symbol(0, 3)).build()?;
    let data = labelled([(0, 0), (1, 1), (0, 1)]);
    let model = Learner::new().fit_topology(&topology, &data)?.model;
    assert_eq!(model.emissions(), [(); 2].map(|()| die("11/24 11/48 1/16 1/4 0")));
    assert_eq!([model.start(1), model.end(0), model.end(1)], fractions("0 1/4 1/2")[..]);

    let prior = BaumWelch::new().prior(Prior::new().transitions(0.001).symbols(0.001));
    let learned = Learner::new().training(prior).fit_topology(&topology, &data)?;
    assert_eq!((learned.model, learned.raised), (learned.fit.model, vec![]));
    Ok(())
}
