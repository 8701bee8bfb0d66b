//! Takes a change back, by restoring the rows that it saved.

use rusqlite::Connection;
use strum::VariantArray;

use super::{ChangeRecord, GAMES, MAX_CHANGES, Table, chain, prune, values};
use crate::diagnostics::{Progress, check_cancelled};
use crate::store::bytes::{Cursor, unseal};
use crate::store::codec::game;
use crate::store::{Database, Id, Writer};
use crate::{Error, Result};

/// Takes a saved row's id, and its bytes unless the change made that row.
type RowVisitor<'a> = dyn FnMut(i64, Option<&[u8]>) -> Result<()> + 'a;

/// The rows that one change saved.
struct SavedRows<'a> {
    database: &'a Database,
    file: &'a Connection,
    change: &'a ChangeRecord,
}

impl SavedRows<'_> {
    fn damaged(&self) -> Error {
        Error::open(&self.database.undo_path(), "this undo file is damaged")
    }

    fn each(&self, table: &str, visit: &mut RowVisitor) -> Result<()> {
        let mut select = self.file.prepare("SELECT row, data FROM saved_rows WHERE change = ? AND source_table = ?")?;
        let mut rows = select.query((self.change.row, table))?;
        while let Some(row) = rows.next()? {
            let (id, data): (i64, Option<Vec<u8>>) = (row.get(0)?, row.get(1)?);
            visit(id, data.as_ref().map(|data| unseal(data, id as u64).ok_or_else(|| self.damaged())).transpose()?)?;
        }
        Ok(())
    }

    /// Removes the games that the change added, and restores those that it changed or removed.
    fn restore_games(&self, writer: &mut Writer) -> Result<()> {
        let (database, change) = (self.database, self.change);
        let (observer, total, mut done) = (writer.observer, change.added + change.changed + change.removed, 0);
        let mut count_game = || {
            done += 1;
            if done % 1024 == 0 {
                observer.progress(Progress::of_games(done, total.max(done)));
            }
            check_cancelled(observer)
        };
        while let last @ 1.. =
            database.number("SELECT max(id) FROM game_rows WHERE id > ?", [change.last_game as i64])?
        {
            database.forget_evaluations(last as Id)?;
            writer.set_row(last as Id, None)?;
            count_game()?;
        }
        self.each(GAMES, &mut |id, data| {
            let mut blob = Cursor(data.unwrap_or_default());
            let (source, game) = blob.varint().zip(game::decode(blob.0)).ok_or_else(|| self.damaged())?;
            writer.set_row(id as Id, Some((source, &game)))?;
            count_game()
        })
    }

    fn restore_table(&self, table: &str) -> Result<()> {
        // All are deleted before any is restored, since two may share a unique value.
        self.each(table, &mut |id, _| {
            self.database.execute(&format!("DELETE FROM {table} WHERE id = ?"), [id]).map(drop)
        })?;
        self.each(table, &mut |_, data| {
            let Some(data) = data else { return Ok(()) };
            let values = values::decode(data).ok_or_else(|| self.damaged())?;
            let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; values.len()].join(", "));
            self.database.execute(&sql, rusqlite::params_from_iter(values)).map(drop)
        })
    }
}

impl Writer<'_> {
    /// Takes back the last change, commits, and returns what the change was.
    pub(crate) fn undo_last_change(mut self) -> Result<Option<ChangeRecord>> {
        let database = self.database();
        let Some(file) = database.open_undo_file(false)? else { return Ok(None) };
        let history = chain(&file, database.last_change()?, MAX_CHANGES)?;
        let Some((change, earlier)) = history.split_first() else { return Ok(None) };
        let saved = SavedRows { database, file: &file, change };
        saved.restore_games(&mut self)?;
        Table::VARIANTS.iter().try_for_each(|table| saved.restore_table(table.into()))?;
        // A file's digest is stored with no undo record, and its games may no longer all be here.
        database.execute("UPDATE sources SET digest = NULL WHERE digest IS NOT NULL", [])?;
        database.execute("UPDATE counters SET last_change = ?", [change.parent])?;
        self.end_last_transaction()?;
        // Should this fail, the next change deletes the record.
        let _ = file.execute_batch("BEGIN").map(|()| prune(&file, earlier).map(|()| file.execute_batch("COMMIT")));
        self.tidy_or_warn();
        Ok(Some(change.clone()))
    }
}
