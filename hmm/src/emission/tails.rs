//! The tails of the normal, gamma and beta distributions, from which the others' follow.
//!
//! They hold at the large shapes that counts need.

use std::f64::consts::TAU;

use super::special::{divergence, log_poisson, stirling};
use crate::number::special::{normal_tail, polynomial};

/// P(Z < z) and P(Z > z) for a standard normal Z.
pub(super) fn normal_tails(z: f64) -> (f64, f64) {
    (normal_tail(-z), normal_tail(z))
}

/// P(X < x) and P(X > x) for a gamma variable of scale 1.
pub(super) fn gamma_tails(shape: f64, x: f64) -> (f64, f64) {
    if x <= 0.0 || x == f64::INFINITY {
        return if x <= 0.0 { (0.0, 1.0) } else { (1.0, 0.0) };
    }
    let gap = x - shape;
    if shape > 1e7 && gap.abs() < 0.01 * shape {
        // Temme's expansion about the normal limit, where the forms below need √shape terms.
        let fall = divergence(&shape, &x, &gap);
        let eta = (2.0 * fall).sqrt().copysign(gap);
        let series = polynomial(&[-1.0 / 3.0, 1.0 / 12.0, -2.0 / 135.0, 1.0 / 864.0], eta);
        let skew = (series - 1.0 / (540.0 * shape)) * (-shape * fall).exp() / (TAU * shape).sqrt();
        let (below, above) = normal_tails(eta * shape.sqrt());
        return ((below - skew).max(0.0), (above + skew).max(0.0));
    }
    let factor = log_poisson(&shape, &x, &gap).exp();
    if gap < 1.0 {
        let terms = (1..).scan(1.0, |term, n| {
            *term *= x / (shape + f64::from(n));
            (*term > 1e-20).then_some(*term)
        });
        let below = (factor * (1.0 + terms.sum::<f64>())).min(1.0);
        return (below, 1.0 - below);
    }
    let fraction = continued_fraction(gap + 1.0, |n| (n * (shape - n), gap + 2.0 * n + 1.0));
    let above = shape * factor / fraction;
    (1.0 - above, above)
}

/// P(X < x) for a beta variable of shapes `a` and `b`, given both x and `rest = 1 − x`.
pub(super) fn beta_below(a: f64, b: f64, x: f64, rest: f64) -> f64 {
    if a * rest - b * x > x - rest {
        beta_tail(a, b, x, rest)
    } else {
        1.0 - beta_tail(b, a, rest, x)
    }
}

/// As [`beta_below`], for x up to about the mean. The fraction is DiDonato and Morris's, which
/// never takes x from 1.
fn beta_tail(a: f64, b: f64, x: f64, rest: f64) -> f64 {
    if x == 0.0 {
        return 0.0;
    }
    let (total, gap) = (a + b, a * rest - b * x);
    let logs = log_poisson(&a, &(total * x), &-gap) + log_poisson(&b, &(total * rest), &gap);
    let fraction = continued_fraction((gap + 1.0) * (a / (a + 1.0)), |n| {
        let (odd, step) = (a + 2.0 * n - 1.0, n * ((b - n) * x));
        let numerator = (a + n - 1.0) / odd * ((total + n - 1.0) * x / odd) * step;
        (numerator, n + step / odd + (a + n) / (odd + 2.0) * (gap + 1.0 + n * (1.0 + rest)))
    });
    (a * (b / total) * (stirling(&total) + logs).exp() / fraction).min(1.0)
}

/// `first` + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(n)` is (aₙ, bₙ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let (mut value, mut upper, mut lower) = (first, first, 0.0);
    for (a, b) in (1..1_000_000).map(|n| term(n.into())) {
        (upper, lower) = (b + a / upper, 1.0 / (b + a * lower));
        let change = upper * lower;
        if !change.is_finite() || (change - 1.0).abs() <= 2.0 * f64::EPSILON {
            break;
        }
        value *= change;
    }
    value
}
