//! Weighted means and spreads that survive any offset.

mod detail;

use num_traits::Zero;

pub(crate) use detail::{Detail, divergence};

use crate::number::{Field, Ordered, Precision, Real, Semiring, Wide};

/// The weighted first and second moments of points in one or more dimensions.
///
/// Sums are taken about an origin that stays within a deviation of the mean, so the variance
/// never comes from the difference of two large numbers. Exact sums need no such origin.
#[derive(Clone, Debug)]
pub struct Moments<T: Real> {
    pub(crate) weight: T::Wide,
    pub(crate) origin: Vec<T::Wide>,
    /// Σ w·(x − origin), for each dimension.
    pub(crate) first: Vec<T::Wide>,
    /// Σ w·(x − origin)², for each dimension or else for each pair of them, row by row.
    pub(crate) second: Vec<T::Wide>,
    pub(crate) detail: Detail<T>,
}

impl<T: Real> Moments<T> {
    pub(crate) fn new() -> Self {
        Self {
            weight: Zero::zero(),
            origin: Vec::new(),
            first: Vec::new(),
            second: Vec::new(),
            detail: Detail::Absent,
        }
    }

    /// Adds a point, keeping the spread of each dimension.
    pub fn add(&mut self, weight: &T::Wide, point: &[T]) {
        self.add_point(weight, point, point.len());
    }

    /// Adds a point, keeping the joint spread of each pair of dimensions too.
    pub fn add_jointly(&mut self, weight: &T::Wide, point: &[T]) {
        self.add_point(weight, point, point.len() * point.len());
    }

    /// Has floats keep a detail of the points to come, starting from `empty`.
    pub(crate) fn keeping(&mut self, empty: impl FnOnce() -> Detail<T>) -> &mut Self {
        if T::PRECISION == Precision::Rounded && self.weight.is_zero() {
            self.detail = empty();
        }
        self
    }

    /// The total weight of the points.
    pub fn weight(&self) -> &T::Wide {
        &self.weight
    }

    /// The weighted mean of a dimension. The weight must not be zero.
    pub fn mean(&self, dimension: usize) -> T {
        T::narrow(&self.wide_mean(dimension))
    }

    pub(crate) fn wide_mean(&self, dimension: usize) -> T::Wide {
        self.origin[dimension].plus(&self.drift(dimension))
    }

    /// The mean less the origin.
    pub(crate) fn drift(&self, dimension: usize) -> T::Wide {
        self.first[dimension].over(&self.weight)
    }

    /// Σ w·(x − centre)·(y − centre), for two dimensions and a centre in each. Two different
    /// dimensions need [`add_jointly`](Self::add_jointly).
    ///
    /// A centre equal to [`mean`](Self::mean) stands for the mean before it was rounded.
    pub fn spread(&self, (x, x_centre): (usize, &T), (y, y_centre): (usize, &T)) -> T::Wide {
        if self.weight.is_zero() {
            return Zero::zero();
        }
        let miss = |dimension: usize, centre: &T| match self.mean(dimension).compare(centre) {
            std::cmp::Ordering::Equal => T::Wide::zero(),
            _ => self.origin[dimension].minus(&centre.widen()).plus(&self.drift(dimension)),
        };
        let about_mean = self.second[self.index(x, y)].minus(&self.first[x].times(&self.drift(y)));
        about_mean.plus(&self.weight.times(&miss(x, x_centre)).times(&miss(y, y_centre)))
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        if !other.weight.is_zero() {
            self.absorb(&mut other.clone());
        }
    }

    /// Merges `other`, using it as scratch space.
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        if self.weight.is_zero() {
            self.clone_from(other);
        } else {
            if other.weight.compare(&self.weight).is_gt() {
                std::mem::swap(self, other);
            }
            self.detail.merge(&other.detail);
            self.add_gap(&other.weight, |x| (other.origin[x].clone(), other.drift(x)));
            for (dimension, origin) in self.origin.iter().enumerate() {
                other.move_origin(dimension, origin.clone());
            }
            let others = other.first.iter().chain(&other.second).chain([&other.weight]);
            self.sums().zip(others).for_each(|(sum, other)| *sum = sum.plus(other));
        }
        self.follow_mean();
    }

    pub(crate) fn scale(&mut self, factor: &T::Wide) {
        self.sums().for_each(|sum| *sum = sum.times(factor));
        self.detail.scale(factor);
    }

    /// Adds to the detail for points that are about to join, given their origin and drift.
    fn add_gap(&mut self, weight: &T::Wide, mean: impl Fn(usize) -> (T::Wide, T::Wide)) {
        if matches!(self.detail, Detail::Absent) || weight.is_zero() || self.weight.is_zero() {
            return;
        }
        let mut detail = std::mem::replace(&mut self.detail, Detail::Absent);
        let means = || [self.wide_mean(0), mean(0).0.plus(&mean(0).1)];
        let gap = |x| {
            let (origin, drift) = mean(x);
            origin.minus(&self.origin[x]).plus(&drift.minus(&self.drift(x)))
        };
        detail.add_gap([&self.weight, weight], means, gap);
        self.detail = detail;
    }

    fn sums(&mut self) -> impl Iterator<Item = &mut T::Wide> {
        self.first.iter_mut().chain(&mut self.second).chain([&mut self.weight])
    }

    fn is_joint(&self) -> bool {
        self.second.len() > self.first.len()
    }

    fn index(&self, x: usize, y: usize) -> usize {
        if self.is_joint() { x * self.first.len() + y } else { x }
    }

    /// The dimensions whose joint spread with `x` is kept.
    fn partners(&self, x: usize) -> std::ops::Range<usize> {
        if self.is_joint() { 0..self.first.len() } else { x..x + 1 }
    }

    fn add_point(&mut self, weight: &T::Wide, point: &[T], products: usize) {
        self.add_gap(weight, |x| (point[x].widen(), Zero::zero()));
        if self.origin.is_empty() || weight.compare(&self.weight).is_gt() {
            self.centre_on(point, products);
        }
        self.add_about_origin(weight, point);
        self.weight = self.weight.plus(weight);
        self.follow_mean();
    }

    /// Adds a point to the sums, and leaves the weight and the origin alone.
    pub(crate) fn add_about_origin(&mut self, weight: &T::Wide, point: &[T]) {
        for x in 0..point.len() {
            let moment = weight.times(&point[x].widen().minus(&self.origin[x]));
            self.first[x] = self.first[x].plus(&moment);
            for y in self.partners(x) {
                let index = self.index(x, y);
                self.second[index].add_product(&moment, &point[y].widen().minus(&self.origin[y]));
            }
        }
    }

    /// Moves the origin to a point, with room for `products` second moments.
    fn centre_on(&mut self, point: &[T], products: usize) {
        self.origin.resize(point.len(), Zero::zero());
        self.first.resize(point.len(), Zero::zero());
        self.second.resize(products, Zero::zero());
        if T::PRECISION != Precision::Exact {
            point.iter().enumerate().for_each(|(x, value)| self.move_origin(x, value.widen()));
        }
    }

    fn move_origin(&mut self, x: usize, origin: T::Wide) {
        let shift = self.origin[x].minus(&origin);
        self.origin[x] = origin;
        if shift.is_zero() {
            return;
        }
        let before = self.first[x].clone();
        self.first[x].add_product(&shift, &self.weight);
        for y in self.partners(x) {
            let (row, column) = (self.index(x, y), self.index(y, x));
            let partner = if x == y { before.plus(&self.first[x]) } else { self.first[y].clone() };
            self.second[row].add_product(&shift, &partner);
            self.second[column] = self.second[row].clone();
        }
    }

    /// Moves the origin to the mean wherever they are more than a deviation apart.
    fn follow_mean(&mut self) {
        if T::PRECISION != Precision::Rounded {
            return;
        }
        for x in 0..self.first.len() {
            let drift = self.first[x].times(&self.first[x]);
            let spread = self.weight.times(&self.second[self.index(x, x)]);
            if drift.plus(&drift).compare(&spread).is_gt() {
                self.move_origin(x, self.wide_mean(x));
            }
        }
    }
}

impl Moments<f64> {
    /// Adds a block of points with a total `weight`. `add` adds their sums about the
    /// origin, of which `products` are second moments.
    ///
    /// The origin always speaks for a fair share of the weight, so it is only some deviations from
    /// the mean: where the block outweighs all before it, it moves to the `heaviest` point.
    #[inline]
    pub(crate) fn add_block<R>(
        &mut self,
        weight: Wide,
        (heaviest, products): (impl FnOnce() -> Vec<f64>, usize),
        add: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let before = self.weight;
        if self.origin.is_empty() || weight > before * Wide::from(16.0) {
            self.centre_on(&heaviest(), products);
        }
        let result = add(self);
        self.weight += weight;
        if self.weight.parts().1 > before.parts().1 {
            self.follow_mean();
        }
        result
    }
}
