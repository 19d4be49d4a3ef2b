//! The three problems: their identities, their published answers, their edges and their limits.

mod allocation;
mod api;
mod casino;
mod earthquakes;
mod edge_cases;
mod eisner;
mod lambda;
mod limits;
mod notebook;
mod properties;
mod textbook;

use hmm::emission::Label;
use hmm::prelude::*;

/// The start, then the transitions, then `end` where there is one, then the emissions.
fn parameters<T: Number, Symbol: Label, S: States>(
    model: &Hmm<Categorical<T, Symbol>, S>,
) -> Vec<T> {
    let mut all: Vec<T> = model.states().map(|state| model.start(state)).collect();
    for from in model.states() {
        all.extend(model.states().map(|to| model.transition(from, to)));
    }
    all.extend(model.states().filter(|_| model.has_end()).map(|state| model.end(state)));
    all.extend(model.emissions().iter().flat_map(|own| own.probabilities().to_vec()));
    all
}

/// The first letter of each state's name.
fn initials<State: Label>(states: &[State]) -> String {
    states.iter().map(|state| &State::NAMES[state.index()][..1]).collect()
}

fn assert_snapshot(name: &str, table: impl ToString) {
    insta::with_settings!(
        { snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false },
        { insta::assert_snapshot!(name, table.to_string()) }
    );
}
