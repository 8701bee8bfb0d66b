//! A filter bound to a database. Its conditions are tried from the cheapest to the dearest: the
//! index, then the header columns, and last the rows of the games that are left.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::header_filter::HeaderFilter;
use super::pattern::Pattern;
use super::reach::{self, Bits, Symmetry, material_key, position_key};
use super::{Filter, NameMatch};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::names::{fold, glob};
use crate::rules::{Key, Move, Position, Variant};
use crate::store::{Column, Columns, Database, Id, Row, Segment, Snapshot};
use crate::{Result, pipeline};

/// The rows that one worker takes at a time.
pub const CHUNK: usize = 512;

/// The games that a filter selects. While it lives the database stands still and no other
/// program can commit, so do not keep one through a long wait.
pub struct Selection<'a> {
    pub(super) database: &'a Database,
    pub(super) observer: &'a dyn Observer,
    pub(super) segments: Vec<Segment>,
    pub(super) conditions: Conditions<'a>,
    pub(super) header_filter: HeaderFilter,
    /// What has been learnt of each segment, for queries that ask about many positions.
    memos: Vec<Memo>,
    _snapshot: Snapshot<'a>,
}

/// The conditions that are judged on a game's row, on any thread.
pub(super) struct Conditions<'a> {
    pub filter: &'a Filter,
    /// The position asked for, as a start and the moves from there.
    pub line: Option<(Position, Vec<Move>)>,
    pub views: Vec<Symmetry>,
    position_keys: Vec<Key>,
    material_keys: Vec<Key>,
    /// Each pattern in each view.
    patterns: Vec<Vec<Pattern>>,
}

#[derive(Default)]
struct Memo {
    material: OnceLock<Bits>,
    /// The games whose rows have been tested, and those that passed.
    rows: Mutex<(Bits, Bits)>,
}

impl<'a> Conditions<'a> {
    fn new(filter: &'a Filter) -> Result<Conditions<'a>> {
        let (line, views) = (filter.line()?, Symmetry::all(filter.either_colour, filter.mirror));
        let end = line.as_ref().map(|(start, moves)| moves.iter().fold(*start, |position, &m| position.after(m)));
        let variants = filter
            .variant
            .or(end.map(|end| end.variant()))
            .map_or(vec![Variant::Chess, Variant::Shatranj], |variant| vec![variant]);
        let balances = filter
            .material
            .iter()
            .flatten()
            .flat_map(|&balance| [Some(balance), filter.either_colour.then(|| balance.colours_swapped())]);
        let turned =
            |pattern: &Pattern| views.iter().map(|view| pattern.turned(view.colours_swapped, view.mirrored)).collect();
        Ok(Conditions {
            filter,
            position_keys: end.iter().flat_map(|end| views.iter().map(move |view| view.key(end))).collect(),
            material_keys: balances
                .flatten()
                .flat_map(|balance| variants.iter().map(move |&variant| balance.key(variant)))
                .collect(),
            patterns: filter.patterns.iter().map(turned).collect(),
            line,
            views,
        })
    }

    fn needs_tags(&self) -> bool {
        self.filter.site.is_some() || !self.filter.tags.is_empty()
    }

    fn needs_rows(&self) -> bool {
        self.needs_tags() || !self.patterns.is_empty() || self.filter.odds.is_some()
    }

    fn passes(&self, row: Row) -> Result<bool> {
        if let Some(odds) = &self.filter.odds {
            let mainline = row.mainline()?;
            if !odds.fits(mainline.start(), &mainline.moves()?) {
                return Ok(false);
            }
        }
        if self.needs_tags() {
            let tags = row.tags()?;
            let has = |(wanted, pattern): &(String, String)| {
                tags.iter().any(|(name, value)| name.eq_ignore_ascii_case(wanted) && glob(pattern, &fold(value)))
            };
            let at_site =
                self.filter.site.as_ref().is_none_or(|words| words.fit_text(tags.get("Site").unwrap_or_default()));
            if !at_site || !self.filter.tags.iter().all(has) {
                return Ok(false);
            }
        }
        self.patterns.iter().try_fold(true, |all, views| Ok(all && first_fit(row, views)?.is_some()))
    }

    /// The ply at which a selected game first has the position, or else the pattern, or else the material.
    pub(super) fn ply(&self, row: Row) -> Result<Option<usize>> {
        let visit = match (self.patterns.first(), self.line.is_some()) {
            (_, true) => reach::first_visit(row, &self.position_keys, position_key)?,
            (Some(views), _) => return first_fit(row, views),
            _ if self.material_keys.is_empty() => None,
            _ => reach::first_visit(row, &self.material_keys, material_key)?,
        };
        Ok(visit.map(|(ply, _)| ply))
    }
}

fn first_fit(row: Row, views: &[Pattern]) -> Result<Option<usize>> {
    let found = row.mainline()?.replay(|ply, position, _| {
        if views.iter().any(|pattern| pattern.fits(position)) {
            ControlFlow::Break(Some(ply))
        } else if ply % 4 == 0 && views.iter().all(|pattern| pattern.is_out_of_reach(position)) {
            ControlFlow::Break(None)
        } else {
            ControlFlow::Continue(())
        }
    });
    Ok(found?.flatten())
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
    pub fn new(database: &'a Database, filter: &'a Filter, observer: &'a dyn Observer) -> Result<Selection<'a>> {
        let conditions = Conditions::new(filter)?;
        let snapshot = database.snapshot()?;
        let segments = database.segments()?;
        let memos = segments.iter().map(|_| Memo::default()).collect();
        Ok(Selection {
            database,
            observer,
            segments,
            conditions,
            header_filter: HeaderFilter::new(database, filter)?,
            memos,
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
        let Conditions { filter, material_keys, views, .. } = &self.conditions;
        self.header_filter.is_empty()
            && !self.conditions.needs_rows()
            && material_keys.is_empty()
            && filter.ids.is_none()
            && views.len() == 1
    }

    fn reaching(&self, segment: &Segment, keys: &[Key], key_of: fn(&Position) -> Key) -> Result<Bits> {
        let mut games = Bits::default();
        for &key in keys {
            for posting in reach::postings(self.database, segment, key, key_of)? {
                games.insert(posting.offset);
            }
        }
        Ok(games)
    }

    /// The games of a segment that have the material, if the filter asks for any.
    fn with_material(&self, index: usize) -> Result<Option<&Bits>> {
        let (keys, memo) = (&self.conditions.material_keys, &self.memos[index].material);
        if !keys.is_empty() && memo.get().is_none() {
            let games = self.reaching(&self.segments[index], keys, material_key)?;
            memo.get_or_init(|| games);
        }
        Ok(memo.get())
    }

    /// Keeps, in their order, those of some games of a segment that meet every condition but the position.
    pub(super) fn sift(&self, index: usize, columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        check_cancelled(self.observer)?;
        let segment = &self.segments[index];
        if let Some(ranges) = &self.conditions.filter.ids {
            offsets.retain(|&offset| ranges.iter().any(|range| range.contains(&segment.id_at(offset))));
        }
        self.header_filter.sift(columns, offsets)?;
        if !offsets.is_empty()
            && let Some(games) = self.with_material(index)?
        {
            offsets.retain(|&offset| games.contains(offset));
        }
        if self.conditions.needs_rows() { self.scan(index, offsets) } else { Ok(()) }
    }

    fn scan(&self, index: usize, offsets: &mut Vec<u32>) -> Result<()> {
        let (segment, memo) = (&self.segments[index], &self.memos[index]);
        let (scanned, passed) = &mut *memo.rows.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ids: Vec<_> =
            offsets.iter().filter(|&&offset| scanned.insert(offset)).map(|&offset| segment.id_at(offset)).collect();
        ids.sort_unstable();
        let (database, conditions) = (self.database, &self.conditions);
        let judge = |ids: &[Id]| {
            let rows = if conditions.needs_tags() { database.rows(ids)? } else { database.mainlines(ids)? };
            rows.iter().map(|row| Ok((row.id(), conditions.passes(row)?))).collect::<Result<Vec<_>>>()
        };
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), judge, |verdicts| {
            for &(id, _) in verdicts.iter().filter(|(_, passes)| *passes) {
                passed.insert((id - segment.first) as u32);
            }
            self.report(verdicts.last().map_or(0, |(id, _)| *id));
            check_cancelled(self.observer)
        })?;
        offsets.retain(|&offset| passed.contains(offset));
        Ok(())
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
        mut visit: impl FnMut(&Segment, &Columns, &[u32]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        for (index, segment) in self.segments.iter().enumerate() {
            let columns = Columns::new(self.database, segment);
            let mut offsets = if self.conditions.line.is_some() {
                self.reaching(segment, &self.conditions.position_keys, position_key)?.to_vec()
            } else if let Some(games) = self.with_material(index)? {
                games.to_vec()
            } else {
                every_game(segment, &columns)?
            };
            self.sift(index, &columns, &mut offsets)?;
            if !offsets.is_empty() && visit(segment, &columns, &offsets)?.is_break() {
                break;
            }
        }
        Ok(())
    }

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
