//! The best path of a stream, given out as it becomes certain.

use num_traits::Zero;

use super::cannot_end;
use super::survivors::Survivors;
use crate::Result;
use crate::emission::probabilities::sum;
use crate::emission::{Density, Emission, Label, Step};
use crate::engine::gaps::Gaps;
use crate::engine::scalar::{bits, weigh};
use crate::engine::{Decoded, Engine, Number, Probability};
use crate::error::error;
use crate::inference::Path;
use crate::limits::{self, EXACT_BITS, UNDECIDED_ENTRIES};
use crate::model::{Hmm, Indexed, States};
use crate::number::{Ordered, Real, Semiring};
use crate::recursion::{Scalar, first_best, forward, keep_best};

type Row<E> = Vec<<<E as Emission>::Number as Real>::Work>;

/// Viterbi decoding that gives each state once no later observation could change it: when the
/// best paths to every next state, and to the end, all pass through it.
///
/// Its memory is in proportion to the steps that are still undecided.
#[derive(Clone, Debug)]
pub struct OnlineViterbi<E: Emission, S: States = Indexed> {
    model: Hmm<E, S>,
    steps: usize,
    /// δ at the latest step, and the next step's δ before its observation.
    delta: Row<E>,
    prior: Row<E>,
    /// δ's.
    gaps: Gaps,
    survivors: Survivors,
    /// Whether any density has been clamped.
    clamped: bool,
    // The rest is scratch space.
    trial_delta: Row<E>,
    trial_prior: Row<E>,
    weights: Row<E>,
    densities: Vec<Density<E::Number>>,
    values: Vec<<E::Number as Real>::Wide>,
    decided: Vec<S::State>,
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// A decoder that has seen nothing yet.
    pub fn online_viterbi(&self) -> OnlineViterbi<E, S> {
        let start = &self.engine.scalar().start;
        OnlineViterbi {
            model: self.clone(),
            steps: 0,
            delta: start.clone(),
            prior: start.clone(),
            gaps: Gaps::default(),
            survivors: Survivors::new(self.state_count()),
            clamped: false,
            trial_delta: start.clone(),
            trial_prior: start.clone(),
            weights: start.clone(),
            densities: vec![Density::one(); self.state_count()],
            values: Vec::new(),
            decided: Vec::new(),
        }
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> OnlineViterbi<E, S> {
    /// Takes a step, and gives the states that have just become certain: often none or one. They
    /// follow on from those given before.
    ///
    /// # Errors
    /// As for [`Filter::push`](super::Filter::push), or the undecided steps would pass
    /// [`UNDECIDED_ENTRIES`]. The decoder is then as it was.
    pub fn push(&mut self, step: impl Step<E::Observation, S::State>) -> Result<&[S::State]> {
        self.gaps = self.try_step(&step).map_err(|error| error.at_step(self.steps))?;
        std::mem::swap(&mut self.delta, &mut self.trial_delta);
        std::mem::swap(&mut self.prior, &mut self.trial_prior);
        self.steps += 1;

        let (engine, delta) = (self.model.engine.scalar(), &self.delta);
        let exits = (0..delta.len() - 1).map(|to| best(delta, engine.moves.forward.sources(to)));
        let exits = exits.chain([best_ending(delta, &engine.end)]);
        self.survivors.grow(exits.map(|exit| Some(exit?.0)));
        while let Some(state) = self.survivors.pop_decided() {
            self.decided.push(Label::from_index(state));
        }
        Ok(&self.decided)
    }

    /// The undecided states of the best path if the sequence ends here, with the probability of
    /// that whole path. The decoder is left as it was.
    ///
    /// # Errors
    /// The sequence cannot end here.
    pub fn finish(&self) -> Result<Path<T, S::State>> {
        if self.steps == 0 {
            let path = Decoded { states: Vec::new(), probability: Probability::certainty(true) };
            return self.model.chain.allows_empty().then(|| Path::new(path)).ok_or_else(cannot_end);
        }
        let (end, states) = (&self.model.engine.scalar().end, self.densities.len());
        let (last, score) = best_ending(&self.delta, end).ok_or_else(cannot_end)?;
        let denominator = self.delta[states].times(&end[states]);
        let probability =
            Probability::new((self.gaps.restore(last, score), denominator)).unclamped()?;
        Ok(Path::new(Decoded { states: self.survivors.path(last)?, probability }))
    }

    /// The number of steps whose states have not been given.
    pub fn undecided(&self) -> usize {
        self.survivors.len()
    }

    /// Works out a step in the scratch space, and gives its gaps.
    fn try_step(&mut self, step: &impl Step<E::Observation, S::State>) -> Result<Gaps> {
        let states = self.densities.len();
        let is_past_limit = (self.undecided() + 1) * states > UNDECIDED_ENTRIES;
        // Every undecided step may be given at once.
        self.decided.clear();
        if is_past_limit
            || !self.survivors.reserve()
            || self.decided.try_reserve(self.undecided() + 1).is_err()
        {
            let bound = if is_past_limit {
                "that is the limit for so many states"
            } else {
                "no more memory is available"
            };
            return Err(error!(
                Limit,
                "the best paths have stayed apart for {} steps, and {bound}; take the best so far from \
                 `finish`, and start another decoder",
                self.undecided()
            ));
        }
        self.model.check_step(step)?;
        self.model.weigh(step, &mut self.densities)?;
        weigh(&self.densities, &mut self.values, &mut self.weights)?;
        let matrix = &self.model.engine.scalar().moves.forward;
        let mut gaps = self.gaps.onward(&self.delta, matrix);
        gaps.narrow(&self.prior, &mut self.weights);
        self.trial_prior.clone_from_slice(&self.prior);
        forward(
            &mut Scalar::new(states, keep_best),
            |_| Some(matrix),
            [&self.weights[..]],
            &mut self.trial_prior,
            &mut self.trial_delta,
        );
        let (numerators, denominator) = self.trial_delta.split_at(states);
        if numerators.iter().all(Zero::is_zero) {
            return Err(self.model.impossible_step(step));
        }
        self.clamped |= self.densities.iter().any(Density::is_clamped);
        if self.clamped {
            Probability::<T>::new((sum(numerators), denominator[0].clone())).unclamped()?;
        }
        limits::exact_size("the exact probability", bits(&self.trial_delta), EXACT_BITS)?;
        Ok(gaps)
    }
}

/// The state with the highest δ(i)·exitᵢ, and that product, unless it is zero.
fn best<'a, W: Ordered>(
    delta: &[W],
    exits: impl Iterator<Item = (usize, &'a W)>,
) -> Option<(usize, W)> {
    let scores = exits.map(|(state, exit)| (state, delta[state].times(exit)));
    first_best(scores, |score, best| score.compare(best).is_gt()).filter(|best| !best.1.is_zero())
}

fn best_ending<W: Ordered>(delta: &[W], end: &[W]) -> Option<(usize, W)> {
    best(delta, end[..end.len() - 1].iter().enumerate())
}
