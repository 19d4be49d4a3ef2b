//! Expected counts as a value, for data that come in parts.

use num_traits::Zero;

use super::data::{Data, Extent, Sequences, renumbered};
use crate::Result;
use crate::emission::{Emission, Label, Parameter, Parameters, Sequence, Step, Tally};
use crate::engine::{Number, Totals};
use crate::error::error;
use crate::model::{Hmm, Names, States};
use crate::number::Real;
use crate::recursion::Edges;
use crate::text::{counted, listed};

/// The steps that [`Hmm::accumulate_counts`] gathers before it counts them.
const BATCH_STEPS: usize = 1 << 18;

/// How often a model expects each of its starts, transitions, ends and emissions to have been
/// used by some data.
///
/// Its size does not depend on that of the data. Counts of separate parts [`merge`](Self::merge),
/// and [`BaumWelch::update`](crate::BaumWelch::update) makes the next model from them. With the
/// feature `serde` they serialise without loss. The methods that read one state's counts panic
/// on an index past the last state.
#[derive(Clone, Debug)]
pub struct Counts<T: Real = f64> {
    pub(crate) shape: Shape,
    pub(crate) totals: Totals<T>,
    pub(crate) observations: f64,
}

/// What two models must share for the counts of one to suit the other.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) edges: Edges<()>,
    /// Each state's family, with the sizes of its parameters.
    pub(crate) families: Vec<String>,
    /// A list is empty where the model has no names but its indices.
    pub(crate) names: Names,
}

impl<T: Real> Counts<T> {
    /// The log-likelihood of the data under the model that was counted with.
    pub fn log_likelihood(&self) -> T::Log {
        self.totals.log_likelihood.clone()
    }

    /// The weighted number of observations that are not missing.
    pub fn observations(&self) -> f64 {
        self.observations
    }

    /// The expected number of sequences that begin in a state.
    pub fn start(&self, state: impl Label) -> T::Wide {
        self.totals.start[state.index()].clone()
    }

    /// The expected number of moves from one state to another.
    pub fn transition<State: Label>(&self, from: State, to: State) -> T::Wide {
        let edge = self.shape.edges.position(from.index(), to.index());
        edge.map_or_else(Zero::zero, |edge| self.totals.transitions[edge].clone())
    }

    /// The expected number of sequences whose last step is in a state.
    pub fn end(&self, state: impl Label) -> T::Wide {
        self.totals.end[state.index()].clone()
    }

    /// What a state is expected to have emitted. For symbols, [`Tally::sum`] is each one's count.
    pub fn emission(&self, state: impl Label) -> &Tally<T> {
        &self.totals.emissions[state.index()]
    }

    /// Adds the counts of other data.
    ///
    /// # Errors
    /// They were made with a model of other states, symbols, edges or families. Where both models
    /// have names, those must agree, in order.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        other.check_shape(&self.shape)?;
        self.totals.merge(&other.totals);
        self.observations += other.observations;
        let (own, others) = (&mut self.shape.names, &other.shape.names);
        for (own, others) in
            [(&mut own.states, &others.states), (&mut own.symbols, &others.symbols)]
        {
            if own.is_empty() {
                own.clone_from(others);
            }
        }
        Ok(())
    }

    pub(super) fn check_shape(&self, wanted: &Shape) -> Result<()> {
        let (own, others) = (&self.shape.families, &wanted.families);
        let renamed = |what: &str, own: &[String], others: &[String]| {
            let list = |names: &[String]| listed(names.iter().cloned());
            (own != others && !own.is_empty() && !others.is_empty())
                .then(|| format!("the {what} [{}], not [{}]", list(own), list(others)))
        };
        let (names, due) = (&self.shape.names, &wanted.names);
        let renamed = renamed("states", &names.states, &due.states)
            .or_else(|| renamed("symbols", &names.symbols, &due.symbols));
        let difference = match own.iter().zip(others).find(|(own, other)| own != other) {
            _ if own.len() != others.len() => {
                format!("{}, not {}", counted(own.len(), "state"), others.len())
            }
            Some((own, other)) => format!("{own}, not {other}"),
            None if let Some(renamed) = renamed => renamed,
            None if self.shape.edges != wanted.edges => "other transitions".into(),
            None => return Ok(()),
        };
        Err(error!(Size, "the counts are of a model with {difference}; count with the same model"))
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The expected counts of some sequences together. Where every step is labelled this is
    /// plain counting, in time that does not depend on the number of states.
    ///
    /// # Errors
    /// An observation or weight is invalid, a sequence is impossible, or the job passes one of
    /// the [`limits`](crate::limits).
    pub fn expected_counts(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
    ) -> Result<Counts<T>> {
        self.counts(sequences, false)
    }

    /// The [`expected_counts`](Self::expected_counts) of sequences that need not all fit in
    /// memory. It holds about a quarter of a million steps at a time, or one longer sequence.
    ///
    /// # Errors
    /// As for `expected_counts`, with sequences numbered from the first that the iterator gave.
    pub fn accumulate_counts<Q: Sequence<Step: Step<E::Observation, S::State>>>(
        &self,
        sequences: impl IntoIterator<Item = Q>,
    ) -> Result<Counts<T>> {
        let (mut sequences, mut batch) = (sequences.into_iter().fuse(), Vec::new());
        let (mut counts, mut first) = (self.expected_counts(&batch)?, 0);
        loop {
            let mut steps = 0;
            while steps < BATCH_STEPS
                && let Some(sequence) = sequences.next()
            {
                steps += sequence.steps().len() + 1;
                batch.push(sequence);
            }
            if batch.is_empty() {
                return Ok(counts);
            }
            let more = self.expected_counts(&batch);
            counts.merge(&more.map_err(|error| renumbered(error, |index| first + index))?)?;
            first += batch.drain(..).count();
        }
    }

    /// The expected counts or, for `viterbi`, those of the likeliest paths.
    pub(super) fn counts(
        &self,
        sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
        viterbi: bool,
    ) -> Result<Counts<T>> {
        let Extent { observations, is_labelled, .. } = Extent::of(sequences)?;
        let totals = Sequences { sequences, is_labelled, viterbi }.totals(self)?;
        Ok(Counts { shape: self.shape(), totals, observations })
    }

    pub(super) fn shape(&self) -> Shape {
        let families = self.emissions.iter().map(|family| outline(&family.parameters())).collect();
        let mut names = self.structure.names.clone();
        if names.states.iter().enumerate().all(|(index, name)| name.parse() == Ok(index)) {
            names.states.clear();
        }
        Shape { edges: self.chain.transitions.map(|_| ()), families, names }
    }
}

/// A family's name with the size of each parameter that has one, as `Categorical(4)`.
fn outline<T>(tree: &Parameters<T>) -> String {
    let sizes = tree.fields.iter().filter_map(|(_, value)| match value {
        Parameter::Number(_) => None,
        Parameter::Whole(value) => Some(value.to_string()),
        Parameter::Vector(list) | Parameter::Probabilities(list) => Some(list.len().to_string()),
        Parameter::Matrix(rows) => Some(rows.len().to_string()),
        Parameter::Family(inner) => Some(outline(inner)),
        Parameter::Families(inners) => Some(Vec::from_iter(inners.iter().map(outline)).join(", ")),
    });
    match Vec::from_iter(sizes).join(", ") {
        sizes if sizes.is_empty() => tree.family.to_string(),
        sizes => format!("{}({sizes})", tree.family),
    }
}
