//! The textbook recursions, unscaled, sharing no code with the library's.
//!
//! They only add and multiply positive numbers of unlimited range, so a result is off by no more
//! than its count of roundings. Densities and estimates, which can cancel, come from big floats.

use hmm::number::{Field, Ordered, Semiring};
use hmm::{ErrorKind, Kept, Wide};

use crate::chain::Chain;
use crate::figure::Figure;
use crate::random::Random;
use crate::scene::{Densities, Estimator, MISSING};
use crate::sequences::Run;

#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub chain: &'a Chain,
    pub densities: &'a Densities,
    pub nudged_densities: Option<&'a Densities>,
    pub estimator: &'a Estimator<'a>,
    pub runs: &'a [Run],
}

pub struct Solution {
    pub sequences: Vec<Result<Solved, Refusal>>,
    /// From the sequences that were not refused. There is none if they have no observation.
    pub update: Option<Update>,
}

/// The kind of error, and its step.
pub type Refusal = (ErrorKind, Option<usize>);

pub struct Solved {
    pub log_likelihood: [Figure; 1],
    pub best: [Figure; 1],
    pub gamma: Vec<Figure>,
}

pub struct Update {
    /// In the order of [`Trained`](crate::answers::Trained).
    pub figures: Vec<Figure>,
    pub kept: Vec<Kept>,
    /// The least [`room_to_collapse`](crate::figure::room_to_collapse).
    pub room: f64,
    /// Whether every state has figures, which one that collapsed in big numbers has not.
    pub is_whole: bool,
}

struct Counts {
    /// With their weights.
    log_likelihoods: Vec<(f64, Figure)>,
    start: Vec<Wide>,
    /// Laid out as the chain's rows.
    rows: Vec<Vec<Wide>>,
    /// For each state and value.
    values: Vec<Vec<Wide>>,
}

fn sum(values: &[Wide]) -> Wide {
    values.iter().fold(Wide::ZERO, |total, value| total.plus(value))
}

fn larger(a: &Wide, b: &Wide) -> Wide {
    if a.compare(b).is_lt() { *b } else { *a }
}

fn products(a: &[Wide], b: &[Wide]) -> Vec<Wide> {
    a.iter().zip(b).map(|(a, b)| a.times(b)).collect()
}

fn shares(values: &[Wide]) -> Option<Vec<f64>> {
    let total = sum(values);
    (total != Wide::ZERO).then(|| values.iter().map(|own| own.over(&total).to_f64()).collect())
}

impl Oracle<'_> {
    /// Given a generator, the estimates start from input that is an ulp away.
    pub fn solve(&self, nudge: Option<&mut Random>) -> Solution {
        let zeros = |len: usize| vec![Wide::ZERO; len];
        let states = self.chain.states();
        let mut counts = Counts {
            log_likelihoods: Vec::new(),
            start: zeros(states),
            rows: vec![zeros(states + 2); states],
            values: vec![zeros(self.densities.len()); states],
        };
        let sequences = self.runs.iter().map(|run| self.sequence(run, &mut counts)).collect();
        Solution { sequences, update: self.update(counts, nudge) }
    }

    /// The log-probability of a valid run together with a path.
    pub fn score(&self, run: &Run, path: &[usize]) -> f64 {
        let ends = path.first().zip(path.last());
        let ends = ends.into_iter().flat_map(|(&i, &j)| [self.chain.start[i], self.chain.last(j)]);
        let moves = path.windows(2).map(|pair| self.chain.rows[pair[0]][pair[1]]);
        let emitted = self.weights(run).unwrap().into_iter().zip(path).map(|(row, &i)| row[i]);
        let factors = ends.chain(moves).map(Wide::from).chain(emitted);
        factors.fold(Wide::ONE, |product, factor| product.times(&factor)).ln()
    }

    fn weights(&self, run: &Run) -> Result<Vec<Vec<Wide>>, Refusal> {
        let row = |step: usize| {
            let row = self.densities[run.values[step]].clone();
            let mut row = row.ok_or((ErrorKind::Observation, Some(step)))?;
            if let Some(known) = run.labels[step] {
                (0..row.len()).filter(|&i| i != known).for_each(|i| row[i] = Wide::ZERO);
            }
            Ok(row)
        };
        (0..run.values.len()).map(row).collect()
    }

    fn sequence(&self, run: &Run, counts: &mut Counts) -> Result<Solved, Refusal> {
        let (chain, weights) = (self.chain, self.weights(run)?);
        let edges: Vec<_> = chain.edges().map(|(i, j, p)| (i, j, Wide::from(p))).collect();
        let last: Vec<Wide> = (0..chain.states()).map(|i| chain.last(i).into()).collect();
        let sweep = |add: fn(&Wide, &Wide) -> Wide| {
            let mut prior: Vec<Wide> = chain.start.iter().map(|&p| p.into()).collect();
            let step = |weights: &Vec<Wide>| {
                let alpha = products(&prior, weights);
                prior.fill(Wide::ZERO);
                edges.iter().for_each(|(i, j, p)| prior[*j] = add(&prior[*j], &alpha[*i].times(p)));
                alpha
            };
            let table: Vec<_> = weights.iter().map(step).collect();
            let empty = Wide::from(f64::from(!chain.has_end));
            let total = |alpha: &Vec<Wide>| {
                products(alpha, &last).iter().fold(Wide::ZERO, |total, own| add(&total, own))
            };
            (table.last().map_or(empty, total), table)
        };
        let ((likelihood, alpha), (best, _)) = (sweep(Wide::plus), sweep(larger));
        if likelihood == Wide::ZERO {
            let dead = alpha.iter().position(|row| sum(row) == Wide::ZERO);
            return Err((ErrorKind::Impossible, dead));
        }

        let log_likelihood = Figure::logarithm("log-likelihood", likelihood.ln());
        counts.log_likelihoods.push((run.weight, log_likelihood));
        let scale = Wide::from(run.weight).over(&likelihood);
        let (mut beta, mut gamma) = (last.clone(), Vec::new());
        for step in (0..alpha.len()).rev() {
            let joint = products(&alpha[step], &beta);
            for (i, joint) in joint.iter().enumerate() {
                counts.values[i][run.values[step]].add_product(joint, &scale);
                if step == 0 {
                    counts.start[i].add_product(joint, &scale);
                }
                if step + 1 == alpha.len() && chain.has_end {
                    counts.rows[i][chain.states()].add_product(joint, &scale);
                }
            }
            gamma.push(shares(&joint).unwrap());
            let Some(before) = step.checked_sub(1) else { break };
            let onward = products(&weights[step], &beta);
            let arrived: Vec<_> = alpha[before].iter().map(|alpha| alpha.times(&scale)).collect();
            beta.fill(Wide::ZERO);
            for (i, j, p) in &edges {
                let rest = p.times(&onward[*j]);
                beta[*i] = beta[*i].plus(&rest);
                counts.rows[*i][*j].add_product(&arrived[*i], &rest);
            }
        }
        let gamma = gamma.into_iter().rev().flatten();
        Ok(Solved {
            log_likelihood: [log_likelihood],
            best: [Figure::logarithm("Viterbi score", best.ln())],
            gamma: gamma.map(|p| Figure::probability("posterior", p)).collect(),
        })
    }

    fn update(&self, counts: Counts, mut nudge: Option<&mut Random>) -> Option<Update> {
        let seen = Vec::from_iter(counts.values.iter().map(|own| sum(&own[MISSING + 1..])));
        let observations = Some(sum(&seen)).filter(|&all| all != Wide::ZERO)?;
        let is_idle = |count: Wide| count < observations * Wide::from(1e-18);
        let (mut chain, mut emissions) = (shares(&counts.start)?, Vec::new());
        let (mut kept, mut room, mut is_whole) = (Vec::new(), f64::INFINITY, true);
        for (state, old) in self.chain.rows.iter().enumerate() {
            let row = shares(&counts.rows[state]).filter(|_| !is_idle(sum(&counts.rows[state])));
            kept.extend(row.is_none().then_some(Kept::Row(state)));
            kept.extend(is_idle(seen[state]).then_some(Kept::Emission(state)));
            chain.extend(row.as_ref().unwrap_or(old));
            let (figures, own_room) =
                (self.estimator)(state, &counts.values[state], observations, nudge.as_deref_mut());
            (room, is_whole) = (room.min(own_room), is_whole && !figures.is_empty());
            emissions.extend(figures);
        }
        let mut figures =
            vec![Figure::weighted_sum("training log-likelihood", &counts.log_likelihoods)];
        figures.extend(chain.into_iter().map(|p| Figure::probability("updated chain", p)));
        figures.extend(emissions);
        Some(Update { figures, kept, room, is_whole })
    }
}
