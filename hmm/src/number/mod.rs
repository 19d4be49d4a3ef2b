//! The number types, and the ladder of traits that says what each algorithm needs of them.

mod binary;
mod decimal;
mod dual;
mod exact;
mod float;
mod interval;
mod ladder;
pub(crate) mod maximise;
mod modular;
mod operators;
mod polynomial;
pub(crate) mod special;
mod wide;

pub use dual::Dual;
pub(crate) use exact::Natural;
pub use interval::Interval;
pub use ladder::{Field, Ordered, Precision, Print, Real, Semiring};
pub use modular::Modular;
pub(crate) use operators::{field_operators, operator, semiring_operators};
pub use polynomial::{Polynomial, Variable};
pub use wide::Wide;

/// An exact fraction of big integers.
///
/// Past some thousands of digits, prefer [`Ordered::compare`] and the methods of [`Semiring`] and
/// [`Field`] to its operators: those are slow, and `==` and `<` recurse deeply on close values.
pub type Exact = num_rational::BigRational;
