//! Pseudo-residuals: where each observation falls in the distribution that the model gives it.

use std::any::TypeId;
use std::borrow::Borrow;

use num_traits::{One, Zero};

use crate::emission::probabilities::sum;
use crate::emission::{Label, Step, Univariate};
use crate::engine::gaps::{Front, Gaps};
use crate::engine::{Engine, Number, Source};
use crate::model::{Hmm, States};
use crate::number::special::normal_deviations;
use crate::number::{Real, Semiring};
use crate::recursion::{Rows, Trellis};
use crate::{Result, limits};

/// The place of an observation x in its distribution. The three parts sum to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// P(X < x)
    pub below: f64,
    /// P(X = x), which is 0 for a continuous family.
    pub at: f64,
    /// P(X > x)
    pub above: f64,
}

impl Residual {
    /// P(X < x) + P(X = x)/2: uniform on (0, 1) under a continuous model that is right.
    pub fn uniform(&self) -> f64 {
        self.below + self.at / 2.0
    }

    /// The standard normal quantile of [`uniform`](Self::uniform), accurate in both tails. It is
    /// infinite past about 38 deviations.
    pub fn normal(&self) -> f64 {
        let (lower, upper) = (self.uniform(), self.above + self.at / 2.0);
        normal_deviations(lower.min(upper)).copysign(lower - upper)
    }
}

impl<T: Number, E: Univariate<Number = T>, S: States> Hmm<E, S> {
    /// The residual of each observation given all the others, which finds outliers. A missing
    /// observation has none.
    ///
    /// # Errors
    /// As for [`posteriors`](Self::posteriors).
    pub fn residuals(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<Vec<Option<Residual>>> {
        self.residuals_of(&self.batch(&[sequence]), sequence, true)
    }

    /// The residual of each observation given those before it. Under a continuous model that is
    /// right, these are independent. A missing observation has none.
    ///
    /// # Errors
    /// As for [`posteriors`](Self::posteriors).
    pub fn forecast_residuals(
        &self,
        sequence: &[impl Step<E::Observation, S::State>],
    ) -> Result<Vec<Option<Residual>>> {
        self.residuals_of(&self.batch(&[sequence]), sequence, false)
    }

    /// A state's weight at step t is priorₜ(i), times βₜ(i) if `later` steps count.
    pub(super) fn residuals_of(
        &self,
        data: &dyn Source<T>,
        sequence: &[impl Step<E::Observation, S::State>],
        later: bool,
    ) -> Result<Vec<Option<Residual>>> {
        let (engine, states) = (self.engine.scalar(), self.state_count());
        let (trellis, _) = engine.sized_trellis(data, 0, engine.columns(3))?;
        match engine.possible(data, 0, &trellis, &trellis.alpha()?) {
            // A forecast does not ask that the sequence could end here.
            Err(error) if later || error.step().is_some() => return Err(error),
            _ => {}
        }
        let beta = later.then(|| betas(&trellis)).transpose()?;
        let (mut front, mut row) = (Front::new(trellis.start, &trellis), trellis.start.to_vec());
        let mut residuals = limits::reserved(sequence.len(), 1)?;
        for (t, step) in sequence.iter().enumerate() {
            let mut gaps = front.gaps.clone();
            match &beta {
                Some((beta, onward_gaps)) => {
                    row.clone_from_slice(beta.row(t));
                    gaps = gaps.and(&onward_gaps[t]);
                }
                None => row.fill(One::one()),
            }
            if let Some(known) = step.state() {
                (0..states).filter(|&i| i != known.index()).for_each(|i| row[i].set_zero());
            }
            gaps.narrow(&front.prior, &mut row);
            row.iter_mut().zip(&front.prior).for_each(|(own, prior)| *own = own.times(prior));
            let residual = step.observation().map(|x| self.residual(&row[..states], x.borrow()));
            residuals.push(residual.transpose().map_err(|error| error.at_step(t))?);

            row.clone_from_slice(trellis.weights.row(t));
            front.step(&mut row, trellis.moves(t).map(|moves| &moves.forward));
        }
        Ok(residuals)
    }

    fn residual(&self, weights: &[T::Work], x: &E::Observation) -> Result<Residual> {
        let counts = [TypeId::of::<u32>(), TypeId::of::<bool>()];
        let discrete = counts.contains(&TypeId::of::<E::Observation>());
        let (total, mut residual) = (sum(weights), Residual::default());
        for (weight, family) in weights.iter().zip(self.emissions()) {
            let share = T::log_quotient(weight, &total).to_f64().exp();
            let (below, above) = family.tails(x);
            // Far out in a tail, what the two tails leave of 1 is only rounding error.
            let at = match (discrete && family.check(x).is_ok(), 1.0 - below - above) {
                (true, _) => family.density(x)?.ln().exp(),
                (false, rest) if rest > 1e-10 => rest,
                _ => 0.0,
            };
            residual.below += share * below;
            residual.at += share * at;
            residual.above += share * above;
        }
        Ok(residual)
    }
}

/// β with its own gaps. Those of α will not serve, as they depend on the step that is left out.
fn betas<W: Semiring>(trellis: &Trellis<'_, W>) -> Result<(Rows<W>, Vec<Gaps>)> {
    let mut beta = Rows::zeros(trellis.len(), trellis.states())?;
    let mut gaps = limits::filled(trellis.len(), 1, Gaps::default())?;
    let (mut front, mut row) = (Front::new(trellis.end, trellis), trellis.end.to_vec());
    for t in (0..trellis.len()).rev() {
        beta.row_mut(t).clone_from_slice(&front.prior);
        gaps[t].clone_from(&front.gaps);
        row.clone_from_slice(trellis.weights.row(t));
        let moves = t.checked_sub(1).and_then(|before| trellis.moves(before));
        front.step(&mut row, moves.map(|moves| &moves.backward));
    }
    Ok((beta, gaps))
}
