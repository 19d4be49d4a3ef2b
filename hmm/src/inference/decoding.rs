//! Paths other than the best: a given one, the likeliest states, and random ones.

use num_traits::Zero;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Path;
use crate::emission::{Emission, Step};
use crate::engine::{Decoded, Engine, Number, Probability, Source};
use crate::model::{Hmm, States};
use crate::number::{Ordered, Real, Semiring};
use crate::recursion::Trellis;
use crate::{Result, limits};

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The path of these states, which carries their joint probability with the observations: 0 if
    /// the model lacks one of its edges or emissions.
    ///
    /// # Errors
    /// There is not one state for each step, a state or observation is invalid, or the job passes
    /// one of the [`limits`].
    pub fn score_path(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        states: &[S::State],
    ) -> Result<Path<T, S::State>> {
        self.scored(&self.batch(&[sequence]), states)
    }

    /// The likeliest state at each step, or the lowest of tied ones. It makes the fewest mistakes
    /// on average, but may use an edge that the model lacks, and then has a probability of 0.
    ///
    /// # Errors
    /// As for [`posteriors`](Self::posteriors).
    pub fn posterior_path(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<Path<T, S::State>> {
        let posteriors = self.posteriors(sequence)?;
        limits::heap_table(sequence.len(), 1, size_of::<S::State>())?;
        let states = posteriors.likeliest_states();
        drop(posteriors);
        self.score_path(sequence, &states)
    }

    /// Draws `count` paths independently, each with its probability given the sequence.
    ///
    /// # Errors
    /// As for [`posteriors`](Self::posteriors), or so many paths would pass
    /// [`TABLE_BYTES`](limits::TABLE_BYTES).
    pub fn sample_paths(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
        count: usize,
        seed: u64,
    ) -> Result<Vec<Path<T, S::State>>> {
        self.drawn_paths(&self.batch(&[sequence]), count, seed)
    }

    pub(super) fn scored(
        &self,
        data: &dyn Source<T>,
        states: &[S::State],
    ) -> Result<Path<T, S::State>> {
        let states = self.path_indices(states, data.len(0))?;
        let (trellis, _) = self.engine.scalar().sized_trellis(data, 0, 0)?;
        self.path_in(&trellis, states)
    }

    /// Each state is drawn given the next, in proportion to αₜ(i) · a(i, qₜ₊₁).
    pub(super) fn drawn_paths(
        &self,
        data: &dyn Source<T>,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Path<T, S::State>>> {
        let (engine, steps) = (self.engine.scalar(), data.len(0));
        let bytes = size_of::<Path<T, S::State>>() + steps * size_of::<S::State>();
        limits::lists(count, bytes, "paths")?;
        let (trellis, size) = engine.narrowed_trellis(data, 0, engine.columns(1))?;
        let size = size.saturating_mul(2 * count as u64);
        limits::exact_size("the exact paths", size, limits::EXACT_TABLE_BITS)?;
        let alpha = trellis.alpha()?;
        engine.possible(data, 0, &trellis, &alpha)?;

        let (mut rng, mut sums) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
        // The tables have taken some of the memory that there was.
        limits::lists(count, bytes, "paths")?;
        let mut paths = Vec::with_capacity(count);
        for _ in 0..count {
            let mut path = limits::filled(steps, 1, 0)?;
            for t in (0..steps).rev() {
                let choices = trellis.choices(&alpha, t, path.get(t + 1).copied());
                path[t] = pick::<T>(choices, rng.random(), &mut sums);
            }
            paths.push(self.path_in(&trellis, path)?);
        }
        Ok(paths)
    }

    fn path_in(
        &self,
        trellis: &Trellis<'_, T::Work>,
        states: Vec<usize>,
    ) -> Result<Path<T, S::State>> {
        let probability = match states.is_empty() {
            true => Probability::certainty(self.chain.allows_empty()),
            false => Probability::new(trellis.path_probability(&states)).unclamped()?,
        };
        Ok(Path::new(Decoded { states, probability }))
    }
}

/// The choice that lies `fraction` of the way through the weights, of which one must be above zero.
fn pick<T: Real>(
    choices: impl Iterator<Item = (usize, T::Work)>,
    fraction: f64,
    sums: &mut Vec<(usize, T::Work)>,
) -> usize {
    sums.clear();
    let total =
        choices.filter(|choice| !choice.1.is_zero()).fold(T::Work::zero(), |sum, choice| {
            let sum = sum.plus(&choice.1);
            sums.push((choice.0, sum.clone()));
            sum
        });
    let Probability { numerator, denominator } =
        Probability::<T>::of(T::from_f64(fraction).widen());
    let mark = total.times(&numerator);
    let passed = sums.partition_point(|(_, sum)| sum.times(&denominator).compare(&mark).is_le());
    sums[passed.min(sums.len() - 1)].0
}
