//! A stable sort that is compiled once, for code in which the speed of sorting does not matter.
//!
//! The standard library's is large, and is compiled again for each element type and comparison.

use std::cmp::Ordering;

/// Gives the same order as `sort_by` and `sort_by_key`, at the cost of an indirect call for each comparison.
pub(crate) trait ColdSort<T> {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn cold_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.cold_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> ColdSort<T> for [T] {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(place, other)| self.swap(place, other));
    }
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn sorting_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if length < 2 {
        return Vec::new();
    }
    let mut from: Vec<_> = (0..length).collect();
    from.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // An element from an earlier place has been swapped away, so follow it.
        while from[place] < place {
            from[place] = from[from[place]];
        }
    }
    from
}

#[test]
fn the_order_is_that_of_the_standard_sort() {
    let mut rng = fastrand::Rng::with_seed(1);
    for length in 0..200 {
        let mut expected: Vec<_> = (0..length).map(|place| (rng.u8(..10), place)).collect();
        let mut sorted = expected.clone();
        expected.sort_by_key(|pair| pair.0);
        sorted.cold_sort_by_key(|pair| pair.0);
        assert_eq!(sorted, expected);
    }
}
