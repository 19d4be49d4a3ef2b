//! Whether a path is certainly the best.

use std::cmp::Ordering;
use std::fmt;

use num_traits::Zero;

use super::factors::{Factors, Place};
use crate::emission::{Convert, Step};
use crate::model::{Hmm, States};
use crate::number::{Exact, Interval, Natural, Ordered, Real, Semiring, semiring_operators};
use crate::{ErrorKind, Result};

/// How a path stands against the best of all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every other path is certainly less likely.
    Best,
    /// None is likelier, and another is as likely. With irrational densities this means that
    /// intervals cannot part them, and that they are equal with the rounded densities of `Exact`.
    Tied,
    /// Another path is certainly likelier, or this one is impossible.
    Beaten,
    /// 256 bits cannot part it from another path, and `Exact` cannot decide: the densities are
    /// irrational, or the numbers pass its limits.
    TooClose,
}

/// Decides whether `path` is the likeliest for a sequence: in intervals, and in [`Exact`] where
/// they overlap.
///
/// # Errors
/// The path has another length or an unknown state, an observation is invalid, or the job passes
/// one of the [`limits`](crate::limits).
pub fn certify_path<E: Convert<Interval> + Convert<Exact>, S: States>(
    model: &Hmm<E, S>,
    sequence: &[impl Step<E::Observation, S::State>],
    path: &[S::State],
) -> Result<Verdict> {
    let path = model.path_indices(path, sequence.len())?;
    let enclosed = Factors::of(&model.try_convert::<Interval>()?, sequence)?;
    let Race { own, rival } = race(&enclosed, &path)?;
    if own.is_certainly_below(&rival) || own.is_zero() {
        return Ok(Verdict::Beaten);
    }
    if rival.is_certainly_below(&own) {
        return Ok(Verdict::Best);
    }
    let exact = match Factors::of(&model.try_convert::<Exact>()?, sequence) {
        Err(error) if error.kind() == ErrorKind::Limit => return Ok(Verdict::TooClose),
        exact => exact?,
    };
    let Race { own, rival } = race(&numerators(&exact), &path)?;
    // A density that was rounded to 128 bits falls outside its enclosure of 256.
    let mut weights = enclosed.weights.iter().flatten().zip(exact.weights.iter().flatten());
    Ok(match own.compare(&rival) {
        Ordering::Equal => Verdict::Tied,
        _ if !weights.all(|(enclosure, weight)| enclosure.contains(weight)) => Verdict::TooClose,
        Ordering::Greater => Verdict::Best,
        Ordering::Less => Verdict::Beaten,
    })
}

/// Every path takes one factor from each row, so the rows' denominators favour none.
fn numerators(factors: &Factors<Exact>) -> Factors<Natural> {
    let clear = |row: &[Exact]| {
        let mut numerators = vec![Natural::zero(); row.len()];
        Exact::clear_denominators(row, &mut numerators);
        numerators
    };
    Factors {
        start: clear(&factors.start),
        transitions: factors.transitions.with_values(clear(factors.transitions.values())),
        end: factors.end.as_deref().map(clear),
        weights: factors.weights.iter().map(|row| clear(row)).collect(),
    }
}

fn race<W: Greater>(factors: &Factors<W>, path: &[usize]) -> Result<Race<W>> {
    let lanes = factors.map(|place, x| match place {
        Place::Weight { step, state } if path[step] != state => {
            Race { own: W::zero(), rival: x.clone() }
        }
        _ => Race { own: x.clone(), rival: W::zero() },
    });
    lanes.likelihood()
}

/// The probability of one given path, and the greatest of any path that has left it somewhere.
#[derive(Clone, Debug, PartialEq)]
struct Race<W> {
    own: W,
    rival: W,
}

trait Greater: Semiring {
    fn greater(&self, other: &Self) -> Self;
}

impl Greater for Interval {
    fn greater(&self, other: &Self) -> Self {
        self.max(other)
    }
}

impl Greater for Natural {
    fn greater(&self, other: &Self) -> Self {
        if self.compare(other).is_ge() { self } else { other }.clone()
    }
}

semiring_operators!(
    [W: Greater] Race<W>,
    zero: Self { own: W::zero(), rival: W::zero() },
    one: Self { own: W::one(), rival: W::zero() },
    is_zero: |x| x.own.is_zero() && x.rival.is_zero()
);

impl<W: Greater> Semiring for Race<W> {
    fn plus(&self, other: &Self) -> Self {
        Self { own: self.own.greater(&other.own), rival: self.rival.greater(&other.rival) }
    }

    fn times(&self, other: &Self) -> Self {
        let left_earlier = self.rival.times(&other.own.greater(&other.rival));
        Self {
            own: self.own.times(&other.own),
            rival: left_earlier.greater(&self.own.times(&other.rival)),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Best => "is certainly the best",
            Self::Tied => "is tied for best",
            Self::Beaten => "is not the best",
            Self::TooClose => "is too close to another to call",
        })
    }
}
