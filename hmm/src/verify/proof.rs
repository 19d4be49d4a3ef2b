//! Identities for all values of a model's parameters.

use std::fmt;

use rand::{RngExt, SeedableRng};

use super::size::Size;
use super::symbolic::{check_size, topology};
use super::{Generator, Identity, Sides, Tables, formulas};
use crate::Result;
use crate::emission::Emission;
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Modular, Polynomial, Print, Semiring};
use crate::text::counted;

/// The number of independent points of a random test.
const POINTS: i32 = 3;

/// Whether an identity holds for one topology and length, and on what grounds.
#[derive(Clone, Debug)]
#[must_use]
pub struct Proof<W = Polynomial> {
    /// The first equation whose sides differ. Such a refutation is certain.
    pub failure: Option<Sides<W>>,
    /// A bound on the chance that a false identity passes: 0 for equal polynomials.
    pub error_bound: f64,
    claim: String,
    grounds: String,
}

impl<W: Semiring> Proof<W> {
    /// Whether the sides of every equation were equal.
    pub fn holds(&self) -> bool {
        self.failure.is_none()
    }
}

/// Proves or refutes an identity by comparing polynomials.
///
/// A proof covers every value of the start, transition and end probabilities that the model
/// declares, whether or not rows sum to 1, and every emission weight: so every family and every
/// sequence of `steps` steps. It says nothing of other lengths, of more edges, or of rounding.
///
/// # Errors
/// `steps` is 0, the identity makes no equation, or the polynomials would pass
/// [`POLYNOMIAL_FACTORS`](crate::limits::POLYNOMIAL_FACTORS).
pub fn prove<E: Emission, S: States>(
    identity: &impl Identity,
    model: &Hmm<E, S>,
    steps: usize,
) -> Result<Proof> {
    let (tables, sides) = sizes(identity, model, steps)?;
    check_size(&tables, &sides)?;
    let equations = identity.equations(&formulas(model, steps)?);
    let terms = equations.iter().map(|sides| sides.left.terms()).max().unwrap_or(0);
    let terms = counted(terms, "term");
    Ok(Proof {
        grounds: format!(
            "{} between polynomials of up to {terms}",
            counted(equations.len(), "equation")
        ),
        failure: equations.into_iter().find(|sides| sides.left != sides.right),
        error_bound: 0.0,
        claim: claim(identity, &tables),
    })
}

/// Tests an identity at random points modulo p = 2⁶¹ − 1, where polynomials would be too large.
///
/// Two different polynomials of degree d agree at a random point with probability at most d/p
/// (the Schwartz-Zippel lemma), and the test takes three points. That is a chance over the choice
/// of `seed`, and it misses a difference whose coefficients are all multiples of p.
///
/// # Errors
/// `steps` is 0, the identity makes no equation, or the job passes
/// [`SYMBOLIC_MOVES`](crate::limits::SYMBOLIC_MOVES).
pub fn test_at_random<E: Emission, S: States>(
    identity: &impl Identity,
    model: &Hmm<E, S>,
    steps: usize,
    seed: u64,
) -> Result<Proof<Modular>> {
    let (tables, sides) = sizes(identity, model, steps)?;
    let degree = sides.iter().map(|size| size.degree).fold(1.0, f64::max);
    let (mut random, mut failure) = (Generator::seed_from_u64(seed), None);
    for _ in 0..POINTS {
        let point = tables.factors.map(|_, _| Modular::new(random.random_range(0..Modular::PRIME)));
        let equations = identity.equations(&Tables::new(point, &tables.names)?);
        failure = failure.or(equations.into_iter().find(|sides| sides.left != sides.right));
    }
    Ok(Proof {
        failure,
        error_bound: (degree / Modular::PRIME as f64).powi(POINTS),
        claim: claim(identity, &tables),
        grounds: format!(
            "{} of degree {degree} at {POINTS} random points",
            counted(sides.len() / 2, "equation")
        ),
    })
}

/// How large the tables, and each side of each equation, would be as polynomials.
fn sizes<E: Emission, S: States>(
    identity: &impl Identity,
    model: &Hmm<E, S>,
    steps: usize,
) -> Result<(Tables<Size>, Vec<Size>)> {
    let tables = Tables::new(topology(model, steps)?, model.state_names())?;
    let equations = if steps == 0 { Vec::new() } else { identity.equations(&tables) };
    if equations.is_empty() {
        let steps = counted(steps, "step");
        return Err(error!(Setting, "there is no equation to check in {steps}; use more"));
    }
    Ok((tables, equations.iter().flat_map(|sides| [sides.left, sides.right]).collect()))
}

fn claim(identity: &impl Identity, tables: &Tables<Size>) -> String {
    let (states, edges, steps) = (
        counted(tables.states(), "state"),
        counted(tables.edges().count(), "edge"),
        counted(tables.steps(), "step"),
    );
    format!("{} for {states}, {edges} and {steps}", identity.claim())
}

impl<W: fmt::Display> fmt::Display for Proof<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { claim, grounds, error_bound, .. } = self;
        match &self.failure {
            Some(sides @ Sides { left, right, .. }) => {
                write!(f, "refuted: {claim}{}\n  left:  {left}\n  right: {right}", sides.place())
            }
            None if *error_bound == 0.0 => write!(f, "proved: {claim}\n  {grounds}"),
            None => {
                // Raised so that rounding to two digits leaves it a bound.
                let bound = (error_bound * 1.05).print(2);
                write!(
                    f,
                    "tested: {claim}\n  {grounds}; a false one passes with chance below {bound}"
                )
            }
        }
    }
}
