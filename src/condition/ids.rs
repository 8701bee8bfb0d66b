//! A list of game ids, such as `7,20-25`, in the order asked.

use std::ops::{Range, RangeInclusive};

/// A script may give thousands of ids, so they are cut into spans that can be searched by halves.
#[derive(Clone, Debug)]
pub(crate) struct IdList {
    /// Where each span starts, in rising order. It ends where the next starts.
    starts: Vec<u64>,
    /// For each span, the first item of the list that has it.
    items: Vec<Option<u32>>,
}

impl IdList {
    pub(super) fn new(ranges: &[RangeInclusive<u64>]) -> IdList {
        let bounds = |range: &RangeInclusive<u64>| [*range.start(), range.end().saturating_add(1)];
        let mut starts: Vec<_> = ranges.iter().flat_map(bounds).chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut list = IdList { items: vec![None; starts.len()], starts };
        for (item, range) in ranges.iter().enumerate().rev() {
            let [first, end] = bounds(range).map(|id| list.span_of(id));
            list.items[first..end].fill(Some(item as u32));
        }
        list
    }

    fn span_of(&self, id: u64) -> usize {
        self.starts.partition_point(|&start| start <= id) - 1
    }

    /// The first item of the list that has an id, from 0.
    pub(crate) fn item_of(&self, id: u64) -> Option<u32> {
        self.items[self.span_of(id)]
    }

    pub(crate) fn contains(&self, id: u64) -> bool {
        self.item_of(id).is_some()
    }

    pub(crate) fn has_any_of(&self, ids: Range<u64>) -> bool {
        !ids.is_empty() && self.items[self.span_of(ids.start)..=self.span_of(ids.end - 1)].iter().any(Option::is_some)
    }

    /// Whether the order asked is that of the ids themselves.
    pub(crate) fn rises(&self) -> bool {
        self.items.iter().flatten().is_sorted()
    }
}

#[test]
fn the_spans_agree_with_a_search_of_the_list() {
    let mut rng = fastrand::Rng::with_seed(14);
    for _ in 0..300 {
        let range = |_| (rng.u64(..30), rng.u64(..6));
        let ranges: Vec<_> = (0..4).map(range).map(|(first, more)| first..=first + more).collect();
        let (list, item_of) = (IdList::new(&ranges), |id| ranges.iter().position(|range| range.contains(&id)));
        for id in 0..40 {
            assert_eq!(list.item_of(id).map(|item| item as usize), item_of(id), "{ranges:?}");
            assert_eq!(list.has_any_of(id..id + 3), (id..id + 3).any(|id| item_of(id).is_some()), "{ranges:?}");
        }
        assert_eq!(list.rises(), (0..40).filter_map(item_of).is_sorted(), "{ranges:?}");
    }
    assert!(IdList::new(&[5..=u64::MAX]).contains(1 << 60));
}
