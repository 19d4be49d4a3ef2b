//! A sparse square matrix.

use std::ops::Range;
use std::sync::Arc;

/// The entries of a square matrix that are present, row by row and in order of column.
#[derive(Clone, Debug, PartialEq)]
pub struct Edges<V> {
    // Shared, since transitions that vary with time have a matrix of one shape for each step.
    row_starts: Arc<[usize]>,
    columns: Arc<[u32]>,
    values: Vec<V>,
}

impl<V> Edges<V> {
    /// Collects rows of `(column, value)`, each in order of column.
    pub(crate) fn from_rows<R: IntoIterator<Item = (usize, V)>>(
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let (mut row_starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in rows {
            for (column, value) in row {
                columns.push(column as u32);
                values.push(value);
            }
            row_starts.push(values.len());
        }
        Self { row_starts: row_starts.into(), columns: columns.into(), values }
    }

    /// The number of rows.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// Every entry, in order.
    #[inline]
    pub(crate) fn values(&self) -> &[V] {
        &self.values
    }

    /// Every entry's column, in the order of `values`.
    #[inline]
    pub(crate) fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// Where a row's entries stand in `values`.
    #[inline]
    pub(crate) fn span(&self, row: usize) -> Range<usize> {
        self.row_starts[row]..self.row_starts[row + 1]
    }

    /// A row's `(column, value)` pairs.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, &V)> + Clone {
        let span = self.span(row);
        self.columns[span.clone()].iter().map(|&column| column as usize).zip(&self.values[span])
    }

    /// Every `(row, column, value)`, in the order of `values`.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, usize, &V)> {
        (0..self.size()).flat_map(|row| self.row(row).map(move |(column, v)| (row, column, v)))
    }

    /// Where an entry stands in `values`, if it is present.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<usize> {
        let span = self.span(row);
        let offset = self.columns[span.clone()].binary_search(&u32::try_from(column).ok()?);
        Some(span.start + offset.ok()?)
    }

    /// The same shape with other entries.
    pub(crate) fn with_values<U>(&self, values: Vec<U>) -> Edges<U> {
        assert_eq!(values.len(), self.values.len());
        Edges { row_starts: self.row_starts.clone(), columns: self.columns.clone(), values }
    }

    /// The same shape with each entry mapped.
    pub(crate) fn map<U>(&self, each: impl FnMut(&V) -> U) -> Edges<U> {
        self.with_values(self.values.iter().map(each).collect())
    }

    /// Rows become columns.
    pub(crate) fn transposed(&self) -> Self
    where
        V: Clone,
    {
        let mut rows = vec![Vec::new(); self.size()];
        for (row, column, value) in self.iter() {
            rows[column].push((row, value.clone()));
        }
        Self::from_rows(rows)
    }
}
