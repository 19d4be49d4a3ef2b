//! The gradient of the log-likelihood, from the expected counts.

use std::fmt;

use num_traits::Zero;

use super::factors::Place;
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Evidence, Gaussian, Label, Moments, Poisson, Sequence, Step};
use crate::engine::Number;
use crate::model::{Hmm, Indexed, States};
use crate::number::{Field, Ordered, Precision, Print, Real, Semiring, Variable};
use crate::{Counts, Result};

/// Floats hold a count to its last digits down to this share of the observations' weight.
const LEAST_SHARE: f64 = 1e-200;

/// A probability of a model.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    Chain(Place),
    Symbol { state: usize, symbol: usize },
}

/// ∂ ln P / ∂θ for each start, transition, end and categorical entry θ, taken as independent
/// variables. An entry of 0 has `None`: its count is 0 whatever the derivative.
///
/// For `f64` each is a [`Wide`](crate::Wide), since a tiny θ can have a derivative past 10³⁰⁸.
/// There a derivative is also `None` where floats may have lost its count: the state's count is
/// no evidence, as for [`Kept`](crate::Kept), or its own is under 10⁻²⁰⁰ of the data's weight.
#[derive(Clone, Debug)]
pub struct Gradient<E: Emission, S: States = Indexed> {
    model: Hmm<E, S>,
    counts: Counts<E::Number>,
    /// Whether no count can have been lost to underflow.
    is_whole: bool,
}

/// The gradient of the log-likelihood of some sequences, at the cost of one expectation step:
/// each derivative is an expected count over its parameter.
///
/// # Errors
/// As for [`Hmm::expected_counts`].
pub fn gradient<E: Emission, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Gradient<E, S>> {
    let counts = model.expected_counts(sequences)?;
    let mut steps = sequences.iter().flat_map(Sequence::steps);
    let is_whole = E::Number::PRECISION != Precision::Rounded
        || steps.all(|step| step.state().is_some())
        || least_count(model, sequences) >= LEAST_SHARE * counts.observations;
    Ok(Gradient { counts, model: model.clone(), is_whole })
}

/// A bound below every count that is not zero: the weight of the least likely path imaginable.
fn least_count<E: Emission, S: States>(model: &Hmm<E, S>, sequences: &[impl Sequence]) -> f64 {
    let least =
        |row: &[E::Number]| row.iter().map(Real::to_f64).filter(|&p| p > 0.0).fold(1.0, f64::min);
    let emitted = model.emissions().iter().map(|own| own.symbols().map_or(0.0, least));
    let step = least(model.chain.transitions.values()) * emitted.fold(1.0, f64::min);
    let ends = least(&model.chain.start) * least(&model.chain.last_beta());
    let counted = sequences.iter().filter(|sequence| sequence.weight() > 0.0);
    counted
        .map(|own| own.weight() * ends * step.powf(own.steps().len() as f64))
        .fold(f64::INFINITY, f64::min)
}

impl<T: Number, E: Emission<Number = T>, S: States> Gradient<E, S> {
    /// The log-likelihood itself.
    pub fn log_likelihood(&self) -> T::Log {
        self.counts.log_likelihood()
    }

    /// ∂ ln P / ∂πᵢ
    pub fn start(&self, state: S::State) -> Option<T::Wide> {
        self.derivative(Entry::Chain(Place::Start(state.index())))
    }

    /// ∂ ln P / ∂aᵢⱼ
    pub fn transition(&self, from: S::State, to: S::State) -> Option<T::Wide> {
        self.derivative(Entry::Chain(Place::Transition(from.index(), to.index())))
    }

    /// ∂ ln P / ∂endᵢ
    pub fn end(&self, state: S::State) -> Option<T::Wide> {
        self.derivative(Entry::Chain(Place::End(state.index())))
    }

    /// ∂ ln P / ∂bᵢ(symbol)
    pub fn symbol(&self, state: S::State, symbol: E::Observation) -> Option<T::Wide>
    where
        E::Observation: Label,
    {
        self.derivative(Entry::Symbol { state: state.index(), symbol: symbol.index() })
    }

    /// The derivative for every probability that has one: starts, transitions, ends and then symbols.
    pub fn iter(&self) -> impl Iterator<Item = (Variable, T::Wide)> {
        self.entries().filter_map(|entry| Some((self.variable(entry), self.derivative(entry)?)))
    }

    fn derivative(&self, entry: Entry) -> Option<T::Wide> {
        let (value, count) = self.value_and_count(entry)?;
        let is_known = match entry {
            Entry::Chain(Place::Transition(state, _) | Place::End(state) | Place::Start(state)) => {
                self.is_known(state, &count)
            }
            // A symbol that no state has counted was never seen.
            Entry::Symbol { state, symbol } => {
                let mut tallies = self.counts.totals.emissions.iter();
                self.is_known(state, &count) || tallies.all(|own| own.sum(symbol).is_zero())
            }
            Entry::Chain(Place::Weight { .. }) => false,
        };
        is_known.then(|| count.over(&value.widen()))
    }

    /// Whether one of a state's counts has all its digits.
    fn is_known(&self, state: usize, count: &T::Wide) -> bool {
        if self.is_whole {
            return true;
        }
        let Counts { totals, observations, .. } = &self.counts;
        let leaving = &totals.transitions[self.model.chain.transitions.span(state)];
        let least = T::from_f64(LEAST_SHARE).widen().times(&T::from_f64(*observations).widen());
        !count.is_zero()
            && count.compare(&least).is_ge()
            && Evidence::<T>::among(*observations).suffices(&sum(leaving).plus(&totals.end[state]))
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        let states = 0..self.model.state_count();
        let edges = self.model.chain.transitions.iter().map(|(i, j, _)| Place::Transition(i, j));
        let chain =
            states.clone().map(Place::Start).chain(edges).chain(states.clone().map(Place::End));
        let symbols = self.model.emissions()[0].symbols().map_or(0, <[T]>::len);
        let row = move |state| (0..symbols).map(move |symbol| Entry::Symbol { state, symbol });
        chain.map(Entry::Chain).chain(states.flat_map(row))
    }

    /// An entry's value and expected count, unless the value is zero.
    pub(super) fn value_and_count(&self, entry: Entry) -> Option<(&T, T::Wide)> {
        let (chain, counts) = (&self.model.chain, &self.counts);
        let (value, count) = match entry {
            Entry::Chain(Place::Start(state)) => (&chain.start[state], counts.start(state)),
            Entry::Chain(Place::Transition(from, to)) => {
                let edge = chain.transitions.position(from, to)?;
                (&chain.transitions.values()[edge], counts.transition(from, to))
            }
            Entry::Chain(Place::End(state)) => (&chain.end.as_ref()?[state], counts.end(state)),
            Entry::Chain(Place::Weight { .. }) => return None,
            Entry::Symbol { state, symbol } => {
                let value = self.model.emissions()[state].symbols()?.get(symbol)?;
                (value, counts.emission(state).sum(symbol))
            }
        };
        (!value.is_zero()).then_some((value, count))
    }

    pub(super) fn variable(&self, entry: Entry) -> Variable {
        let names = &self.model.structure.names;
        match entry {
            Entry::Chain(place) => place.variable(&names.states),
            Entry::Symbol { state, symbol } => {
                Variable::emission(&names.states[state], &names.symbol(symbol))
            }
        }
    }
}

impl<T: Number, S: States> Gradient<Gaussian<T>, S> {
    /// ∂ ln P / ∂μ = Σ γ·(x − μ) / σ²
    pub fn mean(&self, state: S::State) -> Option<T::Wide> {
        self.of_normal(state, |moments, mean| {
            moments.weight().times(&moments.mean(0).widen().minus(&mean.widen()))
        })
    }

    /// ∂ ln P / ∂σ² = Σ γ·((x − μ)²/σ² − 1) / 2σ²
    pub fn variance(&self, state: S::State) -> Option<T::Wide> {
        let variance = self.model.emission(state).variance().widen();
        self.of_normal(state, |moments, mean| {
            let excess =
                moments.spread((0, mean), (0, mean)).over(&variance).minus(moments.weight());
            excess.times(&T::ratio(1, 2).widen())
        })
    }

    /// A function of the state's moments and mean, over its variance.
    fn of_normal(
        &self,
        state: S::State,
        sum: impl Fn(&Moments<T>, &T) -> T::Wide,
    ) -> Option<T::Wide> {
        let (normal, tally) = (self.model.emission(state), self.counts.emission(state));
        self.is_known(state.index(), tally.total()).then(|| match tally.total().is_zero() {
            true => Zero::zero(),
            false => sum(tally.moments(), &normal.mean()).over(&normal.variance().widen()),
        })
    }
}

impl<T: Number, S: States> Gradient<Poisson<T>, S> {
    /// ∂ ln P / ∂λ = Σ γ·(x/λ − 1), or `None` for a rate of 0.
    pub fn rate(&self, state: S::State) -> Option<T::Wide> {
        let (rate, tally) = (self.model.emission(state).rate(), self.counts.emission(state));
        // Below this the sum's own underflow could matter.
        let expected = tally.total().times(&rate.widen());
        (!rate.is_zero() && self.is_known(state.index(), &expected))
            .then(|| tally.sum(0).over(&rate.widen()).minus(tally.total()))
    }
}

/// A line for each derivative, to the format's precision in significant digits, or else to 6.
impl<E: Emission, S: States> fmt::Display for Gradient<E, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(6);
        let line = |(variable, x): (_, <E::Number as Real>::Wide)| {
            format!("∂/∂{variable} = {}", x.print(digits))
        };
        f.write_str(&self.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
