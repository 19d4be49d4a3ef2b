//! Pieces into jobs, and jobs onto threads.

use std::cmp::Reverse;
use std::ops::Range;

use crate::engine::Source;
use crate::engine::vector::pack::LANES;
use crate::engine::vector::passes::Job;
use crate::engine::vector::piece::{Lane, Piece};
use crate::engine::vector::shape::{Layout, Paths};
use crate::engine::vector::{Span, VectorEngine};
use crate::threads;

/// Pieces are sorted by length this many at a time, so that a job's data lie near each other.
const WINDOW: usize = 2048;

/// Less work than this, in nanoseconds, is not worth a task of its own.
const GRAIN: f64 = 60_000.0;

/// A batch, with the engine and the kind of path that it is to be run for.
#[derive(Clone, Copy)]
pub(crate) struct Schedule<'a> {
    pub(crate) engine: &'a VectorEngine,
    pub(crate) data: &'a dyn Source<f64>,
    pub(crate) paths: Paths,
}

/// Where a job's lanes end among all the lanes, and the work up to and including it.
struct Mark {
    layout: Layout,
    end: usize,
    work: f64,
}

impl<'a> Schedule<'a> {
    #[inline]
    pub(crate) fn job(self, layout: Layout) -> Job<'a> {
        let (engine, paths) = (self.engine, self.paths);
        Job {
            data: self.data,
            kernel: self.data.kernel(),
            shape: engine.shape(layout, paths),
            chain: engine.prepared(layout, paths),
            next: &[],
            notes: 0,
        }
    }

    /// Runs `work` on every lane that has steps. Each task gathers into its own `empty()`, which
    /// costs `overhead` nanoseconds to make and `merge`.
    pub(crate) fn gather<'l, Sum: Send>(
        self,
        mut lanes: Vec<Lane<'l>>,
        (empty, merge, overhead): (impl Fn() -> Sum + Sync, impl Fn(&mut Sum, Sum) + Sync, f64),
        work: impl Fn(&mut Sum, &Job<'_>, &mut [Lane<'l>]) + Sync,
    ) -> Sum {
        lanes.retain(|lane| lane.len > 0 && !lane.piece.is_done);
        let marks = self.marks(&mut lanes);
        let total = marks.last().map_or(0.0, |mark| mark.work);
        let task = |jobs: Range<usize>, mut lanes: &mut [Lane<'l>]| {
            let mut sum = empty();
            for index in jobs {
                let len =
                    marks[index].end - index.checked_sub(1).map_or(0, |before| marks[before].end);
                let job = lanes.split_off_mut(..len).unwrap_or_default();
                let mut next = [Span::default(); LANES];
                let count = next
                    .iter_mut()
                    .zip(&*lanes)
                    .map(|(span, lane)| *span = lane.piece.span)
                    .count();
                work(&mut sum, &Job { next: &next[..count], ..self.job(marks[index].layout) }, job);
            }
            sum
        };
        halve(
            &marks,
            0..marks.len(),
            &mut lanes,
            GRAIN.max(overhead).max(total / 256.0),
            &task,
            &merge,
        )
    }

    /// Runs `work` on every lane that has steps.
    pub(crate) fn run<'l>(
        self,
        lanes: Vec<Lane<'l>>,
        work: impl Fn(&Job<'_>, &mut [Lane<'l>]) + Sync,
    ) {
        self.gather(lanes, (|| (), |(): &mut (), ()| (), 0.0), |(), job, lanes| work(job, lanes));
    }

    /// Runs `work` on pieces that have no output.
    pub(crate) fn sweep(self, pieces: &mut [Piece], work: fn(&Job<'_>, &mut [Lane<'_>])) {
        self.run(pieces.iter_mut().map(Lane::new).collect(), work);
    }

    /// Sorts the lanes and groups them into jobs: eight at a time, unless running the longest on
    /// its own is quicker.
    fn marks(self, lanes: &mut [Lane<'_>]) -> Vec<Mark> {
        let (together, alone) = (self.step_cost(Layout::Lanes), self.step_cost(Layout::Single));
        let (mut marks, mut end, mut work) = (Vec::with_capacity(lanes.len() / LANES + 1), 0, 0.0);
        for window in lanes.chunks_mut(WINDOW) {
            window.sort_unstable_by_key(|lane| Reverse(lane.len));
            let mut rest = &*window;
            while let Some(longest) = rest.first().map(|lane| lane.len as f64) {
                let group = &rest[..rest.len().min(LANES)];
                let steps = group.iter().map(|lane| lane.len).sum::<usize>() as f64;
                let (layout, len, cost) =
                    match group.len() > 1 && longest * together < steps * alone {
                        true => (Layout::Lanes, group.len(), together),
                        false => (Layout::Single, 1, alone),
                    };
                (rest, end, work) = (&rest[len..], end + len, work + longest * cost);
                marks.push(Mark { layout, end, work });
            }
        }
        marks
    }
}

/// Splits `jobs` in two of like work until each part is one task, and merges in that order.
fn halve<L: Send, Sum: Send>(
    marks: &[Mark],
    jobs: Range<usize>,
    lanes: &mut [L],
    grain: f64,
    task: &(dyn Fn(Range<usize>, &mut [L]) -> Sum + Sync),
    merge: &(dyn Fn(&mut Sum, Sum) + Sync),
) -> Sum {
    let (first_lane, before) =
        jobs.start.checked_sub(1).map_or((0, 0.0), |last| (marks[last].end, marks[last].work));
    if jobs.len() < 2 || marks[jobs.end - 1].work - before < 2.0 * grain {
        return task(jobs, lanes);
    }
    let half = (before + marks[jobs.end - 1].work) / 2.0;
    let past = (jobs.start + marks[jobs.clone()].partition_point(|mark| mark.work < half))
        .min(jobs.end - 2);
    let nearer_before = past > jobs.start && half - marks[past - 1].work < marks[past].work - half;
    let middle = if nearer_before { past } else { past + 1 };
    let (left, right) = lanes.split_at_mut(marks[middle - 1].end - first_lane);
    let (mut sum, other) = threads::join(
        true,
        || halve(marks, jobs.start..middle, left, grain, task, merge),
        || halve(marks, middle..jobs.end, right, grain, task, merge),
    );
    merge(&mut sum, other);
    sum
}
