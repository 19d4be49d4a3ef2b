//! What the families share in working out a density.

use dashu_int::UBig;
use num_bigint::BigInt;
use num_traits::{One, Pow, Zero};

use super::Density;
use super::special::{log_poisson, stirling};
use crate::Result;
use crate::error::error;
use crate::limits::{EXACT_DENSITY_BITS, LOWEST_LOG_DENSITY};
use crate::number::{Exact, Precision, Real, Semiring};

/// The density with this logarithm, where a float that has overflowed stands for the lowest.
#[inline]
pub(super) fn from_log<T: Real>(log: T) -> Density<T> {
    Density::Log(match T::PRECISION {
        Precision::Rounded => T::from_f64(log.to_f64().max(LOWEST_LOG_DENSITY)),
        _ => log,
    })
}

/// The density with this value. One that rests on a clamped density is marked as clamped itself.
pub(super) fn from_value<T: Real>(value: T::Wide) -> Density<T> {
    let is_tiny = T::PRECISION == Precision::Rounded && T::narrow(&value).is_zero();
    if is_tiny && !value.is_zero() && T::log(&value).to_f64() < LOWEST_LOG_DENSITY / 2.0 {
        return from_log(T::from_f64(T::log(&value).to_f64()));
    }
    Density::Value(value)
}

/// The density of two independent things.
pub(super) fn product<T: Real>(a: &Density<T>, b: &Density<T>) -> Result<Density<T>> {
    Ok(match (a, b) {
        (Density::Log(a), Density::Log(b)) => from_log(a.plus(b)),
        _ => from_value(a.value()?.times(&b.value()?)),
    })
}

/// The probability of each outcome's count, among as many trials as the counts add up to.
pub(super) fn multinomial<T: Real>(counts: &[u32], probabilities: &[T]) -> Result<Density<T>> {
    let outcomes = counts.iter().copied().zip(probabilities);
    if outcomes.clone().any(|(count, p)| count > 0 && p.is_zero()) {
        return Ok(Density::zero());
    }
    if T::PRECISION == Precision::Exact {
        let exact = exact_multinomial(outcomes.map(|(count, p)| (count, p.to_exact())).collect())?;
        return Ok(Density::of(&T::from_exact(&exact)));
    }
    // Independent Poisson counts, given their sum.
    let trials = T::from_f64(counts.iter().map(|&count| f64::from(count)).sum());
    Ok(from_log(outcomes.fold(stirling(&trials), |log, (count, p)| {
        let (count, mean) = (T::from_f64(count.into()), trials.times(p));
        log.plus(&log_poisson(&count, &mean, &mean.minus(&count)))
    })))
}

fn exact_multinomial(mut outcomes: Vec<(u32, Exact)>) -> Result<Exact> {
    outcomes.retain(|(count, p)| *count > 0 && !p.is_one());
    let bits = outcomes.iter().map(|(count, p)| u64::from(*count).saturating_mul(p.denom().bits()));
    if bits.fold(0, u64::saturating_add) > EXACT_DENSITY_BITS {
        return Err(error!(
            Limit,
            "the exact probability of so large a count would take more than the limit of \
             {EXACT_DENSITY_BITS} bits; convert the model to `Interval` or `f64`"
        ));
    }
    let (mut ways, mut trials, mut probability) = (UBig::ONE, 0u64, Exact::one());
    crate::order::sort_by_key(&mut outcomes, |&(count, _)| std::cmp::Reverse(count));
    for (count, p) in outcomes {
        if trials > 0 {
            ways = (1..=u64::from(count)).fold(ways, |ways, k| ways * (trials + k) / k);
        }
        trials += u64::from(count);
        probability = probability.times(&Pow::pow(p, count));
    }
    Ok(probability
        .times(&BigInt::from_bytes_le(num_bigint::Sign::Plus, &ways.to_le_bytes()).into()))
}
