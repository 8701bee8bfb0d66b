//! The tests that the header columns can answer.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;

use fixedbitset::FixedBitSet;

use super::{NameMatch, Selection};
use crate::condition::{DateRange, Pairing, Strictness, Test, source_fits};
use crate::formats::read::identity_of;
use crate::game::{Date, GameId, Outcome};
use crate::names::{Match, NameQuery};
use crate::rules::Color;
use crate::store::{Column, Columns, Database, Id, Names, Score};
use crate::{Error, Result};

enum ColumnTest {
    Between(Column, RangeInclusive<u32>),
    Among(Column, FixedBitSet),
    /// Some sources, and in order the games that have one of them but not as their first.
    From(FixedBitSet, Vec<Id>),
    Dated(DateRange, Strictness),
    /// Each player is a set of names' ids.
    Pairing(Pairing<FixedBitSet>),
}

fn set_of(ids: impl IntoIterator<Item = u32>) -> FixedBitSet {
    ids.into_iter().map(|id| id as usize).collect()
}

/// Whether the player of a side, 0 for White, fits in the game at an offset.
fn plays(pairing: &Pairing<FixedBitSet>, columns: &Columns) -> Result<impl Fn(u32, usize) -> bool> {
    let sides = [columns.get(Column::White)?, columns.get(Column::Black)?];
    let results = pairing.won.map(|_| columns.get(Column::Result)).transpose()?;
    Ok(move |offset, side: usize| {
        pairing.has_players(side, |names, side| names.contains(sides[side].get(offset) as usize))
            && results.is_none_or(|results| pairing.has_result(side, Outcome::ALL[results.get(offset) as usize % 4]))
    })
}

/// A selected game as the first player named in the filter sees it.
#[derive(Clone, Copy)]
pub(crate) struct PlayerGame {
    pub id: GameId,
    pub colour: Color,
    /// As though the player had White.
    pub score: Score,
}

impl Selection<'_> {
    /// In import order. Where both sides fit the name, the player is White.
    pub(crate) fn player_games(&self) -> Result<Vec<PlayerGame>> {
        let mut games = Vec::new();
        let Some(ColumnTest::Pairing(pairing)) = self.header_filter.tests.first() else {
            return Ok(games);
        };
        self.each_segment(|segment, columns, offsets| {
            let (plays, score_of) = (plays(pairing, columns)?, columns.scores()?);
            games.extend(offsets.iter().map(|&offset| {
                let (id, score) = (GameId(segment.id_at(offset)), score_of(offset));
                match plays(offset, 0) {
                    true => PlayerGame { id, colour: Color::White, score },
                    false => PlayerGame { id, colour: Color::Black, score: score.colours_swapped() },
                }
            }));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(games)
    }
}

#[derive(Default)]
pub(super) struct HeaderFilter {
    tests: Vec<ColumnTest>,
    pub names: Vec<NameMatch>,
}

impl HeaderFilter {
    /// Takes on as much of a test as the columns can answer, and returns whether that is all of it.
    pub(super) fn add(&mut self, database: &Database, test: &Test, strictness: Strictness) -> Result<bool> {
        let is = |column, value: u32| ColumnTest::Between(column, value..=value);
        let answer = match test {
            Test::Pairing(Pairing { player, colours, opponent, won }) => {
                let player = self.players(database, player, strictness)?;
                let opponent = opponent.as_ref().map(|query| self.players(database, query, strictness)).transpose()?;
                ColumnTest::Pairing(Pairing { player, colours: *colours, opponent, won: *won })
            }
            Test::Event(words) => {
                let mut events = Vec::new();
                database.each_name(Names::Events, |id, name| events.extend(words.fit_text(name).then_some(id)))?;
                ColumnTest::Among(Column::Event, set_of(events))
            }
            Test::Source(wanted) => {
                if strictness != Strictness::Likely {
                    database.refuse_ambiguous_source(wanted)?;
                }
                let sources = database.sources_named(wanted)?;
                ColumnTest::From(set_of(sources.iter().copied()), database.shared_games(&sources)?)
            }
            Test::Opening(wanted) => {
                let fitting = database.openings()?.into_iter().filter(|(_, opening)| wanted.fits(opening));
                ColumnTest::Among(Column::Opening, set_of(fitting.map(|(id, _)| id)))
            }
            Test::Ratings(range) => {
                self.tests.push(ColumnTest::Between(Column::WhiteElo, range.clone()));
                ColumnTest::Between(Column::BlackElo, range.clone())
            }
            Test::Date(range) => ColumnTest::Dated(*range, strictness),
            Test::Plies(range) => ColumnTest::Between(Column::Plies, range.clone()),
            Test::Result(outcome) => is(Column::Result, *outcome as u32),
            Test::Speed(speeds) => ColumnTest::Among(Column::Speed, set_of(speeds.iter().map(|&speed| speed as u32))),
            Test::Ending(ending) => is(Column::Ending, *ending as u32),
            Test::Variant(variant) => is(Column::Variant, *variant as u32 + 1),
            Test::Odds(_) => is(Column::SetUp, 1),
            _ => return Ok(false),
        };
        self.tests.push(answer);
        Ok(!matches!(test, Test::Odds(_)))
    }

    fn players(&mut self, database: &Database, query: &NameQuery, strictness: Strictness) -> Result<FixedBitSet> {
        // A wildcard is meant to fit many.
        if strictness != Strictness::Likely && !query.is_exact() && !query.text().contains('*') {
            database.refuse_ambiguous_name(query)?;
        }
        let least = if strictness == Strictness::Certain { Match::Full } else { Match::Forename };
        let (ids, found) = database.players_named(query, least)?;
        self.names.push(found);
        Ok(set_of(ids))
    }

    /// Whether the first player named has a side, 0 for White, in the game at an offset.
    pub(super) fn plays(&self, columns: &Columns) -> Result<Option<impl Fn(u32, usize) -> bool>> {
        let Some(ColumnTest::Pairing(pairing)) = self.tests.first() else { return Ok(None) };
        plays(pairing, columns).map(Some)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// The segment's games that pass.
    pub(super) fn passing(&self, columns: &Columns) -> Result<FixedBitSet> {
        let (segment, mut others) = (columns.segment(), Vec::new());
        let mut games = FixedBitSet::with_capacity(segment.span as usize);
        games.insert_range(..);
        if segment.games < segment.span {
            columns.get(Column::Variant)?.keep_between(&(1..=u32::MAX), &mut games);
        }
        for test in &self.tests {
            match test {
                _ if games.is_clear() => break,
                ColumnTest::Between(column, range) => columns.get(*column)?.keep_between(range, &mut games),
                _ => others.push(test),
            }
        }
        if !others.is_empty() {
            let mut offsets = offsets_of(&games);
            HeaderFilter::apply(&others, columns, &mut offsets)?;
            games.clear();
            offsets.into_iter().for_each(|offset| games.insert(offset as usize));
        }
        Ok(games)
    }

    /// Keeps the offsets that pass.
    pub(super) fn sift(&self, columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        HeaderFilter::apply(&Vec::from_iter(&self.tests), columns, offsets)
    }

    /// A column is read only while some offsets are left.
    fn apply(tests: &[&ColumnTest], columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        for test in tests {
            if offsets.is_empty() {
                break;
            }
            match test {
                ColumnTest::Between(column, range) => {
                    let values = columns.get(*column)?;
                    keep(offsets, |offset| range.contains(&values.get(offset)));
                }
                ColumnTest::Among(column, set) => {
                    let values = columns.get(*column)?;
                    keep(offsets, |offset| set.contains(values.get(offset) as usize));
                }
                ColumnTest::From(sources, shared) => {
                    let (values, segment) = (columns.get(Column::Source)?, columns.segment());
                    let is_shared = |offset| shared.binary_search(&segment.id_at(offset)).is_ok();
                    keep(offsets, |offset| sources.contains(values.get(offset) as usize) || is_shared(offset));
                }
                ColumnTest::Dated(range, strictness) => {
                    let values = columns.get(Column::Date)?;
                    keep(offsets, |offset| range.admits(Date::from_bits(values.get(offset)), *strictness));
                }
                ColumnTest::Pairing(pairing) => {
                    if !columns.get(Column::White)?.may_have(&pairing.player)
                        && !columns.get(Column::Black)?.may_have(&pairing.player)
                    {
                        offsets.clear();
                    }
                    let plays = plays(pairing, columns)?;
                    keep(offsets, |offset| plays(offset, 0) || plays(offset, 1));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn offsets_of(games: &FixedBitSet) -> Vec<u32> {
    if games.is_full() {
        return (0..games.len() as u32).collect();
    }
    let mut offsets = Vec::with_capacity(games.count_ones(..));
    offsets.extend(games.ones().map(|offset| offset as u32));
    offsets
}

/// `retain` with no branch on the answer, which is often a coin's toss.
#[inline]
pub(super) fn keep<T: Copy>(items: &mut Vec<T>, passes: impl Fn(T) -> bool) {
    let (slice, mut kept) = (&mut items[..], 0);
    for index in 0..slice.len() {
        let item = slice[index];
        slice[kept] = item;
        kept += usize::from(passes(item));
    }
    items.truncate(kept);
}

impl Database {
    /// The sources that `--source` means: the file or folder at that path if it has been imported,
    /// and otherwise any whose path ends that way or fits the wildcard. `stdin` is unnamed input.
    pub(crate) fn sources_named(&self, wanted: &str) -> Result<Vec<u32>> {
        let sources = self.sources()?;
        let select = |fits: &dyn Fn(&str) -> bool| {
            sources
                .iter()
                .filter(|(_, name)| fits(name.as_deref().unwrap_or("stdin")))
                .map(|(id, _)| *id)
                .collect::<Vec<_>>()
        };
        let full = Path::new(wanted).canonicalize().ok().map(|full| identity_of(&full));
        let exact =
            select(&|name| name == wanted || full.as_ref().is_some_and(|full| Path::new(name).starts_with(full)));
        if !exact.is_empty() || wanted.is_empty() {
            return Ok(exact);
        }
        Ok(select(&|name| source_fits(wanted, name)))
    }

    fn refuse_ambiguous_name(&self, query: &NameQuery) -> Result<()> {
        let Some(person) = self.find_person(query, None)?.filter(|person| !person.namesakes.is_empty()) else {
            return Ok(());
        };
        let candidates = [&person.person].into_iter().chain(&person.namesakes).map(ToString::to_string).collect();
        Err(Error::AmbiguousName { name: query.text().to_owned(), candidates })
    }

    /// A folder or a wildcard means several sources, but a bare file name that fits several means none of them.
    fn refuse_ambiguous_source(&self, wanted: &str) -> Result<()> {
        let ids = self.sources_named(wanted)?;
        let named = self.sources()?.into_iter().filter(|(id, _)| ids.contains(id)).filter_map(|(_, name)| name);
        let candidates: Vec<_> = named.filter(|name| Path::new(name).ends_with(wanted)).collect();
        if candidates.len() > 1 { Err(Error::AmbiguousSource { asked: wanted.to_owned(), candidates }) } else { Ok(()) }
    }
}
