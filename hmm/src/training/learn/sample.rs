//! A bounded sample of the data, as points without units.

use std::borrow::Borrow;
use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::Generator;
use crate::emission::{Label, Observation, Sequence, Step};

/// About the most steps in a sample, and the most numbers in all their coordinates.
const STEPS: usize = 1 << 16;
const NUMBERS: usize = 1 << 21;

/// Longer data are sampled in pieces of at most this many steps.
const PIECE: usize = 1 << 11;

/// The dimensions of the random point that stands for a symbol.
const SYMBOL_DIMENSIONS: usize = 8;

/// Runs of steps that are not missing.
pub(super) struct Sample {
    pub(super) steps: Vec<Place>,
    /// The runs, as ranges of `steps`.
    pub(super) pieces: Vec<Range<usize>>,
    symbols: Vec<usize>,
    scores: Points,
    ranks: Points,
}

pub(super) struct Place {
    pub(super) sequence: usize,
    pub(super) step: usize,
    /// How far through its sequence it is, from 0 to 1.
    pub(super) progress: f64,
    pub(super) label: Option<usize>,
}

/// Points of one size, one after another.
#[derive(Clone, Default)]
pub(super) struct Points {
    pub(super) dimensions: usize,
    pub(super) values: Vec<f64>,
}

impl Points {
    pub(super) fn len(&self) -> usize {
        self.values.len() / self.dimensions
    }

    pub(super) fn get(&self, index: usize) -> &[f64] {
        &self.values[index * self.dimensions..][..self.dimensions]
    }

    pub(super) fn select(&self, indices: impl Iterator<Item = usize>) -> Self {
        Self { values: indices.flat_map(|index| self.get(index)).copied().collect(), ..*self }
    }

    /// Replaces each dimension's values by what `each` makes of them.
    pub(super) fn map_columns(&self, each: impl Fn(Vec<f64>) -> Vec<f64>) -> Self {
        let mut mapped = self.clone();
        for dimension in 0..self.dimensions {
            let column = self.values.iter().skip(dimension).step_by(self.dimensions);
            let cells = mapped.values.iter_mut().skip(dimension).step_by(self.dimensions);
            cells.zip(each(column.copied().collect())).for_each(|(cell, value)| *cell = value);
        }
        mapped
    }
}

impl Sample {
    pub(super) fn new<O: Observation + ?Sized, S: Label>(
        sequences: &[impl Sequence<Step: Step<O, S>>],
    ) -> Self {
        let (mut symbols, mut coordinates) = (Vec::new(), Vec::new());
        let observed = sequences.iter().flat_map(Sequence::steps).filter_map(Step::observation);
        let sizes = observed.take(STEPS).map(|x| point(x.borrow(), 0).len());
        let dimensions = sizes.max().unwrap_or(1);
        let (steps, pieces) = choose(sequences, STEPS.min(NUMBERS / dimensions).max(PIECE));
        for (index, place) in steps.iter().enumerate() {
            if let Some(x) = sequences[place.sequence].steps()[place.step].observation() {
                symbols.extend(x.borrow().symbol());
                // A tuple that lacks a whole vector is short, and counts as missing.
                let point = Some(point(x.borrow(), index)).filter(|x| x.len() == dimensions);
                coordinates.extend(point.unwrap_or_else(|| vec![f64::NAN; dimensions]));
            }
        }
        let raw = Points { dimensions, values: coordinates };
        let ranks = raw.map_columns(|column| standardised(ranked(column)));
        Self { steps, pieces, symbols, scores: raw.map_columns(standardised), ranks }
    }

    pub(super) fn dimensions(&self) -> usize {
        self.scores.dimensions
    }

    /// Each step's standard scores.
    pub(super) fn scores(&self) -> &Points {
        &self.scores
    }

    pub(super) fn has_symbols(&self) -> bool {
        self.symbols.len() == self.steps.len()
    }

    /// A point for each step: its standard scores, or else its ranks, which outliers cannot
    /// stretch. Each symbol stands at a random point, so means of points tell frequencies apart.
    pub(super) fn points(&self, by_rank: bool, rng: &mut Generator) -> Points {
        if !self.has_symbols() {
            return if by_rank { &self.ranks } else { &self.scores }.clone();
        }
        let count = self.symbols.iter().max().map_or(0, |highest| highest + 1);
        let values = (0..count * SYMBOL_DIMENSIONS).map(|_| rng.random()).collect();
        Points { dimensions: SYMBOL_DIMENSIONS, values }.select(self.symbols.iter().copied())
    }
}

/// An observation's coordinates. One that has none is told from others by its `place` alone.
pub(super) fn point(observation: &(impl Observation + ?Sized), place: usize) -> Vec<f64> {
    let mut point = Vec::new();
    observation.coordinates(&mut point);
    if point.is_empty() { vec![place as f64] } else { point }
}

/// Every observed step or, if there are more than `most`, random pieces of about that many.
fn choose<O: ?Sized, S: Label>(
    sequences: &[impl Sequence<Step: Step<O, S>>],
    most: usize,
) -> (Vec<Place>, Vec<Range<usize>>) {
    let counted = || sequences.iter().enumerate().filter(|(_, sequence)| sequence.weight() > 0.0);
    let all = counted().flat_map(|(_, sequence)| sequence.steps());
    let share = most as f64 / all.filter(|step| step.observation().is_some()).count() as f64;
    let (mut places, mut pieces, mut rng) = (Vec::new(), Vec::new(), Generator::seed_from_u64(0));
    for (index, sequence) in counted() {
        let steps = sequence.steps();
        let length = if share < 1.0 { PIECE } else { steps.len().max(1) };
        for start in (0..steps.len()).step_by(length) {
            let first = places.len();
            if first > 0 && rng.random::<f64>() >= share {
                continue;
            }
            let piece = steps.iter().enumerate().skip(start).take(length);
            places.extend(piece.filter(|(_, x)| x.observation().is_some()).map(|(step, x)| {
                Place {
                    sequence: index,
                    step,
                    progress: (step as f64 + 0.5) / steps.len() as f64,
                    label: x.state().map(Label::index),
                }
            }));
            pieces.extend(Some(first..places.len()).filter(|piece| !piece.is_empty()));
        }
    }
    (places, pieces)
}

/// Values of mean 0 and variance 1, with 0 for those that are missing.
pub(super) fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let known = |values: &[f64]| Vec::from_iter(values.iter().copied().filter(|x| x.is_finite()));
    let mean = |values: Vec<f64>| values.iter().map(|x| x / values.len() as f64).sum::<f64>();
    let origin = known(&values).first().copied().unwrap_or(0.0);
    // Squares of the values as they are could overflow or underflow.
    let unit = known(&values).iter().fold(0.0, |most: f64, x| most.max((x - origin).abs()));
    values.iter_mut().for_each(|x| *x = (*x - origin) / unit);
    let centre = mean(known(&values));
    let deviation = mean(known(&values).iter().map(|x| (x - centre).powi(2)).collect()).sqrt();
    let scores = values.iter().map(|x| (x - centre) / deviation);
    scores.map(|score| if score.is_finite() { score } else { 0.0 }).collect()
}

fn ranked(values: Vec<f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|x| !x.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let rank = |x: f64| sorted.partition_point(|y| *y < x) + sorted.partition_point(|y| *y <= x);
    values.into_iter().map(|x| if x.is_nan() { x } else { rank(x) as f64 }).collect()
}
