//! The algebra of likelihoods for a band in lanes, where each state keeps its exponent for some steps.
//!
//! A state's value is a plain float times 2 to the power of its frame. The differences between
//! frames go into the transitions, so a step costs what it does in plain floats, however far apart
//! the states are. Steps that leave the range are done again, and fewer of them in one frame.

use fearless_simd::prelude::*;

use super::band::{Band, WIDEST};
use super::matrix::Form;
use super::plain::{SEED, multiply};
use super::product::Edgewise;
use super::sweep::{SMALL, largest_size};
use super::{Access, Matrix};
use crate::engine::vector::pack::{LANES, Pack, Vector, narrow, power_of_two, widen};
use crate::engine::vector::shape::{Layout, Paths, Shape};
use crate::engine::vector::vectorised;
use crate::recursion::{self, Algebra};

/// The exponent that a new frame gives a value. Values mostly fall, so it is high.
const FRESH: i32 = 400;

/// No plain weight can make a value above this underflow.
const FLOOR: f64 = power_of_two(-400);

/// From a value below this, a dropped edge would carry under 2⁻⁶⁰ of the [`FLOOR`].
const CEILING: f64 = power_of_two(540);

/// An edge whose exponent between frames is below this is dropped.
const LOWEST_EDGE: f64 = -1000.0;

/// Frames that last fewer steps than this cost more than they save.
const FEWEST_STEPS: usize = 4;

/// The factor of each edge into a state, from its own on, and then what its total starts from.
type Terms = [Pack; WIDEST + 1];

/// A forward sweep in frames, which keeps no α.
pub(crate) struct Frames<'a> {
    shape: Shape,
    band: Matrix<'a>,
    /// The steps that the next frames are expected to last.
    steps: usize,
}

impl<'a> Frames<'a> {
    /// Nothing unless they suit the wide rows of a shape, and their matrix.
    pub(crate) fn new(shape: Shape, band: Matrix<'a>) -> Option<Self> {
        let suits = (shape.layout, shape.paths) == (Layout::Lanes, Paths::All)
            && matches!(band.form, Form::Band2 | Form::Band3);
        suits.then_some(Self { shape, band, steps: 8 * FEWEST_STEPS })
    }

    /// The scratch space that a sweep needs.
    pub(crate) fn scratch(shape: Shape) -> usize {
        (WIDEST + 3) * (shape.packs() + 1)
    }

    /// Takes a wide `prior` through plain weights, as [`Forward`](super::Forward) would, for as long
    /// as frames last. Gives the number of steps.
    pub(crate) fn sweep(
        &mut self,
        b: (&[Pack], usize),
        prior: &mut [Pack],
        scratch: &mut [Pack],
    ) -> usize {
        let shape = self.shape;
        vectorised!(shape.instructions, simd => self.sweep_on(simd, b, prior, scratch))
    }

    #[inline(always)]
    fn sweep_on<S: Simd>(
        &mut self,
        simd: S,
        b: (&[Pack], usize),
        prior: &mut [Pack],
        scratch: &mut [Pack],
    ) -> usize {
        let shape = self.shape;
        macro_rules! of_size {
            ($diagonals:literal: $($packs:literal)*) => {
                match shape.packs() {
                    $($packs if const { largest_size::<S>(false) >= $packs } => {
                        self.sweep_sized::<S, $packs, $diagonals>(Access { simd, shape }, b, prior, scratch)
                    })*
                    _ => self.sweep_sized::<S, 0, $diagonals>(Access { simd, shape }, b, prior, scratch),
                }
            };
        }
        if self.band.form == Form::Band2 {
            of_size!(2: 2 3 4 5 6 7 8)
        } else {
            of_size!(3: 3 4 5 6)
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn sweep_sized<S: Simd, const PACKS: usize, const DIAGONALS: usize>(
        &mut self,
        access: Access<S, false, PACKS>,
        (b, stride): (&[Pack], usize),
        prior: &mut [Pack],
        scratch: &mut [Pack],
    ) -> usize {
        let (packs, len, mut done) = (access.packs(), b.len() / stride, 0);
        let (terms, rows) = scratch.split_at_mut((WIDEST + 1) * packs);
        // Locals of known size can live in registers.
        let mut local = [[0.0; LANES]; 2 * (SMALL + 1)];
        let rows = if const { PACKS > 0 } { &mut local } else { rows };
        let (terms, (row, alpha)) =
            (terms.as_chunks_mut().0, rows[..2 * (packs + 1)].split_at_mut(packs + 1));
        assert!(stride > packs);
        while done < len {
            let steps = self.steps.min(len - done);
            let band = Band::<DIAGONALS, false>(self.band.floats);
            let Some(mut framed) = Framed::new(access, band, prior, row, terms) else { break };
            for b in b[done * stride..][..steps * stride].chunks_exact(stride) {
                recursion::forward(&mut framed, |_| Some(&*terms), [b], row, alpha);
            }
            if (framed.least.simd_ge(FLOOR) & framed.sum.simd_le(CEILING)).all_true() {
                framed.unframe(row, prior);
                // Twice the steps would have fallen less than to the floor.
                if steps == self.steps && framed.least.simd_ge(power_of_two(FRESH / 4)).all_true() {
                    self.steps *= 2;
                }
                done += steps;
            } else if steps >= 2 * FEWEST_STEPS {
                self.steps = steps / 2;
            } else {
                break;
            }
        }
        done
    }
}

struct Framed<S: Simd, const PACKS: usize, const DIAGONALS: usize> {
    access: Access<S, false, PACKS>,
    /// The least of the values so far.
    least: Vector<S>,
    /// Their sum, which unlike a maximum cannot lose a NaN.
    sum: Vector<S>,
}

impl<S: Simd, const PACKS: usize, const DIAGONALS: usize> Framed<S, PACKS, DIAGONALS> {
    /// Takes the exponents of a `wide` row as its frames, and writes the `row` and `terms` in them.
    /// Gives nothing if an edge is too large for a float, as one into a zero is.
    #[inline(always)]
    fn new(
        access: Access<S, false, PACKS>,
        band: Band<'_, DIAGONALS, false>,
        wide: &[Pack],
        row: &mut [Pack],
        terms: &mut [Terms],
    ) -> Option<Self> {
        let ((mantissas, frames), packs) = (access.planes(wide), access.packs());
        let (fresh, mut highest) = (access.splat(power_of_two(FRESH)), access.splat(0.0));
        for (pack, terms) in terms[..packs].iter_mut().enumerate() {
            // A zero has the frame −∞, so any float can stand for it, and one in range does.
            let frame = access.load(&frames[pack]);
            let is_zero = frame.simd_eq(f64::NEG_INFINITY);
            row[pack] = *is_zero.select(fresh, access.load(&mantissas[pack]) * fresh);
            terms[WIDEST] = *is_zero.select(fresh, access.splat(SEED));
            for (diagonal, out) in terms[..DIAGONALS].iter_mut().enumerate() {
                let (_, mantissa) = band.term(access, frames, (pack, diagonal), 0);
                let (source, raised) = band.term(access, frames, (pack, diagonal), 1);
                // Between zeros the exponent is NaN, which `narrow` drops.
                let exponent = source - frame + raised;
                *out = *narrow(mantissa, exponent, 0.0, LOWEST_EDGE);
                highest = exponent.simd_gt(highest).select(exponent, highest);
            }
        }
        row[packs] = wide[2 * packs];
        highest.simd_le(-LOWEST_EDGE).all_true().then_some(Self {
            access,
            least: fresh,
            sum: fresh,
        })
    }

    /// Writes a row to the `wide` one whose frames it is in.
    #[inline(always)]
    fn unframe(&self, row: &[Pack], wide: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        wide[2 * packs] = row[packs];
        let (mantissas, frames) = access.planes_mut(wide);
        for pack in 0..packs {
            let (mantissa, exponent) = widen(access.load(&row[pack]), (-FRESH).into());
            (mantissas[pack], frames[pack]) = (*mantissa, *(access.load(&frames[pack]) + exponent));
        }
    }
}

impl<S: Simd, const PACKS: usize, const DIAGONALS: usize> Algebra for Framed<S, PACKS, DIAGONALS> {
    type Cell = Pack;
    type Matrix<'m> = &'m [Terms];

    #[inline(always)]
    fn width(&self) -> usize {
        self.access.packs() + 1
    }

    #[inline(always)]
    fn multiply(&mut self, left: &[Pack], right: &[Pack], out: &mut [Pack]) {
        multiply(self.access, left, right, out);
    }

    #[inline(always)]
    fn propagate(&mut self, row: &[Pack], terms: &[Terms], out: &mut [Pack]) {
        let (access, packs) = (self.access, self.access.packs());
        let (row, out, terms) = (&row[..=packs], &mut out[..=packs], &terms[..packs]);
        // The band goes round, so the last states come before the first.
        let mut before = [access.load(&row[packs - 1]), access.load(&row[packs.saturating_sub(2)])];
        let (mut least, mut sum) = (before[0], before[0]);
        for pack in 0..packs {
            let (own, terms) = (access.load(&row[pack]), &terms[pack]);
            let mut total = access.load(&terms[WIDEST]);
            for diagonal in 1..DIAGONALS {
                total = before[diagonal - 1].mul_add(access.load(&terms[diagonal]), total);
            }
            total = own.mul_add(access.load(&terms[0]), total);
            (out[pack], before) = (*total, [own, before[0]]);
            (least, sum) = if pack == 0 { (total, total) } else { (least.min(total), sum + total) };
        }
        (out[packs], self.least, self.sum) = (row[packs], self.least.min(least), self.sum + sum);
    }
}
