//! What one job does with its lanes: up to eight pieces, longest first, a block of steps at a time.

mod counting;
mod decoding;
mod edge_counts;
mod edge_products;
mod gaps;
mod job;
mod lookahead;
mod moves;
mod output;
mod short;
mod smoothing;
mod sweeps;
mod table_products;
mod weight_rows;
mod weights;

pub(super) use counting::Counter;
pub(super) use decoding::decode;
pub(super) use job::Job;
pub(super) use smoothing::write_posteriors;
pub(super) use sweeps::{TABLE_BYTES, find_betas, find_transfers, score};
pub(super) use weight_rows::weigh_logarithms;
