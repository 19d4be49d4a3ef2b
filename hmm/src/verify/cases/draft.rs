//! A case as small whole numbers, which are easy to shrink.

use num_traits::Zero;

use super::Case;
use crate::number::{Exact, Real, Semiring};
use crate::{Categorical, Hmm, normalise};

/// `count / 10^tens`. A row's probabilities are its weights over their sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Weight {
    pub count: usize,
    pub tens: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::verify) struct Draft {
    pub(super) start: Vec<Weight>,
    /// Each row is the edges, then the end, then the leak.
    pub(super) transitions: Vec<Vec<Weight>>,
    pub(super) emissions: Vec<Vec<Weight>>,
    /// Runs of `(symbol, times)`.
    pub(super) sequences: Vec<Vec<(usize, usize)>>,
}

fn probabilities(row: &[Weight]) -> Vec<Exact> {
    let value =
        |w: &Weight| Exact::ratio(w.count as i32, 1).times(&Exact::ratio(1, 10).pow(w.tens as i32));
    normalise(row.iter().map(value).collect()).expect("a draft's row has a weight")
}

impl Draft {
    pub fn case(&self) -> Case {
        let symbols = (0..self.emissions[0].len()).map(|symbol| format!("X{symbol}"));
        let (mut builder, states) = (Hmm::builder().symbols(symbols), self.start.len());
        for (i, start) in probabilities(&self.start).into_iter().enumerate() {
            let emission = Categorical::new(probabilities(&self.emissions[i]));
            builder =
                builder.state(format!("S{i}"), emission.expect("a row sums to 1")).start(i, start);
            for (j, p) in probabilities(&self.transitions[i]).into_iter().enumerate() {
                builder = match j.checked_sub(states) {
                    _ if p.is_zero() => builder,
                    None => builder.transition(i, j, p),
                    Some(0) => builder.end(i, p),
                    Some(_) => builder.leak(i, p),
                };
            }
        }
        let expand = |runs: &Vec<(usize, usize)>| {
            runs.iter().flat_map(|&(symbol, times)| std::iter::repeat_n(symbol, times)).collect()
        };
        let sequences = self.sequences.iter().map(expand).collect();
        Case { model: builder.build().expect("a draft's rows sum to 1"), sequences }
    }
}
