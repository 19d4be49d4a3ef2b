//! A filter that outlasts the program.

use num_traits::{One, Signed, Zero};

use super::filter::{Filter, same_states};
use crate::Result;
use crate::checksum::Checksum;
use crate::emission::Emission;
use crate::engine::Number;
use crate::engine::gaps::Gaps;
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Exact, Interval, Natural, Precision, Real, Wide};

/// Version 1 has no gaps, and versions 1 and 2 no checksum.
const VERSION: u32 = 3;

/// All that a [`Filter`] knows, without its model. The feature `serde` writes and reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct SavedFilter {
    version: u32,
    number: String,
    states: Vec<String>,
    /// The hash of the model and, after a hyphen, that of `steps` and `alpha`.
    fingerprint: String,
    steps: u64,
    /// α's numerators and then their denominator, as text that loses no bit. Behind a vast outlier,
    /// a further power of 2 for each numerator follows.
    alpha: Vec<String>,
}

/// A number type whose filters can be saved: `f64`, [`Exact`] and [`Interval`].
pub trait Resumable: Number {
    /// The name of the type.
    #[doc(hidden)]
    fn name() -> String;

    #[doc(hidden)]
    fn write(value: &Self::Work) -> String;

    /// Gives nothing unless the text is of a finite number that is not negative.
    #[doc(hidden)]
    fn read(text: &str) -> Option<Self::Work>;
}

impl Resumable for f64 {
    fn name() -> String {
        "f64".into()
    }

    fn write(value: &Wide) -> String {
        let (mantissa, exponent) = if value.is_zero() { (0.0, 0.0) } else { value.held_parts() };
        format!("{mantissa:e}*2^{exponent}")
    }

    fn read(text: &str) -> Option<Wide> {
        let (digits, exponent) = text.split_once("*2^")?;
        let (mantissa, exponent): (f64, f64) = (digits.parse().ok()?, exponent.parse().ok()?);
        // No other spelling was ever written, so it shows damage where there is no checksum.
        let valid = (0.0..1e100).contains(&mantissa)
            && exponent.fract() == 0.0
            && format!("{mantissa:e}") == digits;
        valid.then(|| Wide::from_parts(mantissa, exponent))
    }
}

impl Resumable for Exact {
    fn name() -> String {
        "Exact".into()
    }

    fn write(value: &Natural) -> String {
        Self::quotient(value, &Natural::one()).to_string()
    }

    fn read(text: &str) -> Option<Natural> {
        let whole: num_bigint::BigUint = text.parse().ok()?;
        let mut numerator = [Natural::zero()];
        Self::clear_denominators(&[Self::from_integer(whole.into())], &mut numerator);
        numerator.into_iter().next()
    }
}

impl<const BITS: usize> Resumable for Interval<BITS> {
    fn name() -> String {
        format!("Interval<{BITS}>")
    }

    fn write(value: &Self) -> String {
        format!("{}..{}", value.lower().to_exact(), value.upper().to_exact())
    }

    fn read(text: &str) -> Option<Self> {
        let bound = |text: &str| text.parse().ok().filter(|bound: &Exact| !bound.is_negative());
        let (lower, upper) = text.split_once("..")?;
        Some(Self::from_exact(&bound(lower)?).hull(&Self::from_exact(&bound(upper)?)))
    }
}

fn checksum(steps: u64, alpha: &[String]) -> String {
    let mut checksum = Checksum::new();
    checksum.add(format!("{steps} {}", alpha.join(" ")).as_bytes());
    checksum.hex()
}

impl<T: Resumable, E: Emission<Number = T>, S: States> Filter<E, S> {
    /// What [`Hmm::resume`] needs to go on with the same bits as this filter would.
    ///
    /// # Errors
    /// An interval's binary exponent is past ±2²⁴, too large to write.
    pub fn save(&self) -> Result<SavedFilter> {
        let mut alpha: Vec<String> = self.row().map(|value| T::write(&value)).collect();
        if !self.row().zip(&alpha).all(|(value, text)| T::read(text) == Some(value)) {
            return Err(error!(
                Limit,
                "the filter's probabilities are too small to write exactly; filter in `f64`"
            ));
        }
        alpha.extend(self.gaps.0.iter().map(ToString::to_string));
        Ok(SavedFilter {
            version: VERSION,
            number: T::name(),
            states: self.model.state_names().to_vec(),
            fingerprint: format!(
                "{}-{}",
                self.model.fingerprint(),
                checksum(self.len() as u64, &alpha)
            ),
            steps: self.len() as u64,
            alpha,
        })
    }
}

impl<T: Resumable, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The filter that was saved.
    ///
    /// # Errors
    /// It is damaged, or was saved with another model. To change models, resume with the old one
    /// and then call [`Filter::switch_to`].
    pub fn resume(&self, saved: &SavedFilter) -> Result<Filter<E, S>> {
        let SavedFilter { version, number, states, fingerprint, steps, alpha } = saved;
        if !(1..=VERSION).contains(version) {
            return Err(error!(
                Format,
                "the filter was saved in version {version} of the format, and this library reads 1 to \
                 {VERSION}; read it with the release that wrote it"
            ));
        }
        if *number != T::name() {
            let own = T::name();
            return Err(error!(
                Model,
                "the filter was saved in {number} and the model is in {own}; convert the model"
            ));
        }
        same_states(states, self.state_names())?;
        let (fingerprint, is_whole) = match fingerprint.split_once('-') {
            Some((model, own)) => (model, own == checksum(*steps, alpha)),
            None => (&**fingerprint, *version < 3),
        };
        if fingerprint != self.fingerprint() {
            return Err(error!(
                Model,
                "the filter was saved with a model of other parameters; resume with that model, and \
                 then call `switch_to`"
            ));
        }
        let (alpha, gaps) = alpha.split_at(alpha.len().min(states.len() + 1));
        let alpha: Option<Vec<_>> = alpha.iter().map(|text| T::read(text)).collect();
        let alpha = alpha.filter(|row| {
            matches!(row.split_last(), Some((denominator, numerators)) if !denominator.is_zero()
                && numerators.len() == states.len()
                && !numerators.iter().all(Zero::is_zero))
        });
        let gaps: Option<Vec<_>> = gaps.iter().map(|text| text.parse().ok()).collect();
        let may_have_gaps = T::PRECISION == Precision::Rounded && *steps > 0;
        match (alpha, gaps.map(Gaps), isize::try_from(*steps)) {
            (Some(alpha), Some(gaps), Ok(steps))
                if is_whole
                    && (gaps.is_empty() || may_have_gaps && gaps.fit(&alpha[..states.len()])) =>
            {
                Ok(Filter::after(self, steps as usize, Some(&alpha), gaps))
            }
            _ => Err(error!(
                Format,
                "the saved filter's numbers are damaged; restore it, or push the observations again"
            )),
        }
    }

    /// The hash of the numbers that are not zero, with their places.
    fn fingerprint(&self) -> String {
        let mut checksum = Checksum::new();
        let mut add = |place: usize, value: &T| {
            if !value.is_zero() {
                checksum.add(&(place as u64).to_le_bytes());
                checksum.add(&value.to_f64().to_le_bytes());
            }
        };
        let chain = &self.chain;
        let mut numbers = [chain.start.clone(), chain.last_beta()].concat();
        for emission in self.emissions() {
            emission.parameters().map(&mut |values: &[T], _| {
                numbers.extend_from_slice(values);
                vec![(); values.len()]
            });
        }
        numbers.iter().enumerate().for_each(|(place, value)| add(place, value));
        chain.transitions.iter().for_each(|(from, to, p)| add(from * chain.states() + to, p));
        checksum.hex()
    }
}
