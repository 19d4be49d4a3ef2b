//! The `f64` engine.
//!
//! [`schedule`] cuts a batch into pieces and groups them into jobs of up to eight; [`passes`] takes
//! a job through its steps, a block at a time; [`algebra`] does the arithmetic of one row.

mod algebra;
mod block;
mod cursor;
mod engine;
mod floats;
mod grid;
mod instructions;
mod kernel;
mod lookup;
mod native;
mod outcome;
pub(crate) mod pack;
mod passes;
mod piece;
mod prepared;
mod room;
mod schedule;
mod shape;
mod symbols;
mod tables;
mod weighted_moments;

pub use block::{Block, Slot, Span};
pub(crate) use block::{Group, Reader, Reading};
pub use engine::VectorEngine;
pub use instructions::InstructionSet;
pub(crate) use instructions::vectorised;
pub use kernel::{Column, Features, Kernel};
pub(crate) use symbols::SymbolTable;
pub use tables::Floats;
pub(crate) use weighted_moments::{SAFE_SQUARES, add_moments};
