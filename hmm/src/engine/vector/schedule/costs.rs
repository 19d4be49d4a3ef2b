//! Roughly the nanoseconds that each way of working takes. Only ratios need be right.

use super::{Needs, Schedule};
use crate::engine::vector::Kernel;
use crate::engine::vector::pack::LANES;
use crate::engine::vector::shape::{Layout, Paths};

impl Schedule<'_> {
    /// One step of a sweep, with its weights.
    pub(super) fn step_cost(self, layout: Layout) -> f64 {
        let (states, weights) = (self.engine.chain.states(), self.weighing_cost());
        // A row of few packs stays in registers.
        let alone = |most: usize| weights + if states > most * LANES { 14.0 } else { 5.0 };
        // Past 64 states, the matrix does not fit the first cache.
        let entry = if states > 64 { 0.035 } else { 0.02 };
        match (layout, self.is_dense()) {
            (Layout::Lanes, _) => LANES as f64 * weights + self.product_cost(states),
            (Layout::Single, true) => alone(1) + states as f64 * (0.3 + states as f64 * entry),
            (Layout::Single, false) => alone(3) + self.engine.edges as f64 * 0.1,
        }
    }

    /// Whether a sequence whose seams cannot be guessed is better cut by transfers than left whole.
    pub(super) fn prefers_transfers(self, needs: Needs) -> bool {
        self.cost_by_transfers(needs) < self.cost_alone(needs)
    }

    /// What an observation saves if seams can be guessed, in steps of a sweep in lanes.
    pub(super) fn gain_from_guesses(self, needs: Needs) -> f64 {
        let without = self.cost_alone(needs).min(self.cost_by_transfers(needs));
        (without - self.cost_in_lanes(needs)) / self.step_cost(Layout::Lanes)
    }

    /// The weights of one observation.
    fn weighing_cost(self) -> f64 {
        let weight = match self.data.kernel() {
            Some(Kernel::Symbols(_)) => 0.0,
            Some(kernel) => 0.1 + 0.05 * kernel.features() as f64,
            None => 5.0,
        };
        // Sparse chains often need wide rows.
        let row = if self.is_dense() || self.paths == Paths::Best { 0.3 } else { 0.45 };
        self.engine.chain.states() as f64 * (weight + row)
    }

    /// One step in lanes over some of the states, without its weights.
    fn product_cost(self, states: usize) -> f64 {
        let each = if self.is_dense() { states as f64 * 0.125 } else { self.degree() * 0.8 };
        4.0 + states as f64 * each
    }

    fn degree(self) -> f64 {
        self.engine.edges as f64 / self.engine.chain.states() as f64
    }

    fn is_dense(self) -> bool {
        self.paths.is_dense(self.engine.chain.states(), self.engine.edges)
    }

    /// All that a call does with an observation, in a job whose lanes are full.
    fn cost_in_lanes(self, needs: Needs) -> f64 {
        let sweeps = if (needs, self.paths) == (Needs::Tables, Paths::All) { 2.8 } else { 1.0 };
        sweeps * self.step_cost(Layout::Lanes) / LANES as f64
    }

    /// The same in a job of its own.
    fn cost_alone(self, needs: Needs) -> f64 {
        let sweeps = match (needs, self.paths) {
            (Needs::Total, _) => 1.0,
            (Needs::Tables, Paths::Best) => 1.3,
            (Needs::Tables, Paths::All) => 2.9,
        };
        sweeps * self.step_cost(Layout::Single)
    }

    /// The same with its piece's transfer, which gives a total with no other sweep.
    fn cost_by_transfers(self, needs: Needs) -> f64 {
        let (states, barriers) = (self.engine.chain.states(), self.engine.barriers());
        let reach = |from: usize| {
            states - barriers.get(barriers.partition_point(|&first| first > from)).unwrap_or(&0)
        };
        let in_frames = match self.data.kernel() {
            _ if self.job(Layout::Lanes).chain.frames().is_none() => 0.0,
            Some(Kernel::Symbols(_)) => 1.0,
            // Densities are often too far apart for frames.
            _ => 0.5,
        };
        // Shorter registers slow full lanes more than a single sequence, which waits on its sums.
        let slowing = if self.engine.instructions.has_whole_packs() { 1.0 } else { 1.4 };
        let run = |from: usize| {
            let framed = 1.0 + reach(from) as f64 * self.degree() * 0.45;
            in_frames * framed + (1.0 - in_frames) * slowing * self.product_cost(reach(from))
        };
        let runs: f64 = (0..states).map(run).sum();
        let after = if needs == Needs::Tables { self.cost_in_lanes(needs) } else { 0.0 };
        self.weighing_cost() + runs / LANES as f64 + after
    }
}
