//! Normal distributions, in any units and at any offset.

use hmm::emission::{FullGaussian, Parameters, Regression};
use hmm::prelude::*;

use super::{Family, each_state, not_finite, nudged, observed, variance};
use crate::figure::room_to_collapse;
use crate::random::Random;

/// The share of its terms at which the documentation says that a variance collapses.
const CANCELLED: f64 = 1.0 / (1u64 << 42) as f64;

/// One dimension of real data: its unit and offset, each state's mean and variance, and values.
pub struct Axis {
    pub normals: Vec<(f64, f64)>,
    pub values: Vec<f64>,
}

impl Axis {
    /// The last two of the values are outliers.
    pub fn draw(random: &mut Random, states: usize, values: usize) -> Self {
        let unit = if random.chance(0.4) { random.magnitude(-135.0, 135.0) } else { 1.0 };
        let offset = f64::from(random.chance(0.3)) * random.sign() * random.magnitude(3.0, 12.0);
        let (apart, uneven) = (random.pick(&[0.3, 2.0, 2.0, 40.0]), random.pick(&[0.2, 0.2, 2.0]));
        let shapes = each_state(random, states, |random| {
            (random.between(-apart, apart), random.magnitude(-uneven, uneven))
        });
        let value = |index: usize| {
            let (centre, deviation) = random.pick(&shapes);
            let deviations = match values - index {
                1 => random.sign() * random.magnitude(1.0, 6.4 - 2.0 * uneven),
                2 => random.between(-45.0, 45.0),
                _ => random.between(-2.0, 2.0),
            };
            unit * (offset + centre + deviation * deviations)
        };
        let values = (0..values).map(value).collect();
        let normal = |(centre, deviation): &(f64, f64)| {
            (unit * (offset + centre), (unit * deviation).powi(2))
        };
        Self { normals: shapes.iter().map(normal).collect(), values }
    }
}

impl Family for Gaussian {
    type Value = Option<f64>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let Axis { normals, values } = Axis::draw(random, states, 8 + states.min(12));
        let emissions =
            normals.into_iter().map(|(mean, variance)| Self::new(mean, variance).unwrap());
        (emissions.collect(), values.into_iter().chain([not_finite(random)]).map(Some).collect())
    }
}

impl Family for DiagonalGaussian {
    type Value = Option<Vec<f64>>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (dimensions, count) = (random.pick(&[1, 2, 2, 3, 5, 8, 11]), 8 + states.min(8));
        let axes: Vec<_> = (0..dimensions).map(|_| Axis::draw(random, states, count)).collect();
        let emission = |state: usize| {
            let (means, variances) = axes.iter().map(|axis| axis.normals[state]).unzip();
            Self::new(means, variances).unwrap()
        };
        let point = |index: usize| axes.iter().map(|axis| axis.values[index]).collect::<Vec<_>>();
        let mut invalid = point(0);
        invalid[random.below(dimensions)] = not_finite(random);
        let values = (0..count).map(point).chain([invalid]).map(Some);
        ((0..states).map(emission).collect(), values.collect())
    }
}

impl Family for FullGaussian {
    type Value = Option<Vec<f64>>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (diagonal, values) = DiagonalGaussian::draw(random, states);
        let correlated = |own: DiagonalGaussian| {
            let (sd, rho): (Vec<_>, f64) =
                (own.variances().into_iter().map(f64::sqrt).collect(), random.between(-0.9, 0.9));
            let entry = |i: usize, j: usize| sd[i] * sd[j] * rho.powi(i.abs_diff(j) as i32);
            let row = |i| (0..sd.len()).map(|j| entry(i, j)).collect();
            Self::new(own.means(), (0..sd.len()).map(row).collect()).unwrap()
        };
        (diagonal.into_iter().map(correlated).collect(), values)
    }

    /// Each dimension has only the variance that the earlier ones leave it.
    fn room(updated: Option<&Parameters<f64>>, _: &[(Wide, Self::Value)]) -> f64 {
        let Some(updated) = updated else { return 0.0 };
        let (whole, means) =
            (updated.matrix("covariance").unwrap(), updated.vector("means").unwrap());
        // Beside each row, the multiples of the dimensions that make up what is left of it.
        let (size, mut room) = (means.len(), f64::INFINITY);
        let row =
            |i: usize| whole[i].iter().copied().chain((0..size).map(move |j| f64::from(i == j)));
        let mut left: Vec<Vec<f64>> = (0..size).map(|i| row(i).collect()).collect();
        for (k, mean) in means.into_iter().enumerate() {
            let pivot = left[k].clone();
            let terms: f64 =
                (0..size).map(|j| (pivot[size + j] * whole[j][j].sqrt()).powi(2)).sum();
            room = room.min(room_of_variance(pivot[k], terms.into(), mean));
            for row in &mut left[k + 1..] {
                let share = row[k] / pivot[k];
                row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= share * pivot);
            }
        }
        room
    }
}

/// The room of a variance that is left over from `terms`.
fn room_of_variance(variance: f64, terms: Wide, mean: f64) -> f64 {
    let Ok(own) = Gaussian::new(mean, variance) else { return 0.0 };
    room_to_collapse(&own.parameters()).min((Wide::from(variance) / terms).to_f64() / CANCELLED)
}

impl Family for Regression {
    type Value = Option<Vec<f64>>;
    const CANCELS: bool = true;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (noise, values) = Gaussian::draw(random, states);
        let (unit, covariate) = (noise[0].variance().sqrt(), random.magnitude(-9.0, 9.0));
        // At times the points lie far along lines that differ little, which explain nearly all.
        let (reach, common) = match random.chance(0.3) {
            true => (random.magnitude(0.0, 7.0), random.between(-1.0, 1.0) * unit / covariate),
            false => (1.0, 0.0),
        };
        let line = |own: Gaussian| {
            let slope = common + random.between(-1.0, 1.0) * unit / covariate / reach;
            Self::new(vec![own.mean(), slope], own.variance()).unwrap()
        };
        let emissions = noise.into_iter().map(line).collect();
        let row = |response: f64| {
            let x = covariate * reach * random.between(-1.0, 2.0);
            vec![response + common * x, x]
        };
        (emissions, observed(values.into_iter().flatten().map(row)))
    }

    fn nudged(row: &Self::Value, random: &mut Random) -> Self::Value {
        row.as_ref().map(|row| vec![row[0], nudged(row[1], random)])
    }

    fn room(updated: Option<&Parameters<f64>>, seen: &[(Wide, Self::Value)]) -> f64 {
        let Some(updated) = updated else { return 0.0 };
        if seen.is_empty() {
            return f64::INFINITY;
        }
        let line = updated.vector("coefficients").unwrap();
        let terms =
            variance(seen, |a, b| a[0] - b[0]) + variance(seen, |a, b| line[1] * (a[1] - b[1]));
        let total: Wide = seen.iter().map(|own| own.0).sum();
        let share = |(count, row): &(Wide, Self::Value)| {
            (*count / total).to_f64() * row.as_ref().unwrap()[0]
        };
        let offset = seen.iter().map(share).sum::<f64>().abs().max(line[0].abs());
        room_of_variance(updated.number("variance").unwrap(), terms, offset)
    }
}
