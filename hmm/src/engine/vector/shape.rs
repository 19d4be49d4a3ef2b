//! Where each state and sequence stands in a row of packs.

use std::ops::Add;

use super::InstructionSet;
use super::pack::{LANES, Pack, power_of_two};
use crate::number::Wide;

/// What the eight floats of a pack are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// One state of eight sequences, each in its lane.
    Lanes,
    /// Eight states of a single sequence.
    Single,
}

/// What the recursions do with the paths into a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paths {
    /// Add them up. A value is a mantissa and an exponent.
    All,
    /// Keep the best. A value is its logarithm in base 2, so that powers of two tie exactly.
    Best,
}

impl Paths {
    /// The floats that stand for a value; `Best` uses only the first.
    #[inline]
    pub(crate) fn floats(self, value: Wide) -> [f64; 2] {
        let (mantissa, exponent) = value.parts();
        match self {
            Self::All if mantissa == 0.0 => [0.5, exponent],
            Self::All => [mantissa, exponent],
            Self::Best if exponent == 0.0 || exponent == 1.0 => [value.to_f64().log2(), 0.0],
            Self::Best => [mantissa.log2() + exponent, 0.0],
        }
    }

    /// The value that some floats stand for, times 2^scale.
    #[inline]
    pub(crate) fn value(self, [first, second]: [f64; 2], scale: f64) -> Wide {
        let (mantissa, exponent) = match self {
            Self::All if (second + scale).abs() < 500.0 => {
                return (first * power_of_two((second + scale) as i32)).into();
            }
            Self::All => (first, second + scale),
            Self::Best => {
                let whole = (first + scale).round_ties_even();
                ((first + scale - whole).exp2(), whole)
            }
        };
        if exponent > f64::NEG_INFINITY { Wide::from_parts(mantissa, exponent) } else { Wide::ZERO }
    }

    /// 2^scale
    pub(crate) fn scale(self, scale: f64) -> Wide {
        self.value(self.floats(Wide::ONE), scale)
    }

    /// The sum of some values, or the best.
    pub(crate) fn total(self, values: impl IntoIterator<Item = Wide>) -> Wide {
        let best = |best, value| if value > best { value } else { best };
        values.into_iter().fold(Wide::ZERO, if self == Self::All { Wide::add } else { best })
    }
}

/// The form of a job's rows: a plane of packs for each float of a value, and then one pack with
/// the logarithm of a scale that all the states share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) instructions: InstructionSet,
    pub(crate) layout: Layout,
    pub(crate) paths: Paths,
    /// Whether a value of `All` paths is one plain float.
    pub(crate) plain: bool,
    pub(crate) states: usize,
}

impl Shape {
    /// The number of sequences in a row.
    #[inline]
    pub(crate) fn lanes(self) -> usize {
        if self.layout == Layout::Lanes { LANES } else { 1 }
    }

    /// The number of states in a pack.
    #[inline]
    pub(crate) fn states_in_pack(self) -> usize {
        LANES / self.lanes()
    }

    /// The number of packs in a plane.
    #[inline]
    pub(crate) fn packs(self) -> usize {
        if self.layout == Layout::Lanes { self.states } else { self.states.div_ceil(LANES) }
    }

    /// The number of floats that stand for a value.
    #[inline]
    pub(crate) fn planes(self) -> usize {
        if self.paths == Paths::All && !self.plain { 2 } else { 1 }
    }

    /// The same shape with plain rows, or without.
    #[inline]
    pub(crate) fn with_plain(self, plain: bool) -> Self {
        Self { plain, ..self }
    }

    /// The number of packs in a row.
    #[inline]
    pub(crate) fn width(self) -> usize {
        self.planes() * self.packs() + 1
    }

    /// Row `t` of a table.
    #[inline]
    pub(crate) fn row(self, table: &[Pack], t: usize) -> &[Pack] {
        &table[t * self.width()..][..self.width()]
    }

    /// Where a lane's state stands among the floats of a plane.
    #[inline]
    pub(crate) fn place(self, lane: usize, state: usize) -> usize {
        state * self.lanes() + lane
    }

    /// A lane's value for a state, without the row's scale.
    #[inline]
    pub(crate) fn get(self, row: &[Pack], lane: usize, state: usize) -> Wide {
        let (floats, place) = (row.as_flattened(), self.place(lane, state));
        if self.plain {
            return floats[place].into();
        }
        self.paths
            .value([floats[place], floats[place + (self.planes() - 1) * self.packs() * LANES]], 0.0)
    }

    /// Every state's value in a lane, without the row's scale.
    pub(crate) fn read(self, row: &[Pack], lane: usize) -> Vec<Wide> {
        (0..self.states).map(|state| self.get(row, lane, state)).collect()
    }

    /// Sets every state's value in a lane.
    pub(crate) fn write(
        self,
        row: &mut [Pack],
        lane: usize,
        values: impl IntoIterator<Item = Wide>,
    ) {
        let padded = values.into_iter().chain(std::iter::repeat(Wide::ZERO));
        for (state, value) in padded.take(self.packs() * LANES / self.lanes()).enumerate() {
            for (plane, float) in
                self.paths.floats(value).into_iter().enumerate().take(self.planes())
            {
                row.as_flattened_mut()[plane * self.packs() * LANES + self.place(lane, state)] =
                    float;
            }
        }
    }

    /// A row with the same values in every lane.
    pub(crate) fn repeated(self, values: &[f64]) -> Vec<Pack> {
        let mut row = vec![[0.0; LANES]; self.width()];
        self.write(&mut row, 0, values.iter().map(|&value| value.into()));
        if self.layout == Layout::Lanes {
            row.iter_mut().for_each(|pack| *pack = [pack[0]; LANES]);
        }
        row
    }
}
