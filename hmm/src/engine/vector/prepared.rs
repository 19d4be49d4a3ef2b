//! A chain in the form that one shape of row needs.

use std::sync::{Arc, OnceLock};

use super::algebra::{Direction, Frames, Matrix, Store, to_plain};
use super::lookup::Lookup;
use super::pack::{LANES, Pack, power_of_two};
use super::shape::{Layout, Paths, Shape};
use crate::engine::Chain;
use crate::recursion::Edges;

/// Each part is made when it is first used, and kept for every later call.
pub(crate) struct Prepared {
    chain: Arc<Chain<f64>>,
    pub(crate) shape: Shape,
    pub(crate) start: Vec<Pack>,
    pub(crate) end: Vec<Pack>,
    /// Whether blocks may be tried in plain floats.
    pub(crate) allows_plain: bool,
    /// For a single sequence of one pack, `start` and `end` as plain rows, if they can be.
    pub(crate) plain_ends: Option<[[Pack; 2]; 2]>,
    /// Whether every transition is possible, so that a zero in one row leaves none in the next.
    pub(crate) is_full: bool,
    /// Whether the whole matrix is quicker than a listing.
    pub(crate) is_dense: bool,
    /// For each direction, for wide rows and for plain ones.
    matrices: [[OnceLock<Store>; 2]; 2],
    log_sources: OnceLock<Edges<f64>>,
    log_columns: OnceLock<Option<Lookup>>,
    tails: OnceLock<Vec<Prepared>>,
}

impl Prepared {
    pub(crate) fn new(chain: Arc<Chain<f64>>, shape: Shape, edges: usize) -> Self {
        let is_dense = shape.paths.is_dense(shape.states, edges);
        let (start, end) = (shape.repeated(&chain.start), shape.repeated(&chain.last_beta()));
        let mut likely_ways = vec![[false; 2]; shape.states];
        for from in 0..shape.states {
            for (to, _) in chain.transitions.row(from).filter(|(_, p)| **p >= power_of_two(-64)) {
                (likely_ways[from][0], likely_ways[to][1]) = (true, true);
            }
        }
        // A likely way in and out of each state bounds the factors of ξ.
        let allows_plain = shape.paths == Paths::All
            && likely_ways.as_flattened().iter().all(|&likely| likely)
            && (shape.layout == Layout::Lanes || is_dense);

        let is_full = edges == shape.states.pow(2);
        let mut plain = [[[0.0; LANES]; 2]; 2];
        let fits = allows_plain
            && (shape.layout, shape.packs()) == (Layout::Single, 1)
            && to_plain(shape, &start, &mut plain[0], is_full)
            && to_plain(shape, &end, &mut plain[1], true);
        let (matrices, log_sources, log_columns, tails) = Default::default();
        Self {
            chain,
            shape,
            start,
            end,
            allows_plain,
            plain_ends: fits.then_some(plain),
            is_full,
            is_dense,
            matrices,
            log_sources,
            log_columns,
            tails,
        }
    }

    #[inline]
    pub(crate) fn matrix(&self, direction: Direction, plain: bool) -> Matrix<'_> {
        self.store(direction, plain).matrix()
    }

    #[inline]
    pub(crate) fn store(&self, direction: Direction, plain: bool) -> &Store {
        self.matrices[direction as usize][usize::from(plain)].get_or_init(|| {
            Store::new(self.chain.clone(), self.shape.with_plain(plain), direction, self.is_dense)
        })
    }

    pub(crate) fn frames(&self) -> Option<Frames<'_>> {
        // A dense chain may never need its wide matrix.
        if self.is_dense {
            return None;
        }
        Frames::new(self.shape, self.matrix(Direction::Forward, false))
    }

    /// A chain of only the last states, as few as hold all that `state` can reach.
    pub(crate) fn tail(&self, state: usize) -> &Self {
        if self.shape.layout == Layout::Single {
            // Its last states do not start a pack of weights.
            return self;
        }
        let tail = |first: usize| {
            let (chain, states) = (self.chain.tail(first), self.shape.states - first);
            let edges = chain.edges();
            Self::new(Arc::new(chain), Shape { states, ..self.shape }, edges)
        };
        // Rows of one state are no quicker than those of two.
        let firsts =
            || self.chain.barriers().into_iter().filter(|first| first + 1 < self.shape.states);
        let tails = self.tails.get_or_init(|| firsts().map(tail).collect());
        tails.iter().find(|tail| tail.shape.states >= self.shape.states - state).unwrap_or(self)
    }

    /// For each state, the logarithm in base 2 of each transition into it.
    pub(crate) fn log_sources(&self) -> &Edges<f64> {
        self.log_sources.get_or_init(|| self.chain.transitions.map(|p| p.log2()).transposed())
    }

    /// The same with each state as a key, where looking at every state is quicker than going edge by edge.
    pub(crate) fn log_columns(&self) -> Option<&Lookup> {
        let (states, edges) = (self.shape.states, &self.chain.transitions);
        let columns = || {
            let mut rows = vec![f64::NEG_INFINITY; states * states];
            edges.iter().for_each(|(from, to, p)| rows[from * states + to] = p.log2());
            Lookup::new(states, states, |from, to| rows[from * states + to])
        };
        let is_few = self.shape.layout == Layout::Single && self.shape.packs() <= 4;
        self.log_columns.get_or_init(|| (self.is_dense || is_few).then(columns)).as_ref()
    }
}

impl Chain<f64> {
    /// Last first, each state past the first from which no transition leads back to before it.
    pub(crate) fn barriers(&self) -> Vec<usize> {
        let mut lowest = usize::MAX;
        let is_barrier = |&state: &usize| {
            let targets = self.transitions.row(state).filter(|(_, p)| **p > 0.0);
            lowest = targets.fold(lowest, |lowest, (to, _)| lowest.min(to));
            lowest >= state
        };
        (1..self.states()).rev().filter(is_barrier).collect()
    }

    /// The states from a barrier on.
    fn tail(&self, first: usize) -> Self {
        let row = |from: usize| {
            self.transitions.row(from).filter_map(move |(to, &p)| Some((to.checked_sub(first)?, p)))
        };
        Self {
            start: self.start[first..].to_vec(),
            transitions: Edges::from_rows((first..self.states()).map(row)),
            end: self.end.as_ref().map(|end| end[first..].to_vec()),
            leak: self.leak[first..].to_vec(),
        }
    }
}
