//! Lists of games.

use std::ops::ControlFlow;

use serde::Serialize;

use super::selection::CHUNK;
use super::{Filter, MatchPlace, Selection};
use crate::game::GameId;
use crate::game::Outcome;
use crate::rules::{Color, Variant};
use crate::store::{Column, Database, Id, Row};
use crate::{Result, pipeline};

/// The order of a list. Ties are in import order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sort {
    /// Import order.
    #[default]
    Id,
    /// Latest first.
    Date,
    /// By the sum of the two ratings, highest first.
    Rating,
    /// Longest first.
    Length,
}

impl Sort {
    pub const NAMES: [(&str, Sort); 4] =
        [("id", Sort::Id), ("date", Sort::Date), ("rating", Sort::Rating), ("length", Sort::Length)];
}

/// Which part of a list to return.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The order.
    pub sort: Sort,
    /// Turns the order round. Games with no date or no rating stay last.
    pub reverse: bool,
    /// How many games to pass over.
    pub offset: usize,
    /// How many games to return at most; `None` is all.
    pub limit: Option<usize>,
}

/// A game in a list. Its tags are as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hit {
    /// For [`Database::game`].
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
    /// The ply at which the game first has the position, pattern or material asked for.
    pub ply: Option<usize>,
    /// Where the game meets each filter that is about a place in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<MatchPlace>,
}

impl Hit {
    pub(super) fn new(database: &Database, row: Row, ply: Option<usize>) -> Result<Hit> {
        let tags = row.tags()?;
        let tag = |name| tags.get(name).unwrap_or("?").to_owned();
        let (eco, opening) = database.opening(row.opening())?.map(|opening| (opening.eco, opening.name)).unzip();
        Ok(Hit {
            id: row.id().into(),
            white: tag("White"),
            black: tag("Black"),
            white_elo: tags.rating(Color::White),
            black_elo: tags.rating(Color::Black),
            result: tags.result(),
            date: Some(tag("Date")).filter(|date| date != "????.??.??").unwrap_or_else(|| tags.date().to_string()),
            event: tag("Event"),
            site: tag("Site"),
            round: tag("Round"),
            eco,
            opening,
            variant: row.mainline()?.start().variant(),
            plies: row.plies() as usize,
            ply,
            matches: Vec::new(),
        })
    }
}

impl Database {
    /// Lists the games that a filter selects.
    ///
    /// # Errors
    /// [`Error::Move`](crate::Error::Move) if the filter's `moves` cannot be played, and
    /// [`Error::Invalid`](crate::Error::Invalid) if its `fen` cannot be read or a condition needs
    /// another that it lacks.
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
    /// The ids of one page of the list, and the number of games in all. Unless that `total` is
    /// wanted, the search may stop when the page is full and count short.
    pub fn page(&self, options: &SearchOptions, total: bool) -> Result<(Vec<Id>, u64)> {
        let wanted = options.limit.map_or(usize::MAX, |limit| limit.saturating_add(options.offset));
        let in_order = options.sort == Sort::Id && !options.reverse;
        let sorted_by: &[Column] = match options.sort {
            Sort::Id => &[],
            Sort::Date => &[Column::Date],
            Sort::Rating => &[Column::WhiteElo, Column::BlackElo],
            Sort::Length => &[Column::Plies],
        };
        let (mut ranked, mut count) = (Vec::<(u64, Id)>::new(), 0);
        self.each_segment(|segment, columns, offsets| {
            count += offsets.len() as u64;
            let values = sorted_by.iter().map(|&column| columns.get(column)).collect::<Result<Vec<_>>>()?;
            let room = if in_order { wanted - ranked.len() } else { usize::MAX };
            ranked.extend(offsets.iter().take(room).map(|&offset| {
                let (id, value) =
                    (segment.id_at(offset), values.iter().map(|values| u64::from(values.get(offset))).sum::<u64>());
                let rank = match (options.sort, options.reverse) {
                    (Sort::Id, reverse) => {
                        if reverse {
                            !id
                        } else {
                            id
                        }
                    }
                    (_, false) => !value,
                    (Sort::Length, true) => value,
                    (_, true) => value.wrapping_sub(1),
                };
                (rank, id)
            }));
            if ranked.len() > wanted {
                ranked.select_nth_unstable(wanted);
                ranked.truncate(wanted);
            }
            Ok(if in_order && !total && ranked.len() == wanted {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        ranked.sort_unstable();
        Ok((ranked.into_iter().skip(options.offset).map(|(_, id)| id).collect(), count))
    }

    /// Describes selected games, and hands them over in runs, in the order given.
    pub fn hits(&self, ids: &[Id], consume: impl FnMut(Vec<Hit>) -> Result<()>) -> Result<()> {
        let (database, conditions) = (self.database, &self.conditions);
        let describe = |ids: &[Id]| {
            let mut hits = Vec::with_capacity(ids.len());
            database.each_row(ids, |row| {
                let matches = if conditions.has_places() { conditions.places(&row.game()?)? } else { Vec::new() };
                let hit = Hit::new(database, row, matches.first().and_then(|place| place.ply))?;
                hits.push(Hit { matches, ..hit });
                Ok(())
            })?;
            Ok(hits)
        };
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), describe, consume)
    }
}
