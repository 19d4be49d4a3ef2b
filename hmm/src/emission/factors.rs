//! The LDLᵀ factors of a symmetric matrix, which need no square root and so stay exact.

use num_traits::{One, Zero};

use crate::number::{Field, Ordered, Precision, Real, Semiring};

/// A float that has cancelled to this share of its terms is rounding error.
const CANCELLED: f64 = 1.0 / (1u64 << 42) as f64;

/// A covariance matrix, as independent parts: what the earlier dimensions leave of each.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Factors<T: Real> {
    /// L⁻¹ up to its diagonal of ones. Row i makes the part that is dimension i's own.
    pub(super) rows: Vec<Vec<T::Wide>>,
    /// D: each part's variance, or 0 where the earlier dimensions leave nothing.
    pub(super) variances: Vec<T::Wide>,
}

impl<T: Real> Factors<T> {
    /// Reads the lower triangle of a matrix.
    pub(super) fn new(matrix: &[Vec<T::Wide>]) -> Self {
        let mut factors = Self { rows: Vec::new(), variances: Vec::new() };
        for (index, entries) in matrix.iter().enumerate() {
            let mut row: Vec<_> = factors.solve(entries).into_iter().map(|slope| -slope).collect();
            row.push(One::one());
            let (variance, terms) = quadratic_form::<T>(&row, |i, j| matrix[i][j].clone());
            let is_kept = matrix[index][index].compare(&Zero::zero()).is_gt()
                && !has_cancelled::<T>(&variance, &terms);
            factors.variances.push(if is_kept { variance } else { Zero::zero() });
            factors.rows.push(row);
        }
        factors
    }

    /// vᵀ A⁻¹ v, for a matrix that is not singular.
    pub(super) fn squared_length(&self, vector: &[T::Wide]) -> T::Wide {
        self.rows.iter().zip(&self.variances).fold(Zero::zero(), |sum: T::Wide, (row, variance)| {
            let part = dot(row, vector);
            sum.plus(&part.times(&part).over(variance))
        })
    }

    /// A⁻¹ v, with 0 in each singular dimension.
    pub(super) fn solve(&self, vector: &[T::Wide]) -> Vec<T::Wide> {
        let mut solution = vec![T::Wide::zero(); self.rows.len()];
        for (row, variance) in self.rows.iter().zip(&self.variances).filter(|(_, v)| !v.is_zero()) {
            let part = dot(row, vector).over(variance);
            solution.iter_mut().zip(row).for_each(|(sum, entry)| sum.add_product(entry, &part));
        }
        solution
    }
}

/// vᵀ A v from the lower triangle of A, and the sum of its diagonal terms alone.
fn quadratic_form<T: Real>(
    vector: &[T::Wide],
    entry: impl Fn(usize, usize) -> T::Wide,
) -> (T::Wide, T::Wide) {
    let (mut diagonal, mut below) = (T::Wide::zero(), T::Wide::zero());
    for (i, x) in vector.iter().enumerate() {
        diagonal.add_product(x, &entry(i, i).times(x));
        let mut row = T::Wide::zero();
        vector[..i].iter().enumerate().for_each(|(j, y)| row.add_product(&entry(i, j), y));
        below.add_product(x, &row);
    }
    (diagonal.plus(&below).plus(&below), diagonal)
}

/// Whether a sum is not above 0 by more than the rounding error of `terms`.
pub(super) fn has_cancelled<T: Real>(sum: &T::Wide, terms: &T::Wide) -> bool {
    match T::PRECISION {
        Precision::Rounded => sum.compare(&terms.times(&T::from_f64(CANCELLED).widen())).is_le(),
        _ => !T::narrow(sum).is_above_zero(),
    }
}

/// Stops at the end of the shorter.
pub(super) fn dot<W: Semiring>(a: &[W], b: &[W]) -> W {
    let mut sum = W::zero();
    a.iter().zip(b).for_each(|(a, b)| sum.add_product(a, b));
    sum
}
