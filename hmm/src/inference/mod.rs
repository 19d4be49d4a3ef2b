//! Questions put to a model: how likely a sequence is, and which states produced it.

mod batch;
mod decoding;
mod forecast;
mod k_best;
mod likelihood;
mod path;
mod posteriors;
mod residuals;
mod sampling;
mod segments;
mod stream;
mod tables;
mod varying;

pub(crate) use batch::{Batch, SLAB};
pub use forecast::Forecast;
pub use path::Path;
pub use posteriors::Posteriors;
pub use residuals::Residual;
pub use sampling::{Ending, Sampler, Simulation};
pub use segments::{Segment, segments};
pub use stream::{Filter, OnlineViterbi, Resumable, SavedFilter, Smoother};
pub use tables::{StateTable, TransitionPosteriors};
pub(crate) use varying::stay_first;
pub use varying::{Coefficients, Input, Softmax, StepMatrices, Varying};
