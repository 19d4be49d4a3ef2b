//! A plane of floats times a matrix: a tile of registers at a time, or else edge by edge.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{Access, Matrix, Sparse, with_degree};
use crate::engine::vector::pack::{Pack, Vector, splat};
use crate::engine::vector::shape::{Layout, Shape};
use crate::engine::vector::vectorised;

/// A plane of up to this many packs is one tile on any machine.
pub(super) const NARROW: usize = 4;

/// How the products into a state are formed and gathered.
pub(super) trait Gather: Copy {
    /// The total of no products.
    const EMPTY: f64;

    /// The total of one product.
    #[inline(always)]
    fn first<S: Simd>(&self, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        self.next(splat(value.simd, Self::EMPTY), value, entry)
    }

    /// Takes another product into a total.
    fn next<S: Simd>(&self, total: Vector<S>, value: Vector<S>, entry: Vector<S>) -> Vector<S>;

    /// What to store for a total.
    #[inline(always)]
    fn finish<S: Simd>(&self, total: Vector<S>) -> Vector<S> {
        total
    }
}

/// The most packs whose totals fit in registers.
#[inline(always)]
const fn widest_tile<S: Simd>(single: bool) -> usize {
    match S::f64s::LEN {
        8 if single => 10,
        8 => 16,
        4 => 6,
        _ => NARROW,
    }
}

/// Splits `packs` evenly, since a narrow tile would wait on its own sums.
#[inline(always)]
pub(crate) fn split(packs: usize, widest: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    (1..=packs.div_ceil(widest)).rev().map(move |tiles_left| {
        let len = if tiles_left == 1 {
            packs - start
        } else {
            ((packs - start) as u32).div_ceil(tiles_left as u32) as usize
        };
        start += len;
        start - len..start
    })
}

/// The packs of targets in each tile.
pub(super) fn tiles(shape: Shape) -> impl Iterator<Item = Range<usize>> {
    fn widest<S: Simd>(_: S, shape: Shape) -> usize {
        widest_tile::<S>(shape.layout == Layout::Single)
    }
    split(shape.packs(), vectorised!(shape.instructions, simd => widest(simd, shape)))
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// Writes plane · matrix to `out`, and returns the least total.
    #[inline(always)]
    pub(super) fn product<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: Matrix<'_>,
        out: &mut [Pack],
    ) -> Vector<S> {
        match matrix {
            Matrix::Dense(dense, _) if PACKS > 0 => {
                self.tile::<G, PACKS>(gather, plane, dense, out)
            }
            Matrix::Dense(dense, _) => {
                self.load(&self.any_size().tiled_product(gather, plane, dense, out))
            }
            Matrix::Sparse(_) if PACKS > 0 => {
                unreachable!("only whole matrices have sized products")
            }
            Matrix::Sparse(sparse) => {
                let mut least = self.splat(f64::INFINITY);
                with_degree!(sparse => for (pack, out) in out[..self.packs()].iter_mut().enumerate() {
                    let total = self.over_edges(gather, plane, (sparse, 0), pack);
                    (*out, least) = (*gather.finish(total), least.min(total));
                });
                least
            }
        }
    }

    /// The total for one pack of targets, from one of the two floats of each entry into it.
    #[inline(always)]
    pub(super) fn over_edges<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        (sparse, float): (Sparse<'_>, usize),
        pack: usize,
    ) -> Vector<S> {
        let mut entries = self.entries(sparse, pack);
        let Some(first) = entries.next() else { return self.splat(G::EMPTY) };
        let mut total = gather.first(self.sources(plane, first), self.float(first, float));
        for entry in entries {
            total = gather.next(total, self.sources(plane, entry), self.float(entry, float));
        }
        total
    }

    #[inline(always)]
    fn tile<G: Gather, const WIDTH: usize>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
        out: &mut [Pack],
    ) -> Vector<S> {
        let (states, row) = (self.states(), WIDTH * Self::ENTRY);
        let (plane, matrix) = (&plane[..self.packs()], &matrix[..states * row]);
        let mut totals = [self.source(plane, 0); WIDTH];
        for (index, total) in totals.iter_mut().enumerate() {
            *total = gather.first(*total, self.entry(&matrix[..row], index));
        }
        for (state, entries) in (1..states).zip(matrix[row..].chunks_exact(row)) {
            let value = self.source(plane, state);
            for (index, total) in totals.iter_mut().enumerate() {
                *total = gather.next(*total, value, self.entry(entries, index));
            }
        }
        let mut least = totals[0];
        for (out, total) in out[..WIDTH].iter_mut().zip(totals) {
            (*out, least) = (*gather.finish(total), least.min(total));
        }
        least
    }
}

impl<S: Simd, const SINGLE: bool> Access<S, SINGLE> {
    /// Not inlined, so that the sweeps share one copy of every width of tile.
    #[inline(never)]
    fn tiled_product<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
        out: &mut [Pack],
    ) -> Pack {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let mut least = self.splat(f64::INFINITY);
                for tile in split(self.packs(), widest_tile::<S>(SINGLE)) {
                    let (matrix, out) = (
                        &matrix[tile.start * Self::ENTRY * self.states()..],
                        &mut out[tile.start..],
                    );
                    macro_rules! of_width {
                        ($($width:literal)*) => {
                            match tile.len() {
                                $($width if const { $width <= widest_tile::<S>(SINGLE) } => {
                                    self.tile::<G, $width>(gather, plane, matrix, out)
                                })*
                                _ => unreachable!("no tile is wider than the registers"),
                            }
                        };
                    }
                    least = least.min(of_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16));
                }
                *least
            },
        )
    }
}
