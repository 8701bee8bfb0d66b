//! Keeps the index and the names in step with the rows.

use std::collections::BTreeMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::rows::Rows;
use super::segment::SegmentBuilder;
use super::undo::Table;
use super::{Column, Columns, Id, Names, Segment, Writer};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::{Error, Result};

/// The most memory for the earlier rows of changed games. Past it their segments are rebuilt.
const KEPT_ROW_BYTES: usize = 8 << 20;

/// The games whose rows differ from what the index has.
#[derive(Default)]
pub(super) struct StaleGames {
    /// Each id, and the row that was indexed, if there was one.
    indexed: BTreeMap<Id, Rows>,
    bytes: usize,
    /// Ranges around the ids for which there was no room, by their number in thousands.
    overflow: BTreeMap<Id, Range<Id>>,
    /// The players and the events that the earlier rows had.
    released: [FixedBitSet; 2],
    /// A game that had one of those, in whose neighbourhood others are likely.
    released_near: Id,
}

impl StaleGames {
    pub(super) fn add(&mut self, id: Id, earlier: Rows) {
        for row in earlier.iter() {
            row.meta
                .names
                .iter()
                .zip([0, 0, 1])
                .for_each(|(&id, kind)| self.released[kind].grow_and_insert(id as usize));
            self.released_near = id;
        }
        self.bytes += earlier.size() + 1024;
        if self.bytes <= KEPT_ROW_BYTES {
            self.indexed.entry(id).or_insert(earlier);
        } else {
            let range = self.overflow.entry(id / 1000).or_insert(id..id + 1);
            *range = range.start.min(id)..range.end.max(id + 1);
        }
    }
}

/// What indexing found wrong with rows. See [`Chunk`](super::segment::Chunk).
#[derive(Default)]
pub(super) struct FaultyRows {
    pub damaged: Vec<Id>,
    pub outdated: Vec<Id>,
}

impl Writer<'_> {
    /// Whether a segment should end here, given that `more` ids are to follow.
    pub(super) fn is_full(&self, segment: &SegmentBuilder, more: usize) -> bool {
        let max_span = self.database().tuning.max_span;
        segment.span() > 0 && (segment.span() + more > max_span || segment.bytes > self.memory / 4)
    }

    /// Brings the index up to date with the rows.
    pub(crate) fn update_index(&mut self) -> Result<()> {
        let (database, fresh) = (self.database(), std::mem::take(&mut self.fresh));
        if fresh.span() > 0 {
            database.write_segment(&fresh)?;
            database.execute("UPDATE counters SET last_game = ?", [self.last_game as i64])?;
        }
        drop(fresh);
        let (indexed, overflow) = (std::mem::take(&mut self.stale.indexed), std::mem::take(&mut self.stale.overflow));
        self.stale.bytes = 0;
        if indexed.is_empty() && overflow.is_empty() {
            return Ok(());
        }
        let overflow_in = |ids: Range<Id>| {
            let clipped = overflow.values().map(move |range| range.start.max(ids.start)..range.end.min(ids.end));
            clipped.filter(|range| !range.is_empty())
        };
        // A game that comes back may find its segment gone.
        let index_gap = |ids: Range<Id>| {
            let stale = indexed.range(ids.clone()).map(|(&id, _)| id..id + 1).chain(overflow_in(ids));
            stale.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).map_or(Ok(()), |ids| self.index_sound(ids))
        };
        let mut gap_start = 0;
        let changed_in = |ids: Range<Id>| indexed.range(ids).map(|(&id, rows)| (id, rows.iter().next())).collect();
        for segment in database.segments()? {
            index_gap(std::mem::replace(&mut gap_start, segment.ids().end)..segment.first)?;
            let changed: Vec<_> = changed_in(segment.ids());
            if overflow_in(segment.ids()).next().is_some() || changed.len() > database.tuning.max_patched(&segment) {
                self.rebuild_segments(&[segment])?;
            } else if !changed.is_empty() {
                database.patch_segment(&segment, &changed)?;
            }
        }
        index_gap(gap_start..Id::MAX)?;
        for ids in database.merged_ranges()? {
            let (changed, is_whole) = (changed_in(ids.clone()), overflow_in(ids.clone()).next().is_none());
            if !is_whole || !changed.is_empty() {
                database.update_merged_totals(ids, is_whole.then_some(&changed))?;
            }
        }
        Ok(())
    }

    /// Deletes the names that only changed or deleted games had, and says whether there were any.
    pub(super) fn drop_unused_names(&mut self) -> Result<bool> {
        let (database, [players, events]) = (self.database(), std::mem::take(&mut self.stale.released));
        if players.is_empty() {
            return Ok(false);
        }
        let mut segments = database.segments()?;
        segments.sort_by_key(|segment| (!segment.ids().contains(&self.stale.released_near), segment.first));
        let mut dropped = false;
        for (names, mut unused, columns) in
            [(Names::Players, players, &[Column::White, Column::Black][..]), (Names::Events, events, &[Column::Event])]
        {
            for segment in &segments {
                let loaded = Columns::new(database, segment);
                for &column in columns {
                    if unused.is_clear() {
                        break;
                    }
                    let values = loaded.get(column)?;
                    for id in (0..segment.span).map(|offset| values.get(offset) as usize) {
                        if unused.contains(id) {
                            unused.remove(id);
                        }
                    }
                }
            }
            dropped |= !unused.is_clear();
            for id in unused.ones().map(|id| id as u32) {
                if names == Names::Players && self.forgets_aliases {
                    self.delete_rows(Table::Aliases, "name = (SELECT name FROM players WHERE id = ?)", [id])?;
                }
                database.delete_name(names, id)?;
            }
        }
        Ok(dropped)
    }

    /// Merges the small segments at the end, so that many small imports leave few.
    ///
    /// A segment joins those after it unless it is over four times their size, which leaves a
    /// logarithmic number. A large new segment is never rebuilt just to take in a small one.
    pub(super) fn merge_small_segments(&self) -> Result<()> {
        let (segments, max_span) = (self.database().segments()?, self.database().tuning.max_span as u64);
        let Some(last) = segments.last() else { return Ok(()) };
        let mut tail = last.positions;
        let joins = |segment: &&Segment| {
            let comparable = segment.positions <= 4 * tail && (tail <= 4 * segment.positions || tail < 1 << 20);
            tail += segment.positions;
            comparable && last.ids().end - segment.first <= max_span && tail * 16 <= self.memory as u64 / 4
        };
        match segments.iter().rev().skip(1).take_while(joins).count() {
            0 => Ok(()),
            earlier => self.rebuild_segments(&segments[segments.len() - earlier - 1..]),
        }
    }

    /// Replaces adjacent segments with new ones made from their rows.
    fn rebuild_segments(&self, segments: &[Segment]) -> Result<()> {
        segments.iter().try_for_each(|segment| self.database().drop_segment(segment))?;
        self.index_sound(
            segments.first().map_or(0, |first| first.first)..segments.last().map_or(0, |last| last.ids().end),
        )
    }

    fn index_sound(&self, ids: Range<Id>) -> Result<()> {
        match self.index_range(ids, &())?.damaged.first() {
            Some(id) => Err(Error::Damaged(format!("game {id} cannot be read"))),
            None => Ok(()),
        }
    }

    /// Makes segments for ids that have none.
    pub(super) fn index_range(&self, ids: Range<Id>, progress: &dyn Observer) -> Result<FaultyRows> {
        let (database, mut segment, mut faulty) = (self.database(), SegmentBuilder::default(), FaultyRows::default());
        database.replay_range(ids.clone(), |chunk| {
            check_cancelled(self.observer)?;
            progress.progress(Progress::of_games(chunk.first - ids.start, ids.end - ids.start));
            if self.is_full(&segment, chunk.values.len()) {
                database.write_segment(&std::mem::take(&mut segment))?;
            }
            segment.add(chunk.first, &chunk.values, chunk.run);
            faulty.damaged.extend(chunk.damaged);
            faulty.outdated.extend(chunk.outdated);
            Ok(())
        })?;
        database.write_segment(&segment)?;
        Ok(faulty)
    }
}
