//! Reading rows and matrices in either layout.

use fearless_simd::prelude::*;

use crate::engine::vector::pack::{LANES, Pack, Vector, load, splat};
use crate::engine::vector::shape::Shape;

/// How a layout reads rows and matrices. `PACKS` is the size of a plane, or 0 to find it at run time.
#[derive(Clone, Copy)]
pub(crate) struct Access<S, const SINGLE: bool, const PACKS: usize = 0> {
    pub(crate) simd: S,
    pub(crate) shape: Shape,
}

impl<S: Simd, const SINGLE: bool, const PACKS: usize> Access<S, SINGLE, PACKS> {
    /// The floats that one entry of a matrix takes.
    pub(super) const ENTRY: usize = if SINGLE { LANES } else { 1 };

    #[inline(always)]
    pub(crate) fn packs(self) -> usize {
        match (PACKS, SINGLE) {
            (0, true) => self.shape.states.div_ceil(LANES),
            (0, false) => self.shape.states,
            _ => PACKS,
        }
    }

    #[inline(always)]
    pub(crate) fn is_single(self) -> bool {
        SINGLE
    }

    #[inline(always)]
    pub(crate) fn load(self, pack: &Pack) -> Vector<S> {
        load(self.simd, pack)
    }

    #[inline(always)]
    pub(crate) fn splat(self, value: f64) -> Vector<S> {
        splat(self.simd, value)
    }

    /// One entry of a matrix: from a state to a pack of states.
    #[inline(always)]
    pub(crate) fn entry(self, entries: &[f64], index: usize) -> Vector<S> {
        if SINGLE { self.load(&entries.as_chunks().0[index]) } else { self.splat(entries[index]) }
    }

    /// Finishes a sum over packs, so that each float has that of its whole sequence.
    #[inline(always)]
    pub(crate) fn finish_sum(self, sum: Vector<S>) -> Vector<S> {
        if SINGLE { self.splat(sum.reduce_sum()) } else { sum }
    }

    /// Each sequence's largest value in a plane. It is finite, so that it can be taken from −∞.
    #[inline(always)]
    pub(crate) fn top(self, plane: &[Pack]) -> Vector<S> {
        self.finish_max(self.max_of_packs(plane))
    }

    /// As [`top`](Self::top), for a plane whose packs `value` gives.
    #[inline(always)]
    pub(crate) fn top_of(self, value: impl Fn(usize) -> Vector<S>) -> Vector<S> {
        self.finish_max(self.max_of(value))
    }

    /// Whether each sequence's [`top`](Self::top) is within `limit` of zero.
    #[inline(always)]
    pub(crate) fn is_near(self, plane: &[Pack], limit: f64) -> bool {
        let high = self.max_of_packs(plane);
        if SINGLE {
            high.simd_ge(-limit).any_true() && high.simd_le(limit).all_true()
        } else {
            high.abs().simd_le(limit).all_true()
        }
    }

    #[inline(always)]
    fn finish_max(self, top: Vector<S>) -> Vector<S> {
        if SINGLE { self.splat(top.reduce_max()) } else { top }.max(f64::MIN)
    }

    #[inline(always)]
    fn max_of_packs(self, plane: &[Pack]) -> Vector<S> {
        let plane = &plane[..self.packs()];
        self.max_of(
            #[inline(always)]
            |pack| self.load(&plane[pack]),
        )
    }

    #[inline(always)]
    fn max_of(self, value: impl Fn(usize) -> Vector<S>) -> Vector<S> {
        let (mut top, mut pack) = (value(0), 1);
        // Four at a time, so that each maximum does not wait for the last.
        while pack + 4 <= self.packs() {
            top =
                top.max(value(pack).max(value(pack + 1)).max(value(pack + 2).max(value(pack + 3))));
            pack += 4;
        }
        for pack in pack..self.packs() {
            top = top.max(value(pack));
        }
        top
    }

    /// The mantissas and exponents of a row of sums.
    #[inline(always)]
    pub(crate) fn planes(self, row: &[Pack]) -> (&[Pack], &[Pack]) {
        let (mantissas, rest) = row.split_at(self.packs());
        (mantissas, &rest[..self.packs()])
    }

    #[inline(always)]
    pub(crate) fn planes_mut(self, row: &mut [Pack]) -> (&mut [Pack], &mut [Pack]) {
        let (mantissas, rest) = row.split_at_mut(self.packs());
        (mantissas, &mut rest[..self.packs()])
    }

    #[inline(always)]
    pub(super) fn any_size(self) -> Access<S, SINGLE> {
        Access { simd: self.simd, shape: self.shape }
    }
}

/// `with_access!(shape, access => expression)` runs the expression for a shape's instructions and
/// layout.
macro_rules! with_access {
    ($shape:expr, $access:ident => $body:expr) => {
        $crate::engine::vector::algebra::with_sized_access!(@ $shape, $access => $body, ; false true)
    };
}
pub(crate) use with_access;

/// As `with_access!`, and compiled again for the fewest states, where loops would cost the most.
macro_rules! with_sized_access {
    ($shape:expr, $access:ident => $body:expr) => {
        $crate::engine::vector::algebra::with_sized_access!(@ $shape, $access => $body, (false 2) (false 3) (false 4) (true 1); false true)
    };
    // The layouts and sizes to compile, and then the layouts to compile for any size.
    (@ $shape:expr, $access:ident => $body:expr, $(($single:literal $packs:literal))*; $($any:literal)+) => {{
        use $crate::engine::vector::{algebra::Access, shape::Layout, vectorised};
        let shape = $shape;
        vectorised!(shape.instructions, simd, LONG => {
            match (shape.layout == Layout::Single, shape.packs()) {
                $(($single, $packs) if LONG => {
                    let $access = Access::<_, $single, $packs> { simd, shape };
                    $body
                })*
                $(($any, _) => {
                    let $access = Access::<_, $any> { simd, shape };
                    $body
                })+
                #[allow(unreachable_patterns)]
                _ => unreachable!("this is not compiled for this layout"),
            }
        })
    }};
}
pub(crate) use with_sized_access;

/// The same for a shape that is known to be in lanes.
macro_rules! with_sized_lanes {
    ($shape:expr, $access:ident => $body:expr) => {
        $crate::engine::vector::algebra::with_sized_access!(@ $shape, $access => $body, (false 2) (false 3) (false 4); false)
    };
}
pub(crate) use with_sized_lanes;
