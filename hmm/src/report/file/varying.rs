//! A softmax model as a file: its base model, and the coefficients of each edge.

use num_traits::Zero;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Result;
use crate::emission::Emission;
use crate::error::error;
use crate::inference::{Coefficients, Softmax, Varying};
use crate::model::{Hmm, States};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<Model> {
    base: Model,
    covariates: usize,
    coefficients: Vec<Edge>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Edge {
    from: String,
    to: String,
    /// `null` stands for −∞. TOML has no `null` and leaves the field out, which reads as NaN.
    #[serde(default = "left_out")]
    intercept: Option<f64>,
    slopes: Vec<f64>,
}

fn left_out() -> Option<f64> {
    Some(f64::NAN)
}

impl<E: Emission, S: States> Serialize for Varying<E, S, Softmax>
where
    Hmm<E, S>: Serialize,
{
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let names = self.base.state_names();
        let edges = self.base.chain.transitions.iter().zip(&self.rule.edges);
        let coefficients = edges.map(|((from, to, _), edge)| Edge {
            from: names[from].clone(),
            to: names[to].clone(),
            intercept: (!edge.is_closed()).then_some(edge.intercept),
            slopes: edge.slopes.clone(),
        });
        let coefficients = coefficients.collect();
        File { base: &self.base, covariates: self.rule.covariates, coefficients }
            .serialize(serializer)
    }
}

impl<'de, E: Emission, S: States> Deserialize<'de> for Varying<E, S, Softmax>
where
    Hmm<E, S>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        File::deserialize(deserializer)?.checked().map_err(D::Error::custom)
    }
}

impl<E: Emission, S: States> File<Hmm<E, S>> {
    fn checked(self) -> Result<Varying<E, S, Softmax>> {
        let Self { base, covariates, coefficients } = self;
        let (names, edges) = (base.state_names(), &base.chain.transitions);
        let listed = coefficients.iter().map(|edge| (&edge.from, &edge.to));
        if !listed.eq(edges.iter().map(|(from, to, _)| (&names[from], &names[to]))) {
            return Err(error!(
                Format,
                "the coefficients are not for the model's edges; list each edge once, row by row"
            ));
        }
        let mut rule = Softmax { covariates, edges: Vec::new() };
        for (Edge { from, intercept, slopes, .. }, p) in
            coefficients.into_iter().zip(edges.values())
        {
            // Only an edge that the base model never takes may go without.
            let intercept = intercept.filter(|own| !(own.is_nan() && p.is_zero()));
            let mut edge = Coefficients { intercept: intercept.unwrap_or(0.0), slopes };
            rule.check(&edge).map_err(|error| error.in_state(from))?;
            edge.intercept = intercept.unwrap_or(f64::NEG_INFINITY);
            rule.edges.push(edge);
        }
        for row in &base.structure.rows {
            check_row(&row.tied_edges(&base.chain), &rule.edges)
                .map_err(|error| error.in_state(&names[row.states[0]]))?;
        }
        Ok(Varying { base, rule })
    }
}

fn check_row(slots: &[Vec<usize>], edges: &[Coefficients]) -> Result<()> {
    if !slots.is_empty() && slots.iter().all(|tied| edges[tied[0]].is_closed()) {
        return Err(error!(Model, "every intercept is null; give a number for at least one"));
    }
    if slots.iter().any(|tied| tied.iter().any(|&edge| edges[edge] != edges[tied[0]])) {
        return Err(error!(Model, "tied rows have different coefficients; make them equal"));
    }
    Ok(())
}
