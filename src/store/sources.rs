//! Where games came from. A game has one source in its row, and any others in `shared_games`.

use foldhash::HashMap;

use super::undo::Table;
use super::{Database, Id, Writer};
use crate::{Error, Result};

pub(crate) type SourceId = u32;

/// A file that was read to its end, and whose games are all in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WholeFile {
    pub size: u64,
    /// A hash of its bytes, and of the options that they were read with.
    pub digest: u64,
    pub games: u64,
}

/// A list of sources as a parameter for [`LISTED`].
fn list(sources: &[SourceId]) -> [String; 1] {
    [format!("{sources:?}")]
}

/// How often an id is followed to the game that was kept. In a damaged table the ids could lead in a circle.
const MAX_MERGES: usize = 10_000;

/// The `merged_games` table in memory, for following many ids.
pub(super) struct MergedGames(HashMap<Id, Id>);

impl MergedGames {
    /// The game that was kept in place of an id, or else that id.
    pub(super) fn kept(&self, id: Id) -> Id {
        std::iter::successors(Some(id), |id| self.0.get(id).copied()).take(MAX_MERGES).last().unwrap_or(id)
    }
}

const LISTED: &str = "(SELECT value FROM json_each(?1))";

impl Database {
    /// Each source's id, and its path or name.
    pub(crate) fn sources(&self) -> Result<Vec<(SourceId, Option<String>)>> {
        self.select("SELECT id, identity FROM sources", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The source of a path or name, and what it held if that is all here.
    pub(crate) fn find_source(&self, identity: &str) -> Result<Option<(SourceId, Option<WholeFile>)>> {
        let read = |row: &rusqlite::Row| {
            let [size, digest, games] = [1, 2, 3].map(|column| row.get::<_, i64>(column).ok().map(|n| n as u64));
            Ok((
                row.get(0)?,
                size.zip(digest).zip(games).map(|((size, digest), games)| WholeFile { size, digest, games }),
            ))
        };
        Ok(self.select("SELECT id, size, digest, games FROM sources WHERE identity = ?", [identity], read)?.pop())
    }

    /// The sources that had lost games when the database was upgraded from format 1.
    pub(crate) fn incomplete_sources(&self) -> Result<Vec<SourceId>> {
        self.select("SELECT id FROM sources WHERE lost_games", [], |row| row.get(0))
    }

    /// In order, the games above an id that have a source as their first.
    pub(crate) fn games_from(&self, source: SourceId, after: Id) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM game_rows WHERE id > ? AND source = ?";
        self.select(sql, (after as i64, source), |row| Ok(row.get::<_, i64>(0)? as Id))
    }

    /// The highest id that had been used when a source was last read to its end.
    pub(crate) fn last_game_at_reading(&self, source: SourceId) -> Result<Id> {
        Ok(self.number("SELECT read_at FROM sources WHERE id = ?", [source])? as Id)
    }

    /// A game's first source.
    pub(super) fn source_of(&self, id: Id) -> Result<SourceId> {
        self.select_one("SELECT source FROM game_rows WHERE id = ?", [id as i64])?.ok_or(Error::NoSuchGame(id.into()))
    }

    /// A game's sources, the first first.
    pub(crate) fn sources_of(&self, id: Id) -> Result<Vec<SourceId>> {
        let others =
            self.select("SELECT source FROM shared_games WHERE game = ? ORDER BY id", [id as i64], |row| row.get(0))?;
        Ok([self.source_of(id)?].into_iter().chain(others).collect())
    }

    /// In order, the games that have one of some sources, but not as their first.
    pub(crate) fn shared_games(&self, sources: &[SourceId]) -> Result<Vec<Id>> {
        let sql = format!("SELECT DISTINCT game FROM shared_games WHERE source IN {LISTED} ORDER BY game");
        self.select(&sql, list(sources), |row| Ok(row.get::<_, i64>(0)? as Id))
    }

    pub(super) fn merged_games(&self) -> Result<MergedGames> {
        let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)? as Id, row.get::<_, i64>(1)? as Id));
        Ok(MergedGames(self.select("SELECT id, kept FROM merged_games", [], read)?.into_iter().collect()))
    }

    /// The id under which a game is now, which is another if it was removed as a copy. `None` if it was deleted.
    pub(crate) fn present_id(&self, mut id: Id) -> Result<Option<Id>> {
        for _ in 0..MAX_MERGES {
            if self.number("SELECT 1 FROM game_rows WHERE id = ?", [id as i64])? == 1 {
                return Ok(Some(id));
            }
            match self.number("SELECT kept FROM merged_games WHERE id = ?", [id as i64])? {
                0 => break,
                kept => id = kept as Id,
            }
        }
        Ok(None)
    }
}

impl Writer<'_> {
    /// The id of a source, which is added if it is new or has no `identity`.
    pub(crate) fn source(&mut self, identity: Option<&str>) -> Result<SourceId> {
        match self.database().select_one("SELECT id FROM sources WHERE identity = ?", [identity])? {
            Some(id) => Ok(id),
            None => Ok(self.insert_row(Table::Sources, "(NULL, ?, 0, 0, NULL, NULL, NULL)", [identity])? as SourceId),
        }
    }

    /// Records that a source has been read to its end.
    pub(crate) fn finish_source(&mut self, source: SourceId, whole: Option<WholeFile>) -> Result<()> {
        let [size, digest, games] =
            whole.map_or([None; 3], |file| [file.size, file.digest, file.games].map(|n| Some(n as i64)));
        // This needs no undo record, since it only lets a later import skip the file.
        let sql = "UPDATE sources SET size = ?, digest = ?, games = ?, read_at = ? WHERE id = ?";
        self.database().execute(sql, (size, digest, games, self.last_game as i64, source)).map(drop)
    }

    /// Records that a source has a game too.
    pub(crate) fn share_game(&mut self, id: Id, source: SourceId) -> Result<()> {
        if !self.database().sources_of(id)?.contains(&source) {
            self.insert_row(Table::SharedGames, "(NULL, ?, ?)", (id as i64, source))?;
        }
        Ok(())
    }

    /// Deletes a game, with what engines have said of its positions. Its sources remember that they supplied it.
    pub(crate) fn delete_game(&mut self, id: Id) -> Result<()> {
        self.database().forget_evaluations(id)?;
        for source in self.database().sources_of(id)? {
            self.database()
                .execute("UPDATE sources SET digest = NULL WHERE id = ? AND digest IS NOT NULL", [source])?;
        }
        self.remove_game(id)
    }

    /// Removes a copy of a game, which gains the copy's sources.
    pub(crate) fn merge_game(&mut self, copy: Id, kept: Id) -> Result<()> {
        self.database().sources_of(copy)?.into_iter().try_for_each(|source| self.share_game(kept, source))?;
        self.insert_row(Table::MergedGames, "(?, ?)", [copy as i64, kept as i64])?;
        self.remove_game(copy)
    }

    fn remove_game(&mut self, id: Id) -> Result<()> {
        self.delete_rows(Table::SharedGames, "game = ?", [id as i64])?;
        self.delete_rows(Table::EarlierVersions, "game = ?", [id as i64])?;
        self.delete_rows(Table::EditedGames, "id = ?", [id as i64])?;
        self.set_row(id, None)
    }

    /// Drops every trace of some sources, so that they can be imported again. Those of their games
    /// that are left must have another source, and lose the corrections that only these had.
    pub(crate) fn forget_sources(&mut self, sources: &[SourceId]) -> Result<()> {
        let (database, condition) = (self.database(), format!("source IN {LISTED}"));
        for table in [Table::SharedGames, Table::Supplies, Table::Rejects] {
            self.delete_rows(table, &condition, list(sources))?;
        }
        self.delete_rows(Table::Sources, &format!("id IN {LISTED}"), list(sources))?;
        let sql = format!(
            "SELECT min(s.id), game, s.source FROM shared_games s CROSS JOIN game_rows g ON g.id = game
            WHERE g.source IN {LISTED} GROUP BY game"
        );
        let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)? as Id, row.get(2)?));
        for (link, id, next_source) in database.select(&sql, list(sources), read)? {
            self.delete_rows(Table::SharedGames, "id = ?", [link])?;
            self.set_row(id, Some((next_source, &database.game_at(id)?)))?;
        }
        self.drop_unsupplied_versions(&database.games_with_earlier_versions()?).map(drop)
    }

    /// Forgets which texts a path has supplied, because other games are being saved there.
    pub(crate) fn forget_supplies(&mut self, identity: &str) -> Result<()> {
        let Some((source, _)) = self.database().find_source(identity)? else { return Ok(()) };
        self.finish_source(source, None)?;
        self.delete_rows(Table::Supplies, "source = ?", [source])
    }
}
