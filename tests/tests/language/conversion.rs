//! From a declared model to a run-time one, and back.

use hmm::Builder;
use hmm::prelude::*;

hmm! {
    model Wear {
        states Condition { New, Worn }
        symbols Noise { Quiet, Loud }
        start { New }
        transitions { New => { New: 0.75, Worn: rest }, Worn => { Worn } }
        emissions { New => uniform, Worn => { Loud } }
        freeze { emissions[New] }
    }

    model Level {
        states Side { Low, High }
        start uniform
        transitions { _ -> _ | end }
        emissions { _ => DiagonalGaussian { means: [0; 2], variances: [1; 2] } }
        tie { emissions.variances }
    }
}

fn row(probabilities: &[f64]) -> Categorical {
    Categorical::new(probabilities.to_vec()).unwrap()
}

fn unnamed(start: [f64; 2], rows: [[f64; 2]; 2], emissions: [&[f64]; 2]) -> Hmm<Categorical> {
    Hmm::from_rows(start.into(), rows.map(Vec::from).into(), emissions.map(row).into()).unwrap()
}

fn named(first: &str) -> Builder<Categorical> {
    let states = Hmm::builder().state(first, row(&[0.5, 0.5])).state("Worn", row(&[0.0, 1.0]));
    states.start(0, 1.0).transition(0, 1, 1.0)
}

fn refusal(model: Hmm<Categorical>) -> String {
    let message = Wear::from_runtime(model).unwrap_err().to_string();
    message.split(';').next().unwrap().to_owned()
}

#[test]
fn a_fitted_model_goes_there_and_back() {
    let data = [Noise::parse("Quiet Loud Loud").unwrap()];
    let fitted = BaumWelch::new().iterations(2).fit(&Wear::<Exact>::new(), &data).unwrap().model;
    let runtime = fitted.clone().into_runtime();
    assert_eq!(runtime.likelihood(&[0, 1, 1]), fitted.likelihood(&data[0]));
    assert_eq!(runtime.state_names(), ["New", "Worn"]);
    assert_eq!(runtime.symbol_names(), ["Quiet", "Loud"]);
    assert_eq!(Wear::from_runtime(runtime).unwrap(), fitted);
    assert_ne!(Wear::new(), fitted);
}

#[test]
fn a_model_without_names_takes_the_declared_ones_and_the_constraints() {
    let given = unnamed([1.0, 0.0], [[0.0, 1.0], [0.0, 1.0]], [&[0.25, 0.75], &[0.0, 1.0]]);
    let typed = Wear::from_runtime(given).unwrap();
    assert_eq!(typed.state_names(), ["New", "Worn"]);
    assert_eq!(typed.transition(Condition::New, Condition::Worn), 1.0);
    let fitted = BaumWelch::new().iterations(1).fit(&typed, &[[Noise::Quiet]]).unwrap().model;
    assert_eq!(fitted.emission(Condition::New).probability(Noise::Quiet), 0.25);
}

#[test]
fn each_difference_in_structure_is_named() {
    let (start, rows) = ([1.0, 0.0], [[0.5, 0.5], [0.0, 1.0]]);
    let emissions: [&[f64]; 2] = [&[0.5, 0.5], &[0.0, 1.0]];
    let left_out = |what: &str| format!("state Worn: it {what}, which the declaration leaves out");
    assert_eq!(refusal(unnamed([0.5; 2], rows, emissions)), left_out("has a start probability"));
    assert_eq!(
        refusal(unnamed(start, [[0.5; 2]; 2], emissions)),
        left_out("has a transition to New")
    );
    assert_eq!(refusal(unnamed(start, rows, [&[0.5; 2]; 2])), left_out("emits Quiet"));
    assert_eq!(refusal(named("New").end(1, 1.0).build().unwrap()), left_out("has an `end`"));
    assert_eq!(refusal(named("New").leak(1, 1.0).build().unwrap()), left_out("has a `leak`"));

    let stays = |first| named(first).transition(1, 1, 1.0);
    assert_eq!(
        refusal(stays("Old").build().unwrap()),
        "state 0 is `Old`, and is declared as `New`"
    );
    assert_eq!(
        refusal(stays("New").symbols(["Loud", "Quiet"]).build().unwrap()),
        "symbol 0 is `Loud`, and is declared as `Quiet`"
    );
    assert_eq!(
        refusal(stays("New").freeze_start().build().unwrap()),
        "it freezes or ties other parts than the declaration"
    );
    assert_eq!(
        refusal(unnamed(start, rows, [&[0.25; 4]; 2])),
        "state New: it has 4 symbols or dimensions, and the declaration has 2"
    );
    let single = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![row(&[0.5; 2])]).unwrap();
    assert_eq!(refusal(single), "it has 1 state, and the declaration has 2");
}

#[test]
fn a_declared_end_and_a_declared_tie_must_hold() {
    let pair = |variance| {
        let wide = |variance| DiagonalGaussian::new(vec![0.0; 2], vec![variance; 2]).unwrap();
        let states = Hmm::builder().state("Low", wide(1.0)).state("High", wide(variance));
        states.start(0, 1.0).transition(0, 1, 1.0)
    };
    let convert = |builder: Builder<_>| Level::<f64>::from_runtime(builder.build().unwrap());
    assert_eq!(convert(pair(1.0).end(1, 1.0)).unwrap().end(Side::High), 1.0);
    assert!(convert(pair(1.0).transition(1, 1, 1.0)).unwrap_err().message().contains("no `end`"));
    assert!(convert(pair(2.0).end(1, 1.0)).unwrap_err().message().contains("tied to state Low"));
}
