//! Large arrays of floats, which cost more to map than to fill unless their pages are large.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use super::pack::{LANES, Pack};
use crate::{Result, limits};

pub(super) const LARGE_PAGE: usize = 2 << 20;

/// From this many bytes, a buffer has pages of its own.
pub(super) const OWN_PAGES: usize = LARGE_PAGE / 4;

/// A thread keeps scratch space of up to this many floats for its next job.
const KEPT_SCRATCH: usize = 8 << 20;

/// Each thread has this many packs of scratch space from the start, so small calls never allocate.
const SMALL_SCRATCH: usize = 256;

/// Zeroed floats.
pub(crate) enum Buffer {
    Heap(Vec<f64>),
    Pages(MmapMut, usize),
}

impl Buffer {
    /// Nothing if the memory is not to be had.
    pub(crate) fn zeroed(len: usize) -> Option<Self> {
        let bytes = len.checked_mul(size_of::<f64>())?;
        if cfg!(target_os = "linux") && bytes >= OWN_PAGES {
            let pages = MmapMut::map_anon(bytes.checked_next_multiple_of(LARGE_PAGE)?).ok()?;
            // Only speed depends on whether the advice is taken.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            return Some(Self::Pages(pages, len));
        }
        bytemuck::try_zeroed_vec(len).ok().map(Self::Heap)
    }

    /// Zeroed space for `len` packs, where the size is the model's and not the data's.
    pub(crate) fn for_packs(len: usize) -> Self {
        let floats = (len + 1) * LANES;
        Self::zeroed(floats).unwrap_or_else(|| Self::Heap(vec![0.0; floats]))
    }

    /// The floats from the first cache line on, so that no pack straddles two.
    #[inline]
    pub(crate) fn packs(&self) -> &[Pack] {
        self[self.first_line()..].as_chunks().0
    }

    #[inline]
    pub(crate) fn packs_mut(&mut self) -> &mut [Pack] {
        let first = self.first_line();
        self[first..].as_chunks_mut().0
    }

    #[inline]
    fn first_line(&self) -> usize {
        self.as_ptr().align_offset(size_of::<Pack>()).min(LANES)
    }
}

impl Deref for Buffer {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Heap(floats) => floats,
            Self::Pages(pages, len) => &bytemuck::cast_slice(pages)[..*len],
        }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Heap(floats) => floats,
            Self::Pages(pages, len) => &mut bytemuck::cast_slice_mut(pages)[..*len],
        }
    }
}

/// Sums that take no space until something is added.
#[derive(Default)]
pub(crate) struct Sum(Option<Buffer>);

impl Sum {
    pub(crate) fn packs(&self) -> Option<&[Pack]> {
        self.0.as_ref().map(Buffer::packs)
    }

    /// At least `len` packs, which is the same in every call.
    #[inline]
    pub(crate) fn packs_mut(&mut self, len: usize) -> &mut [Pack] {
        &mut self.0.get_or_insert_with(|| Buffer::for_packs(len)).packs_mut()[..len]
    }

    pub(crate) fn merge(&mut self, other: Self) {
        let (Some(sums), Some(others)) = (&mut self.0, other.packs()) else {
            return self.0 = self.0.take().or(other.0);
        };
        let sums = sums.packs_mut().as_flattened_mut();
        sums.iter_mut().zip(others.as_flattened()).for_each(|(sum, other)| *sum += other);
    }
}

/// Scratch space, with any contents, to be handed out in parts.
pub(crate) struct Scratch<'a>(&'a mut [Pack]);

impl<'a> Scratch<'a> {
    #[inline]
    pub(crate) fn take(&mut self, packs: usize) -> &'a mut [Pack] {
        self.0.split_off_mut(..packs).expect("a job takes only the scratch space that it asked for")
    }
}

/// Runs `job` with `packs` packs of scratch space. If they are not to be had and the job
/// `may_fail`, that is an error, and not an abort.
#[inline]
pub(crate) fn with_scratch(
    packs: usize,
    may_fail: bool,
    job: impl FnOnce(Scratch<'_>),
) -> Result<()> {
    #[repr(align(64))]
    struct Small([Pack; SMALL_SCRATCH]);
    thread_local! {
        static SMALL: RefCell<Small> = const { RefCell::new(Small([[0.0; LANES]; SMALL_SCRATCH])) };
        static KEPT: Cell<Option<Buffer>> = const { Cell::new(None) };
    }
    SMALL.with(|small| {
        // A family may itself call a model, and then finds the space in use.
        let (mut small, mut buffer) = (small.try_borrow_mut(), None);
        let space = match &mut small {
            Ok(small) if packs <= SMALL_SCRATCH => &mut small.0,
            _ => {
                let kept = KEPT
                    .try_with(Cell::take)
                    .ok()
                    .flatten()
                    .filter(|kept| kept.packs().len() >= packs);
                let room = packs + packs / 8;
                let made = match kept {
                    Some(kept) => kept,
                    None if may_fail => Buffer::zeroed((room + 1) * LANES)
                        .ok_or_else(|| limits::no_working_space(room * size_of::<Pack>()))?,
                    None => Buffer::for_packs(room),
                };
                buffer.insert(made).packs_mut()
            }
        };
        job(Scratch(space));
        if buffer.as_ref().is_some_and(|buffer| buffer.len() <= KEPT_SCRATCH) {
            let _ = KEPT.try_with(|kept| kept.set(buffer));
        }
        Ok(())
    })
}
