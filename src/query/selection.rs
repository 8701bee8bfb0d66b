//! The planner: a condition bound to a database. Its tests are tried from the cheapest to the dearest: the index,
//! then the header columns, and last the rows of the games that are left.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, OnceLock, PoisonError};

use fixedbitset::FixedBitSet;

use super::header_filter::{HeaderFilter, keep, offsets_of};
use super::prerequisite::BoundPrerequisite;
use super::scan::RowTests;
use super::{Filter, NameMatch, reach};
use crate::condition::{Condition, IdList, IndexKeys, NoteKey, Test, link_key};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::rules::Key;
use crate::store::{Column, Columns, Database, Id, Segment, Snapshot};
use crate::{Result, pipeline};

/// The rows that one worker takes at a time.
pub(crate) const CHUNK: usize = 512;

/// The games that a filter selects in a database, as that was when the selection was made.
pub struct Selection<'a> {
    pub(super) database: &'a Database,
    pub(super) observer: &'a dyn Observer,
    pub(super) segments: Vec<Segment>,
    pub(super) conditions: Condition,
    /// The filter's own position stands apart, since the explorer asks about others in its place.
    position: Option<Stage>,
    /// The board's other tests, and whatever else needs the rows.
    stages: Vec<Stage>,
    ids: Option<IdList>,
    pub(super) header_filter: HeaderFilter,
    /// By segment, the games that pass it, once that was worth finding for them all.
    passing_headers: Vec<OnceLock<FixedBitSet>>,
    _snapshot: Snapshot<'a>,
}

/// A dear test, with what it has learnt of each segment, for queries that ask about many positions.
enum Stage {
    Index(Lookup, Vec<OnceLock<FixedBitSet>>),
    /// Leaves fewer games for the scan that runs a CQL query.
    Prerequisite(BoundPrerequisite, Vec<OnceLock<FixedBitSet>>),
    /// With the games that have been tested, and those that passed.
    Scan(RowTests, Vec<Mutex<[FixedBitSet; 2]>>),
}

/// The games that have any of these keys.
struct Lookup {
    mainline: Option<IndexKeys>,
    /// Those of notes and links.
    listed: Vec<Key>,
}

impl Lookup {
    fn board(keys: IndexKeys, in_variations: bool) -> Lookup {
        let listed = keys.keys.iter().filter(|_| in_variations).map(|&key| NoteKey::SideLine(key).key()).collect();
        Lookup { mainline: Some(keys), listed }
    }

    fn games(&self, database: &Database, segment: &Segment) -> Result<FixedBitSet> {
        // It grows as needed, since most segments have no game with a rare key.
        let mut games = FixedBitSet::new();
        let mut add = |offsets: &mut dyn ExactSizeIterator<Item = u32>| {
            games.grow(if offsets.len() > 0 { segment.span as usize } else { 0 });
            offsets.for_each(|offset| games.insert(offset as usize));
        };
        if let Some(IndexKeys { keys, key_of }) = &self.mainline {
            for &key in keys {
                add(&mut reach::postings(database, segment, key, *key_of)?.iter().map(|at| at.offset));
            }
        }
        for &key in &self.listed {
            add(&mut reach::listed_under(database, segment, key)?.into_iter());
        }
        Ok(games)
    }
}

impl Stage {
    fn index(keys: Lookup, segments: &[Segment]) -> Stage {
        Stage::Index(keys, segments.iter().map(|_| OnceLock::new()).collect())
    }

    fn scan(tests: Vec<Test>, segments: &[Segment]) -> Stage {
        Stage::Scan(RowTests::new(tests), segments.iter().map(|_| Mutex::default()).collect())
    }
}

/// The offsets of a segment's games, which leaves out the ids of deleted ones.
pub(super) fn every_game(segment: &Segment, columns: &Columns) -> Result<Vec<u32>> {
    if segment.games == segment.span {
        return Ok((0..segment.span).collect());
    }
    let variants = columns.get(Column::Variant)?;
    Ok((0..segment.span).filter(|&offset| variants.get(offset) > 0).collect())
}

impl<'a> Selection<'a> {
    /// Plans a filter. The observer hears of the progress of each query, and can stop it.
    ///
    /// # Errors
    /// As for [`Database::search`].
    pub fn new(database: &'a Database, filter: &Filter, observer: &'a dyn Observer) -> Result<Selection<'a>> {
        let (snapshot, segments) = (database.snapshot()?, database.segments()?);
        let is_reached = |filter: &Filter| reach::is_reached(database, &segments, filter.end().ok().flatten());
        // The explorer has room for one reading of a FEN.
        let conditions = match filter.as_chess960() {
            Some(other) if !is_reached(filter)? && is_reached(&other)? => other.condition()?,
            _ => filter.condition()?,
        };
        let (mut header_filter, mut ids) = (HeaderFilter::default(), None);
        let (mut position, mut stages, mut scanned) = (None, Vec::new(), Vec::new());
        for test in &conditions.tests {
            match test {
                Test::Ids(list) => ids = Some(list.clone()),
                Test::Board(board) => {
                    match (board.index_keys().map(|keys| Lookup::board(keys, board.in_variations)), board.is_position())
                    {
                        (Some(keys), true) => position = Some(Stage::index(keys, &segments)),
                        (None, true) => position = Some(Stage::scan(vec![test.clone()], &segments)),
                        (Some(keys), false) => stages.push(Stage::index(keys, &segments)),
                        (None, false) => scanned.push(test.clone()),
                    }
                }
                Test::Note(note) => {
                    let lookup = note.lookup();
                    let lookups = lookup.all_of.into_iter().map(|listed| Lookup { mainline: None, listed });
                    stages.extend(lookups.map(|lookup| Stage::index(lookup, &segments)));
                    scanned.extend((!lookup.is_exact).then(|| test.clone()));
                }
                Test::Tag { name, pattern }
                    if !pattern.contains('*')
                        && let Some(key) = link_key(name, pattern) =>
                {
                    stages.push(Stage::index(Lookup { mainline: None, listed: vec![key] }, &segments));
                }
                Test::Cql(query) => {
                    if !query.prerequisite().is_none() {
                        let memo = segments.iter().map(|_| OnceLock::new()).collect();
                        stages.push(Stage::Prerequisite(BoundPrerequisite::new(database, query.prerequisite())?, memo));
                    }
                    scanned.push(test.clone());
                }
                _ if header_filter.add(database, test, conditions.strictness)? => {}
                _ => scanned.push(test.clone()),
            }
        }
        stages.extend((!scanned.is_empty()).then(|| Stage::scan(scanned, &segments)));
        Ok(Selection {
            database,
            observer,
            passing_headers: segments.iter().map(|_| OnceLock::new()).collect(),
            segments,
            conditions,
            position,
            stages,
            ids,
            header_filter,
            _snapshot: snapshot,
        })
    }

    pub(crate) fn database(&self) -> &'a Database {
        self.database
    }

    /// What the players' names in the filter were taken to mean.
    pub fn names(&self) -> &[NameMatch] {
        &self.header_filter.names
    }

    /// Whether the filter asks for nothing but perhaps a position.
    pub(super) fn is_plain(&self) -> bool {
        self.header_filter.is_empty() && self.tests_only_headers() && self.conditions.views.len() == 1
    }

    /// Whether the header filter is all that a game must pass, apart from the position.
    pub(super) fn tests_only_headers(&self) -> bool {
        self.stages.is_empty() && self.ids.is_none() && !self.conditions.is_inverted
    }

    /// The games of a segment that have one of some keys.
    fn reaching<'s>(&self, index: usize, keys: &Lookup, memo: &'s [OnceLock<FixedBitSet>]) -> Result<&'s FixedBitSet> {
        remembered(&memo[index], &|| keys.games(self.database, &self.segments[index]))
    }

    /// The games of a segment that pass the header filter, if those are known or `wanted` are too many to test singly.
    pub(super) fn passing_headers(
        &self,
        index: usize,
        columns: &Columns,
        wanted: usize,
    ) -> Result<Option<&FixedBitSet>> {
        let memo = &self.passing_headers[index];
        if self.header_filter.is_empty() || wanted < self.segments[index].span as usize / 16 {
            return Ok(memo.get());
        }
        remembered(memo, &|| self.header_filter.passing(columns)).map(Some)
    }

    fn apply(&self, stage: &Stage, index: usize, offsets: &mut Vec<u32>) -> Result<()> {
        let (tests, memo) = match stage {
            _ if offsets.is_empty() => return Ok(()),
            Stage::Index(keys, memo) => {
                return self.reaching(index, keys, memo).map(|games| offsets.retain(|&at| games.contains(at as usize)));
            }
            Stage::Prerequisite(lookup, memo) => {
                let find = || lookup.passing(self.database, &Columns::new(self.database, &self.segments[index]));
                let games = remembered(&memo[index], &find)?;
                offsets.retain(|&at| games.contains(at as usize));
                return Ok(());
            }
            Stage::Scan(tests, memo) => (tests, &memo[index]),
        };
        let segment = &self.segments[index];
        let [tested, passed] = &mut *memo.lock().unwrap_or_else(PoisonError::into_inner);
        let untested = offsets.iter().filter(|&&offset| !tested.contains(offset as usize));
        let mut ids: Vec<_> = untested.map(|&offset| segment.id_at(offset)).collect();
        ids.sort_unstable();
        let judge = |ids| tests.passing(self.database, ids).map(|passing| (ids, passing));
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), judge, |(ids, passing)| {
            tested.extend(ids.iter().map(|id| (id - segment.first) as usize));
            passed.extend(passing.iter().map(|id| (id - segment.first) as usize));
            self.report(ids[0]);
            check_cancelled(self.observer)
        })?;
        offsets.retain(|&offset| passed.contains(offset as usize));
        Ok(())
    }

    /// Keeps, in their order, those of some games of a segment that pass every test but that of the position.
    fn keep_passing(&self, index: usize, columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        check_cancelled(self.observer)?;
        if let Some(ids) = &self.ids {
            offsets.retain(|&offset| ids.contains(self.segments[index].id_at(offset)));
        }
        match self.passing_headers(index, columns, offsets.len())? {
            Some(games) => keep(offsets, |offset| games.contains(offset as usize)),
            None => self.header_filter.sift(columns, offsets)?,
        }
        self.stages.iter().try_for_each(|stage| self.apply(stage, index, offsets))
    }

    /// As `keep_passing`, but an inverted filter keeps the others.
    pub(super) fn sift(&self, index: usize, columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        if !self.conditions.is_inverted {
            return self.keep_passing(index, columns, offsets);
        }
        let mut passing = offsets.clone();
        self.keep_passing(index, columns, &mut passing)?;
        remove(offsets, &passing);
        Ok(())
    }

    /// The games with a side line that starts from a position or reaches it, in import order. They pass every test
    /// but that of the filter's own position.
    pub(crate) fn ids_with_side_lines_at(&self, position: Key) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for (index, segment) in self.segments.iter().enumerate() {
            let mut offsets = reach::listed_under(self.database, segment, NoteKey::SideLine(position).key())?;
            offsets.sort_unstable();
            self.sift(index, &Columns::new(self.database, segment), &mut offsets)?;
            ids.extend(offsets.into_iter().map(|offset| segment.id_at(offset)));
        }
        Ok(ids)
    }

    /// The selected games among some offsets of a segment, in order.
    fn selected(&self, index: usize, columns: &Columns, part: Range<u32>) -> Result<Vec<u32>> {
        let segment = &self.segments[index];
        let in_part = |mut offsets: Vec<u32>| {
            offsets.truncate(offsets.partition_point(|&offset| offset < part.end));
            offsets.drain(..offsets.partition_point(|&offset| offset < part.start));
            offsets
        };
        let mut offsets = match self.position.iter().chain(&self.stages).find(|stage| matches!(stage, Stage::Index(..)))
        {
            _ if self.ids.as_ref().is_some_and(|ids| !ids.has_any_of(segment.ids())) => Vec::new(),
            Some(Stage::Index(keys, memo)) => offsets_of(self.reaching(index, keys, memo)?),
            _ => match self.passing_headers(index, columns, usize::MAX)? {
                Some(games) => offsets_of(games),
                None => every_game(segment, columns)?,
            },
        };
        offsets = in_part(offsets);
        self.keep_passing(index, columns, &mut offsets)?;
        self.position.iter().try_for_each(|stage| self.apply(stage, index, &mut offsets))?;
        if self.conditions.is_inverted {
            let passing = std::mem::replace(&mut offsets, in_part(every_game(segment, columns)?));
            remove(&mut offsets, &passing);
        }
        Ok(offsets)
    }

    pub(super) fn last_id(&self) -> Id {
        self.segments.last().map_or(0, |last| last.ids().end - 1)
    }

    /// Tells the observer that a pass over the games has come to an id.
    pub(super) fn report(&self, id: Id) {
        self.observer.progress(Progress::of_games(id, self.last_id()));
    }

    /// Shows `visit` each segment that has selected games, with their offsets in order.
    pub(crate) fn each_segment(
        &self,
        visit: impl FnMut(&Segment, &Columns, &[u32]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.each_part(u32::MAX, visit)
    }

    /// Whether some test has to read the games, so that finding them all is slow.
    pub(super) fn reads_games(&self) -> bool {
        self.position.iter().chain(&self.stages).any(|stage| matches!(stage, Stage::Scan(..)))
    }

    /// As `each_segment`, for a `visit` that may soon have enough. The first part is of `size` games, and each is
    /// twice the last.
    pub(super) fn each_part(
        &self,
        mut size: u32,
        mut visit: impl FnMut(&Segment, &Columns, &[u32]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        for (index, segment) in self.segments.iter().enumerate() {
            let (columns, mut start) = (Columns::new(self.database, segment), 0);
            while start < segment.span {
                let end = start.saturating_add(size);
                let offsets = self.selected(index, &columns, start..end)?;
                if !offsets.is_empty() && visit(segment, &columns, &offsets)?.is_break() {
                    return Ok(());
                }
                (start, size) = (end, size.saturating_mul(2));
            }
        }
        Ok(())
    }

    /// The number of games selected.
    pub fn count(&self) -> Result<u64> {
        let mut count = 0;
        self.each_segment(|_, _, offsets| {
            count += offsets.len() as u64;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(count)
    }

    /// In import order.
    pub fn ids(&self) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        self.each_segment(|segment, _, offsets| {
            ids.extend(offsets.iter().map(|&offset| segment.id_at(offset)));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(ids)
    }
}

fn remembered<'a>(memo: &'a OnceLock<FixedBitSet>, find: &dyn Fn() -> Result<FixedBitSet>) -> Result<&'a FixedBitSet> {
    match memo.get() {
        Some(games) => Ok(games),
        None => find().map(|games| memo.get_or_init(|| games)),
    }
}

/// Takes out of a list some of its items, given in the same order.
fn remove(offsets: &mut Vec<u32>, some: &[u32]) {
    let mut some = some.iter().peekable();
    offsets.retain(|offset| some.next_if_eq(&offset).is_none());
}
