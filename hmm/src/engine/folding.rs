//! The last α of a long sequence, without a table.
//!
//! Exact numerators grow with every step, so stepping through T observations costs T². Folding
//! runs of steps into matrices, by halves, multiplies numbers of like size and costs little more
//! than the last product.

use std::ops::Range;

use crate::number::Semiring;
use crate::recursion::{Algebra, Edges, Matrix, Scalar, Trellis, forward};

/// Runs of this many steps for each state are stepped through, not halved.
const STEPS_PER_STATE: usize = 8;

/// A matrix costs a sweep for each state, which only few states can repay.
pub(super) const MOST_STATES: usize = 24;

/// α at the last step of a sequence that is not empty.
pub(super) fn last_alpha<W: Semiring>(trellis: &Trellis<'_, W>) -> Vec<W> {
    let last = trellis.len() - 1;
    let mut prior = trellis.start.to_vec();
    let grows = trellis.start[trellis.states()].bits() > 0;
    if grows && trellis.states() <= MOST_STATES {
        fold(trellis, 0..last, std::slice::from_mut(&mut prior));
    } else {
        sweep(trellis, 0..last, &mut prior);
    }
    sweep(trellis, last..last + 1, &mut prior)
}

/// Carries `prior` past `steps`, and returns α at the last of them.
fn sweep<W: Semiring>(trellis: &Trellis<'_, W>, steps: Range<usize>, prior: &mut [W]) -> Vec<W> {
    let mut algebra = Scalar::new(trellis.states(), W::add_product);
    let mut alpha = vec![W::zero(); prior.len()];
    for t in steps {
        let a = |_| Some(&trellis.moves(t)?.forward);
        forward(&mut algebra, a, [trellis.weights.row(t)], prior, &mut alpha);
    }
    alpha
}

/// Carries each of `priors` past `steps`.
fn fold<W: Semiring>(trellis: &Trellis<'_, W>, steps: Range<usize>, priors: &mut [Vec<W>]) {
    let states = trellis.states();
    if steps.len() <= STEPS_PER_STATE * states {
        priors.iter_mut().for_each(|prior| drop(sweep(trellis, steps.clone(), prior)));
        return;
    }
    let middle = steps.start + steps.len() / 2;
    fold(trellis, steps.start..middle, priors);

    let unit =
        |i| (0..=states).map(move |j| if j == i || j == states { W::one() } else { W::zero() });
    let mut rows: Vec<Vec<W>> = (0..states).map(|i| unit(i).collect()).collect();
    fold(trellis, middle..steps.end, &mut rows);
    let columns = (0..states).map(|j| rows.iter().map(move |row| row[j].clone()).enumerate());
    let matrix =
        Matrix { columns: Edges::from_rows(columns), denominator: rows[0][states].clone() };
    for prior in priors {
        let before = std::mem::replace(prior, vec![W::zero(); states + 1]);
        Scalar::new(states, W::add_product).propagate(&before, &matrix, prior);
    }
}
