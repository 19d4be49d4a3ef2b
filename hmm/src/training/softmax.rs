//! The update of a softmax: for each state, a multinomial logistic regression of its expected
//! moves on the covariates.
//!
//! ```text
//! Q = Σₜ Σⱼ ξₜ(i, j) · ln shareᵢⱼ(xₜ)
//! ```

use super::varying::free_rows;
use crate::Result;
use crate::emission::{Emission, Evidence};
use crate::inference::{Coefficients, Softmax, stay_first};
use crate::model::{Hmm, States};
use crate::number::maximise::{maximise, refuse_intervals};

/// The climb ends where the gradient is below this, or below this share of what it was. What is
/// left to gain is about the square of that, and a search for it meets mostly rounding error.
const FLAT: f64 = 1e-8;
const FLAT_SHARE: f64 = 1e-4;

impl Softmax {
    /// Takes coefficients that are no worse, given each move's covariates and its ξ for every edge.
    pub(super) fn refit<E: Emission, S: States>(
        &mut self,
        base: &Hmm<E, S>,
        inputs: &[&[f64]],
        moves: &[f64],
        evidence: &Evidence<f64>,
    ) -> Result<()> {
        for row in free_rows(base) {
            // Each choice is an edge and those tied to it. The first is the one that stays fixed.
            let mut choices = stay_first(row, &base.chain);
            choices.retain(|edges| !self.edges[edges[0]].is_closed());
            if choices.len() < 2 {
                continue;
            }
            refuse_intervals::<E::Number>("a softmax's row")?;
            let steps = moves.chunks_exact(self.edges.len());
            let counts = steps.flat_map(|xi| {
                choices.iter().map(|edges| edges.iter().map(|&edge| xi[edge]).sum())
            });
            let old: Vec<_> = choices.iter().map(|edges| self.edges[edges[0]].clone()).collect();
            if let Some(new) = improved(&old, inputs, counts.collect(), evidence) {
                for (edges, new) in choices.iter().zip(new) {
                    edges.iter().for_each(|&edge| self.edges[edge] = new.clone());
                }
            }
        }
        Ok(())
    }

    /// The number of free coefficients in the row that has these edges.
    pub(super) fn count_free(&self, edges: std::ops::Range<usize>) -> usize {
        let open = self.edges[edges].iter().filter(|edge| !edge.is_closed()).count();
        open.saturating_sub(1) * (1 + self.covariates)
    }
}

/// Coefficients of a higher Q, if any are found. `counts` has a row of choices for each input.
fn improved(
    old: &[Coefficients],
    inputs: &[&[f64]],
    mut counts: Vec<f64>,
    evidence: &Evidence<f64>,
) -> Option<Vec<Coefficients>> {
    let total = Some(counts.iter().sum::<f64>());
    let total = total.filter(|total| total.is_normal() && evidence.suffices(&(*total).into()))?;
    counts.iter_mut().for_each(|count| *count /= total);
    let weights: Vec<f64> = counts.chunks_exact(old.len()).map(|row| row.iter().sum()).collect();
    let scales: Vec<_> = (0..old[0].slopes.len()).map(|k| Scale::of(inputs, k, &weights)).collect();
    let standard = |x: &&[f64]| {
        let scores =
            scales.iter().zip(x.to_vec()).map(|(scale, x)| (x - scale.centre) * scale.factor);
        std::iter::once(1.0).chain(scores)
    };
    let (design, width) = (inputs.iter().flat_map(standard).collect(), 1 + scales.len());
    let regression = Regression { design, width, offsets: predictors(old, inputs), counts };

    let unchanged = vec![0.0; (old.len() - 1) * width];
    let (before, gradient) = regression.evaluate(&unchanged);
    let flat = (FLAT_SHARE * steepest(&gradient)).max(FLAT);
    let objective = |change: &[f64]| {
        let (value, mut gradient) = regression.evaluate(change);
        if steepest(&gradient) < flat {
            gradient.fill(0.0);
        }
        (value, gradient)
    };
    let change = maximise(&objective, unchanged.clone());
    let mut new = old.to_vec();
    for (new, change) in new[1..].iter_mut().zip(change.chunks_exact(width)) {
        new.intercept += change[0];
        for ((slope, scale), change) in new.slopes.iter_mut().zip(&scales).zip(&change[1..]) {
            *slope += change * scale.factor;
            new.intercept -= change * scale.factor * scale.centre;
        }
    }
    // Back in the covariates' own units, rounding could cost more than a small gain.
    let after =
        Regression { offsets: predictors(&new, inputs), ..regression }.evaluate(&unchanged).0;
    (after > before).then_some(new)
}

fn steepest(gradient: &[f64]) -> f64 {
    gradient.iter().fold(0.0, |top, slope| slope.abs().max(top))
}

fn predictors(choices: &[Coefficients], inputs: &[&[f64]]) -> Vec<f64> {
    inputs.iter().flat_map(|x| choices.iter().map(|choice| choice.predictor::<f64>(x))).collect()
}

/// What gives a covariate a mean of 0 and a deviation of 1, so that its units do not matter.
struct Scale {
    centre: f64,
    /// 0 for a covariate that never changes, whose slope then stays as it is.
    factor: f64,
}

impl Scale {
    /// Of covariate `k`, under weights that sum to 1.
    fn of(inputs: &[&[f64]], k: usize, weights: &[f64]) -> Self {
        let seen = inputs.iter().zip(weights).filter(|(_, w)| **w > 0.0).map(|(x, &w)| (x[k], w));
        let centre: f64 = seen.clone().map(|(x, w)| w * x).sum();
        let deviation =
            seen.clone().fold(0.0, |sum: f64, (x, w)| sum.hypot(w.sqrt() * (x - centre)));
        let changes = seen.clone().zip(seen.skip(1)).any(|(one, next)| one.0 != next.0);
        Self {
            centre,
            factor: if changes && deviation.is_normal() { deviation.recip() } else { 0.0 },
        }
    }
}

/// One state's problem. Each table has a row for each move.
struct Regression {
    /// Rows of `width`: a 1, and then the standardised covariates.
    design: Vec<f64>,
    width: usize,
    /// Each choice's predictor before any change.
    offsets: Vec<f64>,
    /// Each choice's share of all the expected moves.
    counts: Vec<f64>,
}

impl Regression {
    /// Q and its gradient, after a change to the coefficients of every choice but the first.
    fn evaluate(&self, change: &[f64]) -> (f64, Vec<f64>) {
        let choices = 1 + change.len() / self.width;
        let (mut value, mut gradient, mut row) = (0.0, vec![0.0; change.len()], vec![0.0; choices]);
        let tables = self.offsets.chunks_exact(choices).zip(self.counts.chunks_exact(choices));
        for (z, (offsets, counts)) in self.design.chunks_exact(self.width).zip(tables) {
            row.copy_from_slice(offsets);
            for (predictor, change) in row[1..].iter_mut().zip(change.chunks_exact(self.width)) {
                *predictor += change.iter().zip(z).map(|(change, z)| change * z).sum::<f64>();
            }
            let top = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let gaps: f64 =
                row.iter().zip(counts).map(|(predictor, count)| count * (predictor - top)).sum();
            row.iter_mut().for_each(|predictor| *predictor = (*predictor - top).exp());
            let (total, leaving): (f64, f64) = (row.iter().sum(), counts.iter().sum());
            value += gaps - leaving * total.ln();
            for (choice, slopes) in (1..).zip(gradient.chunks_exact_mut(self.width)) {
                let surplus = counts[choice] - leaving * row[choice] / total;
                slopes.iter_mut().zip(z).for_each(|(slope, z)| *slope += surplus * z);
            }
        }
        (value, gradient)
    }
}
