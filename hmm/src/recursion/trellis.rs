//! The tables α, β, γ and ξ of one sequence, over any semiring.

use super::{Algebra, Moves, Scalar, backward, forward};
use crate::number::Semiring;
use crate::{Result, limits};

/// A table whose rows each hold numerators and then their common denominator.
#[derive(Clone, Debug)]
pub struct Rows<W> {
    width: usize,
    pub(crate) cells: Vec<W>,
}

impl<W: Semiring> Rows<W> {
    pub(crate) fn zeros(rows: usize, numerators: usize) -> Result<Self> {
        let width = numerators + 1;
        Ok(Self { width, cells: limits::filled(rows, width, W::zero())? })
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len() / self.width
    }

    pub(crate) fn row(&self, t: usize) -> &[W] {
        &self.cells[t * self.width..][..self.width]
    }

    pub(crate) fn row_mut(&mut self, t: usize) -> &mut [W] {
        &mut self.cells[t * self.width..][..self.width]
    }

    pub(crate) fn numerators(&self, t: usize) -> &[W] {
        &self.row(t)[..self.width - 1]
    }

    pub(crate) fn denominator(&self, t: usize) -> &W {
        &self.row(t)[self.width - 1]
    }

    /// Divides row `t` by its sum.
    fn normalise(&mut self, t: usize) {
        let total = self.numerators(t).iter().fold(W::zero(), |total, x| total.plus(x));
        self.cells[(t + 1) * self.width - 1] = total;
    }
}

/// All that the recursions need to know of a model and one sequence.
pub(crate) struct Trellis<'a, W: Clone> {
    /// π, as a row.
    pub(crate) start: &'a [W],
    /// β_T, as a row.
    pub(crate) end: &'a [W],
    /// The transitions out of every step but the last, or one set that serves them all.
    pub(crate) moves: std::borrow::Cow<'a, [Moves<W>]>,
    /// The emission weights b.
    pub(crate) weights: Rows<W>,
}

impl<W: Semiring> Trellis<'_, W> {
    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(crate) fn states(&self) -> usize {
        self.start.len() - 1
    }

    /// The transitions out of step `t`, unless it is the last.
    pub(crate) fn moves(&self, t: usize) -> Option<&Moves<W>> {
        (t + 1 < self.len()).then(|| &self.moves[t.min(self.moves.len() - 1)])
    }

    pub(super) fn forward_with(&self, accumulate: impl Fn(&mut W, &W, &W)) -> Result<Rows<W>> {
        let mut alpha = Rows::zeros(self.len(), self.states())?;
        forward(
            &mut Scalar::new(self.states(), accumulate),
            |t| Some(&self.moves(t)?.forward),
            self.weights.cells.chunks_exact(self.weights.width),
            &mut self.start.to_vec(),
            &mut alpha.cells,
        );
        Ok(alpha)
    }

    /// αₜ(i) = P(o₁ … oₜ, qₜ = i)
    pub(crate) fn alpha(&self) -> Result<Rows<W>> {
        self.forward_with(W::add_product)
    }

    /// βₜ(i) = P(oₜ₊₁ … o_T, end | qₜ = i), and the rows bᵢ(oₜ)·βₜ(i) that ξ needs.
    pub(crate) fn beta(&self) -> Result<(Rows<W>, Rows<W>)> {
        let mut beta = Rows::zeros(self.len(), self.states())?;
        let mut onward = Rows::zeros(self.len() + 1, self.states())?;
        backward(
            &mut Scalar::new(self.states(), W::add_product),
            |t| Some(&self.moves(t)?.backward),
            |t, beta| {
                if t + 1 == self.len() {
                    beta.clone_from_slice(self.end);
                }
            },
            &self.weights.cells,
            &mut beta.cells,
            &mut onward.cells,
        );
        Ok((beta, onward))
    }

    /// P = Σᵢ α_T(i) · endᵢ, as a numerator and a denominator.
    pub(crate) fn likelihood(&self, last_alpha: &[W]) -> (W, W) {
        let states = self.states();
        let mut total = W::zero();
        for (alpha, end) in last_alpha[..states].iter().zip(self.end) {
            total.add_product(alpha, end);
        }
        (total, last_alpha[states].times(&self.end[states]))
    }

    /// γₜ(i) = αₜ(i)·βₜ(i) / Σⱼ αₜ(j)·βₜ(j), written to `gamma`'s only row.
    pub(crate) fn gamma(&self, t: usize, alpha: &Rows<W>, beta: &Rows<W>, gamma: &mut Rows<W>) {
        let mut algebra = Scalar::new(self.states(), W::add_product);
        algebra.multiply(alpha.numerators(t), beta.numerators(t), gamma.row_mut(0));
        gamma.normalise(0);
    }

    /// ξₜ(i, j) = αₜ(i)·aᵢⱼ·bⱼ(oₜ₊₁)·βₜ₊₁(j) / the sum of those, written to `xi`'s row `row`
    /// in the order of the edges.
    pub(crate) fn xi(
        &self,
        t: usize,
        alpha: &Rows<W>,
        onward: &Rows<W>,
        xi: &mut Rows<W>,
        row: usize,
    ) {
        let Some(moves) = self.moves(t) else { return };
        let (alpha, onward) = (alpha.numerators(t), onward.numerators(t + 1));
        for (i, alpha) in alpha.iter().enumerate() {
            let cells = &mut xi.row_mut(row)[moves.rows().span(i)];
            for ((j, a), xi) in moves.rows().row(i).zip(cells) {
                *xi = alpha.times(a).times(&onward[j]);
            }
        }
        xi.normalise(row);
    }
}
