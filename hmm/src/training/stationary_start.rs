//! The update of a chain whose start is its own stationary distribution δ.
//!
//! ```text
//! Q(A) = Σ ξᵢⱼ ln aᵢⱼ + Σ γ₁(i) ln δᵢ(A)
//! ∂Q/∂aᵢⱼ = ξᵢⱼ / aᵢⱼ + δᵢ yⱼ,  where (I − A)y = γ₁/δ − Σ γ₁
//! ```
//!
//! It has no closed form, so each row is a softmax of variables that the maximiser moves.

use num_traits::Zero;

use crate::emission::probabilities::sum;
use crate::emission::{Emission, Evidence};
use crate::engine::{Number, Totals};
use crate::error::error;
use crate::model::stationary::Reduction;
use crate::model::{Hmm, SharedRow, States};
use crate::number::maximise::{maximise, refuse_intervals};
use crate::number::{Field, Real, Semiring};
use crate::recursion::Edges;
use crate::{Result, Wide};

/// Q, with the counts scaled to one sequence.
struct Problem {
    edges: Edges<f64>,
    first: Vec<f64>,
    counts: Vec<f64>,
    rows: Vec<FreeRow>,
}

/// The free entries of a shared row.
struct FreeRow {
    /// What the frozen entries leave.
    mass: f64,
    entries: Vec<Entry>,
}

struct Entry {
    /// Its place in the row's block.
    slot: usize,
    /// The edge that it stands for in each of the rows.
    edges: Vec<usize>,
    /// Its variable is its logit times this, which gives all of them about the same curvature.
    scale: f64,
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    pub(super) fn check_stationary_start(&self) -> Result<()> {
        refuse_intervals::<T>("a stationary start")?;
        if self.start_block().frozen.contains(&true) {
            return Err(error!(
                Setting,
                "the start is frozen, so it cannot follow the stationary distribution; drop one \
                 of the two"
            ));
        }
        self.stationary_distribution().map(drop)
    }

    /// This plain update of `old`, with the transitions that maximise Q and their δ.
    pub(super) fn with_likeliest_stationary_chain(
        &self,
        old: &Self,
        totals: &Totals<T>,
        observations: f64,
    ) -> Result<Self> {
        let problem = Problem::new(old, totals, &Evidence::among(observations));
        let objective = |variables: &[f64]| problem.evaluate(variables);
        let [plain, kept] = [self, old].map(|model| problem.variables(&model.chain.transitions));
        let from = if objective(&plain).0 >= objective(&kept).0 { plain } else { kept };
        let probabilities = problem.probabilities(&maximise(&objective, from));
        let rows = old.structure.rows.iter().zip(&problem.rows).map(|(row, free)| {
            let block = old.row_block(row);
            let mut weights = vec![T::Wide::zero(); block.values.len()];
            for entry in &free.entries {
                weights[entry.slot] = T::from_f64(probabilities[entry.edges[0]]).widen();
            }
            (row, block.likeliest(&weights))
        });
        let chain = self.chain.with_rows(self.chain.start.clone(), rows);
        self.with_parameters(chain, self.emissions.to_vec()).with_stationary_start()
    }
}

impl Problem {
    fn new<T: Number, E: Emission<Number = T>, S: States>(
        model: &Hmm<E, S>,
        totals: &Totals<T>,
        evidence: &Evidence<T>,
    ) -> Self {
        let sequences = sum(&totals.start);
        let floats = |counts: &[T::Wide]| -> Vec<f64> {
            counts.iter().map(|count| T::narrow(&count.over(&sequences)).to_f64()).collect()
        };
        let (edges, counts) = (model.chain.transitions.map(T::to_f64), floats(&totals.transitions));
        let free = |row: &SharedRow| {
            let (block, mut slots) = (model.row_block(row), row.tied_edges(&model.chain));
            let entry = |slot: usize| {
                let edges = std::mem::take(&mut slots[slot]);
                let scale = edges.iter().fold(1.0, |total, &edge| total + counts[edge]).sqrt();
                Entry { slot, edges, scale }
            };
            let mass = block.free().map(|slot| block.values[slot].to_f64()).sum();
            let moves = block.has_evidence(&model.row_counts(row, totals), evidence);
            FreeRow { mass, entries: block.free().filter(|_| moves).map(entry).collect() }
        };
        let rows = model.structure.rows.iter().map(free).collect();
        Self { first: floats(&totals.start), rows, edges, counts }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.iter().flat_map(|row| &row.entries)
    }

    fn variables<T: Real>(&self, transitions: &Edges<T>) -> Vec<f64> {
        let p =
            |entry: &Entry| transitions.values()[entry.edges[0]].to_f64().max(f64::MIN_POSITIVE);
        self.entries().map(|entry| p(entry).ln() * entry.scale).collect()
    }

    /// The probability of each edge. None that is free reaches zero, so δ stays unique.
    fn probabilities(&self, variables: &[f64]) -> Vec<f64> {
        let mut probabilities = self.edges.values().to_vec();
        let mut logits = variables.iter().zip(self.entries()).map(|(x, entry)| x / entry.scale);
        for row in &self.rows {
            let logits: Vec<f64> = logits.by_ref().take(row.entries.len()).collect();
            let top = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let total: f64 = logits.iter().map(|logit| (logit - top).exp()).sum();
            for (entry, logit) in row.entries.iter().zip(logits) {
                let p = (row.mass * (logit - top).exp() / total).max(f64::MIN_POSITIVE);
                entry.edges.iter().for_each(|&edge| probabilities[edge] = p);
            }
        }
        probabilities
    }

    /// Q and its gradient.
    fn evaluate(&self, variables: &[f64]) -> (f64, Vec<f64>) {
        let edges = self.edges.with_values(self.probabilities(variables)).map(f64::widen);
        let Ok(reduction) = Reduction::new(&edges) else { return (f64::NEG_INFINITY, Vec::new()) };
        let delta = reduction.distribution();
        let surprise = self.first.iter().zip(&delta).map(|(&first, delta)| match first > 0.0 {
            true => first.widen().over(delta).minus(&Wide::ONE),
            false => -Wide::ONE,
        });
        let y = reduction.solve(surprise.collect());
        let terms = self.counts.iter().zip(edges.values()).chain(self.first.iter().zip(&delta));
        let value = terms.filter(|(count, _)| **count > 0.0).map(|(count, p)| count * p.ln()).sum();

        // a · ∂Q/∂a for each edge. A row's own y cancels in the softmax, and would only cost digits.
        let pull = |((i, j, p), count): ((usize, usize, &Wide), &f64)| {
            count + p.times(&delta[i]).times(&y[j].minus(&y[i])).to_f64()
        };
        let pulls: Vec<f64> = edges.iter().zip(&self.counts).map(pull).collect();
        let pull = |entry: &Entry| entry.edges.iter().map(|&edge| pulls[edge]).sum::<f64>();
        let share = |entry: &Entry| edges.values()[entry.edges[0]].to_f64();
        let gradient = self.rows.iter().flat_map(|row| {
            let total = row.entries.iter().map(pull).sum::<f64>() / row.mass;
            row.entries.iter().map(move |entry| (pull(entry) - share(entry) * total) / entry.scale)
        });
        (value, gradient.collect())
    }
}
