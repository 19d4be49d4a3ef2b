//! Models made at run time, one entry at a time.

use num_traits::Zero;

use super::directory::Directory;
use super::{Constraints, Hmm, Key, Names, Part, Tie};
use crate::Result;
use crate::emission::Emission;
use crate::engine::Chain;
use crate::error::error;
use crate::recursion::Edges;

/// Says at run time all that `hmm!` can. What it leaves out, or sets to 0, is a structural zero.
///
/// ```
/// use hmm::prelude::*;
///
/// let model = Hmm::builder()
///     .state("Calm", Gaussian::new(0.0, 1.0)?)
///     .state("Wild", Gaussian::new(0.0, 9.0)?)
///     .start("Calm", 1.0)
///     .transition("Calm", "Calm", 0.9)
///     .transition("Calm", "Wild", 0.1)
///     .transition("Wild", "Wild", 0.8)
///     .end("Wild", 0.2)
///     .tie(Tie::Parameter("mean".into()), ["Calm", "Wild"])
///     .freeze(Part::Row("Wild"))
///     .build()?;
/// assert_eq!(model.transition(1, 0), 0.0);
/// # Ok::<(), hmm::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<E: Emission> {
    names: Names,
    emissions: Vec<E>,
    start: Vec<(Key, E::Number)>,
    transitions: Vec<(Key, Key, E::Number)>,
    end: Vec<(Key, E::Number)>,
    leak: Vec<(Key, E::Number)>,
    frozen: Vec<Part<Key>>,
    tied: Vec<(Tie, Vec<Key>)>,
    keeps_zero_edges: bool,
}

impl<E: Emission> Hmm<E> {
    /// Starts a model with named states, sparse edges, `end`, `leak` or constraints.
    pub fn builder() -> Builder<E> {
        Builder {
            names: Names::default(),
            emissions: Vec::new(),
            start: Vec::new(),
            transitions: Vec::new(),
            end: Vec::new(),
            leak: Vec::new(),
            frozen: Vec::new(),
            tied: Vec::new(),
            keeps_zero_edges: false,
        }
    }
}

impl<E: Emission> Builder<E> {
    /// Adds a state. States are numbered from 0, in the order that they are added.
    pub fn state(mut self, name: impl Into<String>, emission: E) -> Self {
        self.names.states.push(name.into());
        self.emissions.push(emission);
        self
    }

    /// Names the symbols, in order, for tables and messages.
    pub fn symbols(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names.symbols = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the probability of starting in a state.
    pub fn start(mut self, state: impl Into<Key>, probability: E::Number) -> Self {
        self.start.push((state.into(), probability));
        self
    }

    /// Sets the probability of moving from one state to another.
    pub fn transition(
        mut self,
        from: impl Into<Key>,
        to: impl Into<Key>,
        probability: E::Number,
    ) -> Self {
        self.transitions.push((from.into(), to.into(), probability));
        self
    }

    /// Sets the probability of stopping in a state. Once any state has one, a sequence can stop
    /// only in those that do.
    pub fn end(mut self, state: impl Into<Key>, probability: E::Number) -> Self {
        self.end.push((state.into(), probability));
        self
    }

    /// Sets the share of a state's row that goes nowhere. Re-estimating the row drops it.
    pub fn leak(mut self, state: impl Into<Key>, probability: E::Number) -> Self {
        self.leak.push((state.into(), probability));
        self
    }

    /// Tells training to leave a part alone.
    pub fn freeze(mut self, part: Part<impl Into<Key>>) -> Self {
        let Ok(part) = part.try_map::<_, std::convert::Infallible>(|key, _| Ok(key.into()));
        self.frozen.push(part);
        self
    }

    /// Tells training to leave every start probability alone.
    pub fn freeze_start(self) -> Self {
        self.freeze(Part::<Key>::Start)
    }

    /// Tells training to keep something equal across states. It must start equal.
    pub fn tie(mut self, tie: Tie, states: impl IntoIterator<Item = impl Into<Key>>) -> Self {
        self.tied.push((tie, states.into_iter().map(Into::into).collect()));
        self
    }

    /// Keeps a transition of 0 as an edge, as training does.
    #[cfg(feature = "serde")]
    pub(crate) fn keep_zero_edges(self) -> Self {
        Self { keeps_zero_edges: true, ..self }
    }

    /// Checks the model and makes it.
    ///
    /// # Errors
    /// A name is unknown or repeated, a probability is given twice or negative, a row does not
    /// sum to 1, the emissions differ in size, or tied things differ.
    pub fn build(self) -> Result<Hmm<E>> {
        let names = self.names;
        let states = Directory::new("state", &names.states, names.states.len())?;
        let symbols =
            Directory::new("symbol", &names.symbols, self.emissions.first().map_or(0, E::size))?;

        let mut rows = vec![Vec::new(); states.count];
        for (from, to, probability) in self.transitions {
            rows[states.find(&from)?].push((to, probability));
        }
        let rows = rows.into_iter().zip(&names.states);
        let rows = rows.map(|(row, from)| {
            let mut row = states.sparse(row, "transition to").map_err(|e| e.in_state(from))?;
            row.retain(|(_, probability)| self.keeps_zero_edges || !probability.is_zero());
            Ok(row)
        });
        let chain = Chain {
            transitions: Edges::from_rows(rows.collect::<Result<Vec<_>>>()?),
            start: states.dense(self.start, "start of")?,
            end: (!self.end.is_empty()).then(|| states.dense(self.end, "end of")).transpose()?,
            leak: states.dense(self.leak, "leak of")?,
        };
        if chain.end.as_ref().is_some_and(|end| end.iter().all(Zero::is_zero)) {
            return Err(error!(
                Model,
                "every `end` is 0, so no sequence could stop; raise one, or leave them all out"
            ));
        }

        let find =
            |key: Key, is_symbol: bool| if is_symbol { &symbols } else { &states }.find(&key);
        let mut constraints = Constraints::default();
        for part in self.frozen {
            constraints.frozen.insert(part.try_map(find)?);
        }
        for (tie, keys) in self.tied {
            constraints
                .tied
                .push((tie, keys.iter().map(|key| states.find(key)).collect::<Result<_>>()?));
        }
        Hmm::checked(chain, self.emissions, names, constraints)
    }
}
