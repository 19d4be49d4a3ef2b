//! Fitting a model to data.

mod accelerate;
mod alike;
mod baum_welch;
mod blocks;
mod counts;
mod criteria;
mod data;
mod fit;
mod floors;
mod kept;
mod labelled;
mod learn;
mod observe;
mod pooled;
mod prior;
mod progress;
mod reestimate;
mod rounding;
mod run;
#[cfg(feature = "serde")]
mod saved_counts;
mod softmax;
mod stationary_start;
mod stepwise;
mod stopping;
mod varying;

pub use baum_welch::BaumWelch;
pub use counts::Counts;
pub use fit::{Fit, History, Iteration, Stop};
pub use kept::Kept;
pub use learn::{FromData, Learned, Learner, Restarts, Sizes, Sweep};
pub use prior::Prior;
pub use progress::Progress;
pub use stepwise::Stepwise;
