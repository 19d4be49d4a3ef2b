//! The recursions, compiled for each algebra and for the smallest sizes.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::matrix::Form;
use super::{Access, Matrix, maxima, plain, product, sums};
use crate::engine::vector::pack::{LANES, Pack, align_stack, load, parts};
use crate::engine::vector::shape::{Layout, Paths, Shape};
use crate::engine::vector::vectorised;
use crate::recursion::{self, Algebra};

/// The most packs in a plane for which the recursions are compiled specially.
pub(super) const SMALL: usize = 8;

/// The packs in a wide row of that size.
pub(super) const SMALL_ROW: usize = 2 * SMALL + 1;

/// An algebra of rows of packs.
pub(crate) trait PackAlgebra:
    for<'m> Algebra<Cell = Pack, Matrix<'m> = &'m Matrix<'m>>
{
}

impl<A: for<'m> Algebra<Cell = Pack, Matrix<'m> = &'m Matrix<'m>>> PackAlgebra for A {}

/// A recursion over a block of steps, to be run in whichever algebra suits a shape.
pub(crate) trait Sweep<const BACK: bool>: Sized {
    fn matrix(&self) -> Matrix<'_>;

    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, simd: S, algebra: &mut A);

    /// Says whether every value stayed in range, as it does unless the rows are plain. `plane` is
    /// scratch space for one plane.
    fn run(self, shape: Shape, plane: &mut [Pack]) -> bool {
        vectorised!(shape.instructions, simd => run_on(simd, self, shape, plane))
    }
}

/// The most packs in a plane that gain from a size of their own.
pub(super) const fn largest_size<S: Simd>(single: bool) -> usize {
    match S::f64s::LEN {
        ..=2 => 0,
        floats if single => floats / 2,
        _ => SMALL,
    }
}

/// Picks a size that is known when compiling, where there is one.
#[inline(always)]
fn run_on<S: Simd, const BACK: bool>(
    simd: S,
    sweep: impl Sweep<BACK>,
    shape: Shape,
    plane: &mut [Pack],
) -> bool {
    let is_wide = shape.width() > shape.packs() + 1;
    // The most packs of lanes, and of a single sequence, that this algebra and matrix have sizes for.
    let (most_in_lanes, most_alone) = match sweep.matrix().form {
        // Best paths spend little time going back.
        _ if BACK && shape.paths == Paths::Best => (0, 0),
        Form::Dense if is_wide => (product::NARROW, 1),
        Form::Dense => (SMALL, 3),
        Form::Band2 | Form::Band3 if !shape.plain => (SMALL, 3),
        Form::Padded if is_wide => (0, 1),
        _ => (0, 0),
    };
    macro_rules! of_size {
        ($single:literal, $most:ident: $($packs:literal)*) => {
            match shape.packs() {
                $($packs if const { largest_size::<S>($single) >= $packs }
                    && $packs <= $most => {
                    run_sized(Access::<S, $single, $packs> { simd, shape }, sweep, plane)
                })*
                _ => run_sized(Access::<S, $single> { simd, shape }, sweep, plane),
            }
        };
    }
    match shape.layout {
        Layout::Lanes => of_size!(false, most_in_lanes: 2 3 4 5 6 7 8),
        Layout::Single => of_size!(true, most_alone: 1 2 3),
    }
}

#[inline(never)]
fn run_sized<S: Simd, const SINGLE: bool, const PACKS: usize, const BACK: bool>(
    access: Access<S, SINGLE, PACKS>,
    sweep: impl Sweep<BACK>,
    plane: &mut [Pack],
) -> bool {
    access.simd.vectorize(
        #[inline(always)]
        move || {
            align_stack();
            // A local of known size can live in registers.
            let mut local = [[0.0; LANES]; PACKS];
            let aligned = if const { PACKS > 0 } { &mut local } else { plane };
            match access.shape.paths {
                Paths::All if access.shape.plain => {
                    let mut plain = plain::Plain::<_, _, _, BACK>::new(access, aligned);
                    sweep.sweep::<_, _, PACKS>(access.simd, &mut plain);
                    return !plain.broken;
                }
                Paths::All => {
                    let mut sums = sums::Sums::<_, _, _, BACK>::new(access, aligned);
                    sweep.sweep::<_, _, PACKS>(access.simd, &mut sums)
                }
                Paths::Best if const { PACKS == 0 || !BACK } => {
                    let mut maxima = maxima::Maxima::<_, _, _, BACK>::new(access, aligned);
                    sweep.sweep::<_, _, PACKS>(access.simd, &mut maxima)
                }
                _ => unreachable!("this algebra is not compiled for this size"),
            }
            true
        },
    )
}

/// The arguments of [`recursion::forward`]. Where `alpha` has fewer rows than there are moves, they
/// are written over and over.
pub(crate) struct Forward<'a> {
    pub(crate) a: Matrix<'a>,
    /// The steps that have a next. One more may follow them.
    pub(crate) moves: usize,
    /// The rows of weights, and the width of each. Of wider rows than α's, the last states count.
    pub(crate) b: (&'a [Pack], usize),
    pub(crate) prior: &'a mut [Pack],
    pub(crate) alpha: &'a mut [Pack],
}

impl Sweep<false> for Forward<'_> {
    #[inline(always)]
    fn matrix(&self) -> Matrix<'_> {
        self.a
    }

    #[inline(always)]
    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, _: S, algebra: &mut A) {
        let width = algebra.width();
        let mut local = [[0.0; LANES]; SMALL_ROW];
        let prior = if const { PACKS > 0 } {
            local[..width].copy_from_slice(&self.prior[..width]);
            &mut local[..width]
        } else {
            &mut *self.prior
        };
        let (rows, (mut b, stride), mut moves) = (self.alpha.len() / width, self.b, self.moves);
        assert!(stride >= width);
        while moves > 0 {
            let (steps, weights);
            (steps, moves) = (rows.min(moves), moves.saturating_sub(rows));
            (weights, b) = b.split_at(steps * stride);
            recursion::forward(
                algebra,
                |_| Some(&self.a),
                weights.chunks_exact(stride),
                prior,
                self.alpha,
            );
        }
        // The last step goes apart, so that the others need not ask whether they are the last.
        if !b.is_empty() {
            recursion::forward(
                algebra,
                |_| None,
                [b],
                prior,
                &mut self.alpha[self.moves * width..],
            );
        }
        if const { PACKS > 0 } {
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

impl Sweep<true> for Backward<'_> {
    #[inline(always)]
    fn matrix(&self) -> Matrix<'_> {
        self.a_back
    }

    #[inline(always)]
    fn sweep<S: Simd, A: PackAlgebra, const PACKS: usize>(self, simd: S, algebra: &mut A) {
        let width = algebra.width();
        let first_end = self.last.into_iter().fold(usize::MAX, usize::min);
        let (last, end) = (u64x8::from_fn(simd, |lane| self.last[lane] as u64), &self.end[..width]);
        let end = std::convert::identity(
            #[inline(always)]
            |t: usize, beta: &mut [Pack]| {
                if t >= first_end {
                    let ends = last.simd_eq(t as u64);
                    for (beta, end) in beta.iter_mut().zip(end) {
                        *beta = *ends.select(load(simd, end), load(simd, beta));
                    }
                }
            },
        );
        // With shorter registers, only the smallest rows can stay in them.
        if const { PACKS == 0 } || parts::<S>() > 1 && width > 5 {
            let a_back = |t| (t < self.moves).then_some(&self.a_back);
            return recursion::backward(algebra, a_back, end, self.b, self.beta, self.onward);
        }
        // Small rows stay in registers if no step differs, which is worth one needless product.
        let (mut beta, mut onward) = ([[0.0; LANES]; SMALL_ROW], [[0.0; LANES]; 2 * SMALL_ROW]);
        let (beta, onward) = (&mut beta[..width], &mut onward[..2 * width]);
        onward[..width].copy_from_slice(&self.onward[self.b.len()..][..width]);
        let rows = self.beta.chunks_exact_mut(width).zip(self.onward.chunks_exact_mut(width));
        for (t, (b, rows)) in self.b.chunks_exact(width).zip(rows).enumerate().rev() {
            onward.copy_within(..width, width);
            recursion::backward(
                algebra,
                |_| Some(&self.a_back),
                #[inline(always)]
                |_, beta| end(t, beta),
                b,
                beta,
                onward,
            );
            rows.0.copy_from_slice(beta);
            rows.1.copy_from_slice(&onward[..width]);
        }
    }
}
