//! The maximisation step: the model under which the expected counts are likeliest.
//!
//! ```text
//! πᵢ   = Σ γ₁(i) / the number of sequences
//! aᵢⱼ  = Σ ξₜ(i, j) / the count of row i
//! endᵢ = Σ γ_T(i) / the count of row i
//! ```
//!
//! A row's count is the sum of its numerators, and tied rows pool theirs.

use crate::Result;
use crate::emission::leaves::selects;
use crate::emission::{Emission, Member, Rules};
use crate::engine::{Number, Totals};
use crate::model::{Hmm, SharedParameters, SharedRow, States};
use crate::number::{Real, Semiring};

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The updated model, where no parameter named in `floors` goes below its floor.
    pub(super) fn reestimated(&self, totals: &Totals<T>, floors: &[(String, f64)]) -> Result<Self> {
        let start = self.start_block().likeliest(&totals.start);
        let likeliest = |row| self.row_block(row).likeliest(&self.row_counts(row, totals));
        let rows = self.structure.rows.iter().map(|row| (row, likeliest(row)));

        let mut emissions = self.emissions.to_vec();
        let members = emissions.iter_mut().zip(&totals.emissions).enumerate();
        let mut members: Vec<_> =
            members.map(|(state, (family, tally))| Member { state, family, tally }).collect();
        let shared = SharedParameters::new(&self.structure);
        E::update(&mut members, &EmissionRules { shared, floors })?;
        Ok(self.with_parameters(self.chain.with_rows(start, rows), emissions))
    }

    /// The count of each of a row's edges, and then of its end.
    fn row_counts(&self, row: &SharedRow, totals: &Totals<T>) -> Vec<T::Wide> {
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

struct EmissionRules<'a> {
    shared: SharedParameters<'a>,
    floors: &'a [(String, f64)],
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
        let floor = self.floors.iter().rfind(|(name, _)| selects(name, parameter));
        floor.map(|&(_, floor)| T::from_f64(floor))
    }

    fn name(&self, state: usize) -> String {
        self.shared.structure.names.states[state].clone()
    }
}
