//! The transitions that are not zero, listed by the pack of targets that they lead to.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Access;
use crate::engine::vector::floats::Buffer;
use crate::engine::vector::pack::{LANES, Pack, Vector, pick};
use crate::engine::vector::shape::Shape;

/// Lists no longer than this are all made as long as the longest, so that their loops unroll.
const PADDED: usize = 3;

/// An entry gives each target of a pack one of its sources, and those all lie in one pack. It
/// has three fields of a float for each target: the source, and the two floats of the value.
pub(super) struct Listing {
    /// Where each pack's entries start.
    starts: Vec<usize>,
    /// The number of entries of every pack, or 0 where some list is too long for them to be padded.
    degree: usize,
    fields: Buffer,
    /// For each edge that was given, its entry times the targets in a pack, plus its target's lane.
    places: Vec<usize>,
}

/// A [`Listing`], ready to read. `DEGREE` is its degree, or 0 to find each pack's at run time.
#[derive(Clone, Copy)]
pub(crate) struct Sparse<'a, const DEGREE: usize = 0> {
    starts: &'a [usize],
    pub(super) degree: usize,
    fields: &'a [f64],
}

impl Listing {
    /// Lists each `(source, target, probability)`. `floats(p, terms)` stands for a probability
    /// that is one of at most `terms` into its target.
    pub(super) fn new(
        shape: Shape,
        edges: &[(usize, usize, f64)],
        floats: impl Fn(f64, usize) -> [f64; 2],
    ) -> Self {
        let width = shape.states_in_pack();
        let mut order: Vec<usize> = (0..edges.len()).filter(|&edge| edges[edge].2 > 0.0).collect();
        let packs = |edge: usize| (edges[edge].1 / width, edges[edge].0 / width);
        crate::order::sort_by_key(&mut order, |&edge| packs(edge));
        // Each edge's rank among the entries of its pack of targets.
        let (mut counts, mut places) = (vec![0; shape.packs()], vec![usize::MAX; edges.len()]);
        for between in order.chunk_by(|&left, &right| packs(left) == packs(right)) {
            let count = &mut counts[packs(between[0]).0];
            let mut next = [*count; LANES];
            for &edge in between {
                let next = &mut next[edges[edge].1 % width];
                (places[edge], *next, *count) = (*next, *next + 1, (*next + 1).max(*count));
            }
        }
        let degree = counts.iter().fold(2, |most, &count| count.max(most));
        let degree = if degree <= PADDED { degree } else { 0 };
        let mut starts = vec![0];
        counts.iter().for_each(|count| starts.push(starts[starts.len() - 1] + degree.max(*count)));

        let mut fields = Buffer::for_packs((3 * width * starts[shape.packs()]).div_ceil(LANES));
        let (all, zero) = (fields.packs_mut().as_flattened_mut(), floats(0.0, 1));
        for entry in all.chunks_exact_mut(3 * width) {
            entry[width..2 * width].fill(zero[0]);
            entry[2 * width..].fill(zero[1]);
        }
        for edge in order {
            let ((source, target, p), (pack, _)) = (edges[edge], packs(edge));
            let (index, lane) = (starts[pack] + places[edge], target % width);
            let entry = &mut all[3 * width * index..][..3 * width];
            // The first lane names the pack of sources, whether or not it has an edge.
            entry[0] = f64::from_bits(entry[0].to_bits() | (source / width * width) as u64);
            entry[lane] = f64::from_bits(source as u64);
            [entry[width + lane], entry[2 * width + lane]] = floats(p, counts[pack]);
            places[edge] = index * width + lane;
        }
        Self { starts, degree, fields, places }
    }

    #[inline]
    pub(super) fn view(&self) -> Sparse<'_> {
        Sparse {
            starts: &self.starts,
            degree: self.degree,
            fields: self.fields.packs().as_flattened(),
        }
    }

    /// The place and the first float of the edge that was given at `index`, unless it is zero.
    pub(super) fn find(&self, index: usize, width: usize) -> Option<(usize, f64)> {
        let place = Some(self.places[index]).filter(|&place| place != usize::MAX)?;
        Some((place, self.view().fields[(place / width * 3 + 1) * width + place % width]))
    }
}

impl<'a, const ANY: usize> Sparse<'a, ANY> {
    /// The number of entries.
    pub(crate) fn len(self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Where the entries into a pack of targets stand.
    #[inline(always)]
    pub(crate) fn span(self, pack: usize) -> Range<usize> {
        self.starts[pack]..self.starts[pack + 1]
    }

    #[inline(always)]
    pub(super) fn of_degree<const DEGREE: usize>(self) -> Sparse<'a, DEGREE> {
        Sparse { starts: self.starts, degree: self.degree, fields: self.fields }
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// The entries into a pack of targets.
    #[inline(always)]
    pub(crate) fn entries<'a, const DEGREE: usize>(
        self,
        sparse: Sparse<'a, DEGREE>,
        pack: usize,
    ) -> impl Iterator<Item = &'a [f64]> {
        let size = 3 * Self::ENTRY;
        let (start, count) = if DEGREE > 0 {
            (pack * DEGREE, DEGREE)
        } else {
            (sparse.span(pack).start, sparse.span(pack).len())
        };
        let fields = &sparse.fields[start * size..][..count * size];
        (0..count).map(
            #[inline(always)]
            move |entry| &fields[entry * size..][..size],
        )
    }

    /// The values in a plane of an entry's sources.
    #[inline(always)]
    pub(crate) fn sources(self, plane: &[Pack], entry: &[f64]) -> Vector<S> {
        let pack = if PACKS == 1 { 0 } else { entry[0].to_bits() as usize / Self::ENTRY };
        let values = self.load(&plane[pack]);
        if SINGLE { pick(values, self.entry(entry, 0)) } else { values }
    }

    /// The first or the second float of an entry's values.
    #[inline(always)]
    pub(crate) fn float(self, entry: &[f64], float: usize) -> Vector<S> {
        self.entry(entry, 1 + float)
    }
}
