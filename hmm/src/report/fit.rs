//! What training did, in sentences.

use std::fmt;

use super::Cell;
use crate::emission::{Emission, Label};
use crate::model::{Part, States};
use crate::text::{counted, listed};
use crate::training::{Fit, Kept, Learned};

/// Why training ended, and a line each for what was kept, abandoned or held at a floor.
impl<E: Emission, S: States, Model> fmt::Display for Fit<E, S, Model> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (names, updates) = (self.state_names(), counted(self.history.len() - 1, "update"));
        let score = Cell::score(&self.log_likelihood()).rounded(f.precision());
        write!(f, "log-likelihood {score} after {updates}: training {}", self.stop)?;
        line(f, "kept for want of evidence", &self.kept, |part| kept_name(part, names))?;
        line(f, "moved, then left without evidence", &self.abandoned, |part| {
            kept_name(part, names)
        })?;
        line(f, "held at a floor", &self.floored, |part| part_name(part, names))
    }
}

/// The model for use, then its fit, what was raised, and the restarts.
impl<E: Emission, S: States> fmt::Display for Learned<E, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.model.fmt(f)?;
        f.write_str("\n\n")?;
        self.fit.fmt(f)?;
        let names = self.model.state_names();
        line(f, "raised, to rule nothing out", &self.raised, |part| part_name(part, names))?;
        write!(f, "\n{}", self.restarts)
    }
}

fn line<X>(
    f: &mut fmt::Formatter<'_>,
    what: &str,
    parts: &[X],
    name: impl Fn(&X) -> String,
) -> fmt::Result {
    if parts.is_empty() {
        Ok(())
    } else {
        write!(f, "\n{what}: {}", listed(parts.iter().map(name)))
    }
}

fn kept_name<State: Label>(part: &Kept<State>, names: &[String]) -> String {
    let (what, state) = match *part {
        Kept::Row(state) => ("the row".into(), state),
        Kept::Emission(state) => ("the emission".into(), state),
        Kept::Component(state, index) => (format!("component {index}"), state),
        Kept::Part(state, index) => (format!("part {index}"), state),
        Kept::Inner(state) => ("the inner family".into(), state),
    };
    format!("{what} of state {}", names[state.index()])
}

pub(super) fn part_name(part: &Part, names: &[String]) -> String {
    match part {
        Part::Row(state) => format!("the row of state {}", names[*state]),
        Part::Parameter(state, path) => format!("{path} of state {}", names[*state]),
        _ => "the start".into(),
    }
}
