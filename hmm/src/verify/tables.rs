//! α and β in any semiring, beside the numbers that they are made of.

use std::fmt;

use super::factors::Factors;
use crate::Result;
use crate::emission::probabilities::sum;
use crate::number::{Polynomial, Semiring, Variable};
use crate::recursion::Rows;

/// A model's numbers for one sequence, with α and β: what an [`Identity`](super::Identity) is
/// written in. States are indices, and steps count from 0.
#[derive(Clone, Debug)]
pub struct Tables<W> {
    /// αₜ(i) is `alpha[t][i]`.
    pub alpha: Vec<Vec<W>>,
    /// βₜ(i) is `beta[t][i]`.
    pub beta: Vec<Vec<W>>,
    pub(super) factors: Factors<W>,
    pub(super) names: Vec<String>,
}

impl<W: Semiring> Tables<W> {
    pub(super) fn new(factors: Factors<W>, names: &[String]) -> Result<Self> {
        let nested = |rows: Rows<W>| (0..rows.len()).map(|t| rows.numerators(t).to_vec()).collect();
        let (alpha, beta) =
            factors.run(|trellis| Ok((nested(trellis.alpha()?), nested(trellis.beta()?.0))))?;
        Ok(Self { alpha, beta, factors, names: names.to_vec() })
    }

    /// The number of steps.
    pub fn steps(&self) -> usize {
        self.factors.weights.len()
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.names.len()
    }

    /// πᵢ
    pub fn start(&self, state: usize) -> W {
        self.factors.start[state].clone()
    }

    /// aᵢⱼ
    pub fn transition(&self, from: usize, to: usize) -> W {
        let edges = &self.factors.transitions;
        edges.position(from, to).map_or_else(W::zero, |edge| edges.values()[edge].clone())
    }

    /// Every `(i, j, aᵢⱼ)` that is not a structural zero, row by row.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, &W)> {
        self.factors.transitions.iter()
    }

    /// The probability of ending in a state, or 1 in a model without `end`.
    pub fn end(&self, state: usize) -> W {
        self.factors.last_beta(state)
    }

    /// bᵢ(oₜ)
    pub fn weight(&self, step: usize, state: usize) -> W {
        self.factors.weights[step][state].clone()
    }

    /// The sum of `term(i)` over the states.
    pub fn sum(&self, term: impl FnMut(usize) -> W) -> W {
        sum(&Vec::from_iter((0..self.states()).map(term)))
    }

    /// P = Σᵢ α_T(i)·endᵢ
    pub fn likelihood(&self) -> W {
        match self.alpha.last() {
            Some(alpha) => self.sum(|i| alpha[i].times(&self.end(i))),
            None => self.factors.of_nothing(),
        }
    }

    /// Every entry of a table, as `(step, state's name, entry)`.
    fn entries<'a>(&'a self, table: &'a [Vec<W>]) -> impl Iterator<Item = (usize, &'a str, &'a W)> {
        let rows = table.iter().enumerate();
        rows.flat_map(|(t, row)| self.names.iter().zip(row).map(move |(name, x)| (t, &**name, x)))
    }
}

impl Tables<Polynomial> {
    /// α, β and P as an `align*` environment of LaTeX's `amsmath`.
    pub fn to_latex(&self) -> String {
        let mut text = String::from("\\begin{align*}\n");
        for (letter, table) in [("alpha", &self.alpha), ("beta", &self.beta)] {
            for (t, name, entry) in self.entries(table) {
                let (name, entry) = (Variable::latex_name(name), entry.to_latex());
                text += &format!("\\{letter}_{{{t}}}({name}) &= {entry} \\\\\n");
            }
        }
        text + &format!("P &= {}\n\\end{{align*}}", self.likelihood().to_latex())
    }
}

/// α, β and P, an entry to a line.
impl<W: Semiring + fmt::Display> fmt::Display for Tables<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (letter, table) in [("α", &self.alpha), ("β", &self.beta)] {
            for (t, name, entry) in self.entries(table) {
                writeln!(f, "{letter}{t}({name}) = {entry}")?;
            }
        }
        write!(f, "P = {}", self.likelihood())
    }
}
