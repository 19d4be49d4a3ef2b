//! A batch whose steps each have their own transitions.

use super::{Input, Varying};
use crate::emission::{Density, Emission, Sequence, Step, Tally};
use crate::engine::vector::{Block, Kernel, Span};
use crate::engine::{Number, Source};
use crate::error::error;
use crate::inference::Batch;
use crate::model::States;
use crate::text::{counted, there_are};
use crate::{Error, Result};

struct VaryingBatch<'a, E: Emission, S: States, R, Q, J> {
    model: &'a Varying<E, S, R>,
    batch: Batch<'a, E, S, Q>,
    inputs: &'a [J],
}

impl<T: Number, E: Emission<Number = T>, S: States, R: Sync> Varying<E, S, R> {
    /// What the scalar engine reads, given one list of inputs for each sequence.
    pub(crate) fn batch<'a, Q, J>(
        &'a self,
        sequences: &'a [Q],
        inputs: &'a [J],
    ) -> Result<impl Source<T> + 'a>
    where
        Q: Sequence<Step: Step<E::Observation, S::State>>,
        J: Sequence<Step: Input<T, R>>,
    {
        if sequences.len() != inputs.len() {
            let due = there_are(sequences.len(), "sequence");
            let given = counted(inputs.len(), "list of inputs");
            return Err(error!(Size, "{due} but {given}; give one for each"));
        }
        for (index, (sequence, inputs)) in sequences.iter().zip(inputs).enumerate() {
            let (steps, given) = (sequence.steps().len(), inputs.steps().len());
            let moves = steps.saturating_sub(1);
            if given != moves {
                let (steps, given) = (there_are(steps, "step"), counted(given, J::Step::NOUN));
                let error = error!(
                    Size,
                    "{steps} and {given}; give {moves}, of which number t \
                     leads from step t to step t + 1"
                );
                return Err(error.in_sequence(index));
            }
        }
        Ok(VaryingBatch { model: self, batch: self.base.batch(sequences), inputs })
    }
}

impl<T: Number, E: Emission<Number = T>, S: States, R: Sync, Q, J> Source<T>
    for VaryingBatch<'_, E, S, R, Q, J>
where
    Q: Sequence<Step: Step<E::Observation, S::State>>,
    J: Sequence<Step: Input<T, R>>,
{
    fn varies(&self) -> bool {
        true
    }

    fn transitions(&self, sequence: usize, step: usize, out: &mut [T::Wide]) -> Result<()> {
        let input = &self.inputs[sequence].steps()[step];
        self.model.transitions(input, out).map_err(|error| error.at_step(step))
    }

    fn sequences(&self) -> usize {
        self.batch.sequences()
    }

    fn len(&self, sequence: usize) -> usize {
        self.batch.len(sequence)
    }

    fn weight(&self, sequence: usize) -> f64 {
        self.batch.weight(sequence)
    }

    fn check(&self, sequence: usize) -> Result<()> {
        self.batch.check(sequence)
    }

    fn densities(&self, sequence: usize, step: usize, out: &mut [Density<T>]) -> Result<()> {
        self.batch.densities(sequence, step, out)
    }

    fn count(
        &self,
        at: (usize, usize),
        state: usize,
        weight: &T::Wide,
        tally: &mut Tally<T>,
    ) -> Result<()> {
        self.batch.count(at, state, weight, tally)
    }

    fn impossible(&self, sequence: usize, step: Option<usize>) -> Error {
        self.batch.impossible(sequence, step)
    }

    fn kernel(&self) -> Option<&Kernel> {
        None
    }

    fn encode(&self, spans: &[Span], block: &mut Block<'_>) {
        self.batch.encode(spans, block);
    }
}
