//! The one model struct.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use num_traits::Zero;

use super::{Constraints, Names, Structure};
use crate::Result;
use crate::emission::{Emission, Label};
use crate::engine::vector::{Kernel, SymbolTable};
use crate::engine::{Chain, Engine, InstructionSet, Number};
use crate::number::{Precision, Real};

/// Says what type a model's states have. `hmm!` generates a marker that implements it.
pub trait States: Clone + fmt::Debug + Send + Sync + 'static {
    /// The type of a state.
    type State: Label;
}

/// The states of a model made at run time: `usize`, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indexed;

impl States for Indexed {
    type State = usize;
}

/// A hidden Markov model whose states emit from the family `E`.
///
/// The family carries the number type, as in `Hmm<Gaussian<Exact>>`. Declare a model with
/// `hmm!`, or make one at run time with [`from_rows`](Hmm::from_rows) or the
/// [`builder`](Hmm::builder). A model never changes, and cloning one is cheap.
///
/// The methods that read one state's parameters panic on an index past the last state, as
/// indexing a slice does.
pub struct Hmm<E: Emission, S: States = Indexed> {
    pub(crate) chain: Arc<Chain<E::Number>>,
    pub(crate) emissions: Arc<[E]>,
    pub(crate) structure: Arc<Structure>,
    pub(crate) engine: Arc<<E::Number as Number>::Engine>,
    pub(crate) kernel: Option<Arc<Kernel>>,
    states: PhantomData<S>,
}

impl<E: Emission> Hmm<E> {
    /// Puts together parts that have one entry for each state, if they make a model.
    pub(crate) fn checked(
        chain: Chain<E::Number>,
        emissions: Vec<E>,
        names: Names,
        constraints: Constraints,
    ) -> Result<Self> {
        let structure = Structure::new(&chain, names, constraints, InstructionSet::best());
        structure.check(&chain, &emissions)?;
        check_room(&chain, &emissions)?;
        Ok(Self::assemble(chain, emissions, structure.into()))
    }
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// Puts together parts that are known to be valid.
    pub(crate) fn assemble(
        chain: Chain<E::Number>,
        emissions: Vec<E>,
        structure: Arc<Structure>,
    ) -> Self {
        let chain = Arc::new(chain);
        let engine = Arc::new(Engine::new(chain.clone(), structure.instructions));
        let kernel = kernel(&emissions).map(Arc::new);
        Self { chain, emissions: emissions.into(), structure, engine, kernel, states: PhantomData }
    }

    /// The same structure with other numbers, which are known to be valid.
    pub(crate) fn with_parameters(&self, chain: Chain<E::Number>, emissions: Vec<E>) -> Self {
        Self::assemble(chain, emissions, self.structure.clone())
    }

    /// The same numbers with another structure, which is known to suit them.
    pub(super) fn with_structure(&self, structure: Structure) -> Self {
        Self::assemble(Chain::clone(&self.chain), self.emissions.to_vec(), structure.into())
    }

    /// The same model, run on another of this machine's sets of vector instructions.
    #[must_use]
    pub fn on(&self, instructions: InstructionSet) -> Self {
        self.with_structure(Structure { instructions, ..Structure::clone(&self.structure) })
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.emissions.len()
    }

    /// Every state, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = S::State> + Clone + use<E, S> {
        (0..self.state_count()).map(Label::from_index)
    }

    /// The name of each state. States that were given none are called by their index.
    pub fn state_names(&self) -> &[String] {
        &self.structure.names.states
    }

    /// The name of each symbol, or an empty list if they were given none.
    pub fn symbol_names(&self) -> &[String] {
        &self.structure.names.symbols
    }

    /// The probability of starting in a state.
    pub fn start(&self, state: S::State) -> E::Number {
        self.chain.start[state.index()].clone()
    }

    /// The probability of moving from one state to another.
    #[track_caller]
    pub fn transition(&self, from: S::State, to: S::State) -> E::Number {
        let (highest, states) = (from.index().max(to.index()), self.state_count());
        assert!(highest < states, "the model has no state {highest}; use 0 to {}", states - 1);
        let edges = &self.chain.transitions;
        edges
            .position(from.index(), to.index())
            .map_or_else(Zero::zero, |edge| edges.values()[edge].clone())
    }

    /// Every edge that is not a structural zero, as `(from, to, probability)`, row by row.
    pub fn edges(&self) -> impl Iterator<Item = (S::State, S::State, &E::Number)> {
        self.chain
            .transitions
            .iter()
            .map(|(from, to, p)| (Label::from_index(from), Label::from_index(to), p))
    }

    /// Whether sequences stop with the probabilities of [`end`](Self::end), rather than anywhere
    /// and at no cost.
    pub fn has_end(&self) -> bool {
        self.chain.end.is_some()
    }

    /// The share of a state's row that stops the sequence: 0 in a model without `end`.
    pub fn end(&self, state: S::State) -> E::Number {
        self.chain.end.as_ref().map_or_else(Zero::zero, |end| end[state.index()].clone())
    }

    /// The share of a state's row that goes nowhere.
    pub fn leak(&self, state: S::State) -> E::Number {
        self.chain.leak[state.index()].clone()
    }

    /// A state's emission.
    pub fn emission(&self, state: S::State) -> &E {
        &self.emissions[state.index()]
    }

    /// Every state's emission, in order.
    pub fn emissions(&self) -> &[E] {
        &self.emissions
    }
}

/// Refuses to make a model of this size where there is no memory for one.
pub(crate) fn check_room<E: Emission>(chain: &Chain<E::Number>, emissions: &[E]) -> Result<()> {
    // The table of symbols has whole packs of states, and may be made twice over.
    let symbols = emissions[0].symbols().map_or(0, <[_]>::len) * (3 * emissions.len() + 16);
    let floats = symbols + 4 * chain.transitions.values().len() + 32 * emissions.len();
    crate::limits::room_for("the tables of this model", floats * size_of::<f64>())
}

fn kernel<E: Emission>(emissions: &[E]) -> Option<Kernel> {
    if E::Number::PRECISION != Precision::Rounded {
        return None;
    }
    if let Some(rows) = emissions.iter().map(E::symbols).collect::<Option<Vec<_>>>() {
        let probability = |state: usize, symbol: usize| rows[state][symbol].to_f64();
        return Some(Kernel::Symbols(SymbolTable::new(rows.len(), rows[0].len(), probability)));
    }
    emissions.iter().map(E::column).collect::<Option<_>>().map(Kernel::Columns)
}

impl<E: Emission, S: States> Clone for Hmm<E, S> {
    fn clone(&self) -> Self {
        self.relabelled()
    }
}

impl<E: Emission, S: States> Hmm<E, S> {
    /// The same model with another type of state, which must have as many values.
    pub(crate) fn relabelled<Other: States>(&self) -> Hmm<E, Other> {
        Hmm {
            chain: self.chain.clone(),
            emissions: self.emissions.clone(),
            structure: self.structure.clone(),
            engine: self.engine.clone(),
            kernel: self.kernel.clone(),
            states: PhantomData,
        }
    }
}

impl<E: Emission + PartialEq, S: States> PartialEq for Hmm<E, S> {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (&self.structure, &other.structure);
        (&self.chain, &self.emissions) == (&other.chain, &other.emissions)
            && (&own.names, &own.constraints) == (&others.names, &others.constraints)
    }
}

impl<E: Emission, S: States> fmt::Debug for Hmm<E, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hmm")
            .field("states", &self.state_names())
            .field("start", &self.chain.start)
            .field("transitions", &self.edges().collect::<Vec<_>>())
            .field("end", &self.chain.end)
            .field("leak", &self.chain.leak)
            .field("emissions", &self.emissions)
            .finish()
    }
}
