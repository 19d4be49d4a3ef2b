use hmm::prelude::*;

hmm! {
    model Track {
        states Doing { Resting, Moving }
        start uniform
        transitions ergodic
        emissions { _ => (Poisson { rate: 1 }, Poisson { rate: 2 }) }
        freeze { emissions.parts[2].rate, emissions.parts[0..2], emissions.rate[0] }
    }
}

fn main() {}
