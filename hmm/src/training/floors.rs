//! Floors under the parameters of the emissions, and what ends at one.

use std::collections::BTreeSet;

use super::BaumWelch;
use crate::Result;
use crate::emission::clipping::reaches_floor;
use crate::emission::leaves::{Inside, Leaf, selects};
use crate::emission::{Emission, Parameter, Safeguard};
use crate::error::error;
use crate::model::{Hmm, SharedParameters, States};
use crate::number::Real;
use crate::text::listed;

/// A value within this share of a bound is at it.
const NEAR: f64 = 1e-9;

/// A parameter that is held at a floor or a ceiling.
pub(super) struct Floored {
    pub(super) state: usize,
    pub(super) path: String,
    pub(super) route: Vec<Inside>,
    /// Whether the floor is one that the user set, and not the data's resolution.
    pub(super) was_asked_for: bool,
    pub(super) is_matrix: bool,
}

impl BaumWelch {
    /// The user's floor for the parameter at a path.
    pub(super) fn floor_of(&self, path: &str) -> Option<f64> {
        self.floors.iter().rfind(|(name, _)| selects(name, path)).map(|&(_, floor)| floor)
    }

    pub(super) fn floored<E: Emission, S: States>(&self, model: &Hmm<E, S>) -> Vec<Floored> {
        let (mut floored, shared) = (Vec::new(), SharedParameters::new(&model.structure));
        if self.floors.is_empty() && !self.safeguards.has_bounds() {
            return floored;
        }
        for (state, emission) in model.emissions.iter().enumerate() {
            for Leaf { path, route, value, .. } in emission.parameters().leaves() {
                let asked = self.floor_of(&path);
                if is_at_bound(value, asked, self.safeguards.get(&path))
                    && !shared.get(&path).is_frozen(state)
                {
                    let (was_asked_for, is_matrix) =
                        (asked.is_some(), matches!(value, Parameter::Matrix(_)));
                    floored.push(Floored {
                        state,
                        path: path.into(),
                        route,
                        was_asked_for,
                        is_matrix,
                    });
                }
            }
        }
        floored
    }
}

fn is_at_bound<T: Real>(
    value: &mut Parameter<T>,
    asked: Option<f64>,
    safeguard: Option<&Safeguard>,
) -> bool {
    if let (Parameter::Matrix(rows), Some(Safeguard::Floor(floors))) = (&value, safeguard) {
        return rows.len() == floors.len() && reaches_floor(rows, floors);
    }
    let bound = |entry: usize| match safeguard {
        _ if asked.is_some() => asked,
        Some(Safeguard::Floor(floors)) => floors.get(entry).copied(),
        Some(&Safeguard::Ceiling(ceiling)) => Some(ceiling),
        _ => None,
    };
    let mut entries = value.lists().into_iter().flatten().enumerate();
    entries.any(|(entry, x)| {
        bound(entry).is_some_and(|own| (x.to_f64() - own).abs() <= NEAR * own.abs())
    })
}

pub(super) fn check_floor<E: Emission, S: States>(
    model: &Hmm<E, S>,
    name: &str,
    least: f64,
) -> Result<()> {
    if !least.is_finite() {
        return Err(error!(Setting, "the floor of `{name}` is {least}; give a finite one"));
    }
    let (mut paths, mut is_found) = (BTreeSet::new(), false);
    for mut tree in model.emissions().iter().map(E::parameters) {
        for Leaf { name: own, path, value, .. } in tree.leaves() {
            let has_floor = matches!(value, Parameter::Number(_) | Parameter::Vector(_));
            if selects(name, &path) && !has_floor {
                return Err(error!(
                    Setting,
                    "`{own}` is not a free number or a list of them, so it has no floor; use a prior"
                ));
            }
            is_found |= selects(name, &path);
            paths.insert(path.into_owned());
        }
    }
    if is_found {
        return Ok(());
    }
    let known = listed(paths.iter().map(|path| format!("`{path}`")));
    Err(error!(Setting, "the emissions have no parameter `{name}` to floor; they have {known}"))
}
