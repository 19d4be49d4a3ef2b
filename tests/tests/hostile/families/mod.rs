//! Hostile emissions. To test another family, implement [`Family`] and add it to `seeded::FAMILIES`.

mod combinators;
mod counts;
mod normal;
mod other_reals;

use std::fmt::Debug;

use hmm::emission::{Convert, Parameters, Step};
use hmm::prelude::*;

use crate::figure::room_to_collapse;
use crate::random::Random;
use crate::scene::{Big, Bigger};

pub trait Family: Emission<Number = f64> + Convert<Big> + Convert<Bigger> + Convert<Exact> {
    /// An observation or, by default, a missing one.
    type Value: Step<Self::Observation, usize> + Clone + Debug + Default + Send;

    /// Without a closed form, intervals refuse the update and the oracle makes it in `Exact`.
    const HAS_CLOSED_FORM: bool = true;

    /// Whether a log-density is a difference of terms that may be far larger than it, so that an ulp
    /// of a value moves it by more than an ulp of its own.
    const CANCELS: bool = false;

    /// An emission for each state, and at least three values for them to emit. Put the outliers
    /// and invalid values last.
    fn draw(random: &mut Random, states: usize) -> (Vec<Self>, Vec<Self::Value>);

    /// The value an ulp away, in a family whose estimates hang on more than differences of values.
    fn nudged(value: &Self::Value, _random: &mut Random) -> Self::Value {
        value.clone()
    }

    /// The [`room_to_collapse`] of an update from these counts of values. It has no parameters if it
    /// collapsed in big numbers too.
    fn room(updated: Option<&Parameters<f64>>, _seen: &[(Wide, Self::Value)]) -> f64 {
        updated.map_or(0.0, room_to_collapse)
    }
}

fn nudged(x: f64, random: &mut Random) -> f64 {
    random.pick(&[x.next_down(), x.next_up()])
}

/// The weighted variance, from the gaps between each pair of values.
fn variance<X>(seen: &[(Wide, Option<X>)], gap: impl Fn(&X, &X) -> f64) -> Wide {
    let total: Wide = seen.iter().map(|own| own.0).sum();
    let mut sum = Wide::ZERO;
    for (index, (count, value)) in seen.iter().enumerate() {
        for (other_count, other) in &seen[..index] {
            let gap = Wide::from(gap(value.as_ref().unwrap(), other.as_ref().unwrap()));
            sum += (*count / total) * (*other_count / total) * gap * gap;
        }
    }
    sum
}

fn not_finite(random: &mut Random) -> f64 {
    random.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY])
}

fn observed<X>(values: impl IntoIterator<Item = X>) -> Vec<Option<X>> {
    values.into_iter().map(Some).collect()
}

/// Draws an emission for each state, at times the twin of the one before.
fn each_state<E: Clone>(
    random: &mut Random,
    states: usize,
    mut draw: impl FnMut(&mut Random) -> E,
) -> Vec<E> {
    let mut emissions = vec![draw(random)];
    for state in 1..states {
        emissions.push(if random.chance(0.05) {
            emissions[state - 1].clone()
        } else {
            draw(random)
        });
    }
    emissions
}
