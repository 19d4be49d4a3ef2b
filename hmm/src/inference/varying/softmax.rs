//! Transitions that are a softmax of covariates.
//!
//! ```text
//! ηᵢⱼ(x)     = interceptᵢⱼ + Σₖ slopeᵢⱼₖ · xₖ
//! shareᵢⱼ(x) = exp ηᵢⱼ(x) / Σₗ exp ηᵢₗ(x)
//! ```

use num_traits::Zero;

use super::{Input, Varying};
use crate::emission::probabilities::sum;
use crate::emission::{Emission, Label};
use crate::engine::{Chain, Number};
use crate::error::error;
use crate::model::{Hmm, SharedRow, States};
use crate::number::{Field, Ordered, Real};
use crate::recursion::Edges;
use crate::text::counted;
use crate::{Result, limits};

/// The rule whose [`Input`] is a row of covariates, in an array, `Vec` or slice of `f64`.
///
/// Each state's transitions are a multinomial logistic regression on them, which training fits.
#[derive(Clone, Debug, PartialEq)]
pub struct Softmax {
    pub(crate) covariates: usize,
    /// In the order of the model's edges.
    pub(crate) edges: Vec<Coefficients>,
}

/// The linear predictor of one transition. Only differences within a row matter.
#[derive(Clone, Debug, PartialEq)]
pub struct Coefficients {
    /// The predictor where every covariate is 0. It is −∞ for an edge that is never taken.
    pub intercept: f64,
    /// What a unit of each covariate adds.
    pub slopes: Vec<f64>,
}

impl Coefficients {
    pub(crate) fn is_closed(&self) -> bool {
        self.intercept == f64::NEG_INFINITY
    }

    #[inline]
    pub(crate) fn predictor<T: Real>(&self, covariates: &[f64]) -> T {
        let mut total = T::from_f64(self.intercept);
        for (&slope, &x) in self.slopes.iter().zip(covariates) {
            total.add_product(&T::from_f64(slope), &T::from_f64(x));
        }
        total
    }
}

impl<T: Number, E: Emission<Number = T>, S: States> Hmm<E, S> {
    /// The model with transitions that depend on `count` covariates. Every slope starts at 0, and
    /// the intercepts give the present transitions.
    ///
    /// The coefficients of staying in a state start at 0, and training keeps them there. For a
    /// state that cannot stay, that is true of its first transition. Tied rows follow the first
    /// of them.
    ///
    /// # Errors
    /// The coefficients would pass [`TABLE_BYTES`](limits::TABLE_BYTES).
    pub fn with_covariates(&self, count: usize) -> Result<Varying<E, S, Softmax>> {
        let edges = &self.chain.transitions;
        limits::list(count, edges.values().len() * size_of::<f64>(), "covariates")?;
        let log = |p: &T| T::log(&p.widen()).to_f64();
        let mut coefficients =
            vec![Coefficients { intercept: 0.0, slopes: Vec::new() }; edges.values().len()];
        for row in &self.structure.rows {
            let slots = stay_first(row, &self.chain);
            let logs = slots.iter().map(|tied| log(&edges.values()[tied[0]]));
            let origin = logs.clone().find(|log| log.is_finite());
            for (tied, log) in slots.iter().zip(logs) {
                let intercept = origin.map_or(0.0, |origin| log - origin);
                for &edge in tied {
                    coefficients[edge] = Coefficients { intercept, slopes: vec![0.0; count] };
                }
            }
        }
        Ok(Varying { base: self.clone(), rule: Softmax { covariates: count, edges: coefficients } })
    }
}

/// A row's [tied edges](SharedRow::tied_edges), with those that the others are measured against
/// first: where its first state stays.
pub(crate) fn stay_first<T>(row: &SharedRow, chain: &Chain<T>) -> Vec<Vec<usize>> {
    let stay = chain.transitions.position(row.states[0], row.states[0]);
    let mut slots = row.tied_edges(chain);
    crate::order::sort_by_key(&mut slots, |tied| Some(tied[0]) != stay);
    slots
}

impl<T: Number, E: Emission<Number = T>, S: States> Varying<E, S, Softmax> {
    /// The number of covariates.
    pub fn covariates(&self) -> usize {
        self.rule.covariates
    }

    /// The coefficients of a transition, if the model has that edge.
    pub fn coefficients(&self, from: S::State, to: S::State) -> Option<&Coefficients> {
        Some(&self.rule.edges[self.edge(from.index(), to.index())?])
    }

    /// The model with other coefficients for a transition, and for those that are tied to it.
    ///
    /// # Errors
    /// The model has no such edge, there is not one slope for each covariate, or a number is not
    /// finite.
    pub fn with_coefficients(
        mut self,
        from: S::State,
        to: S::State,
        intercept: f64,
        slopes: &[f64],
    ) -> Result<Self> {
        let edge = self.edge(from.index(), to.index()).ok_or_else(|| {
            error!(
                Model,
                "the model has no edge from {from:?} to {to:?}; give it that transition first"
            )
        })?;
        let coefficients = Coefficients { intercept, slopes: slopes.to_vec() };
        let name = &self.base.state_names()[from.index()];
        self.rule.check(&coefficients).map_err(|error| error.in_state(name))?;
        let rows = self.base.structure.rows.iter().filter(|row| row.states.contains(&from.index()));
        let slots = rows.flat_map(|row| row.tied_edges(&self.base.chain));
        for tied in slots.filter(|tied| tied.contains(&edge)).flatten() {
            self.rule.edges[tied] = coefficients.clone();
        }
        Ok(self)
    }

    fn edge(&self, from: usize, to: usize) -> Option<usize> {
        (from < self.base.state_count()).then(|| self.base.chain.transitions.position(from, to))?
    }
}

impl Softmax {
    pub(crate) fn check(&self, Coefficients { intercept, slopes }: &Coefficients) -> Result<()> {
        self.check_count(slopes.len(), "slope")?;
        slopes
            .iter()
            .chain([intercept])
            .find(|x| !x.is_finite())
            .map_or(Ok(()), |x| Err(error!(Model, "a coefficient is {x}; give finite numbers")))
    }

    fn check_count(&self, count: usize, what: &str) -> Result<()> {
        let covariates = self.covariates;
        if count == covariates {
            return Ok(());
        }
        let (due, given) = (counted(covariates, "covariate"), counted(count, what));
        Err(error!(Size, "the model has {due} but is given {given}; give one for each"))
    }

    fn check_covariates(&self, covariates: &[f64]) -> Result<()> {
        self.check_count(covariates.len(), "value")?;
        covariates.iter().position(|x| !x.is_finite()).map_or(Ok(()), |index| {
            let x = covariates[index];
            Err(error!(
                Observation,
                "covariate {index} is {x}; fill the gap, as a covariate cannot be missing"
            ))
        })
    }
}

impl<T: Real, I: AsRef<[f64]> + Sync> Input<T, Softmax> for I {
    const NOUN: &'static str = "row of covariates";

    fn shares(
        &self,
        rule: &Softmax,
        edges: &Edges<T>,
        names: &[String],
        out: &mut [T::Wide],
    ) -> Result<()> {
        rule.check_covariates(self.as_ref())?;
        for (from, name) in names.iter().enumerate() {
            let span = edges.span(from);
            softmax::<T>(&rule.edges[span.clone()], self.as_ref(), &mut out[span])
                .map_err(|error| error.in_state(name))?;
        }
        Ok(())
    }

    fn softmax(rule: &mut Softmax) -> Option<&mut Softmax> {
        Some(rule)
    }

    fn covariates(&self) -> &[f64] {
        self.as_ref()
    }
}

fn softmax<T: Real>(row: &[Coefficients], covariates: &[f64], out: &mut [T::Wide]) -> Result<()> {
    let predictor =
        |edge: &Coefficients| (!edge.is_closed()).then(|| edge.predictor::<T>(covariates));
    let Some(top) = row.iter().filter_map(predictor).max_by(Ordered::compare) else {
        return Ok(());
    };
    for (share, edge) in out.iter_mut().zip(row) {
        *share = match predictor(edge).map(|predictor| predictor.minus(&top)) {
            None => Zero::zero(),
            Some(gap) if gap.is_finite() => gap.exp()?,
            Some(_) => {
                return Err(error!(
                    Limit,
                    "the covariates times their slopes pass the range of `f64`; check their units"
                ));
            }
        };
    }
    let total = sum(&*out);
    out.iter_mut().for_each(|share| *share = share.over(&total));
    Ok(())
}
