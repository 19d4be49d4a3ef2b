//! Allocations that grow with the data, which give an error where `Vec` would abort.

use std::fmt::Arguments;

use super::TABLE_BYTES;
use crate::error::error;
use crate::{Error, Result};

/// A shorter list is allocated as any small value is, without asking first.
const LONG_LIST_BYTES: u128 = 1 << 18;

/// What the allocator may add to a list that is one of many, and to the few inside it.
const OVERHEAD_BYTES: usize = 128;

/// The error for `what`, which is past the limit or could not be allocated.
fn too_large(what: Arguments<'_>, bytes: u128, remedy: &str) -> Error {
    let (needed, limit) = (bytes.div_ceil(1 << 20), TABLE_BYTES >> 20);
    match bytes > TABLE_BYTES.into() {
        true => {
            error!(Limit, "{what} would take {needed} MiB, past the limit of {limit} MiB; {remedy}")
        }
        false => error!(Limit, "{what} would take {needed} MiB, more than is available; {remedy}"),
    }
}

/// Runs `allocate` for a table of `rows` × `columns` entries, unless it is past the limit.
pub(crate) fn table<C, Table>(
    rows: usize,
    columns: usize,
    allocate: impl FnOnce(usize) -> Option<Table>,
) -> Result<Table> {
    table_of(rows, columns, size_of::<C>(), allocate)
}

fn table_of<Table>(
    rows: usize,
    columns: usize,
    entry_bytes: usize,
    allocate: impl FnOnce(usize) -> Option<Table>,
) -> Result<Table> {
    let bytes = (rows as u128 * columns as u128).saturating_mul(entry_bytes as u128);
    let entries = rows.checked_mul(columns).filter(|_| bytes <= TABLE_BYTES.into());
    entries.and_then(allocate).ok_or_else(|| {
        let remedy = "split the sequence, or use `log_likelihood`, `filter` or training, which keep no table";
        too_large(format_args!("a {rows} × {columns} table"), bytes, remedy)
    })
}

/// The error for a thread's working tables, which could not be allocated.
pub(crate) fn no_working_space(bytes: usize) -> Error {
    let remedy = "allow more memory, or run on fewer threads";
    too_large(format_args!("a thread's working tables"), bytes as u128, remedy)
}

/// Refuses work whose own tables, called `what`, take about this much, if it is not to be had.
pub(crate) fn room_for(what: &str, bytes: usize) -> Result<()> {
    if is_available(bytes as u128) {
        return Ok(());
    }
    Err(too_large(
        format_args!("{what}"),
        bytes as u128,
        "allow more memory, or use a smaller model",
    ))
}

/// An empty table with room for all its entries, or an error where `Vec` would abort.
pub(crate) fn reserved<C>(rows: usize, columns: usize) -> Result<Vec<C>> {
    table::<C, _>(rows, columns, |entries| {
        let mut cells = Vec::new();
        cells.try_reserve_exact(entries).ok().map(|()| cells)
    })
}

/// As [`reserved`], and filled with `value`.
pub(crate) fn filled<C: Clone>(rows: usize, columns: usize, value: C) -> Result<Vec<C>> {
    let mut cells = reserved(rows, columns)?;
    cells.resize(rows * columns, value);
    Ok(cells)
}

/// Refuses a list of `count` results of `bytes` each, called `what`, if it is past the limit or
/// there is no memory for it.
pub(crate) fn list(count: usize, bytes: usize, what: &str) -> Result<()> {
    let all = count as u128 * bytes as u128;
    if all <= TABLE_BYTES.into() && is_available(all) {
        return Ok(());
    }
    Err(too_large(format_args!("the {what}, {count} in all,"), all, "ask for fewer"))
}

/// As [`list`], for results that hold lists of their own.
pub(crate) fn lists(count: usize, bytes: usize, what: &str) -> Result<()> {
    list(count, bytes.saturating_add(OVERHEAD_BYTES), what)
}

/// Refuses a table whose entries take about `bytes` each, with what they hold on the heap.
pub(crate) fn heap_table(rows: usize, columns: usize, bytes: usize) -> Result<()> {
    table_of(rows, columns, bytes, |entries| {
        is_available(entries as u128 * bytes as u128).then_some(())
    })
}

/// Whether the allocator will give this much. Big integers and lists of lists take their memory in
/// many small parts, of which none can fail without aborting, so the whole is asked for first.
pub(crate) fn is_available(bytes: u128) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_given = bytes < LONG_LIST_BYTES
        || usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // The compiler may leave out an allocation that is never used.
    std::hint::black_box(trial);
    is_given
}
