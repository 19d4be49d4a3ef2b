//! Emission probabilities, looked up by symbol.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use super::algebra::{LOWEST_WEIGHT, with_sized_access};
use super::grid::Grid;
use super::lookup::Lookup;
use super::pack::{LANES, Pack, bits, load, power_of_two, splat};
use super::shape::{Layout, Paths, Shape};
use super::vectorised;

/// Times 2 to this power, even the least probability is a normal float.
pub(crate) const LIFT: i32 = 64;

/// Up to this many states times symbols, a sum for each is quicker than a row for each cell.
const FEW_ENTRIES: usize = 48;

/// Every state's probability of each symbol, symbol by symbol. One more symbol, which weighs 1,
/// stands for a missing observation.
pub struct SymbolTable {
    pub(crate) symbols: usize,
    states: usize,
    /// 0, or [`LIFT`] if some probability is too small for plain rows.
    pub(crate) lift: i32,
    lifted: Lookup,
    logarithms: OnceLock<Lookup>,
}

impl SymbolTable {
    pub(crate) fn new(
        states: usize,
        symbols: usize,
        probability: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let entry =
            |state, symbol| if symbol < symbols { probability(state, symbol).abs() } else { 1.0 };
        let mut lift = 0;
        let mut lifted = Lookup::new(states, symbols + 1, |state, symbol| {
            let p = entry(state, symbol);
            if p < power_of_two(LOWEST_WEIGHT) && p > 0.0 {
                lift = LIFT;
            }
            p
        });
        if lift > 0 {
            lifted = Lookup::new(states, symbols + 1, |state, symbol| {
                lifted.get(state, symbol) * power_of_two(lift)
            });
        }
        Self { symbols, states, lift, lifted, logarithms: OnceLock::new() }
    }

    /// Writes a row of one plane for each of `steps` steps: lifted probabilities for `All` paths,
    /// and logarithms for the `Best`. `gaps` says whether any observation is missing.
    pub(crate) fn look_up(
        &self,
        shape: Shape,
        symbols: &[Pack],
        (steps, gaps): (usize, bool),
        out: &mut [Pack],
    ) {
        let log =
            |state, symbol| (self.lifted.get(state, symbol) * power_of_two(-self.lift)).log2();
        let table = match shape.paths {
            Paths::All => &self.lifted,
            Paths::Best => {
                self.logarithms.get_or_init(|| Lookup::new(self.states, self.symbols + 1, log))
            }
        };
        let (table, packs) = (table.view(self.symbols + usize::from(gaps)), shape.packs());
        // What lies past the last state must weigh nothing.
        let padding: Pack = std::array::from_fn(|lane| {
            if lane <= (self.states - 1) % LANES { 0.0 } else { f64::NEG_INFINITY }
        });
        let out = &mut out[..steps * (packs + 1)];
        with_sized_access!(shape, access => {
            let (packs, zero) = (access.packs(), access.splat(0.0));
            let rows = out.chunks_exact_mut(packs + 1);
            if access.is_single() {
                for (row, &symbol) in rows.zip(symbols.as_flattened()) {
                    table.for_each_pack::<_, _, true>(access.simd, &[symbol; LANES], &mut row[..packs], #[inline(always)] |out, weights| *out = *weights);
                    if shape.paths == Paths::Best {
                        row[packs - 1] = *(access.load(&row[packs - 1]) + access.load(&padding));
                    }
                    row[packs] = *zero;
                }
            } else {
                for (row, symbols) in rows.zip(symbols) {
                    table.for_each_pack::<_, _, false>(access.simd, symbols, &mut row[..packs], #[inline(always)] |out, weights| *out = *weights);
                    row[packs] = *zero;
                }
            }
        });
    }

    /// Adds each cell's γ to its symbol's row of `counts`, which has the shape of this table.
    pub(crate) fn count(
        &self,
        shape: Shape,
        (symbols, steps): (&[Pack], usize),
        gamma: &mut Grid<'_>,
        counts: &mut [Pack],
    ) {
        let packs = self.states.div_ceil(LANES);
        if shape.layout == Layout::Lanes && self.states * self.symbols <= FEW_ENTRIES {
            return vectorised!(shape.instructions, simd => {
                for (state, gamma) in gamma.by_state.chunks(gamma.stride).enumerate() {
                    for first in (0..self.symbols).step_by(4) {
                        let mut sums = [splat(simd, 0.0); 4];
                        for (gamma, symbols) in gamma.iter().zip(symbols) {
                            for (offset, sum) in sums.iter_mut().enumerate() {
                                let chosen = bits(load(simd, symbols)).simd_eq((first + offset) as u64);
                                *sum = chosen.select(*sum + load(simd, gamma), *sum);
                            }
                        }
                        for (symbol, sum) in (first..self.symbols).zip(sums) {
                            counts[symbol * packs + state / LANES][state % LANES] += sum.reduce_sum();
                        }
                    }
                }
            });
        }
        if shape.layout == Layout::Lanes {
            gamma.states_to_cells(steps);
        }
        let cells = symbols.as_flattened()[..steps * shape.lanes()]
            .iter()
            .zip(gamma.by_cell.chunks_exact(packs));
        vectorised!(shape.instructions, simd => for (symbol, gamma) in cells {
            for (count, gamma) in counts[symbol.to_bits() as usize * packs..].iter_mut().zip(gamma) {
                *count = *(load(simd, count) + load(simd, gamma));
            }
        });
    }
}
