//! The numerical maximiser that all updates with no closed form share.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::{Precision, Real};
use crate::error::error;

/// The most steps of L-BFGS, and the most lengths that it tries for each.
const STEPS: usize = 2000;
const LENGTHS: usize = 60;

/// The number of past steps from which L-BFGS judges the curvature.
const REMEMBERED: usize = 10;

/// Refuses a numerical update of `what` in a number type that promises to enclose true values.
pub(crate) fn refuse_intervals<T: Real>(what: &str) -> crate::Result<()> {
    if T::PRECISION != Precision::Enclosed {
        return Ok(());
    }
    Err(error!(
        Setting,
        "the update of {what} has no closed form, so an interval cannot enclose it; freeze it, or \
         train in `f64`"
    ))
}

/// Climbs a function of one variable from `start` to where its `slope` is zero, or to the end of
/// `range`. Steps begin at 1, so a positive parameter is best given by its logarithm.
///
/// The root of the slope is good to the last bits, where comparing values would give half of them.
pub(crate) fn peak(slope: impl Fn(f64) -> f64, start: f64, range: RangeInclusive<f64>) -> f64 {
    let first = slope(start);
    if first == 0.0 || first.is_nan() {
        return start;
    }
    let (lowest, highest) = (range.start().min(start), range.end().max(start));
    let (mut near, mut step) = ((start, first), first.signum());
    loop {
        let far = (near.0 + step).clamp(lowest, highest);
        let onward = slope(far);
        if far == near.0 || onward.is_nan() {
            return near.0;
        }
        if onward * first.signum() <= 0.0 {
            return root(&slope, near, (far, onward));
        }
        (near, step) = ((far, onward), 2.0 * step);
    }
}

/// The zero between two points `(x, function(x))`, by Ridders' method.
fn root(function: &dyn Fn(f64) -> f64, mut other: (f64, f64), mut latest: (f64, f64)) -> f64 {
    while latest.1 != 0.0 {
        let middle = other.0.midpoint(latest.0);
        let value = function(middle);
        // The zero of an exponential through the three points, or else the middle.
        let lean = value / value.hypot(other.1.abs().sqrt() * latest.1.abs().sqrt());
        let lean = if lean.is_nan() { 0.0 } else { lean * other.1.signum() };
        let guess = middle + (middle - other.0) * lean;
        let rounding = f64::EPSILON * guess.abs().max(1.0);
        if (latest.0 - other.0).abs() <= 4.0 * rounding {
            return guess;
        }
        // A guess kept off the ends closes the bracket, once an end is at the zero.
        let (low, high) = (other.0.min(latest.0), other.0.max(latest.0));
        let guess = guess.clamp(low + rounding, high - rounding);
        for point in [(middle, value), (guess, function(guess))] {
            if (point.0 - other.0) * (point.0 - latest.0) < 0.0 && latest.1 != 0.0 {
                if (point.1 < 0.0) != (latest.1 < 0.0) {
                    other = latest;
                }
                latest = point;
            }
        }
    }
    latest.0
}

/// A function's value and gradient at a point.
pub(crate) type Objective<'a> = &'a dyn Fn(&[f64]) -> (f64, Vec<f64>);

/// The highest point that L-BFGS finds from `start`, which is never lower than `start`.
///
/// The first step is of length 1, so the variables should be of about that scale. A value that is
/// not finite marks a point to keep away from.
pub(crate) fn maximise(objective: Objective<'_>, start: Vec<f64>) -> Vec<f64> {
    let (mut here, mut past) = (Point::at(objective, start), VecDeque::new());
    for _ in 0..STEPS {
        match here.climb(objective, &direction(&here.gradient, &past)) {
            Some(next) => {
                let step = plus(&next.position, -1.0, &here.position);
                let bend = plus(&here.gradient, -1.0, &next.gradient);
                if dot(&step, &bend) > 0.0 {
                    past.truncate(REMEMBERED - 1);
                    past.push_front((step, bend));
                }
                here = next;
            }
            None if past.is_empty() => break,
            None => past.clear(),
        }
    }
    here.position
}

/// The gradient over the curvature that the `past` shows: each step, latest first, with the fall
/// in the gradient across it. This is Nocedal's two-loop recursion.
fn direction(gradient: &[f64], past: &VecDeque<(Vec<f64>, Vec<f64>)>) -> Vec<f64> {
    let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
    for (step, bend) in past {
        let share = dot(step, &direction) / dot(step, bend);
        direction = plus(&direction, -share, bend);
        shares.push(share);
    }
    let curvature = match past.front() {
        Some((step, bend)) => dot(bend, bend) / dot(step, bend),
        None => gradient.iter().fold(0.0, |norm: f64, slope| norm.hypot(*slope)),
    };
    direction.iter_mut().for_each(|x| *x /= curvature);
    for ((step, bend), share) in past.iter().zip(shares).rev() {
        direction = plus(&direction, share - dot(bend, &direction) / dot(step, bend), step);
    }
    direction
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// a + factor · b
fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

struct Point {
    position: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

impl Point {
    fn at(objective: Objective<'_>, position: Vec<f64>) -> Self {
        let (value, gradient) = objective(&position);
        Self { position, value, gradient }
    }

    /// A higher point in this direction: by bisection, one that meets Wolfe's conditions.
    fn climb(&self, objective: Objective<'_>, direction: &[f64]) -> Option<Self> {
        let rise = dot(&self.gradient, direction);
        let (mut short, mut length, mut long, mut found) = (0.0, 1.0, f64::INFINITY, None);
        for _ in 0..LENGTHS {
            // Past this, any gain would be rounding error.
            if !(rise.is_finite() && length * rise > f64::EPSILON * self.value.abs()) {
                break;
            }
            let trial = Self::at(objective, plus(&self.position, length, direction));
            let slope = dot(&trial.gradient, direction);
            if !((slope + trial.value).is_finite()
                && trial.value > self.value + 1e-4 * length * rise)
            {
                long = length;
            } else if slope > 0.9 * rise {
                (short, found) = (length, Some(trial));
            } else {
                return Some(trial);
            }
            length = short.midpoint(long).min(2.0 * length);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_is_found_to_the_last_bits_or_at_the_end_of_its_range() {
        let slope = |x: f64| 1e6 - x.exp();
        assert!((peak(slope, -3.0, -50.0..=50.0) - 1e6f64.ln()).abs() < 2e-14);
        assert_eq!(peak(slope, -3.0, -50.0..=5.0), 5.0);
    }

    #[test]
    fn a_peak_is_found_in_few_steps_however_the_slope_bends() {
        type Slope = fn(f64) -> f64;
        let slopes: [(Slope, usize); 4] = [
            (|x| (300.0 - x).exp() - 1.0, 30),
            (|x| (300.0 - x).atan(), 40),
            (|x| (300.0 - x).signum(), 130),
            (|x| if x > 301.0 { f64::NEG_INFINITY } else { 300.0 - x }, 40),
        ];
        for (slope, most) in slopes {
            let calls = std::cell::Cell::new(0);
            let counted = |x| {
                calls.set(calls.get() + 1);
                slope(x)
            };
            assert!((peak(counted, 0.1, -700.0..=700.0) - 300.0).abs() < 3e-13);
            assert!(calls.get() <= most, "{} calls", calls.get());
        }
    }

    #[test]
    fn a_curved_ridge_is_climbed() {
        let ridge = |p: &[f64]| {
            let (along, across) = (1.0 - p[0], p[1] - p[0] * p[0]);
            let gradient = vec![2.0 * along + 400.0 * p[0] * across, -200.0 * across];
            (-along * along - 100.0 * across * across, gradient)
        };
        assert!(maximise(&ridge, vec![-1.2, 1.0]).iter().all(|x| (x - 1.0).abs() < 1e-8));
    }

    #[test]
    fn a_step_out_of_the_domain_is_taken_back() {
        let bounded = |p: &[f64]| (p[0].ln() - 10.0 * p[0], vec![1.0 / p[0] - 10.0]);
        assert!((maximise(&bounded, vec![0.3])[0] - 0.1).abs() < 1e-7);
    }
}
