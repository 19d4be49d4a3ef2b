//! Eight floats at a time: loading, exponents, `exp2` and transposition.
//!
//! A wide-range value is a pair of packs, mantissa · 2^exponent. The exponent is a whole number,
//! or −∞ for zero, whose mantissa is then any finite float.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x8, mask64x8, u64x8};

use super::native;

/// The number of floats in a pack.
pub(crate) const LANES: usize = 8;

/// Eight floats in memory.
pub type Pack = [f64; LANES];

/// Eight floats in registers.
pub(crate) type Vector<S> = f64x8<S>;

/// `each_lane!(lane => value)` is an array of the values. Unlike a loop or `map`, it always unrolls.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        $crate::engine::vector::pack::each_lane!($lane => $value, 0 1 2 3 4 5 6 7)
    };
    ($lane:ident => $value:expr, $($index:literal)*) => {
        [$({
            let $lane: usize = $index;
            $value
        }),*]
    };
}
pub(crate) use each_lane;

/// Adding this to a whole number leaves it in the low bits of the sum.
const TO_LOW_BITS: f64 = (3u64 << 51) as f64;

/// Exponents are whole floats, and past this size they no longer add exactly.
pub(crate) const VAST_EXPONENT: f64 = power_of_two(48);

const FRACTION_BITS: u64 = (1 << 52) - 1;

/// 2^exponent, for an exponent in the normal range.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, pack: &Pack) -> Vector<S> {
    Vector::load_array_ref(simd, pack)
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f64) -> Vector<S> {
    Vector::splat(simd, value)
}

#[inline(always)]
pub(crate) fn bits<S: Simd>(values: Vector<S>) -> u64x8<S> {
    values.bitcast()
}

/// The floats of a pack, a register at a time. A sum over lanes needs only one register for them all.
#[inline(always)]
pub(crate) fn part<S: Simd>(simd: S, pack: &Pack, part: usize) -> S::f64s {
    S::f64s::from_slice(simd, &pack[part * S::f64s::LEN..][..S::f64s::LEN])
}

/// The registers that a pack takes.
pub(crate) const fn parts<S: Simd>() -> usize {
    LANES / S::f64s::LEN
}

/// The values, with zero wherever `kept` is false.
#[inline(always)]
pub(crate) fn only<S: Simd>(kept: mask64x8<S>, values: Vector<S>) -> Vector<S> {
    if const { parts::<S>() == 1 } {
        return kept.select(values, splat(values.simd, 0.0));
    }
    (bits(values) & kept.to_vector().bitcast::<u64x8<S>>()).bitcast()
}

/// Whether so many running totals fit in registers, with room to spare.
#[inline(always)]
pub(crate) fn registers_hold<S: Simd>(_: S, packs: usize) -> bool {
    packs <= S::f64s::LEN * S::f64s::LEN / 4
}

/// The sum of all the floats.
#[inline(always)]
pub(crate) fn sum<S: Simd>(simd: S, packs: &[Pack]) -> f64 {
    let ((pairs, rest), mut sums) = (packs.as_chunks(), [splat(simd, 0.0); 2]);
    for [first, second] in pairs {
        sums = [sums[0] + load(simd, first), sums[1] + load(simd, second)];
    }
    let last = if let [last] = rest { load(simd, last) } else { splat(simd, 0.0) };
    (sums[0] + sums[1] + last).reduce_sum()
}

/// The sum of the products of their floats.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[Pack], right: &[Pack]) -> f64 {
    // Two sums, so that neither waits for its last term.
    let (mut sum, mut other) = (splat(simd, 0.0), splat(simd, 0.0));
    for (left, right) in left.iter().zip(right) {
        (sum, other) = (other, load(simd, left).mul_add(load(simd, right), sum));
    }
    (sum + other).reduce_sum()
}

/// mantissa · 2^(exponent + offset), or 0 where `exponent` is below `lowest`.
///
/// Callers choose `lowest` so that no subnormal number, which is slow, ever arises.
#[inline(always)]
pub(crate) fn narrow<S: Simd>(
    mantissa: Vector<S>,
    exponent: Vector<S>,
    offset: f64,
    lowest: f64,
) -> Vector<S> {
    let raised = if offset == 0.0 { exponent } else { exponent + offset };
    if let Some(value) = native::narrow(mantissa, raised, splat(mantissa.simd, lowest + offset)) {
        return value;
    }
    only(exponent.simd_ge(lowest), times_power(mantissa, exponent, splat(mantissa.simd, offset)))
}

/// mantissa · 2^(exponent + offset), where that is a normal float. 1 · 2⁻¹⁰²³ gives zero.
#[inline(always)]
pub(crate) fn times_power<S: Simd>(
    mantissa: Vector<S>,
    exponent: Vector<S>,
    offset: Vector<S>,
) -> Vector<S> {
    (bits(mantissa) + (bits(exponent + (offset + TO_LOW_BITS)) << 52)).bitcast()
}

/// Zeros or positive normal floats, times 2^offset, as mantissas in [½, 1) and exponents.
#[inline(always)]
pub(crate) fn widen<S: Simd>(values: Vector<S>, offset: f64) -> (Vector<S>, Vector<S>) {
    if let (Some(mantissa), Some(exponent)) = (native::mantissa(values), native::exponent(values)) {
        return (mantissa, exponent + (1.0 + offset));
    }
    let mantissa = (bits(values) & FRACTION_BITS) | 0.5f64.to_bits();
    let biased: Vector<S> = ((bits(values) >> 52) | TO_LOW_BITS.to_bits()).bitcast();
    let exponent = biased - (TO_LOW_BITS + 1022.0 - offset);
    (
        mantissa.bitcast(),
        values.simd_eq(0.0).select(splat(values.simd, f64::NEG_INFINITY), exponent),
    )
}

/// 2^x as a mantissa in (½, 1] and an exponent, for any x below +∞.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(x: Vector<S>) -> (Vector<S>, Vector<S>) {
    /// (2^f − 1)/f on [−1, 0], fitted so that 2^f is within 4e-16, highest power first.
    const COEFFICIENTS: [f64; 10] = [
        4.9852951792663725e-09,
        9.711469160084066e-08,
        1.3154150163783048e-06,
        1.5247663771042896e-05,
        0.0001540325961745447,
        0.0013333548841637287,
        0.009618128908705649,
        0.05550410864023866,
        0.24022650695758613,
        0.6931471805599128,
    ];
    let exponent = x.ceil();
    let fraction = x - exponent;
    // Odd and even powers apart, which halves the chain of dependent operations.
    let square = fraction * fraction;
    let (mut odd, mut even) = (splat(x.simd, COEFFICIENTS[0]), splat(x.simd, COEFFICIENTS[1]));
    for pair in COEFFICIENTS[2..].as_chunks::<2>().0 {
        (odd, even) = (odd.mul_add(square, pair[0]), even.mul_add(square, pair[1]));
    }
    (odd.mul_add(fraction, even).mul_add(fraction, 1.0), exponent)
}

/// Has the compiler align the caller's stack. A register that it spills could otherwise straddle two
/// cache lines or, in some runs, two pages.
#[inline(always)]
pub(crate) fn align_stack() {
    #[repr(align(64))]
    struct Line {
        _byte: MaybeUninit<u8>,
    }
    std::hint::black_box(&mut Line { _byte: MaybeUninit::uninit() });
}

/// Asks for the memory at `address` to be brought near, where the processor has a way to.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T1>(address.cast());
            }
        );
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            hint(sse2, address);
        }
    }
    let _ = address;
}

/// For each lane, the entry of `table` whose index is in the lowest three of the lane's bits.
#[inline(always)]
pub(crate) fn pick<S: Simd>(table: Vector<S>, indices: Vector<S>) -> Vector<S> {
    match native::pick(table, indices) {
        Some(picked) => picked,
        None => load(table.simd, &indices.map(|index| table[index.to_bits() as usize % LANES])),
    }
}

/// Writes each lane's floats, pack after pack, to its own slice, for as long as that is.
#[inline(always)]
pub(crate) fn unzip<S: Simd, X>(
    simd: S,
    packs: &[Pack],
    lanes: &mut [&mut [X]; LANES],
    convert: impl Fn(f64) -> X,
) {
    let longest = lanes.iter().fold(0, |longest, lane| lane.len().max(longest));
    let squares = packs[..longest].as_chunks::<LANES>().0;
    for (index, square) in squares.iter().enumerate() {
        for_each_column(
            simd,
            square.each_ref(),
            LANES,
            #[inline(always)]
            |lane, column| {
                if let Some(out) = lanes[lane].as_chunks_mut::<LANES>().0.get_mut(index) {
                    *out = column.to_array().map(&convert);
                }
            },
        );
    }

    for (index, lane) in lanes.iter_mut().enumerate() {
        let done = lane.len() / LANES * LANES;
        lane[done..]
            .iter_mut()
            .zip(&packs[done..])
            .for_each(|(out, pack)| *out = convert(pack[index]));
    }
}

/// Hands `visit` each of the first `count` columns of a square, with its index.
#[inline(always)]
pub(crate) fn for_each_column<S: Simd>(
    simd: S,
    rows: [&Pack; LANES],
    count: usize,
    mut visit: impl FnMut(usize, Vector<S>),
) {
    if let Some(columns) = native::transpose(each_lane!(row => load(simd, rows[row]))) {
        each_lane!(column => if column < count {
            visit(column, columns[column]);
        });
        return;
    }
    // Shorter registers cannot hold the square.
    each_lane!(column => if column.is_multiple_of(2) && column < count {
        let [first, second] = two_columns(simd, each_lane!(row => &rows[row].as_chunks().0[column / 2]));
        visit(column, first);
        if column + 1 < count {
            visit(column + 1, second);
        }
    });
}

#[inline(always)]
fn two_columns<S: Simd>(simd: S, rows: [&[f64; 2]; LANES]) -> [Vector<S>; 2] {
    if let Some(columns) = native::two_columns(simd, rows) {
        return columns;
    }
    let rows = each_lane!(row => f64x2::load_array_ref(simd, rows[row]));
    let [a, b, c, d] = each_lane!(row => rows[row].interleave(rows[row + 1]), 0 2 4 6);
    [a.0.combine(b.0).combine(c.0.combine(d.0)), a.1.combine(b.1).combine(c.1.combine(d.1))]
}

/// Swaps the rows and columns of a square.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(rows: [Vector<S>; LANES]) -> [Vector<S>; LANES] {
    let mut columns = rows;
    for_each_column(
        rows[0].simd,
        each_lane!(row => &*rows[row]),
        LANES,
        #[inline(always)]
        |index, column| columns[index] = column,
    );
    columns
}

/// log₂ x within 2 ulp, for any finite x above 0.
#[inline(always)]
pub(crate) fn log2<S: Simd>(x: Vector<S>) -> Vector<S> {
    let is_tiny = x.simd_lt(f64::MIN_POSITIVE);
    let (mantissa, exponent) = widen(is_tiny.select(x * power_of_two(64), x), 0.0);
    let exponent = is_tiny.select(exponent - 64.0, exponent);
    let is_low = mantissa.simd_lt(std::f64::consts::FRAC_1_SQRT_2);
    let mantissa = is_low.select(mantissa + mantissa, mantissa);
    // ln m = 2 (s + s³/3 + s⁵/5 + …), where s = (m − 1)/(m + 1) is at most 0.172 in size.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let (square, mut sum) = (s * s, splat(x.simd, 2.0 * std::f64::consts::LOG2_E / 19.0));
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        sum = sum.mul_add(square, 2.0 * std::f64::consts::LOG2_E / odd);
    }
    sum.mul_add(s, is_low.select(exponent - 1.0, exponent))
}
