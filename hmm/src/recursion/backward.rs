//! The backward recursion.

use super::Algebra;

/// Fills `beta` and `onward` for a block of steps whose emission weights are `b`.
///
/// ```text
/// β_T(i)     = endᵢ
/// βₜ(i)      = Σⱼ aᵢⱼ · onwardₜ₊₁(j)
/// onwardₜ(i) = bᵢ(oₜ) · βₜ(i)
/// ```
///
/// `onward` has one row more than the block, which comes from the block after it. `a_back(t)`
/// gives the transposed transitions out of step `t`, or nothing after the last, and `end(t, β)`
/// writes β_T for any sequence that ends at `t`.
#[inline(always)]
pub(crate) fn backward<'a, A: Algebra>(
    algebra: &mut A,
    a_back: impl Fn(usize) -> Option<A::Matrix<'a>>,
    mut end: impl FnMut(usize, &mut [A::Cell]),
    b: &[A::Cell],
    beta: &mut [A::Cell],
    onward: &mut [A::Cell],
) {
    let width = algebra.width();
    let (onward, next) = onward[..b.len() + width].split_at_mut(b.len());
    let mut next = &*next;
    let rows = beta.chunks_exact_mut(width).zip(onward.chunks_exact_mut(width));
    for (t, (b, (beta, onward))) in b.chunks_exact(width).zip(rows).enumerate().rev() {
        if let Some(a_back) = a_back(t) {
            algebra.propagate(next, a_back, beta);
        }
        end(t, beta);
        algebra.multiply(b, beta, onward);
        next = onward;
    }
}
