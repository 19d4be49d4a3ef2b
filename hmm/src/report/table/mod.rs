//! The one table type.

mod cell;
mod export;
mod terminal;

pub use cell::Cell;

/// Rows of names and numbers, to print or to export.
///
/// `{}` aligns it for a terminal, with floats to six significant digits and exact numbers as
/// fractions. `{:.3}` gives floats three decimal places. Columns that pass 100 characters, or the
/// width in `{:160}`, continue below.
///
/// ```
/// use hmm::report::Table;
///
/// let table = Table::new(["state", "share"]).row(["Hot".into(), 0.25.into()]);
/// assert_eq!(format!("{table:.1}"), "state  share\nHot      0.2");
/// assert_eq!(table.to_csv(), "state,share\nHot,0.25\n");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Table {
    headings: Vec<Heading>,
    rows: Vec<Vec<Cell>>,
    places: Option<usize>,
}

/// The title of a column: a name, or `(group, name)` for columns that belong together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heading {
    group: String,
    name: String,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headings: impl IntoIterator<Item = impl Into<Heading>>) -> Self {
        let headings = headings.into_iter().map(Into::into).collect();
        Self { headings, rows: Vec::new(), places: None }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// It does not have one cell for each heading.
    pub fn row(mut self, cells: impl IntoIterator<Item = Cell>) -> Self {
        let cells: Vec<Cell> = cells.into_iter().collect();
        assert_eq!(cells.len(), self.headings.len(), "a row needs one cell for each heading");
        self.rows.push(cells);
        self
    }

    /// Adds each [`row`](Self::row).
    pub fn rows(self, rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// Gives floats this many decimal places, in print and in every export. One too small to show
    /// a digit is written in scientific notation.
    pub fn precision(mut self, places: usize) -> Self {
        // A format can ask for no more.
        self.places = Some(places.min(u16::MAX.into()));
        self
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row[column])
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.cells(column).any(Cell::is_number)
    }
}

impl Heading {
    /// Group and name on one line.
    pub(crate) fn joined(&self) -> String {
        let space = if self.group.is_empty() || self.name.is_empty() { "" } else { " " };
        format!("{}{space}{}", self.group, self.name)
    }
}

impl From<String> for Heading {
    fn from(name: String) -> Self {
        Self { group: String::new(), name }
    }
}

impl From<&str> for Heading {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl<Group: Into<String>, Name: Into<String>> From<(Group, Name)> for Heading {
    fn from((group, name): (Group, Name)) -> Self {
        Self { group: group.into(), name: name.into() }
    }
}
