//! The weighted moments of a block of vectors, for each pair of dimensions.

use fearless_simd::prelude::*;

use super::{Features, LEAST_WEIGHT, Pack, Scratch, Wide, load, splat, sum, vectorised, weighted};
use crate::engine::Moments;
use crate::engine::moments::Detail;
use crate::engine::vector::SAFE_SQUARES;
use crate::engine::vector::pack::{dot, part, parts};

/// The side of the square of products that stays in registers.
const TILE: usize = 4;

/// Adds the first `size` features of each observation, as `Moments::add_jointly` would, and says
/// whether plain floats could hold their sums.
pub(super) fn add_joint_moments(
    block: Features<'_>,
    size: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
) -> bool {
    let heaviest = || block.heaviest(size, weights);
    moments.add_block(sum(block, weights).into(), (heaviest, size * size), |moments| {
        let origin: &Vec<f64> = &moments.origin.iter().map(|origin| origin.to_f64()).collect();
        let (first, products) =
            vectorised!(block.instructions, simd => sums(simd, block, origin, weights));
        let is_safe = |x: usize| {
            let square = products[x * size + x];
            SAFE_SQUARES.contains(&(square + moments.second[x * size + x].to_f64().min(1.0)))
                || square == 0.0 && weighted(block.get(x), weights).all(|(v, _)| v == origin[x])
        };
        if !(0..size).all(is_safe) {
            add_wide_sums(block, weights, moments);
            return false;
        }
        for x in 0..size {
            moments.first[x] += Wide::from(first[x]);
            for y in 0..=x {
                moments.second[x * size + y] += Wide::from(products[x * size + y]);
                moments.second[y * size + x] = moments.second[x * size + y];
            }
        }
        true
    })
}

/// As [`add_joint_moments`], and keeps their [`Detail::Triangle`].
pub(super) fn add_triangle_moments(
    block: Features<'_>,
    size: usize,
    weights: &[Pack],
    moments: &mut Moments<f64>,
) {
    let (moments, mut own) = (moments.keeping(|| Detail::empty_triangle(size)), Moments::new());
    let is_plain = add_joint_moments(block, size, weights, &mut own);
    // The triangle is found with weights that sum to 1.
    let fits = |x: usize| own.second[x * size + x] <= own.weight * Wide::from(*SAFE_SQUARES.end());
    if is_plain && own.weight >= LEAST_WEIGHT && (0..size).all(fits) {
        let about = &own;
        own.detail = Detail::Triangle(
            vectorised!(block.instructions, simd => triangle(simd, block, weights, about)),
        );
        return moments.absorb(&mut own);
    }
    for (point, weight) in points(block, size, weights) {
        moments.add_jointly(&weight, &point);
    }
}

/// Each observation that has weight, with that weight.
fn points(
    block: Features<'_>,
    size: usize,
    weights: &[Pack],
) -> impl Iterator<Item = (Vec<f64>, Wide)> {
    let cells = weights.as_flattened().iter().enumerate().filter(|(_, weight)| **weight > 0.0);
    cells.map(move |(cell, &weight)| (block.point(cell, size), weight.into()))
}

#[cold]
fn add_wide_sums(block: Features<'_>, weights: &[Pack], moments: &mut Moments<f64>) {
    for (point, weight) in points(block, moments.origin.len(), weights) {
        moments.add_about_origin(&weight, &point);
    }
}

/// Σ w·d for each dimension's offset d, and Σ w·d·d′ as the lower triangle of a square.
#[inline(always)]
fn sums<S: Simd>(
    simd: S,
    block: Features<'_>,
    origin: &[f64],
    weights: &[Pack],
) -> (Vec<f64>, Vec<f64>) {
    let (size, len, zero) = (origin.len(), weights.len(), splat(simd, 0.0));
    let mut offsets = Scratch::new(size.next_multiple_of(TILE) * len);
    // For each group of dimensions, and each pack, the group's offsets side by side.
    let groups = offsets.as_chunks_mut::<TILE>().0;
    let mut first = Vec::with_capacity(size);
    for (x, &origin) in origin.iter().enumerate() {
        let (group, mut sum) = (&mut groups[x / TILE * len..][..len], zero);
        for ((tile, value), weight) in group.iter_mut().zip(block.get(x)).zip(weights) {
            let offset = load(simd, value) - origin;
            (tile[x % TILE], sum) = (*offset, offset.mul_add(load(simd, weight), sum));
        }
        first.push(sum.reduce_sum());
    }
    let mut products = vec![0.0; size * size];
    for (high, rows) in groups.chunks_exact(len).enumerate() {
        for (low, columns) in groups.chunks_exact(len).enumerate().take(high + 1) {
            // Sixteen registers hold only half of a square.
            let height = if const { parts::<S>() == 1 } { TILE } else { TILE / 2 };
            for top in (0..TILE).step_by(height) {
                let mut tile = [[S::f64s::splat(simd, 0.0); TILE]; TILE];
                for ((rows, columns), weight) in rows.iter().zip(columns).zip(weights) {
                    for index in 0..parts::<S>() {
                        for i in 0..height {
                            let moment = part(simd, &rows[(top + i) % TILE], index)
                                * part(simd, weight, index);
                            for j in 0..TILE {
                                tile[i][j] =
                                    moment.mul_add(part(simd, &columns[j], index), tile[i][j]);
                            }
                        }
                    }
                }
                for (x, row) in (high * TILE + top..size).zip(tile).take(height) {
                    for (y, sum) in (low * TILE..=x).zip(row) {
                        products[x * size + y] = sum.reduce_sum();
                    }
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
