//! Σₜ ξₜ(i, j): by whole tables where the matrix is large and dense, and otherwise edge by edge.

use super::Job;
use super::edge_products::add_edge_products;
use super::moves::{LIFTED, Moves};
use super::smoothing::Smoothed;
use super::table_products::Tables;
use crate::engine::vector::VectorEngine;
use crate::engine::vector::algebra::Direction;
use crate::engine::vector::floats::Sum;
use crate::engine::vector::pack::{LANES, Pack};
use crate::engine::vector::shape::{Layout, Paths};
use crate::number::Wide;

/// Up to this many states, tables cost more to write than they save.
const FEW_STATES: usize = 16;

/// Sums without the factor aᵢⱼ, or without its mantissa.
#[derive(Default)]
pub(super) struct EdgeCounts {
    by_tables: Sum,
    /// For each layout, from wide rows and from plain ones.
    by_edges: [[Sum; 2]; 2],
}

impl EdgeCounts {
    /// The scratch space that `add` needs.
    pub(super) fn scratch(job: &Job<'_>, block: usize) -> usize {
        3 * block + if uses_tables(job) { Tables::size(job.shape, block) } else { 0 }
    }

    pub(super) fn add(&mut self, job: &Job<'_>, smoothed: &Smoothed<'_>, scratch: &mut [Pack]) {
        let shape = smoothed.swept.shape;
        let a_back = job.chain.matrix(Direction::Backward, shape.plain);
        let (norms, tables) = scratch.split_at_mut(3 * smoothed.norms.len());
        let moves = Moves::new(smoothed, a_back, norms);
        let sums = &mut self.by_edges[shape.layout as usize][usize::from(shape.plain)];
        let mut by_edges = |moves| {
            let a_back = a_back.sparse();
            add_edge_products(moves, a_back, sums.packs_mut(a_back.len()));
        };
        if !uses_tables(job) {
            return by_edges(moves);
        }
        let size = shape.states.next_multiple_of(LANES).pow(2) / LANES;
        Tables::new(moves, tables, &mut |t| by_edges(moves.only(t)))
            .add_product(self.by_tables.packs_mut(size));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.by_tables.merge(other.by_tables);
        let others = other.by_edges.into_iter().flatten();
        self.by_edges.iter_mut().flatten().zip(others).for_each(|(sum, other)| sum.merge(other));
    }

    /// The count of each of the chain's edges.
    pub(super) fn counts(&self, engine: &VectorEngine) -> Vec<Wide> {
        let (edges, unlift) = (&engine.chain.transitions, Wide::from_parts(1.0, -LIFTED));
        let mut counts = vec![Wide::ZERO; edges.values().len()];
        if let Some(sums) = self.by_tables.packs() {
            edges.iter().enumerate().for_each(|(edge, (from, to, &p))| {
                let sum = sums.as_flattened()[Tables::place(edges.size(), from, to)];
                counts[edge] = Wide::from(sum) * Wide::from(p) * unlift;
            });
        }
        for (layout, sums) in [Layout::Lanes, Layout::Single].into_iter().zip(&self.by_edges) {
            for (plain, sums) in [false, true].into_iter().zip(sums) {
                let Some(sums) = sums.packs() else { continue };
                let a_back = engine.prepared(layout, Paths::All).store(Direction::Backward, plain);
                for (edge, (count, &p)) in counts.iter_mut().zip(edges.values()).enumerate() {
                    let Some((place, mantissa)) = a_back.find(edge) else { continue };
                    let sum = match layout {
                        Layout::Lanes => sums[place].iter().sum(),
                        Layout::Single => sums.as_flattened()[place],
                    };
                    *count +=
                        Wide::from(sum) * Wide::from(if plain { p } else { mantissa }) * unlift;
                }
            }
        }
        counts
    }
}

fn uses_tables(job: &Job<'_>) -> bool {
    job.shape.states > FEW_STATES && job.chain.is_dense
}
