//! The totals of the most played positions, merged over many segments, so that exploring them does not slow as the
//! database grows.
//!
//! A row of `merged_totals` is exact for its range of ids. A reader takes from the segments whatever no row covers, so
//! which rows there are never changes an answer. A blob is the number of moves; for each, in the order of the totals, the
//! games that reach the next position; and the [`Totals`], with offsets from the range's first id.

use std::collections::BinaryHeap;
use std::ops::{ControlFlow, Range};

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::position::{PositionTotals, Span};
use super::{Rated, Totals};
use crate::diagnostics::{Observer, check_cancelled};
use crate::rules::{Key, Position, Variant};
use crate::store::bytes::{Cursor, put_varint, seal, unseal};
use crate::store::{Database, Id, Row, Segment};
use crate::{Error, Result};

/// The full segments whose totals are merged together. This bounds the work after a large change.
const GROUP: u64 = 64;
/// New segments are merged once there are this many. A reader hardly notices fewer.
const MIN_NEW: usize = 4;

#[derive(PartialEq)]
struct MergedRow {
    key: Key,
    ids: Range<Id>,
    blob: Vec<u8>,
}

impl MergedRow {
    fn seed(key: Key, ids: &Range<Id>) -> u64 {
        xxh3_64_with_seed([ids.start, ids.end].map(u64::to_le_bytes).as_flattened(), key.0)
    }

    fn new(key: Key, ids: Range<Id>, mut totals: Totals, reached: &[u64]) -> MergedRow {
        let mut blob = Vec::new();
        put_varint(&mut blob, reached.len() as u64);
        reached.iter().for_each(|&games| put_varint(&mut blob, games));
        totals.top.iter_mut().for_each(|Rated { game, .. }| *game -= ids.start);
        blob.extend(totals.encode());
        MergedRow { key, blob: seal(blob, MergedRow::seed(key, &ids)), ids }
    }

    fn damaged(&self) -> Error {
        Error::Damaged(format!("the totals of the games from {} on cannot be read", self.ids.start))
    }

    /// `segments` are those of its range.
    fn span<'a>(&self, segments: &'a [Segment]) -> Result<Span<'a>> {
        let decode = || {
            let mut blob = Cursor(unseal(&self.blob, MergedRow::seed(self.key, &self.ids))?);
            let reached: Vec<u64> = (0..blob.varint::<u16>()?).map(|_| blob.varint()).collect::<Option<_>>()?;
            let mut totals = Totals::decode(blob.0, (self.ids.end - self.ids.start).try_into().unwrap_or(u32::MAX))?;
            totals.top.iter_mut().for_each(|Rated { game, .. }| *game += self.ids.start);
            let reached = totals.moves.iter().filter_map(|(next, _)| *next).zip(reached).collect();
            Some(Span { segments, totals, reached })
        };
        decode().ok_or_else(|| self.damaged())
    }
}

/// The places of the segments within some ids, unless there are none or one lies across a bound.
fn within(segments: &[Segment], ids: &Range<Id>) -> Option<Range<usize>> {
    let start = segments.partition_point(|segment| segment.ids().end <= ids.start);
    let end = segments.partition_point(|segment| segment.first < ids.end);
    (start < end && segments[start].first >= ids.start && segments[end - 1].ids().end <= ids.end).then_some(start..end)
}

impl Database {
    fn merged_rows(&self, condition: &str, values: [u64; 2]) -> Result<Vec<MergedRow>> {
        let sql =
            format!("SELECT * FROM merged_totals WHERE {condition} BETWEEN ? AND ? ORDER BY position, first_game");
        self.select(&sql, values.map(|value| value as i64), |row| {
            let number = |column| row.get::<_, i64>(column).map(|number| number as u64);
            Ok(MergedRow { key: Key(number(0)?), ids: number(1)?..number(2)?, blob: row.get(3)? })
        })
    }

    /// The range of each group. The starting position has a row in all of them.
    pub(in crate::store) fn merged_ranges(&self) -> Result<Vec<Range<Id>>> {
        let rows = self.merged_rows("position", [Position::start(Variant::Chess).key().0; 2])?;
        Ok(rows.into_iter().map(|row| row.ids).collect())
    }

    /// The totals of a position in all of `segments`, which are all that there are.
    pub(crate) fn position_totals<'a>(
        &'a self,
        segments: &'a [Segment],
        position: Position,
    ) -> Result<PositionTotals<'a>> {
        let rows = if segments.len() > 1 { self.merged_rows("position", [position.key().0; 2])? } else { Vec::new() };
        self.totals_with(&rows, segments, position, &HashSet::default())
    }

    /// Uses the position's `rows` where it can, but for what they say of `changed` keys.
    fn totals_with<'a>(
        &'a self,
        rows: &[MergedRow],
        mut segments: &'a [Segment],
        position: Position,
        changed: &HashSet<Key>,
    ) -> Result<PositionTotals<'a>> {
        let (mut found, mut covered) = (PositionTotals { database: self, position, spans: Vec::new() }, 0);
        for row in rows {
            let Some(places) = within(segments, &row.ids).filter(|_| row.ids.start >= covered) else { continue };
            let mut span = row.span(&segments[places.clone()])?;
            if changed.contains(&position.key()) {
                span.totals = self.totals_with(&[], span.segments, position, changed)?.sum();
            }
            span.reached.retain(|&(m, _)| changed.is_empty() || !changed.contains(&position.after(m).key()));
            found.read(&segments[..places.start])?;
            found.spans.push(span);
            (segments, covered) = (&segments[places.end..], row.ids.end);
        }
        found.read(segments).map(|()| found)
    }

    /// The rows for the most played positions of some segments, found by following the moves from the start.
    fn merge(
        &self,
        segments: &[Segment],
        ids: Range<Id>,
        earlier: &[MergedRow],
        changed: &HashSet<Key>,
    ) -> Result<Vec<MergedRow>> {
        let start = Position::start(Variant::Chess);
        let (mut positions, mut queue) =
            (HashMap::from_iter([(start.key(), start)]), BinaryHeap::from([(0, start.key())]));
        let mut rows = Vec::new();
        while let Some((_, key)) = queue.pop().filter(|_| rows.len() < self.tuning.merged_positions) {
            let (position, known) = (positions[&key], earlier.iter().find(|row| row.key == key));
            let found = self.totals_with(known.map_or(&[], std::slice::from_ref), segments, position, changed)?;
            let (mut totals, mut reached) = (found.sum(), Vec::new());
            totals.moves.sort_by_key(|(next, _)| *next);
            for m in totals.moves.iter().filter_map(|(next, _)| *next) {
                let (games, next) = (found.reached(m)?, position.after(m));
                reached.push(games);
                if positions.insert(next.key(), next).is_none() {
                    queue.push((games, next.key()));
                }
            }
            rows.push(MergedRow::new(key, ids.clone(), totals, &reached));
        }
        Ok(rows)
    }

    fn replace_merged(&self, old: &[MergedRow], new: &[MergedRow]) -> Result<()> {
        for MergedRow { key, ids, .. } in old.iter().filter(|row| !new.contains(row)) {
            let sql = "DELETE FROM merged_totals WHERE position = ? AND first_game = ?";
            self.execute(sql, [key.0 as i64, ids.start as i64])?;
        }
        for MergedRow { key, ids, blob } in new.iter().filter(|row| !old.contains(row)) {
            let row = (key.0 as i64, ids.start as i64, ids.end as i64, blob);
            self.execute("INSERT INTO merged_totals VALUES (?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    /// Takes in the segments that are new. The last few are left out, since they may yet become one.
    pub(in crate::store) fn extend_merged_totals(&self, observer: &dyn Observer) -> Result<()> {
        let (segments, max_span) = (self.segments()?, self.tuning.max_span as u64);
        let end = segments.last().map_or(0, |last| last.ids().end);
        let settled = &segments[..segments.partition_point(|segment| end - segment.first > max_span)];
        let (ranges, group_ids) = (self.merged_ranges()?, GROUP * max_span);
        for group in settled.chunk_by(|a, b| a.first / group_ids == b.first / group_ids) {
            let covered = ranges.iter().filter_map(|ids| within(group, ids)).map(|places| places.len()).max();
            if group.len() - covered.unwrap_or(0) >= MIN_NEW {
                check_cancelled(observer)?;
                let floor = group[0].first / group_ids * group_ids;
                let old = self.merged_rows("first_game", [floor, floor + group_ids - 1])?;
                let ids = group[0].first..group[group.len() - 1].ids().end;
                self.replace_merged(&old, &self.merge(group, ids, &old, &HashSet::default())?)?;
            }
        }
        Ok(())
    }

    /// Brings a group up to date with its segments, given the earlier rows of the games that changed, by id. If those
    /// are not known, its rows are dropped.
    pub(in crate::store) fn update_merged_totals(
        &self,
        ids: Range<Id>,
        changes: Option<&[(Id, Option<Row>)]>,
    ) -> Result<()> {
        let (old, segments) = (self.merged_rows("first_game", [ids.start; 2])?, self.segments()?);
        let (Some(changes), Some(places)) = (changes, within(&segments, &ids)) else {
            return self.replace_merged(&old, &[]);
        };
        let mut changed = HashSet::default();
        for &(id, earlier) in changes {
            for row in self.read_ranges(std::iter::once(id..id + 1), false)?.iter().chain(earlier) {
                row.mainline()?.replay(|_, position, _| {
                    changed.insert(position.key());
                    ControlFlow::<()>::Continue(())
                })?;
            }
        }
        self.replace_merged(&old, &self.merge(&segments[places], ids, &old, &changed)?)
    }

    /// Compares every row that a reader could use with what the segments say.
    pub(in crate::store) fn check_merged_totals(&self, segments: &[Segment]) -> Result<()> {
        let mut rows = self.merged_rows("first_game", [0, i64::MAX as u64])?;
        rows.retain(|row| within(segments, &row.ids).is_some());
        while let Some(ids) = rows.first().map(|row| row.ids.clone()) {
            let group = &segments[within(segments, &ids).unwrap_or_default()];
            let fresh = self.merge(group, ids.clone(), &[], &HashSet::default())?;
            if let Some(wrong) = rows.extract_if(.., |row| row.ids == ids).find(|row| !fresh.contains(row)) {
                return Err(wrong.damaged());
            }
        }
        Ok(())
    }
}

#[test]
fn merged_totals_follow_imports_and_changes() {
    use crate::store::{DEFAULT_MEMORY, Writer};
    use crate::testing::{Scratch, random_games, to_pgn};

    let (games, mut rng) = (random_games(23, 260), fastrand::Rng::with_seed(23));
    let mut merged = Scratch::with_games(&games[..100], 3);
    let mut single = Scratch::with_games(&games[..100], 1000);
    assert_eq!((merged.merged_ranges().unwrap().len(), single.merged_ranges().unwrap().len()), (1, 0));
    for (round, more) in games[100..].chunks(20).enumerate() {
        let (id, other) = (rng.u64(1..=100), &games[rng.usize(..games.len())]);
        for scratch in [&mut merged, &mut single] {
            let mut writer = Writer::new(scratch, DEFAULT_MEMORY, &()).unwrap();
            writer.set_row(id, Some((1, other)).filter(|_| round % 3 > 0)).unwrap();
            writer.finish().unwrap();
            more.chunks(3).for_each(|some| _ = scratch.import_text(&to_pgn(some), None));
        }
        for position in games[..12].iter().chain([other]).flat_map(|game| game.positions().take(4)) {
            let filter = crate::Filter::default().with_position(position);
            assert_eq!(merged.explore(&filter).unwrap(), single.explore(&filter).unwrap());
        }
    }
    assert_eq!(merged.merged_ranges().unwrap().len(), 2);
    merged.assert_sound();

    merged.execute("UPDATE merged_totals SET data = substr(data, 2) WHERE first_game = 1", []).unwrap();
    assert!(matches!(merged.explore(&crate::Filter::default()), Err(Error::Damaged(_))));
    assert_eq!(merged.check(&()).unwrap().faults.len(), 1);
    merged.rebuild(&()).unwrap();
    merged.assert_sound();
}
