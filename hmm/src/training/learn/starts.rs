//! Models to begin from: each is one update from the counts of a guess, so it serves any family
//! and keeps the zeros, ties and frozen values of the topology.

use std::borrow::Borrow;
use std::sync::OnceLock;

use num_traits::Zero;
use rand::RngExt;

use super::Generator;
use super::assignment::{guess, moves};
use super::clusters::k_means;
use super::flat;
use super::sample::{Points, Sample};
use crate::Result;
use crate::emission::{Emission, Sequence, Step, Tally};
use crate::engine::{Chain, Number, Totals};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Field, Real};
use crate::text::{counted, there_are};
use crate::training::BaumWelch;
use crate::training::blocks::Block;
use crate::training::data::weighted_sum;
use crate::training::observe::count_if_possible;

/// About the most observations that are counted for one state or component.
const COUNTED: usize = 1024;

pub(super) struct Starts<'a, E: Emission, S: States, Q> {
    pub(super) topology: &'a Hmm<E, S>,
    pub(super) sequences: &'a [Q],
    pub(super) training: &'a BaumWelch,
    /// All the data, as seen by each state.
    pooled: Vec<Tally<E::Number>>,
    /// The topology with every state and component fitted to all the data.
    pub(super) flat: Hmm<E, S>,
    components: usize,
    states_are_known: bool,
    sample: OnceLock<Sample>,
    flat_score: OnceLock<f64>,
}

/// Refuses `observations` where `states` need more.
pub(super) fn check_enough(observations: usize, needed: usize, states: usize) -> Result<()> {
    if observations >= needed {
        return Ok(());
    }
    let (given, states) = (there_are(observations, "observation"), counted(states, "state"));
    Err(error!(
        TooLittleData,
        "{given}, too few: a model of this family with {states} needs at least {needed}; give \
         more data, or ask for fewer states or components"
    ))
}

impl<'a, T: Number, E: Emission<Number = T>, S: States, Q> Starts<'a, E, S, Q>
where
    Q: Sequence<Step: Step<E::Observation, S::State>>,
{
    pub(super) fn new(
        topology: &'a Hmm<E, S>,
        sequences: &'a [Q],
        training: &'a BaumWelch,
        is_labelled: bool,
    ) -> Result<Self> {
        let (states, blocks) = (topology.state_count(), topology.blocks());
        let components =
            blocks.iter().filter_map(|block| block.component).max().map_or(1, |c| c + 1);
        if !is_labelled || components > 1 {
            let counted = sequences.iter().filter(|sequence| sequence.weight() > 0.0);
            let observed = counted.flat_map(Sequence::steps).filter_map(Step::observation);
            let numbers = blocks.iter().filter(|block| !block.sums_to_one());
            let numbers: usize = numbers.map(Block::count_free).sum();
            let needed = numbers.div_ceil(topology.emissions[0].size()).max(states * components);
            check_enough(observed.count(), needed, states)?;
        }
        let (flat, pooled) = flat::fit(topology, sequences, training)?;
        Ok(Self {
            topology,
            sequences,
            training,
            pooled,
            flat,
            components,
            states_are_known: is_labelled || states == 1,
            sample: OnceLock::new(),
            flat_score: OnceLock::new(),
        })
    }

    /// The one start that is needed, where nothing is hidden.
    pub(super) fn only(&self) -> Option<&Hmm<E, S>> {
        (self.states_are_known && self.components == 1).then_some(&self.flat)
    }

    pub(super) fn sample(&self) -> &Sample {
        self.sample.get_or_init(|| Sample::new(self.sequences))
    }

    /// The log-likelihood of the model whose states are all alike.
    pub(super) fn flat_score(&self) -> f64 {
        // Scoring may share work between threads, so it must not run while others wait on the cell.
        self.flat_score.get().copied().unwrap_or_else(|| {
            let score = weighted_sum(self.flat.log_likelihood_each(self.sequences), self.sequences);
            *self.flat_score.get_or_init(|| score.map_or(f64::NEG_INFINITY, |own| own.to_f64()))
        })
    }

    /// The start of this number.
    pub(super) fn draw(&self, restart: usize, rng: &mut Generator) -> Result<Hmm<E, S>> {
        let sample = self.sample();
        let points = sample.points(restart % 8 >= 4, rng);
        let states = guess(sample, &points, &self.flat.chain.transitions.map(|_| ()), restart, rng);
        let stray = 10f64.powf(-3.0 * rng.random::<f64>());
        let share =
            10f64.powf(-rng.random_range(0.5..if sample.has_symbols() { 2.0 } else { 4.0 }));
        self.of_guess(&states, &points, [stray, share], rng)
    }

    /// The start in which each step of the sample has its guessed state. There are `stray` times
    /// as many changes of state again along all the edges, and each state sees a `share` of all
    /// the data, which keeps every observation possible and every variance above 0.
    pub(super) fn of_guess(
        &self,
        states: &[usize],
        points: &Points,
        [stray, share]: [f64; 2],
        rng: &mut Generator,
    ) -> Result<Hmm<E, S>> {
        let (sample, mut members) = (self.sample(), vec![Vec::new(); self.flat.state_count()]);
        states.iter().enumerate().for_each(|(index, &state)| members[state].push(index));
        let mut totals = self.chain_totals(sample, states, stray);
        let parts: Vec<_> = members.iter().map(|own| self.split(own, points, rng)).collect();
        let mut blocks = Vec::new();
        for component in 0..self.components {
            for (state, parts) in parts.iter().enumerate() {
                totals.emissions[state] = self.tally(sample, state, &parts[component], share)?;
            }
            let totals = self.training.prior.added_to(&self.flat, &totals)?;
            let fitted = self.flat.reestimated(&totals, 0.0, self.training)?.blocks();
            blocks.resize_with(fitted.len(), || None);
            for (block, fitted) in blocks.iter_mut().zip(fitted) {
                if component == 0 || fitted.component == Some(component) {
                    *block = Some(fitted);
                }
            }
        }
        self.flat.with_blocks(blocks.into_iter().flatten().collect())
    }

    /// The model with one more sequence in its start, spread over the states that may begin.
    pub(super) fn unsettled(&self, model: &Hmm<E, S>) -> Hmm<E, S> {
        if self.training.stationary || self.training.prior.start > 0.0 {
            return model.clone();
        }
        let allowed = self.topology.start_block();
        let counted = self.sequences.iter().filter(|q| q.weight() > 0.0 && !q.steps().is_empty());
        let seen = T::from_f64((counted.count() * allowed.free().count()) as f64);
        let mut counts = vec![T::Wide::zero(); model.state_count()];
        for state in allowed.free() {
            counts[state] = model.chain.start[state].times(&seen).plus(&T::one()).widen();
        }
        let chain = Chain { start: allowed.likeliest(&counts), ..Chain::clone(&model.chain) };
        model.with_parameters(chain, model.emissions.to_vec())
    }

    /// The moves of a guess, with a `share` as many again spread over all the edges.
    fn chain_totals(&self, sample: &Sample, states: &[usize], share: f64) -> Totals<T> {
        let (chain, wide) = (&self.flat.chain, |count: f64| T::from_f64(count).widen());
        let (mut counts, mut changes) = (vec![0.0; chain.transitions.values().len()], 1.0);
        for (from, to) in moves(sample, states) {
            chain.transitions.position(from, to).into_iter().for_each(|edge| counts[edge] += 1.0);
            changes += f64::from(from != to);
        }
        let spread = 0.5 + share * changes / counts.len() as f64;
        let mut ends = vec![spread; chain.states()];
        sample.pieces.iter().for_each(|piece| ends[states[piece.end - 1]] += 1.0);
        let unless_zero = |p: &T, count: f64| wide(if p.is_zero() { 0.0 } else { count });
        Totals {
            start: chain.start.iter().map(|p| unless_zero(p, 1.0)).collect(),
            transitions: counts.into_iter().map(|count| wide(count + spread)).collect(),
            end: chain
                .last_beta()
                .iter()
                .zip(ends)
                .map(|(p, count)| unless_zero(p, count))
                .collect(),
            ..Totals::new(chain)
        }
    }

    /// Shares a state's steps among its components.
    fn split(&self, members: &[usize], points: &Points, rng: &mut Generator) -> Vec<Vec<usize>> {
        let keep = (COUNTED * self.components) as f64 / members.len() as f64;
        let few: Vec<usize> =
            members.iter().copied().filter(|_| rng.random::<f64>() < keep).collect();
        let clusters = k_means(&points.select(few.iter().copied()), self.components, 4, rng);
        let mut parts = vec![Vec::new(); self.components];
        few.into_iter().zip(clusters).for_each(|(index, cluster)| parts[cluster].push(index));
        parts
    }

    /// What a state makes of some steps of the sample, and a `share` as much of all the data.
    fn tally(
        &self,
        sample: &Sample,
        state: usize,
        steps: &[usize],
        share: f64,
    ) -> Result<Tally<T>> {
        let (mut tally, one) = (self.pooled[state].clone(), T::one().widen());
        if !tally.total().is_zero() {
            let weight = T::from_f64(share * steps.len().max(1) as f64).widen();
            tally.scale(&weight.over(tally.total()));
        }
        for place in steps.iter().map(|&index| &sample.steps[index]) {
            if let Some(x) = self.sequences[place.sequence].steps()[place.step].observation() {
                count_if_possible(&self.flat.emissions[state], x.borrow(), &one, &mut tally)?;
            }
        }
        Ok(tally)
    }
}
