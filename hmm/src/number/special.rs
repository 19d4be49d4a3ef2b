//! The special functions of floats that `libm` lacks.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// From here the asymptotic series of ln Γ and ψ are good to the last bit.
pub(crate) const ASYMPTOTIC: f64 = 16.0;

/// From here those of I₀ and I₁ are.
const ASYMPTOTIC_BESSEL: f64 = 22.0;

/// A term below this share of its sum ends a series.
const NEGLIGIBLE: f64 = 1e-17;

/// Coefficients come lowest power first.
#[inline]
pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// x − ln(1 + x), for x from −½ to ½.
#[inline]
pub(crate) fn excess_over_log(x: f64) -> f64 {
    // ln(1 + x) = 2u + 2u³/3 + 2u⁵/5 + …, and x − 2u = xu.
    let u = x / (2.0 + x);
    let (square, fourth) = (u * u, (u * u) * (u * u));
    // Alternate terms in two sums, which the processor works on at once.
    let terms = |first: f64| std::array::from_fn::<_, 8, _>(|k| 2.0 / (first + 4.0 * k as f64));
    let series = polynomial(&terms(3.0), fourth) + square * polynomial(&terms(5.0), fourth);
    u * (x - square * series)
}

/// ln x − ψ(x) − 1/(2x), where ψ is the digamma function.
pub(crate) fn digamma_remainder(x: f64) -> f64 {
    // From ψ(x + 1) = ψ(x) + 1/x, in steps that are small beside the whole.
    let (mut far, mut steps) = (x, 0.0);
    while far < ASYMPTOTIC {
        let step = far.recip();
        let excess = if step < 0.5 { excess_over_log(step) } else { step - step.ln_1p() };
        far += 1.0;
        steps += excess - 0.5 * step / far;
    }
    let series =
        [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0];
    steps + polynomial(&series, far.powi(-2)) * far.powi(-2)
}

/// ln(I₀(x)·e⁻ˣ) and 1 − I₁(x)/I₀(x), for x ≥ 0. The second is minus the slope of the first.
pub(crate) fn bessel(x: f64) -> (f64, f64) {
    // Both sums leave out I₀'s first term, which is 1.
    let (mut term, mut sum, mut other, mut k) = (1.0, 0.0, 0.0, 0.0);
    if x < ASYMPTOTIC_BESSEL {
        while term > NEGLIGIBLE * sum {
            k += 1.0;
            term *= x / (2.0 * k) * (x / (2.0 * k));
            (sum, other) = (sum + term, other + term / (k + 1.0));
        }
        let log = if x < 1.0 { sum.ln_1p() - x } else { ((1.0 + sum) * (-x).exp()).ln() };
        return (log, 1.0 - x / 2.0 * (1.0 + other) / (1.0 + sum));
    }
    // The series of I₀ and of I₀ − I₁, times √(2πx)·e⁻ˣ.
    while term > NEGLIGIBLE * sum {
        k += 1.0;
        term *= (2.0 * k - 1.0) * (2.0 * k - 1.0) / (8.0 * k) / x;
        (sum, other) = (sum + term, other + term * 4.0 * k / (2.0 * k - 1.0));
    }
    (sum.ln_1p() - 0.5 * (TAU.ln() + x.ln()), other / (1.0 + sum))
}

/// P(Z > z) for a standard normal Z.
#[inline]
pub(crate) fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z * FRAC_1_SQRT_2)
}

/// The z ≥ 0 whose [`normal_tail`] is `tail`, which is at most ½.
pub(crate) fn normal_deviations(tail: f64) -> f64 {
    if tail <= 0.0 || tail >= 0.5 {
        return if tail <= 0.0 { f64::INFINITY } else { 0.0 };
    }
    // Hastings's approximation is within 5e-4, and each of Halley's steps cubes the error.
    let t = (-2.0 * tail.ln()).sqrt();
    let above = polynomial(&[2.515517, 0.802853, 0.010328], t);
    let guess = t - above / polynomial(&[1.0, 1.432788, 0.189269, 0.001308], t);
    (0..2).fold(guess, |z, _| {
        let excess = match tail > 0.25 {
            true => 0.5 - tail - 0.5 * libm::erf(z * FRAC_1_SQRT_2),
            false => normal_tail(z) - tail,
        };
        let step = excess / (-0.5 * z * z).exp() * TAU.sqrt();
        z + step / (1.0 - 0.5 * z * step)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Field, Interval, Real, Semiring};

    type Big = Interval<256>;

    /// From `low` to `high`, evenly in the logarithm.
    fn grid(low: f64, high: f64) -> impl Iterator<Item = f64> {
        (0..=150).map(move |k| (low.ln() + (high.ln() - low.ln()) * f64::from(k) / 150.0).exp())
    }

    fn slope(function: fn(&Big) -> Big, x: f64) -> Big {
        let (step, x) = (Big::from_f64(x * 1e-20), Big::from_f64(x));
        function(&x.plus(&step)).minus(&function(&x.minus(&step))).over(&step.plus(&step))
    }

    #[track_caller]
    fn assert_within(ulps: f64, ours: f64, truth: &Big, x: f64) {
        let error = Big::from_f64(ours).minus(truth).over(truth).to_f64().abs() / f64::EPSILON;
        assert!(error <= ulps || ours == truth.to_f64(), "{ours:e} is {error} ulp out at {x:e}");
    }

    #[test]
    fn the_excess_over_a_logarithm_keeps_its_digits() {
        for x in grid(1e-20, 0.5).chain(grid(0.1, 0.5)).flat_map(|x| [x, -x]) {
            let big = Big::from_f64(x);
            assert_within(2.0, excess_over_log(x), &big.minus(&big.ln_1p()), x);
        }
    }

    #[test]
    fn gamma_functions_keep_their_digits() {
        for x in grid(1e-9, 1e9).chain(grid(0.5, 20.0)) {
            let big = Big::from_f64(x);
            assert_within(3.0, Real::ln_gamma(&x), &big.ln_gamma(), x);
            // It is used beside 1/(2x).
            let truth = big.ln().minus(&slope(Big::ln_gamma, x));
            assert_within(3.0, 0.5 / x + digamma_remainder(x), &truth, x);
        }
    }

    #[test]
    fn bessel_functions_keep_their_digits() {
        for x in grid(1e-12, 1e30).chain(grid(0.3, 30.0)).chain([ASYMPTOTIC_BESSEL]) {
            let (log, variance) = bessel(x);
            assert_within(3.0, log, &Big::from_f64(x).ln_bessel_i0e(), x);
            // Short of the series, it is what a ratio near 1 − 1/(2x) leaves of 1.
            let ulps = if x < ASYMPTOTIC_BESSEL { 2.0 + 6.0 * x } else { 5.0 };
            assert_within(ulps, variance, &-slope(Big::ln_bessel_i0e, x), x);
        }
        assert_eq!(bessel(0.0), (0.0, 1.0));
    }

    #[test]
    fn normal_deviations_invert_the_tail() {
        for tail in grid(1e-300, 0.49).chain(grid(0.01, 0.49)) {
            let z = normal_deviations(tail);
            let ulps = 4.0 * f64::EPSILON * z.max(1.0);
            assert!(normal_tail(z + ulps) <= tail && tail <= normal_tail(z - ulps), "{tail}");
        }
        // From SciPy's `ndtri`.
        assert!((normal_deviations(0.025) - 1.959_963_984_540_054_5).abs() < 1e-15);
        assert!((normal_deviations(5e-324) - 38.467_405_617_144_344).abs() < 0.03);
        assert_eq!([0.0, 0.5].map(normal_deviations), [f64::INFINITY, 0.0]);
    }
}
