//! Evidence that results are right, for your own model and for other people's code.
//!
//! Each kind of evidence is the library's own recursions, run on another number type.
//!
//! | question | call | number |
//! |---|---|---|
//! | Do the textbook's identities hold on my data? | [`identities`] | `Exact` |
//! | What are α, β and P as formulas? | [`formulas`] | `Polynomial` |
//! | Does an identity hold for all parameters? | [`prove`], [`test_at_random`] | `Polynomial`, `Modular` |
//! | How far is `f64` from the truth? | [`accuracy`], [`certify_path`] | `Interval` |
//! | Are the counts the derivatives? | [`derivatives`], [`gradient`] | `Dual` |
//! | Is this formula false? | `refute`, with the `proptest` feature | `Exact` |
//! | Is this other implementation right? | `Conformance`, likewise | `Exact`, `Interval` |
//! | Is my own family sound? | [`FamilyCheck`], [`counts_merge`] | `f64`, `Exact` |
//!
//! [`all_paths`] alone uses no recursion, and is the oracle that they are checked against.

mod accuracy;
#[cfg(feature = "proptest")]
mod cases;
#[cfg(feature = "proptest")]
mod conformance;
mod derivatives;
mod equations;
mod evidence;
mod factors;
mod family;
mod gradient;
mod identities;
mod merging;
mod paths;
mod proof;
mod properties;
mod quadrature;
#[cfg(feature = "proptest")]
mod refute;
mod report;
mod size;
#[cfg(feature = "proptest")]
pub mod strategies;
mod symbolic;
mod tables;
mod verdict;

pub use accuracy::{Accuracy, accuracy};
#[cfg(feature = "proptest")]
pub use cases::{Case, Kind, Shape};
#[cfg(feature = "proptest")]
pub use conformance::{Conformance, Failure, Finding, Findings, Plain, Question};
pub use derivatives::derivatives;
pub use equations::{AlphaBeta, BackwardLikelihood, Identity, Sides, XiMarginals};
pub use evidence::Evidence;
pub use family::FamilyCheck;
pub use gradient::{Gradient, gradient};
pub use identities::identities;
pub use merging::counts_merge;
pub use paths::{Paths, all_paths};
pub use proof::{Proof, prove, test_at_random};
pub use properties::properties;
pub use quadrature::quadrature;
#[cfg(feature = "proptest")]
pub use refute::{Counterexample, refute};
pub use report::{Check, Outcome, Report};
pub use symbolic::{formulas, formulas_of, values};
pub use tables::Tables;
pub use verdict::{Verdict, certify_path};

/// A generator whose stream is the same on every machine.
type Generator = rand::rngs::Xoshiro256PlusPlus;
