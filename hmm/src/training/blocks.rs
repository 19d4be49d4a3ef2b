//! A model's numbers as a flat list, with what its constraints say of each.
//!
//! Rounding, extrapolation and the count of free parameters all work on this list, so they serve
//! every family.

use crate::Result;
use crate::emission::parameters::is_symmetric;
use crate::emission::probabilities::{is_distribution, reestimate};
use crate::emission::{Emission, Parameter};
use crate::engine::Number;
use crate::model::{Hmm, Part, SharedParameters, SharedRow, States};
use crate::number::Real;

/// Numbers that belong together: the start, a row, or one parameter of an emission.
#[derive(Clone, Debug)]
pub(super) struct Block<T> {
    pub(super) kind: Kind,
    pub(super) values: Vec<T>,
    pub(super) frozen: Vec<bool>,
    /// Whether it is a parameter that is tied to an earlier block, and so holds the same values.
    pub(super) is_copy: bool,
    /// The component of a mixture that it belongs to.
    pub(super) component: Option<usize>,
    /// Whether it is the degrees of freedom of a Student's t, which updates hardly move.
    pub(super) creeps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The slots of a [`SharedRow`].
    Row,
    /// The start, or probabilities of an emission.
    Probabilities,
    Numbers,
    /// A list of which nothing is known. It may be rows of probabilities, end to end.
    List,
    /// This row of a symmetric matrix.
    MatrixRow(usize),
}

impl<T: Real> Block<T> {
    fn of_chain(kind: Kind, values: Vec<T>, frozen: Vec<bool>) -> Self {
        Self { kind, values, frozen, is_copy: false, component: None, creeps: false }
    }

    pub(super) fn sums_to_one(&self) -> bool {
        matches!(self.kind, Kind::Row | Kind::Probabilities)
    }

    /// The entries that are neither frozen nor zero.
    pub(super) fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&entry| !self.frozen[entry] && !self.values[entry].is_zero())
    }

    /// The probabilities that make `counts` likeliest, or the present ones if nothing was counted.
    pub(super) fn likeliest(self, counts: &[T::Wide]) -> Vec<T> {
        reestimate(&self.values, counts, |entry| self.frozen[entry]).unwrap_or(self.values)
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The start, then each shared row, then each state's emission parameters.
    pub(super) fn blocks(&self) -> Vec<Block<T>> {
        let (mut blocks, shared) =
            (vec![self.start_block()], SharedParameters::new(&self.structure));
        blocks.extend(self.structure.rows.iter().map(|row| self.row_block(row)));
        blocks.extend((0..self.state_count()).flat_map(|i| self.emission_blocks(i, &shared)));
        blocks
    }

    /// The inverse of [`blocks`](Self::blocks). Rows must sum to 1; families check their own.
    pub(super) fn with_blocks(&self, blocks: Vec<Block<T>>) -> Result<Self> {
        let mut lists = blocks.into_iter().map(|block| block.values);
        let mut next = || lists.next().expect("the blocks have this model's shape");
        let chain =
            self.chain.with_rows(next(), self.structure.rows.iter().map(|row| (row, next())));
        let emissions = self.emissions.iter().map(|emission| {
            let mut tree = emission.parameters();
            let lists = tree.leaves().into_iter().flat_map(|leaf| leaf.value.lists());
            lists.for_each(|list| list.clone_from_slice(&next()));
            E::from_parameters(&tree)
        });
        Ok(self.with_parameters(chain, emissions.collect::<Result<_>>()?))
    }

    pub(super) fn start_block(&self) -> Block<T> {
        let constraints = &self.structure.constraints;
        let all = constraints.freezes(&Part::Start);
        let frozen = (0..self.state_count()).map(|i| all || constraints.freezes(&Part::StartAt(i)));
        Block::of_chain(Kind::Probabilities, self.chain.start.clone(), frozen.collect())
    }

    pub(super) fn row_block(&self, row: &SharedRow) -> Block<T> {
        let frozen = row.frozen(&self.chain, &self.structure.constraints);
        Block::of_chain(Kind::Row, row.values(&self.chain), frozen)
    }

    pub(super) fn emission_blocks(&self, state: usize, shared: &SharedParameters) -> Vec<Block<T>> {
        let mut blocks = Vec::new();
        for leaf in self.emissions[state].parameters().leaves() {
            let kind: fn(usize) -> Kind = match &*leaf.value {
                Parameter::Probabilities(_) => |_| Kind::Probabilities,
                Parameter::Matrix(_) if leaf.name == "covariance" => Kind::MatrixRow,
                Parameter::Matrix(rows) if rows.iter().all(|row| is_distribution(row)) => {
                    |_| Kind::Probabilities
                }
                Parameter::Matrix(rows) if is_symmetric(rows) => Kind::MatrixRow,
                Parameter::Vector(_)
                    if !matches!(leaf.name, "means" | "variances" | "coefficients") =>
                {
                    |_| Kind::List
                }
                _ => |_| Kind::Numbers,
            };
            let shared = shared.get(&leaf.path);
            blocks.extend(leaf.value.lists().into_iter().enumerate().map(|(row, values)| Block {
                kind: kind(row),
                frozen: shared.frozen(state, values.len()),
                values: values.to_vec(),
                is_copy: shared.leaders[state] != state,
                component: leaf.component,
                creeps: leaf.name == "freedom",
            }));
        }
        blocks
    }
}
