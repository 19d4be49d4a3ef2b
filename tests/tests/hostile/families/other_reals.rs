//! Durations, heavy tails, angles and supplied weights.

use hmm::emission::{Exponential, Gamma, LogNormal, Parameters, StudentT, Supplied, VonMises};
use hmm::prelude::*;

use super::{Family, each_state, not_finite, nudged, observed, variance};
use crate::random::Random;

/// A unit, and positive values in it. The last three are tiny, huge and invalid.
fn durations(random: &mut Random) -> (f64, Vec<Option<f64>>) {
    let unit = if random.chance(0.4) { random.magnitude(-135.0, 135.0) } else { 1.0 };
    let mut values: Vec<f64> = (0..7).map(|_| random.magnitude(-0.7, 0.7)).collect();
    values.extend([random.magnitude(-150.0, -1.0), random.magnitude(1.0, 7.0)]);
    values.push(if random.chance(0.5) { -1.0 } else { not_finite(random) });
    (unit, observed(values.into_iter().map(|value| value * unit)))
}

impl Family for Exponential {
    type Value = Option<f64>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (unit, values) = durations(random);
        let wait = |random: &mut Random| Self::new(random.magnitude(-2.0, 2.0) / unit).unwrap();
        (each_state(random, states, wait), values)
    }
}

impl Family for Gamma {
    type Value = Option<f64>;
    const HAS_CLOSED_FORM: bool = false;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (unit, mut values) = durations(random);
        // At times the values lie close together, and the shapes are large to suit them.
        let spread = if random.chance(0.4) { random.magnitude(-12.0, -1.0) } else { 1.0 };
        let near = |ratio: f64| unit * ratio.powf(spread);
        for (index, x) in values.iter_mut().flatten().take(9).enumerate() {
            *x = near(*x / unit);
            if index >= 7 && spread < 1e-4 {
                *x = unit * (*x / unit).powi(100);
            }
        }
        let wait = |random: &mut Random| {
            let shape = random.magnitude(-2.0, 3.0) / (spread * spread);
            Self::new(near(random.magnitude(-0.5, 0.5)), shape).unwrap()
        };
        (each_state(random, states, wait), values)
    }

    /// The deviation, as a share of the mean, must be above 4 ulp.
    fn room(updated: Option<&Parameters<f64>>, _: &[(Wide, Self::Value)]) -> f64 {
        updated.map_or(0.0, |own| own.number("shape").unwrap().powf(-0.5) / (4.0 * f64::EPSILON))
    }
}

impl Family for LogNormal {
    type Value = Option<f64>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (unit, values) = durations(random);
        let wait = |random: &mut Random| {
            Self::new(unit.ln() + random.between(-1.0, 1.0), random.magnitude(-2.0, 1.0)).unwrap()
        };
        (each_state(random, states, wait), values)
    }

    fn nudged(x: &Self::Value, random: &mut Random) -> Self::Value {
        // An ulp of the logarithm, which is what the parameters hold.
        x.map(|x| nudged(x.ln(), random).exp())
    }
}

impl Family for StudentT {
    type Value = Option<f64>;
    const HAS_CLOSED_FORM: bool = false;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let (normals, values) = Gaussian::draw(random, states);
        let heavy = |own: Gaussian| {
            Self::new(own.mean(), own.variance().sqrt(), random.magnitude(-0.5, 4.0)).unwrap()
        };
        (normals.into_iter().map(heavy).collect(), values)
    }
}

impl Family for VonMises {
    type Value = Option<f64>;
    const HAS_CLOSED_FORM: bool = false;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let emissions = each_state(random, states, |random| {
            let concentration = f64::from(random.chance(0.9)) * random.magnitude(-3.0, 4.0);
            Self::new(random.between(-4.0, 4.0) * random.pick(&[1.0, 1.0, 1.0, 1e9]), concentration)
                .unwrap()
        });
        let mut angles: Vec<f64> = (0..8).map(|_| random.between(-6.28125, 6.28125)).collect();
        let highest = random.pick(&[3.0, 20.0, 300.0]);
        angles.extend([random.sign() * random.magnitude(1.0, highest), not_finite(random)]);
        (emissions, observed(angles))
    }

    fn nudged(angle: &Self::Value, random: &mut Random) -> Self::Value {
        angle.map(|angle| nudged(angle, random))
    }

    /// The deviation must be above 4 ulp of π.
    fn room(_: Option<&Parameters<f64>>, seen: &[(Wide, Self::Value)]) -> f64 {
        let chord = |a: &f64, b: &f64| (a.cos() - b.cos()).hypot(a.sin() - b.sin());
        let deviation = variance(seen, chord).to_f64().sqrt();
        if seen.is_empty() { f64::INFINITY } else { deviation / (8.0 * f64::EPSILON) }
    }
}

impl Family for Supplied {
    type Value = Option<Vec<f64>>;

    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>) {
        let mut row = |_| {
            let (level, spread) =
                (random.sign() * random.magnitude(0.0, 5.0), random.magnitude(0.0, 4.0));
            let log = |_| {
                if random.chance(0.05) {
                    f64::NEG_INFINITY
                } else {
                    level - random.between(0.0, spread)
                }
            };
            (0..states).map(log).collect::<Vec<_>>()
        };
        let rows = (0..6).map(&mut row).chain([vec![f64::NAN; states]]);
        ((0..states).map(|state| Self::new(state, states).unwrap()).collect(), observed(rows))
    }
}
