//! The cells of a block that have no observation. Most are past the ends of lanes.

use fearless_simd::mask64x8;
use fearless_simd::prelude::*;

use crate::engine::vector::pack::{LANES, Pack, load, parts, splat};

#[derive(Clone, Copy)]
pub(super) struct Gaps<'a> {
    /// The first group with a gap.
    first: usize,
    /// For each group from there on, a bit for each cell with an observation.
    present: &'a [u8],
}

impl<'a> Gaps<'a> {
    /// Nothing if every bit is set.
    #[inline]
    pub(super) fn among(present: &'a [u8]) -> Option<Self> {
        let eights = present.as_chunks::<8>().0;
        let full = 8 * eights.iter().take_while(|&&eight| eight == [u8::MAX; 8]).count();
        let first = full + present[full..].iter().position(|&present| present != u8::MAX)?;
        Some(Self { first, present: &present[first..] })
    }

    #[inline]
    pub(super) fn first_cell(self) -> usize {
        self.first * LANES + self.present[0].trailing_ones() as usize
    }

    /// Sets the values of those cells.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(self, simd: S, values: &mut [Pack], filler: f64) {
        let (values, mut done) = (&mut values[self.first..], 0);
        if const { parts::<S>() > 1 } {
            // Without mask registers, it is quicker to visit only the gaps.
            for (values, &eight) in
                values.as_chunks_mut::<8>().0.iter_mut().zip(self.present.as_chunks().0)
            {
                let mut absent = !u64::from_le_bytes(eight);
                while absent != 0 {
                    values.as_flattened_mut()[absent.trailing_zeros() as usize] = filler;
                    absent &= absent - 1;
                }
                done += 8;
            }
        }
        for (value, &present) in values[done..].iter_mut().zip(&self.present[done..]) {
            let kept = mask64x8::from_bitmask(simd, present.into());
            *value = *kept.select(load(simd, value), splat(simd, filler));
        }
    }
}
