//! What the constraints make of each parameter of the emissions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Part, Structure, Tie};
use crate::emission::leaves::selects;

/// One parameter, across the states. What is frozen in one tied state is frozen in all.
pub(crate) struct SharedParameter {
    /// For each state, the lowest that it is tied to.
    pub(crate) leaders: Vec<usize>,
    /// For each leader.
    is_frozen: Vec<bool>,
    frozen_symbols: BTreeMap<usize, Vec<usize>>,
}

impl SharedParameter {
    fn new(structure: &Structure, path: &str) -> Self {
        let (states, constraints) = (structure.names.states.len(), &structure.constraints);
        let leaders = constraints.leaders(states, |tie| match tie {
            Tie::Rows => false,
            Tie::Emissions => true,
            Tie::Parameter(name) => selects(name, path),
        });
        let (mut is_frozen, mut frozen_symbols) = (vec![false; states], BTreeMap::new());
        for part in &constraints.frozen {
            match *part {
                Part::Emission(state) => is_frozen[leaders[state]] = true,
                Part::Parameter(state, ref name) => {
                    is_frozen[leaders[state]] |= selects(name, path)
                }
                Part::Symbol(state, symbol) if selects("probabilities", path) => {
                    frozen_symbols.entry(leaders[state]).or_insert_with(Vec::new).push(symbol);
                }
                _ => {}
            }
        }
        Self { leaders, is_frozen, frozen_symbols }
    }

    pub(crate) fn is_frozen(&self, state: usize) -> bool {
        self.is_frozen[self.leaders[state]]
    }

    /// Whether each of a state's `entries` is frozen.
    pub(crate) fn frozen(&self, state: usize, entries: usize) -> Vec<bool> {
        let mut frozen = vec![self.is_frozen(state); entries];
        let symbols = self.frozen_symbols.get(&self.leaders[state]).into_iter().flatten();
        symbols.filter(|&&symbol| symbol < entries).for_each(|&symbol| frozen[symbol] = true);
        frozen
    }
}

/// Each parameter by its path, worked out when it is first asked for.
pub(crate) struct SharedParameters<'a> {
    pub(crate) structure: &'a Structure,
    known: RefCell<BTreeMap<String, Rc<SharedParameter>>>,
}

impl<'a> SharedParameters<'a> {
    pub(crate) fn new(structure: &'a Structure) -> Self {
        Self { structure, known: RefCell::default() }
    }

    pub(crate) fn get(&self, path: &str) -> Rc<SharedParameter> {
        let mut known = self.known.borrow_mut();
        if !known.contains_key(path) {
            known.insert(path.into(), SharedParameter::new(self.structure, path).into());
        }
        known[path].clone()
    }
}
