//! The three problems, put together from plans and passes.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::algebra::Direction;
use super::cursor::Cursor;
use super::outcome::probability;
use super::pack::LANES;
use super::passes::{Counter, decode, score, write_posteriors};
use super::piece::{Lane, Piece};
use super::prepared::Prepared;
use super::schedule::{Needs, Schedule};
use super::shape::{Layout, Paths, Shape};
use super::tables::{Floats, Shared};
use super::{InstructionSet, Kernel, Span};
use crate::engine::{
    Chain, Decoded, Density, Engine, Probability, ScalarEngine, Shares, Source, Totals,
};

use crate::Result;
use crate::limits::{self};
use crate::number::Wide;
use crate::threads;

/// Tables of γ share a buffer until it holds this many floats.
const SHARED_FLOATS: usize = 32 << 20;

/// More than what a plan and its jobs hold for each sequence.
const PLAN_BYTES: usize = 256;

/// A best path whose logarithm in base 2 is below this has met an outlier that could round scores.
const VAST_SCORE: f64 = -1e13;

/// Runs `f64` in vector lanes, and on threads where the work repays them.
pub struct VectorEngine {
    pub(crate) chain: Arc<Chain<f64>>,
    pub(crate) instructions: InstructionSet,
    /// The number of transitions that are not zero.
    pub(crate) edges: usize,
    /// For each layout, and each kind of path.
    prepared: [[OnceLock<Prepared>; 2]; 2],
    barriers: OnceLock<Vec<usize>>,
    scalar: OnceLock<ScalarEngine<f64>>,
}

impl VectorEngine {
    #[inline]
    pub(crate) fn shape(&self, layout: Layout, paths: Paths) -> Shape {
        Shape {
            instructions: self.instructions,
            layout,
            paths,
            plain: false,
            states: self.chain.states(),
        }
    }

    #[inline]
    pub(crate) fn prepared(&self, layout: Layout, paths: Paths) -> &Prepared {
        self.prepared[layout as usize][paths as usize].get_or_init(|| {
            Prepared::new(self.chain.clone(), self.shape(layout, paths), self.edges)
        })
    }

    pub(crate) fn barriers(&self) -> &[usize] {
        self.barriers.get_or_init(|| self.chain.barriers())
    }

    fn has_dead_ends(&self) -> bool {
        let is_barred = self.chain.start.contains(&0.0) || self.chain.last_beta().contains(&0.0);
        is_barred || self.edges < self.chain.states().pow(2)
    }

    fn schedule<'a>(&'a self, data: &'a dyn Source<f64>, paths: Paths) -> Schedule<'a> {
        Schedule { engine: self, data, paths }
    }

    /// The expected counts of some whole sequences.
    fn count(
        &self,
        data: &dyn Source<f64>,
        spans: impl Iterator<Item = Span> + Clone,
    ) -> Result<Counted> {
        let (schedule, chain, kernel) =
            (self.schedule(data, Paths::All), &*self.chain, data.kernel());
        let weights =
            spans.clone().filter(|span| span.len > 0).map(|span| data.weight(span.sequence));
        let heaviest = weights.fold(f64::MIN_POSITIVE, f64::max);
        let symbols = if let Some(Kernel::Symbols(table)) = kernel { table.symbols } else { 50 };
        let overhead = 8.0 * (self.edges + chain.states() * symbols) as f64;
        let (mut plan, counter) = schedule.solve(spans, Needs::Tables, |pieces| {
            let counters = (|| Counter::new(chain.states()), Counter::merge, overhead);
            let lanes = pieces.iter_mut().map(Lane::new).collect();
            schedule
                .gather(lanes, counters, |counter, job, lanes| counter.count(job, lanes, heaviest))
        });
        let mut log_likelihood = 0.0;
        for pieces in plan.sequences() {
            log_likelihood +=
                data.weight(pieces[0].span.sequence) * self.possible(data, pieces)?.ln();
        }
        let blurred = plan.pieces.iter().filter(|piece| piece.blurred);
        let blurred = Vec::from_iter(blurred.map(|piece| piece.span.sequence));
        if !blurred.is_empty() {
            return Ok(Counted::Blurred(blurred));
        }
        let mut totals = Totals { log_likelihood, ..counter.totals(self, kernel) };
        if heaviest != 1.0 {
            totals.scale(&heaviest.into());
        }
        Ok(Counted::Whole(totals))
    }
}

enum Counted {
    Whole(Totals<f64>),
    /// The sequences that only the scalar engine can count.
    Blurred(Vec<usize>),
}

fn whole(data: &dyn Source<f64>, sequence: usize) -> Span {
    Span { sequence, start: 0, len: data.len(sequence) }
}

fn all(data: &dyn Source<f64>) -> impl Iterator<Item = Span> + Clone {
    (0..data.sequences()).map(|sequence| whole(data, sequence))
}

/// Gives each piece its part of its sequence's output, which has `per_step` entries for each step.
fn share_out<'a, X: bytemuck::Pod>(
    pieces: &'a mut [Piece],
    mut outputs: impl Iterator<Item = &'a mut [X]>,
    per_step: usize,
) -> Vec<Lane<'a>> {
    let mut rest: &mut [X] = &mut [];
    let lane = |piece: &'a mut Piece| {
        if piece.overlap() == 0 {
            rest = outputs.next().unwrap_or_default();
        }
        let own =
            rest.split_off_mut(..(piece.span.len - piece.overlap()) * per_step).unwrap_or_default();
        Lane::with_output(piece, own)
    };
    pieces.iter_mut().map(lane).collect()
}

impl Engine<f64> for VectorEngine {
    type Cursor = Cursor;

    fn new(chain: Arc<Chain<f64>>, instructions: InstructionSet) -> Self {
        let (edges, (prepared, barriers, scalar)) = (chain.edges(), Default::default());
        let engine = Self { chain, instructions, edges, prepared, barriers, scalar };
        if engine.chain.states() <= LANES {
            // So that not even the first small call allocates.
            let prepared = engine.prepared(Layout::Single, Paths::All);
            prepared.matrix(Direction::Forward, false);
            prepared.matrix(Direction::Forward, prepared.allows_plain);
        }
        engine
    }

    fn scalar(&self) -> &ScalarEngine<f64> {
        self.scalar.get_or_init(|| ScalarEngine::new(self.chain.clone(), self.instructions))
    }

    fn likelihood(&self, data: &dyn Source<f64>, sequence: usize) -> Result<Probability<f64>> {
        self.check_room(data, false)?;
        let (schedule, span) = (self.schedule(data, Paths::All), whole(data, sequence));
        if span.len > 0 && schedule.is_never_cut(span) {
            let mut piece = Piece::whole(span);
            score(&schedule.job(Layout::Single), &mut [Lane::new(&mut piece)]);
            return self.total(data, &mut [piece]).map(probability);
        }
        let (mut plan, ()) = schedule
            .solve([span].into_iter(), Needs::Total, |pieces| schedule.sweep(pieces, score));
        self.total(data, &mut plan.pieces).map(probability)
    }

    fn likelihoods(&self, data: &dyn Source<f64>) -> Vec<Result<Probability<f64>>> {
        if let Err(error) = self.check_room(data, false) {
            return vec![Err(error); data.sequences()];
        }
        let schedule = self.schedule(data, Paths::All);
        let (mut plan, ()) =
            schedule.solve(all(data), Needs::Total, |pieces| schedule.sweep(pieces, score));
        let mut likelihoods = Vec::with_capacity(data.sequences());
        likelihoods
            .extend(plan.sequences().map(|pieces| self.total(data, pieces).map(probability)));
        likelihoods
    }

    fn best_paths(&self, data: &dyn Source<f64>) -> Vec<Result<Decoded<f64>>> {
        if let Err(error) = self.check_room(data, false) {
            return vec![Err(error); data.sequences()];
        }
        let schedule = self.schedule(data, Paths::Best);
        let path = |span: Span| {
            limits::table::<usize, _>(span.len, 1, |len| bytemuck::try_zeroed_vec(len).ok())
        };
        let mut paths: Vec<Result<Vec<usize>>> = all(data)
            .map(|span| path(span).map_err(|error| error.in_sequence(span.sequence)))
            .collect();
        let spans: Vec<Span> = all(data).filter(|span| paths[span.sequence].is_ok()).collect();
        let (mut plan, ()) = schedule.solve(spans.iter().copied(), Needs::Tables, |pieces| {
            schedule.run(
                share_out(pieces, paths.iter_mut().flatten().map(|path| &mut path[..]), 1),
                decode,
            );
        });
        let mut sequences = plan.sequences();
        let finish = |path: Result<Vec<usize>>| {
            let (mut states, pieces) = (path?, sequences.next().unwrap_or_default());
            schedule.join_paths(pieces, &mut states);
            let total = self.possible(data, pieces)?;
            // Behind a state that leads nowhere, the best path's scores may have been rounded away.
            let is_lost = total.parts().1 < VAST_SCORE && self.has_dead_ends();
            if is_lost || pieces.iter().any(|piece| piece.blurred) {
                return self.scalar().best_path(data, pieces[0].span.sequence);
            }
            Ok(Decoded { states, probability: probability(total) })
        };
        paths.into_iter().map(finish).collect()
    }

    fn posteriors(&self, data: &dyn Source<f64>) -> Vec<Result<Shares<f64>>> {
        if let Err(error) = self.check_room(data, false) {
            return vec![Err(error); data.sequences()];
        }
        let (schedule, states) = (self.schedule(data, Paths::All), self.chain.states());
        let (spans, mut tables) =
            (all(data).collect::<Vec<_>>(), Vec::with_capacity(data.sequences()));
        let mut rest = &spans[..];
        while !rest.is_empty() {
            let mut steps = rest[0].len;
            let more = rest[1..].iter().take_while(|span| {
                let fits = (steps + span.len).saturating_mul(states) <= SHARED_FLOATS;
                steps += if fits { span.len } else { 0 };
                fits
            });
            let count = 1 + more.count();
            let spans = rest.split_off(..count).unwrap_or_default();
            let mut buffer = match limits::table::<f64, _>(steps, states, Shared::new) {
                Ok(buffer) => buffer,
                Err(error) => {
                    tables.extend(
                        spans.iter().map(|span| Err(error.clone().in_sequence(span.sequence))),
                    );
                    continue;
                }
            };
            let (mut plan, ()) = schedule.solve(spans.iter().copied(), Needs::Tables, |pieces| {
                let mut floats = buffer.floats_mut();
                let outputs = spans
                    .iter()
                    .map(move |span| floats.split_off_mut(..span.len * states).unwrap_or_default());
                schedule.run(share_out(pieces, outputs, states), write_posteriors);
            });
            let (buffer, mut end) = (Arc::new(buffer), 0);
            tables.extend(plan.sequences().zip(spans).map(|(pieces, span)| {
                let range = end..end + span.len * states;
                end = range.end;
                self.possible(data, pieces)?;
                if pieces.iter().any(|piece| piece.blurred) {
                    return self.scalar().gamma(data, span.sequence);
                }
                Ok(Shares::Floats(Floats { buffer: buffer.clone(), range }))
            }));
        }
        tables
    }

    fn totals(&self, data: &dyn Source<f64>) -> Result<Totals<f64>> {
        self.check_room(data, true)?;
        limits::list(data.sequences(), PLAN_BYTES, "plans of the sequences")?;
        // A sequence behind a vast outlier spoils the sums that it shares, so they are taken again.
        let mut apart = BTreeSet::new();
        let mut totals = loop {
            match self.count(data, all(data).filter(|span| !apart.contains(&span.sequence)))? {
                Counted::Whole(totals) => break totals,
                Counted::Blurred(sequences) => apart.extend(sequences),
            }
        };
        let count = |sequence| self.scalar().sequence_totals(data, sequence, false);
        for own in threads::map(true, Vec::from_iter(apart), count) {
            totals.merge(&own?.0);
        }
        Ok(totals)
    }

    fn cursor(&self, alpha: Option<&[Wide]>) -> Cursor {
        Cursor::new(self, alpha)
    }

    #[inline]
    fn advance(&self, cursor: &mut Cursor, densities: &[Density<f64>]) -> Result<bool> {
        cursor.advance(self, densities)
    }

    #[inline]
    fn alpha(&self, cursor: &Cursor, state: usize) -> Wide {
        cursor.alpha(self, state)
    }
}
