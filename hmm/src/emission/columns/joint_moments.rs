//! The weighted moments of a block of vectors, for each pair of dimensions.

use fearless_simd::prelude::*;

use super::{Features, Pack, Scratch, Wide, load, power_of_two, splat, sum, vectorised, weighted};
use crate::engine::Moments;
use crate::engine::moments::Detail;
use crate::engine::vector::SAFE_SQUARES;

/// The side of the square of products that stays in registers.
const TILE: usize = 4;

/// Adds the first `dimensions` features of each observation, as `Moments::add_jointly` would.
pub(super) fn add_joint_moments(
    block: Features<'_>,
    dimensions: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
) {
    add_block(block, dimensions, weights, moments, |_| Detail::Absent);
}

/// As [`add_joint_moments`], and keeps their [`Detail::Triangle`].
pub(super) fn add_triangle_moments(
    block: Features<'_>,
    dimensions: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
) {
    let moments = moments.keeping(|| Detail::empty_triangle(dimensions));
    add_block(block, dimensions, weights, moments, |own| {
        Detail::Triangle(
            vectorised!(block.instructions, simd => triangle(simd, block, weights, own)),
        )
    });
}

fn add_block(
    block: Features<'_>,
    dimensions: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
    detail: impl Fn(&Moments<f64>) -> Detail<f64>,
) {
    let total = sum(block, weights);
    if total == 0.0 {
        return;
    }
    let point = |cell: usize| (0..dimensions).map(move |x| block.get(x).as_flattened()[cell]);
    let cells = weights.as_flattened().iter().enumerate().filter(|(_, weight)| **weight > 0.0);
    // Either origin holds a fair share of the weight, so it is only some deviations from the mean.
    let origin: Vec<f64> = if moments.weight >= total / 16.0 {
        moments.origin.iter().map(|origin| origin.to_f64()).collect()
    } else {
        point(cells.clone().max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(cell, _)| cell)).collect()
    };
    match block_moments(block, &origin, weights, total) {
        Some(own) => moments.absorb(&mut Moments { detail: detail(&own), ..own }),
        None => cells.for_each(|(cell, &weight)| {
            moments.add_jointly(&weight.into(), &point(cell).collect::<Vec<_>>());
        }),
    }
}

/// The moments about `origin`, unless plain floats cannot hold them.
fn block_moments(
    block: Features<'_>,
    origin: &[f64],
    weights: &[Pack],
    total: f64,
) -> Option<Moments<f64>> {
    let (size, exponent) = (origin.len(), (total.log2() as i32).clamp(-1000, 1000));
    let (first, products) = vectorised!(block.instructions, simd => {
        sums(simd, block, origin, weights, power_of_two(-exponent))
    });
    let product = |x: usize, y: usize| products[x.max(y) * size + x.min(y)];
    let is_safe = |x: usize| {
        SAFE_SQUARES.contains(&product(x, x))
            || product(x, x) == 0.0 && weighted(block.get(x), weights).all(|(v, _)| v == origin[x])
    };
    let widen = |sum: f64| Wide::from_parts(sum, exponent.into());
    (0..size).all(is_safe).then(|| {
        let mut second = Vec::with_capacity(size * size);
        (0..size).for_each(|x| second.extend((0..size).map(|y| widen(product(x, y)))));
        Moments {
            weight: total.into(),
            origin: origin.iter().map(|&x| x.into()).collect(),
            first: first.into_iter().map(widen).collect(),
            second,
            detail: Detail::Absent,
        }
    })
}

/// Σ w·d for each dimension's offset d, and Σ w·d·d′ as the lower triangle of a square, where the
/// weights are multiplied by `scale`.
#[inline(always)]
fn sums<S: Simd>(
    simd: S,
    block: Features<'_>,
    origin: &[f64],
    weights: &[Pack],
    scale: f64,
) -> (Vec<f64>, Vec<f64>) {
    let (size, len, zero) = (origin.len(), weights.len(), splat(simd, 0.0));
    let mut scratch = Scratch::new((size.next_multiple_of(TILE) + 1) * len);
    let (scaled, offsets) = scratch.split_at_mut(len);
    for (scaled, weight) in scaled.iter_mut().zip(weights) {
        *scaled = *(load(simd, weight) * scale);
    }
    // For each group of dimensions, and each pack, the group's offsets side by side.
    let groups = offsets.as_chunks_mut::<TILE>().0;
    let mut first = Vec::with_capacity(size);
    for (x, &origin) in origin.iter().enumerate() {
        let (group, mut sum) = (&mut groups[x / TILE * len..][..len], zero);
        for ((tile, value), weight) in group.iter_mut().zip(block.get(x)).zip(&*scaled) {
            let offset = load(simd, value) - origin;
            (tile[x % TILE], sum) = (*offset, offset.mul_add(load(simd, weight), sum));
        }
        first.push(sum.reduce_sum());
    }
    let mut products = vec![0.0; size * size];
    for (high, rows) in groups.chunks_exact(len).enumerate() {
        for (low, columns) in groups.chunks_exact(len).enumerate().take(high + 1) {
            let mut tile = [[zero; TILE]; TILE];
            for ((rows, columns), weight) in rows.iter().zip(columns).zip(&*scaled) {
                for i in 0..TILE {
                    let moment = load(simd, &rows[i]) * load(simd, weight);
                    for j in 0..TILE {
                        tile[i][j] = moment.mul_add(load(simd, &columns[j]), tile[i][j]);
                    }
                }
            }
            for (x, row) in (high * TILE..size).zip(tile) {
                for (y, sum) in (low * TILE..=x).zip(row) {
                    products[x * size + y] = sum.reduce_sum();
                }
            }
        }
    }
    (first, products)
}

/// The rows of a block's [`Detail::Triangle`], by the modified Gram-Schmidt process.
#[inline(always)]
fn triangle<S: Simd>(
    simd: S,
    block: Features<'_>,
    weights: &[Pack],
    own: &Moments<f64>,
) -> Vec<Vec<Wide>> {
    let (size, len) = (own.origin.len(), weights.len());
    let mut scratch = Scratch::new((size + 1) * len);
    let (roots, columns) = scratch.split_at_mut(len);
    let scale = own.weight.to_f64().recip();
    for (root, weight) in roots.iter_mut().zip(weights) {
        *root = *(load(simd, weight) * scale).sqrt();
    }
    for (x, column) in columns.chunks_exact_mut(len).enumerate() {
        let (origin, drift) = (own.origin[x].to_f64(), own.drift(x).to_f64());
        for ((entry, value), root) in column.iter_mut().zip(block.get(x)).zip(&*roots) {
            *entry = *((load(simd, value) - origin - drift) * load(simd, root));
        }
    }
    let mut rows = vec![Vec::new(); size];
    for (k, row) in rows.iter_mut().enumerate().rev() {
        let (columns, pivot) = columns[..(k + 1) * len].split_at_mut(k * len);
        let square = dot(simd, pivot, pivot);
        for column in columns.chunks_exact_mut(len) {
            let share = if square.is_normal() { dot(simd, column, pivot) / square } else { 0.0 };
            for (entry, pivot) in column.iter_mut().zip(&*pivot) {
                *entry = *load(simd, pivot).mul_add(-share, load(simd, entry));
            }
            row.push(share.into());
        }
        row.push(Wide::from(square) * own.weight);
    }
    rows
}

#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[Pack], right: &[Pack]) -> f64 {
    let mut sum = splat(simd, 0.0);
    for (left, right) in left.iter().zip(right) {
        sum = load(simd, left).mul_add(load(simd, right), sum);
    }
    sum.reduce_sum()
}
