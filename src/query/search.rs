//! Lists of games.

use serde::Serialize;

use super::order::Order;
use super::selection::CHUNK;
use super::{Filter, Found, Games, MatchPlace, SearchOptions, Selection, Summary};
use crate::condition::Condition;
use crate::diagnostics::check_cancelled;
use crate::formats::write::listed_date;
use crate::game::{GameId, NodePath, Outcome, Tags};
use crate::openings::Opening;
use crate::rules::{Color, Variant};
use crate::store::{Database, Id, Row};
use crate::{Result, pipeline};

/// A game in a list. Its tags are as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hit {
    /// For [`Database::game`]; or its number in its file, from 1.
    pub id: GameId,
    /// The `White` tag.
    pub white: String,
    /// The `Black` tag.
    pub black: String,
    /// White's rating.
    pub white_elo: Option<u16>,
    /// Black's rating.
    pub black_elo: Option<u16>,
    /// The result.
    pub result: Outcome,
    /// The `Date` tag, or `UTCDate` where only that is known.
    pub date: String,
    /// The `Event` tag.
    pub event: String,
    /// The `Site` tag.
    pub site: String,
    /// The `Round` tag.
    pub round: String,
    /// The ECO code, by our own classification.
    pub eco: Option<String>,
    /// The opening's name, by our own classification.
    pub opening: Option<String>,
    /// The rules.
    pub variant: Variant,
    /// The length of the mainline.
    pub plies: usize,
    /// The ply of the first of the `matches`, if that is in the mainline.
    pub ply: Option<usize>,
    /// The place of the first of the `matches`, in whichever line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<NodePath>,
    /// Where the game meets each filter that is about a place in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<MatchPlace>,
    /// The name of its file, unless the list is of one database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Hit {
    pub(super) fn new(database: &Database, row: Row, ply: Option<usize>) -> Result<Hit> {
        let (opening, variant) = (database.opening(row.opening())?, row.mainline()?.start().variant());
        Ok(Hit { ply, ..Hit::of_tags(row.id().into(), &row.tags()?, opening, variant, row.plies() as usize) })
    }

    fn of_found(Found { game, number, source, .. }: Found, condition: &Condition) -> Result<Hit> {
        let hit =
            Hit::of_tags(number.into(), game.tags(), game.opening(), game.variant(), game.mainline().moves().len());
        Ok(Hit { source: Some(source.to_string()), ..hit.with_matches(condition.places(&game)?) })
    }

    fn of_tags(id: GameId, tags: &Tags, opening: Option<Opening>, variant: Variant, plies: usize) -> Hit {
        let tag = |name| tags.get(name).unwrap_or("?").to_owned();
        let (eco, opening) = opening.map(|opening| (opening.eco, opening.name)).unzip();
        Hit {
            id,
            white: tag("White"),
            black: tag("Black"),
            white_elo: tags.rating(Color::White),
            black_elo: tags.rating(Color::Black),
            result: tags.result(),
            date: listed_date(tags),
            event: tag("Event"),
            site: tag("Site"),
            round: tag("Round"),
            eco,
            opening,
            variant,
            plies,
            ply: None,
            path: None,
            matches: Vec::new(),
            source: None,
        }
    }

    fn with_matches(self, matches: Vec<MatchPlace>) -> Hit {
        let first = matches.first();
        Hit { ply: first.and_then(|place| place.ply), path: first.map(|place| place.path.clone()), matches, ..self }
    }
}

impl Games<'_> {
    /// Describes the games, and hands them over in runs.
    ///
    /// # Errors
    /// As for [`Games::fold`].
    pub fn hits(self, mut consume: impl FnMut(Vec<Hit>) -> Result<()>) -> Result<Summary> {
        if let Some(selection) = self.selection() {
            let (ids, total) = selection.quick_page(&Order::new(&self.order.unwrap_or_default(), &self.condition))?;
            selection.hits(&ids, consume)?;
            return Ok(Summary { games: ids.len() as u64, total, ..Summary::default() });
        }
        let condition = self.condition.clone();
        let add = |run: &mut Vec<_>, found| run.push(Hit::of_found(found, &condition));
        self.fold(add, |run| consume(run.into_iter().collect::<Result<_>>()?))
    }

    /// Counts the games, whatever their order and limit.
    ///
    /// # Errors
    /// As for [`Games::fold`].
    pub fn count(mut self) -> Result<Summary> {
        if let Some(games) = self.selection().map(Selection::count).transpose()? {
            return Ok(Summary { games, total: Some(games), ..Summary::default() });
        }
        self.order = None;
        self.fold(|(), _| {}, |()| Ok(()))
    }
}

impl Database {
    /// Lists the games that a filter selects.
    ///
    /// # Errors
    /// [`Error::Move`](crate::Error::Move) if the filter's `moves` cannot be played, and
    /// [`Error::Invalid`](crate::Error::Invalid) if its `fen` cannot be read; [`Error::Filter`](crate::Error::Filter) if a
    /// condition needs another that it lacks.
    pub fn search(&self, filter: &Filter, options: &SearchOptions) -> Result<Vec<Hit>> {
        let selection = Selection::new(self, filter, &())?;
        let mut hits = Vec::new();
        selection.hits(&selection.page(options, false)?.0, |more| {
            hits.extend(more);
            Ok(())
        })?;
        Ok(hits)
    }

    /// Counts the games that a filter selects.
    ///
    /// # Errors
    /// As for [`Database::search`].
    pub fn count(&self, filter: &Filter) -> Result<u64> {
        Selection::new(self, filter, &())?.count()
    }
}

impl Selection<'_> {
    /// Describes selected games, and hands them over in runs, in the order given.
    pub fn hits(&self, ids: &[Id], mut consume: impl FnMut(Vec<Hit>) -> Result<()>) -> Result<()> {
        let (database, conditions) = (self.database, &self.conditions);
        let describe = |ids: &[Id]| {
            let mut hits = Vec::with_capacity(ids.len());
            database.each_row(ids, |row| {
                let matches = if conditions.has_places() { conditions.places(&row.game()?)? } else { Vec::new() };
                hits.push(Hit::new(database, row, None)?.with_matches(matches));
                Ok(())
            })?;
            Ok(hits)
        };
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), describe, |hits| {
            check_cancelled(self.observer).and_then(|()| consume(hits))
        })
    }
}
