//! The row that takes a sweep from one block to the next, in whichever form the block needs.

use crate::engine::vector::algebra::{to_plain, to_wide};
use crate::engine::vector::pack::Pack;
use crate::engine::vector::passes::weights::Loaded;
use crate::engine::vector::shape::Shape;

pub(super) struct Carried<'a> {
    shape: Shape,
    pub(super) row: &'a mut [Pack],
    /// The plain row as it was before the block, in case the block must be done again.
    saved: &'a mut [Pack],
    plain: bool,
    /// How many more blocks to leave wide, and how many to leave after the next failure.
    wait: usize,
    patience: usize,
}

impl<'a> Carried<'a> {
    /// The space that it takes.
    pub(super) fn size(shape: Shape) -> usize {
        2 * shape.width()
    }

    pub(super) fn new(shape: Shape, space: &'a mut [Pack]) -> Self {
        let (row, saved) = space.split_at_mut(shape.width());
        Self { shape, row, saved, plain: false, wait: 0, patience: 0 }
    }

    /// Starts a sweep from a wide row.
    pub(super) fn reset(&mut self, row: &[Pack]) {
        self.row.copy_from_slice(row);
        (self.plain, self.wait, self.patience) = (false, 0, 0);
    }

    /// Copies the row, in its wide form.
    pub(super) fn copy_to(&self, row: &mut [Pack]) {
        row.copy_from_slice(self.row);
        if self.plain {
            to_wide(self.shape, row, 1, 0.0);
        }
    }

    /// Makes the row plain if it can be, and a try is due. `zeros` lets it hold zeros.
    #[inline]
    pub(super) fn try_plain(&mut self, zeros: bool) -> bool {
        let width = self.shape.packs() + 1;
        if self.plain {
            return true;
        }
        if self.wait > 0 {
            self.wait -= 1;
        } else if to_plain(self.shape, self.row, self.saved, zeros) {
            self.row[..width].copy_from_slice(&self.saved[..width]);
            self.plain = true;
        }
        self.plain
    }

    /// Takes the row through a block: in plain floats if the row is `plain`, the weights are too and
    /// `run` says that all stayed in range, and otherwise in wide range. Gives the shape that served.
    #[inline]
    pub(super) fn sweep(
        &mut self,
        plain: bool,
        loaded: &mut Loaded<'_>,
        mut run: impl FnMut(Shape, (&[Pack], usize), &mut [Pack]) -> bool,
    ) -> Shape {
        let (wide, narrow) = (self.shape, self.shape.with_plain(true));
        if plain && loaded.is_plain() && run(narrow, loaded.weights(), self.row) {
            self.saved[..narrow.width()].copy_from_slice(&self.row[..narrow.width()]);
            self.patience = 0;
            return narrow;
        }
        if self.plain {
            self.row.copy_from_slice(self.saved);
            to_wide(wide, self.row, 1, 0.0);
            (self.plain, self.wait, self.patience) =
                (false, self.patience, (2 * self.patience + 1).min(15));
        }
        loaded.widen();
        run(wide, loaded.weights(), self.row);
        wide
    }
}
