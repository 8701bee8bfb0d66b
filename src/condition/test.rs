//! The kinds of test, and what each means for a game.

use std::ops::RangeInclusive;
use std::path::Path;

use super::board::BoardTest;
use super::cql::Cql;
use super::notes::NoteTest;
use super::{IdList, MatchPlace, Origin, Strictness};
use crate::Result;
use crate::game::{Date, Game, Outcome, Speed, Tags};
use crate::historical::WantedOdds;
use crate::names::{NameQuery, Words, fold, glob};
use crate::openings::Opening;
use crate::rules::{Color, Ending, Variant};

#[derive(Clone, Debug)]
pub(crate) enum Test {
    // The tags decide these.
    Pairing(Pairing<NameQuery>),
    Event(Words),
    Site(Words),
    /// `pattern` is folded.
    Tag {
        name: String,
        pattern: String,
    },
    Date(DateRange),
    Result(Outcome),
    /// Both players'.
    Ratings(RangeInclusive<u32>),
    Speed(Vec<Speed>),
    Source(String),
    Ids(IdList),

    // These need the game.
    Variant(Variant),
    Plies(RangeInclusive<u32>),
    Opening(OpeningTest),
    Ending(Ending),
    Odds(WantedOdds),
    Board(BoardTest),
    Note(NoteTest),
    Cql(Cql),
}

impl Test {
    pub(crate) fn is_about_tags(&self) -> bool {
        use Test::*;
        matches!(
            self,
            Pairing(_)
                | Event(_)
                | Site(_)
                | Tag { .. }
                | Date(_)
                | Result(_)
                | Ratings(_)
                | Speed(_)
                | Source(_)
                | Ids(_)
        )
    }

    pub(crate) fn can_fail_on_tags(&self) -> bool {
        self.is_about_tags() || matches!(self, Test::Cql(query) if query.prerequisite().concerns_tags())
    }

    /// `None` if it takes the moves to tell, or a tag that is not settled.
    pub(crate) fn on_tags(
        &self,
        tags: &Tags,
        is_settled: &dyn Fn(&str) -> bool,
        origin: Origin,
        strictness: Strictness,
    ) -> Option<bool> {
        let tag = |name| is_settled(name).then(|| tags.get(name).unwrap_or("?"));
        let result = || is_settled("Result").then(|| tags.result());
        Some(match self {
            Test::Pairing(pairing) => {
                let names = [tag("White")?, tag("Black")?];
                let fits = |query: &NameQuery, side: usize| match strictness {
                    Strictness::Certain => query.fits_for_certain(names[side]),
                    _ => query.fits(names[side]),
                };
                let plays = [0, 1].map(|side| pairing.has_players(side, fits));
                plays.contains(&true) && {
                    let result = if pairing.won.is_some() { result()? } else { Outcome::Unknown };
                    (0..2).any(|side| plays[side] && pairing.has_result(side, result))
                }
            }
            Test::Event(words) => words.fit_text(tag("Event")?),
            Test::Site(words) => words.fit_text(tag("Site")?),
            Test::Tag { name: wanted, pattern } => {
                let fits = |(name, value): (&str, _)| name.eq_ignore_ascii_case(wanted) && glob(pattern, &fold(value));
                is_settled(wanted).then(|| tags.in_export_order().any(fits))?
            }
            Test::Date(range) => range.admits(is_settled("Date").then(|| tags.date())?, strictness),
            Test::Result(outcome) => result()? == *outcome,
            Test::Ratings(range) => {
                tag("WhiteElo").and(tag("BlackElo"))?;
                Color::ALL.into_iter().all(|color| tags.rating(color).is_some_and(|elo| range.contains(&elo.into())))
            }
            Test::Speed(speeds) => {
                tag("TimeControl").map(|_| Speed::of(tags))?.is_some_and(|speed| speeds.contains(&speed))
            }
            Test::Source(wanted) => Path::new(origin.source).starts_with(wanted) || source_fits(wanted, origin.source),
            Test::Ids(ids) => ids.contains(origin.number),
            Test::Cql(query) if query.prerequisite().excludes(tags, is_settled) => false,
            _ => return None,
        })
    }

    pub(crate) fn holds(&self, game: &Game, origin: Origin, strictness: Strictness) -> Result<bool> {
        let moves = game.mainline().moves();
        Ok(match self {
            Test::Variant(variant) => game.variant() == *variant,
            Test::Plies(range) => range.contains(&(moves.len() as u32)),
            Test::Opening(wanted) => game.opening().is_some_and(|opening| wanted.fits(&opening)),
            Test::Ending(ending) => game.ending() == Some(*ending),
            Test::Odds(odds) => odds.fits(game.start(), moves),
            Test::Cql(query) => query.search_game(game, false)?.is_some(),
            _ if self.has_place() => self.place(game)?.is_some(),
            _ => self.on_tags(game.tags(), &|_| true, origin, strictness) == Some(true),
        })
    }

    /// Whether it holds at some place in a game, and not of the game as a whole.
    pub(super) fn has_place(&self) -> bool {
        matches!(self, Test::Board(_) | Test::Note(_) | Test::Cql(_))
    }

    pub(super) fn place(&self, game: &Game) -> Result<Option<MatchPlace>> {
        Ok(match self {
            Test::Board(board) => board.find(game),
            Test::Note(note) => note.find(game),
            Test::Cql(query) => query.first_place(game)?,
            _ => None,
        })
    }
}

/// A player has one of some colours, against an opponent and with a result. A side is 0 for White.
#[derive(Clone, Debug)]
pub(crate) struct Pairing<Who> {
    pub player: Who,
    pub colours: [bool; 2],
    pub opponent: Option<Who>,
    pub won: Option<bool>,
}

impl<Who> Pairing<Who> {
    /// Whether the player has this side and the opponent the other, given a test of who has a side.
    #[inline]
    pub(crate) fn has_players(&self, side: usize, fits: impl Fn(&Who, usize) -> bool) -> bool {
        self.colours[side] && fits(&self.player, side) && self.opponent.as_ref().is_none_or(|who| fits(who, 1 - side))
    }

    #[inline]
    pub(crate) fn has_result(&self, side: usize, result: Outcome) -> bool {
        self.won.is_none_or(|won| result == if won == (side == 0) { Outcome::WhiteWins } else { Outcome::BlackWins })
    }
}

/// The first and the last day, as `Date::bits`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DateRange(u32, u32);

impl DateRange {
    pub(super) fn since(date: Date) -> DateRange {
        DateRange(date.bits(), u32::MAX)
    }

    pub(super) fn until(date: Date) -> DateRange {
        DateRange(0, date.latest_bits())
    }

    /// In a search, a date with an unknown part passes if it may lie in the range.
    #[inline]
    pub(crate) fn admits(self, date: Date, strictness: Strictness) -> bool {
        let (earliest, latest) = (date.earliest_bits(), date.latest_bits());
        match strictness {
            _ if !date.is_known() => strictness == Strictness::Possible,
            Strictness::Certain => earliest >= self.0 && latest <= self.1,
            _ => latest >= self.0 && earliest <= self.1,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum OpeningTest {
    Codes(Vec<RangeInclusive<String>>),
    Name(Words),
}

impl OpeningTest {
    pub(crate) fn fits(&self, opening: &Opening) -> bool {
        match self {
            OpeningTest::Codes(ranges) => ranges.iter().any(|range| range.contains(&opening.eco)),
            OpeningTest::Name(words) => words.fit_text(&opening.name),
        }
    }
}

/// Whether a source's path ends as `wanted` does, or it or its file name fits that as a wildcard.
pub(crate) fn source_fits(wanted: &str, source: &str) -> bool {
    let path = Path::new(source);
    path.ends_with(wanted)
        || glob(wanted, source)
        || glob(wanted, &path.file_name().unwrap_or_default().to_string_lossy())
}
