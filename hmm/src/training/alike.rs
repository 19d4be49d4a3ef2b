//! States that began alike, and that training could not pull apart.

use std::collections::BTreeMap;

use super::run::{Run, Scored};
use crate::emission::{Emission, Evidence, Label};
use crate::engine::Chain;
use crate::model::{Hmm, SharedParameters, States};
use crate::number::Real;

/// A loss of log-likelihood for each observation that is too small to tell two emissions apart.
const UNNOTICED: f64 = 1e-7;

/// Each pair costs a pass over the data, so only those that ended nearest are tried.
const MOST_TRIED: usize = 4;

impl<E: Emission, S: States> Run<'_, E, S> {
    /// Two visited states whose emissions were equal though free to differ, and of which one
    /// could still take the other's at no cost.
    pub(super) fn alike(
        &self,
        given: &Hmm<E, S>,
        Scored { model, totals, row, .. }: &Scored<E, S>,
    ) -> Option<(S::State, S::State)> {
        if self.extent.is_labelled {
            return None;
        }
        let evidence = Evidence::<E::Number>::among(self.extent.observations);
        let visited =
            (0..model.state_count()).filter(|&i| evidence.suffices(totals.emissions[i].total()));
        let gap =
            |(a, b): (usize, usize)| (distance(&model.emissions[a], &model.emissions[b]), a, b);
        let mut pairs = Vec::from_iter(twins(given, visited).into_iter().map(gap));
        crate::order::sort_by(&mut pairs, |one, other| one.0.total_cmp(&other.0));
        pairs.truncate(MOST_TRIED);
        crate::order::sort_by_key(&mut pairs, |&(.., second)| second);
        let lowest = row.log_likelihood.to_f64() - UNNOTICED * self.extent.observations;
        let (_, first, second) = pairs.into_iter().find(|&(_, first, second)| {
            let mut emissions = model.emissions.to_vec();
            emissions[second] = emissions[first].clone();
            let merged = model.with_parameters(Chain::clone(&model.chain), emissions);
            self.data.log_likelihood(&merged).is_ok_and(|score| score.to_f64() >= lowest)
        })?;
        Some((Label::from_index(first), Label::from_index(second)))
    }
}

/// Each of `states` that has a free parameter, after the first whose emission equals its own.
fn twins<E: Emission, S: States>(
    model: &Hmm<E, S>,
    states: impl Iterator<Item = usize>,
) -> Vec<(usize, usize)> {
    let shared = SharedParameters::new(&model.structure);
    let tree = |state: usize| model.emissions[state].parameters();
    let (mut firsts, mut twins) = (BTreeMap::<u64, Vec<usize>>::new(), Vec::new());
    for state in states {
        let similar = firsts.entry(fingerprint(&model.emissions[state])).or_default();
        match similar.iter().find(|&&first| tree(first) == tree(state)) {
            Some(&first) => twins.push((first, state)),
            None => similar.push(state),
        }
    }
    let is_free = |state| model.emission_blocks(state, &shared).iter().any(|x| x.count_free() > 0);
    twins.retain(|&(_, second)| is_free(second));
    twins
}

/// A number that equal emissions share, and others seldom do.
fn fingerprint<E: Emission>(emission: &E) -> u64 {
    let mut tree = emission.parameters();
    let numbers = tree.leaves().into_iter().flat_map(|leaf| leaf.value.lists()).flatten();
    // Adding 0 gives −0 the bits of 0.
    numbers.fold(0, |all: u64, x| all.rotate_left(7).wrapping_add((x.to_f64() + 0.0).to_bits()))
}

/// How far apart the numbers of two emissions are, as a share of their size.
fn distance<E: Emission>(a: &E, b: &E) -> f64 {
    let [a, b] = [a, b].map(|emission| emission.parameters().into_numbers());
    let pairs = a.iter().zip(&b).map(|(a, b)| (a.to_f64(), b.to_f64()));
    let (gap, size) = pairs.fold((0.0, f64::MIN_POSITIVE), |(gap, size), (a, b)| {
        (gap + (a - b).abs(), size + a.abs() + b.abs())
    });
    gap / size
}
