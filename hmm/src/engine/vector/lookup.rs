//! A table with a float for each state and each key, read for eight keys at once.

use fearless_simd::prelude::*;

use super::floats::Buffer;
use super::pack::{
    LANES, Pack, Vector, bits, each_lane, for_each_column, load, parts, pick, splat,
};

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
    by_key: &'a [Pack],
    by_state: &'a [Pack],
    /// The number of keys that may be asked for.
    keys: usize,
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
        View { by_key: self.by_key.packs(), by_state: &self.by_state, keys }
    }
}

impl<'a> View<'a> {
    /// One key's floats, which take so many `packs`.
    #[inline(always)]
    fn row(self, key: f64, packs: usize) -> &'a [Pack] {
        let first = key.to_bits() as u32 as usize * packs;
        &self.by_key[first..first + packs]
    }

    /// Hands `visit` an item and the floats for each pack of a plane: for the keys of eight lanes or,
    /// in a `SINGLE` sequence, for the first key.
    #[inline(always)]
    pub(crate) fn for_each_pack<S: Simd, X, const SINGLE: bool>(
        self,
        simd: S,
        keys: &Pack,
        items: impl IntoIterator<Item = X, IntoIter: ExactSizeIterator>,
        mut visit: impl FnMut(X, Vector<S>),
    ) {
        let mut items = items.into_iter();
        let packs = if SINGLE { items.len() } else { items.len().div_ceil(LANES) };
        if SINGLE {
            for (floats, item) in self.row(keys[0], packs).iter().zip(items) {
                visit(item, load(simd, floats));
            }
            return;
        }
        // Picking beats fetching among as many keys as one long register has floats.
        if S::f64s::LEN > 2 && self.keys <= S::f64s::LEN {
            for (floats, item) in self.by_state[..items.len()].iter().zip(items) {
                visit(item, self.pick(floats, load(simd, keys)));
            }
            return;
        }
        let rows = each_lane!(lane => self.row(keys[lane], packs));
        for (pack, _) in rows[0].iter().enumerate() {
            for_each_column(
                simd,
                each_lane!(lane => &rows[lane][pack]),
                items.len(),
                #[inline(always)]
                |_, floats| {
                    if let Some(item) = items.next() {
                        visit(item, floats);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn pick<S: Simd>(self, floats: &Pack, keys: Vector<S>) -> Vector<S> {
        if const { parts::<S>() == 1 } {
            return pick(load(keys.simd, floats), keys);
        }
        let mut picked = splat(keys.simd, floats[0]);
        each_lane!(key => if key == 1 || key < self.keys {
            picked = bits(keys).simd_eq(key as u64).select(splat(keys.simd, floats[key]), picked);
        }, 1 2 3);
        picked
    }
}
