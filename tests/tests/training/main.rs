//! Training: from raw data, with labels, under priors, in parts and in exact arithmetic.

mod counts;
mod data;
mod evidence;
mod families;
mod findings;
mod labelled;
mod learner;
mod levels;
mod opening;
mod priors;
mod rounding;
mod running;
mod search;
mod stationary;
mod tables;
