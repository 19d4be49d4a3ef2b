//! A sweep over state counts as a table.

use std::fmt;

use super::fit::part_name;
use super::{Cell, Table, display_as_table};
use crate::ErrorKind;
use crate::emission::Emission;
use crate::text::{counted, listed};
use crate::training::{Fit, Learned, Restarts, Stop, Sweep};

impl<E: Emission> Sweep<E> {
    /// A row for each state count, with its criteria and how many restarts reached its best value.
    /// The remarks name what is at a floor, and count the parts that were kept or raised.
    pub fn table(&self) -> Table {
        let fitted = self.fits().iter().map(|learned| {
            let Learned { model, fit, restarts, .. } = learned;
            let cells = vec![
                fit.free_parameters().into(),
                Cell::score(&fit.log_likelihood()),
                Cell::score(&fit.aic()),
                Cell::score(&fit.bic()),
                format!("{} of {}", restarts.reached_best, restarts.started).into(),
                self.remarks(learned).into(),
            ];
            (model.state_count(), cells)
        });
        let failed = self.failures().iter().map(|(states, error)| {
            let remark = match error.kind() {
                ErrorKind::Collapse => "collapsed",
                _ => "too little data",
            };
            (*states, ["", "", "", "", "", remark].map(Cell::from).to_vec())
        });
        let mut rows: Vec<_> = fitted.chain(failed).collect();
        rows.sort_by_key(|(states, _)| *states);
        Table::new([
            "states",
            "parameters",
            "log-likelihood",
            "AIC",
            "BIC",
            "reached by",
            "remarks",
        ])
        .rows(rows.into_iter().map(|(states, cells)| [states.into()].into_iter().chain(cells)))
    }

    fn remarks(&self, learned: &Learned<E>) -> String {
        let (Learned { fit, raised, .. }, names) = (learned, learned.model.state_names());
        let floored = listed(fit.floored.iter().map(|part| part_name(part, names)));
        let floored = format!("at a floor: {floored}");
        let idle = fit.kept.len() + fit.abandoned.len();
        let (kept, opened) = (format!("{idle} kept"), format!("{} raised", raised.len()));
        let remarks = [
            (!fit.floored.is_empty()).then_some(&*floored),
            (idle > 0).then_some(&*kept),
            (!raised.is_empty()).then_some(&*opened),
            std::ptr::eq(learned, self.best_by(Fit::aic)).then_some("best AIC"),
            std::ptr::eq(learned, self.best()).then_some("best BIC"),
            match fit.stop {
                Stop::Converged | Stop::Iterations => None,
                Stop::StatesAlike => Some("two states alike"),
                _ => Some("not converged"),
            },
        ];
        Vec::from_iter(remarks.into_iter().flatten()).join(", ")
    }
}

display_as_table!([E: Emission] Sweep<E>);

impl fmt::Display for Restarts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { started, reached_best, dropped, collapsed } = self;
        let started = counted(*started, "restart");
        write!(f, "{reached_best} of {started} reached the best value")?;
        write!(f, " ({dropped} dropped early, {collapsed} collapsed)")
    }
}
