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

/// The threads that work can be shared between. Outside any pool it starts rayon's global one,
/// and where the system refuses that, there is only the calling thread.
#[cfg(feature = "threads")]
pub(crate) fn count() -> usize {
    use std::error::Error;
    use std::io::ErrorKind::OutOfMemory;

    /// A thread that starts in the last of the memory aborts on its first allocation.
    const ROOM: u128 = 16 << 20;
    static HAS_GLOBAL_POOL: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let spawn = |thread: rayon_core::ThreadBuilder| match crate::limits::is_available(ROOM) {
            true => std::thread::Builder::new().spawn(|| thread.run()).map(drop),
            false => Err(OutOfMemory.into()),
        };
        // An error with no source says that the program has already started it.
        let started = rayon_core::ThreadPoolBuilder::new().spawn_handler(spawn).build_global();
        started.err().is_none_or(|error| error.source().is_none())
    });
    // Where there are no threads at all, rayon has a fallback of its own.
    match cfg!(target_family = "wasm")
        || rayon_core::current_thread_index().is_some()
        || *HAS_GLOBAL_POOL
    {
        true => rayon_core::current_num_threads(),
        false => 1,
    }
}

#[cfg(not(feature = "threads"))]
pub(crate) fn count() -> usize {
    1
}

fn run_both(parallel: bool, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    #[cfg(feature = "threads")]
    if parallel && count() > 1 {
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
