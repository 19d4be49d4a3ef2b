//! Freezing, tying and flooring one part of a tuple, or one component of a mixture.

use hmm::prelude::*;

use crate::q;

type Pair = (Gaussian<Exact>, Gaussian<Exact>);

/// State 0 sees means of 2 and 20 and variances of 1 and 100; state 1 sees 6, 60, 4 and 400.
fn updated<S: States>(model: &Hmm<Pair, S>, training: BaumWelch) -> Vec<String> {
    let steps = [(1.0, 10.0, 0), (3.0, 30.0, 0), (4.0, 40.0, 1), (8.0, 80.0, 1)];
    let data = steps.map(|(x, y, state)| Labelled::new((x, y), S::State::from_index(state)));
    let fitted = training.iterations(1).fit(model, &[data]).unwrap().model;
    let text =
        |(x, y): &Pair| format!("{} {} {} {}", x.mean(), x.variance(), y.mean(), y.variance());
    fitted.emissions().iter().map(text).collect()
}

macro_rules! pairs {
    ($($sections:tt)*) => {{
        hmm! {
            model Pairs {
                states Side { A, B }
                start uniform
                transitions ergodic
                emissions {
                    _ => (Gaussian { mean: 5, variance: 9 }, Gaussian { mean: 50, variance: 900 }),
                }
                $($sections)*
            }
        }
        Pairs::<Exact>::new()
    }};
}

#[test]
fn a_bare_name_selects_every_part_and_a_path_selects_one() {
    let plain = BaumWelch::new;
    let both = pairs!(freeze { emissions.variance });
    assert_eq!(updated(&both, plain()), ["2 9 20 900", "6 9 60 900"]);
    let one = pairs!(freeze { emissions.parts[1].variance });
    assert_eq!(updated(&one, plain()), ["2 1 20 900", "6 4 60 900"]);
    let whole = pairs!(freeze { for i in 0..1 { emissions[B].parts[i] } });
    assert_eq!(updated(&whole, plain()), ["2 1 20 100", "5 9 60 400"]);
    let tied = pairs!(tie { emissions.parts[0].variance });
    assert_eq!(updated(&tied, plain()), ["2 5/2 20 100", "6 5/2 60 400"]);
    let floored = plain().floor("parts[1].variance", 200.0);
    assert_eq!(updated(&pairs!(), floored), ["2 1 20 200", "6 4 60 400"]);
}

#[test]
fn a_path_is_counted_saved_and_printed() -> hmm::Result<()> {
    let model = pairs!(freeze { emissions[A].parts[1] } tie { emissions.parts[0].mean });
    let fit = BaumWelch::new().iterations(0).fit(&model, &[[(1.0, 2.0)]])?;
    // 3 in the chain, and 8 less 2 frozen and 1 tied.
    assert_eq!(fit.free_parameters(), 8);
    assert_eq!(Hmm::from_json(&model.to_json()?), Ok(model.clone()));
    let source = model.to_macro("Pairs");
    assert!(source.contains("emissions[A].parts[1],") && source.contains("[A | B].parts[0].mean,"));
    Ok(())
}

fn alone<E: Emission<Number = Exact>>(emission: E) -> hmm::Builder<E> {
    Hmm::builder().state("A", emission).start(0, q("1")).transition(0, 0, q("1"))
}

#[test]
fn one_component_of_a_mixture_can_be_frozen() -> hmm::Result<()> {
    let coins = vec![Bernoulli::new(q("1/4"))?, Bernoulli::new(q("3/4"))?];
    let mixture = Mixture::new(vec![q("1/2"); 2], coins)?;
    let model = alone(mixture).freeze(Part::Parameter(0, "components[0]".into())).build()?;
    let fitted = BaumWelch::new().iterations(1).fit(&model, &[[true, true, false]])?.model;
    // The second component takes 3/4 of each `true` and 1/4 of the `false`.
    let expected = [Bernoulli::new(q("1/4"))?, Bernoulli::new(q("6/7"))?];
    assert_eq!(fitted.emission(0).components(), expected);
    Ok(())
}

#[test]
fn what_names_nothing_is_refused() -> hmm::Result<()> {
    let pair = alone((Poisson::new(q("1"))?, Poisson::new(q("2"))?));
    let error = pair.freeze(Part::Parameter(0, "parts[2].rate".into())).build().unwrap_err();
    assert!(error.message().ends_with("name one of `parts[0].rate`, `parts[1].rate`"), "{error}");
    Ok(())
}

#[test]
fn a_number_of_trials_can_be_frozen() {
    hmm! {
        model Trials {
            states Side { A }
            start uniform
            transitions ergodic
            emissions { A => Binomial { trials: 4, probability: 1/2 } }
            freeze { emissions.trials }
        }
    }
    let fit = BaumWelch::new().iterations(1).fit(&Trials::<Exact>::new(), &[[1]]).unwrap();
    assert_eq!(fit.model.emission(Side::A), &Binomial::new(4, q("1/4")).unwrap());
}
