//! Fixed-lag smoothing: the filter, and the backward recursion over its last few steps.

use num_traits::{One, Zero};

use super::{Filter, cannot_end};
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Step};
use crate::engine::scalar::{bits, weigh};
use crate::engine::{Engine, Number};
use crate::model::{Hmm, Indexed, States};
use crate::number::{Real, Semiring};
use crate::recursion::{Algebra, Scalar, backward};
use crate::{Result, limits};

type Work<E> = <<E as Emission>::Number as Real>::Work;

/// The probability of each state `lag` steps ago, given the observations up to now.
///
/// Its memory, and the time of a push, are in proportion to the lag.
#[derive(Clone, Debug)]
pub struct Smoother<E: Emission, S: States = Indexed> {
    filter: Filter<E, S>,
    lag: usize,
    /// A row for each step that has not been answered, oldest first.
    alpha: Vec<Work<E>>,
    weights: Vec<Work<E>>,
    // The rest is scratch space.
    beta: Vec<Work<E>>,
    onward: Vec<Work<E>>,
    values: Vec<<E::Number as Real>::Wide>,
    smoothed: Vec<E::Number>,
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// A smoother that answers for each step once `lag` more have arrived. A lag of 0 filters.
    ///
    /// # Errors
    /// So many steps would pass [`TABLE_BYTES`](limits::TABLE_BYTES), or the memory that is available.
    pub fn smoother(&self, lag: usize) -> Result<Smoother<E, S>> {
        let width = self.state_count() + 1;
        limits::list(lag, 4 * width * size_of::<Work<E>>(), "steps of lag")?;
        let table = || limits::reserved(lag + 2, width);
        Ok(Smoother {
            filter: self.filter(),
            lag,
            alpha: table()?,
            weights: table()?,
            beta: table()?,
            onward: table()?,
            values: Vec::new(),
            smoothed: Vec::new(),
        })
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Smoother<E, S> {
    /// Takes step t, and gives every state's probability at step t − lag, if there was one.
    ///
    /// # Errors
    /// As for [`Filter::push`]. The smoother is then as it was.
    pub fn push(&mut self, step: impl Step<E::Observation, S::State>) -> Result<Option<&[T]>> {
        let (width, kept) = (self.width(), self.weights.len());
        self.take(&step)?;
        if kept / width < self.lag {
            return Ok(None);
        }
        self.sweep_back(|beta| beta.fill(One::one()));
        self.smooth(0);
        self.alpha.drain(..width);
        self.weights.drain(..width);
        Ok(Some(&self.smoothed))
    }

    /// The probabilities at the steps that have not been answered, if the sequence ends here. Unlike
    /// the others, they take account of `end`. The smoother is left as it was.
    ///
    /// # Errors
    /// The sequence cannot end here, or there is no memory for the answer.
    pub fn finish(&self) -> Result<Vec<Vec<T>>> {
        if self.filter.ended()?.is_zero() {
            return Err(cannot_end());
        }
        let steps = self.alpha.len() / self.width();
        limits::lists(steps, 5 * self.width() * size_of::<T::Work>(), "steps of lag")?;
        let mut rest = self.clone();
        rest.sweep_back(|beta| beta.clone_from_slice(&self.filter.model.engine.scalar().end));
        Ok((0..steps).map(|t| rest.smooth(t).to_vec()).collect())
    }

    /// The filter underneath, which knows the latest step, the likelihood and the forecasts.
    pub fn filter(&self) -> &Filter<E, S> {
        &self.filter
    }

    fn width(&self) -> usize {
        self.filter.densities.len() + 1
    }

    fn take(&mut self, step: &impl Step<E::Observation, S::State>) -> Result<()> {
        let (kept, width) = (self.weights.len(), self.width());
        let size = bits(&self.alpha[kept.saturating_sub(width)..]).saturating_mul(2 * kept as u64);
        limits::exact_size("the exact tables", size, limits::EXACT_TABLE_BITS)?;
        self.filter.push_step(step)?;
        self.alpha.extend(self.filter.row());
        // The filter has weighed these densities already, so it cannot fail.
        self.weights.resize(kept + width, Zero::zero());
        weigh(&self.filter.densities, &mut self.values, &mut self.weights[kept..])
    }

    /// Fills β, whose newest row `last` writes.
    fn sweep_back(&mut self, last: impl Fn(&mut [T::Work])) {
        let (width, moves) = (self.width(), &self.filter.model.engine.scalar().moves);
        let steps = self.weights.len() / width;
        self.beta.resize(steps * width, Zero::zero());
        self.onward.resize((steps + 1) * width, Zero::zero());
        backward(
            &mut Scalar::new(width - 1, T::Work::add_product),
            |t| (t + 1 < steps).then_some(&moves.backward),
            |t, beta| {
                if t + 1 == steps {
                    last(beta);
                }
            },
            &self.weights,
            &mut self.beta,
            &mut self.onward,
        );
    }

    /// γ at row `t`.
    fn smooth(&mut self, t: usize) -> &[T] {
        let (first, states) = (t * self.width(), self.width() - 1);
        let (alpha, beta) = (&self.alpha[first..], &self.beta[first..]);
        let products = &mut self.onward[..states];
        Scalar::new(states, T::Work::add_product).multiply(alpha, beta, products);
        let total = sum(&*products);
        self.smoothed.clear();
        self.smoothed.extend(products.iter().map(|share| T::narrow(&T::quotient(share, &total))));
        &self.smoothed
    }
}
