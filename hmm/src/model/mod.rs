//! The model struct, and the ways to make one.

mod builder;
mod constraints;
mod convert;
#[doc(hidden)]
#[allow(missing_docs, reason = "only generated code names these")]
pub mod declared;
mod directory;
mod from_rows;
mod hmm;
mod rows;
mod shared;
pub(crate) mod stationary;
mod structure;

pub use builder::Builder;
pub(crate) use constraints::Constraints;
pub use constraints::{Part, Tie};
#[doc(inline)]
pub use declared::{Alphabet, Declaration};
pub use directory::Key;
pub(crate) use hmm::check_room;
pub use hmm::{Hmm, Indexed, States};
pub(crate) use rows::SharedRow;
pub(crate) use shared::SharedParameters;
pub(crate) use structure::{Names, Structure};
