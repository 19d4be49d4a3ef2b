//! Special functions, in forms that keep their digits at large arguments.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::number::maximise::peak;
use crate::number::special::{ASYMPTOTIC, digamma_remainder, excess_over_log, polynomial};
use crate::number::{Precision, Real};

/// ln k!, for the counts that are commonest.
static LOG_FACTORIALS: LazyLock<[f64; 1024]> =
    LazyLock::new(|| std::array::from_fn(|k| libm::lgamma(k as f64 + 1.0)));

/// ln k!
#[inline(always)]
pub(super) fn log_factorial(k: u32) -> f64 {
    #[cold]
    fn large(k: f64) -> f64 {
        stirling(&k) + k * (k.ln() - 1.0)
    }
    LOG_FACTORIALS.get(k as usize).copied().unwrap_or_else(|| large(k.into()))
}

/// ln x! − (x ln x − x), for x ≥ 0: the small part of a log-factorial.
pub(super) fn stirling<T: Real>(x: &T) -> T {
    if x.is_zero() {
        return T::zero();
    }
    let float = x.to_f64();
    if T::PRECISION != Precision::Rounded || float < ASYMPTOTIC {
        return x.plus(&T::one()).ln_gamma().minus(&x.times(&x.ln().minus(&T::one())));
    }
    let series = [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0];
    T::from_f64(0.5 * (TAU.ln() + float.ln()) + polynomial(&series, float.powi(-2)) / float)
}

/// r − 1 − ln r, for the ratio r = `to / from` of two positive numbers. The caller gives
/// `gap = to − from`, which it can often find with no cancellation.
pub(super) fn divergence<T: Real>(from: &T, to: &T, gap: &T) -> T {
    let (excess, ratio) = (gap.over(from), to.over(from));
    if T::PRECISION == Precision::Rounded && excess.to_f64().abs() < 0.5 {
        return T::from_f64(excess_over_log(excess.to_f64()));
    }
    excess.minus(&if ratio.to_f64().is_normal() { ratio.ln() } else { to.ln().minus(&from.ln()) })
}

/// The logarithm of mᵏ e⁻ᵐ / k!, given `gap = m − k`. The mean m is above 0 unless k is 0.
///
/// This is Loader's saddle-point form, in which no large terms cancel. The other counts'
/// probabilities are ratios of it.
pub(super) fn log_poisson<T: Real>(count: &T, mean: &T, gap: &T) -> T {
    if count.is_zero() {
        return -mean.clone();
    }
    -stirling(count).plus(&count.times(&divergence(count, mean, gap)))
}

/// The expected [`divergence`] of a gamma variable from its mean: ln a − ψ(a), for the shape a.
pub(super) fn gamma_divergence(shape: f64) -> f64 {
    0.5 / shape + digamma_remainder(shape)
}

/// The inverse of [`gamma_divergence`], which is the likeliest shape for a mean divergence.
pub(super) fn gamma_shape(divergence: f64) -> f64 {
    let slope = |log: f64| gamma_divergence(log.exp()) / divergence - 1.0;
    peak(slope, (-divergence.ln()).clamp(-700.0, 700.0), -700.0..=700.0).exp()
}
