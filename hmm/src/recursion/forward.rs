//! The forward recursion.

use super::Algebra;

/// Fills `alpha` for a block of steps whose rows of emission weights are `b`.
///
/// ```text
/// prior₁(j)   = πⱼ
/// αₜ(j)       = priorₜ(j) · bⱼ(oₜ)
/// priorₜ₊₁(j) = Σᵢ αₜ(i) · aᵢⱼ
/// ```
///
/// `prior` carries the recursion from one block to the next. `a(t)` gives the transitions out of
/// step `t`, or nothing after the last.
#[inline(always)]
pub(crate) fn forward<'a, 'b, A: Algebra<Cell: 'b>>(
    algebra: &mut A,
    a: impl Fn(usize) -> Option<A::Matrix<'a>>,
    b: impl IntoIterator<Item = &'b [A::Cell]>,
    prior: &mut [A::Cell],
    alpha: &mut [A::Cell],
) {
    let width = algebra.width();
    for (t, (b, alpha)) in b.into_iter().zip(alpha.chunks_exact_mut(width)).enumerate() {
        algebra.multiply(prior, b, alpha);
        if let Some(a) = a(t) {
            algebra.propagate(alpha, a, prior);
        }
    }
}
