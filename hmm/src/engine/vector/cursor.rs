//! The forward recursion of one sequence, a step at a time.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::algebra::{Access, Direction, Forward, Matrix, Sums, Sweep};
use super::pack::{LANES, Pack};
use super::passes::weigh_logarithms;
use super::shape::{Layout, Paths};
use super::{VectorEngine, vectorised};
use crate::Result;
use crate::engine::Density;
use crate::error::error;
use crate::number::Wide;
use crate::recursion::forward;

/// α and the prior of the next step, with room to weigh that step.
#[derive(Clone, Debug)]
pub struct Cursor {
    alpha: Vec<Pack>,
    prior: Vec<Pack>,
    weights: Vec<Pack>,
    plane: Vec<Pack>,
}

impl Cursor {
    pub(crate) fn new(engine: &VectorEngine, alpha: Option<&[Wide]>) -> Self {
        let (shape, start) = (
            engine.shape(Layout::Single, Paths::All),
            &engine.prepared(Layout::Single, Paths::All).start,
        );
        let mut weights = shape.repeated(&vec![1.0; shape.states]);
        weights.resize(shape.width() + shape.packs(), [0.0; LANES]);
        let plane = vec![[0.0; LANES]; shape.packs()];
        let mut cursor = Self { alpha: start.clone(), prior: start.clone(), weights, plane };
        if let Some([numerators @ .., denominator]) = alpha {
            let (mantissa, exponent) = denominator.parts();
            let rest = Wide::from(2.0 * mantissa);
            shape.write(&mut cursor.prior, 0, numerators.iter().map(|&numerator| numerator / rest));
            cursor.prior[shape.width() - 1] = [1.0 - exponent; LANES];
            let a = engine.prepared(Layout::Single, Paths::All).matrix(Direction::Forward, false);
            let Self { alpha, prior, weights, plane } = &mut cursor;
            Forward { a, moves: 1, b: (&weights[..shape.width()], shape.width()), prior, alpha }
                .run(shape, plane);
        }
        cursor
    }

    #[inline]
    pub(crate) fn advance(
        &mut self,
        engine: &VectorEngine,
        densities: &[Density<f64>],
    ) -> Result<bool> {
        let shape = engine.shape(Layout::Single, Paths::All);
        let a = engine.prepared(Layout::Single, Paths::All).matrix(Direction::Forward, false);
        let Self { alpha, prior, weights, plane } = self;
        let outcome = vectorised!(shape.instructions, simd, LONG => { if LONG && shape.packs() == 1 {
                // Locals of known size can live in registers.
                let scratch = (&mut [[0.0; LANES]; 4][..], &mut [[0.0; LANES]][..]);
                step(Access::<_, true, 1> { simd, shape }, a, densities, (prior, alpha), scratch)
            } else {
                step(Access::<_, true> { simd, shape }, a, densities, (prior, alpha), (weights, plane))
            }
        });
        outcome.ok_or_else(|| error!(Observation, "a density is negative or not finite; correct the family, or leave the observation out"))
    }

    /// A state's numerator or, one past the last state, the denominator.
    #[inline]
    pub(crate) fn alpha(&self, engine: &VectorEngine, state: usize) -> Wide {
        let shape = engine.shape(Layout::Single, Paths::All);
        if state < shape.states {
            shape.get(&self.alpha, 0, state)
        } else {
            Wide::from_parts(1.0, -self.alpha[shape.width() - 1][0])
        }
    }
}

/// Takes a step unless it is impossible, and says which. Invalid densities give nothing.
#[inline(always)]
fn step<S: Simd, const PACKS: usize>(
    access: Access<S, true, PACKS>,
    a: Matrix<'_>,
    densities: &[Density<f64>],
    (prior, alpha): (&mut [Pack], &mut [Pack]),
    (weights, plane): (&mut [Pack], &mut [Pack]),
) -> Option<bool> {
    let width = 2 * access.packs() + 1;
    let (prior, alpha, plane) =
        (&mut prior[..width], &mut alpha[..width], &mut plane[..access.packs()]);
    // Each weight is a factor times 2 to a power.
    let (weights, factors) = weights[..width + access.packs()].split_at_mut(width);
    let lanes = access.load(&std::array::from_fn(|lane| lane as f64));
    for (pack, (powers, densities)) in plane.iter_mut().zip(densities.chunks(LANES)).enumerate() {
        let (mut factor, mut power) = (access.splat(1.0), access.splat(f64::NEG_INFINITY));
        for (lane, density) in densities.iter().enumerate() {
            let here = lanes.simd_eq(lane as f64);
            match density {
                Density::Log(log) => power = here.select(access.splat(log * LOG2_E), power),
                Density::Value(value) => {
                    let (mantissa, exponent) = value.parts();
                    (factor, power) = (
                        here.select(access.splat(mantissa), factor),
                        here.select(access.splat(exponent), power),
                    );
                }
            }
        }
        if (power.simd_lt(f64::INFINITY) & factor.simd_ge(0.0)).any_false() {
            return None;
        }
        (*powers, factors[pack]) = (*power, *factor);
    }
    weigh_logarithms(access, plane, weights);
    for (mantissa, factor) in weights.iter_mut().zip(&*factors) {
        *mantissa = *(access.load(mantissa) * access.load(factor));
    }
    let mut possible = false;
    for (prior, weight) in access.planes(prior).1.iter().zip(access.planes(weights).1) {
        possible |=
            (access.load(prior) + access.load(weight)).simd_gt(f64::NEG_INFINITY).any_true();
    }
    if const { PACKS > 0 } && possible {
        forward(
            &mut Sums::<_, _, _, false>::new(access, plane),
            #[inline(always)]
            |_| Some(&a),
            [&*weights],
            prior,
            alpha,
        );
    } else if const { PACKS == 0 } && possible {
        Forward { a, moves: 1, b: (weights, width), prior, alpha }.run(access.shape, plane);
    }
    Some(possible)
}
