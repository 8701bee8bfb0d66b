//! The conditions of a filter that the header columns can answer.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;

use super::filter::WantedResult;
use super::reach::Bits;
use super::{Filter, NameMatch, Selection};
use crate::formats::read::identity_of;
use crate::game::{Date, Outcome};
use crate::names::{NameQuery, glob};
use crate::rules::Color;
use crate::store::{Column, Columns, Database, Id, Names, Score};
use crate::{Error, Result};

enum Test {
    Between(Column, RangeInclusive<u32>),
    Among(Column, Bits),
    /// Some sources, and in order the games that have one of them but not as their first.
    From(Bits, Vec<Id>),
    /// The first and last day, as `Date::bits`.
    Dated(u32, u32),
    Pairing(Pairing),
}

/// A player has one of some colours, White's first, against an opponent and with a result.
struct Pairing {
    player: Bits,
    colours: [bool; 2],
    opponent: Option<Bits>,
    won: Option<bool>,
}

impl Pairing {
    /// Whether the player of a side, 0 for White, fits in the game at an offset.
    fn judge(&self, columns: &Columns) -> Result<impl Fn(u32, usize) -> bool> {
        let sides = [columns.get(Column::White)?, columns.get(Column::Black)?];
        let results = self.won.map(|won| columns.get(Column::Result).map(|results| (results, won))).transpose()?;
        let wins = [Outcome::WhiteWins as u32, Outcome::BlackWins as u32];
        Ok(move |offset, side: usize| {
            self.colours[side]
                && self.player.contains(sides[side].get(offset))
                && self.opponent.as_ref().is_none_or(|opponent| opponent.contains(sides[1 - side].get(offset)))
                && results.is_none_or(|(results, won)| results.get(offset) == wins[if won { side } else { 1 - side }])
        })
    }
}

/// A selected game as the first player named in the filter sees it.
pub struct PlayerGame {
    pub id: Id,
    pub colour: Color,
    /// The ids of the player's name and the opponent's.
    pub names: [u32; 2],
    /// As though the player had White.
    pub score: Score,
}

impl Selection<'_> {
    /// In import order. Where both sides fit the name, the player is White.
    pub(crate) fn player_games(&self) -> Result<Vec<PlayerGame>> {
        let mut games = Vec::new();
        let Some(Test::Pairing(pairing)) = self.header_filter.tests.first() else {
            return Ok(games);
        };
        self.each_segment(|segment, columns, offsets| {
            let (plays, score_of) = (pairing.judge(columns)?, columns.scores()?);
            let (whites, blacks) = (columns.get(Column::White)?, columns.get(Column::Black)?);
            games.extend(offsets.iter().map(|&offset| {
                let (id, white, black, score) =
                    (segment.id_at(offset), whites.get(offset), blacks.get(offset), score_of(offset));
                match plays(offset, 0) {
                    true => PlayerGame { id, colour: Color::White, names: [white, black], score },
                    false => {
                        PlayerGame { id, colour: Color::Black, names: [black, white], score: score.colours_swapped() }
                    }
                }
            }));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(games)
    }
}

#[derive(Default)]
pub(super) struct HeaderFilter {
    tests: Vec<Test>,
    pub names: Vec<NameMatch>,
}

impl HeaderFilter {
    pub(super) fn new(database: &Database, filter: &Filter) -> Result<HeaderFilter> {
        let mut header_filter = HeaderFilter::default();
        header_filter.add_players(database, filter)?;
        let tests = &mut header_filter.tests;
        if let Some(words) = &filter.event {
            let mut events = Bits::default();
            database.each_name(Names::Events, |id, name| _ = words.fit_text(name) && events.insert(id))?;
            tests.push(Test::Among(Column::Event, events));
        }
        if let Some(wanted) = &filter.source {
            let sources = database.sources_named(wanted)?;
            tests.push(Test::From(sources.iter().copied().collect(), database.shared_games(&sources)?));
        }
        if filter.eco.is_some() || filter.opening.is_some() {
            let fitting = database.openings()?.into_iter().filter(|(_, opening)| {
                filter.eco.as_ref().is_none_or(|ranges| ranges.iter().any(|range| range.contains(&opening.eco)))
                    && filter.opening.as_ref().is_none_or(|words| words.fit_text(&opening.name))
            });
            tests.push(Test::Among(Column::Opening, fitting.map(|(id, _)| id).collect()));
        }
        if filter.min_elo.is_some() || filter.max_elo.is_some() {
            let ratings = filter.min_elo.unwrap_or(1).max(1)..=filter.max_elo.unwrap_or(u32::MAX);
            tests.extend([Column::WhiteElo, Column::BlackElo].map(|column| Test::Between(column, ratings.clone())));
        }
        if filter.since.is_some() || filter.until.is_some() {
            tests.push(Test::Dated(
                filter.since.map_or(0, Date::bits),
                filter.until.map_or(u32::MAX, Date::latest_bits),
            ));
        }
        if filter.min_moves.is_some() || filter.max_moves.is_some() {
            let [least, most] = [filter.min_moves.unwrap_or(0), filter.max_moves.unwrap_or(u32::MAX)]
                .map(|moves| moves.saturating_mul(2));
            tests.push(Test::Between(Column::Plies, least.saturating_sub(1)..=most));
        }
        let is = |column, value: u32| Test::Between(column, value..=value);
        if let Some(WantedResult::Is(outcome)) = filter.result {
            tests.push(is(Column::Result, outcome as u32));
        }
        tests.extend(
            filter
                .speeds
                .iter()
                .map(|speeds| Test::Among(Column::Speed, speeds.iter().map(|&speed| speed as u32).collect())),
        );
        tests.extend(filter.ending.map(|ending| is(Column::Ending, ending as u32)));
        tests.extend(filter.odds.iter().map(|_| is(Column::SetUp, 1)));
        tests.extend(filter.variant.map(|variant| is(Column::Variant, variant as u32 + 1)));
        Ok(header_filter)
    }

    /// `opponent`, `colour`, `win` and `loss` are seen from the first player named.
    fn add_players(&mut self, database: &Database, filter: &Filter) -> Result<()> {
        let mut named: Vec<_> = filter.players.iter().map(|person| (person, [true, true])).collect();
        if let Some(colour) = filter.colour {
            let (_, colours) =
                named.first_mut().ok_or_else(|| Error::Invalid("a colour needs a player to be named".to_owned()))?;
            *colours = [colour.is_white(), colour.is_black()];
        }
        named.extend(filter.white.iter().map(|person| (person, [true, false])));
        named.extend(filter.black.iter().map(|person| (person, [false, true])));
        let mut won = match filter.result {
            Some(WantedResult::Win) => Some(true),
            Some(WantedResult::Loss) => Some(false),
            _ => None,
        };
        let mut opponent = filter.opponent.as_ref();
        if named.is_empty() {
            named.extend(opponent.take().map(|person| (person, [true, true])));
            won = won.map(|won| !won);
        }
        if named.is_empty() && won.is_some() {
            return Err(Error::Invalid(
                "a result of win or loss needs a player, white or black to be named".to_owned(),
            ));
        }
        for (person, colours) in named {
            let player = self.players(database, person)?;
            let opponent = opponent.take().map(|person| self.players(database, person)).transpose()?;
            self.tests.push(Test::Pairing(Pairing { player, colours, opponent, won: won.take() }));
        }
        Ok(())
    }

    fn players(&mut self, database: &Database, query: &NameQuery) -> Result<Bits> {
        let (ids, found) = database.players_named(query)?;
        self.names.push(found);
        Ok(ids.into_iter().collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// Keeps the offsets that pass. A column is read only while some are left.
    pub(super) fn sift(&self, columns: &Columns, offsets: &mut Vec<u32>) -> Result<()> {
        for test in &self.tests {
            if offsets.is_empty() {
                break;
            }
            match test {
                Test::Between(column, range) => {
                    let values = columns.get(*column)?;
                    keep(offsets, |offset| range.contains(&values.get(offset)));
                }
                Test::Among(column, set) => {
                    let values = columns.get(*column)?;
                    keep(offsets, |offset| set.contains(values.get(offset)));
                }
                Test::From(sources, shared) => {
                    let (values, segment) = (columns.get(Column::Source)?, columns.segment());
                    keep(offsets, |offset| {
                        sources.contains(values.get(offset)) || shared.binary_search(&segment.id_at(offset)).is_ok()
                    });
                }
                Test::Dated(first, last) => {
                    let values = columns.get(Column::Date)?;
                    // A game of an unknown month or day passes if it may lie in the range.
                    let fits =
                        |date: Date| date.year().is_some() && date.latest_bits() >= *first && date.bits() <= *last;
                    keep(offsets, |offset| fits(Date::from_bits(values.get(offset))));
                }
                Test::Pairing(pairing) => {
                    let plays = pairing.judge(columns)?;
                    keep(offsets, |offset| plays(offset, 0) || plays(offset, 1));
                }
            }
        }
        Ok(())
    }
}

/// `retain` with no branch on the answer, which is often a coin's toss.
#[inline]
fn keep(offsets: &mut Vec<u32>, passes: impl Fn(u32) -> bool) {
    let mut kept = 0;
    for index in 0..offsets.len() {
        offsets[kept] = offsets[index];
        kept += usize::from(passes(offsets[kept]));
    }
    offsets.truncate(kept);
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
        let file_name = |name: &str| Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(select(&|name| Path::new(name).ends_with(wanted) || glob(wanted, name) || glob(wanted, &file_name(name))))
    }
}
