//! The counts behind each parameter of the emissions, pooled over its ties.

use std::collections::HashMap;

use num_traits::Zero;

use crate::emission::Tally;
use crate::emission::leaves::{Inside, Leaf};
use crate::emission::probabilities::sum;
use crate::model::{SharedParameters, Structure};
use crate::number::{Real, Semiring};

/// For each state that leads a tie, the counts of all that follow it.
type ByLeader<W> = Vec<Vec<W>>;

pub(super) struct Pooled<'a, T: Real> {
    pub(super) shared: SharedParameters<'a>,
    tallies: &'a [Tally<T>],
    known: HashMap<(String, Vec<Inside>), ByLeader<T::Wide>>,
}

impl<'a, T: Real> Pooled<'a, T> {
    pub(super) fn new(structure: &'a Structure, tallies: &'a [Tally<T>]) -> Self {
        Self { shared: SharedParameters::new(structure), tallies, known: HashMap::new() }
    }

    /// What `read` finds in the tally of a parameter's family, summed over the states that share
    /// the parameter. One parameter must always be read in one way.
    pub(super) fn counts(
        &mut self,
        state: usize,
        leaf: &Leaf<'_, T>,
        read: impl Fn(&Tally<T>) -> Vec<T::Wide>,
    ) -> &[T::Wide] {
        let leaders = &self.shared.get(&leaf.path).leaders;
        let pooled =
            self.known.entry((leaf.path.to_string(), leaf.route.clone())).or_insert_with(|| {
                let mut pooled = vec![Vec::new(); leaders.len()];
                for (&leader, tally) in leaders.iter().zip(self.tallies) {
                    let (own, sums) =
                        (tally.along(&leaf.route).map_or(vec![], &read), &mut pooled[leader]);
                    sums.resize(sums.len().max(own.len()), T::Wide::zero());
                    sums.iter_mut().zip(&own).for_each(|(sum, own)| *sum = sum.plus(own));
                }
                pooled
            });
        &pooled[leaders[state]]
    }

    /// The weight that a parameter's family has seen, in all the states that share the parameter.
    pub(super) fn weight(&mut self, state: usize, leaf: &Leaf<'_, T>) -> T::Wide {
        sum(self.counts(state, leaf, |tally| vec![tally.total().clone()]))
    }
}
