//! SQUAREM (Varadhan and Roland, 2008): a leap along the course of two updates.
//!
//! ```text
//! r = θ₁ − θ₀    v = θ₂ − 2θ₁ + θ₀    θ′ = θ₀ + 2αr + α²v    α = |r| / |v|
//! ```
//!
//! The two lengths are measured on the expected counts, which have no units, and probabilities
//! move by their logarithms.

use super::blocks::Block;
use super::run::{Run, Scored};
use crate::emission::Emission;
use crate::engine::Number;
use crate::model::{Hmm, States};
use crate::number::Real;

/// The factor by which the limit on α grows after a leap that gains, and shrinks after a loss.
const GROWTH: f64 = 4.0;

/// The most that one leap changes the logarithm of a probability, so that none is lost for good.
const LOG_REACH: f64 = 8.0;

/// The change in the logarithm of a Student's t's freedom that is tried first.
const FIRST_STRIDE: f64 = 0.125;

/// With this much freedom a Student's t is normal to within the default tolerance.
const MOST_FREEDOM: f64 = 1e10;

pub(super) struct Squarem<T> {
    course: Vec<Waypoint<T>>,
    longest: f64,
    /// For each block that creeps, the last change that was tried in its logarithm.
    strides: Vec<f64>,
}

struct Waypoint<T> {
    blocks: Vec<Block<T>>,
    /// The square roots of the counts, on which sampling error is about the same for all.
    position: Vec<f64>,
}

impl<T: Number> Squarem<T> {
    pub(super) fn new() -> Self {
        Self { course: Vec::new(), longest: GROWTH, strides: Vec::new() }
    }

    /// Notes a model. At each third it leaps, updates once, and gives the result if it is better.
    pub(super) fn leap<E: Emission<Number = T>, S: States>(
        &mut self,
        run: &mut Run<'_, E, S>,
        now: &Scored<E, S>,
    ) -> Option<Scored<E, S>> {
        let totals = &now.totals;
        let counts = totals.transitions.iter().chain(&totals.start);
        let position = counts.map(|count| T::narrow(count).to_f64().sqrt()).collect();
        self.course.push(Waypoint { blocks: now.model.blocks(), position });
        if self.course.len() < 3 {
            return None;
        }
        let course = std::mem::take(&mut self.course);
        let leap = self.along(&course, run, now);
        self.stride(&course, run, leap.as_ref().unwrap_or(now)).or(leap)
    }

    /// Degrees of freedom grow by less than 1 in an update, though they may be bound for infinity.
    /// So they also move by factors, which grow while that gains and shrink when it does not.
    fn stride<E: Emission<Number = T>, S: States>(
        &mut self,
        course: &[Waypoint<T>],
        run: &mut Run<'_, E, S>,
        now: &Scored<E, S>,
    ) -> Option<Scored<E, S>> {
        let mut blocks =
            course[2].blocks.iter().any(|block| block.creeps).then(|| now.model.blocks())?;
        self.strides.resize(blocks.len(), FIRST_STRIDE);
        for (index, (block, stride)) in blocks.iter_mut().zip(&mut self.strides).enumerate() {
            let value = |update: usize| course[update].blocks[index].values[0].to_f64();
            if block.creeps && !block.frozen[0] && value(2) != value(0) {
                // The direction of a change below this is rounding error.
                let (change, noise) = (value(2) - value(1), 1e-14 * value(2) * value(2));
                let turned = change * stride.signum() < -noise;
                *stride = if turned { *stride / -GROWTH } else { (*stride * 2.0).clamp(-2.0, 2.0) };
                let freedom = block.values[0].to_f64();
                block.values[0] =
                    T::from_f64((freedom * stride.exp()).min(freedom.max(MOST_FREEDOM)));
            }
        }
        let better = landed(&now.model.with_blocks(blocks).ok()?, run, now);
        if better.is_none() {
            self.strides.iter_mut().for_each(|stride| *stride /= GROWTH);
        }
        better
    }

    fn along<E: Emission<Number = T>, S: States>(
        &mut self,
        course: &[Waypoint<T>],
        run: &mut Run<'_, E, S>,
        now: &Scored<E, S>,
    ) -> Option<Scored<E, S>> {
        let length = step_length(course).min(self.longest);
        let leap = landed(&valid_proposal(&now.model, course, length)?, run, now);
        self.longest = match leap {
            Some(_) => self.longest.max(length * GROWTH),
            None => (length / GROWTH).max(2.0),
        };
        leap
    }
}

/// One update from a proposal, if that is no lower than `now`.
fn landed<E: Emission, S: States>(
    proposal: &Hmm<E, S>,
    run: &mut Run<'_, E, S>,
    now: &Scored<E, S>,
) -> Option<Scored<E, S>> {
    let landing = run.scored(run.settings.tied(proposal).ok()?, now.idle.clone()).ok()?;
    run.updated(landing, 1).ok().filter(|leap| leap.row.height() >= now.row.height())
}

fn step_length<T>(course: &[Waypoint<T>]) -> f64 {
    let (mut r, mut v) = (0.0, 0.0);
    for (index, x0) in course[0].position.iter().enumerate() {
        let (x1, x2) = (course[1].position[index], course[2].position[index]);
        r += (x1 - x0).powi(2);
        v += ((x2 - x1) - (x1 - x0)).powi(2);
    }
    if r > 0.0 { (r / v).sqrt() } else { 1.0 }
}

/// The leap of this length, or a shorter one where a family refuses it. A length of 1 is no leap.
fn valid_proposal<E: Emission, S: States>(
    model: &Hmm<E, S>,
    course: &[Waypoint<E::Number>],
    length: f64,
) -> Option<Hmm<E, S>> {
    let lengths = std::iter::successors(Some(length), |length| Some((length + 1.0) / 2.0));
    lengths.take_while(|&length| length > 1.1).find_map(|length| {
        let along = |index| [0, 1, 2].map(|update| &course[update].blocks[index]);
        let blocks = (0..course[0].blocks.len()).map(|index| extrapolated(along(index), length));
        model.with_blocks(blocks.collect()).ok()
    })
}

fn extrapolated<T: Real>(course: [&Block<T>; 3], length: f64) -> Block<T> {
    // θ′ − θ₂, which is exactly 0 for a value that does not move.
    let shift = |[x0, x1, x2]: [f64; 3]| {
        let (r, v) = (x1 - x0, (x2 - x1) - (x1 - x0));
        2.0 * (length - 1.0) * r + (length * length - 1.0) * v
    };
    let mut block = course[2].clone();
    if course.iter().all(|own| own.values == block.values) {
        return block;
    }
    let entries = (0..block.values.len()).map(|k| course.map(|block| block.values[k].to_f64()));
    if block.sums_to_one() {
        let weight = |p: [f64; 3]| match p.contains(&0.0) {
            true => p[2],
            false => p[2] * shift(p.map(f64::ln)).clamp(-LOG_REACH, LOG_REACH).exp(),
        };
        let weights: Vec<_> = entries.map(|p| T::from_f64(weight(p)).widen()).collect();
        block.values = block.clone().likeliest(&weights);
    } else {
        block.values = entries.map(|x| T::from_f64(x[2] + shift(x))).collect();
    }
    block
}
