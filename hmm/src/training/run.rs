//! Expectation and maximisation, in turn.

use std::ops::ControlFlow;

use super::accelerate::Squarem;
use super::criteria::Freedom;
use super::data::{Data, Extent, Log, check_observed};
use super::kept::Idle;
use super::{BaumWelch, Fit, History, Iteration, Progress, Stop};
use crate::Result;
use crate::emission::Emission;
use crate::engine::Totals;
use crate::limits::{self, EXACT_BITS, EXACT_UPDATE_BITS};
use crate::model::{Hmm, Part, States};
use crate::number::{Precision, Real, Semiring};

type Watch<'a, E, S> = &'a mut dyn FnMut(&Progress<'_, E, S>) -> ControlFlow<()>;

pub(super) type Counted<E, S> = (Fit<E, S>, Totals<<E as Emission>::Number>);

/// An exact update to numbers of this size is quick, so it is tried rather than foreseen.
const QUICK_BITS: u64 = 1 << 14;

/// Settings that have been checked, and the data.
pub(super) struct Run<'a, E, S> {
    pub(super) settings: &'a BaumWelch,
    pub(super) data: &'a mut dyn Data<E, S>,
    pub(super) extent: Extent,
}

/// A model with its scores, and the counts for its update.
pub(super) struct Scored<E: Emission, S: States> {
    pub(super) model: Hmm<E, S>,
    pub(super) totals: Totals<E::Number>,
    pub(super) row: Iteration<E, S>,
    pub(super) idle: Idle,
}

impl<E: Emission, S: States> Run<'_, E, S> {
    /// The fit, and the last totals that were counted for it.
    pub(super) fn fit(
        mut self,
        given: &Hmm<E, S>,
        watch: Watch<'_, E, S>,
    ) -> Result<Counted<E, S>> {
        let settings = self.settings;
        let cap = settings.iterations.unwrap_or(settings.max_iterations);
        let bar = settings.bar.shown(settings.iterations);
        let mut squarem = settings.accelerate.then(Squarem::new);
        let mut rows = Vec::new();
        let mut now = self.scored(settings.tied(given)?, Idle::default())?;
        let stop = loop {
            rows.push(now.row.clone());
            let progress = Progress::new(&rows, &now.model);
            bar.advance(&progress);
            let interrupted = watch(&progress).is_break().then_some(Stop::Callback);
            if let Some(stop) = settings.stop(&rows, &now.model, self.extent).or(interrupted) {
                break stop;
            }
            now = match squarem.as_mut().and_then(|squarem| squarem.leap(&mut self, &now)) {
                Some(leap) => leap,
                None => self.updated(now, cap - rows.len())?,
            };
        };
        let alike = self.alike(given, &now);
        let floored = settings.floored(&now.model).into_iter();
        let freedom = Freedom::new(given, &now.model, settings.stationary);
        let fit = Fit {
            model: now.model,
            history: History { rows },
            stop: if alike.is_some() && stop == Stop::Converged { Stop::StatesAlike } else { stop },
            kept: now.idle.parts(false).collect(),
            abandoned: now.idle.parts(true).collect(),
            floored: floored.map(|own| Part::Parameter(own.state, own.path)).collect(),
            alike,
            freedom,
            observations: self.extent.observations,
        };
        Ok((fit, now.totals))
    }

    /// The expectation step.
    pub(super) fn scored(&mut self, model: Hmm<E, S>, idle: Idle) -> Result<Scored<E, S>> {
        let totals = self.data.totals(&model)?;
        check_observed(self.extent.observations)?;
        let counted = totals.log_likelihood.clone();
        let row = match self.settings.viterbi {
            true => self.row(&model, self.data.log_likelihood(&model)?, Some(counted))?,
            false => self.row(&model, counted, None)?,
        };
        Ok(Scored { model, totals, row, idle })
    }

    /// One whole update, after which there may be `more`.
    pub(super) fn updated(&mut self, from: Scored<E, S>, more: usize) -> Result<Scored<E, S>> {
        let totals = self.settings.prior.added_to(&from.model, &from.totals)?;
        let observations = self.extent.observations;
        let idle = from.idle.after(&from.model, &totals, observations);
        let model = self.settings.maximised(&from.model, &totals, observations)?;
        self.refuse_growth(&from.model, &model, more)?;
        self.data.refit(&from.model, observations)?;
        if more > 0 || self.settings.viterbi {
            drop(totals);
            drop(from);
            return self.scored(model, idle);
        }
        // The last model needs a score but no counts, which is a third of the work.
        let row = self.row(&model, self.data.log_likelihood(&model)?, None)?;
        Ok(Scored { model, row, idle, ..from })
    }

    fn row(
        &self,
        model: &Hmm<E, S>,
        log_likelihood: Log<E>,
        of_paths: Option<Log<E>>,
    ) -> Result<Iteration<E, S>> {
        let objective = match self.settings.prior.log_density(model)? {
            Some(prior) => Some(of_paths.as_ref().unwrap_or(&log_likelihood).plus(&prior)),
            None => of_paths,
        };
        let model = self.settings.trace.then(|| model.clone());
        Ok(Iteration { log_likelihood, objective, model })
    }

    /// Refuses a long exact update whose result would be too large for the work that must follow
    /// it. Numbers that have just grown by some factor will do so again.
    fn refuse_growth(&self, before: &Hmm<E, S>, now: &Hmm<E, S>, more: usize) -> Result<()> {
        if E::Number::PRECISION != Precision::Exact || more == 0 {
            return Ok(());
        }
        let [before, now] = [before, now].map(|model| {
            model.chain.transitions.values().iter().map(Semiring::bits).fold(1, u64::max)
        });
        let Extent { moves, longest, .. } = self.extent;
        let next = now.saturating_mul((now / before).min(moves));
        let (moves, limit) =
            if more > 1 { (moves, EXACT_UPDATE_BITS) } else { (longest, EXACT_BITS) };
        let size = if next > QUICK_BITS { next.saturating_mul(moves) } else { 0 };
        limits::exact_size("the numbers after the next exact update", size, limit)
    }
}
