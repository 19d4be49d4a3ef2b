//! Stable sorts for where speed matters little.
//!
//! The standard library compiles a whole sort for each call, at about a fifth of a second each.
//! These share one.

use std::cmp::Ordering;

pub(crate) fn sort_by<X>(items: &mut [X], compare: impl Fn(&X, &X) -> Ordering) {
    let mut sources = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Each cycle of the permutation in turn.
    for first in 0..sources.len() {
        let mut place = first;
        while sources[place] != first {
            let source = std::mem::replace(&mut sources[place], place);
            items.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

pub(crate) fn sort_by_key<X, K: Ord>(items: &mut [X], key: impl Fn(&X) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_order_is_the_standard_sorts() {
        for len in 0..60 {
            let mut ours: Vec<_> = (0..len).map(|k| (k * k * len + 3 * k) % 101).collect();
            let mut standard = ours.clone();
            super::sort_by_key(&mut ours, |x| x % 7);
            standard.sort_by_key(|x| x % 7);
            assert_eq!(ours, standard);
        }
    }
}
