//! A block's plain floats, in either of two orders.

use super::pack::{LANES, Pack, each_lane, for_each_column};
use super::shape::{Layout, Shape};
use super::vectorised;

/// One plain float for each state of each cell of a block, where a cell is one step of one lane.
///
/// Kernels read it by state, eight cells to a pack; tables and symbols read it by cell, eight
/// states to a pack. Each layout is at home in one order, and transposes to reach the other.
pub(crate) struct Grid<'a> {
    shape: Shape,
    /// The distance between states in `by_state`. It is odd, so that they share no cache set.
    pub(crate) stride: usize,
    pub(crate) by_state: &'a mut [Pack],
    pub(crate) by_cell: &'a mut [Pack],
}

impl<'a> Grid<'a> {
    /// The packs that a grid of `groups` times eight cells needs.
    pub(crate) fn size(shape: Shape, groups: usize) -> usize {
        // A single sequence also has its weights here, as wide rows of eight steps.
        let weights = if shape.layout == Layout::Single { 2 * shape.states + 1 } else { 0 };
        shape.states * (groups | 1) + groups * shape.states.next_multiple_of(LANES).max(weights)
    }

    pub(crate) fn new(shape: Shape, groups: usize, space: &'a mut [Pack]) -> Self {
        let (by_state, by_cell) = space.split_at_mut(shape.states * (groups | 1));
        Self { shape, stride: groups | 1, by_state, by_cell }
    }

    /// The layout's own order, with the distances between a row's packs and between steps.
    #[inline(always)]
    pub(crate) fn home(&mut self) -> (&mut [Pack], usize, usize) {
        match self.shape.layout {
            Layout::Lanes => (self.by_state, self.stride, 1),
            Layout::Single => (self.by_cell, 1, self.shape.packs()),
        }
    }

    /// A cell's float for a state, in the layout's own order.
    #[inline]
    pub(crate) fn at(&mut self, cell: usize, state: usize) -> &mut f64 {
        match self.shape.layout {
            Layout::Lanes => self.of_state(cell, state),
            Layout::Single => {
                &mut self.by_cell[cell * self.shape.packs() + state / LANES][state % LANES]
            }
        }
    }

    /// The same in `by_state`.
    #[inline]
    pub(crate) fn of_state(&mut self, cell: usize, state: usize) -> &mut f64 {
        &mut self.by_state[state * self.stride + cell / LANES][cell % LANES]
    }

    /// Copies the first `groups` from `by_cell` to `by_state`.
    pub(crate) fn cells_to_states(&mut self, groups: usize) {
        let (states, packs, stride) =
            (self.shape.states, self.shape.states.div_ceil(LANES), self.stride);
        let (by_state, by_cell) = (&mut *self.by_state, &*self.by_cell);
        vectorised!(self.shape.instructions, simd => {
            for (group, cells) in by_cell.chunks_exact(LANES * packs).take(groups).enumerate() {
                for pack in 0..packs {
                    let (square, first) = (each_lane!(lane => &cells[lane * packs + pack]), pack * LANES);
                    for_each_column(simd, square, states - first, #[inline(always)] |offset, column| {
                        by_state[(first + offset) * stride + group] = *column;
                    });
                }
            }
        });
    }

    /// Copies the first `groups` from `by_state` to `by_cell`, where zeros fill the last pack.
    pub(crate) fn states_to_cells(&mut self, groups: usize) {
        let (states, packs, stride) =
            (self.shape.states, self.shape.states.div_ceil(LANES), self.stride);
        let (by_state, by_cell) = (&*self.by_state, &mut *self.by_cell);
        vectorised!(self.shape.instructions, simd => {
            for (group, cells) in by_cell.chunks_exact_mut(LANES * packs).take(groups).enumerate() {
                for pack in 0..packs {
                    let square = each_lane!(offset => match pack * LANES + offset {
                        state if state < states => &by_state[state * stride + group],
                        _ => &[0.0; LANES],
                    });
                    for_each_column(simd, square, LANES, #[inline(always)] |lane, column| cells[lane * packs + pack] = *column);
                }
            }
        });
    }
}
