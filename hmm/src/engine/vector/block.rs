//! Where a source writes a block of observations for the kernels.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::pack::{LANES, Pack, each_lane, for_each_column, splat};
use super::{InstructionSet, vectorised};

/// Some consecutive steps of one sequence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub(crate) sequence: usize,
    pub(crate) start: usize,
    pub(crate) len: usize,
}

impl Span {
    /// As many of `steps` as it has, counted from its start.
    #[inline]
    pub(crate) fn part(self, steps: Range<usize>) -> Self {
        let (from, to) = (steps.start.min(self.len), steps.end.min(self.len));
        Self { start: self.start + from, len: to - from, ..self }
    }
}

/// The cells that observations go to, in groups of eight: a step of each of eight spans, or eight
/// steps of one.
#[derive(Debug)]
pub struct Block<'a> {
    pub(crate) instructions: InstructionSet,
    /// Feature by feature, a pack for each group. It is empty where there is no kernel.
    pub(crate) features: &'a mut [Pack],
    /// For each group, a bit for each cell, to be cleared where its step has no observation.
    pub(crate) present: &'a mut [u8],
    /// The cells whose state is known, with that state.
    pub(crate) known: &'a mut Vec<(usize, usize)>,
    /// A bit for each span with an invalid step.
    pub(crate) invalid: u8,
}

/// Takes the features of one observation, in order.
#[derive(Debug)]
pub struct Slot<'a> {
    features: &'a mut [Pack],
    next: usize,
    groups: usize,
    lane: usize,
}

impl Slot<'_> {
    /// Writes the next feature.
    #[inline(always)]
    pub(crate) fn put(&mut self, feature: f64) {
        self.features[self.next][self.lane] = feature;
        self.next += self.groups;
    }
}

/// What a source makes of one step.
#[derive(PartialEq)]
pub(crate) enum Reading {
    Observed,
    Missing,
    Invalid,
}

/// How a source reads its steps.
pub(crate) trait Reader<X> {
    /// Writes an observation's features if there is a slot, and gives the state where it is known.
    fn read(&self, step: &X, slot: Option<Slot<'_>>) -> (Reading, Option<usize>);

    /// Reads eight steps at once into `group`, unless one of them is labelled or may be invalid.
    /// Gives a bit for each that has an observation.
    fn read_usual(&self, steps: [&X; LANES], group: Group<'_>) -> Option<u8>;
}

/// The features of eight cells.
pub(crate) struct Group<'a> {
    instructions: InstructionSet,
    features: &'a mut [Pack],
    index: usize,
    groups: usize,
}

impl Group<'_> {
    #[inline(always)]
    pub(crate) fn slot(&mut self, lane: usize) -> Slot<'_> {
        Slot { features: self.features, next: self.index, groups: self.groups, lane }
    }

    /// Writes eight vectors at once, and says whether they were of the right length and their
    /// squares are finite, as every family with a kernel then takes them. A supplied weight above
    /// its limit is found when the block is weighed.
    #[inline(always)]
    pub(crate) fn put_vectors(&mut self, vectors: [&[f64]; LANES]) -> bool {
        let len = vectors[0].len();
        len >= LANES
            && len * self.groups == self.features.len()
            && each_lane!(lane => vectors[lane].len() ^ len).iter().fold(0, |any, odd| any | odd)
                == 0
            && transpose_vectors(
                self.instructions,
                &vectors,
                &mut self.features[self.index..],
                self.groups,
            )
    }
}

impl Block<'_> {
    /// Reads the steps of eight spans side by side.
    #[inline]
    pub(crate) fn fill_lanes<X>(&mut self, spans: [&[X]; LANES], reader: &impl Reader<X>) {
        let groups = if self.features.is_empty() { 0 } else { self.present.len() };
        let shared = spans.iter().fold(groups, |len, span| span.len().min(len));
        let one_by_one = |block: &mut Self, steps| block.fill_steps(&spans, steps, reader);
        self.fill_groups((&spans, 1), shared, reader, one_by_one);
        one_by_one(self, shared..self.present.len());
    }

    /// Reads the steps of one span, eight to a group.
    #[inline]
    pub(crate) fn fill_alone<X>(&mut self, span: &[X], reader: &impl Reader<X>) {
        let one_by_one = |block: &mut Self, groups: Range<usize>| {
            let (first, end) = (groups.start * LANES, span.len().min(groups.end * LANES));
            block.fill_cells(&span[first..end], (first, 1), 0, reader);
        };
        let mut whole = 0;
        if !self.features.is_empty() && span.len() >= 2 * LANES {
            whole = span.len() / LANES;
            self.fill_groups(
                (&each_lane!(lane => &span[lane..]), LANES),
                whole,
                reader,
                one_by_one,
            );
        }
        one_by_one(self, whole..self.present.len());
    }

    /// Reads the first `groups` as [`fill_usual`] does. From an unusual one, a few go `one_by_one`.
    #[inline]
    fn fill_groups<X>(
        &mut self,
        (spans, stride): (&[&[X]; LANES], usize),
        groups: usize,
        reader: &impl Reader<X>,
        one_by_one: impl Fn(&mut Self, Range<usize>),
    ) {
        let mut done = 0;
        while done < groups {
            let (features, present) = (&mut *self.features, &mut *self.present);
            let unusual = fill_usual(
                self.instructions,
                features,
                present,
                (spans, stride, done..groups),
                reader,
            );
            done = groups.min(unusual + LANES);
            if unusual < done {
                one_by_one(self, unusual..done);
            }
        }
    }

    /// Reads as many of some `steps` as each span has, one by one.
    #[inline]
    fn fill_steps<X>(
        &mut self,
        spans: &[&[X]; LANES],
        steps: Range<usize>,
        reader: &impl Reader<X>,
    ) {
        for (lane, span) in
            spans.iter().enumerate().filter(|(_, span)| span.len().min(steps.end) > steps.start)
        {
            let own = &span[steps.start..steps.end.min(span.len())];
            self.fill_cells(own, (steps.start * LANES + lane, LANES), lane, reader);
        }
    }

    /// Reads the steps of span `index`, into every `stride`th cell from the `first`.
    #[inline(never)]
    fn fill_cells<X>(
        &mut self,
        steps: &[X],
        (first, stride): (usize, usize),
        index: usize,
        reader: &impl Reader<X>,
    ) {
        let (features, present) = (&mut *self.features, &mut *self.present);
        for (step, cell) in steps.iter().zip((0..).map(|step| first + step * stride)) {
            let (group, lane, wanted) = (cell / LANES, cell % LANES, !features.is_empty());
            let slot = Slot { features, next: group, groups: present.len(), lane };
            let (reading, state) = reader.read(step, wanted.then_some(slot));
            if reading != Reading::Observed {
                present[group] &= !(1 << lane);
                self.invalid |= u8::from(reading == Reading::Invalid) << index;
            }
            if let Some(state) = state {
                self.known.push((cell, state));
            }
        }
    }
}

/// Reads the `wanted` groups for as long as their steps are usual, and gives the first that it
/// left. A group takes a step of each span, `stride` after the last group's.
///
/// It is a function of its own so that the compiler knows that its arguments do not overlap.
#[inline(never)]
fn fill_usual<X>(
    instructions: InstructionSet,
    features: &mut [Pack],
    present: &mut [u8],
    (spans, stride, wanted): (&[&[X]; LANES], usize, Range<usize>),
    reader: &impl Reader<X>,
) -> usize {
    let len = (wanted.end - 1) * stride + 1;
    let (spans, groups) = (each_lane!(lane => &spans[lane][..len]), present.len());
    for index in wanted.clone() {
        let group = Group { instructions, features, index, groups };
        match reader.read_usual(each_lane!(lane => &spans[lane][index * stride]), group) {
            Some(u8::MAX) => {}
            Some(observed) => present[index] = observed,
            None => return index,
        }
    }
    wanted.end
}

/// Writes a pack for each dimension, `stride` apart, and says whether their squares are finite.
fn transpose_vectors(
    instructions: InstructionSet,
    vectors: &[&[f64]; LANES],
    out: &mut [Pack],
    stride: usize,
) -> bool {
    let len = vectors[0].len();
    vectorised!(instructions, simd => {
        let mut squares = [splat(simd, 0.0); 2];
        for square in 0..len.div_ceil(LANES) {
            // The last square overlaps the one before it.
            let first = (square * LANES).min(len - LANES);
            let rows = each_lane!(lane => &vectors[lane][..len][first..first + LANES].as_chunks().0[0]);
            for_each_column(simd, rows, LANES, #[inline(always)] |offset, column| {
                out[(first + offset) * stride] = *column;
                squares[offset % 2] = column.mul_add(column, squares[offset % 2]);
            });
        }
        (squares[0] + squares[1]).simd_lt(f64::INFINITY).all_true()
    })
}
