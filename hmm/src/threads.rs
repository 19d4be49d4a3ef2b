//! Work shared between threads so that the result never depends on how many there are.
//!
//! rayon sees only trait objects, so it is compiled once and not once for each closure.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Runs both closures, at once where threads are available and `parallel` says that it pays.
pub(crate) fn join<A: Send, B: Send>(
    parallel: bool,
    left: impl FnOnce() -> A + Send,
    right: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut left, mut right, mut a, mut b) = (Some(left), Some(right), None, None);
    run_both(parallel, &mut || a = left.take().map(|run| run()), &mut || {
        b = right.take().map(|run| run())
    });
    a.zip(b).expect("both closures have run")
}

/// Maps `items` in order, on several threads where `parallel` says that it pays.
pub(crate) fn map<I: Send, R: Send>(
    parallel: bool,
    items: Vec<I>,
    each: impl Fn(I) -> R + Send + Sync,
) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run_each(parallel, 0..slots.len(), &|index| {
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&each);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

fn run_both(parallel: bool, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    #[cfg(feature = "threads")]
    if parallel && rayon_core::current_num_threads() > 1 {
        rayon_core::join(left, right);
        return;
    }
    let _ = parallel;
    left();
    right();
}

fn run_each(parallel: bool, indices: Range<usize>, each: &(dyn Fn(usize) + Sync)) {
    if indices.len() <= 1 || !parallel {
        return indices.for_each(each);
    }
    let (start, middle, end) = (indices.start, indices.start.midpoint(indices.end), indices.end);
    run_both(true, &mut || run_each(true, start..middle, each), &mut || {
        run_each(true, middle..end, each)
    });
}
