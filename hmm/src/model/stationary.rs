//! The long-run behaviour of the chain.

use num_traits::Zero;

use super::{Hmm, States};
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Label};
use crate::engine::{Chain, Number};
use crate::error::error;
use crate::number::{Field, Semiring};
use crate::recursion::Edges;
use crate::text::listed;
use crate::{Error, Result, limits};

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The share of its time that the chain spends in each state in the long run: the δ for
    /// which δA = δ.
    ///
    /// # Errors
    /// The model has `end` or `leak`, so the chain does not run for ever; or it has several
    /// closed classes, which the error names, so δ is not unique; or there is no memory for it.
    pub fn stationary_distribution(&self) -> Result<Vec<T>> {
        if self.has_end() || !self.chain.leak.iter().all(Zero::is_zero) {
            return Err(error!(
                Model,
                "a chain with `end` or `leak` stops, so it has no stationary distribution; use \
                 rows whose transitions alone sum to 1"
            ));
        }
        let edges = self.chain.transitions.map(T::widen);
        match Reduction::new(&edges) {
            Ok(reduction) => Ok(reduction.distribution().iter().map(T::narrow).collect()),
            Err(Obstacle::TooLarge(error)) => Err(error),
            Err(Obstacle::Classes(classes)) => Err(error!(
                Model,
                "the stationary distribution is not unique, as the chain never leaves any of the \
                 classes {}; add transitions that join them",
                listed(classes.iter().map(|class| {
                    format!("{{{}}}", listed(class.iter().map(|&i| self.state_names()[i].clone())))
                }))
            )),
        }
    }

    /// The same model, started from its [stationary distribution](Self::stationary_distribution).
    ///
    /// # Errors
    /// It has none, or more than one.
    pub fn with_stationary_start(&self) -> Result<Self> {
        let chain = Chain { start: self.stationary_distribution()?, ..Chain::clone(&self.chain) };
        Ok(self.with_parameters(chain, self.emissions.to_vec()))
    }

    /// The expected number of steps of one stay in a state, 1 / (1 − aᵢᵢ). There is none for a
    /// state that is never left.
    pub fn dwell_time(&self, state: S::State) -> Option<T> {
        // The sum of the ways out keeps the digits that 1 − aᵢᵢ would lose.
        let moves =
            self.chain.transitions.row(state.index()).filter(|(to, _)| *to != state.index());
        let leaving = sum(moves.map(|(_, p)| p)).plus(&self.end(state)).plus(&self.leak(state));
        (!leaving.is_zero()).then(|| T::one().over(&leaving))
    }
}

/// A chain with its states taken out one by one (Grassmann, Taksar and Heyman, 1985). That takes
/// no differences, so every probability keeps its relative accuracy, and it keeps a band sparse.
pub(crate) struct Reduction<W> {
    /// A recurrent state, which is taken out last. It swaps numbers with state 0.
    root: usize,
    /// Each state's moves to lower states when it was taken out.
    down: Vec<Vec<(usize, W)>>,
    /// The moves into it from lower states at that time.
    up: Vec<Vec<(usize, W)>>,
}

/// Why a chain could not be reduced.
pub(crate) enum Obstacle {
    /// It has these closed classes, and not just one.
    Classes(Vec<Vec<usize>>),
    TooLarge(Error),
}

/// Taking states out adds moves. Memory is asked for ahead, for this many of them at a time.
const MOVES_AHEAD: usize = 1 << 16;

impl<W: Field> Reduction<W> {
    pub(crate) fn new(edges: &Edges<W>) -> Result<Self, Obstacle> {
        let room_for = |moves: usize| {
            // Lists grow by doubling, and leave gaps behind.
            let bytes = 4 * moves * size_of::<(usize, W)>();
            limits::room_for("the moves of the reduced chain", bytes).map_err(Obstacle::TooLarge)
        };
        room_for(edges.values().len() + 2 * edges.size())?;
        let (mut made, mut allowed) = (0, MOVES_AHEAD / 16);
        let (classes, states) = (closed_classes(edges), edges.size());
        let [class] = &classes[..] else { return Err(Obstacle::Classes(classes)) };
        let mut this = Self { root: class[0], down: Vec::new(), up: vec![Vec::new(); states] };
        for state in 0..states {
            let row = edges.row(this.swap(state)).filter(|(_, p)| !p.is_zero());
            let mut row: Vec<_> = row.map(|(to, p)| (this.swap(to), p.clone())).collect();
            crate::order::sort_by_key(&mut row, |(to, _)| *to);
            this.down.push(row);
        }
        // The rows whose highest target is each state.
        let mut waiting = vec![Vec::new(); states];
        let wait = |waiting: &mut [Vec<usize>], from: usize, row: &[(usize, W)]| {
            row.last().into_iter().for_each(|(to, _)| waiting[*to].push(from));
        };
        this.down.iter().enumerate().for_each(|(from, row)| wait(&mut waiting, from, row));
        for state in (1..states).rev() {
            this.down[state].retain(|(to, _)| *to < state);
            let leaving = this.leaving(state);
            for from in std::mem::take(&mut waiting[state]).into_iter().filter(|&i| i < state) {
                let (_, entering) = this.down[from].pop().expect("the row waits on its last entry");
                let row = std::mem::take(&mut this.down[from]);
                let before = row.len();
                this.down[from] = add_scaled(row, &entering.over(&leaving), &this.down[state]);
                made += this.down[from].len() - before + 1;
                if made > allowed {
                    allowed = made + MOVES_AHEAD;
                    room_for(MOVES_AHEAD)?;
                }
                this.up[state].push((from, entering));
                wait(&mut waiting, from, &this.down[from]);
            }
        }
        Ok(this)
    }

    /// The stationary distribution.
    pub(crate) fn distribution(&self) -> Vec<W> {
        let mut visits = vec![W::one()];
        for state in 1..self.up.len() {
            visits.push(weighted_sum(&self.up[state], &visits).over(&self.leaving(state)));
        }
        let total = sum(&visits);
        (0..visits.len()).map(|state| visits[self.swap(state)].over(&total)).collect()
    }

    /// A solution y of (I − A)y = b, where δ·b = 0.
    pub(crate) fn solve(&self, mut b: Vec<W>) -> Vec<W> {
        b.swap(0, self.root);
        for state in (1..b.len()).rev() {
            let passed = b[state].over(&self.leaving(state));
            self.up[state].iter().for_each(|(from, p)| b[*from].add_product(p, &passed));
        }
        b[0] = W::zero();
        for state in 1..b.len() {
            b[state] =
                b[state].plus(&weighted_sum(&self.down[state], &b)).over(&self.leaving(state));
        }
        b.swap(0, self.root);
        b
    }

    fn leaving(&self, state: usize) -> W {
        sum(self.down[state].iter().map(|(_, p)| p))
    }

    fn swap(&self, state: usize) -> usize {
        match state {
            0 => self.root,
            _ if state == self.root => 0,
            _ => state,
        }
    }
}

fn weighted_sum<W: Semiring>(entries: &[(usize, W)], values: &[W]) -> W {
    entries.iter().fold(W::zero(), |total, (index, p)| total.plus(&p.times(&values[*index])))
}

/// `row + factor · other`, for sparse rows in order of column.
fn add_scaled<W: Semiring>(
    row: Vec<(usize, W)>,
    factor: &W,
    other: &[(usize, W)],
) -> Vec<(usize, W)> {
    let (mut merged, mut row) = (Vec::with_capacity(row.len()), row.into_iter().peekable());
    for (column, p) in other {
        merged.extend(std::iter::from_fn(|| row.next_if(|(own, _)| own < column)));
        let own = row.next_if(|(own, _)| own == column).map_or_else(W::zero, |(_, own)| own);
        merged.push((*column, own.plus(&factor.times(p))));
    }
    merged.extend(row);
    merged
}

/// The sets of states that all reach each other and nothing else, in order of lowest state.
fn closed_classes<W: Semiring>(edges: &Edges<W>) -> Vec<Vec<usize>> {
    let (backward, states) = (edges.transposed(), edges.size());
    // A search backwards claims everything that reaches its origin. So the origin of the last
    // search lies in a closed class, as does each earlier one that reaches no class found so far.
    let mut claimed = vec![false; states];
    let origins: Vec<usize> =
        (0..states).filter(|&state| !reach(&backward, state, &mut claimed).is_empty()).collect();
    let (mut drains, mut is_member) = (vec![false; states], vec![false; states]);
    let closed =
        origins.into_iter().rev().filter(|&s| !reach(&backward, s, &mut drains).is_empty());
    let mut classes: Vec<_> = closed.map(|state| reach(edges, state, &mut is_member)).collect();
    classes.iter_mut().for_each(|class| crate::order::sort_by(class, Ord::cmp));
    crate::order::sort_by(&mut classes, Ord::cmp);
    classes
}

/// Marks and lists the states not yet `seen` that `origin` leads to, itself first.
fn reach<W: Semiring>(edges: &Edges<W>, origin: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut is_new = |state: &usize| !std::mem::replace(&mut seen[*state], true);
    let (mut found, mut next) = (Vec::from_iter(Some(origin).filter(&mut is_new)), 0);
    while let Some(&state) = found.get(next) {
        let targets = edges.row(state).filter(|(_, p)| !p.is_zero()).map(|(to, _)| to);
        found.extend(targets.filter(&mut is_new));
        next += 1;
    }
    found
}
