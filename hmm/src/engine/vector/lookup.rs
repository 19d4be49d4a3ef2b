//! A table with a float for each state and each key, read for eight keys at once.

use fearless_simd::prelude::*;

use super::floats::Buffer;
use super::pack::{LANES, Pack, Vector, each_lane, load, pick, transpose};

pub(crate) struct Lookup {
    packs: usize,
    /// Key by key, eight states to a pack.
    by_key: Buffer,
    /// For each state, a pack of its first keys.
    by_state: Vec<Pack>,
}

/// A [`Lookup`], ready to read. Keys are in the bits of floats.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    packs: usize,
    by_key: &'a [Pack],
    /// Absent unless it has every key that will be asked for.
    by_state: Option<&'a [Pack]>,
}

impl Lookup {
    pub(crate) fn new(
        states: usize,
        keys: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let packs = states.div_ceil(LANES);
        let (mut by_key, mut by_state) =
            (Buffer::for_packs(keys * packs), vec![[0.0; LANES]; states]);
        for (key, row) in by_key.packs_mut().chunks_exact_mut(packs).take(keys).enumerate() {
            let row = row.as_flattened_mut();
            row[..states]
                .iter_mut()
                .enumerate()
                .for_each(|(state, float)| *float = entry(state, key));
            if key < LANES {
                by_state.iter_mut().zip(row).for_each(|(pack, float)| pack[key] = *float);
            }
        }
        Self { packs, by_key, by_state }
    }

    #[inline]
    pub(crate) fn get(&self, state: usize, key: usize) -> f64 {
        self.by_key.packs()[key * self.packs + state / LANES][state % LANES]
    }

    /// A view for the first `keys` keys.
    #[inline]
    pub(crate) fn view(&self, keys: usize) -> View<'_> {
        View {
            packs: self.packs,
            by_key: self.by_key.packs(),
            by_state: (keys <= LANES).then_some(&self.by_state),
        }
    }
}

impl<'a> View<'a> {
    /// One key's floats.
    #[inline(always)]
    fn row(self, key: f64) -> &'a [Pack] {
        &self.by_key[key.to_bits() as usize * self.packs..][..self.packs]
    }

    /// Hands `visit` an item and the floats for each pack of a plane: for the keys of eight lanes or,
    /// in a `SINGLE` sequence, for the first key.
    #[inline(always)]
    pub(crate) fn for_each_pack<S: Simd, X, const SINGLE: bool>(
        self,
        keys: Vector<S>,
        items: impl IntoIterator<Item = X, IntoIter: ExactSizeIterator>,
        mut visit: impl FnMut(X, Vector<S>),
    ) {
        let mut items = items.into_iter();
        if SINGLE {
            for (floats, item) in self.row(keys[0])[..items.len()].iter().zip(items) {
                visit(item, load(keys.simd, floats));
            }
            return;
        }
        // Without long registers, picking is slower than fetching.
        if let (Some(by_state), true) = (self.by_state, S::f64s::LEN > 2) {
            for (floats, item) in by_state[..items.len()].iter().zip(items) {
                visit(item, pick(load(keys.simd, floats), keys));
            }
            return;
        }
        let (rows, packs) = (each_lane!(lane => self.row(keys[lane])), items.len().div_ceil(LANES));
        for (pack, _) in rows[0].iter().enumerate().take(packs) {
            let square = transpose(each_lane!(lane => load(keys.simd, &rows[lane][pack])));
            each_lane!(offset => if let Some(item) = items.next() {
                visit(item, square[offset]);
            });
        }
    }
}
