//! All that a model says about one sequence, and the identities that bind it together.

use num_traits::{One, Zero};

use super::equations::marginals;
use super::factors::Factors;
use super::{AlphaBeta, BackwardLikelihood, Identity, Paths, Report, Sides, Tables};
use crate::Result;
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Label, Step};
use crate::model::{Hmm, States};
use crate::number::{Exact, Field, Real, Semiring};

/// The exact results for one sequence. Put your own in place of any, and [`check`](Self::check)
/// says which identity they break, and where.
///
/// For an impossible sequence `gamma`, `xi` and `path` are empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// The model's numbers, α and β.
    pub tables: Tables<Exact>,
    /// P
    pub likelihood: Exact,
    /// γₜ(i) is `gamma[t][i]`.
    pub gamma: Vec<Vec<Exact>>,
    /// A row for each step but the last, in the order of [`Tables::edges`].
    pub xi: Vec<Vec<Exact>>,
    /// The Viterbi path.
    pub path: Vec<usize>,
    /// Its joint probability with the observations.
    pub path_probability: Exact,
}

impl Evidence {
    /// Asks the model, through the same calls that any program uses.
    ///
    /// # Errors
    /// An observation is invalid, or the job passes one of the [`limits`](crate::limits).
    pub fn new<E: Emission<Number = Exact>, S: States>(
        model: &Hmm<E, S>,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<Self> {
        let factors = Factors::of(model, sequence)?.within_work(8)?;
        let steps = || 0..sequence.len();
        let (alpha, beta) = (model.forward(sequence)?, model.backward(sequence)?);
        let [alpha, beta] = [alpha, beta].map(|table| steps().map(|t| table.row(t)).collect());
        let mut evidence = Self {
            tables: Tables { alpha, beta, factors, names: model.state_names().to_vec() },
            likelihood: model.likelihood(sequence)?,
            gamma: Vec::new(),
            xi: Vec::new(),
            path: Vec::new(),
            path_probability: Exact::zero(),
        };
        if !evidence.likelihood.is_zero() {
            let (gamma, xi) = (model.posteriors(sequence)?, model.transition_posteriors(sequence)?);
            let xi_row = |t| model.edges().map(|(i, j, _)| xi.at(t, i, j)).collect();
            let path = model.viterbi(sequence)?;
            evidence.gamma = steps().map(|t| gamma.row(t)).collect();
            evidence.xi = (0..xi.len()).map(xi_row).collect();
            evidence.path = path.states.iter().map(|state| state.index()).collect();
            evidence.path_probability = path.probability();
        }
        Ok(evidence)
    }

    /// Checks every identity with `==`. Those that need all the paths are skipped past
    /// [`PATH_STEPS`](crate::limits::PATH_STEPS).
    pub fn check(&self) -> Report {
        let mut report = Report::default();
        report.equal("every table has its size", self.sizes());
        if !report.holds() {
            return report;
        }
        report.checks.clear();
        let tables = &self.tables;
        report.equal("Σ α(T)·end = P", [Sides::new(tables.likelihood(), self.likelihood.clone())]);
        if tables.steps() > 0 {
            report.equal(&AlphaBeta.claim(), AlphaBeta.equations(tables));
            report.equal(&BackwardLikelihood.claim(), BackwardLikelihood.equations(tables));
        }
        if self.likelihood.is_zero() {
            report.skip("γ, ξ and the best path", "the sequence is impossible");
        } else {
            self.check_posteriors(&mut report);
            let product = Sides::new(self.product_along_path(), self.path_probability.clone());
            report.equal("the path has its probability", [product]);
        }
        self.check_against_paths(&mut report);
        report
    }

    fn sizes(&self) -> Vec<Sides<Exact>> {
        let (steps, states) = (self.tables.steps(), self.tables.states());
        let possible = if self.likelihood.is_zero() { 0 } else { steps };
        let whole = |count: usize| Exact::from_f64(count as f64);
        let sides = |name, own, due| Sides::new(whole(own), whole(due)).about(name);
        let in_range = self.path.iter().filter(|&&state| state < states).count();
        let mut sizes = vec![
            sides("the path", self.path.len(), possible),
            sides("its states", in_range, possible),
        ];
        for (name, table, rows, columns) in [
            ("α", &self.tables.alpha, steps, states),
            ("β", &self.tables.beta, steps, states),
            ("γ", &self.gamma, possible, states),
            ("ξ", &self.xi, possible.saturating_sub(1), self.tables.edges().count()),
        ] {
            sizes.push(sides(name, table.len(), rows));
            sizes.extend(
                table.iter().enumerate().map(|(t, row)| sides(name, row.len(), columns).at(t)),
            );
        }
        sizes
    }

    fn check_posteriors(&self, report: &mut Report) {
        let Self { tables, gamma, xi, likelihood, .. } = self;
        let total = |t: usize| Sides::new(sum(&gamma[t]), Exact::one()).at(t);
        report.equal("Σ γ(t) = 1", (0..gamma.len()).map(total));
        let cells = (0..gamma.len()).flat_map(|t| (0..tables.states()).map(move |i| (t, i)));
        let share = |(t, i): (usize, usize)| {
            let share = tables.alpha[t][i].times(&tables.beta[t][i]).over(likelihood);
            Sides::new(gamma[t][i].clone(), share).at(t).about(&tables.names[i])
        };
        report.equal("γ = α·β / P", cells.map(share));
        let sums = marginals(tables, |t, edge, _| xi[t][edge].clone(), |t, i| gamma[t][i].clone());
        report.equal("both marginals of ξ are γ", sums);
    }

    fn product_along_path(&self) -> Exact {
        let Self { tables, path, .. } = self;
        let (Some(&first), Some(&last)) = (path.first(), path.last()) else {
            return tables.factors.of_nothing();
        };
        let moves = path.windows(2).map(|pair| tables.transition(pair[0], pair[1]));
        let weights = path.iter().enumerate().map(|(t, &state)| tables.weight(t, state));
        moves.chain(weights).fold(tables.start(first).times(&tables.end(last)), |p, x| p.times(&x))
    }

    fn check_against_paths(&self, report: &mut Report) {
        let claims = ["Σ over all paths = P", "no path beats Viterbi's"];
        let Ok(paths) = Paths::<Exact>::of(&self.tables.factors) else {
            return claims.iter().for_each(|claim| report.skip(claim, "there are too many paths"));
        };
        report.equal(claims[0], [Sides::new(paths.likelihood(), self.likelihood.clone())]);
        let best = paths.best().map(|(_, p)| Sides::new(p.clone(), self.path_probability.clone()));
        report.equal(claims[1], best);
    }
}
