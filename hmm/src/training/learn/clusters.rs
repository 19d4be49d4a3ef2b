//! k-means, from centres drawn by k-means++ (Arthur and Vassilvitskii, 2007).

use rand::RngExt;

use super::Generator;
use super::sample::Points;

/// The points that settle the centres, for each centre.
const POINTS_EACH: usize = 256;

/// The cluster of each point, after this many `rounds` of moving each centre to its mean.
pub(super) fn k_means(points: &Points, k: usize, rounds: usize, rng: &mut Generator) -> Vec<usize> {
    let (count, most) = (points.len(), k * POINTS_EACH);
    if count == 0 {
        return Vec::new();
    }
    let drawn =
        (0..count.min(most)).map(|i| if count > most { rng.random_range(0..count) } else { i });
    let few = points.select(drawn);
    let mut centres = seeded(&few, k, rng);
    (0..rounds).for_each(|_| move_to_means(&mut centres, &few));
    (0..count).map(|index| nearest(&centres, points.get(index))).collect()
}

/// Groups of equal size, in order of the first coordinate.
pub(super) fn quantiles(points: &Points, k: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    crate::order::sort_by(&mut order, |&a, &b| points.get(a)[0].total_cmp(&points.get(b)[0]));
    let mut groups = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &index)| groups[index] = rank * k / order.len());
    groups
}

/// Each next centre is the better of two points drawn in proportion to their squared distance
/// from the centres so far.
fn seeded(points: &Points, k: usize, rng: &mut Generator) -> Points {
    let with = |costs: &[f64], centre: usize| -> Vec<f64> {
        let to_centre = |index| distance(points.get(index), points.get(centre));
        costs.iter().enumerate().map(|(index, cost)| cost.min(to_centre(index))).collect()
    };
    let mut centres = vec![rng.random_range(0..points.len())];
    let mut costs = with(&vec![f64::INFINITY; points.len()], centres[0]);
    while centres.len() < k {
        let [a, b] = [(); 2].map(|()| draw(&costs, rng)).map(|index| (index, with(&costs, index)));
        let better =
            if b.1.iter().sum::<f64>() < a.1.iter().sum::<f64>() * CLEARLY { b } else { a };
        centres.push(better.0);
        costs = better.1;
    }
    points.select(centres.into_iter())
}

/// Ties are common in rounded data, and must not be settled by rounding errors that vary with units.
const CLEARLY: f64 = 1.0 - 1e-6;

fn draw(weights: &[f64], rng: &mut Generator) -> usize {
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let is_drawn = |weight: &f64| {
        rest -= weight;
        rest < 0.0
    };
    weights.iter().position(is_drawn).unwrap_or(0)
}

fn move_to_means(centres: &mut Points, points: &Points) {
    let (mut sums, mut sizes) = (vec![0.0; centres.values.len()], vec![0.0; centres.len()]);
    for point in points.values.chunks(points.dimensions) {
        let cluster = nearest(centres, point);
        sizes[cluster] += 1.0;
        sums[cluster * point.len()..].iter_mut().zip(point).for_each(|(sum, x)| *sum += x);
    }
    for (index, sum) in sums.into_iter().enumerate() {
        let size = sizes[index / points.dimensions];
        if size > 0.0 {
            centres.values[index] = sum / size;
        }
    }
}

fn nearest(centres: &Points, point: &[f64]) -> usize {
    let distances = centres.values.chunks(point.len()).map(|centre| distance(centre, point));
    let nearer = |best: (usize, f64), next: (usize, f64)| {
        if next.1 < best.1 * CLEARLY { next } else { best }
    };
    distances.enumerate().fold((0, f64::INFINITY), nearer).0
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
