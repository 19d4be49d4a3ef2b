//! How a batch is shared out: sequences into pieces, pieces into jobs, and jobs into tasks.
//!
//! Every choice depends on the model and the data alone, so threads never change a result.

mod costs;
mod cuts;
mod jobs;
mod joins;
mod seams;
mod transfers;

pub(super) use cuts::Needs;
pub(super) use jobs::Schedule;
