//! Densities too small for `f64`, which families raise to [`LOWEST_LOG_DENSITY`], and those
//! too large, which are refused.
//!
//! A raised density does no harm while some path avoids it, since that path then outweighs it
//! beyond any rounding.

use std::f64::consts::LN_2;

use super::{Density, Probability, gaps};
use crate::Result;
use crate::error::error;
use crate::limits::{HIGHEST_LOG_DENSITY, LOWEST_LOG_DENSITY};
use crate::number::{Precision, Real};

#[inline]
fn is_at_clamp<T: Real>(log: f64) -> bool {
    T::PRECISION == Precision::Rounded
        && log <= LOWEST_LOG_DENSITY * (1.0 - 1e-9)
        && log.is_finite()
}

#[cold]
fn too_high(log: f64) -> crate::Error {
    error!(
        Limit,
        "the log-density {log:e} is above {HIGHEST_LOG_DENSITY:e}, the limit of `f64`; correct the family, or take one amount from every state's"
    )
}

impl<T: Real> Density<T> {
    /// Refuses a density that is finite but too large.
    #[inline]
    pub(crate) fn within_limit(self) -> Result<Self> {
        let log = match &self {
            _ if T::PRECISION != Precision::Rounded => return Ok(self),
            Self::Log(log) => log.to_f64(),
            Self::Value(value) => gaps::exponent(value).map_or(0.0, |bits| bits * LN_2),
        };
        if log > HIGHEST_LOG_DENSITY && log.is_finite() { Err(too_high(log)) } else { Ok(self) }
    }

    #[inline]
    pub(crate) fn is_clamped(&self) -> bool {
        T::PRECISION == Precision::Rounded
            && matches!(self, Self::Log(log) if is_at_clamp::<T>(log.to_f64()))
    }
}

impl<T: Real> Probability<T> {
    /// Whether this is as small as a clamped density would make it.
    pub(crate) fn is_clamped(&self) -> bool {
        T::PRECISION == Precision::Rounded && is_at_clamp::<T>(self.log().to_f64())
    }

    /// Refuses a probability that may depend on a clamped density.
    pub(crate) fn unclamped(self) -> Result<Self> {
        if !self.is_clamped() {
            return Ok(self);
        }
        Err(error!(
            Limit,
            "the result depends on a log-density below {LOWEST_LOG_DENSITY:e}, the limit of `f64`; \
             check the units of the data, or give a value that stands for a gap as `None`"
        ))
    }
}
