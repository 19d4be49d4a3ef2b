//! Priors, as data that training pretends to have seen.

use std::any::{Any, type_name};
use std::borrow::{Borrow, Cow};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::Zero;

use super::observe::{count_if_possible, log_density};
use crate::emission::{Emission, Label};
use crate::engine::{Number, Totals};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Exact, Real, Semiring};
use crate::{Error, Result};

/// Counts and observations that each update adds to those of the data.
///
/// A pseudocount c is the Dirichlet prior of concentration c + 1, and pseudo-observations give
/// the conjugate prior of any family. The objective gains `weight · ln p` for each. Weights are
/// never negative, so no prior can take a probability outside 0 to 1. They are read as the
/// decimals that they print as: in `Exact`, 0.01 is 1/100. What is zero in the model stays zero.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Prior {
    pub(super) start: f64,
    pub(super) transitions: f64,
    symbols: f64,
    observations: Vec<Imagined>,
    /// The first argument that was out of range, for training to refuse.
    mistake: Option<Error>,
}

#[derive(Clone, Debug)]
struct Imagined {
    /// Absent for every state.
    state: Option<usize>,
    weight: f64,
    value: Arc<dyn Any + Send + Sync>,
    type_name: &'static str,
}

impl Prior {
    /// A prior that adds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `count` to each start.
    pub fn start(self, count: f64) -> Self {
        Self { start: count, ..self }
    }

    /// Adds `count` to each transition and each `end`.
    pub fn transitions(self, count: f64) -> Self {
        Self { transitions: count, ..self }
    }

    /// Adds `count` to each symbol of each state of a categorical model.
    pub fn symbols(self, count: f64) -> Self {
        Self { symbols: count, ..self }
    }

    /// Has every state see `value`, `weight` times. It is an observation of the model's own type,
    /// with a `Vec` for a vector: a Poisson rate of about 4 is `observation(4_u32, weight)`.
    pub fn observation<X: Any + Send + Sync>(self, value: X, weight: f64) -> Self {
        self.imagine(None, value, weight)
    }

    /// Has one state see `value`, `weight` times.
    pub fn observation_in<X: Any + Send + Sync>(
        self,
        state: impl Label,
        value: X,
        weight: f64,
    ) -> Self {
        self.imagine(Some(state.index()), value, weight)
    }

    /// Has every state see `weight` numbers of this mean and variance: for a Gaussian, the
    /// normal-inverse-gamma prior. It keeps the variance from collapsing.
    pub fn gaussian(self, mean: f64, variance: f64, weight: f64) -> Self {
        self.checking(&[(mean, variance)], weight)
            .observation(mean - variance.sqrt(), weight / 2.0)
            .observation(mean + variance.sqrt(), weight / 2.0)
    }

    /// Has every state see `weight` vectors whose independent dimensions have these means and
    /// variances, given as a pair for each dimension.
    pub fn gaussian_vector(mut self, dimensions: &[(f64, f64)], weight: f64) -> Self {
        self = self.checking(dimensions, weight);
        let count = dimensions.len() as f64;
        for (dimension, (_, variance)) in dimensions.iter().enumerate() {
            for side in [-1.0, 1.0] {
                let mut point: Vec<f64> = dimensions.iter().map(|(mean, _)| *mean).collect();
                point[dimension] += side * (count * variance).sqrt();
                self = self.observation(point, weight / (2.0 * count));
            }
        }
        self
    }

    /// Notes a mistake in the values as they were given, before they become observations.
    fn checking(mut self, dimensions: &[(f64, f64)], weight: f64) -> Self {
        let check = |&(mean, variance): &(f64, f64)| match variance {
            _ if !mean.is_finite() => {
                Err(error!(Setting, "the prior has a mean of {mean}; give a finite one"))
            }
            0.0..=f64::MAX => Ok(()),
            _ => Err(error!(
                Setting,
                "the prior has a variance of {variance}; give finite, positive variances"
            )),
        };
        let checked = check_weight(weight).and_then(|()| dimensions.iter().try_for_each(check));
        self.mistake = self.mistake.or(checked.err());
        self
    }

    fn imagine<X: Any + Send + Sync>(
        mut self,
        state: Option<usize>,
        value: X,
        weight: f64,
    ) -> Self {
        let (value, type_name) = (Arc::new(value), type_name::<X>());
        self.observations.push(Imagined { state, weight, value, type_name });
        self
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        let imagined = self.observations.iter().map(|imagined| imagined.weight);
        [self.start, self.transitions, self.symbols].into_iter().chain(imagined)
    }

    fn is_empty(&self) -> bool {
        self.weights().all(|weight| weight == 0.0)
    }

    /// Whether it shows every state several observations, which keeps a spread from collapsing.
    pub(super) fn spreads_every_state(&self) -> bool {
        self.observations.iter().filter(|own| own.state.is_none() && own.weight > 0.0).count() > 1
    }

    /// Whether it says something of one state alone.
    pub(super) fn singles_out(&self, state: usize) -> bool {
        self.observations.iter().any(|imagined| imagined.state == Some(state))
    }

    pub(super) fn check<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Result<()> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        self.weights().try_for_each(check_weight)?;
        if self.symbols > 0.0 && model.emissions[0].symbols().is_none() {
            return Err(error!(
                Setting,
                "the prior counts symbols, but the emissions are not categorical; use \
                 `Prior::observation`"
            ));
        }
        self.observations.iter().try_for_each(|imagined| imagined.check(model))
    }

    /// The totals of the data and the prior together.
    pub(super) fn added_to<'a, T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
        totals: &'a Totals<T>,
    ) -> Result<Cow<'a, Totals<T>>> {
        if self.is_empty() {
            return Ok(Cow::Borrowed(totals));
        }
        let (mut totals, chain) = (totals.clone(), &model.chain);
        let add = |count: f64, probabilities: &[T], counts: &mut [T::Wide]| {
            let count = decimal::<T>(count).widen();
            let possible = counts.iter_mut().zip(probabilities).filter(|(_, p)| !p.is_zero());
            possible.fold(T::Wide::zero(), |added, (sum, _)| {
                *sum = sum.plus(&count);
                added.plus(&count)
            })
        };
        add(self.start, &chain.start, &mut totals.start);
        add(self.transitions, chain.transitions.values(), &mut totals.transitions);
        add(self.transitions, chain.end.as_deref().unwrap_or_default(), &mut totals.end);
        for (emission, tally) in model.emissions.iter().zip(&mut totals.emissions) {
            if let Some(symbols) = emission.symbols() {
                tally.sum_mut(symbols.len() - 1);
                let added = add(self.symbols, symbols, &mut tally.sums);
                tally.add_weight(&added);
            }
        }
        for imagined in self.observations.iter().filter(|imagined| imagined.weight > 0.0) {
            let (value, weight) = (imagined.value::<E>()?, decimal::<T>(imagined.weight).widen());
            for state in imagined.states(model.state_count()) {
                let tally = &mut totals.emissions[state];
                count_if_possible(&model.emissions[state], value, &weight, tally)?;
            }
        }
        Ok(Cow::Owned(totals))
    }

    /// The logarithm of its density at a model, up to a constant, unless it adds nothing.
    pub(super) fn log_density<T: Number, E: Emission<Number = T>, S: States>(
        &self,
        model: &Hmm<E, S>,
    ) -> Result<Option<T::Log>> {
        if self.is_empty() {
            return Ok(None);
        }
        let (mut total, chain) = (T::Log::zero(), &model.chain);
        let mut add = |count: f64, probabilities: &[T]| {
            let weight = decimal(count);
            let possible = probabilities.iter().filter(|p| count > 0.0 && !p.is_zero());
            possible.for_each(|p| total.add_product(&weight, &T::log(&p.widen())));
        };
        add(self.start, &chain.start);
        add(self.transitions, chain.transitions.values());
        add(self.transitions, chain.end.as_deref().unwrap_or_default());
        model.emissions.iter().filter_map(E::symbols).for_each(|row| add(self.symbols, row));
        for imagined in &self.observations {
            let (value, weight) = (imagined.value::<E>()?, decimal(imagined.weight));
            for state in imagined.states(model.state_count()) {
                if let Some(log) = log_density(&model.emissions[state], value)? {
                    total.add_product(&weight, &log);
                }
            }
        }
        Ok(Some(total))
    }
}

impl Imagined {
    fn states(&self, count: usize) -> std::ops::Range<usize> {
        self.state.map_or(0..count, |state| state..state + 1)
    }

    fn value<E: Emission>(&self) -> Result<&E::Observation> {
        type Owned<E> = <<E as Emission>::Observation as ToOwned>::Owned;
        self.value.downcast_ref::<Owned<E>>().map(Borrow::borrow).ok_or_else(|| {
            let (given, wanted) = (self.type_name, type_name::<Owned<E>>());
            error!(Setting, "the prior observes a `{given}`; give this model a `{wanted}`")
        })
    }

    fn check<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Result<()> {
        let states = model.state_count();
        if let Some(state) = self.state.filter(|&state| state >= states) {
            return Err(error!(
                Setting,
                "the prior names state {state}; the model has {states}, counted from 0"
            ));
        }
        model.check_observation(self.value::<E>()?).map_err(|error: Error| {
            let cause = error.without_remedy();
            error!(Setting, "in the prior {cause}; give observations that the model can take")
        })
    }
}

fn check_weight(weight: f64) -> Result<()> {
    if weight.is_finite() && weight >= 0.0 {
        return Ok(());
    }
    Err(error!(Setting, "the prior has a weight of {weight}; give finite weights of at least 0"))
}

/// The shortest decimal that reads back as a finite float.
fn decimal<T: Real>(value: f64) -> T {
    let text = value.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let digits = format!("{whole}{fraction}").parse().expect("a finite float prints as digits");
    T::from_exact(&Exact::new(digits, BigInt::from(10).pow(fraction.len() as u32)))
}
