//! The sizes past which a call is refused with [`ErrorKind::Limit`](crate::ErrorKind::Limit).

mod memory;

#[cfg(feature = "threads")]
pub(crate) use self::memory::is_available;
pub(crate) use self::memory::{
    filled, heap_table, list, lists, no_working_space, reserved, room_for, table,
};
use crate::Result;
use crate::error::error;

/// The most bytes that one table of results may take.
pub const TABLE_BYTES: u64 = 16 << 30;

/// The most bits in the denominator of one sequence's exact likelihood.
pub const EXACT_BITS: u64 = 1 << 22;

/// The most bits in all the entries of one exact table together.
pub const EXACT_TABLE_BITS: u64 = 1 << 33;

/// The most bits in the denominators of all the sequences of one exact update together.
pub const EXACT_UPDATE_BITS: u64 = 1 << 20;

/// The most work in one exact call on one sequence, in products of 64-bit words: a few minutes.
pub const EXACT_PRODUCTS: u64 = 1 << 37;

/// The most undecided steps, times states, that online Viterbi keeps: 128 MiB of them.
pub const UNDECIDED_ENTRIES: usize = 1 << 24;

/// The most work in one forecast, in products of floats: about its horizon times the model's edges.
pub const FORECAST_PRODUCTS: u64 = 1 << 32;

/// The most bits in the denominator of one exact probability of a count.
pub const EXACT_DENSITY_BITS: u64 = 1 << 18;

/// The most transitions and symbol probabilities of a model that a `Learner` lays out from data.
pub const LEARNED_PARAMETERS: usize = 1 << 26;

/// The lowest log-density that `f64` works with: that of a point about 10¹⁴⁸ deviations from a
/// mean. Families clamp to it, and a likelihood that depends on a clamped density is refused.
pub const LOWEST_LOG_DENSITY: f64 = -1e297;

/// The highest supplied log-weight, and the highest log-density of a family in `f64`. A state that
/// led by much more and then proved a dead end would leave the others without their digits.
pub const HIGHEST_LOG_DENSITY: f64 = 1e10;

/// The most that the number of paths times their length may be, when they are listed one by one.
pub const PATH_STEPS: u64 = 1 << 20;

/// The most factors in all the polynomials of one symbolic job together, counted before like
/// terms are gathered.
pub const POLYNOMIAL_FACTORS: u64 = 1 << 24;

/// The most that steps times edges may be, in a symbolic job or a test at random points. A step
/// counts as at least 64 edges.
pub const SYMBOLIC_MOVES: u64 = 1 << 23;

/// The most work that an exact check may do on one sequence: the number of fractions that it
/// reduces, times the square of their size in 64-bit words.
pub const CHECK_WORK: u64 = 1 << 33;

/// Refuses exact numbers of `bits` bits, where `limit` are allowed.
pub(crate) fn exact_size(what: &str, bits: u64, limit: u64) -> Result<()> {
    if bits <= limit {
        return Ok(());
    }
    Err(error!(
        Limit,
        "{what} would take more than the limit of {limit} bits; use less data, round between \
         updates with `BaumWelch::round_to`, or convert the model to `Interval` or `f64`"
    ))
}
