//! Changes to what is stored already, and the tidying after them.

use foldhash::HashMap;

use super::{Database, Id, Row, Writer};
use crate::Result;
use crate::diagnostics::{Diagnostic, Observer, Topic};

/// A file up to this size is rewritten in a moment, whatever there is to gain.
const SMALL_FILE: i64 = 32 << 20;

impl Row<'_> {
    /// A hash of the whole game, the same in any database. Needs a whole row.
    pub(crate) fn fingerprint(self) -> u64 {
        u64::from(self.other_sum()) << 32 | u64::from(self.mainline_sum())
    }
}

impl Database {
    /// How many games each source has supplied, those removed since included and its rejects not.
    pub(crate) fn supplied(&self) -> Result<HashMap<u32, u64>> {
        let sql = "SELECT source, max(sum(games), 0) FROM (
            SELECT source, length(data) / 8 AS games FROM fingerprints UNION ALL SELECT source, -1 FROM rejects
        ) GROUP BY source";
        Ok(self.select(sql, [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)))?.into_iter().collect())
    }

    /// The highest id that has a game, committed or not.
    pub(crate) fn newest_game(&self) -> Result<Id> {
        Ok(self.select_one::<i64>("SELECT coalesce(max(id), 0) FROM game_rows", [])?.unwrap_or(0) as Id)
    }
}

impl Writer<'_> {
    /// Gives a game the source of another.
    pub(crate) fn inherit_source(&mut self, heir: Id, from: Id) -> Result<()> {
        let database = self.database();
        let sql = "UPDATE game_rows SET source = other.source FROM game_rows AS other
            WHERE game_rows.id = ? AND other.id = ? AND game_rows.source <> other.source RETURNING 1";
        // Storing it again brings the index up to date.
        match database.select_one::<i64>(sql, [heir as i64, from as i64])? {
            Some(_) => self.replace_game(heir, &database.game_at(heir)?),
            None => Ok(()),
        }
    }

    /// Replaces all the aliases.
    pub(crate) fn set_aliases(&mut self, aliases: &HashMap<String, String>) -> Result<()> {
        let database = self.database();
        database.execute("DELETE FROM aliases", [])?;
        aliases.iter().try_for_each(|alias| database.execute("INSERT INTO aliases VALUES (?, ?)", alias).map(drop))
    }

    /// Commits changes and deletions, without the names that no game uses any more, and gives the
    /// space back. That last step can fail, on a full disk, with only a warning.
    pub fn commit_edits(mut self, observer: &dyn Observer) -> Result<()> {
        let database = self.database();
        let number = |sql| database.select_one::<i64>(sql, []).map(Option::unwrap_or_default);
        let indexed = || number("SELECT coalesce(sum(games), 0) FROM segments");
        let before = indexed()?;
        self.drop_unused_names()?;
        self.commit()?;
        let removed = before - indexed()?;

        // A large file is not rewritten to gain under a hundredth; later imports use its free pages.
        let (pages, free) = (number("PRAGMA page_count")?, number("PRAGMA freelist_count")?);
        let worthwhile =
            pages * number("PRAGMA page_size")? <= SMALL_FILE || free * 100 >= pages || removed * 100 >= before;
        // The lock is still ours, so no other writer gets in between.
        if worthwhile && let Err(cause) = database.link().execute_batch("COMMIT; VACUUM") {
            let message = format!("the change is made, but the file could not be made smaller: {cause}");
            observer.diagnostic(&Diagnostic::about_file(Topic::File, database.path().display(), message));
        }
        Ok(())
    }

    fn drop_unused_names(&mut self) -> Result<()> {
        let database = self.database();
        let mut used: [foldhash::HashSet<i64>; 3] = Default::default();
        // One pass over the rows, where `NOT IN` would make four.
        database.select("SELECT white, black, event, coalesce(opening, 0) FROM game_rows", [], |row| {
            [0, 0, 1, 2]
                .into_iter()
                .enumerate()
                .try_for_each(|(column, table)| row.get(column).map(|id| _ = used[table].insert(id)))
        })?;
        for (table, used) in ["players", "events", "openings"].into_iter().zip(used) {
            for id in database.select(&format!("SELECT id FROM {table}"), [], |row| row.get(0))? {
                if !used.contains(&id) {
                    database.execute(&format!("DELETE FROM {table} WHERE id = ?"), [id])?;
                }
            }
        }
        Ok(())
    }
}
