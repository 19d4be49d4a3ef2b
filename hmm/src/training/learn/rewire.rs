//! Further starts, made by changing the transitions of the best fit.

use super::runner::Runner;
use super::starts::Starts;
use crate::Result;
use crate::emission::{Emission, Label, Sequence, Step};
use crate::engine::{Chain, Number, Totals};
use crate::model::{Hmm, States};

/// The shares of each state's moves that are spread evenly, in one try after another.
const EVENED: [f64; 3] = [1.0, 0.3, 0.03];

/// The most states that are each tried in the place of a spike.
const MOST_TWINS: usize = 8;

impl<T: Number, E: Emission<Number = T>, S: States, Q> Starts<'_, E, S, Q>
where
    Q: Sequence<Step: Step<E::Observation, S::State>>,
{
    /// A higher runner that follows from evening out the moves between states. An update cannot
    /// bring back a rare move that an early one has all but ruled out.
    pub(super) fn rewired(&self, from: &Runner<E, S>) -> Option<Runner<E, S>> {
        EVENED.into_iter().fold(None, |best, share| {
            let leader = best.as_ref().unwrap_or(from);
            self.higher(leader, &self.evened(&leader.fit.model, share).ok()?).or(best)
        })
    }

    /// A sound runner in which the spikes on scattered repeats have become twins of another state
    /// of their set. Where every restart ends in such a spike, the data have no use for more states.
    pub(super) fn without_spikes(
        &self,
        from: &Runner<E, S>,
        sets: &[Vec<usize>],
    ) -> Option<Runner<E, S>> {
        let spikes = &from.verdict.scattered;
        let set = sets
            .iter()
            .find(|set| !spikes.is_empty() && spikes.iter().all(|own| set.contains(own)))?;
        let others = set.iter().filter(|state| !spikes.contains(state)).take(MOST_TWINS);
        let runners = others.filter_map(|&twin| {
            self.run(from.number, &self.twinned(&from.fit.model, twin, spikes).ok()?, None).ok()
        });
        let sound = runners.filter(|runner| runner.flaws() < from.flaws() && self.is_sound(runner));
        sound.min_by(Runner::best_first)
    }

    /// The model with a `share` of each state's moves to others spread evenly among those.
    fn evened(&self, model: &Hmm<E, S>, share: f64) -> Result<Hmm<E, S>> {
        let (edges, mut totals) = (&model.chain.transitions, Totals::new(&model.chain));
        for from in 0..edges.size() {
            let others = edges.row(from).filter(|(to, _)| *to != from).map(|(_, p)| p.to_f64());
            let even = others.clone().sum::<f64>() / others.count() as f64;
            for (count, (to, p)) in
                totals.transitions[edges.span(from)].iter_mut().zip(edges.row(from))
            {
                let shift = if to == from { 0.0 } else { share * (even - p.to_f64()) };
                *count = T::from_f64(p.to_f64() + shift).widen();
            }
        }
        totals.end = model.chain.last_beta().iter().map(T::widen).collect();
        model.reestimated(&totals, 0.0, self.training)
    }

    /// The model in which the `copies` are just like one state, and share all that leads to any.
    fn twinned(&self, model: &Hmm<E, S>, twin: usize, copies: &[usize]) -> Result<Hmm<E, S>> {
        let source = |state: usize| if copies.contains(&state) { twin } else { state };
        let shared = |to: usize, p: &dyn Fn(S::State) -> T| {
            let p = |state: usize| p(Label::from_index(state)).to_f64();
            let all = copies.iter().fold(p(twin), |sum, &copy| sum + p(copy));
            T::from_f64(if source(to) == twin { all / (1 + copies.len()) as f64 } else { p(to) })
                .widen()
        };
        let (states, ends) = (0..model.state_count(), model.chain.last_beta());
        let edges = model.chain.transitions.iter().map(|(from, to, _)| {
            shared(to, &|to| model.transition(Label::from_index(source(from)), to))
        });
        let totals = Totals {
            start: states.clone().map(|state| shared(state, &|own| model.start(own))).collect(),
            transitions: edges.collect(),
            end: states.clone().map(|state| ends[source(state)].widen()).collect(),
            ..Totals::new(&model.chain)
        };
        let emissions = states.map(|state| model.emissions[source(state)].clone()).collect();
        model.with_parameters(Chain::clone(&model.chain), emissions).reestimated(
            &totals,
            0.0,
            self.training,
        )
    }
}
