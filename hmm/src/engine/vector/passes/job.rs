//! What the lanes of a job share, and the size of its blocks.

use crate::engine::Source;
use crate::engine::vector::algebra::LOWERING;
use crate::engine::vector::pack::LANES;
use crate::engine::vector::prepared::Prepared;
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::{Kernel, Span};

/// A block has planes of about this many packs: enough to repay its fixed costs.
const PLANE_PACKS: usize = 512;

/// A block of lanes aims at no more packs of features than this, which fit the first cache.
const FEATURE_PACKS: usize = 384;

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) data: &'a dyn Source<f64>,
    pub(crate) kernel: Option<&'a Kernel>,
    pub(crate) shape: Shape,
    pub(crate) chain: &'a Prepared,
    /// The spans of the job that comes after.
    pub(crate) next: &'a [Span],
    /// The floats that the kernel notes for each cell: none, unless they will be counted.
    pub(crate) notes: usize,
}

impl Job<'_> {
    pub(super) fn features(&self) -> usize {
        self.kernel.map_or(0, Kernel::features)
    }

    /// The packs that the cells of `steps` steps take.
    #[inline]
    pub(super) fn groups(&self, steps: usize) -> usize {
        (steps * self.shape.lanes()).div_ceil(LANES)
    }

    /// The steps in a block, for a job of `len` steps.
    pub(super) fn block(&self, len: usize) -> usize {
        // Sparse chains mostly have wide rows, and too little work to hide a wait for memory.
        let steps = PLANE_PACKS / self.shape.packs() / if self.chain.is_dense { 1 } else { 3 };
        // Each state's kernel is called once a block, so even many states need some dozens of steps.
        let steps = steps.max(if self.shape.packs() <= 256 { 32 } else { 16 });
        let steps = match (self.shape.layout, self.kernel) {
            (Layout::Single, _) => steps.clamp(64, 256).next_multiple_of(LANES),
            (Layout::Lanes, Some(Kernel::Columns(_))) => {
                // An odd multiple of 4 keeps the features out of one cache set.
                let steps = steps.min(FEATURE_PACKS / self.features().max(1));
                steps.clamp(16, 120).next_multiple_of(8) + 4
            }
            (Layout::Lanes, _) => steps.min(128).next_multiple_of(LOWERING),
        };
        steps.min(len)
    }
}
