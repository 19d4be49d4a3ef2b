//! The recursions, compiled for each algebra and for the smallest sizes.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::{Access, Matrix, maxima, plain, product, sums};
use crate::engine::vector::pack::{LANES, Pack, load};
use crate::engine::vector::shape::{Layout, Paths, Shape};
use crate::engine::vector::vectorised;
use crate::recursion::{self, Algebra};

/// The most packs in a plane for which the recursions are compiled specially.
const SMALL: usize = 8;

/// An algebra of rows of packs.
pub(crate) trait PackAlgebra: for<'m> Algebra<Cell = Pack, Matrix<'m> = Matrix<'m>> {}

impl<A: for<'m> Algebra<Cell = Pack, Matrix<'m> = Matrix<'m>>> PackAlgebra for A {}

/// A recursion over a block of steps, to be run in whichever algebra suits a shape.
pub(crate) trait Sweep: Sized {
    /// Whether best paths spend enough time in it to compile it for each small size.
    const DECODES: bool;

    fn matrix(&self) -> Matrix<'_>;

    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, simd: S, algebra: &mut A);

    /// Says whether every value stayed in range, as it does unless the rows are plain. `plane` is
    /// scratch space for one plane.
    fn run(self, shape: Shape, plane: &mut [Pack]) -> bool {
        vectorised!(shape.instructions, simd => run_on(simd, self, shape, plane))
    }
}

/// The most packs in a plane that the registers can hold.
const fn largest_size<S: Simd>() -> usize {
    if S::f64s::LEN > 2 { S::f64s::LEN } else { 0 }
}

/// Picks a size that is known when compiling, where the registers can hold such a row.
#[inline(always)]
fn run_on<S: Simd, W: Sweep>(simd: S, sweep: W, shape: Shape, plane: &mut [Pack]) -> bool {
    let narrow_rows = shape.width() == shape.packs() + 1;
    macro_rules! in_lanes {
        ($($packs:literal)*) => {
            match shape.packs() {
                $($packs if const { largest_size::<S>() >= $packs }
                    && (narrow_rows || $packs <= product::NARROW) => {
                    run_sized(Access::<S, false, $packs> { simd, shape }, sweep, plane)
                })*
                _ => run_sized(Access::<S, false> { simd, shape }, sweep, plane),
            }
        };
    }
    let sized =
        (W::DECODES || shape.paths == Paths::All) && (sweep.matrix().is_dense() || !narrow_rows);
    match (shape.layout, shape.packs()) {
        (Layout::Lanes, _) if sized => in_lanes!(2 3 4 5 6 7 8),
        (Layout::Lanes, _) => run_sized(Access::<S, false> { simd, shape }, sweep, plane),
        (Layout::Single, 1) if sized && const { largest_size::<S>() > 0 } => {
            run_sized(Access::<S, true, 1> { simd, shape }, sweep, plane)
        }
        (Layout::Single, 2) if sized && narrow_rows && const { largest_size::<S>() > 0 } => {
            run_sized(Access::<S, true, 2> { simd, shape }, sweep, plane)
        }
        (Layout::Single, _) => run_sized(Access::<S, true> { simd, shape }, sweep, plane),
    }
}

#[inline(never)]
fn run_sized<S: Simd, W: Sweep, const SINGLE: bool, const PACKS: usize>(
    access: Access<S, SINGLE, PACKS>,
    sweep: W,
    plane: &mut [Pack],
) -> bool {
    access.simd.vectorize(
        #[inline(always)]
        move || {
            // A local of known size can live in registers.
            let mut local = [[0.0; LANES]; PACKS];
            let aligned = if PACKS > 0 { &mut local } else { plane };
            match access.shape.paths {
                Paths::All if access.shape.plain => {
                    let mut plain = plain::Plain::new(access, aligned);
                    sweep.sweep::<_, _, PACKS>(access.simd, &mut plain);
                    return !plain.broken;
                }
                Paths::All if const { PACKS <= if SINGLE { 1 } else { product::NARROW } } => {
                    sweep.sweep::<_, _, PACKS>(access.simd, &mut sums::Sums { access, aligned })
                }
                Paths::Best if const { PACKS == 0 || W::DECODES } => sweep
                    .sweep::<_, _, PACKS>(access.simd, &mut maxima::Maxima::new(access, aligned)),
                _ => unreachable!("this algebra is not compiled for this size"),
            }
            true
        },
    )
}

/// The arguments of [`recursion::forward`], where only the first `moves` steps have a next. Where
/// `alpha` has fewer rows than `b`, they are written over and over.
pub(crate) struct Forward<'a> {
    pub(crate) a: Matrix<'a>,
    pub(crate) moves: usize,
    pub(crate) b: &'a [Pack],
    pub(crate) prior: &'a mut [Pack],
    pub(crate) alpha: &'a mut [Pack],
}

impl Sweep for Forward<'_> {
    const DECODES: bool = true;

    #[inline(always)]
    fn matrix(&self) -> Matrix<'_> {
        self.a
    }

    #[inline(always)]
    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, _: S, algebra: &mut A) {
        let width = algebra.width();
        let (mut local, mut moves) = ([[0.0; LANES]; SMALL + 1], self.moves);
        let prior = if PACKS > 0 {
            local[..width].copy_from_slice(&self.prior[..width]);
            &mut local[..width]
        } else {
            &mut *self.prior
        };
        let rows = self.alpha.len() / width;
        for b in self.b.chunks(self.alpha.len()) {
            recursion::forward(algebra, |t| (t < moves).then_some(self.a), b, prior, self.alpha);
            moves = moves.saturating_sub(rows);
        }
        if PACKS > 0 {
            self.prior[..width].copy_from_slice(&local[..width]);
        }
    }
}

/// The arguments of [`recursion::backward`]. Each lane's sequence ends at its step in `last`,
/// with its β in `end`.
pub(crate) struct Backward<'a> {
    pub(crate) a_back: Matrix<'a>,
    pub(crate) moves: usize,
    pub(crate) last: [usize; LANES],
    pub(crate) end: &'a [Pack],
    pub(crate) b: &'a [Pack],
    pub(crate) beta: &'a mut [Pack],
    pub(crate) onward: &'a mut [Pack],
}

impl Sweep for Backward<'_> {
    const DECODES: bool = false;

    #[inline(always)]
    fn matrix(&self) -> Matrix<'_> {
        self.a_back
    }

    #[inline(always)]
    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, simd: S, algebra: &mut A) {
        let first_end = self.last.into_iter().fold(usize::MAX, usize::min);
        let (last, end) =
            (u64x8::from_fn(simd, |lane| self.last[lane] as u64), &self.end[..algebra.width()]);
        recursion::backward(
            algebra,
            // Small rows stay in registers if no step differs, which is worth one needless product.
            |t| (PACKS > 0 || t < self.moves).then_some(self.a_back),
            #[inline(always)]
            |t, beta| {
                if t >= first_end {
                    let ends = last.simd_eq(t as u64);
                    for (beta, end) in beta.iter_mut().zip(end) {
                        *beta = *ends.select(load(simd, end), load(simd, beta));
                    }
                }
            },
            self.b,
            self.beta,
            self.onward,
        );
    }
}
