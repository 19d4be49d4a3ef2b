//! A plane of floats times a matrix: a tile of registers at a time, or else edge by edge.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::band::Band;
use super::matrix::Form;
use super::pairs::paired_tiles;
use super::sweep::SMALL;
use super::{Access, Matrix, Sparse};
use crate::engine::vector::pack::{LANES, Pack, Vector, bits, splat};
use crate::engine::vector::shape::{Layout, Paths, Shape};
use crate::engine::vector::vectorised;

/// A plane of up to this many packs is one tile on any machine.
pub(super) const NARROW: usize = 4;

/// The widest tile with AVX2, where it cannot have all the registers.
const CRAMPED: usize = 5;

/// A single sequence takes its sources this many at a time, so the matrix has rows to match.
const QUAD: usize = 4;

/// How the products into a state are formed and gathered.
pub(super) trait Gather: Copy {
    /// The total of no products.
    fn empty(&self) -> f64;

    /// The total of one product.
    #[inline(always)]
    fn first<S: Simd>(&self, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        self.next(splat(value.simd, self.empty()), value, entry)
    }

    /// Takes another product into a total.
    fn next<S: Simd>(&self, total: Vector<S>, value: Vector<S>, entry: Vector<S>) -> Vector<S>;

    /// The total of two totals.
    fn merge<S: Simd>(left: Vector<S>, right: Vector<S>) -> Vector<S>;

    /// What to store for a total.
    #[inline(always)]
    fn finish<S: Simd>(&self, total: Vector<S>) -> Vector<S> {
        total
    }
}

/// Transitions that are read edge by edge.
pub(super) trait Edgewise: Copy {
    /// The number of terms in the total of a pack of targets.
    fn degree(self, pack: usize) -> usize;

    /// For a pack of targets and one of its terms: the sources' values in a plane, and the first
    /// or the second float of the edges.
    fn term<S: Simd, const SINGLE: bool, const PACKS: usize>(
        self,
        access: Access<S, SINGLE, PACKS>,
        plane: &[Pack],
        term: (usize, usize),
        float: usize,
    ) -> (Vector<S>, Vector<S>);
}

/// Sums of products.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    /// What each total starts from.
    pub(super) seed: f64,
    /// What to take from the bits of each total, which may wrap.
    pub(super) excess: u64,
}

impl Gather for Sum {
    #[inline(always)]
    fn empty(&self) -> f64 {
        self.seed
    }

    #[inline(always)]
    fn next<S: Simd>(&self, total: Vector<S>, value: Vector<S>, entry: Vector<S>) -> Vector<S> {
        value.mul_add(entry, total)
    }

    #[inline(always)]
    fn merge<S: Simd>(left: Vector<S>, right: Vector<S>) -> Vector<S> {
        left + right
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, total: Vector<S>) -> Vector<S> {
        (bits(total) - self.excess).bitcast()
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
        let len = (packs - start).div_ceil(tiles_left);
        start += len;
        start - len..start
    })
}

/// Some packs of targets, whose entries stand together, source by source. Tiles may overlap.
pub(super) struct Tile {
    pub(super) packs: Range<usize>,
    /// The place of its first float.
    pub(super) first: usize,
}

/// The tiles of a whole matrix, and the floats that they take.
pub(super) fn tiles(shape: Shape) -> (Vec<Tile>, usize) {
    fn widest<S: Simd>(_: S, shape: Shape) -> usize {
        // Maxima take two registers more than sums, and so does a sweep of a size of its own.
        let is_sized = shape.layout == Layout::Lanes && shape.states <= SMALL;
        let is_cramped = S::f64s::LEN == 4 && (shape.paths == Paths::Best || is_sized);
        if is_cramped { CRAMPED } else { widest_tile::<S>(shape.layout == Layout::Single) }
    }
    let column = match shape.layout {
        Layout::Lanes => shape.states,
        Layout::Single => shape.states.next_multiple_of(QUAD) * LANES,
    };
    let mut floats = 0;
    let tile = |packs: Range<usize>| {
        floats += packs.len() * column;
        Tile { first: floats - packs.len() * column, packs }
    };
    let tiles = if shape.takes_pairs() {
        paired_tiles(shape.states).map(tile).collect()
    } else {
        let widest = vectorised!(shape.instructions, simd => widest(simd, shape));
        split(shape.packs(), widest).map(tile).collect()
    };
    (tiles, floats)
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// Writes plane · matrix to `out`, and returns the least total. `BACK` is the matrix's direction.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn product<G: Gather, const BACK: bool>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: Matrix<'_>,
        out: &mut [Pack],
    ) -> Vector<S> {
        let floats = matrix.floats;
        match matrix.form {
            Form::Dense => self.dense_product(gather, plane, matrix, out),
            Form::Band2 if const { S::f64s::LEN > 2 && (SINGLE || PACKS == 0 || PACKS > 3) } => {
                self.listed_product(gather, plane, Band::<2, BACK>(floats), out)
            }
            Form::Band3 if const { S::f64s::LEN > 2 && (SINGLE || PACKS == 0 || PACKS > 3) } => {
                self.listed_product(gather, plane, Band::<3, BACK>(floats), out)
            }
            _ if const { PACKS > 0 } => unreachable!("this matrix has no product of this size"),
            Form::Padded if const { S::f64s::LEN > 2 } => {
                self.listed_product(gather, plane, Sparse::padded(floats), out)
            }
            _ => self.listed_product(gather, plane, matrix.sparse(), out),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn dense_product<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        dense: Matrix<'_>,
        out: &mut [Pack],
    ) -> Vector<S> {
        if const { S::f64s::LEN == 4 && PACKS > CRAMPED } {
            // The two tiles that `split` makes.
            let (left, right) = dense.floats.split_at(PACKS.div_ceil(2) * PACKS);
            let (first, second) = out.split_at_mut(PACKS.div_ceil(2));
            macro_rules! tiles {
                ($left:literal, $right:literal) => {{
                    let least = self.tile::<G, $left>(gather, plane, left, first);
                    least.min(self.tile::<G, $right>(gather, plane, right, second))
                }};
            }
            match PACKS {
                6 => tiles!(3, 3),
                7 => tiles!(4, 3),
                _ => tiles!(4, 4),
            }
        } else if const { PACKS > 0 } {
            self.tile::<G, PACKS>(gather, plane, dense.floats, out)
        } else {
            self.load(&self.any_size().tiled_product(
                gather,
                plane,
                dense.floats,
                &dense.store.tiles,
                out,
            ))
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn listed_product<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        edges: impl Edgewise,
        out: &mut [Pack],
    ) -> Vector<S> {
        let (mut least, plane) = (self.splat(f64::INFINITY), &plane[..self.packs()]);
        for (pack, out) in out[..self.packs()].iter_mut().enumerate() {
            let total = self.over_edges(gather, plane, (edges, 0), pack);
            (*out, least) = (*gather.finish(total), least.min(total));
        }
        least
    }

    /// The total for one pack of targets, from one of the two floats of each entry into it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn over_edges<G: Gather>(
        self,
        gather: G,
        plane: &[Pack],
        (edges, float): (impl Edgewise, usize),
        pack: usize,
    ) -> Vector<S> {
        if edges.degree(pack) == 0 {
            return self.splat(gather.empty());
        }
        let (value, entry) = edges.term(self, plane, (pack, 0), float);
        let mut total = gather.first(value, entry);
        for term in 1..edges.degree(pack) {
            let (value, entry) = edges.term(self, plane, (pack, term), float);
            total = gather.next(total, value, entry);
        }
        total
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn tile<G: Gather, const WIDTH: usize>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
        out: &mut [Pack],
    ) -> Vector<S> {
        let totals: [_; WIDTH] = if const { SINGLE } {
            self.totals_alone(gather, plane, matrix)
        } else {
            self.totals_in_lanes(gather, plane, matrix)
        };
        let mut least = totals[0];
        for (out, total) in out[..WIDTH].iter_mut().zip(totals) {
            (*out, least) = (*gather.finish(total), least.min(total));
        }
        least
    }

    #[inline(always)]
    fn totals_in_lanes<G: Gather, const WIDTH: usize>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
    ) -> [Vector<S>; WIDTH] {
        let (plane, rows) =
            (&plane[..self.packs()], &matrix.as_chunks::<WIDTH>().0[..self.packs()]);
        let mut totals = [self.load(&plane[0]); WIDTH];
        for (total, &entry) in totals.iter_mut().zip(&rows[0]) {
            *total = gather.first(*total, self.splat(entry));
        }
        for source in 1..plane.len() {
            let (value, entries) = (self.load(&plane[source]), &rows[source]);
            for (total, &entry) in totals.iter_mut().zip(entries) {
                *total = gather.next(*total, value, self.splat(entry));
            }
        }
        totals
    }

    /// A narrow tile gathers in several ways at once, or it would wait on its own sums.
    #[inline(always)]
    fn totals_alone<G: Gather, const WIDTH: usize>(
        self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
    ) -> [Vector<S>; WIDTH] {
        let ways = const {
            if WIDTH * 4 <= S::f64s::LEN {
                4
            } else if WIDTH * 2 <= S::f64s::LEN {
                2
            } else {
                1
            }
        };
        let (mut totals, mut matrix) =
            ([[self.splat(gather.empty()); WIDTH]; QUAD], matrix.as_chunks::<LANES>().0);
        let quads = if PACKS > 0 { PACKS * LANES / QUAD } else { self.shape.states.div_ceil(QUAD) };
        for (quad, values) in plane.as_flattened().as_chunks::<QUAD>().0[..quads].iter().enumerate()
        {
            if quad + 1 == PACKS * LANES / QUAD && self.shape.states <= quad * QUAD {
                break;
            }
            let rows;
            (rows, matrix) = matrix.split_at(QUAD * WIDTH);
            for source in 0..QUAD {
                let value = self.splat(values[source]);
                for (total, entry) in totals[source % ways].iter_mut().zip(&rows[source * WIDTH..])
                {
                    *total = gather.next(*total, value, self.load(entry));
                }
            }
        }
        let mut ways = ways;
        while ways > 1 {
            ways /= 2;
            for way in 0..ways {
                let other = totals[way + ways];
                for (total, other) in totals[way].iter_mut().zip(other) {
                    *total = G::merge(*total, other);
                }
            }
        }
        totals[0]
    }
}

impl<S: Simd, const SINGLE: bool> Access<S, SINGLE> {
    /// Not inlined, so that the sweeps share one copy of every width of tile.
    #[inline(never)]
    pub(super) fn tiled_product<G: Gather>(
        &self,
        gather: G,
        plane: &[Pack],
        matrix: &[f64],
        tiles: &[Tile],
        out: &mut [Pack],
    ) -> Pack {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let mut least = self.splat(f64::INFINITY);
                for tile in tiles {
                    let (matrix, out) = (&matrix[tile.first..], &mut out[tile.packs.start..]);
                    macro_rules! of_width {
                        ($($width:literal)*) => {
                            match tile.packs.len() {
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
