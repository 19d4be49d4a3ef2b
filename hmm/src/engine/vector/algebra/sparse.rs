//! The transitions that are not zero, listed by the pack of targets that they lead to.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Access;
use super::product::Edgewise;
use crate::engine::vector::floats::Buffer;
use crate::engine::vector::pack::{LANES, Pack, Vector, pick};
use crate::engine::vector::shape::Shape;

/// Where no list is longer than this, all are made this long, so that their loops unroll.
const PADDED: usize = 3;

/// An entry gives each target of a pack one of its sources, and those all lie in one pack. It
/// has three fields of a float for each target: the source, and the two floats of the value.
pub(super) struct Listing {
    /// Where each pack's entries start.
    starts: Vec<usize>,
    /// Whether every pack has [`PADDED`] entries.
    pub(super) is_padded: bool,
    pub(super) fields: Buffer,
    /// For each edge that was given, its entry times the targets in a pack, plus its target's lane.
    places: Vec<usize>,
}

/// A [`Listing`], ready to read. `DEGREE` is every pack's number of entries, or 0 to find that at run time.
#[derive(Clone, Copy)]
pub(crate) struct Sparse<'a, const DEGREE: usize = 0> {
    starts: &'a [usize],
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
        let is_padded = counts.iter().all(|&count| count <= PADDED);
        let degree = if is_padded { PADDED } else { 0 };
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
        Self { starts, is_padded, fields, places }
    }

    #[inline]
    pub(super) fn view(&self) -> Sparse<'_> {
        Sparse { starts: &self.starts, fields: self.fields.packs().as_flattened() }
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
}

impl<'a> Sparse<'a, PADDED> {
    /// From the fields of a listing that is padded.
    #[inline(always)]
    pub(super) fn padded(fields: &'a [f64]) -> Self {
        Self { starts: &[], fields }
    }
}

impl<const DEGREE: usize> Edgewise for Sparse<'_, DEGREE> {
    #[inline(always)]
    fn degree(self, pack: usize) -> usize {
        if DEGREE > 0 { DEGREE } else { self.span(pack).len() }
    }

    #[inline(always)]
    fn term<S: Simd, const SINGLE: bool, const PACKS: usize>(
        self,
        access: Access<S, SINGLE, PACKS>,
        plane: &[Pack],
        (pack, index): (usize, usize),
        float: usize,
    ) -> (Vector<S>, Vector<S>) {
        let entry = access.listed(self, pack, index);
        (access.sources(plane, entry), access.float(entry, float))
    }
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// One of the entries into a pack of targets.
    #[inline(always)]
    pub(crate) fn listed<'a, const DEGREE: usize>(
        self,
        sparse: Sparse<'a, DEGREE>,
        pack: usize,
        index: usize,
    ) -> &'a [f64] {
        let size = 3 * Self::ENTRY;
        let start = if DEGREE > 0 { pack * DEGREE } else { sparse.span(pack).start };
        &sparse.fields[start * size..][..sparse.degree(pack) * size][index * size..][..size]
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
