//! Transitions that stay, or move on by one or two states, as those of most sparse chains do.
//!
//! Each source's place is then known when compiling, so rows can stay in registers.

use fearless_simd::prelude::*;

use super::product::Edgewise;
use super::{Access, Direction, rarely};
use crate::engine::vector::floats::Buffer;
use crate::engine::vector::pack::{LANES, Pack, Vector};
use crate::engine::vector::shape::{Layout, Shape};

/// The most diagonals in a band.
pub(super) const WIDEST: usize = 3;

/// For each pack of targets and then each diagonal, two fields of a float for each target.
pub(super) struct Diagonals {
    pub(super) count: usize,
    pub(super) fields: Buffer,
}

/// The fields of [`Diagonals`], whose sources stand after their targets if they lead `BACK`.
#[derive(Clone, Copy)]
pub(super) struct Band<'a, const DIAGONALS: usize, const BACK: bool>(pub(super) &'a [f64]);

impl Diagonals {
    /// Nothing unless every `(source, target, probability)` lies in a band. In lanes, a band may
    /// go round from the last state to the first. `floats` is as for a listing.
    pub(super) fn new(
        (shape, direction): (Shape, Direction),
        edges: &[(usize, usize, f64)],
        floats: impl Fn(f64, usize) -> [f64; 2],
    ) -> Option<Self> {
        let round = if shape.layout == Layout::Lanes { shape.states } else { usize::MAX };
        let diagonal = |source: usize, target: usize| {
            let (from, to) =
                if direction == Direction::Forward { (source, target) } else { (target, source) };
            if from <= to { to - from } else { round - (from - to) }
        };
        let edges = edges.iter().filter(|(_, _, p)| *p > 0.0);
        let furthest = edges.clone().map(|&(source, target, _)| diagonal(source, target)).max();
        let count = furthest.filter(|&furthest| furthest < WIDEST)?.max(1) + 1;

        let width = shape.states_in_pack();
        let mut fields = Buffer::for_packs((2 * width * count * shape.packs()).div_ceil(LANES));
        let all = fields.packs_mut().as_flattened_mut();
        let zero = floats(0.0, 1).into_iter().cycle();
        all.chunks_mut(width).zip(zero).for_each(|(field, zero)| field.fill(zero));
        for &(source, target, p) in edges {
            let entry = target / width * count + diagonal(source, target);
            let place = 2 * width * entry + target % width;
            [all[place], all[place + width]] = floats(p, count);
        }
        Some(Self { count, fields })
    }
}

impl<const DIAGONALS: usize, const BACK: bool> Edgewise for Band<'_, DIAGONALS, BACK> {
    #[inline(always)]
    fn degree(self, _: usize) -> usize {
        DIAGONALS
    }

    #[inline(always)]
    fn term<S: Simd, const SINGLE: bool, const PACKS: usize>(
        self,
        access: Access<S, SINGLE, PACKS>,
        plane: &[Pack],
        (pack, diagonal): (usize, usize),
        float: usize,
    ) -> (Vector<S>, Vector<S>) {
        let (packs, size) = (access.packs(), 2 * DIAGONALS * Access::<S, SINGLE>::ENTRY);
        let away = if SINGLE { diagonal.min(1) } else { diagonal };
        let (plane, other) =
            (&plane[..packs], if BACK { pack + away } else { pack.wrapping_sub(away) });
        let other = plane.get(other).unwrap_or_else(|| {
            rarely();
            &plane[if BACK { other - packs } else { other.wrapping_add(packs) }]
        });
        let (own, other) = (access.load(&plane[pack]), access.load(other));
        let sources = match diagonal {
            1 if const { SINGLE && BACK } => own.slide::<1>(other),
            2 if const { SINGLE && BACK } => own.slide::<2>(other),
            1 if const { SINGLE && !BACK } => other.slide::<{ LANES - 1 }>(own),
            2 if const { SINGLE && !BACK } => other.slide::<{ LANES - 2 }>(own),
            _ => other,
        };
        let fields = &self.0[..packs * size][pack * size..][..size];
        (sources, access.entry(fields, 2 * diagonal + float))
    }
}
