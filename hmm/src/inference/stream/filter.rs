//! The forward recursion, one observation at a time.

use num_traits::{One, Zero};

use crate::Result;
use crate::emission::{Density, Emission, Label, Step};
use crate::engine::gaps::Gaps;
use crate::engine::scalar::weigh;
use crate::engine::{Engine, Number, Probability};
use crate::error::error;
use crate::model::{Hmm, Indexed, States};
use crate::number::Semiring;
use crate::recursion::{Algebra, Scalar};
use crate::text::counted;

type Cursor<T> = <<T as Number>::Engine as Engine<T>>::Cursor;

/// The probability of each state given the observations so far, and never a later one.
///
/// In `f64` it takes constant memory, and neither pushing nor reading allocates, except behind an
/// outlier of a million deviations. A clone goes on independently, and
/// [`save`](Self::save) makes one that outlasts the program.
///
/// ```
/// use hmm::prelude::*;
///
/// let regimes = vec![Gaussian::new(0.0, 1.0)?, Gaussian::new(5.0, 1.0)?];
/// let model = Hmm::from_rows(vec![0.5, 0.5], vec![vec![0.9, 0.1], vec![0.1, 0.9]], regimes)?;
/// let mut filter = model.filter();
/// filter.push(4.2)?;
/// assert!(filter.probability(1) > 0.99);
/// # Ok::<(), hmm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter<E: Emission, S: States = Indexed> {
    pub(crate) model: Hmm<E, S>,
    cursor: Cursor<E::Number>,
    /// Those of the latest step, or of the one that is being taken.
    pub(super) densities: Vec<Density<E::Number>>,
    steps: usize,
    /// α's.
    pub(super) gaps: Gaps,
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// A filter that has seen nothing yet.
    pub fn filter(&self) -> Filter<E, S> {
        Filter::after(self, 0, None, Gaps::default())
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Filter<E, S> {
    /// The filter whose α after `steps` steps is this row of numerators and their denominator.
    pub(super) fn after(
        model: &Hmm<E, S>,
        steps: usize,
        alpha: Option<&[T::Work]>,
        gaps: Gaps,
    ) -> Self {
        let cursor = model.engine.cursor(alpha.filter(|_| steps > 0));
        let densities = vec![Density::one(); model.state_count()];
        Self { model: model.clone(), cursor, densities, steps, gaps }
    }

    /// Takes the next step: an observation, an `Option` of one, or either of those
    /// [`Labelled`](crate::emission::Labelled).
    ///
    /// # Errors
    /// The observation is invalid or impossible, or a number passes one of the
    /// [`limits`](crate::limits). The filter is then as it was.
    #[inline]
    pub fn push(&mut self, step: impl Step<E::Observation, S::State>) -> Result<()> {
        self.push_step(&step)
    }

    /// Takes all of these steps, or none.
    ///
    /// # Errors
    /// As for [`push`](Self::push).
    pub fn push_all(&mut self, steps: &[impl Step<E::Observation, S::State>]) -> Result<()> {
        let mut trial = self.clone();
        steps.iter().try_for_each(|step| trial.push_step(step))?;
        *self = trial;
        Ok(())
    }

    /// The number of steps taken.
    pub fn len(&self) -> usize {
        self.steps
    }

    /// Whether no step has been taken.
    pub fn is_empty(&self) -> bool {
        self.steps == 0
    }

    /// The probability that the latest step was in a state or, before any step, that the first
    /// will be.
    ///
    /// # Panics
    /// The model has no such state.
    #[inline]
    pub fn probability(&self, state: S::State) -> T {
        assert!(state.index() < self.densities.len(), "the model has no state {state:?}");
        T::narrow(&T::quotient(&self.alpha(state.index()), &self.total()))
    }

    /// Every state's [`probability`](Self::probability), in order.
    #[inline]
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = T> {
        self.shares().map(|share| T::narrow(&share))
    }

    /// The probability or density that a sequence begins with the steps so far. It leaves out
    /// `end`, since the stream has not ended.
    pub fn likelihood(&self) -> T::Wide {
        self.so_far().value()
    }

    /// The natural logarithm of the [`likelihood`](Self::likelihood).
    #[inline]
    pub fn log_likelihood(&self) -> T::Log {
        self.so_far().log()
    }

    /// What [`Hmm::log_likelihood`] gives for the steps so far as a whole sequence, with `end`.
    ///
    /// # Errors
    /// It depends on a density past [`LOWEST_LOG_DENSITY`](crate::limits::LOWEST_LOG_DENSITY).
    pub fn final_log_likelihood(&self) -> Result<T::Log> {
        Ok(self.ended()?.log())
    }

    /// Goes on from the present probabilities with another model of the same states, such as a
    /// refitted one. Its transitions lead to the next step.
    ///
    /// # Errors
    /// The model has other states.
    pub fn switch_to(&mut self, model: &Hmm<E, S>) -> Result<()> {
        same_states(self.model.state_names(), model.state_names())?;
        let row: Vec<_> = self.row().collect();
        *self = Self::after(model, self.steps, Some(&row), self.gaps.clone());
        Ok(())
    }

    #[inline]
    pub(super) fn push_step(&mut self, step: &impl Step<E::Observation, S::State>) -> Result<()> {
        let checked = self.model.check_step(step);
        let weighed = checked.and_then(|()| self.model.weigh(step, &mut self.densities));
        match weighed.and_then(|()| self.take_densities()) {
            Ok(true) => Ok(()),
            Ok(false) => Err(self.model.impossible_step(step).at_step(self.steps)),
            Err(error) => Err(error.at_step(self.steps)),
        }
    }

    /// The filter with the same probabilities, and a likelihood of 1.
    pub(crate) fn normalised(&self) -> Self {
        let numerators = self.row().take(self.densities.len());
        let row: Vec<_> = numerators.chain([self.total()]).collect();
        Self::after(&self.model, self.steps, Some(&row), self.gaps.clone())
    }

    /// The size in bits of exact numbers, and 0 for others.
    pub(crate) fn bits(&self) -> u64 {
        self.alpha(self.densities.len()).bits()
    }

    /// Takes a step of which nothing is seen, unless no state leads on to one.
    pub(crate) fn skip(&mut self) -> Result<bool> {
        self.densities.fill(Density::one());
        self.take_densities()
    }

    #[inline]
    fn take_densities(&mut self) -> Result<bool> {
        if !self.gaps.is_empty() || self.densities.iter().any(Density::is_vast) {
            return self.take_narrowed();
        }
        let possible = self.model.engine.advance(&mut self.cursor, &self.densities)?;
        self.steps += usize::from(possible);
        Ok(possible)
    }

    /// Takes the step in scalar arithmetic, and leaves the narrowed weights in `densities`.
    #[cold]
    fn take_narrowed(&mut self) -> Result<bool> {
        let (states, matrix) = (self.densities.len(), &self.model.engine.scalar().moves.forward);
        let mut algebra = Scalar::new(states, T::Work::add_product);
        let mut alpha: Vec<_> = self.row().collect();
        let (mut prior, mut weights) = (alpha.clone(), alpha.clone());
        if !self.is_empty() {
            algebra.propagate(&alpha, matrix, &mut prior);
        }
        let mut gaps = self.gaps.onward(&alpha, matrix);
        weigh(&self.densities, &mut Vec::new(), &mut weights)?;
        gaps.narrow(&prior, &mut weights);
        algebra.multiply(&prior, &weights, &mut alpha);
        if alpha[..states].iter().all(Zero::is_zero) {
            return Ok(false);
        }
        let mut next = Self::after(&self.model, self.steps + 1, Some(&alpha), gaps);
        next.so_far().unclamped()?;
        for (density, weight) in next.densities.iter_mut().zip(&weights) {
            *density = Density::Value(T::quotient(weight, &One::one()));
        }
        *self = next;
        Ok(true)
    }

    #[inline]
    fn alpha(&self, state: usize) -> T::Work {
        self.model.engine.alpha(&self.cursor, state)
    }

    /// α's numerators and then their denominator.
    pub(super) fn row(&self) -> impl Iterator<Item = T::Work> {
        (0..=self.densities.len()).map(|state| self.alpha(state))
    }

    #[inline]
    fn total(&self) -> T::Work {
        (1..self.densities.len()).fold(self.alpha(0), |total, state| total.plus(&self.alpha(state)))
    }

    /// The probabilities, with unlimited range.
    #[inline]
    pub(crate) fn shares(&self) -> impl ExactSizeIterator<Item = T::Wide> {
        let total = self.total();
        let share = move |state| self.gaps.restore(state, T::quotient(&self.alpha(state), &total));
        (0..self.densities.len()).map(share)
    }

    /// Σᵢ αₜ(i)
    #[inline]
    fn so_far(&self) -> Probability<T> {
        if self.is_empty() {
            return Probability::certainty(true);
        }
        Probability::new((self.total(), self.alpha(self.densities.len())))
    }

    /// Σᵢ αₜ(i) · endᵢ
    pub(super) fn ended(&self) -> Result<Probability<T>> {
        if self.is_empty() {
            return Ok(Probability::certainty(self.model.chain.allows_empty()));
        }
        let (end, states) = (&self.model.engine.scalar().end, self.densities.len());
        let (mut total, mut denominator) =
            (T::Work::zero(), self.alpha(states).times(&end[states]));
        (0..states).for_each(|state| total.add_product(&self.alpha(state), &end[state]));
        if !self.gaps.is_empty() {
            self.gaps.restore_ending(&self.row().collect::<Vec<_>>(), end, &mut denominator);
        }
        Probability::new((total, denominator)).unclamped()
    }
}

pub(super) fn same_states(filter: &[String], model: &[String]) -> Result<()> {
    if filter.len() != model.len() {
        let (own, others) = (counted(filter.len(), "state"), model.len());
        return Err(error!(
            Size,
            "the filter has {own} and the model has {others}; use a model with the filter's states"
        ));
    }
    filter.iter().zip(model).find(|(own, other)| own != other).map_or(Ok(()), |(own, other)| {
        Err(error!(
            Model,
            "the filter has the state {own} where the model has {other}; use a model with the filter's states"
        ))
    })
}
