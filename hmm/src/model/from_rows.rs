//! Models made at run time, from whole rows.

use num_traits::Zero;

use super::{Constraints, Hmm, Names};
use crate::Result;
use crate::emission::{Emission, Supplied};
use crate::engine::{Chain, Number};
use crate::error::error;
use crate::recursion::Edges;
use crate::text::{counted, there_are};

impl<E: Emission> Hmm<E> {
    /// A model from its start probabilities, its transitions (a row for each state moved from)
    /// and each state's emission. A zero is structural, and stays zero in training.
    ///
    /// # Errors
    /// The sizes disagree, a probability is negative, or a row does not sum to 1.
    pub fn from_rows(
        start: Vec<E::Number>,
        transitions: Vec<Vec<E::Number>>,
        emissions: Vec<E>,
    ) -> Result<Self> {
        let states = start.len();
        let agree = |what: &str, count: usize| match count == states {
            true => Ok(()),
            false => {
                let (due, given) = (there_are(states, "start probability"), counted(count, what));
                Err(error!(Size, "{due} but {given}; give one for each state"))
            }
        };
        agree("row of transitions", transitions.len())?;
        agree("emission", emissions.len())?;
        for (state, row) in transitions.iter().enumerate() {
            agree("entry in the row", row.len())
                .map_err(|error| error.in_state(state.to_string()))?;
        }
        let rows = transitions
            .into_iter()
            .map(|row| row.into_iter().enumerate().filter(|(_, p)| !p.is_zero()));
        let chain = Chain {
            start,
            transitions: Edges::from_rows(rows),
            end: None,
            leak: vec![Zero::zero(); states],
        };
        let names = Names {
            states: (0..states).map(|state| state.to_string()).collect(),
            symbols: Vec::new(),
        };
        Self::checked(chain, emissions, names, Constraints::default())
    }
}

impl<T: Number> Hmm<Supplied<T>> {
    /// A model whose observations are rows of log-weights, one entry for each state.
    ///
    /// ```
    /// let model = hmm::Hmm::supplied(vec![0.5, 0.5], vec![vec![0.9, 0.1], vec![0.1, 0.9]])?;
    /// let log_weights = [[-0.1, -2.3], [-0.9, -0.5], [0.0, f64::NEG_INFINITY]];
    /// assert_eq!(model.viterbi(&log_weights)?.states, [0, 0, 0]);
    /// # Ok::<(), hmm::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`from_rows`](Self::from_rows).
    pub fn supplied(start: Vec<T>, transitions: Vec<Vec<T>>) -> Result<Self> {
        let emissions = (0..start.len()).map(|state| Supplied::new(state, start.len()));
        let emissions = emissions.collect::<Result<_>>()?;
        Self::from_rows(start, transitions, emissions)
    }
}
