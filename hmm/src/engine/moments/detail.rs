//! Statistics that follow from moments only through a difference, in which floats can lose every
//! digit. Here each is a sum of terms that are not negative: those of each set of points about its
//! own mean, and one for the gap between the means when two sets merge.

use num_traits::{One, Zero};

use crate::number::special::excess_over_log;
use crate::number::{Field, Real, Semiring};

#[derive(Clone, Debug)]
pub(crate) enum Detail<T: Real> {
    /// None is kept, or some of the points came without it.
    Absent,
    /// Σ w·[`divergence`] of the first dimension from its mean.
    Divergence(T::Wide),
    /// The joint spreads as Σₖ dₖ·uₖuₖᵀ, where uₖ is 1 in dimension k and 0 past it. Row k holds
    /// the entries of uₖ before that 1, and then dₖ.
    Triangle(Vec<Vec<T::Wide>>),
}

/// r − 1 − ln r for the ratio r = `x / mean`, given `gap = x − mean`.
pub(crate) fn divergence<T: Real>(x: &T::Wide, mean: &T::Wide, gap: &T::Wide) -> T::Wide {
    let (excess, wide) = (gap.over(mean), |float: f64| T::from_f64(float).widen());
    match T::narrow(&excess).to_f64() {
        small @ -0.5..0.5 => wide(excess_over_log(small)),
        _ => excess.minus(&wide(T::log(&x.over(mean)).to_f64())),
    }
}

impl<T: Real> Detail<T> {
    pub(crate) fn empty_triangle(size: usize) -> Self {
        Self::Triangle((1..=size).map(|len| vec![Zero::zero(); len]).collect())
    }

    /// Adds another set's own terms.
    pub(super) fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Divergence(sum), Self::Divergence(other)) => *sum = sum.plus(other),
            (Self::Triangle(rows), Self::Triangle(others)) => {
                for mut row in others.iter().cloned() {
                    let last = row.len() - 1;
                    let weight = std::mem::replace(&mut row[last], One::one());
                    rotate_in(rows, weight, &mut row);
                }
            }
            (own, _) => *own = Self::Absent,
        }
    }

    /// Adds the term for two sets of these `weights`. `means` gives their means in the first
    /// dimension, and `gap` the second's mean less the first's in any.
    pub(super) fn add_gap(
        &mut self,
        weights: [&T::Wide; 2],
        means: impl Fn() -> [T::Wide; 2],
        gap: impl Fn(usize) -> T::Wide,
    ) {
        let shares = || weights.map(|weight| weight.over(&weights[0].plus(weights[1])));
        match self {
            Self::Absent => {}
            Self::Divergence(sum) => {
                let (shares, means, gap) = (shares(), means(), gap(0));
                let mean = shares[0].times(&means[0]).plus(&shares[1].times(&means[1]));
                let gaps = [-shares[1].times(&gap), shares[0].times(&gap)];
                for ((weight, own), gap) in weights.iter().zip(&means).zip(&gaps) {
                    sum.add_product(weight, &divergence::<T>(own, &mean, gap));
                }
            }
            Self::Triangle(rows) => {
                let mut gaps: Vec<_> = (0..rows.len()).map(gap).collect();
                rotate_in(rows, weights[0].times(&shares()[1]), &mut gaps);
            }
        }
    }

    pub(super) fn scale(&mut self, factor: &T::Wide) {
        match self {
            Self::Absent => {}
            Self::Divergence(sum) => *sum = sum.times(factor),
            Self::Triangle(rows) => {
                rows.iter_mut().filter_map(|row| row.last_mut()).for_each(|d| *d = d.times(factor));
            }
        }
    }
}

/// Adds `weight · point · pointᵀ` to a triangle, by Gentleman's rotations, which need no root.
fn rotate_in<W: Field>(rows: &mut [Vec<W>], mut weight: W, point: &mut [W]) {
    for k in (0..point.len()).rev() {
        let ([point @ .., x], [row @ .., d]) = (&mut point[..=k], &mut rows[k][..]) else {
            continue;
        };
        let moment = weight.times(x);
        if moment.is_zero() {
            continue;
        }
        let total = d.plus(&moment.times(x));
        let (kept, taken) = (d.over(&total), moment.over(&total));
        for (u, y) in row.iter_mut().zip(point) {
            (*u, *y) = (kept.times(u).plus(&taken.times(y)), y.minus(&x.times(u)));
        }
        (*d, weight) = (total, weight.times(&kept));
    }
}
