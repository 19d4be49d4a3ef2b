//! Whether there is memory for the working tables that grow with the model.
//!
//! They are made in many places, some of which cannot fail, so a large model asks for all first.

use super::pack::LANES;
use super::{Kernel, VectorEngine};
use crate::engine::Source;
use crate::{Result, limits, threads};

/// Tables of less than this are made without asking.
const SMALL: usize = 4 << 20;

/// A shorter sequence of so large a model is never cut.
const LONG_STEPS: usize = 1024;

/// Upper bounds, in bytes: on a job's rows for each state, and on the forms of each edge.
const STATE_BYTES: usize = 4096;
const DENSE_EDGE_BYTES: usize = 48;
const LISTED_EDGE_BYTES: usize = 256;

impl VectorEngine {
    /// Refuses a call for which there is no room. One that counts also has `sums` for each thread.
    #[inline]
    pub(super) fn check_room(&self, data: &dyn Source<f64>, sums: bool) -> Result<()> {
        let states = self.chain.states();
        let symbols = match data.kernel() {
            Some(Kernel::Symbols(table)) => table.symbols * states.next_multiple_of(LANES),
            _ => 0,
        };
        let edge =
            if 5 * self.edges > states * states { DENSE_EDGE_BYTES } else { LISTED_EDGE_BYTES };
        let (rows, forms) = (states * STATE_BYTES, self.edges * edge + symbols * size_of::<f64>());
        if rows + forms < SMALL {
            return Ok(());
        }
        // Lanes take twice the rows of a lone sequence, and each thread has its own.
        let steps: usize = (0..data.sequences()).map(|sequence| data.len(sequence)).sum();
        let copies = match data.sequences() + steps / LONG_STEPS {
            ..=1 => 1,
            pieces => pieces.min(2 * threads::count()),
        };
        let each = if sums { rows + 3 * (self.edges + symbols) * size_of::<f64>() } else { rows };
        limits::room_for("the working tables of this model", forms + copies * each)
    }
}
