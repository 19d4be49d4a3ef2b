//! The normal distribution of a vector whose dimensions are correlated.

use num_traits::{One, Zero};

use super::clipping::clip;
use super::columns::{self, Column};
use super::factors::Factors;
use super::family::convertible;
use super::normal::is_lost_in_rounding;
use super::parameters::require_finite;
use super::safeguard::least_variances;
use super::support::check_vector;
use super::{
    Density, Emission, Group, Parameter, Parameters, Safeguard, Safeguards, Sample, Tally, density,
    draw,
};
use crate::engine::Number;
use crate::error::error;
use crate::number::{Field, Precision, Real, Semiring};
use crate::text::{counted, there_are};
use crate::{Error, Result};

/// The normal distribution of a vector of `f64`, with a full covariance matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct FullGaussian<T: Real = f64> {
    means: Vec<T>,
    covariance: Vec<Vec<T>>,
    pub(super) factors: Factors<T>,
    /// The log-density at the means.
    pub(super) log_peak: T,
}

impl<T: Number> FullGaussian<T> {
    /// Takes the means, and the covariance matrix row by row.
    ///
    /// # Errors
    /// The sizes disagree, an entry is not finite, or the matrix is not symmetric and positive
    /// definite by more than rounding error.
    pub fn new(means: Vec<T>, covariance: Vec<Vec<T>>) -> Result<Self> {
        let covariance = symmetric(covariance, means.len())?;
        means.iter().try_for_each(|mean| require_finite("mean", mean))?;
        let factors = Factors::<T>::new(&widened(&covariance));
        let variances: Vec<T> = factors.variances.iter().map(T::narrow).collect();
        if let Some(dimension) = variances.iter().position(T::is_zero) {
            return Err(error!(
                Model,
                "the covariance is singular or not positive definite, as dimension {dimension} has \
                 no variance of its own; correct the matrix, or drop that dimension"
            ));
        }
        let log_tau = T::pi().plus(&T::pi()).ln();
        let logs = variances.iter().fold(T::zero(), |sum, v| sum.plus(&v.ln().plus(&log_tau)));
        Ok(Self { means, covariance, factors, log_peak: logs.times(&T::ratio(-1, 2)) })
    }

    /// Each dimension's mean.
    pub fn means(&self) -> Vec<T> {
        self.means.clone()
    }

    /// The covariance matrix, row by row.
    pub fn covariance(&self) -> &[Vec<T>] {
        &self.covariance
    }

    /// States that share their means count in proportion to their precision matrices.
    fn likeliest_means(group: &Group<'_, '_, Self>) -> Vec<T> {
        let (pooled, size) = (group.pooled(), group.first().size());
        let centre: Vec<T> = (0..size).map(|i| pooled.moments().mean(i)).collect();
        if group.iter().all(|(family, _)| family.covariance == group.first().covariance) {
            return centre;
        }
        let mut pull = vec![T::Wide::zero(); size];
        let mut precision = vec![pull.clone(); size];
        for (family, tally) in group.iter() {
            for (i, row) in precision.iter_mut().enumerate() {
                let mut unit = vec![T::Wide::zero(); size];
                unit[i] = One::one();
                for (j, entry) in family.factors.solve(&unit).iter().enumerate() {
                    let entry = entry.times(tally.total());
                    pull[i].add_product(&entry, &tally.moments().mean(j).minus(&centre[j]).widen());
                    row[j] = row[j].plus(&entry);
                }
            }
        }
        let shifts = Factors::<T>::new(&precision).solve(&pull);
        centre.iter().zip(&shifts).map(|(mean, shift)| mean.plus(&T::narrow(shift))).collect()
    }

    fn likeliest_covariance(group: &Group<'_, '_, Self>) -> Result<Vec<Vec<T>>> {
        let entry = |i: usize, j: usize| {
            group.average(|family, tally| {
                tally.moments().spread((i, &family.means[i]), (j, &family.means[j]))
            })
        };
        let size = group.first().size();
        let mut matrix: Vec<Vec<T>> =
            (0..size).map(|i| (0..size).map(|j| entry(i.max(j), i.min(j))).collect()).collect();
        if !matrix.iter().flatten().all(T::is_finite) {
            return Err(error!(
                Collapse,
                "after the update the covariance is too large to hold; rescale the data"
            ));
        }
        if let Some(Safeguard::Floor(floors)) = group.safeguard {
            clip(&mut matrix, &group.first().covariance, floors);
        }
        let own = Factors::<T>::new(&widened(&matrix)).variances;
        let is_lost = |&i: &usize| {
            let lost = |(family, _): (&Self, _)| {
                is_lost_in_rounding(&T::narrow(&own[i]), &family.means[i])
            };
            own[i].is_zero() || group.iter().any(lost)
        };
        let Some(dimension) = (0..size).find(is_lost) else { return Ok(matrix) };
        // n points span n − 1 dimensions, so the first that they leave out is number n − 1.
        let points = T::narrow(&group.sum(|_, tally| tally.total().clone())).to_f64().round();
        if (1.0..=size as f64).contains(&points) && points <= dimension as f64 + 1.0 {
            return Err(too_few_points(points, size));
        }
        Err(error!(
            Collapse,
            "after the update the covariance is singular, as dimension {dimension} of the state's \
             observations is constant or follows from the others, or too few of them differ; drop \
             that dimension, use fewer states or `DiagonalGaussian`, tie `covariance`, or add a \
             prior"
        ))
    }
}

pub(crate) fn too_few_points(points: f64, dimensions: usize) -> Error {
    error!(
        Collapse,
        "after the update the covariance is singular, as the state has too few points: about \
         {points:.0}, where {} take at least {}; give more data, use fewer states or \
         `DiagonalGaussian`, tie `covariance`, or add a prior",
        counted(dimensions, "dimension"),
        dimensions + 1
    )
}

fn widened<T: Real>(matrix: &[Vec<T>]) -> Vec<Vec<T::Wide>> {
    matrix.iter().map(|row| row.iter().map(T::widen).collect()).collect()
}

/// Checks a matrix, and mirrors its lower triangle over one that differs by rounding error.
fn symmetric<T: Real>(mut matrix: Vec<Vec<T>>, size: usize) -> Result<Vec<Vec<T>>> {
    let mut sides = [matrix.len()].into_iter().chain(matrix.iter().map(Vec::len));
    if let Some(side) = sides.find(|&side| side != size || side == 0) {
        return Err(error!(
            Size,
            "{} and the covariance has a side of {side}; give a row and a \
             column for each of one or more dimensions",
            there_are(size, "mean")
        ));
    }
    matrix.iter().flatten().try_for_each(|entry| require_finite("covariance's entry", entry))?;
    for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let deviation = |k: usize| matrix[k][k].to_f64().abs().sqrt();
        let gap = matrix[i][j].minus(&matrix[j][i]);
        let is_rounding = T::PRECISION != Precision::Exact
            && gap.to_f64().abs() <= 1e-12 * deviation(i) * deviation(j);
        if !(gap.is_zero() || is_rounding) {
            return Err(error!(
                Model,
                "the covariance differs at ({i}, {j}) and ({j}, {i}); make it symmetric"
            ));
        }
        matrix[j][i] = matrix[i][j].clone();
    }
    Ok(matrix)
}

impl<T: Number> Emission for FullGaussian<T> {
    type Number = T;
    type Observation = [f64];

    fn parameters(&self) -> Parameters<T> {
        Parameters::new("FullGaussian")
            .with("means", Parameter::Vector(self.means()))
            .with("covariance", Parameter::Matrix(self.covariance.clone()))
    }

    fn from_parameters(parameters: &Parameters<T>) -> Result<Self> {
        Self::new(parameters.vector("means")?, parameters.matrix("covariance")?.to_vec())
    }

    fn size(&self) -> usize {
        self.means.len()
    }

    #[inline]
    fn check(&self, vector: &[f64]) -> Result<()> {
        check_vector(vector, self.size())
    }

    fn density(&self, vector: &[f64]) -> Result<Density<T>> {
        let offset = |(&x, mean): (&f64, &T)| T::from_f64(x).widen().minus(&mean.widen());
        let offsets: Vec<_> = vector.iter().zip(&self.means).map(offset).collect();
        let squared = T::narrow(&self.factors.squared_length(&offsets));
        Ok(density::from_log(self.log_peak.minus(&squared.times(&T::from_f64(0.5)))))
    }

    fn count(&self, vector: &[f64], weight: &T::Wide, tally: &mut Tally<T>) -> Result<()> {
        let point: Vec<T> = vector.iter().map(|&x| T::from_f64(x)).collect();
        tally.moments_mut().add_jointly(weight, &point);
        Ok(())
    }

    fn estimate(parameter: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<T>> {
        Ok(match parameter {
            "means" => Parameter::Vector(Self::likeliest_means(group)),
            _ => Parameter::Matrix(Self::likeliest_covariance(group)?),
        })
    }

    fn safeguards(vectors: &[&[f64]]) -> Safeguards {
        Safeguards::new().with("covariance", least_variances(vectors))
    }

    fn column(&self) -> Option<Box<dyn Column>> {
        columns::of(self, columns::full_gaussian)
    }
}

impl<T: Number> Sample for FullGaussian<T> {
    fn sample(&self, rng: &mut dyn rand::Rng) -> Vec<f64> {
        let float = |wide: &T::Wide| T::narrow(wide).to_f64();
        let mut offsets: Vec<f64> = Vec::with_capacity(self.size());
        for (row, variance) in self.factors.rows.iter().zip(&self.factors.variances) {
            let earlier: f64 = row.iter().zip(&offsets).map(|(entry, x)| float(entry) * x).sum();
            offsets.push(float(variance).sqrt() * draw::normal(rng) - earlier);
        }
        offsets.iter_mut().zip(&self.means).for_each(|(x, mean)| *x += mean.to_f64());
        offsets
    }
}

convertible!(FullGaussian);
