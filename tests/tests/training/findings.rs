//! What a fit says of the parts that it kept, and of states that it could not tell apart.

use hmm::Kept;
use hmm::prelude::*;

#[test]
fn what_changes_through_a_tie_is_not_reported_as_kept() -> hmm::Result<()> {
    let rate = Poisson::new(1.0)?;
    let states = Hmm::builder().state("Seen", rate.clone()).state("Unseen", rate).start(0, 1.0);
    let loops = states.transition(0, 0, 1.0).transition(1, 1, 1.0);
    let fit = |model: Hmm<Poisson>| BaumWelch::new().iterations(1).fit(&model, &[[2, 4]]);
    assert_eq!(fit(loops.clone().build()?)?.kept, [Kept::Row(1), Kept::Emission(1)]);

    let by_name = loops.clone().tie(Tie::Parameter("rate".into()), [0, 1]).build()?;
    assert_eq!(fit(by_name)?.kept, [Kept::Row(1)]);

    let tied = fit(loops.tie(Tie::Rows, [0, 1]).tie(Tie::Emissions, [0, 1]).build()?)?;
    assert_eq!((tied.model.emission(1).rate(), tied.kept), (3.0, vec![]));
    Ok(())
}

#[test]
fn an_emission_that_is_tied_in_part_is_reported_as_kept() -> hmm::Result<()> {
    let bell = Gaussian::new(0.0, 1.0)?;
    let states = Hmm::builder().state("Seen", bell.clone()).state("Unseen", bell).start(0, 1.0);
    let loops = states.transition(0, 0, 1.0).transition(1, 1, 1.0);
    let model = loops.tie(Tie::Parameter("variance".into()), [0, 1]).build()?;
    let fit = BaumWelch::new().iterations(1).fit(&model, &[[2.0, 6.0]])?;
    assert_eq!(*fit.model.emission(1), Gaussian::new(0.0, 4.0)?);
    assert_eq!(fit.kept, [Kept::Row(1), Kept::Emission(1)]);
    Ok(())
}

#[test]
fn whole_numbers_that_differ_cannot_be_tied() -> hmm::Result<()> {
    let [few, many] = [5, 10].map(|trials| hmm::emission::Binomial::new(trials, 0.5));
    let states = Hmm::builder().state("Few", few?).state("Many", many?).start(0, 1.0);
    let loops = states.transition(0, 0, 1.0).transition(1, 1, 1.0);
    let error = loops.tie(Tie::Parameter("trials".into()), [0, 1]).build().unwrap_err();
    assert!(error.to_string().contains("what they share differs"), "{error}");
    Ok(())
}

#[test]
fn states_that_only_the_inputs_tell_apart_are_not_alike() -> hmm::Result<()> {
    // The matrices force the path. Under the average transitions, it would be another.
    let base = Hmm::from_rows(vec![1.0, 0.0], vec![vec![0.5; 2]; 2], vec![Poisson::new(1.0)?; 2])?;
    let path = [0, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0];
    let into = |&state: &usize| [if state == 0 { [1.0, 0.0] } else { [0.0, 1.0] }; 2];
    let matrices = Vec::from_iter(path[1..].iter().map(into));
    let counts = path.map(|state| 4 + state as u32);
    let fit = BaumWelch::new().fit_varying(&base.with_step_matrices(), &[counts], &[matrices])?;
    let rates = fit.model.base().emissions().iter().map(|own| own.rate().round());
    assert_eq!(Vec::from_iter(rates), [4.0, 5.0]);
    assert_eq!((fit.stop, fit.alike), (Stop::Converged, None));
    Ok(())
}

#[test]
fn one_pair_of_twins_is_found_among_many_that_parted() -> hmm::Result<()> {
    // A chain of ten whose links all begin equal, and two more states that stay equal.
    let mut builder = Hmm::builder().start(0, 1.0);
    for state in 0..12 {
        builder =
            builder.state(state.to_string(), Poisson::new(if state < 10 { 5.0 } else { 6.0 })?);
    }
    builder = (0..9).fold(builder, |builder, state| builder.transition(state, state + 1, 1.0));
    builder =
        (9..12).fold(builder, |all, from| all.transition(from, 10, 0.5).transition(from, 11, 0.5));
    let counts = Vec::from_iter((1..15).map(|step| 10 * step));
    let fit = BaumWelch::new().fit(&builder.build()?, &[counts])?;
    assert_eq!((fit.stop, fit.alike), (Stop::StatesAlike, Some((10, 11))));
    Ok(())
}
