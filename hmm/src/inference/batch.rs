//! A model's emissions applied to the user's sequences: what the engines read.

use std::borrow::Borrow;

use crate::emission::{Density, Emission, Label, Observation, Sequence, Step, Tally};
use crate::engine::Source;
use crate::engine::vector::pack::{LANES, each_lane, prefetch};
use crate::engine::vector::{Block, Group, Kernel, Reader, Reading, Slot, Span};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::Real;
use crate::text::counted;
use crate::{Error, Result};

/// Sequences go to the engine this many at a time, so that its plans stay in cache.
pub(crate) const SLAB: usize = 1 << 14;

pub(crate) struct Batch<'a, E: Emission, S: States, Q> {
    model: &'a Hmm<E, S>,
    sequences: &'a [Q],
}

impl<E: Emission, S: States> Hmm<E, S> {
    pub(crate) fn batch<'a, Q>(&'a self, sequences: &'a [Q]) -> Batch<'a, E, S, Q> {
        Batch { model: self, sequences }
    }

    /// Has `run` answer for each slab of the sequences, and `finish` each of its answers.
    pub(crate) fn each<Q: Sequence<Step: Step<E::Observation, S::State>>, Raw, Answer>(
        &self,
        sequences: &[Q],
        run: impl Fn(&dyn Source<E::Number>) -> Vec<Result<Raw>>,
        finish: impl Fn(Raw) -> Answer,
    ) -> Vec<Result<Answer>> {
        let mut answers = Vec::with_capacity(sequences.len());
        for slab in sequences.chunks(SLAB) {
            let numbered = run(&self.batch(slab)).into_iter().zip(answers.len()..);
            answers
                .extend(numbered.map(|(raw, index)| {
                    raw.map(&finish).map_err(|error| error.in_sequence(index))
                }));
        }
        answers
    }

    /// Refuses an observation that no state's family can take.
    #[inline]
    pub(crate) fn check_observation(&self, observation: &E::Observation) -> Result<()> {
        self.emissions[0].check(observation).or_else(|error| {
            if self.emissions.iter().any(|other| other.check(observation).is_ok()) {
                Ok(())
            } else {
                Err(error)
            }
        })
    }

    #[inline]
    pub(crate) fn check_step(&self, step: &impl Step<E::Observation, S::State>) -> Result<()> {
        if let Some(state) = step.state().filter(|state| state.index() >= self.state_count()) {
            return Err(error!(
                Observation,
                "the label {state:?} is not one of the {}; count them from 0",
                counted(self.state_count(), "state")
            ));
        }
        step.observation()
            .map_or(Ok(()), |observation| self.check_observation(observation.borrow()))
    }

    /// Every state's weight for a step that has been checked.
    #[inline]
    pub(crate) fn weigh(
        &self,
        step: &impl Step<E::Observation, S::State>,
        out: &mut [Density<E::Number>],
    ) -> Result<()> {
        let (observation, known) = (step.observation(), step.state());
        for (state, (emission, out)) in self.emissions.iter().zip(out).enumerate() {
            *out = match observation.as_ref().map(Borrow::borrow) {
                _ if known.is_some_and(|known| known.index() != state) => Density::zero(),
                None => Density::one(),
                Some(x) if emission.check(x).is_err() => Density::zero(),
                Some(x) => emission
                    .density(x)
                    .and_then(Density::within_limit)
                    .map_err(|error| error.in_state(&self.state_names()[state]))?,
            };
        }
        Ok(())
    }

    /// The error for a step that no path reaches.
    pub(crate) fn impossible_step(&self, step: &impl Step<E::Observation, S::State>) -> Error {
        let names = &self.structure.names;
        let what = step.observation().map_or("a missing value".into(), |x| {
            x.borrow().symbol().map_or_else(
                || format!("{:?}", x.borrow()),
                |symbol| format!("symbol {}", names.symbol(symbol)),
            )
        });
        let error = error!(
            Impossible,
            "the sequence is impossible, as no state that it can reach here emits {what}; correct the data, \
             give the model the transition or emission that it lacks, or train it with a `Prior`"
        );
        step.state()
            .into_iter()
            .fold(error, |error, state| error.in_state(&names.states[state.index()]))
    }
}

impl<E: Emission, S: States, Q: Sequence<Step: Step<E::Observation, S::State>>> Source<E::Number>
    for Batch<'_, E, S, Q>
{
    fn sequences(&self) -> usize {
        self.sequences.len()
    }

    fn len(&self, sequence: usize) -> usize {
        self.sequences[sequence].steps().len()
    }

    fn weight(&self, sequence: usize) -> f64 {
        self.sequences[sequence].weight()
    }

    fn check(&self, sequence: usize) -> Result<()> {
        let mut steps = self.sequences[sequence].steps().iter().enumerate();
        steps.try_for_each(|(t, step)| {
            self.model.check_step(step).map_err(|error| error.in_sequence(sequence).at_step(t))
        })
    }

    fn densities(
        &self,
        sequence: usize,
        step: usize,
        out: &mut [Density<E::Number>],
    ) -> Result<()> {
        self.model
            .weigh(&self.sequences[sequence].steps()[step], out)
            .map_err(|error| error.in_sequence(sequence).at_step(step))
    }

    fn count(
        &self,
        (sequence, step): (usize, usize),
        state: usize,
        weight: &<E::Number as Real>::Wide,
        tally: &mut Tally<E::Number>,
    ) -> Result<()> {
        let Some(observation) = self.sequences[sequence].steps()[step].observation() else {
            return Ok(());
        };
        tally.add_weight(weight);
        self.model.emissions[state]
            .count(observation.borrow(), weight, tally)
            .map_err(|error| error.in_sequence(sequence).at_step(step))
    }

    fn impossible(&self, sequence: usize, step: Option<usize>) -> Error {
        let error = match step {
            Some(step) => {
                self.model.impossible_step(&self.sequences[sequence].steps()[step]).at_step(step)
            }
            None if self.len(sequence) == 0 => error!(
                Impossible,
                "the sequence is impossible at its end, as it is empty and the model has `end`; leave it out"
            ),
            None => error!(
                Impossible,
                "the sequence is impossible at its end, as no state that it can reach there has `end`; correct \
                 the data, or give such a state an `end`"
            ),
        };
        error.in_sequence(sequence)
    }

    fn kernel(&self) -> Option<&Kernel> {
        self.model.kernel.as_deref()
    }

    fn encode(&self, spans: &[Span], block: &mut Block<'_>) {
        let steps = |span: Span| &self.sequences[span.sequence].steps()[span.start..][..span.len];
        match <&[Span; LANES]>::try_from(spans) {
            Ok(spans) => block.fill_lanes(each_lane!(lane => steps(spans[lane])), self.model),
            Err(_) => block.fill_alone(steps(spans[0]), self.model),
        }
    }

    fn foresee(&self, spans: &[Span]) {
        for span in spans {
            let (steps, later) =
                self.sequences[span.sequence].steps()[span.start..].split_at(span.len);
            if size_of::<&E::Observation>() == size_of::<usize>() {
                prefetch_all(steps);
            } else {
                // The numbers of a vector may lie anywhere, and its step says where.
                prefetch_all(&later[..later.len().min(span.len)]);
                steps
                    .iter()
                    .filter_map(Step::observation)
                    .for_each(|vector| prefetch_all(vector.borrow()));
            }
        }
    }
}

impl<E: Emission, S: States, X: Step<E::Observation, S::State>> Reader<X> for Hmm<E, S> {
    #[inline(always)]
    fn read(&self, step: &X, slot: Option<Slot<'_>>) -> (Reading, Option<usize>) {
        if self.check_step(step).is_err() {
            return (Reading::Invalid, None);
        }
        let state = step.state().map(Label::index);
        let Some(observation) = step.observation() else {
            return (Reading::Missing, state);
        };
        if let Some(mut slot) = slot {
            self.emissions[0].encode(observation.borrow(), &mut slot);
        }
        (Reading::Observed, state)
    }

    #[inline(always)]
    fn read_usual(&self, steps: [&X; LANES], mut group: Group<'_>) -> Option<u8> {
        if steps.iter().any(|step| step.state().is_some()) {
            return None;
        }
        let observations = each_lane!(lane => steps[lane].observation());
        let observations = each_lane!(lane => observations[lane].as_ref().map(Borrow::borrow));
        if group.put_vectors(
            each_lane!(lane => observations[lane].map_or(&[][..], Observation::floats)),
        ) {
            return Some(u8::MAX);
        }
        let (first, mut present) = (&self.emissions[0], 0);
        each_lane!(lane => if let Some(observation) = observations[lane] {
            first.check(observation).ok()?;
            first.encode(observation, &mut group.slot(lane));
            present |= 1 << lane;
        });
        Some(present)
    }
}

#[inline(always)]
fn prefetch_all<X: ?Sized>(data: &X) {
    let start = std::ptr::from_ref(data).cast::<u8>();
    (0..size_of_val(data)).step_by(64).for_each(|offset| prefetch(start.wrapping_add(offset)));
}
