//! A normal response whose mean is linear in covariates.

use num_traits::{One, Zero};

use super::columns::{self, Column};
use super::factors::{Factors, dot, has_cancelled};
use super::family::convertible;
use super::normal::{Normal, is_lost_in_rounding};
use super::parameters::require_finite;
use super::safeguard::{least_variance, resolution};
use super::support::check_vector;
use super::{Density, Emission, Group, Moments, Parameter, Parameters, Safeguards, Tally, draw};
use crate::Result;
use crate::engine::Number;
use crate::engine::moments::Detail;
use crate::error::error;
use crate::number::{Field, Precision, Real, Semiring};

/// A normal response whose mean is an intercept plus a multiple of each covariate.
///
/// An observation is a vector of `f64`: the response, then the covariates. With the rows of
/// [`autoregression`] it makes a switching autoregression.
#[derive(Clone, Debug, PartialEq)]
pub struct Regression<T = f64> {
    coefficients: Vec<T>,
    /// About 0.
    pub(super) noise: Normal<T>,
}

/// The observations for a [`Regression`] of a series on its last `order` values.
///
/// Each row is a value and then those before it, latest first. The first `order` values have no
/// row of their own.
///
/// ```
/// let rows = hmm::autoregression(&[1.0, 2.0, 3.0, 4.0], 2);
/// assert_eq!(rows, [[3.0, 2.0, 1.0], [4.0, 3.0, 2.0]]);
/// ```
pub fn autoregression(series: &[f64], order: usize) -> Vec<Vec<f64>> {
    let windows = series.windows(order.saturating_add(1));
    windows.map(|window| window.iter().rev().copied().collect()).collect()
}

impl<T: Number> Regression<T> {
    /// Takes the intercept followed by each covariate's slope, and the variance of the noise.
    ///
    /// # Errors
    /// There is no intercept, a coefficient is not finite, or the variance is not above 0.
    pub fn new(coefficients: Vec<T>, variance: T) -> Result<Self> {
        if coefficients.is_empty() {
            return Err(error!(
                Size,
                "there are no coefficients; give an intercept, then a slope for each covariate"
            ));
        }
        coefficients.iter().try_for_each(|value| require_finite("coefficient", value))?;
        Ok(Self { coefficients, noise: Normal::new(T::zero(), variance)? })
    }

    /// The intercept, then each covariate's slope.
    pub fn coefficients(&self) -> &[T] {
        &self.coefficients
    }

    /// The variance of the noise.
    pub fn variance(&self) -> T {
        self.noise.variance.clone()
    }

    /// The expected response.
    ///
    /// # Errors
    /// The covariates are too few, too many or not finite.
    pub fn predict(&self, covariates: &[f64]) -> Result<T> {
        check_vector(covariates, self.size() - 1)?;
        let terms = self.coefficients[1..].iter().zip(covariates);
        Ok(terms.fold(self.coefficients[0].clone(), |sum, (slope, &x)| {
            sum.plus(&slope.times(&T::from_f64(x)))
        }))
    }

    /// Draws a response.
    ///
    /// # Errors
    /// The covariates are too few, too many or not finite.
    pub fn sample_given(&self, covariates: &[f64], rng: &mut dyn rand::Rng) -> Result<f64> {
        Ok(draw::finite(self.predict(covariates)?.to_f64() + self.noise.sample(rng)))
    }

    /// Least squares. A covariate that is constant, or follows from the others, keeps its slope.
    fn likeliest_coefficients(group: &Group<'_, '_, Self>) -> Vec<T> {
        let moments = group.moments(|family| T::Wide::one().over(&family.noise.variance.widen()));
        let old = &group.first().coefficients[1..];
        let scatter = Scatter::of(&moments, old.len() + 1);
        let matrix: Vec<_> = scatter.spreads[1..].iter().map(|row| row[1..].to_vec()).collect();
        let factors = Factors::<T>::new(&matrix);
        let keep =
            |(slope, own): (&T, &T::Wide)| if own.is_zero() { slope.clone() } else { T::zero() };
        let mut slopes: Vec<_> = old.iter().zip(&factors.variances).map(keep).collect();
        // Each round fits what the last one left, which wins back 3 digits or more of the floats'.
        for _ in 0..if T::PRECISION == Precision::Rounded { 5 } else { 1 } {
            let changes = factors.solve(&scatter.times(&residual(&slopes))[1..]);
            slopes.iter_mut().zip(&changes).for_each(|(x, change)| *x = x.plus(&T::narrow(change)));
        }
        [scatter.intercept(&slopes)].into_iter().chain(slopes).collect()
    }

    /// The weighted sum of squared residuals, or 0 where it is rounding error.
    fn squared_residuals(&self, moments: &Moments<T>) -> T::Wide {
        let (scatter, slopes) = (Scatter::of(moments, self.size()), &self.coefficients[1..]);
        let (residual, mut terms) = (residual(slopes), T::Wide::zero());
        for (i, entry) in residual.iter().enumerate() {
            terms.add_product(&entry.times(entry), &scatter.spreads[i][i]);
        }
        let miss = scatter.intercept(slopes).minus(&self.coefficients[0]).widen();
        let sum = dot(&residual, &scatter.times(&residual));
        let sum = sum.plus(&moments.weight().times(&miss).times(&miss));
        let variance = T::narrow(&sum.over(moments.weight()));
        let is_lost =
            [&scatter.means[0], &self.coefficients[0]].map(|x| is_lost_in_rounding(&variance, x));
        if has_cancelled::<T>(&sum, &terms) || is_lost.contains(&true) { Zero::zero() } else { sum }
    }
}

/// The multiple of each entry of an observation that makes up its residual.
fn residual<T: Real>(slopes: &[T]) -> Vec<T::Wide> {
    [One::one()].into_iter().chain(slopes.iter().map(|slope| -slope.widen())).collect()
}

/// The means, and the joint spreads about them.
struct Scatter<'a, T: Real> {
    means: Vec<T>,
    spreads: Vec<Vec<T::Wide>>,
    moments: &'a Moments<T>,
}

impl<'a, T: Real> Scatter<'a, T> {
    fn of(moments: &'a Moments<T>, size: usize) -> Self {
        let means: Vec<T> = (0..size).map(|dimension| moments.mean(dimension)).collect();
        let row = |x| means.iter().enumerate().map(|y| moments.spread(x, y)).collect();
        let spreads = means.iter().enumerate().map(row).collect();
        Self { means, spreads, moments }
    }

    /// That of the line with these slopes through the means.
    fn intercept(&self, slopes: &[T]) -> T {
        if T::PRECISION != Precision::Rounded {
            return self.means[0].minus(&dot(slopes, &self.means[1..]));
        }
        // Far along the line the means dwarf it, so neither they nor their products are rounded.
        let residual = |point: &dyn Fn(usize) -> T::Wide| {
            let entry = |dimension: usize| T::narrow(&point(dimension)).to_f64();
            (1..)
                .zip(slopes)
                .fold(entry(0), |left, (x, slope)| slope.to_f64().mul_add(-entry(x), left))
        };
        T::from_f64(
            residual(&|x| self.moments.origin[x].clone()) + residual(&|x| self.moments.drift(x)),
        )
    }

    /// The spreads times a vector. Their triangle keeps the digits of a close fit, which they lose.
    fn times(&self, vector: &[T::Wide]) -> Vec<T::Wide> {
        let Detail::Triangle(rows) = &self.moments.detail else {
            return self.spreads.iter().map(|row| dot(row, vector)).collect();
        };
        let mut product = vec![T::Wide::zero(); vector.len()];
        for (k, row) in rows.iter().enumerate() {
            let part = row[k].times(&dot(&row[..k], vector).plus(&vector[k]));
            product.iter_mut().zip(&row[..k]).for_each(|(sum, u)| sum.add_product(u, &part));
            product[k] = part;
        }
        product
    }
}

impl<T: Number> Emission for Regression<T> {
    type Number = T;
    type Observation = [f64];

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("Regression")
            .with("coefficients", Parameter::Vector(self.coefficients.clone()))
            .with("variance", Parameter::Number(self.variance()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.vector("coefficients")?, parameters.number("variance")?)
    }

    fn size(&self) -> usize {
        self.coefficients.len()
    }

    #[inline]
    fn check(&self, row: &[f64]) -> Result<()> {
        check_vector(row, self.size())
    }

    fn density(&self, row: &[f64]) -> Result<Density<T>> {
        let mut values = row.iter().map(|&x| T::from_f64(x));
        let response = values.next().unwrap_or_else(T::zero);
        // The intercept goes first, so that a large offset cancels before anything is rounded.
        let terms = self.coefficients[1..].iter().zip(values);
        let residual = terms.fold(response.minus(&self.coefficients[0]), |left, (slope, x)| {
            left.minus(&slope.times(&x))
        });
        Ok(Density::Log(self.noise.log_density(&residual)))
    }

    fn count(&self, row: &[f64], weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let point: Vec<T> = row.iter().map(|&x| T::from_f64(x)).collect();
        tally
            .moments_mut()
            .keeping(|| Detail::empty_triangle(row.len()))
            .add_jointly(weight, &point);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        let squares = |family: &Self, tally: &Tally<T>| family.squared_residuals(tally.moments());
        Ok(match parameter {
            "coefficients" => Parameter::Vector(Self::likeliest_coefficients(group)),
            _ => Parameter::Number(group.average(squares)),
        })
    }

    fn safeguards(rows: &[&[f64]]) -> Safeguards {
        let responses = rows.iter().filter_map(|row| row.first().copied());
        Safeguards::new().with("variance", least_variance(resolution(responses)))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::regression)
    }
}

convertible!(Regression);
