//! The tree of paths that may yet turn out to be the best.

use std::collections::VecDeque;

use crate::{Result, limits};

/// A state at a step.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The state before it on its best path.
    parent: u32,
    /// How many surviving paths go on from it.
    holds: u32,
}

/// Counts what holds each node, so that each is dropped once, and a step costs the same however
/// long the paths have been apart.
#[derive(Clone, Debug)]
pub(super) struct Survivors {
    states: usize,
    /// A row for each undecided step, oldest first.
    nodes: VecDeque<Node>,
    /// How many nodes of each row are held.
    living: VecDeque<u32>,
    /// The state of the newest row that leads to each state of the next step, and then to the end.
    exits: Vec<Option<u32>>,
}

impl Survivors {
    pub(super) fn new(states: usize) -> Self {
        let exits = vec![None; states + 1];
        Self { states, nodes: VecDeque::new(), living: VecDeque::new(), exits }
    }

    /// The number of undecided steps.
    pub(super) fn len(&self) -> usize {
        self.living.len()
    }

    /// Makes room for one more step, unless there is no memory for it.
    #[inline]
    pub(super) fn reserve(&mut self) -> bool {
        self.nodes.try_reserve(self.states).is_ok() && self.living.try_reserve(1).is_ok()
    }

    /// Adds a step, given which of its states leads to each next state and then to the end.
    pub(super) fn grow(&mut self, exits: impl Iterator<Item = Option<usize>>) {
        let (first, before) = (self.nodes.len(), self.len().checked_sub(1));
        let parents = &self.exits[..self.states];
        self.nodes.extend(parents.iter().map(|exit| Node { parent: exit.unwrap_or(0), holds: 0 }));
        self.living.push_back(0);

        // The old exits stay at the front until they have been released.
        self.exits.extend(exits.map(|exit| exit.map(|state| state as u32)));
        let newest = self.len() - 1;
        for &state in self.exits[self.states + 1..].iter().flatten() {
            let node = &mut self.nodes[first + state as usize];
            self.living[newest] += u32::from(node.holds == 0);
            node.holds += 1;
        }
        for next in 0..=self.states {
            let survives = next < self.states && self.nodes[first + next].holds > 0;
            if let (Some(row), Some(state), false) = (before, self.exits[next], survives) {
                self.release(row, state);
            }
        }
        self.exits.drain(..=self.states);
    }

    fn release(&mut self, newest: usize, mut state: u32) {
        for row in (0..=newest).rev() {
            let node = &mut self.nodes[row * self.states + state as usize];
            node.holds -= 1;
            if node.holds > 0 {
                return;
            }
            self.living[row] -= 1;
            state = node.parent;
        }
    }

    /// Removes the oldest step and gives its state, if every survivor agrees on it.
    pub(super) fn pop_decided(&mut self) -> Option<usize> {
        if self.living.front() != Some(&1) {
            return None;
        }
        self.living.pop_front();
        self.nodes.drain(..self.states).position(|node| node.holds > 0)
    }

    /// The undecided steps of the path whose newest state is `last`.
    pub(super) fn path(&self, last: usize) -> Result<Vec<usize>> {
        let mut path = limits::filled(self.len(), 1, last)?;
        for row in (1..self.len()).rev() {
            path[row - 1] = self.nodes[row * self.states + path[row]].parent as usize;
        }
        Ok(path)
    }
}
