//! The tables that a call hands to its user, and the memory that they share.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex};

use memmap2::MmapMut;

use super::floats::{Buffer, LARGE_PAGE, OWN_PAGES};

/// The most bytes that are kept for a later call.
const MOST_SPARE: usize = 128 << 20;

/// The pages that were dropped last. Clearing fresh ones would be up to a third of a call's time.
static SPARE: Mutex<Option<MmapMut>> = Mutex::new(None);

pub(crate) struct Shared(Buffer);

impl Shared {
    /// Floats with any contents, or nothing if the memory is not to be had.
    pub(crate) fn new(len: usize) -> Option<Self> {
        let bytes = len.checked_mul(size_of::<f64>())?;
        let spare = if bytes >= OWN_PAGES {
            SPARE.lock().ok().and_then(|mut spare| spare.take())
        } else {
            None
        };
        // A small table must not hold on to many pages.
        let fitting = bytes..=bytes.saturating_add(bytes / 4 + LARGE_PAGE);
        match spare.filter(|pages| fitting.contains(&pages.len())) {
            Some(pages) => Some(Self(Buffer::Pages(pages, len))),
            None => Buffer::zeroed(len).map(Self),
        }
    }

    pub(crate) fn floats_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Buffer::Pages(pages, _) = std::mem::replace(&mut self.0, Buffer::Heap(Vec::new()))
            && pages.len() <= MOST_SPARE
        {
            // The pages that it replaces are unmapped once the lock is free.
            drop(SPARE.lock().map(|mut spare| spare.replace(pages)));
        }
    }
}

/// A table of floats. Those of one batch share their memory, which lives as long as any of them.
#[derive(Clone)]
pub struct Floats {
    pub(crate) buffer: Arc<Shared>,
    pub(crate) range: Range<usize>,
}

impl Deref for Floats {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.buffer.0[self.range.clone()]
    }
}

impl fmt::Debug for Floats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
