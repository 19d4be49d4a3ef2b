//! Fetching the next block's observations while this one is weighed.
//!
//! Eight lanes that each read a little at a time are more than the processor foresees. Asking for
//! all of them at once would stall it, so the requests are spread through the block's work.

use std::ops::Range;

use super::Job;
use crate::engine::Source;
use crate::engine::vector::Span;
use crate::engine::vector::pack::LANES;
use crate::engine::vector::piece::Lane;

pub(super) struct Lookahead<'a> {
    data: &'a dyn Source<f64>,
    spans: [Span; LANES],
    left: usize,
}

impl<'a> Lookahead<'a> {
    /// The block after `steps` or, after the last, the first of the next job.
    #[inline]
    pub(super) fn after(
        job: &Job<'a>,
        lanes: &[Lane<'_>],
        steps: &Range<usize>,
        block: usize,
    ) -> Self {
        let mut ahead = Self::nothing(job);
        if steps.end < lanes[0].len {
            lanes
                .iter()
                .for_each(|lane| ahead.push(lane.piece.span.part(steps.end..steps.end + block)));
        } else {
            job.next.iter().for_each(|span| ahead.push(span.part(0..block)));
        }
        ahead
    }

    #[inline]
    pub(super) fn nothing(job: &Job<'a>) -> Self {
        Self { data: job.data, spans: [Span::default(); LANES], left: 0 }
    }

    #[inline]
    fn push(&mut self, span: Span) {
        (self.spans[self.left], self.left) = (span, self.left + 1);
    }

    /// Asks for one of `shares` equal shares of what is left.
    #[inline]
    pub(super) fn fetch(&mut self, shares: usize) {
        if self.left > 0 {
            let rest = self.left - (self.left as u32).div_ceil(shares as u32) as usize;
            self.data.foresee(&self.spans[rest..self.left]);
            self.left = rest;
        }
    }
}
