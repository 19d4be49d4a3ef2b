//! Expected counts, from γ and ξ.

use num_traits::{One, Zero};

use super::ScalarEngine;
use crate::Result;
use crate::engine::{Source, Totals};
use crate::limits::{self, EXACT_UPDATE_BITS};
use crate::number::{Precision, Real, Semiring};
use crate::recursion::Rows;

impl<T: Real> ScalarEngine<T> {
    /// The expected counts of all the sequences together and, if `each_move` is set, every ξₜ(i, j)
    /// times its sequence's weight: by sequence, then step, then edge.
    pub(crate) fn totals_and_moves(
        &self,
        data: &dyn Source<T>,
        each_move: bool,
    ) -> Result<(Totals<T>, Vec<f64>)> {
        if T::PRECISION == Precision::Exact {
            let mut all = 0;
            for sequence in 0..data.sequences() {
                let (trellis, size) = self.sized_trellis(data, sequence, 0)?;
                all += size;
                limits::exact_size("the exact update", all, EXACT_UPDATE_BITS)?;
                self.job(trellis.len(), 0).check_products(size / 2, size / 4)?;
            }
        }
        let (mut totals, mut moves) = (Totals::new(&self.chain), Vec::new());
        for counted in self.each(data, |sequence| self.sequence_totals(data, sequence, each_move)) {
            let (own_totals, mut own_moves) = counted?;
            totals.merge(&own_totals);
            moves.append(&mut own_moves);
        }
        Ok((totals, moves))
    }

    pub(crate) fn sequence_totals(
        &self,
        data: &dyn Source<T>,
        sequence: usize,
        each_move: bool,
    ) -> Result<(Totals<T>, Vec<f64>)> {
        let (trellis, _) = self.narrowed_trellis(data, sequence, self.columns(3))?;
        let alpha = trellis.alpha()?;
        let likelihood = self.possible(data, sequence, &trellis, &alpha)?;
        let (beta, onward) = trellis.beta()?;
        let mut gamma = Rows::zeros(1, trellis.states())?;

        // Every exact row has the likelihood's numerator as its sum, so one division serves all.
        let (exact, one) = (T::PRECISION == Precision::Exact, T::Work::one());
        let share = |rows: &Rows<T::Work>, index: usize| {
            T::quotient(&rows.numerators(0)[index], if exact { &one } else { rows.denominator(0) })
        };
        let (mut totals, mut moves) = (Totals::new(&self.chain), Vec::new());
        let (mut xi, weight) = (Rows::zeros(1, totals.transitions.len())?, data.weight(sequence));
        for t in 0..trellis.len() {
            trellis.gamma(t, &alpha, &beta, &mut gamma);
            for state in 0..self.chain.states() {
                let weight = share(&gamma, state);
                if !weight.is_zero() {
                    data.count((sequence, t), state, &weight, &mut totals.emissions[state])?;
                }
                if t == 0 {
                    totals.start[state] = weight.clone();
                }
                totals.end[state] = weight;
            }
            if t + 1 < trellis.len() {
                trellis.xi(t, &alpha, &onward, &mut xi, 0);
                for (edge, count) in totals.transitions.iter_mut().enumerate() {
                    *count = count.plus(&share(&xi, edge));
                }
                if each_move {
                    let floats = xi.numerators(0).iter().map(|x| float::<T>(x, xi.denominator(0)));
                    moves.extend(floats.map(|xi| weight * xi));
                }
            }
        }
        let divisor = T::quotient(&one, if exact { &likelihood.numerator } else { &one });
        totals.scale(&divisor.times(&T::from_f64(weight).widen()));
        totals.log_likelihood = likelihood.log().times(&T::Log::from_f64(weight));
        Ok((totals, moves))
    }
}

/// A quotient as a float, without the cost of reducing an exact one.
fn float<T: Real>(numerator: &T::Work, denominator: &T::Work) -> f64 {
    match T::PRECISION {
        Precision::Exact => T::log_quotient(numerator, denominator).to_f64().exp(),
        _ => T::narrow(&T::quotient(numerator, denominator)).to_f64(),
    }
}
