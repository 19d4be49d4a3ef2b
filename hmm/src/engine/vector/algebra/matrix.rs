//! A chain's transitions, stored as one layout and direction read them.

use std::sync::{Arc, OnceLock};

use super::band::Diagonals;
use super::pairs::Pairs;
use super::product::{Tile, tiles};
use super::sparse::{Listing, Sparse};
use crate::engine::Chain;
use crate::engine::vector::floats::Buffer;
use crate::engine::vector::pack::{LANES, power_of_two};
use crate::engine::vector::shape::{Layout, Paths, Shape};
use crate::engine::vector::symbols::LIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// The transitions as a whole matrix or a band, where either is quicker, and always as a listing.
pub(crate) struct Store {
    chain: Arc<Chain<f64>>,
    shape: Shape,
    direction: Direction,
    /// Tile by tile and then source by source, an entry for each pack of targets.
    dense: Option<Buffer>,
    pub(super) tiles: Vec<Tile>,
    pub(super) pairs: Option<Pairs>,
    band: Option<Diagonals>,
    listing: OnceLock<Listing>,
}

/// Which of a store's arrangements the products read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Dense,
    Band2,
    Band3,
    /// A listing with the same number of entries for every pack.
    Padded,
    Listed,
}

/// A [`Store`], ready to read.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    pub(super) form: Form,
    pub(super) floats: &'a [f64],
    pub(super) store: &'a Store,
}

impl<'a> Matrix<'a> {
    #[inline(always)]
    pub(crate) fn is_dense(self) -> bool {
        self.form == Form::Dense
    }

    /// The listing, whatever the form.
    #[inline(always)]
    pub(crate) fn sparse(self) -> Sparse<'a> {
        self.store.listing().view()
    }
}

impl Store {
    pub(crate) fn new(
        chain: Arc<Chain<f64>>,
        shape: Shape,
        direction: Direction,
        is_dense: bool,
    ) -> Self {
        let (tiles, floats) = tiles(shape);
        let (dense, pairs, band, listing) = Default::default();
        let mut store = Self { chain, shape, direction, dense, tiles, pairs, band, listing };
        // For best paths, few states count as dense, though a band is quicker where they form one.
        if !is_dense || (shape.paths == Paths::Best && (4..=LANES).contains(&shape.states)) {
            let edges: Vec<_> = store.edges().collect();
            store.band =
                Diagonals::new((shape, direction), &edges, |p, terms| store.listed(p, terms));
        }
        if is_dense && store.band.is_none() {
            let dense = store.tiled(floats);
            let pairs = || Pairs::new(shape.states, dense.packs().as_flattened(), &store.tiles);
            (store.pairs, store.dense) = (shape.takes_pairs().then(pairs), Some(dense));
        }
        if store.band.is_some() && (shape.layout, shape.paths) == (Layout::Single, Paths::All) {
            // Its rarer steps need the listing, and small calls and streams must not allocate.
            store.listing();
        }
        store
    }

    #[inline]
    pub(crate) fn matrix(&self) -> Matrix<'_> {
        let (form, floats) = match (&self.dense, &self.band) {
            (Some(dense), _) => (Form::Dense, dense),
            (_, Some(band)) => {
                (if band.count == 2 { Form::Band2 } else { Form::Band3 }, &band.fields)
            }
            _ => {
                let listing = self.listing();
                (if listing.is_padded { Form::Padded } else { Form::Listed }, &listing.fields)
            }
        };
        Matrix { form, floats: floats.packs().as_flattened(), store: self }
    }

    /// Where one of the chain's edges stands in the listing, unless it is zero, and its first
    /// float. The place is its entry times the targets in a pack, plus its target's lane.
    pub(crate) fn find(&self, edge: usize) -> Option<(usize, f64)> {
        self.listing().find(edge, self.shape.states_in_pack())
    }

    #[inline]
    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let edges: Vec<_> = self.edges().collect();
            Listing::new(self.shape, &edges, |p, terms| self.listed(p, terms))
        })
    }

    /// Each `(source, target, probability)`.
    fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.chain.transitions.iter().map(|(from, to, &p)| match self.direction {
            Direction::Forward => (from, to, p),
            Direction::Backward => (to, from, p),
        })
    }

    /// The float that stands for a probability in the whole matrix.
    #[inline]
    fn float(&self, p: f64) -> f64 {
        match self.shape.paths {
            Paths::Best => p.log2(),
            Paths::All if !self.shape.plain => p.abs() * power_of_two(LIFT),
            Paths::All if p.is_normal() => p,
            Paths::All => 0.0,
        }
    }

    /// The floats that stand for a probability in the listing. Mantissas are so small that a sum
    /// of `terms` of them stays below 1.
    fn listed(&self, p: f64, terms: usize) -> [f64; 2] {
        if self.shape.paths == Paths::Best || self.shape.plain {
            return [self.float(p), 0.0];
        }
        let ([mantissa, exponent], room) = (Paths::All.floats(p.into()), terms.next_power_of_two());
        [mantissa / room as f64, exponent + f64::from(room.ilog2())]
    }

    fn tiled(&self, floats: usize) -> Buffer {
        let (states, entry) = (self.shape.states, self.shape.states_in_pack());
        let mut buffer = Buffer::for_packs(floats.div_ceil(LANES));
        let floats = buffer.packs_mut().as_flattened_mut();
        if self.shape.paths == Paths::Best {
            floats.fill(f64::NEG_INFINITY);
        }
        // For each target, its places for the first source and their distances to the next. The
        // last state also fills the rest of its pack, so that no product there looks lost.
        let mut places = vec![Vec::new(); states];
        for tile in &self.tiles {
            let row = tile.packs.len() * entry;
            for (target, first) in (tile.packs.start * entry..).zip(tile.first..tile.first + row) {
                places[target.min(states - 1)].push((first, row));
            }
        }
        self.edges().for_each(|(source, target, p)| {
            let float = self.float(p);
            places[target].iter().for_each(|(first, row)| floats[first + source * row] = float);
        });
        buffer
    }
}

impl Chain<f64> {
    /// The number of transitions that are not zero.
    pub(crate) fn edges(&self) -> usize {
        self.transitions.values().iter().filter(|&&p| p > 0.0).count()
    }
}

impl Paths {
    /// Whether multiplying by the whole matrix is quicker than going edge by edge.
    ///
    /// An edge costs several times as much on its own, but chains with few edges to a state need
    /// each state's own exponent at most steps, which the whole product would have to repair.
    pub(crate) fn is_dense(self, states: usize, edges: usize) -> bool {
        match self {
            Self::All => {
                edges == states * states || (edges > 3 * states && 5 * edges > states * states)
            }
            Self::Best => states <= LANES || 3 * edges > states * states,
        }
    }
}
