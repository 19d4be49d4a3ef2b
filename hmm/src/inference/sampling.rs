//! Random sequences of states and observations.

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;

use crate::emission::{Emission, Label, Multinomial, Sample};
use crate::engine::Number;
use crate::model::{Hmm, Indexed, States};
use crate::number::Real;
use crate::{Result, limits};

/// One observation, as a sample holds it: a `Vec` for a vector.
pub(super) type Owned<E> = <<E as Emission>::Observation as ToOwned>::Owned;

/// Why a sample stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It took the model's `end`.
    End,
    /// It took a `leak`, so it is only the beginning of a sequence that goes nowhere.
    Leak,
    /// It reached the most steps that were asked for.
    Length,
}

/// A sampled sequence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation<X, State = usize> {
    /// The state of each step.
    pub states: Vec<State>,
    /// The observation of each step.
    pub observations: Vec<X>,
    /// Why it stopped.
    pub ending: Ending,
}

/// An iterator of random `(state, observation)` steps, from [`Hmm::sampler`].
#[derive(Clone, Debug)]
pub struct Sampler<E: Emission, S: States = Indexed> {
    model: Hmm<E, S>,
    start: WeightedIndex<f64>,
    rows: Vec<Exits>,
    rng: Xoshiro256PlusPlus,
    next: Next,
    /// How many more steps may be taken.
    room: usize,
}

#[derive(Clone, Copy, Debug)]
enum Next {
    State(usize),
    Stop(Ending),
}

/// The ways out of a state.
#[derive(Clone, Debug)]
struct Exits {
    targets: Vec<Next>,
    weights: WeightedIndex<f64>,
}

fn weighted<T: Real>(row: &[T]) -> WeightedIndex<f64> {
    WeightedIndex::new(row.iter().map(T::to_f64)).expect("a model's rows are distributions")
}

impl Exits {
    fn new<E: Emission, S: States>(model: &Hmm<E, S>, state: usize) -> Self {
        let targets = model.chain.transitions.row(state).map(|(to, _)| Next::State(to));
        let targets = targets.chain([Ending::End, Ending::Leak].map(Next::Stop)).collect();
        Self { targets, weights: weighted(&model.chain.row(state)) }
    }

    #[inline]
    fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> Next {
        self.targets[self.weights.sample(rng)]
    }
}

impl<E: Sample, S: States> Hmm<E, S> {
    /// Random steps, drawn as they are asked for, until the sequence takes `end` or `leak` or has
    /// `most_steps`. The generator is xoshiro256++, seeded through SplitMix64.
    ///
    /// # Panics
    /// The family needs more than the model knows, as a [`Multinomial`] does its trials.
    #[track_caller]
    pub fn sampler(&self, most_steps: usize, seed: u64) -> Sampler<E, S> {
        self.try_sampler(most_steps, seed).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(super) fn try_sampler(&self, most_steps: usize, seed: u64) -> Result<Sampler<E, S>> {
        self.emissions.iter().try_for_each(E::check_sample)?;
        Ok(self.walk(most_steps, seed))
    }

    fn walk(&self, most_steps: usize, seed: u64) -> Sampler<E, S> {
        let exits = |state| Exits::new(self, state);
        let mut sampler = Sampler {
            model: self.clone(),
            start: weighted(&self.chain.start),
            rows: (0..self.state_count()).map(exits).collect(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            next: Next::Stop(Ending::Length),
            room: 0,
        };
        sampler.restart(most_steps);
        sampler
    }

    /// All the steps of [`sampler`](Self::sampler), and why they stopped.
    ///
    /// # Errors
    /// So many steps could pass [`TABLE_BYTES`](limits::TABLE_BYTES), or the family needs more
    /// than the model knows.
    pub fn sample(&self, most_steps: usize, seed: u64) -> Result<Simulation<Owned<E>, S::State>> {
        Ok(self.sample_each(1, most_steps, seed)?.remove(0))
    }

    /// `count` independent sequences, of which the first is [`sample`](Self::sample)'s.
    ///
    /// # Errors
    /// As for `sample`.
    pub fn sample_each(
        &self,
        count: usize,
        most_steps: usize,
        seed: u64,
    ) -> Result<Vec<Simulation<Owned<E>, S::State>>> {
        let on_heap = if std::mem::needs_drop::<Owned<E>>() { self.emissions[0].size() } else { 0 };
        let step = size_of::<(S::State, Owned<E>)>() + on_heap * size_of::<f64>();
        let sequence = size_of::<Simulation<Owned<E>, S::State>>();
        limits::list(most_steps, step, "steps")?;
        limits::lists(
            count,
            most_steps.saturating_mul(step).saturating_add(sequence),
            "sequences of that length",
        )?;
        let mut sampler = self.try_sampler(most_steps, seed)?;
        let simulate = |_| {
            let (states, observations) = sampler.by_ref().unzip();
            let simulation = sampler.simulation(states, observations);
            sampler.restart(most_steps);
            simulation
        };
        Ok((0..count).map(simulate).collect())
    }
}

impl<T: Number, S: States> Hmm<Multinomial<T>, S> {
    /// As [`sample`](Self::sample), with at most a step for each number of `trials`.
    ///
    /// # Errors
    /// So many steps could pass [`TABLE_BYTES`](limits::TABLE_BYTES).
    pub fn sample_given(
        &self,
        trials: &[u32],
        seed: u64,
    ) -> Result<Simulation<Vec<u32>, S::State>> {
        limits::lists(trials.len(), self.emissions[0].size() * size_of::<u32>(), "steps")?;
        let (mut sampler, mut steps) = (self.walk(trials.len(), seed), Vec::new());
        while let Some((state, _)) = sampler.next() {
            let counts = self.emission(state).sample_given(trials[steps.len()], &mut sampler.rng);
            steps.push((state, counts));
        }
        let (states, observations) = steps.into_iter().unzip();
        Ok(sampler.simulation(states, observations))
    }
}

impl<E: Sample, S: States> Sampler<E, S> {
    /// Why the sample stopped, once its last step has been drawn.
    pub fn ending(&self) -> Option<Ending> {
        match self.next {
            // Without `end`, a sequence of the length that was asked for is whole.
            Next::Stop(_) if self.room == 0 && !self.model.has_end() => Some(Ending::Length),
            Next::Stop(ending) => Some(ending),
            Next::State(_) => (self.room == 0).then_some(Ending::Length),
        }
    }

    /// The sample whose steps have all been drawn.
    pub(super) fn simulation<X>(
        &self,
        states: Vec<S::State>,
        observations: Vec<X>,
    ) -> Simulation<X, S::State> {
        Simulation { states, observations, ending: self.ending().unwrap_or(Ending::Length) }
    }

    /// Makes the next step leave its state by these transitions, which are in the order of the edges.
    pub(super) fn redirect(&mut self, transitions: &[E::Number]) {
        if let Next::State(state) = self.next {
            let (mut row, span) =
                (self.model.chain.row(state), self.model.chain.transitions.span(state));
            row[..span.len()].clone_from_slice(&transitions[span]);
            self.rows[state].weights = weighted(&row);
        }
    }

    fn restart(&mut self, most_steps: usize) {
        (self.next, self.room) = (Next::State(self.start.sample(&mut self.rng)), most_steps);
    }
}

impl<E: Sample, S: States> Iterator for Sampler<E, S> {
    type Item = (S::State, Owned<E>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let Next::State(state) = self.next else { return None };
        self.room = self.room.checked_sub(1)?;
        let observation = self.model.emissions[state].sample(&mut self.rng);
        self.next = self.rows[state].draw(&mut self.rng);
        Some((Label::from_index(state), observation))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let chain = &self.model.chain;
        let endless = !self.model.has_end() && !chain.leak.iter().any(Real::is_above_zero);
        (if endless { self.room } else { 0 }, Some(self.room))
    }
}

impl<E: Sample, S: States> std::iter::FusedIterator for Sampler<E, S> {}
