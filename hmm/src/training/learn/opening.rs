//! The model for use, which rules out nothing that its structure allows.
//!
//! In a row of K entries that was counted n times, no entry stays below 1 / (K·(n + 1)): what one
//! more observation, spread evenly, would give it.

use num_traits::{One, Zero};

use crate::Result;
use crate::emission::leaves::Leaf;
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Parameter, Safeguard, Tally};
use crate::engine::{Number, Totals};
use crate::model::{Hmm, Part, States};
use crate::number::{Field, Real, Semiring};
use crate::training::BaumWelch;
use crate::training::pooled::Pooled;

/// The likeliest model with its least entries raised, and the parts that had any.
pub(super) fn opened<T: Number, E: Emission<Number = T>, S: States>(
    likeliest: &Hmm<E, S>,
    topology: &Hmm<E, S>,
    totals: &Totals<T>,
    training: &BaumWelch,
) -> Result<(Hmm<E, S>, Vec<Part>)> {
    let (mut raised, mut start, mut rows) = (Vec::new(), likeliest.chain.start.clone(), Vec::new());
    let allowed = Vec::from_iter(topology.start_block().free());
    if !training.stationary
        && training.prior.start == 0.0
        && raise(&mut start, &allowed, &totals.start)
    {
        raised.push(Part::Start);
    }
    for row in likeliest.structure.rows.iter().filter(|_| training.prior.transitions == 0.0) {
        let mut values = row.values(&likeliest.chain);
        // The leak stands last, and no sequence is ever seen to take it.
        let allowed =
            Vec::from_iter(topology.row_block(row).free().filter(|k| k + 1 < values.len()));
        if raise(&mut values, &allowed, &likeliest.row_counts(row, totals)) {
            raised.extend(row.states.iter().map(|&state| Part::Row(state)));
            rows.push((row, values));
        }
    }
    let nothing = Totals::new(&topology.chain);
    let imagined = training.prior.added_to(likeliest, &nothing)?;
    let mut counts =
        [totals, &*imagined].map(|own| Pooled::new(&topology.structure, &own.emissions));
    let mut emissions = Vec::new();
    for (state, emission) in likeliest.emissions.iter().enumerate() {
        let (mut tree, mut declared) =
            (emission.parameters(), topology.emissions[state].parameters());
        for (mut leaf, declared) in tree.leaves().into_iter().zip(declared.leaves()) {
            let safeguard = training.safeguards.get(&leaf.path);
            if raise_parameter(state, (&mut leaf, declared.value), safeguard, &mut counts) {
                raised.push(Part::Parameter(state, leaf.path.into()));
            }
        }
        emissions.push(E::from_parameters(&tree)?);
    }
    let model = likeliest.with_parameters(likeliest.chain.with_rows(start, rows), emissions);
    Ok((training.tied(&model)?, raised))
}

/// Raises a parameter of an emission, given its declared value and the counts of the data and of
/// the prior, and says whether it changed.
fn raise_parameter<T: Real>(
    state: usize,
    (leaf, declared): (&mut Leaf<'_, T>, &Parameter<T>),
    safeguard: Option<&Safeguard>,
    [seen, imagined]: &mut [Pooled<'_, T>; 2],
) -> bool {
    let Some((mut row, declared)) = as_row(leaf.value, safeguard).zip(as_row(declared, safeguard))
    else {
        return false;
    };
    let frozen = seen.shared.get(&leaf.path).frozen(state, row.len());
    let allowed = Vec::from_iter((0..row.len()).filter(|&k| !frozen[k] && !declared[k].is_zero()));
    let read = |tally: &Tally<T>| match safeguard {
        Some(Safeguard::Outcomes) => tally.sums.clone(),
        Some(Safeguard::Share) => vec![tally.sum(0), tally.total().minus(&tally.sum(0))],
        Some(Safeguard::Rate) => vec![tally.sum(0), tally.total().clone()],
        _ => vec![tally.total().over(&T::from_f64(declared.len() as f64).widen()); declared.len()],
    };
    let imagined = imagined.counts(state, leaf, read);
    if allowed.iter().all(|&k| imagined.get(k).is_some_and(|count| !count.is_zero())) {
        return false;
    }
    let counts = seen.counts(state, leaf, read);
    let is_raised = match safeguard {
        // As a Bernoulli probability is, which a small rate all but equals.
        Some(Safeguard::Rate) => {
            let least = least(2, counts.get(1).unwrap_or(&Zero::zero()));
            let is_below = allowed.contains(&0) && row[0].compare(&least).is_lt();
            row[0] = least;
            is_below
        }
        _ => raise(&mut row, &allowed, counts),
    };
    if is_raised {
        leaf.value.lists().into_iter().flatten().zip(row).for_each(|(value, new)| *value = new);
    }
    is_raised
}

/// A parameter as the entries that could rule something out, if it has any.
fn as_row<T: Real>(value: &Parameter<T>, safeguard: Option<&Safeguard>) -> Option<Vec<T>> {
    match (value, safeguard) {
        (Parameter::Probabilities(row), _) => Some(row.clone()),
        (Parameter::Number(rate), Some(Safeguard::Rate)) => Some(vec![rate.clone()]),
        (Parameter::Number(p), Some(Safeguard::Outcomes | Safeguard::Share)) => {
            Some(vec![p.clone(), T::one().minus(p)])
        }
        _ => None,
    }
}

fn least<T: Real>(entries: usize, count: &T::Wide) -> T {
    let shares = count.plus(&One::one()).times(&T::from_f64(entries as f64).widen());
    T::narrow(&T::Wide::one().over(&shares))
}

/// Raises the `allowed` entries that are too low at the cost of the others, and says if any was.
fn raise<T: Real>(row: &mut [T], allowed: &[usize], counts: &[T::Wide]) -> bool {
    if allowed.len() < 2 {
        return false;
    }
    let mass = sum(allowed.iter().map(|&k| &row[k]));
    let count = sum(allowed.iter().filter_map(|&k| counts.get(k)));
    let least = least::<T>(allowed.len(), &count).times(&mass);
    let (mut others, mut left, mut scale) = (allowed.to_vec(), mass, T::one());
    // Scaling the others down can take more of them below the least.
    loop {
        let is_low = |k: &mut usize| row[*k].times(&scale).compare(&least).is_lt();
        let low = Vec::from_iter(others.extract_if(.., is_low));
        if low.is_empty() {
            others.iter().for_each(|&k| row[k] = row[k].times(&scale));
            return others.len() < allowed.len();
        }
        low.iter().for_each(|&k| row[k] = least.clone());
        left = left.minus(&least.times(&T::from_f64(low.len() as f64)));
        let claimed = sum(others.iter().map(|&k| &row[k]));
        if !claimed.is_zero() {
            scale = left.over(&claimed);
        }
    }
}
