//! The floor of a covariance matrix: no direction may be narrower than the data's resolution.

use super::factors::Factors;
use crate::number::{Real, Wide};

/// A direction that has less of its dimensions' variance than this would be lost in rounding.
const LEAST_SHARE: f64 = 1e-9;

/// Jacobi's method gains digits quadratically, and has all of them in fewer sweeps than this.
const MOST_SWEEPS: usize = 30;

/// The floor of a dimension, or a `share` of its variance if that is more.
fn least_variance<T: Real>(matrix: &[Vec<T>], floors: &[f64], share: f64, dimension: usize) -> f64 {
    floors[dimension].max(share * matrix[dimension][dimension].to_f64())
}

fn in_units<T: Real>(matrix: &[Vec<T>], units: &[f64]) -> Vec<Vec<f64>> {
    let row =
        |i: usize| (0..units.len()).map(|j| matrix[i][j].to_f64() / units[i] / units[j]).collect();
    (0..units.len()).map(row).collect()
}

/// Whether some direction is at its floor or below it, given the floor of each dimension.
pub(crate) fn reaches_floor<T: Real>(matrix: &[Vec<T>], floors: &[f64]) -> bool {
    let above = |i: usize, j: usize| {
        let floor = if i == j {
            (1.0 + 1e-6) * least_variance(matrix, floors, LEAST_SHARE, i)
        } else {
            0.0
        };
        Wide::from(matrix[i][j].to_f64() - floor)
    };
    let rows = (0..floors.len()).map(|i| (0..=i).map(|j| above(i, j)).collect());
    Factors::<f64>::new(&rows.collect::<Vec<_>>()).variances.contains(&Wide::ZERO)
}

/// Makes a matrix of spreads the likeliest covariance that is above the floors: in units of those,
/// it raises each eigenvalue to 1.
pub(super) fn clip<T: Real>(matrix: &mut [Vec<T>], old: &[Vec<T>], floors: &[f64]) {
    let size = matrix.len();
    let units =
        |share| Vec::from_iter((0..size).map(|i| least_variance(matrix, floors, share, i).sqrt()));
    if !units(LEAST_SHARE).iter().all(|unit| unit.is_normal()) || !reaches_floor(matrix, floors) {
        return;
    }
    // A floor that rose with the variances past the `old` covariance would lower the likelihood.
    let room =
        eigenpairs(in_units(old, &units(LEAST_SHARE))).map(|pair| pair.0).fold(1.0, f64::min);
    let units = units(LEAST_SHARE * room.max(0.01));
    for (value, vector) in eigenpairs(in_units(matrix, &units)).filter(|pair| pair.0 < 1.0) {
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
