//! Models and results as tables, source code, pictures and files.

mod dot;
mod entries;
#[cfg(feature = "serde")]
mod file;
mod fit;
mod history;
mod model;
#[cfg(feature = "svg")]
mod picture;
mod source;
mod steps;
mod sweep;
mod table;
mod text;

#[cfg(feature = "serde")]
pub use file::Open;
#[cfg(feature = "svg")]
pub use picture::Picture;
pub use table::{Cell, Heading, Table};

/// Implements `Display` as that of the type's `table()`.
macro_rules! display_as_table {
    ([$($generics:tt)*] $type:ty) => {
        /// Prints its [`Table`](crate::report::Table); `{:.3}` gives three decimal places.
        impl<$($generics)*> std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.table(), f)
            }
        }
    };
}
pub(crate) use display_as_table;
