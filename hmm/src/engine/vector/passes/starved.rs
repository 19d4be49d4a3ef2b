//! Counts too small for plain floats, taken again in wide range.

use std::collections::VecDeque;

use super::Job;
use super::counting::count_one;
use super::smoothing::{Order, Smoothed, smooth};
use crate::engine::vector::Kernel;
use crate::engine::vector::pack::{LANES, power_of_two};
use crate::engine::vector::piece::Lane;
use crate::engine::{Chain, Tally, Totals};
use crate::number::{Semiring, Wide};

/// A count below this is taken again.
const STARVED: f64 = power_of_two(-200);

/// The states whose rows, and whose emissions, are to be counted again in wide range.
pub(crate) struct Starved {
    rows: Vec<usize>,
    emissions: Vec<usize>,
}

impl Starved {
    pub(crate) fn find(
        chain: &Chain<f64>,
        kernel: Option<&Kernel>,
        totals: &Totals<f64>,
        longest: usize,
    ) -> Option<Self> {
        let row_is_starved = |state: &usize| {
            let end = chain.end.as_ref().map(|_| totals.end[*state]);
            totals.transitions[chain.transitions.span(*state)]
                .iter()
                .copied()
                .chain(end)
                .sum::<Wide>()
                < STARVED
        };
        let emission_is_starved = |state: &usize| {
            let tally = &totals.emissions[*state];
            let in_part = match kernel {
                Some(Kernel::Columns(columns)) => columns[*state].is_starved(tally),
                _ => has_starved_part(tally),
            };
            tally.total < STARVED || in_part
        };
        let mut rows: Vec<usize> = (0..chain.states()).filter(row_is_starved).collect();
        let mut emissions: Vec<usize> = (0..chain.states()).filter(emission_is_starved).collect();
        if rows.len() + emissions.len() > 0 {
            // The count of a state that no sequence is long enough to reach is truly zero.
            let (first_steps, leaves) = (chain.first_steps(), usize::from(chain.end.is_none()));
            rows.retain(|&state| first_steps[state] < longest.saturating_sub(leaves));
            emissions.retain(|&state| first_steps[state] < longest);
        }
        (rows.len() + emissions.len() > 0).then_some(Self { rows, emissions })
    }

    pub(crate) fn count(
        &self,
        job: &Job<'_>,
        chain: &Chain<f64>,
        lanes: &mut [Lane<'_>],
        totals: &mut Totals<f64>,
    ) {
        smooth(
            job,
            lanes,
            ([1.0; LANES], Order::Steps),
            0,
            &mut |Smoothed { swept, norms, .. }, lanes, _, _| {
                for (index, lane) in lanes.iter_mut().enumerate() {
                    let (steps, weight) = (
                        &swept.loaded.steps,
                        Wide::from(job.data.weight(lane.piece.span.sequence)),
                    );
                    for (row, t) in (steps.start..steps.end.min(lane.len)).enumerate() {
                        let shape = swept.shape;
                        let [top, factor] = norms[row].map(|pack| pack[index]);
                        let norm = Wide::from(factor) * weight;
                        let (alpha, beta) =
                            (shape.row(swept.alpha, row), shape.row(swept.beta, row));
                        let gamma = |state| {
                            let joint =
                                shape.get(alpha, index, state) * shape.get(beta, index, state);
                            joint * Wide::from_parts(1.0, -top) * norm
                        };
                        let is_own = t >= lane.piece.overlap();
                        for &state in self.emissions.iter().filter(|_| is_own) {
                            count_one(
                                job,
                                lane,
                                (t, state),
                                gamma(state),
                                &mut totals.emissions[state],
                            );
                        }
                        for &state in &self.rows {
                            let gamma = gamma(state);
                            if t + 1 < lane.len && gamma > 0.0 {
                                let onward =
                                    |to| shape.get(shape.row(swept.onward, row + 1), index, to);
                                let terms = chain
                                    .transitions
                                    .row(state)
                                    .map(|(to, &p)| Wide::from(p) * onward(to));
                                let share = gamma / terms.clone().sum::<Wide>();
                                let counts = &mut totals.transitions[chain.transitions.span(state)];
                                counts
                                    .iter_mut()
                                    .zip(terms)
                                    .for_each(|(count, term)| count.add_product(&share, &term));
                            } else if lane.piece.given_beta().is_none() {
                                totals.end[state] += gamma;
                            }
                        }
                    }
                }
            },
        );
    }

    /// Replaces the plain counts of these states by their wide ones.
    pub(crate) fn mend(&self, chain: &Chain<f64>, totals: &mut Totals<f64>, mut wide: Totals<f64>) {
        for &state in &self.rows {
            let edges = chain.transitions.span(state);
            totals.transitions[edges.clone()].copy_from_slice(&wide.transitions[edges]);
            totals.end[state] = wide.end[state];
        }
        for &state in &self.emissions {
            totals.emissions[state] = std::mem::take(&mut wide.emissions[state]);
        }
    }
}

fn has_starved_part(tally: &Tally<f64>) -> bool {
    tally.parts.iter().any(|part| part.total < STARVED || has_starved_part(part))
}

impl Chain<f64> {
    /// The first step at which each state can be reached, or `usize::MAX`.
    fn first_steps(&self) -> Vec<usize> {
        let mut steps: Vec<usize> =
            self.start.iter().map(|&p| if p > 0.0 { 0 } else { usize::MAX }).collect();
        let mut frontier: VecDeque<usize> =
            (0..self.states()).filter(|&state| steps[state] == 0).collect();
        while let Some(from) = frontier.pop_front() {
            for (to, _) in self.transitions.row(from).filter(|(_, p)| **p > 0.0) {
                if steps[to] == usize::MAX {
                    steps[to] = steps[from] + 1;
                    frontier.push_back(to);
                }
            }
        }
        steps
    }
}
