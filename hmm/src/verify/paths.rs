//! Every path, one by one: the definition that the recursions are checked against.

use std::cmp::Ordering;

use num_traits::Zero;

use super::factors::Factors;
use super::size::Size;
use crate::Result;
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Label, Step};
use crate::engine::Number;
use crate::error::error;
use crate::limits::PATH_STEPS;
use crate::model::{Hmm, States};
use crate::number::{Ordered, Real, Semiring};

/// Every possible path of a sequence, with its joint probability.
#[derive(Clone, Debug)]
pub struct Paths<T: Real, State = usize> {
    paths: Vec<(Vec<State>, T::Wide)>,
}

/// Lists every path whose probability is not zero, by multiplying along each.
///
/// # Errors
/// An observation is invalid, or the paths pass [`PATH_STEPS`].
pub fn all_paths<T: Number, E: Emission<Number = T>, S: States>(
    model: &Hmm<E, S>,
    sequence: &[impl Step<E::Observation, S::State>],
) -> Result<Paths<T, S::State>> {
    Paths::of(&Factors::of(model, sequence)?)
}

impl<T: Real, State: Label> Paths<T, State> {
    pub(super) fn of(factors: &Factors<T::Wide>) -> Result<Self> {
        check_count(factors)?;
        let Some(last) = factors.weights.len().checked_sub(1) else {
            let empty = Some(factors.of_nothing()).filter(|p| !p.is_zero());
            return Ok(Self { paths: empty.map(|p| (Vec::new(), p)).into_iter().collect() });
        };
        let (mut paths, mut path) = (Vec::new(), Vec::new());
        let starts = factors.start.iter().enumerate();
        let mut pending: Vec<_> = starts.map(|(state, p)| (0, state, p.clone())).collect();
        while let Some((step, state, prior)) = pending.pop() {
            let mut p = prior.times(&factors.weights[step][state]);
            if step == last {
                p = p.times(&factors.last_beta(state));
            }
            path.truncate(step);
            path.push(State::from_index(state));
            if p.is_zero() {
                continue;
            } else if step == last {
                paths.push((path.clone(), p));
            } else {
                let edges = factors.transitions.row(state);
                pending.extend(edges.map(|(next, a)| (step + 1, next, p.times(a))));
            }
        }
        paths.reverse();
        Ok(Self { paths })
    }

    /// The sum over all paths.
    pub fn likelihood(&self) -> T::Wide {
        self.mass(|_| true)
    }

    /// The sum over the paths that pass a test. Over the likelihood, it is a posterior.
    pub fn mass(&self, test: impl Fn(&[State]) -> bool) -> T::Wide {
        sum(self.iter().filter(|(path, _)| test(path)).map(|(_, p)| p))
    }

    /// The likeliest path, with ties broken as [`viterbi`](Hmm::viterbi) breaks them; `None` if
    /// the sequence is impossible.
    pub fn best(&self) -> Option<&(Vec<State>, T::Wide)> {
        self.iter().max_by(|(a, p), (b, q)| p.compare(q).then_with(|| from_the_end(b, a)))
    }
}

/// The paths, in dictionary order.
impl<T: Real, State> std::ops::Deref for Paths<T, State> {
    type Target = [(Vec<State>, T::Wide)];

    fn deref(&self) -> &Self::Target {
        &self.paths
    }
}

fn from_the_end<State: Label>(a: &[State], b: &[State]) -> Ordering {
    a.iter().rev().map(|state| state.index()).cmp(b.iter().rev().map(|state| state.index()))
}

/// Paths that die out cost time too, so the count is that of the step that has the most.
fn check_count<W: Semiring>(factors: &Factors<W>) -> Result<()> {
    let alpha = Size::of(factors).run(|trellis| trellis.alpha())?;
    let counts = (0..alpha.len()).map(|t| sum(alpha.numerators(t)).terms);
    let (steps, most) = (alpha.len(), PATH_STEPS / alpha.len().max(1) as u64);
    if counts.fold(0.0, f64::max) <= most as f64 {
        return Ok(());
    }
    Err(error!(
        Limit,
        "there are more than {most} paths of {steps} steps, the most that can be listed; use a \
         shorter sequence, or `likelihood` and `viterbi`, which list none"
    ))
}
