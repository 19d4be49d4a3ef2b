//! A plain dense product that keeps the adders as busy as the multipliers.
//!
//! Winograd's identity takes two sources with one multiplication and two additions:
//!
//! ```text
//! x·a + y·b = (x + b)·(y + a) − x·y − a·b
//! ```
//!
//! Σ x·y is the same for every target, and Σ a·b for every step. Two thirds of the sources go in
//! pairs and the rest alone, so a processor with as many adders as multipliers does three products
//! in the time of two. The subtraction could cancel digits, so a tile whose totals are small beside
//! what was taken from them is done again the ordinary way.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::product::{Sum, Tile};
use super::{Access, Matrix};
use crate::engine::vector::pack::{
    LANES, Pack, Vector, each_lane, narrow, power_of_two, transpose, widen,
};
use crate::engine::vector::shape::{Layout, Paths, Shape};

/// The targets in a tile. Its registers hold eight targets of one lane each.
const TARGETS: usize = 2 * LANES;

/// A tile with fewer targets is quicker the ordinary way.
const FEWEST_TARGETS: usize = 13;

/// With fewer states, preparing the sources costs what the pairs save.
const FEWEST_STATES: usize = 60;

/// What is taken from a total is at most this many times the total, which costs it three bits at
/// worst. Sources and columns of like shape give about 1.
const MOST_TAKEN: f64 = 8.0;

/// Times 2 to this power, no product of two plain values underflows.
const RAISED: i32 = 800;

/// Σ a·b over the pairs of sources, for each target.
pub(super) struct Pairs {
    /// Two packs for each tile.
    columns: Vec<[Pack; 2]>,
    /// At least the largest of them.
    largest: f64,
}

impl Shape {
    /// Whether its dense products take sources in pairs.
    pub(super) fn takes_pairs(self) -> bool {
        (self.layout, self.paths, self.plain) == (Layout::Lanes, Paths::All, true)
            && self.states >= FEWEST_STATES
            && self.instructions.has_spare_adders()
    }
}

/// Whole tiles, and then the targets left over: as a whole tile that overlaps the one before, if
/// there are enough of them.
pub(super) fn paired_tiles(states: usize) -> impl Iterator<Item = Range<usize>> {
    (0..states).step_by(TARGETS).map(move |start| match states - start {
        FEWEST_TARGETS..TARGETS => states - TARGETS..states,
        left => start..start + left.min(TARGETS),
    })
}

impl Pairs {
    /// The first third of the sources pairs with the last: neighbours are too often large together.
    pub(super) fn new(states: usize, floats: &[f64], tiles: &[Tile]) -> Self {
        let third = states / 3;
        let column = |tile: &Tile| {
            let (mut sums, width) = ([[0.0; LANES]; 2], tile.packs.len());
            let rows = floats[tile.first..].chunks_exact(width);
            for (first, last) in rows.clone().zip(rows.skip(2 * third)).take(third) {
                let terms = first.iter().zip(last).map(|(a, b)| a * b);
                sums.as_flattened_mut().iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            sums
        };
        let columns: Vec<_> = tiles.iter().map(column).collect();
        let sums = columns.as_flattened().as_flattened().iter();
        Self { largest: sums.fold(power_of_two(-100), |largest, &sum| largest.max(sum)), columns }
    }
}

impl<S: Simd, const SINGLE: bool> Access<S, SINGLE> {
    /// As [`product`](Self::product). `scaled` is room for a plane, and each tile that has to be
    /// done again takes one from `tries`.
    #[inline(never)]
    pub(super) fn paired_product(
        self,
        sum: Sum,
        (plane, scaled): (&[Pack], &mut [Pack]),
        (dense, pairs): (Matrix<'_>, &Pairs),
        out: &mut [Pack],
        tries: &mut usize,
    ) -> Pack {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let scaled = &mut scaled[..plane.len()];
                let (crossed, unscale) = self.balance(plane, pairs.largest, scaled);
                let (trusted, taken) =
                    ((crossed + pairs.largest) * MOST_TAKEN.recip() + crossed, -crossed * unscale);
                let mut least = self.splat(f64::INFINITY);
                for (tile, columns) in dense.store.tiles.iter().zip(&pairs.columns) {
                    if tile.packs.len() == TARGETS && *tries > 0 {
                        let rows = dense.floats[tile.first..].as_chunks().0.as_chunks().0;
                        let totals = self.paired_totals(scaled, rows, columns);
                        let out = &mut out[tile.packs.start..][..TARGETS];
                        let lows = each_lane!(target => {
                            let [first, second] = [totals[0][target], totals[1][target]];
                            out[target] = *first.mul_add(unscale, taken);
                            out[LANES + target] = *second.mul_add(unscale, taken);
                            first.min(second)
                        });
                        let lowest = (lows[0].min(lows[1])).min(lows[2].min(lows[3]));
                        let lowest = lowest.min((lows[4].min(lows[5])).min(lows[6].min(lows[7])));
                        if lowest.simd_ge(trusted).all_true() {
                            least = least.min(lowest.mul_add(unscale, taken));
                            continue;
                        }
                        *tries -= 1;
                    }
                    let tile = std::slice::from_ref(tile);
                    let lowest = self.tiled_product(sum, plane, dense.floats, tile, out);
                    least = least.min(self.load(&lowest));
                }
                *least
            },
        )
    }

    /// Scales each lane by the power of two that brings its Σ x·y nearest to `columns`, where the
    /// least is taken from its totals. Gives that Σ x·y, and the factor that undoes the scaling.
    #[inline(always)]
    fn balance(self, plane: &[Pack], columns: f64, scaled: &mut [Pack]) -> (Vector<S>, Vector<S>) {
        let third = plane.len() / 3;
        let mut sums = [self.splat(0.0); 4];
        for (x, y) in plane[..third].iter().zip(&plane[2 * third..]) {
            let raised = self.load(x) * power_of_two(RAISED);
            sums = [sums[1], sums[2], sums[3], raised.mul_add(self.load(y), sums[0])];
        }
        let (mantissa, exponent) =
            widen((sums[0] + sums[1]) + (sums[2] + sums[3]), (-RAISED).into());
        let shift = ((widen(self.splat(columns), 0.0).1 - exponent) * 0.5).ceil();
        let (shift, one) = (shift.min(f64::from(RAISED)), self.splat(1.0));
        let factor = narrow(one, shift, 0.0, -1000.0);
        for (scaled, value) in scaled.iter_mut().zip(plane) {
            *scaled = *(self.load(value) * factor);
        }
        (
            narrow(mantissa, exponent + shift + shift, 0.0, -1000.0),
            narrow(one, -shift, 0.0, -1000.0),
        )
    }

    /// The totals of each half of a tile, with Σ x·y still in them.
    #[inline(always)]
    fn paired_totals(
        self,
        plane: &[Pack],
        rows: &[[Pack; 2]],
        columns: &[Pack; 2],
    ) -> [[Vector<S>; LANES]; 2] {
        let rows = &rows[..plane.len()];
        macro_rules! row {
            ($source:expr) => {
                [self.load(&rows[$source][0]), self.load(&rows[$source][1])]
            };
        }
        let mut totals = [[-self.load(&columns[0]), -self.load(&columns[1])]; LANES];
        // A mask that the compiler cannot see through keeps each total in its own register.
        let everywhere = self.splat(std::hint::black_box(0.0)).simd_eq(0.0);
        let third = plane.len() / 3;
        for source in 0..third {
            let (x, y, z) = (&plane[source], &plane[source + 2 * third], &plane[source + third]);
            let (a, b, c) = (row!(source), row!(source + 2 * third), row!(source + third));
            each_lane!(lane => for half in 0..2 {
                let total = c[half].mul_add(z[lane], totals[lane][half]);
                let with_pair = (b[half] + x[lane]).mul_add(a[half] + y[lane], total);
                totals[lane][half] = everywhere.select(with_pair, total);
            });
        }
        for (source, z) in plane.iter().enumerate().skip(3 * third) {
            let c = row!(source);
            each_lane!(lane => for half in 0..2 {
                totals[lane][half] = c[half].mul_add(z[lane], totals[lane][half]);
            });
        }
        [
            transpose(each_lane!(lane => totals[lane][0])),
            transpose(each_lane!(lane => totals[lane][1])),
        ]
    }
}
