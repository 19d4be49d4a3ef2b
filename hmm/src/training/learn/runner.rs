//! One restart, as it trains.

use std::cmp::Ordering;

use super::spikes::{Flaws, Verdict, judge};
use super::starts::Starts;
use crate::Result;
use crate::emission::{Emission, Sequence, Step};
use crate::model::{Hmm, SharedParameters, States};
use crate::training::{BaumWelch, Fit, Stop};

/// Values of the objective that differ by less than this for each observation are one optimum.
pub(super) const SAME_OPTIMUM: f64 = 1e-7;

#[derive(Clone)]
pub(super) struct Runner<E: Emission, S: States> {
    pub(super) number: usize,
    /// With the history of its whole climb.
    pub(super) fit: Fit<E, S>,
    /// The objective for each observation.
    pub(super) height: f64,
    pub(super) verdict: Verdict,
    pub(super) has_finished: bool,
}

impl<E: Emission, S: States> Runner<E, S> {
    pub(super) fn flaws(&self) -> Flaws {
        self.verdict.flaws
    }

    pub(super) fn is_flawed(&self) -> bool {
        self.flaws() != Flaws::default()
    }

    /// The order of the fewest flaws, and then the greatest height.
    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        self.flaws().cmp(&other.flaws()).then(other.height.total_cmp(&self.height))
    }
}

impl<E: Emission, S: States, Q: Sequence<Step: Step<E::Observation, S::State>>>
    Starts<'_, E, S, Q>
{
    /// Trains a model for so many `updates`, or else until it converges.
    pub(super) fn run(
        &self,
        number: usize,
        from: &Hmm<E, S>,
        updates: Option<usize>,
    ) -> Result<Runner<E, S>> {
        let cap = updates.unwrap_or(usize::MAX).min(self.training.max_iterations);
        let settings = BaumWelch { iterations: None, ..self.training.clone() }.max_iterations(cap);
        // A start that has all but settled on one state would take too long to change its mind.
        let fit = settings.fit(&self.unsettled(from), self.sequences)?;
        let mut floored =
            if fit.floored.is_empty() { vec![] } else { settings.floored(&fit.model) };
        floored.retain(|own| !own.was_asked_for);
        let verdict = match floored.is_empty() {
            true => Verdict::default(),
            false => judge(&fit.model, &floored, self.sample(), self.sequences),
        };
        let has_finished = fit.stop != Stop::MaxIterations || updates.is_none();
        Ok(Runner { number, height: fit.height() / fit.observations, fit, verdict, has_finished })
    }

    /// As [`run`](Self::run), from where a runner has got to.
    pub(super) fn resume(
        &self,
        runner: Runner<E, S>,
        updates: Option<usize>,
    ) -> Result<Runner<E, S>> {
        let mut further = self.run(runner.number, &runner.fit.model, updates)?;
        further.fit.history.follow(runner.fit.history);
        Ok(further)
    }

    /// What another start leads to, if that is higher than a runner and has no more flaws.
    pub(super) fn higher(&self, than: &Runner<E, S>, start: &Hmm<E, S>) -> Option<Runner<E, S>> {
        let mut runner = self.run(than.number, start, None).ok()?;
        runner.fit.history.follow(than.fit.history.clone());
        (runner.flaws() <= than.flaws() && runner.height > than.height + SAME_OPTIMUM)
            .then_some(runner)
    }

    /// Whether a fit has no fluke, and beats a single state of one component by BIC.
    pub(super) fn is_sound(&self, runner: &Runner<E, S>) -> bool {
        let single = self.flat.emission_blocks(0, &SharedParameters::new(&self.flat.structure));
        let single = single.iter().filter(|block| block.component <= Some(0));
        let free: usize = single.map(|block| block.count_free()).sum();
        let observations = runner.fit.observations;
        let bic = free as f64 * observations.ln() - 2.0 * self.flat_score();
        runner.flaws().flukes == 0
            && runner.fit.bic() + 2.0 * runner.verdict.windfall * observations < bic
    }
}
