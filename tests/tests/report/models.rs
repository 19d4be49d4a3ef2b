//! The models that the tests share.

use hmm::prelude::*;
pub use hmm_tests::models::{Cones, Diary, Phase, Word};

pub const DAYS: [Cones; 3] = [Cones::Two, Cones::Three, Cones::Three];

pub const WORDS: [&[f64]; 3] = [
    &[11.0, 9.0, 10.0, 18.0, 19.0, 18.0, 14.0, 15.0, 14.0],
    &[10.0, 11.0, 19.0, 17.0, 19.0, 19.0, 13.0, 14.0],
    &[9.0, 17.0, 18.0, 17.0, 17.0, 13.0, 15.0],
];

pub const AWKWARD: [&str; 7] =
    ["=1+1", "say \"hi\", 'ho'", "<b>&amp;", "5%_a|b\\", "two\nlines", "晴れ", "end"];

/// The worked example's ten updates.
pub fn traced() -> Fit<Gaussian, impl States<State = Phase>> {
    BaumWelch::new().iterations(10).trace().fit(&Word::<f64>::new(), &WORDS).unwrap()
}

/// A ring of states with these names, in which state i has a mean of i.
pub fn ring(names: &[impl AsRef<str>]) -> Hmm<Gaussian> {
    let mut builder = Hmm::builder().start(0, 1.0);
    for (state, name) in names.iter().enumerate() {
        builder = builder
            .state(name.as_ref(), Gaussian::new(state as f64, 1.0).unwrap())
            .transition(state, state, 0.75)
            .transition(state, (state + 1) % names.len(), 0.25);
    }
    builder.build().unwrap()
}

/// Awkward names, `end`, `leak`, a zero, rows that miss 1 by rounding, and every constraint.
pub fn constrained() -> Hmm<Categorical> {
    let thirds = || Categorical::new(vec![1.0 / 3.0; 3]).unwrap();
    Hmm::builder()
        .symbols(["a", "A", "1 & 2"])
        .state("very hot", thirds())
        .state("VeryHot", thirds())
        .state("self", Categorical::new(vec![0.1 + 0.2, 0.7, 0.0]).unwrap())
        .state("晴れ", Categorical::new(vec![5e-324, 0.5, 0.5]).unwrap())
        .start(0, 0.25)
        .start(2, 0.75)
        .transition(0, 0, 2.0 / 3.0)
        .transition(0, 1, 1.0 / 3.0)
        .transition(1, 1, 2.0 / 3.0)
        .transition(1, 2, 1.0 / 3.0)
        .transition(2, 3, 0.9)
        .leak(2, 0.1)
        .transition(3, 0, 1e-30)
        .end(3, 1.0)
        .freeze_start()
        .freeze(Part::StartAt(0))
        .freeze(Part::Row(2))
        .freeze(Part::Transition(3, 0))
        .freeze(Part::End(3))
        .freeze(Part::Emission(2))
        .freeze(Part::Symbol(3, 1))
        .tie(Tie::Rows, [0, 1])
        .tie(Tie::Emissions, [0, 1])
        .build()
        .unwrap()
}
