//! The maximisation step: the model under which the expected counts are likeliest.
//!
//! ```text
//! πᵢ   = Σ γ₁(i) / the number of sequences
//! aᵢⱼ  = Σ ξₜ(i, j) / the count of row i
//! endᵢ = Σ γ_T(i) / the count of row i
//! ```
//!
//! A row's count is the sum of its numerators, and tied rows pool theirs.

use super::BaumWelch;
use super::blocks::Block;
use crate::Result;
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Evidence, Member, Rules, Safeguard};
use crate::engine::{Number, Totals};
use crate::model::{Hmm, SharedParameters, SharedRow, States, check_room};
use crate::number::{Real, Semiring};

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The model updated from the totals of this many `observations`, under the floors of
    /// `settings`.
    pub(super) fn reestimated(
        &self,
        totals: &Totals<T>,
        observations: f64,
        settings: &BaumWelch,
    ) -> Result<Self> {
        check_room(&self.chain, &self.emissions)?;
        let evidence = Evidence::<T>::among(observations);
        let likeliest = |block: Block<T>, counts: &[T::Wide]| {
            if block.has_evidence(counts, &evidence) {
                block.likeliest(counts)
            } else {
                block.values
            }
        };
        let start = likeliest(self.start_block(), &totals.start);
        let rows = self.structure.rows.iter();
        let rows =
            rows.map(|row| (row, likeliest(self.row_block(row), &self.row_counts(row, totals))));

        let mut emissions = self.emissions.to_vec();
        let members = emissions.iter_mut().zip(&totals.emissions).enumerate();
        let mut members: Vec<_> =
            members.map(|(state, (family, tally))| Member { state, family, tally }).collect();
        let shared = SharedParameters::new(&self.structure);
        E::update(&mut members, &EmissionRules { shared, settings, observations })?;
        Ok(self.with_parameters(self.chain.with_rows(start, rows), emissions))
    }

    /// The count of each of a row's edges, and then of its end.
    pub(super) fn row_counts(&self, row: &SharedRow, totals: &Totals<T>) -> Vec<T::Wide> {
        let of_state = |&state: &usize| {
            let edges = row.edges(&self.chain, state).map(|edge| totals.transitions[edge].clone());
            Vec::from_iter(edges.chain(self.has_end().then(|| totals.end[state].clone())))
        };
        let pooled = row.states.iter().map(of_state).reduce(|pooled, own| {
            pooled.iter().zip(&own).map(|(pooled, own)| pooled.plus(own)).collect()
        });
        pooled.unwrap_or_default()
    }
}

impl<T: Real> Block<T> {
    /// Whether the counts of a row say anything of the entries that are not frozen.
    pub(super) fn has_evidence(&self, counts: &[T::Wide], evidence: &Evidence<T>) -> bool {
        let unfrozen = counts.iter().zip(&self.frozen).filter(|(_, frozen)| !**frozen);
        evidence.suffices(&sum(unfrozen.map(|(count, _)| count)))
    }
}

struct EmissionRules<'a> {
    shared: SharedParameters<'a>,
    settings: &'a BaumWelch,
    observations: f64,
}

impl<T: Real> Rules<T> for EmissionRules<'_> {
    fn is_frozen(&self, state: usize, parameter: &str) -> bool {
        self.shared.get(parameter).is_frozen(state)
    }

    fn frozen_symbols(&self, state: usize) -> Vec<usize> {
        self.shared.structure.constraints.frozen_symbols(state).collect()
    }

    fn tie(&self, state: usize, parameter: &str) -> usize {
        self.shared.get(parameter).leaders[state]
    }

    fn floor(&self, parameter: &str) -> Option<T> {
        self.settings.floor_of(parameter).map(T::from_f64)
    }

    fn safeguard(&self, parameter: &str) -> Option<&Safeguard> {
        self.settings.safeguards.get(parameter)
    }

    fn observations(&self) -> f64 {
        self.observations
    }

    fn name(&self, state: usize) -> String {
        self.shared.structure.names.states[state].clone()
    }
}
