//! What a filter expects of steps that have not arrived.

use num_traits::{Bounded, NumCast, One, Zero};

use super::Filter;
use crate::Result;
use crate::emission::probabilities::sum;
use crate::emission::{Amount, Density, Emission, Label, Step, Univariate};
use crate::engine::{Engine, Number, Probability};
use crate::error::error;
use crate::limits::{self, EXACT_BITS, FORECAST_PRODUCTS};
use crate::model::{Hmm, Indexed, States};
use crate::number::{Precision, Real, Semiring};
use crate::text::counted;

/// The distribution of the state and the observation at a future step.
///
/// It is conditional on the steps so far and, in a model with `end` or `leak`, on the sequence
/// lasting until that step. [`survival`](Self::survival) is the probability that it does.
#[derive(Clone, Debug)]
pub struct Forecast<E: Emission, S: States = Indexed> {
    model: Hmm<E, S>,
    shares: Vec<<E::Number as Real>::Wide>,
    survival: <E::Number as Real>::Wide,
}

impl<T: Number, E: Emission<Number = T>, S: States> Filter<E, S> {
    /// The forecast for `horizon` steps after the latest: 1 is the next step.
    ///
    /// # Errors
    /// The horizon is 0 or passes [`FORECAST_PRODUCTS`], or the sequence cannot last so long.
    pub fn forecast(&self, horizon: usize) -> Result<Forecast<E, S>> {
        self.check_horizon(horizon)?;
        let mut ahead = self.normalised();
        for taken in 0..horizon {
            if !ahead.skip()? {
                return Err(error!(
                    Impossible,
                    "the sequence is sure to stop within {}, so there is no step {horizon} \
                     ahead; forecast a nearer one",
                    counted(taken, "more step")
                ));
            }
        }
        Ok(self.forecast_from(&ahead))
    }

    /// The forecasts for 1 to `horizon` steps ahead, in the time of the last alone. They stop early
    /// where the sequence is sure to.
    ///
    /// # Errors
    /// The horizon is 0, or passes one of the [`limits`].
    pub fn forecasts(&self, horizon: usize) -> Result<Vec<Forecast<E, S>>> {
        let (size, entries) = (self.check_horizon(horizon)?, self.model.state_count() + 1);
        let all = size.saturating_mul(horizon as u64).saturating_mul(entries as u64);
        limits::exact_size("the exact forecasts", all, limits::EXACT_TABLE_BITS)?;
        let bytes = entries * size_of::<T::Wide>() + size_of::<Forecast<E, S>>();
        limits::lists(horizon, bytes, "forecasts")?;
        let (mut ahead, mut forecasts) = (self.normalised(), Vec::with_capacity(horizon));
        while forecasts.len() < horizon && ahead.skip()? {
            forecasts.push(self.forecast_from(&ahead));
        }
        Ok(forecasts)
    }

    fn forecast_from(&self, ahead: &Self) -> Forecast<E, S> {
        let chain = &self.model.chain;
        let survival = match chain.allows_empty() && chain.leak.iter().all(Zero::is_zero) {
            true => One::one(),
            false => ahead.likelihood(),
        };
        Forecast { model: self.model.clone(), shares: ahead.shares().collect(), survival }
    }

    /// Gives the size in bits that exact numbers will reach.
    fn check_horizon(&self, horizon: usize) -> Result<u64> {
        if horizon == 0 {
            return Err(error!(
                Setting,
                "the horizon is 0; give 1 for the next step, or read the filter for the latest"
            ));
        }
        let moves = &self.model.engine.scalar().moves;
        let growth = moves.forward.denominator.bits().saturating_mul(horizon as u64);
        let size = growth.saturating_add(self.bits());
        limits::exact_size("the exact forecast", size, EXACT_BITS)?;
        let cost = match T::PRECISION {
            Precision::Rounded => 1,
            _ => 64 + size / 512,
        };
        let products = moves.rows().values().len() + self.model.state_count();
        if (products as u64 * cost).saturating_mul(horizon as u64) > FORECAST_PRODUCTS {
            return Err(error!(
                Limit,
                "a forecast {horizon} steps ahead would take more than the limit of \
                 {FORECAST_PRODUCTS} products; forecast a nearer step"
            ));
        }
        Ok(size)
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Forecast<E, S> {
    /// The probability of a state.
    ///
    /// # Panics
    /// The model has no such state.
    pub fn probability(&self, state: S::State) -> T {
        T::narrow(&self.shares[state.index()])
    }

    /// Every state's probability, in order.
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = T> {
        self.shares.iter().map(T::narrow)
    }

    /// The probability that the sequence lasts until this step: 1 without `end` or `leak`.
    pub fn survival(&self) -> T::Wide {
        self.survival.clone()
    }

    /// The probability or density of an observation.
    ///
    /// # Errors
    /// The observation is invalid, or passes one of the [`limits`].
    pub fn density(&self, observation: impl Step<E::Observation, S::State>) -> Result<T::Wide> {
        let mut densities = vec![Density::one(); self.shares.len()];
        self.model.check_step(&observation)?;
        self.model.weigh(&observation, &mut densities)?;
        let terms = densities.iter().zip(&self.shares);
        let terms = terms.map(|(density, share)| Ok(density.value()?.times(share)));
        let total = sum(&terms.collect::<Result<Vec<_>>>()?);
        if densities.iter().any(Density::is_clamped) {
            Probability::<T>::of(total.clone()).unclamped()?;
        }
        Ok(total)
    }
}

impl<T: Number, E: Univariate<Number = T>, S: States> Forecast<E, S> {
    /// The expected observation.
    pub fn mean(&self) -> f64 {
        self.average(E::expectation)
    }

    /// P(X < x) and P(X > x), each accurate in its own tail.
    ///
    /// # Errors
    /// No state can take `x` as an observation.
    pub fn tails(&self, x: &E::Observation) -> Result<(f64, f64)> {
        self.model.check_observation(x)?;
        Ok((self.average(|family| family.tails(x).0), self.average(|family| family.tails(x).1)))
    }

    /// The least x with P(X ≤ x) ≥ `level`: 0.5 gives the median, and 0.05 and 0.95 the ends of
    /// an interval that holds at least 90%.
    ///
    /// # Errors
    /// The level is not strictly between 0 and 1.
    pub fn quantile<X: Amount + NumCast + Bounded>(&self, level: f64) -> Result<X>
    where
        E: Emission<Observation = X>,
    {
        if !(0.0 < level && level < 1.0) {
            return Err(error!(Setting, "the level is {level}; give one between 0 and 1"));
        }
        let at_most = |x: X| {
            self.average(|family| match family.check(&x).map(|()| family.tails(&x)) {
                Ok((below, above)) => below.max(1.0 - above),
                Err(_) => (x > X::zero()).into(),
            })
        };
        // Whole numbers in the order of the floats, so that 64 halvings find any of them.
        let ordered = |bits: i64| if bits < 0 { i64::MIN - bits } else { bits };
        let rank = |x: X| ordered(x.to_f64().unwrap_or(0.0).to_bits() as i64);
        let value = |rank| X::from(f64::from_bits(ordered(rank) as u64)).unwrap_or_else(X::zero);
        let (mut low, mut high) = (rank(X::min_value()) - 1, rank(X::max_value()));
        let level = level * self.average(|_| 1.0);
        while low + 1 < high {
            let middle = low.midpoint(high);
            *if at_most(value(middle)) >= level { &mut high } else { &mut low } = middle;
        }
        Ok(value(high))
    }

    /// A state that cannot occur counts for nothing, even if its value is infinite.
    fn average(&self, value: impl Fn(&E) -> f64) -> f64 {
        let shares = self.probabilities().map(|share| share.to_f64()).zip(self.model.emissions());
        shares.filter(|(share, _)| *share > 0.0).map(|(share, family)| share * value(family)).sum()
    }
}
