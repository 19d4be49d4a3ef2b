//! Equations between sums and products, each written once for every number type.

use super::Tables;
use crate::number::Semiring;

/// The two sides of an equation, and where it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides<W> {
    /// The left side.
    pub left: W,
    /// The right side.
    pub right: W,
    /// The step, if it is about one.
    pub step: Option<usize>,
    /// The state or parameter, if it is about one.
    pub subject: Option<String>,
}

impl<W> Sides<W> {
    /// An equation about the whole sequence.
    pub fn new(left: W, right: W) -> Self {
        Self { left, right, step: None, subject: None }
    }

    /// Says which step it is about.
    #[must_use]
    pub fn at(self, step: usize) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Says which state or parameter it is about.
    #[must_use]
    pub fn about(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string()), ..self }
    }

    /// Such as ` at step 2 for Hot`.
    pub(super) fn place(&self) -> String {
        let step = self.step.map(|step| format!(" at step {step}"));
        let subject = self.subject.as_ref().map(|subject| format!(" for {subject}"));
        step.into_iter().chain(subject).collect()
    }
}

/// A claim that can be [proved](super::prove) or [tested](super::test_at_random).
///
/// Its sides must be sums and products of the tables' entries, chosen without looking at their
/// values. Multiply out any division.
pub trait Identity {
    /// The claim, as a line of text.
    fn claim(&self) -> String;

    /// The equations that it makes about a sequence that is not empty.
    fn equations<W: Semiring>(&self, tables: &Tables<W>) -> Vec<Sides<W>>;
}

/// Σᵢ αₜ(i)·βₜ(i) = P at every step, where P is Σᵢ α_T(i)·endᵢ.
#[derive(Clone, Copy, Debug)]
pub struct AlphaBeta;

impl Identity for AlphaBeta {
    fn claim(&self) -> String {
        "Σ α(t)·β(t) = P".into()
    }

    fn equations<W: Semiring>(&self, tables: &Tables<W>) -> Vec<Sides<W>> {
        let likelihood = tables.likelihood();
        let product = |t: usize| tables.sum(|i| tables.alpha[t][i].times(&tables.beta[t][i]));
        (0..tables.steps()).map(|t| Sides::new(product(t), likelihood.clone()).at(t)).collect()
    }
}

/// Σᵢ πᵢ·bᵢ(o₀)·β₀(i) = P
#[derive(Clone, Copy, Debug)]
pub struct BackwardLikelihood;

impl Identity for BackwardLikelihood {
    fn claim(&self) -> String {
        "Σ π·b·β(0) = P".into()
    }

    fn equations<W: Semiring>(&self, tables: &Tables<W>) -> Vec<Sides<W>> {
        let term = |i| tables.start(i).times(&tables.weight(0, i)).times(&tables.beta[0][i]);
        vec![Sides::new(tables.sum(term), tables.likelihood())]
    }
}

/// Both marginals of P·ξ are P·γ: αₜ(i)·aᵢⱼ·bⱼ(oₜ₊₁)·βₜ₊₁(j) sums over j to αₜ(i)·βₜ(i), and over
/// i to αₜ₊₁(j)·βₜ₊₁(j).
#[derive(Clone, Copy, Debug)]
pub struct XiMarginals;

impl Identity for XiMarginals {
    fn claim(&self) -> String {
        "both marginals of ξ are γ".into()
    }

    fn equations<W: Semiring>(&self, tables: &Tables<W>) -> Vec<Sides<W>> {
        let (alpha, beta) = (&tables.alpha, &tables.beta);
        let xi = |t: usize, _, (i, j, a): (usize, usize, &W)| {
            alpha[t][i].times(a).times(&tables.weight(t + 1, j)).times(&beta[t + 1][j])
        };
        marginals(tables, xi, |t, i| alpha[t][i].times(&beta[t][i]))
    }
}

/// The equations between the marginals of `xi(step, edge's index, edge)` and `gamma(step, state)`.
pub(super) fn marginals<W: Semiring>(
    tables: &Tables<W>,
    xi: impl Fn(usize, usize, (usize, usize, &W)) -> W,
    gamma: impl Fn(usize, usize) -> W,
) -> Vec<Sides<W>> {
    let mut equations = Vec::new();
    for t in 0..tables.steps().saturating_sub(1) {
        let mut sums = [(); 2].map(|()| vec![W::zero(); tables.states()]);
        for (index, edge @ (i, j, _)) in tables.edges().enumerate() {
            let xi = xi(t, index, edge);
            (sums[0][i], sums[1][j]) = (sums[0][i].plus(&xi), sums[1][j].plus(&xi));
        }
        for (step, sums) in (t..).zip(sums) {
            let sides = |(i, sum)| Sides::new(sum, gamma(step, i)).at(step).about(&tables.names[i]);
            equations.extend(sums.into_iter().enumerate().map(sides));
        }
    }
    equations
}
