//! Σₜ αₜ(i)/P · onwardₜ₊₁(j) for every pair of states, as the product of two tables.

use fearless_simd::prelude::*;

use super::moves::Moves;
use crate::engine::vector::algebra::{split, with_access};
use crate::engine::vector::pack::{LANES, Pack, for_each_column, load, splat};
use crate::engine::vector::shape::Shape;
use crate::engine::vector::vectorised;

/// The two factors: for each eight states, a pack for each cell.
pub(super) struct Tables<'a> {
    shape: Shape,
    cells: usize,
    factors: [&'a [Pack]; 2],
}

impl<'a> Tables<'a> {
    /// The packs that the tables of `steps` steps need.
    pub(super) fn size(shape: Shape, steps: usize) -> usize {
        2 * shape.states.div_ceil(LANES) * (steps * shape.lanes() + 1)
    }

    /// Writes the tables. A step that plain floats cannot hold goes to `unfit` instead.
    pub(super) fn new(
        moves: Moves<'_>,
        space: &'a mut [Pack],
        unfit: &mut dyn FnMut(usize),
    ) -> Self {
        let (shape, cells) = (moves.shape, moves.len() * moves.shape.lanes());
        let (left, right) = space.split_at_mut(Self::size(shape, moves.len()) / 2);
        let (mut factors, lanes) = ([&mut *left, &mut *right], shape.lanes());
        with_access!(shape, access => for (t, step) in moves.iter().enumerate() {
            let (fits, zero) = (step.fits(access), access.splat(0.0));
            if !fits {
                unfit(t);
            }
            for eight in 0..shape.states.div_ceil(LANES) {
                let place = eight * (cells | 1) + t * lanes;
                if access.is_single() {
                    let [left, right] = if fits { step.factors(access, eight) } else { [zero; 2] };
                    (factors[0][place], factors[1][place]) = (*left, *right);
                    continue;
                }
                let mut squares = [[[0.0; LANES]; LANES]; 2];
                for pack in eight * LANES..shape.states.min((eight + 1) * LANES) * usize::from(fits) {
                    let [left, right] = step.factors(access, pack);
                    (squares[0][pack % LANES], squares[1][pack % LANES]) = (*left, *right);
                }
                for (table, square) in factors.iter_mut().zip(&squares) {
                    let cells = &mut table[place..][..LANES];
                    for_each_column(access.simd, square.each_ref(), LANES, #[inline(always)] |lane, cell| cells[lane] = *cell);
                }
            }
        });
        Self { shape, cells, factors: [left, right] }
    }

    /// Adds the product to `sums`, which has eight packs for each eight targets and then each eight
    /// sources.
    pub(super) fn add_product(&self, sums: &mut [Pack]) {
        vectorised!(self.shape.instructions, simd => self.add_tiles(simd, sums));
    }

    /// Where a pair's sum stands among the floats of the product.
    pub(super) fn place(states: usize, from: usize, to: usize) -> usize {
        (to / LANES * states.next_multiple_of(LANES) + from) * LANES + to % LANES
    }

    #[inline(always)]
    fn add_tiles<S: Simd>(&self, simd: S, sums: &mut [Pack]) {
        let eights = self.shape.states.div_ceil(LANES);
        for targets in split(eights, if S::f64s::LEN == LANES { 3 } else { 1 }) {
            for from in (0..self.shape.states).step_by(S::f64s::LEN) {
                let tile = (from, targets.start);
                match const { S::f64s::LEN } {
                    8 if targets.len() == 3 => self.add_tile::<S, 8, 3>(simd, tile, sums),
                    8 => self.add_tile::<S, 8, 2>(simd, tile, sums),
                    4 => self.add_tile::<S, 4, 1>(simd, tile, sums),
                    _ => self.add_tile::<S, 2, 1>(simd, tile, sums),
                }
            }
        }
    }

    /// The sums of `SOURCES` states and `EIGHTS` packs of targets, which stay in registers.
    #[inline(always)]
    fn add_tile<S: Simd, const SOURCES: usize, const EIGHTS: usize>(
        &self,
        simd: S,
        (from, first_eight): (usize, usize),
        sums: &mut [Pack],
    ) {
        let column =
            |factor: usize, eight| &self.factors[factor][eight * (self.cells | 1)..][..self.cells];
        let (left, within) = (column(0, from / LANES), from % LANES / SOURCES * SOURCES);
        let right: [_; EIGHTS] = std::array::from_fn(|eight| column(1, first_eight + eight));
        let mut tile = [[splat(simd, 0.0); SOURCES]; EIGHTS];
        for (cell, left) in left.iter().enumerate() {
            for source in 0..SOURCES {
                let left = splat(simd, left[within + source]);
                for eight in 0..EIGHTS {
                    tile[eight][source] =
                        load(simd, &right[eight][cell]).mul_add(left, tile[eight][source]);
                }
            }
        }
        for (eight, totals) in tile.into_iter().enumerate() {
            let first = Self::place(self.shape.states, from, (first_eight + eight) * LANES) / LANES;
            for (sum, total) in sums[first..][..SOURCES].iter_mut().zip(totals) {
                *sum = *(load(simd, sum) + total);
            }
        }
    }
}
