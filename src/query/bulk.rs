//! Reads one part of many stored games, for the jobs that would be slow if they decoded each game whole.

use std::ops::ControlFlow;

use super::{CHUNK, PlayerGame, Selection};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::{Date, Game, GameId, Tags};
use crate::store::{Column, Database, Mainline, Names};
use crate::{Result, pipeline};

/// One spelling of a player's name in one database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpellingId(pub(super) u32);

impl Selection<'_> {
    /// Shows `visit` each game's id, players and date, in import order.
    pub(crate) fn each_pairing(&self, mut visit: impl FnMut(GameId, [SpellingId; 2], Date)) -> Result<()> {
        self.each_segment(|segment, columns, offsets| {
            let (sides, dates) =
                ([columns.get(Column::White)?, columns.get(Column::Black)?], columns.get(Column::Date)?);
            for &offset in offsets {
                let players = sides.map(|side| SpellingId(side.get(offset)));
                visit(GameId(segment.id_at(offset)), players, Date::from_bits(dates.get(offset)));
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Shows `visit` each game of the first player named in the filter, with its tags.
    pub(crate) fn each_player_game(&self, mut visit: impl FnMut(PlayerGame, &Tags)) -> Result<()> {
        let games = self.player_games()?;
        let (ids, mut games): (Vec<_>, _) = (games.iter().map(|game| game.id).collect(), games.iter());
        self.database.each_tags(&ids, self.observer, |tags| {
            if let Some(game) = games.next() {
                visit(*game, tags);
            }
        })
    }

    /// The selected games that start from a set-up position.
    pub(crate) fn set_up_games(&self) -> Result<Vec<GameId>> {
        let mut ids = Vec::new();
        self.each_segment(|segment, columns, offsets| {
            let set_up = columns.get(Column::SetUp)?;
            ids.extend(offsets.iter().filter(|&&at| set_up.get(at) != 0).map(|&at| GameId(segment.id_at(at))));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(ids)
    }
}

fn numbers(ids: &[GameId]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

impl Database {
    /// Shows `visit` every spelling of a player's name. It must not use the database.
    pub(crate) fn each_spelling(&self, mut visit: impl FnMut(SpellingId, &str)) -> Result<()> {
        self.each_name(Names::Players, |id, name| visit(SpellingId(id), name))
    }

    /// Some games, in one read.
    pub(crate) fn whole_games(&self, ids: &[GameId]) -> Result<Vec<(GameId, Game)>> {
        self.rows(&numbers(ids))?.iter().map(|row| Ok((GameId(row.id()), row.game()?))).collect()
    }

    /// Shows `visit` the tags of some games, in order.
    pub(crate) fn each_tags(
        &self,
        ids: &[GameId],
        observer: &dyn Observer,
        mut visit: impl FnMut(&Tags),
    ) -> Result<()> {
        let read = |ids: &[GameId]| self.rows(&numbers(ids))?.iter().map(|row| row.tags()).collect::<Result<Vec<_>>>();
        let mut done = 0;
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), read, |chunk| {
            chunk.iter().for_each(&mut visit);
            done += chunk.len() as u64;
            observer.progress(Progress::of_games(done, ids.len() as u64));
            check_cancelled(observer)
        })
    }

    /// Shows `work` the place among `ids` and the mainline of each game, on all cores. `consume` gets what it has
    /// added for a run of games, in order, with the number of games done.
    pub(crate) fn replay_mainlines<T: Send>(
        &self,
        ids: &[GameId],
        work: impl Fn(u32, &Mainline, &mut Vec<T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Vec<T>, usize) -> Result<()>,
    ) -> Result<()> {
        let read = |(chunk, ids): (usize, &[GameId])| {
            let (rows, mut found) = (self.mainlines(&numbers(ids))?, Vec::new());
            for (place, row) in ((chunk * CHUNK) as u32..).zip(rows.iter()) {
                work(place, &row.mainline()?, &mut found)?;
            }
            Ok((found, chunk * CHUNK + ids.len()))
        };
        pipeline::map_ordered(ids.chunks(CHUNK).enumerate().collect(), read, |(found, done)| consume(found, done))
    }
}
