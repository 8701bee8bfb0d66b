//! Conditions on games. A [`Filter`] is parsed into a `Condition`: a list of typed `Test`s that any game can be put to.
//!
//! Whoever holds the games may decide a test sooner. A file's reader asks about the tags before it parses the moves,
//! and the planner in `query` hands what it can to the index and the columns. A new kind of test needs only a variant
//! of `Test`; it is then decided on whole games, until the planner learns a quicker way.

mod board;
pub mod cql;
mod filter;
mod ids;
mod link_keys;
mod note_keys;
mod notes;
mod opening;
mod pattern;
mod specs;
mod test;
mod values;

use serde::Serialize;

pub(crate) use board::{BoardTest, IndexKeys, Symmetry};
pub use filter::Filter;
pub(crate) use ids::IdList;
pub(crate) use link_keys::{link_key, link_keys};
pub(crate) use note_keys::{NoteKey, note_keys};
pub use specs::{FILTERS, FilterSpec};
pub(crate) use test::{DateRange, Pairing, Test, source_fits};

use crate::Result;
use crate::game::{Game, NodePath};
use crate::notation::pgn::Header;
use crate::rules::{Move, Position};

/// Tests that must all hold.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// The players come first, then the position.
    pub tests: Vec<Test>,
    /// Whether the games wanted are those that fail some test.
    pub is_inverted: bool,
    pub strictness: Strictness,
    /// The position asked for, as a start and the moves from there.
    pub line: Option<(Position, Vec<Move>)>,
    /// The starting position of the variant asked for.
    pub usual_start: Position,
    pub views: Vec<Symmetry>,
}

/// What it takes for a name or a partly known date to pass a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// It must match beyond doubt.
    Certain,
    /// What a search takes.
    Likely,
    /// An unknown date passes too, so that the games that fail do so beyond doubt.
    Possible,
}

/// Where a game is from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub source: &'a str,
    /// Its id in a database, or its number in a file.
    pub number: u64,
}

/// The first place in a game at which one filter holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MatchPlace {
    /// `position`, `together`, or the name of another filter.
    pub filter: &'static str,
    /// The place. One in the mainline is preferred.
    pub path: NodePath,
    /// The ply, if the place is in the mainline.
    pub ply: Option<usize>,
    /// For `comment`, the words around the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl MatchPlace {
    pub(crate) fn new(filter: &'static str, path: NodePath) -> MatchPlace {
        MatchPlace { filter, ply: path.is_mainline().then(|| path.ply()), path, text: None }
    }
}

impl Condition {
    /// Whether it selects every game.
    pub(crate) fn is_empty(&self) -> bool {
        self.tests.is_empty() && !self.is_inverted
    }

    pub(crate) fn holds(&self, game: &Game, origin: Origin) -> Result<bool> {
        for test in &self.tests {
            if !test.holds(game, origin, self.strictness)? {
                return Ok(self.is_inverted);
            }
        }
        Ok(!self.is_inverted)
    }

    /// Whether the tags can be enough to rule a game out.
    pub(crate) fn can_exclude_by_tags(&self) -> bool {
        if self.is_inverted {
            self.tests.iter().all(Test::is_about_tags)
        } else {
            self.tests.iter().any(Test::can_fail_on_tags)
        }
    }

    /// Whether a game is ruled out, whatever its moves turn out to be.
    pub(crate) fn excludes(&self, header: &Header, origin: Origin) -> bool {
        let is_settled = |name: &str| header.is_settled(name);
        let mut verdicts =
            self.tests.iter().map(|test| test.on_tags(&header.tags, &is_settled, origin, self.strictness));
        if self.is_inverted {
            verdicts.all(|holds| holds == Some(true))
        } else {
            verdicts.any(|holds| holds == Some(false))
        }
    }

    /// Whether [`Condition::places`] can have any.
    pub(crate) fn has_places(&self) -> bool {
        !self.is_inverted && self.tests.iter().any(Test::has_place)
    }

    /// Where a selected game meets each test that is about a place.
    pub(crate) fn places(&self, game: &Game) -> Result<Vec<MatchPlace>> {
        let tests = self.tests.iter().filter(|_| !self.is_inverted);
        let mut places: Vec<_> = tests.filter_map(|test| test.place(game).transpose()).collect::<Result<_>>()?;
        // The place where all the board's filters hold stands for each of them.
        if let Some(all) = places.iter().position(|place| place.filter == board::TOGETHER) {
            places.drain(..all);
        }
        Ok(places)
    }

    /// The CQL queries that each selected game matches.
    pub(crate) fn queries(&self) -> impl Iterator<Item = &cql::Cql> {
        let tests = self.tests.iter().filter(|_| !self.is_inverted);
        tests.filter_map(|test| if let Test::Cql(query) = test { Some(query) } else { None })
    }

    /// The ids or numbers asked for, in the order asked.
    pub(crate) fn listed_ids(&self) -> Option<&IdList> {
        let mut tests = self.tests.iter().filter(|_| !self.is_inverted);
        tests.find_map(|test| if let Test::Ids(ids) = test { Some(ids) } else { None })
    }
}
