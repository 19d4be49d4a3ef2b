//! Intervals that are certain to hold the true value.

mod bounds;
mod elementary;
mod fused;
mod print;
mod special;

use std::cmp::Ordering;
use std::fmt;

pub(super) use bounds::Bounds;

use super::decimal::pad;
use super::{Exact, Field, Ordered, Precision, Print, Real, Semiring, Wide};
use super::{field_operators, semiring_operators};
use crate::Result;
use crate::error::error;

/// The argument of `exp` is of a size below 2 to this power.
const LARGEST_LOGARITHM: isize = isize::BITS as isize - 8;

/// Two floats of `BITS` bits with the true value between them.
///
/// Every operation rounds outwards, so a model of intervals gives certified results. It prints
/// only digits that the true value shares when rounded to that length; a format's precision is
/// the most significant digits to print. `==` compares the bounds.
///
/// `BITS` is from 64 to 16,384; any other does not compile. The exponent has 61 bits. Division by
/// an interval that holds zero gives (−∞, ∞), and the logarithm of zero is −∞.
#[derive(Clone, PartialEq)]
pub struct Interval<const BITS: usize = 256>(Bounds);

impl<const BITS: usize> Interval<BITS> {
    fn new(bounds: Bounds) -> Self {
        const { assert!(64 <= BITS && BITS <= 16_384, "an interval has from 64 to 16,384 bits") };
        Self(bounds)
    }

    /// The lower bound, as an interval of no width. Read it with `to_exact` or `to_f64`.
    pub fn lower(&self) -> Self {
        Self::new(Bounds::point(self.0.lower.clone()))
    }

    /// The upper bound, as an interval of no width.
    pub fn upper(&self) -> Self {
        Self::new(Bounds::point(self.0.upper.clone()))
    }

    /// The distance between the bounds.
    pub fn width(&self) -> Self {
        Self::new(self.0.width(BITS))
    }

    /// The least interval that holds both.
    pub fn hull(&self, other: &Self) -> Self {
        Self::new(self.0.clone().hull(other.0.clone()))
    }

    /// An enclosure of the greater of the two true values, whichever that is.
    pub fn max(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        let (lower, upper) = ((&a.lower).max(&b.lower), (&a.upper).max(&b.upper));
        Self::new(Bounds { lower: lower.clone(), upper: upper.clone() })
    }

    /// Whether `value` lies between the bounds.
    pub fn contains(&self, value: &Exact) -> bool {
        // No bound is long enough to fall strictly between these neighbours of the value.
        let near = Bounds::from_exact(value, 2 * BITS);
        self.0.lower <= near.lower && near.upper <= self.0.upper
    }

    /// Whether every value here is less than every value of `other`.
    pub(crate) fn is_certainly_below(&self, other: &Self) -> bool {
        self.0.upper < other.0.lower
    }

    /// The greatest number of significant digits to which every enclosed value rounds alike.
    pub fn certified_digits(&self) -> usize {
        self.0.certified(BITS, BITS).map_or(0, |(_, digits)| digits)
    }

    /// A bound on |`value` − truth|, for a float or a [`Wide`].
    pub fn error_of(&self, value: impl Into<Wide>) -> Wide {
        self.distance(value.into()).upper_wide()
    }

    /// A bound on |`value` − truth| / |truth|: 0 if both are zero, or both −∞.
    pub fn relative_error_of(&self, value: impl Into<Wide>) -> f64 {
        let distance = self.distance(value.into());
        if distance.is_zero() {
            return 0.0;
        }
        let bound = distance.over(&self.0, BITS).either_sign().upper_wide().to_f64();
        bound.max(f64::MIN_POSITIVE)
    }

    fn distance(&self, value: Wide) -> Bounds {
        let value = Bounds::from_wide(value);
        if value == self.0 && self.0.width(BITS).is_zero() {
            return Bounds::ZERO;
        }
        value.minus(&self.0, BITS).either_sign()
    }

    /// The nearest [`Wide`] to the midpoint.
    pub fn to_wide(&self) -> Wide {
        self.0.to_wide(BITS)
    }
}

impl<const BITS: usize> From<Wide> for Interval<BITS> {
    fn from(value: Wide) -> Self {
        Self::new(Bounds::from_wide(value))
    }
}

semiring_operators!(
    [const BITS: usize] Interval<BITS>,
    zero: Self::new(Bounds::ZERO), one: Self::new(Bounds::ONE), is_zero: |x| x.0.is_zero()
);
field_operators!([const BITS: usize] Interval<BITS>);

impl<const BITS: usize> Semiring for Interval<BITS> {
    fn plus(&self, other: &Self) -> Self {
        Self(self.0.plus(&other.0, BITS))
    }

    fn times(&self, other: &Self) -> Self {
        Self(self.0.times(&other.0, BITS))
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        self.0.add_product(&a.0, &b.0, BITS);
    }
}

impl<const BITS: usize> Field for Interval<BITS> {
    fn minus(&self, other: &Self) -> Self {
        Self(self.0.minus(&other.0, BITS))
    }

    fn over(&self, other: &Self) -> Self {
        Self(self.0.over(&other.0, BITS))
    }
}

impl<const BITS: usize> Ordered for Interval<BITS> {
    fn compare(&self, other: &Self) -> Ordering {
        self.0.compare(&other.0, BITS)
    }
}

impl<const BITS: usize> Print for Interval<BITS> {
    fn print(&self, digits: usize) -> String {
        self.0.print(digits, BITS)
    }
}

impl<const BITS: usize> fmt::Display for Interval<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, &self.print(f.precision().unwrap_or(BITS)))
    }
}

impl<const BITS: usize> fmt::Debug for Interval<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.print_bounds(f.precision().unwrap_or(20).max(2), BITS))
    }
}

macro_rules! functions {
    ($($name:ident),*) => {$(
        fn $name(&self) -> Self {
            Self(self.0.$name(BITS))
        }
    )*};
}

impl<const BITS: usize> Real for Interval<BITS> {
    type Wide = Self;
    type Log = Self;
    type Work = Self;

    const PRECISION: Precision = Precision::Enclosed;

    functions!(ln, ln_1p, sqrt, sin, ln_gamma, ln_bessel_i0e);

    fn from_f64(value: f64) -> Self {
        Self::new(Bounds::from_f64(value))
    }

    fn to_f64(&self) -> f64 {
        self.0.to_f64(BITS)
    }

    fn from_exact(value: &Exact) -> Self {
        Self::new(Bounds::from_exact(value, BITS))
    }

    /// The midpoint. A binary exponent past ±2²⁴ is cut to that.
    fn to_exact(&self) -> Exact {
        self.0.to_exact(BITS + 1)
    }

    fn is_finite(&self) -> bool {
        self.0.is_finite()
    }

    fn widen(&self) -> Self {
        self.clone()
    }

    fn narrow(wide: &Self) -> Self {
        wide.clone()
    }

    fn log(wide: &Self) -> Self {
        wide.ln()
    }

    fn clear_denominators(values: &[Self], numerators: &mut [Self]) -> Self {
        numerators.clone_from_slice(values);
        Self::new(Bounds::ONE)
    }

    fn quotient(numerator: &Self, denominator: &Self) -> Self {
        numerator.over(denominator)
    }

    fn exp(&self) -> Result<Self> {
        if self.0.is_below(LARGEST_LOGARITHM) || *self == Self::from_f64(f64::NEG_INFINITY) {
            return Ok(Self(self.0.exp(BITS)));
        }
        let remedy = if self.is_finite() { "use `f64`" } else { "use more bits" };
        Err(error!(
            Limit,
            "exp({self:.6}) is past exp(±2^{LARGEST_LOGARITHM}), the limit of an interval; {remedy}"
        ))
    }

    fn pi() -> Self {
        Self::new(Bounds::pi(BITS))
    }

    /// Whether every enclosed value is above zero.
    fn is_above_zero(&self) -> bool {
        self.0.is_positive()
    }
}
