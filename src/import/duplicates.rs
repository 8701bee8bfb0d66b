//! `--skip-duplicates`: the exact rule of `dedupe`, applied on the way in.

use std::collections::BTreeSet;

use crate::curate::{CHUNK, ComparableGame, absorb};
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::Game;
use crate::query::{Filter, Selection};
use crate::store::{Database, Id, Prepared, Writer};
use crate::{Result, pipeline};

/// A game is compared with this many games of the same moves at most, the last imported.
const WINDOW: usize = 256;

/// `ComparableGame::key` and id of every game, those of this import included.
pub(super) struct Duplicates(BTreeSet<(u64, Id)>);

/// What became of a game.
#[derive(Clone, Copy)]
pub(super) enum Placed {
    New(Id),
    /// Another source had supplied its text.
    SameText(Id),
    /// `merged` says that it had tags or notes to give.
    Duplicate {
        of: Id,
        merged: bool,
    },
}

fn key(game: &Game) -> Result<u64> {
    ComparableGame::key(&game.start, game.mainline.moves(), || Ok(game.tags.clone()))
}

impl Duplicates {
    pub(super) fn new(database: &Database, observer: &dyn Observer) -> Result<Duplicates> {
        let ids = Selection::new(database, &Filter::default(), observer)?.ids()?;
        let keys = |ids: &[Id]| {
            let rows = database.mainlines(ids)?;
            let keyed = rows.iter().map(|row| {
                let (mainline, tags) = (row.mainline()?, || Ok(database.game_at(row.id())?.tags));
                Ok((ComparableGame::key(mainline.start(), &mainline.moves()?, tags)?, row.id()))
            });
            keyed.collect::<Result<Vec<_>>>()
        };
        let mut all = Vec::with_capacity(ids.len());
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), keys, |some| {
            all.extend(some);
            check_cancelled(observer)
        })?;
        Ok(Duplicates(all.into_iter().collect()))
    }

    /// Adds the games that are new, and gives what only a duplicate has to the game that it copies.
    /// `prepared` holds all of `games`.
    pub(super) fn add(
        &mut self,
        writer: &mut Writer,
        source: u32,
        games: Vec<Game>,
        mut prepared: Prepared,
    ) -> Result<Vec<Placed>> {
        let (database, first, mut placed) = (writer.database(), writer.last_game() + 1, Vec::new());
        let mut new: Vec<(u64, ComparableGame)> = Vec::with_capacity(games.len());
        for game in games {
            let (key, copy) = (key(&game)?, ComparableGame::new(game));
            let stored = self.0.range((key, 0)..=(key, Id::MAX)).rev().take(WINDOW);
            // One may have been replaced by its corrected version meanwhile.
            let stored =
                stored.filter(|&&(_, id)| matches!(database.present_id(id), Ok(Some(present)) if present == id));
            let mut stored: Vec<_> =
                stored.map(|&(_, id)| Ok((id, ComparableGame::new(database.game_at(id)?)))).collect::<Result<_>>()?;
            let unwritten =
                (first..).zip(&mut new).filter(|(_, (other, _))| *other == key).map(|(id, (_, game))| (id, game));
            let mut originals: Vec<_> = stored.iter_mut().map(|(id, game)| (*id, game)).chain(unwritten).collect();
            originals.retain(|(_, original)| original.is_exact_copy(&copy));
            // One that fits several different games is left for a person to judge.
            let twin = originals.iter().position(|(_, original)| original.game.tags == copy.game.tags);
            let original = twin.or((originals.len() == 1).then_some(0)).map(|at| originals.swap_remove(at));
            let merged = original.and_then(|(id, original)| {
                let mut game = original.game.clone();
                absorb(&mut game, &copy.game).map(|gains| (id, original, (!gains.is_empty()).then_some(game)))
            });
            let Some((id, original, completed)) = merged else {
                placed.push(Placed::New(first + new.len() as u64));
                new.push((key, copy));
                continue;
            };
            placed.push(Placed::Duplicate { of: id, merged: completed.is_some() });
            match completed {
                Some(game) if id < first => writer.edit_game(id, &game)?,
                Some(game) => *original = ComparableGame::new(game),
                None => {}
            }
        }
        if new.len() < placed.len() {
            let mut preparer = Prepared::builder();
            new.iter().for_each(|(_, new)| preparer.add(&new.game));
            prepared = preparer.finish();
        }
        writer.add_games(source, prepared)?;
        self.0.extend(new.iter().map(|(key, _)| *key).zip(first..));
        Ok(placed)
    }
}
