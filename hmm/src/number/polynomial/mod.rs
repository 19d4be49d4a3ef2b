//! Sparse polynomials in a model's parameters.

mod print;
mod variable;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use num_traits::{One, Zero};

pub use variable::Variable;

use super::{Exact, Semiring, operator, semiring_operators};

/// The factors of a term, sorted, each as often as its power.
type Monomial = Vec<Variable>;

/// A polynomial with exact coefficients. Two are `==` when they agree at every point.
#[derive(Clone, Default, PartialEq)]
pub struct Polynomial {
    /// No coefficient is zero.
    terms: BTreeMap<Monomial, Exact>,
}

impl Polynomial {
    /// The number of terms.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// The most factors in a term; 0 for a constant.
    pub fn degree(&self) -> usize {
        self.terms.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// The variables that appear, in the order in which they print.
    pub fn variables(&self) -> Vec<Variable> {
        let mut variables: Vec<_> = self.terms.keys().flatten().collect();
        crate::order::sort_by(&mut variables, Ord::cmp);
        variables.dedup();
        variables.into_iter().cloned().collect()
    }

    /// The value, if no variable is left.
    pub fn constant(&self) -> Option<Exact> {
        (self.degree() == 0).then(|| self.terms.values().next().cloned().unwrap_or_default())
    }

    /// Replaces each variable for which `value` gives a number, and keeps the others.
    #[must_use]
    pub fn substitute(&self, value: impl Fn(&Variable) -> Option<Exact>) -> Self {
        let mut result = Self::zero();
        for (factors, coefficient) in &self.terms {
            let (mut kept, mut coefficient) = (Vec::new(), coefficient.clone());
            for factor in factors {
                match value(factor) {
                    Some(value) => coefficient = coefficient.times(&value),
                    None => kept.push(factor.clone()),
                }
            }
            result.add_term(kept, coefficient);
        }
        result
    }

    /// The partial derivative.
    #[must_use]
    pub fn derivative(&self, variable: &Variable) -> Self {
        let mut result = Self::zero();
        for (factors, coefficient) in &self.terms {
            for place in (0..factors.len()).filter(|&place| factors[place] == *variable) {
                let others = [&factors[..place], &factors[place + 1..]].concat();
                result.add_term(others, coefficient.clone());
            }
        }
        result
    }

    /// `self − other`
    #[must_use]
    pub fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add_product(other, &(-Exact::one()).into());
        difference
    }

    fn add_term(&mut self, factors: Monomial, coefficient: Exact) {
        match self.terms.entry(factors) {
            _ if coefficient.is_zero() => {}
            Entry::Vacant(term) => drop(term.insert(coefficient)),
            Entry::Occupied(mut term) => match term.get().plus(&coefficient) {
                sum if sum.is_zero() => drop(term.remove()),
                sum => *term.get_mut() = sum,
            },
        }
    }
}

semiring_operators!(
    [] Polynomial,
    zero: Self::default(), one: Exact::one().into(), is_zero: |x| x.terms.is_empty()
);
operator!([] Polynomial, Sub, sub, Polynomial::minus);

/// The product of two monomials.
fn merged(mut left: &[Variable], right: &[Variable]) -> Monomial {
    let mut factors = Vec::with_capacity(left.len() + right.len());
    for factor in right {
        let (before, after) = left.split_at(left.partition_point(|own| own <= factor));
        factors.extend_from_slice(before);
        factors.push(factor.clone());
        left = after;
    }
    factors.extend_from_slice(left);
    factors
}

impl Semiring for Polynomial {
    fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add_product(other, &Self::one());
        sum
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::zero();
        product.add_product(self, other);
        product
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        for (left, x) in &a.terms {
            for (right, y) in &b.terms {
                self.add_term(merged(left, right), if y.is_one() { x.clone() } else { x.times(y) });
            }
        }
    }
}

impl From<Exact> for Polynomial {
    fn from(constant: Exact) -> Self {
        let mut polynomial = Self::zero();
        polynomial.add_term(Vec::new(), constant);
        polynomial
    }
}

impl From<Variable> for Polynomial {
    fn from(variable: Variable) -> Self {
        let mut polynomial = Self::zero();
        polynomial.add_term(vec![variable], Exact::one());
        polynomial
    }
}
