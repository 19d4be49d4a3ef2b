//! The floor of a covariance matrix: no direction may be narrower than the data's resolution.

use super::factors::Factors;
use crate::number::{Real, Wide};

/// A direction that has less of its dimensions' variance than this would be lost in rounding.
const LEAST_SHARE: f64 = 1e-10;

/// Jacobi's method gains digits quadratically, and has all of them in fewer sweeps than this.
const MOST_SWEEPS: usize = 30;

fn least_variance<T: Real>(matrix: &[Vec<T>], floors: &[f64], dimension: usize) -> f64 {
    floors[dimension].max(LEAST_SHARE * matrix[dimension][dimension].to_f64())
}

/// Whether some direction is at its floor or below it, given the floor of each dimension.
pub(crate) fn reaches_floor<T: Real>(matrix: &[Vec<T>], floors: &[f64]) -> bool {
    let above = |i: usize, j: usize| {
        let floor = if i == j { (1.0 + 1e-6) * least_variance(matrix, floors, i) } else { 0.0 };
        Wide::from(matrix[i][j].to_f64() - floor)
    };
    let rows = (0..floors.len()).map(|i| (0..=i).map(|j| above(i, j)).collect());
    Factors::<f64>::new(&rows.collect::<Vec<_>>()).variances.contains(&Wide::ZERO)
}

/// Makes a matrix of spreads the likeliest covariance that is above the floors: in units of those,
/// it raises each eigenvalue to 1.
pub(super) fn clip<T: Real>(matrix: &mut [Vec<T>], floors: &[f64]) {
    let size = matrix.len();
    let units = Vec::from_iter((0..size).map(|i| least_variance(matrix, floors, i).sqrt()));
    if !units.iter().all(|unit| unit.is_normal()) || !reaches_floor(matrix, floors) {
        return;
    }
    let row = |i: usize| (0..size).map(|j| matrix[i][j].to_f64() / units[i] / units[j]).collect();
    for (value, vector) in eigenpairs((0..size).map(row).collect()).filter(|pair| pair.0 < 1.0) {
        let shift = |i: usize| (1.0 - value).sqrt() * vector[i] * units[i];
        for (i, j) in (0..size).flat_map(|i| (0..size).map(move |j| (i, j))) {
            matrix[i][j] = matrix[i][j].plus(&T::from_f64(shift(i) * shift(j)));
        }
    }
}

/// By Jacobi's rotations, which find small eigenvalues accurately beside large ones.
fn eigenpairs(mut matrix: Vec<Vec<f64>>) -> impl Iterator<Item = (f64, Vec<f64>)> {
    let size = matrix.len();
    let unit = |i: usize| Vec::from_iter((0..size).map(|j| f64::from(i == j)));
    let mut vectors = Vec::from_iter((0..size).map(unit));
    for _ in 0..MOST_SWEEPS {
        for (p, q) in (0..size).flat_map(|q| (0..q).map(move |p| (p, q))) {
            let (first, second, between) = (matrix[p][p], matrix[q][q], matrix[p][q]);
            if between.abs() <= f64::EPSILON * (first.max(1.0) * second.max(1.0)).sqrt() {
                continue;
            }
            let (sin, cos) = (0.5 * (2.0 * between / (second - first)).atan()).sin_cos();
            let turned = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);
            matrix.iter_mut().for_each(|row| (row[p], row[q]) = turned(row[p], row[q]));
            for rows in [&mut matrix, &mut vectors] {
                (0..size).for_each(|k| (rows[p][k], rows[q][k]) = turned(rows[p][k], rows[q][k]));
            }
            (matrix[p][q], matrix[q][p]) = (0.0, 0.0);
        }
    }
    (0..size).map(move |i| matrix[i][i]).zip(vectors)
}
