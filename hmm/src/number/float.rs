//! `f64` on the ladder.

use std::cmp::Ordering;

use super::decimal::Decimal;
use super::{Exact, Field, Ordered, Precision, Print, Real, Semiring, Wide};
use crate::Result;
use crate::error::error;

/// The largest size of an argument of `exp`.
const LARGEST_LOGARITHM: f64 = 1e308;

impl Semiring for f64 {
    #[inline]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }
}

impl Ordered for f64 {
    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or_else(|| self.total_cmp(other))
    }
}

impl Field for f64 {
    #[inline]
    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        self / other
    }
}

impl Print for f64 {
    fn print(&self, digits: usize) -> String {
        if !self.is_finite() {
            return self.to_string();
        }
        Decimal::of_float(*self, Some(digits)).without_trailing_zeros().general(digits)
    }
}

impl Real for f64 {
    type Wide = Wide;
    type Log = f64;
    type Work = Wide;

    const PRECISION: Precision = Precision::Rounded;

    #[inline]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn from_exact(value: &Exact) -> Self {
        value.to_f64()
    }

    fn to_exact(&self) -> Exact {
        Exact::from_f64(*self)
    }

    #[inline]
    fn is_finite(&self) -> bool {
        f64::is_finite(*self)
    }

    #[inline]
    fn widen(&self) -> Wide {
        Wide::from(*self)
    }

    #[inline]
    fn narrow(wide: &Wide) -> Self {
        wide.to_f64()
    }

    #[inline]
    fn log(wide: &Wide) -> f64 {
        wide.ln()
    }

    #[inline]
    fn clear_denominators(values: &[Wide], numerators: &mut [Wide]) -> Wide {
        numerators.copy_from_slice(values);
        let mut denominator = Wide::ONE;
        // Left in, a huge exponent would round away the small ones that are added to it.
        Wide::centre(numerators, &mut denominator, f64::from(1 << 20));
        denominator
    }

    #[inline]
    fn quotient(numerator: &Wide, denominator: &Wide) -> Wide {
        numerator.over(denominator)
    }

    #[inline]
    fn exp(&self) -> Result<Wide> {
        if self.abs() <= LARGEST_LOGARITHM || *self == f64::NEG_INFINITY {
            return Ok(Wide::exp(*self));
        }
        Err(error!(
            Limit,
            "exp({self:e}) is past the range of a wide float; check the units of the data"
        ))
    }

    #[inline]
    fn ln(&self) -> Self {
        f64::ln(*self)
    }

    #[inline]
    fn ln_1p(&self) -> Self {
        f64::ln_1p(*self)
    }

    #[inline]
    fn sqrt(&self) -> Self {
        f64::sqrt(*self)
    }

    #[inline]
    fn sin(&self) -> Self {
        f64::sin(*self)
    }

    #[inline]
    fn ln_gamma(&self) -> Self {
        libm::lgamma(*self)
    }

    fn ln_bessel_i0e(&self) -> Self {
        super::special::bessel(*self).0
    }

    #[inline]
    fn pi() -> Self {
        std::f64::consts::PI
    }

    #[inline]
    fn is_above_zero(&self) -> bool {
        *self > 0.0
    }
}
